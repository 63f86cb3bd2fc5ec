//! Campaigns on real KLEE, on small programs that each need something of their surroundings.

mod diagnosis;
mod harnesses;
mod imports;
mod options;
mod surroundings;
mod windows;

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, succeed};

/// A project with `source` built as `tool.bc` and `tool`. `flags` go to the linker.
fn built(source: &str, flags: &[&str]) -> Project {
    let project = Project::new();
    project.write("tool.c", source);
    let bitcode = "-w -g -O0 -Xclang -disable-O0-optnone -emit-llvm -c tool.c";
    for (compiler, words, flags) in [
        ("clang-14", bitcode, &[][..]),
        ("gcc", "-w -g -O0 --coverage -c tool.c", &[]),
        ("gcc", "tool.o -o tool -lgcov", flags),
    ] {
        let mut command = Command::new(compiler);
        command.args(words.split(' ')).args(flags);
        succeed(command.current_dir(project.path("")));
    }
    project
}

fn write_below(project: &Project, path: &str, text: &str) {
    fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
    project.write(path, text);
}

/// Writes the campaign `c`, of so many trials. `rest` follows the target's bitcode and binary.
fn describe(project: &Project, trials: u32, rest: &str) {
    let budget = format!("iterations = 1\ntrials_per_iteration = {trials}\nworkers = 1");
    let target = "bitcode = 'tool.bc'\nbinary = 'tool'";
    let file = format!("name = 'c'\n[budget]\n{budget}\n[target]\n{target}\n{rest}");
    project.write("c.toml", &file);
}

/// Runs such a campaign, and returns its status.
fn campaign(project: &Project, trials: u32, rest: &str) -> Value {
    describe(project, trials, rest);
    project.run();
    project.json("status c")
}

/// Whether the campaign's tests take every branch on the line of `tool.c` that ends in `// goal`.
fn reaches_goal(project: &Project) -> bool {
    let source = project.read("tool.c");
    let line = 1 + source
        .lines()
        .position(|it| it.ends_with("// goal"))
        .unwrap();
    let branches = project.list(&format!("tests c --reach tool.c:{line}"));
    !branches.is_empty() && branches.iter().all(|branch| !branch["test"].is_null())
}
