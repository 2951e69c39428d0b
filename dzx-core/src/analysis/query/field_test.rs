//! The right side of a comparison, converted to the type of one field.

use std::{cmp::Ordering, ops::Range};

use itertools::Itertools;
use wildmatch::WildMatch;

use crate::{
    Value,
    model::{
        layout::Entry,
        schema::{Field, Shape, ValueError},
    },
    util::bytes::until_nul,
};

/// `in (…)` is `Equal` with several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    More,
    AtLeast,
    Like,
}

/// A value as it was written.
#[derive(Clone, Debug)]
pub(super) struct Literal {
    pub value: Value<'static>,
    /// Its letters, for where text is wanted: a stage or an actor may look like a number.
    pub letters: String,
    pub span: Range<usize>,
}

/// A value in the terms of one field.
#[derive(Debug)]
pub(super) enum Operand {
    Number(i64),
    Float(f32),
    /// Text, which ends at a NUL as it does for the game.
    Text(Vec<u8>),
    /// The key of an entry, and its label if one was asked for.
    Key(Vec<u8>, Option<Vec<u8>>),
    Bytes(Vec<u8>),
    Parts(Vec<Operand>),
    Pattern(WildMatch),
}

/// A comparison in the terms of one field. Values that the field cannot hold are left out.
#[derive(Debug)]
pub(super) struct FieldTest {
    pub field: &'static Field,
    pub operator: Operator,
    pub mask: Option<u32>,
    pub wanted: Vec<Operand>,
}

impl Operator {
    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::More | Self::AtLeast)
    }

    /// Whether it holds, given how a value compares with each of those on the right.
    pub fn accepts(self, mut orderings: impl Iterator<Item = Option<Ordering>>) -> bool {
        let holds = match self {
            Self::Unequal => return orderings.all(|it| it != Some(Ordering::Equal)),
            Self::Equal | Self::Like => Ordering::is_eq,
            Self::Less => Ordering::is_lt,
            Self::AtMost => Ordering::is_le,
            Self::More => Ordering::is_gt,
            Self::AtLeast => Ordering::is_ge,
        };
        orderings.flatten().any(holds)
    }
}

pub(super) fn equal_if(same: bool) -> Option<Ordering> {
    same.then_some(Ordering::Equal)
}

impl Operand {
    pub fn new(
        field: &Field,
        mask: Option<u32>,
        operator: Operator,
        Literal { value, letters, .. }: &Literal,
    ) -> Result<Self, Box<ValueError>> {
        let refuse =
            |problem: String, help: String| Err(Box::new(ValueError { problem, help: Some(help) }));
        let (name, takes) = (field.name(), || format!("it takes {}", field.allowed()));
        let has_letters = field.shape() == Shape::Text || field.values().is_some();
        match (mask, value) {
            (Some(_), _) if !field.is_whole_number() => refuse(
                format!("`{name}` is not one whole number, so it takes no mask"),
                name_a_part(field).unwrap_or_else(takes),
            ),
            (Some(mask), &Value::Int(number)) if operator != Operator::Like => {
                if operator.is_ordering() || number & !i64::from(mask) == 0 {
                    return Ok(Self::Number(number));
                }
                let help = "the bits stay in place, as in `params & 0xFF00 = 0x2A00`".to_owned();
                refuse(format!("{letters} has bits outside the mask {mask:#X}"), help)
            }
            (Some(_), _) => refuse(
                "masked bits are compared with a whole number".into(),
                "for example, `params & 0xFF00 = 0x2A00`".into(),
            ),
            _ if operator == Operator::Like && field.shape() == Shape::Text => {
                Ok(Self::Pattern(WildMatch::new(letters)))
            }
            _ if operator == Operator::Like && has_letters => {
                Ok(Self::Pattern(WildMatch::new_case_insensitive(letters)))
            }
            _ if operator == Operator::Like => {
                refuse(format!("`{name}` holds no text or name for `~` to match"), takes())
            }
            (_, Value::None) if operator.is_ordering() => refuse(
                "None is neither more nor less than a number".into(),
                "use `=` or `!=`".into(),
            ),
            _ if operator.is_ordering() => match field.number_of(value) {
                Some(number) => Ok(Self::Number(number)),
                None if field.is_whole_number() || field.shape() == Shape::Float => {
                    Self::exactly(field, value)
                }
                None => refuse(
                    format!("`{name}` is not one number, so it has no order"),
                    name_a_part(field).unwrap_or_else(|| "use `=`, `!=`, `in` or `~`".into()),
                ),
            },
            (_, Value::Bytes(_)) => Self::exactly(field, value),
            // `event = 3` asks for an entry of EVNT, and not for an event that is called so.
            (_, Value::Text(_) | Value::Name(_)) if field.label_bytes().is_some() => {
                let encode = |text: &str| encoding_rs::SHIFT_JIS.encode(text).0.into_owned();
                let split = letters.rsplit_once('#').filter(|_| field.label_bytes() != Some(0..0));
                let (key, label) = split.map_or((&**letters, None), |it| (it.0, Some(it.1)));
                Ok(Self::Key(encode(key), label.map(encode)))
            }
            _ if field.label_bytes().is_some() => {
                refuse(format!("`{name}` cannot be {value}"), "put a name in quotes".into())
            }
            _ if matches!(field.shape(), Shape::Text | Shape::Bytes) => {
                Self::exactly(field, &letters.as_str().into())
            }
            _ => Self::exactly(field, value),
        }
    }

