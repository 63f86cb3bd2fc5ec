//! Writes the best configurations as a shell script of KLEE commands.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::Unavailable;
use crate::interchange::Archive;
use crate::interchange::wording::scope_comment;
use crate::klee::KleeArguments;
use crate::klee::window::{self, ENTRY_VERB};
use crate::model::ktest::{KTest, fit_seed};
use crate::model::{FinishedTrial, TestId, TrialId, WindowedInput};
use crate::program::remedies::remedied_file_name;
use crate::settings::{Budget, EngineBuild, Settings, Span, Target};
use crate::space::{SEED_FILE, Space};
use crate::toolchain::{shell_word, shell_words};

/// How many configurations the script has.
const BEST: usize = 10;
/// Each byte of a seed takes four characters.
const MOST_WRITTEN_BYTES: usize = 64 << 10;

/// What a command needs beyond its configuration.
pub struct CommandContext<'a> {
    /// An imported campaign has none, and its script takes the bitcode as its argument.
    pub settings: Option<&'a Settings>,
    /// The `.ktest` files that seeded [`Archive::best_trials`].
    pub seeds: HashMap<TestId, Vec<u8>>,
    /// The command lines that they ran with, where those are stored.
    pub command_lines: HashMap<TrialId, Vec<String>>,
    /// The folder with the copies of the bitcode that remedies have changed.
    pub remedied: PathBuf,
}

impl CommandContext<'_> {
    /// The input of a trial that kept most of its seed concrete.
    pub fn windowed_input(&self, space: &Space, trial: &FinishedTrial) -> Option<WindowedInput> {
        let plan = self.arguments(space, trial).window?;
        let seed = KTest::parse(self.seed_of(trial)?).ok();
        Some(WindowedInput::of_seed(seed.as_ref(), &plan))
    }

    fn arguments(&self, space: &Space, trial: &FinishedTrial) -> KleeArguments {
        let target_args = self.settings.map_or(&[][..], |it| &it.target.args);
        let seed = self.seed_of(trial).and_then(|seed| KTest::parse(seed).ok());
        KleeArguments::seeded(
            &space.with_runtime(),
            &trial.configuration,
            target_args,
            seed.as_ref(),
        )
    }

    fn build_of(&self, trial: &FinishedTrial) -> Option<&EngineBuild> {
        self.settings?
            .engine
            .build(trial.configuration.engine().as_deref())
    }

    fn seed_of(&self, trial: &FinishedTrial) -> Option<&[u8]> {
        self.seeds.get(&trial.seed?.test).map(Vec::as_slice)
    }
}

impl Archive {
    /// The trials that covered most, one for each configuration, the best first.
    pub fn best_trials(&self) -> impl Iterator<Item = &FinishedTrial> {
        self.trials
            .iter()
            .filter(|trial| !trial.failed())
            .sorted_by_key(|trial| Reverse(trial.coverage))
            .unique_by(|trial| &trial.configuration)
            .take(BEST)
    }
}

pub fn commands(archive: &Archive, context: &CommandContext) -> Result<String, Unavailable> {
    if context
        .settings
        .is_some_and(|it| it.outside_command().is_some())
    {
        return Err(Unavailable::Commands);
    }
    let commands = archive.best_trials().map(|trial| {
        let space = archive.spaces().nth(trial.iteration.0 as usize - 1);
        let heading = format!(
            "# Trial {} covered {} branches.\n",
            trial.id, trial.coverage
        );
        heading + &command(space.unwrap_or(&archive.space), trial, context)
    });
    let commands = commands.reduce(|script, next| script + "\n" + &next);
    let mut script = "#!/bin/sh\n\
        # KLEE's commands for the trials that covered most, the best first. The target's calls act on\n\
        # this machine, so run them in a sandbox, from an empty folder.\n\
        \n\
        # Solvers need a deep stack.\n"
        .to_owned();
    script += &preparation(context.settings);
    Ok(script + "\n" + &scope_comment(&archive.scope) + &commands.ok_or(Unavailable::Coverage)?)
}

