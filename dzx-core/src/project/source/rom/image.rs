//! A ROM in any byte order, compressed or not: its files, and the scenes and rooms among them.

use std::{fmt, ops::Range, sync::OnceLock};

use super::{Version, tables::Tables};
use crate::{Game, Schemas, container, formats::layout::binary, project::source::Cause};

const MAGIC: [u8; 4] = [0x80, 0x37, 0x12, 0x40];
/// The bytes that are reversed together in each order: z64, v64 and n64.
const ORDERS: [usize; 3] = [1, 2, 4];
const ROW_SIZE: usize = 16;
/// The most that the files of a ROM may expand to, together.
pub(super) const MAX_EXPANDED: u64 = 256 << 20;

/// A ROM of Ocarina of Time or of a hack, in memory. As a [`Source`](crate::project::source::Source) it
/// holds its scenes and rooms.
pub struct Rom {
    pub(super) files: Files,
    pub(crate) version: Option<&'static Version>,
    pub(crate) tables: Tables,
    /// The name and addresses of each scene and room.
    pub(super) layouts: Vec<(String, Range<u32>)>,
}

/// The contents of a ROM, by the addresses that they would have if nothing were compressed.
pub(super) struct Files {
    bytes: Vec<u8>,
    /// In the order of the file table.
    pub rows: Vec<File>,
    /// Places in `rows`, sorted by address.
    pub by_address: Vec<usize>,
    /// The game then reads any address, listed or not.
    is_plain: bool,
}

pub(super) struct File {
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

fn unsupported(what: &str) -> Cause {
    let cure =
        "dzx reads Ocarina of Time and its hacks; give it their scene and room files instead";
    Cause::Unsupported { what: format!("it is a Nintendo 64 ROM, but {what}"), cure }
}

impl Rom {
    pub(super) fn new(mut bytes: Vec<u8>, schemas: Schemas) -> Result<Self, Cause> {
        let what = "it is not a Nintendo 64 ROM".into();
        let size = order(&bytes)
            .ok_or(Cause::Unsupported { what, cure: "give a .z64, .v64 or .n64 file" })?;
        if size > 1 {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if bytes.get(0x3C..0x3E) == Some(b"ZS") {
            return Err(unsupported("of Majora's Mask"));
        }
        let files = Files::new(bytes)?;
        let boot = files.rows.get(1).and_then(|file| files.read(file.range.clone()).ok());
        let is_built = |it: &&Version| {
            memchr::memmem::find(boot.unwrap_or_default(), it.built.as_bytes()).is_some()
        };
        let version = Version::all().iter().find(is_built);
        let tables = Tables::find(&files, version).map_err(|why| unsupported(&why))?;
        let mut rom = Self { files, version, tables, layouts: Vec::new() };
        rom.layouts = rom.name_layouts(schemas);
        Ok(rom)
    }

    /// The bytes at these addresses.
    pub(crate) fn bytes_at(&self, range: Range<u32>) -> Result<&[u8], Cause> {
        self.files.read(range).map_err(Cause::DamagedRom)
    }

    /// The profile of the actor with this id, if it can be found.
    pub(crate) fn profile(&self, id: u16) -> Option<super::Profile> {
        self.tables.profile(&self.files, self.version, id)
    }

    /// A ROM has no names, so its files get those of the decompilation.
    fn name_layouts(&self, schemas: Schemas) -> Vec<(String, Range<u32>)> {
        let stages = schemas.game(Game::OcarinaOfTime).stages();
        let options = binary::Options { schemas, ..Default::default() };
        let mut layouts = Vec::new();
        for (id, range, _) in &self.tables.scenes {
            let known = stages.iter().find(|stage| stage.save_slot == Some(*id));
            let name = known.map_or_else(|| format!("{id:#04X}"), |stage| stage.name.clone());
            layouts.push((format!("{name}_scene.zscene"), range.clone()));
            // A scene that cannot be read is reported when it is scanned.
            let scene =
                self.bytes_at(range.clone()).ok().and_then(|it| binary::read(it, &options).ok());
            let rooms = scene.iter().flat_map(super::room_list::ranges).enumerate();
            layouts.extend(rooms.map(|(room, range)| (format!("{name}_room_{room}.zroom"), range)));
        }
        layouts
    }
}

impl fmt::Debug for Rom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Rom")
    }
}

impl Files {
    fn new(bytes: Vec<u8>) -> Result<Self, Cause> {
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
                File { range, stored_at, stored_end, expanded: OnceLock::new() }
            })
            .collect();
        let mut by_address: Vec<_> =
            (0..rows.len()).filter(|&it| !rows[it].range.is_empty()).collect();
        by_address.sort_by_key(|&place| rows[place].range.start);
        let compressed =
            || rows.iter().filter(|file| file.stored_end != 0 && !file.range.is_empty());
        if compressed().map(|file| file.range.len() as u64).sum::<u64>() > MAX_EXPANDED {
            return Err(Cause::UnpacksTooLarge(MAX_EXPANDED as usize));
        }
        let is_plain = compressed().next().is_none();
        Ok(Self { bytes, rows, by_address, is_plain })
    }

    fn holder(&self, range: &Range<u32>) -> Option<&File> {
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

    fn contents<'a>(&'a self, file: &'a File) -> Result<&'a [u8], String> {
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
