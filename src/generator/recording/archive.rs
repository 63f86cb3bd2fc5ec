//! What real KLEE did for each configuration of the demo.
//!
//! It is a gzipped tar archive. `version` is KLEE's own, and each run has a folder:
//!
//! ```text
//! N/arguments   one on each line
//! N/log         KLEE's messages
//! N/status      its exit status, or 128 and a signal
//! N/test…       its tests and error reports
//! ```
//!
//! No path in any of them has a folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use itertools::Itertools;

use crate::generator::GeneratorFolders;
use crate::klee::{KleeArguments, KleeBuild, KleeOptions};
use crate::model::Outcome;
use crate::model::ktest::{KTest, KTestError};
use crate::space::OWNED_OPTIONS;

const DEMO: &[u8] = include_bytes!("../../../configs/demo/recording.tar.gz");
const BITCODE: &str = "reckon.bc";

/// Its files by their paths.
pub struct Recording(BTreeMap<String, Vec<u8>>);

/// Why a run cannot be added to a recording.
#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("cannot play back a trial that ends so: {0}")]
    Unplayable(Outcome),
    #[error("cannot record a test: {0}")]
    Test(#[from] KTestError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// One folder of a recording.
pub struct RecordedRun<'a> {
    recording: &'a Recording,
    /// With its final slash.
    folder: &'a str,
}

impl Recording {
    pub fn new(klee: &KleeBuild) -> Self {
        let version = format!(
            "KLEE {}\nLLVM version {}\n",
            klee.version, klee.llvm_version
        );
        Self(BTreeMap::from([("version".to_owned(), version.into())]))
    }

    pub fn of_demo() -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for entry in tar::Archive::new(GzDecoder::new(DEMO)).entries()? {
            let (mut entry, mut bytes) = (entry?, Vec::new());
            entry.read_to_end(&mut bytes)?;
            files.insert(entry.path()?.display().to_string(), bytes);
        }
        Ok(Self(files))
    }

    /// Adds a run of KLEE that has ended in `folders`.
    pub fn add(
        &mut self,
        arguments: &KleeArguments,
        outcome: &Outcome,
        folders: &GeneratorFolders,
    ) -> Result<(), RecordingError> {
        let status = match outcome {
            Outcome::Finished
            | Outcome::ExploredEverything
            | Outcome::LostPaths { .. }
            | Outcome::NoTests => 0,
            Outcome::Crashed { signal, .. } => 128 + signal,
            other => return Err(RecordingError::Unplayable(other.clone())),
        };
        let run = self.runs().count() + 1;
        let mut put = |name: &str, bytes| self.0.insert(format!("{run}/{name}"), bytes);
        put("arguments", key(arguments).into_bytes());
        put("status", status.to_string().into_bytes());
        let log = fs::read(&folders.log)?;
        let log = String::from_utf8_lossy(&log);
        put("log", without_folders(log.lines().filter_map(klees_part)));
        for entry in fs::read_dir(&folders.tests)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(".ktest") {
                let mut test = KTest::parse(&fs::read(&path)?)?;
                if let Some(bitcode) = test.arguments.first_mut() {
                    *bitcode = BITCODE.into();
                }
                put(&name, test.to_bytes());
            } else if name.ends_with(".err") {
                put(&name, without_folders(fs::read_to_string(&path)?.lines()));
            }
        }
        Ok(())
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
        for (path, bytes) in &self.0 {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, path, bytes.as_slice())?;
        }
        archive.into_inner()?.finish()
    }

    /// The KLEE that was recorded.
    pub fn klee(&self) -> io::Result<KleeBuild> {
        let answer = String::from_utf8_lossy(self.file("version"));
        KleeBuild::parse(&answer).ok_or_else(|| io::Error::other("it names no version of KLEE"))
    }

    /// The options that were recorded. Other values than the recorded ones fail only in a trial.
    pub fn options(&self) -> KleeOptions {
        let words = self.runs().flat_map(|run| run.key().lines());
        let names = words.filter_map(|word| Some(word.strip_prefix("--")?.split_once('=')?.0));
        KleeOptions::taking_any_text(names.chain(OWNED_OPTIONS))
    }

    /// The run that had these arguments.
    pub fn find(&self, arguments: &KleeArguments) -> Option<RecordedRun<'_>> {
        let wanted = key(arguments);
        self.runs().find(|run| run.key() == wanted)
    }

    /// How KLEE was run, less the options that kleetune sets itself.
    pub(super) fn command_line(arguments: &KleeArguments) -> Vec<String> {
        let KleeArguments {
            options, program, ..
        } = arguments.clone();
        [vec!["klee".into()], options, vec![BITCODE.into()], program].concat()
    }

    fn runs(&self) -> impl Iterator<Item = RecordedRun<'_>> {
        let folders = self
            .0
            .keys()
            .filter_map(|path| path.strip_suffix("arguments"));
        folders.map(|folder| RecordedRun {
            recording: self,
            folder,
        })
    }

    fn file(&self, path: &str) -> &[u8] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }
}

impl<'a> RecordedRun<'a> {
    pub(super) fn log(&self) -> &'a [u8] {
        self.file("log")
    }

    pub(super) fn status(&self) -> io::Result<ExitStatus> {
        let code: u8 = self.text("status").parse().map_err(io::Error::other)?;
        Ok(ExitStatus::from_raw(i32::from(code) << 8))
    }

    /// Writes the tests, their error reports and the messages into `output_dir`.
    pub(super) fn write_output(&self, output_dir: &Path) -> io::Result<()> {
        for (path, bytes) in &self.recording.0 {
            if let Some(name) = path.strip_prefix(self.folder)
                && name.starts_with("test")
            {
                fs::write(output_dir.join(name), bytes)?;
            }
        }
        fs::write(output_dir.join("messages.txt"), self.log())
    }

    fn key(&self) -> &'a str {
        self.text("arguments")
    }

    fn text(&self, name: &str) -> &'a str {
        str::from_utf8(self.file(name)).unwrap_or_default()
    }

    fn file(&self, name: &str) -> &'a [u8] {
        self.recording.file(&format!("{}{name}", self.folder))
    }
}

fn key(
    KleeArguments {
        options, program, ..
    }: &KleeArguments,
) -> String {
    options.iter().sorted().chain(program).join("\n")
}

/// A message of KLEE's or a frame of its stack, without what the target printed before it.
fn klees_part(line: &str) -> Option<&str> {
    let is_frame = line.trim_start().starts_with('#') && line.contains(" 0x");
    line.find("KLEE: ")
        .or(is_frame.then_some(0))
        .map(|start| &line[start..])
}

/// The machine that made the recording is of no concern to those who play it.
fn without_folders<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let shorten = |word: &str| match word.find('/').zip(word.rfind('/')) {
        Some((first, last)) if word[..first].chars().all(|it| "(\"'.".contains(it)) => {
            format!(
                "{}{}",
                word[..first].trim_end_matches('.'),
                &word[last + 1..]
            )
        }
        _ => word.to_owned(),
    };
    let lines = lines.map(|line| line.split(' ').map(shorten).join(" ") + "\n");
    lines.collect::<String>().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demos_tests_name_no_folder_of_the_machine_that_recorded_them() {
        let files = Recording::of_demo().unwrap().0.into_iter();
        let tests = files.filter(|(path, _)| path.ends_with(".ktest"));

        let programs = tests.map(|(_, bytes)| KTest::parse(&bytes).unwrap().arguments.remove(0));

        assert_eq!(programs.unique().collect_vec(), [b"reckon.bc"]);
    }
}
