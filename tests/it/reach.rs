//! `kleetune reach`, as far as the campaign's own tests answer it.

mod needs_klee;

use std::collections::BTreeMap;
use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Project, sample_binary, sample_crash_line, sample_source, succeed};

const LISTEN: &str = "--listen 127.0.0.1:0";
const SAMPLE: &str = include_str!("support/sample.c");

fn line_with(source: &str, code: &str) -> usize {
    1 + source.lines().position(|line| line.contains(code)).unwrap()
}

fn verdicts(answers: &[Value]) -> Vec<&str> {
    answers
        .iter()
        .map(|it| it["verdict"].as_str().unwrap())
        .collect()
}

/// A warning at the last line of each flow.
fn sarif_of(flows: &[Vec<(&str, usize)>]) -> Value {
    let location = |(uri, line): &(&str, usize)| json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}});
    let results = flows.iter().map(|flow| {
        let steps = flow
            .iter()
            .map(|it| json!({"location": location(it)}))
            .collect_vec();
        json!({
            "message": {"text": "a fault"},
            "locations": flow.last().map(location).into_iter().collect_vec(),
            "codeFlows": [{"threadFlows": [{"locations": steps}]}],
            "properties": {"own": 1},
        })
    });
    json!({"version": "2.1.0", "runs": [{"results": results.collect_vec()}]})
}

/// A campaign whose only tests are these examples.
fn campaign_with(examples: &[&str]) -> Project {
    let project = Project::with_campaign("");
    project.text("submit c.toml");
    for arguments in examples {
        project.text(&format!("examples c add -- {arguments}"));
    }
    project
}

/// For each line that has code, whether gcov says that the sample runs it with one of these arguments.
fn lines_by_gcov(project: &Project, examples: &[&str]) -> BTreeMap<u64, bool> {
    let (counters, build) = (project.path("counters"), sample_source().with_file_name(""));
    for arguments in examples {
        let mut sample = Command::new(sample_binary());
        sample
            .args(arguments.split(' '))
            .env("GCOV_PREFIX", &counters)
            .env("GCOV_PREFIX_STRIP", "99");
        sample.output().unwrap();
    }
    std::fs::copy(build.join("sample.gcno"), counters.join("sample.gcno")).unwrap();
    let report = succeed(
        Command::new("gcov")
            .args(["-j", "-t", "sample.gcda"])
            .current_dir(counters),
    );
    let report: Value = serde_json::from_slice(&report).unwrap();
    let lines = report["files"][0]["lines"].as_array().unwrap().iter();
    lines
        .map(|it| (it["line_number"].as_u64().unwrap(), it["count"] != 0))
        .collect()
}

#[test]
fn a_line_is_reached_just_where_gcov_says_that_a_test_runs_it() {
    let examples = ["-v -n12", "-mx --sum"];
    let project = campaign_with(&examples);
    let expected = lines_by_gcov(&project, &examples);
    let flows = expected
        .keys()
        .map(|line| vec![("sample.c", *line as usize)])
        .collect_vec();
    project.write("all.sarif", &sarif_of(&flows).to_string());
    let mut answers = project.list(&format!("reach c --sarif all.sarif {LISTEN}"));
    // gcov also counts labels and headings, where no instruction begins.
    answers.retain(|it| it["route"] != json!([]));
    let found = answers
        .iter()
        .map(|it| (it["line"].as_u64().unwrap(), it["reached"] == true));
    let (agreed, mut others): (Vec<_>, Vec<_>) =
        found.partition(|(line, reached)| expected[line] == *reached);
    // GCC may jump past the first instruction of a closing brace, so that can be missed.
    others
        .retain(|(line, reached)| *reached || SAMPLE.lines().nth(*line as usize - 1) != Some("}"));
    assert_eq!(others, []);
    let counts = agreed.iter().counts_by(|(_, reached)| *reached);
    assert!(counts[&true] >= 15 && counts[&false] >= 15, "{counts:?}");
}

#[test]
fn warnings_are_held_to_their_flows_and_written_back_and_a_bad_one_stops_no_other() {
    let project = campaign_with(&["-!"]);
    let (start, crash) = (line_with(SAMPLE, "int main("), sample_crash_line() as usize);
    let elsewhere = "file:///home/build%20bot/sample.c";
    let flows = [
        vec![("sample.c", start), ("stdio.h", 9), (elsewhere, crash)],
        vec![("sample.c", crash), ("sample.c", start)],
        vec![("other.c", 3)],
        vec![("sample.c", 1)],
        vec![],
    ];
    let text = format!("\u{feff}{:#}", sarif_of(&flows)).replace('\n', "\r\n");
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    std::fs::write(project.path("in.sarif"), utf16).unwrap();
    let answers = project.list(&format!(
        "reach c --sarif in.sarif --sarif-out out.sarif {LISTEN}"
    ));
    assert_eq!(
        verdicts(&answers),
        ["reached", "unknown", "unknown", "unknown", "unknown"]
    );
    assert_eq!(
        (&answers[0]["test"], &answers[0]["crash"]["line"]),
        (&json!(1), &json!(crash))
    );
    assert!(answers[0]["command"].as_str().unwrap().contains("-!"));
    let reasons = [
        "passes 1 of the 2 lines",
        "other.c is none of",
        "sample.c:1 has no code",
        "names no file",
    ];
    for (answer, words) in answers[1..].iter().zip_eq(reasons) {
        assert!(
            answer["explanation"].as_str().unwrap().contains(words),
            "{answer}"
        );
    }

    let mut written: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    for (result, answer) in written["runs"][0]["results"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .zip_eq(&answers)
    {
        let own = result["properties"]
            .as_object_mut()
            .unwrap()
            .remove("kleetune")
            .unwrap();
        assert_eq!(
            (&own["verdict"], &own["test"]),
            (&answer["verdict"], &answer["test"])
        );
    }
    assert_eq!(written, sarif_of(&flows));
    assert_eq!(project.list("reach c"), answers);
}

#[test]
fn bad_requests_name_their_cause_and_start_nothing() {
    let project = campaign_with(&[]);
    project.write("cut.sarif", "{\"runs\": [\n{\"results\": ");
    project.write("old.sarif", r#"{"version": "1.0.0", "runs": []}"#);
    project.write("other.sarif", "[1, 2]");
    project.write("sample.c", &format!("// edited\n{SAMPLE}"));
    let line = format!("sample.c:{}", sample_crash_line());
    for (words, message) in [
        (
            "sample.c:1",
            "sample.c:1 has no code; the next line with code is",
        ),
        ("sample.c", "write it like"),
        (
            "simple.c:20",
            "simple.c is none of the target's source files",
        ),
        (
            "lib/sample.c:22",
            "lib/sample.c is none of the target's source files",
        ),
        (
            &format!("{}:22", project.path("sample.c").display()),
            "has other contents than",
        ),
        ("--time 1m", "name at least one line"),
        (
            &format!("{line} --depth 0"),
            "the depth must be from 1 to 32",
        ),
        (&format!("{line} --from main2"), "main2"),
        (&format!("{line} --sarif-out a"), "give that too"),
        (
            "--sarif cut.sarif",
            "cut.sarif: it is not valid JSON: EOF while parsing a value at line 2",
        ),
        ("--sarif old.sarif", "it is SARIF 1.0.0"),
        ("--sarif other.sarif", "no list of `runs`"),
        ("--sarif none.sarif", "cannot read none.sarif"),
        ("", "has no search yet"),
    ] {
        project.says(&format!("reach c {words} {LISTEN}"), 2, message);
    }
}
