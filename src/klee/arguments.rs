//! A configuration as words of KLEE's command line.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::window;
use crate::model::WindowPlan;
use crate::model::ktest::KTest;
use crate::space::{
    Configuration, ENGINE, Input, Kind, SEED_FILE, Space, Value, option_of, symbolic_length,
};

/// A configuration as KLEE reads it, less the options that the trial process sets itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KleeArguments {
    /// The words before the bitcode, each `--name=value`.
    pub options: Vec<String>,
    /// The words after it: the target's concrete arguments and `--sym-*` inputs.
    pub program: Vec<String>,
    /// With one, `program` only names the file that has the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowPlan>,
    /// The options that name a file of values, each with the text of that file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub vectors: BTreeMap<String, String>,
}

impl KleeArguments {
    /// The space's fixed options and the configuration's values, with `target_args` as the
    /// target's first arguments.
    pub fn of(space: &Space, configuration: &Configuration, target_args: &[String]) -> Self {
        Self::seeded(space, configuration, target_args, None)
    }

    /// The same for a trial with this seed. Only a test that KLEE made of symbolic inputs alone can
    /// be fitted to the configuration's. With any other, the trial gets the seed's exact shape.
    pub fn seeded(
        space: &Space,
        configuration: &Configuration,
        target_args: &[String],
        seed: Option<&KTest>,
    ) -> Self {
        let window = seed.and_then(|seed| {
            let own = space.window_of(configuration);
            own.or_else(|| space.whole_seed().filter(|_| !seed.is_klees_own()))
        });
        let fixed = space
            .fixed
            .iter()
            .map(|(name, value)| (name.as_str(), value));
        let mut options = Vec::new();
        let mut inputs = Vec::new();
        let mut vectors = BTreeMap::<_, String>::new();
        for (name, value) in fixed.chain(configuration.iter()) {
            let parameter = space.parameter(name);
            if name == ENGINE || parameter.is_some_and(|parameter| parameter.remedy.is_some()) {
                continue;
            }
            if let Some(vector) = parameter.and_then(|it| it.element_of.clone()) {
                vectors
                    .entry(vector)
                    .or_default()
                    .extend([value.to_string(), "\n".to_owned()]);
                continue;
            }
            let kind = parameter.map(|parameter| parameter.kind);
            for item in value.items() {
                match Input::named(name) {
                    Some(input) => inputs.push((input, option_of(name), item)),
                    // The seed is a file in the trial's folder, which the trial process names.
                    None if name == SEED_FILE => {}
                    None => options.push(format!("--{}={}", option_of(name), spell(item, kind))),
                }
            }
        }
        inputs.sort_by_key(|(input, ..)| *input);
        if let Some(choice) = window {
            let items = |kinds: &[Input]| {
                let inputs = inputs.iter().filter(|(input, ..)| kinds.contains(input));
                inputs.map(|(.., item)| item.to_string()).collect_vec()
            };
            let plan = WindowPlan {
                choice,
                options: items(&[Input::Option]),
                fixed: [target_args, &items(&[Input::Arg, Input::ArgAfter])].concat(),
            };
            return Self {
                options,
                program: vec![window::INPUT_PATH.to_owned()],
                window: Some(plan),
                vectors,
            };
        }
        let file_size = inputs
            .iter()
            .find(|(input, ..)| *input == Input::SymFileSize);
        let mut program = target_args.to_vec();
        for (input, option, item) in &inputs {
            match input {
                Input::Arg | Input::ArgAfter => program.push(item.to_string()),
                Input::Option => {
                    for word in item.to_string().split_whitespace() {
                        match symbolic_length(word) {
                            Some(length) => {
                                program.extend(["--sym-arg".to_owned(), length.to_string()]);
                            }
                            None => program.push(word.to_owned()),
                        }
                    }
                }
                Input::EndOfOptions => {
                    program.extend((**item == Value::Bool(true)).then(|| "--".to_owned()));
                }
                Input::SymFileSize
                | Input::SeedPart
                | Input::WindowPosition
                | Input::WindowSize => {}
                Input::SymFileCount => {
                    if let Some((.., size)) = file_size {
                        program.extend([
                            "--sym-files".to_owned(),
                            item.to_string(),
                            size.to_string(),
                        ]);
                    }
                }
                flag if flag.is_flag() => {
                    program.extend((**item == Value::Bool(true)).then(|| format!("--{option}")));
                }
                _ => {
                    program.push(format!("--{option}"));
                    program.extend(item.to_string().split_whitespace().map(str::to_owned));
                }
            }
        }
        Self {
            options,
            program,
            window: None,
            vectors,
        }
    }

