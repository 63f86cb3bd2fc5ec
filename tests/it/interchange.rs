//! `import` and `export`, and going on with an imported campaign.

mod continuing;
mod exporting;
mod importing;
mod needs_targets;
mod scope;
mod suite;

use serde_json::Value;

use crate::support::Project;

const TRIALS: &str = "\
,1,2,3
search,dfs,bfs,dfs
redzone-size,4,8,16
sym-arg,2,4,2
Coverage,2,0,2
Accumulated Coverage,2,2,3
";

/// A project with a small run in Symetra's five inputs, and the file of a short campaign `c`.
fn project() -> Project {
    let project = Project::with_campaign("[budget]\ntrials_per_iteration = 4\niterations = 1");
    project.write("trials.csv", TRIALS);
    project.write("coverage.txt", "{1, 5}\nset()\n{5, 9}\n");
    project.write(
        "branches.json",
        r#"{"1": "File:p/a.c Line:3", "5": "File:p/a.c Line:3", "9": "File:p/a.c Line:1"}"#,
    );
    std::fs::create_dir(project.path("p")).unwrap();
    project.write("p/a.c", "int main() {}\n");
    project
}

fn import_all(project: &Project, name: &str) -> Value {
    project.json(&format!(
        "import {name} --trials trials.csv --coverage coverage.txt --branches branches.json --source p"
    ))
}

fn figures(status: &Value) -> Value {
    ["trials", "acc", "n_failed"]
        .iter()
        .map(|field| status[field].clone())
        .collect()
}
