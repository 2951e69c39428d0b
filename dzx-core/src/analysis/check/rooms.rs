//! The rooms of a stage, the lists that load them and the memory that they load into.

use std::collections::{BTreeMap, HashMap};

use super::{
    context::RoomState,
    file::{File, Spot, named_rooms},
    finding::Reachability,
    loading::{is_unlisted, room_lists, rooms_loaded_with},
    reachability::is_never_loaded,
    run::Run,
    select::Select,
};
use crate::{Kind, diagnostic::words::counted, model::layout::Referral};

/// The index and size of each room's memory block.
fn blocks(file: &File) -> HashMap<i64, (i64, usize)> {
    let assignment = |(spot, block): (Spot, Referral)| {
        let table = file.chunk(block.reference.role.target.chunks())?;
        let size = table.at(block.number.try_into().ok()?).entry()?.number_named("size")?;
        Some((named_rooms(spot.entry()?).next()?, (block.number, size.try_into().ok()?)))
    };
    let all = file.referrals("memory_block");
    all.filter(|(spot, _)| spot.layer().unwrap_or(0) == 0).filter_map(assignment).collect()
}

pub fn stage_file(run: &mut Run) {
    let Some(room) = run.stage.rooms.values().next() else { return };
    if run.stage.stage_file.is_none() && run.context.is_complete(run.stage) {
        let name = run.stage.name.unwrap_or_default();
        run.report(room.whole(), format!("{name} has rooms, but no stage file"));
    }
}

pub fn rooms_exist(run: &mut Run, of: &Select, optional_layout: bool) {
    for (spot, room) in run.file.referrals("room").filter(|it| of.has(it.0)) {
        let lack = match run.context.room(run.stage, room.number) {
            RoomState::Loaded(_) => continue,
            RoomState::Bare if optional_layout => continue,
            RoomState::Unknown | RoomState::NoLayout if is_unlisted(run.stage, room.number) => {
                "the stage file lists no such room"
            }
            RoomState::NoLayout if optional_layout => {
                run.skip("rooms with no layout: their archives are not in the source");
                continue;
            }
            RoomState::Unknown => {
                run.skip("whether the rooms that it names exist: those are not in the source");
                continue;
            }
            _ => "the stage has no such room",
        };
        let finding = run.report(spot, format!("{}, and {lack}", spot.field_is(room.number)));
        finding.detail = room.number.to_string();
        finding.soften_if_inferred(room);
    }
}

pub fn own_room(run: &mut Run, of: &Select) {
    // The stage file's spawn points hide a room's.
    let is_hidden = |magic: &String| {
        run.stage.rules.references.hiding.contains(magic)
            && run.stage.stage_file.is_some_and(|file| file.chunk(&[magic]).is_some())
    };
    let Some(own) = run.file.room().filter(|_| !of.chunks.iter().any(is_hidden)) else { return };
    for (spot, room) in run.file.referrals("room") {
        if room.number != own && of.has(spot) {
            run.report(spot, format!("{}, but this is room {own}", spot.field_is(room.number)));
        }
    }
}

pub fn per_room(run: &mut Run, magic: &str) {
    let file = run.file;
    for (spot, chunk) in file.chunks().filter(|it| file.is(Kind::Stage) && it.1.base() == magic) {
        for &room in run.stage.rooms.keys().filter(|&&room| usize::from(room) >= spot.count()) {
            let held = counted(spot.count(), "entry");
            let message = format!("{} has {held}, and so none for room {room}", chunk.name());
            let is_closed = is_never_loaded(run.context, run.stage, room.into());
            let finding = run.report(spot, message);
            finding.detail = room.to_string();
            finding.reach = if is_closed { Reachability::Unentered } else { Reachability::Open };
        }
    }
}

pub fn own_blocks(run: &mut Run, lists: &str) {
    let blocks = blocks(run.file);
    for (spot, rooms) in if blocks.is_empty() { Vec::new() } else { room_lists(run.file, lists) } {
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
fn own_block(run: &mut Run) -> Option<(i64, usize)> {
    let room = run.file.room().filter(|_| run.file.is(Kind::Room))?;
    blocks(run.require_stage_file()?).remove(&room)
}

pub fn fits_block(run: &mut Run, spare: usize) {
    let Some((block, size)) = own_block(run) else { return };
    let Some(needed) = run.file.archive_size() else {
        return run.skip(
            "whether a room fits its memory block: its GameCube archive is not in the source",
        );
    };
    if needed > size + spare {
        let message = format!(
            "its archive has {needed} bytes when expanded, and memory block {block} has {size}"
        );
        run.report(run.file.whole(), message);
    }
}

pub fn growth(run: &mut Run, bytes: usize) {
    let file = run.file;
    let old = run.context.original.and_then(|original| original.file(file.replaces.as_ref()?));
    let Some((old_stage, old)) = old else { return };
    let Some((block, size)) = own_block(run) else { return };
    let (before, after) =
        old.archive_size().zip(file.archive_size()).unwrap_or((old.size, file.size));
    let old_block = || blocks(old_stage.stage_file?).remove(&old.room()?);
    if after >= before + bytes && old_block().is_some_and(|(_, old_size)| size <= old_size) {
        let grown = after - before;
        let message = format!("the room grew by {grown} bytes, and memory block {block} did not");
        run.report(file.whole(), message);
    }
}

pub fn loaded_once(run: &mut Run, lists: &str, chunks: &[String], name: &str) {
    let setting = run.file.setting(chunks, name).filter(|_| run.file.is(Kind::Room));
    let Some((spot, value)) = setting else { return };
    let Some(stage_file) = run.require_stage_file() else { return };
    let own = run.file.room();
    let others = own.into_iter().flat_map(|own| rooms_loaded_with(stage_file, lists, own));
    let others = others.filter(|&room| Some(room) != own);
    let mut rooms = others.filter_map(|room| run.stage.room(room)?.setting(chunks, name));
    // Only the first to ask gets its way, and the stage is always first.
    let first = stage_file.setting(chunks, name).or_else(|| rooms.find(|room| room.1 == value));
    if let Some((rival, _)) = first.filter(|first| first.1 == value) {
        let (state, rival) = (spot.field_is(value), rival.file.name());
        run.report(spot, format!("{state}, as in {rival}, which is loaded with it"));
    }
}
