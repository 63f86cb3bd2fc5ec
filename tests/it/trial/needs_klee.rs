//! The trial process on real KLEE, with the sample target compiled by clang.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use kleetune::klee::OptionKind;
use kleetune::model::ktest::KTest;
use kleetune::model::{Outcome, Protection};
use kleetune::sandbox::find_program;
use kleetune::toolchain::Klee;

use super::Trial;
use crate::support::{self, succeed};

static KLEE: LazyLock<Klee> = LazyLock::new(|| Klee::probe(&["klee".into()]).unwrap());

const SECOND: Duration = Duration::from_secs(1);

fn real(options: &str) -> Trial {
    real_on(
        &fs::read_to_string(support::sample_source()).unwrap(),
        options,
    )
}

/// KLEE explores `source`, and its tests are replayed on the sample.
pub(super) fn real_on(source: &str, options: &str) -> Trial {
    let trial = Trial::with(&format!("--posix-runtime --libc=uclibc {options}"));
    let (major, _) = KLEE.build.llvm_version.split_once('.').unwrap();
    let clang = find_program(format!("clang-{major}")).unwrap_or_else(|| "clang".into());
    fs::write(trial.home.path().join("sample.c"), source).unwrap();
    let mut compile = Command::new(clang);
    compile.args([
        "-g",
        "-O0",
        "-Xclang",
        "-disable-O0-optnone",
        "-emit-llvm",
        "-c",
        "sample.c",
    ]);
    succeed(compile.current_dir(&trial.home));
    let bitcode = trial.home.path().join("sample.bc");
    KLEE.check_bitcode(&bitcode).unwrap();
    trial.klee(|klee| {
        klee.command = KLEE.command().unwrap().to_vec();
        (klee.version, klee.bitcode) = (KLEE.build.version.clone(), bitcode);
    })
}

#[test]
#[ignore = "needs KLEE"]
fn the_stand_in_has_no_option_that_klee_lacks_or_types_otherwise() {
    let stand_in = Klee::probe(&[support::stand_in().display().to_string()]).unwrap();
    let names = stand_in.options.option_names();
    for name in names.filter(|name| !name.starts_with("stand-in")) {
        let [ours, real] = [&stand_in, &KLEE].map(|klee| &klee.options.get(name).expect(name).kind);
        match (ours, real) {
            (OptionKind::Choice(ours), OptionKind::Choice(real)) => {
                assert!(ours.iter().all(|value| real.contains(value)), "{name}");
            }
            _ => assert_eq!(ours, real, "{name}"),
        }
    }
    assert!(KLEE.replay_command().unwrap()[0].ends_with("/klee-replay"));
}

#[test]
#[ignore = "needs KLEE"]
fn a_small_input_is_explored_in_full_and_shows_the_bug() {
    let trial = real("").given("--sym-arg 2");
    let result = trial.result();
    assert_eq!(
        result.outcome,
        Outcome::ExploredEverything,
        "{}",
        result.log_tail
    );
    let kept = result.measurement.kept.iter();
    let bugs: Vec<_> = kept.filter_map(|test| test.bug.as_ref()).collect();
    let places: Vec<_> = bugs
        .iter()
        .map(|bug| (&*bug.kind, &*bug.function, bug.line))
        .collect();
    assert_eq!(places, [("ptr", "crash", support::sample_crash_line())]);
    assert!(bugs[0].reproduces);
    let stats = result.stats.unwrap();
    assert!(stats.solver_share > 0.0 && stats.solver_share < 1.0);
    let info = fs::read_to_string(trial.output("info")).unwrap();
    let queries = format!("total queries = {}\n", stats.solver_queries.unwrap());
    assert!(info.contains(&queries), "{info}");
    assert!(stats.forks.iter().any(|site| site.file == bugs[0].file));
}

#[test]
#[ignore = "needs KLEE"]
fn a_large_input_uses_its_time_even_if_the_space_turns_statistics_off() {
    let trial = real("--only-output-states-covering-new --output-istats=false");
    let result = trial.klee(|klee| klee.time = 2 * SECOND).result();
    assert_eq!(result.outcome, Outcome::Finished, "{}", result.log_tail);
    assert!(!result.measurement.coverage.is_empty());
    assert!(result.stats.unwrap().states > 1);
}

#[test]
#[ignore = "needs KLEE"]
fn a_klee_that_misses_its_own_timer_halts_in_order_on_sigint() {
    let trial = real("--timer-interval=1h --only-output-states-covering-new");
    let result = trial.klee(|klee| klee.time = SECOND).result();
    assert_eq!(result.outcome, Outcome::Finished, "{}", result.log_tail);
    assert!(result.log_tail.contains("ctrl-c detected, requesting"));
    assert!(!result.measurement.coverage.is_empty());
}

