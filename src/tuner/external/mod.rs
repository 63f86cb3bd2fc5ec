//! A user's own tuner, as a program that speaks JSON lines.
//!
//! Whenever the program starts it is told the space and every trial so far, so starting it again
//! is the cure for any fault.

mod process;
mod protocol;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use process::{Fault, Process};
use protocol::Message;
use rand_pcg::Pcg64;
use tokio::sync::Mutex;

use super::{Proposal, Proposing, Request, Tuner, TunerError};
use crate::coverage::BranchSet;
use crate::model::{FinishedTrial, TrialId};
use crate::settings::{ExternalTuner, Span};
use crate::space::Space;

/// The faults in a row after which the user has to look.
const MOST_FAULTS: u32 = 3;

/// A tuner that ignores `forbidden` hits one by chance, but not this often in a row.
const MOST_REJECTIONS: u32 = 50;

pub(super) struct External {
    /// Shared with the proposal that is under way.
    session: Arc<Mutex<Session>>,
    /// The trials that the session has not been handed yet.
    news: Vec<Arc<FinishedTrial>>,
}

struct Session {
    settings: ExternalTuner,
    space: Arc<Space>,
    focus: BranchSet,
    seed: u64,
    history: Vec<Arc<FinishedTrial>>,
    /// Taken out for an exchange, so that one that is abandoned halfway takes the process with it.
    idle: Option<Running>,
}

struct Running {
    process: Process,
    /// How much of the history it has been told, or `None` before it has the space.
    told: Option<usize>,
}

impl External {
    pub fn new(settings: ExternalTuner, space: Arc<Space>, focus: BranchSet, seed: u64) -> Self {
        let session = Session {
            settings,
            space,
            focus,
            seed,
            history: Vec::new(),
            idle: None,
        };
        Self {
            session: Arc::new(Mutex::new(session)),
            news: Vec::new(),
        }
    }
}

impl Tuner for External {
    fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.news.push(Arc::clone(trial));
    }

    fn propose(&mut self, request: &Request<'_>, _rng: &mut Pcg64) -> Proposing {
        let (session, news) = (Arc::clone(&self.session), std::mem::take(&mut self.news));
        let (id, trial_time) = (request.id, Span(request.trial_time));
        // Before the future, which may be dropped unpolled. No other proposal is under way.
        session
            .try_lock()
            .expect("one proposal at a time")
            .history
            .extend(news);
        Box::pin(async move { session.lock().await.propose(id, trial_time).await })
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let mut session = self.session.lock().await;
            session.history.extend(self.news);
            if let Some(mut running) = session.idle.take() {
                // It hears of these trials again when it next starts.
                let _ = session.catch_up(&mut running).await;
                running.process.end().await;
            }
        })
    }
}

impl Session {
    async fn propose(&mut self, id: TrialId, trial_time: Span) -> Result<Proposal, TunerError> {
        let mut faults = 0;
        loop {
            let mut running = match self.idle.take() {
                Some(running) => running,
                None => {
                    let process =
                        Process::start(&self.settings).map_err(|fault| self.error(&fault, ""))?;
                    Running {
                        process,
                        told: None,
                    }
                }
            };
            let fault = match self.ask(&mut running, id, trial_time).await {
                Ok(proposal) => {
                    self.idle = Some(running);
                    return Ok(proposal);
                }
                Err(fault) => fault,
            };
            let error = self.error(&fault, &running.process.end().await);
            faults += 1;
            if faults == MOST_FAULTS {
                return Err(error);
            }
            tracing::warn!("starting it again, since {error}");
        }
    }

    async fn catch_up(&self, running: &mut Running) -> Result<(), Fault> {
        if running.told.is_none() {
            running
                .process
                .send(&Message::space(&self.space, &self.focus, self.seed))
                .await?;
        }
        for trial in &self.history[running.told.unwrap_or(0)..] {
            running.process.send(&Message::tell(trial)).await?;
        }
        running.told = Some(self.history.len());
        Ok(())
    }

    async fn ask(
        &self,
        running: &mut Running,
        id: TrialId,
        trial_time: Span,
    ) -> Result<Proposal, Fault> {
        self.catch_up(running).await?;
        let mut rejections = 0;
        loop {
            running
                .process
                .send(&Message::Ask { id, trial_time })
                .await?;
            let answer = running.process.receive().await?;
            if answer.id != id {
                let (line, cause) = (
                    format!("id {}", answer.id),
                    format!("the question had id {id}"),
                );
                return Err(Fault::Noise { line, cause });
            }
            let reason = match answer.into_proposal(&self.space) {
                Ok(proposal) => return Ok(proposal),
                Err(reason) => reason,
            };
            rejections += 1;
            if rejections == MOST_REJECTIONS {
                return Err(Fault::OutsideSpace(reason));
            }
            running
                .process
                .send(&Message::Reject {
                    id,
                    reason: &reason,
                })
                .await?;
        }
    }

    fn error(&self, fault: &Fault, stderr: &str) -> TunerError {
        let stderr = if stderr.is_empty() {
            String::new()
        } else {
            format!("; its standard error ends:\n{stderr}")
        };
        TunerError(format!(
            "the tuner `{}` {fault}{stderr}",
            self.settings.command.join(" ")
        ))
    }
}
