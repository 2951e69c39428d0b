//! What a layout's text is allowed to say, but probably does not mean.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

use super::spans::Spans;
use crate::{
    Layout,
    diagnostic::Diagnostic,
    model::{layout::Body, schema::Framing},
    syntax::cursor::MAX_ERRORS,
};

/// The warnings for `layout`. `spans` is called only if there are any.
pub(super) fn of<'a>(layout: &Layout, spans: impl FnOnce() -> Spans<'a>) -> Vec<Diagnostic> {
    let spans = LazyCell::new(spans);
    let (mut warnings, mut names, mut magics) = (Vec::new(), HashSet::new(), HashSet::new());
    let chunks = layout.chunks();
    let owners: HashMap<_, _> =
        chunks.iter().filter_map(|chunk| Some((chunk.notes.label.as_ref()?, chunk))).collect();
    let first_wins = layout.schema().about().framing == Framing::Dzx;
    for (place, chunk) in chunks.iter().enumerate() {
        if warnings.len() >= MAX_ERRORS {
            break;
        }
        let mut warn = |message: String, help: &str| {
            let span = spans.find(place, None, &[], None);
            warnings.push(Diagnostic::warning(span, message).help(help.to_owned()));
        };
        if first_wins && !magics.insert(chunk.magic) && chunk.entries().next().is_some() {
            let message = format!("the game reads only the first {}", chunk.name());
            warn(message, "move these entries into it");
        }
        let overruns = match &chunk.body {
            Body::Shared { label, count: Some(count) } => {
                owners.get(label).is_some_and(|owner| chunk.overruns_in(*count, owner))
            }
            _ => chunk.overruns(),
        };
        if overruns {
            let message = format!("{} has fewer bytes than its count needs", chunk.name());
            warn(message, "the game reads on into whatever follows it");
        }
        let field = chunk.table().and_then(|table| table.record().actor_field());
        let Some(field) = field.filter(|field| !field.is_whole_number()) else { continue };
        for (index, entry) in chunk.entries().enumerate().filter(|it| it.1.actor().is_none()) {
            // A blank name is how tools remove an actor, so it is meant.
            let name = entry.value(field);
            if name.as_str() != Some("")
                && names.len() < MAX_ERRORS
                && names.insert(name.to_string())
            {
                let span = spans.find(place, Some(index), &[], Some(field.name()));
                warnings.push(layout.schema().unknown_actor(&name, span));
            }
        }
    }
    warnings
}
