//! `kleetune run`: one campaign in the foreground.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use serde::de::IgnoredAny;

use super::client::{Client, DaemonConnection, campaign_path};
use super::context::Context;
use super::daemon::{self, Daemon, StopSignals};
use super::follow::follow;
use super::submit::Submitted;
use super::{Result, failed, gaps, output, status, study, submit, waiting};
use crate::api::Failure;
use crate::model::ErrorClass;
use crate::query::{CampaignStatus, StudySummary};
use crate::service::DataDir;
use crate::store::StateName;

#[derive(clap::Args)]
#[group(id = "run")]
pub struct RunArgs {
    #[command(flatten)]
    campaign: submit::SubmitArgs,
    #[command(flatten)]
    daemon: daemon::DaemonArgs,
}

/// What a daemon that was started for one campaign does when that has finished.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenFinished {
    Exit,
    Serve,
}

pub async fn run(args: RunArgs, context: &Context) -> Result {
    run_campaign(&args.campaign, &args.daemon, WhenFinished::Exit, context).await
}

pub async fn run_campaign(
    campaign: &submit::SubmitArgs,
    daemon: &daemon::DaemonArgs,
    when_finished: WhenFinished,
    context: &Context,
) -> Result {
    match waiting::for_data_dir(&context.data_dir, DataDir::try_lock_for_daemon).await? {
        Ok(lock) => {
            let daemon =
                Daemon::start(daemon, &context.data_dir, lock, tracing::Level::WARN).await?;
            let ran =
                submit_and_follow(campaign, context, daemon.address, Role::Host(when_finished))
                    .await;
            daemon.stop().await;
            ran
        }
        Err(daemon) => {
            submit_and_follow(
                campaign,
                context,
                daemon.address,
                Role::Guest { pid: daemon.pid },
            )
            .await
        }
    }
}

/// Whether the daemon is this process, or one that was there before.
enum Role {
    Host(WhenFinished),
    Guest { pid: Option<i32> },
}

async fn submit_and_follow(
    args: &submit::SubmitArgs,
    context: &Context,
    address: SocketAddr,
    role: Role,
) -> Result {
    let mut signals = StopSignals::catch()?;
    let pid = match role {
        Role::Guest { pid } => pid,
        Role::Host(_) => None,
    };
    let client = Client::Daemon(DaemonConnection::new(&context.data_dir, address, pid)?);
    let start = async { Ok::<_, Failure>((client.events().await?, args.submit(&client).await?)) };
    let (events, submitted) = tokio::select! {
        started = start => started?,
        // A cluster's probe job may take a minute.
        () = signals.received() => return Err(failed("stopped before the campaign had started")),
    };
    let (name, paths) = match &submitted {
        Submitted::Study(reply) => {
            output::notes(&reply.messages);
            let name = &reply.status.summary.name;
            (name, vec![study::path(name, "/pause")])
        }
        Submitted::Campaign(reply) => {
            let names = [&reply.status.name].into_iter().chain(&reply.repeats);
            (
                &reply.status.name,
                names
                    .map(|it| campaign_path(it, "/pause"))
                    .collect::<Result<_>>()?,
            )
        }
    };
    daemon::print_dashboard_address(&context.data_dir, address)?;
    let to_the_end = async {
        match &submitted {
            Submitted::Study(reply) => {
                drop(events);
                study::run_to_the_end(&client, reply.status.clone(), context.output).await?;
            }
            Submitted::Campaign(reply) => {
                let ended = follow(&client, name, events, context.output).await?;
                context.output.show(&ended, status::describe)?;
                if reply.repeats.is_empty() {
                    gaps::show_hint(&client, name, context.output).await?;
                }
                for name in &reply.repeats {
                    let ended =
                        follow(&client, name, client.events().await?, context.output).await?;
                    context.output.show(&ended, status::describe)?;
                }
            }
        }
        match role {
            Role::Guest { .. } => Ok(()),
            Role::Host(WhenFinished::Exit) => wait_for_guests(&client).await,
            Role::Host(WhenFinished::Serve) => {
                output::note("the dashboard stays up until Ctrl-C");
                std::future::pending().await
            }
        }
    };
    tokio::select! {
        ended = to_the_end => return ended,
        () = signals.received() => {}
    }
    if let Role::Guest { .. } = role {
        tokio::select! {
            paused = pause_all(&client, &paths) => paused?,
            () = signals.received() => return Err(failed(format!("stopped before the daemon had paused {name}"))),
        }
    }
    output::note(format_args!("stopping {name}; the same command resumes it"));
    Ok(())
}

async fn pause_all(client: &Client, paths: &[String]) -> Result {
    for path in paths {
        match client.post::<IgnoredAny>(path, &()).await {
            // It has finished.
            Ok(_)
            | Err(Failure {
                class: ErrorClass::Conflict,
                ..
            }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Campaigns and studies that were handed to this daemon meanwhile would otherwise stop with it.
pub(super) async fn wait_for_guests(client: &Client) -> Result {
    let mut events = pin!(client.events().await?.ready_chunks(1024));
    let mut told = false;
    loop {
        let campaigns: Vec<CampaignStatus> = client.get("/campaigns?standalone=true").await?;
        let studies: Vec<StudySummary> = client.get("/studies").await?;
        let campaigns = campaigns.iter().map(|it| (&it.name, it.state));
        let mut guests = campaigns.chain(studies.iter().map(|it| (&it.name, it.state)));
        let Some((guest, _)) =
            guests.find(|(_, state)| matches!(state, StateName::Running | StateName::Waiting))
        else {
            return Ok(());
        };
        if !std::mem::replace(&mut told, true) {
            output::note(format_args!(
                "staying on as the daemon of {guest}; Ctrl-C stops it"
            ));
        }
        // A study's end has no event.
        if let Ok(None) = tokio::time::timeout(Duration::from_secs(2), events.next()).await {
            return Ok(());
        }
    }
}
