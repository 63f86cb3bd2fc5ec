//! The command line: one file for each verb.

use std::process::ExitCode;

use clap::Parser;

/// Tunes KLEE's options for branch coverage, with a person in the loop.
#[derive(Parser)]
#[command(version)]
struct Cli {}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    Cli::parse();
    ExitCode::SUCCESS
}
