//! A new user's first steps.

mod demo;
mod fitness;
mod generated;
mod init;
mod needs_klee;
mod prepare;
mod projects;

use std::process::Command;

use crate::support::{Project, succeed};

#[test]
fn bash_completes_a_verb_and_offers_no_hidden_one() {
    let project = Project::new();
    project.write("completions", &project.text("completions bash"));
    let script = "source completions; COMP_WORDS=(kleetune ru); COMP_CWORD=1
                  _kleetune kleetune ru kleetune; echo ${COMPREPLY[@]}";

    let mut bash = Command::new("bash");
    let offered = succeed(bash.args(["-c", script]).current_dir(project.path("")));

    assert_eq!(offered, b"run\n");
}

#[test]
fn doctor_names_the_missing_tools_and_where_to_get_them() {
    let project = Project::new();

    let mut doctor = project.command("doctor");
    let output = doctor.env("PATH", project.path("")).output().unwrap();

    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    for words in ["problem KLEE", "install gcc"] {
        assert!(report.contains(words), "{report}");
    }
}
