//! Adds and removes the items of a bracketed list in a text, in the style of those around them.

use std::ops::Range;

use itertools::Itertools;

use super::{cursor::Cursor, token};

/// One level of indent in a dump.
const DUMP_UNIT: &str = "    ";

/// An item of the list as it is to be.
pub(crate) enum Item {
    /// The item that is at this position now. Those kept stay in their order.
    Kept(usize),
    /// Its text, whose later lines are indented from its first, and the comment after it.
    New(String, Option<Comment>),
}

/// The words that follow an item.
pub(crate) enum Comment {
    /// What a dump would say, which is left out where no line ends.
    Title(String),
    /// What the user wrote.
    Own(String),
}

impl Comment {
    /// As it is written at the end of a line.
    pub fn closing(&self) -> String {
        let (Self::Title(words) | Self::Own(words)) = self;
        format!(" // {words}")
    }

    /// As it is written within a line.
    pub fn inline(&self) -> String {
        match self {
            Self::Title(_) => String::new(),
            Self::Own(words) => {
                format!(" /* {} */", words.replace("*/", "* /").replace("/*", "/ *"))
            }
        }
    }
}

/// Replacements in a text.
pub(crate) struct Splices<'a> {
    pub text: &'a str,
    pub json: bool,
    pub newline: &'static str,
    is_one_line: bool,
    /// One level of indent.
    unit: &'static str,
    list: Vec<(Range<usize>, String)>,
}

impl<'a> Splices<'a> {
    pub fn new(text: &'a str) -> Self {
        let newline = match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        let json = Cursor::new(text).json;
        let is_one_line = !text.trim().contains(newline);
        let unit = if text.contains(&[newline, "\t"].concat()) { "\t" } else { DUMP_UNIT };
        Self { text, json, newline, is_one_line, unit, list: Vec::new() }
    }

    /// For text that dzx has just written.
    pub fn of_dump(text: &'a str) -> Self {
        let (newline, unit) = ("\n", DUMP_UNIT);
        Self { text, json: false, newline, is_one_line: false, unit, list: Vec::new() }
    }

