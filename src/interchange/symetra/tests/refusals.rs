//! Files that are ambiguous, contradictory or too large.

use super::{BRANCHES, COVERAGE, PARAMETERS, TRIALS, read};
use crate::interchange::{SymetraFiles, limits};

const TWO_TRIALS: &str = "search,Coverage,Accumulated Coverage\ndfs,2,2\nbfs,1,3\n";

#[track_caller]
fn assert_refused(files: &[(&str, &str)], beginning: &str) {
    let refusal = read(files).unwrap_err();
    assert!(refusal.starts_with(beginning), "{refusal}");
}

#[test]
fn a_bad_trials_file_is_refused_at_its_place() {
    let slip = format!("depth,Coverage\n{}1O,5\n", "10,5\n".repeat(9));
    for (trials, refusal) in [
        ("\n", "it is empty"),
        ("PK\x03\x04\x14\0", "it is a workbook"),
        (
            "max-memory,Coverage\n500,1\nabout 900,1\n700,1\n",
            "line 3, column 1: max-memory takes a whole number",
        ),
        ("a,b\n1,2\n", "no row or column is named Coverage"),
        ("a,Coverage\n", "it has a header but no trials"),
        (
            "a,Coverage\r\n\r\n1,2\r\n1,-2\r\n",
            "line 4, column 2: Coverage takes a count",
        ),
        (
            "a,Coverage\n1,2.5\n",
            "line 2, column 2: Coverage takes a count",
        ),
        (
            "a,Coverage\n1,\n",
            "line 2, column 2: the trial has no coverage",
        ),
        (
            "a,b,Coverage\n1,2,3\n1,2\n",
            "line 3 has 2 cells, but line 1",
        ),
        ("a,Coverage\n0,5,3\n", "line 2 has 3 cells, but line 1"),
        (
            ",1,2,3\na,x,y,z\nCoverage,1,2\n",
            "line 1 has 4 cells, but line 3",
        ),
        (
            "a,a,Coverage\n1,2,3\n",
            "line 1, column 2: a is also at line 1, column 1",
        ),
        (
            "a;Coverage\n1,234;3\n",
            "line 2, column 1: 1,234 may mean 1234 or 1.234",
        ),
        (
            "a,Coverage\n40%,3\n",
            "line 2, column 1: a takes a plain number",
        ),
        (
            "Trial,Iteration,a,Coverage\n1,2,x,3\n2,1,x,3\n",
            "line 3, column 2: trial 2 is in iteration 1",
        ),
        (
            "arg,Coverage\n#NAME?,3\n",
            "line 2, column 1: a spreadsheet replaced",
        ),
        (
            &slip,
            "line 11, column 1: depth takes a whole number, not \"1O\"",
        ),
        (
            "a,Coverage,Acc\n1,5,5\n2,1,4\n",
            "line 3, column 3: Accumulated Coverage is 4, but the trials up to number 2 cover 5 to 6",
        ),
    ] {
        assert_refused(&[(TRIALS, trials)], &format!("trials.csv: {refusal}"));
    }
}

#[test]
fn branch_sets_that_contradict_the_trials_are_refused() {
    for (sets, refusal) in [
        (
            "{1, 2}\n",
            "coverage.txt: it has 1 sets, but trials.csv has 2 trials",
        ),
        (
            "{1, 2}\n\n{3, 4}\n",
            "coverage.txt: line 3: the set has 2 branches, but trials.csv gives trial 2 a coverage of 1",
        ),
        (
            "{1, 2}\n{3",
            "coverage.txt: line 2: \"{3\" is not a branch id",
        ),
        (
            "{1, 2}\n{99999999999}",
            "coverage.txt: line 2: \"99999999999\" is not a branch id",
        ),
        (
            "{1, 2}\n{2}",
            "trials.csv: line 3, column 3: Accumulated Coverage is 3, but the trials up to number 2 cover 2 branches",
        ),
    ] {
        assert_refused(&[(TRIALS, TWO_TRIALS), (COVERAGE, sets)], refusal);
    }
}

#[test]
fn a_bad_json_file_is_refused_with_its_cause() {
    let search = r#"{"name": "search", "type": "categorical"}"#;
    let twice = format!("[{search}, {search}]");
    for (file, content, refusal) in [
        (
            BRANCHES,
            r#"{"1": "a.c"}"#,
            "branches.json: branch 1 has the place \"a.c\"",
        ),
        (
            BRANCHES,
            r#"{"1": "File:a Line:1", "1": "File:a Line:2"}"#,
            "branches.json: branch 1 has a second place at line 1",
        ),
        (
            BRANCHES,
            "// mine\n{}",
            "branches.json: line 1: JSON has no comments",
        ),
        (
            PARAMETERS,
            &twice,
            "parameters.json: search is declared twice",
        ),
        (
            PARAMETERS,
            r#"[{"name": "search", "type": "odd"}]"#,
            "parameters.json: search has the type \"odd\"",
        ),
        (
            PARAMETERS,
            r#"[{"name": "a", "type": "numerical", "value": [2, 1]}]"#,
            "parameters.json: a ranges from 2 down to 1",
        ),
        (
            PARAMETERS,
            r#"[{"name": "search", "type": "boolean"}]"#,
            "trials.csv: line 2, column 1: search takes TRUE or FALSE, not \"dfs\"",
        ),
    ] {
        assert_refused(&[(TRIALS, TWO_TRIALS), (file, content)], refusal);
    }
}

#[test]
fn a_value_that_is_not_utf8_is_refused_at_its_place() {
    let trials = b"r\xe9sum\xe9\narg,Coverage\ncaf\xe9,3\n";
    let places = b"{\n\"1\": \"File:caf\xe9.c Line:1\"}";

    assert_eq!(
        read(&[(TRIALS, trials)]).unwrap_err(),
        "trials.csv: line 3, column 1: this is not UTF-8; save the file as UTF-8"
    );
    assert_eq!(
        read(&[(TRIALS, TWO_TRIALS.as_bytes()), (BRANCHES, places)]).unwrap_err(),
        "branches.json: line 2: this is not UTF-8; save the file as UTF-8"
    );
}

#[test]
fn a_file_beyond_the_limit_is_refused_unread() {
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(limits::CSV_BYTES + 1).unwrap();
    let files = SymetraFiles {
        trials: sparse.path().to_owned(),
        ..SymetraFiles::default()
    };

    let refusal = files.read().unwrap_err().to_string();

    assert!(
        refusal.contains("larger than the limit of 256 MiB"),
        "{refusal}"
    );
}

#[test]
fn too_many_parameters_are_refused() {
    let names = itertools::join((0..1100).map(|number| format!("p{number}")), ",");
    let trials = format!("{names},Coverage\n{}1\n", "1,".repeat(1100));

    assert_refused(
        &[(TRIALS, &trials)],
        "trials.csv: it has 1101 parameters, and the limit is 1000",
    );
}
