//! The syntax of a query.

use nom::{
    IResult, Parser,
    branch::alt,
    bytes::complete::{is_not, tag, take_till, take_till1, take_while1},
    character::complete::{anychar, char},
    combinator::{not, opt, recognize, value, verify},
    multi::many0_count,
    sequence::{delimited, preceded},
};

use super::{
    Node,
    clause::Clause,
    column::{Column, ColumnKind},
    fact::Fact,
    field_test::{Literal, Operator},
};
use crate::{
    Value,
    diagnostic::{Diagnostic, printable},
    formats::text,
};

/// Brackets and `not` may nest this deep.
const MAX_DEPTH: usize = 32;

type Syntax<T> = Result<T, Diagnostic>;
type Token<'a, T = &'a str> = IResult<&'a str, T, ()>;

pub(super) fn query(text: &str) -> Syntax<Node> {
    let mut parser = QueryParser { text, rest: text, depth: 0 };
    let root = parser.any()?;
    parser.end("`and`, `or` or the end of the query").map(|()| root)
}

pub(super) fn columns(text: &str) -> Syntax<Vec<Column>> {
    let mut parser = QueryParser { text, rest: text, depth: 0 };
    let mut columns = vec![parser.column()?];
    while parser.eat(',') {
        columns.push(parser.column()?);
    }
    parser.end("`,` or the end of the list").map(|()| columns)
}

fn name(input: &str) -> Token<'_> {
    take_while1(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'))(input)
}

fn operator(input: &str) -> Token<'_, Operator> {
    alt((
        value(Operator::Equal, alt((tag("=="), tag("=")))),
        value(Operator::Unequal, tag("!=")),
        value(Operator::AtMost, tag("<=")),
        value(Operator::AtLeast, tag(">=")),
        value(Operator::Less, tag("<")),
        value(Operator::More, tag(">")),
        value(Operator::Like, tag("~")),
    ))
    .parse(input)
}

/// A number, a name or a pattern without quotes.
fn bare(input: &str) -> Token<'_> {
    take_till1(|c: char| c.is_whitespace() || "()[],=!<>~&|\"'\u{201C}\u{2018}".contains(c))(input)
}

fn double_quoted(input: &str) -> Token<'_> {
    let inside = many0_count(alt((is_not("\"\\"), recognize(preceded(char('\\'), anychar)))));
    recognize((opt(char('b')), char('"'), inside, char('"'))).parse(input)
}

/// For shells in which double quotes are hard to pass on. It has no escapes.
fn single_quoted(input: &str) -> Token<'_> {
    delimited(char('\''), take_till(|c| c == '\''), char('\'')).parse(input)
}

/// A tuple, or a form such as `Deg(90)`.
fn bracketed(input: &str) -> Token<'_> {
    let inner = || recognize((char('('), take_till(|c| "()".contains(c)), char(')')));
    let tuple = (char('('), many0_count(alt((is_not("()"), inner()))), char(')'));
    alt((recognize(tuple), recognize((name, inner())))).parse(input)
}

