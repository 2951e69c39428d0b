//! Which entry of one layout is which of another.

use std::ops::Range;

use super::{
    NEW, OLD,
    content::{Contents, position_bytes},
    matcher::{Allowance, Matcher, Need},
    normal, sequence,
    shelves::{
        Order, Shelf, {self},
    },
};
use crate::{
    Layout,
    model::{layout::Entry, schema::Field},
};

/// Where an entry is in its layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    /// The place of its chunk in [`Layout::chunks`].
    pub chunk: usize,
    /// Its place in that chunk.
    pub index: usize,
}

/// The entries of two layouts, paired by content. A pair may differ, and lie in different chunks.
#[derive(Clone, Debug)]
pub struct Pairs {
    /// By side, chunk and index.
    links: [Vec<Vec<Option<Link>>>; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub partner: Spot,
    pub is_renumbered: bool,
}

impl Pairs {
    /// Pairs the entries, in time nearly proportional to their number.
    pub fn between(old: &Layout, new: &Layout) -> Self {
        let [old, new] = normal::comparable(old, new);
        Self::of([&old, &new])
    }

    /// What the entry at this spot of the new layout was in the old; `None` if it was added.
    pub fn old_of(&self, new: Spot) -> Option<Spot> {
        Some(self.link(NEW, new)?.partner)
    }

    /// What the entry at this spot of the old layout became; `None` if it was removed.
    pub fn new_of(&self, old: Spot) -> Option<Spot> {
        Some(self.link(OLD, old)?.partner)
    }

    pub(super) fn link(&self, side: usize, spot: Spot) -> Option<Link> {
        *self.links[side].get(spot.chunk)?.get(spot.index)?
    }

    pub(super) fn of(layouts: [&Layout; 2]) -> Self {
        let links = layouts.map(|layout| {
            let lengths =
                layout.chunks().iter().map(|chunk| chunk.table().map_or(0, |it| it.len()));
            lengths.map(|length| vec![None; length]).collect()
        });
        let mut pairs = Self { links };
        let shelves = shelves::shelves(layouts);
        let count = shelves.iter().flat_map(|shelf| &shelf.entries).map(Vec::len).sum();
        let allowance = &mut Allowance::new(count);
        let (free, ordered): (Vec<_>, Vec<_>) =
            shelves.iter().partition(|shelf| shelf.order == Order::Free);
        pairs.pair_free(&free, allowance);
        for shelf in ordered {
            let [partners, _] =
                sequence::pair([&shelf.entries[OLD], &shelf.entries[NEW]], allowance);
            let out_of_order = sequence::out_of_order(&partners);
            for (old, new) in
                partners.iter().enumerate().filter_map(|(old, &new)| Some((old, new?)))
            {
                let moved =
                    if shelf.order == Order::Indexed { old != new } else { out_of_order[old] };
                pairs.join([shelf.spots[OLD][old], shelf.spots[NEW][new]], moved);
            }
        }
        pairs
    }

    fn join(&mut self, spots: [Spot; 2], is_renumbered: bool) {
        for (side, other) in [(OLD, NEW), (NEW, OLD)] {
            self.links[side][spots[side].chunk][spots[side].index] =
                Some(Link { partner: spots[other], is_renumbered });
        }
    }

    /// Pairs the entries of all the tables without an order at once: an actor may change table.
    fn pair_free(&mut self, shelves: &[&Shelf], allowance: &mut Allowance) {
        let mut entries: [Vec<Entry>; 2] = Default::default();
        let mut spots: [Vec<Spot>; 2] = Default::default();
        let mut homes: [Vec<usize>; 2] = Default::default();
        let mut ranges = Vec::new();
        for (home, shelf) in shelves.iter().enumerate() {
            ranges.push([OLD, NEW].map(|side| {
                let start = entries[side].len();
                entries[side].extend(&shelf.entries[side]);
                spots[side].extend(&shelf.spots[side]);
                homes[side].resize(entries[side].len(), home);
                start..entries[side].len()
            }));
        }
        let contents = [Contents::of(&entries[OLD]), Contents::of(&entries[NEW])];
        let mut matcher = Matcher::new([&entries[OLD], &entries[NEW]], &contents, allowance);
        ranges.into_iter().for_each(|ranges| matcher.align(ranges));
        let anatomies: Vec<_> = shelves.iter().map(|shelf| Anatomy::of(shelf, shelves)).collect();
        for (clue, scope) in PASSES {
            matcher.pass(clue.need(), |side, index| {
                let home = homes[side][index];
                let anatomy = &anatomies[home];
                let key = anatomy.key(clue, entries[side][index], contents[side].get(index))?;
                Some((if scope == Scope::Chunk { home } else { anatomy.family }, key))
            });
        }
        for (old, new) in matcher.partners[OLD].iter().enumerate() {
            new.inspect(|&new| self.join([spots[OLD][old], spots[NEW][new]], false));
        }
    }
}

/// What two entries have in common.
#[derive(Clone, Copy)]
enum Clue {
    Everything,
    Id,
    NameAndPosition,
    AllButPosition,
    Position,
    Name,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Chunk,
    /// Every chunk and layer with the same record.
    Family,
}

const PASSES: [(Clue, Scope); 9] = [
    (Clue::Everything, Scope::Chunk),
    (Clue::Everything, Scope::Family),
    (Clue::Id, Scope::Chunk),
    (Clue::NameAndPosition, Scope::Chunk),
    (Clue::NameAndPosition, Scope::Family),
    (Clue::AllButPosition, Scope::Chunk),
    (Clue::Position, Scope::Chunk),
    (Clue::Name, Scope::Chunk),
    (Clue::AllButPosition, Scope::Family),
];

impl Clue {
    fn need(self) -> Need {
        match self {
            Self::Everything => Need::Twins,
            Self::Name => Need::Alike,
            _ => Need::Closest,
        }
    }
}

/// Where the clues lie in a shelf's entries.
struct Anatomy {
    name: Range<usize>,
    position: Range<usize>,
    id: Option<&'static str>,
    /// The first shelf with which it can trade entries.
    family: usize,
}

impl Anatomy {
    fn of(shelf: &Shelf, shelves: &[&Shelf]) -> Self {
        let is_kin = |other: &&Shelf| {
            std::ptr::eq(*other, shelf)
                || (shelf.record.places_actors() && other.record == shelf.record)
        };
        Self {
            name: shelf.record.actor_field().map_or(0..0, Field::bytes),
            position: position_bytes(shelf.record),
            id: shelf.id,
            family: shelves.iter().position(is_kin).unwrap_or_default(),
        }
    }

    fn key<'c>(&self, clue: Clue, entry: Entry, content: &'c [u8]) -> Option<([&'c [u8]; 2], i64)> {
        let (name, position) = (&content[self.name.clone()], &content[self.position.clone()]);
        let parts = match clue {
            Clue::Everything => [content, &[]],
            Clue::Id => return Some(([&[], &[]], entry.number_named(self.id?)?)),
            _ if position.is_empty() => return None,
            Clue::NameAndPosition => [name, position],
            Clue::AllButPosition => {
                [&content[..self.position.start], &content[self.position.end..]]
            }
            Clue::Position => [position, &[]],
            // One with another id and another position is another entry.
            Clue::Name if self.id.is_some() => return None,
            Clue::Name => [name, &[]],
        };
        Some((parts, 0))
    }
}
