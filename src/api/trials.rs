//! Finished trials.

use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::table::{TrialTable, ValueTable};
use crate::model::TrialId;
use crate::query::{Scope, TrialSummary, TrialView};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_trials))
        .routes(routes!(get_trial))
        .routes(routes!(get_trial_table))
        .routes(routes!(get_value_table))
}

/// The finished trials, in the order they were proposed.
#[utoipa::path(get, path = "/campaigns/{name}/trials", params(Scope), responses((status = OK, body = Vec<TrialSummary>)))]
async fn list_trials(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TrialSummary>> {
    reply(queries.trials(&name, scope).await)
}

/// One trial with its command line, times, log and tests.
#[utoipa::path(get, path = "/campaigns/{name}/trials/{id}", responses((status = OK, body = TrialView)))]
async fn get_trial(
    Permitted(queries): Permitted,
    Path((name, id)): Path<(String, u32)>,
) -> Reply<TrialView> {
    reply(queries.trial(&name, TrialId(id)).await)
}

/// The finished trials' figures as columns, with the branches that each added.
#[utoipa::path(get, path = "/campaigns/{name}/table", params(Scope), responses((status = OK, body = TrialTable)))]
async fn get_trial_table(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<TrialTable> {
    reply(queries.trial_table(&name, scope).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FromTrial {
    /// Leave out the trials with a lower id.
    #[serde(default)]
    first: u32,
}

/// The finished trials' configurations as columns, with each value written once.
#[utoipa::path(get, path = "/campaigns/{name}/table/values", params(FromTrial), responses((status = OK, body = ValueTable)))]
async fn get_value_table(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(FromTrial { first }): Query<FromTrial>,
) -> Reply<ValueTable> {
    reply(queries.value_table(&name, TrialId(first)).await)
}
