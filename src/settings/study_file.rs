//! Reading a study's file, and making the campaign of each of its runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;
use toml::de::DeTable;

use super::campaign_file::MOST_REPEATS;
use super::error::SettingsFault;
use super::layers::{named_table, overlay, table_at, without};
use super::schedule::ScheduleTable;
use super::source::Source;
use super::units::optional_count;
use super::{
    Budget, CampaignFile, HIDDEN_VALUE, Place, ReviewMode, Schedule, SettingsError, Span,
    TunerReader, check_name,
};
use crate::model::StudySlot;

const MOST_PROGRAMS: usize = 200;
const MOST_ARMS: usize = 20;
const MOST_RUNS: usize = 10_000;
const LONGEST_NAME: usize = 100;
/// The name of a run's campaign has to hold more.
const LONGEST_STUDY_NAME: usize = 32;
/// More than any time holds.
const UNLIMITED_TRIALS: u32 = 1_000_000;

const OWN_KEYS: [&str; 4] = ["repeats", "parallel", "programs", "arms"];
/// A program's other entries are those of `[target]`.
const PROGRAM_TABLES: [&str; 4] = ["examples", "coverage", "engine", "space"];
const ARM_KEYS: [&str; 9] = [
    "repeats",
    "tuner",
    "space",
    "engine",
    "mutation",
    "examples",
    "budget",
    "review",
    "single_run",
];
/// The entries of `[budget]` in which arms may not differ.
const EQUAL_LIMITS: [&str; 4] = ["total_time", "cpu_time", "plateau", "workers"];
/// Those that may change once runs have begun.
const EXTENSIBLE_LIMITS: [&str; 5] = [
    "total_time",
    "iterations",
    "trials_per_iteration",
    "memory",
    "disk_reserve",
];

/// A study's file, as far as it can be read without a look at any other.
pub struct StudyFile {
    source: Source,
    pub name: String,
    pub programs: Vec<String>,
    pub arms: Vec<StudyArm>,
    /// How many runs are under way at once. Without it, as many as there is room for.
    pub parallel: Option<u32>,
    /// That of each run.
    pub budget: Budget,
    pub schedule: Schedule,
    pub is_on_cluster: bool,
}

pub struct StudyArm {
    pub name: String,
    pub repeats: u32,
}

#[derive(Deserialize)]
struct StudyTables {
    name: Spanned<String>,
    #[serde(default, deserialize_with = "optional_count")]
    repeats: Option<u32>,
    #[serde(default, deserialize_with = "optional_count")]
    parallel: Option<u32>,
    programs: IndexMap<Spanned<String>, IndexMap<String, IgnoredAny>>,
    arms: IndexMap<Spanned<String>, ArmTable>,
    #[serde(default)]
    budget: Budget,
    #[serde(default)]
    schedule: ScheduleTable,
    #[serde(default)]
    executor: toml::Table,
}

#[derive(Deserialize)]
struct ArmTable {
    #[serde(default, deserialize_with = "optional_count")]
    repeats: Option<u32>,
}

#[derive(Deserialize)]
struct BudgetOnly {
    #[serde(default)]
    budget: Budget,
}

impl StudyFile {
    /// Whether a file is meant as a study. One that cannot be read is not.
    pub fn is_at(path: &Path) -> bool {
        let has_its_tables = |it: &DeTable| it.contains_key("programs") || it.contains_key("arms");
        Source::read(path).is_ok_and(|it| it.table().is_ok_and(|it| has_its_tables(&it)))
    }

    pub fn load(path: &Path) -> Result<Self, SettingsError> {
        Self::of(Source::read(path)?)
    }

    /// The file that was at `path`, and held this text.
    pub fn of_text(path: PathBuf, text: String) -> Result<Self, SettingsError> {
        Self::of(Source::new(path, text))
    }

