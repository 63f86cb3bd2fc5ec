//! `kleetune demo`: the bundled campaign.

use std::fs;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::client::campaign_path;
use super::context::Context;
use super::run::{WhenFinished, run_campaign};
use super::{Result, daemon, failed, output, submit};
use crate::api::Failure;
use crate::model::ErrorClass;
use crate::query::CampaignStatus;
use crate::service::Demo;

#[derive(clap::Args)]
#[group(id = "demo")]
pub struct DemoArgs {
    /// Let the autopilot do the review, and exit at the end
    #[arg(long)]
    headless: bool,
    /// Play the recording back even if KLEE is installed
    #[arg(long)]
    playback: bool,
    /// Only run every configuration on the installed KLEE, and write the recording
    #[arg(long, value_name = "FILE", conflicts_with_all = ["headless", "playback"])]
    record: Option<PathBuf>,
    #[command(flatten)]
    daemon: daemon::DaemonArgs,
}

pub async fn run(args: DemoArgs, context: &Context) -> Result {
    if let Some(file) = &args.record {
        return record(file).await;
    }
    let demo = Demo::in_folder(context.data_dir.path());
    let clang = match args.playback {
        true => Err(anyhow::anyhow!("--playback was given")),
        false => Demo::clang_for_klee(),
    };
    if has_begun(&demo, context).await? {
        output::note(
            "going on with the earlier demo; `kleetune stop demo` and `kleetune delete demo` clear it away",
        );
    } else {
        demo.build(clang.as_ref().ok()).map_err(failed)?;
    }
    if demo.is_played_back() {
        let why = clang.map_or_else(
            |why| why.to_string(),
            |_| "It began without KLEE".to_owned(),
        );
        output::note(format_args!(
            "{why}, so the demo PLAYS BACK the tests that real KLEE wrote for each configuration.\n\
             The tuner, the replay, the coverage and the analytics are live. \
             To install KLEE: https://klee-se.org/getting-started/"
        ));
    }
    let file = demo.write_campaign(!args.headless).map_err(failed)?;
    let when_finished = if args.headless {
        WhenFinished::Exit
    } else {
        WhenFinished::Serve
    };
    run_campaign(
        &submit::SubmitArgs::of(file),
        &args.daemon,
        when_finished,
        context,
    )
    .await
}

async fn has_begun(demo: &Demo, context: &Context) -> Result<bool> {
    let path = campaign_path(Demo::NAME, "")?;
    match context.client().await?.get::<CampaignStatus>(&path).await {
        Ok(CampaignStatus {
            plan: Some(plan), ..
        }) if demo.owns(&plan.binary) => Ok(true),
        Ok(_) => Err(Failure::conflict(
            "a campaign of your own is named demo; give the demo another --data-dir",
        )),
        Err(Failure {
            class: ErrorClass::NotFound,
            ..
        }) => Ok(false),
        Err(error) => Err(error),
    }
}

async fn record(file: &Path) -> Result {
    let bar = ProgressBar::new_spinner();
    let recorded =
        Demo::record(|left| bar.set_message(format!("{left} configurations to go"))).await;
    bar.finish_and_clear();
    fs::write(file, recorded.map_err(failed)?)
        .map_err(|cause| failed(format!("cannot write {}: {cause}", file.display())))
}
