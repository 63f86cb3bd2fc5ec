//! The command line: one file for each verb.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::trial::sandbox;

/// Tunes KLEE's options for branch coverage, with a person in the loop.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    #[command(name = sandbox::WARDEN_VERB, hide = true)]
    SandboxWarden,
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let done = match Cli::parse().verb {
        Verb::SandboxWarden => sandbox::run_warden(),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
