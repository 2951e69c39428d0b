//! A layout with what the checks need to know about it, and the parts of it that they point at.

use std::{
    collections::BTreeSet,
    ops::Deref,
    sync::{Arc, OnceLock},
};

use crate::{
    Kind, Layout,
    analysis::{
        event_refs::{self, EventExit},
        references::{ExitTarget, header_for},
    },
    formats::{
        binary,
        collision::{self, Collision},
    },
    model::{
        layout::{Chunk, Entry, Referral},
        schema::{ClassDef, Field, Framing, Role, Target},
    },
    project::{Document, Location, Siblings},
};

pub(super) struct File {
    pub document: Arc<Document>,
    pub siblings: Arc<Siblings>,
    /// Its stage may be just the name of a folder, so nothing can be said to be missing from it.
    pub is_stray: bool,
    /// The layout of the baseline whose place it takes.
    pub replaces: Option<Location>,
    /// Its size in binary, if it is a layout.
    pub size: usize,
    /// One for each chunk.
    pub headers: Vec<ChunkHeader>,
    /// What its collision refers to, if that could be read.
    surface_uses: Option<Vec<collision::Use>>,
    /// The class of each actor that the game knows, in order.
    pub actors: ByEntry<&'static ClassDef>,
    referrals: Vec<(&'static Role, ByEntry<Referral>)>,
    exits: OnceLock<ByEntry<Exit>>,
    spawn_ids: OnceLock<Option<BTreeSet<i64>>>,
}

/// Something about each of some entries, after the index of its chunk and its own.
type ByEntry<T> = Vec<(usize, usize, T)>;

/// A chunk as the game sees it.
pub(super) struct ChunkHeader {
    pub count: usize,
    /// The offset of its body.
    pub start: usize,
    pub is_read: bool,
    /// The game reads another chunk with this magic instead.
    pub is_repeat: bool,
}

/// Where an exit leads.
pub(super) struct Exit {
    pub stage: String,
    pub stage_field: &'static Field,
    pub room: Referral,
    pub spawn: Referral,
    /// In an event, the way down to the properties that say all this.
    pub items: Vec<(&'static str, usize)>,
}

impl Deref for File {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

impl File {
    pub fn new(document: Arc<Document>, siblings: Arc<Siblings>) -> Self {
        Self { surface_uses: surface_uses(&siblings), ..Self::without_surfaces(document, siblings) }
    }

    fn without_surfaces(document: Arc<Document>, siblings: Arc<Siblings>) -> Self {
        let layout = &document.layout;
        let (size, headers) = size_and_headers(layout);
        let (mut actors, mut referrals) = (Vec::new(), Vec::<(&'static Role, Vec<_>)>::new());
        for (at, chunk) in layout.chunks().iter().enumerate().filter(|it| headers[it.0].is_read) {
            for (index, entry) in chunk.entries().enumerate() {
                // A map file's doors are only drawn, and events have checks of their own.
                if layout.kind() == Some(Kind::Map) && entry.record().places_actors()
                    || layout.kind() == Some(Kind::Events)
                {
                    break;
                }
                actors.extend(entry.class().map(|class| (at, index, class)));
                each_referral(entry, &mut |referral| {
                    let role = referral.reference.role;
                    match referrals.iter_mut().find(|known| std::ptr::eq(known.0, role)) {
                        Some((_, all)) => all.push((at, index, referral)),
                        None => referrals.push((role, vec![(at, index, referral)])),
                    }
                });
            }
        }
        Self {
            surface_uses: None,
            document,
            siblings,
            is_stray: false,
            replaces: None,
            size,
            headers,
            actors,
            referrals,
            exits: OnceLock::new(),
            spawn_ids: OnceLock::new(),
        }
    }

    /// Gives it other contents, in the same place.
    pub fn set_document(&mut self, document: Arc<Document>) {
        let (replaces, surface_uses) = (self.replaces.take(), self.surface_uses.take());
        let new = Self::without_surfaces(document, self.siblings.clone());
        *self = Self { is_stray: self.is_stray, replaces, surface_uses, ..new };
    }

    pub fn set_siblings(&mut self, siblings: Arc<Siblings>) {
        (self.surface_uses, self.siblings) = (surface_uses(&siblings), siblings);
    }

    pub fn whole(&self) -> Spot<'_> {
        Spot { file: self, chunk_index: None, index: None, field: None }
    }

    pub fn at_chunk(&self, chunk: usize) -> Spot<'_> {
        Spot { chunk_index: Some(chunk), ..self.whole() }
    }

