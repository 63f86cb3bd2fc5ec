//! A module's debug information, as far as it tells which file a line is in.

use std::sync::Arc;

use super::stream::{Bits, StreamBlock, StreamRecord};

pub(super) const STRINGS_RECORD: u64 = 35;
const FILE_RECORD: u64 = 16;
const SUBPROGRAM_RECORD: u64 = 21;
const LEXICAL_BLOCK_RECORD: u64 = 22;
const LEXICAL_BLOCK_FILE_RECORD: u64 = 23;
/// Names, kinds, attachments and the index. Every other record is a node and has a number.
const UNNUMBERED_RECORDS: [u64; 7] = [4, 6, 10, 11, 36, 38, 39];

/// The nodes in the order of their numbers. A reference to one is its number plus one.
#[derive(Default)]
pub(super) struct DebugNodes(Vec<DebugNode>);

enum DebugNode {
    /// What follows the last slash of a string.
    Name(Arc<str>),
    /// A file refers to its name, and a scope to its file.
    NamedBy(u64),
    Other,
}

impl DebugNodes {
    pub fn read(&mut self, block: StreamBlock) {
        for record in block.records() {
            self.0.push(match (record.code, &record.fields[..]) {
                (STRINGS_RECORD, _) => {
                    let name = |text: &String| text.rsplit('/').next().unwrap_or(text).into();
                    let strings = strings_in(&record).unwrap_or_default();
                    self.0.extend(strings.iter().map(name).map(DebugNode::Name));
                    continue;
                }
                (code, _) if UNNUMBERED_RECORDS.contains(&code) => continue,
                (FILE_RECORD, &[_, node, ..])
                | (SUBPROGRAM_RECORD, &[_, _, _, _, node, ..])
                | (LEXICAL_BLOCK_RECORD | LEXICAL_BLOCK_FILE_RECORD, &[_, _, node, ..]) => {
                    DebugNode::NamedBy(node)
                }
                _ => DebugNode::Other,
            });
        }
    }

    /// Runs `read`, and then forgets the nodes that it added, which were one function's.
    pub fn in_function<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let shared = self.0.len();
        let result = read(self);
        self.0.truncate(shared);
        result
    }

    pub fn file_of(&self, scope: u64) -> Option<&Arc<str>> {
        let node = |reference: u64| self.0.get(reference.checked_sub(1)? as usize);
        let named_by = |reference| match node(reference)? {
            DebugNode::NamedBy(next) => Some(*next),
            _ => None,
        };
        match node(named_by(named_by(scope)?)?)? {
            DebugNode::Name(name) => Some(name),
            _ => None,
        }
    }
}

/// The record's blob has their lengths and then their letters.
pub(super) fn strings_in(record: &StreamRecord) -> Option<Vec<String>> {
    let [count, offset] = record.fields[..] else {
        return None;
    };
    let (lengths, mut letters) = record.blob.split_at_checked(offset.try_into().ok()?)?;
    let mut lengths = Bits::new(lengths);
    let mut next = || letters.split_off(..usize::try_from(lengths.variable(6)?).ok()?);
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (0..count).map(|_| next().map(text)).collect()
}
