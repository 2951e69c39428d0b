//! A field: a named view on some bits of an entry.

mod codec;

use std::{num::NonZeroU8, ops::Range};

pub(crate) use codec::ValueError;
use dzx_schemas::definition::{ConditionDef, ReferenceDef, Role};

use super::{Bits, Enum, GameSchema};

/// A named view on some bits of an entry.
// A game has thousands, and a run waits on memory for each. So all that reading and writing a
// number needs fills one cache line, and the rest lies elsewhere.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Field {
    /// For text, bytes and tuples, only the offset counts.
    pub(crate) bits: Bits,
    pub(super) shape: Shape,
    pub(crate) hex_digits: Option<u8>,
    /// Nothing if the name is too long for one.
    pub(crate) key: Option<PaddedKey>,
    /// The number that means "unused", or [`NO_NONE`].
    pub(super) none: i64,
    /// For a parameter, the index of its word among those of its class.
    pub(super) word: u8,
    pub(super) has_values: bool,
    pub(super) is_conditional: bool,
    /// A dump leaves it out while it has its default.
    pub(crate) is_quiet: bool,
    pub(super) details: Box<Details>,
}

const _: () = assert!(size_of::<Field>() == 64);

/// No field can hold this.
pub(super) const NO_NONE: i64 = i64::MIN;

#[derive(Clone, Debug)]
pub(super) struct Details {
    pub parts: Vec<Field>,
    pub len: usize,
    pub values: Option<&'static Enum>,
    pub name: String,
    pub doc: String,
    pub default: i64,
    pub default_text: String,
    /// An angle takes `90.0` for 90.
    pub float_angles: bool,
    /// If it names an actor, the game whose actors help to correct a wrong name.
    pub actors: Option<&'static GameSchema>,
    /// If it is its record's key, the bytes of the label; empty if there is none.
    pub label: Option<Range<usize>>,
    pub refers: Vec<Reference>,
    pub when: Vec<Condition>,
    /// The conditions of the cases before its own.
    pub unless: Vec<Vec<Condition>>,
}

/// `name: ` in one block, which is copied or compared in a few instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PaddedKey {
    pub padded: [u8; 16],
    len: NonZeroU8,
}

impl PaddedKey {
    pub(super) fn of(name: &str) -> Option<Self> {
        let (mut padded, len) = ([0; 16], name.len() + 2);
        let (letters, colon) = padded.get_mut(..len)?.split_at_mut(name.len());
        letters.copy_from_slice(name.as_bytes());
        colon.copy_from_slice(b": ");
        Some(Self { padded, len: NonZeroU8::new(len as u8)? })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.get().into()
    }

    /// Whether `text` starts with it.
    #[inline(always)]
    pub fn starts(&self, text: &[u8; 16]) -> bool {
        let differing = u128::from_le_bytes(self.padded) ^ u128::from_le_bytes(*text);
        differing.trailing_zeros() as usize >= 8 * self.len()
    }
}

/// What sort of value a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A whole number.
    Number,
    /// One bit.
    Bool,
    /// 16 bits, with 0x10000 to the turn.
    Angle,
    /// A 32-bit float.
    Float,
    /// Shift-JIS text, padded with NUL.
    Text,
    /// Bytes of unknown shape, as a string of hex digits.
    Bytes,
    /// Several parts of one shape.
    Tuple,
}

/// What a field refers to.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    /// The sort of thing referred to.
    pub role: &'static Role,
    /// All that the schema says about it.
    pub about: ReferenceDef,
    /// What must hold for the field to refer.
    pub when: Vec<Condition>,
}

/// A test of another field of the same entry.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub(super) test: ConditionDef,
    pub(super) bits: Bits,
}

impl Field {
    /// Its name. A part is named after its tuple: `pos.x`.
    pub fn name(&self) -> &str {
        &self.details.name
    }

    /// What it means.
    pub fn doc(&self) -> &str {
        &self.details.doc
    }

    /// What sort of value it holds.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The bytes of the entry that it lies in.
    pub fn bytes(&self) -> Range<usize> {
        self.bits.offset..self.bits.offset + self.details.len
    }

    /// Its bits, if it is only part of a word.
    pub fn mask(&self) -> Option<u32> {
        let mask = self.bits.mask();
        (self.is_whole_number() && mask.count_ones() as usize != 8 * self.details.len)
            .then_some(mask)
    }

    /// The parts of a tuple.
    pub fn parts(&self) -> &[Field] {
        if self.shape == Shape::Tuple { &self.details.parts } else { &[] }
    }

    /// The parts of a tuple, or else the field itself.
    pub fn scalars(&self) -> &[Field] {
        if self.shape == Shape::Tuple { &self.details.parts } else { std::slice::from_ref(self) }
    }

    /// The number that means "unused".
    pub fn none(&self) -> Option<i64> {
        Some(self.none).filter(|&none| none != NO_NONE)
    }

    /// The names of its values.
    pub fn values(&self) -> Option<&'static Enum> {
        if self.has_values { self.details.values } else { None }
    }

    /// What it can refer to.
    pub fn references(&self) -> impl Iterator<Item = &ReferenceDef> {
        self.refers().iter().map(|reference| &reference.about)
    }

    /// As [`Self::references`], with each role looked up.
    pub(crate) fn refers(&self) -> &[Reference] {
        &self.details.refers
    }

    /// What must hold for it to have its meaning.
    pub fn conditions(&self) -> impl Iterator<Item = &ConditionDef> {
        self.details.when.iter().map(|condition| &condition.test)
    }

    /// For a parameter, the index of its word among those of its class.
    #[inline(always)]
    pub(crate) fn word(&self) -> usize {
        self.word.into()
    }

    /// The bytes of the label that goes with it, if it is its record's key.
    pub(crate) fn label_bytes(&self) -> Option<Range<usize>> {
        self.details.label.clone()
    }

    pub(crate) fn is_whole_number(&self) -> bool {
        matches!(self.shape, Shape::Number | Shape::Bool | Shape::Angle)
    }

    pub(crate) fn is_conditional(&self) -> bool {
        self.is_conditional
    }

    /// Whether it has its meaning in this entry.
    pub(crate) fn applies(&self, entry: &[u8]) -> bool {
        let holds = |conditions: &Vec<_>| Condition::all(conditions, entry);
        !self.is_conditional || holds(&self.details.when) && !self.details.unless.iter().any(holds)
    }

    /// The field or part with this name, in any letter case.
    pub(crate) fn find<'f>(
        fields: impl IntoIterator<Item = &'f Field>,
        name: &str,
    ) -> Option<&'f Field> {
        let whole = name.split_once('.').map_or(name, |split| split.0);
        let field =
            fields.into_iter().find(|field| field.details.name.eq_ignore_ascii_case(whole))?;
        if whole.len() == name.len() {
            return Some(field);
        }
        let mut parts =
            field.details.parts.iter().flat_map(|part| part.parts().iter().chain([part]));
        parts.find(|part| part.details.name.eq_ignore_ascii_case(name))
    }
}

impl Condition {
    pub(crate) fn all(conditions: &[Self], entry: &[u8]) -> bool {
        conditions.iter().all(|Self { test, bits }| test.admits(bits.get(entry)))
    }
}
