//! The rooms of a stage, the lists that load them and the memory that they load into.

use std::collections::{BTreeMap, HashMap};

use super::{
    context::Room,
    file::File,
    finding::Reachability,
    loading::{is_unlisted, room_lists, rooms_loaded_with},
    reach::is_never_loaded,
    run::{NO_OTHER_FILE, Run},
    select::Select,
    values::{entries, states},
};
use crate::{
    Kind,
    model::{
        layout::{Entry, Referral},
        schema::Target,
    },
};

/// The index and size of each room's memory block.
fn blocks(file: &File) -> HashMap<i64, (i64, usize)> {
    let size = |block: &Referral| {
        let Target::Index { chunks, .. } = &block.reference.role.target else { return None };
        let entry = file.chunk(chunks)?.1.table()?.entry(block.number.try_into().ok()?).ok()?;
        usize::try_from(entry.number_named("size")?).ok()
    };
    let room = |entry: Entry| entry.referral("room");
    let assigned = file
        .referrals("memory_block")
        .filter(|(spot, _)| spot.layer().is_none_or(|layer| layer == 0));
    assigned
        .filter_map(|(spot, block)| {
            Some((room(spot.entry()?)?.number, (block.number, size(&block)?)))
        })
        .collect()
}

pub fn stage_file(run: &mut Run) {
    if let Some(room) = run.stage.rooms().values().next()
        && run.stage.main().is_none()
        && run.context.is_complete(run.stage)
    {
        run.report(
            room.whole(),
            format!("{} has rooms, but no stage file", run.stage.name.unwrap_or_default()),
        );
    }
}

pub fn rooms_exist(run: &mut Run, file: &File, of: &Select, optional_layout: bool) {
    for (spot, Referral { field, number, reference }) in
        file.referrals("room").filter(|it| of.has(it.0))
    {
        let lack = match run.context.room(run.stage, number) {
            Room::Loaded(_) => continue,
            Room::Bare if optional_layout => continue,
            Room::Unknown | Room::NoLayout if is_unlisted(run.stage, number) => {
                "the stage file lists no such room"
            }
            Room::NoLayout if optional_layout => {
                run.skip(file, "rooms with no layout: their archives are not in the source");
                continue;
            }
            Room::Unknown => {
                run.skip(
                    file,
                    "whether the rooms that it names exist: those are not in the source",
                );
                continue;
            }
            Room::Bare | Room::NoLayout | Room::Missing => "the stage has no such room",
        };
        let finding = run.report(spot, format!("{}, and {lack}", states(spot, field, number)));
        finding.detail = number.to_string();
        finding.doubt(reference.about.inferred);
    }
}

pub fn own_room(run: &mut Run, file: &File, of: &Select) {
    let Some(own) = file.location.room() else { return };
    // The stage file's spawn points hide a room's.
    let hides = |magic: &String| {
        run.context.reference_rules[&run.stage.game].hiding.contains(magic)
            && run.stage.main().is_some_and(|main| main.chunk(&[magic]).is_some())
    };
    if of.chunks.iter().any(hides) {
        return;
    }
    for (spot, Referral { field, number, .. }) in file.referrals("room") {
        if number != i64::from(own) && of.has(spot) {
            run.report(spot, format!("{}, but this is room {own}", states(spot, field, number)));
        }
    }
}

pub fn per_room(run: &mut Run, file: &File, magic: &str) {
    for (place, chunk) in
        file.chunks().filter(|(_, chunk)| file.is(Kind::Stage) && chunk.base() == magic)
    {
        let count = file.headers[place].count;
        for room in run.stage.rooms().keys().filter(|&&room| usize::from(room) >= count) {
            let message =
                format!("{} has {}, and so none for room {room}", chunk.name(), entries(count));
            let is_closed = is_never_loaded(run.context, run.stage, *room);
            let finding = run.report(file.in_chunk(place), message);
            finding.detail = room.to_string();
            finding.reach = if is_closed { Reachability::Unentered } else { Reachability::Open };
        }
    }
}

pub fn own_blocks(run: &mut Run, file: &File, lists: &str) {
    let blocks = blocks(file);
    for (spot, rooms) in if blocks.is_empty() { Vec::new() } else { room_lists(file, lists) } {
        let mut owners = BTreeMap::new();
        for (room, (block, _)) in rooms.iter().filter_map(|room| Some((room, blocks.get(room)?))) {
            if let Some(other) = owners.insert(block, room) {
                let message = format!(
                    "rooms {other} and {room} load together, and both into memory block {block}"
                );
                run.report(spot, message).detail = format!("{other} {room}");
            }
        }
    }
}

/// The index and size of the block of a room's file.
fn block_of(run: &mut Run, file: &File) -> Option<(i64, usize)> {
    let room = file.location.room().filter(|_| file.is(Kind::Room))?;
    let Some(main) = run.stage.main() else {
        run.skip(file, NO_OTHER_FILE);
        return None;
    };
    blocks(main).remove(&room.into())
}

pub fn fits_block(run: &mut Run, file: &File, spare: usize) {
    let Some((block, size)) = block_of(run, file) else { return };
    match file.archive_size() {
        Some(needed) if needed > size + spare => {
            run.report(file.whole(), format!("its archive has {needed} bytes when expanded, and memory block {block} has {size}"));
        }
        Some(_) => {}
        None => run.skip(
            file,
            "whether a room fits its memory block: its GameCube archive is not in the source",
        ),
    }
}

pub fn growth(run: &mut Run, file: &File, bytes: usize) {
    let Some(original) = run.context.original.filter(|_| file.replaces.is_some()) else {
        return;
    };
    let Some((block, size)) = block_of(run, file) else { return };
    let is_it = |old: &&&File| Some(&old.location) == file.replaces.as_ref();
    let old =
        original.stages().iter().find_map(|stage| Some((stage, *stage.files.iter().find(is_it)?)));
    let Some((old_stage, old)) = old else { return };
    let (before, after) =
        old.archive_size().zip(file.archive_size()).unwrap_or((old.size, file.size));
    let old_block = old_stage
        .main()
        .zip(old.location.room())
        .and_then(|(main, room)| blocks(main).remove(&room.into()));
    if after >= before + bytes && old_block.is_some_and(|old| size <= old.1) {
        run.report(
            file.whole(),
            format!("the room grew by {} bytes, and memory block {block} did not", after - before),
        );
    }
}

pub fn loaded_once(run: &mut Run, file: &File, lists: &str, chunks: &[String], name: &str) {
    let Some((spot, value)) = file.setting(chunks, name).filter(|_| file.is(Kind::Room)) else {
        return;
    };
    let Some(main) = run.stage.main() else { return run.skip(file, NO_OTHER_FILE) };
    let own = file.location.room().map(i64::from);
    let others = own.into_iter().flat_map(|own| rooms_loaded_with(main, lists, own));
    let mut rooms = others
        .filter(|&room| Some(room) != own)
        .filter_map(|room| run.stage.rooms().get(&u8::try_from(room).ok()?)?.setting(chunks, name));
    // Only the first to ask gets its way, and the stage is always first.
    let rival = match main.setting(chunks, name) {
        Some(stage) => Some(stage).filter(|stage| stage.1 == value),
        None => rooms.find(|room| room.1 == value),
    };
    if let Some(((rival, _), field)) = rival.zip(spot.field) {
        let (states, rival) = (states(spot, field, value), rival.file.name());
        run.report(spot, format!("{states}, as in {rival}, which is loaded with it"));
    }
}
