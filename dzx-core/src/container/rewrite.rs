//! Puts new members in place of old ones, and moves what follows by whole units of alignment.

use std::{borrow::Cow, ops::Range};

use super::{
    Error, Format, bfres, check_size,
    table::{Extent, Rewritten, Table},
};

/// What a last member is padded to, if it is padded at all.
const END_ALIGNMENT: usize = 32;

/// New stored bytes by extent, or `None` to keep the old.
pub(super) type Changes<'a> = [Option<Cow<'a, [u8]>>];

/// The whole archive, with `changes` made.
pub(super) fn rewrite(file: &[u8], table: &Table, changes: &Changes) -> Result<Vec<u8>, Error> {
    let mut order: Vec<usize> = (0..table.extents.len()).collect();
    order.sort_by_key(|&index| (table.extents[index].range.start, table.extents[index].range.end));
    // From here on `order` holds only what takes up room, or is about to.
    let (order, empty): (Vec<_>, Vec<_>) = order
        .into_iter()
        .partition(|&index| changes[index].is_some() || !table.extents[index].range.is_empty());
    refuse_overlaps(table, changes, &order)?;

    let mut new = place_members(file, table, changes, &order);
    place_empty_members(table, &order, &empty, &mut new);
    check_size(new.bytes.len())?;
    table.format.update_table(table, &mut new);
    refuse_tables_in_members(file, table, changes, &new)?;
    if reads_back(table, changes, &new) { Ok(new.bytes) } else { Err(Error::ReadBack) }
}

fn refuse_overlaps(table: &Table, changes: &Changes, order: &[usize]) -> Result<(), Error> {
    let range = |index: usize| &table.extents[index].range;
    let mut farthest: Option<usize> = None;
    for &index in order {
        let changed = changes[index].is_some();
        if changed && table.format != Format::Bfres && range(index).start < table.tables_end {
            return Err(overlap(table, index, None));
        }
        if let Some(earlier) = farthest.filter(|&other| range(other).end > range(index).start) {
            if changed {
                return Err(overlap(table, index, Some(earlier)));
            } else if changes[earlier].is_some() {
                return Err(overlap(table, earlier, Some(index)));
            }
        }
        if farthest.is_none_or(|other| range(index).end > range(other).end) {
            farthest = Some(index);
        }
    }
    Ok(())
}

/// Refuses to update a table that lies inside a member that was to stay as it is.
fn refuse_tables_in_members(
    file: &[u8],
    table: &Table,
    changes: &Changes,
    new: &Rewritten,
) -> Result<(), Error> {
    let updated: Vec<_> =
        (0..table.tables_end).filter(|&at| file.get(at) != new.bytes.get(at)).collect();
    for (index, Extent { range, .. }) in table.extents.iter().enumerate() {
        let first = updated.get(updated.partition_point(|&at| at < range.start));
        if changes[index].is_none() && first.is_some_and(|at| range.contains(at)) {
            return Err(overlap(table, index, None));
        }
    }
    Ok(())
}

/// The error for an extent that overlaps another, or else the tables.
fn overlap(table: &Table, index: usize, other: Option<usize>) -> Error {
    let name = |index: usize| table.members.get(index).map_or("an unlisted file", String::as_str);
    Error::Overlap {
        path: name(index).to_owned(),
        offset: table.extents[index].range.start,
        other: other.map_or("the archive's tables", name).to_owned(),
    }
}

