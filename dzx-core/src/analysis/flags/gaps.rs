//! What in a layout may hide the use of a flag.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Layout,
    analysis::entry_ref::plain_text,
    model::{
        layout::{Body, Chunk, Entry},
        schema::{Field, Record, Storage, Target},
    },
};

/// Something that may hide the use of a flag.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Gap {
    /// The file with this path could not be read.
    UnreadFile(String),
    /// The layouts are not known to be a whole game.
    PartOfGame,
    /// A chunk with this name is only kept as bytes, or borrows those of another kind of chunk.
    UnreadChunk(String),
    /// No schema has an actor of this name.
    UnknownActor(String),
    /// An actor of this name has parameters of unknown meaning.
    UnknownFields(String),
    /// The retail game gives this stage the same save slot, and it was not among the layouts.
    MissingStage(String),
    /// This file of a stage, such as `room 3 of sea`, was not among the layouts.
    MissingFile(String),
    /// The save slot of this stage is not known. The name is empty if that is not known either.
    UnknownSlot(String),
}

/// A sentence for each kind of gap.
pub(super) fn sentences(gaps: BTreeSet<Gap>) -> Vec<String> {
    const SHOWN: usize = 6;
    let (mut sentences, mut by_cause) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for gap in gaps {
        let (cause, name) = match gap {
            Gap::PartOfGame => {
                sentences.push("only part of the game was given".to_owned());
                continue;
            }
            Gap::UnreadFile(name) => ("files that could not be read", name),
            Gap::UnreadChunk(name) => ("chunks that could not be decoded", name),
            Gap::UnknownActor(name) => ("unknown actors", name),
            Gap::UnknownFields(name) => ("actors with unknown fields", name),
            Gap::MissingStage(name) => ("stages that share a save slot and were not given", name),
            Gap::MissingFile(name) => ("files that were not given", name),
            Gap::UnknownSlot(name) => ("stages whose save slot is unknown", name),
        };
        by_cause.entry(cause).or_default().push(if name.is_empty() {
            "(unnamed)".into()
        } else {
            name
        });
    }
    for (cause, names) in by_cause {
        let (shown, more) = names.split_at(names.len().min(SHOWN));
        let more =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        sentences.push(format!("{cause}: {}{more}", shown.join(", ")));
    }
    sentences
}

/// The count and bytes of a chunk that has no table, unless they are the same entries as another chunk's.
fn undecoded_bytes<'a>(layout: &'a Layout, chunk: &'a Chunk) -> Option<(usize, &'a [u8])> {
    let own = |chunk: &'a Chunk| match &chunk.body {
        Body::Table(table) => Some((table.len(), &table.bytes[..])),
        Body::Hex { count, bytes } => Some((*count as usize, &bytes[..])),
        _ => None,
    };
    let Body::Shared { count, .. } = &chunk.body else {
        return own(chunk).filter(|_| chunk.table().is_none());
    };
    let owner = layout.owner_of(chunk);
    let (owners_count, bytes) = own(owner)?;
    let count = count.map_or(owners_count, |count| count as usize);
    (count > owners_count || owner.usual_record() != chunk.usual_record()).then_some((count, bytes))
}

/// The whole entries in a chunk that has no table, as the game would take them.
pub(super) fn recover<'a>(layout: &'a Layout, chunk: &'a Chunk) -> impl Iterator<Item = Entry<'a>> {
    let record = chunk.usual_record().filter(|_| chunk.storage() == Storage::Plain);
    record.zip(undecoded_bytes(layout, chunk)).into_iter().flat_map(|(record, (count, bytes))| {
        let entries = bytes.chunks_exact(record.size()).take(count);
        entries.map(move |bytes| Entry { record, bytes, lists: &[] })
    })
}

/// The chunks that could hold flags and have no entries to show them.
pub(super) fn unread_chunks(layout: &Layout) -> impl Iterator<Item = Gap> {
    let unread = layout.chunks().iter().filter(|chunk| {
        undecoded_bytes(layout, chunk).is_some_and(|(count, _)| count > 0)
            && chunk.usual_record().is_none_or(may_hold_flags)
    });
    unread.map(|chunk| Gap::UnreadChunk(chunk.name()))
}

fn may_hold_flags(record: &Record) -> bool {
    let mut references = record.fields().iter().flat_map(Field::refers);
    record.places_actors()
        || !record.lists().is_empty()
        || references.any(|it| matches!(it.role.target, Target::Flag))
}

/// A word of `params`: the bits that no field names, and what it holds in them.
pub(super) struct Unnamed {
    mask: u32,
    held: u32,
}

/// What is not known about an actor, unless its unnamed bits are only filler: bytes of 0xFF, or of
/// 0x00 beside known fields.
pub(super) fn unexplained(entry: Entry) -> Option<(Gap, Vec<Unnamed>)> {
    let (record, params) = (entry.record(), entry.all_params());
    let unnamed = |word: &Field| {
        let named = params.iter().filter(|field| field.bytes() == word.bytes());
        let mask = named.fold(word.bits.mask(), |mask, field| mask & !field.bits.mask());
        Unnamed { mask, held: word.bits.word(entry.bytes()) & mask }
    };
    let is_filler = |word: Unnamed| {
        let mut bytes = word.held.to_be_bytes().into_iter().zip(word.mask.to_be_bytes());
        bytes.all(|(byte, mask)| byte == mask || byte == 0 && !params.is_empty())
    };
    let words = record.fields()[record.placement.as_ref()?.params].scalars().iter().map(unnamed);
    let is_known = entry.class().is_some();
    if is_known && words.clone().all(is_filler) {
        return None;
    }
    let field = record.actor_field()?;
    let name = plain_text(entry.value(field), Some(field)).into_owned();
    // A blank name is how tools remove an actor.
    let gap = if is_known { Gap::UnknownFields } else { Gap::UnknownActor };
    (!name.is_empty()).then(|| (gap(name), words.collect()))
}

/// The numbers that a field of `width` bits could hold anywhere in the unnamed bits, other than all
/// zeros or all ones. With no width: a byte of the word, or one next to a known field.
pub(super) fn candidates(words: &[Unnamed], width: Option<u8>) -> BTreeSet<i64> {
    let ones = (1_u64 << width.unwrap_or(8).min(32)) - 1;
    let mut numbers = BTreeSet::new();
    for word in words {
        let (mask, held) = (u64::from(word.mask), u64::from(word.held));
        let touches_a_field = |shift: u32| !mask << 1 >> shift & 0x201 != 0;
        let shifts = (0..32).filter(|&shift| {
            mask >> shift & ones == ones
                && (width.is_some() || shift % 8 == 0 || touches_a_field(shift))
        });
        let values = shifts.map(|shift| held >> shift & ones).filter(|&it| it != 0 && it != ones);
        numbers.extend(values.map(|value| value as i64));
    }
    numbers
}