/// One trial's command, to be pasted into a shell. Its own folder and its seed's file are gone.
pub fn rerun_command(
    space: &Space,
    trial: &FinishedTrial,
    context: &CommandContext,
) -> Option<String> {
    let recorded = context.command_lines.get(&trial.id)?;
    match context.settings {
        Some(settings) if settings.engine.playback.is_some() => None,
        Some(settings) if settings.outside_command().is_some() => None,
        Some(_) => Some(format!(
            "(\ncd \"$(mktemp -d)\" || exit\n{}{})",
            preparation(context.settings),
            command(space, trial, context)
        )),
        None => Some(shell_words(&without_output_dir(recorded))),
    }
}

/// KLEE refuses an output folder that exists, and makes up a name if it is given none.
fn without_output_dir(command: &[String]) -> Vec<&String> {
    let names_it =
        |word: &str| word.starts_with('-') && word.trim_start_matches('-') == "output-dir";
    let mut kept = Vec::new();
    let mut words = command.iter();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, _)) if names_it(option) => {}
            None if names_it(word) => drop(words.next()),
            _ => kept.push(word),
        }
    }
    kept
}

/// What comes once before the commands, in their empty folder.
fn preparation(settings: Option<&Settings>) -> String {
    let mut script = "ulimit -s \"$(ulimit -H -s)\"\n".to_owned();
    match settings {
        Some(settings) => script += &world_set_up(&settings.target),
        None => script += "BITCODE=${1:?give the bitcode of the target as the argument}\n",
    }
    script
}

/// Fills the working folder, and gives the bitcode the target's name, which KLEE takes from its path.
fn world_set_up(target: &Target) -> String {
    let word = |path: &Path| shell_word(&path.to_string_lossy());
    let mut lines = String::new();
    for file in &target.world.files {
        for place in &file.places {
            let copy = Path::new(".").join(place);
            if let Some(folder) = place.parent().filter(|it| *it != Path::new("")) {
                lines += &format!("mkdir -p ./{}\n", word(folder));
            }
            lines += &format!("cp -RLT {} {}\n", word(&file.source), word(&copy));
        }
    }
    let name = word(target.world.name_of(&target.binary).as_ref());
    let bitcode = word(&target.bitcode);
    lines + &format!("BITCODE=$(mktemp -d)/{name}\nln -s {bitcode} \"$BITCODE\"\n")
}

fn command(space: &Space, trial: &FinishedTrial, context: &CommandContext) -> String {
    let command = command_on_bitcode(space, trial, context);
    let (remedies, build) = (
        space.remedies_of(&trial.configuration),
        context.build_of(trial),
    );
    let on_bitcode = |path: &Path, check: &str| {
        let path = shell_word(&path.to_string_lossy());
        format!(
            "(\n{check}BITCODE=$(mktemp -d)/${{BITCODE##*/}}\nln -s {path} \"$BITCODE\"\n{command})\n"
        )
    };
    if remedies.is_empty() {
        return build
            .and_then(|it| it.bitcode.as_ref())
            .map_or(command.clone(), |own| on_bitcode(own, ""));
    }
    let copy = context.remedied.join(remedied_file_name(
        &remedies,
        build.map(|it| it.name.as_str()),
    ));
    let missing = format!(
        "Trial {} cannot run, because the campaign does not have the bitcode with its remedies \
         ({}). It makes that again for its next trial with just these.",
        trial.id,
        remedies.iter().map(|it| it.parameter_name()).join(", ")
    );
    let check = format!(
        "[ -f {} ] || {{ echo {} >&2; exit 1; }}\n",
        shell_word(&copy.to_string_lossy()),
        shell_word(&missing)
    );
    format!(
        "# It ran on the campaign's copy of the bitcode with remedies.\n{}",
        on_bitcode(&copy, &check)
    )
}

