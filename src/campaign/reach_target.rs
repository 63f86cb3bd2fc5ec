//! Both builds of a target, read for a search.

use std::path::Path;

use super::error::Result;
use super::{Toolchain, ToolchainError, checked_toolchain};
use crate::coverage::LineTable;
use crate::history::History;
use crate::klee::reach::ReachCommand;
use crate::program::reach::ReachProgram;
use crate::reach::{GoalError, GoalFinder};
use crate::settings::Settings;
use crate::space::Space;
use crate::store::Setup;
use crate::threads::unblock;
use crate::toolchain::{BitcodeEditor, RemedyError, WorkingEngine};

pub struct ReachTarget {
    pub(super) settings: Settings,
    pub(super) toolchain: Toolchain,
    /// The baseline's.
    pub(super) engine: WorkingEngine,
    pub(super) lines: LineTable,
    pub(super) command: ReachCommand,
    /// Without it, a search can still look in the campaign's tests.
    pub(super) bitcode: std::result::Result<(BitcodeEditor, ReachProgram), RemedyError>,
}

impl ReachTarget {
    pub async fn load(history: &History, setup: &Setup, space: &Space) -> Result<Self> {
        let (toolchain, settings) = (
            checked_toolchain(history, setup, space).await?,
            setup.settings.clone(),
        );
        let space = toolchain
            .engines
            .narrow(space)
            .map_err(ToolchainError::from)?;
        let engine = toolchain.engine_for(&space.baseline()).clone();
        let command = ReachCommand::of(&space, &settings.target.args);
        unblock(move || {
            let sources = toolchain.meter.sources();
            let lines = LineTable::of(&settings.target.binary, sources)?;
            let bitcode = BitcodeEditor::for_klee(&engine.klee).and_then(|editor| {
                let program = ReachProgram::of(&editor.text_of(&engine.bitcode)?, sources);
                Ok((editor, program))
            });
            Ok(Self {
                settings,
                toolchain,
                engine,
                lines,
                command,
                bitcode,
            })
        })
        .await
    }

    /// A file of the target or the engine that has been written or removed since it was loaded.
    pub(super) fn touched_file(&self) -> Option<&Path> {
        self.toolchain
            .touched_target_file()
            .or(self.toolchain.touched_file_of(&self.engine))
    }

    /// The function at which the target begins.
    pub fn main(&self) -> &str {
        self.command.main()
    }

    pub fn goal_finder<'a>(
        &'a self,
        from: Option<&'a str>,
    ) -> std::result::Result<GoalFinder<'a>, GoalError> {
        let program = self.bitcode.as_ref().map(|(_, program)| program);
        let sources = self.toolchain.meter.sources();
        GoalFinder::new(
            program.map_err(|error| error as _),
            &self.lines,
            sources,
            self.main(),
            from,
        )
    }
}
