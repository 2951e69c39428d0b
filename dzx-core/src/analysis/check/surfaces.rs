//! The checks that need a room's collision.

use std::collections::{BTreeSet, HashSet};

use super::{
    catalog::Lacking, context::Room, engine::Run, file::File, links::NO_OTHER_FILE, select::Select,
};
use crate::{
    Kind,
    formats::collision::{
        Collision, STEP_HEIGHT, {self},
    },
};

const NO_COLLISION: &str = "what depends on collision, such as the exits that floors use and the floor under a spawn point: there is none beside the layout";

/// A room's collision, or why it could not be read.
pub(super) struct Surfaces(Result<(Collision, Vec<Named>), String>);

/// An entry that some triangles name.
struct Named {
    role: String,
    field: String,
    number: i64,
    room: Option<u16>,
    position: [f32; 3],
}

impl Surfaces {
    pub fn of(read: Result<Collision, collision::Error>) -> Self {
        let with_uses = |collision: Collision| {
            let named = collision.uses().into_iter().map(|it| Named {
                role: it.role.into(),
                field: it.field.into(),
                number: it.number.into(),
                room: it.room,
                position: it.position,
            });
            let named = named.collect();
            (collision, named)
        };
        Self(read.map(with_uses).map_err(|error| error.to_string()))
    }
}

impl File {
    fn surfaces(&self) -> Option<&(Collision, Vec<Named>)> {
        self.beside.surfaces.as_ref()?.0.as_ref().ok()
    }

    /// Whether its archive is at hand and has no collision.
    fn lacks_collision(&self) -> bool {
        self.beside.archive.is_some() && self.beside.surfaces.is_none()
    }
}

impl Named {
    fn describe(&self) -> String {
        let [x, y, z] = self.position;
        format!("the collision at ({x:.0}, {y:.0}, {z:.0}) has {} {}", self.field, self.number)
    }
}

impl<'a> Run<'_, 'a> {
    /// What a room's collision names, or `None` if that is not known.
    fn named_by(&mut self, file: &'a File) -> Option<&'a [Named]> {
        if let Some((_, named)) = file.surfaces() {
            return Some(named);
        } else if file.lacks_collision() {
            return Some(&[]);
        } else if file.is(Kind::Room) && file.beside.surfaces.is_none() {
            self.skip(file, NO_COLLISION);
        }
        None
    }

    pub(super) fn collision_reads(&mut self, file: &File) {
        if let Some(Surfaces(Err(problem))) = file.beside.surfaces.as_deref() {
            self.report(file.whole(), problem);
        }
    }

    pub(super) fn surfaces_resolve(&mut self, file: &'a File, roles: &[String], lacking: Lacking) {
        let (stage, resolver) = (self.stage, self.resolver);
        for named in
            self.named_by(file).into_iter().flatten().filter(|named| roles.contains(&named.role))
        {
            let Some(role) = file.layout.schema().role(&named.role) else {
                continue;
            };
            let holder = match (named.room, file.address.room) {
                (None, _) => resolver.stage_file(),
                (Some(room), Some(own)) if room != u16::from(own) => {
                    room.try_into().ok().and_then(|room| resolver.room_file(room))
                }
                _ => stage.place_of(file),
            };
            if holder.is_none() {
                self.skip(file, NO_OTHER_FILE);
            } else if let Some(lack) =
                self.lack(file, role, resolver.look_up(role, named.number, holder, None), lacking)
            {
                let finding =
                    self.report(file.whole(), format!("{}, but {lack}", named.describe()));
                finding.detail = format!("{} {}", named.field, named.number);
            }
        }
    }

    pub(super) fn surfaces_stay_loaded(&mut self, file: &'a File, lists: &str) {
        let Some((named, room)) = self.named_by(file).zip(file.address.room) else { return };
        let Some(main) = self.stage.main() else { return self.skip(file, NO_OTHER_FILE) };
        let all = main.room_lists(lists);
        for named in named.iter().filter(|named| named.role == "room_list") {
            if all.get(named.number as usize).is_some_and(|list| !list.1.contains(&room.into())) {
                let message = format!(
                    "{}, and that entry of {lists} does not list room {room}",
                    named.describe()
                );
                self.report(file.whole(), message).detail = named.number.to_string();
            }
        }
    }

    pub(super) fn used_exits(&mut self, file: &'a File) {
        let Some((place, chunk)) = file.exit_table().filter(|_| file.is(Kind::Room)) else {
            return;
        };
        let Some(named) = self.named_by(file) else { return };
        let by_floors = named.iter().filter(|named| named.role == "exit").map(|named| named.number);
        // A door or a pot of the stage file acts in whichever room it stands in.
        let by_actors =
            self.stage.main().into_iter().chain([file]).flat_map(|file| file.referrals("exit"));
        let used: HashSet<_> =
            by_floors.chain(by_actors.map(|(_, referral)| referral.number)).collect();
        for index in (0..chunk.entries().count()).filter(|&index| !used.contains(&(index as i64))) {
            self.report(
                file.at(place, index),
                "no floor of the room and no known field of an actor names this exit",
            );
        }
    }

    pub(super) fn grounded(&mut self, file: &'a File, of: &Select, lists: &str) {
        let selected = of.entries(file);
        let all =
            self.stage.main().filter(|_| !selected.is_empty()).map(|main| main.room_lists(lists));
        for (spot, entry) in selected {
            let Some([x, y, z]) = entry.position() else { continue };
            let holds = |room: &File| {
                room.surfaces()
                    .is_some_and(|it| it.0.floor_under([x, y + STEP_HEIGHT, z]).is_some())
            };
            if holds(file) {
                continue;
            }
            let named = entry.referral("room").map(|it| it.number);
            let own = file.address.room.map(i64::from).or(named);
            let together =
                all.iter().flatten().filter(|list| own.is_some_and(|own| list.1.contains(&own)));
            let numbers: BTreeSet<_> =
                together.flat_map(|list| &list.1).copied().chain(own).collect();
            let rooms: Vec<_> =
                numbers.into_iter().map(|number| self.context.room(self.stage, number)).collect();
            let is_known = |room: &Room| match room {
                Room::Loaded(room) => room.surfaces().is_some() || room.lacks_collision(),
                Room::Missing => true,
                Room::Bare | Room::NoLayout | Room::Unknown => false,
            };
            if rooms.iter().any(|room| matches!(room, Room::Loaded(room) if holds(room))) {
                continue;
            } else if all.is_some() && !rooms.is_empty() && rooms.iter().all(is_known) {
                self.report(spot, format!("there is no floor under ({x}, {y}, {z})"));
            } else if file.surfaces().is_some() {
                self.report(spot, format!("this room has no floor under ({x}, {y}, {z}); the rooms that load with it could not be searched"));
            } else {
                self.skip(file, NO_COLLISION);
            }
        }
    }
}