    fn of(source: Source) -> Result<Self, SettingsError> {
        let tables: StudyTables = source.parse_toml()?;
        let (name, place) = (tables.name.get_ref(), source.place_of(&tables.name));
        if check_name(name).is_err() || name.len() > LONGEST_STUDY_NAME {
            let most = LONGEST_STUDY_NAME;
            return Err(place.error(SettingsFault::BadStudyName { most }));
        }
        let programs = names(&source, "programs", tables.programs.keys(), MOST_PROGRAMS)?;
        let arms = names(&source, "arms", tables.arms.keys(), MOST_ARMS)?;
        let arms = arms.into_iter().map(|name| StudyArm {
            repeats: (tables.arms[name.as_str()].repeats.or(tables.repeats)).unwrap_or(1),
            name,
        });
        let this = Self {
            name: name.clone(),
            programs,
            arms: arms.collect(),
            parallel: tables.parallel,
            budget: tables.budget,
            schedule: tables.schedule.resolve(&source, false)?,
            is_on_cluster: tables.executor.get("kind").and_then(|it| it.as_str()) == Some("slurm"),
            source,
        };
        this.check_size()?;
        this.check_arms()?;
        Ok(this)
    }

    fn check_size(&self) -> Result<(), SettingsError> {
        let repeats = || self.arms.iter().map(|arm| arm.repeats);
        if repeats().any(|it| it > MOST_REPEATS) {
            let most = MOST_REPEATS;
            return Err(self.place().error(SettingsFault::TooManyRepeats { most }));
        }
        if self.programs.len() * repeats().sum::<u32>() as usize > MOST_RUNS {
            let (what, most) = ("runs", MOST_RUNS);
            return Err(self.place().error(SettingsFault::StudySize { what, most }));
        }
        Ok(())
    }

    fn check_arms(&self) -> Result<(), SettingsError> {
        let file = self.source.table()?;
        let arms = table_at(&file, "arms")
            .into_iter()
            .flat_map(DeTable::values);
        for arm in arms.filter_map(|it| it.get_ref().as_table()) {
            let is_among = |keys: &[&str], key: &str| keys.contains(&key);
            if let Some(key) = arm.keys().find(|it| !is_among(&ARM_KEYS, it.get_ref())) {
                let (name, allowed) = (key.get_ref().to_string(), ARM_KEYS.join(", "));
                let fault = SettingsFault::NotForAnArm { name, allowed };
                return Err(self.source.place_of(key).error(fault));
            }
            let mut limits = table_at(arm, "budget").into_iter().flat_map(DeTable::keys);
            if let Some(key) = limits.find(|it| is_among(&EQUAL_LIMITS, it.get_ref())) {
                let fault = SettingsFault::UnequalArms(key.get_ref().to_string());
                return Err(self.source.place_of(key).error(fault));
            }
        }
        Ok(())
    }

