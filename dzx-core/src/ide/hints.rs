//! A few words after each index, id and flag, for what it means.

use std::ops::Range;

use super::{grammar::Type, node::Node, source::Source};
use crate::{
    analysis::xref::{self, Spot},
    diagnostic::printable,
};

/// Words to show within a line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hint {
    /// The end of the value that they explain.
    pub offset: usize,
    /// The words.
    pub label: String,
}

/// The hints for a part of a text.
pub fn hints(source: &Source, range: Range<usize>) -> Vec<Hint> {
    let mut hints = Vec::new();
    source.root().walk(&(range.start..=range.end), &mut |node| {
        let offset = node.term.span.end;
        hints.extend(label(source, node).map(|it| Hint { offset, label: printable(&it).into() }));
        may_hold_references(node)
    });
    hints
}

fn label(source: &Source, node: &Node) -> Option<String> {
    let site = source.given(node).filter(|it| !it.field.refers().is_empty())?;
    // A row of numbers, such as a day's palettes, would be unreadable with words between them.
    let is_part = node.parent.is_some_and(|it| matches!(it.takes, Type::Field(_)));
    let view = source.view(node.scope).filter(|_| !is_part)?;
    let xref::Target { label, spots } = xref::target(&view, site)?;
    // Every spawn point names the room that it is in.
    let is_here = |it: &Spot| it.entry.is_none() && Some(&it.location) == source.location();
    Some(label).filter(|it| {
        !it.is_empty() && Some(&**it) != node.term.as_str() && !spots.iter().any(is_here)
    })
}

/// Most entries refer to nothing, and need not be parsed.
fn may_hold_references(node: &Node) -> bool {
    let entry = node
        .scope
        .entry
        .filter(|_| matches!(node.takes, Type::Entry) && node.scope.layout.is_some());
    entry.is_none_or(|it| it.references().next().is_some() || it.lists().next().is_some())
}
