//! A piece of RON or JSON as a tree, for text that no schema steers: patches, and entries to edit.

use std::{fmt, ops::Range};

use super::{Options, read::Reader, write, write_entry};
use crate::{
    Layout, Value,
    diagnostic::Diagnostic,
    model::{
        layout::{Chunk, Entry},
        literal,
        schema::{FORMAT, Field},
    },
    syntax::cursor::{Cursor, Syntax},
};

/// The tags that make a plain [`Value`].
const VALUE_TAGS: [&str; 4] = ["Deg", "Bits", "Bytes", "Some"];

/// A value, a struct, a list or a form such as `By(10)`, as a patch holds it. It prints as RON.
///
/// Two are equal when they say the same, however they were spelt.
#[derive(Clone, Debug)]
pub struct Term {
    pub(crate) form: Form,
    /// Where it was read.
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// Never a tuple. A whole number is printed in hex if it has a number of digits.
    Value(Value<'static>, Option<u8>),
    Struct(Vec<Member>),
    Tuple(Vec<Term>),
    List(Vec<Term>),
    /// A name before a struct or a tuple.
    Tagged(String, Box<Term>),
}

/// A field of a struct.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    /// Where its name was read.
    pub span: Range<usize>,
    pub term: Term,
}

impl Term {
    /// Reads RON or JSON.
    ///
    /// # Errors
    /// The text is neither.
    pub fn read(text: &str) -> Result<Self, Vec<Diagnostic>> {
        Self::read_from(text, 0, None)
    }

    /// Reads all that follows `start`. Without `json`, the first bracket tells the syntax.
    pub(crate) fn read_from(
        text: &str,
        start: usize,
        json: Option<bool>,
    ) -> Result<Self, Vec<Diagnostic>> {
        Reader::run(text, FORMAT, |Reader { cursor, .. }| {
            if start > 0 {
                cursor.at = start;
            }
            cursor.skip_attributes();
            cursor.json = json.unwrap_or_else(|| cursor.peek() == b'{');
            // A line copied from a dump ends in a comma.
            term(cursor).inspect(|_| _ = cursor.eat(b','))
        })
    }

    /// The value that `field` has in `entry`, spelt as a dump spells it.
    pub fn of_field(entry: Entry, field: &'static Field) -> Self {
        Self::spelt(entry.value(field), field.hex_digits)
    }

    /// An entry as a dump writes it.
    pub fn of_entry(entry: Entry) -> Self {
        Self::read(&write_entry(entry, None, 0, &Options::default()))
            .unwrap_or_else(|_| Self::fields::<&str>([]))
    }

    /// A chunk of `layout` as a dump writes it.
    pub fn of_chunk(layout: &Layout, chunk: &Chunk) -> Self {
        let found = lone_chunk(layout, chunk, &Options::default());
        found.map_or_else(|| Self::fields::<&str>([]), |found| found.1)
    }

    /// A struct. A name with dots, such as `pos.x` or `params.item_id`, becomes nested structs.
    pub fn fields<N: AsRef<str>>(fields: impl IntoIterator<Item = (N, Self)>) -> Self {
        let mut members = Vec::new();
        for (name, term) in fields {
            nest(&mut members, name.as_ref(), term);
        }
        Form::Struct(members).into()
    }

