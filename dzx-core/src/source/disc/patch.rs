//! Finds room on a disc for changed files, without moving any other.

use std::{cmp::Reverse, ops::Range};

use super::{CAPACITY, FILE_ALIGNMENT, SECTOR, fst::Entry};
use crate::source::Cause;

/// Where each changed file goes, and the image's new size. A file stays where it is if it fits
/// there and shares its bytes with nothing; otherwise it takes the first gap that is large enough.
pub(super) fn place(
    entries: &[Entry],
    system: &[Range<u64>],
    files: &[(usize, &[u8])],
    image_size: u64,
) -> Result<(Vec<u64>, u64), Cause> {
    // Records hold 32-bit offsets.
    let capacity = image_size.clamp(CAPACITY, u32::MAX.into());
    let mut used: Vec<_> =
        entries.iter().map(|entry| entry.offset..entry.offset + entry.size).collect();
    used.extend_from_slice(system);

    let mut moving = Vec::new();
    for &(index, bytes) in files {
        let start = std::mem::take(&mut used[index]).start;
        let end = start + bytes.len() as u64;
        let overlaps =
            |other: &Range<u64>| !other.is_empty() && other.start < end && start < other.end;
        if end > capacity || used.iter().any(overlaps) {
            moving.push((index, bytes.len() as u64));
        } else {
            used[index] = start..end;
        }
    }

    moving.sort_by_key(|&(_, size)| Reverse(size));
    let after_system = system.iter().map(|range| range.end).max().unwrap_or(0);
    let first_file = entries.iter().filter(|entry| entry.size > 0).map(|entry| entry.offset).min();
    // Some tools put the file table last; the gaps between files before it are free too.
    let lowest = first_file.map_or(after_system, |first| first.min(after_system));
    for (index, size) in moving {
        let start = first_gap(&used, lowest, size).filter(|start| start + size <= capacity);
        let start = start.ok_or(Cause::DiscFull { file: entries[index].path.clone(), size })?;
        used[index] = start..start + size;
    }

    let end = files.iter().map(|&(index, _)| used[index].end).max().unwrap_or(0);
    let size = if end > image_size { end.next_multiple_of(SECTOR) } else { image_size };
    Ok((files.iter().map(|&(index, _)| used[index].start).collect(), size))
}

fn first_gap(used: &[Range<u64>], lowest: u64, size: u64) -> Option<u64> {
    let mut used: Vec<_> = used.iter().filter(|range| !range.is_empty()).collect();
    used.sort_unstable_by_key(|range| range.start);
    let mut start = lowest.next_multiple_of(FILE_ALIGNMENT);
    for range in used {
        if start.checked_add(size)? <= range.start {
            break;
        }
        start = start.max(range.end.next_multiple_of(FILE_ALIGNMENT));
    }
    Some(start)
}
