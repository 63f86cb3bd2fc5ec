//! Campaigns and their states.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use super::columns::RowExt;
use super::{CampaignId, Event, Provenance, Result, State, Store, StoreError, Writer};
use crate::coverage::CoverageScope;
use crate::model::{Protection, ReplayedTarget, RunMachine, RunningExecutable, World};
use crate::settings::{Budget, Engine, HIDDEN_VALUE, Schedule, Settings};

/// What a campaign needs to run trials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub settings: Settings,
    /// The budget as the campaign file last gave it.
    pub file_budget: Budget,
    /// The schedule as the campaign file last gave it, once a command has changed the campaign's.
    #[serde(default)]
    pub file_schedule: Option<Schedule>,
    /// The scope as the campaign file gives it, once a gap's action has narrowed the campaign's.
    #[serde(default)]
    pub file_coverage: Option<CoverageScope>,
    pub fingerprint: Fingerprint,
}

/// What a campaign's numbers were measured with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub bitcode_hash: String,
    pub binary_hash: String,
    pub protection: Protection,
    /// The hash of each of the target's `files`. Absent in format 1, until trials run again.
    #[serde(default)]
    pub files: Option<BTreeMap<String, String>>,
    /// Blank where the campaign file names builds.
    #[serde(flatten)]
    pub sole: KleeFingerprint,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub builds: BTreeMap<String, KleeFingerprint>,
    /// Why the campaign last ran without each of these engines.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub engines_out: BTreeMap<String, String>,
    /// Those that its runs have finished on.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub machines: BTreeSet<RunMachine>,
}

impl Fingerprint {
    /// That of the build of this name, or with none that of the only KLEE.
    pub fn engine_mut(&mut self, name: Option<&str>) -> &mut KleeFingerprint {
        name.map_or(&mut self.sole, |name| {
            self.builds.entry(name.to_owned()).or_default()
        })
    }

    /// Which KLEE it has, or which ones.
    pub fn klees(&self) -> String {
        let builds = self
            .builds
            .iter()
            .map(|(name, it)| format!("{name}: {}", it.klee));
        builds
            .reduce(|all, next| format!("{all}; {next}"))
            .unwrap_or(self.sole.klee.clone())
    }
}

/// What tells one build of KLEE from others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KleeFingerprint {
    pub klee: String,
    /// That of a build's bitcode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_bitcode_hash: Option<String>,
    /// Those of the executables among a wrapper's arguments. Absent in format 1, until trials run again.
    #[serde(default)]
    pub wrapped_hashes: Option<Vec<String>>,
    /// The executables that trials have found running as KLEE, whatever wrapper started them.
    #[serde(default)]
    pub running_klees: Vec<RunningExecutable>,
    /// Another one, which waits for the user to accept it.
    #[serde(default)]
    pub refused_klee: Option<RunningExecutable>,
}

#[derive(Clone, Debug)]
pub struct StoredCampaign {
    pub id: CampaignId,
    pub name: String,
    /// The name that stands for it and its fellow repeats.
    pub series: Option<String>,
    pub created_at: Timestamp,
    pub seed: u64,
    /// Absent for an import that has no target yet.
    pub setup: Option<Setup>,
    pub state: State,
    /// Seconds of running, less pauses and reviews, when last stored.
    pub elapsed: f64,
    /// Where an import's sources are.
    pub source_dir: Option<PathBuf>,
    pub notices: Vec<String>,
    /// Rises with every change of the draft.
    pub draft_revision: u32,
    /// The part of `elapsed` that came with an import which was then given a target.
    pub imported_seconds: f64,
    /// Present for a clone.
    pub provenance: Option<Provenance>,
    imported_scope: CoverageScope,
    imported_target: Option<ReplayedTarget>,
}

pub struct NewCampaign<'a> {
    pub name: &'a str,
    pub series: Option<&'a str>,
    pub seed: u64,
    pub setup: Option<&'a Setup>,
    pub state: State,
    pub source_dir: Option<&'a str>,
    pub notices: &'a [String],
}

pub(super) fn campaign_from(row: &SqliteRow) -> Result<StoredCampaign> {
    Ok(StoredCampaign {
        id: CampaignId(row.try_get("id")?),
        name: row.try_get("name")?,
        series: row.try_get("series")?,
        created_at: row.time("created_at")?,
        seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
        setup: row.optional_json("setup")?,
        state: row.json("state")?,
        elapsed: row.try_get("elapsed")?,
        source_dir: row
            .try_get::<Option<String>, _>("source_dir")?
            .map(PathBuf::from),
        notices: row.json("notices")?,
        draft_revision: row.try_get("draft_revision")?,
        imported_seconds: row.try_get("imported_seconds")?,
        provenance: row.optional_json("provenance")?,
        imported_scope: row.json("imported_scope")?,
        imported_target: row.optional_json("imported_target")?,
    })
}

impl Store {
    /// Every campaign, oldest first.
    pub async fn campaigns(&self) -> Result<Vec<StoredCampaign>> {
        let rows = sqlx::query("SELECT * FROM campaigns ORDER BY id")
            .fetch_all(&self.readers)
            .await?;
        rows.iter().map(campaign_from).collect()
    }

    pub async fn campaign_named(&self, name: &str) -> Result<Option<StoredCampaign>> {
        let query = sqlx::query("SELECT * FROM campaigns WHERE name = ?").bind(name);
        query
            .fetch_optional(&self.readers)
            .await?
            .as_ref()
            .map(campaign_from)
            .transpose()
    }

