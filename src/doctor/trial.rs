//! What one short trial tells of a campaign.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::checked::CheckedCampaign;
use super::probe::{ProbeTrial, Probed};
use super::target::UnfitTarget;
use super::{DoctorFinding, Severity, external_calls};
use crate::klee;
use crate::model::{KeptTest, Outcome, ReplayCounts, RunResult};
use crate::replay::cross_check;
use crate::run::RunSpec;
use crate::settings::Span;
use crate::threads::unblock;
use crate::toolchain::WorkingEngine;

const PROBE: ProbeTrial = ProbeTrial {
    exploring: Some(Duration::from_secs(10)),
    patience: Duration::from_mins(10),
};

/// gcov takes a fifth of a second for each.
const CROSS_CHECKED_TESTS: usize = 20;

pub(super) async fn examine(
    checked: &CheckedCampaign,
    engine: &WorkingEngine,
    data_dir: &Path,
) -> Vec<DoctorFinding> {
    let settings = &checked.file.settings;
    let probed = match PROBE
        .run(checked.baseline_on(engine), checked, data_dir)
        .await
    {
        Ok(probed) => probed,
        Err(error) if settings.executor.slurm().is_some() => {
            return vec![Severity::Problem.on("cluster", error)];
        }
        Err(error) => return vec![Severity::Problem.on("trial", error)],
    };
    if let Some(unfit) = UnfitTarget::of_trial(&probed) {
        return vec![Severity::Problem.on("target", unfit)];
    }
    let Probed {
        spec,
        result,
        node,
        folder,
        scratch,
    } = probed;
    let mut findings = Vec::new();
    if settings.executor.slurm().is_some() {
        let node = node.as_deref().unwrap_or("a node");
        let reached =
            format!("{node} ran the probe job, from the shared folder and in the sandbox");
        findings.push(Severity::Ok.on("cluster", reached));
    }
    findings.push(describe(&result));
    let output_dir = folder.generator_folders().tests;
    findings.extend(external_calls::examine(
        &klee::output::external_functions(&output_dir),
        result.stats.as_ref().map_or(&[], |stats| &stats.dead_ends),
        &result.outcome,
        &engine.bitcode,
    ));
    let lead_in = klee::stats::share_before_first_fork(&output_dir);
    findings.extend(describe_pace(&result, lead_in, settings.budget.trial_time));
    if !result.measurement.coverage.is_empty() {
        let tests = result.measurement.kept;
        let compared = unblock(move || compare_with_gcov(&spec, &tests, scratch.path())).await;
        findings.push(compared.unwrap_or_else(|error| {
            Severity::Note.on("coverage", format!("not compared with gcov: {error:#}"))
        }));
    }
    findings
}

fn describe(result: &RunResult) -> DoctorFinding {
    let RunResult {
        outcome,
        measurement,
        times,
        log_tail,
        ..
    } = result;
    if !measurement.coverage.is_empty() {
        let figures = format!(
            "the defaults covered {} branches with {} tests in {:.1} s, of which {:.1} s were start-up",
            measurement.coverage.len(),
            measurement.replays.tests,
            times.total(),
            times.startup
        );
        return Severity::Ok.on("trial", figures);
    }
    let ReplayCounts {
        tests,
        crashed,
        timed_out,
        no_counters,
        ..
    } = measurement.replays;
    let remedy = match outcome {
        _ if tests > 0 && crashed == tests => "; the binary crashed on every test",
        _ if tests > 0 && timed_out == tests => {
            "; every replay timed out, so raise `replay_timeout` under [engine]"
        }
        _ if tests > 0 && no_counters == tests => {
            "; no replay left counters, so check that the binary starts, and does not end in `exec`"
        }
        Outcome::OptionRejected { .. } => "; change the defaults under [space]",
        Outcome::OutOfMemory => "; raise `memory` under [budget]",
        Outcome::KilledAtDeadline if times.exploring == 0.0 => {
            "; raise `startup_time` under [budget]"
        }
        Outcome::KilledAtDeadline => {
            "; raise `grace_time`, or set a `max-solver-time` in the space"
        }
        _ => "",
    };
    let message =
        format!("the defaults covered nothing ({outcome}){remedy}. KLEE's log ends:\n{log_tail}");
    Severity::Problem.on("trial", message)
}

/// `lead_in` is the share of KLEE's run that came before its first fork.
fn describe_pace(
    result: &RunResult,
    lead_in: Option<f64>,
    trial_time: Span,
) -> Option<DoctorFinding> {
    let (times, limit) = (result.times, trial_time.0.as_secs_f64());
    let lead_in =
        (lead_in.unwrap_or_default() * (times.exploring + times.halting)).min(times.exploring);
    let message = if lead_in > limit / 2.0 {
        format!("the target runs for at least {lead_in:.0} s under KLEE before it first forks")
    } else if times.startup > limit {
        format!("KLEE takes {:.1} s to start", times.startup)
    } else {
        return None;
    };
    let message = format!(
        "{message}, so a `trial_time` of {trial_time} is too short; raise it under [budget]"
    );
    Some(Severity::Note.on("trial time", message))
}

fn compare_with_gcov(
    spec: &RunSpec,
    tests: &[KeptTest],
    scratch: &Path,
) -> anyhow::Result<DoctorFinding> {
    let mut paths = Vec::new();
    for test in tests.iter().take(CROSS_CHECKED_TESTS) {
        let path = scratch.join(&test.name);
        fs::write(&path, &test.ktest)?;
        paths.push(path);
    }
    let check = cross_check(&spec.replay, &spec.sandbox, &paths, scratch)?;
    anyhow::ensure!(check.compared > 0, "no test left counters");
    Ok(match check.differences.first() {
        None => Severity::Ok.on("coverage", format!("kleetune and gcov agree on all {} tests compared", check.compared)),
        Some(first) => Severity::Problem.on(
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
