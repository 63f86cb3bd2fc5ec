//! One source file of the report, with a mark for each branch.

use std::fmt::{self, Write};

use indexmap::IndexMap;
use itertools::Itertools;

use super::markup::{CoveredShare, write_shares};
use crate::coverage::Branch;
use crate::interchange::escaped::Escaped;

/// What could be read of a source file.
#[derive(Default)]
pub struct ReportedSource {
    pub text: Option<String>,
    /// Whether the text may not be the one that was measured.
    pub is_doubtful: bool,
}

pub(super) struct FileListing<'a> {
    /// Its place among the report's files.
    pub number: usize,
    pub name: &'a str,
    /// In order, each with the number of trials that took it.
    pub branches: &'a [(&'a Branch, u32)],
    pub source: &'a ReportedSource,
}

impl FileListing<'_> {
    pub fn share(&self) -> CoveredShare {
        share_of(self.branches)
    }

    pub fn anchor(&self) -> String {
        format!("f{}", self.number)
    }

    pub fn write(&self, out: &mut impl Write) -> fmt::Result {
        let (anchor, name, share) = (self.anchor(), Escaped(self.name), self.share());
        writeln!(
            out,
            "<section id=\"{anchor}\"><h2>{name} <small>{share} · <a href=\"#files\">all files</a></small></h2>"
        )?;
        let caveat = match self.source {
            ReportedSource { text: None, .. } => Some("Its source could not be read."),
            ReportedSource { is_doubtful, .. } => {
                is_doubtful.then_some("It may have changed since the target was built.")
            }
        };
        if let Some(caveat) = caveat {
            writeln!(out, "<p class=\"note\">{caveat}</p>")?;
        }
        self.write_functions(out)?;
        self.write_lines(out)?;
        writeln!(out, "</section>")
    }

    fn write_functions(&self, out: &mut impl Write) -> fmt::Result {
        let mut functions = IndexMap::<&str, Vec<_>>::new();
        for entry in self.branches.iter().filter(|it| !it.0.function.is_empty()) {
            functions.entry(&entry.0.function).or_default().push(*entry);
        }
        if functions.is_empty() {
            return Ok(());
        }
        let rows = functions.iter().map(|(name, branches)| {
            let anchor = format!("{}-{}", self.anchor(), branches[0].0.line);
            (*name, anchor, share_of(branches))
        });
        writeln!(out, "<details><summary>Functions</summary>")?;
        write_shares(out, "Function", rows)?;
        writeln!(out, "</details>")
    }

    fn write_lines(&self, out: &mut impl Write) -> fmt::Result {
        let text = self.source.text.as_deref().unwrap_or_default();
        let with_branches = self.branches.chunk_by(|a, b| a.0.line == b.0.line);
        // A line with a branch is listed even where the text lacks it.
        let lines = (1..)
            .zip(text.lines())
            .merge_join_by(with_branches, |(number, _), on| number.cmp(&on[0].0.line))
            .collect_vec();
        writeln!(
            out,
            "<div class=\"source\" style=\"--lines:{}\">",
            lines.len()
        )?;
        for line in lines {
            let (text, branches) = line.left_and_right();
            let (number, code) = text.unwrap_or_default();
            match branches {
                Some(branches) => self.write_marks(out, branches)?,
                None => write!(out, "<p data-n=\"{number}\">")?,
            }
            writeln!(out, "<code>{}</code></p>", Escaped(code))?;
        }
        writeln!(out, "</div>")
    }

    fn write_marks(&self, out: &mut impl Write, branches: &[(&Branch, u32)]) -> fmt::Result {
        let (anchor, line, class) = (
            self.anchor(),
            branches[0].0.line,
            share_of(branches).class(),
        );
        write!(
            out,
            "<p data-n=\"{line}\" id=\"{anchor}-{line}\" class=\"{class}\"><span>"
        )?;
        for (_, trials) in branches {
            match trials {
                0 => write!(out, "<del>−</del>")?,
                _ => write!(out, "<ins title=\"Runs that took it: {trials}\">+</ins>")?,
            }
        }
        write!(out, "</span>")
    }
}

fn share_of(branches: &[(&Branch, u32)]) -> CoveredShare {
    branches.iter().map(|(_, trials)| *trials > 0).collect()
}
