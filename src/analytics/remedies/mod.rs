//! Which remedy fits a costly place, and what those of a space have brought.

mod offers;
mod results;

pub use offers::{FittingRemedy, fitting_remedies, mends_line};
pub use results::{AssumptionFinding, RemedyResult, RemedyYield, remedy_result};