    pub fn place(&self) -> Place {
        self.source.at(None)
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Every run, in the order in which they start. A round has each program's arms next to each other,
    /// and every second round has them reversed. Arms with fewer repeats than others follow the last rounds,
    /// where they least disturb which of the others run side by side.
    pub fn slots(&self) -> Vec<StudySlot> {
        let rounds = self.arms.iter().map(|it| it.repeats).max().unwrap_or(0);
        let (full, fewer): (Vec<_>, Vec<_>) = self.arms.iter().partition(|it| it.repeats == rounds);
        let mut slots = Vec::new();
        for (round, arms) in (1..=rounds).cartesian_product([full, fewer]) {
            let runs = arms
                .iter()
                .map(|arm| (arm, (round + arm.repeats).saturating_sub(rounds)));
            let mut runs = runs.filter(|&(_, repeat)| repeat > 0).collect_vec();
            if round.is_multiple_of(2) {
                runs.reverse();
            }
            let cells = self.programs.iter().cartesian_product(runs);
            slots.extend(cells.map(|(program, (arm, repeat))| StudySlot {
                program: program.clone(),
                arm: arm.name.clone(),
                repeat,
            }));
        }
        slots
    }

    /// The campaign of a run, under the study's name. `budget` is the study's, as commands have left it.
    pub fn campaign(
        &self,
        slot: &StudySlot,
        budget: &Budget,
        read_tuner: TunerReader,
    ) -> Result<CampaignFile, SettingsError> {
        let tables = self.tables_of(&slot.program, &slot.arm)?;
        let own_budget = self.budget_in(&tables, budget)?;
        let has_mode = table_at(&tables, "review").is_some_and(|it| it.contains_key("mode"));
        let mut file = CampaignFile::of_tables(&self.source, tables, read_tuner)?;
        let settings = &mut file.settings;
        settings.set_budget(own_budget);
        settings.tuner.seed = settings.tuner.seed.wrapping_add((slot.repeat - 1).into());
        if !has_mode {
            settings.review.mode = ReviewMode::Continue;
        }
        Ok(file)
    }

    /// The cores times the hours of all its runs. Without `total_time`, that leaves out KLEE's overheads.
    pub fn core_hours(&self, budget: &Budget) -> f64 {
        let of_arm = |arm: &StudyArm| {
            let budget = self.budget_of(arm, budget)?;
            Some(planned_time(&budget).as_secs_f64() * f64::from(budget.workers? * arm.repeats))
        };
        self.arms.iter().filter_map(of_arm).sum::<f64>() * self.programs.len() as f64 / 3600.0
    }

    /// What decides how long the arms' runs are.
    pub fn lengths(&self, budget: &Budget) -> BTreeSet<(Option<Span>, u32, u32)> {
        let budgets = self
            .arms
            .iter()
            .filter_map(|arm| self.budget_of(arm, budget));
        budgets
            .map(|it| (it.total_time, it.iterations, it.trials_per_iteration))
            .collect()
    }

    /// None if the arm's is faulty, which [`Self::campaign`] reports.
    fn budget_of(&self, arm: &StudyArm, current: &Budget) -> Option<Budget> {
        let tables = self.tables_of(&self.programs[0], &arm.name).ok()?;
        self.budget_in(&tables, current).ok()
    }

    /// Its size and its cost, in words.
    pub fn cost(&self, budget: &Budget) -> String {
        let (runs, hours) = (self.slots().len(), self.core_hours(budget));
        let digits = if hours < 1.0 { 3 } else { 1 };
        format!("its {runs} runs cost {hours:.digits$} core-hours")
    }

    /// All that has to stay as it is for new runs of an arm on a program to be repeats of the old.
    pub fn definition(&self, program: &str, arm: &str) -> Result<toml::Table, SettingsError> {
        let mut tables: toml::Table = self.source.read_table(self.tables_of(program, arm)?)?;
        if let Some(toml::Value::Table(budget)) = tables.get_mut("budget") {
            budget.retain(|key, _| !EXTENSIBLE_LIMITS.contains(&key));
        }
        tables.retain(|key, value| match key {
            "schedule" | "executor" | "notify" => false,
            "budget" => value.as_table().is_none_or(|it| !it.is_empty()),
            _ => true,
        });
        Ok(tables)
    }

    /// The file without its comments, its hooks and the values of its variables, which may hold secrets.
    pub fn text_to_share(&self) -> Result<String, SettingsError> {
        let mut file: toml::Table = self.source.parse_toml()?;
        file.remove("notify");
        conceal_variables(&mut file);
        Ok(file.to_string())
    }

    fn tables_of(&self, program: &str, arm: &str) -> Result<DeTable<'_>, SettingsError> {
        let tables = self.source.table()?;
        let part = |group, name| {
            let part = table_at(&tables, group).and_then(|it| it.get(name));
            let entries = part.and_then(|it| it.get_ref().as_table()).cloned();
            (
                part.map_or(0..0, Spanned::span),
                entries.unwrap_or_default(),
            )
        };
        let ((span, program), (_, mut arm)) = (part("programs", program), part("arms", arm));
        let mut tables = without(tables, |key| OWN_KEYS.contains(&key));
        let (own, target): (Vec<_>, Vec<_>) = program
            .into_iter()
            .partition(|(key, _)| PROGRAM_TABLES.contains(&key.get_ref().as_ref()));
        arm.remove("repeats");
        overlay(&mut tables, [named_table("target", span, target)]);
        overlay(&mut tables, own);
        overlay(&mut tables, arm);
        Ok(tables)
    }

