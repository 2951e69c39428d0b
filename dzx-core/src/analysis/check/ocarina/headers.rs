//! What the commands of a scene and its rooms must agree on.

use std::collections::HashMap;

use super::{Checker, SceneCheck, Site};
use crate::{
    analysis::ocarina::{
        engine::ENGINE,
        scene::{Part, Row, Scene},
    },
    formats::{
        binary,
        layout::room_list::{self, is_room_list},
    },
    model::layout::Body,
};

pub fn headers<'a>(checker: &mut Checker<'a>, check: &SceneCheck, scene: &'a Scene<'a>) {
    scene.parts().for_each(|part| commands(checker, check, part));
    for layer in scene.layers() {
        scene.parts().for_each(|part| header(checker, check, scene, part, layer));
    }
}

/// The checks that no layer bears on.
fn commands<'a>(checker: &mut Checker<'a>, check: &SceneCheck, part: &'a Part<'a>) {
    if *check == SceneCheck::ListsApart {
        for binary::Overrun { chunk, index, into } in binary::overruns(part.layout, &part.bytes) {
            let own = &part.layout.chunks()[chunk];
            let (magic, count) = (own.magic(), own.entries().count());
            let message = format!("the count of {magic} is {count}, which runs into {into}");
            checker.report(check, Site(part.location, Some(chunk), Some(index)), "", message);
        }
    }
    for (index, chunk) in part.layout.chunks().iter().enumerate() {
        let message = match check {
            SceneCheck::ListsRead { code: (magic, field), below } if chunk.magic() == **magic => {
                let takes_list = |&code: &i64| {
                    let mut known = part.layout.schema().chunks().flat_map(|it| &it.about.command);
                    code < *below && known.any(|it| i64::from(it.0) == code)
                };
                let code = chunk.entries().next().and_then(|it| it.number_named(field));
                code.filter(takes_list).map(|code| {
                    format!("the list of command {code:#04X} is not where the command says")
                })
            }
            SceneCheck::LayerSlots { least } if matches!(chunk.body, Body::Layers(_)) => {
                let layer = part.lists.get(index).map_or(0, |list| list.len() / 4) + 1;
                (layer <= *least).then(|| {
                    format!(
                        "it has no slot for layer {layer}, so the game takes what follows for one"
                    )
                })
            }
            _ => None,
        };
        if let Some(message) = message {
            checker.report(check, Site(part.location, Some(index), None), "", message);
        }
    }
}

fn header<'a>(
    checker: &mut Checker<'a>,
    check: &SceneCheck,
    scene: &'a Scene<'a>,
    part: &'a Part<'a>,
    layer: u8,
) {
    let at = |magic: &str| Site::command(part, layer, magic);
    match check {
        SceneCheck::Needs { kind, chunks } if part.layout.kind() == Some(*kind) => {
            for magic in chunks.iter().filter(|magic| part.rows(layer, magic).is_empty()) {
                let message = match part.header_for(layer) {
                    Some(own) => format!("the header of layer {own} has no entry of {magic}"),
                    None => format!("the main header has no entry of {magic}"),
                };
                checker.report(check, at(magic), &message.clone(), message);
            }
        }
        SceneCheck::Precedes { first, then } => {
            let turn = |magic: &str| part.commands(layer).position(|it| it.1.magic() == magic);
            if turn(first).zip(turn(then)).is_some_and(|(first, then)| then < first) {
                let message = format!("it comes before {first}, which it reads");
                checker.report(check, at(then), "", message);
            }
        }
        SceneCheck::Indexes { role, from, into } => {
            let Some(main) = &scene.main else {
                let what = "paths, transitions and the second keep: the scene's file is not here";
                checker.skip(part, what);
                return;
            };
            let list = (&**into, main.rows(layer, into).len());
            for row in from.iter().flat_map(|magic| part.rows(layer, magic)) {
                indexes(checker, check, row, role, list);
            }
        }
        SceneCheck::Actors { most } => {
            let count = scene.placed(part, layer).len() + 1;
            if count > *most {
                let message = format!(
                    "with Link and the transitions, {count} actors start at once; the most is {most}"
                );
                checker.report(check, at(&ENGINE.chunks.actors), "", message);
            }
        }
        SceneCheck::SurfaceExits { collision, into } => {
            let Some(address) = part.setting(layer, collision) else { return };
            let held = part.rows(layer, into).len();
            match binary::highest_exit(&part.bytes, address as u32) {
                Some(used) if used > held => {
                    let message =
                        format!("the collision uses exit {}, and {into} has {held}", used - 1);
                    checker.report(check, at(&collision.0), "", message);
                }
                Some(_) => {}
                None => _ = checker.skip(part, "the exits that collision uses: it cannot be read"),
            }
        }
        SceneCheck::RoomSizes => {
            let lists = part.commands(layer).filter(|it| is_room_list(part.layout.schema(), it.1));
            for row in lists.last().into_iter().flat_map(|list| part.rows_of(list)) {
                room_size(checker, scene, row);
            }
        }
        _ => {}
    }
}

