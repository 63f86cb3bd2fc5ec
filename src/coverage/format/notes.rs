//! Parses a `.gcno` file: the flow graph of each function of one object, and its source lines.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FormatError;
use super::words::{FUNCTION_TAG, Header, NOTES_MAGIC, Version, WordReader};

const BLOCKS_TAG: u32 = 0x0141_0000;
const ARCS_TAG: u32 = 0x0143_0000;
const LINES_TAG: u32 = 0x0145_0000;
const CONDITIONS_TAG: u32 = 0x0147_0000;
const PATHS_TAG: u32 = 0x0149_0000;

const ON_TREE_FLAG: u32 = 1;
const FAKE_FLAG: u32 = 2;

pub const ENTRY_BLOCK: u32 = 0;
pub const EXIT_BLOCK: u32 = 1;

/// Who wrote the notes. Each compiler's gcov has its own idea of where a branch is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compiler {
    Gcc { major: u8 },
    Clang,
}

#[derive(Debug)]
pub struct Notes<'a> {
    pub header: Header,
    pub compiler: Compiler,
    /// Where the compiler ran. GCC records it since version 9.
    pub directory: Option<&'a Path>,
    /// The source files, as the compiler spelt them.
    pub sources: Vec<&'a Path>,
    pub functions: Vec<Function<'a>>,
    /// The size of the file, which bounds what may be built from it.
    pub(super) size: usize,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub name: &'a [u8],
    pub identity: FunctionIdentity,
    /// Made up by the compiler, as static initialisers are.
    pub(super) artificial: bool,
    pub source: usize,
    pub(super) lines: RangeInclusive<u32>,
    pub blocks: u32,
    /// Those that are counted come in the order of their counters.
    pub edges: Vec<FlowEdge>,
    pub locations: Vec<BlockLines>,
}

/// What notes and counters both say of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionIdentity {
    pub number: u32,
    pub line_checksum: u32,
    pub graph_checksum: u32,
}

impl FunctionIdentity {
    pub fn read(record: &mut WordReader) -> Result<Self, FormatError> {
        Ok(Self {
            number: record.word()?,
            line_checksum: record.word()?,
            graph_checksum: record.word()?,
        })
    }
}

/// What gcov calls an arc.
#[derive(Clone, Copy, Debug)]
pub struct FlowEdge {
    pub from: u32,
    pub to: u32,
    /// The other edges form a spanning tree, and their counts follow from these.
    pub counted: bool,
    /// Stands for a call that does not return, or that returns twice.
    pub fake: bool,
}

/// The lines of one source file that a block holds.
#[derive(Debug)]
pub struct BlockLines {
    pub block: u32,
    pub source: usize,
    pub lines: Vec<u32>,
}

impl<'a> Notes<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let (header, mut words) = WordReader::open(bytes, NOTES_MAGIC)?;
        if !header.version.is_known() {
            return Err(FormatError::UnknownVersion);
        }
        let major = header.version.major();
        let directory = (major >= 9).then(|| words.string()).transpose()?;
        if major >= 8 {
            let _marks_unexecuted_blocks = words.word()?;
        }

        let mut sources = SourceNumbering::default();
        let mut functions: Vec<Function> = Vec::new();
        while !words.rest().is_empty() {
            let tag = words.word()?;
            if tag == 0 {
                words.end()?;
                break;
            }
            let record = words.record()?;
            match (tag, functions.last_mut()) {
                (FUNCTION_TAG, _) => {
                    functions.push(Function::read(record, header.version, &mut sources)?);
                }
                (BLOCKS_TAG, Some(function)) => function.read_blocks(record, header.version)?,
                (ARCS_TAG, Some(function)) => function.read_edges(record)?,
                (LINES_TAG, Some(function)) => function.read_lines(record, &mut sources)?,
                (CONDITIONS_TAG | PATHS_TAG, Some(_)) => {}
                _ => return Err(FormatError::Corrupt("a record is of no known kind")),
            }
        }

        if functions.last().is_some_and(Function::is_unfinished) {
            return Err(FormatError::Truncated);
        }
        if functions.iter().any(|function| function.blocks == 0) {
            return Err(FormatError::Corrupt("a function has no blocks"));
        }
        let blocks: u64 = functions.iter().map(|f| u64::from(f.blocks)).sum();
        if blocks > bytes.len() as u64 / 4 {
            return Err(FormatError::Corrupt("it claims too many blocks"));
        }

        // Clang borrows a version of GCC's, but repeats its stamp where GCC sums the graph.
        let repeats_stamp = |function: &Function| function.identity.graph_checksum == header.stamp;
        let compiler = if functions.iter().all(repeats_stamp) {
            Compiler::Clang
        } else {
            Compiler::Gcc { major }
        };
        Ok(Self {
            header,
            compiler,
            directory: directory.map(path).filter(|path| path.is_absolute()),
            sources: sources.paths,
            functions,
            size: bytes.len(),
        })
    }
}

