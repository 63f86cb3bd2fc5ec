//! `run`: to the end, through interruptions, and again.

use nix::sys::signal::Signal;
use serde_json::json;

use super::{budget, column, held_by, wait_for_two_running};
use crate::support::{self, Gate, Project, processes_naming, wait_for};

#[test]
fn a_campaign_runs_its_iterations_each_opened_by_a_baseline() {
    let project = Project::with_campaign(&(budget(4, 3) + "[tuner]\nkind = 'symtuner'"));

    let printed = project.run();

    let (status, trials) = (project.json("status c"), project.list("trials c"));
    let failed = trials.iter().filter(|trial| trial["coverage"] == 0).count();
    assert!(failed < 6, "{trials:?}");
    assert_eq!(
        (&status["state"], &status["trials"], &status["n_failed"]),
        (&json!("finished"), &json!(12), &json!(failed))
    );
    assert_eq!(
        column(status["iterations"].as_array().unwrap(), "number"),
        [1, 2, 3]
    );
    assert_eq!(column(&trials, "id"), (1..=12).collect::<Vec<_>>());
    assert_eq!(
        column(&trials, "iteration"),
        [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]
    );
    assert_eq!(
        column(&trials, "baseline"),
        [true, false, false, false].repeat(3)
    );
    assert_eq!(trials[8]["configuration"]["sym-arg"], json!([10, 2, 2]));
    assert!(
        trials[5..8]
            .iter()
            .all(|trial| trial["seed"]["test"].is_u64()),
        "seeds carry over"
    );
    assert_eq!(
        printed
            .lines()
            .filter(|line| line.starts_with("trial ") && line.contains("N_failed "))
            .count(),
        12
    );

    project.text("tests c --out kept");
    let measure = format!(
        "measure {:?} kept --sandbox {}",
        support::sample_binary(),
        json!(support::protection())
    );
    assert_eq!(project.json(&measure)["covered"], status["acc"]);
}

#[test]
fn each_way_of_failing_is_told_apart_and_tests_from_before_a_crash_count() {
    let project = Project::with_campaign(
        "[budget]\ntrials_per_iteration = 14\niterations = 1\ntrial_time = '100ms'\ngrace_time = '5s'\n\
         [space.parameters]\nsym-arg = { values = [4] }\n\
         stand-in = { values = ['reject', 'crash', 'hang', 'no-tests', 'exhaust'] }",
    );

    project.run();

    let trials = project.list("trials c");
    for (behaviour, outcome, covers) in [
        ("reject", "option_rejected", false),
        ("no-tests", "no_tests", false),
        ("crash", "crashed", true),
        ("hang", "killed_at_deadline", true),
        ("exhaust", "explored_everything", true),
    ] {
        let trial = trials
            .iter()
            .find(|trial| trial["configuration"]["stand-in"] == behaviour)
            .unwrap();
        assert_eq!(
            (trial["outcome"].as_str().unwrap(), trial["coverage"] != 0),
            (outcome, covers)
        );
    }
    assert_eq!(
        project.json("status c")["n_failed"],
        trials.iter().filter(|trial| trial["coverage"] == 0).count()
    );
}

#[test]
fn first_trials_that_all_fail_alike_pause_the_campaign_until_it_is_mended() {
    let project = Project::with_campaign(&format!(
        "{}[space.fixed]\nstand-in = 'reject'",
        budget(500, 1)
    ));
    let mut run = project.start("run c.toml");

    let status = project.wait_for_state("paused");

    assert!(
        status["reason"]
            .as_str()
            .unwrap()
            .contains("option rejected"),
        "{status}"
    );
    assert!(status["trials"].as_u64().unwrap() < 500);
    wait_for("the reason on the terminal", || {
        run.log()
            .contains("c is paused: the first 5 trials")
            .then_some(())
    });
    project.text("refine c fix stand-in unset");
    project.text("budget c --trials-per-iteration 2");
    project.text("next c");
    assert!(run.wait().success());
    assert_eq!(project.json("status c")["iterations"][1]["n_failed"], 0);
}

