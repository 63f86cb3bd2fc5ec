//! Several builds of KLEE in one campaign, with conditional parameters and vectors.

use std::collections::BTreeSet;
use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use super::budget;
use crate::support::{self, Project};

const BUILDS: &str = "[engine.builds.stock]\n[engine.builds.fork]\nenv = { STAND_IN_FORK = '1' }\n";
const SPACE: &str = "[tuner]\nkind = 'random'\n\
    [space.parameters]\nsym-arg.values = [2, 4]\nsearch.values = ['dfs', 'bfs', 'param']\n\
    weight = { length = 3, range = [-10, 10], when = { search = 'param' } }\n";

fn with_fork(trials: u32) -> Project {
    Project::with_campaign(&format!("{BUILDS}{SPACE}{}", budget(trials, 1)))
}

/// The builds `a`, `b` and `c`, of which `b` is this command.
fn with_three(project: &Project, b: &Value, trials: u32) {
    let builds = format!("[engine.builds.a]\n[engine.builds.b]\nklee = {b}\n[engine.builds.c]\n");
    let space = "[tuner]\nkind = 'random'\n[space.parameters]\nsym-arg.values = [2, 4]\n";
    project.write_campaign("c", &format!("{builds}{space}{}", budget(trials, 1)));
}

fn engines_of(trials: &[Value]) -> BTreeSet<&str> {
    trials
        .iter()
        .map(|it| it["configuration"]["engine"].as_str().unwrap())
        .collect()
}

#[test]
fn each_engine_gets_only_what_it_has_and_an_inactive_parameter_is_absent() {
    let project = with_fork(40);

    project.run();

    let trials = project.list("trials c");
    assert_eq!(engines_of(&trials), ["fork", "stock"].into());
    assert!(trials.iter().all(|it| it["coverage"] != 0));
    let (weighted, plain): (Vec<_>, Vec<_>) = trials
        .iter()
        .partition(|it| it["configuration"]["search"] == "param");
    assert!(
        weighted.len() > 1
            && weighted
                .iter()
                .all(|it| it["configuration"]["engine"] == "fork")
    );
    assert!(
        plain
            .iter()
            .all(|it| it["configuration"].get("weight.1").is_none())
    );

    let trial = project.json(&format!("trials c {}", weighted[0]["id"]));
    let lines = (1..=3)
        .map(|it| {
            format!(
                "weight: {}\n",
                trial["configuration"][format!("weight.{it}")]
            )
        })
        .join("");
    assert!(
        trial["details"]["log_tail"]
            .as_str()
            .unwrap()
            .contains(&lines),
        "{trial}"
    );
    let rerun = support::succeed(std::process::Command::new("sh").args([
        "-c",
        &format!("exec 2>&1\n{}", trial["rerun"].as_str().unwrap()),
    ]));
    assert!(String::from_utf8(rerun).unwrap().contains(&lines));

    let report = project.json("report c");
    let weight = report["parameters"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "weight.1")
        .unwrap();
    let values = weight["values"].as_array().unwrap();
    assert!(values.iter().all(|it| it["label"] != "unset"));
    assert_eq!(
        values
            .iter()
            .map(|it| it["trials"].as_u64().unwrap())
            .sum::<u64>(),
        weighted.len() as u64
    );
}

#[test]
fn the_report_names_the_branches_that_each_engine_alone_covered() {
    let project = Project::new();
    // With so little depth, the stand-in writes a single test.
    with_three(&project, &json!([support::stand_in(), "--max-depth=1"]), 12);
    project.write(
        "c.toml",
        &project.read("c.toml").replace("[engine.builds.c]\n", ""),
    );
    project.run();

    let trials = project.list("trials c");
    project.text("export c --format symetra --out s");
    let sets = project.read("s/coverage.txt");
    let covered_by = |engine: &str| -> BTreeSet<u64> {
        let own = trials
            .iter()
            .zip(sets.lines())
            .filter(|(it, _)| it["configuration"]["engine"] == engine);
        own.flat_map(|(_, set)| {
            set.split(|it: char| !it.is_ascii_digit())
                .flat_map(str::parse)
        })
        .collect()
    };
    let (a, b) = (covered_by("a"), covered_by("b"));
    let report = project.json("report c");
    let alone = |position: usize| -> BTreeSet<u64> {
        report["engines"][position]["alone"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["id"].as_u64().unwrap())
            .collect()
    };
    assert!(!(&a - &b).is_empty());
    assert_eq!([alone(0), alone(1)], [&a - &b, &b - &a]);
    assert_eq!(report["engines"][1]["branches"], b.len());
    assert!(project.text("report c").contains("Only a covered:"));
}

