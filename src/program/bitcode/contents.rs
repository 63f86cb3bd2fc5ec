//! The names, texts and lines in a module. The numbers are those of LLVM's `LLVMBitCodes.h`.

use std::collections::{BTreeSet, HashSet};

use super::constants::C_STRING_RECORD;
use super::metadata::{STRINGS_RECORD, strings_in};
use super::stream::{SharedAbbreviations, StreamBlock, StreamEntry, StreamRecord};
use super::types::TypeTable;

pub(super) const BLOCK_INFO: u64 = 0;
pub(super) const MODULE_BLOCK: u64 = 8;
pub(super) const CONSTANTS_BLOCK: u64 = 11;
pub(super) const FUNCTION_BLOCK: u64 = 12;
pub(super) const METADATA_BLOCK: u64 = 15;
pub(super) const TYPE_BLOCK: u64 = 17;
const STRING_TABLE_BLOCK: u64 = 23;

pub(super) const VARIABLE_RECORD: u64 = 7;
pub(super) const FUNCTION_RECORD: u64 = 8;
const SOURCE_NAME_RECORD: u64 = 16;
const DECLARE_BLOCKS_RECORD: u64 = 1;
pub(super) const LOCATION_RECORD: u64 = 35;

const EXTERNAL_LINKAGE: u64 = 0;
const HIDDEN_VISIBILITY: u64 = 1;
const INTERNAL_LINKAGE: u64 = 3;

#[derive(Debug, Default)]
pub struct ModuleContents {
    pub symbols: Vec<ModuleSymbol>,
    /// The string constants.
    pub texts: Vec<Vec<u8>>,
    /// What it says of its source: a file's name, and with `-g` those of all files and functions.
    pub source_names: HashSet<String>,
}

#[derive(Debug)]
pub struct ModuleSymbol {
    pub name: String,
    pub is_function: bool,
    pub binding: SymbolBinding,
    /// Not to be seen outside its shared library or executable.
    pub is_hidden: bool,
    /// How many a function has, unless they vary.
    pub parameters: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolBinding {
    Imported,
    Exported,
    Static,
    /// Weak, inline or the like: a program may have it or not.
    Optional,
}

impl ModuleContents {
    /// `stream` begins after the magic. `None` if it is damaged, or from before LLVM 5.
    pub(super) fn of_stream(stream: &[u8]) -> Option<Self> {
        let (module, names) = module_and_names(stream)?;
        let (mut contents, mut shared) = (Self::default(), SharedAbbreviations::default());
        let mut types = TypeTable::default();
        for entry in module {
            match entry {
                StreamEntry::Record(record) => match record.code {
                    VARIABLE_RECORD | FUNCTION_RECORD => {
                        contents
                            .symbols
                            .push(ModuleSymbol::of(&record, names, &types)?);
                    }
                    SOURCE_NAME_RECORD => contents.source_names.extend([text(&record.bytes())]),
                    _ => {}
                },
                StreamEntry::Block(block) => match block.id {
                    BLOCK_INFO => shared = block.into_shared()?,
                    TYPE_BLOCK => types = TypeTable::read(block),
                    CONSTANTS_BLOCK => {
                        let records = block.with(&shared).records();
                        let strings = records.filter(|it| it.code == C_STRING_RECORD);
                        contents.texts.extend(strings.map(|it| it.bytes()));
                    }
                    METADATA_BLOCK => contents.source_names.extend(metadata_strings(block)),
                    FUNCTION_BLOCK => {
                        let own = metadata_of_function(block.with(&shared));
                        contents
                            .source_names
                            .extend(own.into_iter().flat_map(metadata_strings));
                    }
                    _ => {}
                },
            }
        }
        Some(contents)
    }

