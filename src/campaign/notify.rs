//! Tells the user's webhook and command what has happened. The campaign never waits for either.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::settings::{Hook, Notify, Occasion};

const HOOK_TIME: Duration = Duration::from_secs(30);
/// `run` exits as its campaign finishes, which is the very news that a hook is sending.
const TIME_AT_EXIT: Duration = Duration::from_secs(5);
const MOST_HOOKS_AT_ONCE: usize = 32;

#[derive(Serialize)]
struct News<'a> {
    campaign: &'a str,
    event: Occasion,
    /// Chat services show the field of this name.
    text: &'a str,
}

#[derive(Default)]
pub(super) struct Notifier(JoinSet<()>);

impl Notifier {
    pub fn tell(&mut self, settings: &Notify, campaign: &str, event: Occasion, what: &str) {
        if !settings.on.contains(&event) {
            return;
        }
        let text = format!("{campaign} {what}");
        let news = serde_json::json!(News {
            campaign,
            event,
            text: &text
        })
        .to_string();
        if let Some(Hook { words, directory }) = &settings.command {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).current_dir(directory);
            command
                .env("KLEETUNE_CAMPAIGN", campaign)
                .env("KLEETUNE_EVENT", event.to_string());
            command.env("KLEETUNE_TEXT", text.replace('\0', ""));
            self.start(campaign, "command", command, format!("{news}\n"));
        }
        if let Some(address) = &settings.webhook {
            // curl knows the site's proxies and certificates. The address is often a secret, so it
            // stays off the command line, which every user of the machine can read.
            let mut curl = Command::new("curl");
            curl.args([
                "--fail",
                "--silent",
                "--show-error",
                "--globoff",
                "--config",
                "-",
            ]);
            curl.args(["--header", "Content-Type: application/json"]);
            let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
            let config = format!(
                "url = \"{}\"\ndata-raw = \"{}\"\n",
                quoted(address),
                quoted(&news)
            );
            self.start(campaign, "webhook", curl, config);
        }
    }

    fn start(&mut self, campaign: &str, hook: &'static str, command: Command, input: String) {
        while self.0.try_join_next().is_some() {}
        let campaign = campaign.to_owned();
        if self.0.len() >= MOST_HOOKS_AT_ONCE {
            return tracing::warn!(
                campaign,
                "the {hook} is skipped, since earlier ones still run"
            );
        }
        self.0.spawn(async move {
            let ran = timeout(HOOK_TIME, run(command, input)).await;
            if let Err(error) = ran.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into())) {
                tracing::warn!(campaign, "the {hook} under [notify] failed: {error}");
            }
        });
    }

    pub async fn close(self) {
        let _ = timeout(TIME_AT_EXIT, self.0.join_all()).await;
    }
}

async fn run(mut command: Command, input: String) -> io::Result<()> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A command may have all it needs in its variables.
        let _ = stdin.write_all(input.as_bytes()).await;
    }
    match child.wait().await? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(status.to_string())),
    }
}
