//! The fast path, for the fields of an entry that are spelt, spaced and ordered as in a dump, which is
//! nearly all of any text. It reports nothing: at the first thing that is otherwise, or wrong, it
//! stops, and the general rules go on from there.

use super::{Filled, Seen, params::Given};
use crate::{
    model::{
        layout::EntryMut,
        literal::needs_no_escape,
        schema::{Field, Record, Shape},
        value::Scalar,
    },
    syntax::{cursor::Cursor, token::plain_scalar},
};

/// Reads from `at`, just inside an entry's bracket, and gives the place to go on from: that of a
/// key or of the closing bracket. The field that it stops at may have been stored in part.
#[inline]
pub(super) fn fields(
    text: &str,
    mut at: usize,
    entry: &mut EntryMut,
    filled: &mut Filled,
) -> usize {
    let (record, bytes) = (entry.record, &mut *entry.bytes);
    if let Some(start) = after(text, at, b"index: ")
        && let Some((Scalar::Int(index @ 0..=0xFFFF_FFFF), end)) = plain_scalar(text, start)
        && let Some(next) = next_item(text, end)
    {
        filled.claim_index(index, start..end);
        at = next;
    }

    let params_place = record.placement.as_ref().map_or(usize::MAX, |placement| placement.params);
    let (mut count, mut skipped) = (0, Seen::default());
    for field in record.fields() {
        match after_key(text, at, field) {
            Some(start) => {
                let end = if count == params_place {
                    params(text, start, record, field, bytes, &mut filled.given)
                        .or_else(|| raw_params(text, start, field, bytes, &mut filled.given))
                } else {
                    value(text, start, field, bytes)
                };
                let Some(next) = end.and_then(|end| next_item(text, end)) else { break };
                at = next;
            }
            // The parameters need the name first.
            None if count == 0 && record.places_actors() => break,
            None if field.is_quiet || field.is_conditional() || count == params_place => {
                _ = skipped.insert(count)
            }
            None => break,
        }
        count += 1;
    }
    if count <= params_place {
        filled.given = Given::default();
    }
    filled.seen.insert_first(count, skipped);
    at
}

/// Reads `(name: value, ..)`, perhaps ending in `rest`. The actor's name is a record's first field, so it is known.
#[inline(never)]
fn params(
    text: &str,
    start: usize,
    record: &'static Record,
    rest: &Field,
    bytes: &mut [u8],
    given: &mut Given,
) -> Option<usize> {
    let mut at = after(text, start, b"(")?;
    let class = record.params(bytes)?;
    given.class = Some(class);
    for (place, field) in class.fields.iter().enumerate() {
        let Some(start) = after_key(text, at, field) else { continue };
        let (scalar, end) = plain_scalar(text, start)?;
        if given.add(place, field, field.place_scalar(scalar)?) != 0 {
            return None;
        }
        let Some(next) = after(text, end, b", ") else { return after(text, end, b")") };
        at = next;
    }
    let start = after(text, at, b"rest: ")?;
    given.has_rest = true;
    after(text, value(text, start, rest, bytes)?, b")")
}

#[inline(never)]
fn raw_params(
    text: &str,
    start: usize,
    field: &Field,
    bytes: &mut [u8],
    given: &mut Given,
) -> Option<usize> {
    given.is_raw = true;
    value(text, start, field, bytes)
}

/// Reads `(Name: value, ..)` with one value for each, all among the fields of `known`. Gives their
/// places there, their bytes one after another, and the end.
pub(super) fn properties(
    text: &str,
    start: usize,
    known: &Record,
) -> Option<(Vec<usize>, Vec<u8>, usize)> {
    let (mut at, mut places) = (after(text, start, b"(")?, Vec::with_capacity(8));
    let (mut all, mut bytes) = (known.default_bytes().to_vec(), Vec::with_capacity(64));
    loop {
        let mut fields = known.fields().iter().enumerate();
        let (place, field, start) =
            fields.find_map(|(place, it)| Some((place, it, after_key(text, at, it)?)))?;
        let end = value(text, start, field, &mut all)?;
        let own = &all[field.bytes()];
        // A text that fills its slot needs more room for its NUL.
        if field.shape() == Shape::Text && own.last() != Some(&0) {
            return None;
        }
        places.push(place);
        bytes.extend_from_slice(own);
        match after(text, end, b", ") {
            Some(next) => at = next,
            None => return Some((places, bytes, after(text, end, b")")?)),
        }
    }
}