    pub async fn campaign(&self, id: CampaignId) -> Result<StoredCampaign> {
        let query = sqlx::query("SELECT * FROM campaigns WHERE id = ?").bind(id.0);
        let row = query.fetch_optional(&self.readers).await?;
        campaign_from(&row.ok_or(StoreError::CampaignDeleted)?)
    }

    /// It rises when finished runs are rewritten, so that copies of them start again.
    pub async fn generation(&self, id: CampaignId) -> Result<u32> {
        let query = sqlx::query_scalar("SELECT generation FROM campaigns WHERE id = ?").bind(id.0);
        query
            .fetch_optional(&self.readers)
            .await?
            .ok_or(StoreError::CampaignDeleted)
    }

    /// Begins a campaign. The caller adds its branches and first iteration, then commits.
    pub async fn create_campaign(&self, new: NewCampaign<'_>) -> Result<Writer> {
        let mut transaction = self.begin().await?;
        let id = sqlx::query_scalar(
            "INSERT INTO campaigns (name, series, created_at, seed, setup, state, elapsed, source_dir, notices)
             VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?) ON CONFLICT (name) DO NOTHING RETURNING id",
        )
        .bind(new.name)
        .bind(new.series)
        .bind(Timestamp::now().to_string())
        .bind(new.seed.cast_signed())
        .bind(new.setup.map(Json))
        .bind(Json(&new.state))
        .bind(new.source_dir)
        .bind(Json(new.notices))
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(|| StoreError::NameTaken(new.name.to_owned()))?;
        let mut writer = Writer {
            transaction,
            campaign: CampaignId(id),
            committed: self.committed.clone(),
            last_sequence: None,
        };
        writer.announce(&Event::state(&new.state)).await?;
        Ok(writer)
    }
}

impl Writer {
    pub async fn set_state(&mut self, state: &State) -> Result<()> {
        sqlx::query("UPDATE campaigns SET state = ? WHERE id = ?")
            .bind(Json(state))
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::state(state)).await
    }

    /// Deletes the campaign with all that it has stored.
    pub async fn delete_campaign(&mut self) -> Result<()> {
        self.announce_deletion().await?;
        let query = sqlx::query("DELETE FROM campaigns WHERE id = ?").bind(self.campaign.0);
        query.execute(&mut *self.transaction).await?;
        Ok(())
    }

    pub async fn set_series(&mut self, series: Option<&str>) -> Result<()> {
        sqlx::query("UPDATE campaigns SET series = ? WHERE id = ?")
            .bind(series)
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Settings).await
    }

    pub async fn set_elapsed(&mut self, seconds: f64) -> Result<()> {
        sqlx::query("UPDATE campaigns SET elapsed = ? WHERE id = ?")
            .bind(seconds)
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub async fn set_setup(&mut self, setup: &Setup) -> Result<()> {
        sqlx::query("UPDATE campaigns SET setup = ? WHERE id = ?")
            .bind(Json(setup))
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Settings).await
    }
}

impl StoredCampaign {
    /// Replaces the value of each of the target's variables.
    pub fn conceal_variables(&mut self) {
        let own = self.setup.iter_mut().flat_map(|Setup { settings, .. }| {
            let of_builds = settings.engine.builds.iter_mut().map(|it| &mut it.env);
            of_builds.chain([&mut settings.target.world.variables])
        });
        let imported = self.imported_target.iter_mut().map(|it| &mut it.world);
        own.chain(imported.map(|it| &mut it.variables))
            .flat_map(BTreeMap::values_mut)
            .for_each(|value| HIDDEN_VALUE.clone_into(value));
    }
    /// How many of its first iterations are copies of another campaign's.
    pub fn copied_iterations(&self) -> u32 {
        self.provenance.as_ref().map_or(0, |it| it.iterations)
    }

    /// The sum of the times of its own trials, given that of all.
    pub fn own_cpu_seconds(&self, all: f64) -> f64 {
        let copied = self.provenance.as_ref().map_or(0.0, |it| it.cpu_seconds);
        // The two sums round differently.
        Some(all - copied).filter(|own| *own > 1e-6).unwrap_or(0.0)
    }

    /// The source files that its figures count.
    pub fn coverage_scope(&self) -> &CoverageScope {
        let setup = self.setup.as_ref();
        setup.map_or(&self.imported_scope, |setup| &setup.settings.coverage)
    }

    /// What its tests were run on, if it has recorded that.
    pub fn replayed_target(&self) -> Option<ReplayedTarget> {
        let Some(Setup { settings, .. }) = &self.setup else {
            return self.imported_target.clone();
        };
        Some(ReplayedTarget {
            binary: settings.target.binary.clone(),
            world: settings.target.world.clone(),
            timeout: settings.engine.replay_timeout.0,
        })
    }

    /// The same, or else a target of the campaign's name with the default settings.
    pub fn replayed_target_or_default(&self) -> ReplayedTarget {
        self.replayed_target().unwrap_or_else(|| ReplayedTarget {
            binary: PathBuf::from(&self.name),
            world: World::default(),
            timeout: Engine::DEFAULT_REPLAY_TIMEOUT.0,
        })
    }

    /// When a review that has a time-out ends by itself.
    pub fn review_deadline(&self) -> Option<Timestamp> {
        let State::Review { since } = self.state else {
            return None;
        };
        since
            .checked_add(self.setup.as_ref()?.settings.review.timeout?.0)
            .ok()
    }
}
