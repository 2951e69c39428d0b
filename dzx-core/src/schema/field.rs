//! A field: a named view on some bits of an entry.

use std::{fmt, ops::Range};

use dzx_schemas::definition::{ConditionDef, ReferenceDef, Role};

use super::{Bits, Enum};

/// A named view on some bits of an entry.
// In this order, all that reading and writing text needs lies in the first two cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Field {
    /// For text, bytes and tuples, only the offset counts.
    pub(crate) bits: Bits,
    pub(super) shape: Shape,
    pub(crate) hex_digits: Option<u8>,
    pub(super) none: Option<i64>,
    pub(super) values: Option<&'static Enum>,
    pub(super) parts: Vec<Field>,
    /// `, name: `, which text holds in one piece.
    pub(crate) ron_key: String,
    pub(super) len: usize,
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) default: i64,
    pub(super) default_text: String,
    pub(super) refers: Vec<Reference>,
    pub(super) when: Vec<Condition>,
    /// The conditions of the cases before its own.
    pub(super) unless: Vec<Vec<Condition>>,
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
pub struct Reference {
    /// The sort of thing referred to.
    pub role: &'static Role,
    /// All that the schema says about it.
    pub about: ReferenceDef,
    pub(super) when: Vec<Condition>,
}

/// A test of another field of the same entry.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(super) test: ConditionDef,
    pub(super) bits: Bits,
}

impl Field {
    /// Its name. A part is named after its tuple: `pos.x`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it means.
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// What sort of value it holds.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The bytes of the entry that it lies in.
    pub fn bytes(&self) -> Range<usize> {
        self.bits.offset..self.bits.offset + self.len
    }

    /// Its bits, if it is only part of a word.
    pub fn mask(&self) -> Option<u32> {
        let mask = self.bits.mask();
        (self.is_whole_number() && mask.count_ones() as usize != 8 * self.len).then_some(mask)
    }

    /// The parts of a tuple.
    pub fn parts(&self) -> &[Field] {
        &self.parts
    }

    /// The parts of a tuple, or else the field itself.
    pub fn scalars(&self) -> &[Field] {
        if self.parts.is_empty() { std::slice::from_ref(self) } else { &self.parts }
    }

    /// The number that means "unused".
    pub fn none(&self) -> Option<i64> {
        self.none
    }

    /// The names of its values.
    pub fn values(&self) -> Option<&'static Enum> {
        self.values
    }

    /// What it can refer to.
    pub fn refers(&self) -> &[Reference] {
        &self.refers
    }

    /// What must hold for it to have its meaning.
    pub fn conditions(&self) -> &[Condition] {
        &self.when
    }

    /// `name: `
    #[inline(always)]
    pub(crate) fn first_ron_key(&self) -> &str {
        self.ron_key.get(2..).unwrap_or_default()
    }

    pub(crate) fn is_whole_number(&self) -> bool {
        matches!(self.shape, Shape::Number | Shape::Bool | Shape::Angle)
    }

    pub(crate) fn is_conditional(&self) -> bool {
        !(self.when.is_empty() && self.unless.is_empty())
    }

    /// Whether it has its meaning in this entry.
    pub(crate) fn applies(&self, entry: &[u8]) -> bool {
        Condition::all(&self.when, entry)
            && !self.unless.iter().any(|case| Condition::all(case, entry))
    }

    /// The field or part with this name, in any letter case.
    pub(crate) fn find<'f>(
        fields: impl IntoIterator<Item = &'f Field>,
        name: &str,
    ) -> Option<&'f Field> {
        let whole = name.split_once('.').map_or(name, |split| split.0);
        let field = fields.into_iter().find(|field| field.name.eq_ignore_ascii_case(whole))?;
        if whole.len() == name.len() {
            return Some(field);
        }
        field.parts.iter().find(|part| part.name.eq_ignore_ascii_case(name))
    }
}

impl Reference {
    /// What must hold for the field to refer.
    pub fn conditions(&self) -> &[Condition] {
        &self.when
    }
}

impl Condition {
    pub(crate) fn all(conditions: &[Self], entry: &[u8]) -> bool {
        conditions.iter().all(|Self { test, bits }| test.admits(bits.get(entry)))
    }

    /// `a is 1 and b is not 2 or 3`.
    pub(crate) fn describe(conditions: &[Self]) -> String {
        conditions.iter().map(Self::to_string).collect::<Vec<_>>().join(" and ")
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ConditionDef { field, is, not } = &self.test;
        let (verb, numbers) = if is.is_empty() { ("is not", not) } else { ("is", is) };
        let numbers: Vec<_> = numbers.iter().map(i64::to_string).collect();
        write!(f, "{field} {verb} {}", numbers.join(" or "))
    }
}
