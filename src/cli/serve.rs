//! `kleetune serve`: the daemon.

use super::daemon::{self, Daemon, StopSignals};
use super::{Context, Result};
use crate::service::ServiceError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    daemon: daemon::Args,
}

pub async fn run(args: Args, Context { data_dir, .. }: &Context) -> Result {
    let lock = data_dir.lock_for_daemon().await?.map_err(|address| {
        ServiceError::Conflict(format!(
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
