//! The exported suite, held against plain gcov, and the other ways to see a campaign's tests.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use kleetune::model::InputFileKind::{self, Directory, Link, Pipe, Regular, Terminal};
use kleetune::model::ktest::KTest;
use kleetune::model::{InputFile, SymbolicObject, TestInput};
use serde_json::json;

use crate::support::{Project, protection, succeed, taken_by_gcov};

fn file(kind: InputFileKind, size: usize) -> InputFile {
    InputFile {
        contents: vec![0xff; size],
        kind,
        permissions: 0o644,
        has_second_link: false,
        accessed: 0,
        modified: 0,
    }
}

fn with_arguments(words: &[&[u8]]) -> TestInput {
    let arguments = words.iter().map(|word| OsString::from_vec(word.to_vec()));
    TestInput {
        arguments: arguments.collect(),
        ..TestInput::default()
    }
}

/// Tests that each take a branch of `sensitive.c` which no other does.
fn inputs() -> Vec<TestInput> {
    let mut inputs = vec![
        with_arguments(&[b"crash"]),
        with_arguments(&[b"quit"]),
        with_arguments(&[b"A1"]),
        with_arguments(&[b"$(touch x)\n\"'\\\xff", b"", b"\x017"]),
    ];
    let mut add = |change: &dyn Fn(&mut TestInput)| {
        change(inputs.push_mut(TestInput::default()));
    };
    let odd = InputFile {
        permissions: 0o222,
        has_second_link: true,
        modified: 1234,
        ..file(Regular, 2)
    };
    for named in [odd, file(Link, 2), file(Directory, 2), file(Terminal, 2)] {
        add(&|input| input.files = [("A".into(), named.clone())].into());
    }
    add(&|input| input.files = [("in/notes.txt".into(), file(Regular, 0))].into());
    for kind in [Regular, Pipe, Terminal] {
        add(&|input| input.stdin = Some(file(kind, 2)));
        add(&|input| input.stdout = Some(file(kind, 1024)));
    }
    add(&|input| {
        input.objects = vec![SymbolicObject {
            name: b"n".into(),
            bytes: 77_i32.to_ne_bytes().into(),
        }];
    });
    inputs
}

/// The campaign `c`, imported from these tests of `sensitive.c`, with its suite in `the suite`.
fn exported(inputs: &[TestInput]) -> Project {
    let project = Project::new();
    project.write("sensitive.c", include_str!("sensitive.c"));
    for step in ["-g -c sensitive.c", "sensitive.o -o sensitive"] {
        let mut gcc = Command::new("gcc");
        gcc.arg("--coverage").args(step.split(' '));
        succeed(gcc.current_dir(project.path("")));
    }
    fs::create_dir(project.path("out")).unwrap();
    project.write("out/info", "klee sensitive.bc\nPID: 1\n");
    for (number, input) in (1..).zip(inputs) {
        let ktest = KTest::encode(input).unwrap().to_bytes();
        fs::write(project.path(&format!("out/test{number:06}.ktest")), ktest).unwrap();
    }
    project.write("rules", "mine");
    fs::set_permissions(project.path("rules"), fs::Permissions::from_mode(0o750)).unwrap();
    let sandbox = json!(protection());
    project.json(&format!(
        "import c --klee-out out --binary sensitive --file rules --env 'MODE=a \"b\"\n' \
         --sandbox {sandbox}"
    ));
    project.json("export c --format suite --out 'the suite'");
    project
}

fn run_sh(project: &Project, words: &[&str]) -> Command {
    let mut command = Command::new(project.path("the suite/run.sh"));
    command.args(words).current_dir(project.path(""));
    command
}

fn printed(command: &mut Command) -> String {
    String::from_utf8(succeed(command)).unwrap()
}

fn check_acc(flags: &[&str]) {
    let inputs = inputs();
    let project = exported(&inputs);
    // Neither the target's files nor counters from before may matter.
    fs::remove_file(project.path("rules")).unwrap();
    let mut earlier = Command::new(project.path("sensitive"));
    succeed(earlier.arg("earlier").current_dir(project.path("out")));

    let said = printed(run_sh(&project, flags).arg("sensitive"));

    assert_eq!(
        json!(taken_by_gcov(&project.path(""))),
        project.json("status c")["acc"]
    );
    let summary = format!(
        "Ran {} tests: 1 ended by a signal, and 0 were",
        inputs.len()
    );
    assert!(said.contains(&summary), "{said}");
}

