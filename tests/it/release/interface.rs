//! The routes, JSON fields, flags and settings that a release documented.
//!
//! `interface.txt` lists them. To add those of a new release, run these tests with
//! `PIN_RELEASE=path/to/kleetune`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use itertools::Itertools;
use serde_json::Value;

use crate::support::{KLEETUNE, Project, sample_binary, sample_bitcode, stand_in, succeed};

const PINNED: &str = "tests/it/release/interface.txt";

/// A campaign file's tables, each with a way to write a key into it.
const TABLES: [&str; 12] = [
    "?",
    "target.?",
    "engine.?",
    "space.?",
    "space.parameters.search.?",
    "tuner.?",
    "budget.?",
    "review.?",
    "executor.?",
    "schedule.?",
    "schedule.windows = [{ ? }]",
    "notify.?",
];

/// The keys that take one of a few words.
const CHOICES: [&str; 9] = [
    "engine.replay",
    "engine.sandbox",
    "space.preset",
    "space.parameters.search.type",
    "space.parameters.search.scale",
    "tuner.kind",
    "review.mode",
    "review.on_timeout",
    "executor.kind",
];

/// Collects the names that one executable offers, a line for each.
struct Interface<'a> {
    executable: &'a Path,
    project: Project,
    names: BTreeSet<String>,
}

impl<'a> Interface<'a> {
    fn of(executable: &'a Path) -> BTreeSet<String> {
        let mut interface = Self {
            executable,
            project: Project::with_campaign("[budget]\niterations = 1\ntrials_per_iteration = 1"),
            names: BTreeSet::new(),
        };
        interface.add_verb("kleetune");
        interface.add_api();
        interface.add_results_without_a_route();
        interface.add_settings();
        interface.names
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(self.executable);
        command
            .args(shlex::split(words).unwrap())
            .current_dir(self.project.path(""));
        command
            .env("KLEETUNE_DATA_DIR", "data")
            .env("COLUMNS", "1000");
        command
    }

    fn add_verb(&mut self, verb: &str) {
        let words = verb.replace("kleetune", "") + " -h";
        let help = String::from_utf8(succeed(&mut self.command(&words))).unwrap();
        let usage = help
            .lines()
            .find(|line| line.starts_with("Usage:"))
            .unwrap();
        let campaign = if usage.ends_with("<NAME> [COMMAND]") {
            " NAME"
        } else {
            ""
        };
        for section in help.split("\n\n") {
            for line in section
                .lines()
                .skip(1)
                .filter(|_| !section.starts_with("Example"))
            {
                let mut words = line.split_whitespace();
                if section.starts_with("Commands:") {
                    let name = words.next().filter(|name| *name != "help");
                    name.inspect(|name| self.add_verb(&format!("{verb}{campaign} {name}")));
                } else if let Some(flag) = words.take(2).find(|word| word.starts_with("--")) {
                    let values = line.split_once("[possible values: ").map(|it| it.1);
                    for value in values
                        .into_iter()
                        .flat_map(|it| it.trim_end_matches(']').split(", "))
                    {
                        self.names.insert(format!("{verb} {flag} {value}"));
                    }
                    self.names.insert(format!("{verb} {flag}"));
                }
            }
        }
    }

    fn add_api(&mut self) {
        let daemon = self
            .project
            .start_command(self.command("serve --listen 127.0.0.1:0"));
        let (_, document) = daemon.call("GET /api/v1/openapi.json", &Value::Null);
        for (path, operations) in document["paths"].as_object().unwrap() {
            for (method, operation) in operations.as_object().unwrap() {
                let route = format!("{} {path}", method.to_uppercase());
                for parameter in operation["parameters"].as_array().into_iter().flatten() {
                    let name = parameter["name"].as_str().unwrap();
                    self.add_schema(&format!("{route} ?{name}"), &parameter["schema"]);
                }
                let bodies = [
                    ("takes", &operation["requestBody"]),
                    ("gives", &operation["responses"]["200"]),
                ];
                for (way, body) in bodies {
                    for (_, content) in body["content"].as_object().into_iter().flatten() {
                        self.add_schema(&format!("{route} {way}"), &content["schema"]);
                    }
                }
            }
        }
        for (name, schema) in document["components"]["schemas"].as_object().unwrap() {
            self.add_schema(name, schema);
        }
    }

