//! A campaign file whose tools and target work.

use std::error::Error;
use std::path::{Path, PathBuf};

use crate::campaign::Toolchain;
use crate::replay::harness_library_folder;
use crate::sandbox::{SandboxSpec, check_files_apart, find_program};
use crate::settings::{CampaignFile, Settings, SettingsError};
use crate::space::Configuration;
use crate::store::Setup;
use crate::threads::unblock;
use crate::toolchain::{
    Engines, WorkingEngine, add_target_options, drop_unread_inputs, with_full_path,
};
use crate::tuner::{TunerKind, read_tuner};

/// A campaign file whose tools and target work, with its space fitted to that KLEE.
pub struct CheckedCampaign {
    pub file: CampaignFile,
    pub toolchain: Toolchain,
}

impl CheckedCampaign {
    pub async fn load(path: &Path, data_dir: &Path) -> Result<Self, SettingsError> {
        let path = path.to_owned();
        let file = unblock(move || CampaignFile::load(&path, read_tuner)).await?;
        Self::check(file, data_dir).await
    }

    pub async fn check(mut file: CampaignFile, data_dir: &Path) -> Result<Self, SettingsError> {
        let data_dir = data_dir.to_owned();
        unblock(move || {
            complete_world(&mut file, &data_dir)?;
            let toolchain =
                Toolchain::check(&file.settings).map_err(|error| error.in_file(&file.places))?;
            leave_out_broken(&mut file, &toolchain.engines)?;
            toolchain.engines.fit(&mut file.space)?;
            let unsound = |cause: Box<dyn Error + Send + Sync>| file.places.file.error(cause);
            file.space
                .space
                .validate()
                .map_err(|it| unsound(it.into()))?;
            TunerKind::of(&file.settings.tuner)
                .check_space(&file.space.space)
                .map_err(|it| unsound(it.into()))?;
            drop_unread_inputs(&mut file.space, &file.settings.target.bitcode);
            file.space.notices.extend(toolchain.meter.notice());
            for declared in &mut file.examples {
                let notice = declared.fit_to(&file.space.space);
                file.space.notices.extend(notice);
            }
            if file.settings.notify.webhook.is_some() && find_program("curl").is_none() {
                return Err(file
                    .places
                    .file
                    .error("a webhook needs curl; install it, or use `command` under [notify]"));
            }
            if let Some(tool) = file.settings.outside_command()
                && let Some(missing) = tool.programs().find(|it| find_program(it).is_none())
            {
                return Err(file.places.file.error(format!(
                    "`single_run` cannot start {missing}: there is no such program"
                )));
            }
            if file.space.wants_target_options {
                read_target_options(&mut file, &toolchain, vec![data_dir])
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
            let (engine, first) = (&mut file.settings.engine, toolchain.engines.first());
            if let Some(command) = first.klee.command().filter(|_| first.name.is_none()) {
                engine.klee = command.to_vec();
            }
            engine.builds = engine.builds.iter().map(with_full_path).collect();
            Ok(Self { file, toolchain })
        })
        .await
    }

    /// Those that its trials may have.
    pub(super) fn engines(&self) -> Vec<WorkingEngine> {
        self.toolchain
            .engines
            .used_by(&self.file.space.space)
            .into_iter()
            .cloned()
            .collect()
    }

    pub(super) fn baseline_on(&self, engine: &WorkingEngine) -> Configuration {
        let space = &self.file.space.space;
        let name = engine.name.as_ref().filter(|_| !space.engines().is_empty());
        name.map_or_else(|| space.baseline(), |name| space.baseline_on(name))
    }

    /// Goes on without an engine that has proved unfit. Returns whether any is left to do so.
    pub(super) fn take_out(&mut self, engine: &str, cause: impl ToString) -> bool {
        let engines = &mut self.toolchain.engines;
        engines.take_out(engine, cause, &self.file.space.space)
            && leave_out_broken(&mut self.file, engines).is_ok()
    }

    pub fn setup(&self) -> Setup {
        let settings = self.file.settings.clone();
        Setup {
            file_budget: settings.budget,
            file_schedule: None,
            file_coverage: None,
            settings,
            fingerprint: self.toolchain.fingerprint.clone(),
        }
    }
}

/// Nothing is known of their options, so `refine add` has to bring them back, which fits the space to them.
fn leave_out_broken(file: &mut CampaignFile, engines: &Engines) -> Result<(), SettingsError> {
    let (loaded, campaign) = (&mut file.space, &file.name);
    for (name, cause) in engines.out_of(&loaded.space) {
        loaded.notices.push(format!(
            "the engine {name} is left out: {cause}. Once it works, `kleetune refine {campaign} add engine {name}` brings it back"
        ));
    }
    loaded.space = engines
        .narrow(&loaded.space)
        .map_err(|cause| file.places.klee.error(cause))?;
    Ok(())
}

fn complete_world(file: &mut CampaignFile, data_dir: &Path) -> Result<(), SettingsError> {
    let Settings { target, engine, .. } = &mut file.settings;
    check_files_apart(&target.world, data_dir).map_err(|error| file.places.file.error(error))?;
    // The last word is KLEE itself, under a wrapper too.
    let tools = engine
        .build(None)
        .map_or(&engine.klee, |it| &it.klee)
        .last()
        .into_iter();
    let tools = tools.chain(engine.klee_replay.iter().flat_map(|words| words.last()));
    let mut tools = tools.filter_map(find_program);
    let library = tools.find_map(|tool| harness_library_folder(&target.binary, &tool));
    target.world.library_folders.extend(library);
    Ok(())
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
