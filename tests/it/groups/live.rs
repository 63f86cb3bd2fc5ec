//! On campaigns that the stand-in runs.

use serde_json::{Value, json};

use super::column;
use crate::support::{self, Project};

fn finished(trials: u32, iterations: u32) -> Project {
    let project = Project::with_campaign(&format!(
        "[budget]\ntrials_per_iteration = {trials}\niterations = {iterations}\n\
         [review]\nmode = 'continue'\n[tuner]\nkind = 'random'\n"
    ));
    project.run();
    project
}

#[test]
fn progress_and_groups_agree_with_the_status_in_every_scope() {
    let project = finished(6, 2);
    let status = project.json("status c");

    let daemon = project.start("serve");
    let scopes = [
        ("", "", &status),
        ("--iteration 2", "?iteration=2", &status["iterations"][1]),
    ];
    for (scope, query, status) in scopes {
        let request = format!("GET /api/v1/campaigns/c/progress{query}");
        let (_, progress) = daemon.call(&request, &Value::Null);
        let all = &project.json(&format!("groups c {scope}"))[0]["figures"];
        let cover = project.json(&format!("groups c cover {scope}"));
        let last = |list: &Value| list.as_array().unwrap().last().unwrap().clone();

        assert_eq!(last(&progress["by_trial"]["acc"]), status["acc"]);
        assert_eq!(last(&progress["by_time"]["acc"]), status["acc"]);
        assert_eq!(
            (&all["size"], &all["acc"]),
            (&status["trials"], &status["acc"])
        );
        assert_eq!(last(&cover["trials"])["acc"], status["acc"]);
        assert_eq!(last(&cover["tests"])["acc"], status["acc"]);
    }
    project.says("groups c --iteration 3", 2, "no iteration 3");
}

#[test]
fn a_line_shows_its_text_its_forks_and_a_test_that_reaches_it() {
    let project = finished(4, 1);
    project.json("groups c add first --trials 1");
    let working = project.json("groups c select --coverage 1..")["trials"].clone();

    let code = project.json("groups c code all first sample.c");

    let source = std::fs::read_to_string(support::sample_source()).unwrap();
    assert_eq!(
        (&code["text"], &code["notice"]),
        (&json!(source), &Value::Null)
    );
    // The stand-in reports 30 forks at line 95 in every trial.
    let hottest = &code["hot_spots"][0];
    assert_eq!(
        (&hottest["line"], &hottest["forks_b"]),
        (&json!(95), &json!(30))
    );
    assert_eq!(hottest["forks_a"], 30 * 4);
    assert_eq!(project.json("groups c forks all first")[0], *hottest);

    // Every test enters the loop over the arguments.
    let in_main = source.lines().position(|line| line.contains("i < argc"));
    let line = project.json(&format!("groups c line sample.c {}", in_main.unwrap() + 1));
    assert_eq!(line["trials"], working);
    assert!(
        column(&line["branches"], "test")
            .as_array()
            .unwrap()
            .iter()
            .any(Value::is_object)
    );
    let functions = &project.json("groups c code all first")[0]["functions"];
    let functions = column(functions, "name").to_string();
    assert!(functions.contains("read_option"), "{functions}");
}

#[test]
fn the_api_refuses_bad_requests_and_announces_changed_groups() {
    let project = finished(3, 1);
    let daemon = project.start("serve");
    let call = |method: &str, path: &str, body: Value| {
        daemon.call(&format!("{method} /api/v1/campaigns/c{path}"), &body)
    };
    let (_, events) = daemon.open("GET /api/v1/events", &[daemon.authorization()], "");

    let by_hand = json!({ "rule": { "kind": "trials", "trials": [3, 1] } });
    let (status, group) = call("POST", "/groups", by_hand.clone());

    assert_eq!((status, &group["name"]), (200, &json!("Selection")));
    assert_eq!(call("POST", "/groups", by_hand).1["name"], "Selection 2");
    assert_eq!(
        project.json("groups c show selection")["trials"],
        json!([1, 3])
    );
    let mut events = std::io::BufRead::lines(events).map(Result::unwrap);
    assert!(events.any(|line| line.contains(r#""kind":"groups""#)));

    let refusals = [
        (
            "POST",
            "/groups",
            json!({ "rule": { "kind": "best" } }),
            400,
        ),
        (
            "POST",
            "/groups/merge",
            json!({ "groups": ["all", "all"] }),
            400,
        ),
        ("DELETE", "/groups/all", Value::Null, 400),
        ("GET", "/comparison?a=all", Value::Null, 400),
        ("GET", "/comparison?a=all&b=99", Value::Null, 404),
        ("GET", "/map?method=isomap", Value::Null, 400),
        (
            "GET",
            "/code/file?a=all&b=top&file=c.toml",
            Value::Null,
            404,
        ),
    ];
    for (method, path, body, expected) in refusals {
        let (status, answer) = call(method, path, body);
        assert_eq!(status, expected, "{method} {path}: {answer}");
    }
}

#[test]
fn the_map_keeps_still_across_restarts_and_new_trials_until_it_is_refitted() {
    let project = finished(50, 1);
    let before = project.json("groups c map");
    project.json("budget c --trials-per-iteration 56");
    project.run();

    let after = project.json("groups c map");

    let first = |map: &Value| ["x", "y"].map(|axis| map[axis].as_array().unwrap()[..50].to_vec());
    assert_eq!(after["id"].as_array().unwrap().len(), 56);
    assert_eq!(
        (first(&after), &after["fitted_trials"]),
        (first(&before), &json!(50))
    );
    let refitted = project.json("groups c map --refit");
    assert_ne!(first(&refitted), first(&before));
    assert_eq!(project.json("groups c map"), refitted);
    let other = project.json("groups c map --method pca --distance cosine");
    assert_eq!(
        other["style"],
        json!({ "method": "pca", "distance": "cosine" })
    );
}
