//! The checks that need a room's collision.

use super::{
    catalog::Lacking,
    context::Room,
    file::File,
    loading::{room_lists, rooms_loaded_with},
    references::lack,
    run::{NO_OTHER_FILE, Run},
    select::Select,
    surface_uses::SurfaceUse,
};
use crate::{Kind, formats::collision::STEP_HEIGHT};

const NO_COLLISION: &str = "what depends on collision, such as the exits that floors use and the floor under a spawn point: there is none beside the layout";

/// What a room's collision names, or `None` if that is not known.
pub fn named_by<'a>(run: &mut Run<'_, 'a>, file: &'a File) -> Option<&'a [SurfaceUse]> {
    if file.is(Kind::Room) && file.siblings.collision.is_none() && file.siblings.archive.is_none() {
        run.skip(file, NO_COLLISION);
    }
    file.surface_uses()
}

pub fn collision_reads(run: &mut Run, file: &File) {
    if let Some(Err(problem)) = &file.siblings.collision {
        run.report(file.whole(), problem);
    }
}

pub fn surfaces_resolve<'a>(
    run: &mut Run<'_, 'a>,
    file: &'a File,
    roles: &[String],
    lacking: Lacking,
) {
    let (stage, resolver) = (run.stage, run.resolver);
    for named in
        named_by(run, file).into_iter().flatten().filter(|named| roles.contains(&named.role))
    {
        let Some(role) = file.layout.schema().role(&named.role) else {
            continue;
        };
        let holder = match (named.room, file.location.room()) {
            (None, _) => resolver.stage_file(),
            (Some(room), Some(own)) if room != u16::from(own) => {
                room.try_into().ok().and_then(|room| resolver.room_file(room))
            }
            _ => stage.place_of(file),
        };
        if holder.is_none() {
            run.skip(file, NO_OTHER_FILE);
        } else if let Some(lack) =
            lack(run, file, role, resolver.look_up(role, named.number, holder, None), lacking)
        {
            let finding = run.report(file.whole(), format!("{}, but {lack}", named));
            finding.detail = format!("{} {}", named.field, named.number);
        }
    }
}

pub fn surfaces_stay_loaded<'a>(run: &mut Run<'_, 'a>, file: &'a File, lists: &str) {
    let Some((named, room)) = named_by(run, file).zip(file.location.room()) else { return };
    let Some(main) = run.stage.main() else { return run.skip(file, NO_OTHER_FILE) };
    let all = room_lists(main, lists);
    for named in named.iter().filter(|named| named.role == "room_list") {
        if all.get(named.number as usize).is_some_and(|list| !list.1.contains(&room.into())) {
            let message = format!("{}, and that entry of {lists} does not list room {room}", named);
            run.report(file.whole(), message).detail = named.number.to_string();
        }
    }
}

pub fn grounded<'a>(run: &mut Run<'_, 'a>, file: &'a File, of: &Select, lists: &str) {
    for (spot, entry) in of.entries(file) {
        let Some([x, y, z]) = entry.position() else { continue };
        let holds = |room: &File| {
            room.collision().is_some_and(|it| it.floor_under([x, y + STEP_HEIGHT, z]).is_some())
        };
        if holds(file) {
            continue;
        }
        let own =
            file.location.room().map(i64::from).or(entry.referral("room").map(|it| it.number));
        let numbers = run.stage.main().zip(own).map(|it| rooms_loaded_with(it.0, lists, it.1));
        let rooms: Vec<_> =
            numbers.into_iter().flatten().map(|it| run.context.room(run.stage, it)).collect();
        let is_known = |room: &Room| match room {
            Room::Loaded(room) => room.surface_uses().is_some(),
            Room::Missing => true,
            Room::Bare | Room::NoLayout | Room::Unknown => false,
        };
        if rooms.iter().any(|room| matches!(room, Room::Loaded(room) if holds(room))) {
            continue;
        } else if !rooms.is_empty() && rooms.iter().all(is_known) {
            run.report(spot, format!("there is no floor under ({x}, {y}, {z})"));
        } else if file.collision().is_some() {
            run.report(spot, format!("this room has no floor under ({x}, {y}, {z}); the rooms that load with it could not be searched"));
        } else {
            run.skip(file, NO_COLLISION);
        }
    }
}
