//! Clones of a campaign, and the experiments that are made of them.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Json, Path};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::query::ExperimentReport;
use crate::service::{CampaignReply, CloneRequest, ExperimentRequest, Service};
use crate::store::ExperimentNumber;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(clone_campaign))
        .routes(routes!(list_experiments, start_experiment))
        .routes(routes!(get_experiment, delete_experiment))
}

/// Makes a campaign with this one's settings, space, edits and examples.
#[utoipa::path(post, path = "/campaigns/{name}/clones", responses((status = OK, body = CampaignReply)))]
async fn clone_campaign(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<CloneRequest>,
) -> Reply<CampaignReply> {
    reply(service.clone_campaign(&name, request).await)
}

/// The campaign's experiments, oldest first.
#[utoipa::path(get, path = "/campaigns/{name}/experiments", responses((status = OK, body = Vec<ExperimentReport>)))]
async fn list_experiments(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<ExperimentReport>> {
    reply(queries.experiments(&name).await)
}

/// Runs the draft beside an unedited control, on equal time and with repeats.
#[utoipa::path(post, path = "/campaigns/{name}/experiments", responses((status = OK, body = ExperimentReport)))]
async fn start_experiment(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<ExperimentRequest>,
) -> Reply<ExperimentReport> {
    reply(service.start_experiment(&name, request).await)
}

/// The difference between the draft and the control, and its uncertainty.
#[utoipa::path(get, path = "/campaigns/{name}/experiments/{number}", responses((status = OK, body = ExperimentReport)))]
async fn get_experiment(
    Permitted(queries): Permitted,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<ExperimentReport> {
    reply(queries.experiment(&name, ExperimentNumber(number)).await)
}

/// Stops an experiment, and deletes it with the campaigns that are its runs.
#[utoipa::path(delete, path = "/campaigns/{name}/experiments/{number}", responses((status = OK, body = ExperimentNumber)))]
async fn delete_experiment(
    State(service): State<Service>,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<ExperimentNumber> {
    let number = ExperimentNumber(number);
    reply(
        service
            .delete_experiment(&name, number)
            .await
            .map(|()| number),
    )
}
