//! What the commands of a scene and its rooms must agree on.

use std::collections::HashMap;

use super::{At, Checker};
use crate::{
    Kind, binary,
    layout::Body,
    ocarina::{
        room_list,
        scene::{Part, Scene},
    },
};

/// A transition's index goes in the six bits above these.
const DOOR_PARAMS: i64 = 0x400;
const MAX_DOORS: usize = 64;
/// Link is one of them.
const MAX_ACTORS: usize = 201;
/// The layers after the main header that ordinary play uses.
const PLAYED_LAYERS: u16 = 3;
/// The game skips commands from this code up.
const UNKNOWN_CODES: i64 = 0x1A;

impl<'a> Checker<'a> {
    pub(super) fn headers(&mut self, scene: &'a Scene<'a>) {
        scene.parts().for_each(|part| self.commands(part));
        for layer in scene.layers() {
            scene.parts().for_each(|part| self.required(part, layer));
            scene.main.iter().for_each(|main| self.scene_lists(scene, main, layer));
            scene.rooms.iter().for_each(|room| self.room_actors(scene, room, layer));
        }
    }

    fn commands(&mut self, part: &'a Part<'a>) {
        let takes_list = |code: i64| {
            let mut commands =
                part.layout.schema().chunks().filter_map(|it| it.about.command.as_ref());
            code < UNKNOWN_CODES && commands.any(|it| i64::from(it.0) == code)
        };
        for (place, chunk) in part.layout.chunks().iter().enumerate() {
            let at = At(part.location, Some(place), None);
            let code = chunk
                .entries()
                .next()
                .filter(|_| chunk.magic() == "CMND")
                .and_then(|it| it.number_named("code"));
            if let Some(code) = code.filter(|&code| takes_list(code)) {
                let message =
                    format!("the list of command {code:#04X} is not where the command says");
                self.report("unreadable-command", at, "", message);
            }
            let slots = part.lists.get(place).map_or(0, |list| list.len() as u16 / 4);
            if matches!(chunk.body, Body::Layers(_)) && slots < PLAYED_LAYERS {
                let message = format!(
                    "it has no slot for layer {}, so the game takes what follows for one",
                    slots + 1
                );
                self.report("short-layer-list", at, "", message);
            }
        }
    }

    fn required(&mut self, part: &'a Part<'a>, layer: u8) {
        let is_scene = part.layout.kind() == Some(Kind::Stage);
        let needed = if is_scene { &["ROOM", "COLL", "SPWN", "PLYR"][..] } else { &["MESH"] };
        let header = part
            .header_for(layer)
            .map_or("the main header".into(), |it| format!("the header of layer {it}"));
        for magic in needed.iter().filter(|magic| part.rows(layer, magic).is_empty()) {
            let message = format!("{header} has no entry of {magic}");
            self.report(
                "missing-command",
                At::command(part, layer, magic),
                &message.clone(),
                message,
            );
        }
    }

