//! The typed reader: one pass over a text, driven by the schemas, that collects its mistakes.
//!
//! It stops at a syntax error. [`Reader::run_tolerant`] then repairs the text.

mod chunk;
mod entry;
mod fast_path;
mod keyed;
mod layout;
mod params;
mod properties;

use std::ops::Range;

pub(crate) use chunk::KEYS as CHUNK_KEYS;
pub(super) use chunk::{read_chunk, read_entries};
pub(super) use entry::read_entry;
use itertools::Itertools;
pub(crate) use layout::KEYS as LAYOUT_KEYS;
pub(super) use layout::read_layout;
use params::Given;
pub(super) use properties::read_properties;

use crate::{
    Value,
    diagnostic::{Diagnostic, suggest},
    formats::binary,
    model::schema::{FORMAT, Field, ValueError},
    syntax::{
        cursor::{Cursor, Key, MAX_ERRORS, Syntax},
        tree::Term,
    },
};

/// The widest alignment that a note may ask for.
const MAX_ALIGN: u32 = 4096;

pub(crate) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    problems: Vec<Diagnostic>,
    /// The version of the text's syntax.
    format: u32,
    /// The bytes of headers and entries so far.
    size: usize,
    /// Nothing more is to be read.
    is_past_limit: bool,
    /// The key of the entry whose list is being read.
    owner: Vec<u8>,
}

