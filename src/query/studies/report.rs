//! A study's report, from the runs that count.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::{Either, Itertools};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::fairness;
use crate::analytics::study::{
    CountedRun, ProgramResult, RunYield, StudyOverall, StudyReport, curve_steps,
};
use crate::interchange::study;
use crate::query::yields::YieldVersion;
use crate::query::{Export, ExportContent, Queries, QueryError, Result};
use crate::settings::SingleRun;
use crate::store::{RunStanding, Setup, StoredCampaign, StoredStudy, StudyRun};

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StudyMoment {
    /// The seconds after which to compare the runs. Without it, the study's `total_time`.
    pub at: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum StudyFormat {
    /// A row for each program and arm
    Csv,
    Markdown,
    /// A document with the tables
    Latex,
    /// The curves over time
    Svg,
    /// A tar file with all of these, each run's record, and a script that recomputes the figures
    Archive,
}

impl Queries {
    pub async fn study_report(&self, name: &str, moment: StudyMoment) -> Result<StudyReport> {
        Ok(self
            .report_with_runs(&self.study(name).await?, moment)
            .await?
            .0)
    }

    pub async fn export_study(
        &self,
        name: &str,
        format: StudyFormat,
        moment: StudyMoment,
    ) -> Result<Export> {
        let stored = self.study(name).await?;
        let (report, runs) = self.report_with_runs(&stored, moment).await?;
        let file = |ending, bytes| (format!("{name}.{ending}"), ExportContent::File(bytes));
        let (name, content) = match format {
            StudyFormat::Csv => file("csv", study::csv(&report)),
            StudyFormat::Markdown => file("md", study::markdown(&report).into()),
            StudyFormat::Latex => file("tex", study::latex(&report).into()),
            StudyFormat::Svg => file("svg", study::svg(&report).into()),
            StudyFormat::Archive => {
                let files = study::archive(&report, &runs, stored.plan.file()?.text_to_share()?);
                (name.to_owned(), ExportContent::Folder(files))
            }
        };
        Ok(Export {
            name,
            content,
            notices: report.notices,
        })
    }

    async fn report_with_runs(
        &self,
        study: &StoredStudy,
        StudyMoment { at }: StudyMoment,
    ) -> Result<(StudyReport, Vec<CountedRun>)> {
        if at.is_some_and(|at| std::time::Duration::try_from_secs_f64(at).is_err() || at == 0.0) {
            return Err(QueryError::PointNotAboveZero);
        }
        let at = at.or(study.plan.budget.total_time.map(|it| it.0.as_secs_f64()));
        let campaigns = self.store().campaigns_of_study(study.id).await?;
        let campaigns: HashMap<_, _> = campaigns.into_iter().map(|it| (it.id, it)).collect();
        let runs = self.store().study_runs(study.id).await?;
        let (ended, omitted): (Vec<_>, Vec<_>) = runs.iter().partition_map(|run| {
            let campaign = run.campaign.as_ref().and_then(|it| campaigns.get(&it.id));
            match campaign.and_then(|it| Some((it, it.setup.as_ref()?))) {
                Some((campaign, setup)) if has_had_its_time(run, campaign, setup, at) => {
                    Either::Left((run, campaign, setup))
                }
                _ => Either::Right(run),
            }
        });
        let longest = ended
            .iter()
            .map(|(_, it, _)| it.elapsed)
            .fold(0.0, f64::max);
        let steps = curve_steps(at.unwrap_or(longest));
        let mut counted = Vec::new();
        for (run, campaign, setup) in ended {
            let found = self
                .yield_of(campaign, at.unwrap_or(f64::MAX), &steps)
                .await?;
            counted.push(counted_run(run, campaign, setup, found));
        }
        let file = study.plan.file()?;
        let arms = file.arms.into_iter().map(|it| it.name).collect_vec();
        let programs = file
            .programs
            .iter()
            .filter_map(|it| ProgramResult::of(it, &arms, &counted));
        let programs = programs.collect_vec();
        let changed = self.store().programs_with_changed_space(study.id).await?;
        let report = StudyReport {
            name: study.name.clone(),
            notices: fairness::notices(&counted, &omitted, changed, at),
            overall: StudyOverall::of(&arms, &programs),
            at,
            steps,
            arms,
            programs,
        };
        Ok((report, counted))
    }

    async fn yield_of(
        &self,
        campaign: &StoredCampaign,
        until: f64,
        steps: &[f64],
    ) -> Result<Arc<RunYield>> {
        let version = YieldVersion {
            generation: self.store().generation(campaign.id).await?,
            elapsed: campaign.elapsed,
            until,
            last_step: steps.last().copied(),
        };
        let mut cache = self.yields.lock().await;
        if let Some((_, found)) = cache
            .get(&campaign.id)
            .filter(|(known, _)| *known == version)
        {
            return Ok(Arc::clone(found));
        }
        let mut found = RunYield::before_any_run(steps);
        self.store()
            .for_each_yield(campaign.id, until, |seconds, origin, branches| {
                found.add(steps, seconds, origin, branches);
            })
            .await?;
        found
            .bugs
            .extend(self.store().bug_places(campaign.id, until).await?);
        let found = Arc::new(found);
        cache.insert(campaign.id, (version, Arc::clone(&found)));
        Ok(found)
    }
}

/// A single run has no tests before its end.
fn has_had_its_time(
    run: &StudyRun,
    campaign: &StoredCampaign,
    setup: &Setup,
    at: Option<f64>,
) -> bool {
    let has_passed = at.is_some_and(|at| campaign.elapsed >= at);
    match run.standing() {
        RunStanding::Done => true,
        RunStanding::Failed => false,
        _ => has_passed && setup.settings.single_run.is_none(),
    }
}

fn counted_run(
    run: &StudyRun,
    campaign: &StoredCampaign,
    setup: &Setup,
    found: Arc<RunYield>,
) -> CountedRun {
    let Setup {
        settings,
        fingerprint,
        ..
    } = setup;
    let (cores, klee) = match settings.single_run {
        Some(SingleRun::Command(_)) => (1, String::new()),
        Some(SingleRun::Klee) => (1, fingerprint.klees()),
        None => (settings.budget.workers.unwrap_or(1), fingerprint.klees()),
    };
    CountedRun {
        slot: run.slot.clone(),
        campaign: campaign.name.clone(),
        seed: campaign.seed,
        seconds: campaign.elapsed,
        cores,
        machines: fingerprint.machines.iter().cloned().collect(),
        klee,
        bitcode_hash: fingerprint.bitcode_hash.clone(),
        binary_hash: fingerprint.binary_hash.clone(),
        scope: settings.coverage.summary().map(|it| it.to_string()),
        found,
    }
}
