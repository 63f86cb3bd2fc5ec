//! What ends a campaign early, and what holds a running one back for a while.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use crate::analytics::Tally;
use crate::sandbox::free_disk_bytes;
use crate::settings::{Budget, Memory, Settings, Span};
use crate::store::{BudgetLimit, StateName, StoredCampaign};

/// How often the disk is looked at.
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
            _ if free_disk_bytes(data_dir).is_some_and(|free| free < reserve.0) => {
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

/// How long until a hold may begin or end.
pub(super) fn next_look(hold: Option<&Hold>, settings: &Settings, now: Timestamp) -> Duration {
    match hold {
        Some(Hold::Schedule { until }) => sleep_until(*until, now),
        Some(Hold::LowDisk { .. }) => DISK_INTERVAL,
        None => {
            let closes = settings
                .schedule
                .openings(now)
                .next()
                .and_then(|opening| opening.until);
            closes.map_or(DISK_INTERVAL, |closes| {
                sleep_until(closes, now).min(DISK_INTERVAL)
            })
        }
    }
}

pub(super) fn sleep_until(moment: Timestamp, now: Timestamp) -> Duration {
    Duration::try_from(now.duration_until(moment))
        .unwrap_or_default()
        .min(LONGEST_SLEEP)
}

/// The limit that the campaign has reached. `elapsed` is its clock.
pub(super) fn reached(
    budget: &Budget,
    tally: &Tally,
    elapsed: f64,
    campaign: &StoredCampaign,
) -> Option<BudgetLimit> {
    let cpu_seconds = campaign.own_cpu_seconds(tally.seconds);
    let passed =
        |limit: Option<Span>, used: f64| limit.filter(|limit| used >= limit.0.as_secs_f64());
    if passed(budget.total_time, elapsed).is_some() {
        Some(BudgetLimit::TotalTime)
    } else if passed(budget.cpu_time, cpu_seconds).is_some() {
        Some(BudgetLimit::CpuTime)
    } else if cpu_seconds > 0.0 && tally.figures().trials > 0 {
        let since_rise = elapsed - tally.last_rise.max(campaign.imported_seconds);
        passed(budget.plateau, since_rise).map(BudgetLimit::Plateau)
    } else {
        // The first trial may well take longer than the plateau.
        None
    }
}