#[test]
fn a_vector_is_edited_as_a_whole_or_by_its_elements_and_its_space_is_exported_whole() {
    let project = with_fork(2);
    project.run();

    project.text("refine c range weight -5 5");
    project.text("refine c default weight '[1, 2, 3]'");
    project.text("refine c range weight.2 0 4");
    project.says(
        "refine c default weight '[1, 2]'",
        2,
        "takes one value or 3, not 2",
    );
    project.says("refine c exclude weight.1 unset", 2, "none can be unset");
    project.says("refine c when weight.1 engine=fork", 2, "same conditions");
    project.says("refine c when search weight.1=1", 2, "in a circle");
    let added = project.json("refine c add-parameter max-forks 10 100 --when engine=stock --when search=dfs --when search=bfs");

    let parameters = added["space"]["parameters"].as_array().unwrap();
    let weights = parameters.iter().filter(|it| it["element_of"] == "weight");
    let weights = weights
        .map(|it| json!([it["domain"]["min"], it["domain"]["max"], it["default"]]))
        .collect_vec();
    assert_eq!(
        json!(weights),
        json!([[-5.0, 5.0, 1], [0.0, 4.0, 2], [-5.0, 5.0, 3]])
    );
    assert_eq!(
        parameters.last().unwrap()["when"],
        json!({"engine": [{"is": "stock"}], "search": [{"is": "dfs"}, {"is": "bfs"}]})
    );

    project.text("export c --format space --out space.toml");
    project.write_campaign(
        "d",
        &format!(
            "{BUILDS}[space]\nfile = 'space.toml'\n[tuner]\nkind = 'random'\n{}",
            budget(1, 1)
        ),
    );
    project.text("run d.toml --listen 127.0.0.1:0");
    let sorted = |name: &str| {
        let mut space = project.json(&format!("refine {name} space"));
        space["parameters"]
            .as_array_mut()
            .unwrap()
            .sort_by_key(|it| it["name"].to_string());
        space
    };
    assert_eq!(sorted("d"), sorted("c"));
}

#[test]
fn an_edit_that_only_some_engines_can_have_is_kept_from_the_others() {
    let project = Project::with_campaign(&format!(
        "{BUILDS}[space.parameters]\nsearch.values = ['dfs']\n{}",
        budget(1, 1)
    ));
    project.run();

    project.text("refine c add search param");
    let space = project.json("refine c add-parameter weight --length 2 -- -1..1")["space"].take();

    assert_eq!(
        space["forbidden"],
        json!([{"engine": {"is": "stock"}, "search": {"is": "param"}}])
    );
    assert_eq!(
        space["parameters"].as_array().unwrap().last().unwrap()["when"],
        json!({"engine": [{"is": "fork"}]})
    );
    project.says("refine c add search nowhere", 2, "not nowhere");
    project.says(
        "refine c add engine other",
        2,
        "there is no [engine.builds.other]",
    );
}

#[test]
fn a_missing_engine_is_left_out_until_it_is_added_again() {
    let project = Project::new();
    with_three(&project, &json!("./later"), 12);

    project.says("doctor c.toml", 1, "problem with the KLEE");
    project.says(
        "run c.toml --listen 127.0.0.1:0",
        0,
        "the engine b is left out: there is no executable",
    );

    assert_eq!(engines_of(&project.list("trials c")), ["a", "c"].into());
    project.says("refine c add engine b", 2, "the engine b does not work");
    fs::copy(support::stand_in(), project.path("later")).unwrap();
    project.text("refine c add engine b");
    project.text("next c");
    project.run();
    assert!(engines_of(&project.list("trials c --iteration 2")).contains("b"));
}

#[test]
fn an_engine_that_breaks_is_taken_out_and_comes_back_once_it_is_mended() {
    let project = Project::new();
    let flag = project.path("broken");
    with_three(
        &project,
        &json!([
            support::stand_in(),
            format!("--stand-in-unless={}", flag.display())
        ]),
        10,
    );
    project.run();

    fs::write(&flag, "").unwrap();
    project.text("budget c --trials-per-iteration 60");
    let said = project.run();

    let status = project.json("status c");
    assert_eq!(
        (&status["state"], &status["trials"]),
        (&json!("finished"), &json!(60))
    );
    assert!(
        status["plan"]["engines_out"]["b"]
            .as_str()
            .unwrap()
            .contains("a library is missing"),
        "{status}"
    );
    // Three raise the suspicion, and each worker may have one more.
    assert!(
        (3..=5).contains(&status["n_failed"].as_u64().unwrap()),
        "{status}"
    );
    assert!(
        said.contains("the engine b is out, and the others go on"),
        "{said}"
    );

    fs::remove_file(flag).unwrap();
    project.text("budget c --trials-per-iteration 80");
    project.run();
    assert_eq!(project.json("status c")["plan"]["engines_out"], json!({}));
    assert!(engines_of(&project.list("trials c")[60..]).contains("b"));
}

#[test]
fn a_forks_preset_is_refused_without_the_fork() {
    let project = Project::with_campaign("[tuner]\nkind = 'paradyse'");
    project.says("doctor c.toml", 2, "has no option --weight");

    project.write_campaign("c", "[space]\npreset = 'learch'");
    project.says("doctor c.toml", 2, "set `model-path`");

    project.write_campaign(
        "c",
        "[tuner]\nkind = 'paradyse'\n[space]\npreset = 'symtuner'",
    );
    project.says("doctor c.toml", 2, "needs a vector");
}

#[test]
fn paradyse_runs_its_preset_on_the_engine_that_has_its_searcher() {
    let tuner = "[tuner]\nkind = 'paradyse'\ncandidates = 3\nfinalists = 2\nchecks = 1\n";
    let project = Project::with_campaign(&format!("{BUILDS}{tuner}{}", budget(6, 1)));

    project.run();

    let trials = project.list("trials c");
    assert_eq!(engines_of(&trials[1..]), ["fork"].into());
    let details = project.json("trials c 2")["details"].take();
    assert!(
        details["command"]
            .as_array()
            .unwrap()
            .contains(&json!("--search=param"))
    );
    assert!(trials[1]["configuration"]["weight.26"].is_number() && trials[1]["coverage"] != 0);
}
