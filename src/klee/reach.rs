//! How KLEE is run to seek a line, and what its output then proves.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::arguments::name_and_value;
use super::{KleeArguments, KleeOptions, losses, module, output, reports, stats, window};
use crate::model::reach::{Exploration, InputBounds, ReachBounds, ReachHindrance};
use crate::model::{BugReport, Outcome, PathLoss, WindowPlan};
use crate::program::reach::{ReachSignal, ReachStart, WITNESS_KIND};
use crate::space::{SeedPart, Space};

/// The size of an input that the space has and its baseline leaves out.
const USUAL_BYTES: u32 = 4;
const LEAST_ARGUMENTS: u32 = 2;
/// The faults at which a native run ends too.
const FATAL_FAULTS: [&str; 3] = ["abort", "assert", "div"];
/// The external calls by which KLEE's libraries start, read concrete files, and find their tables.
const RUNTIME_CALLS: [&str; 9] = [
    "syscall",
    "getpagesize",
    "ioctl",
    "open",
    "read",
    "close",
    "__ctype_b_loc",
    "__ctype_tolower_loc",
    "__ctype_toupper_loc",
];

/// What a campaign's baseline says of how its target is run. Its limits and heuristics are left out,
/// since they lose paths.
#[derive(Clone, Debug)]
pub struct ReachCommand {
    needed: KleeArguments,
    /// The concrete arguments before the symbolic ones, and those after.
    concrete: [Vec<String>; 2],
    pub inputs: InputBounds,
}

/// How KLEE explores a window.
#[derive(Clone, Copy, Debug)]
pub struct WindowManner {
    pub has_fast_solver: bool,
    /// Whether a path that KLEE saw nothing new on gets a test too.
    pub writes_every_test: bool,
}

impl ReachCommand {
    pub fn of(space: &Space, target_args: &[String]) -> Self {
        let KleeArguments {
            mut options,
            program,
            ..
        } = KleeArguments::of(space, &space.baseline(), target_args);
        options.retain(|word| is_needed(name_and_value(word).0));
        let mut needed = KleeArguments {
            options,
            ..KleeArguments::default()
        };
        // An external `strcmp` would not see symbolic bytes.
        if needed.option("libc").is_none() {
            needed.options.push("--libc=klee".to_owned());
        }
        let (mut inputs, mut concrete) = (InputBounds::default(), [Vec::new(), Vec::new()]);
        let mut words = program.into_iter();
        while let Some(word) = words.next() {
            let mut number = || words.next().and_then(|it| it.parse().ok()).unwrap_or(0);
            let (count, bytes) = match word.as_str() {
                "--sym-arg" => (1, number()),
                "--sym-args" => (number().max(number()), number()),
                other => {
                    match other {
                        "--sym-files" => (inputs.files, inputs.file_bytes) = (number(), number()),
                        "--sym-stdin" => inputs.stdin_bytes = number(),
                        "--max-fail" => _ = number(),
                        "--sym-stdout" | "--save-all-writes" | "--fd-fail" => {}
                        _ => concrete[usize::from(inputs.arguments > 0)].push(word),
                    }
                    continue;
                }
            };
            inputs.arguments += count;
            inputs.argument_bytes = inputs.argument_bytes.max(bytes);
        }
        let at_least = |part, value: &mut u32, least: u32| {
            *value = least.max(*value) * u32::from(space.allows_part(part));
        };
        at_least(SeedPart::Argument, &mut inputs.arguments, LEAST_ARGUMENTS);
        at_least(SeedPart::Argument, &mut inputs.argument_bytes, USUAL_BYTES);
        at_least(SeedPart::File, &mut inputs.files, 1);
        at_least(SeedPart::File, &mut inputs.file_bytes, USUAL_BYTES);
        at_least(SeedPart::Stdin, &mut inputs.stdin_bytes, USUAL_BYTES);
        Self {
            needed,
            concrete,
            inputs,
        }
    }

    /// The function at which the target begins.
    pub fn main(&self) -> &str {
        self.needed.option("entry-point").unwrap_or("main")
    }

    pub fn start(&self) -> ReachStart {
        ReachStart::Main {
            name: self.main().to_owned(),
            has_posix_runtime: self.needed.is_on("posix-runtime"),
        }
    }

    /// For a run that follows every path within the bounds, if `time` is enough.
    pub fn exhausting(
        &self,
        bounds: ReachBounds,
        time: Duration,
        klee: &KleeOptions,
    ) -> KleeArguments {
        let query_limit = format!("max-solver-time={}s", time.as_secs().max(1));
        let mut arguments = self.with(
            &[&query_limit, "only-output-states-covering-new=true"],
            klee,
        );
        let ReachBounds::Inputs(inputs) = bounds else {
            arguments
                .options
                .retain(|word| name_and_value(word).0 != "entry-point");
            return arguments;
        };
        let option = |name: &str, numbers: &[u32], is_given: bool| {
            let words = [name.to_owned()]
                .into_iter()
                .chain(numbers.iter().map(u32::to_string));
            words.filter(|_| is_given).collect_vec()
        };
        arguments.program = [
            self.concrete[0].clone(),
            option(
                "--sym-args",
                &[0, inputs.arguments, inputs.argument_bytes],
                inputs.arguments > 0,
            ),
            self.concrete[1].clone(),
            option(
                "--sym-files",
                &[inputs.files, inputs.file_bytes],
                inputs.files > 0,
            ),
            option("--sym-stdin", &[inputs.stdin_bytes], inputs.stdin_bytes > 0),
        ]
        .concat();
        arguments
    }

