//! A campaign file whose tools and target work.

use std::path::{Path, PathBuf};

use crate::campaign::Toolchain;
use crate::sandbox::{SandboxSpec, find_program};
use crate::settings::{CampaignFile, SettingsError};
use crate::store::Setup;
use crate::threads::unblock;
use crate::toolchain::add_target_options;
use crate::tuner::read_tuner;

/// A campaign file whose tools and target work, with its space fitted to that KLEE.
pub struct CheckedCampaign {
    pub file: CampaignFile,
    pub toolchain: Toolchain,
}

impl CheckedCampaign {
    pub async fn load(path: &Path, data_dir: &Path) -> Result<Self, SettingsError> {
        let (path, hidden) = (path.to_owned(), vec![data_dir.to_owned()]);
        unblock(move || {
            let mut file = CampaignFile::load(&path, read_tuner)?;
            let toolchain =
                Toolchain::check(&file.settings).map_err(|error| error.in_file(&file.places))?;
            toolchain.klee.fit(&mut file.space)?;
            file.space.notices.extend(toolchain.meter.notice());
            if file.settings.notify.webhook.is_some() && find_program("curl").is_none() {
                return Err(file
                    .places
                    .file
                    .error("a webhook needs curl; install it, or use `command` under [notify]"));
            }
            if file.space.wants_target_options {
                read_target_options(&mut file, &toolchain, hidden)
                    .map_err(|error| file.places.binary.error(error))?;
            }
            for place in &file.space.space.focus {
                toolchain
                    .meter
                    .table()
                    .check_place(place)
                    .map_err(|cause| file.places.file.error(cause))?;
            }
            // A later daemon may have another PATH.
            if let Some(command) = toolchain.klee.command() {
                file.settings.engine.klee = command.to_vec();
            }
            Ok(Self { file, toolchain })
        })
        .await
    }

    pub fn setup(&self) -> Setup {
        let settings = self.file.settings.clone();
        Setup {
            file_budget: settings.budget,
            settings,
            fingerprint: self.toolchain.fingerprint.clone(),
        }
    }
}

fn read_target_options(
    file: &mut CampaignFile,
    toolchain: &Toolchain,
    hidden: Vec<PathBuf>,
) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let replay = Toolchain::replay_spec(&file.settings, None, &scratch.path().join("meter"));
    toolchain.meter.save(&replay.meter)?;
    let sandbox = SandboxSpec {
        protection: toolchain.fingerprint.protection,
        hidden,
    };
    Ok(add_target_options(
        &mut file.space,
        &file.settings.target,
        &replay,
        &sandbox,
    )?)
}
