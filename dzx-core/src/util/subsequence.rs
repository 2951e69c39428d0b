//! Longest increasing subsequence, and the alignment of two lists that is built on it.
//!
//! An alignment gives, for each item of the new list, its index in the old one.

use std::{collections::HashMap, hash::Hash};

/// As many pairs as can be that are in the same order on both sides, given the first side's partners.
pub(crate) fn longest_increasing(partners: &[Option<usize>]) -> Vec<[usize; 2]> {
    // The last pair of the best run of each length, and the pair before each pair in its run.
    let mut tails: Vec<[usize; 2]> = Vec::new();
    let mut before = vec![None; partners.len()];
    for pair in partners.iter().enumerate().filter_map(|(old, &new)| Some([old, new?])) {
        let length = tails.partition_point(|tail| tail[1] < pair[1]);
        before[pair[0]] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = pair,
            None => tails.push(pair),
        }
    }
    let mut run: Vec<_> =
        std::iter::successors(tails.last().copied(), |pair| before[pair[0]]).collect();
    run.reverse();
    run
}

/// An alignment without the pairs that cross others.
pub(crate) fn in_order(origins: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut kept = vec![None; origins.len()];
    longest_increasing(origins).into_iter().for_each(|[new, old]| kept[new] = Some(old));
    kept
}

/// Aligns equal items. Those that kept their distance from either end go first, so that a change
/// to one of several equal items stays with that one.
pub(crate) fn pair_equal<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let (mut origins, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let (from_start, from_end) = ((0..old.len()).zip(0..new.len()), (0..old.len()).rev());
    for ends in [from_start.collect::<Vec<_>>(), from_end.zip((0..new.len()).rev()).collect()] {
        for (from, to) in ends {
            if !is_taken[from] && origins[to].is_none() && old[from] == new[to] {
                (origins[to], is_taken[from]) = (Some(from), true);
            } else if old.len() != new.len() {
                break;
            }
        }
    }
    let mut free: HashMap<&T, Vec<usize>> = HashMap::new();
    for (index, item) in old.iter().enumerate().rev().filter(|it| !is_taken[it.0]) {
        free.entry(item).or_default().push(index);
    }
    for (origin, item) in origins.iter_mut().zip(new).filter(|it| it.0.is_none()) {
        *origin = free.get_mut(item).and_then(Vec::pop);
    }
    origins
}

/// Pairs each new item that is left with an old one that is left after the same neighbour.
pub(crate) fn pair_gaps(origins: &mut [Option<usize>], old_len: usize) {
    let mut is_taken = vec![false; old_len];
    origins.iter().flatten().for_each(|&old| is_taken[old] = true);
    let mut next = 0;
    for origin in origins {
        if origin.is_none() && is_taken.get(next) == Some(&false) {
            (*origin, is_taken[next]) = (Some(next), true);
        }
        next = origin.map_or(next, |old| old + 1);
    }
}