    fn at(&self, chunk: usize, index: usize) -> Spot<'_> {
        Spot { file: self, chunk_index: Some(chunk), index: Some(index), field: None }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.layout.kind() == Some(kind)
    }

    /// The number of its room, as fields hold it.
    pub fn room(&self) -> Option<i64> {
        self.location.room().map(i64::from)
    }

    /// What findings in other files call it.
    pub fn name(&self) -> String {
        match (self.location.stage(), self.location.room()) {
            (Some(stage), Some(room)) => format!("{stage} room {room}"),
            (Some(stage), None) if self.is(Kind::Stage) => format!("{stage}'s stage file"),
            _ => self.location.to_string(),
        }
    }

    /// The chunks that the game reads.
    pub fn chunks(&self) -> impl Iterator<Item = (Spot<'_>, &Chunk)> {
        let read = self.layout.chunks().iter().enumerate().filter(|it| self.headers[it.0].is_read);
        read.map(|(index, chunk)| (self.at_chunk(index), chunk))
    }

    /// The first of these families that the game reads from the file.
    pub fn chunk(&self, magics: &[impl AsRef<str>]) -> Option<Spot<'_>> {
        let find = |magic: &str| {
            let mut chunks = self.layout.chunks().iter().zip(&self.headers);
            chunks.position(|(chunk, header)| header.is_read && chunk.base() == magic)
        };
        Some(self.at_chunk(magics.iter().find_map(|magic| find(magic.as_ref()))?))
    }

    /// The known actors whose class is `wanted`.
    pub fn actors(
        &self,
        wanted: impl Fn(&ClassDef) -> bool,
    ) -> impl Iterator<Item = (Spot<'_>, Entry<'_>)> {
        self.actors.iter().filter(move |actor| wanted(actor.2)).filter_map(|&(chunk, index, _)| {
            let spot = self.at(chunk, index);
            Some((spot, spot.entry()?))
        })
    }

    /// The fields that refer with this role. That of an item of a list is at the list's owner.
    pub fn referrals(&self, role: &str) -> impl Iterator<Item = (Spot<'_>, Referral)> {
        let found = self.referrals.iter().find(|known| known.0.name == role);
        found.map_or(&[][..], |known| &known.1).iter().map(|&(chunk, index, referral)| {
            (self.at(chunk, index).field(referral.field), referral)
        })
    }

    /// The size of its expanded archive.
    pub fn archive_size(&self) -> Option<usize> {
        Some(self.siblings.archive.as_ref()?.other_bytes? + self.size)
    }

    /// A field of the first entry of one of these chunks, unless it is "none".
    pub fn setting(&self, magics: &[String], name: &str) -> Option<(Spot<'_>, i64)> {
        let (spot, entry) = self.chunk(magics)?.entries().next()?;
        let field = entry.find(name)?;
        Some((spot.field(field), entry.number_unless_none(field)?))
    }

    /// Its spawn points, each with its id; `None` if it has no such chunk.
    pub fn spawns(&self) -> Option<impl Iterator<Item = (Spot<'_>, i64)>> {
        let Target::Id { chunks, field, .. } = &self.layout.schema().role("spawn")?.target else {
            return None;
        };
        let entries = self.chunk(chunks)?.entries();
        Some(entries.filter_map(|(spot, entry)| Some((spot, entry.number_named(field)?))))
    }