    /// Each vector's option, the path of its file from KLEE's working folder, and its text.
    pub fn vector_files(&self) -> impl Iterator<Item = (&str, String, &str)> {
        self.vectors.iter().map(|(option, text)| {
            (
                option.as_str(),
                format!("../vector-{option}"),
                text.as_str(),
            )
        })
    }

    /// The value of one of KLEE's options, which is `true` for a flag without one.
    pub(super) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find_map(|word| {
            let (given, value) = name_and_value(word);
            (given == name).then_some(value)
        })
    }

    pub(super) fn is_on(&self, flag: &str) -> bool {
        self.option(flag)
            .is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    /// How many states reach the target's `main`. Each `--sym-args` forks on its count before that.
    pub(crate) fn states_at_main(&self) -> u64 {
        let counts = self
            .program
            .iter()
            .tuple_windows()
            .filter_map(|(word, least, most)| {
                let is_range = matches!(word.as_str(), "--sym-args" | "-sym-args");
                let spread = most.parse::<u32>().ok()?.checked_sub(least.parse().ok()?)?;
                is_range.then_some(u64::from(spread) + 1)
            });
        counts.fold(1, u64::saturating_mul)
    }
}

/// The parts of a word such as `--name=value`. A flag without a value has `true`.
pub(super) fn name_and_value(word: &str) -> (&str, &str) {
    let (name, value) = word.split_once('=').unwrap_or((word, "true"));
    (name.trim_start_matches('-'), value)
}

/// KLEE's durations take whole numbers with a unit.
fn spell(item: &Value, kind: Option<Kind>) -> String {
    match (item.as_f64(), kind) {
        (Some(seconds), Some(Kind::Duration)) if seconds.fract() == 0.0 => format!("{seconds}s"),
        (Some(seconds), Some(Kind::Duration)) => {
            format!("{}ms", (seconds * 1000.0).round().max(1.0))
        }
        _ => item.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::space::{Domain, Parameter};

    #[test]
    fn options_precede_the_bitcode_and_inputs_follow_it_as_separate_words() {
        let duration =
            |name| Parameter::new(name, Kind::Duration, Domain::Values { values: vec![] });
        let space = Space {
            parameters: vec![duration("batch-time"), duration("seed-time")],
            fixed: [("libc".to_owned(), "uclibc".into())].into(),
            ..Space::default()
        };
        let configuration = serde_json::from_value(json!({
            "batch-time": 5, "seed-time": 0.25, "optimize": false, "search": null, "seed-file": 3,
            "sym-stdout": true, "fd-fail": false, "sym-stdin": 8, "sym-arg": [2, 9], "arg": ["-e", "a b"],
            "sym-files-1": 2, "sym-files-2": 13, "sym-args 0 1": "0 1 10",
            "option": ["-m ?3", "--color=never"], "end-of-options": true,
        }));

        let arguments = KleeArguments::of(&space, &configuration.unwrap(), &["-n".to_owned()]);

        assert_eq!(
            arguments.options,
            [
                "--libc=uclibc",
                "--batch-time=5s",
                "--optimize=false",
                "--seed-time=250ms"
            ]
        );
        assert_eq!(
            arguments.program.join("|"),
            "-n|-e|a b|-m|--sym-arg|3|--color=never|--|--sym-arg|2|--sym-arg|9|--sym-args|0|1|10|--sym-files|2|13|--sym-stdin|8|--sym-stdout"
        );
    }

    #[test]
    fn the_counts_of_several_sym_args_multiply() {
        let states = |program: &str| {
            let program = program.split(' ').map(String::from).collect();
            KleeArguments {
                program,
                ..KleeArguments::default()
            }
            .states_at_main()
        };
        assert_eq!(states("--sym-arg 4 --sym-files 1 8"), 1);
        assert_eq!(states("--sym-args 2 2 4"), 1);
        assert_eq!(states("--sym-args 0 1 10 -sym-args 0 2 2 --sym-stdin 8"), 6);
    }
}
