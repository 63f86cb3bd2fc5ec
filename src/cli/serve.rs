//! `kleetune serve`: the daemon.

use super::Result;
use super::context::Context;
use super::daemon::{self, Daemon, StopSignals};
use crate::api::Failure;

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    daemon: daemon::DaemonArgs,
}

pub async fn run(args: ServeArgs, Context { data_dir, .. }: &Context) -> Result {
    let lock = data_dir.lock_for_daemon().await?.map_err(|address| {
        Failure::conflict(format!(
            "a daemon at {address} holds {} already",
            data_dir.path().display()
        ))
    })?;
    let mut signals = StopSignals::catch()?;
    let daemon = Daemon::start(&args.daemon, data_dir, lock, tracing::Level::INFO).await?;
    let served = async {
        daemon.service.host_all().await?;
        daemon::print_dashboard_address(data_dir, daemon.address)?;
        signals.received().await;
        Ok(())
    }
    .await;
    daemon.stop().await;
    served
}
