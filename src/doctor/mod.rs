//! Checks the tools, and with a campaign file the target and the space, through one short trial.

mod admission;
mod checked;
mod external_calls;
mod finding;
mod probe;
mod study;
mod target;
mod tools;
mod trial;

use std::path::Path;

use jiff::Timestamp;

use crate::interchange::examples::read_declared;
use crate::settings::{Opening, Schedule, SettingsError, StudyFile};
use crate::threads::unblock;
pub use admission::admit;
pub use checked::CheckedCampaign;
pub use finding::{DoctorFinding, Severity};
pub use probe::{ProbeTrial, ProbeTrialError};
pub use study::CheckedStudy;
pub use target::UnfitTarget;

/// `hidden` is the data directory. An error is one in the campaign file.
pub async fn examine(
    file: Option<&Path>,
    hidden: &Path,
) -> Result<Vec<DoctorFinding>, SettingsError> {
    let Some(file) = file else {
        return Ok(unblock(tools::examine).await);
    };
    if StudyFile::is_at(file) {
        return study::examine(file, hidden).await;
    }
    let checked = CheckedCampaign::load(file, hidden).await?;
    let CheckedCampaign { file, toolchain } = &checked;
    let engines = checked.engines();
    if let [only] = &engines[..]
        && let Some(unfit) = admission::unfit_files(&checked, only).await
    {
        return Ok(vec![Severity::Problem.on("target", unfit).of(only)]);
    }
    let (branches, parameters) = (
        toolchain.meter.table().len(),
        file.space.space.parameters.len(),
    );
    let working = toolchain
        .engines
        .working()
        .iter()
        .map(|it| Severity::Ok.on("KLEE", it.klee.identity()).of(it));
    let broken = toolchain
        .engines
        .broken()
        .iter()
        .map(|(name, cause)| Severity::Problem.on("KLEE", format!("{name}: {cause}")));
    let mut findings: Vec<_> = working.chain(broken).collect();
    findings.extend([
        Severity::Ok.on(
            "target",
            format!(
                "{branches} branches in {}",
                file.settings.target.binary.display()
            ),
        ),
        Severity::Ok.on("space", format!("{parameters} parameters")),
    ]);
    let scope = file.settings.coverage.summary();
    findings.extend(scope.map(|scope| Severity::Ok.on("scope", scope.text)));
    findings.extend(
        file.space
            .notices
            .iter()
            .map(|notice| Severity::Note.on("campaign", notice)),
    );
    for declared in &file.examples {
        let mut notices = Vec::new();
        findings.push(
            match read_declared(declared, &file.settings.target.args, &[], &mut notices) {
                Ok(examples) => Severity::Ok.on(
                    "examples",
                    format!("{}: {}", declared.place, examples.len()),
                ),
                Err(error) => Severity::Problem.on("examples", error.to_string()),
            },
        );
        findings.extend(notices.iter().map(|it| Severity::Note.on("examples", it)));
    }
    findings.extend(describe_schedule(&file.settings.schedule));
    findings.extend(tools::describe_protection(toolchain.fingerprint.protection));
    for engine in &engines {
        let own = match admission::unfit_files(&checked, engine).await {
            Some(unfit) => vec![Severity::Problem.on("target", unfit)],
            None => trial::examine(&checked, engine, hidden).await,
        };
        findings.extend(own.into_iter().map(|it| it.of(engine)));
    }
    Ok(findings)
}

fn describe_schedule(schedule: &Schedule) -> Vec<DoctorFinding> {
    let mut findings = Vec::new();
    if schedule.openings(Timestamp::now()).next().is_none() {
        findings.push(Severity::Problem.on("schedule", "it has ended; move `stop`"));
    }
    let openings = schedule.upcoming(Timestamp::now());
    findings.extend(openings.iter().map(|it| {
        Severity::Ok.on(
            "schedule",
            format!("runs {}", it.in_words(&schedule.zone())),
        )
    }));
    let repeats =
        std::iter::successors(Some(schedule.start.unwrap_or_else(Timestamp::now)), |at| {
            schedule.repeat_after(*at)
        });
    findings.extend(repeats.skip(1).take(3).map(|from| {
        Severity::Ok.on(
            "schedule",
            format!(
                "a repeat runs {}",
                Opening { from, until: None }.in_words(&schedule.zone())
            ),
        )
    }));
    findings
}
