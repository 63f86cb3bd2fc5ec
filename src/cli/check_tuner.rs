//! `kleetune check-tuner`: checks a tuner's program without KLEE.

use itertools::Itertools;

use super::output::Printer;
use super::{Result, failed};
use crate::settings::{LoadedSpace, Preset, Span};
use crate::tuner::{TunerCheck, TunerProgram, check_tuner};

#[derive(clap::Args)]
#[command(after_help = "Example:
  kleetune check-tuner -- python3 rare_seeds.py")]
pub struct CheckTunerArgs {
    /// The space that it is given
    #[arg(long, value_enum, default_value = "frontier")]
    preset: Preset,
    /// How long it may take to read a message or to answer
    #[arg(long, value_name = "TIME", default_value = "10s")]
    timeout: Span,
    /// The tuner's program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub fn run(
    CheckTunerArgs {
        preset,
        timeout,
        command,
    }: CheckTunerArgs,
    printer: Printer,
) -> Result {
    let program = TunerProgram {
        command,
        directory: ".".into(),
        timeout,
        baseline_exploring: None,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(failed)?;
    let checks = runtime.block_on(check_tuner(program, LoadedSpace::preset(preset).space));
    printer.show(&checks, |checks| checks.iter().map(describe).join("\n"))?;
    checks
        .into_iter()
        .find_map(|it| it.fault)
        .map_or(Ok(()), |fault| Err(failed(fault)))
}

fn describe(
    TunerCheck {
        stage,
        rejections,
        fault,
    }: &TunerCheck,
) -> String {
    let verdict = if fault.is_some() { "problem" } else { "ok" };
    match rejections {
        0 => format!("{verdict:8}{stage}"),
        count => format!("{verdict:8}{stage} (answers rejected: {count})"),
    }
}
