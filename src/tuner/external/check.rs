//! Taking a tuner's program through all that a campaign can do to it, on made-up trials.

use std::sync::Arc;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Serialize;

use super::gaps::ToldGap;
use super::program::TunerProgram;
use super::protocol::ToldProposal;
use super::session::{ProgramError, Question, TunerSession};
use crate::coverage::{Branch, BranchId, BranchSet};
use crate::model::{
    BranchOrigin, BugId, FinishedTrial, IterationNumber, Outcome, Proposal, TestId, TestRecord,
    TrialId,
};
use crate::settings::Span;
use crate::space::{Combination, Condition, Domain, Edit, Space, Value};
use crate::tuner::Corpus;

const BRANCHES: u32 = 400;
/// Of each stage. So many run at once, too.
const TRIALS: u32 = 8;
const WORKERS: usize = 3;
const TRIAL_TIME: Span = Span(Duration::from_secs(30));

/// How a tuner came through one stage.
#[derive(Debug, Serialize)]
pub struct TunerCheck {
    pub stage: &'static str,
    /// Its answers that the space did not allow.
    pub rejections: u32,
    pub fault: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CheckStage {
    Start,
    Failures,
    OtherTests,
    UnknownMessage,
    Resume,
    SpaceChange,
    Exit,
}

impl CheckStage {
    const ALL: [(Self, &str); 7] = [
        (Self::Start, "the first trials, several at once"),
        (
            Self::Failures,
            "trials that fail, and an import without branches",
        ),
        (Self::OtherTests, "an example that comes and goes"),
        (Self::UnknownMessage, "a message from a later version"),
        (Self::Resume, "a resume, with the whole history"),
        (
            Self::SpaceChange,
            "values removed, a parameter held and a pair forbidden",
        ),
        (Self::Exit, "the end of its input"),
    ];
}

/// Stops at the first stage with a fault, which is never forgiven as a campaign would.
pub async fn check_tuner(program: TunerProgram, space: Space) -> Vec<TunerCheck> {
    let mut campaign = MadeUpCampaign::new(program, space);
    let mut checks = Vec::new();
    for (stage, name) in CheckStage::ALL {
        campaign.session.rejections = 0;
        let fault = match stage {
            CheckStage::Exit => (!campaign.session.close().await)
                .then(|| "it did not exit within five seconds".to_owned()),
            _ => campaign
                .go_through(stage)
                .await
                .err()
                .map(|it| it.to_string()),
        };
        let has_failed = fault.is_some();
        checks.push(TunerCheck {
            stage: name,
            rejections: campaign.session.rejections,
            fault,
        });
        if has_failed {
            break;
        }
    }
    checks
}

struct MadeUpCampaign {
    program: TunerProgram,
    space: Arc<Space>,
    session: TunerSession,
    corpus: Corpus,
    iteration: IterationNumber,
    running: Vec<(TrialId, Proposal)>,
    last: TrialId,
    rng: Pcg64,
}

impl MadeUpCampaign {
    fn new(program: TunerProgram, space: Space) -> Self {
        let space = Arc::new(space);
        Self {
            session: session_on(&program, &space),
            running: vec![(TrialId(1), space.baseline().into())],
            program,
            space,
            corpus: Corpus::default(),
            iteration: IterationNumber(1),
            last: TrialId(1),
            rng: Pcg64::seed_from_u64(1),
        }
    }

    async fn go_through(&mut self, stage: CheckStage) -> Result<(), ProgramError> {
        let before = self.corpus.tests().to_vec();
        match stage {
            CheckStage::OtherTests => self.add_test(None),
            CheckStage::UnknownMessage => self.session.send_unknown().await,
            CheckStage::Resume => self.restart().await,
            CheckStage::SpaceChange => {
                self.space = Arc::new(narrowed(&self.space));
                self.iteration.0 += 1;
                self.restart().await;
            }
            CheckStage::Start | CheckStage::Failures | CheckStage::Exit => {}
        }
        for count in 0..TRIALS {
            if self.running.len() == WORKERS {
                self.finish(stage == CheckStage::Failures);
            }
            if stage == CheckStage::OtherTests && count == TRIALS / 2 {
                self.corpus = Corpus::default();
                before.iter().for_each(|test| self.corpus.add(test.clone()));
            }
            self.session.follow(&self.corpus);
            self.last.0 += 1;
            let question = Question {
                id: self.last,
                trial_time: TRIAL_TIME,
                unfinished: self
                    .running
                    .iter()
                    .map(|(_, it)| ToldProposal::of(it))
                    .collect(),
            };
            let proposal = self.session.ask(&question).await?;
            self.running.push((self.last, proposal));
        }
        Ok(())
    }

