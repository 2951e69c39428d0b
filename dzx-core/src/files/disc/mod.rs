//! GameCube and Wii disc images.

#[cfg(feature = "disc")]
mod allocate;
mod build;
pub(crate) mod edits;
pub(crate) mod extraction;
#[cfg(feature = "disc")]
mod fst;
#[cfg(feature = "disc")]
mod image;
#[cfg(feature = "disc")]
mod rearrange;

use std::{
    fs,
    io::{self, Read, Seek},
    path::Path,
    sync::Arc,
};

use super::{FileData, Files, Ticker};
use crate::diagnostic::{Cause, Remedy};
use edits::{DiscEdit, Staged};
use extraction::Extraction;

/// How many bytes tell an image from other files.
const HEAD: u64 = 0x204;
/// The size of a GameCube disc.
const CAPACITY: u64 = 1_459_978_240;
/// An image's size is a multiple of this.
const SECTOR: u64 = 0x8000;
/// The game reads files in whole cache lines.
const FILE_ALIGNMENT: u64 = 32;
/// Far above any real path; it keeps the listing proportional to the table.
const LONGEST_PATH: usize = 512;
/// Where the header holds the offsets of the program and the file table, and the table's two sizes.
const LAYOUT_WORDS: usize = 0x420;
/// Where the apploader starts, after `boot.bin` and `bi2.bin`.
const APPLOADER: u64 = 0x2440;
/// The size of the header of `main.dol`.
const PROGRAM_HEADER: u64 = 0x100;

/// NKit describes its image in these bytes of the header, which are otherwise zeros.
const NKIT_HEADER: std::ops::Range<usize> = 0x200..0x220;

const EXTRACT: &str = "extract it and give dzx the folder";
const UNPACK: &str = "unpack it first";

/// Offset, magic, what it is and what to do instead.
const UNSUPPORTED: [(usize, &[u8], &str, &str); 9] = [
    (NKIT_HEADER.start, b"NKIT", "an NKit image", "restore it to a plain ISO with NKit"),
    (0, b"\xAE\x0F\x38\xA2", "a TGC image", "extract it with Dolphin and give dzx the folder"),
    (0, b"WUX0", "a Wii U image", EXTRACT),
    (0, b"WUP-", "a Wii U image", EXTRACT),
    (0, b"EGGS", "a Wii U virtual console image", "convert it to ISO with nodtool"),
    (0, b"PFS0", "a Switch package", "extract its romfs and give dzx the folder"),
    (0, b"PK\x03\x04", "a ZIP file", UNPACK),
    (0, b"7z\xBC\xAF", "a 7-Zip file", UNPACK),
    (0, b"Rar!", "a RAR file", UNPACK),
];

/// The parts of a disc image that are not files.
pub(crate) trait Image {
    fn header(&self) -> &[u8];

    /// The program, `main.dol`.
    fn program(&self) -> Result<Vec<u8>, Cause>;

    /// Writes a copy in which some files are replaced, added or deleted.
    fn write(&self, edits: &[Staged], to: &mut fs::File, ticker: Ticker) -> Result<(), Cause>;
}

fn has(head: &[u8], at: usize, magic: &[u8]) -> bool {
    head.get(at..).is_some_and(|rest| rest.starts_with(magic))
}

fn is_gamecube(header: &[u8]) -> bool {
    has(header, 0x1C, b"\xC2\x33\x9F\x3D")
}

fn is_wii(header: &[u8]) -> bool {
    has(header, 0x18, b"\x5D\x1C\x9E\xA3")
}

/// A layout starts with a small count, so a float in it cannot pass for a disc's magic.
fn is_plain(head: &[u8]) -> bool {
    (is_gamecube(head) || is_wii(head)) && head[0] != 0
}

/// The six letters that name the game, its region and its maker, for an image or an extracted disc.
pub(crate) fn id(files: &dyn Files) -> Option<String> {
    let header = match files.disc() {
        Some(image) => image.header().to_vec(),
        None => files.read(files.find(Extraction::of(files)?.header[0])?).ok()?,
    };
    let id = header.get(..6).filter(|id| id.iter().all(u8::is_ascii_alphanumeric))?;
    String::from_utf8(id.to_vec()).ok()
}

/// The program of an image or an extracted disc.
pub(crate) fn program(files: &dyn Files) -> Option<Vec<u8>> {
    match files.disc() {
        Some(image) => image.program().ok(),
        None => files.read(files.find(Extraction::of(files)?.program)?).ok(),
    }
}

