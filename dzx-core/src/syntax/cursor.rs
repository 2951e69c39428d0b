//! A cursor over the grammar that RON and JSON share. Typed readers use it directly, for speed.

use std::{borrow::Cow, ops::Range};

use super::token;
use crate::{Value, diagnostic::Diagnostic};

/// The result of a step that stops at the first syntax error.
pub(crate) type Syntax<T> = Result<T, Box<Diagnostic>>;

/// Brackets may nest this deep.
pub(crate) const MAX_DEPTH: usize = 32;

/// A list or a tuple may have so many items. Each takes many times the memory of its text.
pub(crate) const MAX_ITEMS: usize = 1_000_000;

/// Reading stops after so many errors.
pub(crate) const MAX_ERRORS: usize = 100;

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub json: bool,
    depth: usize,
}

/// The name of a field, and where it is.
pub(crate) struct Key<'a> {
    pub name: &'a str,
    pub span: Range<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let at = text.len() - text.trim_start_matches('\u{FEFF}').len();
        let mut cursor = Self { text, at, json: false, depth: 0 };
        cursor.json = cursor.peek() == b'{';
        cursor
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Moves past spaces and comments, and gives the next byte; 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        match self.text.as_bytes().get(self.at) {
            Some(&byte @ b'!'..=b'~') if byte != b'/' => byte,
            _ => self.skip_trivia(),
        }
    }

    fn skip_trivia(&mut self) -> u8 {
        const SPACES: u128 = u128::from_le_bytes([b' '; 16]);
        let mut rest = self.bytes();
        loop {
            rest = match rest {
                [b' ', after @ ..] => rest.first_chunk().map_or(after, |&ahead| {
                    &rest[(u128::from_le_bytes(ahead) ^ SPACES).trailing_zeros() as usize / 8..]
                }),
                [b'\n' | b'\r' | b'\t', after @ ..] => after,
                [b'/', ..] if let Ok((after, ())) = token::comment(rest) => after,
                _ => {
                    self.at = self.text.len() - rest.len();
                    match rest.first() {
                        Some(0x0B | 0x0C | 0x80..) if self.skip_rare_spaces() => self.bytes(),
                        next => return next.copied().unwrap_or(0),
                    }
                }
            };
        }
    }

    #[cold]
    fn skip_rare_spaces(&mut self) -> bool {
        let before = self.at;
        self.at = self.text.len() - self.rest().trim_start().len();
        self.at > before
    }

    /// Moves to the next token and gives its place.
    #[inline(always)]
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Not `at += usize::from(found)`: optimising rustc 1.95 drops a comparison with a constant
        // when its result is both cast and branched on.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Syntax<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[inline(always)]
    fn take(&mut self, token: impl Fn(&[u8]) -> nom::IResult<&[u8], &[u8], ()>) -> Option<&'a str> {
        let (start, (rest, _)) = (self.at, token(self.bytes()).ok()?);
        self.at = self.text.len() - rest.len();
        Some(&self.text[start..self.at])
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Box<Diagnostic> {
        let start = self.start();
        let found = self
            .clone()
            .take(token::word)
            .or_else(|| self.rest().get(..self.rest().chars().next()?.len_utf8()));
        let is_conflict =
            ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| self.rest().starts_with(it));
        let help = match found {
            _ if is_conflict => {
                Some("this is a merge conflict; keep one side and delete the markers")
            }
            Some("\u{201C}" | "\u{201D}" | "'") => {
                Some("put text between straight double quotes: \"")
            }
            Some("/") if self.rest().starts_with("/*") => Some("this comment is never closed"),
            _ if self.rest().bytes().take(4).any(|byte| byte == 0) => {
                Some("this looks like UTF-16; save it as UTF-8")
            }
            Some("#") => Some("a comment starts with `//`"),
            _ => None,
        };
        let end = self.text.trim_end().len();
        let span = found.map_or(end..end, |found| start..start + found.len());
        let found = found.map_or("the end of the text".into(), |found| {
            format!("`{}`", found.chars().take(40).collect::<String>().escape_debug())
        });
        let error = Diagnostic::error(span, format!("expected {what}, found {found}"));
        Box::new(error.help(help.map(String::from)))
    }

    /// Moves past RON's `#![enable(..)]` lines.
    pub fn skip_attributes(&mut self) {
        while self.peek() == b'#' && self.rest().starts_with("#!") {
            self.at += self.rest().find(']').map_or(self.rest().len(), |end| end + 1);
        }
    }

    pub fn expect_end(&mut self) -> Syntax<()> {
        if self.start() == self.text.len() {
            Ok(())
        } else {
            Err(self.expected("the end of the text"))
        }
    }

    #[inline]
    fn enter(&mut self, close: u8) -> Syntax<u8> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Box::new(self.too_deep()));
        }
        Ok(close)
    }

    #[cold]
    pub fn too_deep(&self) -> Diagnostic {
        Diagnostic::error(self.at - 1..self.at, format!("brackets nest more than {MAX_DEPTH} deep"))
    }

    #[cold]
    pub fn too_many_items(&self) -> Diagnostic {
        Diagnostic::error(self.at..self.at, format!("a list holds at most {MAX_ITEMS} items"))
    }

    #[cold]
    pub fn too_many_errors(&self) -> Diagnostic {
        Diagnostic::error(self.at..self.at, format!("stopped here, after {MAX_ERRORS} mistakes"))
    }

    /// Enters a struct, and gives the bracket that closes it.
    #[inline(always)]
    pub fn open_struct(&mut self) -> Syntax<u8> {
        if self.json {
            self.expect(b'{')?;
            return self.enter(b'}');
        }
        if self.peek() != b'(' {
            // RON allows a name before any struct.
            let mut named = self.clone();
            if named.take(token::word).is_some() && named.peek() == b'(' {
                *self = named;
            }
        }
        self.expect(b'(')?;
        self.enter(b')')
    }

    /// Enters a list or a tuple, and gives the bracket that closes it.
    #[inline(always)]
    pub fn open_list(&mut self) -> Syntax<u8> {
        if self.eat(b'(') {
            return self.enter(b')');
        }
        self.expect(b'[')?;
        self.enter(b']')
    }

    /// Leaves the brackets, if they end here.
    #[inline(always)]
    pub fn close(&mut self, close: u8) -> bool {
        let closed = self.eat(close);
        if closed {
            self.depth -= 1;
        }
        closed
    }

    /// Moves past the comma after an item, which the last one may lack.
    #[inline(always)]
    pub fn separator(&mut self, close: u8) -> Syntax<()> {
        if self.bytes().starts_with(b", ") {
            self.at += 2;
        } else if !self.eat(b',') && self.peek() != close {
            return Err(self.expected_separator(close));
        }
        Ok(())
    }

    #[cold]
    fn expected_byte(&mut self, byte: u8) -> Box<Diagnostic> {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    #[cold]
    fn expected_separator(&mut self, close: u8) -> Box<Diagnostic> {
        self.expected(&format!("`,` or `{}`", char::from(close)))
    }

    /// Whether a struct starts here, as opposed to a tuple or another value.
    #[inline]
    pub fn is_at_struct(&mut self) -> bool {
        if self.json {
            return self.peek() == b'{';
        }
        if self.peek() != b'(' {
            return false;
        }
        let mut ahead = self.clone();
        ahead.eat(b'(')
            && (ahead.peek() == b')' || (ahead.take(token::word).is_some() && ahead.peek() == b':'))
    }

    /// The name of a field: a word, a raw identifier or a string.
    #[inline]
    pub fn name(&mut self) -> Option<Key<'a>> {
        let start = self.start();
        let name = match self.peek() {
            b'"' => self.take(token::plain_string).map(|quoted| &quoted[1..quoted.len() - 1]),
            _ => {
                self.at += if self.bytes().starts_with(b"r#") { 2 } else { 0 };
                self.take(token::word)
            }
        };
        Some(Key { name: name?, span: start..self.at })
    }

    /// The name of the next field, and its colon.
    #[inline]
    pub fn key(&mut self) -> Syntax<Key<'a>> {
        let key = self.name().ok_or_else(|| self.expected("the name of a field"))?;
        self.expect(b':')?;
        Ok(key)
    }

    pub fn is_at_key(&self) -> bool {
        let mut ahead = self.clone();
        ahead.name().is_some() && ahead.peek() == b':'
    }

    /// The name in the `Name(..)` or `{"Name": ..}` that starts here.
    pub fn tag(&self) -> Option<&'a str> {
        let mut ahead = self.clone();
        if self.json {
            let name = ahead.eat(b'{').then(|| ahead.name())??.name;
            return name.starts_with(char::is_uppercase).then_some(name);
        }
        let word = ahead.peek().is_ascii_alphabetic().then(|| ahead.take(token::word))??;
        (ahead.peek() == b'(').then_some(word)
    }

    pub fn value(&mut self) -> Syntax<Value<'a>> {
        if self.peek() == b'"' {
            return self.string();
        }
        if let Some((scalar, end)) = token::plain_scalar(self.text, self.at) {
            self.at = end;
            return Ok(self.untyped(scalar.into()));
        }
        match self.peek() {
            b'0'..=b'9' | b'-' | b'+' | b'.' => self.number().map(|number| self.untyped(number)),
            b'(' | b'[' => {
                let (close, mut parts) = (self.open_list()?, Vec::new());
                while !self.close(close) {
                    if parts.len() == MAX_ITEMS {
                        return Err(Box::new(self.too_many_items()));
                    }
                    parts.push(self.value()?);
                    self.separator(close)?;
                }
                Ok(Value::Tuple(parts))
            }
            b'{' if self.json => {
                let (close, key) = (self.open_struct()?, self.key()?);
                self.wrapped(key, close)
            }
            _ => self.word(),
        }
    }

    /// JSON has one type of number, and its tools may reprint 16384 as 16384.0. Zero keeps its sign.
    #[inline]
    fn untyped(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Float(number) if self.json && number != 0.0 => {
                value.as_int().map_or(value, Value::Int)
            }
            other => other,
        }
    }

    #[inline]
    fn number(&mut self) -> Syntax<Value<'a>> {
        let start = self.at;
        let token = self.take(token::number).ok_or_else(|| self.expected("a value"))?;
        token::number_value(token).map_err(|problem| {
            Box::new(Diagnostic::error(start..self.at, format!("this {problem}")))
        })
    }

    #[inline]
    fn string(&mut self) -> Syntax<Value<'a>> {
        if let Some(quoted) = self.take(token::plain_string) {
            return Ok(Value::Text(quoted[1..quoted.len() - 1].into()));
        }
        let start = self.at;
        let quoted = self.take(token::string).ok_or_else(|| self.unclosed_string())?;
        let value = match (self.json, quoted.starts_with('b')) {
            (true, _) => serde_json::from_str::<String>(quoted).ok().map(Value::from),
            (false, false) => ron::from_str::<String>(quoted).ok().map(Value::from),
            (false, true) => match ron::from_str(quoted) {
                Ok(ron::Value::Bytes(bytes)) => Some(Value::Bytes(bytes.into())),
                _ => None,
            },
        };
        let message = "this string has an escape that is not valid";
        value.ok_or_else(|| Box::new(Diagnostic::error(start..self.at, message)))
    }

    #[cold]
    fn unclosed_string(&self) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(self.at..self.at + 1, "this string is never closed"))
    }

    #[inline]
    fn word(&mut self) -> Syntax<Value<'a>> {
        let start = self.at;
        let word = self.take(token::word).ok_or_else(|| self.expected("a value"))?;
        let (end, next) = (self.at, self.bytes().first());
        if matches!((word, next), ("b" | "r" | "br", Some(b'"' | b'#'))) {
            self.at = start;
            return self.string();
        }
        if next != Some(&b',') && self.eat(b'(') {
            let close = self.enter(b')')?;
            return self.wrapped(Key { name: word, span: start..end }, close);
        }
        self.at = end;
        Ok(token::keyword(word).into())
    }

    /// The inside of `Deg(90)` or `{"Deg": 90}`.
    fn wrapped(&mut self, tag: Key, close: u8) -> Syntax<Value<'a>> {
        let inner = self.value()?;
        self.eat(b',');
        if !self.close(close) {
            return Err(self.expected_byte(close));
        }
        let value = match (tag.name.to_ascii_lowercase().as_str(), inner) {
            ("some", inner) => Some(inner),
            ("deg", angle) => angle.as_f64().map(|angle| Value::Degrees(angle as f32)),
            ("bits", Value::Int(bits)) => {
                bits.try_into().ok().map(|bits| Value::Float(f32::from_bits(bits)))
            }
            ("bytes", Value::Text(digits)) => {
                hex::decode(&*digits).ok().map(|bytes| Value::Bytes(Cow::Owned(bytes)))
            }
            _ => None,
        };
        let help = "the forms are Deg(90) for an angle and Bits(0x7FC00000) for a float".to_owned();
        value.ok_or_else(|| {
            Box::new(Diagnostic::error(tag.span.start..self.at, "this is not a value").help(help))
        })
    }

    /// Moves past one value of any shape, looking only at its brackets.
    pub fn skip_value(&mut self) -> Syntax<()> {
        let outer = self.depth;
        let mut closers = Vec::new();
        let (start, mut end) = (self.start(), self.at);
        loop {
            if !closers.is_empty() {
                self.at += token::plain_run(self.bytes());
            }
            match self.peek() {
                open @ (b'(' | b'[' | b'{') => {
                    self.at += 1;
                    closers.push(self.enter(if open == b'(' { b')' } else { open + 2 })?);
                }
                b',' | b')' | b']' | b'}' | 0 if closers.is_empty() && end > start => break,
                next @ (b')' | b']' | b'}' | 0) => match closers.pop() {
                    Some(close) if close == next => _ = self.close(close),
                    Some(close) => return Err(self.expected_byte(close)),
                    None => return Err(self.expected("a value")),
                },
                _ if self.take(token::string).is_some() => {}
                // To go on would search for its end again from each quote within it.
                _ if token::opens_string(self.bytes()) => return Err(self.unclosed_string()),
                _ if self.take(token::word).is_some() => {}
                _ if self.rest().starts_with("/*") => return Err(self.expected("a value")),
                _ => self.at = self.text.ceil_char_boundary(self.at + 1),
            }
            end = self.at;
            if self.depth == outer
                && matches!(self.text.as_bytes()[end - 1], b')' | b']' | b'}' | b',')
            {
                break;
            }
        }
        self.at = end;
        Ok(())
    }

    /// The end of the text here that is no token. It is never empty, unless the text has ended.
    #[cold]
    pub fn end_of_junk(&self) -> usize {
        let rest = self.rest();
        let first = rest.ceil_char_boundary(1);
        let end = match rest.as_bytes() {
            // An unclosed comment or raw string. To go on would search for each later one's end.
            [b'/', b'*', ..] => None,
            raw @ ([b'r', ..] | [b'b', b'r', ..]) if token::opens_string(raw) => None,
            [b')' | b']' | b'}' | b':', ..] => Some(0),
            // An unclosed string, another language's comment, or a merge conflict's marker.
            [b'"' | b'#' | b'<' | b'=' | b'>', ..] => rest[first..].find(['\n', '\r']),
            _ => rest[first..].find(|c: char| c.is_whitespace() || ",()[]{}".contains(c)),
        };
        end.map_or(self.text.len(), |end| self.at + first + end)
    }
}

/// The span of each comment of a text.
pub(crate) fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut cursor = Cursor { at: 0, ..Cursor::new(text) };
    std::iter::from_fn(move || {
        loop {
            cursor.at += cursor.rest().find(['/', '"'])?;
            let start = cursor.at;
            if let Ok((after, ())) = token::comment(cursor.bytes()) {
                cursor.at = text.len() - after.len();
                return Some(start..cursor.at);
            } else if cursor.value().is_err() {
                cursor.at = start + 1;
            }
        }
    })
}

/// What a comment says, on one line.
pub(crate) fn comment_words(comment: &str) -> String {
    comment[2..].trim_end_matches("*/").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether this makes one value of what it wraps, as in `Deg(90)` and `{"Deg": 90}`.
pub(crate) fn is_value_tag(tag: &str) -> bool {
    ["Deg", "Bits", "Bytes", "Some"].iter().any(|known| known.eq_ignore_ascii_case(tag))
}
