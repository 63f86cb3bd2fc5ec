//! What counts against a replay's time-out: computing and sleeping, and not a busy or frozen machine.

use std::fs::{self, File};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use kleetune::sandbox::processes::descendants;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use super::{SUCCESS, Target, endings, report, text};
use crate::support::{Project, protection, sample_bitcode, stand_in, wait_for};

const TIMED_OUT: &str = "stopped at the cap on time";

const SOURCE: &str = r#"#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
static void *spin(void *unused) { for (;;) {} }
int main(int count, char **words) {
  if (!strcmp(words[1], "spin")) spin(0);
  if (!strcmp(words[1], "sleep")) pause();
  if (!strcmp(words[1], "spin-in-thread")) { pthread_create(&(pthread_t){0}, 0, spin, 0); pause(); }
  if (!strcmp(words[1], "compute")) while (clock() < CLOCKS_PER_SEC / 5) {}
  if (!strcmp(words[1], "nap")) usleep(400000);
  if (!strcmp(words[1], "hold")) {
    flock(open(words[2], O_RDONLY), LOCK_EX);
    while (access(words[2], F_OK) == 0) usleep(1000);
    usleep(200000);
  }
  return 0;
}
"#;

fn target() -> Target {
    Target::build_with(SOURCE, "gcc", &["-pthread"])
}

#[test]
fn a_target_that_computes_or_sleeps_for_ever_is_stopped() {
    let mut target = target();
    target
        .add(&["spin"])
        .add(&["sleep"])
        .add(&["spin-in-thread"]);

    assert_eq!(
        endings(&target.measure(&["--timeout", "100ms"])),
        [TIMED_OUT; 3]
    );
}

/// Freezes kleetune and all below it for longer than the time-out, in the middle of a replay.
fn check_a_freeze(options: &[&str]) {
    let mut target = target();
    let gate = target.path("gate");
    fs::write(&gate, "").unwrap();
    target.add(&["hold", text(&gate)]);
    let mut command = target.command(&[options, &["--json", "--each", "--timeout", "3s"]].concat());
    let kleetune = command.stdout(Stdio::piped()).spawn().unwrap();
    wait_for("the target to run", || {
        File::open(&gate).unwrap().try_lock_shared().err()
    });

    let root = Pid::from_raw(kleetune.id().cast_signed());
    let tree = Vec::from_iter(
        descendants(root)
            .iter()
            .map(|process| process.id)
            .chain([root]),
    );
    let signal_all = |signal| {
        tree.iter()
            .try_for_each(|&process| kill(process, signal))
            .unwrap();
    };
    signal_all(Signal::SIGSTOP);
    // The freeze is the subject of the test. A longer one has the same result.
    thread::sleep(Duration::from_secs(5));
    fs::remove_file(&gate).unwrap();
    signal_all(Signal::SIGCONT);

    assert_eq!(
        endings(&report(kleetune.wait_with_output().unwrap())),
        [SUCCESS]
    );
}

#[test]
fn a_freeze_does_not_count_against_the_time_out() {
    check_a_freeze(&[]);
}

#[test]
#[ignore = "needs klee-replay and bubblewrap"]
fn needs_klee_a_freeze_does_not_time_out_klee_replay() {
    check_a_freeze(&["--replay", "klee-replay", "--sandbox", "bubblewrap"]);
}

#[test]
fn waiting_for_a_processor_does_not_count_against_the_time_out() {
    let mut target = target();
    target.add(&["compute"]);
    let mut kleetune = target.command(&["--json", "--each", "--timeout", "1s"]);
    let is_over = AtomicBool::new(false);

    // Threads and processes inherit the one processor, on which seven others then spin.
    let output = thread::scope(|scope| {
        let on_one_processor = scope.spawn(|| {
            let mut only = CpuSet::new();
            only.set(sched_getcpu());
            sched_setaffinity(None, &only).unwrap();
            for _ in 0..7 {
                scope.spawn(|| {
                    while !is_over.load(Ordering::Relaxed) {
                        std::hint::spin_loop();
                    }
                });
            }
            let output = kleetune.output();
            is_over.store(true, Ordering::Relaxed);
            output
        });
        on_one_processor.join().unwrap()
    });

    assert_eq!(endings(&report(output.unwrap())), [SUCCESS]);
}

#[test]
fn acc_is_the_same_for_every_tuner_and_equals_measure_on_the_exported_tests() {
    let mut target = target();
    target.add(&["quick"]).add(&["spin"]).add(&["nap"]);
    let project = Project::new();
    for test in target.path("out").read_dir().unwrap().map(Result::unwrap) {
        fs::copy(test.path(), project.path("").join(test.file_name())).unwrap();
    }
    // A KLEE whose tests are these three: a slow one comes after one that times out.
    let script = format!(
        "{:?} \"$@\" && for word; do case $word in --output-dir=*) \
           rm \"${{word#*=}}\"/*.ktest; cp {:?}/*.ktest \"${{word#*=}}\";; esac; done",
        stand_in(),
        project.path(""),
    );
    project.write("klee.sh", &script);
    let of_all_three = target.measure(&["--timeout", "1s"]);
    assert_eq!(endings(&of_all_three), [SUCCESS, TIMED_OUT, SUCCESS]);

    for tuner in ["frontier", "random"] {
        let campaign = format!(
            "name = '{tuner}'\n[target]\nbitcode = {:?}\nbinary = {:?}\n\
             [engine]\nklee = ['sh', {:?}]\nsandbox = {}\nreplay_timeout = '1s'\n\
             [tuner]\nkind = '{tuner}'\n[budget]\ntrials_per_iteration = 1\niterations = 1",
            sample_bitcode(),
            target.path("target"),
            project.path("klee.sh"),
            serde_json::json!(protection()),
        );
        project.write("c.toml", &campaign);
        project.run();
        project.text(&format!("export {tuner} --format tests --out {tuner}"));

        let acc = &project.json(&format!("status {tuner}"))["acc"];
        let binary = target.path("target");
        let exported = project.json(&format!("measure {binary:?} {tuner} --sandbox none"));
        assert_eq!(
            [acc, &exported["covered"]],
            [&of_all_three["covered"]; 2],
            "{tuner}"
        );
    }
}
