//! KLEE, the target or its files change or break under a campaign.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use super::column;
use crate::support::{Project, sample_binary, sample_bitcode, sample_source, stand_in, succeed};

/// The campaign `c`, in which no configuration fails. Its KLEE is a script that exits with the
/// status in the file `broken` if there is one, and otherwise runs `real-klee`.
pub fn project_with_wrapper(trials: u32) -> Project {
    let project = Project::new();
    copy(&project, &stand_in(), "real-klee");
    let [broken, klee] = ["broken", "real-klee"].map(|name| project.path(name));
    project.write(
        "klee",
        &format!(
            "#!/bin/sh\n[ $# -gt 2 ] && status=$(cat {broken:?} 2> /dev/null) && exit $status\n\
             exec {klee:?} \"$@\"\n"
        ),
    );
    fs::set_permissions(project.path("klee"), fs::Permissions::from_mode(0o755)).unwrap();
    let (bitcode, binary) = (sample_bitcode(), sample_binary());
    project.write(
        "c.toml",
        &format!(
            "name = 'c'\ntarget.bitcode = {bitcode:?}\ntarget.binary = {binary:?}\n\
             engine.klee = './klee'\nengine.sandbox = 'none'\ntuner.kind = 'random'\n\
             budget.iterations = 1\nbudget.trials_per_iteration = {trials}\n\
             space.parameters.search.values = ['dfs', 'bfs']\nspace.fixed.sym-arg = 4\n"
        ),
    );
    project
}

/// By another process, since a file that this one has had open for writing may be too busy to run.
fn copy(project: &Project, from: &std::path::Path, to: &str) {
    succeed(
        Command::new("cp")
            .arg("--remove-destination")
            .arg(from)
            .arg(project.path(to)),
    );
}

fn edit_campaign(project: &Project, from: &str, to: &str) {
    project.write("c.toml", &project.read("c.toml").replace(from, to));
}

fn finish(project: &Project, command: &str) -> Value {
    project.text(command);
    project.wait_for_state("finished")
}

