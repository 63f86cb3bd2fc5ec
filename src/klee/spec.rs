//! What one run of KLEE is told to do, and the command line that tells it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::arguments::name_and_value;
use super::version::is_at_least;
use super::{KleeArguments, SharedModules, window};
use crate::space::OWNED_OPTIONS;

const SHORT_TRIAL: Duration = Duration::from_secs(20);
/// About as many as are measured in that time.
const TESTS_PER_SECOND: f64 = 300.0;

/// One run of KLEE.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KleeSpec {
    /// KLEE itself, or a wrapper with its arguments.
    pub command: Vec<String>,
    /// As in `3.2`. Without one, nothing is done that an old KLEE would not survive.
    #[serde(default)]
    pub version: String,
    pub bitcode: PathBuf,
    /// Whether remedies have made `bitcode` behave otherwise than the target.
    #[serde(default)]
    pub is_altered: bool,
    pub arguments: KleeArguments,
    /// A `.ktest` file to start from.
    pub seed: Option<PathBuf>,
    /// KLEE's `--max-time`.
    pub time: Duration,
    /// Halts KLEE this long after the target's first fork, or sooner once it has stopped finding anything.
    pub exploring: Option<Duration>,
    /// How long KLEE may take to link and optimise before `time` starts to count.
    pub startup_limit: Duration,
    /// How long KLEE may take to halt and write its tests before it is killed.
    pub grace: Duration,
    /// The cap on the resident memory of KLEE and its children.
    pub memory_bytes: u64,
    /// Without them, KLEE links and optimises the bitcode anew.
    #[serde(default)]
    pub shared_modules: Option<SharedModules>,
}

impl KleeSpec {
    /// The configuration, and the options that kleetune sets itself.
    ///
    /// `program` leads to the bitcode, and is what the target gets as its `argv[0]`.
    pub fn command_line(&self, program: &Path, output_dir: &Path) -> Vec<String> {
        let mut words = self.command.clone();
        words.extend([
            format!("--output-dir={}", output_dir.display()),
            format!("--max-time={}", time_span(self.time)),
            "--output-stats=true".to_owned(),
            "--output-istats=true".to_owned(),
        ]);
        let seed = match &self.arguments.window {
            Some(plan) => plan.follows_seed().then_some(Path::new(window::SEED_PATH)),
            None => self.seed.as_deref(),
        };
        words.extend(seed.map(|seed| format!("--seed-file={}", seed.display())));
        words.extend(self.quicker_samples());
        words.extend(self.test_limit().map(|it| format!("--max-tests={it}")));
        // KLEE refuses an option that is given twice.
        let options = self.arguments.options.iter();
        words.extend(options.filter(|word| !is_owned(word)).cloned());
        words.extend(
            self.arguments
                .vector_files()
                .map(|(option, path, _)| format!("--{option}={path}")),
        );
        words.push(program.display().to_string());
        words.extend_from_slice(&self.arguments.program);
        words
    }

    /// The first fork is seen in KLEE's samples, which come too seldom to time a short trial by.
    fn quicker_samples(&self) -> impl Iterator<Item = String> {
        let names = ["timer-interval", "stats-write-interval"];
        let applies = self.exploring.is_some_and(|time| time <= SHORT_TRIAL)
            && is_at_least(&self.version, (2, 1))
            && names
                .iter()
                .all(|name| self.arguments.option(name).is_none());
        let names = names.into_iter().filter(move |_| applies);
        names.map(|name| format!("--{name}=100ms"))
    }

    /// Through a window, KLEE can write tests many times faster than they are measured.
    pub(crate) fn test_limit(&self) -> Option<usize> {
        let is_unlimited =
            self.arguments.window.is_some() && self.arguments.option("max-tests").is_none();
        let seconds = self.exploring.filter(|_| is_unlimited)?.as_secs_f64();
        Some((TESTS_PER_SECOND * seconds.max(1.0)).round() as usize)
    }

    /// Whether its runtime makes an object of its own before `main`, as KLEE 2's does.
    pub(crate) fn marks_tests(&self) -> bool {
        self.version.starts_with("2.")
    }

    /// The same, if its version is known.
    pub(crate) fn is_marked(&self) -> Option<bool> {
        (!self.version.is_empty()).then(|| self.marks_tests())
    }

    /// How long after the launch a `--watchdog` kills KLEE, having twice asked it to halt.
    pub(crate) fn watchdog_limit(&self) -> Duration {
        let patience = (self.time / 10).max(Duration::from_secs(15));
        self.time + self.time / 10 + 2 * patience
    }
}

fn is_owned(word: &str) -> bool {
    OWNED_OPTIONS.contains(&name_and_value(word).0)
}

/// KLEE takes only whole numbers before a unit, and reads zero as no limit.
fn time_span(time: Duration) -> String {
    match time.as_millis().max(1) {
        millis if millis % 1000 == 0 => format!("{}s", millis / 1000),
        millis => format!("{millis}ms"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_short_trial_is_sampled_often_unless_the_space_or_an_old_klee_forbids_it() {
        let intervals = |version: &str, exploring, options: &str| {
            let mut spec = KleeSpec {
                version: version.to_owned(),
                exploring: Some(Duration::from_secs(exploring)),
                ..KleeSpec::default()
            };
            spec.arguments.options = words(options);
            let line = spec.command_line(Path::new("/a.bc"), Path::new("/out"));
            line.iter()
                .filter(|word| word.ends_with("interval=100ms"))
                .count()
        };
        assert_eq!(intervals("3.2", 2, "--search=dfs"), 2);
        assert_eq!(intervals("3.2", 600, "--search=dfs"), 0);
        assert_eq!(intervals("2.0", 2, "--search=dfs"), 0);
        assert_eq!(intervals("3.2", 2, "-timer-interval=2s"), 0);
    }

    #[test]
    fn owned_options_win_and_symbolic_inputs_follow_the_bitcode() {
        let spec = KleeSpec {
            command: words("wrap klee"),
            arguments: KleeArguments {
                options: words("-output-istats=false --search=dfs --max-time=1h"),
                program: words("--max-time=2 --sym-files 1 8"),
                ..KleeArguments::default()
            },
            seed: Some("/seed.ktest".into()),
            time: Duration::from_millis(1500),
            ..KleeSpec::default()
        };
        assert_eq!(
            spec.command_line(Path::new("/a.bc"), Path::new("/out")),
            words(
                "wrap klee --output-dir=/out --max-time=1500ms --output-stats=true \
                 --output-istats=true --seed-file=/seed.ktest --search=dfs /a.bc \
                 --max-time=2 --sym-files 1 8"
            )
        );
    }
}
