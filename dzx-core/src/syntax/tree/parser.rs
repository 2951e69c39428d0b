//! An error-tolerant recursive descent parser. It always gives a tree, with the errors beside it.

use super::{Form, NamedTerm, Term};
use crate::{
    diagnostic::Diagnostic,
    syntax::cursor::{Cursor, MAX_DEPTH, MAX_ERRORS, MAX_ITEMS, is_value_tag},
};

/// Parses the rest of the cursor's text. Brackets nested deeper than `depth` are left empty, unless
/// the text has errors.
pub(super) fn parse(cursor: &Cursor, depth: usize) -> (Term, Vec<Diagnostic>) {
    let run = |depth, line| {
        let (cursor, end) = (cursor.clone(), cursor.at);
        let (errors, open) = Default::default();
        Parser { cursor, end, depth, line, open, errors, repairs: 0, is_recovering: false }.root()
    };
    let mut best = run(depth, None);
    if best.repairs > 0 && depth != usize::MAX {
        best = run(usize::MAX, None);
    }
    // Indentation shows where an unclosed bracket was meant to end, but only in an indented text.
    if best.repairs > 0 {
        let by_indent = run(usize::MAX, Some(Line::default()));
        if (1..=best.repairs).contains(&by_indent.repairs) {
            best = by_indent;
        }
    }
    (best.root, best.errors)
}

struct Attempt {
    root: Term,
    errors: Vec<Diagnostic>,
    repairs: usize,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The end of the last token.
    end: usize,
    depth: usize,
    /// The current line, if recovery goes by indentation.
    line: Option<Line>,
    /// The open brackets, outermost first.
    open: Vec<Bracket>,
    errors: Vec<Diagnostic>,
    /// Every error, including those that only follow from another and are not reported.
    repairs: usize,
    /// Nothing has parsed since the last error.
    is_recovering: bool,
}

#[derive(Clone, Copy, Default)]
struct Line {
    first_token: usize,
    indent: usize,
}

#[derive(Clone, Copy)]
struct Bracket {
    close: u8,
    is_struct: bool,
    line: Option<Line>,
}

