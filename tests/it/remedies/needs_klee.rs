//! One campaign on real KLEE, with one trial before its remedies and one after each change of them.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Project;

/// It makes the `abort` reachable, which the real function does not.
const WRONG_MODEL: &str = "extern int strictness;
int __real_is_valid(int);
int is_valid(int letter) { return __real_is_valid(letter) & (letter * strictness != 'w'); }";

fn campaign() -> Project {
    let project = Project::new();
    project.write("tokens.c", include_str!("tokens.c"));
    project.write("model.c", WRONG_MODEL);
    let prepared = project.json("prepare --out built tokens.c");
    let program = &prepared["programs"][0];
    project.write(
        "space.toml",
        "[fixed]\nposix-runtime = true\nlibc = 'uclibc'\nsym-arg = 2\n\
         [parameters.search]\nvalues = ['bfs']\ndefault = 'bfs'",
    );
    let file = format!(
        "name = 'c'\ntarget = {{ bitcode = {}, binary = {} }}\n[space]\nfile = 'space.toml'\n\
         [budget]\ntrials_per_iteration = 1\niterations = 9\n[tuner]\nkind = 'random'",
        program["bitcode"], program["binary"]
    );
    project.write("c.toml", &file);
    project
}

fn finish_iteration(project: &Project, number: u32) -> Value {
    let is_over = |status: &Value| status["trials"] == number && status["state"] != "running";
    project.wait_until("the iteration's end", is_over)
}

fn line_of(code: &str) -> usize {
    let mut lines = include_str!("tokens.c").lines();
    1 + lines.position(|line| line.contains(code)).unwrap()
}

fn function<'a>(costs: &'a Value, name: &str) -> &'a Value {
    let mut functions = costs["functions"].as_array().unwrap().iter();
    functions
        .find(|it| it["function"] == name)
        .unwrap_or(&Value::Null)
}

#[track_caller]
fn check_refusals(project: &Project) {
    project.write("long.c", "long is_valid(int letter) { return 1; }");
    for (edit, words) in [
        ("skip trase", "did you mean trace?"),
        ("skip malloc", "returns a pointer"),
        ("model share", "has no model of share"),
        ("model share --source model.c", "does not define share"),
        ("model is_valid --source long.c", "returns 64-bit integer"),
        ("split share", "looks nothing up"),
        ("split reserve length", "it has size"),
        ("split tokens.c:1", "no code at tokens.c:1"),
        ("assume 'argc >'", "expected expression"),
    ] {
        project.says(&format!("refine c {edit}"), 2, words);
    }
}

#[test]
#[ignore = "needs KLEE"]
fn remedies_change_what_klee_explores_and_not_what_is_believed() {
    let project = campaign();
    let daemon = project.start("run c.toml");
    finish_iteration(&project, 1);
    let plain = project.json("costs c");
    let lost = &function(&plain, "reserve")["cost"]["states_lost"];
    assert_eq!(lost, 1, "{plain}");
    let mut offers = plain["offers"].as_array().unwrap().iter();
    let offer = offers.find(|it| it["function"] == "reserve").unwrap();
    let size_line = line_of("malloc(size)");
    assert_eq!(offer["text"], format!("split tokens.c:{size_line}"));

    check_refusals(&project);
    for edit in [
        offer["text"].as_str().unwrap(),
        "split kind_of",
        "skip trace",
        "skip fatal",
        "model is_valid --source model.c",
        "assume 'argc == 2'",
        "assume 'only(arg(1), \"/-z\")'",
    ] {
        project.text(&format!("refine c {edit}"));
    }
    // All that a remedy needs is in the store.
    drop(daemon);
    std::fs::remove_file(project.path("model.c")).unwrap();
    let _daemon = project.start("serve");
    project.text("next c");
    finish_iteration(&project, 2);

    let remedied = project.json("costs c --iteration 2");
    assert_eq!(remedied["total"]["states_lost"], Value::Null, "{remedied}");
    // The table has four contents. The assumption leaves the size 0, and the solver chooses five more.
    let forks = ["kind_of", "reserve", "trace"].map(|it| &function(&remedied, it)["cost"]["forks"]);
    assert_eq!(forks, [&json!(3), &json!(5), &Value::Null], "{remedied}");
    let records = remedied["remedies"].as_array().unwrap();
    let findings: Vec<_> = records.iter().map(|it| &it["finding"]["kind"]).collect();
    assert_eq!(findings[5..], [&json!("always_true"), &Value::Null]);
    let bugs = project.list("bugs c");
    let bugs = bugs
        .iter()
        .map(|it| json!([it["kind"], it["line"], it["trials"]]));
    let division = json!(["div", line_of("100 / parts"), 2]);
    assert_eq!(bugs.collect::<Vec<_>>(), [division]);

    project.text("refine c undo 1");
    project.text("refine c assume \"arg(1)[0] == 'a' && input(0) == 300\"");
    project.text("next c");
    finish_iteration(&project, 3);

    let records = &project.json("costs c")["remedies"];
    let result = &records[0]["result"];
    assert_eq!([&result["on"]["trials"], &result["off"]["trials"]], [1, 1]);
    assert_eq!(records[7]["finding"]["kind"], "always_false");
}

#[test]
#[ignore = "needs KLEE"]
fn a_trial_with_a_window_has_its_remedies_but_no_assumption() {
    let project = campaign();
    let seeding = "[fixed]\nseed-file = 1\nseed-part = 'all'\n\
                   allow-seed-extension = true\nallow-seed-truncation = true";
    let space = project.read("space.toml").replace("[fixed]", seeding);
    project.write("space.toml", &space);
    let _daemon = project.start("run c.toml");
    finish_iteration(&project, 1);

    for words in [
        "refine c assume 'argc == 9'",
        "refine c skip trace",
        "next c",
    ] {
        project.text(words);
    }
    finish_iteration(&project, 2);

    let trial = project.json("trials c 2");
    assert!(trial["coverage"].as_u64().unwrap() > 0, "{trial}");
    let records = &project.json("costs c")["remedies"];
    let trials_with = [0, 1].map(|at| &records[at]["result"]["on"]["trials"]);
    assert_eq!(trials_with, [0, 1], "{records}");
    assert_eq!(records[0]["finding"], Value::Null);

    let rerun = trial["rerun"].as_str().unwrap();
    let copy = rerun.split(' ').find(|it| it.contains("/remedied/"));
    std::fs::remove_file(copy.unwrap()).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", rerun]).env("TMPDIR", project.path(""));
    let output = shell.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success(), "{said}");
    assert!(said.contains("with its remedies (skip-trace)"), "{said}");
}
