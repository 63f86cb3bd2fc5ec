//! `kleetune dashboard`: the running daemon's address, with a token.

use super::context::Context;
use super::daemon::dashboard_address;
use super::{Result, waiting};
use crate::api::Failure;
use crate::service::{DaemonAddress, DataDir, DataDirAccess, Right};

#[derive(clap::Args)]
pub struct DashboardArgs {
    /// With the token that lets a colleague watch, and change nothing
    #[arg(long)]
    read_only: bool,
}

pub async fn run(
    DashboardArgs { read_only }: DashboardArgs,
    Context { data_dir, output }: &Context,
) -> Result {
    let DataDirAccess::Daemon(DaemonAddress { address, .. }) =
        waiting::for_data_dir(data_dir, DataDir::try_access).await?
    else {
        return Err(Failure::conflict(
            "no daemon is running; `kleetune serve` starts one",
        ));
    };
    let right = if read_only {
        Right::Watch
    } else {
        Right::Steer
    };
    let address = dashboard_address(data_dir, address, right)?;
    output.show(&serde_json::json!({ "address": address }), |_| {
        address.clone()
    })
}
