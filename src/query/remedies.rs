//! The remedies that a campaign has, and those that would fit where its time goes.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::analysis::compute;
use super::cache::DataVersion;
use super::{Queries, Result, Scope};
use crate::analytics::remedies::{
    AssumptionFinding, RemedyResult, fitting_remedies, remedy_result,
};
use crate::campaign::Draft;
use crate::model::IterationNumber;
use crate::program::remedies::{ProgramOutline, SHIPPED_MODELS};
use crate::settings::Settings;
use crate::space::{Edit, Parameter, Remedy, Value};
use crate::store::StoredCampaign;
use crate::threads::unblock;
use crate::toolchain::{
    BitcodeEditor, EngineError, Engines, RemedyError, WorkingEngine, shell_words,
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RemedyOverview {
    /// Those of the space, as the draft leaves it.
    pub remedies: Vec<RemedyRecord>,
    /// Those of the costliest function first. None of them is in the space.
    pub offers: Vec<RemedyOffer>,
    /// Why there can be no offers.
    #[schema(required)]
    pub notice: Option<String>,
    /// The functions of which kleetune has a model.
    pub shipped_models: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RemedyRecord {
    pub parameter: String,
    pub remedy: Remedy,
    /// As `kleetune refine` takes it.
    pub text: String,
    pub state: RemedyState,
    /// Over the whole campaign.
    pub result: RemedyResult,
    #[schema(required)]
    pub finding: Option<AssumptionFinding>,
    /// The finding in words.
    #[schema(required)]
    pub warning: Option<String>,
    /// The edit that turns it off for all trials, or that has it tuned again.
    pub switch: Edit,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum RemedyState {
    #[display("in the draft")]
    Drafted,
    /// The tuner turns it on and off.
    #[display("tuned")]
    Tuned,
    #[display("always on")]
    On,
    #[display("off")]
    Off,
}

/// A remedy that fits a costly function.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RemedyOffer {
    pub function: String,
    pub file: String,
    pub remedy: Remedy,
    /// As `kleetune refine` takes it.
    pub text: String,
    pub reason: String,
    /// It adds the remedy to the draft.
    pub command: String,
}

#[derive(Debug, thiserror::Error)]
enum NoOutline {
    #[error("the campaign was imported, so it has no bitcode to change")]
    Imported,
    #[error(transparent)]
    Klee(#[from] EngineError),
    #[error(transparent)]
    Tools(#[from] RemedyError),
}

type Outlined = std::result::Result<ProgramOutline, NoOutline>;

impl Queries {
    /// The offers are for the costs within the scope.
    pub async fn remedies(&self, name: &str, scope: Scope) -> Result<RemedyOverview> {
        let campaign = self.campaign(name).await?;
        let remedies = self.remedy_records(&campaign).await?;
        let ranking = self.cost_ranking(&campaign, scope).await?;
        let outline = self.outline(&campaign).await;
        let data_dir = self.host.data_dir.to_string_lossy();
        let refine = ["kleetune", "--data-dir", &data_dir, "refine", name].map(str::to_owned);
        let mut offers = Vec::new();
        if let Ok(outline) = &*outline {
            for function in &ranking.functions {
                let fitting = fitting_remedies(function, &ranking, outline).into_iter();
                let new = fitting.filter(|it| !remedies.iter().any(|has| has.remedy == it.remedy));
                offers.extend(new.map(|it| RemedyOffer {
                    function: function.function.clone(),
                    file: function.file.clone(),
                    text: it.remedy.to_string(),
                    command: shell_words(&[&refine[..], &it.remedy.words()].concat()),
                    remedy: it.remedy,
                    reason: it.reason,
                }));
            }
        }
        let shipped = SHIPPED_MODELS.iter().flat_map(|model| model.functions);
        Ok(RemedyOverview {
            remedies,
            offers,
            notice: (*outline).as_ref().err().map(ToString::to_string),
            shipped_models: shipped.map(|&it| it.to_owned()).collect(),
        })
    }

    async fn remedy_records(&self, campaign: &StoredCampaign) -> Result<Vec<RemedyRecord>> {
        let draft = Draft::load(self.store(), campaign.id).await?;
        let space = draft.space_with(&[])?;
        let history = self.history(campaign).await?;
        let sums = self.host.histories.costs(campaign.id, None).await?;
        let bugs = self.store().bugs(campaign.id).await?;
        let first_bugs = bugs.iter().filter_map(|bug| bug.first_trial).counts();
        compute(move || {
            let of_others = history.contributions.added();
            let record = |parameter: &Parameter| {
                let (name, remedy) = (&parameter.name, parameter.remedy.as_deref()?);
                let is_on = *parameter.baseline() == Value::Bool(true);
                let state = match (&parameter.excluded, draft.base.space.parameter(name)) {
                    (Some(_), _) if !is_on => RemedyState::Off,
                    (_, None) => RemedyState::Drafted,
                    (Some(_), _) => RemedyState::On,
                    (None, _) => RemedyState::Tuned,
                };
                let tally = sums.assumption(&remedy.parameter_name());
                let finding = tally.and_then(AssumptionFinding::of);
                let trials = history.in_finishing_order().map(|trial| &**trial);
                Some(RemedyRecord {
                    parameter: name.clone(),
                    remedy: remedy.clone(),
                    text: remedy.to_string(),
                    state,
                    result: remedy_result(name, trials, of_others.clone(), &first_bugs),
                    finding,
                    warning: finding.map(|it| it.to_string()),
                    switch: match state {
                        RemedyState::Off => Edit::Include {
                            parameter: name.clone(),
                        },
                        _ => Edit::Exclude {
                            parameter: name.clone(),
                            value: Some(false.into()),
                        },
                    },
                })
            };
            space.parameters.iter().filter_map(record).collect()
        })
        .await
    }

    /// It is made once. A failure is tried again when the draft has changed, as it does once the
    /// tools are there and a remedy is accepted.
    async fn outline(&self, campaign: &StoredCampaign) -> Arc<Outlined> {
        let version = DataVersion {
            generation: campaign.draft_revision,
            trials: 0,
            contributions: 0,
            space: IterationNumber(0),
        };
        let cached = self
            .analyses
            .slot::<Outlined>(campaign.id, Scope::default(), String::new());
        let mut slot = cached.lock_owned().await;
        if let Some((known, outline)) = &*slot
            && let Ok(outline) = Arc::clone(outline).downcast::<Outlined>()
            && (outline.is_ok() || *known == version)
        {
            return outline;
        }
        let settings = campaign.setup.as_ref().map(|setup| setup.settings.clone());
        unblock(move || {
            let outline = Arc::new(outline_of(settings.as_ref()));
            *slot = Some((version, outline.clone()));
            outline
        })
        .await
    }
}

fn outline_of(settings: Option<&Settings>) -> Outlined {
    let engines = Engines::of(settings.ok_or(NoOutline::Imported)?)?;
    let WorkingEngine { klee, bitcode, .. } = engines.first();
    Ok(BitcodeEditor::for_klee(klee)?.outline(bitcode)?)
}
