//! What all runs of one search share: their folder, the pruned modules, and the program's graph.

use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use tempfile::NamedTempFile;

use crate::campaign::error::{Obstacle, Result, UnmadeModule};
use crate::campaign::{CampaignError, ReachTarget, Toolchain, ToolchainError};
use crate::coverage::{BranchSet, FunctionFlow};
use crate::executor::JobWorkspace;
use crate::generator::{GeneratorSpec, ReachExploring, ReachSpec, ReachWork};
use crate::klee::{KleeArguments, KleeSpec};
use crate::model::reach::{ReachBounds, ReachGoal, ReachSearch};
use crate::program::bitcode::BitcodeFile;
use crate::program::reach::{ReachModule, ReachStart};
use crate::program::{ProgramGraph, ReversedGraph};
use crate::replay::NativeRoute;
use crate::run::{RunFolder, RunSpec};
use crate::sandbox::remove_folder;

/// Runs are short, and most of their paths end without a test.
const LONGEST_GRACE: Duration = Duration::from_secs(10);

pub(super) struct SearchKit {
    pub target: ReachTarget,
    pub graph: Option<ReversedGraph>,
    folder: PathBuf,
    data_dir: PathBuf,
    from_main: MadeModule,
    pub from_functions: MadeModule,
}

/// Where one fails, a search can still look in the campaign's tests.
type MadeModule = std::result::Result<(ReachModule, PathBuf), UnmadeModule>;

/// One run of KLEE for a goal.
pub(super) struct ExploringOrder {
    pub goal: usize,
    /// Absent for a window.
    pub bounds: Option<ReachBounds>,
    pub arguments: KleeArguments,
    pub seconds: f64,
}

impl SearchKit {
    /// Blocks while LLVM's tools run.
    pub fn make(
        target: ReachTarget,
        search: &ReachSearch,
        workspace: &JobWorkspace,
        data_dir: PathBuf,
    ) -> Result<Self> {
        let folder = workspace.folder.clone();
        // On a cluster's scratch disk, others must not swap a job's files.
        let made = DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder.join("runs"));
        made.map_err(CampaignError::disk(&folder))?;
        let (meter, builds) = (&target.toolchain.meter, &target.settings.target);
        meter
            .save(&folder.join("meter"))
            .map_err(ToolchainError::from)?;
        let flows =
            FunctionFlow::all_in(&builds.binary, meter.table()).map_err(ToolchainError::from)?;
        let code = BitcodeFile::read(&builds.bitcode)
            .ok()
            .and_then(|it| it.code());
        let goals = search.goals.iter().filter(|goal| goal.obstacle.is_none());
        let of_main = goals
            .clone()
            .filter(|_| search.order.from.is_none())
            .collect_vec();
        let inside = goals.filter(|goal| goal.function.is_some()).collect_vec();
        let functions = inside
            .iter()
            .filter_map(|goal| goal.function.clone())
            .unique();
        let functions = ReachStart::Functions(functions.collect());
        Ok(Self {
            from_main: write_module(
                &target,
                folder.join("main.bc"),
                &target.command.start(),
                &of_main,
            ),
            from_functions: write_module(&target, folder.join("functions.bc"), &functions, &inside),
            graph: flows.map(|flows| {
                ReversedGraph::of(ProgramGraph::new(&flows, &code.unwrap_or_default()))
            }),
            target,
            folder,
            data_dir,
        })
    }

    pub fn folder_of(&self, search: &ReachSearch, attempt: u32) -> RunFolder {
        RunFolder::new(
            self.folder
                .join(format!("runs/{}-{attempt}", search.number)),
        )
    }

    /// Clears away the runs of earlier daemons but for these.
    pub fn keep_only(&self, kept: &[RunFolder]) {
        let entries = fs::read_dir(self.folder.join("runs"))
            .into_iter()
            .flatten()
            .flatten();
        for path in entries
            .map(|it| it.path())
            .filter(|it| kept.iter().all(|kept| kept.path() != it))
        {
            if let Err(error) = remove_folder(&path) {
                tracing::warn!("cannot remove {}: {error}", path.display());
            }
        }
    }

    pub fn exploring(
        &self,
        search: &ReachSearch,
        order: ExploringOrder,
        folder: &RunFolder,
        covered: BranchSet,
    ) -> Result<ReachWork> {
        let ReachTarget {
            settings, engine, ..
        } = &self.target;
        let is_inside = matches!(order.bounds, Some(ReachBounds::Pointers(_)));
        let module = if is_inside {
            &self.from_functions
        } else {
            &self.from_main
        };
        let (module, bitcode) = module.as_ref().map_err(|it| Obstacle::from(it.clone()))?;
        let (goal, budget) = (&search.goals[order.goal], settings.budget);
        let time = Duration::from_secs_f64(order.seconds);
        let left = Duration::from_secs_f64(search.seconds_left()).max(time);
        let is_window = order.bounds.is_none();
        let klee = KleeSpec {
            command: engine.klee.command().unwrap_or_default().to_vec(),
            version: engine.klee.build.version.clone(),
            bitcode: bitcode.clone(),
            is_altered: true,
            arguments: order.arguments,
            seed: is_window.then(|| folder.seed_path()),
            time: if is_window {
                budget.trial_time.0.min(left).max(time)
            } else {
                time
            },
            exploring: is_window.then_some(time),
            startup_limit: budget.startup_time.0,
            grace: budget.grace_time.0.min(LONGEST_GRACE),
            memory_bytes: budget.memory.0,
            shared_modules: Toolchain::shared_modules(engine, self.folder.join("modules")),
        };
        Ok(ReachWork::Explore(Box::new(ReachExploring {
            klee,
            plan: module.plan(&goal.route, goal.function.as_deref(), order.bounds),
            layout: is_inside.then(|| module.layout.clone()),
            covered,
        })))
    }

    pub fn run_spec(&self, search: &ReachSearch, work: ReachWork) -> RunSpec {
        let ReachTarget {
            settings,
            toolchain,
            lines,
            ..
        } = &self.target;
        let routes = search
            .goals
            .iter()
            .zip(&search.standings)
            .map(|(goal, standing)| {
                let unfinished = goal
                    .route
                    .iter()
                    .filter(|_| standing.steps < goal.route.len());
                let addresses = unfinished.map(|line| lines.addresses(line).to_vec());
                (NativeRoute(addresses.collect()), standing.steps)
            });
        let reach = ReachSpec {
            routes: routes.collect(),
            work,
        };
        toolchain.run_spec(
            GeneratorSpec::Reach(reach),
            settings,
            &self.folder.join("meter"),
            &self.data_dir,
        )
    }
}

fn write_module(
    target: &ReachTarget,
    path: PathBuf,
    start: &ReachStart,
    goals: &[&ReachGoal],
) -> MadeModule {
    let unmade = |cause: &dyn ToString| UnmadeModule(cause.to_string());
    let (editor, program) = target.bitcode.as_ref().map_err(|it| unmade(it))?;
    if goals.is_empty() {
        return Err(unmade(&"no line needs it"));
    }
    let lines = goals.iter().flat_map(|goal| &goal.route);
    let (module, text, support) =
        ReachModule::make(program, start, lines).map_err(|it| unmade(&it))?;
    let bitcode = editor
        .with_support(text, support)
        .map_err(|it| unmade(&it))?;
    // A job of an earlier daemon may be reading it.
    let written = NamedTempFile::new_in(path.with_file_name("")).and_then(|mut draft| {
        draft.write_all(&bitcode)?;
        Ok(draft.persist(&path)?)
    });
    written.map_err(|it| unmade(&it))?;
    Ok((module, path))
}
