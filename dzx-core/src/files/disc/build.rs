//! Makes a GameCube image from an extracted disc.

use std::{
    collections::HashMap,
    fs,
    io::{self, Seek, SeekFrom, Write},
};

use super::{
    APPLOADER, CAPACITY, Extraction, FILE_ALIGNMENT, LAYOUT_WORDS, NKIT_HEADER, SECTOR, fst,
};
use crate::{
    diagnostic::{Cause, Remedy},
    files::{Files, Replacements, Step, Ticker, paths},
    formats::names::strip_folder,
};

/// The program and the file table start on a multiple of this.
const SYSTEM_ALIGNMENT: usize = 0x100;

struct Placed<'a> {
    path: &'a str,
    file: usize,
    changed: Option<&'a [u8]>,
    offset: u64,
    size: u64,
}

/// Writes the extracted disc as an image, with new bytes for some files.
pub(super) fn image(
    source: &dyn Files,
    changed: &Replacements,
    to: &mut fs::File,
    ticker: Ticker,
) -> Result<(), Cause> {
    let not_extracted = || {
        Cause::needs(
            "an image needs a disc, or a whole extracted one with its system files",
            Remedy::WriteFolder,
        )
    };
    let tool = Extraction::of(source).ok_or_else(not_extracted)?;
    let system_file = |name| source.read(source.find(name).ok_or_else(not_extracted)?);
    let mut system =
        tool.header.iter().copied().map(system_file).collect::<Result<Vec<_>, _>>()?.concat();
    if super::is_wii(&system) {
        return Err(super::no_wii());
    } else if !super::is_gamecube(&system) || system.len() as u64 != APPLOADER {
        return Err(not_extracted());
    }
    // A disc extracted from an NKit image keeps the mark, but this image is a plain one.
    if system[NKIT_HEADER].starts_with(b"NKIT") {
        system[NKIT_HEADER].fill(0);
    }
    let mut ends = [0; 2];
    for (name, end) in [tool.apploader, tool.program].into_iter().zip(&mut ends) {
        system.extend(system_file(name)?);
        *end = system.len().next_multiple_of(SYSTEM_ALIGNMENT);
        system.resize(*end, 0);
    }

    let changed: HashMap<_, _> = changed.iter().map(|(file, bytes)| (*file, &bytes[..])).collect();
    let mut files = Vec::new();
    for (file, name) in source.names().iter().enumerate() {
        let is_system = strip_folder(name, paths::parent(tool.program)).is_some();
        let Some(path) = strip_folder(name, tool.root).filter(|_| !is_system) else { continue };
        let changed = changed.get(&file).copied();
        let size = changed.map_or_else(|| source.size(file), |bytes| Ok(bytes.len() as u64));
        let size = size.map_err(|cause| Cause::refused(format!("{name}: {cause}")))?;
        files.push(Placed { path, file, changed, offset: 0, size });
    }
    files.sort_by_cached_key(|placed| {
        placed.path.split('/').map(|name| (name.to_uppercase(), name)).collect::<Vec<_>>()
    });

    let table = |files: &[Placed]| fst::write(files.iter().map(|it| (it.path, it.offset, it.size)));
    let table_size = table(&files)?.len();
    let mut end = ((system.len() + table_size) as u64).next_multiple_of(SECTOR);
    for placed in &mut files {
        placed.offset = end.next_multiple_of(FILE_ALIGNMENT);
        end = placed.offset + placed.size;
        if end > CAPACITY {
            let why = format!("a disc is full before {}; remove some files", placed.path);
            return Err(Cause::needs(why, Remedy::WriteFolder));
        }
    }
    let words = [ends[0], ends[1], table_size, table_size].map(|word| (word as u32).to_be_bytes());
    system[LAYOUT_WORDS..][..16].copy_from_slice(words.as_flattened());
    system.extend(table(&files)?);

    to.write_all(&system)?;
    for placed in &files {
        ticker.tick(Step::Image, placed.offset, end)?;
        to.seek(SeekFrom::Start(placed.offset))?;
        match (placed.changed, source.disk_path(placed.file)) {
            (Some(bytes), _) => to.write_all(bytes)?,
            (None, Some(path)) => drop(io::copy(&mut fs::File::open(path)?, to)?),
            (None, None) => to.write_all(&source.read(placed.file)?)?,
        }
    }
    to.set_len(end.next_multiple_of(SECTOR))?;
    ticker.tick(Step::Image, end, end)
}
