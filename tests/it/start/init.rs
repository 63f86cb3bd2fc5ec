//! `kleetune init`.

use crate::support::{Project, protection, sample_binary, sample_bitcode, stand_in};

fn init(further: &str) -> String {
    let (bitcode, binary, klee) = (sample_bitcode(), sample_binary(), stand_in());
    format!("init {bitcode:?} {binary:?} --klee {klee:?} {further}")
}

#[test]
fn the_file_that_init_writes_runs_a_trial_and_is_never_written_over() {
    let project = Project::new();
    assert_eq!(project.json(&init(""))["file"], "sample.toml");
    let sandbox = format!("[engine]\nsandbox = {}", serde_json::json!(protection()));
    let edited = project.read("sample.toml").replace("[engine]", &sandbox);
    project.write("sample.toml", &edited);

    let report = project.text("doctor sample.toml");

    assert!(report.contains("the defaults covered"), "{report}");
    project.says(&init(""), 2, "sample.toml exists");
    assert_eq!(project.read("sample.toml"), edited);
}

#[test]
fn the_wrong_files_and_a_bad_name_are_refused() {
    let project = Project::new();
    let (bitcode, binary) = (sample_bitcode(), sample_binary());

    project.says(&format!("init {binary:?} {bitcode:?}"), 2, "bitcode");
    project.says(
        &format!("init {bitcode:?} {:?}", stand_in()),
        2,
        "--coverage",
    );
    project.says(&init("--name 'a b'"), 2, "give --name");
}
