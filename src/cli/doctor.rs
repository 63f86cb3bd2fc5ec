//! `kleetune doctor`: checks that a campaign would work.

use std::path::PathBuf;

use super::context::Context;
use super::{Result, failed, output};
use crate::api::Failure;
use crate::doctor::{DoctorFinding, Severity, examine};

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Also check this campaign's target and space, and run one short trial
    #[arg(value_name = "CAMPAIGN.toml")]
    file: Option<PathBuf>,
}

pub async fn run(args: DoctorArgs, context: &Context) -> Result {
    output::notes(context.data_dir.network_warning().as_slice());
    let findings = examine(args.file.as_deref(), context.data_dir.path())
        .await
        .map_err(Failure::invalid)?;
    context.output.show(&findings, |findings| {
        let line = |DoctorFinding {
                        subject,
                        verdict,
                        message,
                    }: &DoctorFinding| {
            format!("{:8}{subject}: {message}", verdict.to_string())
        };
        itertools::join(findings.iter().map(line), "\n")
    })?;
    match findings
        .iter()
        .find(|finding| finding.verdict == Severity::Problem)
    {
        Some(problem) => Err(failed(format!(
            "there is a problem with the {}",
            problem.subject
        ))),
        None => Ok(()),
    }
}
