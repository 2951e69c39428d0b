//! Pairs old entries with new ones, in passes from the surest likeness to the least sure.
//!
//! A pass groups the entries still unpaired by a key. Only small groups are compared pairwise,
//! out of a budget that grows with the input, so the work stays near linear.

use std::{collections::HashMap, hash::Hash, ops::Range};

use super::{
    NEW, OLD,
    content::{Contents, position_bytes},
    fields,
};
use crate::model::layout::Entry;

/// Comparisons allowed whatever the size: enough for the largest real room.
const BASE_BUDGET: usize = 1 << 16;
const BUDGET_PER_ENTRY: usize = 2;

/// How much alike two entries of a group must be to pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Similarity {
    /// The key says that they are the same.
    Identical,
    /// The key is enough; the closest pair first.
    Closest,
    /// Half of their fields must agree as well.
    Alike,
}

pub(crate) struct Matcher<'a> {
    pub entries: [&'a [Entry<'a>]; 2],
    contents: &'a [Contents; 2],
    /// For each entry, the index of its partner on the other side.
    pub partners: [Vec<Option<usize>>; 2],
    budget: &'a mut Budget,
}

/// How many more pairs of entries may be compared.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new(entries: usize) -> Self {
        Self(BASE_BUDGET + BUDGET_PER_ENTRY * entries)
    }

    fn spend(&mut self, pairs: usize) -> bool {
        const FREE: usize = 16;
        pairs <= FREE || self.0.checked_sub(pairs).map(|left| self.0 = left).is_some()
    }
}

impl<'a> Matcher<'a> {
    pub fn new(
        entries: [&'a [Entry<'a>]; 2],
        contents: &'a [Contents; 2],
        budget: &'a mut Budget,
    ) -> Self {
        Self { entries, contents, partners: entries.map(|side| vec![None; side.len()]), budget }
    }

    pub fn content(&self, side: usize, index: usize) -> &'a [u8] {
        self.contents[side].get(index)
    }

    pub fn link(&mut self, old: usize, new: usize) {
        self.partners[OLD][old] = Some(new);
        self.partners[NEW][new] = Some(old);
    }

    /// Pairs what stayed where it was, so that duplicates keep their indexes.
    pub fn align(&mut self, [old, new]: [Range<usize>; 2]) {
        let in_step = old.len() == new.len();
        let mut prefix = 0;
        for (old, new) in old.clone().zip(new.clone()) {
            if self.content(OLD, old) == self.content(NEW, new) {
                self.link(old, new);
                prefix += 1;
            } else if !in_step {
                break;
            }
        }
        if !in_step {
            for (old, new) in old.skip(prefix).rev().zip(new.skip(prefix).rev()) {
                if self.content(OLD, old) != self.content(NEW, new) {
                    break;
                }
                self.link(old, new);
            }
        }
    }

    /// Pairs unpaired entries that have the same key, which is given their side and index.
    pub fn pass<K: Hash + Eq>(
        &mut self,
        similarity: Similarity,
        key: impl Fn(usize, usize) -> Option<K>,
    ) {
        self.each_group(key, |matcher, old, new| matcher.pair_group(similarity, old, new));
    }

    pub fn each_group<K: Hash + Eq>(
        &mut self,
        key: impl Fn(usize, usize) -> Option<K>,
        mut pair_group: impl FnMut(&mut Self, &[usize], &[usize]),
    ) {
        let unpaired = |side: usize| {
            let partners = &self.partners[side];
            (0..partners.len()).filter(|&index| partners[index].is_none())
        };
        if unpaired(NEW).next().is_none() {
            return;
        }
        // A member is its group, its side and its index.
        let mut members = Vec::new();
        let mut groups = HashMap::with_capacity(unpaired(OLD).count());
        for index in unpaired(OLD) {
            let next = groups.len();
            members.extend(
                key(OLD, index).map(|key| (*groups.entry(key).or_insert(next), OLD, index)),
            );
        }
        if !groups.is_empty() {
            members.extend(
                unpaired(NEW).filter_map(|at| Some((*groups.get(&key(NEW, at)?)?, NEW, at))),
            );
        }
        members.sort_unstable();
        let places: Vec<_> = members.iter().map(|member| member.2).collect();
        let mut rest = &places[..];
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            let both;
            (both, rest) = rest.split_at(group.len());
            let (old, new) = both.split_at(group.partition_point(|member| member.1 == OLD));
            if !new.is_empty() {
                pair_group(self, old, new);
            }
        }
    }

    pub fn pair_group(&mut self, similarity: Similarity, old: &[usize], new: &[usize]) {
        if similarity == Similarity::Identical || old.len() + new.len() == 2 {
            return self.link_each(similarity, in_step(old, new));
        }
        if self.budget.spend(old.len().saturating_mul(new.len())) {
            let pairs = old.iter().flat_map(|&old| new.iter().map(move |&new| (old, new)));
            let mut pairs: Vec<_> = pairs
                .map(|(old, new)| (self.cost(old, new), old.abs_diff(new), old, new))
                .collect();
            pairs.sort_unstable();
            return self.link_each(similarity, pairs.into_iter().map(|(.., old, new)| (old, new)));
        }
        // Too many to compare: either the file's order or the order in space has probably held.
        let sorted = [(OLD, old), (NEW, new)].map(|(side, places)| {
            let mut places = places.to_vec();
            places
                .sort_by_cached_key(|&at| self.entries[side][at].position().map(|at| at.map(rank)));
            places
        });
        let total = |[old, new]: &[&[usize]; 2]| {
            let costs = in_step(old, new).map(|(old, new)| self.cost(old, new));
            costs.fold((0, 0), |total: (usize, u64), cost| (total.0 + cost.0, total.1 + cost.1))
        };
        let best = [[old, new], [&sorted[OLD], &sorted[NEW]]].into_iter().min_by_key(total);
        let [old, new] = best.unwrap_or_default();
        self.link_each(similarity, in_step(old, new));
    }

    fn link_each(&mut self, similarity: Similarity, pairs: impl Iterator<Item = (usize, usize)>) {
        for (old, new) in pairs {
            if self.partners[OLD][old].or(self.partners[NEW][new]).is_none()
                && (similarity != Similarity::Alike
                    || fields::are_alike(self.entries[OLD][old], self.entries[NEW][new]))
            {
                self.link(old, new);
            }
        }
    }

    /// The bytes that differ outside the position, and the distance.
    fn cost(&self, old: usize, new: usize) -> (usize, u64) {
        // Lists may be long, and their starts tell them apart.
        const MOST_BYTES: usize = 512;
        let position = position_bytes(self.entries[OLD][old].record());
        let [a, b] = [self.content(OLD, old), self.content(NEW, new)];
        let bytes = a.iter().zip(b).take(MOST_BYTES).enumerate();
        let differing = bytes.filter(|(at, (a, b))| a != b && !position.contains(at)).count();
        let ends = self.entries[OLD][old].position().zip(self.entries[NEW][new].position());
        let distance: f32 = ends.map_or(0.0, |(a, b)| (0..3).map(|at| (a[at] - b[at]).abs()).sum());
        (differing + a.len().abs_diff(b.len()), u64::from(distance as u32))
    }
}

fn in_step<'p>(old: &'p [usize], new: &'p [usize]) -> impl Iterator<Item = (usize, usize)> + 'p {
    old.iter().copied().zip(new.iter().copied())
}

/// A whole number that sorts as the float does.
fn rank(number: f32) -> i32 {
    let bits = number.to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
