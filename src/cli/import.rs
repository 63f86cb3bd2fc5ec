//! `kleetune import`: a campaign from Symetra's files, or from KLEE's output folders.

use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::context::Context;
use super::measure::variable;
use super::scope::ScopeArgs;
use super::{Result, failed, output, status};
use crate::api::Failure;
use crate::interchange::SymetraFiles;
use crate::model::SandboxChoice;
use crate::service::{CampaignReply, ImportOrigin, ImportRequest, KleeOutputs};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("origin").required(true).args(["trials", "klee_out"]))]
pub struct ImportArgs {
    /// The new campaign
    name: String,
    /// The target's source code
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,

    /// The trials, one in each row or column, with their Coverage
    #[arg(long, value_name = "CSV", help_heading = SYMETRA)]
    trials: Option<PathBuf>,
    /// The parameters' types, values and defaults
    #[arg(long, value_name = "JSON", conflicts_with = "klee_out", help_heading = SYMETRA)]
    parameters: Option<PathBuf>,
    /// Each trial's set of branches
    #[arg(long, value_name = "TXT", conflicts_with = "klee_out", help_heading = SYMETRA)]
    coverage: Option<PathBuf>,
    /// Each branch's file and line
    #[arg(long, value_name = "JSON", conflicts_with = "klee_out", help_heading = SYMETRA)]
    branches: Option<PathBuf>,

    /// KLEE's output folders, or folders that hold them, as SymTuner's does
    #[arg(long, value_name = "DIR", num_args = 1.., requires = "binary", help_heading = KLEE)]
    klee_out: Vec<PathBuf>,
    /// The target, built with --coverage, to measure their tests on
    #[arg(long, conflicts_with = "trials", help_heading = KLEE)]
    binary: Option<PathBuf>,
    /// The name that the target is started under [default: the binary's]
    #[arg(long, value_name = "NAME", conflicts_with = "trials", help_heading = KLEE)]
    program_name: Option<String>,
    /// Copy this file or folder into each test's working folder
    #[arg(long = "file", value_name = "PATH", conflicts_with = "trials", help_heading = KLEE)]
    files: Vec<PathBuf>,
    /// Add a variable to the target's fixed environment
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable, conflicts_with = "trials", help_heading = KLEE)]
    env: Vec<(String, String)>,
    /// What stands between the target and this machine
    #[arg(long, value_enum, default_value = "auto", help_heading = KLEE)]
    sandbox: SandboxChoice,
    #[command(flatten, next_help_heading = KLEE)]
    scope: ScopeArgs,
}

const SYMETRA: &str = "Symetra's files";
const KLEE: &str = "KLEE's output folders";

pub async fn run(args: ImportArgs, context: &Context) -> Result {
    let client = context.client().await?;
    let request = args.request(client.has_daemon())?;
    let reply: CampaignReply = client.post("/imports", &request).await?;
    output::notes(&reply.messages);
    context
        .output
        .show(&reply, |reply| status::describe(&reply.status))
}

impl ImportArgs {
    fn request(self, has_daemon: bool) -> Result<ImportRequest> {
        let absolute = |path: &PathBuf| std::path::absolute(path).map_err(failed);
        let input = |path: &Option<PathBuf>| {
            path.as_deref()
                .map(|path| input_path(path, has_daemon))
                .transpose()
        };
        let from = match input(&self.trials)? {
            Some(trials) => ImportOrigin::Symetra(SymetraFiles {
                trials,
                parameters: input(&self.parameters)?,
                coverage: input(&self.coverage)?,
                branches: input(&self.branches)?,
            }),
            None => ImportOrigin::Klee(KleeOutputs {
                folders: self.klee_out.iter().map(absolute).collect::<Result<_>>()?,
                binary: absolute(&self.binary.unwrap_or_default())?,
                program_name: self.program_name,
                directory: Some(std::env::current_dir().map_err(failed)?),
                files: self.files,
                env: self.env.into_iter().collect(),
                scope: self.scope.scope(),
                sandbox: self.sandbox,
            }),
        };
        Ok(ImportRequest {
            name: self.name,
            from,
            source: self.source.as_ref().map(absolute).transpose()?,
        })
    }
}

/// A path that means the same file to the daemon, as `/dev/stdin` does not.
fn input_path(path: &Path, has_daemon: bool) -> Result<PathBuf> {
    let refuse = |cause: String| Failure::invalid(format!("{}: {cause}", path.display()));
    let metadata = path.metadata().map_err(|error| refuse(error.to_string()))?;
    if !has_daemon {
        Ok(path.to_owned())
    } else if metadata.is_file() {
        path.canonicalize()
            .map_err(|error| refuse(error.to_string()))
    } else {
        Err(refuse(
            "the daemon can read only a regular file; save the data in one".to_owned(),
        ))
    }
}
