//! Pairs old entries with new ones, in passes from the surest likeness to the least sure.
//!
//! A pass groups the entries still unpaired by a key. Only small groups are compared pairwise,
//! out of a budget that grows with the input, so the work stays near linear.

use std::{collections::HashMap, hash::Hash, ops::Range};

use itertools::Itertools;

use super::{NEW, OLD, content, fields, labels};
use crate::{model::layout::Entry, util::subsequence};

/// Comparisons allowed whatever the size: enough for the largest real room.
const BASE_BUDGET: usize = 1 << 16;
const BUDGET_PER_ENTRY: usize = 2;

/// How much alike two entries of a group must be to pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Similarity {
    /// The key is enough; they pair in order.
    Any,
    /// The key is enough; the closest pair first.
    Closest,
    /// Half of their fields must agree as well.
    Alike,
}

pub(super) struct Matcher<'a> {
    entries: [&'a [Entry<'a>]; 2],
    contents: [&'a [&'a [u8]]; 2],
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
        contents: [&'a [&'a [u8]]; 2],
        budget: &'a mut Budget,
    ) -> Self {
        Self { entries, contents, partners: entries.map(|side| vec![None; side.len()]), budget }
    }

    fn link(&mut self, old: usize, new: usize) {
        self.partners[OLD][old] = Some(new);
        self.partners[NEW][new] = Some(old);
    }

    /// Pairs the entries in these ranges whose contents are equal. Duplicates keep their indexes.
    pub fn pair_equal(&mut self, [old, new]: [Range<usize>; 2]) {
        let origins = subsequence::pair_equal(
            &self.contents[OLD][old.clone()],
            &self.contents[NEW][new.clone()],
        );
        for (new, origin) in new.zip(origins) {
            origin.inspect(|origin| self.link(old.start + origin, new));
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

    fn each_group<K: Hash + Eq>(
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
        for (index, key) in unpaired(OLD).filter_map(|index| Some((index, key(OLD, index)?))) {
            let next = groups.len();
            members.push((*groups.entry(key).or_insert(next), OLD, index));
        }
        if groups.is_empty() {
            return;
        }
        members
            .extend(unpaired(NEW).filter_map(|at| Some((*groups.get(&key(NEW, at)?)?, NEW, at))));
        members.sort_unstable();
        let indexes: Vec<_> = members.iter().map(|member| member.2).collect();
        let mut rest = &indexes[..];
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            let both;
            (both, rest) = rest.split_at(group.len());
            let (old, new) = both.split_at(group.partition_point(|member| member.1 == OLD));
            if !new.is_empty() {
                pair_group(self, old, new);
            }
        }
    }

    fn pair_group(&mut self, similarity: Similarity, old: &[usize], new: &[usize]) {
        if similarity == Similarity::Any || old.len() + new.len() == 2 {
            return self.link_each(similarity, in_step(old, new));
        }
        if self.budget.spend(old.len().saturating_mul(new.len())) {
            let ranked =
                |(&old, &new): (&usize, &usize)| (self.cost(old, new), old.abs_diff(new), old, new);
            let pairs = old.iter().cartesian_product(new).map(ranked).sorted_unstable();
            return self.link_each(similarity, pairs.map(|(.., old, new)| (old, new)));
        }
        // Too many to compare: either the file's order or the order in space has probably held.
        let sorted = [(OLD, old), (NEW, new)].map(|(side, indexes)| {
            let position =
                |&index: &usize| self.entries[side][index].position().map(|it| it.map(rank));
            indexes.iter().copied().sorted_by_cached_key(position).collect_vec()
        });
        let total = |[old, new]: &[&[usize]; 2]| {
            let costs = in_step(old, new).map(|(old, new)| self.cost(old, new));
            costs.fold((0, 0), |total: (usize, u64), cost| (total.0 + cost.0, total.1 + cost.1))
        };
        let best = [[old, new], [&sorted[OLD], &sorted[NEW]]].into_iter().min_by_key(total);
        let [old, new] = best.unwrap_or_default();
        self.link_each(similarity, in_step(old, new));
    }

    /// Whether some entry is far more like another than like the one in step with it, as after an
    /// insertion and a removal among changed entries.
    fn has_closer_pair(&mut self, old: &[usize], new: &[usize]) -> bool {
        const FAR: usize = 3;
        self.budget.spend(old.len().saturating_mul(new.len()))
            && in_step(old, new).any(|(old, own)| {
                let differing = self.cost(old, own).0;
                self.entries[OLD][old].bytes != self.entries[NEW][own].bytes
                    && new.iter().any(|&other| FAR * self.cost(old, other).0.max(1) < differing)
            })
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
        let position = content::position_bytes(self.entries[OLD][old].record());
        let [a, b] = [self.contents[OLD][old], self.contents[NEW][new]];
        let bytes = a.iter().zip(b).take(MOST_BYTES).enumerate();
        let differing = bytes.filter(|(at, (a, b))| a != b && !position.contains(at)).count();
        let ends = self.entries[OLD][old].position().zip(self.entries[NEW][new].position());
        let distance: f32 = ends.map_or(0.0, |(a, b)| (0..3).map(|at| (a[at] - b[at]).abs()).sum());
        (differing + a.len().abs_diff(b.len()), u64::from(distance as u32))
    }
}

