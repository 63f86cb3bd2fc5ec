//! `kleetune demo`.

use serde_json::Value;

use crate::support::Project;

const HEADLESS: &str = "demo --headless --listen 127.0.0.1:0";

/// What the README promises of a demo that has run to its end.
fn check_story(project: &Project) -> Value {
    let status = project.json("status demo");
    let (first, second) = (&status["iterations"][0], &status["iterations"][1]);
    assert_eq!(status["state"], "finished");
    assert!(first["n_failed"].as_u64() > Some(2), "{first}");
    assert_eq!(second["n_failed"], 0, "{second}");
    assert!(status["acc"].as_u64() > project.json("trials demo 1")["coverage"].as_u64());
    status
}

#[test]
fn played_back_it_says_so_mends_its_failures_and_finds_the_documented_bug() {
    let project = Project::new();

    project.says(&format!("{HEADLESS} --playback"), 0, "PLAYS BACK");

    assert_eq!(check_story(&project)["plan"]["playback"], true);
    let bugs = project.text("bugs demo");
    assert!(bugs.contains("reckon.c") && bugs.contains("div"), "{bugs}");
    let gaps = project.command("gaps demo").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&gaps.stderr), "");
    assert!(String::from_utf8_lossy(&gaps.stdout).contains("never to   reckon.c:"));
    assert!(project.text("report demo").contains("The largest gaps"));
    project.says(HEADLESS, 0, "going on with the earlier demo");
}

#[test]
#[ignore = "needs KLEE and the clang of its LLVM"]
fn needs_klee_with_klee_installed_it_runs_for_real() {
    let project = Project::new();

    project.text(HEADLESS);

    assert_eq!(check_story(&project)["plan"]["playback"], false);
}

#[test]
fn the_demo_leaves_a_users_campaign_of_its_name_alone() {
    let project = Project::new();
    project.write_campaign("demo", "");
    project.text("submit demo.toml");

    project.says(HEADLESS, 1, "a campaign of your own is named demo");
}
