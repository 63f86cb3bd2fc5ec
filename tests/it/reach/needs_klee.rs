//! Searches on real KLEE.

use std::process::Command;

use itertools::Itertools;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{LISTEN, line_with, sarif_of, verdicts};
use crate::support::{Daemon, Project, succeed, wait_for};

/// The campaign `c` on one C file, `p.c`. It has run no trial.
fn campaign_on(source: &str) -> Project {
    let project = Project::new();
    project.write("p.c", source);
    let program = &project.json("prepare --out built p.c")["programs"][0];
    let (bitcode, binary) = (&program["bitcode"], &program["binary"]);
    project.write(
        "c.toml",
        &format!("name = 'c'\ntarget = {{ bitcode = {bitcode}, binary = {binary} }}"),
    );
    project.text("submit c.toml");
    project
}

/// Each marked line's program, mark and answer.
fn answers_of(prelude: &str, program: &str) -> Vec<(String, String, Value)> {
    let (heading, code) = program.split_once('\n').unwrap();
    let source = format!("{prelude}{code}");
    let marks = (1..).zip(source.lines());
    let marks = marks
        .filter_map(|(line, text)| Some((line, text.split_once("; // ")?.1)))
        .collect_vec();
    let lines = marks
        .iter()
        .map(|(line, _)| format!("p.c:{line}"))
        .join(" ");
    let from = heading
        .split_once(" from ")
        .map(|(_, name)| format!("--from {name}"));
    let command = format!(
        "reach c {lines} {} --time 25s --workers 1 {LISTEN}",
        from.unwrap_or_default()
    );
    let answers = campaign_on(&source).list(&command);
    let each = marks.iter().zip_eq(answers);
    each.map(|((_, mark), answer)| (heading.to_owned(), (*mark).to_owned(), answer))
        .collect()
}

#[test]
#[ignore = "needs KLEE"]
fn small_programs_get_no_wrong_verdict_and_nine_in_ten_are_decided() {
    let mut programs = include_str!("known_answers.c").split("\n//// ");
    let prelude = programs.next().unwrap();
    let programs = programs.collect_vec();
    let answers: Vec<_> = std::thread::scope(|scope| {
        let half = |first| {
            let own = programs.iter().skip(first).step_by(2);
            scope.spawn(move || own.flat_map(|it| answers_of(prelude, it)).collect_vec())
        };
        [0, 1]
            .map(half)
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    });
    let (mut wrong, mut undecided) = (Vec::new(), Vec::new());
    for (program, mark, answer) in &answers {
        let told = format!(
            "{program}: {} is {mark}: {}",
            answer["place"], answer["explanation"]
        );
        println!("{told} {}", answer["values"]);
        match (mark.as_str(), answer["verdict"].as_str().unwrap()) {
            ("reachable" | "beyond", "reached" | "feasible")
            | ("unreachable", "infeasible")
            | ("beyond", "unknown") => {}
            (_, "unknown") => undecided.push((program, told)),
            _ => wrong.push(told),
        }
    }
    assert_eq!(wrong, [""; 0]);
    let decidable = answers
        .iter()
        .filter(|it| it.1 != "beyond")
        .map(|it| &it.0)
        .unique()
        .count();
    assert!(
        decidable >= 30 && 10 * undecided.iter().unique_by(|it| it.0).count() <= decidable,
        "{undecided:#?}"
    );

    let values_of =
        |name: &str| &answers.iter().find(|it| it.0.starts_with(name)).unwrap().2["values"];
    let expected = json!([
        {"name": "a", "value": "-17"},
        {"name": "b", "value": "'\\xc8'"},
        {"name": "c", "value": "true"},
    ]);
    assert_eq!(*values_of("parameters"), expected);
    for (program, name, value) in [
        ("list", "list->next->value", "42"),
        ("ring", "ring->next->previous", "ring"),
        ("aliases", "other", "one"),
        ("globals", "device.flags->level", "5"),
        ("by_value", "box.depth", "9"),
    ] {
        let values = values_of(program).as_array().unwrap();
        assert!(
            values.contains(&json!({"name": name, "value": value})),
            "{values:?}"
        );
    }
}

const WARNED: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static int store(int *slot, int mode) {
  int other = 0;
  if (mode == 1234)
    slot = NULL;
  if (mode < 0)
    other = 1;
  if (mode > 1000)
    *slot = mode;
  return other;
}
static int hidden(int *slot, int mode) {
  if (mode == 55)
    slot = 0;
  if (mode > 0)
    return *slot;
  return 0;
}
int main(void) {
  int mode = 0, cell = 0;
  if (read(0, &mode, sizeof mode) < 0)
    return 1;
  store(&cell, mode);
  return getenv("DEBUG") ? hidden(&cell, mode) : 0;
}
"#;

