//! What ends a campaign early, and what holds a running one back for a while.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use super::machine;
use crate::analytics::Tally;
use crate::settings::{Budget, Memory, Settings, Span};
use crate::store::StateName;

/// How often a full disk is looked at again.
const DISK_INTERVAL: Duration = Duration::from_secs(2);
/// Timers stand still while a machine sleeps, and know nothing of a clock that is set.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// Why a campaign that is to run starts no trial now. It passes by itself, so it is not stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    Schedule { until: Timestamp },
    LowDisk { reserve: Memory },
}

impl Hold {
    pub(super) fn now(settings: &Settings, data_dir: &Path, now: Timestamp) -> Option<Self> {
        let reserve = settings.budget.disk_reserve;
        match settings.schedule.openings(now).next() {
            Some(opening) if opening.from > now => Some(Self::Schedule {
                until: opening.from,
            }),
            _ if machine::free_disk_bytes(data_dir).is_some_and(|free| free < reserve.0) => {
                Some(Self::LowDisk { reserve })
            }
            _ => None,
        }
    }

    pub fn state(&self) -> StateName {
        match self {
            Self::Schedule { .. } => StateName::Waiting,
            Self::LowDisk { .. } => StateName::Paused,
        }
    }

    pub fn reason(&self, settings: &Settings) -> String {
        match self {
            Self::Schedule { until } => {
                format!(
                    "until {}",
                    until
                        .to_zoned_datetime(settings.schedule.zone())
                        .strftime("%a %F %H:%M %Z")
                )
            }
            Self::LowDisk { reserve } => {
                format!(
                    "the data directory's disk has less than {reserve} free; it goes on once there is room"
                )
            }
        }
    }
}

/// How long until a hold may begin or end, if one ever will by the clock.
pub(super) fn next_look(
    settings: &Settings,
    hold: Option<&Hold>,
    now: Timestamp,
) -> Option<Duration> {
    let change = match hold {
        Some(Hold::LowDisk { .. }) => return Some(DISK_INTERVAL),
        Some(Hold::Schedule { until }) => *until,
        // If it has closed meanwhile, the look is due at once.
        None => match settings.schedule.openings(now).next() {
            Some(opening) if opening.from <= now => opening.until?,
            _ => now,
        },
    };
    Some(
        Duration::try_from(now.duration_until(change))
            .unwrap_or_default()
            .min(LONGEST_SLEEP),
    )
}

/// The limit that the campaign has reached, and how to lift it. `elapsed` is its clock.
pub(super) fn reached(
    budget: &Budget,
    tally: &Tally,
    elapsed: f64,
) -> Option<(String, &'static str)> {
    let passed =
        |limit: Option<Span>, used: f64| limit.filter(|limit| used >= limit.0.as_secs_f64());
    if passed(budget.total_time, elapsed).is_some() {
        Some(("the total time is used".to_owned(), "--total-time"))
    } else if passed(budget.cpu_time, tally.seconds).is_some() {
        Some(("the CPU time is used".to_owned(), "--cpu-time"))
    } else {
        let span = passed(budget.plateau, elapsed - tally.last_rise)?;
        Some((format!("Acc has not risen for {span}"), "--plateau"))
    }
}
