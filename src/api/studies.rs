//! Studies: starting and steering them, and their reports.

use axum::extract::State;
use axum::response::Response;
use utoipa_axum::routes;

use super::download::download;
use super::error::Failure;
use super::extract::{Json, Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::study::StudyReport;
use crate::campaign::BudgetChange;
use crate::query::{StudyFormat, StudyMoment, StudyStatus, StudySummary};
use crate::service::{Service, StudyReply, SubmitRequest};
use crate::settings::ScheduleChange;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_studies, submit_study))
        .routes(routes!(get_study, delete_study))
        .routes(routes!(pause_study))
        .routes(routes!(resume_study))
        .routes(routes!(stop_study))
        .routes(routes!(change_study_budget))
        .routes(routes!(change_study_schedule))
        .routes(routes!(get_study_report))
        .routes(routes!(download_study))
}

/// Every study, oldest first.
#[utoipa::path(get, path = "/studies", responses((status = OK, body = Vec<StudySummary>)))]
async fn list_studies(Permitted(queries): Permitted) -> Reply<Vec<StudySummary>> {
    reply(queries.study_summaries().await)
}

/// Checks a study's file and starts it, or goes on with the study of that name.
#[utoipa::path(post, path = "/studies", responses((status = OK, body = StudyReply)))]
async fn submit_study(
    State(service): State<Service>,
    Json(request): Json<SubmitRequest>,
) -> Reply<StudyReply> {
    reply(service.submit_study(request).await)
}

/// Where a study and each of its runs stand.
#[utoipa::path(get, path = "/studies/{name}", responses((status = OK, body = StudyStatus)))]
async fn get_study(Permitted(queries): Permitted, Path(name): Path<String>) -> Reply<StudyStatus> {
    reply(queries.study_status(&name).await)
}

/// Deletes a study that is paused or finished, with the campaigns of its runs.
#[utoipa::path(delete, path = "/studies/{name}", responses((status = OK, body = String, content_type = "application/json")))]
async fn delete_study(State(service): State<Service>, Path(name): Path<String>) -> Reply<String> {
    reply(service.delete_study(&name).await.map(|()| name))
}

/// Pauses its runs, and starts no other.
#[utoipa::path(post, path = "/studies/{name}/pause", responses((status = OK, body = StudyReply)))]
async fn pause_study(
    State(service): State<Service>,
    Path(name): Path<String>,
) -> Reply<StudyReply> {
    reply(service.pause_study(&name).await)
}

/// Goes on with every run that is not done, failed ones included.
#[utoipa::path(post, path = "/studies/{name}/resume", responses((status = OK, body = StudyReply)))]
async fn resume_study(
    State(service): State<Service>,
    Path(name): Path<String>,
) -> Reply<StudyReply> {
    reply(service.resume_study(&name).await)
}

/// Ends the study before all its runs are done.
#[utoipa::path(post, path = "/studies/{name}/stop", responses((status = OK, body = StudyReply)))]
async fn stop_study(State(service): State<Service>, Path(name): Path<String>) -> Reply<StudyReply> {
    reply(service.stop_study(&name).await)
}

/// Changes the budget of every run. A larger one extends those that are done.
#[utoipa::path(patch, path = "/studies/{name}/budget", responses((status = OK, body = StudyReply)))]
async fn change_study_budget(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(change): Json<BudgetChange>,
) -> Reply<StudyReply> {
    reply(service.change_study_budget(&name, change).await)
}

/// Changes when its runs may run.
#[utoipa::path(patch, path = "/studies/{name}/schedule", responses((status = OK, body = StudyReply)))]
async fn change_study_schedule(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(change): Json<ScheduleChange>,
) -> Reply<StudyReply> {
    reply(service.change_study_schedule(&name, change).await)
}

/// Its arms side by side, for each program and across them.
#[utoipa::path(get, path = "/studies/{name}/report", params(("name" = String, Path), StudyMoment), responses((status = OK, body = StudyReport)))]
async fn get_study_report(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(moment): Query<StudyMoment>,
) -> Reply<StudyReport> {
    reply(queries.study_report(&name, moment).await)
}

/// The report as a file.
#[utoipa::path(
    get,
    path = "/studies/{name}/exports/{format}",
    params(("name" = String, Path), ("format" = inline(StudyFormat), Path), StudyMoment),
    responses((status = OK, content_type = "application/octet-stream")),
)]
async fn download_study(
    Permitted(queries): Permitted,
    Path((name, format)): Path<(String, StudyFormat)>,
    Query(moment): Query<StudyMoment>,
) -> Result<Response, Failure> {
    download(queries.export_study(&name, format, moment).await?)
}