fn trials_that_a_signal_cuts_off_run_again(signal: Signal) {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(budget(3, 1) + &held_by(&gate)));
    let mut run = project.start("run c.toml");
    let cut_off = wait_for_two_running(&project)["running"]
        .as_array()
        .unwrap()
        .clone();

    run.signal(signal);

    let left_behind = || processes_naming(&project.path("data"));
    if signal == Signal::SIGKILL {
        run.wait();
        wait_for("the trials to die with the daemon", || {
            (left_behind() == 0).then_some(())
        });
    } else {
        assert!(run.wait().success());
        assert_eq!(left_behind(), 0);
    }
    let status = project.json("status c");
    assert_eq!(
        (&status["state"], &status["trials"], &status["n_failed"]),
        (&json!("paused"), &json!(0), &json!(0))
    );
    gate.open();
    project.run();
    let trials = project.list("trials c");
    assert_eq!(column(&trials, "id"), [1, 2, 3]);
    assert_eq!(
        column(&trials[..2], "configuration"),
        column(&cut_off, "configuration")
    );
}

#[test]
fn ctrl_c_leaves_no_process_and_run_resumes() {
    trials_that_a_signal_cuts_off_run_again(Signal::SIGINT);
}

#[test]
fn a_killed_daemon_takes_its_trials_along_and_run_resumes() {
    trials_that_a_signal_cuts_off_run_again(Signal::SIGKILL);
}

#[test]
fn results_that_a_dying_daemon_never_stored_are_collected_and_not_run_again() {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(budget(2, 1) + &held_by(&gate)));
    let mut run = project.start("run c.toml");
    wait_for_two_running(&project);
    let folders =
        ["1-1-1", "2-1-1"].map(|attempt| project.path("data/campaigns/c/trials").join(attempt));
    wait_for("both trials' processes", || {
        folders
            .iter()
            .all(|folder| processes_naming(folder) > 0)
            .then_some(())
    });
    run.signal(Signal::SIGSTOP);
    gate.open();
    wait_for("both trials to end", || {
        (processes_naming(&project.path("data")) == 0).then_some(())
    });
    run.signal(Signal::SIGKILL);
    run.wait();

    project.run();

    let command = project.json("trials c 2")["details"]["command"].to_string();
    assert!(command.contains("/trials/2-1-1/"), "{command}");
    assert_eq!(project.json("status c")["trials"], 2);
}

#[test]
fn a_finished_campaign_runs_again_only_with_a_larger_budget() {
    let project = Project::with_campaign(&budget(2, 1));
    project.run();
    let first = project.list("trials c");

    project.run();
    assert_eq!(project.list("trials c"), first);

    project.write_campaign("c", &budget(2, 2));
    project.run();
    project.text("budget c --iterations 3");
    project.run();
    let trials = project.list("trials c");
    assert_eq!(column(&trials, "iteration"), [1, 1, 2, 2, 3, 3]);
    assert_eq!(trials[..2], first);
}

#[test]
fn the_total_time_ends_a_campaign() {
    let project =
        Project::with_campaign("[budget]\ntrials_per_iteration = 1000000\ntotal_time = '500ms'");

    project.run();

    let status = project.json("status c");
    assert_eq!(status["reason"], "the total time is used");
    assert!(status["elapsed"].as_f64().unwrap() >= 0.5);
    project.says("next c", 1, "--total-time");
}

#[test]
fn a_fresh_iteration_takes_no_seed_from_earlier_ones() {
    let project =
        Project::with_campaign(&format!("{}[tuner]\nfresh_iterations = true", budget(5, 2)));

    project.run();

    let tests = project.list("tests c");
    let seeds = project
        .list("trials c --iteration 2")
        .into_iter()
        .filter_map(|trial| trial["seed"]["test"].as_u64());
    let origins: Vec<u64> = seeds
        .map(|seed| {
            tests.iter().find(|test| test["id"] == seed).unwrap()["trial"]
                .as_u64()
                .unwrap()
        })
        .collect();
    assert!(
        !origins.is_empty() && origins.iter().all(|trial| *trial > 5),
        "{origins:?}"
    );
}

#[test]
fn klee_2_runs_the_symetra_preset_too() {
    let project = Project::with_campaign(&format!("{}[space]\npreset = 'symetra'", budget(2, 1)));
    let klee = format!("{:?}", support::stand_in());
    project.write(
        "c.toml",
        &project
            .read("c.toml")
            .replace(&klee, &format!("[{klee}, '--stand-in-version=2.3']")),
    );

    project.says("run c.toml --listen 127.0.0.1:0", 0, "KLEE 2.3 lacks these");

    let baseline = project.json("trials c 1");
    assert!(
        baseline["details"]["klee"]
            .as_str()
            .unwrap()
            .starts_with("KLEE 2.3")
    );
    assert_ne!(baseline["coverage"], 0);
}
