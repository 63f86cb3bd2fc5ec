//! The variables that the target sees, and how programs are found.

use std::collections::BTreeMap;
use std::env;
use std::path::{self, Path, PathBuf};

const FIXED: [(&str, &str); 6] = [
    ("HOME", "/nonexistent"),
    ("LC_ALL", "C"),
    ("TERM", "dumb"),
    ("TMPDIR", "."),
    ("TZ", "UTC0"),
    ("USER", "kleetune"),
];

/// Without these, a KLEE or a target that was built without root would not start.
const INHERITED: [&str; 2] = ["PATH", "LD_LIBRARY_PATH"];

/// The environment of the target, under KLEE and in every replay, with the user's `additions`.
pub fn target_environment(additions: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let fixed = FIXED.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let inherited = INHERITED
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), env::var(name).ok()?)));
    fixed
        .into_iter()
        .chain(inherited)
        .chain(additions.clone())
        .collect()
}

/// The absolute path of the executable that a shell would run for `name`.
pub fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    path::absolute(which::which(name.as_ref()).ok()?).ok()
}
