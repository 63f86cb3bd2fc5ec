//! Changing the schedule and lifting limits, after a campaign has begun.

use serde_json::{Value, json};

use super::budget;
use crate::support::Project;

#[test]
fn a_changed_schedule_outlasts_its_file_unless_that_entry_changes_there() {
    let tables =
        |priority| format!("[schedule]\nstart = 2099-01-01T00:00:00Z\npriority = {priority}");
    let project = Project::with_campaign(&tables(0));
    project.text("submit c.toml");

    project.text(
        "schedule c --time-zone Asia/Seoul --window '0 20 * * *' '0 7 * * *' \
         --stop '2099-01-01 23:00' --priority -1",
    );
    project.write_campaign("c", &tables(5));
    let plan = project.json("submit c.toml")["plan"].take();

    // Seoul is nine hours ahead of UTC.
    assert_eq!(
        plan["openings"],
        json!([{"from": "2099-01-01T11:00:00Z", "until": "2099-01-01T14:00:00Z"}])
    );
    assert_eq!(plan["priority"], 5);
    assert_eq!(plan["schedule"]["start"], "2099-01-01T09:00:00");
    for (flags, refusal) in [
        ("--stop 2098-01-01", "`stop` is not after `start`"),
        ("--lift start --stop 2001-01-01", "leaves no time to run"),
        ("--time-zone Mars", "knows no time zone"),
        ("--start soon", "is not a date and time"),
        ("--window '0 20' '0 7 * * *'", "is not a cron expression"),
    ] {
        project.says(&format!("schedule c {flags}"), 2, refusal);
    }
    assert_eq!(project.json("status c")["plan"], plan);
}

#[test]
fn lifting_what_ended_or_holds_a_campaign_lets_it_run() {
    let schedule = "[schedule]\nstop = 2001-01-01T00:00:00Z";
    let project = Project::with_campaign(&format!("{}{schedule}", budget(5, 1)));
    let _daemon = project.start("serve");
    assert_eq!(project.json("submit c.toml")["state"], "finished");
    project.text("budget c --cpu-time 1ms --plateau 1h");

    let waiting = project.json("schedule c --lift stop --start 2099-01-01");
    assert_eq!(waiting["state"], "waiting");
    project.text("schedule c --lift start");
    let limited = project.wait_for_state("finished");
    assert_eq!(limited["reason"], "the CPU time is used");

    project.text("budget c --lift cpu-time,workers");
    let done = project.wait_until("all trials", |status| status["trials"] == 5);
    let budget = &done["plan"]["budget"];
    assert_eq!(
        [&budget["cpu_time"], &budget["workers"], &budget["plateau"]],
        [&Value::Null, &Value::Null, &json!(3600)]
    );
}

#[test]
fn a_plan_says_whether_its_time_or_its_trials_will_end_it() {
    let project = Project::new();
    let ends_by_time = |name: &str, limit: &str| {
        let budget =
            "[budget]\ntrial_time = '30s'\ntrials_per_iteration = 10\niterations = 1\nworkers = 1";
        project.write_campaign(name, &format!("{budget}\n{limit}"));
        project.json(&format!("submit {name}.toml"))["plan"]["ends_by_time"].take()
    };

    assert_eq!(ends_by_time("a", "total_time = '4m'"), true);
    assert_eq!(ends_by_time("b", "cpu_time = '4m'"), true);
    assert_eq!(ends_by_time("c", "total_time = '6m'"), false);
}
