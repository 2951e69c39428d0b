//! A number that lies in some bits of a big-endian word of an entry.

use std::ops::RangeInclusive;

/// Where a number lies in an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bits {
    /// The first byte of the word.
    pub offset: usize,
    /// The bytes in the word: 1, 2 or 4.
    pub width: u8,
    low: u32,
    high: u32,
    /// How far `low` is shifted down; 0 if its bits are scattered.
    shift: u8,
    /// How many bits the number has.
    pub size: u8,
    pub signed: bool,
    /// Numbers from 0 to this one fit, and need only be shifted.
    plainly_fits: u32,
}

impl Bits {
    pub fn whole(offset: usize, width: u8, signed: bool) -> Self {
        Self::masked(offset, width, u32::MAX >> (32 - 8 * width), 0, signed)
    }

    pub fn masked(offset: usize, width: u8, low: u32, high: u32, signed: bool) -> Self {
        let shift = if is_one_run(low) { low.trailing_zeros() % 32 } else { 0 };
        let size = 32 - (low >> shift).leading_zeros() + high.count_ones();
        Self {
            offset,
            width,
            low,
            high,
            shift: shift as u8,
            size: size.clamp(1, 32) as u8,
            signed,
            plainly_fits: if is_one_run(low) { (low >> shift) >> u8::from(signed) } else { 0 },
        }
    }

    /// Its bits, in place.
    pub fn mask(self) -> u32 {
        self.low | self.high
    }

    pub fn is_scattered(self) -> bool {
        !is_one_run(self.low)
    }

    pub fn range(self) -> RangeInclusive<i64> {
        let count = 1_i64 << self.size;
        if self.signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    #[inline(always)]
    pub fn word(&self, entry: &[u8]) -> u32 {
        match (self.width, entry.get(self.offset..).unwrap_or_default()) {
            (4, &[a, b, c, d, ..]) => u32::from_be_bytes([a, b, c, d]),
            (2, &[a, b, ..]) => u16::from_be_bytes([a, b]).into(),
            (1, &[a, ..]) => a.into(),
            _ => 0,
        }
    }

    #[inline(always)]
    pub fn set_word(&self, entry: &mut [u8], word: u32) {
        match (self.width, entry.get_mut(self.offset..).unwrap_or_default()) {
            (4, [a, b, c, d, ..]) => [*a, *b, *c, *d] = word.to_be_bytes(),
            (2, [a, b, ..]) => [*a, *b] = (word as u16).to_be_bytes(),
            (1, [a, ..]) => *a = word as u8,
            _ => {}
        }
    }

    #[inline(always)]
    pub fn get(&self, entry: &[u8]) -> i64 {
        let word = self.word(entry);
        let mut number = i64::from((word & self.low) >> self.shift);
        if self.high != 0 {
            number |= i64::from((word & self.high) >> self.high.trailing_zeros())
                << self.low.count_ones();
        }
        if self.signed { self.sign_extended(number) } else { number }
    }

    fn sign_extended(self, number: i64) -> i64 {
        number << (64 - self.size) >> (64 - self.size)
    }

    /// The word's bits for `number`, if it fits.
    #[inline(always)]
    pub fn place(&self, number: i64) -> Option<u32> {
        if (0..=self.plainly_fits.into()).contains(&number) {
            return Some((number as u32) << self.shift);
        }
        self.place_any(number)
    }

    #[inline(never)]
    fn place_any(&self, number: i64) -> Option<u32> {
        let mut word = (number as u32) << self.shift & self.low;
        if self.high != 0 {
            word |= ((number >> self.low.count_ones()) as u32) << self.high.trailing_zeros()
                & self.high;
        }
        let fits = if self.is_scattered() {
            i64::from(word) == number
        } else if self.signed {
            self.sign_extended(number) == number
        } else {
            number >> self.size == 0
        };
        fits.then_some(word)
    }

    /// Stores bits that [`Self::place`] gave.
    #[inline(always)]
    pub fn put(&self, entry: &mut [u8], placed: u32) {
        self.set_word(entry, self.word(entry) & !self.mask() | placed);
    }

    /// Stores `number`, if it fits.
    pub fn set(self, entry: &mut [u8], number: i64) -> Option<()> {
        self.place(number).map(|placed| self.put(entry, placed))
    }
}

pub(super) fn is_one_run(mask: u32) -> bool {
    let run = mask.checked_shr(mask.trailing_zeros()).unwrap_or(0);
    run & run.wrapping_add(1) == 0
}
