//! The seven tables of an event list, and where each word lies in their rows.

use crate::{formats::error::Error, util::bytes::until_nul};

pub(super) const HEADER_SIZE: usize = 0x40;
/// Every row of the first four tables starts with a name of so many bytes.
pub(super) const NAME_SIZE: usize = 0x20;
/// No row, and no flag.
pub(super) const NONE: i32 = -1;
/// Nintendo pads each string to a multiple of this.
pub(super) const STRING_ALIGN: usize = 8;
/// The most flags that an action or the end of an event waits for.
pub(super) const MAX_WAITS: usize = 3;
pub(super) const MAX_ACTORS: usize = 20;

pub(super) mod event {
    pub const INDEX: usize = 0x20;
    pub const UNUSED: usize = 0x24;
    pub const PRIORITY: usize = 0x28;
    pub const ACTORS: usize = 0x2C;
    pub const ACTOR_COUNT: usize = 0x7C;
    /// Two that nothing reads.
    pub const FLAGS: usize = 0x80;
    pub const ENDS: usize = 0x88;
    /// One byte.
    pub const JINGLE: usize = 0x94;
}

pub(super) mod actor {
    pub const TAG: usize = 0x20;
    pub const INDEX: usize = 0x24;
    pub const FLAG: usize = 0x28;
    pub const TYPE: usize = 0x2C;
    pub const FIRST_ACTION: usize = 0x30;
}

pub(super) mod action {
    pub const TAG: usize = 0x20;
    pub const INDEX: usize = 0x24;
    pub const WAITS: usize = 0x28;
    pub const FLAG: usize = 0x34;
    pub const FIRST_PROPERTY: usize = 0x38;
    pub const NEXT: usize = 0x3C;
}

pub(super) mod property {
    pub const INDEX: usize = 0x20;
    pub const TYPE: usize = 0x24;
    pub const FIRST_VALUE: usize = 0x28;
    pub const COUNT: usize = 0x2C;
    pub const NEXT: usize = 0x30;
}

/// A table, in the order of the header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Events,
    Actors,
    Actions,
    Properties,
    Floats,
    Integers,
    Strings,
}

impl Section {
    pub const ALL: [Self; 7] = [
        Self::Events,
        Self::Actors,
        Self::Actions,
        Self::Properties,
        Self::Floats,
        Self::Integers,
        Self::Strings,
    ];

    /// The bytes in one row.
    pub const fn size(self) -> usize {
        [0xB0, 0x50, 0x50, 0x40, 4, 4, 1][self as usize]
    }

    /// What messages call its rows.
    pub const fn nouns(self) -> &'static str {
        ["events", "actors", "actions", "properties", "floats", "integers", "bytes of text"]
            [self as usize]
    }

    /// The table that holds values of this type.
    pub fn holding(stored: crate::model::schema::PropertyType) -> Self {
        [Self::Floats, Self::Floats, Self::Floats, Self::Integers, Self::Strings][stored as usize]
    }
}

/// Some rows of a table, or some numbers of the flags' counter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub start: i32,
    pub len: usize,
}

/// A file whose tables lie within it.
pub(super) struct EventFile<'a> {
    pub bytes: &'a [u8],
    /// Each table's offset and count, as the header has them.
    pub header: [u32; 14],
    tables: [&'a [u8]; 7],
}

/// A row of one of the first four tables.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub index: i32,
    pub bytes: &'a [u8],
}

impl<'a> EventFile<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        let len = bytes.len();
        if len < HEADER_SIZE {
            let problem =
                format!("the file ends after {len} bytes, within the header of an event list");
            return Err(Error::File(problem));
        }
        let header: [u32; 14] =
            std::array::from_fn(|at| u32::from_be_bytes(bytes.as_chunks().0[at]));
        let mut tables = [&bytes[..0]; 7];
        for (section, &[offset, count]) in Section::ALL.into_iter().zip(header.as_chunks().0) {
            let end = u64::from(offset) + u64::from(count) * section.size() as u64;
            if count > 0 && end > len as u64 {
                let (count, nouns) = (count as i32, section.nouns());
                return Err(Error::File(format!(
                    "the header counts {count} {nouns} at {offset:#x}, but the file has {len} bytes: \
                     it is cut short, or is no event list"
                )));
            } else if count > 0 {
                tables[section as usize] = &bytes[offset as usize..end as usize];
            }
        }
        Ok(Self { bytes, header, tables })
    }

    pub fn count(&self, section: Section) -> usize {
        self.tables[section as usize].len() / section.size()
    }

    /// The bytes of some rows, or the end of a sentence that says why there are none.
    #[inline]
    pub fn rows(&self, section: Section, Span { start, len }: Span) -> Result<&'a [u8], String> {
        let rows = || {
            let from = usize::try_from(start).ok()?.checked_mul(section.size())?;
            self.tables[section as usize].get(from..)?.get(..len.checked_mul(section.size())?)
        };
        rows().ok_or_else(|| {
            let (count, nouns) = (self.count(section), section.nouns());
            match len {
                1 => format!("points at index {start} of the {nouns}, but there are {count}"),
                _ => format!("takes {len} {nouns} from index {start}, but there are {count}"),
            }
        })
    }

    #[inline]
    pub fn row(&self, section: Section, index: i32) -> Result<Row<'a>, String> {
        Ok(Row { index, bytes: self.rows(section, Span { start: index, len: 1 })? })
    }

    /// Adds the rows that follow each other from `first`, by the link that each has at `next`.
    pub fn chain(
        &self,
        section: Section,
        first: i32,
        next: usize,
        rows: &mut Vec<Row<'a>>,
    ) -> Result<(), String> {
        let (mut left, mut index) = (self.tables[section as usize].len(), first);
        while index != NONE {
            let row = self.row(section, index)?;
            let looped = || format!("has {} that loop, through index {index}", section.nouns());
            left = left.checked_sub(section.size()).ok_or_else(looped)?;
            rows.push(row);
            index = row.word(next);
        }
        Ok(())
    }

    /// The text that starts at this byte of the strings.
    pub fn string(&self, start: i32) -> Result<&'a [u8], String> {
        self.row(Section::Strings, start)?;
        let rest = &self.tables[Section::Strings as usize][start as usize..];
        let text = Some(until_nul(rest)).filter(|text| text.len() < rest.len());
        text.ok_or_else(|| format!("has a text at byte {start} of the strings that never ends"))
    }
}

impl<'a> Row<'a> {
    pub fn name(self) -> &'a [u8] {
        until_nul(&self.bytes[..NAME_SIZE])
    }

    pub fn word(self, at: usize) -> i32 {
        i32::from_be_bytes(self.bytes.as_chunks().0[at / 4])
    }

    /// The flags that it waits for, up to the last that is not blank.
    pub fn waits(self, at: usize) -> impl Iterator<Item = i32> {
        let flags: [i32; MAX_WAITS] = std::array::from_fn(|nth| self.word(at + 4 * nth));
        flags
            .into_iter()
            .take(flags.iter().rposition(|&flag| flag != NONE).map_or(0, |last| last + 1))
    }
}
