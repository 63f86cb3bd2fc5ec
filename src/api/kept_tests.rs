//! Kept tests, and the bugs that they show.

use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Failure;
use super::extract::{Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::coverage::SourceLocation;
use crate::model::TestId;
use crate::query::{BranchTest, BugSummary, TestSummary, TestView};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tests))
        .routes(routes!(download_test))
        .routes(routes!(show_test))
        .routes(routes!(reach_line))
        .routes(routes!(list_bugs))
}

/// Every kept test.
#[utoipa::path(get, path = "/campaigns/{name}/tests", responses((status = OK, body = Vec<TestSummary>)))]
async fn list_tests(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<TestSummary>> {
    reply(queries.tests(&name).await)
}

/// A test's `.ktest` file.
#[utoipa::path(get, path = "/campaigns/{name}/tests/{id}", responses((status = OK, content_type = "application/octet-stream")))]
async fn download_test(
    Permitted(queries): Permitted,
    Path((name, id)): Path<(String, u32)>,
) -> Result<impl IntoResponse, Failure> {
    let ktest = queries.ktest(&name, TestId(id)).await?;
    Ok((
        [(
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"{}\"", TestId(id).file_name()),
        )],
        ktest,
    ))
}

/// A test's arguments, files and standard input, as a person would type them.
#[utoipa::path(get, path = "/campaigns/{name}/tests/{id}/input", responses((status = OK, body = TestView)))]
async fn show_test(
    Permitted(queries): Permitted,
    Path((name, id)): Path<(String, u32)>,
) -> Reply<TestView> {
    reply(queries.test(&name, TestId(id)).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LineQuery {
    /// A source file's path, or the end of it.
    file: String,
    line: u32,
}

/// The branches on a source line, each with a test that takes it.
#[utoipa::path(get, path = "/campaigns/{name}/reach", params(LineQuery), responses((status = OK, body = Vec<BranchTest>)))]
async fn reach_line(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(LineQuery { file, line }): Query<LineQuery>,
) -> Reply<Vec<BranchTest>> {
    reply(queries.reach(&name, &SourceLocation { file, line }).await)
}

/// One entry for each kind of fault and place.
#[utoipa::path(get, path = "/campaigns/{name}/bugs", responses((status = OK, body = Vec<BugSummary>)))]
async fn list_bugs(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<BugSummary>> {
    reply(queries.bugs(&name).await)
}
