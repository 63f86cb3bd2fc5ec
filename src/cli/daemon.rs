//! The daemon inside `run` and `serve`.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZero;

use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::JoinHandle;
use tracing::Level;

use super::{Result, failed, output};
use crate::api::{self, Failure, Guard};
use crate::campaign::Workers;
use crate::run::host_name;
use crate::service::{DaemonLock, DataDir, Right, Service};

const USUAL_PORT: u16 = 7878;

#[derive(clap::Args)]
#[group(id = "daemon")]
pub struct DaemonArgs {
    /// The address of the API and the dashboard; port 0 picks a free one [default: 127.0.0.1:7878, if free]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    listen: Option<SocketAddr>,
    /// Allow an address that other machines can reach; the token then travels unencrypted
    #[arg(long)]
    allow_remote: bool,
    /// Also answer under this name, as that of a reverse proxy
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// How to write the log, which goes to standard error
    #[arg(long, value_enum, default_value = "text")]
    log_format: LogFormat,
    /// The trials that run at once, over all campaigns [default: as many as cores and memory hold]
    #[arg(long, value_name = "N")]
    workers: Option<NonZero<u32>>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    /// One object on each line
    Json,
}

fn socket_address(text: &str) -> io::Result<SocketAddr> {
    std::net::ToSocketAddrs::to_socket_addrs(text)?
        .next()
        .ok_or_else(|| io::Error::other("it names no address"))
}

pub struct Daemon {
    pub service: Service,
    pub address: SocketAddr,
    lock: DaemonLock,
    server: JoinHandle<io::Result<()>>,
}

impl Daemon {
    /// `level` is the least that is logged.
    pub async fn start(
        args: &DaemonArgs,
        data_dir: &DataDir,
        lock: DaemonLock,
        level: Level,
    ) -> Result<Self> {
        let log = tracing_subscriber::fmt()
            .with_writer(io::stderr)
            .with_max_level(level);
        let log = log.with_target(false).log_internal_errors(false);
        let _ = match args.log_format {
            LogFormat::Text => log.try_init(),
            LogFormat::Json => log.json().flatten_event(true).try_init(),
        };
        if let Some(warning) = data_dir.network_warning() {
            tracing::warn!("{warning}");
        }
        let listener = args.bind().await?;
        let mut address = listener.local_addr().map_err(failed)?;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        let service = Service::open(data_dir, Some(Workers::new(args.workers))).await?;
        let token = |right| data_dir.token(right).map(|token| (right, token));
        let guard = Guard {
            tokens: [token(Right::Steer)?, token(Right::Watch)?],
            hosts: args
                .allow_host
                .iter()
                .cloned()
                .chain([host_name()])
                .collect(),
        };
        let router = api::router(service.clone(), guard);
        let server = tokio::spawn(axum::serve(listener, router).into_future());
        lock.publish(address)?;
        Ok(Self {
            service,
            address,
            lock,
            server,
        })
    }

    /// Returns once every trial's processes are gone and all is stored.
    pub async fn stop(self) {
        self.lock.withdraw();
        self.service.shut_down().await;
        self.server.abort();
    }
}

impl DaemonArgs {
    async fn bind(&self) -> Result<TcpListener> {
        let loopback = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let address = self.listen.unwrap_or(loopback(USUAL_PORT));
        if !address.ip().is_loopback() && !self.allow_remote {
            return Err(Failure::invalid(format!(
                "other machines can reach {address}, and the token lets them run commands as you; \
                 use an SSH tunnel, or add --allow-remote"
            )));
        }
        let bound = match TcpListener::bind(address).await {
            // On a shared server a colleague may have the usual port.
            Err(error) if error.kind() == ErrorKind::AddrInUse && self.listen.is_none() => {
                TcpListener::bind(loopback(0)).await
            }
            bound => bound,
        };
        bound.map_err(|error| failed(format!("cannot listen on {address}: {error}")))
    }
}

pub fn print_dashboard_address(data_dir: &DataDir, address: SocketAddr) -> Result {
    let address = dashboard_address(data_dir, address, Right::Steer)?;
    output::print(format_args!("Dashboard: {address}"))
}

pub fn dashboard_address(data_dir: &DataDir, address: SocketAddr, right: Right) -> Result<String> {
    Ok(format!(
        "http://{address}/?token={}",
        data_dir.token(right)?
    ))
}

/// Ctrl-C and SIGTERM. SIGHUP is left alone, since catching it would undo `nohup`.
pub struct StopSignals([Signal; 2]);

impl StopSignals {
    pub fn catch() -> Result<Self> {
        let catch = |kind| signal(kind).map_err(failed);
        Ok(Self([
            catch(SignalKind::interrupt())?,
            catch(SignalKind::terminate())?,
        ]))
    }

    pub async fn received(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
