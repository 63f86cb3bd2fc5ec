//! The check of its target that a campaign passes once, before its first trial.

use std::path::Path;
use std::time::Duration;

use super::checked::CheckedCampaign;
use super::probe::ProbeTrial;
use super::target::UnfitTarget;
use crate::program::bitcode::BitcodeFile;
use crate::settings::{ExecutorSettings, SettingsError};
use crate::threads::unblock;
use crate::toolchain::WorkingEngine;

const START: ProbeTrial = ProbeTrial {
    exploring: Some(Duration::ZERO),
    patience: Duration::ZERO,
};
const INSTRUCTION_LIMIT: &str = "max-instructions";
/// The options that choose what KLEE links.
const LINKING_OPTIONS: [&str; 4] = ["libc", "libcxx", "posix-runtime", "link-llvm-lib"];

/// Refuses a bitcode and a binary that are not one program, or that KLEE cannot run. Of several engines,
/// it leaves out those for which that is so. It takes as long as each KLEE takes to start.
pub async fn admit(checked: &mut CheckedCampaign, data_dir: &Path) -> Result<(), SettingsError> {
    for engine in checked.engines() {
        let unfit = match unfit_files(checked, &engine).await {
            Some(unfit) => Some(unfit),
            None => start_klee(checked, &engine, data_dir).await,
        };
        if let Some(unfit) = unfit
            && !engine
                .name
                .is_some_and(|name| checked.take_out(&name, &unfit))
        {
            return Err(checked.file.places.bitcode.error(unfit));
        }
    }
    Ok(())
}

pub(super) async fn unfit_files(
    checked: &CheckedCampaign,
    engine: &WorkingEngine,
) -> Option<UnfitTarget> {
    let (bitcode, binary) = (
        engine.bitcode.clone(),
        checked.file.settings.target.binary.clone(),
    );
    unblock(move || UnfitTarget::of_files(&bitcode, &binary)).await
}

/// Any other failure may be of the defaults alone, and is for the campaign's trials to show.
async fn start_klee(
    checked: &CheckedCampaign,
    engine: &WorkingEngine,
    data_dir: &Path,
) -> Option<UnfitTarget> {
    let (space, bitcode) = (&checked.file.space.space, engine.bitcode.clone());
    let has_code = unblock(move || BitcodeFile::read(&bitcode).is_ok_and(|it| it.has_code()));
    let tunes_linking = LINKING_OPTIONS
        .iter()
        .any(|it| space.parameter(it).is_some());
    if tunes_linking || !has_code.await {
        return None;
    }
    let mut configuration = checked.baseline_on(engine);
    if engine.klee.options.get(INSTRUCTION_LIMIT).is_some() {
        configuration.set(INSTRUCTION_LIMIT, 1.into());
    }
    let probed = START.run_on(ExecutorSettings::Local, configuration, checked, data_dir);
    UnfitTarget::of_trial(&probed.await.ok()?)
}
