//! Decides what becomes of each entry: where it goes, what it holds, or that it is a conflict.
//!
//! A conflict keeps our version. That can undo a shift, or take away what one of their entries
//! points at, so the decisions are made again until no conflict is new.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::{
    entry,
    identity::{Identities, SharedChunk, is_index},
    order::{self, BASE, OURS, THEIRS, pick},
};
use crate::{
    analysis::references::can_hold, formats::collision::TRIANGLES, model::layout::EntryBuf,
};

/// Whether something that the merge cannot see points at the entries of a chunk by position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unseen {
    No,
    /// Only at those that the base has.
    Old,
    /// A room's collision could. An entry that the room's own file uses was added for that use.
    Unlikely,
    Possible,
}

pub(super) struct Decisions<'a> {
    identities: &'a Identities<'a>,
    /// Why each entry in conflict is.
    pub conflicts: BTreeMap<usize, String>,
    /// The chunks that keep our order.
    frozen: HashSet<usize>,
    /// For each chunk, its entries.
    pub orders: Vec<Vec<usize>>,
    /// For each entry, its index. Those that are left out follow the rest.
    pub numbers: Vec<usize>,
    /// For each entry, what it holds, unless it is left out.
    pub merged: Vec<Option<EntryBuf>>,
}

impl<'a> Decisions<'a> {
    /// `conflicts` are those known already. With `refusal`, that is the reason why none of their changes is taken.
    pub fn of(
        identities: &'a Identities<'a>,
        unseen: &dyn Fn(&SharedChunk) -> Unseen,
        conflicts: BTreeMap<usize, String>,
        refusal: Option<&str>,
    ) -> Self {
        let (frozen, orders, numbers, merged) = Default::default();
        let mut own = Self { identities, conflicts, frozen, orders, numbers, merged };
        loop {
            let before = (own.conflicts.len(), own.frozen.len());
            own.arrange();
            own.merge_entries(refusal);
            own.check_targets();
            (0..identities.chunks.len()).for_each(|chunk| own.check_shifts(chunk, unseen));
            if before == (own.conflicts.len(), own.frozen.len()) {
                return own;
            }
        }
    }

    /// One side's version of an entry, with the indexes of the merged files.
    pub fn version(&self, id: usize, side: usize) -> Option<EntryBuf> {
        self.identities.renumbered(id, side, |target| Some(self.numbers[target]))
    }

    fn homes(&self, id: usize) -> [Option<usize>; 3] {
        self.identities.entries[id].each_ref().map(|it| it.as_ref().map(|it| it.chunk))
    }

    /// The chunk that an entry goes to.
    fn home(&self, id: usize) -> Option<usize> {
        let homes = self.homes(id);
        pick(homes).filter(|_| !self.conflicts.contains_key(&id)).unwrap_or(homes[OURS])
    }

    fn refuse(&mut self, id: usize, why: impl Into<String>) {
        self.conflicts.entry(id).or_insert_with(|| why.into());
    }

    fn arrange(&mut self) {
        self.numbers = vec![0; self.identities.entries.len()];
        self.orders.clear();
        for (place, chunk) in self.identities.chunks.iter().enumerate() {
            let sides @ [base, ours, theirs] = chunk.entries.each_ref().map(Vec::as_slice);
            let stays = |id| self.home(id) == Some(place);
            let order = match self.frozen.contains(&place) {
                true => Ok(order::interleave(ours, theirs, stays)),
                false => order::merge(sides, stays),
            };
            // The order of actors means nothing, and a new tree sorts the triangles anew.
            let is_unordered = chunk.any().usual_record().is_some_and(|it| it.places_actors())
                || chunk.any().magic() == TRIANGLES;
            if order.is_err() && !is_unordered {
                for id in order::reordered(base, theirs) {
                    self.refuse(id, "both reordered the entries");
                }
            }
            let order = order.unwrap_or_else(|ours| ours);
            let left_out =
                theirs.iter().chain(base).filter(|&&id| self.home(id).is_none()).unique();
            let left_out = left_out.sorted_by_key(|id| !self.conflicts.contains_key(id));
            for (number, &id) in order.iter().chain(left_out).enumerate() {
                self.numbers[id] = number;
            }
            self.orders.push(order);
        }
    }

