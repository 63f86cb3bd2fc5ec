//! `kleetune export`.

use std::process::Command;

use serde_json::{Value, json};

use super::{TRIALS, import_all, project};
use crate::support::{Project, sample_source, succeed};

#[test]
fn a_campaign_that_ran_here_comes_back_from_its_export_unchanged() {
    let project = project();
    project.run();
    project.json("refine c exclude search");

    project.json("export c --format symetra --out one");
    project.json(
        "import copy --trials one/trials.csv --parameters one/parameters.json --coverage one/coverage.txt \
         --branches one/branches.json --source one/source",
    );

    assert_eq!(project.json("trials copy"), project.json("trials c"));
    for format in ["lcov", "space", "csv"] {
        let [copy, original] = ["copy", "c"]
            .map(|name| project.text(&format!("export {name} --format {format} --out -")));
        assert_eq!(copy, original);
    }
    assert_eq!(
        project.json("status copy")["notices"],
        serde_json::json!([])
    );
}

#[test]
fn lcov_has_the_branches_by_place() {
    let project = project();
    import_all(&project, "run");

    project.json("export run --format lcov --out new/run.info");

    assert!(
        project
            .read("new/run.info")
            .contains("SF:p/a.c\nBRDA:1,0,0,1\nBRDA:3,0,0,1\nBRDA:3,0,1,2\nBRF:3\nBRH:3\n")
    );
}

#[test]
fn lcov_has_a_function_even_where_an_import_names_none() {
    let project = project();
    import_all(&project, "run");

    let tracefile = project.text("export run --format lcov --out -");

    assert!(
        tracefile.contains("\nFN:1,3,(unknown)\nFNDA:2,(unknown)\nFNF:1\nFNH:1\n"),
        "{tracefile}"
    );
}

#[test]
fn nothing_is_replaced_but_a_plain_file_on_request() {
    let project = project();
    import_all(&project, "run");

    for (words, cause) in [
        ("csv --out trials.csv", "replace it with --force"),
        ("csv --out p --force", "is not a regular file"),
        (
            "csv --out data/kleetune.db --force",
            "of the data directory",
        ),
        ("symetra --out . --force", "name a new or empty folder"),
    ] {
        project.says(&format!("export run --format {words}"), 2, cause);
    }
    assert_eq!(project.read("trials.csv"), TRIALS);

    project.json("export run --format csv --out trials.csv --force");
    assert!(project.read("trials.csv").starts_with("Trial,search,"));
}

#[test]
fn a_format_that_the_campaign_lacks_the_facts_for_says_so_and_writes_nothing() {
    let project = project();
    project.json("import run --trials trials.csv");

    project.says("export run --format lcov --out x", 1, "--coverage");
    project.says("export run --format tests --out x", 1, "has no tests");
    assert!(!project.path("x").exists());
}

#[test]
fn a_branch_has_one_id_in_the_export_and_in_the_api() {
    let project = project();
    project.run();
    let source = std::fs::read_to_string(sample_source()).unwrap();
    let line = 1 + source
        .lines()
        .position(|line| line.contains("if ("))
        .unwrap();

    project.json("export c --format symetra --out out");

    let places: Value = serde_json::from_str(&project.read("out/branches.json")).unwrap();
    let branches = project.list(&format!("tests c --reach sample.c:{line}"));
    assert!(branches.len() > 1);
    for branch in branches {
        let place = places[branch["branch"].to_string()].as_str().unwrap();
        assert!(place.contains(&format!("sample.c Line:{line} ")), "{place}");
    }
}

#[test]
fn arguments_with_leading_zeros_come_back_from_an_export() {
    let project = Project::with_campaign(
        "[budget]\ntrials_per_iteration = 2\niterations = 1\n\
         [space.parameters]\narg.values = ['007']\narg.default = '007'\noption = { values = ['08'], default = '08' }",
    );
    project.run();

    project.json("export c --format symetra --out out");
    project.json("import copy --trials out/trials.csv --parameters out/parameters.json");

    let configuration = &project.json("trials copy 1")["configuration"];
    assert_eq!(configuration, &json!({"arg": "007", "option": "08"}));
}

#[test]
fn an_exported_command_has_a_deadline_and_a_deep_stack() {
    let project = Project::with_campaign(
        "[budget]\ntrials_per_iteration = 1\niterations = 1\ntrial_time = '1s'",
    );
    project.run();
    project.json("export c --format commands --out best.sh");
    let script = project.read("best.sh");
    // The default 5 minutes to start and the trial's second, then the default minute to halt.
    let deadline = "timeout --foreground -s INT -k 60 301 ";
    let (head, _) = script.split_once(deadline).unwrap();

    let klee = "sh -c 'ulimit -s; ulimit -H -s'";
    let script = format!("ulimit -S -s 1024\n{head}{deadline}{klee}");
    let limits = succeed(
        Command::new("sh")
            .args(["-c", &script])
            .current_dir(project.path("")),
    );

    let limits = String::from_utf8(limits).unwrap();
    let (soft, hard) = limits.trim().split_once('\n').unwrap();
    assert_eq!(soft, hard);
}
