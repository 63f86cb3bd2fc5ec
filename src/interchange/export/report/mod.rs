//! A coverage report as one HTML file. It has no script and loads nothing, so it can be mailed,
//! and it names no folder above the project, so it can be published.

mod listing;
mod markup;

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use itertools::Itertools;

use self::listing::FileListing;
pub use self::listing::ReportedSource;
use self::markup::{CoveredShare, write_shares};
use super::error::{Unavailable, branch_sets};
use crate::coverage::{Branch, SourceTree};
use crate::interchange::Archive;
use crate::interchange::escaped::Escaped;
use crate::model::BugReport;

const STYLE: &str = include_str!("style.css");

/// What a report says beyond the campaign's archive.
pub struct ReportContext {
    pub campaign: String,
    /// Labelled facts about how it was run.
    pub facts: Vec<(&'static str, String)>,
    /// By their names in the table of branches.
    pub sources: HashMap<Arc<str>, ReportedSource>,
    /// Each with the script of its test, if that can be read.
    pub bugs: Vec<(BugReport, Option<String>)>,
}

pub fn html_report(archive: &Archive, context: &ReportContext) -> Result<String, Unavailable> {
    let sets = branch_sets(archive)?;
    let mut branches = archive.branches.iter().map(|(_, it)| (it, 0)).collect_vec();
    for id in sets.iter().flat_map(|set| set.iter()) {
        if let Some((_, trials)) = branches.get_mut(id.0 as usize) {
            *trials += 1;
        }
    }
    let report = HtmlReport {
        archive,
        context,
        branches,
    };
    Ok(report.to_string())
}

struct HtmlReport<'a> {
    archive: &'a Archive,
    context: &'a ReportContext,
    /// In order, each with the number of trials that took it.
    branches: Vec<(&'a Branch, u32)>,
}

impl fmt::Display for HtmlReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by_file = self.branches.chunk_by(|a, b| a.0.file == b.0.file);
        let paths = by_file.clone().map(|branches| &*branches[0].0.file);
        // A bug may lie outside the scope.
        let with_bugs = self.context.bugs.iter().map(|(bug, _)| bug.file.as_str());
        let tree = SourceTree::of(paths.chain(with_bugs.filter(|it| it.starts_with('/'))));
        let unread = ReportedSource::default();
        let listings = by_file.enumerate().map(|(number, branches)| {
            let file = &branches[0].0.file;
            FileListing {
                number,
                name: tree.short_name(file),
                branches,
                source: self.context.sources.get(file).unwrap_or(&unread),
            }
        });
        let listings = listings.collect_vec();

        self.write_head(out)?;
        writeln!(out, "<h2 id=\"files\">Files</h2>")?;
        let rows = listings.iter().map(|it| (it.name, it.anchor(), it.share()));
        write_shares(out, "File", rows)?;
        self.write_bugs(out, &tree)?;
        writeln!(
            out,
            "<p class=\"note\">Beside each line is a mark for each of its branches, in the order of \
             <code>gcov -b</code>: <ins>+</ins> is covered and <del>−</del> is not. A line is coloured \
             if it has branches, by whether <span class=\"all\">all</span>, \
             <span class=\"some\">some</span> or <span class=\"none\">none</span> are covered.</p>"
        )?;
        listings.iter().try_for_each(|listing| listing.write(out))?;
        writeln!(out, "</body></html>")
    }
}

impl HtmlReport<'_> {
    fn write_head(&self, out: &mut impl Write) -> fmt::Result {
        let name = Escaped(&self.context.campaign);
        writeln!(
            out,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>Coverage of {name}</title>\n<style>\n{STYLE}</style></head><body>\n\
             <h1>Coverage of {name}</h1>\n<dl>"
        )?;
        let acc: CoveredShare = self.branches.iter().map(|it| it.1 > 0).collect();
        let origins = self
            .archive
            .mixed_origins()
            .map(|it| format!("; first covered by {it}"));
        let figures = [
            ("Acc", format!("{acc}{}", origins.unwrap_or_default())),
            ("Scope", self.archive.scope.to_string()),
            ("Trials", self.archive.trials.len().to_string()),
        ];
        for (label, fact) in figures.iter().chain(&self.context.facts) {
            writeln!(out, "<dt>{label}</dt><dd>{}</dd>", Escaped(fact))?;
        }
        writeln!(out, "</dl>")
    }

    fn write_bugs(&self, out: &mut impl Write, tree: &SourceTree) -> fmt::Result {
        if !self.context.bugs.is_empty() {
            writeln!(out, "<h2>Bugs</h2>")?;
        }
        for (bug, script) in &self.context.bugs {
            let bug = BugReport {
                file: tree.short_name(&bug.file).to_owned(),
                ..bug.clone()
            };
            let [kind, place, message] =
                [&bug.kind, &bug.place(), &bug.message].map(|text| Escaped(text).to_string());
            let natively = if bug.reproduces {
                "crashes"
            } else {
                "does not crash"
            };
            writeln!(
                out,
                "<p><b>{kind}</b> at {place}: {message}. \
                 <span class=\"note\">The native binary {natively} on it.</span></p>"
            )?;
            if let Some(script) = script {
                writeln!(out, "<pre>{}</pre>", Escaped(script))?;
            }
        }
        Ok(())
    }
}
