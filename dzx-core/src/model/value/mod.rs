//! The value of a field, as a program or a text gives it.

pub(crate) mod literal;

use std::borrow::Cow;

use serde::{Serialize, Serializer};

/// The value of a field.
///
/// It prints as layout text writes it, and serializes as layout JSON does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// The value that means "unused".
    None,
    /// A single bit.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A float. Two are equal when their bits are.
    Float(f32),
    /// An angle in degrees. Fields take this and give [`Value::Int`].
    Degrees(f32),
    /// A name from the field's enum.
    Name(Cow<'a, str>),
    /// Text.
    Text(Cow<'a, str>),
    /// The bytes of a name that is not plain text.
    Bytes(Cow<'a, [u8]>),
    /// The parts of a position, a colour or the like.
    Tuple(Vec<Value<'a>>),
}

/// A value that owns nothing. Nearly every value in a text is one, and passing these is much
/// cheaper than making and dropping a [`Value`].
#[derive(Clone, Copy)]
pub(crate) enum Scalar<'a> {
    None,
    Bool(bool),
    Int(i64),
    Float(f32),
    Degrees(f32),
    Name(&'a str),
}

impl Scalar<'_> {
    /// A float that is a whole number, as that number: tools that handle JSON often turn 4 into 4.0.
    #[inline(always)]
    pub fn unfloated(self) -> Self {
        /// Beyond this, a float may have been rounded.
        const EXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
        match self {
            Self::Float(number) if number.abs() < EXACT && number.fract() == 0.0 => {
                Self::Int(number as i64)
            }
            other => other,
        }
    }
}

impl<'a> From<Scalar<'a>> for Value<'a> {
    fn from(scalar: Scalar<'a>) -> Self {
        match scalar {
            Scalar::None => Self::None,
            Scalar::Bool(bit) => Self::Bool(bit),
            Scalar::Int(number) => Self::Int(number),
            Scalar::Float(number) => Self::Float(number),
            Scalar::Degrees(angle) => Self::Degrees(angle),
            Scalar::Name(name) => Self::Name(name.into()),
        }
    }
}

impl Value<'_> {
    /// Text counts as a name, since JSON has no other way to write one.
    pub(crate) fn scalar(&self) -> Option<Scalar<'_>> {
        Some(match *self {
            Self::None => Scalar::None,
            Self::Bool(bit) => Scalar::Bool(bit),
            Self::Int(number) => Scalar::Int(number),
            Self::Float(number) => Scalar::Float(number),
            Self::Degrees(angle) => Scalar::Degrees(angle),
            Self::Name(ref name) | Self::Text(ref name) => Scalar::Name(name),
            Self::Bytes(_) | Self::Tuple(_) => return None,
        })
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        if let Scalar::Int(number) = self.scalar()?.unfloated() { Some(number) } else { None }
    }

    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::None => Value::None,
            Self::Bool(bit) => Value::Bool(bit),
            Self::Int(number) => Value::Int(number),
            Self::Float(number) => Value::Float(number),
            Self::Degrees(angle) => Value::Degrees(angle),
            Self::Name(name) => Value::Name(name.into_owned().into()),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Value::Bytes(bytes.into_owned().into()),
            Self::Tuple(parts) => Value::Tuple(parts.into_iter().map(Value::into_owned).collect()),
        }
    }

    /// The number, if it is a whole number or a float.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number.into()),
            _ => None,
        }
    }

    /// The letters, if it is text or a name.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Name(text) | Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) | (Self::Degrees(a), Self::Degrees(b)) => {
                a.to_bits() == b.to_bits()
            }
            (Self::Name(a) | Self::Text(a), Self::Name(b) | Self::Text(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value<'_> {}

impl std::fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&literal::spell(self, None))
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(bit) => bit.serialize(serializer),
            Self::Int(number) => number.serialize(serializer),
            Self::Float(number) if number.is_finite() => number.serialize(serializer),
            Self::Float(number) => serializer.collect_map([("Bits", number.to_bits())]),
            Self::Degrees(angle) => serializer.collect_map([("Deg", angle)]),
            Self::Name(text) | Self::Text(text) => text.serialize(serializer),
            Self::Bytes(bytes) => serializer.collect_map([("Bytes", hex::encode_upper(bytes))]),
            Self::Tuple(parts) => parts.serialize(serializer),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Value<'a> {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, u8 => Int, u16 => Int, u32 => Int, i32 => Int, i64 => Int, f32 => Float, &'a str => Text, String => Text);

impl From<usize> for Value<'_> {
    /// An index or a count. One too large for any field stays too large.
    fn from(number: usize) -> Self {
        Self::Int(number.try_into().unwrap_or(i64::MAX))
    }
}

impl<'a, T: Into<Value<'a>>, const N: usize> From<[T; N]> for Value<'a> {
    fn from(parts: [T; N]) -> Self {
        Self::Tuple(parts.into_iter().map(T::into).collect())
    }
}