    fn budget_in(&self, tables: &DeTable, current: &Budget) -> Result<Budget, SettingsError> {
        let BudgetOnly { mut budget } = self.source.read_table(tables.clone())?;
        let lacks = |key| table_at(tables, "budget").is_none_or(|it| !it.contains_key(key));
        if current.total_time.is_some() && lacks("iterations") && lacks("trials_per_iteration") {
            (budget.iterations, budget.trials_per_iteration) = (1, UNLIMITED_TRIALS);
        }
        let mut budget = Budget {
            startup_time: budget.startup_time,
            grace_time: budget.grace_time,
            ..budget.following(&self.budget, current)
        };
        budget.workers.get_or_insert(1);
        if tables.contains_key("single_run") {
            budget.total_time = Some(Span(planned_time(current)));
        }
        Ok(budget)
    }
}

/// The wall time of one run.
fn planned_time(budget: &Budget) -> Duration {
    let trials = budget
        .trials_per_iteration
        .saturating_mul(budget.iterations);
    let of_trials = budget.trial_time.0.saturating_mul(trials);
    let work = budget.cpu_time.map_or(of_trials, |it| it.0.min(of_trials));
    let limit = budget.total_time.map(|it| it.0);
    limit.unwrap_or(work / budget.workers.unwrap_or(1))
}

/// The names of the programs or of the arms, in the file's order.
fn names<'a>(
    source: &Source,
    what: &'static str,
    keys: impl ExactSizeIterator<Item = &'a Spanned<String>>,
    most: usize,
) -> Result<Vec<String>, SettingsError> {
    if !(1..=most).contains(&keys.len()) {
        return Err(source
            .at(None)
            .error(SettingsFault::StudySize { what, most }));
    }
    let check = |key: &Spanned<String>| {
        let (name, most) = (key.get_ref(), LONGEST_NAME);
        if name.trim().is_empty() || name.contains(char::is_control) || name.chars().count() > most
        {
            return Err(source.place_of(key).error(SettingsFault::BadLabel { most }));
        }
        Ok(name.clone())
    };
    keys.sorted_by_key(|it| it.span().start)
        .map(check)
        .collect()
}

fn conceal_variables(table: &mut toml::Table) {
    for (key, value) in table {
        match (key.as_str(), value) {
            // A program may be named so too, and then has tables or a `binary`.
            ("env", toml::Value::Table(variables))
                if !variables.contains_key("binary")
                    && variables.values().all(toml::Value::is_str) =>
            {
                variables
                    .iter_mut()
                    .for_each(|(_, it)| *it = HIDDEN_VALUE.into());
            }
            ("executor", toml::Value::Table(executor)) => drop(executor.remove("setup")),
            (_, toml::Value::Table(inner)) => conceal_variables(inner),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arm_with_fewer_repeats_does_not_split_the_pairs_of_the_others() {
        let text =
            "name = 's'\nrepeats = 3\n[programs.p]\n[arms.once]\nrepeats = 1\n[arms.a]\n[arms.b]";
        let file = StudyFile::of_text("s.toml".into(), text.to_owned()).unwrap();

        let slots = file.slots();

        let mut order = slots.iter().map(|it| format!("{}{}", it.arm, it.repeat));
        assert_eq!(order.join(" "), "a1 b1 b2 a2 a3 b3 once1");
    }
}