#[test]
#[ignore = "needs KLEE"]
fn a_warning_is_followed_along_its_flow_and_else_from_its_first_function() {
    let project = campaign_on(WARNED);
    let flow = |lines: &[&str]| {
        lines
            .iter()
            .map(|it| ("p.c", line_with(WARNED, it)))
            .collect_vec()
    };
    let flows = [
        flow(&["slot = NULL", "*slot = mode"]),
        // Its last line is easy to reach, but not after the first.
        flow(&["other = 1", "*slot = mode"]),
        flow(&["mode == 55", "slot = 0", "return *slot"]),
    ];
    project.write("made.sarif", &sarif_of(&flows).to_string());
    let answers = project.list(&format!("reach c --sarif made.sarif --time 2m {LISTEN}"));
    assert_eq!(verdicts(&answers), ["reached", "infeasible", "feasible"]);
    assert_eq!(
        answers[0]["crash"]["line"],
        line_with(WARNED, "*slot = mode")
    );
    assert_eq!(answers[1]["bounds"]["stdin_bytes"], 256);
    assert_eq!(answers[2]["function"], "hidden");

    let status = project.json("status c");
    assert!(
        status["acc"].as_u64() > Some(0) && status["trials"] == 0,
        "{status}"
    );
    assert_eq!(status["acc_by_origin"]["klee"], status["acc"]);
    let mut tests = project.list("tests c").into_iter();
    assert_eq!(
        tests.find(|it| it["id"] == answers[0]["test"]).unwrap()["origin"],
        "klee"
    );

    let mut analyser = Command::new("clang-14");
    analyser.args("--analyze --analyzer-output sarif -o clang.sarif p.c".split(' '));
    succeed(analyser.current_dir(project.path("")));
    let answers = project.list(&format!("reach c --sarif clang.sarif --time 2m {LISTEN}"));
    // Clang's flows begin in `main`, so there is no other function to try.
    assert_eq!(verdicts(&answers), ["reached", "unknown"]);
    assert!(
        answers[1]["explanation"]
            .as_str()
            .unwrap()
            .contains("`getenv`")
    );
}

#[test]
#[ignore = "needs KLEE"]
fn a_search_outlives_its_daemon_and_ends_when_it_is_stopped() {
    let source = include_str!("known_answers.c");
    let program = source
        .split("\n//// ")
        .find(|it| it.starts_with("hard_hash"))
        .unwrap();
    let source = program.replace("hard_hash", "#include <stdio.h>\n#include <unistd.h>");
    let project = campaign_on(&source);
    project.text("pause c");
    let mut first = project.start("serve");
    let lines = ["preimage", "return 1"].map(|it| format!("p.c:{}", line_with(&source, it)));
    first.call(
        "POST /api/v1/campaigns/c/searches",
        &json!({"lines": lines, "time": "1h"}),
    );
    let search = |daemon: &Daemon| {
        daemon
            .call("GET /api/v1/campaigns/c/searches/1", &json!({}))
            .1
    };
    let before = wait_for("a verdict", || {
        Some(search(&first)).filter(|it| it["reached"] == 1)
    });
    first.signal(Signal::SIGKILL);
    first.wait();

    let second = project.start("serve");
    let runs = |report: &Value| report["runs"].as_u64().unwrap();
    wait_for("further runs", || {
        (runs(&search(&second)) > runs(&before) + 3).then_some(())
    });
    let answers = project.list("reach c --stop");
    assert_eq!(verdicts(&answers), ["unknown", "reached"]);
    assert_eq!(search(&second)["end"]["kind"], "stopped");
    assert_eq!(project.json("status c")["state"], "paused");
}

/// The input is larger than any proof's bounds, and one window in fifty lies on those bytes.
#[test]
#[ignore = "needs KLEE"]
fn scouting_finds_the_bytes_of_a_long_example_that_lead_to_the_line() {
    let source = "#include <string.h>\n#include <unistd.h>\nchar text[600];\nint main(void) {\n\
        if (read(0, text, 600) == 600 && memcmp(text + 500, \"aaaaaaaaaa\", 10))\n  return 7;\nreturn 0;\n}\n";
    let project = campaign_on(source);
    project.write("long.txt", &"a".repeat(600));
    project.text("examples c add --stdin long.txt");
    project.text("pause c");

    let line = line_with(source, "return 7");
    let answers = project.list(&format!(
        "reach c p.c:{line} --time 90s --workers 1 {LISTEN}"
    ));

    assert_eq!(verdicts(&answers), ["reached"]);
    // The example has two of the four branches, and no probe's input counts.
    let origins = &project.json("status c")["acc_by_origin"];
    assert_eq!(
        (&origins["klee"], &origins["mutation"]),
        (&json!(2), &json!(0))
    );
}
