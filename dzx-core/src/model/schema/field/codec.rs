//! A field's bits to a value and back: the one way in for text, JSON, edits and programs.

use std::borrow::Cow;

use encoding_rs::SHIFT_JIS;

use super::{Field, Shape};
use crate::{
    Value,
    model::{literal, value::Scalar},
};

/// A value that a field cannot hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ValueError {
    /// What is wrong, naming the field and the value.
    pub problem: String,
    /// What the field takes, or the name that was probably meant.
    pub help: Option<String>,
}

const TURN: i64 = 0x10000;

impl Field {
    pub(crate) fn get<'a>(&'a self, entry: &'a [u8]) -> Value<'a> {
        let bytes = entry.get(self.bytes()).unwrap_or_default();
        match (self.get_scalar(entry), self.shape) {
            (Some(scalar), _) => scalar.into(),
            (None, Shape::Text) => decode_text(bytes),
            (None, Shape::Bytes) => hex::encode_upper(bytes).into(),
            (None, _) => Value::Tuple(self.parts().iter().map(|part| part.get(entry)).collect()),
        }
    }

    /// Its value, unless that is text, bytes or a tuple.
    #[inline(always)]
    pub(crate) fn get_scalar(&self, entry: &[u8]) -> Option<Scalar<'static>> {
        match self.shape {
            Shape::Number | Shape::Angle => Some(self.scalar_of(self.bits.get(entry))),
            Shape::Bool => Some(Scalar::Bool(self.bits.get(entry) != 0)),
            Shape::Float => Some(Scalar::Float(f32::from_bits(self.bits.word(entry)))),
            Shape::Text | Shape::Bytes | Shape::Tuple => None,
        }
    }

    /// Its letters, if it is text that reads the same between quotes.
    #[inline]
    pub(crate) fn get_plain_text<'a>(&self, entry: &'a [u8]) -> Option<&'a [u8]> {
        let padded = entry.get(self.bytes()).filter(|_| self.shape == Shape::Text)?;
        let len = padded.iter().take_while(|&&byte| literal::needs_no_escape(byte)).count();
        let (letters, padding) = padded.split_at(len);
        // With no early way out, the compiler looks at many bytes at once.
        (padding.iter().fold(0, |all, byte| all | byte) == 0).then_some(letters)
    }

    /// A number as this field shows it: `None`, a name or the number.
    pub fn value_of(&self, number: i64) -> Value<'static> {
        self.scalar_of(number).into()
    }

    #[inline(always)]
    fn scalar_of(&self, number: i64) -> Scalar<'static> {
        if self.none() == Some(number) {
            return Scalar::None;
        }
        self.values()
            .and_then(|values| values.name_of(number))
            .map_or(Scalar::Int(number), Scalar::Name)
    }

    /// `value` as layout text spells it for this field.
    pub fn spell(&self, value: &Value) -> String {
        literal::spell(value, self.hex_digits)
    }

    /// Stores `value`. After an error, the earlier parts of a tuple may have been stored.
    #[inline]
    pub(crate) fn set(&self, entry: &mut [u8], value: &Value) -> Result<(), Box<ValueError>> {
        match (self.shape, value) {
            (Shape::Tuple, Value::Tuple(values)) if values.len() == self.details.parts.len() => {
                self.parts().iter().zip(values).try_for_each(|(part, value)| part.set(entry, value))
            }
            (Shape::Tuple, _) => Err(self.refuse(value)),
            (Shape::Text | Shape::Bytes, _) => {
                let bytes = self.encode_bytes(value)?;
                if let Some(slot) = entry.get_mut(self.bytes()) {
                    slot.fill(0);
                    slot[..bytes.len()].copy_from_slice(&bytes);
                }
                Ok(())
            }
            _ => self.place(value).map(|placed| self.bits.put(entry, placed)),
        }
    }

    /// The bits of the field's word that stand for `value`.
    pub(crate) fn place(&self, value: &Value) -> Result<u32, Box<ValueError>> {
        let placed = value.scalar().and_then(|scalar| self.place_scalar(scalar));
        placed.ok_or_else(|| self.refuse(value))
    }

    #[inline(always)]
    pub(crate) fn place_scalar(&self, scalar: Scalar) -> Option<u32> {
        match (self.shape, scalar) {
            (Shape::Float, Scalar::Float(number)) => Some(number.to_bits()),
            (Shape::Float, Scalar::Int(number)) => Some((number as f32).to_bits()),
            _ => self.bits.place(self.whole_number(scalar)?),
        }
    }

    /// The whole number that `value` stands for in this field, which may not fit it.
    pub fn number_of(&self, value: &Value) -> Option<i64> {
        self.whole_number(value.scalar()?)
    }

    #[inline(always)]
    fn whole_number(&self, scalar: Scalar) -> Option<i64> {
        match (self.shape, scalar.unfloated()) {
            _ if !self.is_whole_number() => None,
            (Shape::Angle, _) if self.is_mistaken_for_degrees(scalar) => None,
            (Shape::Angle, Scalar::Int(number @ -0x8000..0)) => Some(number + TURN),
            (Shape::Angle, Scalar::Degrees(angle)) if angle.is_finite() => {
                let steps = f64::from(angle % 360.0) / 360.0 * TURN as f64;
                Some((steps.round() as i64).rem_euclid(TURN))
            }
            (Shape::Bool, Scalar::Bool(bit)) => Some(bit.into()),
            (_, Scalar::Int(number)) => Some(number),
            (_, Scalar::None) => self.none(),
            (_, Scalar::Name(name)) => self.values()?.number_of(name),
            _ => None,
        }
    }

    /// Who writes `90.0` for an angle means degrees. Only 0 is the same in both units.
    #[inline(always)]
    fn is_mistaken_for_degrees(&self, scalar: Scalar) -> bool {
        matches!(scalar, Scalar::Float(number) if number != 0.0 && !self.details.float_angles)
    }

    fn encode_bytes<'v>(&self, value: &'v Value) -> Result<Cow<'v, [u8]>, Box<ValueError>> {
        let bytes = match (self.shape, value) {
            (_, Value::Bytes(bytes)) => Some(Cow::from(&**bytes)),
            (Shape::Bytes, Value::Text(digits)) => hex::decode(&**digits).ok().map(Cow::from),
            (Shape::Text, Value::Text(text) | Value::Name(text)) => encode_text(text),
            _ => None,
        };
        let fits = |bytes: &Cow<[u8]>| match self.shape {
            Shape::Text => bytes.len() <= self.details.len,
            _ => bytes.len() == self.details.len,
        };
        bytes.filter(fits).ok_or_else(|| self.refuse(value))
    }

    /// Whether it is known to have the value that [`Self::reset`] gives it.
    pub(crate) fn has_default(&self, entry: &[u8]) -> bool {
        let default = self.details.default;
        match self.shape {
            Shape::Tuple => self.details.parts.iter().all(|part| part.has_default(entry)),
            Shape::Bytes => entry[self.bytes()].iter().all(|&byte| i64::from(byte) == default),
            Shape::Float => self.bits.word(entry) == (default as f32).to_bits(),
            Shape::Text => self.get_plain_text(entry) == Some(self.details.default_text.as_bytes()),
            _ => self.bits.get(entry) == default,
        }
    }

    /// Gives the field the value that it has when the text leaves it out.
    pub(crate) fn reset(&self, entry: &mut [u8]) -> Result<(), Box<ValueError>> {
        match self.shape {
            Shape::Tuple => self.details.parts.iter().try_for_each(|part| part.reset(entry)),
            Shape::Text => self.set(entry, &self.details.default_text.as_str().into()),
            Shape::Bytes => match u8::try_from(self.details.default) {
                Ok(byte) => self.set(entry, &Value::Bytes(vec![byte; self.details.len].into())),
                Err(_) => Err(self.refuse(&self.details.default.into())),
            },
            _ => self.set(entry, &self.details.default.into()),
        }
    }

    #[cold]
    pub(crate) fn refuse(&self, value: &Value) -> Box<ValueError> {
        let nearest = match (value, value.as_str()) {
            (Value::Float(angle), _) if self.shape == Shape::Angle && angle.is_finite() => Some(
                format!("write `Deg({angle})` for degrees; a whole number has 0x10000 to the turn"),
            ),
            (_, Some(name)) => {
                match self.details.actors.and_then(|game| game.nearest_actor(name)) {
                    Some(actor) => Some(format!("did you mean `{actor}`?")),
                    None => self.values().and_then(|values| values.hint(name)),
                }
            }
            _ => None,
        };
        Box::new(ValueError {
            problem: format!("`{}` cannot be {}", self.details.name, self.spell(value)),
            help: nearest.or_else(|| Some(format!("it takes {}", self.allowed()))),
        })
    }

    /// The values that it takes, in English.
    pub fn allowed(&self) -> String {
        let spell = |number: i64| self.spell(&number.into());
        let numbers = match self.shape {
            Shape::Tuple => {
                let each = self.details.parts.first().map(Self::allowed).unwrap_or_default();
                return format!("{} values in brackets, each {each}", self.details.parts.len());
            }
            Shape::Text => return format!("text of up to {} bytes in Shift-JIS", self.details.len),
            Shape::Bytes => return format!("a string of {} hex digits", 2 * self.details.len),
            Shape::Float => return "a number".into(),
            Shape::Bool => return "true or false".into(),
            Shape::Angle => "an angle from -0x8000 to 0xFFFF, or Deg(…)".into(),
            Shape::Number if self.bits.is_scattered() => {
                format!("bits of {}", spell(self.bits.mask().into()))
            }
            Shape::Number => {
                let range = self.bits.range();
                format!("{} to {}", spell(*range.start()), spell(*range.end()))
            }
        };
        let names = self.values().map(|values| format!(", or a name from `{}`", values.name()));
        format!("{numbers}{}{}", names.unwrap_or_default(), self.none().map_or("", |_| ", or None"))
    }
}

/// Text only if it would be encoded to the same bytes: Shift-JIS has duplicate codes.
fn decode_text(padded: &[u8]) -> Value<'_> {
    let bytes = &padded[..padded.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if bytes.iter().all(|byte| matches!(byte, b' '..=b'~'))
        && let Ok(text) = str::from_utf8(bytes)
    {
        return text.into();
    }
    let text = SHIFT_JIS
        .decode_without_bom_handling_and_without_replacement(bytes)
        .filter(|text| encode_text(text).as_deref() == Some(bytes));
    text.filter(|text| !text.contains(char::is_control))
        .map_or(Value::Bytes(bytes.into()), Value::Text)
}

fn encode_text(text: &str) -> Option<Cow<'_, [u8]>> {
    if text.is_ascii() {
        return Some(text.as_bytes().into());
    }
    let (bytes, _, unmappable) = SHIFT_JIS.encode(text);
    (!unmappable).then_some(bytes)
}
