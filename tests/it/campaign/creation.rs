//! Making a campaign as the dashboard's form does: choosing files, checking, and starting.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::{budget, column};
use crate::support::Project;

#[test]
fn a_folder_is_listed_by_kind_and_a_large_one_is_searched() {
    let project = Project::new();
    fs::create_dir_all(project.path("build/obj")).unwrap();
    for name in ["z.bc", "tool", "Notes", ".hidden"] {
        project.write(&format!("build/{name}"), "");
    }
    fs::set_permissions(project.path("build/tool"), PermissionsExt::from_mode(0o700)).unwrap();
    symlink("nowhere", project.path("build/broken")).unwrap();
    (0..1005).for_each(|number| project.write(&format!("build/obj/F{number}.o"), ""));
    let daemon = project.start("serve");
    let list = |request: Value| daemon.call("POST /api/v1/folder-listings", &request);

    let beside_a_file = list(json!({"path": project.path("build/tool")})).1;
    assert_eq!(
        beside_a_file["entries"],
        json!([
            {"kind": "folder", "name": "obj"},
            {"kind": "bitcode", "name": "z.bc"},
            {"kind": "executable", "name": "tool"},
            {"kind": "other", "name": "Notes"},
        ])
    );
    assert_eq!(beside_a_file["parent"], list(json!({})).1["path"]);
    let objects = project.path("build/obj");
    assert_eq!(list(json!({"path": objects})).1["left_out"], 5);
    assert_eq!(
        list(json!({"path": objects, "containing": "f999"})).1["entries"],
        json!([{"kind": "other", "name": "F999.o"}])
    );
    assert_eq!(list(json!({"path": project.path("nowhere")})).0, 400);
}

#[test]
fn a_text_is_checked_as_doctor_checks_its_file_and_never_replaces_a_campaign() {
    let project = Project::with_campaign(&budget(2, 1));
    let text = project.read("c.toml");
    let daemon = project.start("serve");
    let check = |text: &str| daemon.call("POST /api/v1/checks", &json!({"text": text})).1;
    let create = |text: &str| daemon.call("POST /api/v1/campaign-files", &json!({"text": text}));

    let findings = check(&text)["findings"].take();
    let doctors = project.list("doctor c.toml");
    for field in ["subject", "verdict"] {
        let column = |findings: &[Value]| column(findings, field);
        assert_eq!(column(findings.as_array().unwrap()), column(&doctors));
    }
    let wrong = text.replace("sample.bc", "missing.bc");
    assert_eq!(check(&wrong)["fault"]["line"], 3);
    assert_eq!(create(&wrong).0, 400);
    assert!(project.list("status").is_empty());

    assert_eq!(create(&text).0, 200);
    assert_eq!(project.wait_for_state("finished")["trials"], 2);

    let (status, refusal) = create(&text.replace("iterations = 1", "iterations = 2"));
    let said = refusal["error"].as_str().unwrap();
    assert!(status == 400 && said.starts_with("c is the name"), "{said}");
    assert_eq!(project.read("data/campaign-files/c.toml"), text);
    let kept = fs::read_dir(project.path("data/campaign-files")).unwrap();
    assert_eq!(kept.count(), 1);
}
