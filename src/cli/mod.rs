//! The command line: one file for each verb.

mod backup;
mod budget;
mod bugs;
mod client;
mod compare;
mod completions;
mod control;
mod daemon;
mod dashboard;
mod delete;
mod demo;
mod doctor;
mod export;
mod follow;
mod groups;
mod helper;
mod import;
mod init;
mod kept_tests;
#[cfg(test)]
mod manual;
mod measure;
mod output;
mod prepare;
mod refine;
mod replay;
mod report;
mod run;
mod serve;
mod status;
mod submit;
mod trial;
mod trials;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;

use clap::{Parser, Subcommand};
use client::Client;
use output::Output;

use crate::service::{DataDir, ServiceError};

type Result<T = ()> = std::result::Result<T, ServiceError>;

/// Tunes KLEE's options for branch coverage, with a person in the loop.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  kleetune demo                       a bundled campaign, with or without KLEE
  kleetune prepare sed-4.9.tar.xz     build a program of your own, then follow what it prints
  kleetune run sed.toml               run a campaign, and print the dashboard's address
  kleetune report sed                 see which parameters matter, and which fail
  kleetune refine sed remove search dfs
  kleetune next sed                   apply your edits in the next iteration"
)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// Where campaigns are kept [default: ~/.local/share/kleetune]
    #[arg(long, global = true, env = "KLEETUNE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Verb {
    /// Build a program as bitcode for KLEE, and with coverage
    Prepare(prepare::Args),
    /// Write a commented campaign file
    Init(init::Args),
    #[command(flatten)]
    Campaign(CampaignVerb),
    /// Measure the branch coverage of existing KLEE tests
    Measure(measure::Args),
    /// Print a completion script for your shell
    Completions(completions::Args),
    #[command(flatten)]
    Helper(helper::Helper),
}

/// The verbs that use the data directory.
#[derive(Subcommand)]
enum CampaignVerb {
    /// Tune a small bundled program, with KLEE or from a recording of it
    Demo(demo::Args),
    /// Run or resume one campaign in the foreground, until it ends
    Run(run::Args),
    /// Run the daemon, which carries on with every campaign that was running
    Serve(serve::Args),
    /// Hand a campaign to the daemon
    Submit(submit::Args),
    /// Show where one campaign or all of them stand
    Status(status::Args),
    /// List a campaign's finished trials, or show one in full
    Trials(trials::Args),
    /// Explain the trials: progress, effects, failures and suggested refinements
    Report(report::Args),
    /// Group trials, map them, and compare two groups down to the source line
    Groups(groups::Args),
    /// Compare campaigns or tuners side by side, over their repeats
    Compare(compare::Args),
    /// Edit the space for the next iteration
    Refine(refine::Args),
    /// Apply the draft and start the next iteration, also early
    Next(control::NextArgs),
    /// Cancel the running trials until `resume`
    Pause(control::Args),
    /// Go on with a paused or stopped campaign
    Resume(control::Args),
    /// End a campaign before its budget is used
    Stop(control::Args),
    /// Change the budget or the workers, or extend a finished campaign
    Budget(budget::Args),
    /// List the kept tests, write them out, or find one that reaches a line
    Tests(kept_tests::Args),
    /// List the bugs that a campaign's tests show
    Bugs(bugs::Args),
    /// Run a kept test on the target, in the sandbox
    Replay(replay::Args),
    /// Make a campaign of Symetra's files, or of KLEE's or SymTuner's output folders
    Import(import::Args),
    /// Write a campaign's results, tests, space or best commands for other tools
    Export(export::Args),
    /// Print the dashboard's address, for you or for a colleague
    Dashboard(dashboard::Args),
    /// Copy the database, also while a daemon runs
    Backup(backup::Args),
    /// Delete a campaign with all its trials
    Delete(delete::Args),
    /// Check the tools, and a campaign's target and space
    Doctor(doctor::Args),
}

/// A program with its arguments, which is never empty.
#[derive(Clone)]
struct Words(Vec<String>);

