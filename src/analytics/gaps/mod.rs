//! Why the tests do not pass a gap, which test comes nearest, and which edits could help.

mod cause;
mod edits;
mod file_share;
mod nearest;
mod sizes;

pub use cause::{CauseEvidence, GapCause, GapCauseKind};
pub use edits::{enlarging_edits, option_edits};
pub use file_share::FileShare;
pub use nearest::NearestTests;
pub use sizes::InputSizes;
