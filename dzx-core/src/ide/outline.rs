//! The parts of a text, as a tree to find one's way by.

use std::ops::Range;

use itertools::Itertools;

use super::{grammar::Type, node::Node, source::Source};
use crate::{
    analysis::xref,
    diagnostic::{printable, words::counted},
    syntax::tree::Term,
};

/// The entries of a larger chunk, such as the vertices of collision, are not listed.
const MOST_ENTRIES: usize = 1000;

/// A part of a text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// What sort of part it is.
    pub kind: SymbolKind,
    /// What it is called. It is never empty.
    pub name: String,
    /// A few English words, which may be empty.
    pub detail: String,
    /// All of it.
    pub span: Range<usize>,
    /// The parts within it.
    pub children: Vec<Symbol>,
}

/// The sorts of [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A chunk of a layout, or a list of a schema or a manifest.
    Group,
    /// An entry, or an item that has a name.
    Entry,
    /// A step of a patch.
    Step,
}

/// The outermost parts of a text.
pub fn outline(source: &Source) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    source.root().walk(&(0..=usize::MAX), &mut |node| {
        if let Some((kind, name, detail)) = describe(node).filter(|it| !it.1.trim().is_empty()) {
            let [name, detail] = [name, detail].map(|it| printable(it.trim()).into_owned());
            nest(
                &mut symbols,
                Symbol { kind, name, detail, span: node.extent(), children: Vec::new() },
            );
        }
        match (node.takes, node.scope.entry) {
            (Type::Entries(None), _) => node.term.children().count() <= MOST_ENTRIES,
            (Type::Entry, Some(entry)) => entry
                .lists()
                .any(|it| it.1.entries().next().is_some_and(|it| xref::name(it).is_some())),
            (takes, _) => {
                matches!(takes, Type::Named(_) | Type::List(_) | Type::Step | Type::Entries(_))
            }
        }
    });
    symbols
}

fn nest(symbols: &mut Vec<Symbol>, new: Symbol) {
    match symbols.last_mut().filter(|last| new.span.end <= last.span.end) {
        Some(outer) => nest(&mut outer.children, new),
        None => symbols.push(new),
    }
}

fn describe(node: &Node) -> Option<(SymbolKind, String, String)> {
    let text = |key| node.term.member(key).and_then(Term::as_str);
    match (node.takes, node.scope.chunk) {
        (Type::Named("Chunk"), Some((_, chunk))) => {
            let title = chunk.schema().map(|it| it.about.title.clone());
            let count = chunk.table().map(|it| counted(it.len(), "entry"));
            Some((SymbolKind::Group, chunk.name(), title.into_iter().chain(count).join(", ")))
        }
        (Type::Entry, Some((_, chunk))) => {
            let (entry, index) = (node.scope.entry?, node.scope.index?);
            let is_item = matches!(node.parent?.takes, Type::Entries(Some(_)));
            let name = xref::name(entry).filter(|it| !it.is_empty());
            let detail = entry
                .title()
                .map(str::to_owned)
                .or_else(|| name.is_none().then(|| xref::summary(entry)));
            let number =
                (!is_item && (chunk.is_indexed() || name.is_none())).then(|| index.to_string());
            Some((
                SymbolKind::Entry,
                number.into_iter().chain(name).join(" "),
                detail.unwrap_or_default(),
            ))
        }
        (Type::Step, _) => {
            let told = ["label", "stage", "room", "chunk", "where"].into_iter();
            let told = told.filter_map(|key| Some(format!("{key}: {}", node.term.member(key)?)));
            Some((SymbolKind::Step, node.tag()?.0.to_owned(), told.format(", ").to_string()))
        }
        (Type::Named(_), _) if node.parent.is_some() => {
            let name = text("name").or(text("magic")).or(text("to"))?;
            Some((SymbolKind::Entry, name.to_owned(), text("title").unwrap_or_default().to_owned()))
        }
        (Type::List(Type::Named(item)), _) if *item != "Chunk" && node.parent?.parent.is_none() => {
            Some((SymbolKind::Group, node.key?.name.clone(), String::new()))
        }
        _ => None,
    }
}
