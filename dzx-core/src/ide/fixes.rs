//! Quick fixes.

use std::ops::Range;

use itertools::Itertools;

use super::{
    diagnostics::{Problem, line_around},
    grammar::Type,
    node::Node,
    source::{FileEdit, Source},
    spelling, structural,
};
use crate::{
    analysis::xref::{self, Site},
    formats::text,
};

/// An edit that the user may want.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fix {
    /// What it does.
    pub title: String,
    /// The index of the problem that it mends, among those given to [`fixes`].
    pub problem: Option<usize>,
    /// Its edits, or why it cannot be done.
    pub edits: Result<Vec<FileEdit>, String>,
}

/// The fixes for those of a file's `problems` that are on the lines of `range`, and the edits that suit its start.
pub fn fixes(source: &Source, range: Range<usize>, problems: &[Problem]) -> Vec<Fix> {
    /// With all of a text selected, each fix would still be worked out.
    const MOST_PROBLEMS: usize = 8;
    if !source.is_editable() {
        return Vec::new();
    }
    let [first, last] = [range.start, range.end].map(|it| line_around(source.buffer.text(), it));
    let touched = problems
        .iter()
        .enumerate()
        .filter(|(_, it)| it.span.start < last.end && first.start <= it.span.end);
    let mut fixes = Vec::new();
    for (index, problem) in touched.take(MOST_PROBLEMS) {
        let found = [respell, free_flag_for, list_needs, close_gap]
            .into_iter()
            .filter_map(|it| it(source, problem));
        fixes.extend(found.map(|fix| Fix { problem: Some(index), ..fix }));
    }
    for offer in [free_flag_at, remove_at] {
        fixes.extend(source.root().at(range.start, &|node| offer(source, node)));
    }
    fixes.into_iter().unique_by(|fix| fix.title.clone()).collect()
}

fn fix(title: String, edits: Vec<FileEdit>) -> Option<Fix> {
    Some(Fix { title, problem: None, edits: Ok(edits) })
}

fn respell(source: &Source, problem: &Problem) -> Option<Fix> {
    let (name, span, new) = spelling::correction(source, problem)?;
    fix(format!("Change to {name}"), vec![source.edit(span, new)])
}

/// The flag as its field spells it, and the title of the fix that puts it there.
fn free_flag(source: &Source, node: &Node, site: Site) -> Option<(i64, String, String)> {
    let flag = xref::free_flag(&*source.view(node.scope)?, site)?;
    let spelt = site.field.spell(&flag.into());
    Some((flag, format!("Use the free flag {spelt} for {}", site.field.name()), spelt))
}

fn free_flag_at(source: &Source, node: &Node) -> Option<Fix> {
    // These name the flag that an entry has now.
    let selects = |it: &Node| {
        matches!(it.takes, Type::Where)
            || it.key.is_some_and(|key| key.name.eq_ignore_ascii_case("old"))
    };
    let site = node.site().filter(|_| !node.ancestors().any(selects))?;
    let (_, title, spelt) = free_flag(source, node, site)?;
    fix(title, vec![source.edit(node.term.span(), spelt)])
}

/// The text may leave the field out, so the entry is changed and the text brought up to date.
fn free_flag_for(source: &Source, problem: &Problem) -> Option<Fix> {
    let ((place, index), layout) = (problem.entry?, source.buffer.layout()?);
    let chunk = layout.chunks().get(place)?;
    let entry = chunk.table()?.entry(index).ok()?;
    let field = entry.find(problem.field?)?;
    let (flag, title, _) =
        free_flag(source, &source.root(), Site { chunk: Some(chunk), entry, field })?;
    let mut edited = layout.clone();
    edited.chunks[place]
        .table_mut()
        .ok()?
        .entry_mut(index)
        .ok()?
        .set_field(field, &flag.into())
        .ok()?;
    let new = text::update(source.buffer.text().as_bytes(), &edited).ok()?;
    fix(title, vec![source.rewritten(&text::decode(&new))?])
}

fn list_needs(source: &Source, problem: &Problem) -> Option<Fix> {
    let (names, edits) = structural::list_needs(source, problem.entry?)?;
    fix(format!("List {}", names.join(", ")), edits)
}

fn remove_at(source: &Source, node: &Node) -> Option<Fix> {
    let ((place, chunk), index) =
        (node.scope.chunk.filter(|it| it.1.is_indexed())?, node.scope.index?);
    let is_in_item = node.ancestors().any(|it| matches!(it.takes, Type::Entries(Some(_))));
    let text = Some(source.buffer.text())
        .filter(|_| source.buffer.reading.errors.is_empty() && !is_in_item)?;
    let edits = structural::remove(source, text, place, index..index + 1)?;
    Some(Fix {
        title: format!("Remove {} {index} and renumber", chunk.name().trim_end()),
        problem: None,
        edits,
    })
}

/// Where the user has deleted an indexed entry's line, puts a blank one there and removes that properly.
fn close_gap(source: &Source, problem: &Problem) -> Option<Fix> {
    const WIDEST: usize = 64;
    let text = Some(source.buffer.text()).filter(|_| source.buffer.reading.errors.len() == 1)?;
    source.root().at(problem.span.start, &|node| {
        let (entry, (place, chunk)) =
            (node.parent?, node.scope.chunk.filter(|it| it.1.is_indexed())?);
        let said = node.key.filter(|it| it.name.eq_ignore_ascii_case("index"))?.term.as_int()?;
        let gap = Some(node.scope.index?..said.try_into().ok()?)
            .filter(|it| (1..=WIDEST).contains(&it.len()))?;
        let (before, after) = text.split_at(entry.term.span.start);
        let indent = &before[before.trim_end().len()..];
        let indent = indent
            .rfind('\n')
            .map_or(" ", |at| &indent[at - usize::from(indent[..at].ends_with('\r'))..]);
        let blanks = gap.clone().map(|index| format!("(index: {index}),{indent}")).join("");
        let title = format!(
            "Renumber for the removal of {} {}",
            chunk.name().trim_end(),
            gap.clone().join(", ")
        );
        Some(Fix {
            title,
            problem: None,
            edits: structural::remove(source, &[before, &blanks, after].concat(), place, gap)?,
        })
    })
}