    /// A list, in square brackets.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Form::List(items.into_iter().collect()).into()
    }

    /// A form such as `By(10)` or `Masked(0xFF00, 0x2A00)`.
    pub fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments = Form::Tuple(arguments.into_iter().collect()).into();
        Form::Tagged(name.to_owned(), Box::new(arguments)).into()
    }

    /// A bare word, such as `All`.
    pub fn word(word: &str) -> Self {
        Value::Name(word.into()).into()
    }

    /// A whole number that prints in hex, with at least so many digits.
    pub fn hex(number: u32, digits: u8) -> Self {
        Self::spelt(number.into(), Some(digits))
    }

    pub(crate) fn spelt(value: Value, hex_digits: Option<u8>) -> Self {
        match value {
            Value::Tuple(parts) => {
                Form::Tuple(parts.into_iter().map(|part| Self::spelt(part, hex_digits)).collect())
            }
            value => Form::Value(value.into_owned(), hex_digits),
        }
        .into()
    }

    /// The same term, as if all of it had been read at `span`.
    pub(crate) fn at(mut self, span: &Range<usize>) -> Self {
        self.relocate(span);
        self
    }

    fn relocate(&mut self, span: &Range<usize>) {
        self.span = span.clone();
        match &mut self.form {
            Form::Value(..) => {}
            Form::Struct(members) => members.iter_mut().for_each(|member| {
                member.span = span.clone();
                member.term.relocate(span);
            }),
            Form::Tuple(items) | Form::List(items) => {
                items.iter_mut().for_each(|item| item.relocate(span));
            }
            Form::Tagged(_, inner) => inner.relocate(span),
        }
    }

    /// The fields of a struct, which may have a name.
    pub(crate) fn members(&self) -> Option<&[Member]> {
        match &self.form {
            Form::Struct(members) => Some(members),
            Form::Tagged(_, inner) => inner.members(),
            _ => None,
        }
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Term> {
        let found = self.members()?.iter().find(|member| member.name.eq_ignore_ascii_case(name));
        found.map(|member| &member.term)
    }

    /// The items of a list or a tuple.
    pub(crate) fn items(&self) -> Option<&[Term]> {
        match &self.form {
            Form::Tuple(items) | Form::List(items) => Some(items),
            _ => None,
        }
    }

    /// The arguments, if it is the form with this name.
    pub(crate) fn arguments(&self, name: &str) -> Option<&[Term]> {
        match &self.form {
            Form::Tagged(tag, inner) if tag.eq_ignore_ascii_case(name) => {
                Some(inner.items().unwrap_or_default())
            }
            _ => None,
        }
    }

    /// Its value, if it is one or a tuple of them.
    pub(crate) fn value(&self) -> Option<Value<'static>> {
        match &self.form {
            Form::Value(value, _) => Some(value.clone()),
            _ => self.items()?.iter().map(Self::value).collect::<Option<_>>().map(Value::Tuple),
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Form::Value(value, _) = &self.form { value.as_str() } else { None }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        if let Form::Value(value, _) = &self.form { value.as_int() } else { None }
    }

    /// Appends it as RON. `mark` hears where each part starts in `out`, and where that was read.
    pub(crate) fn write(&self, out: &mut String, mark: &mut impl FnMut(usize, &Range<usize>)) {
        mark(out.len(), &self.span);
        match &self.form {
            Form::Value(value, digits) => out.push_str(&literal::spell(value, *digits)),
            Form::Struct(members) => {
                out.push('(');
                for (place, Member { name, span, term }) in members.iter().enumerate() {
                    out.push_str(if place > 0 { ", " } else { "" });
                    mark(out.len(), span);
                    let is_raw = name.starts_with(|first: char| first.is_ascii_digit());
                    out.extend([if is_raw { "r#" } else { "" }, name, ": "]);
                    term.write(out, mark);
                }
                out.push(')');
            }
            Form::Tuple(items) | Form::List(items) => {
                let is_list = matches!(self.form, Form::List(_));
                out.push(if is_list { '[' } else { '(' });
                for (place, item) in items.iter().enumerate() {
                    out.push_str(if place > 0 { ", " } else { "" });
                    item.write(out, mark);
                }
                out.push(if is_list { ']' } else { ')' });
            }
            Form::Tagged(tag, inner) => {
                out.push_str(tag);
                inner.write(out, mark);
            }
        }
    }
}

/// The dump of a layout that has only this chunk, and the chunk in it.
pub(super) fn lone_chunk(
    layout: &Layout,
    chunk: &Chunk,
    options: &Options,
) -> Option<(String, Term)> {
    let mut alone = Layout::of(layout.schema(), layout.kind());
    alone.chunks.push(chunk.clone());
    let text = write(&alone, options);
    let term = Term::read(&text).ok()?.member("chunks")?.items()?.first()?.clone();
    Some((text, term))
}

fn nest(members: &mut Vec<Member>, name: &str, term: Term) {
    let Some((outer, inner)) = name.split_once('.') else {
        return members.push(Member { name: name.to_owned(), span: term.span.clone(), term });
    };
    let is_outer =
        |member: &Member| member.name == outer && matches!(member.term.form, Form::Struct(_));
    let place = members.iter().position(is_outer).unwrap_or_else(|| {
        nest(members, outer, Term { form: Form::Struct(Vec::new()), span: term.span.clone() });
        members.len() - 1
    });
    if let Form::Struct(members) = &mut members[place].term.form {
        nest(members, inner, term);
    }
}

