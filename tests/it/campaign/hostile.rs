//! A campaign on a target that misbehaves.

use std::process::Command;

use super::{budget, column};
use crate::support::{Project, processes_naming, sample_binary, succeed};

/// `c.toml`, with a target that does one of `deeds` to `subject` in every replay.
fn hostile_campaign(project: &Project, deeds: &[&str], subject: &str, trials: u32) {
    project.write("hostile.c", include_str!("../replay/hostile.c"));
    let mut cc = Command::new("cc");
    cc.args(["-w", "-g", "--coverage", "hostile.c", "-o", "hostile"]);
    succeed(cc.current_dir(project.path("")));
    let subject = project.path(subject);
    let tables = format!(
        "replay_timeout = '300ms'\n{}[tuner]\nkind = 'symtuner'\n[space.parameters]\n\
         'arg 1' = {{ values = {deeds:?}, default = {:?} }}\n\
         'arg 2' = {{ values = [{subject:?}], default = {subject:?} }}",
        budget(trials, 1),
        deeds[0]
    );
    project.write_campaign("c", &tables);
    let on_sample = project.read("c.toml");
    let binary = format!("{:?}", sample_binary());
    project.write("c.toml", &on_sample.replace(&binary, "'hostile'"));
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn needs_sandbox_it_harms_nothing_and_the_campaign_goes_on() {
    let project = Project::new();
    project.write("thesis", "results");
    let deeds = [
        "delete",
        "chmod",
        "leave-children",
        "kill-parent",
        "print",
        "hang",
    ];
    hostile_campaign(&project, &deeds, "thesis", 14);
    let mode = || project.path("thesis").metadata().unwrap().permissions();
    let before = mode();

    project.run();

    let trials = project.list("trials c");
    let done = column(&column(&trials, "configuration"), "arg 1");
    assert!(
        deeds.iter().all(|deed| done.contains(&(*deed).into())),
        "{done:?}"
    );
    assert_eq!(trials.len(), 14);
    assert_eq!((project.read("thesis"), mode()), ("results".into(), before));
    assert_eq!(processes_naming(&project.path("")), 0);
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn needs_sandbox_it_cannot_read_the_token() {
    let endings = ["data/token", "hostile.c"].map(|subject| {
        let project = Project::new();
        hostile_campaign(&project, &["read"], subject, 1);
        project.run();
        project.text("replay c 1")
    });

    assert!(endings[0].contains("exited with status 1"), "{endings:?}");
    assert!(endings[1].contains("exited with status 0"), "{endings:?}");
}
