//! The examples that a campaign file names.

use super::reading::read_examples;
use super::upload::NewExample;
use crate::settings::{DeclaredExamples, SettingsError};

/// `expected` are the files that arguments have brought to the campaign before.
pub fn read_declared(
    declared: &DeclaredExamples,
    target_args: &[String],
    expected: &[String],
    notices: &mut Vec<String>,
) -> Result<Vec<NewExample>, SettingsError> {
    let mut own = Vec::new();
    let examples = read_examples(&declared.source, &declared.folder(), expected, &mut own)
        .and_then(|upload| upload.into_examples(target_args, &mut own));
    notices.extend(own.iter().map(|it| format!("{}: {it}", declared.place)));
    examples.map_err(|error| declared.place.error(error))
}
