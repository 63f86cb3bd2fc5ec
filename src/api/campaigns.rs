//! Campaigns: their status, and starting and steering them.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Json, Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::campaign::BudgetChange;
use crate::query::{CampaignFilter, CampaignStatus};
use crate::service::{Backup, CampaignReply, NextRequest, Service, SubmitRequest};
use crate::settings::ScheduleChange;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_campaigns, submit_campaign))
        .routes(routes!(get_campaign, delete_campaign))
        .routes(routes!(back_up))
        .routes(routes!(pause_campaign))
        .routes(routes!(resume_campaign))
        .routes(routes!(stop_campaign))
        .routes(routes!(start_next_iteration))
        .routes(routes!(change_budget))
        .routes(routes!(change_schedule))
}

/// Every campaign, oldest first.
#[utoipa::path(get, path = "/campaigns", params(CampaignFilter), responses((status = OK, body = Vec<CampaignStatus>)))]
async fn list_campaigns(
    Permitted(queries): Permitted,
    Query(filter): Query<CampaignFilter>,
) -> Reply<Vec<CampaignStatus>> {
    reply(queries.statuses(filter).await)
}

/// Starts a campaign file's campaign, or resumes the one of that name.
#[utoipa::path(post, path = "/campaigns", responses((status = OK, body = CampaignReply)))]
async fn submit_campaign(
    State(service): State<Service>,
    Json(request): Json<SubmitRequest>,
) -> Reply<CampaignReply> {
    reply(service.submit(request).await)
}

/// Where a campaign stands.
#[utoipa::path(get, path = "/campaigns/{name}", responses((status = OK, body = CampaignStatus)))]
async fn get_campaign(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<CampaignStatus> {
    reply(queries.status(&name).await)
}

/// Cancels the running trials, which run again on resuming.
#[utoipa::path(post, path = "/campaigns/{name}/pause", responses((status = OK, body = CampaignReply)))]
async fn pause_campaign(
    State(service): State<Service>,
    Path(name): Path<String>,
) -> Reply<CampaignReply> {
    reply(service.pause(&name).await)
}

/// Goes on with a paused or stopped campaign.
#[utoipa::path(post, path = "/campaigns/{name}/resume", responses((status = OK, body = CampaignReply)))]
async fn resume_campaign(
    State(service): State<Service>,
    Path(name): Path<String>,
) -> Reply<CampaignReply> {
    reply(service.resume(&name).await)
}

/// Ends the campaign before its budget is used.
#[utoipa::path(post, path = "/campaigns/{name}/stop", responses((status = OK, body = CampaignReply)))]
async fn stop_campaign(
    State(service): State<Service>,
    Path(name): Path<String>,
) -> Reply<CampaignReply> {
    reply(service.stop(&name).await)
}

/// Applies the draft and starts the next iteration, also early or beyond the budget.
#[utoipa::path(post, path = "/campaigns/{name}/next", responses((status = OK, body = CampaignReply)))]
async fn start_next_iteration(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<NextRequest>,
) -> Reply<CampaignReply> {
    reply(service.next(&name, request).await)
}

/// Changes the budget. A larger one extends a finished campaign.
#[utoipa::path(patch, path = "/campaigns/{name}/budget", responses((status = OK, body = CampaignReply)))]
async fn change_budget(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<BudgetChange>,
) -> Reply<CampaignReply> {
    reply(service.change_budget(&name, request).await)
}

/// Changes when the campaign may run. A later stop reopens one whose schedule has ended.
#[utoipa::path(patch, path = "/campaigns/{name}/schedule", responses((status = OK, body = CampaignReply)))]
async fn change_schedule(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<ScheduleChange>,
) -> Reply<CampaignReply> {
    reply(service.change_schedule(&name, request).await)
}

/// Deletes a paused or finished campaign with all its trials and tests, for good.
#[utoipa::path(delete, path = "/campaigns/{name}", responses((status = OK, body = String, content_type = "application/json")))]
async fn delete_campaign(
    State(service): State<Service>,
    Path(name): Path<String>,
) -> Reply<String> {
    reply(service.delete(&name).await.map(|()| name))
}

/// Copies the database, which holds every campaign, while trials go on.
#[utoipa::path(post, path = "/backups", responses((status = OK, body = Backup)))]
async fn back_up(State(service): State<Service>, Json(request): Json<Backup>) -> Reply<Backup> {
    reply(service.back_up(request).await)
}
