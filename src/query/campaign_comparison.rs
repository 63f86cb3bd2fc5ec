//! Campaigns side by side, each with its repeats.

use itertools::Itertools;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Queries, QueryError, Result, Scope};
use crate::analytics::campaign_comparison::{
    AccCurve, CampaignComparison, Unit, compare_campaigns,
};
use crate::coverage::CoverageScope;
use crate::store::StoredCampaign;

#[derive(Clone, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CampaignComparisonRequest {
    /// Names with commas between them. That of a series stands for all its repeats.
    pub names: String,
    /// Without it, seconds if every campaign has a clock.
    #[param(inline)]
    pub unit: Option<Unit>,
    /// Without it, where the shortest campaign ends.
    pub at: Option<f64>,
}

impl Queries {
    pub async fn compare_campaigns(
        &self,
        request: CampaignComparisonRequest,
    ) -> Result<CampaignComparison> {
        if request.at.is_some_and(|at| !(at.is_finite() && at > 0.0)) {
            return Err(QueryError::PointNotAboveZero);
        }
        let all = self.store().campaigns().await?;
        let (mut arms, mut targets, mut notices) = (Vec::new(), Vec::new(), Vec::new());
        let (mut unstarted, mut mutated) = (Vec::new(), Vec::new());
        let (mut scopes, mut head_starts) = (Vec::new(), Vec::new());
        for name in request.names.split(',').unique() {
            let mut runs = Vec::new();
            for campaign in self.arm(name, &all, &mut notices).await? {
                let progress = self.progress(&campaign.name, Scope::default()).await?;
                if progress.figures.trials == 0 {
                    unstarted.push(campaign.name);
                } else {
                    let history = self.history(&campaign).await?;
                    targets.push(history.branches.len());
                    if history.contributions.has_mutation() {
                        mutated.push(name);
                    }
                    scopes.push((campaign.coverage_scope().clone(), campaign.name.clone()));
                    let copied = campaign.provenance.as_ref().map_or(0, |it| it.trials);
                    head_starts.push((copied, name));
                    runs.push((campaign.name, progress));
                }
            }
            if !runs.is_empty() {
                arms.push((name.to_owned(), runs));
            }
        }
        if arms.is_empty() {
            return Err(QueryError::NoTrialsYet(unstarted.swap_remove(0)));
        }
        if !unstarted.is_empty() {
            let names = unstarted.join(", ");
            notices.push(format!("left out, with no finished trial yet: {names}"));
        }
        if !head_starts.iter().map(|(copied, _)| copied).all_equal() {
            let clones = head_starts.iter().filter(|(copied, _)| *copied > 0);
            let names = clones.map(|(_, name)| name).unique().join(", ");
            notices.push(format!(
                "these began with copied trials, and not all with the same: {names}"
            ));
        }
        let all_have_clocks = arms
            .iter()
            .flat_map(|(_, runs)| runs)
            .all(|(_, progress)| progress.by_time.is_some());
        let unit = request.unit.unwrap_or(if all_have_clocks {
            Unit::Seconds
        } else {
            Unit::Trials
        });
        let curves = arms.into_iter().map(|(name, runs)| {
            let runs = runs.iter().map(|(campaign, progress)| {
                AccCurve::of(campaign, progress, unit).ok_or_else(|| QueryError::NoCurve {
                    campaign: campaign.clone(),
                    unit,
                })
            });
            Ok((name, runs.collect::<Result<_>>()?))
        });
        let mut comparison =
            compare_campaigns(&curves.collect::<Result<Vec<_>>>()?, unit, request.at);
        for arm in &mut comparison.arms {
            arm.had_mutation = mutated.contains(&arm.name.as_str());
        }
        if !mutated.is_empty() {
            let names = mutated.iter().unique().join(", ");
            notices.push(format!("these had mutation beside KLEE: {names}"));
        }
        comparison.notices.extend(notices);
        let sizes = targets
            .into_iter()
            .filter(|size| *size > 0)
            .unique()
            .collect_vec();
        if let Some(notice) = differing_scopes(&scopes) {
            comparison.notices.push(notice);
            return Ok(comparison);
        }
        comparison.scope = scopes.first().and_then(|(scope, _)| scope.summary());
        if sizes.len() > 1 {
            let sizes = sizes.iter().join(", ");
            comparison.notices.push(format!(
                "these are not of one build: their targets have {sizes} branches"
            ));
        }
        Ok(comparison)
    }

    /// The repeats of the series of that name, or else the campaign.
    async fn arm(
        &self,
        name: &str,
        all: &[StoredCampaign],
        notices: &mut Vec<String>,
    ) -> Result<Vec<StoredCampaign>> {
        let is_repeat = |campaign: &&StoredCampaign| campaign.series.as_deref() == Some(name);
        let repeats = all.iter().filter(is_repeat).cloned().collect_vec();
        if repeats.is_empty() {
            return Ok(vec![self.campaign(name).await?]);
        }
        if all.iter().any(|it| it.name == name && it.series.is_none()) {
            notices.push(format!(
                "{name} stands for its repeats, and the campaign of that name is not among them"
            ));
        }
        Ok(repeats)
    }
}

/// Says which campaign counts what, unless all count the same.
fn differing_scopes(campaigns: &[(CoverageScope, String)]) -> Option<String> {
    let scopes = campaigns.iter().map(|(scope, _)| scope).unique();
    let describe = |scope| {
        let having = campaigns.iter().filter(|(its, _)| its == scope);
        format!("{scope} in {}", having.map(|(_, name)| name).format(", "))
    };
    let described = scopes.map(describe).collect_vec();
    (described.len() > 1).then(|| {
        format!(
            "these have different scopes, so their Acc is not comparable: {}",
            described.join("; ")
        )
    })
}