    pub fn windowed(
        &self,
        plan: WindowPlan,
        manner: WindowManner,
        klee: &KleeOptions,
    ) -> KleeArguments {
        let own = [
            "search=random-path",
            "use-batching-search=true",
            "max-solver-time=1s",
            "cex-cache-try-all=true",
            "allow-seed-extension=true",
            "allow-seed-truncation=true",
            &format!("use-fast-cex-solver={}", manner.has_fast_solver),
            &format!(
                "only-output-states-covering-new={}",
                !manner.writes_every_test
            ),
        ];
        KleeArguments {
            program: vec![window::INPUT_PATH.to_owned()],
            window: Some(plan),
            ..self.with(&own, klee)
        }
    }

    /// With those of the options that this KLEE has.
    fn with(&self, options: &[&str], klee: &KleeOptions) -> KleeArguments {
        let all = options
            .iter()
            .chain(&["external-calls=all", "disable-verify=true"]);
        let known = all.filter(|word| klee.get(name_and_value(word).0).is_some());
        let mut arguments = self.needed.clone();
        arguments
            .options
            .extend(known.map(|word| format!("--{word}")));
        arguments
    }
}

/// The optimiser may take undefined behaviour for a path that cannot happen.
fn is_needed(option: &str) -> bool {
    let shapes_module = module::PREPARING_ONLY.contains(&option) && !option.starts_with("strip-");
    shapes_module && option != "optimize"
        || option.starts_with("kdalloc")
        || matches!(option, "entry-point" | "runtime-build" | "solver-backend")
}

/// The name of the test that came to the goal, and whether an allocation failed on its way.
pub fn witness_in(reports: &BTreeMap<String, BugReport>) -> Option<(&str, bool)> {
    let witnesses =
        reports
            .iter()
            .filter_map(|(test, report)| match ReachSignal::read(&report.message)? {
                ReachSignal::Arrived {
                    after_failed_allocation,
                } => Some((test.as_str(), after_failed_allocation)),
                ReachSignal::Unexplored(_) => None,
            });
    witnesses.min_by_key(|(_, after_failed_allocation)| *after_failed_allocation)
}

/// All but its witness.
pub fn exploration(
    output_dir: &Path,
    outcome: &Outcome,
    faults: &BTreeMap<String, BugReport>,
) -> Exploration {
    let mut losses = losses::reported_losses(output_dir);
    let mut hindrances = Vec::new();
    match outcome {
        Outcome::Finished | Outcome::KilledAtDeadline | Outcome::ExploredEverything => {}
        Outcome::LostPaths { causes } => losses.extend(causes),
        failure => hindrances.push(ReachHindrance::Failure(failure.to_string())),
    }
    let is_cut_short = matches!(outcome, Outcome::Finished | Outcome::KilledAtDeadline)
        || losses.contains(&PathLoss::SolverTimeouts);
    hindrances.extend(losses.into_iter().map(ReachHindrance::Lost));
    let warnings = output::lines(&output_dir.join("warnings.txt"));
    hindrances.extend(
        warnings
            .filter_map(|it| unexplored_in(&it))
            .unique()
            .map(ReachHindrance::Unexplored),
    );
    hindrances.extend(reports::misuses(output_dir).map(ReachHindrance::Failure));
    let may_go_on = |fault: &&BugReport| {
        let is_fatal = FATAL_FAULTS.contains(&fault.kind.as_str())
            || fault.message.ends_with("null page access");
        !is_fatal && fault.kind != WITNESS_KIND
    };
    hindrances.extend(faults.values().filter(may_go_on).map(|fault| {
        ReachHindrance::Fault {
            place: fault
                .place()
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .to_owned(),
            message: fault.message.clone(),
        }
    }));
    Exploration {
        witness: None,
        is_cut_short,
        hindrances,
        instructions: stats::activity(output_dir, 1).map_or(0, |it| it.covered),
        was_killed: matches!(outcome, Outcome::KilledAtDeadline),
    }
}

fn unexplored_in(warning: &str) -> Option<String> {
    if let Some((_, call)) = warning.split_once("calling external: ") {
        let (function, _) = call.split_once('(')?;
        return (!RUNTIME_CALLS.contains(&function)).then(|| format!("`{function}`"));
    }
    match ReachSignal::read(warning)? {
        ReachSignal::Unexplored(what) => Some(what.to_owned()),
        ReachSignal::Arrived { .. } => None,
    }
}
