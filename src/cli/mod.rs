//! The command line: one file for each verb.

mod backup;
mod budget;
mod bugs;
mod check_tuner;
mod client;
mod clone;
mod compare;
mod completions;
mod control;
mod costs;
mod daemon;
mod dashboard;
mod delete;
mod demo;
mod doctor;
mod engine_text;
mod error;
mod examples;
mod experiment;
mod export;
mod follow;
mod gap_text;
mod gaps;
mod groups;
mod helper;
mod hosting;
mod import;
mod init;

use crate::model::ErrorClass;
use context::{Context, default_data_dir};
use error::{Result, failed};
mod context;
mod kept_tests;
#[cfg(test)]
mod manual;
mod measure;
mod output;
mod prepare;
mod reach;
mod refine;
mod remedy;
mod repeats;
mod replay;
mod report;
mod run;
mod schedule;
mod scope;
mod serve;
mod status;
mod study;
mod submit;
mod trial;
mod trials;
mod waiting;
mod words;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use output::Printer;

use crate::api::Failure;
use crate::service::DataDir;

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
    Prepare(prepare::PrepareArgs),
    /// Write a commented campaign file
    Init(init::InitArgs),
    #[command(flatten)]
    Campaign(CampaignVerb),
    /// Measure the branch coverage of existing KLEE tests
    Measure(measure::MeasureArgs),
    /// Check a tuner of your own on made-up trials, without KLEE
    CheckTuner(check_tuner::CheckTunerArgs),
    /// Print a completion script for your shell
    Completions(completions::CompletionsArgs),
    #[command(flatten)]
    Helper(helper::Helper),
}

/// The verbs that use the data directory.
#[derive(Subcommand)]
enum CampaignVerb {
    /// Tune a small bundled program, with KLEE or from a recording of it
    Demo(demo::DemoArgs),
    /// Run or resume a campaign or a study in the foreground, until it ends
    Run(run::RunArgs),
    /// Run the daemon, which carries on with every campaign that was running
    Serve(serve::ServeArgs),
    /// Hand a campaign or a study to the daemon
    Submit(submit::SubmitArgs),
    /// Show where a campaign, a study or all of them stand
    Status(status::StatusArgs),
    /// List a campaign's finished trials, or show one in full
    Trials(trials::TrialsArgs),
    /// Explain the trials: progress, effects, failures and suggested refinements
    Report(report::ReportArgs),
    /// List where coverage is stuck, why, and what to do about it
    Gaps(gaps::GapsArgs),
    /// Find out whether lines or an analyser's warnings can be reached
    Reach(reach::ReachArgs),
    /// Show where KLEE's time goes, by function and line, and the remedies that fit
    Costs(costs::CostsArgs),
    /// Group trials, map them, and compare two groups down to the source line
    Groups(groups::GroupsArgs),
    /// Compare campaigns or a study's arms side by side, over their repeats
    Compare(compare::CompareArgs),
    /// Say which campaigns are repeats of one another, such as imported ones
    Repeats(repeats::RepeatsArgs),
    /// Edit the space for the next iteration
    Refine(refine::RefineArgs),
    /// Run the draft beside an unedited control, and report the difference
    Experiment(experiment::ExperimentArgs),
    /// Copy a campaign's settings, space, edits and examples, with or without its tests
    Clone(clone::CloneArgs),
    /// Apply the draft and start the next iteration, also early
    Next(control::NextArgs),
    /// Cancel the running trials until `resume`
    Pause(control::ControlArgs),
    /// Go on with a paused or stopped campaign
    Resume(control::ControlArgs),
    /// End a campaign before its budget is used
    Stop(control::ControlArgs),
    /// Change the budget or the workers, lift a limit, or extend a finished campaign
    Budget(budget::BudgetArgs),
    /// Change when a campaign may run, or its priority
    Schedule(schedule::ScheduleArgs),
    /// Bring your own inputs for KLEE to go on from; list or remove them
    Examples(examples::ExamplesArgs),
    /// List the kept tests, write them out, or find one that reaches a line
    Tests(kept_tests::TestsArgs),
    /// List the bugs that a campaign's tests show
    Bugs(bugs::BugsArgs),
    /// Run a kept test on the target, in the sandbox
    Replay(replay::ReplayArgs),
    /// Make a campaign of Symetra's files, or of KLEE's or SymTuner's output folders
    Import(import::ImportArgs),
    /// Write a campaign's results, tests, space or best commands for other tools
    Export(export::ExportArgs),
    /// Print the dashboard's address, for you or for a colleague
    Dashboard(dashboard::DashboardArgs),
    /// Copy the database, also while a daemon runs
    Backup(backup::BackupArgs),
    /// Delete a campaign or a study with all its trials
    Delete(delete::DeleteArgs),
    /// Check the tools, and a campaign's target and space
    Doctor(doctor::DoctorArgs),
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
            Self::Gaps(args) => gaps::run(args, context).await,
            Self::Reach(args) => reach::run(args, context).await,
            Self::Costs(args) => costs::run(args, context).await,
            Self::Groups(args) => groups::run(args, context).await,
            Self::Compare(args) => compare::run(args, context).await,
            Self::Repeats(args) => repeats::run(args, context).await,
            Self::Refine(args) => refine::run(args, context).await,
            Self::Experiment(args) => experiment::run(args, context).await,
            Self::Clone(args) => clone::run(args, context).await,
            Self::Next(args) => control::next(args, context).await,
            Self::Pause(args) => control::run("pause", args, context).await,
            Self::Resume(args) => control::run("resume", args, context).await,
            Self::Stop(args) => control::run("stop", args, context).await,
            Self::Budget(args) => budget::run(args, context).await,
            Self::Schedule(args) => schedule::run(args, context).await,
            Self::Examples(args) => examples::run(args, context).await,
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
        Verb::Prepare(args) => prepare::run(&args, Printer { json }),
        Verb::Init(args) => init::run(args, Printer { json }),
        Verb::CheckTuner(args) => check_tuner::run(args, Printer { json }),
        Verb::Completions(args) => completions::run(&args, &Cli::command()),
        Verb::Campaign(verb) => run_on_data_dir(verb, data_dir, Printer { json }),
        Verb::Measure(args) => {
            measure::run(&args, data_dir, json).map_err(|error| match error.is_bad_input() {
                true => Failure::invalid(error.to_string()),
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
    match error.class {
        ErrorClass::Invalid | ErrorClass::NotFound => ExitCode::from(2),
        ErrorClass::Conflict | ErrorClass::Failed => ExitCode::FAILURE,
    }
}

fn run_on_data_dir(verb: CampaignVerb, data_dir: Option<PathBuf>, output: Printer) -> Result {
    let data_dir = data_dir.ok_or_else(|| {
        Failure::invalid("there is no home directory to keep campaigns in; give --data-dir")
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
