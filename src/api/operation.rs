//! What a supervisor and a monitoring system ask.

use std::sync::atomic::AtomicU64;

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::Failure;
use super::handler::Permitted;
use crate::coverage::CoverageScope;
use crate::model::BranchOrigin;
use crate::query::CampaignStatus;

type Gauges = Family<Vec<(&'static str, String)>, Gauge<f64, AtomicU64>>;
type Figure = fn(&CampaignStatus) -> Option<f64>;

const FIGURES: [(&str, &str, Figure); 8] = [
    ("trials", "Finished trials", |it| {
        Some(it.figures.trials.into())
    }),
    ("failed_trials", "N_failed", |it| {
        Some(it.figures.n_failed.into())
    }),
    ("running_trials", "Trials under way", |it| {
        Some(it.running.len() as f64)
    }),
    ("acc", "Branches that any test covered", |it| {
        it.figures.acc.map(f64::from)
    }),
    ("branches", "Branches of the target", |it| {
        Some(it.total_branches.into())
    }),
    ("bugs", "Different bugs", |it| Some(it.bugs.into())),
    ("iteration", "The current iteration", |it| {
        Some(it.iterations.len() as f64)
    }),
    ("elapsed_seconds", "Wall time, less pauses", |it| {
        Some(it.elapsed)
    }),
];

/// It tells nothing of the campaigns, and so needs no token.
pub async fn health(Permitted(queries): Permitted) -> impl IntoResponse {
    match queries.is_healthy().await {
        true => (StatusCode::OK, "ok\n"),
        false => (
            StatusCode::SERVICE_UNAVAILABLE,
            "the database does not answer\n",
        ),
    }
}

pub async fn metrics(Permitted(queries): Permitted) -> Result<impl IntoResponse, Failure> {
    let campaigns = queries.monitored_statuses().await?;
    let label = |campaign: &CampaignStatus| ("campaign", campaign.name.clone());
    let mut registry = Registry::with_prefix("kleetune");
    for (name, help, figure) in FIGURES {
        let gauges = Gauges::default();
        for (campaign, value) in campaigns.iter().filter_map(|it| Some((it, figure(it)?))) {
            gauges.get_or_create(&vec![label(campaign)]).set(value);
        }
        registry.register(name, help, gauges);
    }
    let origins = Gauges::default();
    for (campaign, origin) in itertools::iproduct!(&campaigns, BranchOrigin::ALL) {
        if let Some(acc) = campaign.figures.acc_by_origin {
            origins
                .get_or_create(&vec![label(campaign), ("origin", origin.key().to_owned())])
                .set(acc.of(origin).into());
        }
    }
    registry.register(
        "acc_by_origin",
        "Acc, by who covered each branch first",
        origins,
    );
    let states = Gauges::default();
    for campaign in &campaigns {
        states
            .get_or_create(&vec![
                label(campaign),
                ("state", campaign.state.to_string()),
            ])
            .set(1.0);
    }
    registry.register("state", "1 for the state that a campaign is in", states);
    let scopes = Gauges::default();
    for campaign in &campaigns {
        let scope = campaign.scope.as_ref();
        let scope = scope.map_or(CoverageScope::default().to_string(), ToString::to_string);
        scopes
            .get_or_create(&vec![label(campaign), ("scope", scope)])
            .set(1.0);
    }
    registry.register("scope", "1 for the files that a campaign counts", scopes);
    let runs = Gauges::default();
    for study in queries.study_summaries().await? {
        for (standing, count) in [
            ("total", study.total_runs),
            ("running", study.running),
            ("done", study.done),
            ("failed", study.failed),
        ] {
            let labels = vec![("study", study.name.clone()), ("runs", standing.to_owned())];
            runs.get_or_create(&labels).set(count.into());
        }
    }
    registry.register("study_runs", "The runs of a study", runs);
    if let Some(free) = queries.free_disk_bytes() {
        registry.register(
            "disk_free_bytes",
            "Room on the data directory's disk",
            ConstGauge::new(free as f64),
        );
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(|error| Failure::failed(error.to_string()))?;
    Ok((
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    ))
}
