//! The syntax tree of RON and JSON, with a span for every value and field name.

mod parser;

use std::{fmt, ops::Range};

use itertools::Itertools;

use super::cursor::Cursor;
use crate::{
    Game, Value,
    diagnostic::{Diagnostic, suggest},
    model::{layout::Entry, literal, schema::Field},
};

/// A node of a syntax tree: a value, a struct, a list or a form such as `By(10)`. It prints as RON.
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
    Struct(Vec<NamedTerm>),
    Tuple(Vec<Term>),
    List(Vec<Term>),
    /// A name before a struct or a tuple.
    Tagged(String, Box<Term>),
    /// Text that could not be parsed, or the empty place of a missing value.
    Error,
}

/// A field of a struct.
#[derive(Clone, Debug)]
pub(crate) struct NamedTerm {
    pub name: String,
    /// Where its name was read.
    pub span: Range<usize>,
    pub term: Term,
}

impl NamedTerm {
    /// From its name to the end of its value.
    pub fn extent(&self) -> Range<usize> {
        self.span.start..self.term.span.end
    }
}

impl Term {
    /// Parses any text as RON or JSON. What cannot be parsed becomes an error node, and a missing
    /// comma or bracket is taken as given; each is reported.
    pub fn parse(text: &str) -> (Self, Vec<Diagnostic>) {
        parser::parse(&cursor_at(text, 0, None), usize::MAX)
    }

    /// As [`Self::parse`], without the errors but much faster: brackets nested deeper than
    /// `depth` may be left empty, for [`Self::expand`].
    pub(crate) fn outline(text: &str, depth: usize) -> Self {
        parser::parse(&cursor_at(text, 0, None), depth).0
    }

    /// The whole tree of a node of an outline of `text`.
    pub(crate) fn expand(&self, text: &str) -> Self {
        let cursor = cursor_at(&text[..self.span.end], self.span.start, None);
        parser::parse(&cursor, usize::MAX).0
    }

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
        let (term, errors) = parser::parse(&cursor_at(text, start, json), usize::MAX);
        if errors.is_empty() { Ok(term) } else { Err(errors) }
    }

    /// The bytes of the text that it was read from.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The nodes directly within it, in order.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (members, items): (&[NamedTerm], &[Self]) = match &self.form {
            Form::Value(..) | Form::Error => (&[], &[]),
            Form::Struct(members) => (members, &[]),
            Form::Tuple(items) | Form::List(items) => (&[], items),
            Form::Tagged(_, inner) => (&[], std::slice::from_ref(inner)),
        };
        members.iter().map(|member| &member.term).chain(items)
    }

    /// Whether it is an error node.
    pub fn is_error(&self) -> bool {
        matches!(self.form, Form::Error)
    }

    /// The value that `field` has in `entry`, spelt as a dump spells it.
    pub fn of_field(entry: Entry, field: &'static Field) -> Self {
        Self::spelt(entry.value(field), field.hex_digits)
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
            Form::Value(..) | Form::Error => {}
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

    /// Gives each position in it another, as when the text before it has changed.
    pub(crate) fn map_spans(&mut self, map: &impl Fn(usize) -> usize) {
        self.span = map(self.span.start)..map(self.span.end);
        match &mut self.form {
            Form::Value(..) | Form::Error => {}
            Form::Struct(members) => members.iter_mut().for_each(|member| {
                member.span = map(member.span.start)..map(member.span.end);
                member.term.map_spans(map);
            }),
            Form::Tuple(items) | Form::List(items) => {
                items.iter_mut().for_each(|item| item.map_spans(map));
            }
            Form::Tagged(_, inner) => inner.map_spans(map),
        }
    }

    /// The fields of a struct, which may have a name.
    pub(crate) fn members(&self) -> Option<&[NamedTerm]> {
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

    pub(crate) fn as_game(&self) -> Result<Game, Diagnostic> {
        let name = self.as_str().unwrap_or_default();
        let game = Game::ALL.into_iter().find(|game| game.to_string().eq_ignore_ascii_case(name));
        let help = || suggest::hint(name, Game::ALL.map(|game| game.to_string()));
        game.ok_or_else(|| self.error(format!("`game` cannot be {self}")).help(help()))
    }

    /// The names and values of a struct of variables.
    pub(crate) fn named_values(&self) -> Result<Vec<(String, Term)>, Diagnostic> {
        let wrong = || self.error("variables are a struct, such as `(hard: false)`");
        let members = self.members().ok_or_else(wrong)?;
        if let Some(again) = members.iter().duplicates_by(|it| it.name.to_ascii_lowercase()).next()
        {
            let message = format!("`{}` is given twice", again.name);
            return Err(Diagnostic::error(again.span.clone(), message));
        }
        Ok(members.iter().map(|member| (member.name.clone(), member.term.clone())).collect())
    }

    /// A mistake at this term.
    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span.clone(), message)
    }

    /// Runs a typed reader on it, printed as RON, and moves the reader's errors to its own spans.
    pub(crate) fn read_as_text<T>(
        &self,
        read: impl FnOnce(&str) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Vec<Diagnostic>> {
        let (mut text, mut marks) = (String::new(), Vec::new());
        self.write(&mut text, &mut |at, span| marks.push((at, span.clone())));
        read(&text).map_err(|mut errors| {
            for Diagnostic { span, .. } in &mut errors {
                let mark = marks.iter().rfind(|(at, read)| *at <= span.start && !read.is_empty());
                *span = mark.map_or(self.span(), |mark| mark.1.clone());
            }
            errors
        })
    }

    /// Appends it as RON, without its error nodes. `mark` is called with each part's offset in
    /// `out` and its span.
    fn write(&self, out: &mut String, mark: &mut impl FnMut(usize, &Range<usize>)) {
        mark(out.len(), &self.span);
        match &self.form {
            Form::Value(value, digits) => {
                out.push_str(&literal::ascii(literal::spell(value, *digits)))
            }
            Form::Error => {}
            Form::Struct(members) => {
                out.push('(');
                let members = members.iter().filter(|member| !member.term.is_error());
                for (place, NamedTerm { name, span, term }) in members.enumerate() {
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
                for (place, item) in items.iter().filter(|item| !item.is_error()).enumerate() {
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

fn cursor_at(text: &str, start: usize, json: Option<bool>) -> Cursor<'_> {
    let mut cursor = Cursor::new(text);
    if start > 0 {
        cursor.at = start;
    }
    cursor.skip_attributes();
    cursor.json = json.unwrap_or_else(|| cursor.peek() == b'{');
    cursor
}

fn nest(members: &mut Vec<NamedTerm>, name: &str, term: Term) {
    let Some((outer, inner)) = name.split_once('.') else {
        return members.push(NamedTerm { name: name.to_owned(), span: term.span.clone(), term });
    };
    let is_outer =
        |member: &NamedTerm| member.name == outer && matches!(member.term.form, Form::Struct(_));
    let place = members.iter().position(is_outer).unwrap_or_else(|| {
        nest(members, outer, Term { form: Form::Struct(Vec::new()), span: term.span.clone() });
        members.len() - 1
    });
    if let Form::Struct(members) = &mut members[place].term.form {
        nest(members, inner, term);
    }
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

impl<'a, T: Into<Value<'a>>, const N: usize> From<[T; N]> for Term {
    fn from(parts: [T; N]) -> Self {
        Value::from(parts).into()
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
