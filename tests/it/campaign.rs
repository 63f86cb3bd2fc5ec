//! Whole campaigns, through the command line and the API.

mod access;
mod api;
mod bad_input;
mod broken;
mod contention;
mod creation;
mod edit_history;
mod engines;
mod external;
mod faults;
mod findings;
mod hostile;
mod mixed_faults;
mod needs_slurm;
mod needs_targets;
mod odd_cluster;
mod refine;
mod replanning;
mod run;
mod schedule;
mod series;
mod steering;
mod truthful;
mod tuning;
mod upkeep;

use serde_json::Value;

use crate::support::{Gate, Project};

/// A campaign that goes through its iterations without a review.
fn budget(trials: u32, iterations: u32) -> String {
    format!(
        "{}[review]\nmode = 'continue'\n",
        budget_with_reviews(trials, iterations)
    )
}

fn budget_with_reviews(trials: u32, iterations: u32) -> String {
    format!("[budget]\ntrials_per_iteration = {trials}\niterations = {iterations}\nworkers = 2\n")
}

/// Holds each trial until the gate opens.
fn held_by(gate: &Gate) -> String {
    let option = gate.option();
    let (name, path) = option.trim_start_matches('-').split_once('=').unwrap();
    format!("[space.fixed]\n{name} = {path:?}\n")
}

fn wait_for_two_running(project: &Project) -> Value {
    project.wait_until("two running trials", |status| {
        status["running"].as_array().unwrap().len() == 2
    })
}

fn column(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}