/// The size of the program that starts with `head`, unless that is no header or names no code.
pub(crate) fn program_size(head: &[u8]) -> Option<u64> {
    /// The header has the offsets of 18 sections, their addresses, then their sizes.
    const SECTIONS: usize = 18;
    let head = head.get(..PROGRAM_HEADER as usize)?;
    let end = |index| Some(word(head, 4 * index)? + word(head, 4 * (2 * SECTIONS + index))?);
    (0..SECTIONS).filter_map(end).max().filter(|&end| end > PROGRAM_HEADER)
}

/// Writes a GameCube image of a disc or of an extracted one, with some files replaced, added or deleted.
pub(super) fn write(
    files: &dyn Files,
    edits: &[DiscEdit],
    to: &mut fs::File,
    ticker: Ticker,
) -> Result<(), Cause> {
    let edits = edits::stage(edits)?;
    match files.disc() {
        Some(image) => image.write(&edits, to, ticker),
        None => build::image(files, &edits, to, ticker),
    }
}

/// Whether the file at `path` is what [`write()`] would make.
pub(super) fn is_written_at(
    path: &Path,
    files: &dyn Files,
    edits: &[DiscEdit],
) -> Result<bool, Cause> {
    // A changed file that is not there settles it without making the image.
    let Ok((old, _)) = super::open(path, crate::Schemas::builtin()) else { return Ok(false) };
    let is_there = |edit: &DiscEdit| match (&edit.data, old.find(&edit.path)) {
        _ if edit.path == DiscEdit::PROGRAM => true,
        (Some(FileData::Bytes(bytes)), Some(own)) => old.read(own).is_ok_and(|old| old == *bytes),
        (data, own) => data.is_some() == own.is_some(),
    };
    if !edits.iter().all(is_there) {
        return Ok(false);
    }
    let mut new = tempfile::tempfile_in(super::paths::resolved(path).with_file_name(""))?;
    write(files, edits, &mut new, Ticker(None))?;
    new.rewind()?;
    let mut sides = [new, fs::File::open(path)?].map(|file| (file, Vec::new()));
    loop {
        for (file, block) in &mut sides {
            block.clear();
            file.take(1 << 20).read_to_end(block)?;
        }
        if sides[0].1 != sides[1].1 || sides[0].1.is_empty() {
            return Ok(sides[0].1 == sides[1].1);
        }
    }
}

#[cfg(feature = "disc")]
fn damaged(what: impl std::fmt::Display) -> Cause {
    Cause::refused(format!("the disc image is damaged: {what}; dump the disc again"))
}

fn no_wii() -> Cause {
    Cause::needs("dzx cannot write a Wii image", Remedy::WriteFolder)
}

fn word(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn refuse_unsupported(head: &[u8], is_disc: bool) -> Result<(), Cause> {
    match UNSUPPORTED.iter().find(|(at, magic, ..)| (*at == 0 || is_disc) && has(head, *at, magic))
    {
        Some(&(_, _, what, cure)) => {
            Err(Cause::refused(format!("it is {what}, which dzx does not read; {cure}")))
        }
        None => Ok(()),
    }
}

/// Whether a file starts like an image. One that dzx knows it cannot read is an error.
pub(super) fn is_image(head: &[u8]) -> Result<bool, Cause> {
    refuse_unsupported(head, is_plain(head))?;
    let packed = [b"RVZ\x01", b"WIA\x01", b"WBFS", b"CISO", b"\x01\xC0\x0B\xB1"];
    Ok(is_plain(head) || packed.iter().any(|magic| head.starts_with(*magic)))
}

/// As much of a file as [`is_image`] needs.
pub(super) fn head(from: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    from.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

/// Opens the image at `path`, which is `file` and starts with `head`.
#[cfg(feature = "disc")]
pub(super) fn open(path: &Path, file: fs::File, head: &[u8]) -> Result<Arc<dyn Files>, Cause> {
    Ok(Arc::new(image::Disc::open(path, (is_plain(head) && is_gamecube(head)).then_some(file))?))
}

#[cfg(not(feature = "disc"))]
pub(super) fn open(_: &Path, _: fs::File, _: &[u8]) -> Result<Arc<dyn Files>, Cause> {
    Err(Cause::refused(format!("this build of dzx reads no disc images; {EXTRACT}")))
}