/// Aligns two lists whose order means something: for each entry of each, the index of its partner.
pub(crate) fn align(entries: [&[Entry]; 2], budget: &mut Budget) -> [Vec<Option<usize>>; 2] {
    if entries.iter().flat_map(|side| side.first()).any(|entry| entry.record().key().is_some()) {
        let (origins, mut partners) =
            (labels::pair_by_key(entries[OLD], entries[NEW]), vec![None; entries[OLD].len()]);
        origins
            .iter()
            .enumerate()
            .for_each(|(new, old)| old.iter().for_each(|&old| partners[old] = Some(new)));
        return [partners, origins];
    }
    let [old, new] = &mut [Vec::new(), Vec::new()];
    let contents = [content::of_all(entries[OLD], old), content::of_all(entries[NEW], new)];
    let mut matcher = Matcher::new(entries, [&contents[OLD], &contents[NEW]], budget);
    matcher.pair_equal(entries.map(|side| 0..side.len()));

    // What is left lies in gaps between the pairs that kept their order.
    let kept = subsequence::longest_increasing(&matcher.partners[OLD]);
    let gap = |side: usize, index| kept.partition_point(|pair: &[usize; 2]| pair[side] < index);
    let pair_gap = |matcher: &mut Matcher, old: &[usize], new: &[usize]| {
        let is_appended = old.len() < new.len() && gap(OLD, old[0]) == kept.len();
        let is_best = is_appended || old.len() == new.len() && !matcher.has_closer_pair(old, new);
        matcher.pair_group(if is_best { Similarity::Any } else { Similarity::Closest }, old, new);
    };
    matcher.each_group(|side, index| Some(gap(side, index)), pair_gap);
    matcher.pass(Similarity::Any, |_, index| Some(index));
    matcher.partners
}

/// For each old entry, whether it has a partner that has passed, or been passed by, others.
pub(crate) fn out_of_order(partners: &[Option<usize>]) -> Vec<bool> {
    let mut moved: Vec<_> = partners.iter().map(Option::is_some).collect();
    subsequence::longest_increasing(partners).into_iter().for_each(|pair| moved[pair[OLD]] = false);
    moved
}

fn in_step<'p>(old: &'p [usize], new: &'p [usize]) -> impl Iterator<Item = (usize, usize)> + 'p {
    old.iter().copied().zip(new.iter().copied())
}

/// A whole number that sorts as the float does.
fn rank(number: f32) -> i32 {
    let bits = number.to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
