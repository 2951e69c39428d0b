//! Finds the long runs of bytes that an edit left alone, wherever they have moved to.
//!
//! It looks only at the bytes, so it sees into nested archives, and a span cannot be wrong.

use super::WINDOW;

/// The old data is sampled this often. A span worth having covers several samples.
const SAMPLE_STEP: usize = WINDOW / 8;
const SAMPLE: usize = 16;

/// Bytes that are the same in the old and the new data.
pub(super) struct Span {
    pub old: usize,
    pub new: usize,
    pub len: usize,
}

/// The common start, then spans longer than the window, in the order of `new`.
pub(super) fn unchanged(old: &[u8], new: &[u8]) -> Vec<Span> {
    let mut covered = common_prefix(old, new);
    let mut spans = vec![Span { old: 0, new: 0, len: covered }];

    let slots = (old.len() / SAMPLE_STEP * 4).next_power_of_two();
    let slot = |sample: &[u8; SAMPLE]| hash(sample) & (slots - 1);
    let mut samples = vec![0_u32; slots];
    // Among equal samples the first wins, as it has the most data after it to match.
    for at in (0..old.len()).step_by(SAMPLE_STEP).rev() {
        if let Some(sample) = old[at..].first_chunk() {
            samples[slot(sample)] = at as u32;
        }
    }

    let mut at = covered;
    while let Some(sample) = new[at..].first_chunk() {
        let from = samples[slot(sample)] as usize;
        if !old[from..].starts_with(sample) {
            at += 1;
            continue;
        }
        let earlier = old[..from].iter().rev().zip(new[covered..at].iter().rev());
        let before = earlier.take_while(|(a, b)| a == b).count();
        let after = common_prefix(&old[from..], &new[at..]);
        if before + after > WINDOW {
            spans.push(Span { old: from - before, new: at - before, len: before + after });
            covered = at + after;
        }
        at += after;
    }
    spans
}

fn hash(sample: &[u8; SAMPLE]) -> usize {
    let mix = |word: u64| word.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let whole = u128::from_le_bytes(*sample);
    (mix(mix(whole as u64).rotate_left(32) ^ (whole >> 64) as u64) >> 40) as usize
}

/// How many bytes `a` and `b` start with in common.
#[inline]
pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + a[len..].iter().zip(&b[len..]).take_while(|(a, b)| a == b).count()
}
