//! The causes and actions of a campaign on real bitcode.

use serde_json::Value;

use crate::support::Project;

fn gap_at(project: &Project, mark: &str) -> Value {
    let is_marked = |gap: &Value| gap["condition"].as_str().unwrap().contains(mark);
    project.list("gaps c").into_iter().find(is_marked).unwrap()
}

#[test]
#[ignore = "needs KLEE"]
fn an_input_is_too_short_only_if_the_examples_are_too() {
    let project = Project::new();
    project.write("needs.c", include_str!("needs.c"));
    let program = &project.json("prepare --out built needs.c")["programs"][0];
    project.write(
        "space.toml",
        "[fixed]\nposix-runtime = true\nlibc = 'uclibc'\nsym-arg = 1\n\
         [parameters.search]\nvalues = ['bfs']",
    );
    let file = format!(
        "name = 'c'\ntarget = {{ bitcode = {}, binary = {} }}\n[space]\nfile = 'space.toml'\n\
         [budget]\ntrials_per_iteration = 1\niterations = 1\n[tuner]\nkind = 'random'",
        program["bitcode"], program["binary"]
    );
    project.write("c.toml", &file);
    project.run();
    let kind = |mark| gap_at(&project, mark)["cause"]["kind"].clone();
    assert_eq!([kind("/* word"), kind("/* length")], ["input_too_short"; 2]);

    project.text("examples c add -- twenty-letters-in-it b c");

    assert_eq!(kind("/* word"), "word_needed");
    for (mark, words) in [
        ("/* length", "more than 20 bytes"),
        ("/* count", "at most 4 "),
    ] {
        let cause = &gap_at(&project, mark)["cause"];
        assert!(cause["text"].as_str().unwrap().contains(words), "{cause}");
    }
}
