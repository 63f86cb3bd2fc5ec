//! Effects, failures, suggested refinements, and the report that gathers them.

use std::sync::Arc;

use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::effects::Effects;
use crate::analytics::engines::EngineShare;
use crate::analytics::failures::Failures;
use crate::analytics::suggestions::{DraftPreview, Suggestion};
use crate::query::{CampaignReport, Scope, Scoring, SuggestionSet};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_effects))
        .routes(routes!(get_failures))
        .routes(routes!(list_engines))
        .routes(routes!(list_suggestions))
        .routes(routes!(get_suggestion_set))
        .routes(routes!(preview_draft))
        .routes(routes!(get_report))
}

/// The parameters ranked by effect, and what each value does.
#[utoipa::path(get, path = "/campaigns/{name}/effects", params(Scope, Scoring), responses((status = OK, body = Effects)))]
async fn get_effects(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(Scoring { objective }): Query<Scoring>,
) -> Reply<Arc<Effects>> {
    reply(queries.effects(&name, scope, objective).await)
}

/// Failed trials by cause, and the values, ranges and pairs that go with them.
#[utoipa::path(get, path = "/campaigns/{name}/failures", params(Scope), responses((status = OK, body = Failures)))]
async fn get_failures(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Arc<Failures>> {
    reply(queries.failures(&name, scope).await)
}

/// What each engine covered, and the branches that it alone did. Empty for a campaign with one.
#[utoipa::path(get, path = "/campaigns/{name}/engines", params(Scope), responses((status = OK, body = Vec<EngineShare>)))]
async fn list_engines(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Arc<Vec<EngineShare>>> {
    reply(queries.engine_shares(&name, scope).await)
}

/// Refinements that the draft does not make yet. Post one's `edits` to `draft/edits` to stage it.
#[utoipa::path(get, path = "/campaigns/{name}/suggestions", params(Scope, Scoring), responses((status = OK, body = Vec<Suggestion>)))]
async fn list_suggestions(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(Scoring { objective }): Query<Scoring>,
) -> Reply<Vec<Suggestion>> {
    let set = queries.suggestions(&name, scope, objective).await;
    reply(set.map(|set| set.suggestions.clone()))
}

/// The suggestions with the price of them all. Post them to `draft/batches` to stage them.
#[utoipa::path(get, path = "/campaigns/{name}/suggestions/set", params(Scope, Scoring), responses((status = OK, body = SuggestionSet)))]
async fn get_suggestion_set(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(Scoring { objective }): Query<Scoring>,
) -> Reply<Arc<SuggestionSet>> {
    reply(queries.suggestions(&name, scope, objective).await)
}

/// The past trials that the draft rules out, and the branches that only they reached.
#[utoipa::path(get, path = "/campaigns/{name}/draft/preview", params(Scope), responses((status = OK, body = DraftPreview)))]
async fn preview_draft(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Arc<DraftPreview>> {
    reply(queries.draft_preview(&name, scope).await)
}

/// Progress, effects, failures and suggestions, all from the same trials.
#[utoipa::path(get, path = "/campaigns/{name}/report", params(Scope, Scoring), responses((status = OK, body = CampaignReport)))]
async fn get_report(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(Scoring { objective }): Query<Scoring>,
) -> Reply<Arc<CampaignReport>> {
    reply(queries.report(&name, scope, objective).await)
}
