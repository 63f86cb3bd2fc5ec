//! A data directory that the first release wrote, with `record.sh`.

use std::fs;
use std::path::Path;
use std::process::Command;

use kleetune::toolchain::file_hash;
use serde_json::{Value, json};

use crate::support::{Project, sample_bitcode, stand_in, succeed};

const RECORDED: &str = "tests/it/release/format-1";

/// The recording, moved to a new folder and to this machine's build of its target.
struct Restored {
    project: Project,
    binary_hash: String,
}

impl Restored {
    fn new() -> Self {
        let project = Project::new();
        fs::copy(
            Path::new(RECORDED).join("sample.c"),
            project.path("sample.c"),
        )
        .unwrap();
        fs::copy(sample_bitcode(), project.path("sample.bc")).unwrap();
        fs::hard_link(stand_in(), project.path("klee")).unwrap();
        for arguments in [
            "-g -O0 --coverage -c sample.c",
            "--coverage sample.o -o sample",
        ] {
            succeed(
                Command::new("cc")
                    .args(arguments.split(' '))
                    .current_dir(project.path("")),
            );
        }
        let binary_hash = file_hash(&project.path("sample")).unwrap();
        let restored = Self {
            project,
            binary_hash,
        };
        let project = &restored.project;

        project.write("gate", "");
        project.write("c.toml", &restored.read("c.toml"));
        for file in ["26-2-1/spec.json", "27-2-1/spec.json", "27-2-1/result.json"] {
            let file = format!("campaigns/c/trials/{file}");
            let path = project.path("data").join(&file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, restored.read(&file)).unwrap();
        }
        let database = restored.database();
        database
            .execute_batch(&restored.read("kleetune.sql"))
            .unwrap();
        restored
    }

    fn read(&self, file: &str) -> String {
        let folder = self.project.path("").canonicalize().unwrap();
        fs::read_to_string(Path::new(RECORDED).join(file))
            .unwrap()
            .replace("/PROJECT", folder.to_str().unwrap())
            .replace("BINARY_HASH", &self.binary_hash)
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.project.path("data/kleetune.db")).unwrap()
    }

    fn count(&self, rows: &str) -> u32 {
        let query = format!("SELECT count(*) FROM {rows}");
        self.database()
            .query_row(&query, [], |row| row.get(0))
            .unwrap()
    }
}

