//! All that an export of tests is made of, in either form.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{ExportedFile, TestSuite};
use crate::coverage::CoverageScope;
use crate::interchange::exported_file::ExportedKind;
use crate::model::{AccByOrigin, ReplayedTarget, World};
use crate::sandbox::{check_files, furnish};

/// Where an export has the target's files.
pub(super) const FILES: &str = "files";

pub struct TestBundle {
    pub campaign: String,
    pub scope: CoverageScope,
    pub total_branches: usize,
    /// Those of the campaign's Acc.
    pub origins: Option<AccByOrigin>,
    pub suite: TestSuite,
    /// In the order of [`TestSuite::ids`].
    pub ktests: Vec<Vec<u8>>,
    pub target: ReplayedTarget,
    pub files: Vec<TargetEntry>,
}

/// A file or a folder that the target finds in its working folder.
pub struct TargetEntry {
    pub(super) path: PathBuf,
    pub(super) mode: u32,
    /// A folder has none.
    pub(super) contents: Option<Vec<u8>>,
}

impl TargetEntry {
    /// Those of `world` as a replay finds them, each folder before its contents.
    pub fn all_of(world: &World) -> io::Result<Vec<Self>> {
        check_files(world).map_err(io::Error::other)?;
        let folder = tempfile::tempdir()?;
        furnish(world, folder.path())?;
        let mut entries = Vec::new();
        for entry in WalkDir::new(&folder).min_depth(1).sort_by_file_name() {
            let entry = entry?;
            let path = entry
                .path()
                .strip_prefix(&folder)
                .map_err(io::Error::other)?;
            let (mode, contents) = if entry.file_type().is_dir() {
                // A replay makes its folders with a umask of 0.
                (0o777, None)
            } else {
                let mode = entry.path().metadata()?.permissions().mode() & 0o777;
                (mode, Some(fs::read(entry.path())?))
            };
            entries.push(Self {
                path: path.to_owned(),
                mode,
                contents,
            });
        }
        Ok(entries)
    }

    fn exported(&self) -> ExportedFile {
        ExportedFile {
            path: Path::new(FILES).join(&self.path),
            bytes: self.contents.clone().unwrap_or_default(),
            kind: match self.contents {
                None => ExportedKind::Folder,
                Some(_) if self.mode & 0o100 != 0 => ExportedKind::Executable,
                Some(_) => ExportedKind::Plain,
            },
        }
    }
}

impl TestBundle {
    /// The files that both forms have. `paths` are the tests', and `manual` ends the README.
    pub(super) fn shared_files(&self, paths: &[String], manual: &str) -> Vec<ExportedFile> {
        let origins = self.origins.filter(|acc| acc.is_mixed());
        let origins = origins.map(|it| format!("; first covered by {it}"));
        let origins = origins.unwrap_or_default();
        let readme = format!(
            "Tests from the kleetune campaign {}\n\n    Tests     {}\n    Covered   {} of {} branches{origins}\n    \
             Scope     {}\n\n{manual}",
            self.campaign,
            paths.len(),
            self.suite.acc(),
            self.total_branches,
            self.scope,
        );
        let own = [
            ExportedFile::new("README.txt", readme),
            ExportedFile::new("index.csv", self.suite.index(paths)),
        ];
        let targets = self.files.iter().map(TargetEntry::exported);
        own.into_iter().chain(targets).collect()
    }
}
