//! LLVM's bitstream format: nested blocks of records. Whatever is damaged reads as `None`.

use std::collections::HashMap;

pub(super) const MAGIC: &[u8] = b"BC\xC0\xDE";

const TOP_LEVEL_WIDTH: u64 = 2;
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATED_RECORD: u64 = 4;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The abbreviations that every block of an id starts with.
#[derive(Default)]
pub(super) struct SharedAbbreviations(HashMap<u64, Vec<Abbreviation>>);

type Abbreviation = Vec<FieldEncoding>;

#[derive(Clone, Copy)]
enum FieldEncoding {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Char6,
    /// Of the encoding that follows.
    Array,
    Blob,
}

pub(super) enum StreamEntry<'a> {
    Block(StreamBlock<'a>),
    Record(StreamRecord<'a>),
}

#[derive(Default)]
pub(super) struct StreamRecord<'a> {
    pub code: u64,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

impl StreamRecord<'_> {
    /// Its fields, each taken for a byte.
    pub fn bytes(&self) -> Vec<u8> {
        self.fields.iter().map(|&field| field as u8).collect()
    }
}

/// Yields its entries. A block within it is passed over at no cost unless it is iterated too.
pub(super) struct StreamBlock<'a> {
    pub id: u64,
    /// The width of the number that opens each of its entries.
    entry_width: u64,
    body: Bits<'a>,
    abbreviations: Vec<Abbreviation>,
}

impl<'a> StreamBlock<'a> {
    /// Takes the next block off the top level of a stream, after its magic.
    pub fn take(stream: &mut &'a [u8]) -> Option<Self> {
        let mut bits = Bits::new(stream);
        bits.fixed(TOP_LEVEL_WIDTH)
            .filter(|&it| it == ENTER_BLOCK)?;
        let block = bits.block()?;
        *stream = &stream[bits.position / 8..];
        Some(block)
    }

    pub fn with(mut self, shared: &SharedAbbreviations) -> Self {
        self.abbreviations = shared.0.get(&self.id).cloned().unwrap_or_default();
        self
    }

    pub fn records(self) -> impl Iterator<Item = StreamRecord<'a>> {
        self.filter_map(|entry| match entry {
            StreamEntry::Record(record) => Some(record),
            StreamEntry::Block(_) => None,
        })
    }

    /// Reads a BLOCKINFO block, in which a record names the id that the next abbreviations are for.
    pub fn into_shared(mut self) -> Option<SharedAbbreviations> {
        let (mut shared, mut id) = (SharedAbbreviations::default(), None);
        loop {
            match self.body.fixed(self.entry_width)? {
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.body.abbreviation()?;
                    shared.0.entry(id?).or_default().push(abbreviation);
                }
                PLAIN_RECORD => id = self.body.plain_record()?.fields.first().copied(),
                _ => return Some(shared),
            }
        }
    }
}

impl<'a> Iterator for StreamBlock<'a> {
    type Item = StreamEntry<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let record = match self.body.fixed(self.entry_width)? {
                END_BLOCK => return None,
                ENTER_BLOCK => return self.body.block().map(StreamEntry::Block),
                DEFINE_ABBREVIATION => {
                    self.abbreviations.push(self.body.abbreviation()?);
                    continue;
                }
                PLAIN_RECORD => self.body.plain_record(),
                number => {
                    let index = usize::try_from(number - FIRST_ABBREVIATED_RECORD).ok()?;
                    self.body.abbreviated_record(self.abbreviations.get(index)?)
                }
            };
            return record.map(StreamEntry::Record);
        }
    }
}

