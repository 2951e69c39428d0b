//! The rooms of a stage, the lists that load them and the memory that they load into.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{
    context::Room,
    engine::Run,
    file::File,
    finding::Spot,
    general::{entries, states},
    links::NO_OTHER_FILE,
    select::Select,
};
use crate::{
    Kind,
    model::{
        layout::{Entry, Referral},
        schema::Target,
    },
};

impl File {
    /// Each entry of the chunk, with the rooms that it loads.
    pub(super) fn room_lists(&self, magic: &str) -> Vec<(Spot<'_>, BTreeSet<i64>)> {
        let Some((place, chunk)) = self.chunk(&[magic]) else { return Vec::new() };
        let mut lists: Vec<_> = (0..chunk.entries().count())
            .map(|index| (self.at(place, index), BTreeSet::new()))
            .collect();
        for (spot, room) in self.referrals("room").filter(|(spot, _)| spot.place == Some(place)) {
            if let Some(list) = spot.index.and_then(|index| lists.get_mut(index)) {
                list.1.insert(room.number);
            }
        }
        lists
    }

    /// The index and size of each room's memory block.
    fn blocks(&self) -> HashMap<i64, (i64, usize)> {
        let size = |block: &Referral| {
            let Target::Index { chunks, .. } = &block.reference.role.target else { return None };
            let entry = self.chunk(chunks)?.1.table()?.entry(block.number.try_into().ok()?).ok()?;
            usize::try_from(entry.number_named("size")?).ok()
        };
        let room = |entry: Entry| entry.referral("room");
        let assigned = self
            .referrals("memory_block")
            .filter(|(spot, _)| spot.layer().is_none_or(|layer| layer == 0));
        assigned
            .filter_map(|(spot, block)| {
                Some((room(spot.entry()?)?.number, (block.number, size(&block)?)))
            })
            .collect()
    }
}

impl<'a> Run<'_, 'a> {
    pub(super) fn stage_file(&mut self) {
        if let Some(room) = self.stage.rooms().values().next()
            && self.stage.main().is_none()
            && self.context.is_complete(self.stage)
        {
            self.report(
                room.whole(),
                format!("{} has rooms, but no stage file", self.stage.name.unwrap_or_default()),
            );
        }
    }

    pub(super) fn rooms_exist(&mut self, file: &File, of: &Select, optional_layout: bool) {
        for (spot, Referral { field, number, reference }) in
            file.referrals("room").filter(|(spot, _)| of.has(*spot))
        {
            match self.context.room(self.stage, number) {
                Room::Loaded(_) => continue,
                Room::Bare if optional_layout => continue,
                Room::NoLayout if optional_layout => {
                    self.skip(file, "rooms with no layout: their archives are not in the source")
                }
                Room::Unknown => self.skip(
                    file,
                    "whether the rooms that it names exist: those are not in the source",
                ),
                Room::Bare | Room::NoLayout | Room::Missing => {
                    let finding = self.report(
                        spot,
                        format!("{}, and the stage has no such room", states(spot, field, number)),
                    );
                    finding.detail = number.to_string();
                    finding.doubt(reference.about.inferred);
                }
            }
        }
    }

    pub(super) fn per_room(&mut self, file: &File, magic: &str) {
        for (place, chunk) in
            file.chunks().filter(|(_, chunk)| file.is(Kind::Stage) && chunk.base() == magic)
        {
            let count = file.headers[place].count;
            for room in self.stage.rooms().keys().filter(|&&room| usize::from(room) >= count) {
                let message =
                    format!("{} has {}, and so none for room {room}", chunk.name(), entries(count));
                self.report(file.in_chunk(place), message).detail = room.to_string();
            }
        }
    }

    pub(super) fn own_blocks(&mut self, file: &File, lists: &str) {
        let blocks = file.blocks();
        for (spot, rooms) in if blocks.is_empty() { Vec::new() } else { file.room_lists(lists) } {
            let mut owners = BTreeMap::new();
            for (room, (block, _)) in
                rooms.iter().filter_map(|room| Some((room, blocks.get(room)?)))
            {
                if let Some(other) = owners.insert(block, room) {
                    let message = format!(
                        "rooms {other} and {room} load together, and both into memory block {block}"
                    );
                    self.report(spot, message).detail = format!("{other} {room}");
                }
            }
        }
    }

    /// The index and size of the block of a room's file.
    fn block_of(&mut self, file: &File) -> Option<(i64, usize)> {
        let room = file.address.room.filter(|_| file.is(Kind::Room))?;
        let Some(main) = self.stage.main() else {
            self.skip(file, NO_OTHER_FILE);
            return None;
        };
        main.blocks().remove(&room.into())
    }

    pub(super) fn fits_block(&mut self, file: &File, spare: usize) {
        let Some((block, size)) = self.block_of(file) else { return };
        match file.archive_size() {
            Some(needed) if needed > size + spare => {
                self.report(file.whole(), format!("its archive has {needed} bytes when expanded, and memory block {block} has {size}"));
            }
            Some(_) => {}
            None => self.skip(
                file,
                "whether a room fits its memory block: its GameCube archive is not in the source",
            ),
        }
    }

    pub(super) fn growth(&mut self, file: &File, bytes: usize) {
        let Some(original) = self.context.original.filter(|_| file.replaces.is_some()) else {
            return;
        };
        let Some((block, size)) = self.block_of(file) else { return };
        let is_it = |old: &&&File| Some(&old.location) == file.replaces.as_ref();
        let old = original
            .stages()
            .iter()
            .find_map(|stage| Some((stage, *stage.files.iter().find(is_it)?)));
        let Some((old_stage, old)) = old else { return };
        let (before, after) =
            old.archive_size().zip(file.archive_size()).unwrap_or((old.size, file.size));
        let old_block = old_stage
            .main()
            .zip(old.address.room)
            .and_then(|(main, room)| main.blocks().remove(&room.into()));
        if after >= before + bytes && old_block.is_some_and(|old| size <= old.1) {
            self.report(
                file.whole(),
                format!(
                    "the room grew by {} bytes, and memory block {block} did not",
                    after - before
                ),
            );
        }
    }

    pub(super) fn loaded_once(
        &mut self,
        file: &'a File,
        lists: &str,
        chunks: &[String],
        name: &str,
    ) {
        let asked = |file: &'a File| {
            let (place, chunk) = file.chunk(chunks)?;
            let entry = chunk.entries().next()?;
            let field = entry.find(name)?;
            Some((
                file.at(place, 0).field(field),
                field,
                entry.number(field).filter(|&it| Some(it) != field.none())?,
            ))
        };
        let Some((spot, field, value)) = asked(file).filter(|_| file.is(Kind::Room)) else {
            return;
        };
        let Some(main) = self.stage.main() else { return self.skip(file, NO_OTHER_FILE) };
        let own = file.address.room.map(i64::from);
        let together = main
            .room_lists(lists)
            .into_iter()
            .filter(|list| own.is_some_and(|own| list.1.contains(&own)));
        let others = together.flat_map(|list| list.1).filter(|&room| Some(room) != own);
        let mut rooms =
            others.filter_map(|room| asked(self.stage.rooms().get(&u8::try_from(room).ok()?)?));
        // Only the first to ask gets its way, and the stage is always first.
        let rival = match asked(main) {
            Some(stage) => Some(stage).filter(|stage| stage.2 == value),
            None => rooms.find(|room| room.2 == value),
        };
        if let Some((rival, ..)) = rival {
            self.report(
                spot,
                format!(
                    "{}, as in {}, which is loaded with it",
                    states(spot, field, value),
                    rival.file.name()
                ),
            );
        }
    }
}
