//! A scene's list of rooms, from which the game takes each room's size.

use std::ops::Range;

use crate::{
    Layout,
    model::{
        layout::{Chunk, Entry},
        schema::GameSchema,
    },
};

/// Whether `chunk` has an entry for each room of its stage.
pub(crate) fn is_room_list(schema: &GameSchema, chunk: &Chunk) -> bool {
    schema.about().room_list.as_ref().is_some_and(|magic| chunk.magic() == **magic)
}

/// The addresses in the ROM that an entry gives.
pub(crate) fn range(entry: Entry) -> Range<u32> {
    let [start, end] = ["start", "end"].map(|field| entry.number_named(field).unwrap_or(0) as u32);
    start..end
}

/// The addresses of each room, from the longest of the scene's lists.
pub(crate) fn ranges(scene: &Layout) -> Vec<Range<u32>> {
    let lists = scene.chunks().iter().filter(|chunk| is_room_list(scene.schema(), chunk));
    let longest = lists.rev().max_by_key(|chunk| chunk.entries().count());
    longest.into_iter().flat_map(|chunk| chunk.entries()).map(range).collect()
}

/// Whether these are the addresses of a file of this size, and not zeros or stale ones.
pub(crate) fn fits(range: &Range<u32>, size: usize) -> bool {
    range.start > 0 && (size..=size.next_multiple_of(16)).contains(&range.len())
}

/// Gives a room its `new` size in every layer whose list has its `old` one.
pub(crate) fn mend(scene: &mut Layout, room: u8, old: usize, new: usize) {
    let schema = scene.schema();
    for chunk in scene.chunks.iter_mut().filter(|chunk| is_room_list(schema, chunk) && old != new) {
        let list = chunk.notes.at;
        let Ok(mut entry) = chunk.table_mut().and_then(|it| it.entry_mut(room.into())) else {
            continue;
        };
        let (range, before) = (range(entry.as_entry()), entry.bytes.to_vec());
        if let Some(end) = range.start.checked_add(new as u32).filter(|_| fits(&range, old)) {
            _ = entry.set("end", end);
        }
        // Layers that share the list all change alike, so none has to move out of their kept bytes.
        let kept = scene.notes.data.iter_mut().find_map(|(start, run)| {
            let at =
                (list? as usize + usize::from(room) * before.len()).checked_sub(*start as usize)?;
            run.get_mut(at..at + before.len())
        });
        if let Some(kept) = kept.filter(|kept| **kept == before) {
            kept.copy_from_slice(entry.bytes);
        }
    }
}

/// Gives `scene` the size in `to` of each room that has the same start there as in `from`.
pub(crate) fn follow_sizes(scene: &mut Layout, from: &[Range<u32>], to: &[Range<u32>]) {
    for (room, (old, new)) in (0..=u8::MAX).zip(from.iter().zip(to)) {
        if old.start == new.start {
            mend(scene, room, old.len(), new.len());
        }
    }
}
