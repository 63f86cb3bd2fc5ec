//! Checks the tools, and with a campaign file the target and the space, through one short trial.

mod tools;
mod trial;

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::submit::Checked;
use crate::campaign::unblock;
use crate::settings::{Opening, Schedule};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub subject: &'static str,
    pub verdict: Verdict,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Note,
    Problem,
}

impl Verdict {
    fn on(self, subject: &'static str, message: impl ToString) -> Finding {
        Finding {
            subject,
            verdict: self,
            message: message.to_string(),
        }
    }
}

/// `hidden` is the data directory. An error is one in the campaign file.
pub async fn examine(file: Option<&Path>, hidden: &Path) -> super::Result<Vec<Finding>> {
    let Some(file) = file else {
        return Ok(unblock(tools::examine).await);
    };
    let checked = Checked::load(file, hidden).await?;
    let Checked { file, toolchain } = &checked;
    let (branches, parameters) = (
        toolchain.meter.table().len(),
        file.space.space.parameters.len(),
    );
    let mut findings = vec![
        Verdict::Ok.on("KLEE", &toolchain.fingerprint.klee),
        Verdict::Ok.on(
            "target",
            format!(
                "{branches} branches in {}",
                file.settings.target.binary.display()
            ),
        ),
        Verdict::Ok.on("space", format!("{parameters} parameters")),
    ];
    findings.extend(
        file.space
            .notices
            .iter()
            .map(|notice| Verdict::Note.on("campaign", notice)),
    );
    findings.extend(describe_schedule(&file.settings.schedule));
    findings.extend(tools::describe_protection(toolchain.fingerprint.protection));
    findings.extend(trial::examine(&checked, hidden).await);
    Ok(findings)
}

fn describe_schedule(schedule: &Schedule) -> Vec<Finding> {
    let mut findings = Vec::new();
    if schedule.openings(Timestamp::now()).next().is_none() {
        findings.push(Verdict::Problem.on("schedule", "it has ended; move `stop`"));
    }
    let openings = schedule.upcoming(Timestamp::now());
    findings.extend(openings.iter().map(|it| {
        Verdict::Ok.on(
            "schedule",
            format!("runs {}", it.in_words(&schedule.zone())),
        )
    }));
    let repeats =
        std::iter::successors(Some(schedule.start.unwrap_or_else(Timestamp::now)), |at| {
            schedule.repeat_after(*at)
        });
    findings.extend(repeats.skip(1).take(3).map(|from| {
        Verdict::Ok.on(
            "schedule",
            format!(
                "a repeat runs {}",
                Opening { from, until: None }.in_words(&schedule.zone())
            ),
        )
    }));
    findings
}