    async fn restart(&mut self) {
        self.session.close().await;
        let history = std::mem::take(&mut self.session.history);
        self.session = session_on(&self.program, &self.space);
        self.session.history = history;
    }

    /// Trials do not finish in the order that they began.
    fn finish(&mut self, fails: bool) {
        let (id, proposal) = self
            .running
            .remove(self.rng.random_range(0..self.running.len()));
        let is_import = fails && id.0.is_multiple_of(4);
        let branches = match fails {
            true => BranchSet::new(),
            false => {
                self.add_test(Some(id));
                BranchSet::union_of(self.corpus.tests().last().map(|test| &test.branches))
            }
        };
        let mut trial = FinishedTrial {
            iteration: self.iteration,
            baseline: id == TrialId(1),
            ..FinishedTrial::made_up(id, proposal, branches)
        };
        if is_import {
            (trial.outcome, trial.coverage, trial.branches) = (Outcome::Unknown, 7, None);
            (
                trial.seconds,
                trial.finished_after,
                trial.times,
                trial.solver,
            ) = (None, None, None, None);
        } else if fails {
            let crash = Outcome::Crashed {
                signal: libc::SIGSEGV,
                frames: Vec::new(),
            };
            trial.outcome =
                [crash, Outcome::KilledAtDeadline, Outcome::NoTests][id.0 as usize % 3].clone();
            trial.solver = None;
        }
        self.session.history.push(Arc::new(trial));
    }

    fn add_test(&mut self, trial: Option<TrialId>) {
        let first = self.rng.random_range(0..BRANCHES / 2);
        let id = TestId(trial.map_or(1000, |it| it.0));
        self.corpus.add(TestRecord {
            id,
            trial,
            origin: trial.map_or(BranchOrigin::Examples, |_| BranchOrigin::Klee),
            branches: (0..20).chain(first..first + 30).map(BranchId).collect(),
            bug: id.0.is_multiple_of(5).then_some(BugId(1)),
            found_bug: false,
        });
    }
}

fn session_on(program: &TunerProgram, space: &Arc<Space>) -> TunerSession {
    let branch = |id: u32| Branch {
        file: "made_up.c".into(),
        line: 1 + id / 2,
        function: format!("f{}", id / 20).into(),
        index: id % 2,
    };
    let gaps = |covered: &BranchSet| {
        let last = covered.iter().last().into_iter();
        let gaps = last.map(|last| ToldGap {
            id: BranchId(last.0 + 1),
            behind: 9,
            beside: vec![last],
            option: Vec::new(),
        });
        gaps.collect()
    };
    let table = Arc::new((0..BRANCHES).map(branch).collect());
    TunerSession::new(program.clone(), Arc::clone(space), table, Arc::new(gaps), 1)
}

/// The space with each of some edits that it allows, so that much of the history lies outside it.
fn narrowed(space: &Space) -> Space {
    let listed = space
        .parameters
        .iter()
        .filter_map(|parameter| match &parameter.domain {
            Domain::Values { values } => Some((
                parameter.name.clone(),
                values
                    .iter()
                    .rfind(|it| **it != parameter.default && **it != Value::Unset)?
                    .clone(),
            )),
            Domain::Range { .. } => None,
        });
    let mut listed: Vec<_> = listed.collect();
    let pair = listed.split_off(listed.len().saturating_sub(2));
    let held = listed.pop().map(|(parameter, _)| Edit::Exclude {
        parameter,
        value: None,
    });
    let removals = listed
        .into_iter()
        .take(2)
        .map(|(parameter, value)| Edit::Remove { parameter, value });
    let combination = Combination(
        pair.into_iter()
            .map(|(name, value)| (name, Condition::Is(value)))
            .collect(),
    );
    let edits = removals.chain(held).chain([Edit::Forbid { combination }]);
    edits.fold(space.clone(), |space, edit| {
        space.refined(&[edit]).unwrap_or(space)
    })
}
