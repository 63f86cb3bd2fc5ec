//! Where KLEE's time goes, and the remedies for it.

mod needs_klee;

use std::process::Command;

use kleetune::program::remedies::SHIPPED_MODELS;
use serde_json::json;

use crate::support::{Project, succeed};

#[test]
fn costs_are_summed_over_the_trials_and_bad_remedies_are_refused() {
    let project = Project::with_campaign("[budget]\ntrials_per_iteration = 1\niterations = 1");
    project.run();

    // The stand-in's one trial forks 30 times on line 95 of `parse`, and 9 times on line 45.
    let costs = project.json("costs c");
    let parse = &costs["functions"][0];
    assert_eq!(
        [&parse["function"], &parse["in_target"], &parse["cost"]],
        [&json!("parse"), &json!(true), &json!({"forks": 39})]
    );
    assert!(project.text("costs c").contains("sample.c:95"));

    project.says("refine c assume ' '", 2, "it names no condition");
    project.says("refine c model f --source gone.c", 2, "cannot read gone.c");
    assert_eq!(project.json("refine c")["edits"], json!([]));
}

#[test]
fn the_shipped_models_agree_with_libc_on_plain_input() {
    let project = Project::new();
    let models = include_str!("../../src/program/remedies/models.c");
    let functions = SHIPPED_MODELS.iter().flat_map(|model| model.functions);
    let renames = functions.map(|name| format!("#define {name} model_{name}\n"));
    project.write("models.c", &(renames.collect::<String>() + models));
    project.write("check.c", include_str!("remedies/models_against_libc.c"));

    let mut compile = Command::new("cc");
    compile.args(["models.c", "check.c", "-o", "check"]);
    succeed(compile.current_dir(project.path("")));
    succeed(&mut Command::new(project.path("check")));
}
