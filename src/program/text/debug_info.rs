//! The source lines and variables behind a module's instructions.

use std::collections::HashMap;

use super::syntax::{attachment, enclosed, operands};

/// A module's metadata, by names such as `!12`.
pub struct DebugInfo<'a>(HashMap<&'a str, &'a str>);

impl<'a> DebugInfo<'a> {
    pub(super) fn of(lines: &'a [String]) -> Self {
        let nodes = lines.iter().filter(|line| line.starts_with('!'));
        Self(nodes.filter_map(|line| line.split_once(" = ")).collect())
    }

    fn field(&self, node: &str, name: &str) -> Option<&'a str> {
        field_of(self.0.get(node)?, name)
    }

    /// The file, as the compiler was given it, and the line.
    pub fn place_of(&self, instruction: &str) -> Option<(&'a str, u32)> {
        let location = attachment(instruction)?;
        let file = self.field(self.field(location, "scope")?, "file")?;
        let line = self.field(location, "line")?.parse().ok()?;
        Some((self.field(file, "filename")?, line))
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
