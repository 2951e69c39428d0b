//! Reads a disc's files, and copies a GameCube disc with some of them changed.

use std::{
    collections::HashSet,
    fs,
    io::{self, BufRead, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use nod::{
    common::PartitionKind,
    disc::SECTOR_GROUP_SIZE,
    read::{DiscOptions, DiscReader, PartitionOptions, PartitionReader},
};

use super::{
    APPLOADER, Image, LAYOUT_WORDS, PROGRAM_HEADER, damaged, edits::Staged, fst,
    rearrange::Rearrangement, word,
};
use crate::{
    diagnostic::Cause,
    files::{Files, Step, Ticker, error_at},
};

/// A retail table is under 1 MiB.
const LARGEST_TABLE: u64 = 16 << 20;
/// nod keeps the last 64 groups of 2 MiB that it decoded. Opening it afresh after this many keeps
/// memory small.
const GROUPS_KEPT: usize = 8;
/// How much of a plain image is copied between two reports of progress.
const COPY_STEP: u64 = 32 << 20;
/// How much of a file that shifts is in memory at once.
const SHIFT_STEP: usize = 4 << 20;

pub(super) struct Disc {
    path: PathBuf,
    reader: Mutex<Reader>,
    header: Vec<u8>,
    size: u64,
    entries: Vec<fst::Entry>,
    names: Vec<String>,
}

enum Reader {
    /// A GameCube ISO needs no decoding.
    Plain(fs::File),
    Decoded(Decoded),
}

struct Decoded {
    path: PathBuf,
    partition: Box<dyn PartitionReader>,
    size: u64,
    groups: HashSet<u64>,
}

impl Decoded {
    fn open(path: &Path) -> Result<Self, Cause> {
        let disc = DiscReader::new(path, &DiscOptions::default()).map_err(undecodable)?;
        let partition = disc.open_partition_kind(PartitionKind::Data, &PartitionOptions::default());
        let (partition, size) = (partition.map_err(undecodable)?, disc.disc_size());
        Ok(Self { path: path.to_owned(), partition, size, groups: HashSet::new() })
    }

    /// The bytes from `offset` on that are at hand; none at the end of the disc.
    fn at(&mut self, offset: u64) -> Result<&[u8], Cause> {
        let group = offset / SECTOR_GROUP_SIZE as u64;
        if self.groups.len() >= GROUPS_KEPT && !self.groups.contains(&group) {
            *self = Self::open(&self.path)?;
        }
        self.groups.insert(group);
        self.partition.seek(SeekFrom::Start(offset))?;
        self.partition.fill_buf().map_err(undecodable)
    }
}

fn undecodable(error: impl std::fmt::Display) -> Cause {
    Cause::refused(format!(
        "the disc image is damaged, or packed in a way that dzx does not read ({error}); convert it to ISO or RVZ with Dolphin"
    ))
}

fn cut_short(offset: u64) -> Cause {
    damaged(format!("it ends before offset {offset:#X}"))
}

impl Reader {
    fn read(&mut self, offset: u64, length: u64) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::with_capacity(length as usize);
        match self {
            Self::Plain(file) => {
                file.seek(SeekFrom::Start(offset))?;
                file.take(length).read_to_end(&mut bytes)?;
            }
            Self::Decoded(disc) => {
                while let missing @ 1.. = length as usize - bytes.len()
                    && let piece @ [_, ..] = disc.at(offset + bytes.len() as u64)?
                {
                    bytes.extend_from_slice(&piece[..piece.len().min(missing)]);
                }
            }
        }
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(cut_short(offset + length)) }
    }

    /// Copies some of the disc from `offset` on, and says how much.
    fn copy(&mut self, offset: u64, to: &mut fs::File) -> Result<u64, Cause> {
        match self {
            Self::Plain(file) => {
                file.seek(SeekFrom::Start(offset))?;
                Ok(io::copy(&mut file.take(COPY_STEP), to)?)
            }
            Self::Decoded(disc) => {
                let piece = disc.at(offset)?;
                // Formats that leave out unused blocks are mostly zeros, which a hole stores free.
                if piece.iter().fold(0, |bits, byte| bits | byte) == 0 {
                    to.seek_relative(piece.len() as i64)?;
                } else {
                    to.write_all(piece)?;
                }
                Ok(piece.len() as u64)
            }
        }
    }
}

