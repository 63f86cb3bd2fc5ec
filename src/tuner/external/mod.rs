//! A user's own tuner, as a program that speaks JSON lines.
//!
//! Whenever the program starts it is told the space and every trial so far, so starting it again
//! is the cure for any fault.

mod check;
mod gaps;
mod process;
mod program;
mod protocol;
mod session;

use std::sync::Arc;
use std::time::Duration;

pub use check::{TunerCheck, check_tuner};
use futures_util::future::BoxFuture;
pub use program::TunerProgram;
use protocol::ToldProposal;
use rand_pcg::Pcg64;
use session::{Question, TunerSession};
use tokio::sync::Mutex;

use super::Corpus;
use super::definition::{TunerContext, TunerDefinition};
use super::interface::{ProposalRequest, Proposing, Tuner, TunerError};
use crate::model::FinishedTrial;
use crate::settings::{SettingsError, Span, TunerEntries};

/// The faults in a row after which the user has to look.
const MOST_FAULTS: u32 = 3;

impl TunerDefinition for TunerProgram {
    const NAME: &str = "external";
    const KEYS: &[&str] = &["command", "timeout", "baseline_exploring"];
    const HEEDS_FOCUS: bool = true;

    fn read(entries: &TunerEntries<'_>) -> Result<Self, SettingsError> {
        let Some(command) = entries.command("command")? else {
            let place = entries.place_of("kind");
            return Err(place.error(CommandEntryError::Missing));
        };
        Ok(Self {
            command,
            directory: entries.folder(),
            timeout: entries.get("timeout")?.unwrap_or(Self::USUAL_TIMEOUT),
            baseline_exploring: entries.get("baseline_exploring")?,
        })
    }

    fn build(self, context: &TunerContext<'_>) -> Box<dyn Tuner> {
        let (space, branches) = (Arc::clone(context.space), Arc::clone(context.branches));
        let gaps = match context.target {
            Some(target) => gaps::gaps_of(
                target.binary.clone(),
                target.bitcode.clone(),
                Arc::clone(&branches),
            ),
            None => Arc::new(|_: &_| Vec::new()),
        };
        let baseline_exploring = self.baseline_exploring;
        Box::new(ExternalTuner {
            session: Arc::new(Mutex::new(TunerSession::new(
                self,
                space,
                branches,
                gaps,
                context.seed,
            ))),
            news: Vec::new(),
            baseline_exploring,
        })
    }

    /// Times that are left over do no harm.
    fn refuse_entries(entries: &TunerEntries<'_>, _chosen: &str) -> Result<(), SettingsError> {
        entries.get::<Span>("timeout")?;
        entries.get::<Span>("baseline_exploring")?;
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

struct ExternalTuner {
    /// Shared with the proposal that is under way.
    session: Arc<Mutex<TunerSession>>,
    /// The trials that the session has not been handed yet.
    news: Vec<Arc<FinishedTrial>>,
    baseline_exploring: Option<Span>,
}

impl ExternalTuner {
    /// Before any future, which may be dropped unpolled.
    fn hand_over(&mut self, corpus: &Corpus) {
        let mut session = self.session.try_lock().expect("no proposal is under way");
        session.history.append(&mut self.news);
        session.follow(corpus);
    }
}

impl Tuner for ExternalTuner {
    fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.news.push(Arc::clone(trial));
    }

    fn propose(&mut self, request: &ProposalRequest<'_>, _rng: &mut Pcg64) -> Proposing {
        self.hand_over(request.corpus);
        let session = Arc::clone(&self.session);
        let question = Question {
            id: request.id,
            trial_time: Span(request.trial_time),
            unfinished: request
                .unfinished
                .iter()
                .copied()
                .map(ToldProposal::of)
                .collect(),
        };
        Box::pin(async move {
            let mut session = session.lock().await;
            for _ in 1..MOST_FAULTS {
                match session.ask(&question).await {
                    Ok(proposal) => return Ok(proposal),
                    Err(error) => tracing::warn!("starting it again, since {error}"),
                }
            }
            session
                .ask(&question)
                .await
                .map_err(|error| TunerError::Failed(error.into()))
        })
    }

    fn baseline_exploring(&self, trial_time: Duration) -> Option<Duration> {
        self.baseline_exploring.map(|time| time.0.min(trial_time))
    }

    fn close(mut self: Box<Self>, corpus: &Corpus) -> BoxFuture<'static, ()> {
        self.hand_over(corpus);
        Box::pin(async move { _ = self.session.lock().await.close().await })
    }
}
