//! Which campaigns are repeats of one another.

use serde_json::{Value, json};

use super::{budget, column};
use crate::support::Project;

fn import(project: &Project, name: &str, acc: u32) {
    let table = format!("search,Coverage,Accumulated Coverage\ndfs,{acc},{acc}\n");
    project.write("trials.csv", &table);
    project.text(&format!("import {name} --trials trials.csv"));
}

fn acc_of_arms(project: &Project, names: &str) -> Vec<Value> {
    let comparison = project.json(&format!("compare {names}"));
    column(comparison["arms"].as_array().unwrap(), "acc")
}

#[test]
fn campaigns_are_repeats_when_someone_says_so_and_never_by_their_names() {
    let project = Project::new();
    for (name, acc) in [("gcal-4.1", 10), ("gcal-4.2", 20), ("other", 30)] {
        import(&project, name, acc);
    }
    assert_eq!(
        column(&project.list("status"), "series"),
        [Value::Null, Value::Null, Value::Null]
    );
    project.says("compare gcal-4", 2, "no campaign named gcal-4");
    project.says("repeats gcal-4.1 --of other", 1, "a campaign of its own");
    project.says("repeats gcal-4.1 missing --of pool", 2, "missing");

    project.text("repeats gcal-4.2 other --of pool");
    assert_eq!(
        acc_of_arms(&project, "pool gcal-4.1"),
        [json!([20, 30]), json!([10])]
    );

    project.text("repeats other --apart");
    assert_eq!(acc_of_arms(&project, "pool"), [json!([20])]);
}

#[test]
fn a_campaign_joins_the_repeats_that_its_file_gains_and_a_parted_one_stays_apart() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    project.write(
        "c.toml",
        &format!("repeats = 2\n{}", project.read("c.toml")),
    );
    let _daemon = project.start("serve");
    let series = || column(&project.list("status"), "series");

    project.text("submit c.toml");
    assert_eq!(series(), ["c", "c", "c"]);

    project.text("repeats c.2 --apart");
    project.text("submit c.toml");
    assert_eq!(series(), [json!("c"), json!("c"), Value::Null]);
}

#[test]
fn a_repeat_that_has_not_started_is_left_out_and_named() {
    let schedule = "[schedule]\nstart = 2099-01-01T00:00:00Z";
    let project = Project::with_campaign(&format!("{}{schedule}", budget(1, 1)));
    let file = format!("repeats = 2\n{}", project.read("c.toml"));
    project.write("c.toml", &file);
    import(&project, "flat", 1);
    let _daemon = project.start("serve");
    project.text("submit c.toml");
    project.says("compare c", 1, "c.1 has no finished trial yet");
    assert_eq!(acc_of_arms(&project, "c flat"), [json!([1])]);

    project.text("schedule c.2 --lift start");
    crate::support::wait_for("a trial of c.2", || {
        (project.json("status c.2")["trials"] == 1).then_some(())
    });

    let comparison = project.json("compare c flat");
    assert_eq!(comparison["arms"][0]["campaigns"], json!(["c.2"]));
    assert_eq!(
        comparison["notices"],
        json!(["left out, with no finished trial yet: c.1"])
    );
}
