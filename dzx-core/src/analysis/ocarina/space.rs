//! What is in Object Space as Link goes from room to room.

use std::collections::{BTreeSet, VecDeque};

use super::{
    Age, Version,
    assets::Assets,
    engine::ENGINE,
    scene::{Part, Row, Scene},
    tables::Id,
};

/// The most ways of being in one room that are followed. Only rooms that keep objects have several.
const MAX_VISITS: usize = 16;

/// A scene in one layer at one age.
pub(crate) struct Play<'a> {
    pub assets: &'a Assets<'a>,
    pub scene: &'a Scene<'a>,
    pub layer: u8,
    pub age: Age,
    /// The objects that stay loaded in every room.
    pub permanent: Vec<Id>,
    /// By room: each list of objects that can follow the permanent ones while Link is there.
    pub visits: Vec<Vec<Vec<Id>>>,
    pub crossings: Vec<Crossing>,
}

/// A change of room. The rooms are indexes into [`Scene::rooms`].
pub(crate) struct Crossing {
    pub from: usize,
    pub to: usize,
    pub before: Vec<Id>,
    pub after: Vec<Id>,
    /// So many objects at the start of both lists stay where they are.
    pub kept: usize,
}

impl<'a> Play<'a> {
    /// Every layer at every age that the options ask for.
    pub fn all(assets: &'a Assets<'a>, scene: &'a Scene<'a>) -> impl Iterator<Item = Self> {
        let ages = [Age::Child, Age::Adult].into_iter();
        let ages = ages.filter(|&age| assets.options.age.is_none_or(|only| only == age));
        let ages = move |layer| ages.clone().map(move |age| Self::new(assets, scene, layer, age));
        scene.layers().into_iter().flat_map(ages)
    }

    fn new(assets: &'a Assets<'a>, scene: &'a Scene<'a>, layer: u8, age: Age) -> Self {
        let (mut permanent, link) = (vec![ENGINE.keep], ENGINE.link_as(age).object);
        match &scene.main {
            Some(main) => main.commands(layer).for_each(|command| {
                if command.1.magic() == *ENGINE.chunks.players {
                    permanent.push(link);
                } else if command.1.magic() == *ENGINE.chunks.keep {
                    permanent.extend(main.rows_of(command).flat_map(Row::objects));
                }
            }),
            None => permanent.push(link),
        }
        let visits = vec![Vec::new(); scene.rooms.len()];
        let mut play = Self { assets, scene, layer, age, permanent, visits, crossings: Vec::new() };
        play.explore();
        play
    }

    /// Starts from the spawns, and then from any room that they do not lead to.
    fn explore(&mut self) {
        let scene = self.scene;
        let index_of = |room: u8| scene.rooms.iter().position(|it| it.room == Some(room));
        let doors = scene.rows(self.layer, &ENGINE.chunks.transitions);
        let sides = doors.iter().filter(|door| door.actor().is_some()).filter_map(|door| {
            let mut sides = door.rooms().map(index_of);
            sides.next()?.zip(sides.next()?).filter(|way| way.0 != way.1)
        });
        let ways: BTreeSet<_> =
            sides.flat_map(|(front, back)| [(front, back), (back, front)]).collect();
        let spawns = scene.rows(self.layer, &ENGINE.chunks.spawns);
        let first_rooms = spawns.iter().flat_map(Row::rooms).filter_map(index_of);
        let any_room = (0..scene.rooms.len()).map(|room| (room, false));
        for (start, has_spawn) in first_rooms.map(|room| (room, true)).chain(any_room) {
            if !has_spawn && !self.visits[start].is_empty() {
                continue;
            }
            let mut queue = VecDeque::from([(start, self.listed(start).unwrap_or_default())]);
            while let Some((from, before)) = queue.pop_front() {
                if self.visits[from].contains(&before) || self.visits[from].len() == MAX_VISITS {
                    continue;
                }
                for &(_, to) in ways.range((from, 0)..(from + 1, 0)) {
                    let (kept, after) = self.enter(to, &before);
                    queue.push_back((to, after.clone()));
                    self.crossings.push(Crossing { from, to, before: before.clone(), after, kept });
                }
                self.visits[from].push(before);
            }
        }
    }

