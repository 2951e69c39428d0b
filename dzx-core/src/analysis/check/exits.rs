//! Where exits lead, and the spawn points that they need.

use std::collections::BTreeSet;

use super::{
    catalog::ExitFault,
    context::{Room, Stage},
    engine::Run,
    file::File,
    finding::Spot,
    general::states,
    links::NO_OTHER_FILE,
    select::Select,
};
use crate::{
    Kind,
    analysis::references::{ExitTarget, ReferenceRules},
    diagnostic::suggest,
    model::{
        layout::{Chunk, Entry, Referral},
        schema::{Field, GameSchema, Reach, Target},
    },
};

/// A message lists a room's spawn ids if it has fewer than this.
const MOST_IDS: usize = 24;

/// Where a game looks for the spawn point of an exit.
#[derive(Clone, Copy, Debug, PartialEq)]
enum SpawnSearch {
    /// In the stage file if that has any, and otherwise in the room.
    StageElseRoom,
    RoomOrStage,
    RoomAlone,
}

impl SpawnSearch {
    /// By the same tables as a [`Resolver`](crate::analysis::references::Resolver) follows.
    fn of(schema: &GameSchema, habits: &ReferenceRules) -> Self {
        match schema.role("spawn").map(|role| &role.target) {
            Some(target) if target.chunks().iter().any(|it| habits.hiding.contains(it)) => {
                Self::StageElseRoom
            }
            Some(Target::Id { file: Reach::Own, .. }) => Self::RoomAlone,
            _ => Self::RoomOrStage,
        }
    }
}

/// An entry that names a stage, a room and a spawn id.
pub(super) struct Exit<'a> {
    pub spot: Spot<'a>,
    pub entry: Entry<'a>,
    pub stage: &'a str,
    stage_field: &'static Field,
    pub room: Referral,
    spawn: Referral,
}

/// The ids of a file's spawn points, each with its entry; `None` if it has no such chunk.
fn spawns(file: &File) -> Option<impl Iterator<Item = (Spot<'_>, i64)>> {
    let Target::Id { chunks, field, .. } = &file.layout.schema().role("spawn")?.target else {
        return None;
    };
    let (place, chunk) = file.chunk(chunks)?;
    Some(chunk.entries().enumerate().filter_map(move |(index, entry)| {
        Some((file.at(place, index), entry.number_named(field)?))
    }))
}

fn has_spawn(file: &File, id: i64) -> bool {
    file.spawn_ids().is_some_and(|ids| ids.contains(&id))
}

impl File {
    fn spawn_ids(&self) -> Option<&BTreeSet<i64>> {
        self.spawn_ids.get_or_init(|| Some(spawns(self)?.map(|spawn| spawn.1).collect())).as_ref()
    }

    pub(super) fn exit_table(&self) -> Option<(usize, &Chunk)> {
        let Target::Index { chunks, .. } = &self.layout.schema().role("exit")?.target else {
            return None;
        };
        self.chunk(chunks)
    }

    pub(super) fn exits(&self) -> impl Iterator<Item = Exit<'_>> {
        let all = self.destinations.get_or_init(|| {
            let leads = |(spot, _): (Spot, _)| {
                Some((spot.place?, spot.index?, ExitTarget::of(spot.entry()?)?))
            };
            self.referrals("dest_spawn").filter_map(leads).collect()
        });
        all.iter().filter_map(
            |&(place, index, ExitTarget { ref stage, stage_field, room, spawn })| {
                let spot = self.at(place, index);
                Some(Exit { spot, entry: spot.entry()?, stage, stage_field, room: room?, spawn })
            },
        )
    }
}

