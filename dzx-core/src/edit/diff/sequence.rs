//! Pairs the entries of a table whose order means something.

use super::{
    OLD,
    content::Contents,
    matcher::{Allowance, Matcher, Need},
};
use crate::{model::layout::Entry, util::subsequence::longest_increasing};

/// For each entry of each side, the place of its partner.
pub(super) fn pair(entries: [&[Entry]; 2], allowance: &mut Allowance) -> [Vec<Option<usize>>; 2] {
    let contents = entries.map(Contents::of);
    let mut matcher = Matcher::new(entries, &contents, allowance);
    matcher.align(entries.map(|side| 0..side.len()));
    matcher.pass(Need::Twins, |side, index| Some(contents[side].get(index)));

    // What is left lies in gaps between the pairs that kept their order.
    let kept = longest_increasing(&matcher.partners[OLD]);
    let gap = |side: usize, index| kept.partition_point(|pair: &[usize; 2]| pair[side] < index);
    matcher.each_group(
        |side, index| Some(gap(side, index)),
        |matcher, old, new| {
            let is_appended = old.len() < new.len() && gap(OLD, old[0]) == kept.len();
            let in_step = old.len() == new.len() || is_appended;
            matcher.settle(if in_step { Need::Twins } else { Need::Closest }, old, new);
        },
    );
    matcher.pass(Need::Twins, |_, index| Some(index));
    matcher.partners
}

/// For each old entry, whether it has a partner that has passed, or been passed by, others.
pub(super) fn out_of_order(partners: &[Option<usize>]) -> Vec<bool> {
    let mut moved: Vec<_> = partners.iter().map(Option::is_some).collect();
    longest_increasing(partners).into_iter().for_each(|pair| moved[pair[OLD]] = false);
    moved
}
