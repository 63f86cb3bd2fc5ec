//! `kleetune report`: progress, effects, failures and suggested refinements.

use std::env;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::client::campaign_path;
use super::context::{Context, default_data_dir};
use super::output::{acc_with_origins, or_dash, table, word_for};
use super::{Result, engine_text, gaps};
use crate::analytics::effects::{Effects, ModelVerdict, Objective, ParameterEffect, ValueEffect};
use crate::analytics::failures::{FailureRate, Failures};
use crate::analytics::progress::Progress;
use crate::analytics::suggestions::{Suggestion, SuggestionEvidence};
use crate::query::CampaignReport;
use crate::space::{Edit, MutationShare};
use crate::toolchain::shell_words;

/// The text lists this many parameters. JSON has them all.
const TOP_PARAMETERS: usize = 15;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// The campaign
    name: String,
    /// Only this iteration's trials
    #[arg(long, value_name = "N")]
    iteration: Option<u32>,
    /// What to score trials by
    #[arg(long, value_enum, default_value = "coverage")]
    objective: Objective,
}

pub async fn run(args: ReportArgs, context: &Context) -> Result {
    let objective = format!("objective={}", word_for(&args.objective));
    let iteration = args.iteration.map(|number| format!("iteration={number}"));
    let query = [objective].into_iter().chain(iteration).join("&");
    let path = campaign_path(&args.name, &format!("/report?{query}"))?;
    let client = context.client().await?;
    let report: CampaignReport = client.get(&path).await?;
    let refine = RefineCommand::new(&args.name, context.data_dir.path());
    context
        .output
        .show(&report, |report| describe(report, &refine))?;
    gaps::show_hint(&client, &args.name, context.output).await
}

/// Spells edits as commands that can be pasted into a shell.
struct RefineCommand(Vec<String>);

impl RefineCommand {
    fn new(campaign: &str, data_dir: &Path) -> Self {
        let implied = env::var_os("KLEETUNE_DATA_DIR").map(PathBuf::from);
        let implied = implied
            .or_else(default_data_dir)
            .and_then(|path| path.canonicalize().ok());
        let mut words = vec!["kleetune".to_owned()];
        if implied != data_dir.canonicalize().ok() {
            words.extend(["--data-dir".to_owned(), data_dir.display().to_string()]);
        }
        words.extend(["refine".to_owned(), campaign.to_owned()]);
        Self(words)
    }

    fn staging(&self, edits: &[Edit]) -> String {
        let command = |edit: &Edit| {
            let mut words = edit.words();
            if words.iter().any(|word| word.starts_with('-')) {
                words.insert(1, "--".to_owned());
            }
            shell_words(&[&self.0[..], &words].concat())
        };
        edits.iter().map(command).join(" && ")
    }
}

fn describe(report: &CampaignReport, refine: &RefineCommand) -> String {
    let title = match report.iteration {
        Some(number) => format!("{}, iteration {number}", report.campaign),
        None => report.campaign.clone(),
    };
    let title = match &report.scope {
        Some(scope) => format!("{title} (scope: {scope})"),
        None => title,
    };
    if report.effects.trials == 0 {
        return format!("{title}: no trial has finished yet.");
    }
    [format!("{title}: {}", describe_progress(&report.progress))]
        .into_iter()
        .chain(engine_text::describe(&report.engines))
        .chain([
            describe_effects(&report.effects),
            describe_failures(&report.failures),
            describe_suggestions(&report.suggestions, refine),
        ])
        .chain(report.inconclusive.clone())
        .chain(report.mutation_advice.iter().map(|advice| {
            let edit = Edit::Mutation {
                share: MutationShare::Auto,
            };
            format!("{advice}\n  {}", refine.staging(&[edit]))
        }))
        .join("\n\n")
}

fn describe_progress(progress: &Progress) -> String {
    let figures = progress.figures;
    let mut text = format!(
        "{} trials, Acc {}, Acc_30 {}, N_failed {}",
        figures.trials,
        acc_with_origins(figures.acc_by_origin),
        or_dash(figures.acc_30),
        figures.n_failed
    );
    if let Some(outlook) = progress.outlook {
        text += &format!(
            "\nThe next trial has a {:.0}% chance of a new branch; as many trials again should find about {:.0}.",
            100.0 * outlook.chance_of_new_branch,
            outlook.expected_from_doubling
        );
    }
    if progress.iterations.len() > 1 {
        let rows = progress.iterations.iter().map(|iteration| {
            [
                iteration.number.to_string(),
                iteration.figures.trials.to_string(),
                or_dash(iteration.figures.acc),
                or_dash(iteration.figures.acc_30),
                iteration.figures.n_failed.to_string(),
                format!("{:.0}", iteration.mean_coverage),
                or_dash(iteration.new_branches),
            ]
        });
        let header = [
            "iteration",
            "trials",
            "Acc",
            "Acc_30",
            "N_failed",
            "mean coverage",
            "new branches",
        ];
        text += &format!("\n\n{}", table(header, rows));
    }
    text
}

