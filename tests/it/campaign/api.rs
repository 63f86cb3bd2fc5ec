//! The HTTP API itself: the token, errors, and the event stream.

use std::io::BufRead;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{budget, column};
use crate::support::{Daemon, Project};

#[test]
fn every_route_in_the_openapi_document_needs_the_token() {
    let project = Project::new();
    let daemon = project.start("serve");
    let (_, document) = daemon.call("GET /api/v1/openapi.json", &json!({}));

    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/campaigns"));
    for (path, operations) in paths {
        for method in operations.as_object().unwrap().keys() {
            let request = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            assert_eq!(daemon.open(&request, &[], "").0, 401, "{request}");
            assert_eq!(
                daemon
                    .open(&request, &["Authorization: Bearer guess".to_owned()], "")
                    .0,
                401,
                "{request}"
            );
        }
    }
    assert_eq!(
        daemon
            .open(
                &format!("GET /api/v1/campaigns?token={}", daemon.token),
                &[],
                ""
            )
            .0,
        200
    );
    assert_eq!(
        project
            .path("data/token")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o077,
        0
    );
}

#[test]
fn a_wrong_request_is_answered_with_its_cause() {
    let project = Project::new();
    let daemon = project.start("serve");

    for (request, body, status, cause) in [
        (
            "GET /api/v1/campaigns/c",
            json!({}),
            404,
            "no campaign named c",
        ),
        ("GET /api/v1/nothing", json!({}), 404, "no such route"),
        ("PUT /api/v1/campaigns", json!({}), 405, "another method"),
        (
            "GET /api/v1/campaigns/c/trials?iteration=one",
            json!({}),
            400,
            "iteration",
        ),
        (
            "POST /api/v1/campaigns",
            json!({"path": "c.toml"}),
            400,
            "unknown field `path`",
        ),
        (
            "POST /api/v1/campaigns",
            json!({"file": project.path("gone.toml")}),
            400,
            "gone.toml: cannot read it",
        ),
    ] {
        let answer = daemon.call(request, &body);
        assert!(
            answer.0 == status && answer.1["error"].as_str().unwrap().contains(cause),
            "{request}: {answer:?}"
        );
    }
}

fn open_events(daemon: &Daemon, more_headers: &[String]) -> impl BufRead + use<> {
    daemon
        .open(
            "GET /api/v1/campaigns/c/events",
            &[&[daemon.authorization()], more_headers].concat(),
            "",
        )
        .1
}

fn events_until_finished(stream: impl BufRead) -> Vec<Value> {
    let events = stream.lines().filter_map(|line| {
        serde_json::from_str::<Value>(line.unwrap().strip_prefix("data:")?).ok()
    });
    itertools::Itertools::take_while_inclusive(events, |event| event["state"] != "finished")
        .collect()
}

#[test]
fn events_follow_the_trials_and_resume_after_any_id_across_a_restart() {
    let project = Project::with_campaign(&budget(4, 1));
    project.text("submit c.toml");
    project.text("pause c");
    let daemon = project.start("serve");
    let stream = open_events(&daemon, &[]);
    project.text("resume c");

    let events = events_until_finished(stream);

    let trials: Vec<Value> = events
        .iter()
        .filter(|event| event["kind"] == "trial")
        .cloned()
        .collect();
    assert_eq!(column(&trials, "trials"), [1, 2, 3, 4]);
    assert_eq!(
        (&trials[3]["acc"], &trials[3]["n_failed"]),
        (&project.json("status c")["acc"], &json!(0))
    );
    drop(daemon);
    let restarted = project.start("serve");
    let resumed = open_events(&restarted, &[format!("Last-Event-ID: {}", events[3]["id"])]);
    assert_eq!(events_until_finished(resumed), events[4..]);
}
