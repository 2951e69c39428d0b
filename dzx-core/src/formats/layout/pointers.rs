//! Relocates the pointers inside a chunk that is only kept as bytes.
//!
//! File offsets that point within the chunk move with it. If any points elsewhere in the file,
//! the chunk pins the file: no body may move.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashSet},
};

use itertools::Itertools;

use super::{Error, MappedBytes, bzs, lists};
use crate::{
    Layout,
    model::{
        layout::Chunk,
        schema::{Bits, Origin, Record, Storage},
    },
};

/// Gives a hex chunk that lies at `start`, in a file of `len` bytes, the notes that protect it.
pub(super) fn note(chunk: &mut Chunk, start: usize, len: usize) {
    let found = Pointers::find(chunk, start, len);
    if found.escapes {
        // `pin` fills it in when every body is known.
        chunk.notes.pinned = Some(0);
    } else if !found.file_offsets.is_empty() {
        chunk.notes.at = Some(start as u32);
    }
}

/// Records where every body lies, as `write` places them, in the chunks that [`note`] pinned.
pub(super) fn pin(layout: &mut Layout, write: fn(&Layout) -> Result<MappedBytes, Error>) {
    if layout.chunks.iter().any(|chunk| chunk.notes.pinned.is_some()) {
        let digest = write(layout).map_or(0, |written| digest(&written));
        for pinned in layout.chunks.iter_mut().filter_map(|chunk| chunk.notes.pinned.as_mut()) {
            *pinned = digest;
        }
    }
}

pub(super) fn check_pins(layout: &Layout, written: &MappedBytes) -> Result<(), Error> {
    let now = LazyCell::new(|| digest(written));
    let is_broken = |chunk: &Chunk| chunk.notes.pinned.is_some_and(|pinned| pinned != *now);
    layout.chunks.iter().position(is_broken).map_or(Ok(()), |place| {
        let problem = "it is kept as bytes and points at other parts of the file, which this edit would move; \
                       keep every chunk's size, or write this chunk as entries";
        Err(Error::chunk(layout, place, problem))
    })
}

/// A digest of where each body lies. Stored text holds the result, so this can never change.
fn digest(written: &MappedBytes) -> u32 {
    let words = written.places.iter().flat_map(|place| [place.body.start, place.body.end]);
    crate::util::bytes::fnv1a(words.flat_map(|word| (word as u32).to_be_bytes()))
}

/// Adjusts the file offsets in `body`, the bytes of a hex chunk that now lies at `start`.
pub(super) fn relocate(chunk: &Chunk, body: &mut [u8], start: usize) -> Option<()> {
    let Some(at) = chunk.notes.at.filter(|&at| at as usize != start) else { return Some(()) };
    for (place, bits) in Pointers::find(chunk, at as usize, 0).file_offsets {
        let word = &mut body[place..];
        bits.set(word, bits.get(word) + start as i64 - i64::from(at))?;
    }
    Some(())
}

struct Pointers<'a> {
    body: &'a [u8],
    start: usize,
    file_len: usize,
    /// Those that point within the body, by the place of their word.
    file_offsets: BTreeMap<usize, Bits>,
    escapes: bool,
    seen: HashSet<(usize, &'static str)>,
    /// Lists can share entries, so the visits are capped by the size of the body.
    visits_left: usize,
}

impl<'a> Pointers<'a> {
    fn find(chunk: &'a Chunk, start: usize, file_len: usize) -> Self {
        let (count, body) = chunk.hex().unwrap_or_default();
        let mut found = Self {
            body,
            start,
            file_len,
            file_offsets: BTreeMap::new(),
            escapes: false,
            seen: HashSet::new(),
            visits_left: 4 * body.len(),
        };
        match (chunk.storage(), chunk.usual_record()) {
            (Storage::Layers, _) => found.escapes = bzs::layers_escape(body, count),
            (Storage::Derived, _) | (_, None) => {}
            (Storage::Pointed, Some(record)) => found.pointed(record, count as usize),
            (Storage::Strings, _) => {
                let offsets =
                    body.get(..(count as usize).saturating_mul(lists::STRING_OFFSET_SIZE));
                let escapes = |&offset| usize::from(u16::from_be_bytes(offset)) >= body.len();
                found.escapes = offsets.is_none_or(|all| all.as_chunks().0.iter().any(escapes));
            }
            (Storage::Single, Some(record)) => found.entries(record, 0, 1),
            (Storage::Plain, Some(record)) => found.entries(record, 0, count as usize),
        }
        // Words that overlap cannot be adjusted one by one.
        let words = found.file_offsets.iter().map(|(&at, bits)| at..at + usize::from(bits.width));
        let overlap = words.tuple_windows().any(|(word, next)| word.end > next.start);
        found.escapes |= overlap;
        found
    }

    fn pointed(&mut self, record: &'static Record, count: usize) {
        let word = Bits::whole(0, lists::POINTER_SIZE as u8, false);
        let fit = self.body.len() / lists::POINTER_SIZE;
        self.escapes |= count > fit;
        for place in (0..count.min(fit)).map(|index| index * lists::POINTER_SIZE) {
            if let Some(at) = self.within(word.word(&self.body[place..]) as usize, record.size()) {
                self.file_offsets.insert(place, word);
                self.entries(record, at, 1);
            }
        }
    }

    /// The place in the body of the `len` bytes at file offset `target`, if they all lie in it.
    fn within(&mut self, target: usize, len: usize) -> Option<usize> {
        let at =
            target.checked_sub(self.start).filter(|&at| at.saturating_add(len) <= self.body.len());
        // Nothing can go stale if there is nothing to read, or if it was never in the file.
        self.escapes |= at.is_none() && len > 0 && target < self.file_len;
        at
    }

    fn entries(&mut self, record: &'static Record, first: usize, count: usize) {
        if record.lists().is_empty() || record.flat().is_some() {
            return;
        }
        for at in (0..count).map(|index| first + index * record.size()) {
            let (Some(entry), Some(left)) =
                (self.body.get(at..at + record.size()), self.visits_left.checked_sub(1))
            else {
                self.escapes = true;
                return;
            };
            self.visits_left = left;
            if !self.seen.insert((at, record.name())) {
                continue;
            }
            for list in record.lists().iter().filter(|list| list.applies(entry)) {
                let Some((count, offset)) = list.pointer(entry) else { continue };
                let target =
                    offset.saturating_add(lists::origin(list, self.start, self.start + at));
                let Some(items) = self.within(target, count.saturating_mul(list.record().size()))
                else {
                    continue;
                };
                if *list.origin() == Origin::File {
                    self.escapes |= list.unit() != 1;
                    let mut bits = list.offset;
                    self.file_offsets.insert(at + std::mem::take(&mut bits.offset), bits);
                }
                self.entries(list.record(), items, count);
            }
        }
    }
}
