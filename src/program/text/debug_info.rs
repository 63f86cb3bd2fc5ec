//! The source lines and variables behind a module's instructions.

use std::collections::HashMap;

use itertools::Itertools;

use super::syntax::{attachment, enclosed, operands};

/// A module's metadata, by names such as `!12`.
pub struct DebugInfo<'a>(HashMap<&'a str, &'a str>);

impl<'a> DebugInfo<'a> {
    pub(super) fn of(lines: &'a [String]) -> Self {
        let nodes = lines.iter().filter(|line| line.starts_with('!'));
        Self(nodes.filter_map(|line| line.split_once(" = ")).collect())
    }

    pub fn field(&self, node: &str, name: &str) -> Option<&'a str> {
        field_of(self.0.get(node)?, name)
    }

    /// As in `DIBasicType`.
    pub fn kind(&self, node: &str) -> &'a str {
        let text = self
            .0
            .get(node)
            .and_then(|it| it.split_once('!')?.1.split_once('('));
        text.map_or("", |(kind, _)| kind)
    }

    pub fn nodes_of_kind(&self, kind: &str) -> impl Iterator<Item = &'a str> {
        self.0
            .keys()
            .copied()
            .filter(move |node| self.kind(node) == kind)
            .sorted()
    }

    /// Those of a list such as `!{!1, null}`.
    pub fn items(&self, node: &str) -> Vec<&'a str> {
        let list = self
            .0
            .get(node)
            .and_then(|it| enclosed(it.split_once('!')?.1));
        list.map(|(items, _)| operands(items)).unwrap_or_default()
    }

    /// Of a location or a function: the compiler's working folder, the file from there, and the line.
    pub fn source_of(&self, node: &str) -> Option<(&'a str, &'a str, u32)> {
        let file = self
            .field(node, "file")
            .or_else(|| self.field(self.field(node, "scope")?, "file"))?;
        let line = self.field(node, "line")?.parse().ok()?;
        Some((
            self.field(file, "directory")?,
            self.field(file, "filename")?,
            line,
        ))
    }

    /// The file, as the compiler was given it, and the line.
    pub fn place_of(&self, instruction: &str) -> Option<(&'a str, u32)> {
        let (_, file, line) = self.source_of(attachment(instruction)?)?;
        Some((file, line))
    }

    /// The name of the variable with this node.
    pub fn variable(&self, node: &str) -> Option<&'a str> {
        self.field(node, "name")
    }

    /// Each source file and header, as the compiler's working folder and the file's path from there.
    pub fn files(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let files = self.0.values().filter(|node| node.starts_with("!DIFile("));
        files.filter_map(|node| field_of(node, "directory").zip(field_of(node, "filename")))
    }
}

fn field_of<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let (fields, _) = enclosed(&node[node.find('(')?..])?;
    let value = operands(fields)
        .into_iter()
        .find_map(|field| field.strip_prefix(name)?.strip_prefix(": "))?;
    Some(value.trim_matches('"'))
}
