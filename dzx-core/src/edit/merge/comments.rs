//! Merges the comments of three texts that say the same.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use itertools::Itertools;

use crate::syntax::{
    cursor::{self, Cursor},
    splice::Splices,
    tree::Term,
};

/// How a comment lies to the chunk, entry or item that it is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    /// On a line above it.
    Above,
    /// On its first line, of several.
    Head,
    /// On its last line.
    After,
    /// On a line below it, at the end of its list.
    Below,
}

/// What a comment is about, as the list and the index at each level; where it lies; and its words.
type Key = (Vec<(String, usize)>, Side, String);

/// `ours`, with the comments that `theirs` has added to `base`, and without those that it has removed.
pub(super) fn merge([base, ours, theirs]: [&str; 3]) -> String {
    let root = Term::parse(ours).0;
    let [old, new] = [base, theirs].map(|text| comments(text, &Term::parse(text).0));
    let own = comments(ours, &root);
    let [in_base, in_ours, in_theirs] =
        [&old, &own, &new].map(|all| all.iter().map(|it| &it.0).collect::<HashSet<_>>());
    let mut splices = Splices::new(ours);
    let newline = splices.newline;
    for (_, span) in own.iter().filter(|it| in_base.contains(&it.0) && !in_theirs.contains(&it.0)) {
        let start = ours[..span.start].trim_end_matches([' ', '\t']).len();
        let has_line = ours[..start].ends_with('\n') && ours[span.end..].starts_with(newline);
        splices.put(start..span.end + if has_line { newline.len() } else { 0 }, String::new());
    }
    let is_new = |key: &Key| !in_base.contains(key) && !in_ours.contains(key);
    for ((path, side, words), span) in new.iter().filter(|it| is_new(&it.0)) {
        let item = path.iter().fold(&root, |term, (list, index)| {
            term.member(list).and_then(|it| it.items()?.get(*index)).unwrap_or(term)
        });
        let line = ours[..item.span.start].rfind('\n').map_or(0, |end| end + 1);
        let indent = &ours[line..item.span.start];
        let verbatim = theirs[span.clone()].lines().join(newline);
        let from = if *side == Side::Head { item.span.start } else { item.span.end };
        let end = ours[from..].find(['\r', '\n']).map_or(ours.len(), |end| from + end);
        let around =
            own.get(own.partition_point(|it| it.1.end <= end)).filter(|it| it.1.start < end);
        let (at, text) = match (side, indent.trim().is_empty()) {
            (Side::Above, true) => (line, [indent, &verbatim, newline].concat()),
            _ if around.is_some() => {
                (end, format!(" {}", words.replace("*/", "* /").replace("/*", "/ *")))
            }
            (Side::Below, true) => (end, [newline, indent, &verbatim].concat()),
            _ => (end, format!(" // {words}")),
        };
        splices.put(at..at, text);
    }
    splices.finish(0)
}

fn comments(text: &str, root: &Term) -> Vec<(Key, Range<usize>)> {
    let mut lists = HashMap::new();
    let mut describe = |span: Range<usize>| {
        let (mut term, mut path) = (root, Vec::new());
        let line = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        let has_line = text[line..span.start].trim().is_empty();
        let side = loop {
            let items = lists.entry(term.span.start).or_insert_with(|| items(term));
            let next = items.partition_point(|it| it.2.span.end <= span.start);
            let (before, after) = (items[..next].last(), items.get(next));
            let (item, side) = match (before, after) {
                _ if span.start < term.span.start => break Side::Above,
                (_, Some(item)) if item.2.span.start < span.start => (item, None),
                (Some(item), _) if item.2.span.end > line => (item, Some(Side::After)),
                _ if span.start >= term.span.end => break Side::Below,
                (Some(item), _) if has_line && is_closing(&text[span.end..]) => {
                    (item, Some(Side::Below))
                }
                (_, Some(item)) if has_line => (item, Some(Side::Above)),
                _ if text[term.span()].contains('\n') => break Side::Head,
                _ => break Side::After,
            };
            path.push((item.0.to_owned(), item.1));
            match side {
                Some(side) => break side,
                None => term = item.2,
            }
        };
        ((path, side, cursor::comment_words(&text[span.clone()])), span)
    };
    cursor::comments(text).map(&mut describe).collect()
}

/// Whether only comments come before the end of a list.
fn is_closing(rest: &str) -> bool {
    Cursor::new(rest).rest().starts_with(']')
}

/// The structs in the lists of a struct, in the order of the text.
fn items(term: &Term) -> Vec<(&str, usize, &Term)> {
    let lists = term.members().into_iter().flatten();
    let items = lists.flat_map(|list| {
        let items = list.term.items().into_iter().flatten().enumerate();
        items.map(|(index, item)| (list.name.as_str(), index, item))
    });
    items.filter(|it| it.2.members().is_some()).collect()
}
