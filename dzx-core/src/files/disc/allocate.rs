//! Finds room on a disc for changed files, without moving any other.

use std::{cmp::Reverse, ops::Range};

use super::{CAPACITY, FILE_ALIGNMENT, SECTOR, fst::Entry};
use crate::{
    diagnostic::{Cause, Remedy},
    files::Replacements,
};

/// Where each changed file goes, and the image's new size. A file stays where it is if it fits
/// there and shares its bytes with nothing; otherwise it takes the first gap that is large enough.
pub(super) fn place(
    entries: &[Entry],
    system: &[Range<u64>],
    files: &Replacements,
    image_size: u64,
) -> Result<(Vec<u64>, u64), Cause> {
    // Records hold 32-bit offsets.
    let capacity = image_size.clamp(CAPACITY, u32::MAX.into());
    let after_system = system.iter().map(|range| range.end).max().unwrap_or(0);
    let first_file = entries.iter().filter(|entry| entry.size > 0).map(|entry| entry.offset).min();
    // Some tools put the file table last; the gaps between files before it are free too.
    let lowest = first_file.map_or(after_system, |first| first.min(after_system));

    // What wants which bytes: a changed file has its place in `files`.
    let mut claims: Vec<_> =
        entries.iter().map(|entry| (entry.offset..entry.offset + entry.size, None)).collect();
    for (place, &(index, ref bytes)) in files.iter().enumerate() {
        let start = entries[index].offset;
        claims[index] = (start..start + bytes.len() as u64, Some(place));
    }
    claims.extend(system.iter().map(|range| (range.clone(), None)));
    claims.retain(|claim| !claim.0.is_empty());
    claims.sort_by_key(|claim| claim.0.start);

    let (mut moving, mut gaps, mut reach) = (Vec::new(), Vec::new(), 0);
    let gap = |start: u64, end| start.max(lowest).next_multiple_of(FILE_ALIGNMENT)..end;
    for (at, (range, changed)) in claims.iter().enumerate() {
        let next = claims.get(at + 1).map_or(capacity, |next| next.0.start.min(capacity));
        match *changed {
            Some(place) if range.start < reach || range.end > next => moving.push(place),
            _ => {
                gaps.push(gap(reach, range.start.min(capacity)));
                reach = reach.max(range.end);
            }
        }
    }
    gaps.push(gap(reach, capacity));
    gaps.retain(|gap| !gap.is_empty());

    let size_of = |place: usize| files[place].1.len() as u64;
    let mut offsets: Vec<_> = files.iter().map(|&(index, _)| entries[index].offset).collect();
    moving.sort_by_key(|&place| Reverse(size_of(place)));
    for place in moving {
        let size = size_of(place);
        let full = || {
            let file = &entries[files[place].0].path;
            let why = format!(
                "the disc has no gap for the {size} bytes of {file}; write only the changed files, or extract the disc with Dolphin and give dzx that folder, whose files it lays out afresh"
            );
            Cause::needs(why, Remedy::WriteFolder)
        };
        let room = gaps.iter_mut().find(|gap| gap.start + size <= gap.end).ok_or_else(full)?;
        offsets[place] = room.start;
        *room = gap(room.start + size, room.end);
    }

    let end = (0..files.len()).map(|place| offsets[place] + size_of(place)).max().unwrap_or(0);
    Ok((offsets, if end > image_size { end.next_multiple_of(SECTOR) } else { image_size }))
}
