//! Reads a text as it is being typed: after an edit, only the entries around that are read again.

use std::{borrow::Cow, ops::Range, sync::Arc};

use super::{
    Parsed, Spans,
    read::{Reader, read_entries},
    read_partial,
    spans::ENTRY_DEPTH,
    warnings,
};
use crate::{
    Schemas,
    diagnostic::Diagnostic,
    model::schema::FORMAT,
    syntax::tree::{Form, Term},
    util::difference,
};

/// What can be made of a layout's text, whatever its mistakes.
#[derive(Clone)]
pub(crate) struct Reading {
    pub text: Arc<str>,
    /// Its tree, in which entries may be left [to expand](Term::expand).
    pub outline: Term,
    pub parsed: Option<Parsed>,
    pub errors: Vec<Diagnostic>,
}

/// The entries of one chunk that an edit lies in or between.
struct Region {
    chunk: usize,
    entries: Range<usize>,
    /// In the old text. It ends with an entry that the edit has left alone, or with the list's bracket.
    span: Range<usize>,
    /// The length of that last entry.
    last_len: Option<usize>,
}

impl Reading {
    pub fn of(text: Arc<str>, schemas: Schemas) -> Self {
        let (parsed, errors) = read_partial(&text, schemas);
        // An outline does not look inside entries, and so may pair the brackets of a bad one wrongly.
        let depth = if errors.is_empty() { ENTRY_DEPTH } else { usize::MAX };
        Self { outline: Term::outline(&text, depth), text, parsed, errors }
    }

    pub fn spans(&self) -> Option<Spans<'_>> {
        let layout = &self.parsed.as_ref()?.layout;
        Some(Spans::with_outline(&self.text, layout, Cow::Borrowed(&self.outline)))
    }

    /// What the text is allowed to say but probably does not mean.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let Some((parsed, spans)) = self.parsed.as_ref().zip(self.spans()) else {
            return Vec::new();
        };
        warnings::of(&parsed.layout, || spans).into_iter().chain(self.stray_words()).collect()
    }

    /// RON takes a word that is left on a line of its own for the name of the next struct.
    fn stray_words(&self) -> impl Iterator<Item = Diagnostic> {
        let chunks = || self.outline.member("chunks").into_iter().flat_map(Term::children);
        let entries = chunks().filter_map(|it| it.member("entries")).flat_map(Term::children);
        chunks().chain(entries).filter_map(|term| {
            let Form::Tagged(word, inner) = &term.form else { return None };
            let span = term.span.start..term.span.start + word.len();
            let is_apart = self.text.get(span.end..inner.span.start)?.contains(['\n', '\r']);
            is_apart.then(|| Diagnostic::warning(span, "this word alone adds nothing"))
        })
    }

    /// The reading of a later version of this text, which has no mistakes. It gives nothing unless
    /// the two differ only within one list of entries.
    pub fn edited(&self, text: &Arc<str>) -> Option<Self> {
        let edit = difference(&self.text, text).0;
        // A word at the end of a line takes the next entry for its own, so the one after must end the region.
        (0..2).find_map(|further| self.reread(text, self.region(edit.clone(), further)?))
    }

    fn reread(&self, text: &Arc<str>, region: Region) -> Option<Self> {
        let old =
            self.parsed.as_ref().filter(|it| it.format == FORMAT && self.errors.is_empty())?;
        let Region { chunk, entries, span, last_len } = region;
        let moved = |at: usize| at + text.len() - self.text.len();
        let close = if last_len.is_some() { "]" } else { "" };
        let list = ["[", &text[span.start..moved(span.end)], close].concat();

        // The end of the region must still be what it was. An open comment or bracket would swallow it.
        let mut tree = Term::parse(&list).0;
        let last = tree.children().last().map(Term::span);
        let is_intact = |len| last == Some(list.len() - 1 - len..list.len() - 1);
        if tree.span.end != list.len() || !last_len.is_none_or(is_intact) || list.contains("/*") {
            return None;
        }
        let (holder, first) = (old.layout.chunks().get(chunk)?, entries.start);
        let record = holder.table()?.record();
        let (table, mut errors) =
            Reader::run_tolerant(&list, |it| read_entries(it, record, holder, first));
        // An error at the very end may be the missing bracket of the list itself.
        let is_open = errors.iter().any(|error| error.span.start >= list.len());
        let table = table.filter(|_| !is_open)?;
        // Entries further on may give their indexes, which are then wrong.
        if table.len() != entries.len()
            && holder.is_indexed()
            && last_len.is_some()
            && errors.is_empty()
        {
            return None;
        }

        let in_text = |at: usize| at + span.start - 1;
        errors.iter_mut().for_each(|it| it.span = in_text(it.span.start)..in_text(it.span.end));
        tree.map_spans(&in_text);
        let (mut outline, mut parsed) = (self.outline.clone(), old.clone());
        outline.map_spans(&|at| if at >= span.end { moved(at) } else { at });
        let Form::List(new) = tree.form else { return None };
        let own = items_mut(&mut outline, "chunks")?.get_mut(chunk)?;
        items_mut(own, "entries")?.splice(entries.clone(), new);
        parsed.layout.chunks[chunk].table_mut().ok()?.splice(entries, table);
        Some(Self { text: text.clone(), outline, parsed: Some(parsed), errors })
    }

    /// It ends so many entries `further` than the first after the edit.
    fn region(&self, edit: Range<usize>, further: usize) -> Option<Region> {
        let is_json = self.text[self.outline.span()].starts_with('{');
        let chunks = self.outline.member("chunks").filter(|_| !is_json)?.children().enumerate();
        let mut lists = chunks.filter_map(|(chunk, own)| Some((chunk, own.member("entries")?)));
        let (chunk, list) =
            lists.find(|it| it.1.span.start < edit.start && edit.end < it.1.span.end)?;
        let Form::List(items) = &list.form else { return None };
        // The reader takes a few things for one entry that the tree takes for two, such as `7(…)`.
        let table = self.parsed.as_ref()?.layout.chunks().get(chunk)?.table();
        table.filter(|table| table.len() == items.len())?;
        let before = items.partition_point(|it| it.span.start <= edit.start).checked_sub(1);
        // With its indent, by which the parser recovers from an open bracket.
        let start = before
            .map_or(list.span.start + 1, |it| self.text[..items[it].span.start].trim_end().len());
        let next = items.partition_point(|it| it.span.start <= edit.end) + further;
        let last = items.get(next).map(Term::span);
        Some(Region {
            chunk,
            entries: before.unwrap_or(0)..items.len().min(next + 1),
            span: start..last.as_ref().map_or(list.span.end, |last| last.end),
            last_len: last.map(|last| last.len()),
        })
    }
}

fn items_mut<'t>(owner: &'t mut Term, list: &str) -> Option<&'t mut Vec<Term>> {
    match &mut owner.form {
        Form::Tagged(_, inner) => items_mut(inner, list),
        Form::Struct(members) => {
            match &mut members.iter_mut().find(|it| it.name.eq_ignore_ascii_case(list))?.term.form {
                Form::List(items) | Form::Tuple(items) => Some(items),
                _ => None,
            }
        }
        _ => None,
    }
}
