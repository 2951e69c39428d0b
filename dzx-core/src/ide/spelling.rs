//! The edit that gives a misspelt name the spelling which its message suggests.

use std::ops::Range;

use super::{diagnostics::Problem, keys, node::Node, source::Source};
use crate::diagnostic::suggest;

/// The name that was probably meant, what it replaces, and the text that takes that place.
pub(super) fn correction(
    source: &Source,
    problem: &Problem,
) -> Option<(String, Range<usize>, String)> {
    let text = source.buffer.text();
    let said = problem.help.iter().chain([&problem.message]).find_map(|it| suggest::suggested(it));
    source.root().at(problem.span.start, &|node| {
        let key = node.key_at(problem.span.start);
        let nearest = || {
            let known = keys::of(node.parent?)?.into_iter().map(|it| it.value);
            suggest::nearest(&key.filter(|key| key.span == problem.span)?.name, known)
        };
        let name = said.map(|it| it.0.to_owned()).or_else(nearest)?;
        let span = match key {
            // An unknown actor is reported at the first parameter that it cannot have.
            Some(_) if said.is_some_and(|it| it.1) => actor_name(node)?,
            Some(key) => key.span.clone(),
            None => problem.span.clone(),
        };
        let old =
            text.get(span.clone()).filter(|it| !it.is_empty() && !it.contains(['\n', '(']))?;
        let quote =
            ["\"", "'", "\\\""].into_iter().find(|it| old.starts_with(it)).unwrap_or_default();
        // A message may be about one word of what it underlines, such as a query. The rest must stay.
        let is_the_slip = problem.message.contains(old.strip_prefix(quote)?.strip_suffix(quote)?);
        let new = format!("{quote}{name}{quote}");
        (is_the_slip && new != old).then_some((name, span, new))
    })
}

fn actor_name(node: &Node) -> Option<Range<usize>> {
    let field = node.scope.entry?.record().actor_field()?;
    Some(node.parent?.parent?.term.member(field.name())?.span())
}