impl<'a> Function<'a> {
    fn read(
        mut record: WordReader<'a>,
        version: Version,
        sources: &mut SourceNumbering<'a>,
    ) -> Result<Self, FormatError> {
        let detailed = version.major() >= 8;
        let identity = FunctionIdentity::read(&mut record)?;
        let name = record.string()?;
        let artificial = detailed && record.word()? != 0;
        let source = sources.position(record.string()?);
        let first_line = record.word()?;
        let last_line = if detailed {
            let _first_column = record.word()?;
            record.word()?
        } else {
            first_line
        };
        Ok(Self {
            name,
            identity,
            artificial,
            source,
            lines: first_line..=last_line,
            blocks: 0,
            edges: Vec::new(),
            locations: Vec::new(),
        })
    }

    /// Those in its own file, in no order and perhaps repeated.
    pub fn lines_with_code(&self) -> impl Iterator<Item = u32> {
        let own = self.locations.iter().filter(|it| it.source == self.source);
        own.flat_map(|location| location.lines.iter().copied())
    }

    /// GCC marks no end of its notes, but a function has edges, and lines if it has branches.
    fn is_unfinished(&self) -> bool {
        let real = self.edges.iter().filter(|edge| !edge.fake);
        let branches = real
            .clone()
            .zip(real.skip(1))
            .any(|(a, b)| a.from == b.from);
        self.edges.is_empty() || (branches && self.locations.is_empty())
    }

    fn read_blocks(&mut self, mut record: WordReader, version: Version) -> Result<(), FormatError> {
        let blocks = if version.major() >= 8 {
            record.word()?
        } else {
            (record.rest().len() / 4) as u32
        };
        if self.blocks != 0 || blocks <= EXIT_BLOCK {
            return Err(FormatError::Corrupt("a function's blocks are miscounted"));
        }
        self.blocks = blocks;
        Ok(())
    }

    fn read_edges(&mut self, mut record: WordReader) -> Result<(), FormatError> {
        let from = self.read_block(&mut record)?;
        while !record.rest().is_empty() {
            let to = self.read_block(&mut record)?;
            let flags = record.word()?;
            self.edges.push(FlowEdge {
                from,
                to,
                counted: flags & ON_TREE_FLAG == 0,
                fake: flags & FAKE_FLAG != 0,
            });
        }
        Ok(())
    }

    /// A line of zero announces a file's name, and an empty name ends the record.
    fn read_lines(
        &mut self,
        mut record: WordReader<'a>,
        sources: &mut SourceNumbering<'a>,
    ) -> Result<(), FormatError> {
        let block = self.read_block(&mut record)?;
        loop {
            match record.word()? {
                0 => match record.string()? {
                    [] => return Ok(()),
                    name => self.locations.push(BlockLines {
                        block,
                        source: sources.position(name),
                        lines: Vec::new(),
                    }),
                },
                line => self
                    .locations
                    .last_mut()
                    .filter(|location| location.block == block)
                    .ok_or(FormatError::Corrupt("a line is in no file"))?
                    .lines
                    .push(line),
            }
        }
    }

    fn read_block(&self, record: &mut WordReader) -> Result<u32, FormatError> {
        Some(record.word()?)
            .filter(|&block| block < self.blocks)
            .ok_or(FormatError::Corrupt("a block is not in its function"))
    }
}

/// Numbers the source files in the order they are met.
#[derive(Default)]
struct SourceNumbering<'a> {
    paths: Vec<&'a Path>,
    positions: HashMap<&'a [u8], usize>,
}

impl<'a> SourceNumbering<'a> {
    fn position(&mut self, name: &'a [u8]) -> usize {
        *self.positions.entry(name).or_insert_with(|| {
            self.paths.push(path(name));
            self.paths.len() - 1
        })
    }
}

fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
