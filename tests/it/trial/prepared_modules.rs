//! Trials on a prepared module, held against the same trials on the plain bitcode.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use itertools::Itertools;
use kleetune::klee::SharedModules;
use kleetune::model::{Outcome, RunResult};

use super::Trial;

/// It has what a second pass of KLEE over a module could change: a constructor that must run once,
/// two divisions and a shift that fail, and switches that the optimiser turns into shifts.
const SOURCE: &str = r#"
#include <stdlib.h>
static int constructed;
__attribute__((constructor)) static void construct(void) { constructed += !getenv("NO"); }
int main(int argc, char **argv) {
  if (constructed != 1) abort();
  int first = argv[1][0], second = argv[1][1];
  switch (first) {
  case 'a': return 100 / (second - 'x');
  case 'b': return 100 % (second - 'y');
  case 'c': return 1 << second;
  case 'e': case 'i': case 'o': case 'u': return 2;
  }
  return second == 9 || second == 10 || second == 13 || second == 32 ? 3 : first / 8;
}
"#;

impl Trial {
    fn sharing_modules(self) -> Self {
        let folder = self.home.path().join("modules");
        let klee = "any".to_owned();
        self.klee(|spec| spec.shared_modules = Some(SharedModules { folder, klee }))
    }

    fn shared_files(&self, extension: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.home.path().join("modules")).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|it| it == extension))
            .collect()
    }

    fn has_linked(&self) -> bool {
        let info = fs::read_to_string(self.output("info")).unwrap();
        info.contains("--posix-runtime")
    }
}

#[test]
fn a_klee_that_cannot_write_its_module_runs_on_the_bitcode_and_is_asked_once() {
    let plain = Trial::with("").result();
    let trial = Trial::with("").sharing_modules();

    let first = trial.result();
    let [refusal] = &trial.shared_files("refused")[..] else {
        panic!("no refusal");
    };
    assert!(
        fs::read_to_string(refusal)
            .unwrap()
            .contains("max-instructions")
    );
    fs::write(refusal, "seen").unwrap();
    let second = trial.result();

    assert_eq!(fs::read_to_string(refusal).unwrap(), "seen");
    for result in [first, second] {
        assert_eq!(result.outcome, Outcome::Finished);
        assert_eq!(result.measurement.coverage, plain.measurement.coverage);
    }
}

mod needs_klee {
    use kleetune::model::ktest::KTest;

    use super::super::needs_klee::real_on;
    use super::*;

    fn small_trial(options: &str) -> Trial {
        let options = format!("--search=dfs --use-cex-cache=false {options}");
        real_on(SOURCE, &options).given("--sym-arg 2")
    }

    /// KLEE's counts of instructions, paths and tests, its tests and reports, and the lines that forked.
    fn account(trial: &Trial, result: &RunResult) -> Vec<String> {
        let counts = result.log_tail.lines().filter(|it| it.contains("done: "));
        let mut account = counts.map(str::to_owned).collect_vec();
        let files = fs::read_dir(trial.output("")).unwrap();
        for name in files
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .sorted()
        {
            let bytes = fs::read(trial.output(&name)).unwrap();
            if name.ends_with(".ktest") {
                account.push(format!(
                    "{name} {:?}",
                    KTest::parse(&bytes).unwrap().objects
                ));
            } else if name.ends_with(".err") {
                let report = String::from_utf8(bytes).unwrap();
                let places = report
                    .lines()
                    .filter_map(|it| Some(it.rsplit_once(") at ")?.1));
                let lines = report.lines().take(1).chain(places);
                account.push(format!("{name} {}", lines.format(" ")));
            }
        }
        account.push(format!("{:?}", result.stats.as_ref().unwrap().forks));
        account
    }

    #[test]
    #[ignore = "needs KLEE"]
    fn a_prepared_module_gives_the_same_paths_tests_bugs_and_source_lines() {
        for options in ["--switch-type=simple", "--optimize --disable-inlining"] {
            let trial = small_trial(options);
            let plain = trial.result();
            let expected = account(&trial, &plain);
            let divisions = expected.iter().filter(|it| it.contains("divide by zero"));
            assert_eq!(divisions.count(), 2, "{expected:#?}");

            let trial = trial.sharing_modules();
            let prepared = trial.result();

            assert!(!trial.has_linked(), "{:?}", trial.shared_files("refused"));
            assert_eq!(account(&trial, &prepared), expected, "{options}");
            assert_eq!(prepared.command, plain.command);
        }
    }

    #[test]
    #[ignore = "needs KLEE"]
    fn a_module_that_klee_cannot_load_costs_no_trial() {
        let trial = small_trial("").sharing_modules();
        let first = trial.result();
        fs::write(&trial.shared_files("bc")[0], "damaged").unwrap();

        let second = trial.result();

        assert!(trial.has_linked());
        assert_eq!(second.outcome, first.outcome);
        assert_eq!(trial.shared_files("refused").len(), 1);
    }

    #[test]
    #[ignore = "needs KLEE"]
    fn a_wrapper_that_adds_an_option_of_linking_gets_the_plain_bitcode() {
        let mut trial = small_trial("").sharing_modules();
        let tools = crate::support::scratch();
        let wrapper = tools.path().join("klee");
        let script = format!(
            "#!/bin/sh\nexec {} --libc=klee \"$@\"\n",
            trial.klee.command[0]
        );
        fs::write(&wrapper, script).unwrap();
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        trial.klee.command = vec![wrapper.display().to_string()];
        trial.klee.arguments.options = vec!["--posix-runtime".to_owned()];

        trial.result();

        assert!(trial.has_linked());
        let refusal = fs::read_to_string(&trial.shared_files("refused")[0]).unwrap();
        assert!(refusal.contains("adds --libc=klee"), "{refusal}");
    }
}
