//! The `[schedule]` table: when a campaign may run.

use croner::Cron;
use croner::errors::CronError;
use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use toml::Spanned;
use utoipa::ToSchema;

use super::error::{ScheduleError, SettingsError};
use super::source::Source;

/// Windows that follow each other without a gap count as one, up to this many.
const MOST_JOINED_WINDOWS: usize = 400;

/// Every window is looked at for each one that is joined.
const MOST_WINDOWS: usize = 30;

const SHOWN_OPENINGS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// Its name in the IANA database. Without it, the machine's.
    pub time_zone: Option<String>,
    pub start: Option<Timestamp>,
    pub stop: Option<Timestamp>,
    /// With none, at any time.
    pub windows: Vec<Window>,
    /// When each of the campaign's repeats starts.
    pub every: Option<Crontab>,
    /// A campaign gets a free worker before any of a lower priority.
    pub priority: i32,
}

/// From each time that `from` names, until the next that `until` does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Window {
    #[schema(value_type = String)]
    pub from: Crontab,
    #[schema(value_type = String)]
    pub until: Crontab,
}

/// A stretch of time in which trials may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Opening {
    #[schema(value_type = String, format = DateTime)]
    pub from: Timestamp,
    /// Null if it never closes.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
}

impl Opening {
    pub fn in_words(&self, zone: &TimeZone) -> String {
        let local = |time: Timestamp| {
            time.to_zoned_datetime(zone.clone())
                .strftime("%a %F %H:%M %Z")
                .to_string()
        };
        match self.until {
            Some(until) => format!("from {} to {}", local(self.from), local(until)),
            None => format!("from {}", local(self.from)),
        }
    }
}

/// Five fields, as in a crontab.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Crontab(String, Box<Cron>);

/// A text that cannot serve as a [`Crontab`].
#[derive(Debug, thiserror::Error)]
pub enum CrontabError {
    #[error("{text:?} is not a cron expression of minute, hour, day, month and weekday: {cause}")]
    Syntax { text: String, cause: CronError },
    #[error("{0:?} names no date that exists")]
    NoDate(String),
}

impl TryFrom<String> for Crontab {
    type Error = CrontabError;

    fn try_from(text: String) -> Result<Self, CrontabError> {
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed);
        let crontab = match parser.build().parse(&text) {
            Ok(cron) => Self(text, Box::new(cron)),
            Err(cause) => return Err(CrontabError::Syntax { text, cause }),
        };
        match crontab.after(&Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC)) {
            Some(_) => Ok(crontab),
            None => Err(CrontabError::NoDate(crontab.0)),
        }
    }
}

impl From<Crontab> for String {
    fn from(crontab: Crontab) -> Self {
        crontab.0
    }
}

impl PartialEq for Crontab {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Crontab {
    fn after(&self, moment: &ZonedDateTime) -> Option<ZonedDateTime> {
        self.1.find_next_occurrence(moment, false).ok()
    }

    fn at_or_before(&self, moment: &ZonedDateTime) -> Option<ZonedDateTime> {
        self.1.find_previous_occurrence(moment, true).ok()
    }
}

impl Window {
    /// When it closes, if it is open at this moment.
    fn closes(&self, moment: &ZonedDateTime) -> Option<ZonedDateTime> {
        let opened = self.from.at_or_before(moment)?;
        // Both ends of a window within a skipped hour fall on the moment after it.
        let was_moved = self
            .from
            .1
            .is_time_matching(&opened.datetime())
            .is_ok_and(|matches| !matches);
        if was_moved && self.until.at_or_before(&opened).as_ref() == Some(&opened) {
            return None;
        }
        self.until.after(&opened).filter(|closes| closes > moment)
    }
}

impl Schedule {
    pub fn zone(&self) -> TimeZone {
        let named = self
            .time_zone
            .as_deref()
            .and_then(|name| TimeZone::get(name).ok());
        named.unwrap_or_else(TimeZone::system)
    }

    pub fn zone_name(&self) -> String {
        self.zone().iana_name().unwrap_or("UTC").to_owned()
    }

    /// The openings from `now` on. One that is under way is given as from `now`, so this depends on
    /// the clock alone, and a daemon that was down at a window's start joins it.
    pub fn openings(&self, now: Timestamp) -> impl Iterator<Item = Opening> {
        let first = self.opening_from(self.start.map_or(now, |start| start.max(now)));
        std::iter::successors(first, |opening| self.opening_from(opening.until?))
    }

