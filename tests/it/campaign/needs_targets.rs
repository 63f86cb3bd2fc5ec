//! A campaign on real KLEE and gcal.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, succeed};

#[test]
#[ignore = "needs KLEE, bubblewrap, faketime and $KLEETUNE_TARGETS"]
fn edits_reach_the_next_iteration_and_acc_is_what_gcov_finds_by_hand() {
    let gcal = Path::new(&std::env::var("KLEETUNE_TARGETS").unwrap()).join("gcal-4.1");
    let (bitcode, binary) = (
        gcal.join("obj-llvm/src/gcal.bc"),
        gcal.join("obj-gcov/src/gcal"),
    );
    let project = Project::new();
    project.write(
        "c.toml",
        &format!(
            "name = 'c'\n[target]\nbitcode = {bitcode:?}\nbinary = {binary:?}\n[space.fixed]\noptimize = false\n\
             max-solver-time = '2s'\nmax-forks = 300\n\
             [budget]\ntrial_time = '3s'\ntrials_per_iteration = 2\niterations = 2\nworkers = 2"
        ),
    );
    let mut run = project.start("run c.toml");
    project.wait_for_state("review");

    project.text("refine c default search bfs");
    project.text("refine c exclude sym-stdin 4");
    project.text("next c");
    assert!(run.wait().success());

    let baseline = project.json("trials c 3");
    let command = itertools::join(
        baseline["details"]["command"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(Value::as_str),
        " ",
    );
    assert!(
        command.contains(" --search=bfs ") && command.contains(" --sym-stdin 4"),
        "{command}"
    );
    let acc = project.json("status c")["acc"].as_u64().unwrap();
    assert!(acc > 300, "{acc}");
    assert_eq!(acc as usize, acc_by_hand(&project, "c", &binary));
}

/// The number of branches that klee-replay and gcov find for the campaign's kept tests, in a
/// sandbox and with no code of kleetune's between them. gcal reads the date, its environment and
/// the name of its temporary file, so those are as the manual gives them.
fn acc_by_hand(project: &Project, name: &str, binary: &Path) -> usize {
    project.text(&format!("tests {name} --out by-hand"));
    let folder = project.path("by-hand");
    let script = r#"
        echo 'int mkostemp(char *name, int flags) { return mkostemps(memcpy(name, ".////", 5), 0, flags); }' |
            cc -D_GNU_SOURCE -include stdlib.h -include string.h -shared -fPIC -o here.so -xc - || exit
        for test in *.ktest; do
            env -i PATH="$PATH" HOME=/nonexistent LC_ALL=C TERM=dumb TMPDIR=. TZ=UTC0 USER=kleetune \
                LD_PRELOAD="$PWD/here.so" GCOV_PREFIX="$PWD/counters" timeout 20 faketime '2025-06-18 12:00:00' \
                klee-replay "$1" "$test" < /dev/null > /dev/null 2>&1
        done
        find "$PWD/counters" -name '*.gcda' | while read -r counters; do
            notes=${counters#"$PWD/counters"}
            cp "${notes%.gcda}.gcno" "${counters%.gcda}.gcno"
            gcov --branch-probabilities --json-format --stdout "$counters"
        done"#;
    let mut sandbox = Command::new("bwrap");
    sandbox.args(
        "--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --unshare-all --die-with-parent"
            .split(' '),
    );
    sandbox
        .arg("--bind")
        .args([&folder, &folder])
        .arg("--chdir")
        .arg(&folder);
    let reports = succeed(sandbox.args(["sh", "-c", script, "sh"]).arg(binary));

    let mut taken = BTreeSet::new();
    for report in serde_json::Deserializer::from_slice(&reports).into_iter::<Value>() {
        for file in report.unwrap()["files"].as_array().unwrap() {
            let name = file["file"].as_str().unwrap().rsplit('/').next().unwrap();
            for line in file["lines"].as_array().unwrap() {
                let branches = line["branches"].as_array().unwrap().iter().enumerate();
                let place = format!("{name}:{}:{}", line["line_number"], line["function_name"]);
                taken.extend(
                    branches
                        .filter(|(_, branch)| branch["count"] != 0)
                        .map(|(index, _)| (place.clone(), index)),
                );
            }
        }
    }
    taken.len()
}