    fn add_schema(&mut self, place: &str, schema: &Value) {
        let each = |key: &str| schema[key].as_array().into_iter().flatten();
        let referred = schema["$ref"].as_str().and_then(|it| it.rsplit('/').next());
        self.names
            .extend(referred.map(|name| format!("{place}: {name}")));
        self.names
            .extend(each("enum").map(|value| format!("{place} = {value}")));
        self.names.insert(place.to_owned());
        for part in each("allOf")
            .chain(each("oneOf"))
            .chain(schema.get("items"))
        {
            self.add_schema(place, part);
        }
        for (field, schema) in schema["properties"].as_object().into_iter().flatten() {
            self.add_schema(&format!("{place}.{field}"), schema);
        }
    }

    fn add_results_without_a_route(&mut self) {
        let (klee, bitcode, binary) = (stand_in(), sample_bitcode(), sample_binary());
        let output_dir = format!("--output-dir={}", self.project.path("out").display());
        succeed(
            Command::new(&klee)
                .args([&output_dir, "--stand-in=bug"])
                .arg(&bitcode),
        );
        succeed(&mut self.command("run c.toml --listen 127.0.0.1:0"));
        for words in [
            format!("measure {binary:?} out --each --sandbox none"),
            format!("init {bitcode:?} {binary:?} --klee {klee:?}"),
            "doctor c.toml".to_owned(),
            "export c --format csv --out c.csv".to_owned(),
            "replay c 1".to_owned(),
        ] {
            let Output { stdout, stderr, .. } =
                self.command(&format!("--json {words}")).output().unwrap();
            let result = serde_json::from_slice(&stdout)
                .unwrap_or_else(|_| panic!("{words}: {}", String::from_utf8_lossy(&stderr)));
            let verb = words.split(' ').next().unwrap();
            self.add_fields(&format!("kleetune {verb} --json "), &result);
        }
    }

    fn add_fields(&mut self, place: &str, value: &Value) {
        for item in value.as_array().into_iter().flatten() {
            self.add_fields(place, item);
        }
        for (field, value) in value.as_object().into_iter().flatten() {
            let place = format!("{place}.{field}");
            self.add_fields(&place, value);
            self.names.insert(place);
        }
    }

    /// The refusal of an unknown key or word lists the known ones.
    fn add_settings(&mut self) {
        let keys = TABLES.map(|table| (table.to_owned(), table.replace('?', "unheard_of = 1")));
        let words = CHOICES.map(|key| (format!("{key} = ?"), format!("{key} = 'unheard_of'")));
        for (pattern, entry) in keys.into_iter().chain(words) {
            let target = "name = 'c'\ntarget.bitcode = 'c.toml'\ntarget.binary = 'c.toml'";
            self.project
                .write("wrong.toml", &format!("{target}\n{entry}"));
            let refusal = self.command("doctor wrong.toml").output().unwrap().stderr;
            let refusal = String::from_utf8(refusal).unwrap();
            let known = refusal
                .split_once("expected")
                .map_or("", |it| it.1)
                .split('`');
            let known = known.skip(1).step_by(2).collect_vec();
            assert!(!known.is_empty(), "{entry}: {refusal}");
            let settings = known
                .iter()
                .map(|name| format!("setting {}", pattern.replace('?', name)));
            self.names.extend(settings);
        }
    }
}

#[test]
fn no_route_field_flag_or_setting_of_a_release_has_gone() {
    let mut pinned: BTreeSet<_> = fs::read_to_string(PINNED)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect();
    if let Some(release) = std::env::var_os("PIN_RELEASE") {
        pinned.extend(Interface::of(release.as_ref()));
        fs::write(PINNED, pinned.iter().join("\n") + "\n").unwrap();
    }

    let today = Interface::of(KLEETUNE.as_ref());

    let gone = pinned.difference(&today).join("\n");
    assert!(
        !pinned.is_empty() && gone.is_empty(),
        "these are gone:\n{gone}"
    );
}
