//! The C code that a remedy brings along.

use std::path::PathBuf;

/// C code to compile and link with the target.
#[derive(Debug)]
pub struct SupportCode {
    pub text: String,
    /// Where to look for its `#include "…"`.
    pub header_folders: Vec<PathBuf>,
}

impl SupportCode {
    pub fn alone(text: String) -> Self {
        Self {
            text,
            header_folders: Vec::new(),
        }
    }
}
