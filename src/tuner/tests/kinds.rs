//! Choosing a tuner in a campaign file. The messages and stored forms are those of the first release.

use std::fs;

use super::*;
use crate::settings::{CampaignFile, SettingsError};

/// The table's first entry is on line 6.
fn load(entries: &str) -> Result<TunerSettings, SettingsError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.toml");
    let head = "name = 'c'\n[target]\nbitcode = 'c.toml'\nbinary = 'c.toml'\n[tuner]\n";
    fs::write(&path, format!("{head}{entries}")).unwrap();
    Ok(CampaignFile::load(&path, read_tuner)?.settings.tuner)
}

#[test]
fn a_tuners_options_are_stored_beside_its_kind() {
    for (entries, stored) in [
        ("", json!({"kind": "frontier"})),
        (
            "kind = 'random'\ngrowing_time = false\ntimeout = '1s'",
            json!({"kind": "random"}),
        ),
        (
            "kind = 'symtuner'",
            json!({"kind": "symtuner", "growing_time": false}),
        ),
    ] {
        let expected = json!({"choice": stored, "seed": 1, "fresh_iterations": false});
        assert_eq!(json!(load(entries).unwrap()), expected);
    }
    let external = json!(
        load("kind = 'external'\ncommand = ['sh', 't']")
            .unwrap()
            .choice
    );
    assert_eq!(external["command"], json!(["sh", "t"]));
    assert_eq!(external["timeout"].as_f64(), Some(60.0));
    assert!(external["directory"].is_string());
}

#[test]
fn a_mistake_under_tuner_is_reported_with_its_line() {
    for (entries, line, cause) in [
        (
            "seed = 2\nkind = 'best'",
            7,
            "unknown variant `best`, expected one of `frontier`, `random`, `symtuner`, `paradyse`, `external`",
        ),
        (
            "seed = 2\nsed = 3",
            7,
            "unknown field `sed`, expected one of `kind`, `seed`, `fresh_iterations`, \
             `growing_time`, `candidates`, `finalists`, `checks`, `command`, `timeout`, `baseline_exploring`",
        ),
        (
            "kind = 'random'\ngrowing_time = true",
            6,
            "`growing_time` is for the tuner symtuner, not random",
        ),
        (
            "kind = 'symtuner'\ngrowing_time = 3",
            7,
            "invalid type: integer `3`, expected a boolean",
        ),
        (
            "kind = 'external'",
            6,
            "an external tuner needs a `command`",
        ),
        (
            "seed = 2\ncommand = 'sh'",
            7,
            "a `command` needs kind = \"external\"",
        ),
        (
            "kind = 'external'\ncommand = []",
            7,
            "a command is a path, or a list of a program and its arguments",
        ),
    ] {
        let error = load(entries).unwrap_err();
        assert_eq!(error.place.line, Some(line), "{entries}");
        assert!(error.to_string().ends_with(cause), "{error}");
    }
}

#[test]
fn only_an_external_tuners_options_may_change_within_a_campaign() {
    let continues = |old, new| can_continue(&load(old).unwrap(), &load(new).unwrap());
    let [symtuner, external] = ["kind = 'symtuner'", "kind = 'external'\ncommand = 'a'"];
    assert!(continues(symtuner, symtuner));
    assert!(continues(external, "kind = 'external'\ncommand = 'b'"));
    assert!(!continues(
        symtuner,
        "kind = 'symtuner'\ngrowing_time = true"
    ));
    assert!(!continues("kind = 'frontier'", "kind = 'random'"));
    assert!(!continues("seed = 1", "seed = 2"));
}

#[test]
fn a_campaign_of_a_tuner_that_this_build_lacks_names_the_tuner() {
    let settings = Simulation::new(TunerChoice::named("annealing"), 1).settings;
    let error = Planner::new(&settings, Arc::default(), &Default::default(), None).err();
    assert!(error.unwrap().to_string().contains("no tuner annealing"));
}
