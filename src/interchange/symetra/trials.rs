//! Writes the trials file.

use super::facts::Fact;
use crate::coverage::CoverageScope;
use crate::interchange::Archive;
use crate::interchange::cell::{write_text, write_value};
use crate::model::{AccByOrigin, FinishedTrial, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::interchange) enum TrialsLayout {
    /// As Symetra's own files are.
    TrialsInColumns,
    /// As spreadsheets, R and pandas like it.
    TrialsInRows,
}

pub(in crate::interchange) fn write(archive: &Archive, layout: TrialsLayout) -> Vec<u8> {
    let trials = &archive.trials;
    let accumulated = archive.accumulated();
    let is_mixed = archive.mixed_origins().is_some();
    let field = |name: String, cells: Vec<String>| [vec![name], cells].concat();
    let fact_field = |fact: Fact| {
        if matches!(fact, Fact::AccumulatedBy(_)) && !is_mixed {
            return None;
        }
        let cells = trials.iter().zip(&accumulated);
        let cells: Vec<_> = cells
            .map(|(trial, acc)| fact_cell(fact, trial, *acc, &archive.scope))
            .collect();
        let is_known = cells.iter().any(Option::is_some);
        let cells = cells.into_iter().map(Option::unwrap_or_default).collect();
        (is_known || matches!(fact, Fact::Trial | Fact::Coverage))
            .then(|| field(fact.title().to_owned(), cells))
    };
    let parameter_fields = archive.parameter_names().map(|name| {
        let values = trials.iter().map(|trial| trial.configuration.get(name));
        field(write_text(name), values.map(write_value).collect())
    });
    // Symetra's files open with the trials' numbers and end with their coverage.
    let [number, other_facts @ ..] = Fact::ALL;
    let fields: Vec<Vec<String>> = fact_field(number)
        .into_iter()
        .chain(parameter_fields)
        .chain(other_facts.into_iter().filter_map(fact_field))
        .collect();

    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = match layout {
        TrialsLayout::TrialsInColumns => fields
            .iter()
            .try_for_each(|field| writer.write_record(field)),
        TrialsLayout::TrialsInRows => (0..=trials.len())
            .try_for_each(|row| writer.write_record(fields.iter().map(|field| &field[row]))),
    };
    written.expect("the records are of one length, and go to memory");
    writer.into_inner().expect("flushing to memory cannot fail")
}

fn fact_cell(
    fact: Fact,
    trial: &FinishedTrial,
    acc: Option<AccByOrigin>,
    scope: &CoverageScope,
) -> Option<String> {
    let outcome = || serde_json::json!(trial.outcome);
    Some(match fact {
        Fact::Trial => trial.id.to_string(),
        Fact::Iteration => trial.iteration.to_string(),
        Fact::Baseline => write_value(&trial.baseline.into()),
        Fact::Outcome => outcome()["kind"].as_str()?.to_owned(),
        Fact::OutcomeDetails => match trial.outcome {
            Outcome::LostPaths { .. }
            | Outcome::OptionRejected { .. }
            | Outcome::Crashed { .. }
            | Outcome::Error { .. } => outcome().to_string(),
            _ => return None,
        },
        Fact::Seconds => trial.seconds?.to_string(),
        Fact::Exploring => trial.exploring?.to_string(),
        Fact::Startup => trial.times?.startup.to_string(),
        Fact::ExploringTime => trial.times?.exploring.to_string(),
        Fact::Halting => trial.times?.halting.to_string(),
        Fact::Measuring => trial.times?.measuring.to_string(),
        Fact::SolverShare => trial.solver?.share.to_string(),
        Fact::SolverQueries => trial.solver?.queries?.to_string(),
        Fact::States => trial.solver?.states.to_string(),
        Fact::FinishedAfter => trial.finished_after?.to_string(),
        Fact::SeedTest => trial.seed?.test.to_string(),
        Fact::BeyondSeed => trial.seed?.added.to_string(),
        Fact::Scope if scope.is_whole() => return None,
        Fact::Scope => serde_json::json!(scope).to_string(),
        Fact::Coverage => trial.coverage.to_string(),
        Fact::Accumulated => acc?.total().to_string(),
        Fact::AccumulatedBy(origin) => acc?.of(origin).to_string(),
    })
}
