//! The installed KLEE: which build it is, and what it accepts.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use super::command::{CommandError, ToolAnswer, ask};
use super::file_hash;
use crate::generator::Recording;
use crate::klee::{KleeBuild, KleeOptions, major};
use crate::program::bitcode::{BitcodeError, BitcodeFile};
use crate::sandbox::find_program;
use crate::settings::{Engine, Playback};
use crate::space::OWNED_OPTIONS;

/// Generous, since a wrapper may have to start a container from a network file system.
const ANSWER_LIMIT: Duration = Duration::from_secs(120);

/// A KLEE that answered, or the one in the demo's recording.
#[derive(Clone, Debug)]
pub struct Klee {
    pub build: KleeBuild,
    pub options: KleeOptions,
    pub source: KleeSource,
}

/// Where a trial gets KLEE's tests from.
#[derive(Clone, Debug)]
pub enum KleeSource {
    Installed {
        /// The command that runs it, with its program as an absolute path.
        command: Vec<String>,
        executable_hash: Option<String>,
    },
    Recorded(Playback),
}

/// Why a command is not a usable KLEE.
#[derive(Debug, thiserror::Error)]
pub enum KleeProbeError {
    #[error("the KLEE command is empty; set `klee` under [engine] to KLEE's path")]
    Empty,
    #[error(
        "there is no executable `{0}`; install KLEE, or set `klee` under [engine] to its path \
         or to a command that runs it"
    )]
    NotFound(String),
    #[error("`{command}` {cause}; check that it works in a shell")]
    NoAnswer {
        command: String,
        cause: CommandError,
    },
    #[error(
        "`{command}` did not answer as KLEE does ({answer}); set `klee` under [engine] to \
         KLEE's path or to a command that passes its arguments on to KLEE"
    )]
    NotKlee { command: String, answer: String },
    #[error("KLEE {0} is too old; use KLEE 2.0 or later")]
    TooOld(String),
    #[error("cannot read the demo's recording: {0}")]
    Recording(#[from] io::Error),
}

impl Klee {
    /// The KLEE of a campaign with these settings.
    pub(super) fn of(engine: &Engine) -> Result<Self, KleeProbeError> {
        let Some(playback) = engine.playback else {
            return Self::probe(&engine.klee);
        };
        let recording = Recording::of_demo()?;
        Ok(Self {
            build: recording.klee()?,
            options: recording.options(),
            source: KleeSource::Recorded(playback),
        })
    }

    /// Asks `command`, which is KLEE's path or a wrapper with its arguments, what it is.
    pub fn probe(command: &[String]) -> Result<Self, KleeProbeError> {
        let (name, wrapper_arguments) = command.split_first().ok_or(KleeProbeError::Empty)?;
        let program = find_program(name).ok_or_else(|| KleeProbeError::NotFound(name.clone()))?;
        let spelled = |question| format!("{} {question}", command.join(" "));
        let answer_to = |question| {
            let mut klee = Command::new(&program);
            ask(klee.args(wrapper_arguments).arg(question), ANSWER_LIMIT).map_err(|cause| {
                let command = spelled(question);
                KleeProbeError::NoAnswer { command, cause }
            })
        };
        let not_klee = |question, answer: &ToolAnswer| KleeProbeError::NotKlee {
            command: spelled(question),
            answer: match answer.text.lines().find(|line| !line.trim().is_empty()) {
                Some(line) => format!("{}, {:.200}", answer.status, line.trim()),
                None => format!("{}, no output", answer.status),
            },
        };

        let about = answer_to("--version")?;
        let build = KleeBuild::parse(&about.text).ok_or_else(|| not_klee("--version", &about))?;
        if major(&build.version) < Some(2) {
            return Err(KleeProbeError::TooOld(build.version));
        }
        let help = answer_to("--help-hidden")?;
        let options = KleeOptions::parse(&help.text);
        if OWNED_OPTIONS
            .iter()
            .any(|&name| options.get(name).is_none())
        {
            return Err(not_klee("--help-hidden", &help));
        }

        let mut command = command.to_vec();
        command[0] = program.to_string_lossy().into_owned();
        // A wrapper's own hash says nothing about KLEE. An executable may be unreadable.
        let executable_hash = wrapper_arguments
            .is_empty()
            .then(|| file_hash(&program).ok())
            .flatten();
        Ok(Self {
            build,
            options,
            source: KleeSource::Installed {
                command,
                executable_hash,
            },
        })
    }

