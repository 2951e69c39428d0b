//! Two small things done to bytes in several places.

/// The bytes before the first NUL.
#[inline]
pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    // Most names end within a word or two, sooner than a call of `memchr` pays off.
    let mut len = 0;
    for &word in bytes.as_chunks().0 {
        let word = u64::from_le_bytes(word);
        let nuls = word.wrapping_sub(EACH_BYTE) & !word & (0x80 * EACH_BYTE);
        if nuls != 0 {
            return &bytes[..len + nuls.trailing_zeros() as usize / 8];
        }
        len += 8;
    }
    &bytes[..len + bytes[len..].iter().take_while(|&&byte| byte != 0).count()]
}

/// The 32-bit FNV-1a digest. Stored text and patches hold its results, so it can never change.
pub(crate) fn fnv1a(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes
        .into_iter()
        .fold(0x811C_9DC5, |digest, byte| (digest ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
