//! What real KLEE did for each configuration of the demo, and the verb that plays it back in KLEE's place.
//!
//! It is a gzipped tar archive. `version` is KLEE's own, and each run has a folder:
//!
//! ```text
//! N/arguments   one on each line
//! N/log         KLEE's messages, with no folder in any path
//! N/status      its exit status, or 128 and a signal
//! N/test…       its tests and error reports
//! ```

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;
use std::{fs, process, thread};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use itertools::Itertools;

use crate::klee::KleeArguments;
use crate::klee::command::is_owned;
use crate::model::Outcome;
use crate::run::RunFolder;
use crate::space::OWNED_OPTIONS;

/// The hidden verb that takes KLEE's command line.
pub const PLAYER_VERB: &str = "play-recording";
/// Before KLEE's arguments, has a run last as long as its `--max-time`.
pub const UNHURRIED: &str = "--unhurried";

const DEMO: &[u8] = include_bytes!("../../configs/demo/recording.tar.gz");

/// Whether a command for KLEE is the player.
pub fn is_player(command: &[String]) -> bool {
    command.get(1).is_some_and(|word| word == PLAYER_VERB)
}

/// Its files by their paths.
pub struct Recording(BTreeMap<String, Vec<u8>>);

impl Recording {
    /// `version` is what the player answers to `--version`.
    pub fn new(version: String) -> Self {
        Self(BTreeMap::from([(
            "version".to_owned(),
            version.into_bytes(),
        )]))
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

    /// Adds the run of a trial that has finished in `folder`.
    pub fn add(
        &mut self,
        arguments: &KleeArguments,
        outcome: &Outcome,
        folder: &RunFolder,
    ) -> io::Result<()> {
        let status = match outcome {
            Outcome::Finished | Outcome::ExploredEverything | Outcome::NoTests => 0,
            Outcome::Crashed { signal, .. } => 128 + signal,
            other => {
                return Err(io::Error::other(format!(
                    "cannot play back a trial that ends so: {other}"
                )));
            }
        };
        let run = self.runs().count() + 1;
        let mut put = |name: &str, bytes| self.0.insert(format!("{run}/{name}"), bytes);
        put(
            "arguments",
            key(&arguments.options, &arguments.program).into_bytes(),
        );
        put("status", status.to_string().into_bytes());
        let log = fs::read(folder.log_path())?;
        let log = String::from_utf8_lossy(&log);
        put("log", without_folders(log.lines().filter_map(klees_part)));
        for entry in fs::read_dir(folder.output_dir())? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(".ktest") {
                put(&name, fs::read(&path)?);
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

    /// The folder of the run that had these arguments.
    pub fn find(&self, options: &[String], program: &[String]) -> Option<&str> {
        let wanted = key(options, program);
        let mut runs = self.runs();
        runs.find(|(_, arguments)| *arguments == wanted)
            .map(|(run, _)| run)
    }

    fn runs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(path, bytes)| {
            Some((path.strip_suffix("arguments")?, str::from_utf8(bytes).ok()?))
        })
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(self.0.get(path).map_or(&[], Vec::as_slice)).into_owned()
    }

    /// Lists the options that were recorded, as `--help-hidden` does.
    fn help(&self) -> String {
        let words = self.runs().flat_map(|(_, arguments)| arguments.lines());
        let names = words.filter_map(|word| Some(word.strip_prefix("--")?.split_once('=')?.0));
        let names = names.chain(OWNED_OPTIONS).unique();
        names
            .map(|name| format!("  --{name}=<string> - recorded\n"))
            .collect()
    }

    /// Does with these arguments what KLEE did, and returns its exit status.
    pub fn play(&self, words: &[String]) -> io::Result<i32> {
        let bitcode = words.iter().position(|word| !word.starts_with('-'));
        let (options, program) = words.split_at(bitcode.unwrap_or(words.len()));
        let given = |name: &str| options.iter().find_map(|word| word.strip_prefix(name));
        let Some(output_dir) = given("--output-dir=").map(Path::new) else {
            let answer = given("--version").map_or_else(|| self.help(), |_| self.text("version"));
            return io::stdout().write_all(answer.as_bytes()).map(|()| 0);
        };
        let is_recorded = |word: &&String| *word != UNHURRIED && !is_owned(word);
        let recorded = options.iter().filter(is_recorded).cloned().collect_vec();
        let Some(run) = self.find(&recorded, program.get(1..).unwrap_or_default()) else {
            let words = "KLEE: ERROR: the demo has no recording of this configuration; install KLEE to run it";
            return writeln!(io::stderr(), "{words}").map(|()| 1);
        };
        fs::create_dir(output_dir)?;
        fs::write(
            output_dir.join("info"),
            format!("{PLAYER_VERB}\nPID: {}\nStarted: now\n", process::id()),
        )?;
        if given(UNHURRIED).is_some() {
            let time = given("--max-time=").and_then(|time| humantime::parse_duration(time).ok());
            thread::sleep(time.unwrap_or(Duration::ZERO));
        }
        for (path, bytes) in &self.0 {
            if let Some(name) = path
                .strip_prefix(run)
                .filter(|name| name.starts_with("test"))
            {
                fs::write(output_dir.join(name), bytes)?;
            }
        }
        io::stderr().write_all(self.text(&format!("{run}log")).as_bytes())?;
        self.text(&format!("{run}status"))
            .parse()
            .map_err(io::Error::other)
    }
}

fn key(options: &[String], program: &[String]) -> String {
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
