//! The daemon under SIGKILL, and on a full disk.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{budget, column};
use crate::support::{KLEETUNE, Project, processes_naming, wait_for};

const TRIALS_PER_ITERATION: u32 = 4;

/// `KLEETUNE_KILLS=200` runs the long version.
#[test]
fn a_daemon_that_is_killed_at_any_moment_loses_and_doubles_nothing() {
    let kills = std::env::var("KLEETUNE_KILLS").map_or(10, |kills| kills.parse().unwrap());
    let rng = &mut rand_pcg::Pcg64::seed_from_u64(7);
    let project = Project::with_campaign(&budget(TRIALS_PER_ITERATION, 100_000));
    project.text("submit c.toml");
    let (mut known, mut accepted) = (Vec::new(), Vec::new());
    let mut awaiting_storage = BTreeMap::new();

    for round in 0..kills {
        let daemon = project.start("serve");
        let fuse = Duration::from_millis(rng.random_range(0..400));
        let pid = Pid::from_raw(daemon.pid().cast_signed());
        // The pause chooses the moment of the kill, and no check depends on it.
        let killer = thread::spawn(move || {
            thread::sleep(fuse);
            kill(pid, Signal::SIGKILL).unwrap();
        });
        for step in (0..).take_while(|_| !killer.is_finished()) {
            let value = 3000 + round * 1000 + step;
            let verb = match rng.random_range(0..8) {
                0 => "next c".to_owned(),
                _ => format!("refine c fix max-memory {value}"),
            };
            if verb == "next c" {
                awaiting_storage.extend(results_in_folders(&project));
            }
            if project.command(&verb).output().unwrap().status.success() && verb != "next c" {
                accepted.push(json!(format!("fix max-memory {value}")));
            }
        }
        drop(daemon);
        wait_for("the trials to die", || {
            (processes_naming(&project.path("data")) == 0).then_some(())
        });

        let trials = project.list("trials c");
        assert!(
            known.iter().all(|trial| trials.contains(trial)),
            "round {round} lost or changed a trial"
        );
        known = trials;
        // With no daemon, `next` discards a trial that is still running, and its result comes too late.
        let (current, results) = (current_iteration(&project), results_in_folders(&project));
        awaiting_storage.extend(results.into_iter().filter(|it| it.0.1 == current));
    }
    let _daemon = project.start("serve");
    let iteration = current_iteration(&project);
    project.text(&format!("budget c --iterations {}", iteration + 1));
    let status = project.wait_for_state("finished");

    let trials = project.list("trials c");
    assert!(
        column(&trials, "id")
            .windows(2)
            .all(|ids| ids[0].as_u64() < ids[1].as_u64())
    );
    for ((id, iteration), coverage) in awaiting_storage {
        let trial = project.json(&format!("trials c {id}"));
        assert_eq!(trial["iteration"], iteration, "trial {id}");
        assert_eq!(trial["coverage"], coverage, "trial {id}");
    }
    let mut edits = column(
        project.json("refine c")["edits"].as_array().unwrap(),
        "text",
    );
    for iteration in status["iterations"].as_array().unwrap() {
        assert!(
            iteration["cut_short"] == true || iteration["trials"] == TRIALS_PER_ITERATION,
            "{iteration}"
        );
        edits.extend(column(iteration["edits"].as_array().unwrap(), "text"));
    }
    assert!(!accepted.is_empty());
    assert!(
        accepted
            .iter()
            .all(|edit| edits.iter().filter(|it| *it == edit).count() == 1)
    );
    let database = rusqlite::Connection::open(project.path("data/kleetune.db")).unwrap();
    let ask = |query| {
        database
            .query_row(query, [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    assert_eq!(ask("PRAGMA integrity_check"), "ok");
    assert_eq!(
        ask("SELECT '' || count(*) FROM pragma_foreign_key_check"),
        "0"
    );
    assert_eq!(
        ask("SELECT '' || count(*) FROM events WHERE event ->> 'kind' = 'trial'"),
        trials.len().to_string()
    );
}

fn current_iteration(project: &Project) -> usize {
    let status = project.json("status c");
    status["iterations"].as_array().unwrap().len()
}

/// By id and iteration, the coverage of each trial that has finished in its folder, stored or not.
fn results_in_folders(project: &Project) -> Vec<((usize, usize), usize)> {
    let folders = fs::read_dir(project.path("data/campaigns/c/trials"))
        .into_iter()
        .flatten();
    let results = folders.map(Result::unwrap).filter_map(|folder| {
        let result: Value =
            serde_json::from_slice(&fs::read(folder.path().join("result.json")).ok()?).unwrap();
        let name = folder.file_name();
        let mut numbers = name.to_str()?.split('-').map_while(|it| it.parse().ok());
        Some((
            (numbers.next()?, numbers.next()?),
            result["finished"]["measurement"]["coverage"]
                .as_array()?
                .len(),
        ))
    });
    results.collect()
}

#[test]
#[ignore = "needs user namespaces, to mount a small file system"]
fn needs_sandbox_a_full_disk_pauses_the_campaign_until_there_is_room() {
    let project = Project::with_campaign("");
    let file = project.read("c.toml");
    let head = file.split("sandbox =").next().unwrap();
    project.write("c.toml", &format!("{head}sandbox = 'none'\n[budget]\ndisk_reserve = '16MiB'\niterations = 1\ntrials_per_iteration = 60"));
    fs::create_dir(project.path("data")).unwrap();
    let mut serve = Command::new("unshare");
    serve.args([
        "-Urm",
        "sh",
        "-c",
        r#"mount -t tmpfs -o size=48m none data && exec "$@""#,
        "sh",
        KLEETUNE,
    ]);
    serve
        .args(["--data-dir", "data", "serve", "--listen", "127.0.0.1:0"])
        .current_dir(project.path(""));
    let daemon = project.start_command(serve);
    let status = |holds: &dyn Fn(&Value) -> bool| {
        wait_for("a state", || {
            Some(daemon.call("GET /api/v1/campaigns/c", &Value::Null).1).filter(holds)
        })
    };
    daemon.call(
        "POST /api/v1/campaigns",
        &json!({"file": project.path("c.toml")}),
    );
    status(&|status| status["trials"].as_u64() >= Some(3));

    let ballast = format!("/proc/{}/cwd/data/ballast", daemon.pid());
    let mut file = File::create(&ballast).unwrap();
    while file.write_all(&[0; 1 << 16]).is_ok() {}
    let paused = status(&|status| status["state"] == "paused");
    drop(file);
    fs::remove_file(ballast).unwrap();

    assert!(
        paused["reason"]
            .as_str()
            .unwrap()
            .contains("goes on once there is room"),
        "{paused}"
    );
    let finished = status(&|status| status["state"] == "finished");
    assert_eq!(finished["trials"], 60);
}
