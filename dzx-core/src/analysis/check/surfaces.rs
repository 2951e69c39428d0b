//! The checks that need a room's collision.

use super::{
    catalog::{Lacking, TriangleFault},
    context::RoomState,
    file::{File, Spot, named_rooms},
    loading::{room_lists, rooms_loaded_with},
    references::describe_miss,
    run::{NO_OTHER_FILE, Run},
    select::Select,
};
use crate::{
    Kind,
    diagnostic::words::counted,
    formats::collision::{STEP_HEIGHT, Triangle, Use},
    model::layout::Entry,
};

const NO_COLLISION: &str = "what depends on collision, such as the exits that floors use and the floor under a spawn point: there is none beside the layout";

/// What the file's collision refers to, if that is known. If a room has none, that is recorded.
pub fn require_surface_uses<'a>(run: &mut Run<'a>) -> Option<&'a [Use]> {
    let file = run.file;
    if file.is(Kind::Room) && file.siblings.collision.is_absent() && file.siblings.archive.is_none()
    {
        run.skip(NO_COLLISION);
    }
    file.surface_uses()
}

pub fn collision_reads(run: &mut Run) {
    if let Err(problem) = run.file.siblings.collision.parts() {
        run.report(run.file.whole(), problem);
    }
}

pub fn triangles(run: &mut Run, fault: TriangleFault) {
    run.once_for(run.file.whole(), |run| report_triangles(run, fault));
}

fn report_triangles(run: &mut Run, fault: TriangleFault) {
    let (file, room) = (run.file, run.file.location.room().map(u16::from));
    for part in file.siblings.collision.parts().unwrap_or_default() {
        let (layout, collision) = (&*part.layout, &part.collision);
        let some = |found: Vec<Triangle>, what: &str| {
            let [x, y, z] = found.first()?.centroid();
            let count = counted(found.len(), "triangle");
            Some(format!("{what} {count} of the collision, as at ({x:.0}, {y:.0}, {z:.0})"))
        };
        let message = match fault {
            TriangleFault::Lost => some(collision.lost_triangles(layout), "the game never finds"),
            TriangleFault::OtherRoom => room.filter(|_| file.is(Kind::Room)).and_then(|room| {
                let is_astray =
                    |it: &Triangle| it.room() != Some(room) && it.faces_up() && it.is_solid();
                some(
                    collision.triangles().filter(is_astray).collect(),
                    &format!("room {room} is not the room of"),
                )
            }),
            TriangleFault::Misaligned => {
                let odd = layout.chunks().iter().find(|chunk| chunk.notes.align == Some(1));
                odd.map(|chunk| format!("{} of the collision is not aligned", chunk.name()))
            }
            TriangleFault::MoreThan(most) => {
                let count = collision.triangles().len();
                (layout.kind() == Some(Kind::Kcl) && count > most)
                    .then(|| format!("the collision has {count} triangles, and {most} fit"))
            }
        };
        if let Some(message) = message {
            run.report(file.whole(), message);
        }
    }
}

pub fn surfaces_resolve(run: &mut Run, roles: &[String], lacking: Lacking) {
    let (file, resolver) = (run.file, &run.stage.resolver);
    let uses = require_surface_uses(run).unwrap_or_default();
    for used in uses.iter().filter(|used| roles.contains(&used.role.name)) {
        let role = used.role;
        let holder = match (used.room, file.location.room()) {
            _ if used.in_stage => resolver.stage_file(),
            (Some(room), Some(own)) if room != u16::from(own) => {
                room.try_into().ok().and_then(|room| resolver.room_file(room))
            }
            _ => run.stage.index_of(file),
        };
        let resolution = resolver.look_up(role, used.number, holder, None);
        if holder.is_none() {
            run.skip(NO_OTHER_FILE);
        } else if let Some(lack) = describe_miss(run, role, resolution, lacking) {
            report_use(run, used, format!("{used}, but {lack}"));
        }
    }
}

pub fn surfaces_stay_loaded(run: &mut Run, lists: &str) {
    let Some((uses, room)) = require_surface_uses(run).zip(run.file.room()) else { return };
    let Some(stage_file) = run.require_stage_file() else { return };
    let all = room_lists(stage_file, lists);
    for used in uses.iter().filter(|used| used.role.name == "room_list") {
        if all.get(used.number as usize).is_some_and(|(_, rooms)| !rooms.contains(&room)) {
            let message = format!("{used}, and that entry of {lists} does not list room {room}");
            report_use(run, used, message);
        }
    }
}

fn report_use(run: &mut Run, used: &Use, message: String) {
    let finding = run.report(run.file.whole(), message);
    finding.detail = format!("{} {}", used.field, used.number);
    finding.surface = Some((used.field, used.number));
}

pub fn grounded(run: &mut Run, of: &Select, lists: &str) {
    for (spot, entry) in of.entries(run.file) {
        run.once_for(spot, |run| require_floor(run, spot, entry, lists));
    }
}

fn require_floor(run: &mut Run, spot: Spot, entry: Entry, lists: &str) {
    let (stage, file) = (run.stage, run.file);
    let Some([x, y, z]) = entry.position() else { return };
    let has_floor =
        |room: &File| room.collision().any(|it| it.floor_under([x, y + STEP_HEIGHT, z]).is_some());
    if has_floor(file) {
        return;
    }
    let own = file.room().or_else(|| named_rooms(entry).next());
    let rooms = stage.stage_file.zip(own).map(|it| rooms_loaded_with(it.0, lists, it.1));
    let rooms = rooms.unwrap_or_default();
    let is_known = |&room: &i64| match run.context.room(stage, room) {
        RoomState::Loaded(room) => room.surface_uses().is_some(),
        other => matches!(other, RoomState::Missing),
    };
    if rooms.iter().filter_map(|&room| stage.room(room)).any(has_floor) {
        return;
    }
    let message = if !rooms.is_empty() && rooms.iter().all(is_known) {
        format!("there is no floor under ({x}, {y}, {z})")
    } else if file.collision().next().is_some() {
        format!(
            "this room has no floor under ({x}, {y}, {z}); the rooms that load with it could not be searched"
        )
    } else {
        return run.skip(NO_COLLISION);
    };
    run.report(spot, message).field = Some("pos");
}
