//! The decoder of Yaz0 and LZ11.

use super::{
    Error, WINDOW, bits,
    codec::{Codec, Header, Repeat, SHORT_COPY},
    tokens::{GROUP, Position, Reader},
};
use crate::container::check_size;

/// Decoded bytes between checkpoints.
const CHECKPOINT_STEP: usize = 1024;

/// Where a stream's groups lie, so that a splice need not read it again.
#[derive(Default)]
pub(super) struct Index {
    /// The start of a group every so often, beginning with the first, and that group's number.
    pub checkpoints: Vec<(Position, usize)>,
    /// The length in the stream of each group.
    pub group_lens: Vec<u8>,
    /// Where the last token ends.
    pub end: usize,
}

pub(super) fn decode<C: Codec>(stream: &[u8]) -> Result<(Vec<u8>, Index), Error> {
    let Header { len, size } = C::read_header(stream)?;
    check_declared_size(C::NAME, stream, size, C::MAX_COPY)?;
    let mut out = vec![0; size];
    let mut index = Index::default();
    index.group_lens.reserve(stream.len().min(size) / GROUP);
    let mut pos = Position { stream: len, data: 0 };
    loop {
        index.checkpoints.push((pos, index.group_lens.len()));
        let until = size.min(pos.data + CHECKPOINT_STEP);
        pos = groups::<C>(stream, &mut out, pos, until, |len| index.group_lens.push(len))?;
        if pos.data == size {
            index.end = pos.stream;
            return Ok((out, index));
        }
    }
}

/// Refuses a size that is over the limit or more than the stream could hold, before allocating it.
pub(super) fn check_declared_size(
    compression: &'static str,
    stream: &[u8],
    size: usize,
    max_copy: usize,
) -> Result<(), Error> {
    check_size(size)?;
    if size / max_copy > stream.len() / 3 {
        return Err(Error::StreamCut { compression, offset: stream.len(), size });
    }
    Ok(())
}

/// The first `len` bytes of the data, or all of it if it is shorter.
pub(super) fn decode_start<C: Codec>(head: &[u8], len: usize) -> Result<Vec<u8>, Error> {
    let header = C::read_header(head)?;
    let mut out = vec![0; header.size.min(len)];
    match checked_group::<C>(head, &mut out, Position { stream: header.len, data: 0 }) {
        Ok(_) | Err(Error::CopyPastEnd { .. }) => Ok(out),
        Err(error) => Err(error),
    }
}

/// Whether `stream` decodes to `data`. It decodes piece by piece into one small buffer, since
/// fresh memory for the whole would cost about as much as the decoding.
pub(super) fn decodes_to<C: Codec>(stream: &[u8], data: &[u8]) -> bool {
    const PIECE: usize = 16 << 10;

    let Ok(header) = C::read_header(stream) else { return false };
    let mut buffer = vec![0; data.len().min(WINDOW + PIECE + GROUP * C::MAX_COPY)];
    let mut pos = Position { stream: header.len, data: 0 };
    let mut rest = data;
    while pos.data < rest.len() {
        let room = rest.len().min(buffer.len());
        let (out, until) = (&mut buffer[..room], room.min(WINDOW + PIECE));
        let Ok(next) = groups::<C>(stream, out, pos, until, |_| ()) else { return false };
        if out[pos.data..next.data] != rest[pos.data..next.data] {
            return false;
        }
        let done = next.data.saturating_sub(WINDOW);
        out.copy_within(done..next.data, 0);
        rest = &rest[done..];
        pos = Position { stream: next.stream, data: next.data - done };
    }
    header.size == data.len()
}

/// Decodes groups into `out` until it holds at least `until` bytes, and reports each one's length.
#[inline(always)]
pub(super) fn groups<C: Codec>(
    stream: &[u8],
    out: &mut [u8],
    mut pos: Position,
    until: usize,
    mut report: impl FnMut(u8),
) -> Result<Position, Error> {
    let mut copies = copies_at::<C>(stream, pos.stream);
    while pos.data < until {
        let next;
        (next, copies) = match fast_group::<C>(stream, out, pos, copies) {
            Some(decoded) => decoded,
            None => {
                let next = checked_group::<C>(stream, out, pos)?;
                (next, copies_at::<C>(stream, next.stream))
            }
        };
        report((next.stream - pos.stream) as u8);
        pos = next;
    }
    Ok(pos)
}

