//! What came of running a draft beside a control.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, QueryError, Result, Scope};
use crate::analytics::difference::{AccDifference, AccInterval, FEWEST_REPEATS};
use crate::analytics::progress::ProgressByTime;
use crate::analytics::stats::Moments;
use crate::model::{AccByOrigin, BranchOrigin};
use crate::store::{
    ExperimentNumber, ExperimentPlan, ExperimentSide, State, StoredCampaign, StoredExperiment,
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExperimentReport {
    pub campaign: String,
    pub number: ExperimentNumber,
    #[serde(flatten)]
    pub plan: ExperimentPlan,
    pub verdict: ExperimentVerdict,
    /// The verdict in plain sentences, with the difference and its uncertainty.
    pub summary: String,
    /// The seconds that every run has had. What a run found later does not count.
    pub at: f64,
    /// The control's Acc when it began.
    pub start_acc: u32,
    pub draft: SideReport,
    pub control: SideReport,
    /// Null if all of a side's runs have been deleted.
    #[schema(required)]
    pub difference: Option<AccDifference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExperimentVerdict {
    /// Looking early and often would find a difference where there is none, so there is no verdict yet.
    Running,
    /// A run is paused or was stopped.
    Interrupted,
    /// A run was deleted, or changed before its time was up.
    Spoiled,
    /// One side finished no trial in the time.
    TooShort,
    TooFewRepeats,
    /// The interval holds 0.
    Unclear,
    Better,
    Worse,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SideReport {
    pub runs: Vec<ExperimentRun>,
    pub mean_acc: f64,
    /// That, less `start_acc`.
    pub mean_gain: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExperimentRun {
    pub campaign: String,
    pub acc: u32,
    pub acc_by_origin: AccByOrigin,
    /// In its own time, or in the tests that it began with.
    pub had_mutation: bool,
    /// Its own, without the copied ones.
    pub trials: u32,
    pub n_failed: u32,
    /// All that its tests show by now, the copied ones too.
    pub bugs: u32,
}

impl Queries {
    /// Oldest first.
    pub async fn experiments(&self, name: &str) -> Result<Vec<ExperimentReport>> {
        let campaign = self.campaign(name).await?;
        let mut reports = Vec::new();
        for experiment in self.store().experiments(campaign.id).await? {
            reports.push(self.report_on(&campaign, experiment).await?);
        }
        Ok(reports)
    }

    pub async fn experiment(
        &self,
        name: &str,
        number: ExperimentNumber,
    ) -> Result<ExperimentReport> {
        let campaign = self.campaign(name).await?;
        let experiment = self.stored_experiment(&campaign, number).await?;
        self.report_on(&campaign, experiment).await
    }

    pub async fn stored_experiment(
        &self,
        campaign: &StoredCampaign,
        number: ExperimentNumber,
    ) -> Result<StoredExperiment> {
        let mut experiments = self.store().experiments(campaign.id).await?.into_iter();
        let missing = || QueryError::NoExperiment {
            campaign: campaign.name.clone(),
            number,
        };
        experiments
            .find(|it| it.number == number)
            .ok_or_else(missing)
    }

    async fn report_on(
        &self,
        source: &StoredCampaign,
        StoredExperiment { number, plan, runs }: StoredExperiment,
    ) -> Result<ExperimentReport> {
        let mut campaigns = Vec::new();
        for (side, name) in runs {
            campaigns.extend(
                self.store()
                    .campaign_named(&name)
                    .await?
                    .map(|it| (side, it)),
            );
        }
        let time = plan.time.0.as_secs_f64();
        let at = campaigns
            .iter()
            .map(|(_, it)| it.elapsed)
            .fold(time, f64::min);
        let (mut draft, mut control, mut start_acc) = (Vec::new(), Vec::new(), 0);
        let mut obstacles = Vec::new();
        if campaigns.len() < 2 * plan.repeats as usize {
            obstacles.push(ExperimentObstacle::RunMissing);
        }
        let mut scopes = campaigns.iter().map(|(_, it)| it.coverage_scope());
        obstacles.extend((!scopes.all_equal()).then_some(ExperimentObstacle::ScopesDiffer));
        for (side, campaign) in &campaigns {
            obstacles.extend(self.obstacle_in(campaign, &plan).await?);
            let progress = self.progress(&campaign.name, Scope::default()).await?;
            let acc_at = |moment| acc_at(progress.by_time.as_ref(), moment);
            let run = self.run_at(campaign, at, acc_at(at)).await?;
            match side {
                ExperimentSide::Draft => draft.push(run),
                ExperimentSide::Control => {
                    start_acc = acc_at(0.0).total();
                    control.push(run);
                }
            }
        }
        let [draft, control] = [draft, control].map(|runs| SideReport::of(runs, start_acc));
        let is_idle = |side: &SideReport| side.runs.iter().all(|run| run.trials == 0);
        obstacles
            .extend((is_idle(&draft) || is_idle(&control)).then_some(ExperimentObstacle::NoTrials));
        let obstacle = obstacles.into_iter().min();
        let difference = AccDifference::between(&draft.acc(), &control.acc());
        let difference = difference.map(|difference| AccDifference {
            interval: difference.interval.filter(|_| obstacle.is_none()),
            ..difference
        });
        let (verdict, summary) = match obstacle {
            Some(obstacle) => obstacle.verdict(),
            None => conclude(&draft, &control, difference.and_then(|it| it.interval)),
        };
        Ok(ExperimentReport {
            campaign: source.name.clone(),
            number,
            plan,
            verdict,
            summary,
            at,
            start_acc,
            draft,
            control,
            difference,
        })
    }

    async fn run_at(
        &self,
        run: &StoredCampaign,
        at: f64,
        acc: AccByOrigin,
    ) -> Result<ExperimentRun> {
        let history = self.history(run).await?;
        let own = history.trials.iter().filter(|trial| {
            trial.iteration.0 > run.copied_iterations() && trial.finished_after <= Some(at)
        });
        Ok(ExperimentRun {
            campaign: run.name.clone(),
            acc: acc.total(),
            acc_by_origin: acc,
            had_mutation: history.contributions.has_mutation(),
            trials: own.clone().count() as u32,
            n_failed: own.filter(|trial| trial.failed()).count() as u32,
            bugs: self.store().bug_count(run.id).await?,
        })
    }

    /// What is done to a run after its time does no harm, so the best can be carried on.
    async fn obstacle_in(
        &self,
        run: &StoredCampaign,
        plan: &ExperimentPlan,
    ) -> Result<Option<ExperimentObstacle>> {
        let time = plan.time.0.as_secs_f64();
        let iterations = self.store().iterations(run.id).await?;
        let mut later = iterations.iter().skip(run.copied_iterations() as usize + 1);
        let history = self.history(run).await?;
        let by_hand = history
            .contributions
            .iter()
            .filter(|it| it.origin != BranchOrigin::Mutation);
        let mut added = by_hand.map(|it| it.run.finished_after);
        let is_changed = later.any(|iteration| iteration.started_after < time)
            || added.any(|moment| 0.0 < moment && moment < time);
        let name = run.name.clone();
        Ok(match &run.state {
            _ if is_changed => Some(ExperimentObstacle::Changed(name)),
            State::Running if run.elapsed < time => Some(ExperimentObstacle::Unfinished),
            _ if run.elapsed >= time => None,
            state => Some(ExperimentObstacle::Halted {
                name,
                reason: state.reason().unwrap_or_default(),
            }),
        })
    }
}

/// Why there is no verdict, the gravest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ExperimentObstacle {
    RunMissing,
    ScopesDiffer,
    Changed(String),
    Unfinished,
    Halted { name: String, reason: String },
    NoTrials,
}

impl ExperimentObstacle {
    fn verdict(self) -> (ExperimentVerdict, String) {
        let (verdict, cause) = match self {
            Self::RunMissing => (
                ExperimentVerdict::Spoiled,
                "a run is missing, and the others may be the lucky ones".to_owned(),
            ),
            Self::ScopesDiffer => (
                ExperimentVerdict::Spoiled,
                "the runs no longer count the same files".to_owned(),
            ),
            Self::Changed(name) => (
                ExperimentVerdict::Spoiled,
                format!("{name} got an iteration or an example before its time was up"),
            ),
            Self::NoTrials => (
                ExperimentVerdict::TooShort,
                "one side finished no trial in the time".to_owned(),
            ),
            Self::Unfinished => (
                ExperimentVerdict::Running,
                "the runs have not yet had their time".to_owned(),
            ),
            Self::Halted { name, reason } => (
                ExperimentVerdict::Interrupted,
                format!("{name} has not had its time ({reason}). Resume it to go on"),
            ),
        };
        (verdict, format!("No verdict: {cause}."))
    }
}

impl SideReport {
    fn of(runs: Vec<ExperimentRun>, start_acc: u32) -> Self {
        let mean_acc = mean(&runs, |run| run.acc);
        Self {
            runs,
            mean_acc,
            mean_gain: mean_acc - f64::from(start_acc),
        }
    }

    fn acc(&self) -> Vec<u32> {
        self.runs.iter().map(|run| run.acc).collect()
    }
}

fn conclude(
    draft: &SideReport,
    control: &SideReport,
    interval: Option<AccInterval>,
) -> (ExperimentVerdict, String) {
    let lead =
        |figure: fn(&ExperimentRun) -> u32| mean(&draft.runs, figure) - mean(&control.runs, figure);
    let difference = format!("Acc differs by {:+.1} on average", lead(|run| run.acc));
    let (verdict, judgement) = match interval {
        None => (
            ExperimentVerdict::TooFewRepeats,
            format!(
                "No verdict: {difference}, but it takes {FEWEST_REPEATS} repeats to tell that from chance."
            ),
        ),
        Some(AccInterval { low, high }) => {
            let (verdict, words) = match (low > 0.0, high < 0.0) {
                (true, _) => (ExperimentVerdict::Better, "The draft does better"),
                (_, true) => (ExperimentVerdict::Worse, "The draft does worse"),
                _ => (ExperimentVerdict::Unclear, "No clear difference"),
            };
            (
                verdict,
                format!("{words}: {difference} (95% interval {low:+} to {high:+})."),
            )
        }
    };
    let others = [
        (
            "the examples themselves",
            lead(|run| run.acc_by_origin.examples),
        ),
        ("mutation", lead(|run| run.acc_by_origin.mutation)),
    ];
    let others = others.iter().filter(|(_, lead)| *lead != 0.0);
    let others = others
        .map(|(origin, lead)| format!("{origin} for {lead:+.1}"))
        .join(", ");
    let origins = (!others.is_empty()).then(|| {
        format!(
            "KLEE accounts for {:+.1} of that, {others}.",
            lead(|run| run.acc_by_origin.klee)
        )
    });
    let sides = [("draft", draft), ("control", control)].into_iter();
    let mutated = sides.filter(|(_, side)| side.runs.iter().any(|run| run.had_mutation));
    let mutated = mutated.map(|(name, _)| format!("The {name} had mutation."));
    (
        verdict,
        [judgement]
            .into_iter()
            .chain(origins)
            .chain(mutated)
            .join(" "),
    )
}

fn mean(runs: &[ExperimentRun], figure: fn(&ExperimentRun) -> u32) -> f64 {
    Moments::from_iter(runs.iter().map(figure).map(f64::from)).mean()
}

fn acc_at(curve: Option<&ProgressByTime>, moment: f64) -> AccByOrigin {
    let reached = curve.and_then(|curve| {
        let step = curve.seconds.iter().rposition(|it| *it <= moment)?;
        let origins = curve.acc_by_origin.as_ref();
        Some(origins.map_or(AccByOrigin::of_klee(curve.acc[step]), |it| it[step]))
    });
    reached.unwrap_or_default()
}
