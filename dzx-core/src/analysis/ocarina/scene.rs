//! A scene with its rooms, and the commands that each runs in a layer.

use std::{collections::BTreeSet, ops::Range};

use rayon::prelude::*;

use super::{
    Age, Options,
    engine::{ENGINE, Setting},
    tables::Id,
};
use crate::{
    Kind, Layout,
    analysis::{entry_ref::Place, references},
    formats::binary,
    model::layout::{Chunk, Entry},
    project::{Document, Location},
};

/// A scene's or a room's file.
pub(crate) struct Part<'a> {
    pub location: &'a Location,
    pub layout: &'a Layout,
    pub room: Option<u8>,
    /// As the game would load it.
    pub bytes: Vec<u8>,
    /// Where each chunk's list lies in `bytes`.
    pub lists: Vec<Range<usize>>,
}

/// An entry, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub part: &'a Part<'a>,
    /// The index of its chunk.
    pub place: usize,
    pub index: usize,
    pub entry: Entry<'a>,
}

/// As much of a scene as the source holds.
pub(crate) struct Scene<'a> {
    pub id: Option<u8>,
    pub main: Option<Part<'a>>,
    pub rooms: Vec<Part<'a>>,
}

impl Row<'_> {
    /// The actor that it places, unless it is turned off.
    pub fn actor(&self) -> Option<Id> {
        let id = self.entry.number(self.entry.record().actor_field()?)? as Id;
        if self.part.layout.chunks()[self.place].magic() == *ENGINE.chunks.transitions {
            (id & ENGINE.transition_off == 0).then_some(id & ENGINE.transition_id)
        } else {
            Some(id)
        }
    }

    /// The rooms that its own fields name, such as the two sides of a transition.
    pub fn rooms(&self) -> impl Iterator<Item = u8> {
        self.numbers("room").filter_map(|room| room.try_into().ok())
    }

    /// The objects that its own fields name.
    pub fn objects(self) -> impl Iterator<Item = Id> {
        self.numbers("object").map(|id| id as Id)
    }

    fn numbers(self, role: &str) -> impl Iterator<Item = i64> {
        let fields = self.entry.fields();
        let fields = fields.filter(move |it| it.refers().iter().any(|it| it.role.name == role));
        fields.filter_map(move |it| self.entry.number_unless_none(it))
    }
}

impl<'a> Part<'a> {
    fn new(Document { location, layout, .. }: &'a Document) -> Self {
        let written = binary::write_mapped(layout).ok();
        let (bytes, places) = written.map(|it| (it.bytes, it.places)).unwrap_or_default();
        let lists = places.into_iter().map(|place| place.body).collect();
        Self { location, layout, room: location.room(), bytes, lists }
    }

    /// The layer whose header the game takes for `layer`; `None` is the main one.
    pub fn header_for(&self, layer: u8) -> Option<u8> {
        references::header_for(self.layout, layer)
    }

    /// The commands that run in a layer, in order, each with its index.
    pub fn commands(&self, layer: u8) -> impl Iterator<Item = (usize, &'a Chunk)> + use<'a> {
        references::running(self.layout, layer)
    }

    /// The last command of a kind to run in a layer, which is the one that counts.
    pub fn command(&self, layer: u8, magic: &str) -> Option<(usize, &'a Chunk)> {
        self.commands(layer).filter(|(_, chunk)| chunk.magic() == magic).last()
    }

    /// The entries of that command.
    pub fn rows(&'a self, layer: u8, magic: &str) -> Vec<Row<'a>> {
        self.command(layer, magic).into_iter().flat_map(|it| self.rows_of(it)).collect()
    }

    pub fn rows_of(&'a self, (place, chunk): (usize, &'a Chunk)) -> impl Iterator<Item = Row<'a>> {
        let entries = chunk.entries().enumerate();
        entries.map(move |(index, entry)| Row { part: self, place, index, entry })
    }

    /// A field of a command that has one entry.
    pub fn setting(&self, layer: u8, (magic, field): &Setting) -> Option<i64> {
        self.command(layer, magic)?.1.entries().next()?.number_named(field)
    }
}

impl<'a> Scene<'a> {
    /// One scene of each group of files. With `wanted`, a lone scene is given that id.
    pub fn all(groups: Vec<Vec<&'a Document>>, wanted: Option<u8>) -> Vec<Self> {
        let is_alone = groups.len() == 1;
        let scene = |files: Vec<&'a Document>| {
            let by_name =
                files.first().and_then(|it| Place::of(&it.layout, &it.location).save_slot);
            let id = wanted.filter(|_| is_alone).or(by_name);
            let of = |kind| {
                files
                    .iter()
                    .copied()
                    .filter(move |it| it.layout.kind() == Some(kind))
                    .map(Part::new)
            };
            let mut rooms: Vec<_> = of(Kind::Room).collect();
            rooms.sort_by_key(|part| part.room);
            Self { id, main: of(Kind::Stage).next(), rooms }
        };
        match is_alone {
            true => groups.into_iter().map(scene).collect(),
            false => groups.into_par_iter().map(scene).collect(),
        }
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
        let touches = |row: &Row| row.rooms().any(|side| Some(side) == room.room);
        let mut rows = room.rows(layer, &ENGINE.chunks.actors);
        rows.extend(self.rows(layer, &ENGINE.chunks.transitions).into_iter().filter(touches));
        rows
    }

    /// Whether Link meets the headers of `layer` at this age in ordinary play.
    pub fn is_usual(&self, room: &Part, layer: u8, age: Age) -> bool {
        let parts = || self.main.iter().chain([room]);
        let is_same = |&other: &u8| parts().all(|it| it.header_for(other) == it.header_for(layer));
        ENGINE.is_cutscene(layer) || ENGINE.link_as(age).layers.iter().any(is_same)
    }
}