fn indexes<'a>(
    checker: &mut Checker<'a>,
    check: &SceneCheck,
    row: Row<'a>,
    role: &str,
    (into, held): (&str, usize),
) {
    let (record, actor) = (row.entry.record(), row.actor());
    if record.places_actors() && actor.is_none() {
        return;
    }
    let referrals = row.entry.references().filter(|it| it.reference.role.name == role);
    for referral in referrals.filter(|it| it.number >= held as i64 && !it.reference.about.optional)
    {
        let (field, number) = (referral.field.name(), referral.number);
        // Custom code under a retail id gives the parameters other meanings.
        let is_retail = || actor.and_then(|id| checker.assets.actor(id)?.code).is_some();
        if record.field(field).is_some() || is_retail() {
            let message = format!("`{field}` is {number}, and {into} has {held}");
            checker.report(check, row, field, message);
        }
    }
}

fn room_size<'a>(checker: &mut Checker<'a>, scene: &'a Scene<'a>, row: Row<'a>) {
    let is_it = |room: &&Part| room.room.map(usize::from) == Some(row.index);
    let Some(room) = scene.rooms.iter().find(is_it) else {
        checker.skip(row.part, "the objects and actors of some rooms: their files are not here");
        return;
    };
    let (range, size) = (room_list::range(row.entry), room.bytes.len());
    let is_filled_in = scene.id.is_some_and(|id| checker.assets.is_built_by_z64rom(id));
    // Packing or saving mends the list for a room that has grown since it was dumped or read.
    let mut sizes = room.layout.notes.size.map(|size| size as usize).into_iter().chain([size]);
    if range.start > 0 && !is_filled_in && !sizes.any(|size| room_list::fits(&range, size)) {
        let (room, listed) = (row.index, range.len());
        let message = format!("it gives room {room} {listed:#X} bytes, and the file has {size:#X}");
        checker.report(&SceneCheck::RoomSizes, row, "", message);
    }
}

/// Follows each exit to its spawn, where the scene that it leads to is among `all`.
pub fn exits<'a>(
    checker: &mut Checker<'a>,
    check: &SceneCheck,
    scene: &'a Scene<'a>,
    all: &'a [Scene<'a>],
    entrances: &HashMap<u32, (u8, u8)>,
) {
    let SceneCheck::Entrances { exits, spawns, below, direct } = check else { return };
    for exit in scene.layers().into_iter().flat_map(|layer| scene.rows(layer, exits)) {
        let byte = |field| exit.entry.number_named(field).map(|number| number as u8);
        let destination = match exit.entry.referral("entrance").map(|it| it.number) {
            Some(entrance) if entrance >= *below => continue,
            Some(entrance) => entrances.get(&(entrance as u32)).copied(),
            None => byte(&direct.0).zip(byte(&direct.1)),
        };
        let target = destination
            .and_then(|(id, _)| all.iter().find(|it| it.id == Some(id) && it.main.is_some()));
        let Some(((id, spawn), target)) = destination.zip(target) else {
            checker.skip(exit.part, "where some exits lead: those scenes are not here");
            continue;
        };
        let counts = target.layers().into_iter().map(|layer| target.rows(layer, spawns).len());
        let most = counts.max().unwrap_or(0);
        if usize::from(spawn) >= most {
            let message = format!("it leads to spawn {spawn} of scene {id:#04X}, which has {most}");
            checker.report(check, exit, "", message);
        }
    }
}
