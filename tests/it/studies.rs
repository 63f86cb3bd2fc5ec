//! Studies: their runs, their steering and their reports.

use std::process::Command;

use itertools::Itertools;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Gate, Project, sample_crash_line, succeed, wait_for};

const RUN: &str = "run s.toml --listen 127.0.0.1:0 --workers 2";
const CALC: &[(&str, &str)] = &[("calc", "")];
const TUNED: &str = "[budget]\ntotal_time = '10m'\niterations = 1\ntrials_per_iteration = 2\n\
    [arms.tuned]\ntuner.kind = 'random'\nspace.parameters.sym-arg.values = [2, 4]\n";
const PLAIN: &str = "[arms.plain.single_run]\n";
/// Writes one argument now, one that seems to be a minute later, and one that is too late.
const FUZZER: &str = r#"[arms.fuzzer.single_run]
command = ['sh', '-c', """
    test $1 = 600 || exit 3
    printf 1 > first; printf '12+#' > second; printf '10/d' > third
    touch -d '+1 minute' second; touch -d '+11 minutes' third""", 'sh', '{seconds}']
tests = '*'
origin = 'mutation'
"#;
const MARKUP: &str = "=a_b|<i>&%$#{}~^\\ 가";

fn study(head: &str, programs: &[(&str, &str)], tables: &str) -> Project {
    let project = Project::new();
    project.write_study(head, programs, tables);
    project
}

fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let row = |item: &Value| keys.iter().map(|key| word(&item[key])).join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

fn unpack_archive(project: &Project) {
    std::fs::write(
        project.path("s.tar"),
        succeed(&mut project.command("compare s --format archive")),
    )
    .unwrap();
    succeed(
        Command::new("tar")
            .args(["-xf", "s.tar"])
            .current_dir(project.path(".")),
    );
}

#[test]
fn arms_take_turns_and_a_broken_program_stops_no_other() {
    let programs = [
        ("calc", ""),
        ("broken", "files = ['missing']"),
        ("quiet", "args = ['-q']"),
    ];
    let project = study("repeats = 2", &programs, &format!("{TUNED}{PLAIN}"));
    project.says("doctor s.toml", 1, "there is a problem with the program");
    project.says("submit s.toml", 0, "its 12 runs cost 2.0 core-hours");

    project.text(RUN);

    let status = project.json("status s");
    let runs = rows(&status["runs"], &["repeat", "program", "arm", "standing"]);
    assert_eq!(
        runs[..4],
        [
            "1 calc tuned done",
            "1 calc plain done",
            "1 broken tuned failed",
            "1 broken plain failed"
        ]
    );
    assert_eq!(runs[6..8], ["2 calc plain done", "2 calc tuned done"]);
    assert!(
        status["runs"][2]["failure"]
            .as_str()
            .unwrap()
            .contains("s.toml:13: cannot read"),
        "{status}"
    );
    let report = project.json("compare s");
    assert_eq!(rows(&report["programs"], &["name"]), ["calc", "quiet"]);
    for arm in report["programs"][1]["arms"].as_array().unwrap() {
        let acc = rows(
            &json!([1, 2].map(|it| project.json(&format!(
                "status s.quiet.{}.{it}",
                arm["name"].as_str().unwrap()
            )))),
            &["acc"],
        );
        let sum: f64 = acc.iter().map(|it| it.parse::<f64>().unwrap()).sum();
        assert!(sum > 0.0 && arm["median"] == sum / 2.0, "{arm}");
    }
    assert_eq!(
        report["notices"][0],
        "runs that failed are left out (4): tuned on broken, plain on broken"
    );
    unpack_archive(&project);
    let records: Value = serde_json::from_str(&project.read("s/runs.json")).unwrap();
    assert_eq!(
        rows(&records, &["repeat", "seed"])
            .iter()
            .dedup()
            .collect_vec(),
        ["1 1", "2 2"]
    );
    let host = nix::unistd::gethostname().unwrap();
    assert_eq!(records[0]["machines"][0]["host"], host.to_str().unwrap());
    assert!(!project.text("status").contains("s.calc"));
}

