//! Running KLEE on a prepared module, which the first trial that needs it makes.
//!
//! Wherever that cannot be done, KLEE runs on the plain bitcode, with the same result.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::time::Duration;

use super::launch::BitcodeKind::{Plain, Prepared};
use super::module_cache::CacheEntry;
use super::supervise::{SupervisedRun, supervise};
use crate::generator::{Interruption, Surroundings};
use crate::klee::{KleeExit, KleeSpec, KleeStart, module};
use crate::sandbox::{Stopwatch, remove_folder};

/// Why there is no module.
#[derive(Debug, thiserror::Error)]
enum PreparationError {
    #[error("KLEE did not start:\n{0}\n")]
    NoStart(String),
    #[error("KLEE's command adds {0}, which would be applied twice\n")]
    AddedOption(String),
    #[error("KLEE wrote no module\n")]
    NoModule,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Interrupted(#[from] Interruption),
}

/// Runs KLEE to its end. Any preparation counts as a part of its start-up.
pub(super) fn run_klee(
    spec: &KleeSpec,
    surroundings: &Surroundings,
) -> Result<SupervisedRun, Interruption> {
    let began = Stopwatch::start();
    let run = |spec: &KleeSpec, kind| -> Result<_, Interruption> {
        let before = began.elapsed().as_secs_f64();
        let mut run = supervise(spec, kind, surroundings)?;
        run.times.startup += before;
        Ok(run)
    };
    let Some((entry, module)) = prepared_module(spec, surroundings)? else {
        return run(spec, Plain);
    };
    let prepared = run(&on_prepared(spec, module), Prepared)?;
    if prepared.start != KleeStart::Never || !matches!(prepared.exit, KleeExit::ByItself(_)) {
        return Ok(prepared);
    }
    clear_launch(surroundings)?;
    let plain = run(spec, Plain)?;
    // Otherwise the fault was in the options, or the module had just made room for another.
    if plain.start != KleeStart::Never && entry.module().is_some() {
        let _ = entry.refuse(&PreparationError::NoStart(prepared.log.last_lines()).to_string());
    }
    Ok(plain)
}

fn prepared_module(
    spec: &KleeSpec,
    surroundings: &Surroundings,
) -> Result<Option<(CacheEntry, PathBuf)>, Interruption> {
    let entry = |shared| CacheEntry::of(spec, shared, &surroundings.folders).ok();
    let Some(entry) = spec.shared_modules.as_ref().and_then(entry) else {
        return Ok(None);
    };
    if entry.module().is_none() && entry.claim(spec.startup_limit) {
        let prepared = prepare(spec, surroundings, &entry);
        entry.release();
        match prepared {
            Err(PreparationError::Interrupted(interruption)) => return Err(interruption),
            // The disk may have room again for the next trial.
            Ok(()) | Err(PreparationError::Io(_)) => {}
            Err(refusal) => drop(entry.refuse(&refusal.to_string())),
        }
        clear_launch(surroundings)?;
        remove_folder(&settled_text(surroundings))?;
    }
    Ok(entry.module().map(|module| (entry, module)))
}

/// KLEE makes the module, and a second KLEE turns its settled text into bitcode, which loads faster.
fn prepare(
    spec: &KleeSpec,
    surroundings: &Surroundings,
    entry: &CacheEntry,
) -> Result<(), PreparationError> {
    let (output_dir, text) = (&surroundings.folders.tests, settled_text(surroundings));
    let began = Stopwatch::start();
    let start = |spec: KleeSpec, kind| {
        let startup_limit = spec.startup_limit.saturating_sub(began.elapsed());
        let spec = KleeSpec {
            startup_limit,
            ..spec
        };
        let run = supervise(&spec, kind, surroundings)?;
        match run.start {
            KleeStart::Never => Err(PreparationError::NoStart(run.log.last_lines())),
            KleeStart::InTime | KleeStart::TooLate => Ok(()),
        }
    };
    // With no time and no grace, KLEE is killed as soon as it has started.
    let making = KleeSpec {
        arguments: spec.arguments.only_making_module(),
        seed: None,
        time: Duration::ZERO,
        exploring: None,
        grace: Duration::ZERO,
        ..spec.clone()
    };
    let converting = on_prepared(&making, text.clone());

    start(making, Plain)?;
    module::write_settled(output_dir, BufWriter::new(File::create(&text)?))?;
    clear_launch(surroundings)?;
    start(converting, Prepared)?;

    if let Some(option) = module::option_that_prepares_again(output_dir) {
        return Err(PreparationError::AddedOption(option));
    }
    let bitcode = module::written_bitcode(output_dir);
    if !bitcode.is_file() {
        return Err(PreparationError::NoModule);
    }
    Ok(entry.store(&bitcode)?)
}

fn on_prepared(spec: &KleeSpec, module: PathBuf) -> KleeSpec {
    KleeSpec {
        bitcode: module,
        arguments: spec.arguments.on_prepared_module(),
        ..spec.clone()
    }
}

fn settled_text(surroundings: &Surroundings) -> PathBuf {
    surroundings.folders.writable.join("module.ll")
}

/// Makes way for another launch of KLEE.
fn clear_launch(surroundings: &Surroundings) -> io::Result<()> {
    remove_folder(&surroundings.folders.tests)?;
    remove_folder(&surroundings.folders.working)?;
    remove_folder(&surroundings.named_program())
}
