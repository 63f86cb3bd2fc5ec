//! Where a campaign stands.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::diagnosis::Diagnosis;
use super::focus::FocusStatus;
use super::mutation::{self, MutationStatus};
use super::{Queries, QueryError, Result};
use crate::analytics::Figures;
use crate::campaign::{Live, RunningTrial};
use crate::coverage::ScopeSummary;
use crate::history::History;
use crate::model::{IterationNumber, Protection};
use crate::settings::{Budget, Opening, ScheduleChange, Settings, Span};
use crate::space::{MutationShare, Space};
use crate::store::{
    Iteration, Provenance, State, StateName, StoreError, StoredCampaign, StoredEdit,
};
use crate::tuner::TunerKind;

/// How many of the latest trials give the pace for the time left.
const PACE_TRIALS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CampaignStatus {
    pub name: String,
    /// The name that stands for it and its fellow repeats in a comparison. Null if it is no repeat.
    #[schema(required)]
    pub series: Option<String>,
    /// Null if it is no clone.
    #[serde(default)]
    #[schema(required)]
    pub provenance: Option<Provenance>,
    pub state: StateName,
    /// Why it is waiting, paused or finished.
    #[schema(required)]
    pub reason: Option<String>,
    /// Why it covers little. Null unless most of the latest trials show one cause.
    #[schema(required)]
    pub diagnosis: Option<Diagnosis>,
    /// Whether it is paused or was stopped, as against having come to its end.
    #[serde(default)]
    #[schema(required)]
    pub resumable: bool,
    #[serde(flatten)]
    pub figures: Figures,
    /// 0 for an import that does not say where its branches are.
    pub total_branches: u32,
    /// The source files that every figure counts. Null if all do.
    #[schema(required)]
    pub scope: Option<ScopeSummary>,
    /// Whether any trial says which branches it covered, as all do but those of some imports.
    pub has_branch_sets: bool,
    /// From the first to the current one.
    pub iterations: Vec<IterationStatus>,
    /// Acc at even steps through the trials.
    pub sparkline: Vec<u32>,
    pub bugs: u32,
    /// How many of the user's examples it has.
    #[serde(default)]
    #[schema(required)]
    pub examples: u32,
    #[serde(default)]
    #[schema(required)]
    pub mutation: MutationStatus,
    /// The edits that wait for the next iteration.
    pub draft_edits: u32,
    /// The places that the space or the draft has in focus.
    pub focus: Vec<FocusStatus>,
    /// On a cluster, the queued trials too.
    pub running: Vec<RunningTrial>,
    /// Seconds of running, less pauses and reviews.
    pub elapsed: f64,
    /// When a review ends by itself.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub review_deadline: Option<Timestamp>,
    /// Null for an import that has no target yet.
    #[schema(required)]
    pub plan: Option<CampaignPlan>,
    /// What kleetune changed when it read the campaign's files.
    pub notices: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CampaignFilter {
    /// Leave out the runs of studies.
    #[serde(default)]
    pub standalone: bool,
    /// A campaign to list all the same.
    pub also: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IterationStatus {
    pub number: IterationNumber,
    /// Of this iteration's trials alone.
    #[serde(flatten)]
    pub figures: Figures,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    /// The campaign's `elapsed` at its start.
    pub started_after: f64,
    /// Whether the user asked for the next iteration.
    pub cut_short: bool,
    /// The edits that made its space.
    pub edits: Vec<StoredEdit>,
}

/// What a campaign runs, and how much of it is left.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CampaignPlan {
    #[schema(value_type = String)]
    pub binary: PathBuf,
    /// Equal for campaigns on one build, whose branches can be compared.
    pub binary_hash: String,
    pub klee: String,
    /// The engines that it runs without, each with the reason.
    #[serde(default)]
    #[schema(required)]
    pub engines_out: BTreeMap<String, String>,
    /// The names of its builds of KLEE. Empty if the campaign file names none.
    #[serde(default)]
    #[schema(required)]
    pub engines: Vec<String>,
    /// Whether the demo plays back what KLEE once wrote, since none is installed.
    pub playback: bool,
    pub protection: Protection,
    pub tuner: TunerKind,
    pub budget: Budget,
    /// The trials that run at once. Null without a daemon.
    #[schema(required)]
    pub workers: Option<u32>,
    pub trials_left: u64,
    /// An estimate of the seconds of running that are left, from the pace of the latest trials.
    pub seconds_left: f64,
    /// Whether, at that pace, a limit on its time comes before the last of those trials.
    #[serde(default)]
    #[schema(required)]
    pub ends_by_time: bool,
    /// The sum of the runs' times, less those that a clone has copied.
    pub cpu_seconds: f64,
    pub priority: i32,
    /// The next few times in which it may run. Empty if it may run at any time, or has finished.
    pub openings: Vec<Opening>,
    /// The zone of its schedule.
    pub time_zone: String,
    /// The entries of its schedule, as `PATCH schedule` takes them.
    #[serde(default)]
    #[schema(required)]
    pub schedule: ScheduleChange,
}

/// What a command can change in a campaign.
#[derive(PartialEq)]
pub struct CampaignStanding {
    state: StateName,
    settings: Option<Settings>,
    iteration: IterationNumber,
    cut_short: bool,
}

impl Queries {
    pub async fn standing(&self, name: &str) -> Result<CampaignStanding> {
        let campaign = self.campaign(name).await?;
        let iteration = self.store().latest_iteration(campaign.id).await?;
        let live = self.tasks.live(campaign.id).await;
        let is_stuck = live.is_some_and(|live| live.unstored_pause.is_some());
        Ok(CampaignStanding {
            state: if is_stuck {
                StateName::Paused
            } else {
                campaign.state.name()
            },
            settings: campaign.setup.map(|setup| setup.settings),
            iteration: iteration.number,
            cut_short: iteration.cut_short,
        })
    }

    pub async fn statuses(&self, filter: CampaignFilter) -> Result<Vec<CampaignStatus>> {
        let mut campaigns = self.store().campaigns().await?;
        if filter.standalone {
            let members = self.store().study_members().await?;
            campaigns
                .retain(|it| !members.contains(&it.id) || filter.also.as_ref() == Some(&it.name));
        }
        self.statuses_of(campaigns).await
    }

    /// Of a study's runs, which may be thousands, it has only those that are under way.
    pub async fn monitored_statuses(&self) -> Result<Vec<CampaignStatus>> {
        let mut campaigns = self.store().campaigns().await?;
        let members = self.store().study_members().await?;
        campaigns.retain(|it| !members.contains(&it.id) || it.state.is_active());
        self.statuses_of(campaigns).await
    }

    async fn statuses_of(&self, campaigns: Vec<StoredCampaign>) -> Result<Vec<CampaignStatus>> {
        let mut statuses = Vec::new();
        for campaign in campaigns {
            match self.status_of(campaign).await {
                Err(QueryError::Store(StoreError::CampaignDeleted)) => {}
                status => statuses.push(status?),
            }
        }
        Ok(statuses)
    }

    pub async fn status(&self, name: &str) -> Result<CampaignStatus> {
        self.status_of(self.campaign(name).await?).await
    }

    async fn status_of(&self, campaign: StoredCampaign) -> Result<CampaignStatus> {
        let history = self.history(&campaign).await?;
        let iterations = self.store().iterations(campaign.id).await?;
        let mut edits = self.store().edits(campaign.id).await?;
        let live = self
            .tasks
            .live(campaign.id)
            .await
            .filter(|live| live.hosted);
        let (state, reason) = state_of(&campaign, live.as_ref());
        let elapsed = live
            .as_ref()
            .map_or(campaign.elapsed, |live| live.clock.seconds());
        let mut focus = Vec::new();
        let drafted = drafted_space(iterations.last(), &edits).unwrap_or_default();
        let share = iterations
            .last()
            .map(|it| it.space.mutation)
            .unwrap_or_default();
        let mutating = live.as_ref().map(|it| it.mutating.clone());
        let advice = mutation::advice(&campaign, &history, [share, drafted.mutation]);
        let mutation = MutationStatus::of(&history, share, mutating.unwrap_or_default(), advice);
        for place in drafted.focus {
            focus.push(self.focus_status(&campaign, &history, place).await?);
        }
        Ok(CampaignStatus {
            series: campaign.series.clone(),
            provenance: campaign.provenance.clone(),
            focus,
            mutation,
            state,
            reason,
            diagnosis: self.diagnosis(campaign.id, &history).await?,
            resumable: state == StateName::Paused || campaign.state == State::STOPPED,
            figures: history.tally.figures(),
            total_branches: history.branches.len() as u32,
            scope: campaign.coverage_scope().summary(),
            has_branch_sets: history
                .trials
                .last()
                .is_none_or(|trial| trial.branches.is_some()),
            plan: iterations
                .last()
                .and_then(|current| self.plan(&campaign, current, &history, elapsed)),
            iterations: iterations
                .into_iter()
                .map(|iteration| IterationStatus {
                    number: iteration.number,
                    figures: history.figures_of(iteration.number),
                    started_at: iteration.started_at,
                    started_after: iteration.started_after,
                    cut_short: iteration.cut_short,
                    edits: edits
                        .extract_if(.., |edit| edit.iteration == iteration.number)
                        .collect(),
                })
                .collect(),
            draft_edits: edits.len() as u32,
            sparkline: history.sparkline(),
            examples: self.store().example_count(campaign.id).await?,
            bugs: self.store().bug_count(campaign.id).await?,
            running: live
                .into_iter()
                .flat_map(|live| live.running)
                .map(Arc::unwrap_or_clone)
                .collect(),
            elapsed,
            review_deadline: campaign.review_deadline(),
            name: campaign.name,
            notices: campaign.notices,
            created_at: campaign.created_at,
        })
    }

    fn plan(
        &self,
        campaign: &StoredCampaign,
        current: &Iteration,
        history: &History,
        elapsed: f64,
    ) -> Option<CampaignPlan> {
        let setup = campaign.setup.as_ref()?;
        let (budget, schedule) = (setup.settings.budget, &setup.settings.schedule);
        let workers = self
            .host
            .workers
            .as_ref()
            .map(|workers| workers.allowed(&setup.settings));

        let quota = u64::from(budget.trials_per_iteration);
        let done = if current.cut_short {
            quota
        } else if current.space.mutation.is_all() {
            // The trials whose time mutation has used.
            let runs = history
                .contributions
                .iter()
                .filter(|it| it.run.iteration == current.number && it.run.mutation.is_some());
            (runs.map(|it| it.run.seconds).sum::<f64>() / budget.trial_time.0.as_secs_f64()) as u64
        } else {
            history.of_iteration(current.number).len() as u64
        };
        let trials_left = match campaign.state {
            State::Finished { .. } => 0,
            _ => {
                quota.saturating_sub(done)
                    + quota * u64::from(budget.iterations.saturating_sub(current.number.0))
            }
        };
        let latest: Vec<f64> = history
            .trials
            .iter()
            .rev()
            .take(PACE_TRIALS)
            .filter_map(|trial| trial.seconds)
            .collect();
        let pace = match latest.len() {
            0 => budget.trial_time.0.as_secs_f64(),
            count => latest.iter().sum::<f64>() / count as f64,
        };
        // With the mutation that comes with each trial.
        let pace = match current.space.mutation {
            MutationShare::Off => pace,
            share if share.is_all() => budget.trial_time.0.as_secs_f64(),
            MutationShare::Fixed(share) => pace / (1.0 - share.get()),
            MutationShare::Auto => {
                pace.max(history.tally.seconds / history.trials.len().max(1) as f64)
            }
        };
        let left = |limit: Option<Span>, used: f64| {
            limit.map_or(f64::INFINITY, |it| (it.0.as_secs_f64() - used).max(0.0))
        };
        let cpu_seconds = campaign.own_cpu_seconds(history.tally.seconds);
        let cores = f64::from(workers.or(budget.workers).unwrap_or(1));
        let by_trials = trials_left as f64 * pace / cores;
        let by_time =
            (left(budget.cpu_time, cpu_seconds) / cores).min(left(budget.total_time, elapsed));
        Some(CampaignPlan {
            binary: setup.settings.target.binary.clone(),
            binary_hash: setup.fingerprint.binary_hash.clone(),
            klee: setup.fingerprint.klees(),
            engines_out: setup.fingerprint.engines_out.clone(),
            engines: setup
                .settings
                .engine
                .builds
                .iter()
                .map(|it| it.name.clone())
                .collect(),
            playback: setup.settings.engine.playback.is_some(),
            protection: setup.fingerprint.protection,
            tuner: TunerKind::of(&setup.settings.tuner),
            budget,
            workers,
            trials_left,
            seconds_left: by_trials.min(by_time),
            ends_by_time: by_time < by_trials,
            cpu_seconds,
            priority: schedule.priority,
            openings: match campaign.state {
                State::Finished { .. } => Vec::new(),
                _ => schedule.upcoming(Timestamp::now()),
            },
            time_zone: schedule.zone_name(),
            schedule: ScheduleChange::making(schedule),
        })
    }
}

fn drafted_space(current: Option<&Iteration>, edits: &[StoredEdit]) -> Option<Space> {
    let current = current?;
    let draft = edits.iter().filter(|edit| edit.iteration > current.number);
    current.space.refined(draft.map(|stored| &stored.edit)).ok()
}

/// The stored state, and what only a daemon knows of it.
fn state_of(campaign: &StoredCampaign, live: Option<&Live>) -> (StateName, Option<String>) {
    match (&campaign.state, live, &campaign.setup) {
        (
            _,
            Some(Live {
                unstored_pause: reason @ Some(_),
                ..
            }),
            _,
        ) => (StateName::Paused, reason.clone()),
        (State::Running, None, _) => (
            StateName::Paused,
            Some("no daemon is running it".to_owned()),
        ),
        (
            State::Running,
            Some(Live {
                hold: Some(hold), ..
            }),
            Some(setup),
        ) => (hold.state(), Some(hold.reason(&setup.settings))),
        (state, ..) => (state.name(), state.reason()),
    }
}
