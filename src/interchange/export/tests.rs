//! Each export, read back by what it is meant for.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::json;

use super::*;
use crate::coverage::{BranchId, BranchTable};
use crate::model::{
    FinishedTrial, IterationNumber, Outcome, ReplayedTarget, SeedOrigin, TestId, TestRecord,
    TrialId,
};
use crate::settings::{LoadedSpace, Preset};
use crate::space::{Edit, Space, Value};

fn load(text: &str) -> Space {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    LoadedSpace::read(file.path()).unwrap().space
}

fn refined(preset: Preset) -> Space {
    let edits: Vec<Edit> = serde_json::from_value(json!([
        {"action": "exclude", "parameter": "use-cex-cache"},
        {"action": "exclude", "parameter": "switch-type", "value": "simple"},
        {"action": "remove", "parameter": "search", "value": "dfs"},
        {"action": "add", "parameter": "search", "value": null},
        {"action": "default", "parameter": "sym-stdin", "value": null},
        {"action": "forbid", "combination": {"search": {"is": "bfs"}, "max-memory": {"between": {"min": 1, "max": 900.5}}}},
        {"action": "add-parameter", "definition": {
            "name": "arg", "kind": "categorical", "repeat": {"min": 0, "max": 2}, "default": ["007"],
            "domain": {"form": "values", "values": ["007", "a \"b\"", "--help"]},
        }},
    ]))
    .unwrap();
    LoadedSpace::preset(preset).space.refined(&edits).unwrap()
}

#[test]
fn a_space_file_loads_as_the_space_that_was_written() {
    for space in [Preset::Symetra, Preset::Symtuner].map(refined) {
        assert_eq!(load(&space_file(&space)), space);
    }
}

#[test]
fn symtuners_file_has_its_forms_and_names_what_is_lost() {
    let space = load(
        r#"
        fixed = { watchdog = true, output-source = false, link-llvm-lib = "a;b", sym-stdout = true, "sym-args 0 1" = "0 1 10" }
        forbid = [{ optimize = true, search = "dfs" }]
        [parameters]
        optimize = { type = "boolean" }
        search = { values = ["dfs", "bfs", "unset"] }
        batch-time = { type = "duration", values = [0.5, 5] }
        max-depth = { range = [0, 3], held = 2 }
        ratio = { type = "float", range = [0, 1] }
        sym-arg = { values = [2, 4], repeat = [1, 3] }
        sym-files-1 = { values = [1, 2] }
        sym-files-2 = { values = [8] }
        arg = { values = ["-n"] }
        "#,
    );
    let mut notices = Vec::new();

    let file: serde_json::Value =
        serde_json::from_str(&symtuner_space(&space, &mut notices)).unwrap();

    let expected = json!({
        "space": {
            "-optimize": [["false", "true"], 1], "-search": [["dfs", "bfs"], 1], "-batch-time": [["500ms", "5s"], 1],
            "-ratio": [[0, 0.25, 0.5, 0.75, 1], 1], "-sym-arg": [[2, 4], 3], "-sym-files": [["1 8", "2 8"], 1],
        },
        "defaults": {
            "-watchdog": null, "-output-source": "false", "-sym-stdout": null, "-sym-args 0 1": 10,
            "-posix-runtime": null, "-libc": "uclibc", "-max-depth": 2,
        },
    });
    assert_eq!(file, expected);
    let lost: Vec<&str> = notices
        .iter()
        .map(|notice| notice.rsplit_once(": ").unwrap().1)
        .collect();
    assert_eq!(
        lost,
        [
            "optimize=true with search=dfs",
            "ratio",
            "search",
            "arg",
            "link-llvm-lib=a;b"
        ]
    );
}

#[test]
fn symtuners_file_loads_with_the_refinements_in_it() {
    for preset in [Preset::Symetra, Preset::Symtuner] {
        let space = load(&symtuner_space(&refined(preset), &mut Vec::new()));

        let search = space.parameter("search").unwrap();
        assert!(search.offers(&"bfs".into()) && !search.offers(&"dfs".into()));
        assert_eq!(space.fixed["switch-type"], "simple".into());
        assert!(space.parameter("sym-files").is_some() && space.parameter("seed-file").is_some());
    }
}

/// Runs an exported script on `my.bc`, with a `klee` that is this shell code.
fn run_script(script: &str, folder: &Path, klee: &str) -> Output {
    // The shell writes the file, so that no other test's fork holds it open for writing.
    let install = "printf '#!/bin/sh\\n%s\\n' \"$2\" > klee; chmod +x klee; PATH=$PWD:$PATH";
    Command::new("sh")
        .args(["-c", &format!("{install}\n{script}"), "sh", "my.bc", klee])
        .current_dir(folder)
        .output()
        .unwrap()
}

