//! What became of a run's assumptions, each of which leaves its marks among KLEE's warnings.

use std::collections::BTreeMap;
use std::path::Path;

use super::output;
use crate::model::AssumptionCheck;
use crate::program::remedies::AssumptionMark;

/// By the name of its parameter, each assumption that some path came to.
pub(super) fn checks(output_dir: &Path) -> BTreeMap<String, AssumptionCheck> {
    let mut checks = BTreeMap::<String, AssumptionCheck>::new();
    for warning in output::lines(&output_dir.join("warnings.txt")) {
        if let Some((mark, name)) = AssumptionMark::read(&warning) {
            let check = checks.entry(name.to_owned()).or_default();
            check.held |= mark == AssumptionMark::Held;
            check.failed |= mark == AssumptionMark::Failed;
        }
    }
    checks
}
