//! The functions that a binary measures.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::MeterError;
use super::build::InstrumentedBuild;
use crate::coverage::format::Notes;

#[derive(Clone, Debug)]
pub struct InstrumentedFunction {
    pub name: String,
    /// As the compiler spelt it.
    pub file: PathBuf,
    /// Those that have code.
    pub lines: BTreeSet<u32>,
}

impl InstrumentedFunction {
    /// Less those whose notes only gcov can read.
    pub fn all_in(binary: &Path) -> Result<Vec<Self>, MeterError> {
        let build = InstrumentedBuild::of(binary)?;
        let mut functions = Vec::new();
        for notes in build
            .notes
            .iter()
            .flat_map(|file| Notes::parse(&file.bytes))
        {
            functions.extend(notes.functions.iter().map(|function| Self {
                name: String::from_utf8_lossy(function.name).into_owned(),
                file: notes.sources[function.source].to_owned(),
                lines: function.lines_with_code().collect(),
            }));
        }
        Ok(functions)
    }
}