    /// Goes by way of the bytes, so that a query takes just the values that a text does.
    fn exactly(field: &Field, value: &Value) -> Result<Self, Box<ValueError>> {
        let mut entry = vec![0; field.bytes().end];
        field.set(&mut entry, value)?;
        let bytes = &entry[field.bytes()];
        Ok(match (field.shape(), value) {
            (Shape::Tuple, Value::Tuple(values)) => {
                let parts = field.parts().iter().zip(values);
                Self::Parts(parts.map(|(part, value)| Self::exactly(part, value)).try_collect()?)
            }
            (Shape::Text, Value::Text(_)) => Self::Text(until_nul(bytes).to_vec()),
            (Shape::Text | Shape::Bytes, _) => Self::Bytes(bytes.to_vec()),
            (Shape::Float, _) => Self::Float(f32::from_bits(field.bits.word(&entry))),
            _ => Self::Number(field.bits.get(&entry)),
        })
    }

    fn compare(&self, field: &Field, entry: &[u8]) -> Option<Ordering> {
        let bytes = || entry.get(field.bytes()).unwrap_or_default();
        match self {
            Self::Float(wanted) => {
                let held = f32::from_bits(field.bits.word(entry));
                held.partial_cmp(wanted).or(equal_if(held.to_bits() == wanted.to_bits()))
            }
            Self::Text(wanted) => equal_if(until_nul(bytes()) == wanted),
            Self::Key(key, label) => {
                let own = || {
                    until_nul(field.label_bytes().and_then(|it| entry.get(it)).unwrap_or_default())
                };
                equal_if(until_nul(bytes()) == key && label.as_ref().is_none_or(|it| it == own()))
            }
            Self::Bytes(wanted) => equal_if(bytes() == wanted),
            Self::Parts(wanted) => {
                let mut parts = wanted.iter().zip(field.parts());
                equal_if(parts.all(|(it, part)| it.compare(part, entry) == Some(Ordering::Equal)))
            }
            Self::Pattern(pattern) if field.shape() == Shape::Text => {
                let text = encoding_rs::SHIFT_JIS.decode_without_bom_handling(until_nul(bytes())).0;
                equal_if(pattern.matches(&text))
            }
            _ => self.compare_number(field.bits.get(entry), field),
        }
    }

    fn compare_number(&self, number: i64, field: &Field) -> Option<Ordering> {
        match self {
            Self::Number(wanted) => Some(number.cmp(wanted)),
            Self::Pattern(pattern) => equal_if(pattern.matches(field.values()?.name_of(number)?)),
            _ => None,
        }
    }
}

impl FieldTest {
    /// Whether it holds for an entry that has the field.
    pub fn holds(&self, entry: Entry) -> bool {
        match entry.number(self.field) {
            Some(number) => self.holds_for(number),
            None => {
                let orderings = self.wanted.iter().map(|it| it.compare(self.field, entry.bytes()));
                self.operator.accepts(orderings)
            }
        }
    }

    /// Whether it holds for a whole number that the field stands for.
    pub fn holds_for(&self, number: i64) -> bool {
        let number = match self.mask {
            Some(mask) => number & i64::from(mask),
            None if self.operator.is_ordering() && self.field.none() == Some(number) => {
                return false;
            }
            None => number,
        };
        self.operator.accepts(self.wanted.iter().map(|it| it.compare_number(number, self.field)))
    }
}

fn name_a_part(field: &Field) -> Option<String> {
    Some(format!("name a part, such as `{}`", field.parts().first()?.name()))
}
