//! `kleetune serve`: the daemon.

use super::context::Context;
use super::daemon::{self, Daemon, StopSignals};
use super::{Result, waiting};
use crate::api::Failure;
use crate::service::DataDir;

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    daemon: daemon::DaemonArgs,
}

pub async fn run(args: ServeArgs, Context { data_dir, .. }: &Context) -> Result {
    let lock = waiting::for_data_dir(data_dir, DataDir::try_lock_for_daemon)
        .await?
        .map_err(|daemon| {
            let process = daemon.pid.map(|pid| format!(" (process {pid})"));
            Failure::conflict(format!(
                "a daemon at {} holds {} already{}",
                daemon.address,
                data_dir.path().display(),
                process.unwrap_or_default()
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
