//! Starting KLEE in the sandbox, with the files, variables and limits that it needs.

use std::io::{self, PipeReader};
use std::path::{Path, PathBuf};
use std::{env, fs};

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, rlim_t, setrlimit};

use crate::generator::Interruption;
use crate::run::{RunFolder, RunSpec};
use crate::sandbox::{self, Launch, Sandboxed};

/// Far above any `assembly.ll`, and the end of a query log or a target that writes for ever.
const LARGEST_FILE_BYTES: rlim_t = 4 << 30;

/// Tells a KLEE that was moved after its build where its runtime is.
const RUNTIME_VARIABLE: &str = "KLEE_RUNTIME_LIBRARY_PATH";

/// Starts `command`, and gives the pipe that it prints to.
pub(super) fn launch(
    command: &[String],
    spec: &RunSpec,
    folder: &RunFolder,
) -> Result<(Sandboxed, PipeReader), Interruption> {
    fs::create_dir_all(folder.work_dir())?;
    sandbox::copy_into(&spec.replay.files, &folder.work_dir())?;

    let mut environment = sandbox::target_environment(&spec.replay.environment);
    if let Ok(runtime) = env::var(RUNTIME_VARIABLE) {
        environment
            .entry(RUNTIME_VARIABLE.into())
            .or_insert(runtime);
    }
    // A pipe, not /dev/null: a target such as grep behaves differently when nobody listens.
    let (printed, output) = io::pipe()?;
    let launch = Launch {
        command: command.iter().map(Into::into).collect(),
        readable: readable_paths(spec, environment.get(RUNTIME_VARIABLE)),
        environment,
        directory: folder.work_dir(),
        writable: folder.klee_dir(),
        output: output.into(),
    };
    // Solvers recurse deeply.
    let _stack = SoftLimit::set(Resource::RLIMIT_STACK, RLIM_INFINITY)?;
    let _file_size = SoftLimit::set(Resource::RLIMIT_FSIZE, LARGEST_FILE_BYTES)?;
    Ok((sandbox::spawn(&spec.sandbox, launch)?, printed))
}

/// The inputs, and what a wrapper's arguments and options such as `--link-llvm-lib` name.
fn readable_paths(spec: &RunSpec, runtime: Option<&String>) -> Vec<PathBuf> {
    let klee = &spec.klee;
    let named = klee
        .command
        .iter()
        .chain(&klee.arguments.options)
        .chain(runtime)
        .map(|word| {
            Path::new(
                word.split_once('=')
                    .map_or(word.as_str(), |(_, value)| value),
            )
        })
        .filter(|path| path.is_absolute())
        .filter(|path| {
            !spec
                .sandbox
                .hidden
                .iter()
                .any(|hidden| path.starts_with(hidden))
        });
    named
        .chain([klee.bitcode.as_path()])
        .chain(klee.seed.as_deref())
        .map(Path::to_owned)
        .collect()
}

/// A limit of this process, changed for its next child to inherit and put back for the replays.
struct SoftLimit {
    resource: Resource,
    soft: rlim_t,
    hard: rlim_t,
}

impl SoftLimit {
    /// Sets it to `wanted`, or as near as the hard limit allows.
    fn set(resource: Resource, wanted: rlim_t) -> io::Result<Self> {
        let (soft, hard) = getrlimit(resource)?;
        setrlimit(resource, wanted.min(hard), hard)?;
        Ok(Self {
            resource,
            soft,
            hard,
        })
    }
}

impl Drop for SoftLimit {
    fn drop(&mut self) {
        // The hard limit is unchanged, so the old soft one is still allowed.
        let _ = setrlimit(self.resource, self.soft, self.hard);
    }
}