fn place_members(file: &[u8], table: &Table, changes: &Changes, order: &[usize]) -> Rewritten {
    let movable_from =
        if table.format == Format::Bfres { bfres::movable_from(file, table) } else { 0 };
    let most_added: usize = changes.iter().flatten().map(|data| data.len() + table.alignment).sum();
    let mut bytes = Vec::with_capacity(file.len() + most_added);
    let mut places: Vec<_> = table.extents.iter().map(|extent| extent.range.clone()).collect();
    let mut growth = vec![0; places.len()];
    let mut appended = Vec::new();
    let mut copied = 0;

    for (position, &index) in order.iter().enumerate() {
        let old = &table.extents[index].range;
        let start = bytes.len() + old.start - copied;
        places[index] = start..start + old.len();
        let Some(data) = &changes[index] else { continue };
        if data.len() != old.len() && old.start < movable_from {
            appended.push((index, data));
            continue;
        }
        let next = order.get(position + 1).map(|&next| table.extents[next].range.start);
        let (old_padding, padding) = match next {
            Some(next) => repad(old.len(), next - old.end, data.len(), table.alignment),
            None => {
                let gap = table.data.end.min(file.len()).saturating_sub(old.end);
                let padded = gap > 0 || pads_last_member(table, old);
                repad(old.len(), gap, data.len(), if padded { END_ALIGNMENT } else { 1 })
            }
        };
        bytes.extend_from_slice(&file[copied..old.start]);
        bytes.extend_from_slice(data);
        places[index] = start..bytes.len();
        growth[index] = (data.len() + padding) as isize - (old.len() + old_padding) as isize;
        copied = old.end;
        if padding != old_padding {
            bytes.resize(bytes.len() + padding, 0);
            copied += old_padding;
        }
    }
    bytes.extend_from_slice(&file[copied..]);

    for (index, data) in appended {
        let start = bytes.len().next_multiple_of(table.alignment);
        bytes.resize(start, 0);
        bytes.extend_from_slice(data);
        places[index] = start..bytes.len();
    }
    Rewritten { bytes, growth, places, endian: table.endian }
}

/// Whether to pad a last member that has no padding to go by. RARC packers pad it and the others
/// do not, unless an empty member follows.
fn pads_last_member(table: &Table, last: &Range<usize>) -> bool {
    let is_followed = table.extents.iter().any(|extent| extent.range.start > last.start);
    is_followed || table.format == Format::Rarc && last.len().is_multiple_of(END_ALIGNMENT)
}

/// How much of the `gap` after a member is its padding, and how much padding its new length needs
/// for whatever follows to move by a multiple of `alignment`. The reverse change reverses this.
fn repad(old_len: usize, gap: usize, new_len: usize, alignment: usize) -> (usize, usize) {
    let old_padding = gap % alignment;
    (old_padding, (old_len + old_padding).wrapping_sub(new_len) % alignment)
}

/// An empty member moves as far as everything before it has grown. Both lists are in file order.
fn place_empty_members(table: &Table, order: &[usize], empty: &[usize], new: &mut Rewritten) {
    let mut earlier = order.iter().peekable();
    let mut shift = 0;
    for &index in empty {
        let start = table.extents[index].range.start;
        let is_before = |&&other: &&usize| {
            let range = &table.extents[other].range;
            range.end <= start && (range.start < start || other < index)
        };
        while let Some(&other) = earlier.next_if(is_before) {
            shift += new.growth[other];
        }
        let start = start.saturating_add_signed(shift).max(start.min(table.data.start));
        let start = start.min(new.bytes.len());
        new.places[index] = start..start;
    }
}

/// Verifies the result, since updating a table that overlaps another, or a member, corrupts it.
fn reads_back(table: &Table, changes: &Changes, new: &Rewritten) -> bool {
    let holds = |(data, place): (&Option<Cow<[u8]>>, &Range<usize>)| {
        data.as_deref().is_none_or(|data| new.bytes[place.clone()] == *data)
    };
    let is_same = |(old, new): (&Extent, &Extent)| old.is_compressed == new.is_compressed;
    table.format.read_table(&new.bytes).is_ok_and(|read| {
        read.members == table.members
            && table.extents.iter().zip(&read.extents).all(is_same)
            && read.extents.iter().map(|extent| &extent.range).eq(&new.places)
            && changes.iter().zip(&new.places).all(holds)
    })
}
