//! The four bytes that name a chunk.

use std::fmt;

use crate::Value;

/// The four bytes that name a chunk. Letter case matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Magic(pub [u8; 4]);

impl Magic {
    /// The magic with these letters. Three are padded with a space, as in `OBJ `.
    pub fn new(letters: impl AsRef<[u8]>) -> Option<Self> {
        match *letters.as_ref() {
            [a, b, c] => Some(Self([a, b, c, b' '])),
            [a, b, c, d] => Some(Self([a, b, c, d])),
            _ => None,
        }
    }

    /// The magic as layout text holds it.
    pub(crate) fn value(&self) -> Value<'_> {
        match str::from_utf8(&self.0) {
            Ok(text) if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) => text.into(),
            _ => Value::Bytes(self.0[..].into()),
        }
    }
}

impl PartialEq<str> for Magic {
    fn eq(&self, letters: &str) -> bool {
        Self::new(letters) == Some(*self)
    }
}

impl PartialEq<&str> for Magic {
    fn eq(&self, letters: &&str) -> bool {
        self == *letters
    }
}

/// Without the space that pads a three-letter magic.
impl fmt::Display for Magic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = self.0.strip_suffix(b" ").unwrap_or(&self.0);
        match str::from_utf8(letters) {
            Ok(plain) if letters.iter().all(u8::is_ascii_alphanumeric) => f.pad(plain),
            _ => f.pad(&letters.escape_ascii().to_string()),
        }
    }
}

impl fmt::Debug for Magic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.value(), f)
    }
}

impl serde::Serialize for Magic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