fn describe_effects(effects: &Effects) -> String {
    let circumstances = effects.circumstances.iter().map(|it| &it.summary);
    let summaries = circumstances.chain([&effects.model.summary]).join("\n");
    let heading = format!("Effects on {}\n{summaries}", effects.objective);
    // A weak model's best and worst values are as likely noise as not.
    if effects.model.verdict != ModelVerdict::Usable {
        return heading;
    }
    let ranked = effects
        .parameters
        .iter()
        .filter(|parameter| parameter.importance > 0.0);
    let rows = ranked.take(TOP_PARAMETERS).map(effect_row).collect_vec();
    if rows.is_empty() {
        return heading;
    }
    let rest = match effects.parameters.len() - rows.len() {
        0 => String::new(),
        more => format!("\n{more} more with less effect; --json lists every parameter and value."),
    };
    let header = [
        "parameter",
        "mean |SHAP|",
        "best value",
        "worst value",
        "default",
    ];
    format!("{heading}\n\n{}{rest}", table(header, rows))
}

fn effect_row(parameter: &ParameterEffect) -> [String; 5] {
    let values = parameter.values.iter().chain(&parameter.repeats);
    let by_effect = values
        .filter_map(|value| Some((value, value.effect?)))
        .sorted_by(|a, b| a.1.total_cmp(&b.1))
        .collect_vec();
    let cell = |value: Option<&(&ValueEffect, f64)>| {
        or_dash(value.map(|(value, effect)| format!("{} ({effect:+.1})", value.label)))
    };
    [
        parameter.name.clone(),
        format!("{:.1}", parameter.importance),
        cell(by_effect.last()),
        cell(by_effect.first()),
        parameter.default.to_string(),
    ]
}

fn describe_failures(failures: &Failures) -> String {
    if failures.overall.failed == 0 {
        return "Failures\nEvery trial covered something.".to_owned();
    }
    let causes = failures
        .causes
        .iter()
        .map(|cause| format!("{} {}", cause.trials, cause.kind))
        .join(", ");
    let heading = format!(
        "Failures\n{} trials covered nothing. By cause: {causes}.",
        failures.overall
    );
    if failures.patterns.is_empty() {
        return format!(
            "{heading}\nNo value, range or pair goes with them more than chance would."
        );
    }
    let rows = failures.patterns.iter().map(|pattern| {
        let FailureRate { low, high, .. } = pattern.matching;
        [
            pattern.label.clone(),
            pattern.matching.to_string(),
            format!("{:.0}-{:.0}%", 100.0 * low, 100.0 * high),
            pattern.others.to_string(),
            // A p-value too small for a float is not zero.
            format!("{:.0e}", pattern.adjusted_p.max(1e-300)),
        ]
    });
    let header = [
        "trials with",
        "failed",
        "95% interval",
        "others failed",
        "adjusted p",
    ];
    format!("{heading}\n\n{}", table(header, rows))
}

fn describe_suggestions(suggestions: &[Suggestion], refine: &RefineCommand) -> String {
    if suggestions.is_empty() {
        return "Suggestions\nNone that the evidence supports.".to_owned();
    }
    let mut paragraphs = Vec::new();
    // Most of KLEE's options have no effect on a given target, so these get a row each.
    let mut exclusions = Vec::new();
    for suggestion in suggestions {
        let (command, price) = (refine.staging(&suggestion.edits), &suggestion.price);
        match suggestion.evidence {
            SuggestionEvidence::NoEffect { importance, .. } => exclusions.push([
                format!("{importance:.1}"),
                price.trials.to_string(),
                or_dash(
                    price
                        .branches
                        .map(|b| format!("{} ({:.0})", b.owned, b.expected)),
                ),
                command,
            ]),
            SuggestionEvidence::Fails { .. }
            | SuggestionEvidence::Observed { .. }
            | SuggestionEvidence::BeatsDefault { .. } => {
                paragraphs.push(format!(
                    "{}\n{}\n  {command}",
                    suggestion.reason, price.summary
                ));
            }
        }
    }
    if !exclusions.is_empty() {
        let header = [
            "mean |SHAP|",
            "trials ruled out",
            "own branches (by chance)",
            "",
        ];
        paragraphs.push(format!(
            "These parameters show no effect:\n{}",
            table(header, exclusions)
        ));
    }
    format!("Suggestions\n{}", paragraphs.join("\n\n"))
}
