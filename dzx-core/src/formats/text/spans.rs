//! Finds where a chunk, an entry or a field is in a layout's text.

use std::{borrow::Cow, ops::Range};

use crate::{
    Layout,
    model::{layout::Entry, schema::Field},
    syntax::tree::Term,
};

/// The brackets around an entry: those of the layout, `chunks`, the chunk and `entries`.
pub(super) const ENTRY_DEPTH: usize = 4;

/// An index from the parts of a layout to their bytes in the text that it was read from.
///
/// Reading keeps no positions. This skims the text once, and parses an entry when asked about it.
#[derive(Debug)]
pub struct Spans<'a> {
    text: &'a str,
    layout: &'a Layout,
    /// The layout with the names of the text's format, if that is another.
    as_written: Option<Layout>,
    root: Cow<'a, Term>,
}

impl<'a> Spans<'a> {
    /// `layout` was read from `text`, which may have mistakes.
    pub fn new(text: &'a str, layout: &'a Layout) -> Self {
        Self::with_outline(text, layout, Cow::Owned(Term::outline(text, ENTRY_DEPTH)))
    }

    pub(super) fn with_outline(text: &'a str, layout: &'a Layout, root: Cow<'a, Term>) -> Self {
        let format = root.member("format").and_then(|it| u32::try_from(it.as_int()?).ok());
        let is_other = |format: &u32| (1..layout.schema().format()).contains(format);
        let as_written = format.filter(is_other).map(|format| {
            let mut viewed = layout.clone();
            viewed.set_format(format);
            viewed
        });
        Self { text, layout, as_written, root }
    }

    /// The bracket that opens the list of chunks, for what concerns the whole file.
    pub fn layout(&self) -> Range<usize> {
        let start = self.root.member("chunks").unwrap_or(&self.root).span.start;
        start..self.text.ceil_char_boundary(start + 1)
    }

    /// The span of the chunk at index `chunk` (its magic), of one of its entries, of an item within
    /// that entry's lists (each list's name and an index), or of a field's value in either.
    ///
    /// `field` is a name that [`Entry::field`] takes, or that of a list. What the text leaves out
    /// gives the nearest thing around it: a parameter gives the word that holds its bits.
    pub fn find(
        &self,
        chunk: usize,
        entry: Option<usize>,
        items: &[(&str, usize)],
        field: Option<&str>,
    ) -> Range<usize> {
        let Some(own) = item(&self.root, "chunks", chunk) else { return self.layout() };
        let Some((index, term)) = entry.and_then(|it| Some((it, item(own, "entries", it)?))) else {
            return own.member("magic").unwrap_or(own).span();
        };
        let term = term.expand(self.text);
        let term = items.iter().fold(&term, |term, it| item(term, it.0, it.1).unwrap_or(term));
        let value = field.and_then(|name| {
            let [entry, as_written] =
                [self.layout, self.as_written.as_ref().unwrap_or(self.layout)].map(|layout| {
                    let entry = layout.chunks().get(chunk)?.table()?.entry(index).ok()?;
                    let mut path = items.iter();
                    path.try_fold(entry, |entry, it| entry.list(it.0).ok()?.entry(it.1).ok())
                });
            match entry?.find(name) {
                Some(field) => value_of(term, as_written?, field),
                None => term.member(name),
            }
        });
        value.unwrap_or(term).span()
    }
}

/// Error nodes are not counted, since they are not read.
fn item<'t>(owner: &'t Term, list: &str, index: usize) -> Option<&'t Term> {
    let list = owner.member(list)?;
    // Properties are one item, whose fields are written in the place of the list.
    if list.members().is_some() {
        return Some(list);
    }
    list.children().filter(|item| !item.is_error()).nth(index)
}

/// The value that says the bits of `field`, which may have another name in `entry`'s format.
fn value_of<'t>(term: &'t Term, entry: Entry, field: &Field) -> Option<&'t Term> {
    let is_same = |other: &&Field| (other.bytes(), other.mask()) == (field.bytes(), field.mask());
    let holds = |word: &Field| word.bytes().contains(&field.bytes().start);
    let mut params = entry.all_params().iter().filter(is_same);
    let param = params.find_map(|it| term.member("params")?.member(it.name()));
    let own = || term.member(entry.fields().find(is_same)?.name());
    let word = || {
        let word = entry.fields().find(|word| holds(word))?;
        let value = term.member(word.name())?;
        let parts = word.parts();
        let part = parts.iter().position(|it| is_same(&it)).or(parts.iter().position(holds));
        Some(part.and_then(|part| value.items()?.get(part)).unwrap_or(value))
    };
    let is_whole_word = entry.record().field(field.name()).is_some_and(|it| is_same(&it));
    param.filter(|_| !is_whole_word).or_else(own).or_else(word)
}
