//! Where in a binary the code of each source line begins.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use gimli::{DwarfSections, EndianSlice, NativeEndian};
use object::{Object, ObjectSection};

use super::location::{SourceLocation, closest_source};

type Lines = BTreeMap<u32, Vec<u64>>;

/// The DWARF line tables of the target's own sources.
pub struct LineTable(HashMap<Arc<str>, Lines>);

#[derive(Debug, thiserror::Error)]
#[error("cannot watch the lines of {}: {fault}", binary.display())]
pub struct LineTableError {
    binary: PathBuf,
    fault: LineTableFault,
}

#[derive(Debug, thiserror::Error)]
enum LineTableFault {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error(transparent)]
    Elf(#[from] object::Error),
    #[error(transparent)]
    Dwarf(#[from] gimli::Error),
    #[error("it has no line table; build it with -g, and do not strip it")]
    NoLines,
    #[error("it is linked statically; link it without -static")]
    Static,
}

impl LineTable {
    /// Files get their names in `sources`.
    pub fn of(binary: &Path, sources: &[Arc<str>]) -> Result<Self, LineTableError> {
        Self::read(binary, sources).map_err(|fault| LineTableError {
            binary: binary.to_owned(),
            fault,
        })
    }

    fn read(binary: &Path, sources: &[Arc<str>]) -> Result<Self, LineTableFault> {
        let image = fs::read(binary)?;
        let file = object::File::parse(&*image)?;
        file.section_by_name(".interp")
            .ok_or(LineTableFault::Static)?;
        let sections = DwarfSections::load(|id| {
            let section = file.section_by_name(id.name());
            section.map_or(Ok(Cow::default()), |it| it.uncompressed_data())
        })?;
        let dwarf = sections.borrow(|section| EndianSlice::new(section, NativeEndian));
        let mut files = HashMap::<_, Lines>::new();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let Some(mut rows) = unit.line_program.clone().map(|it| it.rows()) else {
                continue;
            };
            let (mut known, mut is_linked) = (HashMap::new(), None);
            while let Some((header, row)) = rows.next_row()? {
                // The linker leaves the rows of code that it drops, and starts them at address 0.
                let has_code = *is_linked.get_or_insert(row.address() != 0) && !row.end_sequence();
                is_linked.take_if(|_| row.end_sequence());
                let (Some(line), Some(entry)) = (row.line(), row.file(header)) else {
                    continue;
                };
                let source = known.entry(row.file_index()).or_insert_with(|| {
                    let parts = entry
                        .directory(header)
                        .into_iter()
                        .chain([entry.path_name()]);
                    let parts = parts.filter_map(|it| dwarf.attr_string(&unit, it).ok());
                    let parts = unit.comp_dir.into_iter().chain(parts);
                    let path: PathBuf = parts.map(|it| OsStr::from_bytes(it.slice())).collect();
                    closest_source(&path, sources).ok().cloned()
                });
                // Other rows may begin at a counter's code, which belongs to no line.
                if let Some(source) = source.as_ref().filter(|_| has_code && row.is_stmt()) {
                    let lines = files.entry(Arc::clone(source)).or_default();
                    lines
                        .entry(line.get() as u32)
                        .or_default()
                        .push(row.address());
                }
            }
        }
        match files.is_empty() {
            true => Err(LineTableFault::NoLines),
            false => Ok(Self(files)),
        }
    }

    /// Those of the line's statements, as the linker gave them. A line without code has none.
    pub fn addresses(&self, place: &SourceLocation) -> &[u64] {
        let lines = self.0.get(place.file.as_str());
        lines
            .and_then(|it| it.get(&place.line))
            .map_or(&[], Vec::as_slice)
    }

    /// The first line from this one on that has code.
    pub fn next_with_code(&self, place: &SourceLocation) -> Option<u32> {
        let mut lines = self.0.get(place.file.as_str())?.range(place.line..);
        lines.next().map(|(line, _)| *line)
    }
}
