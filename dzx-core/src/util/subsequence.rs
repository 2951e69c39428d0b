//! Longest increasing subsequence.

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