    pub fn spawn_ids(&self) -> Option<&BTreeSet<i64>> {
        self.spawn_ids.get_or_init(|| Some(self.spawns()?.map(|it| it.1).collect())).as_ref()
    }

    pub fn exit_table(&self) -> Option<Spot<'_>> {
        self.chunk(self.layout.schema().role("exit")?.target.chunks())
    }

    /// The entries that name a stage, a room and a spawn id.
    pub fn exits(&self) -> impl Iterator<Item = (Spot<'_>, &Exit)> {
        let exit = |(spot, _): (Spot, _)| {
            let entry = spot.entry()?;
            let ExitTarget { stage, stage_field, room, spawn } = ExitTarget::of(entry)?;
            // An exit with no room is still taken, with the number that stands for none.
            let mut all = entry.possible_references();
            let room = room.or_else(|| all.find(|it| it.reference.role.name == "dest_room"))?;
            Some((
                spot.chunk_index?,
                spot.index?,
                Exit { stage, stage_field, room, spawn, items: Vec::new() },
            ))
        };
        let all = self.exits.get_or_init(|| match self.is(Kind::Events) {
            true => event_exits(&self.layout),
            false => self.referrals("dest_spawn").filter_map(exit).collect(),
        });
        all.iter().map(|(chunk, index, exit)| (self.at(*chunk, *index), exit))
    }

    /// Those of its collision that could be read.
    pub fn collision(&self) -> impl Iterator<Item = &Collision> {
        self.siblings.collision.parts().unwrap_or_default().iter().map(|part| &part.collision)
    }

    /// What its collision refers to, or `None` if that is not known.
    pub fn surface_uses(&self) -> Option<&[collision::Use]> {
        let is_known = !self.siblings.collision.is_absent() || self.siblings.archive.is_some();
        self.surface_uses.as_deref().filter(|_| is_known)
    }
}

fn event_exits(layout: &Layout) -> ByEntry<Exit> {
    let exit = |found: EventExit| {
        let ExitTarget { stage, stage_field, room, spawn } = found.target;
        // Without a room, the game takes room 0.
        let room = room.unwrap_or(Referral { number: 0, ..spawn });
        (0, found.index, Exit { stage, stage_field, room, spawn, items: found.items })
    };
    event_refs::exits(layout).into_iter().map(exit).collect()
}

fn size_and_headers(layout: &Layout) -> (usize, Vec<ChunkHeader>) {
    // Only a layout has headers, and an event list is slow to encode.
    let written = layout.kind().is_none_or(Kind::is_layout).then(|| binary::write_mapped(layout));
    let (size, ranges) =
        written.and_then(Result::ok).map(|it| (it.bytes.len(), it.places)).unwrap_or_default();
    // Of chunks that are alike, the game reads a table's first and a scene header's last.
    let mut winners = foldhash::HashMap::default();
    for (index, chunk) in layout.chunks().iter().enumerate() {
        let key = (chunk.magic(), chunk.layer());
        match layout.schema().about().framing {
            Framing::Dzx => _ = winners.entry(key).or_insert(index),
            Framing::Scene => _ = winners.insert(key, index),
            Framing::Bzs => {}
        }
    }
    let header = |(index, chunk): (usize, &Chunk)| {
        let range = ranges.get(index).cloned().unwrap_or_default();
        let is_repeat = winners.get(&(chunk.magic(), chunk.layer())).is_some_and(|&it| it != index);
        let suits_kind = chunk
            .schema()
            .is_some_and(|it| layout.kind().is_none_or(|kind| it.about.read_in.contains(&kind)));
        let entries = chunk.table().map(|table| table.len()).filter(|&len| len > 0);
        let count = entries.unwrap_or(range.count as usize);
        ChunkHeader { count, start: range.body.start, is_read: suits_kind && !is_repeat, is_repeat }
    };
    (size, layout.chunks().iter().enumerate().map(header).collect())
}