fn reason_of_pause(project: &Project) -> String {
    project.wait_for_state("paused")["reason"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[track_caller]
fn assert_counts(project: &Project, trials: usize) {
    let ids: Vec<_> = (1..=trials).map(Value::from).collect();
    assert_eq!(column(&project.list("trials c"), "id"), ids);
    assert_eq!(project.json("status c")["n_failed"], 0);
}

#[test]
fn a_klee_that_breaks_pauses_the_campaign_and_no_configuration_is_blamed() {
    let project = project_with_wrapper(7);
    let _daemon = project.start("serve");
    finish(&project, "submit c.toml");

    // The last time, it breaks with a single trial to go.
    for (status, before, after) in [("1", 7, 27), ("125", 27, 47), ("0", 47, 67), ("1", 67, 68)] {
        project.write("broken", status);
        project.text(&format!("budget c --trials-per-iteration {after}"));

        let reason = reason_of_pause(&project);
        assert!(reason.contains("repeating it now covers none"), "{reason}");
        assert_counts(&project, before);
        fs::remove_file(project.path("broken")).unwrap();
        finish(&project, "resume c");
        assert_counts(&project, after);
    }
}

#[test]
fn a_klee_that_is_broken_from_the_start_blames_no_configuration_once_it_is_mended() {
    let project = project_with_wrapper(12);
    project.write("broken", "1");
    let _daemon = project.start("serve");
    project.text("submit c.toml");

    let reason = reason_of_pause(&project);
    assert!(reason.contains("all covered nothing"), "{reason}");
    fs::remove_file(project.path("broken")).unwrap();
    finish(&project, "resume c");

    assert_counts(&project, 12);
}

#[test]
fn a_target_that_loses_its_library_pauses_the_campaign_and_no_configuration_is_blamed() {
    let project = project_with_wrapper(6);
    let cc = |words: &str| {
        succeed(
            Command::new("cc")
                .args(words.split(' '))
                .current_dir(project.path("")),
        )
    };
    copy(&project, &sample_source(), "sample.c");
    project.write("needed.c", "int needed;");
    cc("-shared -fPIC needed.c -o libneeded.so");
    cc("--coverage sample.c -o sample -L. -Wl,--no-as-needed,-rpath,$ORIGIN -lneeded");
    edit_campaign(&project, &format!("{:?}", sample_binary()), "'sample'");
    let _daemon = project.start("serve");
    finish(&project, "submit c.toml");

    fs::rename(project.path("libneeded.so"), project.path("moved")).unwrap();
    project.text("budget c --trials-per-iteration 40");

    let reason = reason_of_pause(&project);
    assert!(
        reason.contains("cover nothing when the target runs them"),
        "{reason}"
    );
    assert_counts(&project, 6);
    fs::rename(project.path("moved"), project.path("libneeded.so")).unwrap();
    finish(&project, "resume c");
    assert_counts(&project, 40);
}

#[test]
fn a_daemon_that_dies_while_it_checks_an_iterations_last_failure_checks_it_again() {
    let project = project_with_wrapper(4);
    let hang = format!(
        "case $* in */repeat-*) [ -e {:?} ] && exec sleep 1000;; esac\n[ $#",
        project.path("hang")
    );
    project.write("klee", &project.read("klee").replace("[ $#", &hang));
    let daemon = project.start("serve");
    finish(&project, "submit c.toml");
    project.write("broken", "1");
    project.write("hang", "");
    project.text("budget c --trials-per-iteration 5");
    project.wait_until("the last failure", |status| status["n_failed"] == 1);

    drop(daemon);
    fs::remove_file(project.path("hang")).unwrap();
    let _daemon = project.start("serve");

    let reason = reason_of_pause(&project);
    assert!(reason.contains("repeating it now covers none"), "{reason}");
    assert_counts(&project, 4);
}

#[test]
fn failures_that_the_space_causes_still_count_when_they_run_together() {
    let project = project_with_wrapper(4);
    let _daemon = project.start("serve");
    finish(&project, "submit c.toml");

    project.text("refine c fix stand-in no-tests");
    let status = finish(&project, "next c");

    assert_eq!(
        (&status["trials"], &status["n_failed"]),
        (&8.into(), &4.into())
    );
}

#[test]
fn a_changed_file_of_the_target_is_refused_like_a_changed_binary() {
    let project = project_with_wrapper(2);

    project.write("rules.txt", "as it was");
    edit_campaign(
        &project,
        "engine.klee",
        "target.files = ['rules.txt']\nengine.klee",
    );
    let _daemon = project.start("serve");
    finish(&project, "submit c.toml");

    project.write("rules.txt", "changed");

    let refusal = "rules.txt of the target's `files` is not as it was";
    project.says("submit c.toml", 2, refusal);
    project.says("budget c --trials-per-iteration 4", 2, refusal);
    project.write("rules.txt", "as it was");
    assert_eq!(finish(&project, "resume c")["trials"], 4);
}

/// The same version, with other bytes.
fn rebuild_klee(project: &Project) {
    succeed(
        Command::new("sh")
            .args(["-c", "cp real-klee new; echo >> new; mv new real-klee"])
            .current_dir(project.path("")),
    );
}

#[test]
fn another_klee_inside_a_wrapper_script_pauses_the_campaign_until_it_is_accepted() {
    let project = project_with_wrapper(4);
    edit_campaign(
        &project,
        "space.fixed",
        "space.fixed.stand-in-delay = 1000\nspace.fixed",
    );
    let _daemon = project.start("serve");
    finish(&project, "submit c.toml");

    rebuild_klee(&project);
    project.text("budget c --trials-per-iteration 8");

    let reason = reason_of_pause(&project);
    assert!(
        reason.contains("KLEE has changed from") && reason.contains("real-klee"),
        "{reason}"
    );
    assert_counts(&project, 4);
    finish(&project, "submit c.toml --accept-new-klee");
    assert_counts(&project, 8);
}

#[test]
fn another_klee_among_a_wrappers_arguments_is_refused() {
    let project = project_with_wrapper(2);
    let command = format!("['env', {:?}]", project.path("real-klee"));
    edit_campaign(&project, "'./klee'", &command);
    project.run();

    rebuild_klee(&project);

    project.says("submit c.toml", 2, "--accept-new-klee");
}
