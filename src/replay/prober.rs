//! The replayer's way of running probes: through a fork server where it can, and otherwise as replays.

use std::io;
use std::time::{Duration, Instant};

use super::ReplayEnding;
use super::fork_server::{CounterUse, ForkServer};
use super::preload::FORK_SERVER;
use super::probe::{BranchPass, Probe};
use super::stage::Stage;
use crate::coverage::{CounterLayout, CounterReader, HiddenCounters};
use crate::model::TestInput;
use crate::sandbox::{PreloadLibrary, remove_folder};

/// After so many inputs in a row that it could not serve, the server is given up.
const MOST_FAILURES: u32 = 20;

/// Why every probe is a replay.
#[derive(Debug, thiserror::Error)]
enum NoForkServer {
    #[error(transparent)]
    Counters(#[from] HiddenCounters),
    #[error("the target's variables set LD_PRELOAD")]
    Preloaded,
    #[error("the binary does not run under a fork server")]
    Failing,
}

pub(super) struct Prober<'a> {
    stage: &'a Stage<'a>,
    forking: Result<Forking<'a>, NoForkServer>,
}

struct Forking<'a> {
    layout: CounterLayout,
    library: PreloadLibrary,
    server: Option<ForkServer>,
    /// Known once a run has written its counters.
    reader: Option<CounterReader<'a>>,
    failures: u32,
}

impl<'a> Prober<'a> {
    pub fn new(stage: &'a Stage<'a>) -> io::Result<Self> {
        let library = PreloadLibrary::holding(FORK_SERVER)?;
        let forking = layout_of(stage).map(|layout| Forking {
            layout,
            library,
            server: None,
            reader: None,
            failures: 0,
        });
        Ok(Self { stage, forking })
    }

    pub fn probe(&mut self, input: &TestInput, limit: Duration) -> io::Result<Probe> {
        let began = Instant::now();
        let forked = self.fork(input, limit);
        let (ending, passes) = match forked {
            Some(seen) => seen,
            None => self.replay(input, limit)?,
        };
        Ok(Probe {
            ending,
            passes,
            time: began.elapsed(),
            slowness: self.forking.as_ref().err().map(ToString::to_string),
        })
    }

    fn fork(
        &mut self,
        input: &TestInput,
        limit: Duration,
    ) -> Option<(ReplayEnding, Vec<BranchPass>)> {
        let forking = self.forking.as_mut().ok()?;
        if !ForkServer::takes(input) {
            return None;
        }
        let seen = forking.probe(self.stage, input, limit).ok().flatten();
        forking.failures = if seen.is_some() {
            0
        } else {
            forking.failures + 1
        };
        if forking.failures >= MOST_FAILURES {
            self.forking = Err(NoForkServer::Failing);
        }
        seen
    }

    fn replay(
        &mut self,
        input: &TestInput,
        limit: Duration,
    ) -> io::Result<(ReplayEnding, Vec<BranchPass>)> {
        // A replay ends by killing all that is below this process.
        if let Ok(forking) = &mut self.forking {
            forking.server = None;
            remove_folder(&self.stage.counters)?;
        }
        let run = self
            .stage
            .run_directly(input, self.stage.target.clone(), limit)?;
        let branches = self.stage.collect()?.into_branches();
        Ok((
            run.ending,
            branches.iter().map(|it| BranchPass::new(it, 1)).collect(),
        ))
    }
}

fn layout_of(stage: &Stage) -> Result<CounterLayout, NoForkServer> {
    if stage.meter.needs_gcov() {
        return Err(HiddenCounters::Format.into());
    }
    if stage.target.world.variables.contains_key("LD_PRELOAD") {
        return Err(NoForkServer::Preloaded);
    }
    Ok(CounterLayout::of(&stage.target.binary)?)
}

impl<'a> Forking<'a> {
    /// `None` while the counters are not yet known.
    fn probe(
        &mut self,
        stage: &'a Stage,
        input: &TestInput,
        limit: Duration,
    ) -> io::Result<Option<(ReplayEnding, Vec<BranchPass>)>> {
        if self.reader.is_none() {
            remove_folder(&stage.counters)?;
            self.run(stage, input, limit, CounterUse::Number)?;
            self.reader = stage.meter.reader(&self.layout, &stage.counters);
        }
        if self.reader.is_none() {
            return Ok(None);
        }
        self.run(stage, input, limit, CounterUse::Report).map(Some)
    }

    fn run(
        &mut self,
        stage: &Stage,
        input: &TestInput,
        limit: Duration,
        counters: CounterUse,
    ) -> io::Result<(ReplayEnding, Vec<BranchPass>)> {
        let mut server = match self.server.take() {
            Some(server) => server,
            None => {
                let mut target = stage.target.clone();
                stage.name_harness_file(&mut target);
                ForkServer::start(&target, &self.library, &self.layout, &stage.private)?
            }
        };
        stage.set(input)?;
        let run = server.run(input, limit, counters, &stage.runner)?;
        let mut passes = Vec::new();
        if let (Some(reader), ReplayEnding::Exited(_)) = (&mut self.reader, &run.ending) {
            reader.read(server.counts(), |branch, count| {
                passes.push(BranchPass::new(branch, count));
            });
        }
        self.server = Some(server).filter(|_| !run.has_survivors);
        Ok((run.ending, passes))
    }
}
