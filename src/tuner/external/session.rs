//! All that a tuner's program is to know, and how much of it the running one has heard.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::gaps::{GapSource, ToldGap};
use super::process::{ProtocolFault, TunerProcess};
use super::program::TunerProgram;
use super::protocol::{ToldProposal, TunerMessage};
use crate::coverage::{BranchSet, BranchTable};
use crate::model::{FinishedTrial, Proposal, TestId, TestRecord, TrialId};
use crate::settings::Span;
use crate::space::Space;
use crate::threads::unblock;
use crate::tuner::Corpus;

/// A tuner that ignores `forbidden` hits one by chance, but not this often in a row.
const MOST_REJECTIONS: u32 = 50;

/// A fault, with the program that had it and the end of its standard error.
#[derive(Debug, thiserror::Error)]
#[error(
    "the tuner `{command}` {fault}{}{stderr}",
    if stderr.is_empty() { "" } else { "; its standard error ends:\n" }
)]
pub struct ProgramError {
    command: String,
    fault: ProtocolFault,
    stderr: String,
}

pub struct TunerSession {
    program: TunerProgram,
    space: Arc<Space>,
    branches: Arc<BranchTable>,
    gap_source: GapSource,
    seed: u64,
    pub history: Vec<Arc<FinishedTrial>>,
    /// The tests that can be seeds.
    tests: BTreeMap<TestId, TestRecord>,
    /// With the covered branches that they are for.
    gaps: (BranchSet, Vec<ToldGap>),
    pub rejections: u32,
    /// Taken out for an exchange, so that one that is abandoned halfway takes the process with it.
    idle: Option<StartedTuner>,
}

struct StartedTuner {
    process: TunerProcess,
    /// How much of the history it has been told, or `None` before it has the space.
    told: Option<usize>,
    known_tests: BTreeSet<TestId>,
}

/// What a tuner is asked for one trial.
pub struct Question {
    pub id: TrialId,
    pub trial_time: Span,
    pub unfinished: Vec<ToldProposal>,
}

impl TunerSession {
    pub fn new(
        program: TunerProgram,
        space: Arc<Space>,
        branches: Arc<BranchTable>,
        gap_source: GapSource,
        seed: u64,
    ) -> Self {
        Self {
            program,
            space,
            branches,
            gap_source,
            seed,
            history: Vec::new(),
            tests: BTreeMap::new(),
            gaps: Default::default(),
            rejections: 0,
            idle: None,
        }
    }

    /// Its tests become those of the corpus.
    pub fn follow(&mut self, corpus: &Corpus) {
        let current: HashSet<_> = corpus.tests().iter().map(|test| test.id).collect();
        self.tests.retain(|id, _| current.contains(id));
        for test in corpus.tests() {
            self.tests.entry(test.id).or_insert_with(|| test.clone());
        }
    }

    /// Starts the program if it is not running. After a fault it is not.
    pub async fn ask(&mut self, question: &Question) -> Result<Proposal, ProgramError> {
        let covered = BranchSet::union_of(self.tests.values().map(|test| &test.branches));
        if covered != self.gaps.0 {
            let source = Arc::clone(&self.gap_source);
            self.gaps = unblock(move || (covered.clone(), source(&covered))).await;
        }
        let mut running = match self.idle.take() {
            Some(running) => running,
            None => StartedTuner {
                process: TunerProcess::start(&self.program)
                    .map_err(|fault| self.error(fault, String::new()))?,
                told: None,
                known_tests: BTreeSet::new(),
            },
        };
        match self.exchange(&mut running, question).await {
            Ok(proposal) => {
                self.idle = Some(running);
                Ok(proposal)
            }
            Err(fault) => Err(self.error(fault, running.process.end().await.stderr)),
        }
    }

    /// Sends the running program a message that no version of the protocol has.
    pub async fn send_unknown(&mut self) {
        if let Some(running) = &mut self.idle {
            // The next question shows how it took that.
            let _ = running
                .process
                .send(&TunerMessage::FromALaterVersion { id: "x" })
                .await;
        }
    }

    /// Tells the running program the last results, and says whether it then exited by itself.
    pub async fn close(&mut self) -> bool {
        let Some(mut running) = self.idle.take() else {
            return true;
        };
        // It hears of these trials again when it next starts.
        let _ = self.catch_up(&mut running).await;
        running.process.end().await.is_voluntary
    }

    async fn catch_up(&self, running: &mut StartedTuner) -> Result<(), ProtocolFault> {
        let StartedTuner {
            process,
            told,
            known_tests,
        } = running;
        if told.is_none() {
            process
                .send(&TunerMessage::space(&self.space, &self.branches, self.seed))
                .await?;
        }
        let new = self
            .tests
            .values()
            .filter(|test| !known_tests.contains(&test.id));
        let mut new = new.into_group_map_by(|test| test.trial);
        let trials = &self.history[told.unwrap_or(0)..];
        let tells = trials.iter().map(|trial| {
            TunerMessage::tell(trial, new.remove(&Some(trial.id)).unwrap_or_default())
        });
        let tells = tells.collect_vec();
        // First, since a trial may have had one of them for its seed.
        let added = new
            .into_values()
            .flatten()
            .sorted_by_key(|test| test.id)
            .collect_vec();
        let dropped = known_tests
            .iter()
            .copied()
            .filter(|id| !self.tests.contains_key(id))
            .collect_vec();
        if !added.is_empty() || !dropped.is_empty() {
            process.send(&TunerMessage::tests(added, dropped)).await?;
        }
        for tell in &tells {
            process.send(tell).await?;
        }
        (*told, *known_tests) = (
            Some(self.history.len()),
            self.tests.keys().copied().collect(),
        );
        Ok(())
    }

    async fn exchange(
        &mut self,
        running: &mut StartedTuner,
        question: &Question,
    ) -> Result<Proposal, ProtocolFault> {
        self.catch_up(running).await?;
        let (id, process) = (question.id, &mut running.process);
        let ask = TunerMessage::Ask {
            id,
            trial_time: question.trial_time,
            unfinished: &question.unfinished,
            gaps: &self.gaps.1,
        };
        let limit = self.rejections + MOST_REJECTIONS;
        loop {
            process.send(&ask).await?;
            let answer = process.receive().await?;
            if answer.id != id {
                let (line, cause) = (
                    format!("id {}", answer.id),
                    format!("the question had id {id}"),
                );
                return Err(ProtocolFault::Noise { line, cause });
            }
            let reason =
                match answer.into_proposal(&self.space, |test| self.tests.contains_key(&test)) {
                    Ok(proposal) => return Ok(proposal),
                    Err(reason) => reason,
                };
            self.rejections += 1;
            if self.rejections == limit {
                return Err(ProtocolFault::OutsideSpace(reason));
            }
            let reason = &reason.to_string();
            process.send(&TunerMessage::Reject { id, reason }).await?;
        }
    }

    fn error(&self, fault: ProtocolFault, stderr: String) -> ProgramError {
        ProgramError {
            command: self.program.command.join(" "),
            fault,
            stderr,
        }
    }
}
