//! How a verb ends.

use std::fmt::Display;

use crate::api::Failure;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// A failure of the machine or of kleetune, for `map_err`.
pub fn failed(cause: impl Display) -> Failure {
    Failure::failed(cause)
}
