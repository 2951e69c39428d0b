//! Where exits lead, and the spawn points that they need.

use std::{collections::BTreeSet, f32::consts::TAU};

use super::{
    catalog::ExitFault,
    context::{Room, Stage},
    file::{Exit, File, Spot},
    finding::Reachability,
    loading::files_loaded_with,
    reach::NamedExits,
    run::{NO_OTHER_FILE, Run},
    select::Select,
    surfaces::named_by,
    values::{fields, states},
};
use crate::{
    Kind,
    analysis::references::ReferenceRules,
    diagnostic::suggest,
    model::{
        layout::Entry,
        schema::{GameSchema, Reach, Target},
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
    fn of(schema: &GameSchema, rules: &ReferenceRules) -> Self {
        match schema.role("spawn").map(|role| &role.target) {
            Some(target) if target.chunks().iter().any(|it| rules.hiding.contains(it)) => {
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

pub fn exits<'a>(run: &mut Run<'_, 'a>, file: &'a File, fault: ExitFault) {
    let Some(rules) = run.context.reference_rules.get(&run.stage.game) else { return };
    let search = SpawnSearch::of(file.layout.schema(), rules);
    for exit in file.exits() {
        let stage = run.context.stage(run.stage, exit.stage);
        let message = match (fault, stage) {
            (ExitFault::Stage, None) => missing_stage(run, &exit).map(|it| (exit.stage_field, it)),
            (ExitFault::Room, Some(stage)) => {
                missing_room(run, &exit, stage, search).map(|it| (exit.room.field, it))
            }
            (ExitFault::Spawn, Some(stage)) => {
                missing_spawn(run, &exit, stage, search).map(|it| (exit.spawn.field, it))
            }
            _ => None,
        };
        if let Some((field, message)) = message {
            let finding = run.report(exit.spot.field(field), message);
            finding.detail = format!("{} {} {}", exit.stage, exit.room.number, exit.spawn.number);
            // With no room either, it is a placeholder that keeps the indexes of later exits.
            if exit.room.number == 0xFF && search == SpawnSearch::RoomAlone {
                finding.reach = Reachability::Harmless;
            }
        }
    }
}

fn missing_stage(run: &mut Run, exit: &Exit) -> Option<String> {
    let extent = run.context.extent;
    let (file, name) = (exit.spot.file, exit.entry.value(exit.stage_field));
    // A dump has no trace of a stage without layouts, such as the file menu.
    let retail = file.layout.schema().stage(exit.stage);
    let is_held = extent.rooms.contains_key(&exit.stage.to_lowercase())
        || file.siblings.archive.is_none() && retail.is_some_and(|it| it.save_slot.is_none());
    if is_held || !extent.is_whole_game {
        if is_held || retail.is_some() {
            run.skip(file, "exits to other stages: those are not in the source");
        } else {
            let names = file.layout.schema().stages().iter().map(|stage| &stage.name);
            let help = suggest::tail(&suggest::hint(exit.stage, names));
            run.skip(
                file,
                &format!(
                    "exits to {name}: neither the source nor the retail game has such a stage{help}"
                ),
            );
        }
        return None;
    }
    // After an edit, few of the game's stages have been read.
    let read = run.context.stages().iter().filter_map(|stage| stage.name);
    let retail = file.layout.schema().stages().iter().map(|stage| &*stage.name);
    let held = retail.filter(|name| extent.rooms.contains_key(&name.to_lowercase()));
    let help = suggest::hint(exit.stage, read.chain(held).collect::<BTreeSet<_>>());
    Some(format!("the game has no stage {name}{}", suggest::tail(&help)))
}

fn missing_room<'a>(
    run: &mut Run<'_, 'a>,
    exit: &Exit,
    stage: &Stage<'a>,
    search: SpawnSearch,
) -> Option<String> {
    if stage_has_it(exit, stage, search) {
        return None;
    }
    match run.context.room(stage, exit.room.number) {
        Room::Loaded(_) | Room::Bare => None,
        Room::Missing | Room::NoLayout => {
            Some(format!("{} has no room {}", exit.stage, exit.room.number))
        }
        Room::Unknown => {
            run.skip(exit.spot.file, "exits to other rooms: those are not in the source");
            None
        }
    }
}

fn missing_spawn<'a>(
    run: &mut Run<'_, 'a>,
    exit: &Exit,
    stage: &Stage<'a>,
    search: SpawnSearch,
) -> Option<String> {
    let (id, room) = (exit.spawn.number, run.context.room(stage, exit.room.number));
    let is_in_room = matches!(room, Room::Loaded(room) if has_spawn(room, id));
    if stage_has_it(exit, stage, search) || is_in_room && search != SpawnSearch::StageElseRoom {
        return None;
    }
    match stage.main() {
        Some(main) if search == SpawnSearch::StageElseRoom && main.spawns().is_some() => {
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
            run.skip(
                exit.spot.file,
                "the spawn ids of exits: the stage file of their destination is not in the source",
            );
            return None;
        }
        _ => {}
    }
    match room {
        Room::Loaded(_) if is_in_room => None,
        Room::Loaded(room) => {
            let ids: Vec<_> =
                room.spawn_ids().into_iter().flatten().take(MOST_IDS).map(i64::to_string).collect();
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

pub fn hidden_spawns<'a>(run: &mut Run<'_, 'a>, file: &'a File) {
    let Some(own) = file.spawns().filter(|_| file.is(Kind::Room)) else { return };
    let Some(main) = run.stage.main() else { return run.skip(file, NO_OTHER_FILE) };
    let Some(shown) = main.spawn_ids() else { return };
    for (spot, id) in own.filter(|spawn| !shown.contains(&spawn.1)) {
        run.report(spot, format!("the stage file has spawn points, and none with id {id}"))
            .detail = id.to_string();
    }
}

/// Whether the stage file provides the spawn point, and so chooses the room.
fn stage_has_it(exit: &Exit, stage: &Stage, search: SpawnSearch) -> bool {
    search != SpawnSearch::RoomAlone
        && stage.main().is_some_and(|main| has_spawn(main, exit.spawn.number))
}

pub fn used_exits<'a>(run: &mut Run<'_, 'a>, file: &'a File) {
    let Some((place, chunk)) = file.exit_table().filter(|_| file.is(Kind::Room)) else { return };
    if named_by(run, file).is_none() {
        return;
    }
    let (named, count) = (NamedExits::of(run.stage, file), chunk.entries().count());
    let unused: Vec<_> = (0..count).filter(|&index| !named.may_name(index)).collect();
    // Code and moving floors take many of a retail stage's exits by number, above all the first.
    // There, only one that was appended to a table in full use stands out.
    let is_retail = run.stage.name.is_some_and(|name| file.layout.schema().stage(name).is_some());
    let is_appended = count > 1 && unused == [count - 1];
    for index in unused {
        let message = "no floor of the room and no known field of an actor names this exit";
        let finding = run.report(file.at(place, index), message);
        if is_retail && !is_appended {
            finding.reach = Reachability::Harmless;
        }
    }
}

/// Checks that a layer which an exit or the stage file picks has something on it.
pub fn layers_exist(run: &mut Run, file: &File, of: &Select, name: &str, or_named_by: &[String]) {
    let about = file.layout.schema().about();
    for (spot, entry, field) in fields(file, of, name) {
        let layer = entry.number(field).and_then(|layer| u8::try_from(layer).ok());
        let Some(layer) = layer.filter(|&it| it < about.layers && Some(it) != about.lasting_layer)
        else {
            continue;
        };
        let exit =
            file.exits().find(|it| (it.spot.place, it.spot.index) == (spot.place, spot.index));
        let stage =
            exit.as_ref().map_or(Some(run.stage), |exit| run.context.stage(run.stage, exit.stage));
        let Some(stage) = stage.filter(|it| it.main().is_some() && !it.rooms().is_empty()) else {
            run.skip(file, "the layers of other stages: those are not in the source");
            continue;
        };
        let mut chunks = stage.files.iter().flat_map(|file| file.layout.chunks());
        let names_it = |(.., entry): (_, _, Entry)| {
            or_named_by.iter().any(|it| entry.number_named(it) == Some(layer.into()))
        };
        if !chunks.any(|chunk| chunk.layer() == Some(layer))
            && !stage.main().is_some_and(|main| main.layout.entries().any(names_it))
        {
            let (states, stage) = (states(spot, field, layer.into()), stage.name.unwrap_or("it"));
            let finding =
                run.report(spot, format!("{states}, and no file of {stage} has that layer"));
            // A stage picks an empty layer on purpose, to show layer 0 alone.
            finding.reach =
                if exit.is_some() { Reachability::Open } else { Reachability::Harmless };
        }
    }
}

/// Checks that no selected spawn point lies in the area of a warp.
pub fn off_warps<'a>(run: &mut Run<'_, 'a>, file: &'a File, of: &Select) {
    let has_warp = |file: &&File| file.actors.iter().any(|actor| actor.2.warp.is_some());
    let spawns = of.entries(file);
    if spawns.is_empty() || !run.stage.files.iter().any(has_warp) {
        return;
    }
    let files = files_loaded_with(run.stage, file).into_iter();
    let warps = files.flat_map(|file| {
        file.actors.iter().filter(|it| it.2.warp.is_some()).map(|it| file.at(it.0, it.1))
    });
    let warps: Vec<_> = warps.collect();
    for (spot, spawn) in spawns {
        // Rooms that never load together may overlap.
        let room = spawn.referral("room").map(|it| it.number).filter(|_| file.is(Kind::Stage));
        let is_near = |warp: &Spot| {
            warp.loads_with(spot)
                && room.zip(warp.file.location.room()).is_none_or(|it| it.0 == i64::from(it.1))
        };
        let covers = |warp: &Spot| spawn.position().and_then(|it| covers(*warp, it)) == Some(true);
        if let Some(warp) = warps.iter().find(|warp| is_near(warp) && covers(warp)) {
            run.report(spot, format!("it lies in the warp {}", warp.seen_from(file)));
        }
    }
}

fn covers(warp: Spot, [x, y, z]: [f32; 3]) -> Option<bool> {
    let entry = warp.entry()?;
    let area = entry.class()?.warp.as_ref().filter(|it| entry.meets(&it.when, &it.actors))?;
    // A scale that is a whole number counts tenths.
    let scale = |name| match entry.find(name).filter(|_| area.scaled) {
        Some(part) if part.is_whole_number() => Some(entry.number(part)? as f32 / 10.0),
        Some(part) => Some(entry.value(part).as_f64()? as f32),
        None => Some(1.0),
    };
    let [own_x, own_y, own_z] = entry.position()?;
    let (x, y, z) = (x - own_x, y - own_y, z - own_z);
    let (width, height) =
        (area.radius * scale("scale.x")?, area.height.unwrap_or(f32::INFINITY) * scale("scale.y")?);
    if !area.square {
        return Some(x.hypot(z) < width && y.abs() < height);
    }
    let (sin, cos) = (entry.number_named("rot.y")? as f32 * TAU / 65536.0).sin_cos();
    let depth = area.radius * scale("scale.z")?;
    Some(
        (x * cos - z * sin).abs() < width
            && (x * sin + z * cos).abs() < depth
            && (0.0..height).contains(&y),
    )
}
