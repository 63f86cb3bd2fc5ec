//! Schedules, limits and notifications, on the real clock. Windows are tested on a controlled one, beside their code.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{budget, budget_with_reviews, column, held_by, wait_for_two_running};
use crate::support::{Gate, Project, processes_naming, wait_for};

fn from_now(seconds: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_secs(seconds)
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

#[test]
fn no_trial_runs_before_the_start_and_waiting_uses_no_budget() {
    let tables = |start| format!("{}[schedule]\nstart = '{start}'", budget(1, 1));
    let project = Project::with_campaign(&tables(from_now(3600)));
    let _daemon = project.start("serve");

    let waiting = project.json("submit c.toml");
    assert!(
        waiting["state"] == "waiting" && waiting["elapsed"] == 0.0,
        "{waiting}"
    );
    assert!(project.text("status c").contains("runs from "));

    let start = from_now(2);
    project.write_campaign("c", &tables(start));
    project.text("submit c.toml");
    project.wait_for_state("finished");
    assert!(time(&project.json("trials c 1")["details"]["finished_at"]) > start);
}

#[test]
fn at_its_stop_a_campaign_leaves_the_machine() {
    let gate = Gate::closed();
    let tables = |stop| {
        format!(
            "{}{}[schedule]\nstop = '{stop}'",
            budget(9, 1),
            held_by(&gate)
        )
    };
    let project = Project::with_campaign(&tables(from_now(3600)));
    let _daemon = project.start("serve");
    project.text("submit c.toml");
    wait_for_two_running(&project);

    project.write_campaign("c", &tables(from_now(2)));
    project.text("submit c.toml");

    assert_eq!(
        project.wait_for_state("finished")["reason"],
        "its schedule has ended"
    );
    assert_eq!(processes_naming(&project.path("data")), 0);
}

#[test]
fn repeats_start_at_successive_times_and_keep_them() {
    let schedule =
        "[schedule]\ntime_zone = 'UTC'\nstart = 2099-01-01T02:00:00\nevery = '0 2 * * *'";
    let project = Project::with_campaign(schedule);
    project.write(
        "c.toml",
        &format!("repeats = 2\n{}", project.read("c.toml")),
    );
    let starts = || {
        project.text("submit c.toml");
        let plans = column(&project.list("status"), "plan");
        plans
            .iter()
            .map(|plan| plan["openings"][0]["from"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(starts(), ["2099-01-01T02:00:00Z", "2099-01-02T02:00:00Z"]);

    project.write(
        "c.toml",
        &project.read("c.toml").replace("repeats = 2", "repeats = 3"),
    );

    assert_eq!(
        starts()[1..],
        ["2099-01-02T02:00:00Z", "2099-01-03T02:00:00Z"]
    );
}

#[test]
fn a_cpu_budget_or_a_plateau_ends_a_campaign() {
    for (limit, reason) in [
        ("cpu_time", "the CPU time is used"),
        ("plateau", "Acc has not risen for 1s"),
    ] {
        let project = Project::with_campaign(&format!(
            "[budget]\ntrials_per_iteration = 100000\n{limit} = '1s'\n[space.parameters]\nsym-arg.values = [1]"
        ));
        project.run();
        assert_eq!(project.json("status c")["reason"], reason);
    }
}

#[test]
fn a_higher_priority_takes_over_the_workers_as_they_come_free() {
    let (low, high) = (Gate::closed(), Gate::closed());
    let project = Project::with_campaign(&(budget(9, 1) + &held_by(&low)));
    project.write_campaign(
        "d",
        &format!("{}{}[schedule]\npriority = 1", budget(6, 1), held_by(&high)),
    );
    let _daemon = project.start("serve");
    project.text("submit c.toml");
    wait_for_two_running(&project);
    let queued = project.json("submit d.toml");
    assert_eq!(
        (&queued["running"], &queued["elapsed"]),
        (&Value::Array(vec![]), &0.0.into())
    );

    low.open();

    wait_for("d to have both workers", || {
        project.json("status d")["running"].get(1).cloned()
    });
    assert!(project.json("status c")["trials"].as_u64() <= Some(3));
}

#[test]
fn a_command_hears_of_a_bug_the_review_and_the_end_and_a_hanging_one_delays_nothing() {
    let project = Project::with_campaign(&format!(
        "{}[space.fixed]\nstand-in = 'bug'\nsym-arg = 4\nseed-part = 'unset'\n\
         [notify]\ncommand = ['sh', '-c', 'cat >> news; echo $KLEETUNE_EVENT >> events; exec sleep 600']",
        budget_with_reviews(1, 2)
    ));
    project.write("events", "");
    let _daemon = project.start("serve");
    project.text("submit c.toml");
    project.wait_for_state("review");
    project.text("budget c --workers 1");
    project.text("pause c");
    project.text("next c");
    project.wait_for_state("finished");

    let has_all = |events: &String| {
        ["bug", "review", "finished"]
            .iter()
            .all(|it| events.contains(it))
    };
    let events = wait_for("the hooks", || Some(project.read("events")).filter(has_all));
    assert_eq!(events.matches("review").count(), 1);
    assert!(
        !events.contains("paused"),
        "the user knows of their own pause"
    );
    assert!(
        project
            .read("news")
            .contains("c awaits your review after iteration 1")
    );
}

#[test]
#[ignore = "needs curl"]
fn needs_curl_a_webhook_hears_that_the_campaign_paused_itself() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = Project::with_campaign(&format!(
        "[space.fixed]\nstand-in = 'reject'\n[notify]\nwebhook = 'http://{}/hook'",
        listener.local_addr().unwrap()
    ));
    let mut serve = project.command("serve --listen 127.0.0.1:0");
    serve.env("no_proxy", "*");
    let _daemon = project.start_command(serve);
    project.text("submit c.toml");

    listener.set_nonblocking(true).unwrap();
    let (mut stream, _) = wait_for("the webhook", || listener.accept().ok());
    let mut request = BufReader::new(&stream);
    let head = (&mut request)
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty());
    assert_eq!(head.collect::<Vec<_>>()[0], "POST /hook HTTP/1.1");
    let news: Value = serde_json::Deserializer::from_reader(request)
        .into_iter()
        .next()
        .unwrap()
        .unwrap();
    stream.write_all(b"HTTP/1.0 500 Sorry\r\n\r\n").unwrap();
    assert!(
        news["event"] == "paused" && news["text"].as_str().unwrap().contains("option rejected"),
        "{news}"
    );
}