fn command_on_bitcode(space: &Space, trial: &FinishedTrial, context: &CommandContext) -> String {
    let (id, settings) = (trial.id, context.settings);
    let KleeArguments {
        mut options,
        mut program,
        window,
        vectors,
    } = context.arguments(space, trial);

    let budget = settings.map_or_else(Budget::default, |settings| settings.budget);
    if max_time(&options).is_none() {
        // The budget may have changed since, and some tuners give each trial a time of its own.
        let its_own = context
            .command_lines
            .get(&id)
            .and_then(|words| max_time(words));
        let budgeted = format!("{}s", budget.trial_time.0.as_secs().max(1));
        options.push(format!("--max-time={}", its_own.unwrap_or(&budgeted)));
    }
    let deadline = deadline(&options, &budget);
    options.push(format!("--output-dir=klee-trial-{id}"));
    let (mut text, mut bitcode) = (String::new(), "\"$BITCODE\"".to_owned());
    for (option, values) in vectors {
        let values = shell_words(&values.lines().collect_vec());
        text += &format!("printf '%s\\n' {values} > {option}-{id}\n");
        options.push(format!("--{option}={option}-{id}"));
    }
    let mut seed_with = |ktest: &[u8]| {
        options.push(format!("--seed-file=seed-{id}.ktest"));
        written(ktest, &format!("seed-{id}.ktest"))
    };
    match (window, context.seed_of(trial)) {
        (Some(plan), seed) => {
            let seed = seed.and_then(|seed| KTest::parse(seed).ok());
            let input = WindowedInput::of_seed(seed.as_ref(), &plan);
            let size: usize = input.input().all_files().map(|it| it.contents.len()).sum();
            if size > MOST_WRITTEN_BYTES {
                return "# Its seed is too large for a script.\n".to_owned();
            }
            text += &window_set_up(&input, id);
            text.extend(
                plan.follows_seed()
                    .then(|| seed_with(&input.to_seed(false).to_bytes())),
            );
            program = vec![format!("window-{id}/input")];
            bitcode = format!("\"window-{id}/bin/${{BITCODE##*/}}\"");
        }
        (None, Some(ktest)) => text += &seed_with(&fit_seed(ktest, &program, None)),
        (None, None)
            if trial.seed.is_some()
                || settings.is_none() && !trial.configuration.get(SEED_FILE).items().is_empty() =>
        {
            text += "# It started from a seed, which the campaign does not have.\n";
        }
        (None, None) => {}
    }

    let klee = match settings {
        Some(Settings { target, engine, .. }) => {
            let variables = target.world.variables.iter();
            let variables = variables.map(|(name, value)| format!("{name}={value}"));
            let env = (!target.world.variables.is_empty()).then(|| "env".to_owned());
            let klee = context
                .build_of(trial)
                .map_or(engine.klee.clone(), EngineBuild::command);
            let words = env.into_iter().chain(variables).chain(klee);
            words.collect()
        }
        None => vec!["klee".to_owned()],
    };
    let before = klee.iter().chain(&options).map(|word| shell_word(word));
    let after = program.iter().map(|word| shell_word(word));
    text + &deadline + " " + &before.chain([bitcode]).chain(after).join(" ") + "\n"
}

/// Writes a windowed input, and the bitcode with the entry that reads it.
fn window_set_up(input: &WindowedInput, id: TrialId) -> String {
    let mut text = format!(
        "mkdir -p window-{id}/bin\nkleetune {ENTRY_VERB} < \"$BITCODE\" > \"window-{id}/bin/${{BITCODE##*/}}\"\n"
    );
    for (name, file) in input.real_files() {
        let path = Path::new(".").join(name);
        let folder = path.parent().unwrap_or(&path).to_string_lossy();
        text += &format!("mkdir -p {}\n", shell_word(&folder));
        text += &written(&file.contents, &path.to_string_lossy());
    }
    text + &written(&window::input_file(input), &format!("window-{id}/input"))
}

fn written(bytes: &[u8], path: &str) -> String {
    let octal = bytes
        .iter()
        .format_with("", |byte, write| write(&format_args!("\\{byte:o}")));
    format!("printf '{octal}' > {}\n", shell_word(path))
}

fn max_time(words: &[String]) -> Option<&str> {
    words
        .iter()
        .find_map(|word| word.strip_prefix("--max-time="))
}

/// The command that ends a KLEE which outlasts its `--max-time`, as one solver query can.
fn deadline(options: &[String], budget: &Budget) -> String {
    let exploring = max_time(options).and_then(|time| time.parse().ok());
    let Span(exploring) = exploring.unwrap_or(budget.trial_time);
    let seconds = |time: Duration| time.as_secs_f64().ceil();
    // Without `--foreground` KLEE would get the signal twice, and drop its remaining tests.
    format!(
        "timeout --foreground -s INT -k {} {}",
        seconds(budget.grace_time.0),
        seconds(budget.startup_time.0 + exploring)
    )
}
