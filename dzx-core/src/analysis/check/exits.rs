//! Where exits lead, and the spawn points that they need.

use std::{collections::BTreeSet, f32::consts::TAU};

use super::{
    catalog::ExitFault,
    context::{RoomState, StageFiles},
    events,
    file::{Exit, File, Spot, named_rooms},
    finding::Reachability,
    loading::files_loaded_with,
    reachability::NamedExits,
    run::Run,
    select::Select,
    surfaces::require_surface_uses,
};
use crate::{
    Kind,
    diagnostic::{suggest, words::join},
    model::{
        layout::Entry,
        schema::{Reach, Target},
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
    fn of(run: &Run) -> Self {
        let hiding = &run.stage.rules.references.hiding;
        match run.file.layout.schema().role("spawn").map(|role| &role.target) {
            Some(target) if target.chunks().iter().any(|it| hiding.contains(it)) => {
                Self::StageElseRoom
            }
            Some(Target::Id { file: Reach::Own, .. }) => Self::RoomAlone,
            _ => Self::RoomOrStage,
        }
    }
}

fn has_spawn(file: &File, id: i64) -> bool {
    file.spawn_ids().is_some_and(|ids| ids.contains(&id))
}

pub fn exits(run: &mut Run, fault: ExitFault) {
    let search = SpawnSearch::of(run);
    for (spot, exit @ Exit { room, spawn, .. }) in run.file.exits() {
        let is_in_stage_file = |stage: &StageFiles| {
            search != SpawnSearch::RoomAlone
                && stage.stage_file.is_some_and(|it| has_spawn(it, spawn.number))
        };
        let (field, message) = match (fault, run.context.stage(run.stage, &exit.stage)) {
            (ExitFault::Stage, None) => (exit.stage_field, missing_stage(run, spot, exit)),
            // The stage file's spawn point chooses the room.
            (_, Some(stage)) if is_in_stage_file(stage) => continue,
            (ExitFault::Room, Some(stage)) => (room.field, missing_room(run, exit, stage)),
            (ExitFault::Spawn, Some(stage)) => {
                (spawn.field, missing_spawn(run, exit, stage, search))
            }
            _ => continue,
        };
        let Some(message) = message else { continue };
        let event = spot.entry().filter(|_| !exit.items.is_empty());
        let is_doubtful = event.is_some_and(|event| !events::is_named(run.stage, event));
        let keys = event.and_then(|event| event.key_path(&exit.items)).map(|keys| keys + ": ");
        let finding = run.report(spot.field(field), keys.unwrap_or_default() + &message);
        finding.items.clone_from(&exit.items);
        if is_doubtful {
            finding.reach = Reachability::Doubtful;
        }
        finding.detail = format!("{} {} {}", exit.stage, room.number, spawn.number);
        // With no room either, it is a placeholder that keeps the indexes of later exits.
        finding.harmless_if(room.number == 0xFF && search == SpawnSearch::RoomAlone);
    }
}

fn missing_stage(run: &mut Run, spot: Spot, exit: &Exit) -> Option<String> {
    let (coverage, schema) = (run.context.coverage, run.file.layout.schema());
    let (name, retail) =
        (spot.entry()?.item(&exit.items)?.value(exit.stage_field), schema.stage(&exit.stage));
    let is_held = |name: &&str| coverage.rooms.contains_key(&name.to_lowercase());
    let retail_names = schema.stages().iter().map(|stage| &*stage.name);
    // A dump has no trace of a stage without layouts, such as the file menu.
    let may_exist = |slot: Option<u8>| {
        !coverage.is_whole_game || run.file.siblings.archive.is_none() && slot.is_none()
    };
    if is_held(&&*exit.stage) || retail.is_some_and(|it| may_exist(it.save_slot)) {
        run.skip("exits to other stages: those are not in the source");
        return None;
    } else if !coverage.is_whole_game {
        let help = suggest::tail(&suggest::hint(&exit.stage, retail_names));
        run.skip(&format!(
            "exits to {name}: neither the source nor the retail game has such a stage{help}"
        ));
        return None;
    }
    // After an edit, few of the game's stages have been read.
    let read = run.context.stages.iter().filter_map(|stage| stage.name);
    let help =
        suggest::hint(&exit.stage, BTreeSet::from_iter(read.chain(retail_names.filter(is_held))));
    Some(format!("the game has no stage {name}{}", suggest::tail(&help)))
}

fn missing_room(run: &mut Run, exit: &Exit, stage: &StageFiles) -> Option<String> {
    match run.context.room(stage, exit.room.number) {
        RoomState::Loaded(_) | RoomState::Bare => None,
        RoomState::Missing | RoomState::NoLayout => {
            Some(format!("{} has no room {}", exit.stage, exit.room.number))
        }
        RoomState::Unknown => {
            run.skip("exits to other rooms: those are not in the source");
            None
        }
    }
}

fn missing_spawn(
    run: &mut Run,
    exit: &Exit,
    stage: &StageFiles,
    search: SpawnSearch,
) -> Option<String> {
    let (id, number) = (exit.spawn.number, exit.room.number);
    let is_in_room = stage.room(number).is_some_and(|room| has_spawn(room, id));
    let hides_rooms =
        |file: &&File| search == SpawnSearch::StageElseRoom && file.spawns().is_some();
    if is_in_room && search != SpawnSearch::StageElseRoom {
        return None;
    } else if let Some(stage_file) = stage.stage_file.filter(hides_rooms) {
        let mut message = format!("{} has no spawn id {id}", stage_file.name());
        if is_in_room {
            message +=
                &format!("; room {number} has it, but the stage's spawn points hide the rooms'");
        }
        return Some(message);
    } else if stage.stage_file.is_none() && search != SpawnSearch::RoomAlone {
        run.skip(
            "the spawn ids of exits: the stage file of their destination is not in the source",
        );
        return None;
    }
    match run.context.room(stage, number) {
        RoomState::Loaded(room) if !is_in_room => {
            let known = match room.spawn_ids().filter(|ids| !ids.is_empty()) {
                None => ", nor any other".to_owned(),
                Some(ids) if ids.len() < MOST_IDS => format!(" (ids there: {})", join(ids, ", ")),
                Some(_) => String::new(),
            };
            Some(format!("{} has no spawn id {id}{known}", room.name()))
        }
        RoomState::Bare => {
            Some(format!("{} room {number} has no layout, and so no spawn id {id}", exit.stage))
        }
        _ => None,
    }
}

pub fn hidden_spawns(run: &mut Run) {
    let Some(own) = run.file.spawns().filter(|_| run.file.is(Kind::Room)) else { return };
    let Some(shown) = run.require_stage_file().and_then(File::spawn_ids) else { return };
    for (spot, id) in own.filter(|(_, id)| !shown.contains(id)) {
        let message = format!("the stage file has spawn points, and none with id {id}");
        run.report(spot, message).detail = id.to_string();
    }
}

pub fn used_exits(run: &mut Run) {
    let file = run.file;
    let Some(table) = file.exit_table().filter(|_| file.is(Kind::Room)) else { return };
    if require_surface_uses(run).is_none() {
        return;
    }
    let (named, count) = (NamedExits::of(run.stage, file), table.entries().count());
    let unused: Vec<_> = (0..count).filter(|&index| !named.may_name(index)).collect();
    // Code and moving floors take many of a retail stage's exits by number, above all the first.
    // There, only one that was appended to a table in full use stands out.
    let is_retail = run.stage.name.is_some_and(|name| file.layout.schema().stage(name).is_some());
    let is_appended = count > 1 && unused == [count - 1];
    for index in unused {
        let message = "no floor of the room and no known field of an actor names this exit";
        run.report(table.at(index), message).harmless_if(is_retail && !is_appended);
    }
}

pub fn layers_exist(run: &mut Run, of: &Select, name: &str, or_named_by: &[String]) {
    let about = run.file.layout.schema().about();
    let is_optional = |&layer: &u8| layer < about.layers && Some(layer) != about.lasting_layer;
    for (spot, entry, field) in of.fields(run.file, name) {
        let layer = entry.number(field).and_then(|layer| u8::try_from(layer).ok());
        let Some(layer) = layer.filter(is_optional) else { continue };
        let exit = run.file.exits().find(|it| it.0.is_same_entry(spot)).map(|it| it.1);
        let stage = exit.map_or(Some(run.stage), |exit| run.context.stage(run.stage, &exit.stage));
        let Some(stage) = stage.filter(|it| it.stage_file.is_some() && !it.rooms.is_empty()) else {
            run.skip("the layers of other stages: those are not in the source");
            continue;
        };
        let mut chunks = stage.files.iter().flat_map(|file| file.layout.chunks());
        let names_it = |(.., entry): (_, _, Entry)| {
            or_named_by.iter().any(|it| entry.number_named(it) == Some(layer.into()))
        };
        if !chunks.any(|chunk| chunk.layer() == Some(layer))
            && !stage.stage_file.is_some_and(|file| file.layout.entries().any(names_it))
        {
            let (state, stage) = (spot.field_is(layer.into()), stage.name.unwrap_or("it"));
            let message = format!("{state}, and no file of {stage} has that layer");
            // A stage picks an empty layer on purpose, to show layer 0 alone.
            run.report(spot, message).harmless_if(exit.is_none());
        }
    }
}

pub fn off_warps(run: &mut Run, of: &Select) {
    let (file, spawns) = (run.file, of.entries(run.file));
    if spawns.is_empty() || run.stage.files.iter().all(|file| warps_in(file).next().is_none()) {
        return;
    }
    let warps: Vec<_> = files_loaded_with(run.stage, file).into_iter().flat_map(warps_in).collect();
    for (spot, spawn) in spawns {
        // Rooms that never load together may overlap.
        let room = named_rooms(spawn).next().filter(|_| file.is(Kind::Stage));
        let holds_spawn = |&&(at, warp): &&(Spot, Entry)| {
            at.loads_with(spot)
                && room.zip(at.file.room()).is_none_or(|(own, other)| own == other)
                && covers(warp, spawn) == Some(true)
        };
        if let Some((warp, _)) = warps.iter().find(holds_spawn) {
            run.report(spot, format!("it lies in the warp {}", warp.seen_from(file)));
        }
    }
}

fn warps_in(file: &File) -> impl Iterator<Item = (Spot<'_>, Entry<'_>)> {
    file.actors(|class| class.warp.is_some())
}

/// Whether a spawn point lies in the cylinder or box of a warp.
fn covers(warp: Entry, spawn: Entry) -> Option<bool> {
    let area = warp.class()?.warp.as_ref().filter(|it| warp.meets(&it.when, &it.actors))?;
    // A scale that is a whole number counts tenths.
    let scale = |name| match warp.find(name).filter(|_| area.scaled) {
        Some(part) if part.is_whole_number() => Some(warp.number(part)? as f32 / 10.0),
        Some(part) => Some(warp.value(part).as_f64()? as f32),
        None => Some(1.0),
    };
    let (point, middle) = (spawn.position()?, warp.position()?);
    let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - middle[axis]);
    let width = area.radius * scale("scale.x")?;
    let height = area.height.unwrap_or(f32::INFINITY) * scale("scale.y")?;
    if !area.square {
        return Some(x.hypot(z) < width && y.abs() < height);
    }
    let (sin, cos) = (warp.number_named("rot.y")? as f32 * TAU / 65536.0).sin_cos();
    let (across, along) = (x * cos - z * sin, x * sin + z * cos);
    let depth = area.radius * scale("scale.z")?;
    Some(across.abs() < width && along.abs() < depth && (0.0..height).contains(&y))
}