    pub fn names(&self, binding: SymbolBinding) -> impl Iterator<Item = &str> {
        let bound = self.symbols.iter().filter(move |it| it.binding == binding);
        bound.map(|symbol| symbol.name.as_str())
    }
}

/// The source lines of a function. `None` without `-g`, or if other functions are inlined in it.
pub(super) fn lines_of(stream: &[u8], function: &str) -> Option<BTreeSet<u32>> {
    let (module, names) = module_and_names(stream)?;
    let mut shared = SharedAbbreviations::default();
    // Bodies come last, in the order of the functions that have one.
    let mut defined = Vec::new();
    let mut bodies = 0;
    for entry in module {
        match entry {
            StreamEntry::Record(it) if it.code == FUNCTION_RECORD && it.fields.get(4)? == &0 => {
                defined.push(name_in(&it, names)?);
            }
            StreamEntry::Block(block) if block.id == BLOCK_INFO => shared = block.into_shared()?,
            StreamEntry::Block(block) if block.id == FUNCTION_BLOCK => {
                if defined.get(bodies)? == function {
                    return lines_in(block.with(&shared));
                }
                bodies += 1;
            }
            _ => {}
        }
    }
    None
}

fn lines_in(body: StreamBlock) -> Option<BTreeSet<u32>> {
    let locations = body.records().filter(|it| it.code == LOCATION_RECORD);
    let lines = locations.map(|location| match location.fields[..] {
        [line, _column, _scope, 0, ..] => u32::try_from(line).ok(),
        _ => None,
    });
    let mut lines: BTreeSet<u32> = lines.collect::<Option<_>>()?;
    lines.remove(&0);
    (!lines.is_empty()).then_some(lines)
}

pub(super) fn module_and_names(mut stream: &[u8]) -> Option<(StreamBlock<'_>, &[u8])> {
    let mut blocks = std::iter::from_fn(|| StreamBlock::take(&mut stream));
    let module = blocks.find(|block| block.id == MODULE_BLOCK)?;
    let table = blocks.find(|block| block.id == STRING_TABLE_BLOCK)?;
    Some((module, table.records().next()?.blob))
}

impl ModuleSymbol {
    fn of(record: &StreamRecord, names: &[u8], types: &TypeTable) -> Option<Self> {
        let [_, _, type_number, _, body, linkage, ..] = record.fields[..] else {
            return None;
        };
        let is_function = record.code == FUNCTION_RECORD;
        // A function has a flag for a mere declaration here, and a variable its initial value.
        let is_defined = (body == 0) == is_function;
        let visibility = record.fields.get(if is_function { 9 } else { 8 });
        Some(Self {
            is_hidden: visibility == Some(&HIDDEN_VISIBILITY),
            name: name_in(record, names)?,
            is_function,
            parameters: types
                .function(type_number)
                .filter(|it| !it.is_variadic)
                .map(|it| it.signature.parameters),
            binding: match (linkage, is_defined) {
                (EXTERNAL_LINKAGE, false) => SymbolBinding::Imported,
                (EXTERNAL_LINKAGE, true) => SymbolBinding::Exported,
                (INTERNAL_LINKAGE, _) => SymbolBinding::Static,
                _ => SymbolBinding::Optional,
            },
        })
    }
}

/// A symbol's record begins with its place in the table of names.
pub(super) fn name_in(record: &StreamRecord, names: &[u8]) -> Option<String> {
    let [start, length, ..] = record.fields[..] else {
        return None;
    };
    let name = names.get(start.try_into().ok()?..)?;
    name.get(..length.try_into().ok()?).map(text)
}

/// It comes before the first instruction, if there is any.
fn metadata_of_function(body: StreamBlock) -> Option<StreamBlock> {
    for entry in body {
        match entry {
            StreamEntry::Block(block) if block.id == METADATA_BLOCK => return Some(block),
            StreamEntry::Record(record) if record.code != DECLARE_BLOCKS_RECORD => break,
            _ => {}
        }
    }
    None
}

/// They are the block's first record.
fn metadata_strings(metadata: StreamBlock) -> Vec<String> {
    let first = metadata.records().next();
    let strings = first.filter(|it| it.code == STRINGS_RECORD);
    strings.and_then(|it| strings_in(&it)).unwrap_or_default()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
