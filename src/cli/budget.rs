//! `kleetune budget`: changes how much a campaign runs.

use std::num::NonZero;

use axum::http::Method;

use super::context::Context;
use super::{Result, control};
use crate::campaign::{BudgetChange, OptionalLimit};
use crate::settings::{Memory, Span};

#[derive(clap::Args)]
pub struct BudgetArgs {
    /// The campaign or study
    name: String,
    #[command(flatten)]
    change: BudgetFlags,
}

#[derive(clap::Args)]
#[group(required = true)]
struct BudgetFlags {
    /// KLEE's time for each trial that starts from now on, such as 2m
    #[arg(long, value_name = "TIME")]
    trial_time: Option<Span>,
    /// The trials in this and each later iteration
    #[arg(long, value_name = "N")]
    trials_per_iteration: Option<NonZero<u32>>,
    /// The iterations in all
    #[arg(long, value_name = "N")]
    iterations: Option<NonZero<u32>>,
    /// The wall time in all, less pauses and reviews, such as 4d
    #[arg(long, value_name = "TIME")]
    total_time: Option<Span>,
    /// The sum of the times of all trials and mutation runs, such as 200h
    #[arg(long, value_name = "TIME")]
    cpu_time: Option<Span>,
    /// End once Acc has not risen for this long
    #[arg(long, value_name = "TIME")]
    plateau: Option<Span>,
    /// The trials that run at once
    #[arg(long, value_name = "N")]
    workers: Option<NonZero<u32>>,
    /// The cap on one trial's memory, such as 8GiB
    #[arg(long, value_name = "SIZE")]
    memory: Option<Memory>,
    /// Do without these limits
    #[arg(long, value_name = "LIMIT", value_enum, value_delimiter = ',')]
    lift: Vec<OptionalLimit>,
}

pub async fn run(BudgetArgs { name, change }: BudgetArgs, context: &Context) -> Result {
    let BudgetFlags {
        trial_time,
        trials_per_iteration,
        iterations,
        total_time,
        cpu_time,
        plateau,
        workers,
        memory,
        lift,
    } = change;
    let change = BudgetChange {
        trial_time,
        trials_per_iteration,
        iterations,
        total_time,
        cpu_time,
        plateau,
        workers,
        memory,
        lift,
    };
    control::steer(context, Method::PATCH, &name, "/budget", &change).await
}