    fn merge_entries(&mut self, refusal: Option<&str>) {
        self.merged.clear();
        for id in 0..self.identities.entries.len() {
            let versions = [BASE, OURS, THEIRS].map(|side| self.version(id, side));
            let entries = versions.each_ref().map(|it| it.as_ref().map(EntryBuf::as_entry));
            let homes = self.homes(id);
            let placed = [BASE, OURS, THEIRS].map(|side| entries[side].zip(homes[side]));
            let merged = match (pick(placed), entries, refusal) {
                _ if self.conflicts.contains_key(&id) => Err(String::new()),
                (picked, _, Some(why)) if picked != Some(placed[OURS]) => Err(why.into()),
                (Some(picked), ..) => Ok(picked.map(|it| it.0.to_buf())),
                (_, [_, None, _], _) => Err("we removed it, and they changed it".into()),
                (_, [_, _, None], _) => Err("we changed it, and they removed it".into()),
                (_, [Some(base), Some(ours), Some(theirs)], _) if pick(homes).is_some() => {
                    entry::merge([base, ours, theirs]).map(Some)
                }
                _ => Err("the two sides put it in different places".into()),
            };
            let [_, ours, _] = versions;
            let merged = merged.map_err(|why| self.refuse(id, why));
            self.merged.push(merged.unwrap_or(ours));
        }
    }

    /// Refuses to lose an entry that the other side has begun to use, or to give it an index that
    /// a field cannot hold.
    fn check_targets(&mut self) {
        let identities = self.identities;
        for (id, side) in (0..identities.entries.len()).cartesian_product([OURS, THEIRS]) {
            let is_ours_alone = self.conflicts.contains_key(&id);
            if self.home(id).is_none() || is_ours_alone && side == THEIRS {
                continue;
            }
            for (link, target) in identities.targets(id, side) {
                let (referral, number) = (link.referral, self.numbers[target] as i64);
                let is_new = || !identities.targets(id, BASE).any(|it| it.1 == target);
                match self.home(target) {
                    None if is_ours_alone || is_new() => {
                        self.refuse(target, "one side removed it, and the other uses it");
                        if side == THEIRS {
                            let role = &referral.role().name;
                            self.refuse(id, format!("its {role} is in conflict"));
                        }
                    }
                    Some(chunk)
                        if is_index(link)
                            && !can_hold(referral.field, referral.reference, number) =>
                    {
                        let name = referral.field.name();
                        self.freeze(chunk, &format!("`{name}` cannot hold the index {number}"));
                    }
                    _ => {}
                }
            }
        }
    }

    /// Refuses to give an entry another index than it has on one side, where that side's other files
    /// may hold the index.
    fn check_shifts(&mut self, place: usize, unseen: &dyn Fn(&SharedChunk) -> Unseen) {
        let (identities, chunk) = (self.identities, &self.identities.chunks[place]);
        if !chunk.any().is_indexed() || self.frozen.contains(&place) {
            return;
        }
        let shifted = |side: usize| {
            let own = chunk.entries[side].iter().copied().enumerate();
            let own =
                own.filter(|&(index, id)| self.home(id).is_some() && self.numbers[id] != index);
            own.map(move |(_, id)| (id, side))
        };
        let shifted = shifted(OURS).chain(shifted(THEIRS)).collect_vec();
        let is_safe = shifted.is_empty()
            || match unseen(chunk) {
                Unseen::No => true,
                Unseen::Old => shifted.iter().all(|it| self.homes(it.0)[BASE].is_none()),
                Unseen::Unlikely => {
                    let all = (0..identities.entries.len()).cartesian_product([OURS, THEIRS]);
                    let used: HashSet<_> = all
                        .flat_map(|(id, side)| {
                            identities.targets(id, side).map(move |it| (it.1, side))
                        })
                        .collect();
                    // The side that moved an old entry has renumbered what points at it.
                    shifted.iter().all(|it| used.contains(it) || self.homes(it.0)[BASE].is_some())
                }
                Unseen::Possible => false,
            };
        if !is_safe {
            self.freeze(place, "entries would get other indexes, which another file may hold; if you keep them, correct it there");
        }
    }

    /// Makes conflicts of their insertions, removals and moves in a chunk; or of ours, if they have none.
    fn freeze(&mut self, place: usize, why: &str) {
        let [base, ours, theirs] = &self.identities.chunks[place].entries;
        let changes = |side: &[usize]| {
            let [old, new] = [&base[..], side].map(HashSet::<_>::from_iter);
            let changed = old.symmetric_difference(&new).map(|id| **id);
            changed.chain(order::reordered(base, side)).collect::<HashSet<_>>()
        };
        let (ours, theirs) = (changes(ours), changes(theirs));
        let own = &theirs - &ours;
        for id in if own.is_empty() { ours } else { own } {
            self.refuse(id, why);
        }
        self.frozen.insert(place);
    }
}
