//! Symetra's files, read and written as a whole.

mod forms;
mod needs_shared;
mod refusals;
mod round_trip;

use std::fs;

use crate::interchange::{Imported, SymetraFiles};

const TRIALS: &str = "trials.csv";
const PARAMETERS: &str = "parameters.json";
const COVERAGE: &str = "coverage.txt";
const BRANCHES: &str = "branches.json";

/// Reads files of these names and contents. An error has the names without their folder.
fn read(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Imported, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let existing = |name| Some(folder.path().join(name)).filter(|path| path.exists());
    let files = SymetraFiles {
        trials: folder.path().join(TRIALS),
        parameters: existing(PARAMETERS),
        coverage: existing(COVERAGE),
        branches: existing(BRANCHES),
    };
    let prefix = format!("{}/", folder.path().display());
    files
        .read()
        .map_err(|error| error.to_string().replace(&prefix, ""))
}