/// Today's answer may have more fields, and its numbers may differ in their last digits.
#[track_caller]
fn assert_still_says(place: &str, then: &Value, now: &Value) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (field, then) in then {
                assert!(now.contains_key(field), "{place} has lost {field}");
                assert_still_says(&format!("{place}.{field}"), then, &now[field]);
            }
        }
        (Value::Array(then), Value::Array(now)) => {
            assert_eq!(then.len(), now.len(), "the length of {place}");
            for (index, (then, now)) in then.iter().zip(now).enumerate() {
                assert_still_says(&format!("{place}[{index}]"), then, now);
            }
        }
        (Value::Number(then), Value::Number(now)) => {
            let (then, now) = (then.as_f64().unwrap(), now.as_f64().unwrap());
            assert!(
                (then - now).abs() <= 1e-6 * then.abs().max(1.0),
                "{place}: {then} became {now}"
            );
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

/// The first release credited values with their trials' lengths and seeds, so what its model
/// estimated has changed. Those fields must still be there, and every count must be the same.
fn blank_estimates(report: &mut Value) {
    const ESTIMATES: [&str; 7] = [
        "r2",
        "summary",
        "deviation",
        "importance",
        "effect",
        "from_default",
        "adjusted",
    ];
    match report {
        Value::Array(items) => items.iter_mut().for_each(blank_estimates),
        Value::Object(fields) => {
            if let Some(Value::Array(ranking)) = fields.get_mut("parameters") {
                ranking.sort_by_key(|parameter| parameter["name"].to_string());
            }
            for (name, value) in fields {
                match ESTIMATES.contains(&name.as_str()) {
                    true => *value = Value::Null,
                    false => blank_estimates(value),
                }
            }
        }
        _ => {}
    }
}

/// The first release took trials with seeds for independent ones, and so expected no further branch.
/// Three of the last 13 trials had found six.
fn correct_outlook(report: &mut Value) {
    if let Some(Value::Object(outlook)) = report.pointer_mut("/progress/outlook") {
        outlook["chance_of_new_branch"] = (3.0 / 13.0).into();
        outlook["chance_interval"] = [0.081_795_3, 0.502_563_8].into();
        outlook["expected_from_doubling"] = 6.into();
        outlook["unseen_branches"] = 6.into();
    }
}

#[test]
fn the_first_releases_data_gives_the_answers_that_it_gave_then() {
    let restored = Restored::new();
    let (questions, answers) = (
        restored.read("questions.txt"),
        restored.read("answers.jsonl"),
    );
    assert_eq!(questions.lines().count(), answers.lines().count());

    for (question, answer) in questions.lines().zip(answers.lines()) {
        let mut then = serde_json::from_str(answer).unwrap();
        let mut now = restored.project.json(question);
        if question.starts_with("report") {
            correct_outlook(&mut then);
            blank_estimates(&mut then);
            blank_estimates(&mut now);
        }
        assert_still_says(question, &then, &now);
    }
}

#[test]
fn after_the_upgrade_every_test_belongs_to_a_run_and_nothing_is_lost() {
    let restored = Restored::new();
    let before = ["trials", "trial_details", "tests", "events"].map(|it| restored.count(it));

    restored.project.text("status");

    let after = [
        "runs WHERE kind = '\"trial\"'",
        "run_details",
        "tests",
        "events",
    ];
    assert_eq!(after.map(|it| restored.count(it)), before);
    assert_eq!(restored.count("pragma_foreign_key_check"), 0);
    assert_eq!(
        restored.count("pragma_foreign_key_list('tests') WHERE \"table\" = 'runs'"),
        2
    );
    assert!(restored.project.path("data/kleetune.format-1.db").exists());
}

#[test]
fn old_and_new_trials_are_listed_and_exported_with_the_times_of_their_details() {
    let project = &Restored::new().project;
    project.write_campaign("new", "[budget]\ntrials_per_iteration = 1\niterations = 1");
    project.text("run new.toml --listen 127.0.0.1:0");

    for name in ["done", "new"] {
        let listed = &project.list(&format!("trials {name}"))[0];
        let details = &project.json(&format!("trials {name} 1"))["details"];
        project.text(&format!("export {name} --format csv --out {name}.csv"));

        assert_eq!(listed["times"], details["times"]);
        assert_eq!(listed["solver"]["states"], details["stats"]["states"]);
        let measuring = details["times"]["measuring"].as_f64().unwrap();
        let csv = project.read(&format!("{name}.csv"));
        assert!(csv.contains(&format!(",{measuring},")), "{csv}");
    }
}

#[test]
fn a_campaign_that_the_first_release_left_mid_iteration_resumes() {
    let restored = Restored::new();
    let project = &restored.project;
    let before = project.list("trials c");
    let left: Value =
        serde_json::from_str(&restored.read("campaigns/c/trials/27-2-1/result.json")).unwrap();

    project.run();

    let after = project.list("trials c");
    assert_eq!((before.len(), after.len()), (25, 22 + 8));
    assert_eq!(after[..25], before);
    let collected = project.json("trials c 27");
    assert_eq!(
        collected["details"]["times"], left["finished"]["times"],
        "it ran again"
    );
    assert_eq!(project.json("status c")["state"], "finished");
}

#[test]
fn a_larger_budget_reopens_a_finished_campaign_of_the_first_release_but_not_a_stopped_one() {
    let Restored { project, .. } = Restored::new();
    let _daemon = project.start("serve");

    let states = ["done", "stopped"]
        .map(|name| project.json(&format!("budget {name} --iterations 5"))["state"].clone());

    assert_eq!(states, [json!("review"), json!("finished")]);
}

#[test]
fn the_first_releases_repeats_stay_repeats_and_versions_of_a_program_come_apart() {
    let restored = Restored::new();
    // A campaign of the recording, with its new name, seed and build, and the series it then has.
    let cases = [
        ("done", "tuner.1", 1, "a", json!("tuner")),
        ("imported", "tuner.2", 1, "a", json!("tuner")),
        ("total-time", "tuner", 1, "a", json!("tuner")),
        ("cpu-time", "sed-4.9.1", 1, "a", json!("sed-4.9")),
        ("plateau", "sed-4.9.2", 2, "a", json!("sed-4.9")),
        ("schedule", "gcal-4.1", 1, "a", Value::Null),
        ("failing", "gcal-4.2", 2, "b", Value::Null),
        ("paused", "gcal-4.3", 1, "a", Value::Null),
        ("stopped", "late.7", 1, "a", Value::Null),
        ("review", "gawk-5.1", 1, "a", Value::Null),
        ("continued", "gawk-5.2", 2, "a", Value::Null),
    ];
    let rename = "UPDATE campaigns SET name = ?2, seed = ?3, \
                  setup = json_set(setup, '$.fingerprint.binary_hash', ?4) WHERE name = ?1";
    for (old, new, seed, build, _) in &cases {
        let changed = restored.database().execute(rename, (old, new, seed, build));
        assert_eq!(changed.unwrap(), 1);
    }

    // Nothing then shows that they are of one program, as with an import that has no branch sets.
    let forget_branches =
        "DELETE FROM branches WHERE campaign IN (SELECT id FROM campaigns WHERE name = 'gawk-5.2')";
    assert!(restored.database().execute(forget_branches, ()).unwrap() > 0);

    let statuses = restored.project.list("status");

    for (_, name, _, _, series) in cases {
        let status = statuses.iter().find(|it| it["name"] == name).unwrap();
        assert_eq!(status["series"], series, "{name}");
    }
    let comparison = restored.project.json("compare sed-4.9 --trials");
    assert_eq!(
        comparison["arms"][0]["campaigns"],
        json!(["sed-4.9.1", "sed-4.9.2"])
    );
}