/// A reader of bits, lowest first.
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    fn fixed(&mut self, width: u64) -> Option<u64> {
        let end = self.position + usize::try_from(width).ok().filter(|&it| it <= 64)?;
        let bytes = self.bytes.get(self.position / 8..end.div_ceil(8))?;
        let mut word = [0; 16];
        word[..bytes.len()].copy_from_slice(bytes);
        let value = u128::from_le_bytes(word) >> (self.position % 8) & ((1 << width) - 1);
        self.position = end;
        Some(value as u64)
    }

    /// A number in chunks of `width` bits, the highest of which says that another follows.
    pub fn variable(&mut self, width: u64) -> Option<u64> {
        let digits = width.checked_sub(1).filter(|it| (1..64).contains(it))?;
        let mut value = 0;
        for shift in (0..64).step_by(digits as usize) {
            let chunk = self.fixed(width)?;
            value |= (chunk & ((1 << digits) - 1)) << shift;
            if chunk >> digits == 0 {
                return Some(value);
            }
        }
        None
    }

    /// A count of things to come, which is no more than the stream could hold.
    fn count(&mut self, width: u64) -> Option<u64> {
        let most = self.bytes.len() as u64 * 8;
        self.variable(width).filter(|&count| count <= most)
    }

    /// Whole bytes, which begin and end at a multiple of 32 bits.
    fn aligned(&mut self, length: u64) -> Option<&'a [u8]> {
        let start = self.position.next_multiple_of(32) / 8;
        let bytes = self.bytes.get(start..)?.get(..length.try_into().ok()?)?;
        self.position = (start + bytes.len()).next_multiple_of(4) * 8;
        Some(bytes)
    }

    fn block(&mut self) -> Option<StreamBlock<'a>> {
        let (id, entry_width) = (self.variable(8)?, self.variable(4)?);
        self.aligned(0)?;
        let words = self.fixed(32)?;
        Some(StreamBlock {
            id,
            entry_width,
            body: Bits::new(self.aligned(words * 4)?),
            abbreviations: Vec::new(),
        })
    }

    fn abbreviation(&mut self) -> Option<Abbreviation> {
        (0..self.count(5)?).map(|_| self.encoding()).collect()
    }

    fn encoding(&mut self) -> Option<FieldEncoding> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(FieldEncoding::Literal);
        }
        match self.fixed(3)? {
            1 => self.variable(5).map(FieldEncoding::Fixed),
            2 => self.variable(5).map(FieldEncoding::Variable),
            3 => Some(FieldEncoding::Array),
            4 => Some(FieldEncoding::Char6),
            5 => Some(FieldEncoding::Blob),
            _ => None,
        }
    }

    fn plain_record(&mut self) -> Option<StreamRecord<'a>> {
        let code = self.variable(6)?;
        let fields = (0..self.count(6)?).map(|_| self.variable(6));
        Some(StreamRecord {
            code,
            fields: fields.collect::<Option<_>>()?,
            blob: &[],
        })
    }

    fn abbreviated_record(&mut self, abbreviation: &[FieldEncoding]) -> Option<StreamRecord<'a>> {
        let mut encodings = abbreviation.iter().copied();
        let mut record = StreamRecord {
            code: self.field(encodings.next()?)?,
            ..StreamRecord::default()
        };
        while let Some(encoding) = encodings.next() {
            match encoding {
                FieldEncoding::Array => {
                    let element = encodings.next()?;
                    for _ in 0..self.count(6)? {
                        record.fields.push(self.field(element)?);
                    }
                }
                FieldEncoding::Blob => {
                    let length = self.count(6)?;
                    record.blob = self.aligned(length)?;
                }
                _ => record.fields.push(self.field(encoding)?),
            }
        }
        Some(record)
    }

    fn field(&mut self, encoding: FieldEncoding) -> Option<u64> {
        match encoding {
            FieldEncoding::Literal(value) => Some(value),
            FieldEncoding::Variable(0) => Some(0),
            FieldEncoding::Fixed(width) => self.fixed(width),
            FieldEncoding::Variable(width) => self.variable(width),
            FieldEncoding::Char6 => Some(CHAR6[self.fixed(6)? as usize].into()),
            FieldEncoding::Array | FieldEncoding::Blob => None,
        }
    }
}
