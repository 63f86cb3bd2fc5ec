//! What is refused before any trial, and what stops a campaign that has begun.

use std::fs;
use std::path::Path;

use super::{budget, held_by, wait_for_two_running};
use crate::support::{self, Gate, Project};

const RUN: &str = "run c.toml --listen 127.0.0.1:0";

fn replace_path(project: &Project, old: &Path, new: &Path) {
    project.write(
        "c.toml",
        &project
            .read("c.toml")
            .replace(&format!("{old:?}"), &format!("{new:?}")),
    );
}

#[test]
fn a_wrong_tool_or_target_is_refused_at_its_line_and_nothing_is_stored() {
    let other_llvm = support::succeed(
        std::process::Command::new(support::stand_in()).arg("--stand-in-bitcode=19.1.0"),
    );
    for (old, new, place, cause) in [
        (
            support::sample_binary(),
            support::stand_in(),
            "c.toml:4: ",
            "--coverage",
        ),
        (
            support::sample_bitcode(),
            support::sample_source(),
            "c.toml:3: ",
            "not LLVM bitcode",
        ),
        (
            support::sample_bitcode(),
            "newer.bc".into(),
            "c.toml:3: ",
            "LLVM 19",
        ),
        (
            support::sample_bitcode(),
            "gone.bc".into(),
            "c.toml:3: ",
            "gone.bc",
        ),
        (
            support::stand_in(),
            "./no-klee".into(),
            "c.toml:6: ",
            "no-klee",
        ),
    ] {
        let project = Project::with_campaign("");
        fs::write(project.path("newer.bc"), &other_llvm).unwrap();
        replace_path(&project, &old, &new);

        project.says(RUN, 2, place);
        project.says("doctor c.toml", 2, cause);

        assert_eq!(project.list("status").len(), 0);
    }
}

#[test]
fn an_option_that_klee_lacks_is_an_error_in_a_users_space_with_a_way_out() {
    let project =
        Project::with_campaign(&format!("{}[space]\nfile = 'spaces.json'\n", budget(1, 1)));
    project.write(
        "spaces.json",
        "{\"space\": {\"-sym-arg\": [[2, 4], 2],\n\"-max-instruction-time\": [[10], 1],\n\
         \"-search\": [[\"dfs\", \"best\"], 1]}, \"defaults\": {\"-output-stats\": \"false\"}}",
    );

    project.says(RUN, 2, "spaces.json:2: KLEE 3.2 has no option --max-instruction-time; remove it from the space, or set `drop_unknown_options = true`");
    project.says(
        RUN,
        2,
        "spaces.json:3: --search of KLEE 3.2 takes one of dfs",
    );

    project.write(
        "c.toml",
        &(project.read("c.toml") + "drop_unknown_options = true"),
    );
    project.says(RUN, 0, "leaves them out: max-instruction-time, search=best");
    assert!(
        project.json("status c")["notices"]
            .to_string()
            .contains("kleetune sets --output-stats itself")
    );
}

#[test]
fn a_campaign_does_not_go_on_with_another_build_or_tuner() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    let rebuilt = project.path("rebuilt");
    fs::copy(support::sample_binary(), &rebuilt).unwrap();
    replace_path(&project, &support::sample_binary(), &rebuilt);
    project.says(RUN, 0, "");

    fs::write(&rebuilt, [fs::read(&rebuilt).unwrap(), vec![0]].concat()).unwrap();
    project.says(RUN, 2, "is not the build that the campaign began with");

    project.write_campaign("c", &format!("{}[tuner]\nkind = 'random'", budget(1, 1)));
    project.says(RUN, 2, "other settings in [tuner]");
    project.write_campaign("c", &format!("{}[space]\npreset = 'symetra'", budget(1, 1)));
    project.says(RUN, 0, "a campaign keeps its own");
}

#[test]
fn a_new_klee_needs_the_users_word_and_each_trial_names_its_own() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    project.write_campaign("c", &budget(1, 2));
    let klee = format!("{:?}", support::stand_in());
    project.write(
        "c.toml",
        &project
            .read("c.toml")
            .replace(&klee, &format!("[{klee}, '--stand-in-version=2.3']")),
    );

    project.says(RUN, 2, "--accept-new-klee");
    project.text(&format!("{RUN} --accept-new-klee"));

    let klee_of = |trial| {
        project.json(&format!("trials c {trial}"))["details"]["klee"]
            .as_str()
            .unwrap()[..8]
            .to_owned()
    };
    assert_eq!([klee_of(1), klee_of(2)], ["KLEE 3.2", "KLEE 2.3"]);
}

#[test]
fn a_target_rebuilt_under_running_trials_pauses_the_campaign_and_counts_none_of_them() {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(budget(4, 1) + &held_by(&gate)));
    let bitcode = project.path("own.bc");
    fs::copy(support::sample_bitcode(), &bitcode).unwrap();
    replace_path(&project, &support::sample_bitcode(), &bitcode);
    let _run = project.start("run c.toml");
    wait_for_two_running(&project);

    fs::File::options()
        .append(true)
        .open(&bitcode)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    gate.open();

    let paused = project.wait_for_state("paused");
    assert!(
        paused["reason"]
            .as_str()
            .unwrap()
            .contains("own.bc changed"),
        "{paused}"
    );
    assert_eq!(paused["trials"], 0);
}

#[test]
fn a_machine_that_interrupts_every_trial_pauses_the_campaign_without_a_failure() {
    let project = Project::with_campaign(&format!(
        "{}[space.fixed]\nstand-in = 'disk-full'",
        budget(9, 1)
    ));
    let _run = project.start("run c.toml");

    let paused = project.wait_for_state("paused");

    assert!(
        paused["reason"]
            .as_str()
            .unwrap()
            .contains("was interrupted 5 times in a row"),
        "{paused}"
    );
    assert_eq!(paused["n_failed"], 0);
}

#[test]
fn an_address_beyond_loopback_needs_a_flag() {
    Project::new().says("serve --listen 0.0.0.0:0", 2, "--allow-remote");
}
