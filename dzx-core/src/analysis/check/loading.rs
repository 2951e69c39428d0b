//! What a game loads together: `tables/loading.ron`.

use std::{collections::BTreeSet, sync::OnceLock};

use serde::Deserialize;

use super::{
    context::StageFiles,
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
}

impl Loading {
    pub fn of(game: Game) -> &'static Self {
        static ALL: [OnceLock<Loading>; Game::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[game as usize].get_or_init(|| dzx_schemas::table(game, "loading").unwrap_or_default())
    }
}

/// The rooms that a chunk lists, each at the entry that lists it.
fn listed_rooms(table: Spot<'_>) -> impl Iterator<Item = (Spot<'_>, i64)> {
    let rooms = table.file.referrals("room").map(|(spot, room)| (spot, room.number));
    rooms.filter(move |(spot, _)| spot.chunk_index == table.chunk_index)
}

/// Each entry of the chunk, with the rooms that it loads.
pub(super) fn room_lists<'a>(file: &'a File, magic: &str) -> Vec<(Spot<'a>, BTreeSet<i64>)> {
    let Some(table) = file.chunk(&[magic]) else { return Vec::new() };
    let mut lists: Vec<_> = table.entries().map(|(spot, _)| (spot, BTreeSet::new())).collect();
    for (spot, room) in listed_rooms(table) {
        lists[spot.index.unwrap_or(0)].1.insert(room);
    }
    lists
}

/// The rooms that some entry of the chunk loads together with `room`, and `room` itself.
pub(super) fn rooms_loaded_with(stage_file: &File, magic: &str, room: i64) -> BTreeSet<i64> {
    let lists = room_lists(stage_file, magic).into_iter().filter(|list| list.1.contains(&room));
    lists.flat_map(|list| list.1).chain([room]).collect()
}

/// Whether the stage file lists rooms to load, and `room` is in none of the lists.
pub(super) fn is_unlisted(stage: &StageFiles, room: i64) -> bool {
    let table = stage.stage_file.and_then(|it| it.chunk(&[&Loading::of(stage.game).room_lists]));
    let mut listed = table.into_iter().flat_map(listed_rooms).peekable();
    listed.peek().is_some() && listed.all(|it| it.1 != room)
}

/// The files that can be loaded while `file` is, itself included.
pub(super) fn files_loaded_with<'a>(stage: &StageFiles<'a>, file: &'a File) -> Vec<&'a File> {
    let loading = Loading::of(stage.game);
    if file.is(Kind::Stage) || loading.loads_all_rooms {
        return stage.files.clone();
    }
    let known = stage.stage_file.zip(file.room());
    let rooms = known.into_iter().flat_map(|it| rooms_loaded_with(it.0, &loading.room_lists, it.1));
    let others = rooms.filter_map(|room| stage.room(room)).chain(stage.stage_file);
    std::iter::once(file).chain(others.filter(|other| !std::ptr::eq(*other, file))).collect()
}
