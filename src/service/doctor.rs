//! Checks the tools, and with a campaign file the target and the space, through one short trial.

use std::fs;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::submit::Checked;
use crate::campaign::unblock;
use crate::executor::executor;
use crate::settings::Opening;
use crate::toolchain::Klee;
use crate::trial::replay::cross_check;
use crate::trial::{KeptTest, Protection, TrialEnd, TrialFolder, TrialResult, TrialSpec, sandbox};

const TRIAL_TIME: Duration = Duration::from_secs(10);

/// gcov takes a fifth of a second for each.
const CROSS_CHECKED_TESTS: usize = 20;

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
        return Ok(unblock(examine_tools).await);
    };
    let checked = Checked::load(file, hidden).await?;
    let Checked { file, rig } = &checked;
    let (branches, parameters) = (rig.meter.table().len(), file.space.space.parameters.len());
    let mut findings = vec![
        Verdict::Ok.on("KLEE", &rig.fingerprint.klee),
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
    let schedule = &file.settings.schedule;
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
    findings.extend(describe_protection(rig.fingerprint.protection));
    match examine_trial(&checked, hidden).await {
        Ok(more) => findings.extend(more),
        Err(error) => findings.push(Verdict::Problem.on("trial", format!("{error:#}"))),
    }
    Ok(findings)
}

fn examine_tools() -> Vec<Finding> {
    let mut findings = vec![match Klee::probe(&["klee".to_owned()]) {
        Ok(klee) => Verdict::Ok.on("KLEE", klee.identity()),
        Err(error) => Verdict::Problem.on("KLEE", error),
    }];
    match sandbox::detect() {
        Ok(protection) => findings.extend(describe_protection(protection)),
        Err(error) => findings.push(Verdict::Problem.on("sandbox", error)),
    }
    findings
}

fn describe_protection(protection: Protection) -> impl Iterator<Item = Finding> {
    let name = match protection {
        Protection::Bubblewrap => Verdict::Ok.on("sandbox", "bubblewrap"),
        Protection::Landlock => Verdict::Ok.on("sandbox", "Landlock and seccomp"),
        Protection::None => Verdict::Note.on("sandbox", "none"),
    };
    [name].into_iter().chain(
        protection
            .leaves_open()
            .iter()
            .map(|open| Verdict::Note.on("sandbox", open)),
    )
}

async fn examine_trial(
    Checked { file, rig }: &Checked,
    hidden: &Path,
) -> anyhow::Result<Vec<Finding>> {
    let scratch = tempfile::tempdir()?;
    let (meter, folder) = (
        scratch.path().join("meter"),
        TrialFolder::new(scratch.path().join("trial")),
    );
    rig.meter.save(&meter)?;
    let space = &file.space.space;
    let mut spec = rig.trial_spec(
        &file.settings,
        space,
        &space.baseline().into(),
        &meter,
        hidden,
    );
    spec.klee.time = spec.klee.time.min(TRIAL_TIME);
    folder.create(&spec)?;
    let end = executor(&file.settings.executor)
        .run(folder.clone(), CancellationToken::new())
        .await;
    folder.remove()?;
    let result = match end {
        TrialEnd::Finished(result) => *result,
        TrialEnd::Interrupted { reason } => anyhow::bail!(reason),
    };
    let TrialResult {
        outcome,
        measurement,
        times,
        log_tail,
        ..
    } = result;
    anyhow::ensure!(
        !measurement.coverage.is_empty(),
        "the defaults covered nothing ({outcome}); KLEE's log ends:\n{log_tail}"
    );
    let trial = format!(
        "the defaults covered {} branches with {} tests in {:.1} s, of which {:.1} s were start-up",
        measurement.coverage.len(),
        measurement.replays.tests,
        times.total(),
        times.startup
    );
    let compared =
        unblock(move || compare_with_gcov(&spec, &measurement.kept, scratch.path())).await;
    let compared = compared.unwrap_or_else(|error| {
        Verdict::Note.on("coverage", format!("not compared with gcov: {error:#}"))
    });
    Ok(vec![Verdict::Ok.on("trial", trial), compared])
}

fn compare_with_gcov(
    spec: &TrialSpec,
    tests: &[KeptTest],
    scratch: &Path,
) -> anyhow::Result<Finding> {
    let mut paths = Vec::new();
    for test in tests.iter().take(CROSS_CHECKED_TESTS) {
        let path = scratch.join(&test.name);
        fs::write(&path, &test.ktest)?;
        paths.push(path);
    }
    let check = cross_check(&spec.replay, &spec.sandbox, &paths, scratch)?;
    anyhow::ensure!(check.compared > 0, "no test left counters");
    Ok(match check.differences.first() {
        None => Verdict::Ok.on("coverage", format!("kleetune and gcov agree on all {} tests compared", check.compared)),
        Some(first) => Verdict::Problem.on(
            "coverage",
            format!(
                "kleetune and gcov differ on {} of {} tests (the first has {} branches by kleetune alone and {} by \
                 gcov alone); check that `gcov` under [engine] is the one of your compiler",
                check.differences.len(),
                check.compared,
                first.only_kleetune.len(),
                first.only_gcov.len()
            ),
        ),
    })
}
