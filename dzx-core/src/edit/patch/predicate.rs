//! The `where` of a step: a query, exact values or a label.

use itertools::Itertools;

use super::{
    Key, Step,
    args::Args,
    assign::has_values,
    bindings::Bindings,
    draft::{Drafts, Handle},
    error::{Fault, Outcome},
};
use crate::{
    analysis::query::{EntryRef, Query},
    diagnostic::Diagnostic,
    model::schema::GameSchema,
    syntax::tree::NamedTerm,
};

pub(super) enum Predicate {
    Query(Query),
    Values { index: Option<usize>, members: Vec<NamedTerm> },
    Label(Handle),
}

impl Predicate {
    pub fn of(args: &Args, bindings: &Bindings, files: &Drafts) -> Outcome<Self> {
        let Some(term) = args.get(Key::Where) else {
            return Ok(Self::Values { index: None, members: Vec::new() });
        };
        if let Some([label]) = term.arguments("Label") {
            return Ok(Self::Label(bindings.labelled(files, label)?.clone()));
        } else if let Some(text) = term.as_str() {
            let query =
                parse_query(&args.id.patch.text, args.step, &bindings.interpolate(text, term)?);
            return Ok(Self::Query(query?.with_name_lists(!args.scope.magics.is_empty())));
        }
        let wrong =
            || term.error("`where` takes a query in quotes, exact values or Label(\"name\")");
        let mut members = term.members().ok_or_else(wrong)?.to_vec();
        let index = members.iter().position(|member| member.name.eq_ignore_ascii_case("index"));
        let index = index.map(|at| members.remove(at).term).map(|term| {
            term.as_index().ok_or_else(|| term.error("`index` takes a whole number, from 0"))
        });
        Ok(Self::Values { index: index.transpose()?, members })
    }

    /// Whether it asks for something that only an event list has.
    pub fn asks_for_events(&self) -> bool {
        match self {
            Self::Query(query) => query.asks_for_events(),
            Self::Values { members, .. } => members
                .iter()
                .any(|it| it.name.eq_ignore_ascii_case("event") && it.term.as_str().is_some()),
            Self::Label(_) => false,
        }
    }

    /// Whether an entry, or an item of its lists, would match at this position.
    pub fn matches(&self, at: &EntryRef) -> bool {
        match self {
            Self::Query(query) => query.matches(at) || at.items().any(|item| self.matches(&item)),
            Self::Values { index, members } => {
                index.is_none_or(|index| index == at.index)
                    && has_values(at.entry, members, true) == Ok(true)
            }
            Self::Label(_) => false,
        }
    }
}

pub(super) fn parse_query(patch: &str, step: &Step, query: &str) -> Outcome<Query> {
    Query::parse(query).map_err(|all| Fault::Here(into_patch(patch, step, query, all)))
}

/// Refuses a query whose names or values mean nothing in any of `games`, unless there are none.
pub(super) fn check_query(
    patch: &str,
    step: &Step,
    query: &Query,
    games: impl IntoIterator<Item = &'static GameSchema>,
) -> Outcome {
    let games = games.into_iter().sorted_by_key(|it| it.game());
    let games = games.dedup_by(|a, b| a.game() == b.game()).collect_vec();
    let result = if games.is_empty() { Ok(()) } else { query.check(&games) };
    result.map_err(|all| Fault::Here(into_patch(patch, step, query.text(), all)))
}

/// Moves diagnostics from a query's text to the patch's, if the query stands there verbatim.
pub(super) fn into_patch(
    patch: &str,
    step: &Step,
    query: &str,
    mut diagnostics: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let whole = step.span_of(Key::Where);
    let start = patch.get(whole.clone()).and_then(|text| Some(whole.start + text.rfind(query)?));
    for Diagnostic { span, .. } in &mut diagnostics {
        *span = start.map_or(whole.clone(), |start| start + span.start..start + span.end);
    }
    diagnostics
}
