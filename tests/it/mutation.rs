//! Mutation beside trials: what it finds, whose branches those are, and that it harms nothing.

use std::process::Command;

use itertools::Itertools;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{self, Project, processes_naming, sample_crash_line, succeed};

const SPACE: &str = "[tuner]\nkind = 'random'\n[space.parameters]\nsearch.values = ['dfs', 'bfs']\n\
                     [space.fixed]\nsym-arg = 2\nsym-stdin = 2\nmax-depth = 1\n";
/// The baseline, and one run of five seconds.
const ONE_RUN: &str = "[mutation]\nshare = 1\n[budget]\niterations = 1\ntrials_per_iteration = 2\ntrial_time = '2s'\n";

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// The campaign `c` on another binary. The stand-in gives it one test.
fn with_target(source: &str, flags: &[&str], tables: &str) -> Project {
    let project = Project::with_campaign(tables);
    project.write("target.c", source);
    let mut cc = Command::new("gcc");
    cc.args(["--coverage", "-g", "-O0", "-o", "target", "target.c"])
        .args(flags);
    succeed(cc.current_dir(project.path("")));
    let sample = format!("{:?}", support::sample_binary());
    project.write(
        "c.toml",
        &project.read("c.toml").replace(&sample, "'target'"),
    );
    project
}

#[test]
fn its_branches_are_gcovs_and_are_never_taken_for_klees() {
    let project = Project::with_campaign(&format!("{ONE_RUN}{SPACE}"));
    project.write_campaign(
        "plain",
        &format!("[budget]\niterations = 1\ntrials_per_iteration = 1\n{SPACE}"),
    );
    project.run();
    project.text("run plain.toml --listen 127.0.0.1:0");

    let (status, plain) = (project.json("status c"), project.json("status plain"));
    let origins = &status["acc_by_origin"];
    assert!(number(&origins["mutation"]) > 20, "{status}");
    assert_eq!(
        number(&origins["klee"]) + number(&origins["mutation"]),
        status["acc"]
    );
    for figure in ["trials", "acc_30", "n_failed"] {
        assert_eq!(status[figure], plain[figure], "{figure}");
    }
    assert_eq!(
        (&status["mutation"]["runs"], &status["mutation"]["slowness"]),
        (&json!(1), &Value::Null)
    );
    assert_eq!(plain["mutation"]["share"], "off");

    project.text("export c --format tests --out kept");
    let binary = support::sample_binary();
    let folders = ["kept", "kept/kleetune-only"].into_iter();
    let folders = folders.filter(|it| project.path(it).exists()).join(" ");
    let measured = project.json(&format!(
        "measure {binary:?} {folders} --cross-check --sandbox {}",
        json!(support::protection())
    ));
    assert_eq!(measured["covered"], status["acc"]);

    let arms = &project.json("compare c plain")["arms"];
    assert_eq!(
        [&arms[0]["had_mutation"], &arms[1]["had_mutation"]],
        [true, false]
    );
    let tests = project.list("tests c");
    let mutants = tests.iter().filter(|test| test["origin"] == "mutation");
    assert!((1..=number(&origins["mutation"]) + 1).contains(&(mutants.count() as u64)));
}

#[test]
fn a_crash_is_kept_once_and_as_small_as_it_can_be() {
    let example = "[[examples]]\nargs = ['-v', '-q', '--sum']\n[space.parameters.option]\nvalues = ['-!long']\nrepeat = [0, 1]\n";
    let project = Project::with_campaign(&format!("{ONE_RUN}{SPACE}{example}"));
    project.run();

    let bugs = project.list("bugs c");
    assert_eq!(bugs.len(), 1, "{bugs:?}");
    assert_eq!(
        (&bugs[0]["line"], &bugs[0]["origin"]),
        (&json!(sample_crash_line()), &json!("mutation"))
    );
    assert_eq!(bugs[0]["input"]["arguments"], json!(["'-!'"]));
    let tests = project.list("tests c");
    assert_eq!(
        tests.iter().filter(|test| !test["bug"].is_null()).count(),
        1
    );
}

