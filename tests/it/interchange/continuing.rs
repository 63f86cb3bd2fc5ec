//! `kleetune run` on the name of an import.

use serde_json::json;

use super::{figures, import_all, project};
use crate::support;

#[test]
fn the_next_iteration_runs_on_the_refined_space_less_what_klee_lacks() {
    let project = project();
    project.json("import c --trials trials.csv");
    project.json("refine c remove search dfs");

    project.says(
        "run c.toml --listen 127.0.0.1:0",
        0,
        "leaves them out: redzone-size",
    );

    let trials = project.json("trials c");
    let new = &trials.as_array().unwrap()[3..];
    assert_eq!(new.len(), 4);
    for trial in new {
        assert_eq!(trial["iteration"], 2);
        assert_ne!(trial["configuration"]["search"], "dfs");
        assert_eq!(trial["configuration"].get("redzone-size"), None);
    }
    let status = project.json("status c");
    assert_eq!(
        status["acc"],
        json!(null),
        "the old trials' branches are unknown"
    );
    assert_eq!(figures(&status["iterations"][0]), json!([3, 3, 1]));
    assert!(status["iterations"][1]["acc"].as_u64().unwrap() > 0);

    project.run();
    assert_eq!(
        project.json("trials c"),
        trials,
        "a second run finds nothing left to do"
    );
}

#[test]
fn imported_branches_become_the_targets_by_their_place() {
    let project = project();
    let source = std::fs::read_to_string(support::sample_source()).unwrap();
    let line = 1 + source
        .lines()
        .position(|line| line.contains("if (files == 0)"))
        .unwrap();
    let place = format!("File:elsewhere/sample.c Line:{line}");
    project.write(
        "branches.json",
        &json!({"70": place, "90": place}).to_string(),
    );
    project.write("trials.csv", "sym-arg,Coverage\n4,1\n");
    project.write("coverage.txt", "{90}\n");
    import_all(&project, "c");

    project.run();

    project.json("export c --format symetra --out all");
    let sets = project.read("all/coverage.txt");
    let id: u32 = sets
        .lines()
        .next()
        .unwrap()
        .trim_matches(['{', '}'])
        .parse()
        .unwrap();
    let places: serde_json::Value =
        serde_json::from_str(&project.read("all/branches.json")).unwrap();
    let expected = format!(
        "File:{} Line:{line} Function:main",
        support::sample_source().display()
    );
    assert_eq!(
        [&places[(id - 1).to_string()], &places[id.to_string()]],
        [&expected, &expected]
    );
    assert_eq!(project.json("status c")["trials"], 5);
}

#[test]
fn an_import_of_another_program_is_refused_and_stays_as_it_was() {
    let project = project();
    import_all(&project, "c");
    project.json("refine c exclude search");
    let before = project.json("status c");

    project.says(
        "run c.toml --listen 127.0.0.1:0",
        2,
        "it covers p/a.c, and the target has no such source file",
    );

    assert_eq!(project.json("status c"), before);
}

#[test]
fn the_plateau_of_a_continued_import_counts_from_the_end_of_the_import() {
    let project = crate::support::Project::with_campaign(
        "[budget]\niterations = 1\ntrials_per_iteration = 3\nworkers = 1",
    );
    project.run();
    project.text("export c --format symetra --out files");
    project.text("delete c");
    project.text("import c --trials files/trials.csv --coverage files/coverage.txt --branches files/branches.json");
    // As if the imported campaign had gone on for a day without a rise.
    let database = rusqlite::Connection::open(project.path("data/kleetune.db")).unwrap();
    database
        .execute("UPDATE campaigns SET elapsed = 86400", [])
        .unwrap();
    project.write("c.toml", &(project.read("c.toml") + "\nplateau = '1h'"));

    project.run();

    let status = project.json("status c");
    assert_eq!(
        (&status["trials"], &status["reason"]),
        (&json!(6), &json!("all iterations are done"))
    );
}
