//! The user's examples, from the campaign file and the command line to every figure.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Gate, Project, sample_source, succeed, taken_by_gcov};

const SCRIPT: &str = "# all four\n12+3*d-9/ 0/ 55555";
const EXAMPLE: &str = "[[examples]]\nargs = ['--sum', '-mx', 'in/script.txt']\n";

fn budget(trials: u32) -> String {
    format!("[budget]\niterations = 1\ntrials_per_iteration = {trials}\n")
}

/// A space in which every trial has a seed, or none has.
fn space(fixed: &str) -> String {
    format!(
        "[tuner]\nkind = 'random'\n[space.parameters]\nsearch.values = ['dfs', 'bfs']\n\
         [space.fixed]\nsym-arg = 2\nsym-stdin = 2\n{fixed}\n"
    )
}

fn project_with(tables: &str) -> Project {
    let project = Project::with_campaign(tables);
    fs::create_dir(project.path("in")).unwrap();
    project.write("in/script.txt", SCRIPT);
    project
}

/// What plain gcov finds for the example, run by hand on a build of its own.
fn branches_of_the_example(project: &Project) -> u64 {
    let mut cc = Command::new("gcc");
    cc.args(["--coverage", "-O0", "-o", "by-hand"])
        .arg(sample_source());
    succeed(cc.current_dir(project.path("")));
    let mut run = Command::new(project.path("by-hand"));
    run.args(["--sum", "-mx", "in/script.txt"]);
    succeed(run.current_dir(project.path("")));
    taken_by_gcov(&project.path("")) as u64
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

#[test]
fn the_origins_are_beside_acc_wherever_it_is_and_acc_30_is_of_trials_alone() {
    let tables = budget(3) + &space("");
    let project = project_with(&(tables.clone() + EXAMPLE));
    project.write_campaign("plain", &tables);
    let of_example = branches_of_the_example(&project);
    let daemon = project.start("serve");
    project.text("run c.toml");
    project.text("run plain.toml");

    let (status, plain) = (project.json("status c"), project.json("status plain"));
    let (acc, klee) = (number(&status["acc"]), number(&status["acc"]) - of_example);
    let origins = json!({"klee": klee, "examples": of_example, "mutation": 0});
    assert!(0 < klee && klee < number(&plain["acc"]), "{status}");
    assert_eq!(status["acc_by_origin"], origins);
    for figure in ["trials", "acc_30", "n_failed"] {
        assert_eq!(status[figure], plain[figure], "{figure}");
    }

    let progress = &project.json("report c")["progress"];
    assert_eq!(progress["figures"]["acc_by_origin"], origins);
    assert_eq!(progress["by_trial"]["acc_by_origin"][2], origins);
    assert_eq!(progress["by_time"]["acc"][0], of_example);
    let compared = project.json("compare c plain --trials");
    assert_eq!(compared["arms"][0]["acc_by_origin"], json!([origins]));
    let in_words = format!("KLEE {klee}, examples {of_example}");
    project.text("export c --format suite --out suite");
    for text in [
        project.text("status"),
        project.text("report c"),
        project.text("compare c plain --trials"),
        project.text("export c --format html --out -"),
        project.text("export c --format lcov --out -"),
        project.read("suite/README.txt"),
    ] {
        assert!(text.contains(&in_words), "{text}");
    }
    assert!(
        project
            .read("suite/README.txt")
            .contains(&format!(" {acc} of "))
    );
    let (_, metrics) = daemon.open("GET /metrics", &[daemon.authorization()], "");
    let metric = format!("acc_by_origin{{campaign=\"c\",origin=\"examples\"}} {of_example}");
    assert!(std::io::read_to_string(metrics).unwrap().contains(&metric));

    project.text("export c --format csv --out c.csv");
    let last_row = project.read("c.csv").lines().last().unwrap().to_owned();
    assert!(
        last_row.contains(&format!(",{klee},{of_example},0,")),
        "{last_row}"
    );
    assert!(last_row.ends_with(&format!(",{acc}")), "{last_row}");
    project.says("import back --trials c.csv", 0, "ran beside examples");

    // No trial has started from it, so the campaign becomes what it would have been without.
    project.text("examples c remove 1");
    assert_eq!(
        project.json("status c")["acc_by_origin"],
        plain["acc_by_origin"]
    );
    project.says("tests c --show 1", 2, "c has no test 1");
    project.text("run c.toml");
    assert_eq!(project.list("examples c"), [] as [Value; 0]);
}

#[test]
fn a_trial_gets_no_credit_for_its_examples_branches_even_once_that_is_removed() {
    let project = project_with(&(budget(1) + &space("seed-file = 1") + EXAMPLE));
    project.run();
    let (before, trial) = (project.json("status c"), project.json("trials c")[0].take());
    assert_eq!(trial["seed"]["test"], 1);
    assert_eq!(before["acc_30"], trial["seed"]["added"]);
    assert_eq!(before["acc_by_origin"]["klee"], trial["seed"]["added"]);
    assert_eq!(project.list("examples c")[0]["trials"], 1);

    project.says("examples c remove 1", 0, "stay in Acc");

    assert_eq!(
        project.json("status c")["acc_by_origin"],
        before["acc_by_origin"]
    );
    // Nor does it miss the example's file.
    fs::remove_dir_all(project.path("in")).unwrap();
    project.text("budget c --trials-per-iteration 2");
    project.run();
    assert_eq!(project.json("status c")["examples"], 0);
    assert_ne!(project.list("trials c")[1]["seed"]["test"], 1);
    assert!(project.text("tests c --show 1").contains("> in/script.txt"));
}

#[test]
fn an_example_is_measured_at_once_while_trials_run_and_the_next_starts_from_it() {
    let gate = Gate::closed();
    let waiting = gate.option().replacen("--", "", 1).replacen('=', " = '", 1);
    let fixed = format!("seed-file = 1\n{waiting}'");
    let project = project_with(&(budget(3) + &space(&fixed)));
    let _daemon = project.start("serve");
    project.text("submit c.toml");
    project.wait_until("two trials", |it| it["running"][1].is_object());

    let reply = project.json("examples c add -- --sum -mx in/script.txt");

    assert_eq!(
        reply["examples"][0]["added"],
        branches_of_the_example(&project)
    );
    assert_eq!(project.json("status c")["running"][1]["id"], 2);
    gate.open();
    project.wait_for_state("finished");
    assert_eq!(project.list("trials c")[2]["seed"]["test"], 1);
}

#[test]
fn a_bad_example_gets_a_clear_result_and_harms_nothing() {
    let tables = "replay_timeout = '1s'\n".to_owned() + &budget(1) + &space("seed-dir = 'in'");
    let project = project_with(&tables.replace("'in'", "'gone'"));
    project.says(
        "run c.toml --listen 127.0.0.1:0",
        2,
        "c.toml:19: cannot read gone",
    );
    project.write_campaign("c", &tables);
    fs::write(project.path("in/binary"), b"\xff\xfe1\x002").unwrap();
    project.write("in/empty", "");
    project.run();
    let of_seed_dir = project.list("examples c");
    let sizes = Vec::from_iter(of_seed_dir.iter().map(|it| number(&it["size"])));
    assert_eq!(sizes, [5, 0, SCRIPT.len() as u64]);
    assert!(of_seed_dir.iter().all(|it| it["outcome"] == "measured"));
    let before = project.json("status c");

    let crash = project.json("examples c add -- -!")["examples"][0].take();
    // It waits to read what only it could write.
    let hang = project.json("examples c add -- /dev/stdout")["examples"][0].take();
    project.says("examples c add --stdin gone", 2, "cannot read gone");
    project.says(
        "examples c add --stdin in/empty",
        0,
        "has this example already",
    );
    project.says("examples c remove 1 99", 2, "c has no example 99");

    assert_eq!(
        (&crash["outcome"], &hang["outcome"]),
        (&json!("crashed"), &json!("stopped"))
    );
    assert_eq!(project.list("bugs c")[0]["function"], "crash");
    let after = project.json("status c");
    for fact in ["state", "acc", "trials", "n_failed"] {
        assert_eq!(after[fact], before[fact], "{fact}");
    }
    assert_eq!(after["examples"], 5);
}

#[test]
fn the_advice_for_a_space_without_seeds_has_all_that_klee_needs_to_take_one() {
    let project = project_with(&(budget(1) + &space("allow-seed-extension = true")));
    project.text("submit c.toml");

    let reply = project.json("examples c add -- in/script.txt")["messages"].to_string();

    let advised = reply
        .split('`')
        .filter_map(|it| it.strip_prefix("kleetune refine c "));
    assert_eq!(
        advised.collect::<Vec<_>>(),
        ["fix seed-file random", "fix allow-seed-truncation true"]
    );
}
