use std::fs;

use serde_json::json;

use super::*;

const HEAD: &str = "name = 'c'\n[target]\nbitcode = 't.bc'\nbinary = 't'\n";

fn load_with(text: impl AsRef<[u8]>, space: &str) -> Result<CampaignFile, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("t.bc", &b""[..]),
        ("t", b""),
        ("space", space.as_bytes()),
        ("c.toml", text.as_ref()),
    ] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let prefix = format!("{}/", folder.path().display());
    CampaignFile::load(&folder.path().join("c.toml"), crate::tuner::read_tuner)
        .map_err(|error| error.to_string().replace(&prefix, ""))
}

fn load(tail: &str) -> Result<CampaignFile, String> {
    load_with(format!("{HEAD}{tail}"), "")
}

#[test]
fn a_name_and_a_target_are_enough() {
    let file = load("").unwrap();
    assert!(file.settings.target.bitcode.is_absolute());
    assert_eq!(file.settings.engine.klee, ["klee"]);
    assert_eq!(file.space.space.fixed["libc"], "uclibc".into());
}

#[test]
fn a_mistake_is_reported_with_its_line_and_cause() {
    let mistakes = [
        (
            "[budget]\ntrial_tme = '2m'",
            "c.toml:6: unknown field `trial_tme`",
        ),
        (
            "[budget]\n\ntrial_time = 'soon'",
            "c.toml:7: \"soon\" is not a time",
        ),
        (
            "[budget]\nworkers = 0",
            "c.toml:6: 0 is not a whole number from 1",
        ),
        (
            "[budget]\nmemory = 4000",
            "c.toml:6: \"4000\" is not an amount of memory",
        ),
        ("[tuner]\nkind = 'best'", "c.toml:6: unknown variant `best`"),
        (
            "[budget]\nworkers\u{a0}= 2",
            "c.toml:6: this line has a no-break space",
        ),
        (
            "[tuner]\nkind = \u{201c}random\u{201d}",
            "c.toml:6: this line has a curly quotation mark",
        ),
        ("```", "c.toml:5: this is Markdown's ``` fence"),
        ("files = ['gone.txt']", "c.toml:5: cannot read gone.txt"),
        (
            "[space]\npreset = 'symetra'\nfile = 'space'",
            "c.toml:7: the space has both",
        ),
        (
            "[space.parameters]\nsym-files = { values = ['0 4'] }",
            "c.toml:6: sym-files takes \"COUNT SIZE\"",
        ),
        (
            "[space.parameters.a]\nrange = [0, 9]\nscale = 'log'",
            "c.toml:5: a has a log range",
        ),
        (
            "[[space.forbid]]\nserach = 'dfs'",
            "c.toml:5: cannot forbid serach=dfs",
        ),
        (
            "[executor]\nkind = 'slurm'\nargs = ['-Mother']",
            "c.toml:7: with -M kleetune could not follow",
        ),
    ];
    for (tail, expected) in mistakes {
        let error = load(tail).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn fixing_one_part_of_a_forbidden_pair_keeps_the_other_forbidden() {
    let space = "parameters.a.values = [1, 2]\nparameters.b.values = [1, 2]\n\
                 parameters.a.default = 1\nparameters.b.default = 1\nforbid = [{ a = 2, b = 2 }]";
    let forbidden = |b| {
        let file = format!("{HEAD}[space]\nfile = 'space'\nfixed.b = {b}");
        let rules = load_with(file, space).unwrap().space.space.forbidden;
        rules.iter().map(ToString::to_string).collect::<Vec<_>>()
    };

    assert_eq!(forbidden(2), ["a=2"]);
    assert_eq!(forbidden(1), [""; 0]);
}

#[test]
fn files_saved_on_windows_read_like_clean_ones() {
    let text = format!("\u{feff}{HEAD}# café\n[budget]\ntrial_time = '2M'\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().skip(1).map(|letter| letter as u8).collect();
    for bytes in [text.into_bytes(), utf16, latin1] {
        assert_eq!(
            load_with(bytes, "")
                .unwrap()
                .settings
                .budget
                .trial_time
                .0
                .as_secs(),
            120
        );
    }
}

#[test]
fn a_value_that_is_not_utf8_is_refused_at_its_line() {
    let latin1 = [HEAD.as_bytes(), b"# caf\xe9\nargs = ['caf\xe9']\n"].concat();
    let utf16_without_mark: Vec<u8> = HEAD.encode_utf16().flat_map(u16::to_le_bytes).collect();

    assert_eq!(
        load_with(latin1, "").unwrap_err(),
        "c.toml:6: this line is not UTF-8; save the file as UTF-8"
    );
    assert_eq!(
        load_with(utf16_without_mark, "").unwrap_err(),
        "c.toml: it is not text; save it as UTF-8"
    );
}

#[test]
fn the_presets_have_their_papers_parameters_each_with_a_description() {
    for (preset, count) in [
        (Preset::Frontier, 22),
        (Preset::Symetra, 61),
        (Preset::Symtuner, 20),
    ] {
        let space = LoadedSpace::preset(preset).space;
        assert_eq!(space.parameters.len(), count);
        assert!(
            space
                .parameters
                .iter()
                .all(|parameter| !parameter.description.is_empty())
        );
        assert_eq!(space.validate(), Ok(()));
    }
}

#[test]
fn a_campaign_can_change_a_preset_in_place() {
    let tail = "[space]\npreset = 'symtuner'\nfixed = { search = 'bfs', disable-inlining = 'unset', max-time = 5 }\n\
                parameters = { libc = { values = ['uclibc', 'klee'] } }";
    let loaded = load(tail).unwrap().space;
    assert_eq!(loaded.space.fixed["search"], "bfs".into());
    assert!(loaded.space.parameter("search").is_none() && loaded.space.parameter("libc").is_some());
    assert!(
        !loaded
            .space
            .names()
            .any(|name| name == "disable-inlining" || name == "max-time")
    );
    assert!(
        loaded.notices[0]
            .ends_with("c.toml:7: kleetune sets --max-time itself, so this entry is ignored")
    );
}

#[test]
fn a_symtuner_space_keeps_its_meaning() {
    let space = r#"{
        "space": {
            "-sym-arg": [[3, 5, 7], 4], "-sym-files 2": [[6, 9], 1], "-sym-stdout": [["on", "off"], 1],
            "-optimize": [["true", "false"], 1], "-seed-file": [[], 1]
        },
        "defaults": { "-posix-runtime": null, "-output-source": "false", "-sym-args 0 1": 6, "-sym-args 1 2": 3 }
    }"#;
    let space = load_with(format!("{HEAD}[space]\nfile = 'space'"), space)
        .unwrap()
        .space
        .space;
    let summaries: Vec<_> = space
        .parameters
        .iter()
        .map(|p| format!("{}: {}", p.name, p.summary()))
        .collect();
    assert_eq!(
        summaries,
        [
            "sym-arg: 3, 5, 7; 1 to 4 times; default [5, 5]",
            "sym-files: 2 6, 2 9; default 2 9",
            "sym-stdout: true, false; default false",
            "optimize: true, false; default unset",
            "seed-file: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, bug; default unset",
        ]
    );
    assert_eq!(
        json!(space.fixed),
        json!({"posix-runtime": true, "output-source": false, "sym-args 0 1": "0 1 6", "sym-args 1 2": "1 2 3"})
    );
}

#[test]
fn a_comment_in_a_symtuner_space_is_named_at_its_line() {
    for (space, line) in [
        ("// mine\n{\"space\": {}}", 1),
        ("{\"space\": {\n  /* none */\n}}", 2),
        ("{\"space\": {\n\"-a\": [[1], 1], // one\n}}", 2),
        ("{\"space\": {}}\n\n# end", 3),
    ] {
        let error = load_with(format!("{HEAD}[space]\nfile = 'space'"), space).unwrap_err();

        assert!(
            error.starts_with(&format!("space:{line}: JSON has no comments")),
            "{error}"
        );
    }
}

#[test]
fn an_unchanged_file_does_not_take_back_a_changed_budget() {
    let old_file = Budget::default();
    let new_file = Budget {
        iterations: 9,
        ..old_file
    };
    let current = Budget {
        workers: Some(7),
        iterations: 4,
        ..old_file
    };
    assert_eq!(
        current.following(&old_file, &new_file),
        Budget {
            workers: Some(7),
            iterations: 9,
            ..old_file
        }
    );
}

mod needs_shared {
    use super::*;

    const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data");

    #[test]
    #[ignore = "needs ../shared/data"]
    fn the_presets_name_the_same_parameters_as_the_papers_own_files() {
        let names = |space: LoadedSpace| {
            space
                .space
                .parameters
                .into_iter()
                .map(|p| p.name)
                .collect::<std::collections::BTreeSet<_>>()
        };
        let theirs = LoadedSpace::read(format!("{DATA}/symtuner/spaces.json").as_ref()).unwrap();
        assert_eq!(names(LoadedSpace::preset(Preset::Symtuner)), names(theirs));

        let text = fs::read_to_string(format!("{DATA}/symetra/parameters.json")).unwrap();
        let theirs: serde_json::Value = serde_json::from_str(&text).unwrap();
        let theirs = theirs["hyperparameters"].as_array().unwrap().iter();
        let theirs = theirs
            .map(|parameter| parameter["name"].as_str().unwrap().to_owned())
            .collect();
        assert_eq!(names(LoadedSpace::preset(Preset::Symetra)), theirs);
    }
}

#[test]
fn the_manuals_files_load_and_show_the_true_defaults() {
    let manual = include_str!("../../docs/campaign-file.md");
    let blocks: Vec<&str> = manual
        .split("```toml")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    let on_sample = |text: &str| {
        text.replace("obj-llvm/src/gcal.bc", "t.bc")
            .replace("obj-gcov/src/gcal", "t")
    };

    let (documented, default) = (
        load_with(on_sample(blocks[0]), "").unwrap(),
        load("").unwrap(),
    );
    assert_eq!(
        Settings {
            target: default.settings.target.clone(),
            ..documented.settings
        },
        default.settings
    );
    assert_eq!(documented.space.space, default.space.space);

    let own_space = load_with(format!("{HEAD}[space]\nfile = 'space'"), blocks[1])
        .unwrap()
        .space
        .space;
    assert_eq!(
        (own_space.parameters.len(), own_space.forbidden.len()),
        (4, 1)
    );
}
