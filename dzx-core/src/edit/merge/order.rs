//! The three-way merge of one value, and of the order of a list.

use std::collections::{HashMap, HashSet};

use crate::analysis::matching::matcher::out_of_order;

/// The index of each version in an array of three.
pub(super) const BASE: usize = 0;
pub(super) const OURS: usize = 1;
pub(super) const THEIRS: usize = 2;

/// The value of the side that changed it. Nothing if both did, differently.
pub(super) fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if base == theirs || ours == theirs { Some(ours) } else { (base == ours).then_some(theirs) }
}

/// The items of `base` that have passed others in `side`.
pub(super) fn reordered(base: &[usize], side: &[usize]) -> Vec<usize> {
    let places: HashMap<_, _> = side.iter().copied().zip(0..).collect();
    let partners: Vec<_> = base.iter().map(|item| places.get(item).copied()).collect();
    base.iter().zip(out_of_order(&partners)).filter(|it| it.1).map(|it| *it.0).collect()
}

/// The items of both lists that `stay`, in the order of `first`. One that only `second` has follows
/// the item that it follows there, behind any that `first` has put in the same place.
pub(super) fn interleave(
    first: &[usize],
    second: &[usize],
    stays: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let [in_first, in_second] = [first, second].map(HashSet::<_>::from_iter);
    let (mut behind, mut anchor) = (HashMap::<_, Vec<_>>::new(), None);
    for item in second {
        match in_first.contains(item) {
            true => anchor = Some(item),
            false => behind.entry(anchor).or_default().push(*item),
        }
    }
    let (mut all, mut anchor) = (Vec::new(), None);
    for item in first {
        if in_second.contains(item) {
            all.extend(behind.remove(&anchor.replace(item)).unwrap_or_default());
        }
        all.push(*item);
    }
    all.extend(behind.remove(&anchor).unwrap_or_default());
    all.retain(|&item| stays(item));
    all
}

/// The merged order, in which either side may have moved items. It is `Err`, and follows ours, if
/// both have, in different ways.
pub(super) fn merge(
    [base, ours, theirs]: [&[usize]; 3],
    stays: impl Fn(usize) -> bool,
) -> Result<Vec<usize>, Vec<usize>> {
    if reordered(base, theirs).is_empty() || reordered(ours, theirs).is_empty() {
        Ok(interleave(ours, theirs, stays))
    } else if reordered(base, ours).is_empty() {
        Ok(interleave(theirs, ours, stays))
    } else {
        Err(interleave(ours, theirs, stays))
    }
}
