//! Mistakes in a text that a person wrote, each shown at its place as rustc does.

mod error;
pub(crate) mod suggest;
pub mod words;

use std::{fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
pub use error::{Cause, Error, Remedy};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// How much a diagnostic or a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all(serialize = "lowercase"))]
pub enum Severity {
    /// Probably not what was meant.
    Warning,
    /// Cannot work.
    Error,
}

/// One mistake, at a place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The bytes of the text at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// What the caller can give or allow instead.
    pub remedy: Option<Remedy>,
}

impl Diagnostic {
    /// An error without help.
    pub fn error(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), help: None, remedy: None }
    }

    /// A warning without help.
    pub fn warning(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Says what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// Says what the caller can give or allow instead.
    #[must_use]
    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// A syntax error that ron found in `text`.
    pub(crate) fn from_ron(error: &ron::error::SpannedError, text: &str) -> Self {
        let offset = |at: ron::error::Position| {
            let lines = text.split_inclusive('\n').take(at.line.saturating_sub(1));
            let start: usize = lines.map(str::len).sum();
            let column = text[start..].char_indices().nth(at.col.saturating_sub(1));
            column.map_or(text.len(), |(within, _)| start + within)
        };
        Self::error(offset(error.span.start)..offset(error.span.end), error.code.to_string())
    }
}

/// Diagnostics together with the lines that they point at, ready to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Located>);

/// A diagnostic and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Located {
    file: String,
    /// The line on which the span starts, from 1.
    line: usize,
    /// The same for its character within the line.
    column: usize,
    diagnostic: Diagnostic,
    excerpt: String,
    /// The span within `excerpt`.
    marked: Range<usize>,
}

/// A diagnostic for programs to read.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Report<'a> {
    /// What messages call its text.
    pub file: &'a str,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: &'a str,
    /// What to do about it.
    pub help: Option<&'a str>,
}

/// A line longer than this, as in minified JSON, is shown only around the mistake.
const MARGIN: usize = 1000;

impl Diagnostics {
    /// Locates each diagnostic in `text`, which messages call `file`.
    pub fn new(file: &str, text: &str, mut list: Vec<Diagnostic>) -> Self {
        list.sort_by_key(|diagnostic| diagnostic.span.start);
        let (mut line, mut column, mut counted) = (1, 1, 0);
        let locate = |diagnostic: Diagnostic| {
            let start = text.floor_char_boundary(diagnostic.span.start);
            let ends = memchr::memchr2_iter(b'\r', b'\n', &text.as_bytes()[counted..start]);
            line += ends.filter(|at| !text[counted + at..].starts_with("\r\n")).count();
            column = match text[counted..start].rsplit_once(['\r', '\n']) {
                Some((_, before)) => 1 + before.chars().count(),
                None => {
                    column + text[counted..start].trim_start_matches('\u{FEFF}').chars().count()
                }
            };
            counted = start;
            let from = text.floor_char_boundary(start.saturating_sub(MARGIN));
            let from = text[from..start].rfind(['\r', '\n']).map_or(from, |at| from + at + 1);
            let to = text.floor_char_boundary(start + MARGIN);
            let to = text[start..to].find(['\r', '\n']).map_or(to, |at| start + at);
            let end = text.floor_char_boundary(diagnostic.span.end.clamp(start, to));
            let (excerpt, marked) = (text[from..to].to_owned(), start - from..end - from);
            Located { file: file.to_owned(), line, column, diagnostic, excerpt, marked }
        };
        Self(list.into_iter().map(locate).collect())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each diagnostic, in the order of the text.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().map(|located| &located.diagnostic)
    }

    /// Each diagnostic with the name of its text and its line there, from 1.
    pub fn located(&self) -> impl Iterator<Item = (&str, usize, &Diagnostic)> {
        self.0.iter().map(|it| (&*it.file, it.line, &it.diagnostic))
    }

    /// Those in the text that messages call `file`.
    pub(crate) fn in_file<'a>(&'a self, file: &str) -> impl Iterator<Item = &'a Diagnostic> {
        self.0.iter().filter(move |it| it.file == file).map(|it| &it.diagnostic)
    }

    /// Each diagnostic as plain data, in the order of the text.
    pub fn reports(&self) -> impl Iterator<Item = Report<'_>> {
        self.0.iter().map(|Located { file, line, column, diagnostic, .. }| Report {
            file,
            line: *line,
            column: *column,
            severity: diagnostic.severity,
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
        })
    }

    /// The line of the first one, from 1; 0 if there are none.
    pub(crate) fn first_line(&self) -> usize {
        self.0.first().map_or(0, |located| located.line)
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(&Diagnostic) -> bool) {
        self.0.retain(|it| keeps(&it.diagnostic));
    }

    /// Adds those of another text.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The report, with ANSI colours. `advice` words each remedy. `Display` gives neither.
    pub fn styled(&self, advice: fn(Remedy) -> &'static str) -> String {
        self.render(Renderer::styled(), Some(advice))
    }

    fn render(&self, renderer: Renderer, advice: Option<fn(Remedy) -> &'static str>) -> String {
        let mut reports = self.0.iter().map(|located| {
            let Diagnostic { severity, message, help, remedy, .. } = &located.diagnostic;
            let level = if *severity == Severity::Error { Level::ERROR } else { Level::WARNING };
            let snippet = Snippet::source(&located.excerpt)
                .path(printable(&located.file))
                .line_start(located.line)
                .annotation(AnnotationKind::Primary.span(located.marked.clone()));
            let advice = advice.zip(*remedy).map(|(advice, remedy)| advice(remedy));
            let help = help.as_deref().into_iter().chain(advice);
            if located.file.is_empty() {
                // An edit that a program made has no text to show.
                return printable(&[&**message].into_iter().chain(help).join("; ")).into_owned();
            }
            let help = help.map(|help| Level::HELP.message(printable(help)));
            renderer.render(&[level.primary_title(message).element(snippet).elements(help)])
        });
        reports.join("\n\n")
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Renderer::plain(), None))
    }
}

impl std::error::Error for Diagnostics {}

/// `text` with its control characters escaped, so that a terminal shows it and does not obey it.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    // Bidirectional controls reorder what a terminal shows.
    let is_control = |c: char| {
        c.is_control()
            || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if is_plain || !text.contains(is_control) {
        return text.into();
    }
    let escape = |c: char| if is_control(c) { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(escape).collect::<String>().into()
}

/// The first `word` in `text` from byte `from` on, or else that place. RON's reader gives no spans,
/// so a mistake of meaning is shown at the word that names it.
pub(crate) fn span_of(word: &str, text: &str, from: usize) -> Range<usize> {
    let found = text.get(from..).and_then(|rest| rest.find(word));
    found.map_or(from..from, |at| from + at..from + at + word.len())
}
