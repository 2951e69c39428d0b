//! Makes a GameCube image from an extracted disc.

use std::{
    cell::Cell,
    collections::HashMap,
    fs,
    io::{self, Seek, SeekFrom, Write},
};

use super::{
    APPLOADER, CAPACITY, Extraction, FILE_ALIGNMENT, LAYOUT_WORDS, NKIT_HEADER, SECTOR,
    edits::{Data, Resolved, Staged, insert, resolve},
};
use crate::{
    container::{fst, tree::Node},
    diagnostic::{Cause, Remedy},
    files::{Files, Step, Ticker, paths},
    formats::names::strip_folder,
};

/// The program and the file table start on a multiple of this.
const SYSTEM_ALIGNMENT: usize = 0x100;

struct Placed<'a> {
    path: &'a str,
    origin: Origin<'a>,
    offset: Cell<u64>,
    size: u64,
}

/// Where a file's bytes come from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Source(usize),
    Edit(&'a Data<'a>),
}

/// Writes the extracted disc as an image, with some files replaced, added or deleted.
pub(super) fn image(
    source: &dyn Files,
    edits: &[Staged],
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

    let own: Vec<_> = (0..)
        .zip(source.names())
        .filter_map(|(file, name)| {
            let is_system = strip_folder(name, paths::parent(tool.program)).is_some();
            Some((file, strip_folder(name, tool.root).filter(|_| !is_system)?))
        })
        .collect();
    let Resolved { replaced, added, deleted, program } = resolve(own.iter().map(|it| it.1), edits)?;
    let program = program.map_or_else(|| system_file(tool.program), |data| Ok(data.read()?))?;
    let ends = [system_file(tool.apploader)?, program].map(|part| {
        system.extend(part);
        system.resize(system.len().next_multiple_of(SYSTEM_ALIGNMENT), 0);
        system.len()
    });

    let replaced: HashMap<_, _> = replaced.into_iter().collect();
    let mut files = Vec::new();
    for (index, &(file, path)) in own.iter().enumerate().filter(|it| !deleted.contains(&it.0)) {
        let data = replaced.get(&index).map_or(Origin::Source(file), |data| Origin::Edit(data));
        files.push((path, data));
    }
    files.extend(added.into_iter().map(|(path, data)| (path, Origin::Edit(data))));
    let mut root = Node::folder(Vec::new(), None);
    for (path, origin) in files {
        let size = match origin {
            Origin::Source(file) => source.size(file),
            Origin::Edit(data) => Ok(data.size()),
        };
        let size = size.map_err(|cause| Cause::refused(format!("{path}: {cause}")))?;
        insert(&mut root, path, Placed { path, origin, offset: Cell::new(0), size })?;
    }
    root.sort_new(&Node::upper_case_name);
    let files: Vec<_> = root.descendants().into_iter().filter_map(|it| it.file.as_ref()).collect();

    let table = || fst::write(&root, b"", &mut |it| [it.offset.get() as u32, it.size as u32]);
    let table_size = table().len();
    let mut end = ((system.len() + table_size) as u64).next_multiple_of(SECTOR);
    for placed in &files {
        placed.offset.set(end.next_multiple_of(FILE_ALIGNMENT));
        end = placed.offset.get() + placed.size;
        if end > CAPACITY {
            let why = format!("a disc is full before {}; remove some files", placed.path);
            return Err(Cause::needs(why, Remedy::WriteFolder));
        }
    }
    let words = [ends[0], ends[1], table_size, table_size].map(|word| (word as u32).to_be_bytes());
    system[LAYOUT_WORDS..][..16].copy_from_slice(words.as_flattened());
    system.extend(table());

    to.write_all(&system)?;
    for placed in &files {
        ticker.tick(Step::Image, placed.offset.get(), end)?;
        to.seek(SeekFrom::Start(placed.offset.get()))?;
        match placed.origin {
            Origin::Edit(data) => data.write(to)?,
            Origin::Source(file) => match source.disk_path(file) {
                Some(path) => drop(io::copy(&mut fs::File::open(path)?, to)?),
                None => to.write_all(&source.read(file)?)?,
            },
        }
    }
    to.set_len(end.next_multiple_of(SECTOR))?;
    ticker.tick(Step::Image, end, end)
}
