//! A three-way merge into a text: applies the difference between two trees, keeping all else.

use std::ops::Range;

use itertools::Itertools;

use super::{
    splice::{Item, Splices},
    tree::{Form, NamedTerm, Term},
};
use crate::util::subsequence::{in_order, pair_equal, pair_gaps};

/// A part of a dump, with its later lines indented from its first.
pub(crate) fn cut(text: &str, span: &Range<usize>) -> String {
    Splices::of_dump(text).unindent(&text[span.clone()], span.start)
}

pub(crate) fn edit_struct(splices: &mut Splices, own: &Term, items: Vec<Item>) -> Option<()> {
    let brackets = if let Form::Tagged(_, inner) = &own.form { &inner.span } else { &own.span };
    let spans: Vec<_> = own.members()?.iter().map(NamedTerm::extent).collect();
    splices.edit_list(brackets, &spans, items);
    Some(())
}

/// Whether the properties of an action can be merged one by one. Unlike other fields they can repeat
/// a name, and their order counts.
fn can_merge(own: &Term, old: Option<&Term>, new: &Term) -> bool {
    let Some((own, new)) = own.members().zip(new.members()) else { return true };
    let old = old.and_then(Term::members);
    let is_unique =
        |all: &[NamedTerm]| all.iter().map(|it| it.name.to_ascii_lowercase()).all_unique();
    let has = |all: &[NamedTerm], name: &str| all.iter().any(|it| it.name == name);
    let keeps_order = |old: &[NamedTerm]| {
        old.iter().filter(|it| has(new, &it.name)).zip(new).all(|(a, b)| a.name == b.name)
    };
    is_unique(own) && is_unique(new) && keeps_order(old.unwrap_or(own))
}

/// Edits `own` to say what `new` does, wherever that differs from `old`, their common ancestor.
/// `new` was read from `text`.
pub(crate) fn merge(
    splices: &mut Splices,
    own: &Term,
    old: Option<&Term>,
    new: &Term,
    text: &str,
) -> Option<()> {
    if old == Some(new) || own == new {
        return Some(());
    }
    if let Some((members, wanted)) = own.members().zip(new.members()) {
        let mut items = Vec::new();
        for (place, NamedTerm { name, term, .. }) in members.iter().enumerate() {
            let was = old.and_then(|old| old.member(name));
            match new.member(name) {
                Some(new)
                    if name == "properties" && was != Some(new) && !can_merge(term, was, new) =>
                {
                    splices.replace(term.span.clone(), &cut(text, &new.span));
                }
                Some(new) => merge(splices, term, was, new, text)?,
                // A parameter that overlaps one which a dump shows.
                None if old.is_some() && was.is_none() => {}
                None => continue,
            }
            items.push(Item::Kept(place));
        }
        let is_needed = |it: &&NamedTerm| {
            own.member(&it.name).is_none()
                && old.and_then(|old| old.member(&it.name)) != Some(&it.term)
        };
        let added =
            wanted.iter().filter(is_needed).map(|it| Item::New(cut(text, &it.extent()), None));
        // `rest` stays last.
        let ends_in_rest = members.last().is_some_and(|it| it.name == "rest");
        let at = items.len() - usize::from(ends_in_rest && new.member("rest").is_some());
        items.splice(at..at, added);
        return edit_struct(splices, own, items);
    }
    let Some((items, wanted)) = own.items().zip(new.items()) else {
        splices.replace(own.span.clone(), &cut(text, &new.span));
        return Some(());
    };
    let was = old.and_then(Term::items).filter(|was| was.len() == items.len());
    let mut origins: Vec<_> = (0..wanted.len()).map(Some).collect();
    if items.len() != wanted.len() || items.iter().any(|item| item.members().is_some()) {
        let [old, new] = [was.unwrap_or(items), wanted]
            .map(|side| side.iter().map(Term::to_string).collect::<Vec<_>>());
        origins = in_order(&pair_equal(&old, &new));
        pair_gaps(&mut origins, old.len());
    }
    let mut list = Vec::new();
    for (new, origin) in wanted.iter().zip(origins) {
        if let Some(place) = origin {
            merge(splices, &items[place], was.map(|was| &was[place]), new, text)?;
        }
        list.push(origin.map_or_else(|| Item::New(cut(text, &new.span), None), Item::Kept));
    }
    let spans: Vec<_> = items.iter().map(|item| item.span.clone()).collect();
    splices.edit_list(&own.span, &spans, list);
    Some(())
}
