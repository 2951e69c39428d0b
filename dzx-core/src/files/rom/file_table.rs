//! The files of a ROM in any byte order, compressed or not.

use std::{fmt, ops::Range, sync::OnceLock};

use crate::{container, diagnostic::Cause};

const MAGIC: [u8; 4] = [0x80, 0x37, 0x12, 0x40];
/// The bytes that are reversed together in each order: z64, v64 and n64.
const ORDERS: [usize; 3] = [1, 2, 4];
const ROW_SIZE: usize = 16;
/// The most that the files of a ROM may expand to, together.
pub(super) const MAX_EXPANDED: u64 = 256 << 20;

/// The contents of a ROM, by the addresses that they would have if nothing were compressed.
pub(super) struct FileTable {
    bytes: Vec<u8>,
    /// In the order of the file table.
    pub rows: Vec<FileRow>,
    /// Places in `rows`, sorted by address.
    pub by_address: Vec<usize>,
    /// The game then reads any address, listed or not.
    is_plain: bool,
}

pub(super) struct FileRow {
    pub range: Range<u32>,
    stored_at: u32,
    /// 0 unless it is compressed.
    stored_end: u32,
    expanded: OnceLock<Result<Vec<u8>, String>>,
}

fn order(head: &[u8]) -> Option<usize> {
    let magic = head.first_chunk::<4>()?;
    ORDERS.into_iter().find(|&size| magic.chunks(size).flat_map(|it| it.iter().rev()).eq(&MAGIC))
}

/// Whether a file that starts with these bytes is a Nintendo 64 ROM.
pub(crate) fn is_rom(head: &[u8]) -> bool {
    order(head).is_some()
}

/// The first words of `bytes`.
pub(super) fn words<const N: usize>(bytes: &[u8]) -> Option<[u32; N]> {
    let words = bytes.as_chunks().0.first_chunk::<N>()?;
    Some(words.map(u32::from_be_bytes))
}

pub(super) fn unsupported(what: &str) -> Cause {
    let cure =
        "dzx reads Ocarina of Time and its hacks; give it their scene and room files instead";
    Cause::refused(format!("it is a Nintendo 64 ROM, but {what}; {cure}"))
}

impl FileTable {
    /// Takes a ROM in any byte order.
    pub fn new(mut bytes: Vec<u8>) -> Result<Self, Cause> {
        let size = order(&bytes).ok_or_else(|| {
            Cause::refused("it is not a Nintendo 64 ROM; give a .z64, .v64 or .n64 file")
        })?;
        if size > 1 {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if bytes.get(0x3C..0x3E) == Some(b"ZS") {
            return Err(unsupported("of Majora's Mask"));
        }
        // The table lists the header, the boot code and then itself.
        let is_table = |&at: &usize| match words(&bytes[at..]) {
            Some([0, head_end, _, _, boot, _, _, _, own]) => {
                head_end > 0 && boot == head_end && own as usize == at
            }
            _ => false,
        };
        let table = (0..bytes.len()).step_by(ROW_SIZE).find(is_table);
        let table = table.ok_or_else(|| unsupported("it has no file table"))?;
        let rows =
            bytes[table..].chunks(ROW_SIZE).map_while(words).take_while(|row| *row != [0; 4]);
        let rows: Vec<_> = rows
            .take(usize::from(u16::MAX))
            .map(|[start, end, stored_at, stored_end]| {
                // A file that was left out of the build has no place.
                let range = if stored_at == u32::MAX { 0..0 } else { start..end };
                FileRow { range, stored_at, stored_end, expanded: OnceLock::new() }
            })
            .collect();
        let mut by_address: Vec<_> =
            (0..rows.len()).filter(|&it| !rows[it].range.is_empty()).collect();
        by_address.sort_by_key(|&place| rows[place].range.start);
        let compressed =
            || rows.iter().filter(|file| file.stored_end != 0 && !file.range.is_empty());
        if compressed().map(|file| file.range.len() as u64).sum::<u64>() > MAX_EXPANDED {
            return Err(Cause::refused(format!(
                "what it holds unpacks to more than the limit of {} MiB",
                MAX_EXPANDED >> 20
            )));
        }
        let is_plain = compressed().next().is_none();
        Ok(Self { bytes, rows, by_address, is_plain })
    }

    fn holder(&self, range: &Range<u32>) -> Option<&FileRow> {
        let after = self.by_address.partition_point(|&it| self.rows[it].range.start <= range.start);
        Some(&self.rows[self.by_address[after.checked_sub(1)?]])
            .filter(|it| range.end <= it.range.end)
    }

    /// Whether the game could load these addresses as a file.
    pub fn has(&self, range: &Range<u32>) -> bool {
        let is_loose = self.is_plain && range.end as usize <= self.bytes.len();
        range.start > 0 && !range.is_empty() && (is_loose || self.holder(range).is_some())
    }

    pub fn read(&self, range: Range<u32>) -> Result<&[u8], String> {
        let (bytes, start) = match self.holder(&range) {
            Some(file) => (self.contents(file)?, file.range.start),
            None if self.is_plain => (&self.bytes[..], 0),
            None => (&[][..], 0),
        };
        let within = (range.start - start) as usize..range.end.saturating_sub(start) as usize;
        let missing = || format!("it has no file at {:#X} to {:#X}", range.start, range.end);
        bytes.get(within).filter(|bytes| !bytes.is_empty()).ok_or_else(missing)
    }

    fn contents<'a>(&'a self, file: &'a FileRow) -> Result<&'a [u8], String> {
        let failed = |why: &dyn fmt::Display| format!("its file at {:#X} {why}", file.range.start);
        let (start, size) = (file.stored_at as usize, file.range.len());
        let end = if file.stored_end == 0 { start + size } else { file.stored_end as usize };
        let stored = self.bytes.get(start..end).ok_or_else(|| failed(&"lies past its end"))?;
        if file.stored_end == 0 {
            return Ok(stored);
        }
        let expand = || match words(stored) {
            Some([_, declared]) if stored.starts_with(b"Yaz0") && declared as usize <= size => {
                container::decompress(stored)
                    .map_err(|it| failed(&format!("cannot be expanded: {it}")))
            }
            _ => Err(failed(&"is not Yaz0 of its listed size; expand an iQue ROM first")),
        };
        file.expanded.get_or_init(expand).as_deref().map_err(String::clone)
    }
}
