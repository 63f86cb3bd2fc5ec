//! For a command that needs a daemon until its work is done. Like `run`, it is the daemon if there is none.

use super::client::{Client, DaemonConnection};
use super::context::Context;
use super::daemon::{self, Daemon, DaemonArgs, StopSignals};
use super::{Result, output, run, waiting};
use crate::service::{DataDir, Right};

pub struct Hosting {
    pub client: Client,
    /// Such a daemon runs only what it is told to.
    pub is_own: bool,
    dashboard: String,
}

impl Hosting {
    pub fn note_dashboard(&self) {
        output::note(format_args!("Dashboard: {}", self.dashboard));
    }
}

/// None if the user has interrupted it.
pub async fn with_daemon<T>(
    args: &DaemonArgs,
    context: &Context,
    work: impl AsyncFnOnce(&Hosting) -> Result<T>,
) -> Result<Option<T>> {
    let mut signals = StopSignals::catch()?;
    let data_dir = &context.data_dir;
    let (own, address, pid) =
        match waiting::for_data_dir(data_dir, DataDir::try_lock_for_daemon).await? {
            Ok(lock) => {
                let own = Daemon::start(args, data_dir, lock, tracing::Level::WARN).await?;
                let address = own.address;
                (Some(own), address, None)
            }
            Err(other) => (None, other.address, other.pid),
        };
    let to_the_end = async {
        let hosting = Hosting {
            client: Client::Daemon(DaemonConnection::new(data_dir, address, pid)?),
            is_own: own.is_some(),
            dashboard: daemon::dashboard_address(data_dir, address, Right::Steer)?,
        };
        let done = work(&hosting).await?;
        if hosting.is_own {
            run::wait_for_guests(&hosting.client).await?;
        }
        Ok(Some(done))
    };
    let ended = tokio::select! {
        ended = to_the_end => ended,
        () = signals.received() => Ok(None),
    };
    if let Some(own) = own {
        own.stop().await;
    }
    ended
}
