//! `kleetune export`.

use super::{TRIALS, import_all, project};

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
