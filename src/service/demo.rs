//! The bundled campaign: building its target, and recording it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use itertools::Itertools;

use crate::doctor::{CheckedCampaign, ProbeTrial};
use crate::generator::Recording;
use crate::klee::KleeArguments;
use crate::sandbox::{self, remove_folder};
use crate::space::{Configuration, Domain, Space};
use crate::toolchain::Klee;
use crate::toolchain::build::TargetBuild;
use crate::toolchain::compilers::Clang;

const SOURCE: &str = include_str!("../../configs/demo/reckon.c");
const CAMPAIGN: &str = include_str!("../../configs/demo/demo.toml");
/// The bitcode that stands beside the recording. Nothing runs it, but the gaps read its calls.
const RECORDED_BITCODE: &[u8] = include_bytes!("../../configs/demo/reckon.bc");
const BITCODE: &str = "build/obj-llvm/reckon.bc";

/// The demo's files, in a folder of their own.
pub struct Demo {
    folder: PathBuf,
}

impl Demo {
    pub const NAME: &str = "demo";

    pub fn in_folder(parent: &Path) -> Self {
        Self {
            folder: parent.join(Self::NAME),
        }
    }

    /// The compiler for a run on the installed KLEE, or why there can be none.
    pub fn clang_for_klee() -> anyhow::Result<Clang> {
        sandbox::find_program("klee").context("KLEE is not installed")?;
        let klee = Klee::probe(&["klee".to_owned()])?;
        Ok(Clang::matching(&klee.build.llvm_version)?)
    }

    /// Builds the target anew: with a clang for real KLEE, and without for the recording.
    pub fn build(&self, clang: Option<&Clang>) -> anyhow::Result<()> {
        let (source, out) = (self.folder.join("reckon.c"), self.folder.join("build"));
        remove_folder(&out)
            .and_then(|()| fs::create_dir_all(&self.folder))
            .and_then(|()| fs::write(&source, SOURCE))
            .and_then(|()| fs::write(source.with_extension("bc"), RECORDED_BITCODE))
            .with_context(|| format!("cannot write in {}", self.folder.display()))?;
        let build = TargetBuild {
            source: &source,
            out: &out,
            clang,
            klee_headers: None,
            args: &[],
            warn: &drop,
        };
        build.run()?;
        Ok(())
    }

    pub fn owns(&self, binary: &Path) -> bool {
        binary.starts_with(&self.folder)
    }

    pub fn is_played_back(&self) -> bool {
        !self.folder.join(BITCODE).exists()
    }

    /// Returns the file's path. With nobody watching, the autopilot does the review.
    pub fn write_campaign(&self, is_watched: bool) -> anyhow::Result<PathBuf> {
        let (bitcode, generator) = match (self.is_played_back(), is_watched) {
            (true, true) => ("reckon.bc", "playback = 'real-time'"),
            (true, false) => ("reckon.bc", "playback = 'instant'"),
            (false, _) => (BITCODE, "klee = 'klee'"),
        };
        // reckon opens no file, so it is safe on a machine that has no sandbox.
        let sandbox = sandbox::detect().map_or("none", |_| "auto");
        let (name, review) = (Self::NAME, if is_watched { "wait" } else { "autopilot" });
        let head = format!(
            "name = '{name}'\n\
             target = {{ bitcode = '{bitcode}', binary = 'build/obj-gcov/reckon' }}\n\
             engine = {{ {generator}, sandbox = '{sandbox}' }}\n\
             review.mode = '{review}'\n\n"
        );
        let file = self.folder.join("demo.toml");
        fs::write(&file, head + CAMPAIGN)
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(file)
    }

    /// Runs every configuration on the installed KLEE, and tells `progress` how many are left.
    pub async fn record(progress: impl Fn(usize)) -> anyhow::Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let demo = Self::in_folder(scratch.path());
        demo.build(Some(&Self::clang_for_klee()?))?;
        let checked = CheckedCampaign::load(&demo.write_campaign(false)?, scratch.path()).await?;
        let mut recording = Recording::new(&checked.toolchain.engines.first().klee.build);
        let probe = ProbeTrial {
            exploring: None,
            patience: Duration::ZERO,
        };
        let space = &checked.file.space.space;
        for (left, configuration) in every_configuration(space).into_iter().enumerate().rev() {
            progress(left + 1);
            let arguments = KleeArguments::of(space, &configuration, &[]);
            let run = probe.run(configuration, &checked, scratch.path()).await?;
            recording.add(
                &arguments,
                &run.result.outcome,
                &run.folder.generator_folders(),
            )?;
        }
        Ok(recording.to_bytes()?)
    }
}

/// Of a space that has no range.
fn every_configuration(space: &Space) -> Vec<Configuration> {
    let choices = space.parameters.iter().map(|parameter| {
        let values = match &parameter.domain {
            Domain::Values { values } => values.as_slice(),
            Domain::Range { .. } => &[],
        };
        values
            .iter()
            .map(|value| (parameter.name.clone(), value.clone()))
    });
    choices
        .multi_cartesian_product()
        .map(Configuration::from_iter)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::CampaignFile;

    #[test]
    fn every_configuration_of_the_demo_is_recorded_in_under_a_megabyte() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let any = file.path();
        let head = format!("name = 'demo'\ntarget = {{ bitcode = {any:?}, binary = {any:?} }}\n");
        fs::write(any, head + CAMPAIGN).unwrap();
        let space = CampaignFile::load(any, crate::tuner::read_tuner)
            .unwrap()
            .space
            .space;
        let recording = Recording::of_demo().unwrap();

        let configurations = every_configuration(&space);

        assert_eq!(configurations.len(), 3 * 2 * 3 * 4);
        for configuration in configurations {
            let arguments = KleeArguments::of(&space, &configuration, &[]);
            assert!(recording.find(&arguments).is_some(), "{configuration:?}");
        }
        assert!(recording.to_bytes().unwrap().len() < 1_000_000);
    }
}