fn surface_uses(siblings: &Siblings) -> Option<Vec<collision::Use>> {
    Some(siblings.collision.parts().ok()?.iter().flat_map(|it| it.collision.uses()).collect())
}

fn each_referral(entry: Entry, visit: &mut impl FnMut(Referral)) {
    entry.references().for_each(&mut *visit);
    for (_, items) in entry.lists() {
        let record = items.record();
        if !record.lists().is_empty() || record.fields().iter().any(|it| !it.refers().is_empty()) {
            items.entries().for_each(|item| each_referral(item, visit));
        }
    }
}

/// The rooms that an entry names, as a door does.
pub(super) fn named_rooms(entry: Entry) -> impl Iterator<Item = i64> {
    entry.references().filter(|it| it.reference.role.name == "room").map(|it| it.number)
}

/// A file, or a chunk, entry or field of one.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub file: &'a File,
    pub chunk_index: Option<usize>,
    pub index: Option<usize>,
    pub field: Option<&'static Field>,
}

impl<'a> Spot<'a> {
    /// An entry of its chunk.
    pub fn at(self, index: usize) -> Self {
        Self { index: Some(index), ..self }
    }

    pub fn field(self, field: &'static Field) -> Self {
        Self { field: Some(field), ..self }
    }

    pub fn chunk(self) -> Option<&'a Chunk> {
        self.file.layout.chunks().get(self.chunk_index?)
    }

    pub fn chunk_name(self) -> String {
        self.chunk().map(Chunk::name).unwrap_or_default()
    }

    /// How many entries the game takes its chunk to have.
    pub fn count(self) -> usize {
        self.chunk_index.map_or(0, |chunk| self.file.headers[chunk].count)
    }

    /// Each entry of its chunk.
    pub fn entries(self) -> impl Iterator<Item = (Self, Entry<'a>)> {
        let entries = self.chunk().into_iter().flat_map(Chunk::entries);
        entries.enumerate().map(move |(index, entry)| (self.at(index), entry))
    }

    pub fn entry(self) -> Option<Entry<'a>> {
        self.chunk()?.table()?.entry(self.index?).ok()
    }

    pub fn is_same_entry(self, other: Spot) -> bool {
        std::ptr::eq(self.file, other.file)
            && (self.chunk_index, self.index) == (other.chunk_index, other.index)
    }

    /// The layer on which it loads, or `None` if it always does.
    pub fn layer(self) -> Option<u8> {
        let lasting = self.file.layout.schema().about().lasting_layer;
        self.chunk()?.layer().filter(|&layer| Some(layer) != lasting)
    }

    /// Whether the two can be loaded at the same time.
    pub fn loads_with(self, other: Spot) -> bool {
        if !self.file.layout.schema().about().layers_replace {
            return self.layer().zip(other.layer()).is_none_or(|(own, other)| own == other);
        }
        // A file's main header stands in for each layer that the file lacks.
        let runs_in = |spot: Spot, layer| header_for(&spot.file.layout, layer) == spot.layer();
        runs_in(self, other.layer().unwrap_or(0)) || runs_in(other, self.layer().unwrap_or(0))
    }

    /// The actor's name and a space, if it is an actor.
    pub fn actor(self) -> String {
        let actor = self.entry().and_then(Entry::actor);
        actor.map(|actor| format!("{} ", actor.name)).unwrap_or_default()
    }

    /// Says that its field holds `number`: `Bk path_index is 3`.
    pub fn field_is(self, number: i64) -> String {
        let state = |field: &Field| format!("{} is {}", field.name(), field.spell(&number.into()));
        self.actor() + &self.field.map(state).unwrap_or_default()
    }

    /// How a finding in `from` names it: `item (ACTR[3] of sea room 2)`.
    pub fn seen_from(self, from: &File) -> String {
        let mut place = format!("{}[{}]", self.chunk_name(), self.index.unwrap_or(0));
        if !std::ptr::eq(self.file, from) {
            place = format!("{place} of {}", self.file.name());
        }
        format!("{}({place})", self.actor())
    }
}