struct QueryParser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a> QueryParser<'a> {
    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Moves to the next token and gives its place.
    fn start(&mut self) -> usize {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        self.at()
    }

    fn take<T>(&mut self, mut token: impl Parser<&'a str, Output = T, Error = ()>) -> Option<T> {
        self.start();
        let (rest, found) = token.parse(self.rest).ok()?;
        self.rest = rest;
        Some(found)
    }

    fn eat(&mut self, mark: char) -> bool {
        self.take(char(mark)).is_some()
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.take(verify(name, |found: &str| found.eq_ignore_ascii_case(word))).is_some()
    }

    fn expect(&mut self, mark: char, what: &str) -> Syntax<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn end(&mut self, what: &str) -> Syntax<()> {
        if self.start() == self.text.len() { Ok(()) } else { Err(self.expected(what)) }
    }

    fn expected(&mut self, what: &str) -> Diagnostic {
        let start = self.start();
        let Ok((_, found)) = alt((tag("&&"), tag("||"), bare, recognize(anychar))).parse(self.rest)
        else {
            let end = self.text.trim_end().len();
            return Diagnostic::error(end..end, format!("expected {what}, found the end"));
        };
        let help = match found {
            "&&" | "," => Some("join tests with `and`"),
            "||" | "|" => Some("join tests with `or`"),
            "!" => Some("write `not`"),
            "[" => Some("lists go in round brackets: `in (1, 2)`"),
            "\"" | "'" => Some("a string needs its closing quote, and belongs on the right side"),
            "\u{201C}" | "\u{2018}" => Some("put text between straight double quotes: \""),
            _ => None,
        };
        let message = format!("expected {what}, found `{}`", printable(found));
        Diagnostic::error(start..start + found.len(), message).help(help.map(String::from))
    }

    fn any(&mut self) -> Syntax<Node> {
        self.joined("or", Self::all).map(Node::Any)
    }

    fn all(&mut self) -> Syntax<Node> {
        let mut nodes = self.joined("and", Self::term)?;
        if nodes.iter().any(asks_for_layer) {
            for node in &mut nodes {
                if let Node::Compare(comparison) = node {
                    comparison.by_family = true;
                }
            }
        }
        Ok(Node::All(nodes))
    }

    fn joined(&mut self, word: &str, part: fn(&mut Self) -> Syntax<Node>) -> Syntax<Vec<Node>> {
        let mut nodes = vec![part(self)?];
        while self.keyword(word) {
            nodes.push(part(self)?);
        }
        Ok(nodes)
    }

    fn term(&mut self) -> Syntax<Node> {
        let start = self.start();
        if self.keyword("not") {
            Ok(Node::Not(Box::new(self.nested(start, Self::term)?)))
        } else if self.eat('(') {
            let inner = self.nested(start, Self::any)?;
            self.expect(')', "`and`, `or` or `)`").map(|()| inner)
        } else if self.keyword("near") {
            self.near(start)
        } else {
            self.comparison()
        }
    }

    fn nested(&mut self, start: usize, inner: fn(&mut Self) -> Syntax<Node>) -> Syntax<Node> {
        if self.depth == MAX_DEPTH {
            let message = format!("brackets and `not` nest more than {MAX_DEPTH} deep");
            return Err(Diagnostic::error(start..self.at(), message));
        }
        self.depth += 1;
        let node = inner(self);
        self.depth -= 1;
        node
    }

    fn near(&mut self, start: usize) -> Syntax<Node> {
        let numbers: Vec<_> = self.list()?.iter().map(|it| it.value.as_f64()).collect();
        let [Some(x), Some(y), Some(z), Some(radius @ 0.0..)] = numbers[..] else {
            let message = "`near` takes a point and a distance from 0 up";
            let help = "write `near(x, y, z, radius)`".to_owned();
            return Err(Diagnostic::error(start..self.at(), message).help(help));
        };
        Ok(Node::Near { centre: [x, y, z], radius })
    }

    fn comparison(&mut self) -> Syntax<Node> {
        let column = self.column()?;
        let (operator, literals) = if let Some(operator) = self.take(operator) {
            (operator, vec![self.literal()?])
        } else if self.keyword("in") {
            (Operator::Equal, self.list()?)
        } else if self.keyword("not") {
            if !self.keyword("in") {
                return Err(self.expected("`in`"));
            }
            (Operator::Unequal, self.list()?)
        } else {
            let mut mistake = self.expected("`=`, `!=`, `<`, `<=`, `>`, `>=`, `~` or `in`");
            if column.span.len() == self.text.trim().len() {
                let word = self.text.trim();
                mistake.help = Some(format!("to find an actor by name, write `name = {word}`"));
            }
            return Err(mistake);
        };
        Ok(Node::Compare(Box::new(Clause::new(column, operator, literals))))
    }

    fn column(&mut self) -> Syntax<Column> {
        let start = self.start();
        let name = self.take(name).ok_or_else(|| self.expected("the name of a field"))?;
        let span = start..self.at();
        if self.take((char('&'), not(char('&')))).is_none() {
            return Ok(Column::new(name, None, span));
        }
        let mask = self.literal()?;
        match mask.value {
            Value::Int(bits @ 1..=0xFFFF_FFFF) => Ok(Column::new(name, Some(bits as u32), span)),
            _ => Err(Diagnostic::error(mask.span, "a mask is from 1 to 0xFFFFFFFF")),
        }
    }

    fn list(&mut self) -> Syntax<Vec<Literal>> {
        self.expect('(', "`(`")?;
        let mut literals = vec![self.literal()?];
        while self.eat(',') {
            if self.eat(')') {
                return Ok(literals);
            }
            literals.push(self.literal()?);
        }
        self.expect(')', "`,` or `)`").map(|()| literals)
    }

    fn literal(&mut self) -> Syntax<Literal> {
        let start = self.start();
        let (value, written) = if let Some(inside) = self.take(single_quoted) {
            (inside.into(), inside)
        } else if let Some(token) = self.take(alt((double_quoted, bracketed))) {
            let read = text::read_value(token).map_err(|mistakes| {
                let first = mistakes.into_iter().next();
                let first = first.unwrap_or_else(|| Diagnostic::error(0..0, "this is not a value"));
                Diagnostic { span: start + first.span.start..start + first.span.end, ..first }
            });
            (read?, token)
        } else {
            let token = self.take(bare).ok_or_else(|| self.expected("a value"))?;
            (text::read_value(token).unwrap_or(Value::Name(token.into())), token)
        };
        let letters = match &value {
            Value::Text(text) => text.to_string(),
            _ => written.to_owned(),
        };
        Ok(Literal { value: value.into_owned(), letters, span: start..self.at() })
    }
}

fn asks_for_layer(node: &Node) -> bool {
    match node {
        Node::All(nodes) | Node::Any(nodes) => nodes.iter().all(asks_for_layer),
        Node::Not(node) => asks_for_layer(node),
        Node::Near { .. } => false,
        Node::Compare(comparison) => comparison.column.kind == ColumnKind::Fact(Fact::Layer),
    }
}