    /// No replacements yet, in another text of the same style.
    pub fn alike<'b>(&self, text: &'b str) -> Splices<'b> {
        Splices { text, list: Vec::new(), ..*self }
    }

    /// Replaces a span with text as it stands.
    pub fn put(&mut self, span: Range<usize>, new: String) {
        self.list.push((span, new));
    }

    /// Replaces a span, indenting the later lines of `new` as the span's own line is.
    pub fn replace(&mut self, span: Range<usize>, new: &str) {
        self.put(span.clone(), self.indented_at(new, span.start));
    }

    /// `text` as it is written at `at`.
    pub fn indented_at(&self, text: &str, at: usize) -> String {
        self.indented(text, || self.indent(at))
    }

    /// `text` with this file's line ends, and its later lines indented in this file's way.
    fn indented<'i>(&self, text: &str, indent: impl Fn() -> &'i str) -> String {
        let mut lines = text.split('\n');
        let mut out = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            let rest = line.trim_start_matches(DUMP_UNIT);
            let levels = self.unit.repeat((line.len() - rest.len()) / DUMP_UNIT.len());
            out.extend([self.newline, indent(), &levels, rest]);
        }
        out
    }

    /// The text from `start`, with the replacements made.
    pub fn finish(mut self, start: usize) -> String {
        self.list.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut out, mut done) = (String::with_capacity(self.text.len() - start), start);
        for (span, new) in &self.list {
            // Two removals may both take the spaces between them.
            out.extend([&self.text[done..span.start.max(done)], new]);
            done = done.max(span.end);
        }
        out + &self.text[done..]
    }

    /// Text that starts at `at`, with plain line ends and without the indent of that line.
    pub fn unindent(&self, text: &str, at: usize) -> String {
        if !text.contains(self.newline) {
            return text.to_owned();
        }
        let indent = self.indent(at);
        text.split(self.newline).map(|line| line.strip_prefix(indent).unwrap_or(line)).join("\n")
    }

    pub fn indent(&self, at: usize) -> &'a str {
        // Finding the start of its only line would take as long as the file is.
        if self.is_one_line {
            return "";
        }
        let line = &self.text[self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)..at];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Where its line starts, if only spaces come before `at`.
    pub fn line_start(&self, at: usize) -> Option<usize> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with(['\n', '\r']).then_some(before.len())
    }

    /// Where its line ends, if only spaces and a line comment come after `at`.
    pub fn line_end(&self, at: usize) -> Option<usize> {
        let rest = self.text[at..].trim_start_matches([' ', '\t']);
        let end = rest.starts_with(['\n', '\r']) || rest.starts_with("//");
        end.then(|| Some(self.text.len() - rest.len() + rest.find(['\n', '\r'])?))?
    }

    /// The words of the comment that ends an item's line.
    pub fn comment(&self, item: &Range<usize>) -> Option<&'a str> {
        let after = self.comma(item.end).unwrap_or(item.end);
        let end = self.line_end(after)?;
        Some(self.text[after..end].trim_start().strip_prefix("//")?.trim_start())
    }

    /// Gives an item that ends its line another comment, or none.
    pub fn put_comment(&mut self, item: &Range<usize>, comment: Option<Comment>) {
        let after = self.comma(item.end).unwrap_or(item.end);
        if let Some(end) = self.line_end(after) {
            self.put(after..end, comment.as_ref().map(Comment::closing).unwrap_or_default());
        }
    }

    /// The end of a block comment that follows `at` and ends its line or its list; or else `at`.
    fn past_comment(&self, at: usize) -> usize {
        let rest = self.text[at..].trim_start_matches([' ', '\t']);
        let after = rest.starts_with("/*").then(|| token::comment(rest.as_bytes()).ok()).flatten();
        let is_last = |&end: &usize| {
            self.line_end(end).is_some()
                || self.text[end..].trim_start().starts_with([')', ']', '}'])
        };
        after.map(|(after, ())| self.text.len() - after.len()).filter(is_last).unwrap_or(at)
    }

    /// The end of the comma after an item that ends at `end`.
    pub fn comma(&self, end: usize) -> Option<usize> {
        let mut cursor = Cursor::new(&self.text[end..]);
        cursor.eat(b',').then_some(end + cursor.at)
    }

    /// Makes the list in the brackets of `whole`, whose items are at `old`, hold `new`.
    pub fn edit_list(&mut self, whole: &Range<usize>, old: &[Range<usize>], new: Vec<Item>) {
        let is_same =
            |(place, item): (usize, &Item)| matches!(item, Item::Kept(it) if *it == place);
        if new.len() == old.len() && new.iter().enumerate().all(is_same) {
            return;
        }
        let is_square = self.text.as_bytes()[whole.start] == b'[';
        let lined = old.iter().find(|item| self.line_start(item.start).is_some());
        let outer = if lined.is_some() { "" } else { self.indent(whole.start) };

        let indent =
            lined.map_or_else(|| [outer, self.unit].concat(), |it| self.indent(it.start).into());
        let is_struct =
            |item: &Item| matches!(item, Item::New(text, _) if text.ends_with([')', '}']));
        let opens_up =
            old.is_empty() && is_square && new.iter().any(is_struct) && !self.is_one_line;
        let ends_in_comma =
            old.last().map_or(opens_up && !self.json, |it| self.comma(it.end).is_some());

        let (count, mut next, mut anchor) = (new.len(), 0, whole.start + 1);
        for (place, item) in new.into_iter().enumerate() {
            let needs_comma = place + 1 < count || ends_in_comma;
            match item {
                Item::Kept(kept) => {
                    (next..kept).for_each(|gone| self.remove(&old[gone], false));
                    let (end, comma) = (old[kept].end, self.comma(old[kept].end));
                    match comma {
                        None if needs_comma => self.put(end..end, ",".into()),
                        Some(after) if !needs_comma => self.put(after - 1..after, String::new()),
                        _ => {}
                    }
                    (next, anchor) = (kept + 1, self.past_comment(comma.unwrap_or(end)));
                }
                Item::New(text, comment) => {
                    let comma = if needs_comma { "," } else { "" };
                    let newline = [self.newline, &indent].concat();
                    let line_end = self.line_end(anchor).or(opens_up.then_some(anchor));
                    let text = self.indented(&text, || {
                        if line_end.is_some() { &indent } else { self.indent(anchor) }
                    });
                    let write = if line_end.is_some() { Comment::closing } else { Comment::inline };
                    let item =
                        [&text, comma, &comment.as_ref().map(write).unwrap_or_default()].concat();
                    let (at, new) = match line_end {
                        Some(end) => (end, newline + &item),
                        None if next == 0 => {
                            (anchor, item + if place + 1 < count { " " } else { "" })
                        }
                        None => (anchor, format!(" {item}")),
                    };
                    self.put(at..at, new);
                }
            }
        }
        (next..old.len()).for_each(|gone| self.remove(&old[gone], next > 0));
        if opens_up && self.line_end(anchor).is_none() {
            self.put(anchor..anchor, [self.newline, outer].concat());
        }
    }

    /// Removes an item with its comma, and the lines that it has to itself with their comment.
    fn remove(&mut self, item: &Range<usize>, is_in_tail: bool) {
        let end = self.comma(item.end).unwrap_or(item.end);
        let spaces = [' ', '\t'];
        let span = match (self.line_start(item.start), self.line_end(end)) {
            (Some(start), Some(end)) => {
                start..end + if self.text[end..].starts_with("\r\n") { 2 } else { 1 }
            }
            (None, ends_line) if is_in_tail || ends_line.is_some() => {
                self.text[..item.start].trim_end_matches(spaces).len()..end
            }
            _ => item.start..self.text.len() - self.text[end..].trim_start_matches(spaces).len(),
        };
        self.put(span, String::new());
    }
}
