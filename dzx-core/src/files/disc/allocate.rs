//! Finds room on a disc for new and changed files, and shifts others only if no gap is large enough.

use std::{cmp::Reverse, ops::Range};

use super::{FILE_ALIGNMENT, SECTOR};

/// Something that lies on the disc, or is to.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub kind: Kind,
    /// Where it is now. For a new item, anything.
    pub offset: u64,
    /// The size that it is to have.
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// It cannot move.
    System,
    /// It moves only to make room.
    Untouched,
    /// It stays if it fits where it is, and shares its bytes with nothing.
    Changed,
    New,
}

impl Item {
    pub fn end(self) -> u64 {
        self.offset + self.size
    }
}

/// Items that stay, joined where they share bytes.
struct Block {
    range: Range<u64>,
    items: Vec<usize>,
    is_fixed: bool,
}

/// Gives each item its offset within `space`, or returns one for which there is no room.
pub(super) fn place(items: &mut [Item], space: Range<u64>) -> Result<(), usize> {
    let mut order: Vec<_> = (0..items.len()).collect();
    order.retain(|&index| items[index].size > 0 && items[index].kind != Kind::New);
    order.sort_by_key(|&index| items[index].offset);

    let mut homeless: Vec<_> = (0..items.len()).filter(|&it| items[it].kind == Kind::New).collect();
    let mut blocks: Vec<Block> = Vec::new();
    for (at, &index) in order.iter().enumerate() {
        let item = items[index];
        let next = order.get(at + 1).map_or(space.end, |&next| items[next].offset.min(space.end));
        let shared = blocks.last_mut().filter(|block| item.offset < block.range.end);
        let is_fixed = item.kind == Kind::System;
        if item.kind == Kind::Changed && (shared.is_some() || item.end() > next) {
            homeless.push(index);
        } else if let Some(block) = shared {
            block.range.end = block.range.end.max(item.end());
            block.items.push(index);
            block.is_fixed |= is_fixed;
        } else {
            blocks.push(Block { range: item.offset..item.end(), items: vec![index], is_fixed });
        }
    }
    homeless.sort_by_key(|&index| Reverse(items[index].size));

    let placed = fill_gaps(items, &blocks, homeless.clone(), &space, false)
        .or_else(|_| fill_gaps(items, &blocks, homeless, &space, true))?;
    for (index, offset) in placed {
        items[index].offset = offset;
    }
    Ok(())
}

/// Puts the homeless, largest first, into the first gaps that hold them, and returns each new offset.
///
/// With `shift`, blocks slide towards the start until all are placed, which joins the gaps that they
/// pass. Their order stays, as it matters for loading times.
fn fill_gaps(
    items: &[Item],
    blocks: &[Block],
    mut homeless: Vec<usize>,
    space: &Range<u64>,
    shift: bool,
) -> Result<Vec<(usize, u64)>, usize> {
    let (mut placed, mut free) = (Vec::new(), space.start);
    for block in blocks.iter().map(Some).chain([None]) {
        let limit = block.map_or(space.end, |block| block.range.start.min(space.end));
        homeless.retain(|&index| {
            let offset = free.next_multiple_of(FILE_ALIGNMENT);
            let fits = offset + items[index].size <= limit;
            if fits {
                placed.push((index, offset));
                free = offset + items[index].size;
            }
            !fits
        });
        let Some(block) = block.filter(|_| !homeless.is_empty()) else { break };
        let mut distance = 0;
        if shift && !block.is_fixed {
            // Streamed sound must start on a sector, so whatever does now still will.
            let mut alignments = [SECTOR, FILE_ALIGNMENT].into_iter();
            let step = alignments.find(|&it| block.range.start.is_multiple_of(it)).unwrap_or(4);
            distance = block.range.start.saturating_sub(free) / step * step;
            placed.extend(block.items.iter().map(|&it| (it, items[it].offset - distance)));
        }
        free = free.max(block.range.end - distance);
    }
    homeless.first().map_or(Ok(placed), |&index| Err(index))
}
