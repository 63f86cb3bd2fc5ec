//! Watching a replay pass source lines in a given order.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::klee_replay::TargetCommand;
use super::preload::ROUTES;
use crate::sandbox::PreloadLibrary;

/// Lines to pass one after another, each as the addresses of its statements.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NativeRoute(pub Vec<Vec<u64>>);

/// The replayer's side of `preload/routes.c`, which has the files' formats.
pub(super) struct RouteWatch {
    library: PreloadLibrary,
    plan: PreloadLibrary,
    steps: PathBuf,
}

impl RouteWatch {
    /// `private` is a folder that is emptied before each run.
    pub fn new(routes: &[NativeRoute], private: &Path) -> io::Result<Self> {
        let mut words = vec![routes.len() as u64];
        for NativeRoute(lines) in routes {
            words.push(lines.len() as u64);
            for addresses in lines {
                words.push(addresses.len() as u64);
                words.extend(addresses);
            }
        }
        let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_ne_bytes).collect();
        Ok(Self {
            library: PreloadLibrary::holding(ROUTES)?,
            plan: PreloadLibrary::holding(&bytes)?,
            steps: private.join("steps"),
        })
    }

    pub fn attach_to(&self, target: &mut TargetCommand) {
        let variables = &mut target.environment;
        variables.insert("KLEETUNE_ROUTES".into(), self.plan.path());
        variables.insert("KLEETUNE_STEPS".into(), self.steps.display().to_string());
        target.preload(&self.library);
    }

    /// How many lines of each route the last run passed. Empty if it did not start.
    pub fn take_steps(&self) -> Vec<usize> {
        let bytes = fs::read(&self.steps).unwrap_or_default();
        // A test that is refused leaves the folder as it is.
        let _ = fs::remove_file(&self.steps);
        let words = bytes.as_chunks().0.iter();
        words.map(|it| u64::from_ne_bytes(*it) as usize).collect()
    }
}