impl Disc {
    /// `plain` is the open file, if it is a GameCube ISO.
    pub fn open(path: &Path, plain: Option<fs::File>) -> Result<Self, Cause> {
        let (size, mut reader) = match plain {
            Some(file) => (file.metadata()?.len(), Reader::Plain(file)),
            None => Decoded::open(path).map(|disc| (disc.size, Reader::Decoded(disc)))?,
        };
        let header = reader.read(0, APPLOADER + 0x20)?;
        super::refuse_unsupported(&header, true)?;
        let unit = if super::is_wii(&header) { 4 } else { 1 };
        let [offset, length] =
            [4, 8].map(|at| word(&header, LAYOUT_WORDS + at).unwrap_or(0) * unit);
        if length > LARGEST_TABLE {
            return Err(damaged(format!("its file table claims {length} bytes")));
        }
        let entries = fst::read(&reader.read(offset, length)?, unit)?;
        let names = entries.iter().map(|entry| entry.path.clone()).collect();
        Ok(Self { path: path.to_owned(), reader: Mutex::new(reader), header, size, entries, names })
    }

    fn reader(&self) -> MutexGuard<'_, Reader> {
        self.reader.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The header, the apploader, the program and the file table.
    fn system_ranges(&self) -> Result<[Range<u64>; 3], Cause> {
        let header = |at| word(&self.header, at).unwrap_or(0);
        let unit = if super::is_wii(&self.header) { 4 } else { 1 };
        let [program, table, size, largest] =
            [0, 4, 8, 12].map(|at| header(LAYOUT_WORDS + at) * unit);
        let apploader =
            0x20 + header(APPLOADER as usize + 0x14) + header(APPLOADER as usize + 0x18);
        let head = self.reader().read(program, PROGRAM_HEADER)?;
        let end = super::program_size(&head).unwrap_or(PROGRAM_HEADER);
        Ok([0..APPLOADER + apploader, program..program + end, table..table + size.max(largest)])
    }
}

impl Files for Disc {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn size(&self, file: usize) -> Result<u64, Cause> {
        Ok(self.entries[file].size)
    }

    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        self.reader().read(self.entries[file].offset + range.start, range.end - range.start)
    }

    fn disc(&self) -> Option<&dyn Image> {
        Some(self)
    }
}

impl Image for Disc {
    fn header(&self) -> &[u8] {
        &self.header
    }

    fn program(&self) -> Result<Vec<u8>, Cause> {
        let [_, program, _] = self.system_ranges()?;
        self.reader().read(program.start, (program.end - program.start).min(LARGEST_TABLE))
    }

    fn write(&self, edits: &[Staged], to: &mut fs::File, ticker: Ticker) -> Result<(), Cause> {
        if super::is_wii(&self.header) {
            return Err(super::no_wii());
        }
        // The caller names the new image, which is not the one at fault.
        let in_source = |cause| match cause {
            Cause::Refused(..) => Cause::from_error(error_at(&self.path, cause)),
            other => other,
        };
        let ends = self
            .entries
            .iter()
            .filter(|entry| entry.size > 0)
            .map(|entry| entry.offset + entry.size);
        if let Some(end) = ends.max().filter(|&end| end > self.size) {
            return Err(in_source(damaged(format!("it ends before its last file, at {end:#X}"))));
        }
        let system = self.system_ranges().map_err(in_source)?;
        let table_size = word(&self.header, LAYOUT_WORDS + 8).unwrap_or(0);
        let table = self.reader().read(system[2].start, table_size)?;
        let new = Rearrangement::new(&self.entries, &table, system, edits, self.size)?;

        let (mut reader, mut done) = (self.reader(), 0);
        while done < self.size {
            ticker.tick(Step::Image, done, self.size)?;
            match reader.copy(done, to).map_err(in_source)? {
                0 => return Err(in_source(cut_short(self.size))),
                copied => done += copied,
            }
        }
        to.set_len(new.size)?;
        for (from, start) in &new.shifted {
            to.seek(SeekFrom::Start(*start))?;
            for offset in from.clone().step_by(SHIFT_STEP) {
                ticker.tick(Step::Image, self.size - 1, self.size)?;
                to.write_all(&reader.read(offset, (from.end - offset).min(SHIFT_STEP as u64))?)?;
            }
        }
        for (offset, data) in &new.written {
            to.seek(SeekFrom::Start(*offset))?;
            data.write(to)?;
        }
        ticker.tick(Step::Image, self.size, self.size)
    }
}