/// Stores the value at `start`, and gives its end.
#[inline(always)]
pub(super) fn value(text: &str, start: usize, field: &Field, bytes: &mut [u8]) -> Option<usize> {
    match field.shape() {
        Shape::Tuple => tuple(text, start, field.parts(), bytes),
        Shape::Text => string(text, start, bytes.get_mut(field.bytes())?),
        _ => scalar(text, start, field, bytes),
    }
}

#[inline(always)]
fn scalar(text: &str, start: usize, field: &Field, bytes: &mut [u8]) -> Option<usize> {
    let (scalar, end) = plain_scalar(text, start)?;
    field.bits.put(bytes, field.place_scalar(scalar)?);
    Some(end)
}

#[inline(never)]
fn tuple(text: &str, start: usize, parts: &[Field], bytes: &mut [u8]) -> Option<usize> {
    let (mut at, mut parts) = (after(text, start, b"(")?, parts.iter());
    loop {
        let end = scalar(text, at, parts.next()?, bytes)?;
        if parts.len() == 0 {
            return after(text, end, b")");
        }
        at = after(text, end, b", ")?;
    }
}

#[inline(never)]
fn string(text: &str, start: usize, slot: &mut [u8]) -> Option<usize> {
    let mut at = after(text, start, b"\"")?;
    // The loop below has no branch to mispredict, but takes every byte of the slot.
    if slot.len() > 8 {
        let ahead = &text.as_bytes()[at..];
        let len = ahead.iter().take(slot.len()).take_while(|&&it| needs_no_escape(it)).count();
        slot[..len].copy_from_slice(&ahead[..len]);
        slot[len..].fill(0);
        return after(text, at + len, b"\"");
    }
    for byte in slot {
        let letter = text.as_bytes().get(at).copied().filter(|&letter| needs_no_escape(letter));
        *byte = letter.unwrap_or(0);
        if letter.is_some() {
            at += 1;
        }
    }
    after(text, at, b"\"")
}

#[inline(always)]
fn next_item(text: &str, end: usize) -> Option<usize> {
    after(text, end, b", ").or_else(|| after(text, end, b")").and(Some(end)))
}

#[inline(always)]
fn after_key(text: &str, at: usize, field: &Field) -> Option<usize> {
    let head = text.as_bytes().get(at..)?.first_chunk()?;
    match field.key {
        Some(key) => key.starts(head).then_some(at + key.len()),
        None => after_long_key(text, at, field.name()),
    }
}

fn after_long_key(text: &str, at: usize, name: &str) -> Option<usize> {
    after(text, at + name.len(), b": ")
        .filter(|_| text.as_bytes()[at..].starts_with(name.as_bytes()))
}

#[inline(always)]
fn after<const N: usize>(text: &str, at: usize, expected: &[u8; N]) -> Option<usize> {
    (text.as_bytes().get(at..)?.first_chunk() == Some(expected)).then_some(at + N)
}

/// The bytes of a list of strings that hold nothing but pairs of hex digits.
pub(super) fn hex_lines(cursor: &mut Cursor) -> Option<Vec<u8>> {
    let (close, mut bytes) = (cursor.open_list().ok()?, Vec::new());
    while !cursor.close(close) {
        let rest = cursor.rest().as_bytes().strip_prefix(b"\"")?;
        let len = memchr::memchr(b'"', rest)?;
        // The lines of a dump are all alike, so those that end as this one does are taken together.
        let spaces =
            rest[len..].strip_prefix(b"\",").map(|it| it.len() - it.trim_ascii_start().len());
        let joint =
            spaces.and_then(|it| rest[len..].get(..it + 3)).filter(|it| it.ends_with(b"\""));
        let step = len + joint.map_or(1, <[u8]>::len);
        let alike = rest.chunks_exact(step).take_while(|line| Some(&line[len..]) == joint).count();
        let (start, count) = (bytes.len(), alike.max(1));
        bytes.resize(start + count * (len / 2), 0);
        for (index, line) in rest.chunks(step).take(count).enumerate() {
            let own = &mut bytes[start + index * (len / 2)..][..len / 2];
            hex::decode_to_slice(&line[..len], own).ok()?;
        }
        cursor.at += (count - 1) * step + len + 2;
        cursor.separator(close).ok()?;
    }
    Some(bytes)
}
