//! Whether a KLEE that ran out of states had followed every path.
//!
//! This reads KLEE's files and not its log, which `--warnings-only-to-file` leaves incomplete.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::reports::LIMITATIONS;
use super::stats::{self, FinalCounts};
use super::{KleeArguments, output};
use crate::model::{Outcome, PathLoss};

/// KLEE's words from 2.0 on, in a warning, an error or the `.early` file beside a test.
const MESSAGES: [(&str, PathLoss); 17] = [
    ("max-forks reached", PathLoss::MaxForks),
    ("max-depth exceeded", PathLoss::MaxDepth),
    ("MaxStatic*Pct limit reached", PathLoss::MaxStaticPct),
    ("memory cap exceeded", PathLoss::MaxMemory),
    ("over memory cap", PathLoss::MaxMemory),
    ("Maximum stack size reached", PathLoss::MaxStackFrames),
    ("Query timed out", PathLoss::SolverTimeouts),
    ("max-instruction-time exceeded", PathLoss::SolverTimeouts),
    ("failed external call", PathLoss::FailedExternalCalls),
    ("external call with", PathLoss::FailedExternalCalls),
    ("external calls disallowed", PathLoss::FailedExternalCalls),
    ("external modified read-only", PathLoss::FailedExternalCalls),
    ("silently concretizing", PathLoss::ConcretizedValues),
    ("concretized symbolic size", PathLoss::ConcretizedValues),
    ("ran out of inputs during seeding", PathLoss::UnfitSeed),
    ("replace size mismatch", PathLoss::UnfitSeed),
    ("skipping fork (fork disabled", PathLoss::ForkingDisabled),
];

const STATIC_LIMITS: [&str; 4] = [
    "max-static-fork-pct",
    "max-static-solve-pct",
    "max-static-cpfork-pct",
    "max-static-cpsolve-pct",
];

/// The outcome of a KLEE that wrote tests and ended in order, without saying that it was halting.
pub fn outcome_without_halt(output_dir: &Path) -> Outcome {
    let counts = stats::final_counts(output_dir).unwrap_or_default();
    // With `--dump-states-on-halt=false`, a limit such as `--max-tests` halts it without a word.
    if counts.states_left > 0 {
        return Outcome::Finished;
    }
    let mut losses = reported_losses(output_dir);
    let arguments = output::arguments(output_dir);
    losses.extend(silent_losses(&arguments, &counts, &losses));
    if losses.is_empty() {
        Outcome::ExploredEverything
    } else {
        let causes = losses.into_iter().collect();
        Outcome::LostPaths { causes }
    }
}

pub(super) fn reported_losses(output_dir: &Path) -> BTreeSet<PathLoss> {
    let messages = ["warnings.txt", "messages.txt"]
        .into_iter()
        .flat_map(|name| output::lines(&output_dir.join(name)))
        .filter_map(|line| loss_in(&line));
    let reports = output::file_names(output_dir).filter_map(|name| {
        let is_limitation = name
            .rsplit('.')
            .next_tuple()
            .is_some_and(|(end, kind)| end == "err" && LIMITATIONS.contains(&kind));
        if !is_limitation && !name.ends_with(".early") {
            return None;
        }
        let message = output::lines(&output_dir.join(name)).next()?;
        loss_in(&message).or(is_limitation.then_some(PathLoss::UnsupportedCode))
    });
    messages.chain(reports).collect()
}

fn loss_in(message: &str) -> Option<PathLoss> {
    let known = MESSAGES.iter().find(|(words, _)| message.contains(words));
    known.map(|&(_, loss)| loss)
}

/// The losses that leave no message. A limit whose effect cannot be seen counts if it was set.
fn silent_losses(
    arguments: &KleeArguments,
    counts: &FinalCounts,
    reported: &BTreeSet<PathLoss>,
) -> Vec<PathLoss> {
    let number = |name: &str| arguments.option(name)?.parse::<f64>().ok();
    let (max_depth, max_static_pct) = match counts.ended_early {
        // Of the limits that end a state early, only `max-depth` gives no warning.
        Some(ended_early) => {
            let others = [PathLoss::MaxMemory, PathLoss::MaxStackFrames];
            let is_explained = others.iter().any(|loss| reported.contains(loss));
            (ended_early > 0 && !is_explained, false)
        }
        None => (
            arguments.is_on("only-output-states-covering-new") && number("max-depth") > Some(0.0),
            STATIC_LIMITS
                .into_iter()
                .filter_map(number)
                .any(|share| share < 1.0),
        ),
    };
    let only_seeds =
        arguments.is_on("only-replay-seeds") && arguments.option("seed-file").is_some();
    [
        (max_depth, PathLoss::MaxDepth),
        (max_static_pct, PathLoss::MaxStaticPct),
        (only_seeds, PathLoss::OnlyReplaySeeds),
    ]
    .into_iter()
    .filter_map(|(applies, loss)| applies.then_some(loss))
    .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[track_caller]
    fn check(files: &[(&str, &str)], expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        assert_eq!(outcome_without_halt(folder.path()).to_string(), expected);
    }

    #[test]
    fn faults_of_the_target_and_calls_that_succeed_lose_no_path() {
        check(
            &[
                (
                    "warnings.txt",
                    "KLEE: WARNING ONCE: calling external: getpid()\n",
                ),
                ("messages.txt", "KLEE: ERROR: a.c:3: divide by zero\n"),
                ("test000001.div.err", "Error: divide by zero\n"),
            ],
            "explored everything",
        );
    }

    #[test]
    fn every_cause_is_named_once() {
        let killing = "KLEE: WARNING: killing 9 states (over memory cap: 2101MB)\n";
        check(
            &[
                ("warnings.txt", &killing.repeat(2)),
                ("test000001.early", "Query timed out (fork).\n"),
                (
                    "test000002.exec.err",
                    "Error: inline assembly is unsupported\n",
                ),
            ],
            "lost paths to max-memory, solver time-outs, code that KLEE cannot run",
        );
    }

    #[test]
    fn limits_that_klee_2_applies_in_silence_count_if_they_were_set() {
        for (options, expected) in [
            ("-max-static-fork-pct=0.1", "lost paths to max-static-*-pct"),
            ("-max-static-fork-pct=1 -max-depth=9", "explored everything"),
            (
                "--max-depth=9 --only-output-states-covering-new",
                "lost paths to max-depth",
            ),
            (
                "--seed-file=a.ktest --only-replay-seeds=true",
                "lost paths to only-replay-seeds",
            ),
        ] {
            let info = format!("klee {options} a.bc --max-static-solve-pct=0\nPID: 2\n");
            check(&[("info", &info)], expected);
        }
    }
}
