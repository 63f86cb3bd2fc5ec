//! What a source tree holds, as far as its text tells before anything is compiled.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::call::Language;
use super::error::Result;
use super::source::{files_under, is_header};

pub const FUZZ_ENTRY: &str = "LLVMFuzzerTestOneInput";
const KLEE_WORDS: [&str; 5] = [
    "klee.h",
    "klee_make_symbolic",
    "klee_range",
    "klee_int",
    "klee_choose",
];
const VERIFIER_WORDS: [&str; 2] = ["__VERIFIER_", "reach_error"];

/// Paths are relative to the source's folder.
#[derive(Default)]
pub(super) struct SourceSurvey {
    pub sources: Vec<(PathBuf, Language)>,
    pub header_folders: Vec<PathBuf>,
    pub entry_points: Vec<EntryPoint>,
    pub uses_klee: bool,
    pub uses_verifier: bool,
}

/// A source file that is written for a testing tool, and that a project's own build may leave out.
pub(super) struct EntryPoint {
    pub source: PathBuf,
    pub language: Language,
    /// It has libFuzzer's entry point, where a harness or a task has `main`.
    pub needs_driver: bool,
}

impl SourceSurvey {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut survey = Self::default();
        for file in files_under(folder)? {
            let language = Language::of(&file);
            if language.is_none() && !is_header(&file) {
                continue;
            }
            let bytes = fs::read(folder.join(&file)).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
            let (uses_klee, uses_verifier) = (has_any(&KLEE_WORDS), has_any(&VERIFIER_WORDS));
            survey.uses_klee |= uses_klee;
            survey.uses_verifier |= uses_verifier;
            let Some(language) = language else {
                survey
                    .header_folders
                    .extend(file.parent().map(PathBuf::from));
                continue;
            };
            let needs_driver = defines(&text, FUZZ_ENTRY);
            if needs_driver || ((uses_klee || uses_verifier) && defines(&text, "main")) {
                survey.entry_points.push(EntryPoint {
                    source: file.clone(),
                    language,
                    needs_driver,
                });
            }
            survey.sources.push((file, language));
        }
        survey.header_folders = survey.header_folders.into_iter().unique().collect();
        Ok(survey)
    }

    pub fn has_fuzz_entry(&self) -> bool {
        self.entry_points.iter().any(|entry| entry.needs_driver)
    }

    /// Options by which every header is found, and none hides one of the system's `<names>`.
    pub fn header_options(&self, source: &Path) -> Vec<String> {
        let folders = self.header_folders.iter().map(|it| source.join(it));
        let folders = folders.chain([source.to_owned()]).unique();
        let options = folders.cartesian_product(["-iquote", "-idirafter"]);
        options
            .map(|(folder, option)| format!("{option}{}", folder.display()))
            .collect()
    }
}

/// Whether the text has `function(…)` with a body after it.
pub(super) fn defines(text: &str, function: &str) -> bool {
    text.match_indices(function).any(|(start, _)| {
        let is_whole = !text[..start].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let rest = text[start + function.len()..].trim_start();
        let end = rest.find(['{', ';']).unwrap_or(0);
        let head = &rest[..end];
        // A call in a condition closes one parenthesis more than it opens.
        let is_balanced = head.matches('(').count() == head.matches(')').count();
        is_whole && head.starts_with('(') && is_balanced && rest[end..].starts_with('{')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_is_told_from_a_declaration_and_a_call() {
        for (text, expected) in [
            ("int run(int (*f)(void)) { return 0; }", true),
            ("int run(int);\nint\nrun (int a) /* b */\n{", true),
            ("int run(int a);\nint other(void) {", false),
            ("if (run(1)) {", false),
            ("int rerun(void) {", false),
            ("// see run\nvoid other(void) {", false),
        ] {
            assert_eq!(defines(text, "run"), expected, "{text}");
        }
    }
}