impl Parser<'_> {
    fn root(mut self) -> Attempt {
        let root = self.term();
        // A line copied from a dump ends in a comma.
        self.cursor.eat(b',');
        if let Err(error) = self.cursor.expect_end() {
            self.error(*error);
            self.repairs += self.cursor.rest().lines().count();
        }
        Attempt { root, errors: self.errors, repairs: self.repairs }
    }

    /// The first byte of the next token.
    fn peek(&mut self) -> u8 {
        let next = self.cursor.peek();
        if let Some(line) = &mut self.line
            && let Some(trivia) = self.cursor.text.get(self.end..self.cursor.at)
            && let Some((_, indent)) = trivia.rsplit_once(['\n', '\r'])
        {
            let spaces = indent.bytes().take_while(u8::is_ascii_whitespace);
            let indent = spaces.map(|space| if space == b'\t' { 4 } else { 1 }).sum();
            *line = Line { first_token: self.cursor.at, indent };
        }
        next
    }

    fn advance_to(&mut self, end: usize) {
        (self.cursor.at, self.end) = (end, end);
    }

    #[cold]
    fn error(&mut self, error: Diagnostic) {
        self.repairs += 1;
        if std::mem::replace(&mut self.is_recovering, true) || self.errors.len() > MAX_ERRORS {
            return;
        }
        self.errors.push(error);
        if self.errors.len() == MAX_ERRORS {
            self.errors.push(self.cursor.too_many_errors());
            self.advance_to(self.cursor.text.len());
        }
    }

    /// Gives up on the rest of the text.
    #[cold]
    fn stop(&mut self, limit: Diagnostic) {
        self.error(limit);
        self.advance_to(self.cursor.text.len());
    }

    #[cold]
    fn expected(&mut self, what: &str) {
        // What an unfinished line lacks is one error, which `missing` reports.
        if !self.is_dedented() {
            let error = self.cursor.expected(what);
            self.error(*error);
        }
    }

    fn term(&mut self) -> Term {
        let (next, start, previous_end) = (self.peek(), self.cursor.at, self.end);
        if next == b',' || self.is_past_bracket() || self.is_in_struct() && self.is_at_key(next) {
            self.expected("a value");
            return Term { form: Form::Error, span: previous_end..previous_end };
        }
        let form = match self.cursor.tag() {
            Some(tag) if is_value_tag(tag) => self.value(Some(tag)),
            Some(tag) => self.tagged(tag),
            None if matches!(next, b'(' | b'[') || next == b'{' && self.cursor.json => {
                self.brackets()
            }
            None => self.value(None),
        };
        Term { form, span: start..self.end.max(start) }
    }

    /// `By(10)`, or in JSON `{"By": 10}`.
    fn tagged(&mut self, tag: &str) -> Form {
        if !self.cursor.json {
            self.advance_to(self.cursor.at + tag.len());
            let start = self.cursor.start();
            let form = self.brackets();
            return Form::Tagged(tag.into(), Box::new(Term { form, span: start..self.end }));
        }
        let mut form = self.brackets();
        if let Form::Struct(members) = &mut form
            && members.len() == 1
            && let Some(NamedTerm { name, term, .. }) = members.pop()
        {
            let span = term.span.clone();
            let form = match term.form {
                Form::Struct(_) => term.form,
                Form::List(items) => Form::Tuple(items),
                _ => Form::Tuple(vec![term]),
            };
            return Form::Tagged(name, Box::new(Term { form, span }));
        }
        form
    }

    fn value(&mut self, tag: Option<&str>) -> Form {
        let (start, mut ahead) = (self.cursor.at, self.cursor.clone());
        match (ahead.value(), tag) {
            (Ok(value), _) => {
                self.advance_to(ahead.at);
                self.is_recovering = false;
                let hex = self.cursor.text[start..self.end].strip_prefix("0x");
                let digits = hex.map(|digits| digits.len().min(8) as u8);
                return Term::spelt(value, digits).at(&(start..self.end)).form;
            }
            // An error in its brackets, such as a missing one, explains the other.
            (Err(error), Some(tag)) => {
                let repairs = self.repairs;
                self.tagged(tag);
                if self.repairs == repairs {
                    self.error(*error);
                }
            }
            (Err(error), None) => {
                self.advance_to(ahead.at.max(self.cursor.end_of_junk()));
                self.error(*error);
            }
        }
        Form::Error
    }

    /// A struct, a tuple or a list.
    fn brackets(&mut self) -> Form {
        let (open, mut ahead) = (self.peek(), self.cursor.clone());
        if self.open.len() >= self.depth && ahead.skip_value().is_ok() {
            self.advance_to(ahead.at);
            return Form::Struct(Vec::new());
        }
        if self.open.len() >= MAX_DEPTH {
            self.advance_to(self.cursor.at + 1);
            self.stop(self.cursor.too_deep());
            return Form::Error;
        }
        let item = |parser: &mut Self| Some(parser.term());
        match open {
            b'[' => Form::List(self.items(b']', false, item)),
            b'{' => Form::Struct(self.items(b'}', true, Self::member)),
            _ if self.is_at_struct() => Form::Struct(self.items(b')', true, Self::member)),
            _ => Form::Tuple(self.items(b')', false, item)),
        }
    }

    /// Whether the `(` at the cursor opens a struct, whose first field may be half typed.
    fn is_at_struct(&self) -> bool {
        let mut ahead = self.cursor.clone();
        ahead.at += 1;
        if ahead.json || ahead.peek() == b')' || ahead.is_at_key() {
            return !ahead.json;
        }
        let is_name = ahead.peek().is_ascii_alphabetic() && ahead.name().is_some();
        // Within a struct, `(a, b: 1` is rather a tuple that lacks its `)`.
        is_name && !(ahead.eat(b',') && self.is_in_struct()) && ahead.is_at_key()
    }

    /// Whether a field's name is where a value should be. `next` spares most values the look ahead.
    fn is_at_key(&self, next: u8) -> bool {
        (next.is_ascii_alphabetic() || next == b'"' && self.cursor.json) && self.cursor.is_at_key()
    }

    fn is_in_struct(&self) -> bool {
        self.open.last().is_some_and(|bracket| bracket.is_struct)
    }

    fn items<T>(
        &mut self,
        close: u8,
        is_struct: bool,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Vec<T> {
        let ends_at_key = !is_struct && self.is_in_struct();
        self.open.push(Bracket { close, is_struct, line: self.line });
        self.advance_to(self.cursor.at + 1);
        let (mut items, mut needs_comma) = (Vec::new(), false);
        loop {
            let next = self.peek();
            if next == close && !self.is_dedented() {
                self.advance_to(self.cursor.at + 1);
                break;
            } else if next == b',' && needs_comma {
                self.advance_to(self.cursor.at + 1);
                needs_comma = false;
            } else if self.is_past_bracket() || ends_at_key && self.is_at_key(next) {
                self.missing(close, close);
                break;
            } else if items.len() == MAX_ITEMS {
                self.stop(self.cursor.too_many_items());
                items = Vec::new();
                break;
            } else {
                if std::mem::replace(&mut needs_comma, true) && !self.is_recovering {
                    self.missing(b',', close);
                }
                items.extend(item(self));
            }
        }
        self.open.pop();
        items
    }

    /// Reports a missing comma or closing bracket.
    #[cold]
    fn missing(&mut self, mark: u8, close: u8) {
        let is_at_item = matches!(self.peek(), b'(' | b'{') || self.cursor.is_at_key();
        if is_at_item || self.is_dedented() {
            let message = format!("a `{}` is missing here", char::from(mark));
            self.error(Diagnostic::error(self.end..self.end, message));
        } else {
            self.expected(&format!("`,` or `{}`", char::from(close)));
        }
    }

    /// Whether the next token starts a line that, by its indent, is outside the innermost bracket.
    fn is_dedented(&mut self) -> bool {
        let Some((now, opened)) = self.line.zip(self.open.last().and_then(|it| it.line)) else {
            return false;
        };
        let is_closer = matches!(self.cursor.peek(), b')' | b']' | b'}');
        now.first_token == self.cursor.at
            && now.first_token > opened.first_token
            && opened.indent > 0
            && now.indent + usize::from(is_closer) <= opened.indent
    }

    /// Whether the next token is the end of the text, closes an open bracket, or is dedented.
    fn is_past_bracket(&mut self) -> bool {
        let (next, at) = (self.cursor.peek(), self.cursor.at);
        // Amid the lines of a list, a bracket of another kind is one too many.
        let is_stray = |(now, inner): (Line, &Bracket)| {
            let is_later = inner.line.is_some_and(|it| it.first_token < now.first_token);
            next != inner.close && now.first_token != at && is_later
        };
        let closes = matches!(next, b')' | b']' | b'}')
            && self.open.iter().any(|bracket| bracket.close == next)
            && !self.line.zip(self.open.last()).is_some_and(is_stray);
        closes || at == self.cursor.text.len() || self.is_dedented()
    }

    fn member(&mut self) -> Option<NamedTerm> {
        let mut ahead = self.cursor.clone();
        let Some(key) = ahead.name() else {
            self.expected("the name of a field");
            self.term();
            self.is_recovering = true;
            return None;
        };
        self.advance_to(key.span.end);
        if self.peek() == b':' {
            self.advance_to(self.cursor.at + 1);
            self.is_recovering = false;
        } else {
            self.expected("`:`");
        }
        // A property's name is capitalised as a tag is, so `{"Timer": 5}` needs telling from `{"By": 5}`.
        let is_struct = |tag| match key.name {
            "properties" => true,
            "new" | "old" => !matches!(tag, "Var" | "Of"),
            _ => false,
        };
        let term = if self.cursor.json && self.cursor.tag().is_some_and(is_struct) {
            let start = self.cursor.start();
            Term { form: self.brackets(), span: start..self.end }
        } else {
            self.term()
        };
        Some(NamedTerm { name: key.name.into(), span: key.span, term })
    }
}
