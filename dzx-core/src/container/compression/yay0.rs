//! Yay0: the tokens of Yaz0, with flags, copies and single bytes kept in three separate runs.
//!
//! It is rare in these games, so an edit encodes the whole stream again.

use super::{
    Error,
    codec::{Codec, Yaz0},
    decode::{check_declared_size, checked_copy},
    matcher::Matcher,
    trailer::Trailer,
};

const HEADER_LEN: usize = 16;

/// The first `limit` bytes of the data, or all of it if it is shorter, and where their tokens end.
pub(super) fn decode(stream: &[u8], limit: usize) -> Result<(Vec<u8>, usize), Error> {
    let compression = "Yay0";
    let Some(&[_, size, copies, bytes]) = stream.as_chunks().0.first_chunk() else {
        return Err(Error::cut("the Yay0 header", 0, HEADER_LEN, stream));
    };
    let [size, mut copies, mut bytes] =
        [size, copies, bytes].map(|word| u32::from_be_bytes(word) as usize);
    check_declared_size(compression, stream, size.min(limit), Yaz0::MAX_COPY)?;
    let take = |at: &mut usize| {
        let Some(&byte) = stream.get(*at) else {
            return Err(Error::StreamCut { compression, offset: stream.len(), size });
        };
        *at += 1;
        Ok(byte)
    };

    let mut out = vec![0; size.min(limit)];
    let (mut at, mut token) = (0, 0);
    while at < out.len() {
        if take(&mut (HEADER_LEN + token / 8))? & 0x80 >> (token % 8) != 0 {
            out[at] = take(&mut bytes)?;
            at += 1;
        } else {
            let offset = copies;
            let (high, low) = (take(&mut copies)?, take(&mut copies)?);
            let long = if high >> 4 == 0 { take(&mut bytes)? } else { 0 };
            let (copy, _) = Yaz0::read_copy(u32::from_be_bytes([high, low, long, 0]));
            match checked_copy(&mut out, at, copy, compression, offset) {
                Err(Error::CopyPastEnd { .. }) if limit < size => break,
                result => result?,
            }
            at += copy.len;
        }
        token += 1;
    }
    Ok((out, bytes.max(copies).clamp(HEADER_LEN, stream.len())))
}

/// The stream for `data`, with the trailer of `old`.
pub(super) fn encode_like(old: &[u8], data: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut is_literal, mut copies, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
    let mut matcher = Matcher::<Yaz0>::new(data);
    let mut at = 0;
    while at < data.len() {
        let decision = matcher.decide(at);
        if let Some(byte) = decision.literal {
            is_literal.push(true);
            bytes.push(byte);
        }
        if let Some((word, width)) = decision.copy.map(Yaz0::write_copy) {
            is_literal.push(false);
            copies.extend_from_slice(&word.to_be_bytes()[..2]);
            bytes.extend_from_slice(&word.to_be_bytes()[2..width]);
        }
        at += decision.len();
    }
    is_literal.resize(is_literal.len().next_multiple_of(32), false);
    let pack = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));

    let copies_at = HEADER_LEN + is_literal.len() / 8;
    let mut out = b"Yay0".to_vec();
    for word in [data.len(), copies_at, copies_at + copies.len()] {
        out.extend_from_slice(&(word as u32).to_be_bytes());
    }
    out.extend(is_literal.chunks(8).map(pack).chain(copies).chain(bytes));
    Trailer::of(old, decode(old, usize::MAX)?.1).write(&mut out);
    let reads_back = decode(&out, usize::MAX).is_ok_and(|(read, _)| read == data);
    if reads_back { Ok(out) } else { Err(Error::ReadBack) }
}
