//! Asks the target for its help, in the sandbox, and makes its options part of a space.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::iter::once;
use std::thread;
use std::time::Duration;

use itertools::Itertools;

use super::help::{self, HelpEntry};
use crate::coverage::{BranchSet, greedy_cover};
use crate::model::TestInput;
use crate::model::ktest::KTest;
use crate::replay::{Replay, ReplayError, ReplaySpec};
use crate::run::measure::measure_tests;
use crate::sandbox::{self, Launch, SandboxError, SandboxSpec};
use crate::settings::{LoadedSpace, Target};
use crate::space::{
    Domain, END_OF_OPTIONS, Kind, Parameter, Repeat, TARGET_OPTION, Value, symbolic_length,
};

const HELP_TIME: Duration = Duration::from_secs(5);
/// An option may make the target wait or loop, and there are hundreds to try.
const OPTION_TIME: Duration = Duration::from_millis(250);
const MOST_HELP_BYTES: u64 = 1 << 20;
const MOST_FURTHER_HELPS: usize = 3;
/// A compiler lists thousands, and no campaign would try them all.
const MOST_OPTIONS: usize = 500;
/// It passes for a number, a name and a pattern.
const ANY_VALUE: &str = "1";
const MOST_OPTIONS_AT_ONCE: u32 = 8;

/// Adds the parameters `option` and `end-of-options`, or a notice that says why not.
pub fn add_target_options(
    loaded: &mut LoadedSpace,
    target: &Target,
    replay: &ReplaySpec,
    sandbox: &SandboxSpec,
) -> Result<(), ReplayError> {
    let ask = |flag: &str| help_of(target, flag, sandbox).map(|text| help::entries(&text));
    let mut entries = ask("--help")?;
    if entries.is_empty() {
        entries = ask("-h")?;
    }
    let further = entries.iter().filter_map(HelpEntry::further_help);
    let further = further
        .filter(|flag| *flag != "--help")
        .take(MOST_FURTHER_HELPS);
    let more: Vec<Vec<HelpEntry>> = further.map(ask).try_collect()?;
    entries.extend(more.into_iter().flatten());

    let options = help::values(&entries).into_iter().take(MOST_OPTIONS);
    let options = most_telling_first(options.collect(), target, replay, sandbox)?;
    if options.is_empty() {
        loaded.notices.push(format!(
            "the target's --help lists no options; to tune them, list them under [space.parameters.{TARGET_OPTION}]"
        ));
        return Ok(());
    }
    loaded.notices.push(format!(
        "the parameter `{TARGET_OPTION}` has the {} options that the target's --help lists",
        options.len()
    ));
    loaded.space.parameters.push(Parameter {
        repeat: Some(Repeat { min: 0, max: MOST_OPTIONS_AT_ONCE }),
        description: "One of the target's own options. ?N is a symbolic value of N bytes, and A a symbolic file.".to_owned(),
        ..Parameter::new(TARGET_OPTION, Kind::Categorical, Domain::Values { values: options })
    });
    if !loaded.origins.contains_key(END_OF_OPTIONS) {
        let values = vec![false.into(), true.into()];
        loaded.space.parameters.push(Parameter {
            default: false.into(),
            description:
                "Puts -- before the symbolic arguments, so that they are operands and not options."
                    .to_owned(),
            ..Parameter::new(END_OF_OPTIONS, Kind::Boolean, Domain::Values { values })
        });
    }
    Ok(())
}

/// Runs the target once with each option, and orders them by the branches that they add to those
/// before. A campaign has time for only so many. Nothing that these runs cover is counted.
fn most_telling_first(
    options: Vec<String>,
    target: &Target,
    replay: &ReplaySpec,
    sandbox: &SandboxSpec,
) -> Result<Vec<Value>, ReplayError> {
    let scratch = tempfile::tempdir().map_err(SandboxError::from)?;
    let (mut tests, mut tested_options) = (Vec::new(), Vec::new());
    let numbered = options.iter().enumerate();
    for ((index, option), operand) in numbered.cartesian_product([None, Some(ANY_VALUE)]) {
        let words = option
            .split(' ')
            .map(|word| symbolic_length(word).map_or(word, |_| ANY_VALUE));
        let words = target
            .args
            .iter()
            .map(String::as_str)
            .chain(words)
            .chain(operand);
        let input = TestInput {
            arguments: words.map(Into::into).collect(),
            ..TestInput::default()
        };
        // An option that no test can carry covers nothing, and comes last.
        let Ok(test) = KTest::encode(&input) else {
            continue;
        };
        let path = scratch.path().join(format!("{}.ktest", tests.len()));
        fs::write(&path, test.to_bytes()).map_err(SandboxError::from)?;
        tests.push(path);
        tested_options.push(index);
    }
    let mut covered = Vec::new();
    let observe = |_: &_, replay: &Replay| {
        covered.push(replay.counters.clone().into_branches());
        false
    };
    let brief = ReplaySpec {
        timeout: replay.timeout.min(OPTION_TIME),
        ..replay.clone()
    };
    measure_tests(
        &brief,
        sandbox,
        &tests,
        scratch.path(),
        BTreeMap::new(),
        observe,
    )?;
    let mut by_option = vec![BranchSet::new(); options.len()];
    for (index, branches) in tested_options.into_iter().zip(&covered) {
        by_option[index] |= branches;
    }
    let order = greedy_cover(&by_option).into_iter().map(|pick| pick.index);
    let order = order.chain(0..options.len()).unique();
    Ok(order.map(|index| options[index].as_str().into()).collect())
}

/// What the target prints, however it ends.
fn help_of(target: &Target, flag: &str, spec: &SandboxSpec) -> Result<String, SandboxError> {
    let scratch = tempfile::tempdir()?;
    let working = scratch.path().join("work");
    sandbox::furnish(&target.world, &working)?;
    let name = target.world.name_of(&target.binary);
    let program = scratch.path().join("bin").join(name);
    sandbox::link_program(&target.binary, &program)?;
    let mut environment = sandbox::target_environment(&target.world);
    // Without this the counters would go into the user's build.
    environment.insert("GCOV_PREFIX".into(), scratch.path().display().to_string());
    let (printed, output) = io::pipe()?;
    let arguments = target.args.iter().map(String::as_str).chain([flag]);
    let launch = Launch {
        command: once(program.into())
            .chain(arguments.map(Into::into))
            .collect(),
        environment,
        preload: None,
        directory: working,
        writable: scratch.path().to_owned(),
        readable: Vec::new(),
        output: output.into(),
    };
    let mut running = sandbox::spawn(spec, launch)?;
    let mut bytes = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| printed.take(MOST_HELP_BYTES).read_to_end(&mut bytes));
        let ended = running.wait_timeout(HELP_TIME);
        drop(running);
        ended
    })?;
    sandbox::remove_folder(scratch.path())?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
