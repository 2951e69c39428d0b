//! Makes a GameCube image from an extracted disc.

use std::{
    collections::HashMap,
    fs,
    io::{
        Seek, SeekFrom, Write, {self},
    },
};

use super::{APPLOADER, CAPACITY, FILE_ALIGNMENT, LAYOUT_WORDS, SECTOR, fst};
use crate::project::source::{
    Cause, Source,
    names::strip_folder,
    store::File,
    transaction::{Step, Ticker},
};

pub(super) const NO_WII: Cause = Cause::Destination(
    "dzx cannot write a Wii image; use -o DIR, and load the result with Riivolution",
);
const NOT_EXTRACTED: Cause = Cause::Destination(
    "an image needs a disc, or a whole extracted one with its system files; use -o DIR",
);
/// The program and the file table start on a multiple of this.
const SYSTEM_ALIGNMENT: usize = 0x100;

struct Placed<'a> {
    path: &'a str,
    file: &'a File,
    changed: Option<&'a [u8]>,
    offset: u64,
    size: u64,
}

impl Source {
    /// Writes the folder as an image, with new bytes for some files, given by their position.
    pub(in crate::project::source) fn build_image(
        &self,
        changed: &[(usize, &[u8])],
        to: &mut fs::File,
        ticker: Ticker,
    ) -> Result<(), Cause> {
        let tool = self.extraction().ok_or(NOT_EXTRACTED)?;
        let system_file =
            |name| Ok::<_, Cause>(fs::read(&self.file_named(name).ok_or(NOT_EXTRACTED)?.path)?);
        let mut system =
            tool.header.iter().copied().map(system_file).collect::<Result<Vec<_>, _>>()?.concat();
        if super::is_wii(&system) {
            return Err(NO_WII);
        } else if !super::is_gamecube(&system) || system.len() as u64 != APPLOADER {
            return Err(NOT_EXTRACTED);
        }
        let mut ends = [0; 2];
        for (name, end) in [tool.apploader, tool.program].into_iter().zip(&mut ends) {
            system.extend(system_file(name)?);
            *end = system.len().next_multiple_of(SYSTEM_ALIGNMENT);
            system.resize(*end, 0);
        }

        let system_folder = tool.program.rsplit_once('/').map_or("", |(folder, _)| folder);
        let (mut files, changed) =
            (Vec::new(), HashMap::<_, _>::from_iter(changed.iter().copied()));
        for (index, file) in self.files.iter().enumerate() {
            let Some(path) = strip_folder(&file.name, tool.root) else { continue };
            if let Some(failure) = &file.failure {
                return Err(io::Error::other(format!("{}: {failure}", file.name)).into());
            } else if strip_folder(&file.name, system_folder).is_none() {
                let changed = changed.get(&index).copied();
                let on_disk = || fs::metadata(&file.path).map(|about| about.len());
                let size = changed.map_or_else(on_disk, |bytes| Ok(bytes.len() as u64))?;
                files.push(Placed { path, file, changed, offset: 0, size });
            }
        }
        files.sort_by_cached_key(|placed| {
            placed.path.split('/').map(|name| (name.to_uppercase(), name)).collect::<Vec<_>>()
        });

        let table =
            |files: &[Placed]| fst::write(files.iter().map(|it| (it.path, it.offset, it.size)));
        let table_size = table(&files)?.len();
        let mut end = ((system.len() + table_size) as u64).next_multiple_of(SECTOR);
        for placed in &mut files {
            placed.offset = end.next_multiple_of(FILE_ALIGNMENT);
            end = placed.offset + placed.size;
            if end > CAPACITY {
                return Err(Cause::TooMuchForDisc(placed.path.to_owned()));
            }
        }
        let words =
            [ends[0], ends[1], table_size, table_size].map(|word| (word as u32).to_be_bytes());
        system[LAYOUT_WORDS..][..16].copy_from_slice(words.as_flattened());
        system.extend(table(&files)?);

        to.write_all(&system)?;
        for placed in &files {
            ticker.tick(Step::Image, placed.offset, end)?;
            to.seek(SeekFrom::Start(placed.offset))?;
            match placed.changed {
                Some(bytes) => to.write_all(bytes)?,
                None => drop(io::copy(&mut fs::File::open(&placed.file.path)?, to)?),
            }
        }
        to.set_len(end.next_multiple_of(SECTOR))?;
        ticker.tick(Step::Image, end, end)
    }
}
