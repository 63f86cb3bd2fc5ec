//! Reaches the API: the daemon's if one holds the data directory, and else one in this process.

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

use super::{Result, failed, waiting};
use crate::api::{self, ErrorBody, Failure};
use crate::service::{DaemonAddress, DataDir, DataDirAccess, Right, Service};
use crate::settings::check_name;
use crate::store::StoredEvent;

pub enum Client {
    Daemon(DaemonConnection),
    /// It holds the data directory only during a request, and never while a pager holds up its output.
    InProcess {
        router: Router,
        data_dir: DataDir,
    },
}

pub struct DaemonConnection {
    http: reqwest::Client,
    address: SocketAddr,
    token: String,
    /// Absent if the daemon is this process.
    pid: Option<i32>,
}

impl DaemonConnection {
    pub fn new(data_dir: &DataDir, address: SocketAddr, pid: Option<i32>) -> Result<Self> {
        // A proxy from the environment would be shown the token.
        let http = reqwest::Client::builder()
            .no_proxy()
            .build()
            .map_err(failed)?;
        let token = data_dir.token(Right::Steer)?;
        Ok(Self {
            http,
            address,
            token,
            pid,
        })
    }

    fn to(data_dir: &DataDir, daemon: &DaemonAddress) -> Result<Self> {
        Self::new(data_dir, daemon.address, daemon.pid)
    }

    async fn send(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Response<Body>> {
        let address = self.address;
        let request = self
            .http
            .request(method, format!("http://{address}{path}"))
            .bearer_auth(&self.token)
            .header(header::CONTENT_TYPE, "application/json")
            .body(body);
        waiting::for_answer(self.pid, async {
            let response = request.send().await.map_err(|error| {
                failed(
                    anyhow::Error::new(error)
                        .context(format!("the daemon at {address} does not answer")),
                )
            })?;
            Ok(Response::from(response).map(Body::new))
        })
        .await
    }
}

/// The path of a campaign's resource.
pub fn campaign_path(name: &str, rest: &str) -> Result<String> {
    check_name(name).map_err(Failure::invalid)?;
    Ok(format!("/campaigns/{name}{rest}"))
}

impl Client {
    pub async fn connect(data_dir: &DataDir) -> Result<Self> {
        match waiting::for_data_dir(data_dir, DataDir::try_access).await? {
            DataDirAccess::Daemon(daemon) => {
                DaemonConnection::to(data_dir, &daemon).map(Self::Daemon)
            }
            DataDirAccess::InProcess(_lock) => Ok(Self::InProcess {
                router: api::local_router(Service::open(data_dir, None).await?),
                data_dir: data_dir.clone(),
            }),
        }
    }

    pub fn has_daemon(&self) -> bool {
        matches!(self, Self::Daemon(_))
    }

    /// Does work that needs the daemon, and fails if that is suspended meanwhile.
    pub async fn watching_daemon<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        match self {
            Self::Daemon(daemon) => waiting::on_daemon(daemon.pid, work).await,
            Self::InProcess { .. } => work.await,
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(&self.get_bytes(path).await?).map_err(strange_answer)
    }

    pub async fn get_bytes(&self, path: &str) -> Result<Bytes> {
        let body = self.request(Method::GET, path, Vec::new()).await?;
        self.watching_daemon(read(body)).await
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
        serde_json::from_slice(&self.watching_daemon(read(body)).await?).map_err(strange_answer)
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
            Self::Daemon(daemon) => daemon.send(method, &path, body).await?,
            Self::InProcess { router, data_dir } => {
                match waiting::for_data_dir(data_dir, DataDir::try_access).await? {
                    DataDirAccess::Daemon(daemon) => {
                        DaemonConnection::to(data_dir, &daemon)?
                            .send(method, &path, body)
                            .await?
                    }
                    DataDirAccess::InProcess(_lock) => {
                        let request = Request::builder()
                            .method(method)
                            .uri(path)
                            .body(Body::from(body))
                            .map_err(failed)?;
                        let Ok(response) = router.clone().oneshot(request).await;
                        response
                    }
                }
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