#[test]
#[ignore = "needs KLEE"]
fn a_trial_that_is_cut_short_during_a_query_halts_in_order() {
    // KLEE is nearly always solving here, and a `switch` cannot do without the answer.
    let source = "int main(int count, char **words) {
        unsigned char a = words[1][0], b = words[1][1];
        for (unsigned char step = 1;; step++)
            switch ((unsigned char)(a * step + b / step) >> 6) {
                case 0: count++; break;
                case 1: count--; break;
            }
    }";
    for _ in 0..3 {
        let trial = real_on(source, "--search=bfs --only-output-states-covering-new");
        let trial = trial.given("--sym-arg 2");
        let result = trial.klee(|klee| klee.exploring = Some(SECOND)).result();
        assert_eq!(result.outcome, Outcome::Finished, "{}", result.log_tail);
        assert!(result.log_tail.contains("ctrl-c detected, requesting"));
    }
}

#[test]
#[ignore = "needs KLEE"]
fn refused_options_values_and_inputs_are_rejections() {
    for (trial, named) in [
        (real("--no-such-option"), "--no-such-option"),
        (real("--search=sideways"), "sideways"),
        (real("--max-solver-time=soon"), "soon"),
        (real("").given("--sym-files 0 4"), "--sym-files"),
    ] {
        let result = trial.result();
        assert!(
            matches!(&result.outcome, Outcome::OptionRejected { message } if message.contains(named)),
            "{}",
            result.outcome
        );
        assert_eq!(result.measurement, Default::default());
    }
}

#[test]
#[ignore = "needs KLEE"]
fn a_searcher_without_its_call_paths_crashes_with_the_watchdog_too() {
    for watchdog in ["", "--watchdog", "--watchdog --warnings-only-to-file"] {
        let options = format!("--search=nurs:cpicnt --use-call-paths=false {watchdog}");
        let outcome = real(&options).result().outcome;
        assert!(
            matches!(&outcome, Outcome::Crashed { signal: 11, frames } if frames[0].contains("Searcher")),
            "{outcome:?}"
        );
    }
}

#[test]
#[ignore = "needs KLEE"]
fn a_seed_gives_its_branches_for_free_and_may_be_of_another_size() {
    let first = real("").given("--sym-arg 2").result();
    let seed = &first.measurement.kept[0];
    let only_the_seed = |inputs| {
        let trial = real("--allow-seed-extension --only-seed --only-replay-seeds");
        trial.given(inputs).seeded(&seed.ktest).result()
    };
    assert_eq!(
        only_the_seed("--sym-arg 2").measurement.coverage,
        seed.branches
    );
    let longer = only_the_seed("--sym-arg 4");
    assert!(
        longer.log_tail.contains("done: completed paths = 1"),
        "{}",
        longer.log_tail
    );
}

