//! What the verb counts, names and refuses.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use kleetune::sandbox::find_program;
use serde_json::json;

use super::{SUCCESS, Target, endings};
use crate::support::{scratch, succeed};

/// Six conditions, so twelve branches.
const SOURCE: &str = r#"#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <syscall.h>
static void give_up(int number) { signal(number, SIG_DFL); raise(number); }
static size_t measure(const char *volatile text) {
  return strlen(text);
}
int main(int argc, char **argv) {
  char mode = argv[1][0];
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = give_up}, NULL);
  if (mode == 's') return measure(NULL);
  if (mode == 'a') abort();
  if (mode == 't') raise(SIGTERM);
  if (mode == 'k') kill(getpid(), SIGBUS);
  if (mode == 'x') syscall(SYS_exit, 3);
  if (mode == '1') return 1;
  return 0;
}
"#;

#[test]
fn counts_the_union_of_the_tests_branches_and_leaves_the_build_alone() {
    let mut target = Target::build(SOURCE);
    target.add(&["0"]).add(&["0"]).add(&["1"]);

    let report = target.measure(&["--cross-check"]);

    let figures = ["tests", "covered", "total_branches", "cross_checked"].map(|name| &report[name]);
    assert_eq!(figures, [3, 7, 12, 3]);
    assert_eq!(report["listed"][2]["branches"].as_array().unwrap().len(), 6);
    assert!(!target.path("target.gcda").exists());
}

