//! Why KLEE did not follow some of a target's paths.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What made KLEE give up a path, or never take it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum PathLoss {
    #[display("max-forks")]
    MaxForks,
    #[display("max-depth")]
    MaxDepth,
    #[display("max-static-*-pct")]
    MaxStaticPct,
    #[display("max-memory")]
    MaxMemory,
    #[display("max-stack-frames")]
    MaxStackFrames,
    #[display("only-replay-seeds")]
    OnlyReplaySeeds,
    #[display("solver time-outs")]
    SolverTimeouts,
    #[display("failed external calls")]
    FailedExternalCalls,
    #[display("values made concrete")]
    ConcretizedValues,
    #[display("code that KLEE cannot run")]
    UnsupportedCode,
    #[display("a seed that did not fit")]
    UnfitSeed,
    #[display("forking that the target turned off")]
    ForkingDisabled,
}
