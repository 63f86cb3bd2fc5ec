//! Sources that a parser generator names by the paths of another machine.

use std::fs;
use std::process::Command;

use super::projects::project_of;
use crate::support::{self, Project, succeed};

const GRAMMAR: &str = "%%\nword: { if (count > 2) return 1; }\n";
const PARSER: &str = "#line 1 \"parse.c\"\nint parse(int count) {\n  if (count > 9) return 2;\n\
                      #line 2 \"../../calc/parse.y\"\n  if (count > 2) return 1;\n  return 0;\n}\n";
const MAIN: &str = "int parse(int);\nint main(int count, char **words) { return parse(count); }\n";

/// With the campaign `c` on a build outside its source.
fn built() -> Project {
    let project = project_of(&[
        ("source/calc/parse.y", GRAMMAR),
        ("source/calc/parse.c", PARSER),
        ("source/calc/main.c", MAIN),
        ("build/calc/Makefile", ""),
    ]);
    let mut compile = Command::new("cc");
    compile
        .args("--coverage ../../source/calc/main.c ../../source/calc/parse.c -o calc".split(' '));
    succeed(compile.current_dir(project.path("p/build/calc")));
    project.write_campaign(
        "c",
        "[budget]\ntrials_per_iteration = 1\niterations = 1\n[review]\nmode = 'continue'",
    );
    let sample = format!("{:?}", support::sample_binary());
    let file = project
        .read("c.toml")
        .replace(&sample, "'p/build/calc/calc'");
    project.write("c.toml", &file);
    project
}

fn exported_sources(project: &Project) -> Vec<String> {
    project.text("export c --format lcov --out c.info");
    let root = format!("SF:{}/", project.path("p").display());
    let tracefile = project.read("c.info");
    fs::remove_file(project.path("c.info")).unwrap();
    let files = tracefile.lines().filter_map(|it| it.strip_prefix(&root));
    files.map(str::to_owned).collect()
}

#[test]
fn the_branches_of_a_grammar_and_its_parser_are_in_files_that_exist() {
    let project = built();

    project.run();

    assert_eq!(
        exported_sources(&project),
        ["source/calc/parse.c", "source/calc/parse.y"]
    );
}

#[test]
fn a_campaign_that_has_the_recorded_paths_goes_on_with_them() {
    let project = built();
    fs::rename(project.path("p/source"), project.path("away")).unwrap();
    project.run();
    fs::rename(project.path("away"), project.path("p/source")).unwrap();

    project.text("budget c --iterations 2");
    project.run();

    assert_eq!(project.list("trials c").len(), 2);
    assert_eq!(
        exported_sources(&project),
        ["build/calc/parse.c", "calc/parse.y"]
    );
}