#[test]
fn a_crash_is_one_bug_named_by_its_first_frame_in_the_targets_source() {
    let mut target = Target::build(SOURCE);
    target.add(&["0"]).add(&["s"]).add(&["s2"]).add(&["a"]);

    let report = target.measure(&[]);

    let bugs: Vec<_> = report["bugs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|bug| json!([bug["kind"], bug["function"], bug["line"], bug["test"]]))
        .collect();
    assert_eq!(
        bugs,
        [
            json!(["SIGSEGV", "measure", 7, "out/test000002.ktest"]),
            json!(["SIGABRT", "main", 13, "out/test000004.ktest"]),
        ]
    );
    assert_eq!(report["bugs"][0]["file"], report["branches"][0]["file"]);
    assert_eq!(report["crashed"], 3);
}

#[test]
fn distinct_crashes_stay_distinct_bugs_without_addr2line() {
    let mut target = Target::build(
        "int main(int count, char **words) {\n\
           if (*words[1] == 'a') *(volatile int *)0 = 1;\n\
           return *(volatile int *)0;\n\
         }\n",
    );
    target.add(&["a"]).add(&["b"]).add(&["a2"]);

    let mut command = target.command(&["--json"]);
    let report = super::report(command.env("PATH", target.path("out")).output().unwrap());

    let line_of = |bug: &serde_json::Value| {
        let offset = bug["file"]
            .as_str()
            .unwrap()
            .strip_prefix("target+")
            .unwrap();
        let mut addr2line = Command::new("addr2line");
        addr2line.args(["--basenames", "--exe", "target", offset]);
        let answer = String::from_utf8(succeed(addr2line.current_dir(&target.root))).unwrap();
        answer.split_whitespace().next().unwrap().to_owned()
    };
    let lines = Vec::from_iter(report["bugs"].as_array().unwrap().iter().map(line_of));
    assert_eq!(lines, ["target.c:2", "target.c:3"]);
}

#[test]
fn klees_report_names_the_bug_and_the_replay_says_whether_it_reproduces() {
    let mut target = Target::build(SOURCE);
    target.add(&["s"]).add(&["0"]);
    for (test, line) in [(1, 7), (2, 10)] {
        let report = format!("Error: null\nStack:\n\t#000000001 in f() at target.c:{line}\n");
        fs::write(target.path(&format!("out/test00000{test}.ptr.err")), report).unwrap();
    }

    let report = target.measure(&[]);

    let bugs: Vec<_> = report["bugs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|bug| json!([bug["kind"], bug["line"], bug["reproduces"]]))
        .collect();
    assert_eq!(bugs, [json!(["ptr", 10, false]), json!(["ptr", 7, true])]);
}

#[test]
fn a_signal_that_the_target_sends_itself_is_counted_but_is_no_bug() {
    let mut target = Target::build(SOURCE);
    target.add(&["t"]).add(&["k"]);

    let report = target.measure(&[]);

    assert_eq!(endings(&report), ["ended by SIGTERM", "ended by SIGBUS"]);
    assert_eq!(
        (&report["crashed"], &report["bugs"]),
        (&json!(2), &json!([]))
    );
}

#[test]
fn tests_that_yield_nothing_are_counted_and_the_rest_still_run() {
    let mut target = Target::build(SOURCE);
    target
        .add(&["x"])
        .add_file(b"KTEST\0\0\0\x03\0\0\0\x01\xff\xff\xff\xff");
    target
        .add(&["--sym-arg", "3"])
        .add(&[&"0".repeat(200_000)])
        .add(&["0"]);

    let report = target.measure(&[]);

    assert_eq!(
        endings(&report),
        [
            "exited with status 3, but wrote no counters",
            "not run: it ends in the middle of an argument",
            "not run: it has no object for an argument",
            "not run: its arguments are too long for Linux",
            SUCCESS,
        ]
    );
    assert_eq!(
        ["no_counters", "unreadable", "covered"].map(|name| &report[name]),
        [1, 3, 6]
    );
}

#[test]
fn reach_names_a_test_for_each_covered_branch_of_a_line() {
    let mut target = Target::build(SOURCE);
    target.add(&["0"]).add(&["1"]);
    let tests_at = |line| {
        let report = target.measure(&["--reach", line]);
        json!([report["reach"][0]["test"], report["reach"][1]["test"]])
    };

    assert_eq!(
        tests_at("target.c:17"),
        json!(["out/test000002.ktest", "out/test000001.ktest"])
    );
    assert_eq!(
        tests_at("target.c:13"),
        json!([null, "out/test000001.ktest"])
    );
}

#[test]
fn bad_input_exits_with_2_and_says_what_is_wrong() {
    let target = Target::build(SOURCE);
    let refuses = |options: &[&str], complaint: &str| {
        let output = target.command(options).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{stderr}");
        assert!(stderr.contains(complaint), "{stderr}");
    };

    refuses(&["absent"], "cannot list the tests in absent");
    refuses(&["--reach", "target.c:1"], "target.c:1 has no branch");
    refuses(&["--reach", "other.c:1"], "no source file other.c");
    refuses(&["--timeout", "0s"], "above zero");
    refuses(&["--klee-replay", "./absent"], "is not installed");
    fs::remove_file(target.path("target.gcno")).unwrap();
    refuses(&[], "target.gcno");
}

#[test]
fn a_sandbox_that_cannot_start_is_a_failure_and_not_a_coverage_of_zero() {
    let mut target = Target::build(SOURCE);
    target.add(&["0"]);

    let mut command = target.command(&["--sandbox", "bubblewrap"]);
    let output = command.env("PATH", target.path("out")).output().unwrap();

    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("bwrap"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn needs_sandbox_tmp_is_limited_unless_bubblewrap_refuses_that_as_a_setuid_one_does() {
    let mut target = Target::build(
        "#include <sys/statvfs.h>\n\
         int main(void) { struct statvfs s; statvfs(\"/tmp\", &s); return s.f_blocks * s.f_frsize != 1 << 30; }",
    );
    target.add(&[]);
    let refusing = format!(
        "#!/bin/sh\n\
         for word; do [ \"$word\" = --size ] && echo 'bwrap: not permitted in setuid mode' >&2 && exit 1; done\n\
         exec {:?} \"$@\"\n",
        find_program("bwrap").unwrap()
    );
    let folder = scratch();
    fs::write(folder.path().join("bwrap"), refusing).unwrap();
    fs::set_permissions(
        folder.path().join("bwrap"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();

    let mut command = target.command(&["--json", "--sandbox", "bubblewrap"]);
    let report = super::report(command.env("PATH", folder.path()).output().unwrap());

    assert_eq!([&report["tests"], &report["no_counters"]], [1, 0]);
    assert_eq!(
        endings(&target.measure(&["--sandbox", "bubblewrap"])),
        [SUCCESS]
    );
}
