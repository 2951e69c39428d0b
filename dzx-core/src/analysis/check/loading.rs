//! What a game loads together: `tables/loading.ron`.

use std::{collections::BTreeSet, sync::OnceLock};

use serde::Deserialize;

use super::{
    context::Stage,
    file::{File, Spot},
    select::Select,
};
use crate::{Game, Kind};

/// How one game gets to its rooms, layers and exits.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Loading {
    /// The stage file's chunk whose entries list the rooms that are loaded.
    pub room_lists: String,
    /// All of a stage's rooms are loaded at once.
    pub loads_all_rooms: bool,
    /// The chunks on layers that the game never picks.
    pub unused_layers: Vec<Select>,
    /// If the stage file has a selected entry, the engine takes so many of its exits by number.
    pub engine_exits: Vec<(Select, i64)>,
    /// Scripts that dzx cannot read take exits, so one that nothing names is always in doubt.
    pub scripts_take_exits: bool,
    /// The bits of a PLC entry's first word that hold its exit. All ones is none.
    pub plc_exit_mask: u32,
}

impl Loading {
    pub fn of(game: Game) -> &'static Self {
        static ALL: [OnceLock<Loading>; Game::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[game as usize].get_or_init(|| dzx_schemas::table(game, "loading").unwrap_or_default())
    }
}

/// Each entry of the chunk, with the rooms that it loads.
pub(super) fn room_lists<'a>(file: &'a File, magic: &str) -> Vec<(Spot<'a>, BTreeSet<i64>)> {
    let Some((place, chunk)) = file.chunk(&[magic]) else { return Vec::new() };
    let mut lists: Vec<_> =
        (0..chunk.entries().count()).map(|it| (file.at(place, it), BTreeSet::new())).collect();
    for (spot, room) in file.referrals("room").filter(|(spot, _)| spot.place == Some(place)) {
        if let Some(list) = spot.index.and_then(|index| lists.get_mut(index)) {
            list.1.insert(room.number);
        }
    }
    lists
}

/// The rooms that some entry of the chunk loads together with `room`, and `room` itself.
pub(super) fn rooms_loaded_with(main: &File, magic: &str, room: i64) -> BTreeSet<i64> {
    let lists = room_lists(main, magic).into_iter().filter(|list| list.1.contains(&room));
    lists.flat_map(|list| list.1).chain([room]).collect()
}

/// Whether the stage file lists rooms to load, and `room` is in none of the lists.
pub(super) fn is_unlisted(stage: &Stage, room: i64) -> bool {
    let Some(main) = stage.main() else { return false };
    let Some((place, _)) = main.chunk(&[&Loading::of(stage.game).room_lists]) else { return false };
    let mut listed = main.referrals("room").filter(|it| it.0.place == Some(place)).peekable();
    listed.peek().is_some() && listed.all(|it| it.1.number != room)
}

/// The files that can be loaded while `file` is, itself included.
pub(super) fn files_loaded_with<'a>(stage: &Stage<'a>, file: &'a File) -> Vec<&'a File> {
    let loading = Loading::of(stage.game);
    if file.is(Kind::Stage) || loading.loads_all_rooms {
        return stage.files.clone();
    }
    let known = stage.main().zip(file.location.room());
    let rooms = known.map(|(main, room)| rooms_loaded_with(main, &loading.room_lists, room.into()));
    let rooms = rooms.into_iter().flatten().filter_map(|room| u8::try_from(room).ok());
    let rooms = rooms.filter_map(|room| stage.rooms().get(&room).copied());
    let others = rooms.chain(stage.main()).filter(|other| !std::ptr::eq(*other, file));
    std::iter::once(file).chain(others).collect()
}
