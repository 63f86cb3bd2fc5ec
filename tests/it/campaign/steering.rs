//! The daemon with campaigns that are paused, stopped, moved on, and share its workers.

use nix::sys::signal::Signal;

use super::{budget, budget_with_reviews, column, held_by, wait_for_two_running};
use crate::support::{Daemon, Gate, Project, processes_naming, wait_for};

fn held_campaign(budget: &str) -> (Project, Daemon, Gate) {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(budget.to_owned() + &held_by(&gate)));
    let daemon = project.start("serve");
    project.text("submit c.toml");
    wait_for_two_running(&project);
    (project, daemon, gate)
}

#[test]
fn pausing_frees_the_machine_and_stops_the_clock_and_costs_no_trial() {
    let (project, _daemon, gate) = held_campaign(&budget(3, 1));

    let paused = project.json("pause c");

    assert_eq!(paused["state"], "paused");
    assert_eq!(processes_naming(&project.path("data")), 0);
    assert_eq!(project.json("status c")["elapsed"], paused["elapsed"]);
    gate.open();
    project.text("resume c");
    assert_eq!(project.wait_for_state("finished")["n_failed"], 0);
    assert_eq!(column(&project.list("trials c"), "id"), [1, 2, 3]);
}

#[test]
fn stopping_finishes_the_campaign_at_once() {
    let (project, _daemon, _gate) = held_campaign(&budget(9, 1));

    assert_eq!(project.json("stop c")["state"], "finished");

    assert_eq!(processes_naming(&project.path("data")), 0);
    assert_eq!(project.json("budget c --workers 1")["state"], "finished");
    project.says("pause c", 1, "c has finished");
}

#[test]
fn next_lets_the_running_trials_finish() {
    let (project, _daemon, gate) = held_campaign(&budget_with_reviews(3, 2));

    project.text("next c");
    gate.open();

    project.wait_for_state("finished");
    assert_eq!(
        column(&project.list("trials c"), "iteration"),
        [1, 1, 2, 2, 2]
    );
}

#[test]
fn next_now_discards_them() {
    let (project, _daemon, gate) = held_campaign(&budget_with_reviews(3, 2));

    project.text("next c --now");
    gate.open();

    project.wait_for_state("finished");
    let trials = project.list("trials c");
    assert_eq!(column(&trials, "iteration"), [2, 2, 2]);
    assert_eq!(trials[0]["baseline"], true);
}

#[test]
fn campaigns_share_the_daemons_workers() {
    let gate = Gate::closed();
    let project = Project::with_campaign(
        &(budget(4, 1).replace("workers = 2", "workers = 1") + &held_by(&gate)),
    );
    project.write_campaign("d", &(budget(4, 1) + &held_by(&gate)));
    let _daemon = project.start("serve");
    let running = || {
        column(&project.list("status"), "running")
            .iter()
            .map(|all| all.as_array().unwrap().len())
            .collect::<Vec<_>>()
    };

    project.text("submit c.toml");
    wait_for("c to take one worker", || (running() == [1]).then_some(()));
    project.text("submit d.toml");
    wait_for("d to take the other", || {
        (running() == [1, 1]).then_some(())
    });
    project.says(
        "budget c --workers 3",
        0,
        "asks for 3 workers and the cores and memory hold 2",
    );
    project.text("pause d");
    wait_for("c to take both", || (running() == [2, 0]).then_some(()));

    project.text("resume d");
    gate.open();
    wait_for("both to finish", || {
        (column(&project.list("status"), "trials") == [4, 4]).then_some(())
    });
}

#[test]
fn a_restarted_daemon_carries_on_and_a_second_one_is_refused() {
    let (project, mut daemon, gate) = held_campaign(&budget(3, 1));
    project.says(
        "serve --listen 127.0.0.1:0",
        1,
        &format!("a daemon at {}", daemon.address),
    );

    daemon.signal(Signal::SIGTERM);
    assert!(daemon.wait().success());
    gate.open();
    let _restarted = project.start("serve");

    assert!(project.text("status c --follow").contains("c: finished"));
    assert_eq!(project.json("status c")["trials"], 3);
}

#[test]
fn run_follows_its_campaign_on_a_daemon_that_is_there_already() {
    let project = Project::with_campaign(&budget(2, 1));
    let daemon = project.start("serve");

    let printed = project.run();

    assert!(
        printed.contains(&daemon.address) && printed.contains("trial 2: "),
        "{printed}"
    );
}
