//! The command line: one file for each verb.

mod helper;
mod measure;
mod trial;

use std::fmt::Display;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tunes KLEE's options for branch coverage, with a person in the loop.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Verb {
    /// Measure the branch coverage of existing KLEE tests
    Measure(measure::Args),
    #[command(flatten)]
    Helper(helper::Helper),
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let done = match cli.verb {
        Verb::Measure(args) => measure::run(&args, cli.json)
            .map_err(|error| fail(&error, if error.is_bad_input() { 2 } else { 1 })),
        Verb::Helper(helper) => helper.run().map_err(|error| fail(&error, 1)),
    };
    done.err().unwrap_or(ExitCode::SUCCESS)
}

fn fail(error: &impl Display, code: u8) -> ExitCode {
    eprintln!("error: {error}");
    ExitCode::from(code)
}