    /// The command that runs it, unless it is only a recording.
    pub fn command(&self) -> Option<&[String]> {
        match &self.source {
            KleeSource::Installed { command, .. } => Some(command),
            KleeSource::Recorded(_) => None,
        }
    }

    /// One line that changes when the build does.
    pub fn identity(&self) -> String {
        let build = &self.build;
        let mut identity = format!("KLEE {}, LLVM {}", build.version, build.llvm_version);
        if let Some(revision) = &build.revision {
            identity += &format!(", revision {revision:.12}");
        }
        match &self.source {
            KleeSource::Installed {
                executable_hash: Some(hash),
                ..
            } => format!("{identity}, sha256 {hash:.16}"),
            KleeSource::Installed { .. } => identity,
            KleeSource::Recorded(_) => format!("a recording of {identity}"),
        }
    }

    /// The klee-replay beside this KLEE, or else the one on `PATH`.
    pub fn replay_command(&self) -> Option<Vec<String>> {
        // The last word is KLEE itself, under a wrapper too.
        let klee = self.command().and_then(<[_]>::last).map(PathBuf::from);
        let replay = klee
            .into_iter()
            .flat_map(|klee| [fs::canonicalize(&klee).ok(), Some(klee)])
            .flatten()
            .map(|klee| klee.with_file_name("klee-replay"))
            .find_map(find_program)
            .or_else(|| find_program("klee-replay"))?;
        Some(vec![replay.to_str()?.to_owned()])
    }

    /// Checks that `path` is whole bitcode from an LLVM that this KLEE can read.
    pub fn check_bitcode(&self, path: &Path) -> Result<(), BitcodeError> {
        if let KleeSource::Recorded(_) = self.source {
            return Ok(());
        }
        let Some(written_by) = BitcodeFile::read(path)?.llvm_version() else {
            return Ok(());
        };
        // LLVM reads the bitcode of its predecessors, and not that of its successors.
        match (major(&written_by), major(&self.build.llvm_version)) {
            (Some(writer), Some(reader)) if writer > reader => Err(BitcodeError::NewerLlvm {
                path: path.to_owned(),
                written_by,
                klee_reads: reader,
            }),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probe_script(script: &str) -> Result<Klee, KleeProbeError> {
        Klee::probe(&["sh", "-c", script, "klee"].map(String::from))
    }

    #[test]
    fn a_wrapper_may_print_a_banner_before_klee_answers() {
        let klee = probe_script(
            "echo 'Loading KLEE module' >&2
             case $1 in
               --version) printf 'KLEE 2.3-pre (x)\n  Build revision: unknown\n\nLLVM (y):\n  LLVM version 9.0.1\n';;
               *) printf '  --%s - z\n' output-dir max-time output-stats output-istats;;
             esac",
        );
        assert_eq!(klee.unwrap().identity(), "KLEE 2.3-pre, LLVM 9.0.1");
    }

    #[test]
    fn another_program_is_refused_with_what_it_said() {
        let error = probe_script("echo 'libz3.so: not found'; exit 127").unwrap_err();
        assert!(
            error.to_string().contains("127, libz3.so: not found"),
            "{error}"
        );
    }

    #[test]
    fn klee_1_is_refused() {
        let probed = probe_script("echo KLEE 1.4.0.0; echo LLVM version 3.4");
        assert!(matches!(probed, Err(KleeProbeError::TooOld(version)) if version == "1.4.0.0"));
    }

    #[test]
    fn a_missing_or_empty_command_is_refused() {
        assert!(matches!(Klee::probe(&[]), Err(KleeProbeError::Empty)));
        let probed = Klee::probe(&["/no/such/klee".into()]);
        assert!(matches!(probed, Err(KleeProbeError::NotFound(_))));
    }
}
