//! `kleetune dashboard`: the running daemon's address, with a token.

use super::daemon::dashboard_address;
use super::{Context, Result};
use crate::service::{Access, Right, ServiceError};

#[derive(clap::Args)]
pub struct Args {
    /// With the token that lets a colleague watch, and change nothing
    #[arg(long)]
    read_only: bool,
}

pub async fn run(Args { read_only }: Args, Context { data_dir, output }: &Context) -> Result {
    let Access::Daemon(address) = data_dir.access().await? else {
        return Err(ServiceError::Conflict(
            "no daemon is running; `kleetune serve` starts one".to_owned(),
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
