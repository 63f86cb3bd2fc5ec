//! Reaches the API: the daemon's if one holds the data directory, and else one in this process.

use std::fs::File;
use std::net::SocketAddr;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{Method, Request, Response, header};
use futures_util::{Stream, StreamExt};
use http_body_util::BodyExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncBufReadExt;
use tokio_util::io::StreamReader;
use tower::ServiceExt;

use super::{Result, failed};
use crate::api::{self, ErrorBody, Failure};
use crate::service::{DataDir, DataDirAccess, Right, Service};
use crate::settings::check_name;
use crate::store::StoredEvent;

pub enum Client {
    Daemon {
        http: reqwest::Client,
        address: SocketAddr,
        token: String,
    },
    InProcess {
        router: Router,
        _lock: File,
    },
}

/// The path of a campaign's resource.
pub fn campaign_path(name: &str, rest: &str) -> Result<String> {
    check_name(name).map_err(Failure::invalid)?;
    Ok(format!("/campaigns/{name}{rest}"))
}

impl Client {
    pub async fn connect(data_dir: &DataDir) -> Result<Self> {
        match data_dir.access().await? {
            DataDirAccess::Daemon(address) => Self::of_daemon(data_dir, address),
            DataDirAccess::InProcess(lock) => Ok(Self::InProcess {
                router: api::local_router(Service::open(data_dir, None).await?),
                _lock: lock,
            }),
        }
    }

    pub fn of_daemon(data_dir: &DataDir, address: SocketAddr) -> Result<Self> {
        // A proxy from the environment would be shown the token.
        let http = reqwest::Client::builder()
            .no_proxy()
            .build()
            .map_err(failed)?;
        Ok(Self::Daemon {
            http,
            address,
            token: data_dir.token(Right::Steer)?,
        })
    }

    pub fn has_daemon(&self) -> bool {
        matches!(self, Self::Daemon { .. })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(&self.get_bytes(path).await?).map_err(strange_answer)
    }

    pub async fn get_bytes(&self, path: &str) -> Result<Bytes> {
        read(self.request(Method::GET, path, Vec::new()).await?).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.send(Method::POST, path, body).await
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        let body = self
            .request(method, path, serde_json::to_vec(body).map_err(failed)?)
            .await?;
        serde_json::from_slice(&read(body).await?).map_err(strange_answer)
    }

    /// The events of all campaigns from now on, until the daemon stops.
    pub async fn events(&self) -> Result<impl Stream<Item = StoredEvent> + use<>> {
        let body = self.request(Method::GET, "/events", Vec::new()).await?;
        let lines = StreamReader::new(
            body.into_data_stream()
                .map(|chunk| chunk.map_err(std::io::Error::other)),
        )
        .lines();
        Ok(futures_util::stream::unfold(lines, async |mut lines| {
            loop {
                let line = lines.next_line().await.ok()??;
                if let Some(event) = line
                    .strip_prefix("data:")
                    .and_then(|data| serde_json::from_str(data).ok())
                {
                    return Some((event, lines));
                }
            }
        }))
    }

    async fn request(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Body> {
        let path = format!("{}{path}", api::ROOT);
        let response = match self {
            Self::Daemon {
                http,
                address,
                token,
            } => {
                let request = http
                    .request(method, format!("http://{address}{path}"))
                    .bearer_auth(token);
                let response = request
                    .header(header::CONTENT_TYPE, "application/json")
                    .body(body)
                    .send()
                    .await;
                let response = response.map_err(|error| {
                    failed(
                        anyhow::Error::new(error)
                            .context(format!("the daemon at {address} does not answer")),
                    )
                })?;
                Response::from(response).map(Body::new)
            }
            Self::InProcess { router, .. } => {
                let request = Request::builder()
                    .method(method)
                    .uri(path)
                    .body(Body::from(body))
                    .map_err(failed)?;
                let Ok(response) = router.clone().oneshot(request).await;
                response
            }
        };
        let (status, body) = (response.status(), response.into_body());
        if status.is_success() {
            return Ok(body);
        }
        let error: ErrorBody =
            serde_json::from_slice(&read(body).await?).map_err(|_| strange_answer(status))?;
        Err(error.into_failure(status))
    }
}

async fn read(body: Body) -> Result<Bytes> {
    Ok(body.collect().await.map_err(strange_answer)?.to_bytes())
}

fn strange_answer(cause: impl std::fmt::Display) -> Failure {
    failed(format!(
        "cannot read the daemon's answer ({cause}); is it of another version?"
    ))
}
