//! What cuts a trial off without being its configuration's fault.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use kleetune::model::RunEnd;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::Trial;
use crate::support::{KLEETUNE, processes_naming, wait_for};

#[track_caller]
fn assert_interrupted(end: RunEnd, expected: &str) {
    assert!(
        matches!(&end, RunEnd::Interrupted { reason } if reason.contains(expected)),
        "{end:?}"
    );
}

fn send(signal: Signal, process: &Child) {
    kill(Pid::from_raw(process.id().cast_signed()), signal).unwrap();
}

fn hanging_trial() -> Trial {
    let trial = Trial::with("--stand-in=hang --watchdog");
    trial.create();
    trial
}

#[test]
fn a_signal_kills_klee_and_interrupts_the_trial() {
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        let trial = hanging_trial();
        let process = trial.spawn();
        trial.wait_until_exploring();
        send(signal, &process);
        assert_interrupted(trial.end_of(process), "told to stop");
    }
}

#[test]
fn a_signal_during_the_replays_kills_them_too() {
    let mut trial = Trial::with("");
    let endless = trial.home.path().join("endless");
    fs::write(&endless, "#!/bin/sh\nwhile sleep 1; do :; done\n").unwrap();
    fs::set_permissions(&endless, fs::Permissions::from_mode(0o755)).unwrap();
    trial.replay.binary = endless.clone();
    trial.create();
    let process = trial.spawn();
    wait_for("a replay", || {
        (processes_naming(&endless) > 0).then_some(())
    });
    send(Signal::SIGTERM, &process);
    assert_interrupted(trial.end_of(process), "told to stop");
}

#[test]
fn the_death_of_its_parent_interrupts_the_trial() {
    let trial = hanging_trial();
    let mut parent = Command::new("sh")
        .args(["-c", r#""$@" & wait"#, "sh", KLEETUNE])
        .args(trial.folder.arguments())
        .spawn()
        .unwrap();
    trial.wait_until_exploring();
    parent.kill().unwrap();
    parent.wait().unwrap();
    trial.wait_until_nothing_runs();
    assert_interrupted(trial.folder.read_end().unwrap().unwrap(), "is gone");
}

#[test]
fn a_killed_trial_process_leaves_no_klee_and_no_result() {
    let trial = hanging_trial();
    let mut process = trial.spawn();
    trial.wait_until_exploring();
    process.kill().unwrap();
    process.wait().unwrap();
    trial.wait_until_nothing_runs();
    assert_eq!(trial.folder.read_end().unwrap(), None);
}

#[test]
fn a_full_disk_interrupts_the_trial_and_frees_its_output() {
    let trial = Trial::with("--stand-in=disk-full");
    assert_interrupted(trial.end(), "disk is full");
    assert!(!trial.output("").exists());
}

#[test]
fn a_klee_that_has_gone_missing_interrupts_the_trial() {
    let trial = Trial::with("").klee(|klee| klee.command = vec!["/no/such/klee".into()]);
    assert_interrupted(trial.end(), "/no/such/klee");
}

#[test]
fn a_damaged_spec_interrupts_the_trial() {
    let trial = Trial::with("");
    trial.create();
    fs::write(trial.folder.path().join("spec.json"), "{\"klee\":").unwrap();
    assert_interrupted(trial.end_of(trial.spawn()), "spec");
}