/// The first byte of its input chooses between a hang, a fork, vandalism and an early exit.
const UNRULY: &str = r#"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {
  switch (getchar() % 16) {
  case 1: for (;;) ;
  case 2: if (!fork()) { setsid(); pause(); } break;
  case 3: unlink("fd0"); chmod(".", 0); break;
  case 4: kill(getppid(), SIGKILL); break;
  case 5: for (;;) puts("more");
  case 6: _exit(0);
  case 7: puts("seven"); break;
  }
  return 0;
}"#;

#[test]
fn an_unruly_target_is_covered_with_or_without_a_fork_server_and_leaves_nothing_behind() {
    for (flags, slowness) in [
        (&[][..], Value::Null),
        (&["-s"], json!("the binary is stripped")),
    ] {
        let project = with_target(UNRULY, flags, &format!("{ONE_RUN}{SPACE}"));
        project.run();

        assert_eq!(project.json("status c")["mutation"]["slowness"], slowness);
        let branches = project.list("tests c --reach target.c:8");
        let reached = branches.iter().filter(|branch| !branch["test"].is_null());
        // The cases 2, 3, 6 and 7, and the default.
        assert!(reached.count() >= 5, "{branches:?}");
        assert_eq!(processes_naming(&project.path("")), 0);
    }
}

#[test]
fn an_edit_turns_it_on_and_a_killed_daemon_runs_it_again() {
    let project = Project::with_campaign(&format!(
        "[budget]\niterations = 2\ntrials_per_iteration = 2\n[review]\nmode = 'wait'\n{SPACE}"
    ));
    let mut daemon = project.start("run c.toml");
    project.wait_for_state("review");
    project.says("refine c mutation 50", 2, "a number up to 1");
    project.says("refine c mutation off", 2, "already");
    project.text("refine c mutation auto");
    project.text("next c");
    project.wait_until("mutation", |status| {
        status["mutation"]["running"] != json!([])
    });
    daemon.signal(Signal::SIGKILL);
    daemon.wait();

    project.run();

    let status = project.json("status c");
    assert_eq!(
        (&status["trials"], &status["mutation"]["share"]),
        (&json!(4), &json!("auto"))
    );
    assert!(number(&status["acc_by_origin"]["mutation"]) > 0, "{status}");
    assert_eq!(
        project.list("refine c history")[1]["edits"][0]["before"],
        "off"
    );
}

#[test]
fn it_gets_its_time_even_if_the_trials_all_began_at_once() {
    let budget = "[budget]\niterations = 1\ntrials_per_iteration = 1\n";
    let project = Project::with_campaign(&format!("[mutation]\nshare = 0.1\n{budget}{SPACE}"));
    project.run();

    let status = project.json("status c");
    assert_eq!([&status["trials"], &status["mutation"]["runs"]], [1, 1]);
}

#[test]
fn report_suggests_it_once_klee_has_stalled() {
    let project = Project::with_campaign(&format!(
        "[budget]\niterations = 1\ntrials_per_iteration = 24\n{SPACE}"
    ));
    project.run();

    assert!(project.text("report c").contains("refine c mutation auto"));
    project.text("refine c mutation auto");
    assert_eq!(project.json("report c")["mutation_advice"], Value::Null);
}

#[test]
fn an_example_that_was_mutated_stays_counted() {
    let project = Project::with_campaign(&format!(
        "{ONE_RUN}{SPACE}[[examples]]\nargs = ['--sum', '-mx']\n"
    ));
    project.run();
    let before = project.json("status c")["acc_by_origin"].clone();

    project.text("examples c remove 1");

    assert!(number(&before["examples"]) > 0);
    assert_eq!(project.json("status c")["acc_by_origin"], before);
}