    /// The next few openings, or none if it is open from now on.
    pub fn upcoming(&self, now: Timestamp) -> Vec<Opening> {
        let always = Opening {
            from: now,
            until: None,
        };
        self.openings(now)
            .take(SHOWN_OPENINGS)
            .filter(|opening| *opening != always)
            .collect()
    }

    /// The start of the repeat after one that started, or was submitted, at this moment.
    pub fn repeat_after(&self, moment: Timestamp) -> Option<Timestamp> {
        Some(
            self.every
                .as_ref()?
                .after(&moment.to_zoned_datetime(self.zone()))?
                .timestamp(),
        )
    }

    fn opening_from(&self, earliest: Timestamp) -> Option<Opening> {
        let (from, until) = match self.windows.is_empty() {
            true => (earliest, None),
            false => self.window_from(earliest)?,
        };
        let until = until.into_iter().chain(self.stop).min();
        self.stop
            .is_none_or(|stop| from < stop)
            .then_some(Opening { from, until })
    }

    fn window_from(&self, earliest: Timestamp) -> Option<(Timestamp, Option<Timestamp>)> {
        let closes =
            |moment: &ZonedDateTime| self.windows.iter().filter_map(|it| it.closes(moment)).max();
        let whole_second = Timestamp::from_second(earliest.as_second()).ok()?;
        let mut from = whole_second.to_zoned_datetime(self.zone());
        // Only a window that a skipped hour swallows is not open at its own start.
        for _ in 0..MOST_JOINED_WINDOWS {
            if closes(&from).is_some() {
                break;
            }
            from = self
                .windows
                .iter()
                .filter_map(|it| it.from.after(&from))
                .min()?;
        }
        let until = std::iter::successors(closes(&from), closes)
            .take(MOST_JOINED_WINDOWS)
            .last();
        Some((
            from.timestamp().max(earliest),
            until.map(|until| until.timestamp()),
        ))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ScheduleTable {
    time_zone: Option<Spanned<String>>,
    start: Option<Spanned<toml::Value>>,
    stop: Option<Spanned<toml::Value>>,
    windows: Vec<Window>,
    every: Option<Spanned<Crontab>>,
    priority: i32,
}

impl ScheduleTable {
    pub fn resolve(self, source: &Source, has_repeats: bool) -> Result<Schedule, SettingsError> {
        check_window_count(&self.windows).map_err(|cause| source.at(None).error(cause))?;
        let zone = match &self.time_zone {
            None => TimeZone::system(),
            Some(name) => {
                zone_named(name.get_ref()).map_err(|cause| source.place_of(name).error(cause))?
            }
        };
        let read = |value: &Option<Spanned<toml::Value>>| {
            let read = |value: &Spanned<_>| {
                moment(value.get_ref(), &zone).map_err(|cause| source.place_of(value).error(cause))
            };
            value.as_ref().map(read).transpose()
        };
        let (start, stop) = (read(&self.start)?, read(&self.stop)?);
        if let Some(value) = self.stop.as_ref().filter(|_| stop <= start) {
            return Err(source.place_of(value).error(ScheduleError::StopBeforeStart));
        }
        if let Some(every) = self.every.as_ref().filter(|_| !has_repeats) {
            return Err(source
                .place_of(every)
                .error(ScheduleError::EveryWithoutRepeats));
        }
        Ok(Schedule {
            time_zone: self.time_zone.map(Spanned::into_inner),
            start,
            stop,
            windows: self.windows,
            every: self.every.map(Spanned::into_inner),
            priority: self.priority,
        })
    }
}

pub(super) fn check_window_count(windows: &[Window]) -> Result<(), ScheduleError> {
    let (count, most) = (windows.len(), MOST_WINDOWS);
    if count > most {
        return Err(ScheduleError::TooManyWindows { count, most });
    }
    Ok(())
}

pub(super) fn zone_named(name: &str) -> Result<TimeZone, ScheduleError> {
    TimeZone::get(name).map_err(|_| ScheduleError::UnknownTimeZone(name.to_owned()))
}

/// Reads TOML's own dates, and texts like them. One without an offset is in `zone`.
pub(super) fn moment(value: &toml::Value, zone: &TimeZone) -> Result<Timestamp, ScheduleError> {
    let text = match value {
        toml::Value::String(text) => text.trim().to_owned(),
        toml::Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    };
    text.parse()
        .or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?))
        .map_err(|_| ScheduleError::BadMoment(text))
}

#[cfg(test)]
mod tests;
