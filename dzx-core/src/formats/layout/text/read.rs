//! Reads a whole layout, gathering mistakes and going on past them where it can.

use std::ops::Range;

use super::Parsed;
use crate::{
    Game, Kind, Layout, Value,
    diagnostic::{Diagnostic, suggest},
    formats::layout::binary,
    model::{
        layout::{Chunk, FileNotes},
        schema::{FORMAT, Framing, GameSchema, Magic, check_format},
    },
    syntax::cursor::{Cursor, Key, MAX_ERRORS, Syntax},
};

/// The widest alignment that a note may ask for.
const MAX_ALIGN: u32 = 4096;

const KEYS: [&str; 14] = [
    "format",
    "game",
    "kind",
    "chunks",
    "fill",
    "align",
    "end_align",
    "header_order",
    "filler",
    "lead",
    "before",
    "trailer",
    "size",
    "data",
];

pub(super) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    pub problems: Vec<Diagnostic>,
    /// The version of the text's syntax.
    pub format: u32,
    /// The bytes of headers and entries so far.
    size: usize,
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
        let mut reader =
            Self { cursor: Cursor::new(text), problems: Vec::new(), format: FORMAT, size: 0 };
        let result = read(&mut reader).and_then(|it| reader.cursor.expect_end().map(|()| it));
        (result.map_err(|fatal| reader.problems.push(*fatal)).ok(), reader.problems)
    }

    #[cold]
    pub fn problem(
        &mut self,
        span: Range<usize>,
        message: impl Into<String>,
        help: Option<String>,
    ) {
        if self.problems.len() < MAX_ERRORS {
            self.problems.push(Diagnostic::error(span, message).help(help));
        }
    }

    /// Calls `item` for each item of a list. An item of the wrong shape is reported and skipped.
    #[inline]
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Syntax<()>) -> Syntax<()> {
        let close = self.cursor.open_list()?;
        while !self.cursor.close(close) {
            let mut before = self.cursor.clone();
            if self.problems.len() >= MAX_ERRORS {
                if self.problems.len() == MAX_ERRORS {
                    self.problems.push(before.too_many_errors());
                }
                self.cursor.skip_value()?;
            } else if let Err(mistake) = item(self) {
                if self.size > binary::MAX_SIZE || before.skip_value().is_err() {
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
    pub fn count_bytes(&mut self, bytes: usize) -> Syntax<()> {
        self.size += bytes;
        if self.size <= binary::MAX_SIZE {
            return Ok(());
        }
        let at = self.cursor.at;
        Err(Box::new(Diagnostic::error(at..at + 1, binary::WriteError::TooLarge.to_string())))
    }

    /// Calls `field` with each of `keys` that a struct has, when the cursor is at its value.
    pub fn fields(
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
    pub fn repeated_key(&mut self, key: Key) -> Syntax<()> {
        self.problem(key.span, format!("`{}` is given twice", key.name), None);
        self.cursor.skip_value()
    }

    #[cold]
    pub fn unknown_key(&mut self, key: Key, owner: &str, help: Option<String>) -> Syntax<()> {
        self.problem(key.span, format!("{owner} has no field `{}`", key.name), help);
        self.cursor.skip_value()
    }

    /// The next value as `convert` reads it. If it cannot, the mistake says that `key` takes `what`.
    pub fn setting<T>(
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

    pub fn number<T: TryFrom<i64>>(&mut self, key: &str) -> Syntax<Option<T>> {
        let what = match size_of::<T>() {
            1 => "a number from 0 to 255",
            2 => "a number from 0 to 65535",
            _ => "a whole number that is not negative, in 32 bits",
        };
        self.setting(key, what, |value| value.as_int()?.try_into().ok())
    }

    pub fn flag(&mut self, key: &str) -> Syntax<bool> {
        let flag = |value: &Value| if let Value::Bool(flag) = *value { Some(flag) } else { None };
        Ok(self.setting(key, "true or false", flag)?.unwrap_or_default())
    }

    pub fn alignment(&mut self, key: &str) -> Syntax<Option<u32>> {
        let is_allowed = |align: &u32| align.is_power_of_two() && *align <= MAX_ALIGN;
        self.setting(key, "a power of two up to 4096", |value| {
            value.as_int()?.try_into().ok().filter(is_allowed)
        })
    }

    pub fn hex(&mut self, key: &str) -> Syntax<Vec<u8>> {
        let bytes =
            self.setting(key, "pairs of hex digits, in a string or a list of strings", |value| {
                let lines = if let Value::Tuple(lines) = value {
                    lines
                } else {
                    std::slice::from_ref(value)
                };
                let lines: Option<Vec<_>> = lines.iter().map(Value::as_str).collect();
                hex::decode(
                    lines?.iter().flat_map(|line| line.split_whitespace()).collect::<String>(),
                )
                .ok()
            })?;
        Ok(bytes.unwrap_or_default())
    }

    fn choice<T: Copy + ToString>(&mut self, key: &str, choices: &[T]) -> Syntax<Option<T>> {
        let (start, value) = (self.cursor.start(), self.cursor.value()?);
        let name = value.as_str().unwrap_or_default();
        let found =
            choices.iter().copied().find(|choice| choice.to_string().eq_ignore_ascii_case(name));
        if found.is_none() && !(key == "kind" && value == Value::None) {
            let help = suggest::hint(name, choices.iter().map(T::to_string));
            self.problem(start..self.cursor.at, format!("`{key}` cannot be {value}"), help);
        }
        Ok(found)
    }

    /// Gives nothing if the game is misspelt.
    pub fn layout(
        &mut self,
        schema: &impl Fn(Game) -> &'static GameSchema,
    ) -> Syntax<Option<Parsed>> {
        self.cursor.skip_attributes();
        let start = self.cursor.start();
        let (mut format, mut game, mut kind, mut notes) = (None, None, None, FileNotes::default());
        let (mut parsed, mut deferred) = (None, None);
        self.fields("a layout", &KEYS, |reader, key| {
            match key {
                "format" => format = Some(reader.format()?),
                "game" => game = Some(reader.choice(key, &Game::ALL)?),
                "kind" => kind = Some(reader.choice(key, &Kind::ALL)?),
                "fill" => notes.fill = reader.number(key)?,
                "align" => notes.align = reader.alignment(key)?,
                "end_align" => notes.end_align = reader.alignment(key)?,
                "header_order" => notes.header_order = reader.flag(key)?,
                "filler" => notes.filler = reader.number(key)?,
                "lead" => notes.lead = reader.hex(key)?,
                "before" => notes.before = reader.hex(key)?,
                "size" => notes.size = reader.number(key)?,
                "data" => notes.data = reader.data()?,
                "trailer" => notes.trailer = Some(reader.hex(key)?),
                _ => match (format, game, kind) {
                    (Some(()), Some(Some(game)), Some(kind)) => {
                        parsed = Some(reader.chunks(schema(game), kind)?)
                    }
                    // What the chunks mean may yet be said after them.
                    _ => {
                        deferred = Some(reader.cursor.clone());
                        reader.cursor.skip_value()?;
                    }
                },
            }
            Ok(())
        })?;

        let missing = |key: &str| {
            let help = format!(
                "a layout is `Layout(format: {FORMAT}, game: WindWaker, kind: Room, chunks: […])`"
            );
            Box::new(
                Diagnostic::error(start..start + 1, format!("this layout has no `{key}`"))
                    .help(help),
            )
        };
        format.ok_or_else(|| missing("format"))?;
        let Some(game) = game.ok_or_else(|| missing("game"))? else { return Ok(None) };
        let layout = Layout::of(schema(game), kind.flatten());
        if let Some(kind) = layout.kind().filter(|&kind| layout.schema().kind(kind).is_none()) {
            self.problem(start..start + 1, format!("{game} has no file of kind {kind}"), None);
        }
        if layout.schema().about().framing != Framing::Scene
            && (notes.size.is_some() || !notes.data.is_empty())
        {
            self.problem(start..start + 1, "`size` and `data` have no meaning in this game", None);
        }
        let mut parsed = match parsed {
            Some(parsed) => parsed,
            None => self.revisit(deferred.ok_or_else(|| missing("chunks"))?, |reader| {
                reader.chunks(schema(game), layout.kind())
            })?,
        };
        parsed.layout.notes = notes;
        Ok(Some(parsed))
    }

    /// The runs of bytes that a scene or room keeps in place.
    fn data(&mut self) -> Syntax<Vec<(u32, Vec<u8>)>> {
        let mut runs = Vec::new();
        self.list(|reader| {
            let (start, mut at, mut bytes) = (reader.cursor.start(), None, Vec::new());
            reader.fields("`data`", &["at", "hex"], |reader, key| match key {
                "at" => reader.number(key).map(|number| at = Some(number.unwrap_or(0))),
                _ => reader.hex(key).map(|hex| bytes = hex),
            })?;
            match at {
                Some(at) => runs.push((at, bytes)),
                None => reader.problem(start..start + 1, "these bytes have no `at`", None),
            }
            Ok(())
        })?;
        Ok(runs)
    }

    fn format(&mut self) -> Syntax<()> {
        let start = self.cursor.start();
        self.format = self.number("format")?.unwrap_or(FORMAT);
        Ok(check_format("text", self.format, start..self.cursor.at)?)
    }

    /// Runs `read` at an earlier place, and comes back.
    pub fn revisit<T>(
        &mut self,
        earlier: Cursor<'a>,
        read: impl FnOnce(&mut Self) -> Syntax<T>,
    ) -> Syntax<T> {
        let now = std::mem::replace(&mut self.cursor, earlier);
        let result = read(self);
        self.cursor = now;
        result
    }

    fn chunks(&mut self, schema: &'static GameSchema, kind: Option<Kind>) -> Syntax<Parsed> {
        let mut layout = Layout::of(schema.in_format(self.format), kind);
        self.list(|reader| {
            let mut read = reader.chunk(&layout);
            // One that cannot be read still takes its index, which `Spans` goes by.
            let unread = || Chunk::new(layout.schema(), layout.kind(), Magic(*b"????"), None);
            let chunk = read.as_mut().ok().and_then(Option::take).unwrap_or_else(unread);
            layout.chunks.push(chunk);
            read.map(drop)
        })?;
        Ok(Parsed { layout, format: self.format })
    }
}

/// The fields of a struct that have been given, by their place.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen(u128);

impl Seen {
    #[inline]
    pub fn has(self, place: usize) -> bool {
        self.0 >> (place % 128) & 1 != 0
    }

    /// Whether it is new.
    #[inline]
    pub fn insert(&mut self, place: usize) -> bool {
        let is_new = !self.has(place);
        self.0 |= 1 << (place % 128);
        is_new
    }

    /// Adds the first `count` places, but for `skipped`.
    #[inline]
    pub fn insert_first(&mut self, count: usize, skipped: Self) {
        self.0 |= ((1 << (count % 128)) - 1) & !skipped.0;
    }
}
