//! Operations on a flag byte that baseline x86-64 has no instruction for.

/// Each byte's bits in reverse, and how many of them are set.
static TABLE: [(u8, u8); 256] = {
    let mut table = [(0, 0); 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = ((byte as u8).reverse_bits(), byte.count_ones() as u8);
        byte += 1;
    }
    table
};

#[inline(always)]
pub(super) fn reversed(byte: u8) -> u8 {
    TABLE[usize::from(byte)].0
}

#[inline(always)]
pub(super) fn count(byte: u8) -> usize {
    TABLE[usize::from(byte)].1.into()
}
