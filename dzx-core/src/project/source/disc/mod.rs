//! GameCube and Wii disc images.

mod build;
mod fst;
#[cfg(feature = "disc")]
mod image;
#[cfg(feature = "disc")]
mod patch;

use std::{
    fs,
    io::{
        Read, {self},
    },
    path::Path,
    sync::Arc,
};

use super::{Cause, store::Image};

/// How many bytes tell an image from other files.
const HEAD: u64 = 0x204;
/// The size of a GameCube disc.
const CAPACITY: u64 = 1_459_978_240;
/// An image's size is a multiple of this.
const SECTOR: u64 = 0x8000;
/// The game reads files in whole cache lines.
const FILE_ALIGNMENT: u64 = 32;
/// Where the header holds the offsets of the program and the file table, and the table's two sizes.
const LAYOUT_WORDS: usize = 0x420;
/// Where the apploader starts, after `boot.bin` and `bi2.bin`.
const APPLOADER: u64 = 0x2440;

const CONVERT: &str = "convert it to RVZ (Zstandard) or ISO with Dolphin";
const EXTRACT: &str = "extract it and give dzx the folder";
const UNPACK: &str = "unpack it first";

/// Offset, magic, what it is and what to do instead.
const UNSUPPORTED: [(usize, &[u8], &str, &str); 10] = [
    (0x200, b"NKIT", "an NKit image", "restore it to a plain ISO with NKit"),
    (0, b"\x01\xC0\x0B\xB1", "a GCZ image", CONVERT),
    (0, b"\xAE\x0F\x38\xA2", "a TGC image", "extract it with Dolphin and give dzx the folder"),
    (0, b"WUX0", "a Wii U image", EXTRACT),
    (0, b"WUP-", "a Wii U image", EXTRACT),
    (0, b"EGGS", "a Wii U virtual console image", "convert it to ISO with nodtool"),
    (0, b"PFS0", "a Switch package", "extract its romfs and give dzx the folder"),
    (0, b"PK\x03\x04", "a ZIP file", UNPACK),
    (0, b"7z\xBC\xAF", "a 7-Zip file", UNPACK),
    (0, b"Rar!", "a RAR file", UNPACK),
];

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

pub(super) fn is_plain_gamecube(head: &[u8]) -> bool {
    is_plain(head) && is_gamecube(head)
}

/// The six letters that name the game, its region and its maker.
pub(super) fn id(header: &[u8]) -> Option<String> {
    let id = header.get(..6).filter(|id| id.iter().all(u8::is_ascii_alphanumeric))?;
    String::from_utf8(id.to_vec()).ok()
}

#[cfg(feature = "disc")]
fn word(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn refuse_unsupported(head: &[u8], is_disc: bool) -> Result<(), Cause> {
    match UNSUPPORTED.iter().find(|(at, magic, ..)| (*at == 0 || is_disc) && has(head, *at, magic))
    {
        Some(&(_, _, what, cure)) => {
            Err(Cause::Unsupported { what: format!("it is {what}, which dzx does not read"), cure })
        }
        None => Ok(()),
    }
}

/// Whether a file starts like an image. One that dzx knows it cannot read is an error.
pub(super) fn is_image(head: &[u8]) -> Result<bool, Cause> {
    refuse_unsupported(head, is_plain(head))?;
    let packed = [b"RVZ\x01", b"WIA\x01", b"WBFS", b"CISO"];
    Ok(is_plain(head) || packed.iter().any(|magic| head.starts_with(*magic)))
}

/// As much of a file as [`is_image`] needs.
pub(super) fn head(from: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    from.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

/// Opens the file if it is an image.
pub(super) fn open(path: &Path) -> Result<Option<Arc<dyn Image>>, Cause> {
    let file = fs::File::open(path)?;
    let head = head(&file)?;
    if !is_image(&head)? {
        return Ok(None);
    }
    #[cfg(feature = "disc")]
    return Ok(Some(Arc::new(image::Disc::open(path, is_plain_gamecube(&head).then_some(file))?)));
    #[cfg(not(feature = "disc"))]
    Err(Cause::Unsupported {
        what: "this build of dzx reads no disc images".to_owned(),
        cure: EXTRACT,
    })
}