impl FromStr for Words {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let words = match Path::new(text).is_file() {
            true => Some(vec![text.to_owned()]),
            false => shlex::split(text).filter(|words| !words.is_empty()),
        };
        words.map(Self).ok_or("it is neither a path nor a command")
    }
}

/// What every verb on the data directory is given.
struct Context {
    data_dir: DataDir,
    output: Output,
}

impl Context {
    async fn client(&self) -> Result<Client> {
        Client::connect(&self.data_dir).await
    }
}

impl CampaignVerb {
    async fn run(self, context: &Context) -> Result {
        match self {
            Self::Demo(args) => demo::run(args, context).await,
            Self::Run(args) => run::run(args, context).await,
            Self::Serve(args) => serve::run(args, context).await,
            Self::Submit(args) => submit::run(args, context).await,
            Self::Status(args) => status::run(args, context).await,
            Self::Trials(args) => trials::run(args, context).await,
            Self::Report(args) => report::run(args, context).await,
            Self::Groups(args) => groups::run(args, context).await,
            Self::Compare(args) => compare::run(args, context).await,
            Self::Refine(args) => refine::run(args, context).await,
            Self::Next(args) => control::next(args, context).await,
            Self::Pause(args) => control::run("pause", args, context).await,
            Self::Resume(args) => control::run("resume", args, context).await,
            Self::Stop(args) => control::run("stop", args, context).await,
            Self::Budget(args) => budget::run(args, context).await,
            Self::Tests(args) => kept_tests::run(args, context).await,
            Self::Bugs(args) => bugs::run(args, context).await,
            Self::Replay(args) => replay::run(args, context).await,
            Self::Import(args) => import::run(args, context).await,
            Self::Export(args) => export::run(args, context).await,
            Self::Dashboard(args) => dashboard::run(args, context).await,
            Self::Backup(args) => backup::run(args, context).await,
            Self::Delete(args) => delete::run(args, context).await,
            Self::Doctor(args) => doctor::run(args, context).await,
        }
    }
}

/// Runs the command line of this process. It exits with 0 when done, 2 on bad input, and else 1.
pub fn main() -> ExitCode {
    let Cli {
        verb,
        data_dir,
        json,
    } = Cli::parse();
    let data_dir = data_dir.or_else(default_data_dir);
    let done = match verb {
        Verb::Prepare(args) => prepare::run(&args, Output { json }),
        Verb::Init(args) => init::run(args, Output { json }),
        Verb::Completions(args) => completions::run(&args),
        Verb::Campaign(verb) => run_on_data_dir(verb, data_dir, Output { json }),
        Verb::Measure(args) => {
            measure::run(&args, data_dir, json).map_err(|error| match error.is_bad_input() {
                true => ServiceError::Invalid(error.to_string()),
                false => failed(error),
            })
        }
        // These are forked and sandboxed, so they start no thread.
        Verb::Helper(helper) => helper.run().map_err(failed),
    };
    let Err(error) = done else {
        return ExitCode::SUCCESS;
    };
    output::note(format_args!("error: {error}"));
    match error {
        ServiceError::Invalid(_) | ServiceError::NotFound(_) => ExitCode::from(2),
        ServiceError::Conflict(_) | ServiceError::Failed(_) => ExitCode::FAILURE,
    }
}

fn run_on_data_dir(verb: CampaignVerb, data_dir: Option<PathBuf>, output: Output) -> Result {
    let data_dir = data_dir.ok_or_else(|| {
        ServiceError::Invalid(
            "there is no home directory to keep campaigns in; give --data-dir".to_owned(),
        )
    })?;
    let context = Context {
        data_dir: DataDir::open(&data_dir)?,
        output,
    };
    // Trials are started from the runtime's workers, which live as long as the daemon does.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .map_err(failed)?;
    runtime.block_on(verb.run(&context))
}

fn default_data_dir() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    Some(
        chosen
            .or_else(|| Some(std::env::home_dir()?.join(".local/share")))?
            .join("kleetune"),
    )
}

fn failed(cause: impl std::fmt::Display) -> ServiceError {
    ServiceError::Failed(format!("{cause:#}"))
}
