//! The `[notify]` table.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The `[notify]` table: who is told, and of what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notify {
    pub webhook: Option<String>,
    pub command: Option<Hook>,
    pub on: Vec<Occasion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub words: Vec<String>,
    /// Where it runs: the folder of the campaign file.
    pub directory: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "lowercase")]
pub enum Occasion {
    Review,
    Finished,
    /// By itself, and not by a user.
    Paused,
    Bug,
}
