//! The lines of `coverage.txt` that should hold a set, read as a stream: the file may be gigabytes.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Take};
use std::path::Path;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::interchange::error::{FilePosition, ImportFault};
use crate::interchange::limits;

/// The line of a trial whose set is unknown, in a campaign that has some.
pub(super) const UNKNOWN: &str = "None";

/// Enough for a blank line and a comment between any two sets.
const MOST_LINES: usize = 4 * limits::TRIALS;

/// A line, less what a spreadsheet puts around it.
pub(super) struct SetLine {
    pub position: FilePosition,
    pub text: String,
}

pub(super) struct SetLines {
    reader: BufReader<DecodeReaderBytes<Take<File>, Vec<u8>>>,
    lines_read: usize,
    is_past_titles: bool,
}

impl SetLines {
    pub(super) fn open(path: &Path) -> Result<Self, ImportFault> {
        let (file, most_bytes) = (File::open(path)?, limits::COVERAGE_BYTES);
        if file.metadata()?.len() > most_bytes {
            return Err(ImportFault::TooLarge { most_bytes });
        }
        // A pipe that is cut off here lacks a set, or has one of the wrong size.
        let text = DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(file.take(most_bytes));
        Ok(Self {
            reader: BufReader::with_capacity(1 << 16, text),
            lines_read: 0,
            is_past_titles: false,
        })
    }

    pub(super) fn next_set(&mut self) -> Result<Option<SetLine>, ImportFault> {
        let is_padding = |letter: char| letter.is_whitespace() || "\",;\u{1a}".contains(letter);
        while let Some(line) = self.next_line()? {
            let line = String::from_utf8_lossy(&line);
            let text = line.trim_matches(is_padding);
            let is_aside = text.is_empty() || text.starts_with('#') || text.starts_with("```");
            if !is_aside && (self.is_past_titles || !is_title(text)) {
                self.is_past_titles = true;
                let (position, text) = (self.position(), text.to_owned());
                return Ok(Some(SetLine { position, text }));
            }
        }
        Ok(None)
    }

    /// A line ends in LF, CRLF or CR.
    fn next_line(&mut self) -> Result<Option<Vec<u8>>, ImportFault> {
        if self.reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        self.lines_read += 1;
        ImportFault::limit(self.lines_read, MOST_LINES, "lines")?;
        let mut line = Vec::new();
        loop {
            let chunk = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            let (length, ending) = (end.unwrap_or(chunk.len()), end.map(|end| chunk[end]));
            line.extend_from_slice(&chunk[..length]);
            self.reader.consume(length + usize::from(end.is_some()));
            if line.len() as u64 > limits::SET_BYTES {
                return Err(ImportFault::SetTooLarge.at(self.position()));
            }
            if ending == Some(b'\r') && self.reader.fill_buf()?.starts_with(b"\n") {
                self.reader.consume(1);
            }
            if ending.is_some() || length == 0 {
                break;
            }
        }
        if line.contains(&0) {
            return Err(ImportFault::NotText);
        }
        Ok(Some(line))
    }

    fn position(&self) -> FilePosition {
        FilePosition::Line(self.lines_read as u64)
    }
}

fn is_title(line: &str) -> bool {
    line.starts_with(|first: char| first.is_alphabetic() || first == char::REPLACEMENT_CHARACTER)
        && !line.contains(['{', '['])
        && !line.ends_with("set()")
        && line != UNKNOWN
}
