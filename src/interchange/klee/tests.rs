//! Output folders as KLEE and SymTuner leave them.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::*;
use crate::klee::KleeArguments;
use crate::model::ktest::KTest;

const DONE: &str = "Elapsed: 01:00:31\nKLEE: done: explored paths = 4\n";

fn write_run(folder: &Path, command: &str, rest: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("info"), format!("{command}\nPID: 2\n{rest}")).unwrap();
}

fn configurations(runs: &KleeRuns) -> serde_json::Value {
    json!(runs.runs.iter().map(|run| &run.configuration).collect_vec())
}

#[test]
fn symtuners_folder_gives_a_space_and_a_run_for_each_iteration() {
    let out = tempfile::tempdir().unwrap();
    let shared = "klee -posix-runtime -libc=uclibc -output-stats=false";
    for (number, rest) in [
        (
            10,
            "-search dfs -seed-file=/o/t.ktest -max-time=60 -output-dir=/my out/10 /my build/p.bc -n -sym-arg 3 -sym-files 1 4",
        ),
        (
            2,
            "-search=bfs -optimize -max-time=30 -output-dir=/o/2 p.bc -sym-arg 9 -sym-arg 4 -sym-files 1 12 -sym-stdout",
        ),
    ] {
        write_run(
            &out.path().join(format!("iteration-{number}")),
            &format!("{shared} {rest}"),
            DONE,
        );
    }
    fs::write(
        out.path().join("coverage.csv"),
        "8, 100\n15, 120\n21, 130\n",
    )
    .unwrap();
    std::os::unix::fs::symlink("iteration-2", out.path().join("klee-last-run-here")).unwrap();

    let runs = KleeRuns::read(&[out.path().to_owned()], None).unwrap();

    let expected = json!([
        {"search": "bfs", "optimize": true, "max-time": 30, "seed-file": null,
         "arg": null, "sym-arg": [9, 4], "sym-files": "1 12", "sym-stdout": true},
        {"search": "dfs", "optimize": null, "max-time": 60, "seed-file": "random",
         "arg": "-n", "sym-arg": [3], "sym-files": "1 4", "sym-stdout": false},
    ]);
    assert_eq!(configurations(&runs), expected);
    assert_eq!(
        json!(runs.space.fixed),
        json!({"posix-runtime": true, "libc": "uclibc"})
    );
    let times = runs
        .runs
        .iter()
        .map(|run| (run.seconds, run.finished_after))
        .collect_vec();
    assert_eq!(times, [(Some(3631.0), Some(21.0)), (Some(3631.0), None)]);
    assert_eq!(runs.runs[0].outcome, Outcome::NoTests);
}

#[test]
fn runs_are_in_the_order_they_started_and_a_test_gives_the_exact_arguments() {
    let out = tempfile::tempdir().unwrap();
    let [late, early] = ["a", "b"].map(|name| out.path().join(name));
    write_run(
        &late,
        "klee p.bc s/a b/ 007",
        &format!("Started: 2025-03-02 09:00:00\n{DONE}"),
    );
    write_run(&early, "klee p.bc x", "Started: 2025-03-01 23:00:00\n");
    let test = KTest {
        arguments: ["p.bc", "s/a b/", "007"].map(Vec::from).to_vec(),
        objects: Vec::new(),
    };
    fs::write(late.join("test000001.ktest"), test.to_bytes()).unwrap();

    let runs = KleeRuns::read(&[late, early], None).unwrap();

    assert_eq!(
        configurations(&runs),
        json!([{"arg": ["x"]}, {"arg": ["s/a b/", "007"]}])
    );
    let outcomes = runs.runs.into_iter().map(|run| run.outcome).collect_vec();
    assert_eq!(outcomes, [Outcome::Unknown, Outcome::Finished]);
}

#[test]
fn runs_of_two_programs_and_folders_without_runs_are_refused() {
    let out = tempfile::tempdir().unwrap();
    let refusal = || {
        KleeRuns::read(&[out.path().to_owned()], None)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal().contains("has KLEE's file `info`"));

    write_run(&out.path().join("0"), "klee /a/grep.bc", DONE);
    write_run(&out.path().join("1"), "klee /a/sed.bc", DONE);
    assert!(refusal().contains("it is a run of sed.bc"));
}

#[test]
fn the_baseline_of_one_command_has_its_options_and_its_arguments_in_their_order() {
    let options = "--max-solver-time=30s --search=random-path --search=nurs:covnew";
    for program in [
        "--sym-args 0 1 10 --sym-args 0 2 2 --sym-files 1 8 --sym-stdin 8 --sym-stdout",
        "-e --sym-arg 9 --sym-arg 2 A 007 --sym-files 1 8",
        "--sym-args 0 1 10 -f --sym-arg 3 --sym-args 1 2 2 A",
    ] {
        let out = tempfile::tempdir().unwrap();
        write_run(out.path(), &format!("klee {options} p.bc {program}"), DONE);

        let space = KleeRuns::read(&[out.path().to_owned()], None)
            .unwrap()
            .space;

        let baseline = KleeArguments::of(&space, &space.baseline(), &[]);
        assert_eq!(baseline.options.join(" "), options);
        assert_eq!(baseline.program.join(" "), program);
    }
}