#[test]
fn symtuners_file_always_has_the_watchdog() {
    for (text, lost) in [
        ("fixed.optimize = true", 0),
        ("fixed.watchdog = false", 1),
        ("parameters.watchdog.type = 'boolean'", 1),
    ] {
        let mut notices = Vec::new();

        let file: serde_json::Value =
            serde_json::from_str(&symtuner_space(&load(text), &mut notices)).unwrap();

        assert_eq!(file["defaults"].get("-watchdog"), Some(&json!(null)));
        assert_eq!(file["space"], json!({}));
        assert_eq!(notices.len(), lost, "{notices:?}");
    }
}

#[test]
fn text_that_looks_like_a_number_is_exported_as_it_was_written() {
    let space = load(
        "fixed.tag = '007'
         parameters.mode.values = ['007', '8']
         parameters.release = { type = 'categorical', values = ['1.10', '1e3'] }",
    );

    let symtuners = symtuner_space(&space, &mut Vec::new());

    let file: serde_json::Value = serde_json::from_str(&symtuners).unwrap();
    assert_eq!(file["defaults"]["-tag"], "007");
    assert_eq!(
        file["space"],
        json!({"-mode": [["007", 8], 1], "-release": [["1.10", "1e3"], 1]})
    );
    assert_eq!(load(&symtuners).fixed["tag"], "007".into());
    assert_eq!(load(&space_file(&space)), space);
}

#[test]
fn a_shell_hands_klee_the_best_configurations_word_for_word() {
    let words = ["a b", "it's", "$(touch x)", "", "*", "--x=\"y\"\n`z`"];
    let trial = |id, coverage, arg: &[&str]| FinishedTrial {
        id: TrialId(id),
        iteration: IterationNumber(1),
        baseline: false,
        configuration: [(
            "arg",
            Value::List(arg.iter().copied().map(Value::from).collect()),
        )]
        .into_iter()
        .collect(),
        outcome: Outcome::Finished,
        coverage,
        branches: None,
        stated_acc: None,
        inherited: Default::default(),
        time: None,
        seed: (id == 3).then_some(SeedOrigin {
            test: TestId(7),
            added: 1,
        }),
        finished_after: None,
        seconds: None,
        exploring: None,
        times: None,
        solver: None,
    };
    let archive = Archive {
        contributions: Default::default(),
        space: Space::default(),
        earlier_spaces: Vec::new(),
        draft: Vec::new(),
        trials: vec![
            trial(1, 5, &["-n"]),
            trial(2, 0, &["-f"]),
            trial(3, 9, &words),
            trial(4, 4, &["-n"]),
        ],
        branches: BranchTable::default(),
        scope: Default::default(),
        seed: 1,
    };
    let seed = b"KTEST\x001%'\\\xff".to_vec();
    let context = CommandContext {
        remedied: "/remedied".into(),
        settings: None,
        seeds: HashMap::from([(TestId(7), seed.clone())]),
        command_lines: HashMap::from([(TrialId(3), vec!["klee".into(), "--max-time=8s".into()])]),
    };
    let folder = tempfile::tempdir().unwrap();

    let script = commands(&archive, &context).unwrap();

    let output = run_script(&script, folder.path(), "printf '%s|' \"$@\"");
    let expected = format!(
        "--max-time=8s|--output-dir=klee-trial-3|--seed-file=seed-3.ktest|my.bc|{}|\
         --max-time=30s|--output-dir=klee-trial-1|my.bc|-n|",
        words.join("|")
    );
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
    assert_eq!(fs::read(folder.path().join("seed-3.ktest")).unwrap(), seed);
}

#[test]
fn the_suite_has_the_cover_and_the_bugs_and_no_other_test() {
    let tests = [
        (&[1, 2][..], false),
        (&[1, 2, 3], false),
        (&[], true),
        (&[3, 4], false),
    ];
    let tests = (1..)
        .zip(tests)
        .map(|(id, (branches, found_bug))| TestRecord {
            id: TestId(id),
            trial: Some(TrialId(10 * id)),
            origin: crate::model::BranchOrigin::Klee,
            branches: branches.iter().copied().map(BranchId).collect(),
            bug: None,
            found_bug,
        });
    let tests: Vec<TestRecord> = tests.collect();

    let suite = TestSuite::choose(&tests).unwrap();
    let mut files = ktests(&TestBundle {
        origins: None,
        campaign: "c".into(),
        scope: Default::default(),
        total_branches: 5,
        ktests: suite.ids().map(|id| id.to_string().into()).collect(),
        suite,
        target: ReplayedTarget {
            binary: "prog".into(),
            world: Default::default(),
            timeout: Default::default(),
        },
        files: Vec::new(),
    });

    let readme = files.remove(3).bytes;
    assert!(String::from_utf8_lossy(&readme).contains("4 of 5 branches"));
    let index = "File,Trial,Coverage,Added,Accumulated Coverage,Bug\n\
        test000001.ktest,20,3,3,3,false\ntest000002.ktest,40,2,1,4,false\nbugs/test000003.ktest,30,0,0,4,true\n";
    let expected = [
        ("test000001.ktest", "2"),
        ("test000002.ktest", "4"),
        ("bugs/test000003.ktest", "3"),
        ("index.csv", index),
    ];
    assert_eq!(
        files,
        expected.map(|(path, content)| ExportedFile::new(path, content))
    );
}
