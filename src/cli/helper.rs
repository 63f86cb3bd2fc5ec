//! The hidden verbs by which kleetune runs itself around and inside a sandbox, in a build, and in a script.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::trial;
use crate::klee::window;
use crate::run::RUN_VERB;
use crate::toolchain::build::{COMPILER_VERB, Language, run_compiler};
use crate::{replay, sandbox};

#[derive(clap::Subcommand)]
pub enum Helper {
    #[command(name = sandbox::REAPER_VERB, hide = true)]
    Reaper,
    #[command(name = RUN_VERB, hide = true)]
    Trial(trial::RunProcessArgs),
    #[command(name = replay::REPLAYER_VERB, hide = true)]
    Replayer,
    #[command(name = replay::LAUNCHER_VERB, hide = true)]
    Launcher {
        /// After the first, a path, none of them is taken for an option.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    #[command(name = window::ENTRY_VERB, hide = true)]
    WindowEntry,
    #[command(name = COMPILER_VERB, hide = true)]
    Compiler {
        folder: PathBuf,
        language: Language,
        #[arg(last = true)]
        words: Vec<String>,
    },
}

impl Helper {
    /// Call it before any thread starts: a helper's signal mask must hold for its whole process.
    pub fn run(&self) -> io::Result<()> {
        match self {
            Self::Reaper => sandbox::run_reaper(),
            Self::Trial(args) => trial::run(args),
            Self::Replayer => replay::run_replayer(),
            Self::Launcher { words } => replay::run_launcher(words).map(|never| match never {}),
            Self::WindowEntry => window::write_with_entry(io::stdin(), io::stdout()),
            Self::Compiler {
                folder,
                language,
                words,
            } => run_compiler(folder, *language, words),
        }
    }
}