#[test]
fn an_outside_commands_tests_count_from_when_they_were_written_and_are_not_klees() {
    let crasher = "[arms.crasher.single_run]\nbefore = ['sh', '-c', 'echo > ready']\ncommand = ['cp', 'ready', 'input']\n\
        tests = 'input'\nargs = ['@@', '-!']\norigin = 'mutation'\n";
    let idle = "[arms.idle.single_run]\ncommand = ['cp', '{folder}/late.txt', '.']\ntests = '*'\norigin = 'klee'\n";
    let project = study(
        "",
        CALC,
        &format!("[budget]\ntotal_time = '10m'\n{FUZZER}{crasher}{idle}"),
    );
    let with_examples = |inputs: &[&str]| {
        let example = |(number, text)| {
            project.write(&format!("{number}.txt"), text);
            format!("[[examples]]\nargs = []\nstdin = '{number}.txt'\n")
        };
        let name = format!("c{}", inputs.len());
        project.write_campaign(
            &name,
            &inputs.iter().copied().enumerate().map(example).join(""),
        );
        project.json(&format!("submit {name}.toml"))["acc"].as_f64()
    };

    project.text(RUN);

    let fuzzer = |at: &str| {
        project.json(&format!("compare s --at {at}"))["programs"][0]["arms"][0]["median"].as_f64()
    };
    assert_eq!(fuzzer("30s"), with_examples(&["1"]));
    assert_eq!(fuzzer("1h"), with_examples(&["1", "12+#"]));
    let origins = &project.json("status s.calc.fuzzer.1")["acc_by_origin"];
    assert_eq!(
        (&origins["klee"], origins["mutation"].as_f64()),
        (&json!(0), fuzzer("10m"))
    );
    let report = project.json("compare s");
    let arms = &report["programs"][0]["arms"];
    assert_eq!(rows(arms, &["name", "bugs"]), ["fuzzer 0", "crasher 1"]);
    assert_eq!(
        arms[1]["unique_bugs"],
        json!([format!("sample.c:{}", sample_crash_line())])
    );
    assert!(
        report["notices"][0]
            .as_str()
            .unwrap()
            .ends_with("idle on calc"),
        "{report}"
    );
    assert_eq!(project.json("trials s.calc.idle.1 1")["rerun"], json!(null));
    project.write("mended.txt", "1");
    project.write(
        "s.toml",
        &project.read("s.toml").replace("late.txt", "mended.txt"),
    );
    project.text(RUN);
    assert_eq!(project.json("status s")["done"], 3);
}

#[test]
fn a_study_is_paused_survives_its_daemon_and_is_extended() {
    let gate = Gate::closed();
    let option = gate.option();
    let held = format!(
        "[space.fixed]\nstand-in-wait = {:?}\n",
        option.split_once('=').unwrap().1
    );
    let tables = format!("{TUNED}{PLAIN}{held}");
    let project = study("repeats = 2", CALC, &tables);
    let wait_until = |field: &str, value: Value| {
        wait_for(field, || {
            Some(project.json("status s")).filter(|it| it[field] == value)
        })
    };
    gate.open();
    project.text("submit s.toml");
    gate.close();
    let mut daemon = project.start("serve");
    wait_until("running", json!(2));

    let paused = project.json("pause s");
    assert_eq!(
        rows(&paused["runs"], &["standing"]),
        ["halted", "halted", "pending", "pending"]
    );
    project.says("compare s", 1, "no run that counts yet");
    project.text("resume s");
    wait_until("running", json!(2));
    project.says("delete s", 1, "s");
    daemon.signal(Signal::SIGKILL);
    daemon.wait();
    gate.open();
    let daemon = project.start("serve");
    assert_eq!(wait_until("state", json!("finished"))["done"], 4);
    let (_, metrics) = daemon.open("GET /metrics", &[daemon.authorization()], "");
    let metrics = std::io::read_to_string(metrics).unwrap();
    assert!(
        metrics.contains("kleetune_study_runs{study=\"s\",runs=\"done\"} 4.0\n")
            && !metrics.contains("s.calc"),
        "{metrics}"
    );

    project.says("budget s --trial-time 1s", 2, "only the total time");
    project.text("budget s --trials-per-iteration 3 --total-time 20m");
    wait_until("state", json!("finished"));
    assert_eq!(project.json("status s.calc.tuned.2")["trials"], 3);
    project.write_study("repeats = 3", CALC, &tables);
    project.text("submit s.toml");
    let status = wait_until("state", json!("finished"));
    assert_eq!(project.json("status s.calc.tuned.3")["trials"], 3);
    assert_eq!(
        (&status["done"], &status["runs"][1]["campaign"]),
        (&json!(6), &json!("s.calc.plain.1-2"))
    );

    project.write_study("repeats = 3", CALC, &tables.replace("[2, 4]", "[2, 8]"));
    project.says(
        "submit s.toml",
        2,
        "the settings of tuned on calc have changed",
    );
    project.text("delete s");
    assert_eq!(
        rows(&project.json("status"), &["name"])
            .into_iter()
            .sorted()
            .collect_vec(),
        ["s.calc.plain.1", "s.calc.plain.2"]
    );
}

