//! Shows a campaign's progress until it finishes: a bar on a terminal, and plain lines elsewhere.

use std::io::{self, IsTerminal};
use std::mem::discriminant;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use indicatif::{ProgressBar, ProgressStyle};

use super::client::{Client, campaign_path};
use super::output::{self, Printer, acc_with_origins, or_dash, rough_time};
use super::{Result, failed};
use crate::analytics::Figures;
use crate::query::CampaignStatus;
use crate::store::{Event, StateName, StoredEvent};

pub async fn follow(
    client: &Client,
    name: &str,
    events: impl Stream<Item = StoredEvent>,
    output: Printer,
) -> Result<CampaignStatus> {
    let path = campaign_path(name, "")?;
    let mut events = pin!(events.ready_chunks(1024));
    let view = View::new(output);
    let mut status: CampaignStatus = client.get(&path).await?;
    let mut ended = status.state == StateName::Finished;
    view.announce(&status, status.state, status.reason.as_deref());
    let mut told = Vec::new();
    while !ended {
        view.draw(&status);
        let cause = status.diagnosis.as_ref().map(|it| discriminant(&it.cause));
        if let Some(cause) = cause.filter(|cause| !told.contains(cause)) {
            told.push(cause);
            view.line(&diagnosis_line(&status).unwrap_or_default());
        }
        let news = async { Ok(events.next().await) };
        let batch = client.watching_daemon(news).await?;
        let mut batch =
            batch.ok_or_else(|| failed(format!("the daemon has stopped; `run` resumes {name}")))?;
        batch.retain(|event| event.campaign == name);
        if !batch.is_empty() {
            status = client.get(&path).await?;
        }
        for StoredEvent { event, .. } in &batch {
            view.tell(&status, event);
            // The status may be ahead of the events, whose lines would then be missing.
            ended |= matches!(
                event,
                Event::State {
                    state: StateName::Finished,
                    ..
                }
            ) && status.state == StateName::Finished;
        }
    }
    Ok(status)
}

pub fn diagnosis_line(status: &CampaignStatus) -> Option<String> {
    let (name, diagnosis) = (&status.name, status.diagnosis.as_ref()?);
    let (text, trial) = (&diagnosis.text, diagnosis.trial);
    Some(format!(
        "why coverage is low: {text} See `kleetune trials {name} {trial}`."
    ))
}

pub fn engine_out_line(engine: &str, reason: &str) -> String {
    format!("the engine {engine} is out, and the others go on: {reason}")
}

struct View {
    bar: Option<ProgressBar>,
    output: Printer,
}

impl View {
    fn new(output: Printer) -> Self {
        let bar = (io::stdout().is_terminal() && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix} [{bar:20}] {wide_msg}");
            let bar = ProgressBar::new(0)
                .with_style(style.expect("the template is valid").progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(250));
            bar
        });
        Self { bar, output }
    }

    fn draw(&self, status: &CampaignStatus) {
        let (Some(bar), Some(plan), Some(iteration)) =
            (&self.bar, &status.plan, status.iterations.last())
        else {
            return;
        };
        bar.set_prefix(format!(
            "iteration {}/{}",
            iteration.number, plan.budget.iterations
        ));
        let (trials, planned) = (iteration.figures.trials, plan.budget.trials_per_iteration);
        let (done, whole, count) = if plan.ends_by_time {
            let whole = status.elapsed + plan.seconds_left;
            let count = format!("{trials} trials");
            (status.elapsed as u64, whole as u64, count)
        } else {
            (trials.into(), planned.into(), format!("{trials}/{planned}"))
        };
        bar.set_length(whole);
        bar.set_position(done);
        bar.set_message(format!("{count}  {}", headline(&status.figures, status)));
    }

    fn tell(&self, status: &CampaignStatus, event: &Event) {
        match event {
            Event::Trial {
                trial,
                coverage,
                outcome,
                figures,
                ..
            } if self.bar.is_none() => {
                self.line(&format!(
                    "trial {trial}: {coverage} branches, {outcome}; {}",
                    headline(figures, status)
                ));
            }
            Event::Retracted { trials } => self.line(&format!(
                "trials {} no longer count, and will run again",
                itertools::join(trials, ", ")
            )),
            Event::EngineOut { engine, reason } => self.line(&engine_out_line(engine, reason)),
            Event::Examples => self.line(&format!(
                "examples: {}; {}",
                status.examples,
                headline(&status.figures, status)
            )),
            Event::Mutation { tests } if self.bar.is_none() => self.line(&format!(
                "mutation: {tests} new tests; {}",
                headline(&status.figures, status)
            )),
            Event::Iteration { iteration } => self.line(&format!("iteration {iteration} starts")),
            Event::State { state, reason } => self.announce(status, *state, reason.as_deref()),
            _ => {}
        }
    }

    /// Says what a campaign that is not going on by itself waits for.
    fn announce(
        &self,
        CampaignStatus { name, .. }: &CampaignStatus,
        state: StateName,
        reason: Option<&str>,
    ) {
        match state {
            StateName::Review => self.line(&format!(
                "{name} awaits your review: see `kleetune report {name}`, edit with `kleetune refine {name}`, \
                 and go on with `kleetune next {name}`"
            )),
            StateName::Paused => self.line(&format!("{name} is paused: {}", reason.unwrap_or_default())),
            StateName::Waiting => self.line(&format!("{name} waits {}", reason.unwrap_or_default())),
            StateName::Running | StateName::Finished => {}
        }
    }

    fn line(&self, line: &str) {
        match &self.bar {
            Some(bar) => bar.println(line),
            None if self.output.json => output::note(line),
            // A log that cannot be written is no reason to end the campaign.
            None => drop(output::print(line)),
        }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn headline(figures: &Figures, status: &CampaignStatus) -> String {
    let left = or_dash(
        status
            .plan
            .as_ref()
            .map(|plan| rough_time(plan.seconds_left)),
    );
    format!(
        "Acc {}, N_failed {}, {left} left",
        acc_with_origins(figures.acc_by_origin),
        figures.n_failed
    )
}