    pub fn room(&self, room: usize) -> &'a Part<'a> {
        &self.scene.rooms[room]
    }

    /// The objects that a room asks for, if it has the command.
    pub fn listed(&self, room: usize) -> Option<Vec<Id>> {
        let part = self.room(room);
        let command = part.command(self.layer, &ENGINE.chunks.objects)?;
        Some(part.rows_of(command).flat_map(Row::objects).collect())
    }

    /// How many of the objects loaded `before` stay when a room loads, and what is loaded then.
    fn enter(&self, room: usize, before: &[Id]) -> (usize, Vec<Id>) {
        let part = self.room(room);
        let Some(command) = part.command(self.layer, &ENGINE.chunks.objects) else {
            return (before.len(), before.to_vec());
        };
        let listed: Vec<_> = part.rows_of(command).flat_map(Row::objects).collect();
        // The game compares without regard to the count, and so reads on past the list.
        let end = part.lists.get(command.0).map(|list| list.end).filter(|&end| end > 0);
        let beyond = end.and_then(|end| part.bytes.get(end..)).unwrap_or_default().as_chunks().0;
        let read = listed.iter().copied().chain(beyond.iter().map(|&id| Id::from_be_bytes(id)));
        let kept = before.iter().zip(read).take_while(|(old, new)| *old == new).count();
        (kept, [&before[..kept], listed.get(kept..).unwrap_or_default()].concat())
    }

    /// The permanent objects, and then a room's.
    pub fn loaded(&self, own: &[Id]) -> Vec<Id> {
        [&self.permanent, own].concat()
    }

    /// The bytes that an object takes, as far as is known.
    pub fn footprint(&self, id: Id) -> u64 {
        let size = self.assets.size(id).map_or(0, |(size, _)| u64::from(size));
        size.next_multiple_of(ENGINE.align.into())
    }

    pub fn budget(&self) -> u64 {
        self.assets.budget(self.scene.id, self.layer).into()
    }

    /// The bytes that the pause screen takes, in place of the objects.
    pub fn pause_screen(&self) -> u64 {
        let pause = &ENGINE.pause;
        let is_dungeon = self.scene.id.is_some_and(|id| pause.dungeons.contains(&id));
        let is_pal = |version: &Version| pause.pal_versions.iter().any(|it| it == version.name());
        let own = pause.fixed.iter().sum::<u64>()
            + self.footprint(ENGINE.link_as(self.age).object)
            + if is_dungeon { pause.dungeon_map } else { pause.world_map }
            + if self.assets.version.is_some_and(is_pal) { pause.pal_extra } else { 0 };
        pause.portrait + own.max(self.footprint(ENGINE.keep))
    }

    /// Whether so many bytes fit. A debug build halts unless one is left.
    pub fn has_room_for(&self, used: u64) -> bool {
        let is_debug = self.assets.version.is_some_and(|version| version.debug);
        used + u64::from(is_debug) <= self.budget()
    }

    /// The actors of the room that Link leaves, and whether each survives the crossing.
    pub fn left_behind(&self, crossing: &Crossing) -> Vec<(Row<'a>, bool)> {
        let before = self.loaded(&crossing.before);
        let fate = |row: Row<'a>| {
            let object = self.assets.actor(row.actor()?)?.profile.object;
            let slot = before.iter().position(|&id| id == object)?;
            Some((row, slot < self.permanent.len() + crossing.kept))
        };
        let placed = self.scene.placed(self.room(crossing.from), self.layer);
        placed.into_iter().filter_map(fate).collect()
    }
}
