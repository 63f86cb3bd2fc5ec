//! What the form for a new campaign asks. These reach beyond the campaigns to the machine, so all
//! are POSTs, which a read-only token cannot send.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::Json;
use super::handler::{Reply, Routes, reply};
use crate::service::{
    CampaignCheck, CampaignReply, CampaignText, CheckRequest, FolderListing, FolderRequest,
    OwnSpace, OwnSpaceRequest, Service,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_folder))
        .routes(routes!(find_own_space))
        .routes(routes!(check_campaign))
        .routes(routes!(create_campaign))
}

/// The names in a folder of the daemon's machine.
#[utoipa::path(post, path = "/folder-listings", responses((status = OK, body = FolderListing)))]
async fn list_folder(Json(request): Json<FolderRequest>) -> Reply<FolderListing> {
    reply(request.list().await)
}

/// The space that a target needs in place of a preset, as a fuzz entry point does.
#[utoipa::path(post, path = "/own-spaces", responses((status = OK, body = OwnSpace)))]
async fn find_own_space(Json(request): Json<OwnSpaceRequest>) -> axum::Json<OwnSpace> {
    axum::Json(request.answer().await)
}

/// What `kleetune doctor` finds of the machine, or of a new campaign's file in one short trial.
#[utoipa::path(post, path = "/checks", responses((status = OK, body = CampaignCheck)))]
async fn check_campaign(
    State(service): State<Service>,
    Json(request): Json<CheckRequest>,
) -> Reply<CampaignCheck> {
    reply(service.check(request).await)
}

/// Keeps a campaign file in the data directory, and starts its campaign. The name must be new.
#[utoipa::path(post, path = "/campaign-files", responses((status = OK, body = CampaignReply)))]
async fn create_campaign(
    State(service): State<Service>,
    Json(request): Json<CampaignText>,
) -> Reply<CampaignReply> {
    reply(service.create_from(request).await)
}
