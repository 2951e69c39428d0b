//! A scene with its rooms, and the commands that each runs in a layer.

use std::{collections::BTreeSet, ops::Range};

use super::{Age, Options, leading_id, tables::Id};
use crate::{
    Kind, Layout, binary,
    layout::{Chunk, Entry},
    source::Location,
};

/// The first layer that belongs to a cutscene, and so to no one age.
const CUTSCENES: u8 = 4;

/// A file, with the stage and the room that it stands for.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub location: &'a Location,
    pub layout: &'a Layout,
    pub stage: Option<&'a str>,
    pub room: Option<u8>,
}

/// A scene's or a room's file.
pub(super) struct Part<'a> {
    pub location: &'a Location,
    pub layout: &'a Layout,
    room: Option<u8>,
    /// As the game would load it.
    pub bytes: Vec<u8>,
    /// Where each chunk's list lies in `bytes`.
    pub lists: Vec<Range<usize>>,
}

/// An entry, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub part: &'a Part<'a>,
    /// That of its chunk.
    pub place: usize,
    pub index: usize,
    pub entry: Entry<'a>,
}

/// As much of a scene as the source holds.
pub(super) struct Scene<'a> {
    pub id: Option<u8>,
    pub main: Option<Part<'a>>,
    pub rooms: Vec<Part<'a>>,
}

impl Row<'_> {
    pub fn number(&self, field: &str) -> Option<i64> {
        self.entry.number_named(field)
    }

    /// The actor that it places. A transition's id has flags above it, and the highest turns it off.
    pub fn actor(&self) -> Option<Id> {
        let id = self.number("name")? as Id;
        if self.entry.find("front_room").is_none() {
            Some(id)
        } else {
            (id < 0x8000).then_some(id & 0x1FFF)
        }
    }

    /// The rooms on the two sides of a transition.
    pub fn sides(&self) -> [Option<u8>; 2] {
        ["front_room", "back_room"].map(|side| self.number(side)?.try_into().ok())
    }
}

impl<'a> Part<'a> {
    fn new(&Member { location, layout, room, .. }: &Member<'a>) -> Self {
        let written = binary::write_mapped(layout).ok();
        let (bytes, places) = written.map(|it| (it.bytes, it.places)).unwrap_or_default();
        Self {
            location,
            layout,
            room,
            bytes,
            lists: places.into_iter().map(|place| place.body).collect(),
        }
    }

    pub fn room(&self) -> Option<u8> {
        self.room
    }

    /// The layer whose header the game takes for `layer`; `None` is the main one.
    pub fn header_for(&self, layer: u8) -> Option<u8> {
        let has =
            |&layer: &u8| self.layout.chunks().iter().any(|chunk| chunk.layer() == Some(layer));
        // The adult's night falls back on his day.
        [Some(layer), (layer == 3).then_some(2)].into_iter().flatten().find(has)
    }

    /// The commands that run in a layer, in order, each with its place. Those that come before
    /// ALTH run in every layer.
    pub fn commands(&self, layer: u8) -> Vec<(usize, &'a Chunk)> {
        let of =
            |layer| self.layout.chunks().iter().enumerate().filter(move |it| it.1.layer() == layer);
        match self.header_for(layer) {
            None => of(None).collect(),
            own => of(None).take_while(|it| !it.1.holds_layers()).chain(of(own)).collect(),
        }
    }

    /// The last command of a kind to run in a layer, which is the one that counts.
    pub fn command(&self, layer: u8, magic: &str) -> Option<(usize, &'a Chunk)> {
        self.commands(layer).into_iter().rfind(|(_, chunk)| chunk.magic() == magic)
    }

    pub fn rows(&'a self, layer: u8, magic: &str) -> Vec<Row<'a>> {
        let rows = |(place, chunk): (usize, &'a Chunk)| {
            chunk.entries().enumerate().map(move |(index, entry)| Row {
                part: self,
                place,
                index,
                entry,
            })
        };
        self.command(layer, magic).into_iter().flat_map(rows).collect()
    }

    /// A field of a command that has one entry.
    pub fn setting(&self, layer: u8, magic: &str, field: &str) -> Option<i64> {
        self.command(layer, magic)?.1.entries().next()?.number_named(field)
    }
}

impl<'a> Scene<'a> {
    /// One scene of each group of files. With `wanted`, a lone scene is given that id.
    pub fn all(groups: Vec<Vec<Member<'a>>>, wanted: Option<u8>) -> Vec<Self> {
        let is_alone = groups.len() == 1;
        let scene = |files: Vec<Member<'a>>| {
            let told = files.first().and_then(|it| id(it.stage?, it.layout));
            let id = wanted.filter(|_| is_alone).or(told);
            let of =
                |kind| files.iter().filter(move |it| it.layout.kind() == Some(kind)).map(Part::new);
            let mut rooms: Vec<_> = of(Kind::Room).collect();
            rooms.sort_by_key(Part::room);
            Self { id, main: of(Kind::Stage).next(), rooms }
        };
        groups.into_iter().map(scene).collect()
    }

    pub fn is_picked(&self, options: &Options) -> bool {
        options.scene.is_none_or(|wanted| self.id == Some(wanted))
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part<'a>> {
        self.main.iter().chain(&self.rooms)
    }

    /// Layer 0, and each for which some file has a header.
    pub fn layers(&self) -> BTreeSet<u8> {
        let chunks = self.parts().flat_map(|part| part.layout.chunks());
        chunks.filter_map(Chunk::layer).chain([0]).collect()
    }

    /// The entries of a command of the scene's own file.
    pub fn rows(&'a self, layer: u8, magic: &str) -> Vec<Row<'a>> {
        self.main.as_ref().map(|main| main.rows(layer, magic)).unwrap_or_default()
    }

    /// The actors that a room places, and the transitions that touch it.
    pub fn placed(&'a self, room: &'a Part<'a>, layer: u8) -> Vec<Row<'a>> {
        let touches = |row: &Row| room.room().is_some() && row.sides().contains(&room.room());
        let mut rows = room.rows(layer, "ACTR");
        rows.extend(self.rows(layer, "DOOR").into_iter().filter(touches));
        rows
    }

    /// Whether Link meets the headers of `layer` at this age in ordinary play.
    pub fn is_usual(&self, room: &Part, layer: u8, age: Age) -> bool {
        let own = if age == Age::Child { 0..2 } else { 2..CUTSCENES };
        let is_same = |other: u8| {
            self.main
                .iter()
                .chain([room])
                .all(|part| part.header_for(other) == part.header_for(layer))
        };
        layer >= CUTSCENES || own.into_iter().any(is_same)
    }
}

/// The id of the scene called `name`: `0x2A-Windmill`, or a retail name.
fn id(name: &str, layout: &Layout) -> Option<u8> {
    let retail = || layout.schema().stage(name)?.save_slot;
    leading_id(name).and_then(|id| id.try_into().ok()).or_else(retail)
}
