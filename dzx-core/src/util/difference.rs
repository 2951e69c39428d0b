//! The one stretch in which two texts differ.

use std::ops::Range;

/// What is left of `old` and of `new` without the start and the end that they share.
pub(crate) fn difference(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    /// Whole blocks are compared first, which is many times faster than byte by byte.
    const BLOCK: usize = 256;
    fn shared<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).count()
    }
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let start = BLOCK * shared(a.chunks_exact(BLOCK), b.chunks_exact(BLOCK));
    let start = old.floor_char_boundary(start + shared(a[start..].iter(), b[start..].iter()));
    let (a, b) = (&a[start..], &b[start..]);
    let end = BLOCK * shared(a.rchunks_exact(BLOCK), b.rchunks_exact(BLOCK));
    let end = end + shared(a.iter().rev().skip(end), b.iter().rev().skip(end));
    let end = old.len() - old.ceil_char_boundary(old.len() - end);
    (start..old.len() - end, start..new.len() - end)
}
