//! Who may ask the daemon what, and what it tells a monitoring system.

use std::fs::{self, Permissions};
use std::io::{Read, read_to_string};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::budget;
use crate::support::Project;

fn read_only_authorization(project: &Project) -> [String; 1] {
    let address = project.text("dashboard --read-only");
    let token = address.trim().rsplit('=').next().unwrap();
    [format!("Authorization: Bearer {token}")]
}

#[test]
fn every_route_needs_a_token_and_the_second_one_only_reads() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    let daemon = project.start("serve");
    let watcher = read_only_authorization(&project);
    let document = daemon.call("GET /api/v1/openapi.json", &Value::Null).1;

    let mut changing = 0;
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let path = path.replace("{name}", "c").replace(['{', '}'], "");
            let request = format!("{} {path}", method.to_uppercase());
            let changes = method != "get" && !path.ends_with("/selection");
            assert_eq!(daemon.open(&request, &[], "").0, 401, "{request}");
            assert_eq!(
                daemon.open(&request, &watcher, "").0 == 403,
                changes,
                "{request}"
            );
            changing += u32::from(changes);
        }
    }
    assert!(changing > 10);
}

#[test]
fn only_the_owner_can_download_the_targets_own_files() {
    let project = Project::with_campaign(&budget(1, 1));
    project.write("rules.txt", "a secret");
    let file = project.read("c.toml");
    project.write(
        "c.toml",
        &file.replace("[target]", "[target]\nfiles = ['rules.txt']"),
    );
    project.run();
    let daemon = project.start("serve");
    let (owner, watcher) = ([daemon.authorization()], read_only_authorization(&project));

    for (format, for_watcher) in [("suite", 403), ("tests", 403), ("csv", 200)] {
        let request = format!("GET /api/v1/campaigns/c/exports/{format}");
        assert_eq!(daemon.open(&request, &owner, "").0, 200, "{format}");
        assert_eq!(
            daemon.open(&request, &watcher, "").0,
            for_watcher,
            "{format}"
        );
    }
}

#[test]
fn only_the_owner_sees_the_values_of_the_targets_variables() {
    let project = Project::with_campaign(&budget(1, 1));
    let file = project.read("c.toml");
    project.write(
        "c.toml",
        &file.replace("[target]", "[target]\nenv.PASSWORD = 'swordfish'"),
    );
    project.run();
    let daemon = project.start("serve");
    let (owner, watcher) = ([daemon.authorization()], read_only_authorization(&project));

    for path in [
        "trials/1",
        "tests/1/input",
        "exports/commands",
        "exports/suite",
        "exports/tests",
    ] {
        let request = format!("GET /api/v1/campaigns/c/{path}");
        let shows = |token: &[String]| {
            let (mut answer, mut bytes) = (daemon.open(&request, token, "").1, Vec::new());
            answer.read_to_end(&mut bytes).unwrap();
            String::from_utf8_lossy(&bytes).contains("swordfish")
        };
        assert_eq!((shows(&owner), shows(&watcher)), (true, false), "{path}");
    }
}

#[test]
fn only_the_owner_sees_the_values_of_an_engines_variables() {
    let builds = "[engine.builds.a]\nenv.PASSWORD = 'swordfish'\n\
        [engine.builds.broken]\nklee = 'false'\nenv.PASSWORD = 'swordfish'\n";
    let project = Project::with_campaign(&format!("{builds}{}", budget(1, 1)));
    project.run();
    let daemon = project.start("serve");
    let read = |path: &str, token: &[String]| {
        let answer = daemon
            .open(&format!("GET /api/v1/campaigns{path}"), token, "")
            .1;
        std::io::read_to_string(answer).unwrap()
    };
    let watcher = read_only_authorization(&project);

    assert!(read("/c/trials/1", &[daemon.authorization()]).contains("swordfish"));
    for path in ["", "/c", "/c/trials/1", "/c/exports/commands"] {
        let answer = read(path, &watcher);
        assert!(
            answer.contains("PASSWORD") && !answer.contains("swordfish"),
            "{path}: {answer}"
        );
    }
}

#[test]
fn another_host_or_site_is_refused_even_with_the_token() {
    let project = Project::new();
    let daemon = project.start("serve --allow-host lab.example");
    let own = format!("Host: {0}|Origin: http://{0}", daemon.address);
    for (headers, expected) in [
        (own.as_str(), 200),
        ("Host: localhost:9000", 200),
        ("Host: lab.example", 200),
        ("Host: 127.0.0.1:1|Origin: https://lab.example", 200),
        (
            "Host: 127.0.0.1:1|Origin: https://proxy.example|Sec-Fetch-Site: same-origin",
            200,
        ),
        ("Host: other.example|Sec-Fetch-Site: same-origin", 403),
        (
            "Host: 127.0.0.1:1|Origin: http://127.0.0.1:2|Sec-Fetch-Site: same-site",
            403,
        ),
        ("Host: 127.0.0.1:1|Origin: null", 403),
    ] {
        let headers: Vec<_> = headers
            .split('|')
            .map(String::from)
            .chain([daemon.authorization()])
            .collect();
        assert_eq!(
            daemon.open("GET /api/v1/campaigns", &headers, "").0,
            expected,
            "{headers:?}"
        );
    }
}

#[test]
fn a_token_file_that_others_could_read_is_closed_to_them() {
    let project = Project::new();
    drop(project.start("serve"));
    fs::set_permissions(project.path("data/token"), Permissions::from_mode(0o644)).unwrap();

    drop(project.start("serve"));

    for name in ["data/token", "data/token-read-only"] {
        assert_eq!(
            project.path(name).metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}

#[test]
fn health_metrics_and_the_log_tell_how_it_goes_and_never_the_token() {
    let project = Project::with_campaign(&budget(2, 1));
    let daemon = project.start("serve --log-format json");
    project.text("submit c.toml");
    let acc = project.wait_for_state("finished")["acc"].take();

    let (_, metrics) = daemon.open(&format!("GET /metrics?token={}", daemon.token), &[], "");

    let metrics = read_to_string(metrics).unwrap();
    assert!(
        metrics.contains(&format!("kleetune_acc{{campaign=\"c\"}} {acc}.0\n")),
        "{metrics}"
    );
    assert_eq!(
        ["GET /healthz", "GET /metrics"].map(|it| daemon.open(it, &[], "").0),
        [200, 401]
    );
    let log = daemon.log();
    let lines = log.lines().filter(|line| !line.starts_with("Dashboard: "));
    let entries: Vec<Value> = lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        entries
            .iter()
            .filter(|it| it["message"] == "trial finished" && it["campaign"] == "c")
            .count(),
        2
    );
    assert!(!json!(entries).to_string().contains(&daemon.token));
}