#[test]
fn the_report_tells_of_a_space_file_that_was_edited_between_repeats() {
    let tables = "[budget]\ntotal_time = '10m'\niterations = 1\ntrials_per_iteration = 1\n\
        [arms.tuned]\nspace.file = 'space.toml'";
    let project = Project::new();
    let tells_after = |repeats: u32, values: &str| {
        project.write(
            "space.toml",
            &format!("parameters.sym-arg.values = {values}"),
        );
        project.write_study(&format!("repeats = {repeats}"), CALC, tables);
        project.text(RUN);
        let notices = project.json("compare s")["notices"].to_string();
        notices.contains("started with different spaces on: calc")
    };

    assert!(!tells_after(2, "[2, 4]"));
    assert!(tells_after(3, "[2, 8]"));
}

#[test]
fn a_faulty_file_is_refused_at_its_line_and_nothing_is_stored() {
    let project = Project::with_campaign("");
    for (head, tables, words) in [
        (
            "",
            "[arms.a.budget]\nworkers = 2",
            "s.toml:11: every arm gets the same `workers`",
        ),
        (
            "",
            "[arms.a]\ntunre.kind = 'random'",
            "s.toml:11: an arm cannot have `tunre`",
        ),
        ("", "[arms.a]\n[arms.b.tuner]\nkind = 'randm'", "s.toml:12:"),
        (
            "",
            "[arms.a.single_run]\ncommand = 'true'",
            "s.toml:10: say whose tests",
        ),
        (
            "",
            "[arms.a.single_run]\ncommand = 'true'\norigin = 'klee'\ntests = '../*'",
            "s.toml:13: `tests` is a pattern below",
        ),
        (
            "",
            "[arms.a.single_run]\ncommand = './none'\norigin = 'klee'",
            "none: there is no such program",
        ),
        ("", "[arms]", "a study has from 1 to 20 arms"),
        ("repeats = 101", "[arms.a]", "`repeats` is at most 100"),
        ("repeat = 2", "[arms.a]", "s.toml:2: unknown field `repeat`"),
    ] {
        project.write_study(head, CALC, tables);
        project.says("submit s.toml", 2, words);
    }
    project.says("status s", 2, "no campaign named s");

    project.text("submit c.toml");
    project.write_study("", CALC, TUNED);
    project.write("s.toml", &project.read("s.toml").replace("'s'", "'c'"));
    project.says("submit s.toml", 2, "c is the name of a campaign");
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn needs_sandbox_to_keep_a_command_from_the_data_and_from_the_studys_folder() {
    let tool = "[arms.a.single_run]\norigin = 'klee'\n\
        command = ['sh', '-c', 'head -1 $0/s.toml; wc -c < $0/data/token && echo seen; echo > $0/written', '{folder}']";
    let project = study("", CALC, tool);

    project.says(RUN, 1, "no run of s has worked");

    let log = project.json("trials s.calc.a.1 1")["details"]["log_tail"].to_string();
    assert!(log.contains("name = 's'") && !log.contains("seen"), "{log}");
    assert!(!project.path("written").exists());
}

#[test]
#[ignore = "needs KLEE"]
fn needs_klee_for_plain_klee_to_cover_as_much_as_klee_as_a_command() {
    let project = Project::new();
    project.write(
        "p.c",
        "int main(int n, char **v) {\nif (n > 1 && v[1][0] == 'x') return 1;\nreturn 0;\n}\n",
    );
    let built = &project.json("prepare --out built p.c")["programs"][0];
    let script =
        "echo >> $0/starts; klee --libc=uclibc --posix-runtime --output-dir=o $1 --sym-args 0 1 1";
    project.write(
        "s.toml",
        &format!(
            "name = 's'\nbudget.total_time = '5m'\nprograms.p = {{ bitcode = {}, binary = {} }}\n\
             [arms.plain]\nsingle_run = {{}}\nspace.fixed.sym-args = '0 1 1'\n\
             [arms.command.single_run]\norigin = 'klee'\nsandbox = false\n\
             command = ['sh', '-c', '{script}', '{{folder}}', '{{bitcode}}']",
            built["bitcode"], built["binary"]
        ),
    );

    project.text(RUN);

    let arms = &project.json("compare s")["programs"][0]["arms"];
    assert_eq!(
        rows(arms, &["median", "origins", "unique_branches"]),
        ["4.0 null 0"; 2]
    );
    assert_eq!(project.read("starts"), "\n", "no check runs the command");
}

fn finished_with_markup() -> Project {
    let tables =
        format!("{TUNED}[arms.{MARKUP:?}.single_run]\n[notify]\ncommand = ['true', 'secret']\n");
    let project = study("", &[(MARKUP, "env = { KEY = 'secret' }")], &tables);
    project.text(RUN);
    project
}

#[test]
fn names_stay_text_in_every_format_and_the_archive_has_no_secret() {
    let project = finished_with_markup();
    let export = |format| project.text(&format!("compare s --format {format}"));

    assert!(export("csv").contains(&format!("\n'{MARKUP},'{MARKUP},600,1,")));
    assert!(export("markdown").contains(r"| =a\_b\|&lt;i&gt;&amp;%\$#{}\~^\\ 가 | tuned |"));
    assert!(export("latex").contains(
        r"=a\_b|<i>\&\%\$\#\{\}\textasciitilde{}\textasciicircum{}\textbackslash{} 가 & tuned"
    ));
    assert!(export("svg").contains(">=a_b|&lt;i&gt;&amp;%$#{}~^\\ 가</text>"));
    unpack_archive(&project);
    assert!(
        project.read("s/study.toml").contains("KEY") && !project.read("s.tar").contains("secret\"")
    );
}

#[test]
#[ignore = "needs pdflatex"]
fn needs_latex_to_compile_the_tables() {
    let project = finished_with_markup();
    project.write("s.tex", &project.text("compare s --format latex"));

    succeed(
        Command::new("pdflatex")
            .args(["-halt-on-error", "s.tex"])
            .current_dir(project.path(".")),
    );

    assert!(project.path("s.pdf").exists());
}

#[test]
#[ignore = "needs python3 with SciPy"]
fn needs_scipy_to_recompute_every_figure_from_the_archive() {
    let others =
        "[arms.long]\ntuner.kind = 'random'\nspace.parameters.sym-stdin.values = [2, 8, 20]\n";
    let programs = [("calc", ""), ("sum", "args = ['--sum']")];
    let project = study(
        "repeats = 6",
        &programs,
        &format!("{TUNED}{others}[arms.fuzzer]\nrepeats = 2\n{FUZZER}"),
    );
    project.text(RUN);
    unpack_archive(&project);
    let recompute = || {
        Command::new("python3")
            .arg(project.path("s/recompute.py"))
            .output()
            .unwrap()
    };

    let agreed = recompute();
    assert!(agreed.status.success(), "{agreed:?}");

    let mut report: Value = serde_json::from_str(&project.read("s/report.json")).unwrap();
    report["programs"][0]["pairs"][0]["a12"] = json!(2);
    project.write("s/report.json", &report.to_string());
    assert!(
        String::from_utf8(recompute().stderr)
            .unwrap()
            .contains("calc: tuned against long: a12")
    );
}
