//! A layout with what the checks need to know about it.

use std::{
    collections::BTreeSet,
    ops::{Deref, Range},
    sync::{Arc, OnceLock},
};

use super::surface_uses::SurfaceUse;
use crate::{
    Kind,
    analysis::references::{ExitTarget, header_for},
    formats::{collision::Collision, layout::binary},
    model::{
        layout::{Chunk, Entry, Referral},
        schema::{ClassDef, Field, Framing, Role, Target},
    },
    project::{Document, Location, Siblings},
};

pub(super) struct File {
    pub document: Arc<Document>,
    pub siblings: Arc<Siblings>,
    /// What its collision names, if that could be read.
    surface_uses: Option<Vec<SurfaceUse>>,
    /// Its stage may be just the name of a folder, so nothing can be said to be missing from it.
    pub is_stray: bool,
    /// The layout of the baseline whose place it takes.
    pub replaces: Option<Location>,
    /// Its size in binary.
    pub size: usize,
    /// By chunk.
    pub headers: Vec<Header>,
    /// Each actor's chunk, index and class.
    pub actors: Vec<(usize, usize, &'static ClassDef)>,
    spawn_ids: OnceLock<Option<BTreeSet<i64>>>,
    /// Each exit's chunk and index, and where it leads.
    destinations: OnceLock<Vec<(usize, usize, ExitTarget)>>,
    referrals: Vec<(&'static Role, Vec<Referrer>)>,
}

/// A chunk's place, an entry's index, and a field of it that refers.
type Referrer = (usize, usize, Referral);

pub(super) struct Header {
    pub count: usize,
    pub body: Range<usize>,
    /// The game reads the chunk.
    pub is_read: bool,
    pub is_repeat: bool,
}

impl Deref for File {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

impl File {
    pub fn new(document: Arc<Document>, siblings: Arc<Siblings>) -> Self {
        let layout = &document.layout;
        let (size, places) = binary::write_mapped(layout)
            .map_or_else(|_| Default::default(), |it| (it.bytes.len(), it.places));
        // Of chunks that are alike, a table's first counts and a header's last.
        let mut counting = foldhash::HashMap::default();
        for (place, chunk) in layout.chunks().iter().enumerate() {
            let key = (chunk.magic(), chunk.layer());
            match layout.schema().about().framing {
                Framing::Dzx => _ = counting.entry(key).or_insert(place),
                Framing::Scene => _ = counting.insert(key, place),
                Framing::Bzs => {}
            }
        }
        let header = |(place, chunk): (usize, &Chunk)| {
            let binary::ChunkRange { body, count, .. } =
                places.get(place).cloned().unwrap_or_default();
            let is_repeat =
                counting.get(&(chunk.magic(), chunk.layer())).is_some_and(|&it| it != place);
            let is_read = chunk.schema().is_some_and(|it| {
                layout.kind().is_none_or(|kind| it.about.read_in.contains(&kind))
            });
            let entries = chunk.table().map(|table| table.len()).filter(|&len| len > 0);
            Header {
                count: entries.unwrap_or(count as usize),
                body,
                is_read: is_read && !is_repeat,
                is_repeat,
            }
        };
        let headers: Vec<_> = layout.chunks().iter().enumerate().map(header).collect();

        let (mut actors, mut referrals) = (Vec::new(), Vec::<(&'static Role, Vec<_>)>::new());
        for (place, chunk) in
            layout.chunks().iter().enumerate().filter(|(place, _)| headers[*place].is_read)
        {
            for (index, entry) in chunk.entries().enumerate() {
                // A map file's doors are only drawn.
                if layout.kind() == Some(Kind::Map) && entry.record().places_actors() {
                    break;
                }
                actors.extend(entry.class().map(|class| (place, index, class)));
                each_referral(entry, &mut |referral| {
                    let role = referral.reference.role;
                    match referrals.iter_mut().find(|known| std::ptr::eq(known.0, role)) {
                        Some((_, all)) => all.push((place, index, referral)),
                        None => referrals.push((role, vec![(place, index, referral)])),
                    }
                });
            }
        }
        Self {
            surface_uses: surface_uses(&siblings),
            document,
            siblings,
            is_stray: false,
            replaces: None,
            size,
            headers,
            actors,
            spawn_ids: OnceLock::new(),
            destinations: OnceLock::new(),
            referrals,
        }
    }

    pub fn set_siblings(&mut self, siblings: Arc<Siblings>) {
        (self.surface_uses, self.siblings) = (surface_uses(&siblings), siblings);
    }

    pub fn whole(&self) -> Spot<'_> {
        Spot { file: self, place: None, index: None, field: None }
    }

    pub fn in_chunk(&self, place: usize) -> Spot<'_> {
        Spot { place: Some(place), ..self.whole() }
    }

    pub fn at(&self, place: usize, index: usize) -> Spot<'_> {
        Spot { index: Some(index), ..self.in_chunk(place) }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.layout.kind() == Some(kind)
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
    pub fn chunks(&self) -> impl Iterator<Item = (usize, &Chunk)> {
        self.layout.chunks().iter().enumerate().filter(|(place, _)| self.headers[*place].is_read)
    }

    /// The first of these families that the game reads from the file.
    pub fn chunk(&self, magics: &[impl AsRef<str>]) -> Option<(usize, &Chunk)> {
        magics
            .iter()
            .find_map(|magic| self.chunks().find(|(_, chunk)| chunk.base() == magic.as_ref()))
    }

    /// The layer on which a chunk loads, or `None` if it always does.
    pub fn layer_of(&self, chunk: &Chunk) -> Option<u8> {
        chunk.layer().filter(|&layer| Some(layer) != self.layout.schema().about().lasting_layer)
    }

    /// The fields that refer with this role. That of an item of a list is at the list's owner.
    pub fn referrals(&self, role: &str) -> impl Iterator<Item = (Spot<'_>, Referral)> {
        let found = self
            .referrals
            .iter()
            .find(|known| known.0.name == role)
            .map_or(&[][..], |known| &known.1);
        found.iter().map(|&(place, index, referral)| {
            (self.at(place, index).field(referral.field), referral)
        })
    }

    /// The size of its expanded archive.
    pub fn archive_size(&self) -> Option<usize> {
        Some(self.siblings.archive.as_ref()?.other_bytes? + self.size)
    }

    /// A field of the first entry of one of these chunks, unless it is "none".
    pub fn setting(&self, magics: &[String], name: &str) -> Option<(Spot<'_>, i64)> {
        let spot = self.at(self.chunk(magics)?.0, 0);
        let (entry, field) = spot.entry().and_then(|entry| Some((entry, entry.find(name)?)))?;
        Some((spot.field(field), entry.number(field).filter(|&it| Some(it) != field.none())?))
    }

    /// Its spawn points, each with its id; `None` if it has no such chunk.
    pub fn spawns(&self) -> Option<impl Iterator<Item = (Spot<'_>, i64)>> {
        let Target::Id { chunks, field, .. } = &self.layout.schema().role("spawn")?.target else {
            return None;
        };
        let (place, chunk) = self.chunk(chunks)?;
        let entries = chunk.entries().enumerate();
        Some(entries.filter_map(move |it| Some((self.at(place, it.0), it.1.number_named(field)?))))
    }

    pub fn spawn_ids(&self) -> Option<&BTreeSet<i64>> {
        self.spawn_ids.get_or_init(|| Some(self.spawns()?.map(|it| it.1).collect())).as_ref()
    }

    pub fn exit_table(&self) -> Option<(usize, &Chunk)> {
        self.chunk(self.layout.schema().role("exit")?.target.chunks())
    }

    pub fn exits(&self) -> impl Iterator<Item = Exit<'_>> {
        let all = self.destinations.get_or_init(|| {
            let leads = |(spot, _): (Spot, _)| {
                Some((spot.place?, spot.index?, ExitTarget::of(spot.entry()?)?))
            };
            self.referrals("dest_spawn").filter_map(leads).collect()
        });
        all.iter().filter_map(
            |&(place, index, ExitTarget { ref stage, stage_field, room, spawn })| {
                let (spot, entry) = (self.at(place, index), self.at(place, index).entry()?);
                // An exit with no room is still taken, with the number that stands for none.
                let none =
                    || entry.possible_references().find(|it| it.reference.role.name == "dest_room");
                Some(Exit { spot, entry, stage, stage_field, room: room.or_else(none)?, spawn })
            },
        )
    }

    pub fn collision(&self) -> Option<&Collision> {
        self.siblings.collision.as_ref()?.as_deref().ok()
    }

    /// What its collision names, or `None` if that is not known.
    pub fn surface_uses(&self) -> Option<&[SurfaceUse]> {
        match &self.siblings.collision {
            Some(_) => self.surface_uses.as_deref(),
            None => self.siblings.archive.as_ref().map(|_| &[][..]),
        }
    }
}

fn surface_uses(siblings: &Siblings) -> Option<Vec<SurfaceUse>> {
    Some(SurfaceUse::all(siblings.collision.as_ref()?.as_ref().ok()?))
}

fn each_referral(entry: Entry, visit: &mut impl FnMut(Referral)) {
    entry.references().for_each(&mut *visit);
    for (_, items) in entry.lists() {
        let record = items.record();
        if !record.lists().is_empty()
            || record.fields().iter().any(|field| !field.refers().is_empty())
        {
            items.entries().for_each(|item| each_referral(item, visit));
        }
    }
}

/// An entry that names a stage, a room and a spawn id.
pub(super) struct Exit<'a> {
    pub spot: Spot<'a>,
    pub entry: Entry<'a>,
    pub stage: &'a str,
    pub stage_field: &'static Field,
    pub room: Referral,
    pub spawn: Referral,
}

/// A file, or a chunk, entry or field of one.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub file: &'a File,
    pub place: Option<usize>,
    pub index: Option<usize>,
    pub field: Option<&'static Field>,
}

impl<'a> Spot<'a> {
    pub fn field(self, field: &'static Field) -> Self {
        Self { field: Some(field), ..self }
    }

    pub fn chunk(self) -> Option<&'a Chunk> {
        self.file.layout.chunks().get(self.place?)
    }

    pub fn entry(self) -> Option<Entry<'a>> {
        self.chunk()?.table()?.entry(self.index?).ok()
    }

    /// The layer on which it loads, or `None` if it always does.
    pub fn layer(self) -> Option<u8> {
        self.file.layer_of(self.chunk()?)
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
        self.entry()
            .and_then(Entry::actor)
            .map(|actor| format!("{} ", actor.name))
            .unwrap_or_default()
    }

    /// How a finding in `from` names it: `item (ACTR[3] of room 2)`.
    pub fn seen_from(self, from: &File) -> String {
        let chunk = self.chunk().map(Chunk::name).unwrap_or_default();
        let mut place = format!("{chunk}[{}]", self.index.unwrap_or(0));
        if !std::ptr::eq(self.file, from) {
            place = format!("{place} of {}", self.file.name());
        }
        format!("{}({place})", self.actor())
    }
}