fn term(cursor: &mut Cursor) -> Syntax<Term> {
    let start = cursor.start();
    let is_value_tag = |tag: &str| VALUE_TAGS.iter().any(|known| known.eq_ignore_ascii_case(tag));
    let form = match (tag(cursor), cursor.peek()) {
        (Some((tag, _)), _) if is_value_tag(tag) => value(cursor)?,
        (Some((tag, after)), _) if !cursor.json => {
            cursor.at = after;
            Form::Tagged(tag.to_owned(), Box::new(term(cursor)?))
        }
        (tag, b'(' | b'{') if is_at_struct(cursor) => {
            let mut members = members(cursor)?;
            match members.pop_if(|_| tag.is_some()) {
                Some(only) if members.is_empty() => tagged_json(only),
                last => Form::Struct(members.into_iter().chain(last).collect()),
            }
        }
        (_, open @ (b'(' | b'[')) => {
            let (close, mut items) = (cursor.open_list()?, Vec::new());
            while !cursor.close(close) {
                items.push(term(cursor)?);
                cursor.separator(close)?;
            }
            if open == b'(' { Form::Tuple(items) } else { Form::List(items) }
        }
        _ => value(cursor)?,
    };
    Ok(Term { form, span: start..cursor.at })
}

/// The name in `Name(..)` or `{"Name": ..}`, and where it ends.
fn tag<'a>(cursor: &Cursor<'a>) -> Option<(&'a str, usize)> {
    let mut ahead = cursor.clone();
    if cursor.json {
        let key = ahead.eat(b'{').then(|| ahead.key().ok())??;
        return key.name.starts_with(char::is_uppercase).then_some((key.name, ahead.at));
    }
    let rest = cursor.rest();
    let word = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?];
    ahead.at += word.len();
    (word.starts_with(char::is_alphabetic) && ahead.peek() == b'(').then_some((word, ahead.at))
}

/// A key may be a raw identifier or a string, which a layout's keys never need to be.
fn is_at_struct(cursor: &mut Cursor) -> bool {
    let mut ahead = cursor.clone();
    let could_be_key = ahead.eat(b'(') && matches!(ahead.peek(), b'r' | b'"');
    cursor.is_at_struct() || could_be_key && ahead.key().is_ok()
}

fn members(cursor: &mut Cursor) -> Syntax<Vec<Member>> {
    let (close, mut members) = (cursor.open_struct()?, Vec::new());
    while !cursor.close(close) {
        let key = cursor.key()?;
        members.push(Member { name: key.name.to_owned(), span: key.span, term: term(cursor)? });
        cursor.separator(close)?;
    }
    Ok(members)
}

/// `{"By": 10}` is `By(10)`, and `{"Range": [1, 6]}` is `Range(1, 6)`.
fn tagged_json(Member { name, term, .. }: Member) -> Form {
    let span = term.span.clone();
    let form = match term.form {
        Form::Struct(_) => term.form,
        Form::List(items) => Form::Tuple(items),
        _ => Form::Tuple(vec![term]),
    };
    Form::Tagged(name, Box::new(Term { form, span }))
}

fn value(cursor: &mut Cursor) -> Syntax<Form> {
    let (start, rest) = (cursor.at, cursor.rest());
    let value = cursor.value()?;
    let digits = rest[..cursor.at - start].strip_prefix("0x").map(|hex| hex.len().min(8) as u8);
    Ok(Term::spelt(value, digits).at(&(start..cursor.at)).form)
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Value(a, _), Form::Value(b, _)) => a == b,
            (Form::Struct(a), Form::Struct(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.name == b.name && a.term == b.term)
            }
            (Form::Tagged(a, inner), Form::Tagged(b, other)) => a == b && inner == other,
            _ => self.items().is_some() && self.items() == other.items(),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text, &mut |_, _| {});
        f.pad(&text)
    }
}

impl From<Form> for Term {
    fn from(form: Form) -> Self {
        Self { form, span: 0..0 }
    }
}

impl From<Value<'_>> for Term {
    fn from(value: Value) -> Self {
        Self::spelt(value, None)
    }
}

impl From<usize> for Term {
    fn from(number: usize) -> Self {
        Value::Int(number as i64).into()
    }
}

/// `None` is written `None`, as for the stage file's room or the layer that always loads.
impl From<Option<u8>> for Term {
    fn from(number: Option<u8>) -> Self {
        number.map_or(Value::None, Value::from).into()
    }
}

macro_rules! term_from {
    ($($from:ty),*) => {$(
        impl From<$from> for Term {
            fn from(value: $from) -> Self {
                Value::from(value).into()
            }
        }
    )*};
}

term_from!(bool, u8, i32, i64, f32, &str, String);
