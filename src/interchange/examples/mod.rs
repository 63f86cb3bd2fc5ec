//! The user's own inputs, from their files to tests.
//!
//! Whoever has the files makes an [`ExampleUpload`] of them: the CLI, the dashboard, or the daemon
//! for a campaign file. What becomes of an upload is then the same for all.

mod declared;
mod error;
mod reading;
#[cfg(test)]
mod tests;
mod upload;

pub use declared::read_declared;
pub use error::{ExampleError, MOST_UPLOAD_BYTES};
pub use reading::read_examples;
pub use upload::{ExampleUpload, NewExample, leave_out};