impl<'a> Reader<'a> {
    /// Runs `read` over the whole of `text`.
    pub fn run<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Syntax<T>,
    ) -> Result<T, Vec<Diagnostic>> {
        match Self::run_partial(text, read) {
            (Some(result), problems) if problems.is_empty() => Ok(result),
            (_, problems) => Err(problems),
        }
    }

    /// As [`Self::run`], giving what `read` could make of a text with mistakes.
    pub fn run_partial<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Syntax<T>,
    ) -> (Option<T>, Vec<Diagnostic>) {
        let mut reader = Self {
            cursor: Cursor::new(text),
            problems: Vec::new(),
            format: FORMAT,
            size: 0,
            is_past_limit: false,
            owner: Vec::new(),
        };
        let result = read(&mut reader).and_then(|it| reader.cursor.expect_end().map(|()| it));
        (result.map_err(|fatal| reader.problems.push(*fatal)).ok(), reader.problems)
    }

    /// Runs `read` for the items of an entry that has this key.
    pub fn within<T>(&mut self, key: &[u8], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.owner, key.to_vec());
        let result = read(self);
        self.owner = outer;
        result
    }

    /// As [`Self::run_partial`], going on after syntax errors too.
    pub fn run_tolerant<T>(
        text: &str,
        read: impl Fn(&mut Reader) -> Syntax<T>,
    ) -> (Option<T>, Vec<Diagnostic>) {
        /// A syntax tree takes many times the memory of its text.
        const MAX_TREE_SIZE: usize = 16 << 20;
        let mut is_past_limit = false;
        let (mut result, errors) = Reader::run_partial(text, |reader| {
            read(reader).inspect_err(|_| is_past_limit = reader.is_past_limit)
        });
        if errors.is_empty() || text.len() > MAX_TREE_SIZE || is_past_limit {
            return (result, errors);
        }
        // The reader needs sound syntax, which the tree has once its error nodes are left out.
        let (tree, syntax_errors) = Term::parse(text);
        if syntax_errors.is_empty() {
            return (result, errors);
        }
        let reread = tree.read_as_text(|repaired| {
            let errors;
            (result, errors) = Reader::run_partial(repaired, &read);
            Err::<(), _>(errors)
        });
        let mut errors = reread.err().unwrap_or_default();
        let touch = |a: &Diagnostic, b: &Diagnostic| {
            a.span.start <= b.span.end && b.span.start <= a.span.end
        };
        errors.retain(|error| !syntax_errors.iter().any(|cause| touch(cause, error)));
        errors.extend(syntax_errors);
        errors.sort_by_key(|error| error.span.start);
        (result, errors)
    }

    #[cold]
    fn problem(&mut self, span: Range<usize>, message: impl Into<String>, help: Option<String>) {
        if self.problems.len() < MAX_ERRORS {
            self.problems.push(Diagnostic::error(span, message).help(help));
        }
    }

    /// Calls `item` for each item of a list. An item of the wrong shape is reported and skipped.
    #[inline]
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Syntax<()>) -> Syntax<()> {
        let close = self.cursor.open_list()?;
        while !self.cursor.close(close) {
            let mut before = self.cursor.clone();
            if self.problems.len() >= MAX_ERRORS {
                if self.problems.len() == MAX_ERRORS {
                    self.problems.push(before.too_many_errors());
                }
                self.cursor.skip_value()?;
            } else if let Err(mistake) = item(self) {
                if self.is_past_limit || before.skip_value().is_err() {
                    return Err(mistake);
                }
                self.problems.push(*mistake);
                self.cursor = before;
            }
            self.cursor.separator(close)?;
        }
        Ok(())
    }

    /// Adds to the size of the layout, and refuses one past the limit before it fills the memory.
    #[inline]
    fn count_bytes(&mut self, bytes: usize) -> Syntax<()> {
        self.size += bytes;
        if self.size <= binary::MAX_SIZE {
            return Ok(());
        }
        Err(self.past_limit(binary::Error::TooLarge))
    }

    #[cold]
    fn past_limit(&mut self, limit: binary::Error) -> Box<Diagnostic> {
        self.is_past_limit = true;
        Box::new(Diagnostic::error(self.cursor.at..self.cursor.at + 1, limit.to_string()))
    }

    /// Calls `field` with each of `keys` that a struct has, when the cursor is at its value.
    fn fields(
        &mut self,
        owner: &str,
        keys: &[&'static str],
        mut field: impl FnMut(&mut Self, &'static str) -> Syntax<()>,
    ) -> Syntax<()> {
        let (close, mut seen) = (self.cursor.open_struct()?, Seen::default());
        while !self.cursor.close(close) {
            let key = self.cursor.key()?;
            match keys.iter().position(|known| known.eq_ignore_ascii_case(key.name)) {
                Some(place) if seen.insert(place) => field(self, keys[place])?,
                Some(_) => self.repeated_key(key)?,
                None => {
                    let help = suggest::hint(key.name, keys);
                    self.unknown_key(key, owner, help)?;
                }
            }
            self.cursor.separator(close)?;
        }
        Ok(())
    }

    #[cold]
    fn repeated_key(&mut self, key: Key) -> Syntax<()> {
        self.problem(key.span, format!("`{}` is given twice", key.name), None);
        self.cursor.skip_value()
    }

    #[cold]
    fn unknown_key(&mut self, key: Key, owner: &str, help: Option<String>) -> Syntax<()> {
        self.problem(key.span, format!("{owner} has no field `{}`", key.name), help);
        self.cursor.skip_value()
    }

    /// The next value as `convert` reads it. If it cannot, the mistake says that `key` takes `what`.
    fn setting<T>(
        &mut self,
        key: &str,
        what: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Syntax<Option<T>> {
        let (start, value) = (self.cursor.start(), self.cursor.value()?);
        let converted = convert(&value);
        if converted.is_none() {
            self.problem(start..self.cursor.at, format!("`{key}` takes {what}"), None);
        }
        Ok(converted)
    }

    fn number<T: TryFrom<i64>>(&mut self, key: &str) -> Syntax<Option<T>> {
        let what = match size_of::<T>() {
            1 => "a number from 0 to 255",
            2 => "a number from 0 to 65535",
            _ => "a whole number that is not negative, in 32 bits",
        };
        self.setting(key, what, |value| value.as_int()?.try_into().ok())
    }

    fn flag(&mut self, key: &str) -> Syntax<bool> {
        let flag = |value: &Value| if let Value::Bool(flag) = *value { Some(flag) } else { None };
        Ok(self.setting(key, "true or false", flag)?.unwrap_or_default())
    }

    fn alignment(&mut self, key: &str) -> Syntax<Option<u32>> {
        let is_allowed = |align: &u32| align.is_power_of_two() && *align <= MAX_ALIGN;
        self.setting(key, "a power of two up to 4096", |value| {
            value.as_int()?.try_into().ok().filter(is_allowed)
        })
    }

    fn hex(&mut self, key: &str) -> Syntax<Vec<u8>> {
        let mut ahead = self.cursor.clone();
        if let Some(bytes) = fast_path::hex_lines(&mut ahead) {
            self.cursor = ahead;
            return Ok(bytes);
        }
        let decode = |value: &Value| {
            let lines = match value {
                Value::Tuple(lines) => lines.iter().map(Value::as_str).collect::<Option<_>>()?,
                line => vec![line.as_str()?],
            };
            let digits: String = lines.iter().flat_map(|line| line.split_whitespace()).collect();
            hex::decode(digits).ok()
        };
        let what = "pairs of hex digits, in a string or a list of strings";
        Ok(self.setting(key, what, decode)?.unwrap_or_default())
    }

    /// Reads a value into `field`.
    fn field(&mut self, field: &Field, bytes: &mut [u8]) -> Syntax<()> {
        if !field.parts().is_empty() && matches!(self.cursor.peek(), b'(' | b'[') {
            self.parts(field, bytes)
        } else {
            self.any_value(field, bytes)
        }
    }

    fn any_value(&mut self, field: &Field, bytes: &mut [u8]) -> Syntax<()> {
        let (start, value) = (self.cursor.start(), self.cursor.value()?);
        if let Err(error) = field.set(bytes, &value) {
            self.refused(start, *error);
        }
        Ok(())
    }

    /// Reads a tuple part by part, so that a mistake points at its part.
    fn parts(&mut self, field: &Field, bytes: &mut [u8]) -> Syntax<()> {
        let start = self.cursor.at;
        let (close, mut count) = (self.cursor.open_list()?, 0);
        while !self.cursor.close(close) {
            match field.parts().get(count) {
                Some(part) => self.any_value(part, bytes)?,
                None => self.cursor.skip_value()?,
            }
            count += 1;
            self.cursor.separator(close)?;
        }
        if count != field.parts().len() {
            let problem =
                format!("`{}` has {} parts, not {count}", field.name(), field.parts().len());
            let help = format!("they are {}", field.parts().iter().map(Field::name).join(", "));
            self.problem(start..self.cursor.at, problem, Some(help));
        }
        Ok(())
    }

    /// Reports the value that starts at `start` and has just been read.
    #[cold]
    fn refused(&mut self, start: usize, error: ValueError) {
        self.problem(start..self.cursor.at, error.problem, error.help);
    }

    /// Runs `read` at an earlier place, and comes back.
    fn revisit<T>(
        &mut self,
        earlier: Cursor<'a>,
        read: impl FnOnce(&mut Self) -> Syntax<T>,
    ) -> Syntax<T> {
        let now = std::mem::replace(&mut self.cursor, earlier);
        let result = read(self);
        self.cursor = now;
        result
    }
}

/// The fields of a struct that have been given, by their place.
#[derive(Clone, Copy, Default)]
struct Seen(u128);

impl Seen {
    #[inline]
    fn has(self, place: usize) -> bool {
        self.0 >> (place % 128) & 1 != 0
    }

    /// Whether it is new.
    #[inline]
    fn insert(&mut self, place: usize) -> bool {
        let is_new = !self.has(place);
        self.0 |= 1 << (place % 128);
        is_new
    }

    /// Adds the first `count` places, but for `skipped`.
    #[inline]
    fn insert_first(&mut self, count: usize, skipped: Self) {
        self.0 |= ((1 << (count % 128)) - 1) & !skipped.0;
    }
}

/// The `index` that an entry claims, and where it does.
type ClaimedIndex = Option<(i64, Range<usize>)>;

/// The place of `index` among the fields that are [`Seen`]; lists come just before it.
const INDEX: usize = 127;

/// What the text has said about an entry so far.
#[derive(Default)]
struct Filled {
    seen: Seen,
    given: Given,
    index: ClaimedIndex,
}

impl Filled {
    #[inline]
    fn claim_index(&mut self, index: i64, span: Range<usize>) {
        self.seen.insert(INDEX);
        self.index = Some((index.clamp(-1, u32::MAX.into()), span));
    }
}
