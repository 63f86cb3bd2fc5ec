//! The copies of the bitcode that trials with remedies run on, one for each set of remedies.
//!
//! They are made from the space on demand, so a folder that has lost them loses nothing.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tempfile::NamedTempFile;

use crate::executor::JobWorkspace;
use crate::generator::GeneratorSpec;
use crate::program::remedies::remedied_file_name;
use crate::run::RunSpec;
use crate::space::Remedy;
use crate::toolchain::{BitcodeEditor, RemedyError, WorkingEngine};

/// Enough for every combination of five remedies.
const COPIES_KEPT: usize = 32;

/// The folder of a campaign's copies, which a cluster's nodes can read too.
pub struct RemediedCopies(PathBuf);

impl RemediedCopies {
    pub fn of(workspace: &JobWorkspace) -> Self {
        Self::within(&workspace.folder)
    }

    pub fn within(folder: &Path) -> Self {
        Self(folder.join("remedied"))
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// Has a run of KLEE use the copy with these remedies. It blocks while that is being made.
    ///
    /// `in_use` names the copies that other trials still need.
    pub fn apply(
        &self,
        spec: &mut RunSpec,
        remedies: &[&Remedy],
        engine: &WorkingEngine,
        in_use: &[String],
    ) -> Result<(), RemedyError> {
        if remedies.is_empty() {
            return Ok(());
        }
        let GeneratorSpec::Klee(spec) = &mut spec.generator else {
            return Err(RemedyError::Recorded);
        };
        let path = self
            .0
            .join(remedied_file_name(remedies, engine.name.as_deref()));
        if !path.exists() {
            let bitcode =
                BitcodeEditor::for_klee(&engine.klee)?.remedied(&spec.bitcode, remedies)?;
            fs::create_dir_all(&self.0)?;
            self.make_room(in_use)?;
            let mut draft = NamedTempFile::new_in(&self.0)?;
            draft.write_all(&bitcode)?;
            draft.as_file().sync_all()?;
            draft.persist(&path).map_err(io::Error::from)?;
        }
        spec.bitcode = path;
        spec.is_altered = remedies.iter().any(|remedy| remedy.alters_behaviour());
        Ok(())
    }

    fn make_room(&self, in_use: &[String]) -> io::Result<()> {
        let mut idle = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            if !in_use.iter().any(|name| entry.file_name() == **name) {
                idle.push((Reverse(entry.metadata()?.modified()?), entry.path()));
            }
        }
        let mut oldest = idle.into_iter().sorted().skip(COPIES_KEPT - 1);
        oldest.try_for_each(|(_, path)| fs::remove_file(path))
    }
}