/// A bit for each copy of the group at `at`, lowest first.
#[inline(always)]
fn copies_at<C: Codec>(stream: &[u8], at: usize) -> u32 {
    stream.get(at).map_or(0, |flags| bits::reversed(flags ^ C::LITERALS).into())
}

/// Decodes a group in blocks of fixed size, whose excess the next token overwrites. It gives up
/// near the end of either buffer, and on damage.
///
/// Mispredicted branches take most of the time. So it also returns the next group's copies, found
/// ahead of those branches on the guess that every copy is short.
#[inline(always)]
fn fast_group<C: Codec>(
    stream: &[u8],
    out: &mut [u8],
    pos: Position,
    mut copies: u32,
) -> Option<(Position, u32)> {
    /// Holds any short copy.
    const BLOCK: usize = 32;
    /// Past any offset in a group. Taking offsets modulo this spares their bounds checks.
    const REACH: usize = 64;

    let group: &[u8; REACH + 2 * GROUP] = stream.get(pos.stream..)?.first_chunk()?;
    let literals_at = |at: usize| group[at % REACH..].first_chunk::<GROUP>().copied();
    let guess_next = |at: usize, token: usize, copies: u32| {
        copies_at::<C>(group, (at + GROUP - token + bits::count(copies as u8)) % REACH)
    };
    let (mut token, mut at, mut end) = (0, 1, pos.data);
    let mut next_copies = guess_next(at, token, copies);
    while copies != 0 {
        let literals = copies.trailing_zeros() as usize - token;
        *out.get_mut(end..end + GROUP)?.first_chunk_mut()? = literals_at(at)?;
        (token, at, end) = (token + literals + 1, at + literals, end + literals);
        copies &= copies - 1;

        let (copy, width) = C::read_copy(u32::from_be_bytes(*group[at % REACH..].first_chunk()?));
        let from = end.checked_sub(copy.distance)?;
        if width == SHORT_COPY && copy.len <= copy.distance {
            let both = out.get_mut(from..end + BLOCK)?;
            *both.last_chunk_mut()? = *both.first_chunk::<BLOCK>()?;
            at += SHORT_COPY;
        } else {
            repeat(out.get_mut(from..end + copy.len)?, copy.distance);
            at += width;
            next_copies = guess_next(at, token, copies);
        }
        end += copy.len;
    }
    *out.get_mut(end..end + GROUP)?.first_chunk_mut()? = literals_at(at)?;
    let literals = GROUP - token;
    Some((Position { stream: pos.stream + at + literals, data: end + literals }, next_copies))
}

/// Decodes a group token by token, stopping when `out` is full.
#[cold]
fn checked_group<C: Codec>(
    stream: &[u8],
    out: &mut [u8],
    pos: Position,
) -> Result<Position, Error> {
    let mut reader = Reader::new(stream, pos);
    for _ in 0..GROUP {
        let at = reader.pos.data;
        if at == out.len() {
            break;
        }
        let Some(token) = reader.next::<C>() else {
            let (offset, size) = (stream.len(), out.len());
            return Err(Error::StreamCut { compression: C::NAME, offset, size });
        };
        let offset = reader.pos.stream - token.bytes.len();
        match token.copy {
            Some(copy) => checked_copy(out, at, copy, C::NAME, offset)?,
            None => out[at] = token.bytes[0],
        }
    }
    Ok(reader.pos)
}

/// Applies a copy at `at`, as far as it fits. `offset` is its position in the stream, for errors.
pub(super) fn checked_copy(
    out: &mut [u8],
    at: usize,
    copy: Repeat,
    compression: &'static str,
    offset: usize,
) -> Result<(), Error> {
    let Some(from) = at.checked_sub(copy.distance) else {
        return Err(Error::CopyBeforeStart { compression, offset });
    };
    let end = out.len().min(at + copy.len);
    repeat(&mut out[from..end], copy.distance);
    if end < at + copy.len { Err(Error::CopyPastEnd { compression, offset }) } else { Ok(()) }
}

/// Fills `bytes` with repeats of its first `period` bytes.
#[inline(never)]
fn repeat(bytes: &mut [u8], period: usize) {
    if period == 1 {
        return bytes.fill(bytes[0]);
    }
    let mut filled = period;
    while filled < bytes.len() {
        let len = filled.min(bytes.len() - filled);
        bytes.copy_within(..len, filled);
        filled += len;
    }
}
