//! What can be wrong with notes or counters.

/// Why notes or counters cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("it is cut short")]
    Truncated,
    #[error("it is corrupt ({0})")]
    Corrupt(&'static str),
    #[error("it comes from another build ({0})")]
    OtherBuild(&'static str),
    #[error("its format is unknown")]
    UnknownVersion,
}
