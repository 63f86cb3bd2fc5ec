//! `[coverage]`: what counts, and where that is said.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Project, sample_binary, sample_source, succeed};

const BUDGET: &str = "[tuner]\nkind = 'random'\n[budget]\ntrials_per_iteration = 3\niterations = 1";
const WORDS: &str = "every file except lib/**";
/// Two branches, of which every run takes one.
const BUNDLED: &str =
    "int x;\n__attribute__((constructor)) static void start(void) { if (x) x++; }\n";

/// The sample, linked with a bundled library, as the campaign `name`.
fn write_campaign(project: &Project, name: &str, scope: &str) {
    project.write_campaign(name, &format!("{BUDGET}\n[coverage]\n{scope}"));
    let file = format!("{name}.toml");
    let sample = format!("binary = {:?}", sample_binary());
    project.write(
        &file,
        &project.read(&file).replace(&sample, "binary = 'sample'"),
    );
}

fn project() -> Project {
    let project = Project::new();
    for folder in ["src", "lib"] {
        fs::create_dir(project.path(folder)).unwrap();
    }
    fs::copy(sample_source(), project.path("src/sample.c")).unwrap();
    project.write("lib/bundled.c", BUNDLED);
    for step in [
        "-g -c src/sample.c lib/bundled.c",
        "sample.o bundled.o -o sample",
    ] {
        let mut cc = Command::new("cc");
        cc.arg("--coverage").args(step.split(' '));
        succeed(cc.current_dir(project.path("")));
    }
    write_campaign(&project, "c", "exclude = ['lib/**']");
    project
}

#[test]
fn excluded_code_is_out_of_every_figure_and_the_scope_is_beside_each() {
    let project = project();
    write_campaign(&project, "whole", "");
    project.run();
    project.text("run whole.toml --listen 127.0.0.1:0 --workers 2");

    let [scoped, whole] = ["c", "whole"].map(|name| project.json(&format!("status {name}")));
    let left_out = |field: &str| whole[field].as_u64().unwrap() - scoped[field].as_u64().unwrap();
    assert_eq!([left_out("total_branches"), left_out("acc")], [2, 1]);
    assert_eq!(scoped["scope"]["exclude"], json!(["lib/**"]));
    assert_eq!(whole["scope"], json!(null));

    for command in ["status", "status c", "report c", "compare c"] {
        assert!(project.text(command).contains(WORDS), "{command}");
    }
    for command in ["trials c", "groups c"] {
        project.says(command, 0, WORDS);
    }
    for format in ["csv", "lcov", "html", "commands"] {
        let export = project.text(&format!("export c --format {format} --out -"));
        assert!(
            export.contains("lib/**") && !export.contains("bundled.c"),
            "{format}"
        );
    }
    for format in ["suite", "tests"] {
        project.json(&format!("export c --format {format} --out {format}"));
        assert!(
            project
                .read(&format!("{format}/README.txt"))
                .contains(WORDS)
        );
    }
    let differing = format!("different scopes, so their Acc is not comparable: {WORDS} in c;");
    project.says("compare c whole", 0, &differing);

    let sandbox = &scoped["plan"]["protection"];
    let measure =
        format!("measure sample tests --exclude lib/** --cross-check --sandbox {sandbox}");
    let measured = project.json(&measure);
    assert_eq!(
        [&measured["covered"], &measured["scope"]],
        [&scoped["acc"], &scoped["scope"]]
    );

    project.json("export c --format csv --out c.csv");
    assert_eq!(
        project.json("import copy --trials c.csv")["scope"],
        scoped["scope"]
    );

    write_campaign(&project, "c", "");
    project.says(
        "run c.toml --listen 127.0.0.1:0",
        2,
        "other settings in [coverage]",
    );
}

#[test]
fn a_pattern_that_matches_nothing_is_refused_at_its_line() {
    let project = project();
    write_campaign(&project, "c", "exclude = [\n'lib/**',\n'gnulib/**']");
    let line = project.read("c.toml").lines().count();

    let refusal = format!(
        "c.toml:{line}: the pattern \"gnulib/**\" matches none of the target's source files, \
         which are in lib, src"
    );
    project.says("run c.toml --listen 127.0.0.1:0", 2, &refusal);

    write_campaign(&project, "c", "exclude = ['*.c']");
    project.says(
        "run c.toml --listen 127.0.0.1:0",
        2,
        "leaves the target no branch",
    );
}
