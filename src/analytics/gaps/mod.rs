//! Why the tests do not pass a gap, which test comes nearest, and which edits could help.

mod cause;
mod edits;
mod file_share;
mod nearest;

pub use cause::{CauseEvidence, GapCause, GapCauseKind, InputSizes};
pub use edits::{enlarging_edits, option_edits};
pub use file_share::FileShare;
pub use nearest::NearestTests;