impl<'a> Run<'_, 'a> {
    pub(super) fn exits(&mut self, file: &'a File, fault: ExitFault) {
        let Some(habits) = self.context.habits.get(&self.stage.game) else { return };
        let search = SpawnSearch::of(file.layout.schema(), habits);
        for exit in file.exits() {
            let stage = self.context.stage(self.stage, exit.stage);
            let message = match (fault, stage) {
                (ExitFault::Stage, None) => {
                    self.missing_stage(&exit).map(|it| (exit.stage_field, it))
                }
                (ExitFault::Room, Some(stage)) => {
                    self.missing_room(&exit, stage, search).map(|it| (exit.room.field, it))
                }
                (ExitFault::Spawn, Some(stage)) => {
                    self.missing_spawn(&exit, stage, search).map(|it| (exit.spawn.field, it))
                }
                _ => None,
            };
            if let Some((field, message)) = message {
                let finding = self.report(exit.spot.field(field), message);
                finding.detail =
                    format!("{} {} {}", exit.stage, exit.room.number, exit.spawn.number);
            }
        }
    }

    fn missing_stage(&mut self, exit: &Exit) -> Option<String> {
        let extent = self.context.extent;
        let (file, name) = (exit.spot.file, exit.entry.value(exit.stage_field));
        // A dump has no trace of a stage without layouts, such as the file menu.
        let retail = file.layout.schema().stage(exit.stage);
        let is_held = extent.rooms.contains_key(&exit.stage.to_lowercase())
            || file.beside.archive.is_none() && retail.is_some_and(|it| it.save_slot.is_none());
        if is_held || !extent.is_whole_game {
            if is_held || retail.is_some() {
                self.skip(file, "exits to other stages: those are not in the source");
            } else {
                let names = file.layout.schema().stages().iter().map(|stage| &stage.name);
                let help = suggest::tail(&suggest::hint(exit.stage, names));
                self.skip(file, &format!("exits to {name}: neither the source nor the retail game has such a stage{help}"));
            }
            return None;
        }
        // After an edit, few of the game's stages have been read.
        let read = self.context.stages().iter().filter_map(|stage| stage.name);
        let retail = file.layout.schema().stages().iter().map(|stage| &*stage.name);
        let held = retail.filter(|name| extent.rooms.contains_key(&name.to_lowercase()));
        let help = suggest::hint(exit.stage, read.chain(held).collect::<BTreeSet<_>>());
        Some(format!("the game has no stage {name}{}", suggest::tail(&help)))
    }

    fn missing_room(
        &mut self,
        exit: &Exit,
        stage: &Stage<'a>,
        search: SpawnSearch,
    ) -> Option<String> {
        if stage_has_it(exit, stage, search) {
            return None;
        }
        match self.context.room(stage, exit.room.number) {
            Room::Loaded(_) | Room::Bare => None,
            Room::Missing | Room::NoLayout => {
                Some(format!("{} has no room {}", exit.stage, exit.room.number))
            }
            Room::Unknown => {
                self.skip(exit.spot.file, "exits to other rooms: those are not in the source");
                None
            }
        }
    }

    fn missing_spawn(
        &mut self,
        exit: &Exit,
        stage: &Stage<'a>,
        search: SpawnSearch,
    ) -> Option<String> {
        let (id, room) = (exit.spawn.number, self.context.room(stage, exit.room.number));
        let is_in_room = matches!(room, Room::Loaded(room) if has_spawn(room, id));
        if stage_has_it(exit, stage, search) || is_in_room && search != SpawnSearch::StageElseRoom {
            return None;
        }
        match stage.main() {
            Some(main) if search == SpawnSearch::StageElseRoom && spawns(main).is_some() => {
                let hidden = if is_in_room {
                    format!(
                        "; room {} has it, but the stage's spawn points hide the rooms'",
                        exit.room.number
                    )
                } else {
                    String::new()
                };
                return Some(format!("{} has no spawn id {id}{hidden}", main.name()));
            }
            None if search != SpawnSearch::RoomAlone => {
                self.skip(exit.spot.file, "the spawn ids of exits: the stage file of their destination is not in the source");
                return None;
            }
            _ => {}
        }
        match room {
            Room::Loaded(_) if is_in_room => None,
            Room::Loaded(room) => {
                let ids: Vec<_> = room
                    .spawn_ids()
                    .into_iter()
                    .flatten()
                    .take(MOST_IDS)
                    .map(i64::to_string)
                    .collect();
                let known = match ids.len() {
                    0 => ", nor any other".to_owned(),
                    MOST_IDS => String::new(),
                    _ => format!(" (ids there: {})", ids.join(", ")),
                };
                Some(format!("{} has no spawn id {id}{known}", room.name()))
            }
            Room::Bare => Some(format!(
                "{} room {} has no layout, and so no spawn id {id}",
                exit.stage, exit.room.number
            )),
            Room::NoLayout | Room::Missing | Room::Unknown => None,
        }
    }

    pub(super) fn hidden_spawns(&mut self, file: &'a File) {
        let Some(own) = spawns(file).filter(|_| file.is(Kind::Room)) else { return };
        let Some(main) = self.stage.main() else { return self.skip(file, NO_OTHER_FILE) };
        let Some(shown) = main.spawn_ids() else { return };
        for (spot, id) in own.filter(|spawn| !shown.contains(&spawn.1)) {
            self.report(spot, format!("the stage file has spawn points, and none with id {id}"))
                .detail = id.to_string();
        }
    }

    pub(super) fn own_room(&mut self, file: &File, of: &Select) {
        let Some(own) = file.address.room else { return };
        for (spot, Referral { field, number, .. }) in file.referrals("room") {
            if number != i64::from(own) && of.has(spot) {
                self.report(
                    spot,
                    format!("{}, but this is room {own}", states(spot, field, number)),
                );
            }
        }
    }
}

/// Whether the stage file provides the spawn point, and so chooses the room.
fn stage_has_it(exit: &Exit, stage: &Stage, search: SpawnSearch) -> bool {
    search != SpawnSearch::RoomAlone
        && stage.main().is_some_and(|main| has_spawn(main, exit.spawn.number))
}
