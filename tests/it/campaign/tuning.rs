//! The frontier tuner's options and focus, the autopilot, and comparing campaigns.

use std::process::Command;

use serde_json::json;

use super::{budget, column};
use crate::support::{Project, sample_binary, sample_crash_line, succeed};

#[test]
fn the_options_in_the_targets_help_are_tuned_and_can_be_removed() {
    let project = Project::with_campaign(&budget(8, 1));
    project.write(
        "tool.c",
        r#"#include <stdio.h>
           int main(int count, char **words) {
             if (count > 1) puts("  -f, --fast  hurry\n  -n NUM  so many\n  -h, --help  this");
           }"#,
    );
    let mut cc = Command::new("cc");
    succeed(
        cc.args(["--coverage", "tool.c", "-o", "tool"])
            .current_dir(project.path("")),
    );
    project.write(
        "c.toml",
        &project
            .read("c.toml")
            .replace(&format!("{:?}", sample_binary()), "'tool'"),
    );

    project.run();

    let commands =
        (1..=8).map(|id| project.json(&format!("trials c {id}"))["details"]["command"].to_string());
    let commands: String = commands.collect();
    assert!(
        commands.contains(r#""--fast""#) && commands.contains(r#""-n","--sym-arg","2""#),
        "{commands}"
    );
    assert!(!commands.contains("--help") && !project.path("tool.gcda").exists());
    let draft = project.json("refine c remove option -- --fast");
    assert_eq!(draft["edits"][0]["edit"]["value"], "--fast");
}

#[test]
fn a_focus_names_a_test_that_reaches_it_or_says_that_none_has() {
    let project = Project::with_campaign(&format!(
        "{}[space.parameters]\nsym-stdin.values = [2]",
        budget(2, 1)
    ));
    project.run();

    project.text("refine c focus main");
    project.text("refine c focus read_long_option");

    let focus = &project.json("status c")["focus"];
    assert!(
        focus[0]["test"]["id"].is_u64() && focus[0]["covered"] != 0,
        "{focus}"
    );
    assert!(
        project
            .text("status c")
            .contains("read_long_option: 0 of 4 branches; no test has reached it so far")
    );
    project.says(
        &format!("refine c focus sample.c:{}", sample_crash_line()),
        2,
        "no branch in",
    );
}

#[test]
fn the_autopilot_removes_what_fails_and_leaves_alone_what_the_user_put_back() {
    let project = Project::with_campaign(&format!(
        "{}[tuner]\nkind = 'random'\n[space.parameters]\n\
         stand-in = {{ values = ['normal', 'reject'], default = 'normal' }}\nsym-arg.values = [2, 4]",
        budget(24, 2).replace("continue", "autopilot")
    ));
    project.run();

    let iterations = project.json("status c")["iterations"].take();
    let edit = &iterations[1]["edits"][0];
    assert_eq!(
        (&edit["text"], &edit["autopilot"]),
        (&json!("remove stand-in reject"), &json!(true))
    );
    assert!(iterations[0]["n_failed"].as_u64() > Some(5) && iterations[1]["n_failed"] == 0);

    project.text(&format!("refine c undo {}", edit["id"]));
    project.says(
        &format!("refine c undo {}", edit["id"]),
        2,
        "has since replaced",
    );
    project.text("budget c --iterations 3 --trials-per-iteration 12");
    project.run();

    let last = project.json("status c")["iterations"][2].take();
    assert_eq!(last["edits"][0]["text"], "add stand-in reject");
    assert_ne!(last["n_failed"], 0);
}

#[test]
fn repeats_run_with_their_own_seeds_and_are_compared_as_one() {
    let project = Project::with_campaign(&budget(3, 1));
    project.write(
        "c.toml",
        &format!("repeats = 3\n{}", project.read("c.toml")),
    );
    project.run();
    project.write(
        "flat.csv",
        "search,Coverage,Accumulated Coverage\ndfs,1,1\nbfs,1,1\ndfs,1,1\n",
    );
    project.text("import flat --trials flat.csv");

    let comparison = project.json("compare c flat");

    let repeats = ["c.1", "c.2", "c.3"];
    let acc = repeats.map(|name| project.json(&format!("status {name}"))["acc"].take());
    let second =
        |name| column(&project.list(&format!("trials {name}")), "configuration").swap_remove(1);
    assert_ne!(second("c.1"), second("c.2"));
    assert_eq!(
        (&comparison["arms"][0]["acc"], &comparison["unit"]),
        (&json!(acc), &json!("trials"))
    );
    assert_eq!(
        (&comparison["pairs"][0]["a12"], &comparison["pairs"][0]["u"]),
        (&json!(1.0), &json!(3.0))
    );
    project.says(
        "compare c flat --at 1m",
        1,
        "flat was imported without its Acc over seconds",
    );
    project.says("compare c flot", 2, "did you mean flat");

    project.text("import sed-4.9 --trials flat.csv");
    let series = |name| project.json(&format!("status {name}"))["series"].take();
    assert_eq!(
        ["c.1", "c.3", "flat", "sed-4.9"].map(series),
        [json!("c"), json!("c"), json!(null), json!(null)]
    );
}
