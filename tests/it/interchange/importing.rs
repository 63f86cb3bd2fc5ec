//! `kleetune import`.

use std::io::read_to_string;
use std::process::Command;

use serde_json::json;

use super::{figures, import_all, project};
use crate::support::{self, succeed};

#[test]
fn acc_comes_from_the_sets_or_the_accumulated_row_or_is_unknown() {
    let project = project();
    project.write("bare.csv", "search,Coverage\ndfs,2\nbfs,0\n");

    assert_eq!(figures(&import_all(&project, "full")), json!([3, 3, 1]));
    assert_eq!(
        figures(&project.json("import stated --trials trials.csv")),
        json!([3, 3, 1])
    );
    let bare = project.json("import bare --trials bare.csv");
    assert_eq!(
        (figures(&bare), &bare["sparkline"]),
        (json!([2, null, 1]), &json!([]))
    );
    assert_eq!(
        project.json("trials full")[1]["configuration"],
        json!({"search": "bfs", "redzone-size": 8, "sym-arg": 4})
    );
}

#[test]
fn bad_input_exits_with_2_and_stores_nothing() {
    let project = project();
    import_all(&project, "taken");
    project.write("short.txt", "{1, 5}\n{}\n{5}\n");

    for (words, cause) in [
        (
            "new --trials trials.csv --coverage short.txt",
            "short.txt: line 3: the set has 1 branches",
        ),
        ("new --trials absent.csv", "absent.csv: No such file"),
        (
            "new --trials trials.csv --source trials.csv",
            "it is not a folder",
        ),
        ("new --klee-out p --binary p/a.c", "has KLEE's file `info`"),
        ("a/b --trials trials.csv", "cannot name a campaign"),
        ("taken --trials trials.csv", "exists already"),
    ] {
        project.says(&format!("import {words}"), 2, cause);
    }
    assert_eq!(project.json("status").as_array().unwrap().len(), 1);
}

#[test]
fn klees_folders_are_measured_and_their_tests_and_bugs_kept() {
    let project = project();
    std::fs::create_dir(project.path("out")).unwrap();
    for (folder, options) in [
        ("a", "--search=dfs --stand-in=bug"),
        ("b", "--search=bfs --stand-in=no-tests"),
    ] {
        let mut klee = Command::new(support::stand_in());
        klee.args(options.split(' '))
            .args(["--posix-runtime", &format!("--output-dir=out/{folder}")]);
        succeed(
            klee.arg(support::sample_bitcode())
                .args(["--sym-arg", "4"])
                .current_dir(project.path(".")),
        );
    }
    std::os::unix::fs::symlink(support::sample_binary(), project.path("sample")).unwrap();
    let sandbox = format!(
        "--sandbox {}",
        json!(support::protection()).as_str().unwrap()
    );
    let covered = &project.json(&format!("measure sample out/a {sandbox}"))["covered"];

    let status = project.json(&format!(
        "import runs --klee-out out --binary sample {sandbox}"
    ));

    assert_eq!(figures(&status), json!([2, covered, 1]));
    assert_eq!(
        project.json("trials runs")[0]["configuration"]["search"],
        "dfs"
    );
    assert_eq!(
        project.json("bugs runs")[0]["line"],
        support::sample_crash_line()
    );
    project.json("export runs --format tests --out suite");
    assert_eq!(
        &project.json(&format!("measure sample suite {sandbox}"))["covered"],
        covered
    );
}

#[test]
fn a_daemon_sees_an_import_at_once_and_serves_its_export() {
    let project = project();
    let daemon = project.start("serve");
    let download = |format: &str| {
        let request = format!("GET /api/v1/campaigns/new/exports/{format}");
        let (status, body) = daemon.open(&request, &[daemon.authorization()], "");
        (status, read_to_string(body).unwrap())
    };

    import_all(&project, "new");

    assert_eq!(
        download("lcov"),
        (200, project.text("export new --format lcov --out -"))
    );
    let (_, archive) = download("symetra");
    let mut archive = tar::Archive::new(archive.as_bytes());
    archive.unpack(project.path("download")).unwrap();
    assert_eq!(
        project.read("download/new-symetra/source/p/a.c"),
        project.read("p/a.c")
    );
    assert_eq!(download("tests").0, 409);
}
