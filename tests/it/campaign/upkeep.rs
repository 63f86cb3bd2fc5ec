//! Backups, deleting, and what earlier versions stored.

use std::fs;

use super::{budget, held_by, wait_for_two_running};
use crate::support::{Gate, Project};

#[test]
fn a_backup_made_while_trials_run_restores_and_a_deleted_campaign_leaves_nothing() {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(budget(4, 1) + &held_by(&gate)));
    project.write_campaign("d", &budget(3, 1));
    project.text("run d.toml --listen 127.0.0.1:0");
    let _daemon = project.start("serve");
    project.text("submit c.toml");
    wait_for_two_running(&project);
    let (trials, restored) = (project.json("trials d"), Project::new());
    fs::create_dir(restored.path("data")).unwrap();
    let backup = format!("backup {:?}", restored.path("data/kleetune.db"));

    project.text(&backup);
    project.says(&backup, 2, "exists already");
    project.says("delete c", 1, "`kleetune stop c` first");
    project.text("delete d");

    project.says("trials d", 2, "no campaign named d");
    assert!(!project.path("data/campaigns/d").exists());
    assert_eq!(restored.json("trials d"), trials);
    assert_eq!(project.json("submit d.toml")["trials"], 0);
}

/// The fixture is a dump of a small campaign. Every later version must open it as it is.
#[test]
fn a_database_of_the_first_format_opens_whole() {
    let project = Project::new();
    fs::create_dir(project.path("data")).unwrap();
    let database = rusqlite::Connection::open(project.path("data/kleetune.db")).unwrap();
    database
        .execute_batch(include_str!("format-1.sql"))
        .unwrap();
    let count = |table: &str| {
        let query = format!("SELECT count(*) FROM {table}");
        database
            .query_row(&query, [], |row| row.get::<_, u32>(0))
            .unwrap() as usize
    };
    let [trials, tests, bugs] = ["trials", "tests", "bugs"].map(count);

    let status = project.json("status c");

    assert_eq!(
        ["trials c", "tests c", "bugs c"].map(|verb| project.list(verb).len()),
        [trials, tests, bugs]
    );
    assert_eq!(
        status["iterations"][1]["edits"][0]["text"],
        "remove search dfs"
    );
    assert_eq!(
        (&status["draft_edits"], &status["plan"]["tuner"]),
        (&1.into(), &"frontier".into())
    );
    assert!(project.json("trials c 3")["details"]["command"].is_array());
    assert!(project.text("groups c").contains("chosen"));
}

#[test]
fn a_demo_of_the_first_format_is_still_played_back() {
    let project = Project::new();
    fs::create_dir(project.path("data")).unwrap();
    let database = rusqlite::Connection::open(project.path("data/kleetune.db")).unwrap();
    let player = "json_array('/bin/kleetune', 'play-recording', '--unhurried')";
    let as_demo =
        format!("UPDATE campaigns SET setup = json_set(setup, '$.settings.engine.klee', {player})");
    for statements in [include_str!("format-1.sql"), &as_demo] {
        database.execute_batch(statements).unwrap();
    }

    assert_eq!(project.json("status c")["plan"]["playback"], true);
}
