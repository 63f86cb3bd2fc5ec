//! Changing the schedule of a campaign that exists.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::budget::newer_entry;
use super::error::ScheduleError;
use super::schedule::{Schedule, Window, check_window_count, moment, zone_named};

/// Entries of a schedule, as a person writes them. As a change, it leaves the others as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleChange {
    /// Its name in the IANA database.
    pub time_zone: Option<String>,
    /// Such as `2031-01-31 20:00`, which is in the schedule's time zone unless it has an offset.
    pub start: Option<String>,
    pub stop: Option<String>,
    /// In place of all that it has.
    pub windows: Option<Vec<Window>>,
    pub priority: Option<i32>,
    /// The entries to do without, unless this change also sets them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lift: Vec<ScheduleEntry>,
}

/// An entry that a schedule can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ScheduleEntry {
    TimeZone,
    Start,
    Stop,
    Windows,
}

impl ScheduleChange {
    /// The change that gives this schedule to a campaign that has none.
    pub fn making(schedule: &Schedule) -> Self {
        let local = |time: Timestamp| {
            let time = time.to_zoned_datetime(schedule.zone());
            time.strftime("%FT%T").to_string()
        };
        Self {
            time_zone: schedule.time_zone.clone(),
            start: schedule.start.map(local),
            stop: schedule.stop.map(local),
            windows: Some(schedule.windows.clone()),
            priority: Some(schedule.priority),
            lift: Vec::new(),
        }
    }

    /// Refuses a schedule that has ended, since a slip in a date would cancel the running trials.
    pub fn applied_to(
        self,
        schedule: &Schedule,
        now: Timestamp,
    ) -> Result<Schedule, ScheduleError> {
        let mut schedule = schedule.clone();
        for entry in self.lift {
            match entry {
                ScheduleEntry::TimeZone => schedule.time_zone = None,
                ScheduleEntry::Start => schedule.start = None,
                ScheduleEntry::Stop => schedule.stop = None,
                ScheduleEntry::Windows => schedule.windows.clear(),
            }
        }
        if let Some(name) = self.time_zone {
            zone_named(&name)?;
            schedule.time_zone = Some(name);
        }
        let zone = schedule.zone();
        let read = |text: Option<String>| text.map(|it| moment(&it.into(), &zone)).transpose();
        let changed = Schedule {
            start: read(self.start)?.or(schedule.start),
            stop: read(self.stop)?.or(schedule.stop),
            windows: self.windows.unwrap_or(schedule.windows),
            priority: self.priority.unwrap_or(schedule.priority),
            ..schedule
        };
        check_window_count(&changed.windows)?;
        if changed.stop.is_some() && changed.stop <= changed.start {
            return Err(ScheduleError::StopBeforeStart);
        }
        if changed.openings(now).next().is_none() {
            return Err(ScheduleError::NoTimeLeft);
        }
        Ok(changed)
    }
}

impl Schedule {
    /// This schedule with the entries that differ between two versions of the campaign file, so
    /// that an unchanged file does not take back what `kleetune schedule` changed.
    pub fn following(&self, old: &Self, new: &Self) -> Self {
        Self {
            time_zone: newer_entry(&self.time_zone, &old.time_zone, &new.time_zone).clone(),
            start: newer_entry(self.start, old.start, new.start),
            stop: newer_entry(self.stop, old.stop, new.stop),
            windows: newer_entry(&self.windows, &old.windows, &new.windows).clone(),
            every: new.every.clone(),
            priority: newer_entry(self.priority, old.priority, new.priority),
        }
    }
}
