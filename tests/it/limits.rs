//! Inputs past the stated limits, given to a daemon whose memory and processor time are capped.

use std::fs::File;
use std::process::Command;

use itertools::Itertools;

use crate::support::{Daemon, KLEETUNE, Project};

const DATA_KIB: u32 = 1 << 20;
const CPU_SECONDS: u32 = 60;

fn capped_daemon(project: &Project) -> Daemon {
    let script = format!("ulimit -d {DATA_KIB} && ulimit -t {CPU_SECONDS} && exec \"$@\"");
    let mut command = Command::new("sh");
    command
        .args(["-c", &script, "sh", KLEETUNE])
        .args("--data-dir data serve --listen 127.0.0.1:0 --workers 1".split(' '))
        .current_dir(project.path(""));
    project.start_command(command)
}

/// The daemon still answers, and has stored nothing.
#[track_caller]
fn assert_unharmed(daemon: &Daemon) {
    let answer = daemon.call("GET /api/v1/campaigns", &serde_json::Value::Null);
    assert_eq!(answer, (200, serde_json::json!([])));
}

fn numbered(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).join(separator)
}

#[test]
fn a_campaign_file_past_a_limit_is_refused() {
    let project = Project::new();
    let daemon = capped_daemon(&project);
    let depth = "[space.parameters.max-depth]";
    let window = "{ from = '0 1 * * *', until = '0 2 * * *' },";

    for (tables, refusal) in [
        (
            "[space.parameters.sym-arg]\nvalues = [2]\nrepeat = [1, 4000000000]".to_owned(),
            "sym-arg cannot repeat 1 to 4000000000 times",
        ),
        (
            format!(
                "{depth}\nrange = [1, 99999]\n{}",
                numbered(50_000, "\n", |n| format!(
                    "[[space.forbid]]\nmax-depth = {}",
                    n + 1
                ))
            ),
            "the limit is 1000 forbidden combinations, and this makes 50000",
        ),
        (
            format!(
                "[space.fixed]\n{}",
                numbered(50_000, "\n", |n| format!("o{n} = 1"))
            ),
            "the limit is 1000 parameters and fixed options",
        ),
        (
            format!(
                "{depth}\nvalues = [{}]",
                numbered(100_000, ",", |n| n.to_string())
            ),
            "the limit is 10000 values of one parameter",
        ),
        (
            format!(
                "{depth}\nvalues = [1]\nrepeat = [1, 2]\ndefault = [{}]",
                "1,".repeat(100_000)
            ),
            "max-depth takes at most 100 values at once",
        ),
        (
            format!("[space]\nfocus = [{}]", "'main',".repeat(100_000)),
            "the limit is 1000 places in focus",
        ),
        (
            format!("[schedule]\nwindows = [{}]", window.repeat(101)),
            "`windows` has 101 entries, and the limit is 30",
        ),
        (
            format!("[space.fixed]\n{} = 1", "x".repeat(3 << 20)),
            "has no option --xxx",
        ),
    ] {
        project.write_campaign("c", &tables);
        project.says("submit c.toml", 2, refusal);
    }
    assert_unharmed(&daemon);
}

#[test]
fn a_trials_file_past_a_limit_is_refused() {
    let project = Project::new();
    let daemon = capped_daemon(&project);
    let in_last_iteration = |n| format!("{},10000,v{n},1", n + 1);

    for (trials, refusal) in [
        (
            format!("{},Coverage\n1,2\n", "x".repeat(100 << 20)),
            "line 1, column 1: this cell is larger than the limit of 1 MiB",
        ),
        (
            format!("a,Coverage\n[{}],2\n", "''".repeat(400_000)),
            "line 2, column 1: a has a list of more than 100 values",
        ),
        (
            format!(
                "Trial,Iteration,a,Coverage\n{}",
                numbered(10_000, "\n", in_last_iteration)
            ),
            "more than 5000000 parameters and values, summed over the iterations",
        ),
    ] {
        project.write("trials.csv", &trials);
        project.says("import run --trials trials.csv", 2, refusal);
    }
    assert_unharmed(&daemon);
}

#[test]
fn a_coverage_or_parameters_file_past_a_limit_is_refused() {
    let project = Project::new();
    let daemon = capped_daemon(&project);
    project.write("trials.csv", "a,Coverage\n1,2\n");
    let refuses = |option: &str, start: &str, bytes: u64, refusal: &str| {
        project.write("big", start);
        let file = File::options()
            .append(true)
            .open(project.path("big"))
            .unwrap();
        file.set_len(bytes.max(start.len() as u64)).unwrap();
        project.says(
            &format!("import run --trials trials.csv {option} big"),
            2,
            refusal,
        );
    };

    refuses(
        "--coverage",
        "{1, 2",
        3 << 30,
        "line 1: this line is longer than the limit of 32 MiB",
    );
    refuses(
        "--coverage",
        "{1, 2}\n{3}\n",
        3 << 30,
        "line 2: this set is one more than the 1 trials",
    );
    refuses(
        "--coverage",
        "",
        5 << 30,
        "larger than the limit of 4096 MiB",
    );
    refuses(
        "--coverage",
        &"\n".repeat(2_000_000),
        0,
        "more than 1000000 lines",
    );
    let values = format!(
        r#"[{{"name": "a", "value": [{}1]}}]"#,
        "1,".repeat(40 << 20)
    );
    refuses("--parameters", &values, 0, "more than 4000000 values");
    assert_unharmed(&daemon);
}
