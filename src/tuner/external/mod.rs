//! A user's own tuner, as a program that speaks JSON lines.
//!
//! Whenever the program starts it is told the space and every trial so far, so starting it again
//! is the cure for any fault.

mod process;
mod program;
mod protocol;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use process::{ProtocolFault, TunerProcess};
pub(super) use program::TunerProgram;
use protocol::TunerMessage;
use rand_pcg::Pcg64;
use tokio::sync::Mutex;

use super::definition::{TunerContext, TunerDefinition};
use super::interface::{ProposalRequest, Proposing, Tuner, TunerError};
use crate::coverage::BranchSet;
use crate::model::{FinishedTrial, Proposal, TrialId};
use crate::settings::{SettingsError, Span, TunerEntries};
use crate::space::Space;

/// The faults in a row after which the user has to look.
const MOST_FAULTS: u32 = 3;

/// A tuner that ignores `forbidden` hits one by chance, but not this often in a row.
const MOST_REJECTIONS: u32 = 50;

const DEFAULT_TIMEOUT: Span = Span(Duration::from_mins(1));

impl TunerDefinition for TunerProgram {
    const NAME: &str = "external";
    const KEYS: &[&str] = &["command", "timeout"];
    const HEEDS_FOCUS: bool = true;

    fn read(entries: &TunerEntries<'_>) -> Result<Self, SettingsError> {
        let Some(command) = entries.command("command")? else {
            let place = entries.place_of("kind");
            return Err(place.error(CommandEntryError::Missing));
        };
        Ok(Self {
            command,
            directory: entries.folder(),
            timeout: entries.get("timeout")?.unwrap_or(DEFAULT_TIMEOUT),
        })
    }

    fn build(self, context: &TunerContext<'_>) -> Box<dyn Tuner> {
        let session = TunerSession {
            program: self,
            space: Arc::clone(context.space),
            focus: context.branches.at_any(&context.space.focus),
            seed: context.seed,
            history: Vec::new(),
            idle: None,
        };
        Box::new(ExternalTuner {
            session: Arc::new(Mutex::new(session)),
            news: Vec::new(),
        })
    }

    /// A `timeout` that is left over does no harm.
    fn refuse_entries(entries: &TunerEntries<'_>, _chosen: &str) -> Result<(), SettingsError> {
        entries.get::<Span>("timeout")?;
        if entries.has("command") {
            let place = entries.place_of("command");
            return Err(place.error(CommandEntryError::NotExternal));
        }
        Ok(())
    }

    /// The program may be mended or moved.
    fn continues_as(&self, _newer: &Self) -> bool {
        true
    }
}

#[derive(Debug, thiserror::Error)]
enum CommandEntryError {
    #[error("an external tuner needs a `command`")]
    Missing,
    #[error("a `command` needs kind = \"external\"")]
    NotExternal,
}

/// A fault, with the program that had it and the end of its standard error.
#[derive(Debug, thiserror::Error)]
#[error(
    "the tuner `{command}` {fault}{}{stderr}",
    if stderr.is_empty() { "" } else { "; its standard error ends:\n" }
)]
struct ProgramError {
    command: String,
    fault: ProtocolFault,
    stderr: String,
}

struct ExternalTuner {
    /// Shared with the proposal that is under way.
    session: Arc<Mutex<TunerSession>>,
    /// The trials that the session has not been handed yet.
    news: Vec<Arc<FinishedTrial>>,
}

struct TunerSession {
    program: TunerProgram,
    space: Arc<Space>,
    focus: BranchSet,
    seed: u64,
    history: Vec<Arc<FinishedTrial>>,
    /// Taken out for an exchange, so that one that is abandoned halfway takes the process with it.
    idle: Option<StartedTuner>,
}

struct StartedTuner {
    process: TunerProcess,
    /// How much of the history it has been told, or `None` before it has the space.
    told: Option<usize>,
}

impl Tuner for ExternalTuner {
    fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.news.push(Arc::clone(trial));
    }

    fn propose(&mut self, request: &ProposalRequest<'_>, _rng: &mut Pcg64) -> Proposing {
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

impl TunerSession {
    async fn propose(&mut self, id: TrialId, trial_time: Span) -> Result<Proposal, TunerError> {
        let mut faults = 0;
        loop {
            let mut running = match self.idle.take() {
                Some(running) => running,
                None => {
                    let process = TunerProcess::start(&self.program)
                        .map_err(|fault| self.error(fault, String::new()))?;
                    StartedTuner {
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
            let error = self.error(fault, running.process.end().await);
            faults += 1;
            if faults == MOST_FAULTS {
                return Err(error);
            }
            tracing::warn!("starting it again, since {error}");
        }
    }

    async fn catch_up(&self, running: &mut StartedTuner) -> Result<(), ProtocolFault> {
        if running.told.is_none() {
            running
                .process
                .send(&TunerMessage::space(&self.space, &self.focus, self.seed))
                .await?;
        }
        for trial in &self.history[running.told.unwrap_or(0)..] {
            running.process.send(&TunerMessage::tell(trial)).await?;
        }
        running.told = Some(self.history.len());
        Ok(())
    }

    async fn ask(
        &self,
        running: &mut StartedTuner,
        id: TrialId,
        trial_time: Span,
    ) -> Result<Proposal, ProtocolFault> {
        self.catch_up(running).await?;
        let mut rejections = 0;
        loop {
            running
                .process
                .send(&TunerMessage::Ask { id, trial_time })
                .await?;
            let answer = running.process.receive().await?;
            if answer.id != id {
                let (line, cause) = (
                    format!("id {}", answer.id),
                    format!("the question had id {id}"),
                );
                return Err(ProtocolFault::Noise { line, cause });
            }
            let reason = match answer.into_proposal(&self.space) {
                Ok(proposal) => return Ok(proposal),
                Err(reason) => reason,
            };
            rejections += 1;
            if rejections == MOST_REJECTIONS {
                return Err(ProtocolFault::OutsideSpace(reason));
            }
            running
                .process
                .send(&TunerMessage::Reject {
                    id,
                    reason: &reason.to_string(),
                })
                .await?;
        }
    }

    fn error(&self, fault: ProtocolFault, stderr: String) -> TunerError {
        TunerError::Failed(Box::new(ProgramError {
            command: self.program.command.join(" "),
            fault,
            stderr,
        }))
    }
}
