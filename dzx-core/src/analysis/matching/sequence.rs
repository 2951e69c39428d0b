//! Pairs the entries of a table whose order means something.

use super::{
    OLD,
    content::Contents,
    matcher::{Budget, Matcher, Similarity},
};
use crate::{model::layout::Entry, util::subsequence::longest_increasing};

/// For each entry of each side, the index of its partner.
pub(crate) fn pair(entries: [&[Entry]; 2], budget: &mut Budget) -> [Vec<Option<usize>>; 2] {
    let contents = entries.map(Contents::of);
    let mut matcher = Matcher::new(entries, &contents, budget);
    matcher.align(entries.map(|side| 0..side.len()));
    matcher.pass(Similarity::Identical, |side, index| Some(contents[side].get(index)));

    // What is left lies in gaps between the pairs that kept their order.
    let kept = longest_increasing(&matcher.partners[OLD]);
    let gap = |side: usize, index| kept.partition_point(|pair: &[usize; 2]| pair[side] < index);
    matcher.each_group(
        |side, index| Some(gap(side, index)),
        |matcher, old, new| {
            let is_appended = old.len() < new.len() && gap(OLD, old[0]) == kept.len();
            let in_step = old.len() == new.len() || is_appended;
            matcher.pair_group(
                if in_step { Similarity::Identical } else { Similarity::Closest },
                old,
                new,
            );
        },
    );
    matcher.pass(Similarity::Identical, |_, index| Some(index));
    matcher.partners
}

/// For each old entry, whether it has a partner that has passed, or been passed by, others.
pub(crate) fn out_of_order(partners: &[Option<usize>]) -> Vec<bool> {
    let mut moved: Vec<_> = partners.iter().map(Option::is_some).collect();
    longest_increasing(partners).into_iter().for_each(|pair| moved[pair[OLD]] = false);
    moved
}
