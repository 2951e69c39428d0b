//! A layout with what the checks need to know about it.

use std::{
    collections::{BTreeSet, HashSet},
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{Unchecked, finding::Spot, surfaces::Surfaces};
use crate::{
    Kind, Layout,
    analysis::references::ExitTarget,
    formats::layout::binary,
    model::{
        layout::{Chunk, Entry, Referral},
        schema::{ClassDef, Framing, Role},
    },
    project::source::Location,
};

pub(super) struct File {
    pub location: Location,
    pub layout: Layout,
    /// The text that it was read from.
    pub text: Option<String>,
    pub address: Address,
    pub beside: Beside,
    /// The layout of the baseline whose place it takes.
    pub replaces: Option<Location>,
    /// Its size in binary.
    pub size: usize,
    /// By chunk.
    pub headers: Vec<Header>,
    /// Each actor's chunk, index and class.
    pub actors: Vec<(usize, usize, &'static ClassDef)>,
    pub spawn_ids: OnceLock<Option<BTreeSet<i64>>>,
    /// Each exit's chunk and index, and where it leads.
    pub destinations: OnceLock<Vec<(usize, usize, ExitTarget)>>,
    referrals: Vec<(&'static Role, Vec<Referrer>)>,
}

/// A chunk's place, an entry's index, and a field of it that refers.
type Referrer = (usize, usize, Referral);

/// Where a file belongs. That of a mod has its original's.
#[derive(Clone)]
pub(super) struct Address {
    pub stage: Option<String>,
    pub room: Option<u8>,
    /// The layout that it is grouped as: itself, or one of the original.
    pub like: Location,
    /// Its stage may be just the name of a folder, so nothing can be said to be missing from it.
    pub is_stray: bool,
}

/// What lies beside a layout in its archive.
#[derive(Clone, Default)]
pub(super) struct Beside {
    pub surfaces: Option<Arc<Surfaces>>,
    /// The names in its stage's event list.
    pub events: Option<Arc<HashSet<Vec<u8>>>>,
    pub archive: Option<Arc<Holder>>,
}

pub(super) struct Holder {
    /// The size of the expanded archive without the layout, if it is one that a GameCube mounts.
    pub other_bytes: Option<usize>,
    /// The file names of its members.
    pub members: Vec<String>,
}

pub(super) struct Header {
    pub count: usize,
    pub body: Range<usize>,
    /// The game reads the chunk.
    pub is_read: bool,
    pub is_repeat: bool,
}

impl Address {
    pub fn of(location: &Location) -> Self {
        let (stage, room) = (location.stage().map(str::to_owned), location.room());
        Self { stage, room, like: location.clone(), is_stray: false }
    }
}

impl File {
    pub fn new(location: Location, layout: Layout, text: Option<String>, beside: Beside) -> Self {
        let (size, places) = binary::write_mapped(&layout)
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
            let binary::Place { body, count, .. } = places.get(place).cloned().unwrap_or_default();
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
        let address = Address::of(&location);
        Self {
            location,
            layout,
            text,
            address,
            beside,
            replaces: None,
            size,
            headers,
            actors,
            spawn_ids: OnceLock::new(),
            destinations: OnceLock::new(),
            referrals,
        }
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

    pub fn unchecked(&self, what: impl Into<String>) -> Unchecked {
        Unchecked { location: self.location.clone(), what: what.into() }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.layout.kind() == Some(kind)
    }

    /// What findings in other files call it.
    pub fn name(&self) -> String {
        match (&self.address.stage, self.address.room) {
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
        Some(self.beside.archive.as_ref()?.other_bytes? + self.size)
    }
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