#[test]
fn plain_gcov_finds_the_campaigns_acc_after_the_suite() {
    check_acc(&["--sandbox=none"]);
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn needs_sandbox_for_plain_gcov_to_find_the_campaigns_acc_in_either() {
    check_acc(&[]);
    check_acc(&["--sandbox=landlock"]);
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn needs_sandbox_to_keep_a_test_from_changing_a_file() {
    let project = exported(&[with_arguments(&[b"remove", b"victim"])]);
    let (victim, test) = (project.path("victim"), "the suite/tests/000001/test.txt");
    project.write("victim", "");
    project.write(
        test,
        &project
            .read(test)
            .replace("\"victim\"", &format!("{victim:?}")),
    );

    let mode = || Some(victim.metadata().ok()?.permissions());
    let before = mode();

    for flags in [&[][..], &["--sandbox", "landlock"]] {
        succeed(run_sh(&project, flags).arg("sensitive"));
        assert_eq!(mode(), before);
    }

    succeed(&mut run_sh(&project, &["--sandbox=none", "sensitive"]));
    assert!(!victim.exists());
}

#[test]
fn where_the_sandbox_does_not_start_the_suite_runs_nothing() {
    let project = exported(&[with_arguments(&[])]);
    fs::create_dir(project.path("bin")).unwrap();
    symlink("/bin/false", project.path("bin/bwrap")).unwrap();
    let path = format!("{}:{}", project.path("bin").display(), env!("PATH"));

    let mut run = run_sh(&project, &["--sandbox=bubblewrap", "sensitive"]);
    let Output { status, stderr, .. } = run.env("PATH", path).output().unwrap();

    assert_eq!(status.code(), Some(1));
    assert!(String::from_utf8_lossy(&stderr).contains("pass --sandbox none"));
    assert!(!project.path("sensitive.gcda").exists());
}

#[test]
fn a_test_that_hangs_is_stopped_and_its_output_can_be_shown() {
    let project = exported(&[with_arguments(&[])]);
    let target = project.read("the suite/target.txt");
    project.write(
        "the suite/target.txt",
        &target.replace("seconds \"3\"", "seconds \"0.5\""),
    );
    project.write("hangs", "#!/bin/sh\nprintf begun; sleep 1000");
    fs::set_permissions(project.path("hangs"), fs::Permissions::from_mode(0o755)).unwrap();

    let said = printed(&mut run_sh(
        &project,
        &["--sandbox=none", "--show-output", "hangs", "000001"],
    ));

    assert!(
        said.starts_with("begun\n000001: stopped at the limit on time\n"),
        "{said}"
    );
}

#[test]
fn the_ktest_export_has_what_measure_needs_to_find_the_acc() {
    let project = exported(&inputs()[..3]);
    project.json("export c --format tests --out ktests");
    fs::remove_file(project.path("rules")).unwrap();
    let readme = project.read("ktests/README.txt");
    let command = readme
        .lines()
        .find_map(|it| it.trim().strip_prefix("kleetune measure BINARY"));

    let (kleetune, sandbox) = (crate::support::KLEETUNE, json!(protection()));
    let command = format!(
        "{kleetune:?} measure ../sensitive {} --json --sandbox {sandbox}",
        command.unwrap()
    );
    let mut bash = Command::new("bash");
    let measured = succeed(
        bash.args(["-c", &command])
            .current_dir(project.path("ktests")),
    );

    let measured: serde_json::Value = serde_json::from_slice(&measured).unwrap();
    assert_eq!(measured["covered"], project.json("status c")["acc"]);
}

#[test]
fn a_test_and_a_bug_are_shown_as_typed_and_stay_text_in_the_report() {
    let project = exported(&[with_arguments(&[b"crash", b"<b>\x1b"])]);
    let typed = r#"MODE=$'a "b"\n' ./sensitive crash $'<b>\033' < /dev/null"#;

    assert!(
        project
            .text("tests c --show 1")
            .ends_with(&format!("\n{typed}\n"))
    );
    assert!(project.text("bugs c").contains(typed));
    project.says("tests c --show 2", 2, "c has no test 2");

    let report = project.text("export c --format html --out -");
    assert!(report.contains(r"crash $'&lt;b&gt;\033'"));
    assert!(report.contains("#include &lt;fcntl.h&gt;"));
    assert!(!report.contains(project.path("").to_str().unwrap()));
}

#[test]
fn the_report_marks_the_branches_that_gcov_finds_taken() {
    let project = exported(&inputs()[..3]);
    succeed(&mut run_sh(&project, &["--sandbox=none", "sensitive"]));

    let report = project.text("export c --format html --out -");

    let taken = taken_by_gcov(&project.path(""));
    assert_eq!(report.matches("<ins title=").count(), taken);
    assert!(report.contains(&format!("<dt>Acc</dt><dd>{taken} of ")));
}
