//! The names, texts and lines in a module. The numbers are those of LLVM's `LLVMBitCodes.h`.

use std::collections::{BTreeSet, HashSet};

use super::stream::{Bits, SharedAbbreviations, StreamBlock, StreamEntry, StreamRecord};

const BLOCK_INFO: u64 = 0;
pub(super) const MODULE_BLOCK: u64 = 8;
const CONSTANTS_BLOCK: u64 = 11;
const FUNCTION_BLOCK: u64 = 12;
const METADATA_BLOCK: u64 = 15;
const TYPE_BLOCK: u64 = 17;
const STRING_TABLE_BLOCK: u64 = 23;

const VARIABLE_RECORD: u64 = 7;
const FUNCTION_RECORD: u64 = 8;
const SOURCE_NAME_RECORD: u64 = 16;
const C_STRING_RECORD: u64 = 9;
const METADATA_STRINGS_RECORD: u64 = 35;
const DECLARE_BLOCKS_RECORD: u64 = 1;
const LOCATION_RECORD: u64 = 35;
const TYPE_COUNT_RECORD: u64 = 1;
const TYPE_NAME_RECORD: u64 = 19;
const FUNCTION_TYPE_RECORD: u64 = 21;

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
        let mut types = Vec::new();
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
                    TYPE_BLOCK => types = parameter_counts(block),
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
                defined.push(ModuleSymbol::of(&it, names, &[])?.name);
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

fn module_and_names(mut stream: &[u8]) -> Option<(StreamBlock<'_>, &[u8])> {
    let mut blocks = std::iter::from_fn(|| StreamBlock::take(&mut stream));
    let module = blocks.find(|block| block.id == MODULE_BLOCK)?;
    let table = blocks.find(|block| block.id == STRING_TABLE_BLOCK)?;
    Some((module, table.records().next()?.blob))
}

impl ModuleSymbol {
    fn of(record: &StreamRecord, names: &[u8], types: &[Option<usize>]) -> Option<Self> {
        let [start, length, type_number, _, body, linkage, ..] = record.fields[..] else {
            return None;
        };
        let name = names.get(start.try_into().ok()?..)?;
        let is_function = record.code == FUNCTION_RECORD;
        // A function has a flag for a mere declaration here, and a variable its initial value.
        let is_defined = (body == 0) == is_function;
        let visibility = record.fields.get(if is_function { 9 } else { 8 });
        Some(Self {
            is_hidden: visibility == Some(&HIDDEN_VISIBILITY),
            name: text(name.get(..length.try_into().ok()?)?),
            is_function,
            parameters: types.get(type_number as usize).copied().flatten(),
            binding: match (linkage, is_defined) {
                (EXTERNAL_LINKAGE, false) => SymbolBinding::Imported,
                (EXTERNAL_LINKAGE, true) => SymbolBinding::Exported,
                (INTERNAL_LINKAGE, _) => SymbolBinding::Static,
                _ => SymbolBinding::Optional,
            },
        })
    }
}

/// For each type in turn, the number of its parameters if it is a function's and they do not vary.
fn parameter_counts(types: StreamBlock) -> Vec<Option<usize>> {
    let is_type = |it: &StreamRecord| !matches!(it.code, TYPE_COUNT_RECORD | TYPE_NAME_RECORD);
    let count = |record: StreamRecord| match (record.code, &record.fields[..]) {
        (FUNCTION_TYPE_RECORD, [0, _returned, parameters @ ..]) => Some(parameters.len()),
        _ => None,
    };
    types.records().filter(is_type).map(count).collect()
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

/// They are the block's first record, whose blob has their lengths and then their letters.
fn metadata_strings(metadata: StreamBlock) -> Vec<String> {
    let read = || {
        let first = metadata.records().next();
        let record = first.filter(|it| it.code == METADATA_STRINGS_RECORD)?;
        let [count, offset] = record.fields[..] else {
            return None;
        };
        let (lengths, mut letters) = record.blob.split_at_checked(offset.try_into().ok()?)?;
        let mut lengths = Bits::new(lengths);
        let mut next = || letters.split_off(..usize::try_from(lengths.variable(6)?).ok()?);
        (0..count).map(|_| next().map(text)).collect()
    };
    read().unwrap_or_default()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
