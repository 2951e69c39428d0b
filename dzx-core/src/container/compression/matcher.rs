//! The match finder. It chooses the same tokens as Nintendo's encoders.

use std::{hint::select_unpredictable, marker::PhantomData};

use super::{
    MIN_COPY, WINDOW,
    codec::{Codec, Repeat},
    spans::common_prefix,
};

const HASH_BITS: u32 = 13;
const HASHES: usize = 1 << HASH_BITS;
/// Room for a link after each slot of the window and before each queue, as a power of two.
const LINKS: usize = 2 * HASHES;
const NONE: u16 = u16::MAX;

/// How many bytes past the end of its tokens a decision can depend on. Lazy matching sees
/// farthest: see [`Codec::LAZY`].
pub(super) const LOOKAHEAD: usize = 3;

/// One step of the encoder: a literal, a copy, or a literal and then a copy.
pub(super) struct Decision {
    pub literal: Option<u8>,
    pub copy: Option<Repeat>,
}

impl Decision {
    /// How many bytes of data it covers.
    pub fn len(&self) -> usize {
        usize::from(self.literal.is_some()) + self.copy.map_or(0, |copy| copy.len)
    }
}

/// Hash chains over the window: positions are queued by their first three bytes, oldest first.
pub(super) struct Matcher<'a, C> {
    data: &'a [u8],
    codec: PhantomData<C>,
    /// The positions that have been queued since the last restart.
    queued: std::ops::Range<usize>,
    /// For each slot, the next in its queue. From `WINDOW` on, the first slot of each queue.
    links: [u16; LINKS],
    /// For each queue, its last link.
    tails: [u16; HASHES],
}

impl<'a, C: Codec> Matcher<'a, C> {
    pub fn new(data: &'a [u8]) -> Self {
        let tails = std::array::from_fn(|hash| (WINDOW + hash) as u16);
        Self { data, codec: PhantomData, queued: 0..0, links: [NONE; LINKS], tails }
    }

    /// The decision at `at`, which must lie past the tokens of the one before.
    #[inline]
    pub fn decide(&mut self, at: usize) -> Decision {
        let literal = Some(self.data[at]);
        let Some(copy) = self.longest(at, MIN_COPY) else {
            return Decision { literal, copy: None };
        };
        match C::LAZY.then(|| self.longest(at + 1, copy.len + 2)).flatten() {
            None => Decision { literal: None, copy: Some(copy) },
            later => Decision { literal, copy: later },
        }
    }

    /// The longest match of at least `min` bytes, and the farthest among equals.
    #[inline]
    fn longest(&mut self, at: usize, min: usize) -> Option<Repeat> {
        let data = self.data;
        let wanted = &data[at..data.len().min(at + C::MAX_COPY)];
        if wanted.len() < min {
            return None;
        }
        self.queue_up_to(at);
        let reach = at.min(WINDOW);
        let mut best = Repeat { len: min - 1, distance: 0 };

        // A better match must hold the three bytes that end just past the best one. Their queue is
        // usually far shorter than that of the first three, which are often zeros.
        'queues: while best.len < wanted.len() {
            let skip = best.len + 1 - MIN_COPY;
            let mut slot = self.links[WINDOW + self.hash(at + skip)];
            while slot != NONE {
                let distance = at.wrapping_sub(usize::from(slot) + 1) % WINDOW + 1 + skip;
                if (C::MIN_DISTANCE..=reach).contains(&distance)
                    && improve(&mut best, &data[at - distance..], wanted, distance)
                {
                    continue 'queues;
                }
                slot = self.links[usize::from(slot) % WINDOW];
            }
            // For the nearest matches those bytes lie past `at`, and are not queued yet.
            for distance in (C::MIN_DISTANCE..=skip.min(reach)).rev() {
                if improve(&mut best, &data[at - distance..], wanted, distance)
                    && best.len == wanted.len()
                {
                    break;
                }
            }
            break;
        }
        (best.len >= min).then_some(best)
    }

    #[inline]
    fn queue_up_to(&mut self, end: usize) {
        if end > self.queued.end + WINDOW {
            self.restart(end - WINDOW);
        }
        for at in self.queued.end..end {
            let slot = at % WINDOW;
            if at >= self.queued.start + WINDOW {
                let (hash, next) = (self.hash(at - WINDOW), self.links[slot]);
                self.links[WINDOW + hash] = next;
                let head = (WINDOW + hash) as u16;
                self.tails[hash] = select_unpredictable(next == NONE, head, self.tails[hash]);
            }
            let hash = self.hash(at);
            self.links[slot] = NONE;
            self.links[usize::from(self.tails[hash]) % LINKS] = slot as u16;
            self.tails[hash] = slot as u16;
        }
        self.queued.end = end;
    }

    #[cold]
    fn restart(&mut self, at: usize) {
        *self = Self { queued: at..at, ..Self::new(self.data) };
    }

    #[inline]
    fn hash(&self, at: usize) -> usize {
        let bytes = &self.data[at..at + MIN_COPY];
        let word = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
        (word.wrapping_mul(0x9E37_79B1) >> (32 - HASH_BITS)) as usize
    }
}

/// Makes `candidate` the best match if it is longer, and says whether it was.
#[inline(always)]
fn improve(best: &mut Repeat, candidate: &[u8], wanted: &[u8], distance: usize) -> bool {
    if candidate[best.len] != wanted[best.len] {
        return false;
    }
    let len = common_prefix(candidate, wanted);
    let is_longer = len > best.len;
    if is_longer {
        *best = Repeat { len, distance };
    }
    is_longer
}