    fn scene_lists(&mut self, scene: &'a Scene<'a>, main: &'a Part<'a>, layer: u8) {
        let [rooms, players, spawns, doors, exits] =
            ["ROOM", "PLYR", "SPWN", "DOOR", "EXIT"].map(|it| main.rows(layer, it));
        let position = |magic| main.commands(layer).iter().position(|it| it.1.magic() == magic);
        if position("PLYR").zip(position("SPWN")).is_some_and(|(players, spawns)| players < spawns)
        {
            let message = "it comes before SPWN, which it reads".into();
            self.report("players-before-spawns", At::command(main, layer, "PLYR"), "", message);
        }
        for &player in &players {
            if let Some(id) = player.actor().filter(|&id| id != 0) {
                self.report(
                    "spawn-not-link",
                    player,
                    "",
                    format!("it places {}", self.assets.actor_name(id)),
                );
            }
        }
        for &spawn in &spawns {
            if let Some(player) = spawn.number("player").filter(|&it| it as usize >= players.len())
            {
                self.report(
                    "missing-player-start",
                    spawn,
                    "",
                    format!("it names entry {player} of PLYR, which has {}", players.len()),
                );
            }
        }
        for &row in spawns.iter().chain(doors.iter().filter(|door| door.actor().is_some())) {
            for field in ["start_room", "front_room", "back_room"] {
                if let Some(room) = row.number(field).filter(|&room| room >= rooms.len() as i64) {
                    self.report(
                        "missing-listed-room",
                        row,
                        field,
                        format!("`{field}` is {room}, and ROOM has {}", rooms.len()),
                    );
                }
            }
        }
        if doors.len() > MAX_DOORS {
            let message =
                format!("there are {} transitions, and the most is {MAX_DOORS}", doors.len());
            self.report("too-many-doors", At::command(main, layer, "DOOR"), "", message);
        }
        for &door in &doors {
            if let Some(params) = door.number("params").filter(|&params| params >= DOOR_PARAMS) {
                self.report(
                    "door-params-overflow",
                    door,
                    "",
                    format!("its `params` are {params:#06X}, past {:#06X}", DOOR_PARAMS - 1),
                );
            }
        }
        let collision = main.setting(layer, "COLL", "address");
        match collision.map(|address| binary::highest_exit(&main.bytes, address as u32)) {
            Some(Some(used)) if used > exits.len() => {
                let message =
                    format!("the collision uses exit {}, and EXIT has {}", used - 1, exits.len());
                self.report("exit-out-of-range", At::command(main, layer, "COLL"), "", message);
            }
            Some(None) => _ = self.skip(main, "the exits that collision uses: it cannot be read"),
            _ => {}
        }

        let is_filled_in = scene.id.is_some_and(|id| self.assets.is_built_by_z64rom(id));
        for &row in &rooms {
            let range = room_list::range(row.entry);
            match scene.rooms.iter().find(|room| room.room().map(usize::from) == Some(row.index)) {
                None => {
                    _ = self.skip(
                        main,
                        "the objects and actors of some rooms: their files are not here",
                    )
                }
                Some(room)
                    if range.start > 0
                        && !is_filled_in
                        && !room_list::fits(&range, room.bytes.len()) =>
                {
                    // Packing a text mends the list for a room that has grown since it was dumped.
                    let dumped = room.layout.notes.size.filter(|_| room.location.is_text());
                    if !dumped.is_some_and(|size| room_list::fits(&range, size as usize)) {
                        let message = format!(
                            "it gives room {} {:#X} bytes, and the file has {:#X}",
                            row.index,
                            range.len(),
                            room.bytes.len()
                        );
                        self.report("stale-room-size", row, "", message);
                    }
                }
                Some(_) => {}
            }
        }
    }

    fn room_actors(&mut self, scene: &'a Scene<'a>, room: &'a Part<'a>, layer: u8) {
        let placed = scene.placed(room, layer);
        if placed.len() >= MAX_ACTORS {
            let message = format!(
                "with Link and the transitions, {} actors start at once; the most is {MAX_ACTORS}",
                placed.len() + 1
            );
            self.report("too-many-actors", At::command(room, layer, "ACTR"), "", message);
        }
        let Some(paths) = scene.main.as_ref().map(|main| main.rows(layer, "PATH").len()) else {
            self.skip(room, "paths, transitions and the second keep: the scene's file is not here");
            return;
        };
        for row in placed {
            let is_retail = row
                .actor()
                .and_then(|id| self.assets.actor(id))
                .is_some_and(|it| it.code.is_some());
            let followed =
                row.entry.references().filter(|it| is_retail && it.reference.role.name == "path");
            for path in followed.map(|it| it.number).filter(|&path| path as usize >= paths) {
                self.report(
                    "path-out-of-range",
                    row,
                    "",
                    format!("it names path {path}, and the scene has {paths}"),
                );
            }
        }
    }

    /// Follows each exit to its spawn, where the scene that it leads to is among `all`.
    pub(super) fn exits(
        &mut self,
        scene: &'a Scene<'a>,
        all: &'a [Scene<'a>],
        entrances: &HashMap<u32, (u8, u8)>,
    ) {
        /// The entrances from this one up lead back to wherever Link came from.
        const RETURNS: i64 = 0x7FF9;
        for exit in scene.layers().into_iter().flat_map(|layer| scene.rows(layer, "EXIT")) {
            let direct =
                || Some((exit.number("dest_scene")? as u8, exit.number("dest_spawn")? as u8));
            let destination = match exit.number("entrance") {
                Some(RETURNS..) => continue,
                Some(entrance) => entrances.get(&(entrance as u32)).copied(),
                None => direct(),
            };
            let target = destination
                .and_then(|(id, _)| all.iter().find(|it| it.id == Some(id) && it.main.is_some()));
            let Some(((id, spawn), target)) = destination.zip(target) else {
                self.skip(exit.part, "where some exits lead: those scenes are not here");
                continue;
            };
            let most = target
                .layers()
                .into_iter()
                .map(|layer| target.rows(layer, "SPWN").len())
                .max()
                .unwrap_or(0);
            if usize::from(spawn) >= most {
                self.report(
                    "missing-spawn",
                    exit,
                    "",
                    format!("it leads to spawn {spawn} of scene {id:#04X}, which has {most}"),
                );
            }
        }
    }
}
