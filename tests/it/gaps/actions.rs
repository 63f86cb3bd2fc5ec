//! Acting on the gaps of a campaign on the stand-in, whose bitcode has no code.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, sample_binary, sample_source, succeed};

const TABLES: &str = "[tuner]\nkind = 'random'\nseed = 1\n[budget]\ntrials_per_iteration = 2\niterations = 1\nworkers = 1";
/// Trials take one of its four branches, and two lie behind the second.
const BUNDLED: &str = "int x;\n__attribute__((constructor)) static void start(int argc) {\n if (argc > 30)\n if (x) x++;\n}\n";

/// The sample with a bundled library, as the finished campaigns `c`, and `scoped` without that library.
fn project(names: &[&str]) -> Project {
    let project = Project::new();
    fs::create_dir(project.path("lib")).unwrap();
    fs::copy(sample_source(), project.path("sample.c")).unwrap();
    project.write("lib/bundled.c", BUNDLED);
    let words = "--coverage -g sample.c lib/bundled.c -o sample".split(' ');
    succeed(Command::new("cc").args(words).current_dir(project.path("")));
    for &name in names {
        let scope = if name == "scoped" {
            "exclude = ['lib/bundled.c']"
        } else {
            ""
        };
        project.write_campaign(name, &format!("{TABLES}\n[coverage]\n{scope}"));
        let (file, usual) = (format!("{name}.toml"), format!("{:?}", sample_binary()));
        project.write(&file, &project.read(&file).replace(&usual, "'sample'"));
        project.text(&format!("run {file} --listen 127.0.0.1:0"));
    }
    project
}

fn gap_in(project: &Project, function: &str) -> Value {
    let mut gaps = project.list("gaps c").into_iter();
    gaps.find(|gap| gap["function"] == function).unwrap()
}

fn action_of<'a>(gap: &'a Value, kind: &str) -> &'a Value {
    let mut actions = gap["actions"].as_array().unwrap().iter();
    actions.find(|it| it["kind"] == kind).unwrap()
}

/// The offered command, after `kleetune --data-dir DIR`.
fn command_for(gap: &Value, kind: &str) -> String {
    let command = action_of(gap, kind)["command"].as_str().unwrap();
    command.splitn(4, ' ').last().unwrap().to_owned()
}

#[test]
fn commands_from_before_an_exclusion_are_refused_after_it() {
    let project = project(&["c"]);
    let (bundled, own) = (gap_in(&project, "start"), gap_in(&project, "parse"));
    project.text(&command_for(&bundled, "focus"));

    project.text(&command_for(&bundled, "exclude"));

    for kind in ["exclude", "focus", "example"] {
        for gap in [&bundled, &own] {
            project.says(&command_for(gap, kind), 1, "lists them anew");
        }
    }
    // The focus on the file that has gone is no obstacle.
    project.text(&command_for(&gap_in(&project, "parse"), "focus"));
}

#[test]
fn an_excluded_file_leaves_every_figure_as_if_it_had_never_counted() {
    let project = project(&["c", "scoped"]);
    let gap = gap_in(&project, "start");
    assert_eq!(
        [&gap["line"], &gap["behind"], &gap["condition"]],
        [&json!(3), &json!(2), &json!("if (argc > 30)")]
    );
    project.says("gaps c", 0, "only the branches in a gap's own function");

    let said = project.text(&command_for(&gap, "exclude"));
    assert!(said.contains("leaves out 4 branches, 1 covered"), "{said}");
    assert_eq!(
        action_of(&gap, "exclude")["label"],
        "Exclude lib/bundled.c (4 branches, 1 covered) from the scope"
    );
    for name in ["c", "scoped"] {
        project.text(&format!("next {name}"));
        project.text(&format!("run {name}.toml --listen 127.0.0.1:0"));
    }

    for (verb, fields) in [
        (
            "status",
            &["acc", "acc_30", "total_branches", "scope", "trials"][..],
        ),
        ("trials", &["id", "coverage"]),
        ("tests", &["id", "coverage"]),
        ("gaps", &["id", "line", "behind", "test"]),
    ] {
        let [narrowed, scoped] = ["c", "scoped"].map(|name| {
            let answer = project.json(&format!("{verb} {name}"));
            let rows = answer.as_array().cloned().unwrap_or(vec![answer]);
            let cells = rows
                .iter()
                .flat_map(|row| fields.iter().map(|it| row[it].clone()));
            cells.collect::<Vec<_>>()
        });
        assert!(
            !scoped.is_empty() && !scoped.contains(&Value::Null),
            "{verb}: {scoped:?}"
        );
        assert_eq!(narrowed, scoped, "{verb}");
    }
    assert_eq!(project.json("status c")["trials"], 4);
}

#[test]
fn an_action_shows_what_it_gained_even_once_its_gap_has_closed() {
    let project = project(&["c"]);
    let id = gap_in(&project, "start")["id"].clone();

    project.text(&format!("gaps c focus {id}"));
    assert_eq!(
        project.json("refine c")["edits"][0]["text"],
        "focus lib/bundled.c:3"
    );
    assert_eq!(gap_in(&project, "start")["results"][0]["gained"], 0);
    project.says(&format!("gaps c focus {id}"), 1, "has had it already");

    let adding = |count| format!("examples c add --gap {id} -- {}", "-q ".repeat(count));
    project.says(&adding(2), 0, "is still open");
    project.says(&adding(30), 0, "is closed, and 2 of its 3 branches");

    project.says(&format!("gaps c show {id}"), 2, "it may have closed");
    let results = project.list("gaps c results");
    assert_eq!(results.len(), 3);
    assert!(
        results
            .iter()
            .all(|it| it["gained"] == 2 && it["branches"] == 3)
    );
}

#[test]
fn a_build_that_is_gone_is_named_as_the_reason() {
    let project = project(&["c"]);
    fs::remove_file(project.path("sample")).unwrap();

    project.says("gaps c", 1, "gaps need the target's build");
    assert!(!project.text("report c").contains("gaps"));
}
