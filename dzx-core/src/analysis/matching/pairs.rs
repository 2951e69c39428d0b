//! Which entry of one layout is which of another.

use std::ops::Range;

use super::{
    EntryPos, NEW, OLD, content,
    matcher::{self, Budget, Matcher, Similarity},
    normalize,
    table_pairs::{Order, TablePair, table_pairs},
};
use crate::{
    Layout,
    model::{
        layout::{Chunk, Entry, Table},
        schema::Field,
    },
};

/// The entries of two layouts, paired by content. A pair may differ, and lie in different chunks.
#[derive(Clone, Debug)]
pub struct Pairs {
    /// By side, chunk and index.
    links: [Vec<Vec<Option<Partner>>>; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Partner {
    pub partner: EntryPos,
    pub is_renumbered: bool,
}

impl Pairs {
    /// Pairs the entries, in time nearly proportional to their number.
    pub fn between(old: &Layout, new: &Layout) -> Self {
        let [old, new] = normalize::comparable(old, new);
        Self::of([&old, &new])
    }

    /// What the entry at this position of the new layout was in the old; `None` if it was added.
    pub fn old_of(&self, new: EntryPos) -> Option<EntryPos> {
        Some(self.link(NEW, new)?.partner)
    }

    /// What the entry at this position of the old layout became; `None` if it was removed.
    pub fn new_of(&self, old: EntryPos) -> Option<EntryPos> {
        Some(self.link(OLD, old)?.partner)
    }

    pub(crate) fn link(&self, side: usize, pos: EntryPos) -> Option<Partner> {
        *self.links[side].get(pos.chunk)?.get(pos.index)?
    }

    pub(crate) fn of(layouts: [&Layout; 2]) -> Self {
        let unpaired = |chunk: &Chunk| vec![None; chunk.table().map_or(0, Table::len)];
        let mut pairs =
            Self { links: layouts.map(|it| it.chunks().iter().map(unpaired).collect()) };
        let all_tables = table_pairs(layouts);
        let count = all_tables.iter().flat_map(|tables| &tables.entries).map(Vec::len).sum();
        let budget = &mut Budget::new(count);
        let (free, ordered): (Vec<_>, Vec<_>) =
            all_tables.iter().partition(|tables| tables.order == Order::Free);
        pairs.pair_free(&free, budget);
        for tables in ordered {
            let [partners, _] =
                matcher::align([&tables.entries[OLD], &tables.entries[NEW]], budget);
            let out_of_order = matcher::out_of_order(&partners);
            for (old, new) in partners.into_iter().enumerate() {
                let Some(new) = new else { continue };
                let moved =
                    if tables.order == Order::Indexed { old != new } else { out_of_order[old] };
                pairs.join([tables.positions[OLD][old], tables.positions[NEW][new]], moved);
            }
        }
        pairs
    }

    fn join(&mut self, positions: [EntryPos; 2], is_renumbered: bool) {
        for (side, other) in [(OLD, NEW), (NEW, OLD)] {
            self.links[side][positions[side].chunk][positions[side].index] =
                Some(Partner { partner: positions[other], is_renumbered });
        }
    }

    /// Pairs the entries of all the tables without an order at once: an actor may change table.
    fn pair_free(&mut self, all_tables: &[&TablePair], budget: &mut Budget) {
        let mut entries: [Vec<Entry>; 2] = Default::default();
        let mut positions: [Vec<EntryPos>; 2] = Default::default();
        let mut table_of: [Vec<usize>; 2] = Default::default();
        let mut ranges = Vec::new();
        for (table, tables) in all_tables.iter().enumerate() {
            ranges.push([OLD, NEW].map(|side| {
                let start = entries[side].len();
                entries[side].extend(&tables.entries[side]);
                positions[side].extend(&tables.positions[side]);
                table_of[side].resize(entries[side].len(), table);
                start..entries[side].len()
            }));
        }
        let [old, new] = &mut [Vec::new(), Vec::new()];
        let contents = [content::of_all(&entries[OLD], old), content::of_all(&entries[NEW], new)];
        let mut matcher =
            Matcher::new([&entries[OLD], &entries[NEW]], [&contents[OLD], &contents[NEW]], budget);
        ranges.into_iter().for_each(|ranges| matcher.pair_equal(ranges));
        let key_ranges: Vec<_> =
            all_tables.iter().map(|tables| KeyRanges::of(tables, all_tables)).collect();
        for (match_key, scope, similarity) in PASSES {
            matcher.pass(similarity, |side, index| {
                let table = table_of[side][index];
                let ranges = &key_ranges[table];
                let key = ranges.key(match_key, entries[side][index], contents[side][index])?;
                Some((if scope == Within::Chunk { table } else { ranges.family }, key))
            });
        }
        for (old, new) in matcher.partners[OLD].iter().enumerate() {
            new.inspect(|&new| self.join([positions[OLD][old], positions[NEW][new]], false));
        }
    }
}

/// What two entries have in common.
#[derive(Clone, Copy)]
enum MatchKey {
    Everything,
    Id,
    NameAndPosition,
    AllButPosition,
    Position,
    Name,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Chunk,
    /// Every chunk and layer with the same record.
    Family,
}

/// What is tried, in order, for the entries that have no equal in their own chunk.
const PASSES: [(MatchKey, Within, Similarity); 8] = [
    (MatchKey::Everything, Within::Family, Similarity::Any),
    (MatchKey::Id, Within::Chunk, Similarity::Closest),
    (MatchKey::NameAndPosition, Within::Chunk, Similarity::Closest),
    (MatchKey::NameAndPosition, Within::Family, Similarity::Closest),
    (MatchKey::AllButPosition, Within::Chunk, Similarity::Closest),
    (MatchKey::Position, Within::Chunk, Similarity::Closest),
    (MatchKey::Name, Within::Chunk, Similarity::Alike),
    (MatchKey::AllButPosition, Within::Family, Similarity::Closest),
];

/// Where the keys lie in the entries of a table.
struct KeyRanges {
    name: Range<usize>,
    position: Range<usize>,
    id: Option<&'static str>,
    /// The first table with which it can trade entries.
    family: usize,
}

impl KeyRanges {
    fn of(tables: &TablePair, all_tables: &[&TablePair]) -> Self {
        let is_same_family = |other: &&TablePair| {
            std::ptr::eq(*other, tables)
                || (tables.record.places_actors() && other.record == tables.record)
        };
        Self {
            name: tables.record.actor_field().map_or(0..0, Field::bytes),
            position: content::position_bytes(tables.record),
            id: tables.id,
            family: all_tables.iter().position(is_same_family).unwrap_or_default(),
        }
    }

    fn key<'c>(
        &self,
        match_key: MatchKey,
        entry: Entry,
        content: &'c [u8],
    ) -> Option<([&'c [u8]; 2], i64)> {
        let (name, position) = (&content[self.name.clone()], &content[self.position.clone()]);
        let parts = match match_key {
            MatchKey::Everything => [content, &[]],
            MatchKey::Id => return Some(([&[], &[]], entry.number_named(self.id?)?)),
            _ if position.is_empty() => return None,
            MatchKey::NameAndPosition => [name, position],
            MatchKey::AllButPosition => {
                [&content[..self.position.start], &content[self.position.end..]]
            }
            MatchKey::Position => [position, &[]],
            // One with another id and another position is another entry.
            MatchKey::Name if self.id.is_some() => return None,
            MatchKey::Name => [name, &[]],
        };
        Some((parts, 0))
    }
}
