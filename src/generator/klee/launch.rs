//! Starting KLEE in the sandbox, with the files, variables and limits that it needs.

use std::io::{self, PipeReader};
use std::iter::once;
use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::windows::{self, WindowedTrial};
use crate::generator::{Interruption, Surroundings};
use crate::klee::KleeSpec;
use crate::model::ktest::fit_seed;
use crate::replay::{KLEE_CLOCK, KLEE_PREPARED};
use crate::sandbox::{self, Launch, SandboxSpec, Sandboxed};

/// Far above any `assembly.ll`, and the end of a query log or a target that writes for ever.
const LARGEST_FILE_BYTES: u64 = 4 << 30;

/// Tells a KLEE that was moved after its build where its runtime is.
const RUNTIME_VARIABLE: &str = "KLEE_RUNTIME_LIBRARY_PATH";

/// What the bitcode of a launch is.
#[derive(Clone, Copy)]
pub(super) enum BitcodeKind {
    Plain,
    Prepared,
}

/// Starts KLEE, and gives the pipe that it prints to.
pub(super) fn launch(
    klee: &KleeSpec,
    kind: BitcodeKind,
    surroundings: &Surroundings,
) -> Result<(Sandboxed, PipeReader), Interruption> {
    let Surroundings {
        folders, target, ..
    } = surroundings;
    let program = surroundings.named_program();
    let windowed = WindowedTrial::of(klee)?;
    match (&windowed, kind) {
        (Some(_), BitcodeKind::Plain) => windows::write_program(&klee.bitcode, &program)?,
        _ => sandbox::link_program(&klee.bitcode, &program)?,
    }
    match (windowed, &klee.seed) {
        (Some(windowed), _) => windowed.furnish(klee, &folders.working)?,
        (None, Some(seed)) => fs::write(
            seed,
            fit_seed(&fs::read(seed)?, &klee.arguments.program, klee.is_marked()),
        )?,
        (None, None) => {}
    }
    // As in a replay, the world's files give way to the input's.
    sandbox::furnish(&target.world, &folders.working)?;
    for (_, path, text) in klee.arguments.vector_files() {
        fs::write(folders.working.join(path), text)?;
    }

    let mut environment = sandbox::target_environment(&target.world);
    if let Ok(runtime) = env::var(RUNTIME_VARIABLE) {
        environment
            .entry(RUNTIME_VARIABLE.into())
            .or_insert(runtime);
    }
    // A pipe, not /dev/null: a target such as grep behaves differently when nobody listens.
    let (printed, output) = io::pipe()?;
    let launch = Launch {
        command: klee
            .command_line(&program, &folders.tests)
            .into_iter()
            .map(Into::into)
            .collect(),
        readable: readable_paths(
            klee,
            surroundings.sandbox,
            environment.get(RUNTIME_VARIABLE),
        ),
        environment,
        preload: Some(match kind {
            BitcodeKind::Plain => KLEE_CLOCK,
            BitcodeKind::Prepared => KLEE_PREPARED,
        }),
        directory: folders.working.clone(),
        writable: folders.writable.clone(),
        output: output.into(),
    };
    // Solvers recurse deeply.
    let _stack = SoftLimit::set(Resource::Stack, None)?;
    let _file_size = SoftLimit::set(Resource::Fsize, Some(LARGEST_FILE_BYTES))?;
    Ok((sandbox::spawn(surroundings.sandbox, launch)?, printed))
}

/// The inputs, and what a wrapper's arguments and options such as `--link-llvm-lib` name.
fn readable_paths(
    klee: &KleeSpec,
    sandbox: &SandboxSpec,
    runtime: Option<&String>,
) -> Vec<PathBuf> {
    let named = klee
        .command
        .iter()
        .chain(&klee.arguments.options)
        .chain(runtime)
        .map(|word| {
            word.split_once('=')
                .map_or(word.as_str(), |(_, value)| value)
        })
        // A variable may have a list of folders.
        .flat_map(|value| once(value).chain(value.split(':')).dedup())
        .map(Path::new)
        .filter(|path| path.is_absolute())
        .filter(|path| !sandbox.hidden.iter().any(|hidden| path.starts_with(hidden)));
    named
        .chain([klee.bitcode.as_path()])
        .chain(klee.seed.as_deref())
        .map(Path::to_owned)
        .collect()
}

/// A limit of this process, changed for its next child to inherit and put back for the replays.
struct SoftLimit {
    resource: Resource,
    before: Rlimit,
}

impl SoftLimit {
    /// Sets it to `wanted`, or as near as the hard limit allows. `None` is no limit.
    fn set(resource: Resource, wanted: Option<u64>) -> io::Result<Self> {
        let before = getrlimit(resource);
        let current = wanted.into_iter().chain(before.maximum).min();
        setrlimit(resource, Rlimit { current, ..before })?;
        Ok(Self { resource, before })
    }
}

impl Drop for SoftLimit {
    fn drop(&mut self) {
        // The hard limit is unchanged, so the old soft one is still allowed.
        let _ = setrlimit(self.resource, self.before);
    }
}
