//! How tests are replayed, and what confines them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What stands between the target and the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    Bubblewrap,
    /// Landlock, with a seccomp filter for what Landlock leaves open.
    Landlock,
    None,
}

/// Who replays the tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ReplayMode {
    /// kleetune itself
    #[default]
    Direct,
    /// klee-replay, which is far slower
    KleeReplay,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxChoice {
    /// The best that works on the machine
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
    None,
}