#[test]
#[ignore = "needs KLEE"]
fn a_seed_reaches_its_bug_with_longer_and_more_arguments_and_a_new_file() {
    let source = "#include <stdlib.h>
                  #include <string.h>
                  #include <unistd.h>
                  int main(int count, char **words) {
                    char text[5] = {0};
                    read(0, text, 4);
                    if (!strcmp(text, \"klee\") && !strcmp(words[1], \"xy\")) abort();
                  }";
    let bug_of = |trial: Trial| {
        let mut kept = trial.result().measurement.kept.into_iter();
        kept.find(|test| test.bug.is_some())
    };
    let found = bug_of(real_on(source, "").given("--sym-arg 2 --sym-stdin 4")).unwrap();
    let mut seed = KTest::parse(&found.ktest).unwrap();
    // The solver may choose anything for the byte that the runtime overwrites.
    seed.objects[0].bytes[2] = b'z';

    for inputs in [
        "--sym-arg 2 --sym-arg 3 --sym-stdin 4",
        "--sym-arg 5 --sym-stdin 4",
        "--sym-args 0 2 2 --sym-files 1 4 --sym-stdin 4",
    ] {
        let options =
            "--allow-seed-extension --allow-seed-truncation --only-seed --only-replay-seeds";
        let trial = real_on(source, options).given(inputs);
        assert!(bug_of(trial.seeded(&seed.to_bytes())).is_some(), "{inputs}");
    }
}

#[test]
#[ignore = "needs KLEE"]
fn a_call_that_never_returns_is_killed_at_the_deadline() {
    // With every signal blocked first, as a target's external call may do.
    let source = "#include <sys/syscall.h>
                  long syscall(long, ...);
                  int main(void) {
                    long all = -1;
                    syscall(SYS_rt_sigprocmask, 0L, &all, 0L, 8L);
                    return syscall(SYS_ppoll, 0L, 0L, 0L, 0L, 0L);
                  }";
    let trial = real_on(source, "").given("");
    let trial = trial.klee(|klee| (klee.time, klee.grace) = (SECOND, SECOND));
    assert_eq!(trial.result().outcome, Outcome::KilledAtDeadline);
}

#[test]
#[ignore = "needs KLEE"]
fn the_cap_is_on_resident_memory_and_not_on_klees_terabyte_of_addresses() {
    let outcome = |bytes| {
        let trial = real("").given("--sym-arg 1");
        trial
            .klee(|klee| klee.memory_bytes = bytes)
            .result()
            .outcome
    };
    assert_eq!(outcome(2 << 30), Outcome::ExploredEverything);
    assert_eq!(outcome(10 << 20), Outcome::OutOfMemory);
}

#[test]
#[ignore = "needs KLEE and a sandbox"]
fn external_calls_write_only_in_the_trials_folder() {
    assert_ne!(support::protection(), Protection::None);
    let outside = support::scratch();
    let source = format!(
        "#include <fcntl.h>
         int main(void) {{ creat(\"inside\", 0644); creat({:?}, 0644); return 0; }}",
        outside.path().join("outside")
    );
    let trial = real_on(&source, "").given("");
    assert_eq!(trial.result().outcome, Outcome::ExploredEverything);
    assert!(trial.output("../work/inside").exists());
    assert!(!outside.path().join("outside").exists());
}

/// `body` runs in `main`, on eight symbolic bytes `in`, with no runtime to link.
fn bare(body: &str, options: &str) -> Trial {
    let source = format!(
        "void klee_make_symbolic(void *, unsigned long, const char *);
         int missing(void);
         int down(int depth) {{ return depth ? down(depth - 1) + 1 : 0; }}
         int main(void) {{
             unsigned char in[8];
             int sum = 0;
             klee_make_symbolic(in, sizeof in, \"in\");
             {body}
             return 0;
         }}"
    );
    let options = super::words(&format!("--warnings-only-to-file {options}"));
    real_on(&source, "")
        .given("")
        .klee(|klee| klee.arguments.options = options)
}

#[test]
#[ignore = "needs KLEE"]
fn a_klee_that_gave_up_paths_has_not_explored_everything() {
    let branches = "for (int i = 0; i < 4; i++) if (in[i] > 7) sum++;";
    let factoring = "unsigned *n = (unsigned *)in;
                     if ((unsigned long)n[0] * n[1] == 9223372116311670949ul) sum++;";
    for (body, options, expected) in [
        (branches, "", "explored everything"),
        (
            branches,
            "--max-forks=100 --max-depth=100",
            "explored everything",
        ),
        (branches, "--max-forks=2", "lost paths to max-forks"),
        (
            branches,
            "--max-depth=2 --only-output-states-covering-new",
            "lost paths to max-depth",
        ),
        (
            branches,
            "--max-static-fork-pct=0.1 --max-static-pct-check-delay=1",
            "lost paths to max-static-*-pct",
        ),
        (
            branches,
            "--max-tests=1 --dump-states-on-halt=false",
            "finished",
        ),
        (
            factoring,
            "--max-solver-time=1ms",
            "lost paths to solver time-outs",
        ),
        (
            "if (in[0]) missing();",
            "",
            "lost paths to failed external calls",
        ),
        (
            "if (in[0]) down(50);",
            "--max-stack-frames=9",
            "lost paths to max-stack-frames",
        ),
        (
            "if (in[0] * 0.5 > 9) sum++;",
            "",
            "lost paths to values made concrete",
        ),
        (
            "for (int i = 0; i < 20000; i++) sum++; if (in[0]) sum++;",
            "--max-memory=1",
            "lost paths to max-memory",
        ),
    ] {
        let result = bare(body, options).result();
        assert_eq!(result.outcome.to_string(), expected, "{body} {options}");
    }
}

#[test]
#[ignore = "needs KLEE"]
fn a_slow_start_is_waited_for_though_sym_args_has_forked() {
    // Each of the three states waits for two seconds, and only then reads an argument.
    let source = "int poll(void *, unsigned long, int);
        int main(int count, char **words) {
            for (int i = 0; i < 20; i++) poll(0, 0, 100);
            if (count > 1 && words[1][0] == 'x') return 1;
            return 0;
        }";
    let trial = real_on(source, "--search=bfs").given("--sym-args 0 2 1");
    let result = trial
        .klee(|klee| klee.exploring = Some(SECOND / 10))
        .result();
    let forks = result.stats.unwrap().forks;
    let target_forked = forks.iter().any(|site| site.file.ends_with("sample.c"));
    assert!(target_forked, "{forks:?}");
}
