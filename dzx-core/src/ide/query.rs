//! The names and values of a query within a patch.

use std::ops::Range;

use itertools::Itertools;

use super::{
    grammar::{Catalog, Type},
    node::Node,
    probe,
    source::Source,
    values,
};
use crate::{
    analysis::{
        query::FACTS,
        xref::{self, Choice},
    },
    model::schema::{Field, GameSchema, Record},
};

/// The word of a query at a cursor.
pub(super) struct Word<'a> {
    /// In the patch.
    pub span: Range<usize>,
    pub role: WordRole<'a>,
}

pub(super) enum WordRole<'a> {
    /// The left side of a comparison.
    Name,
    /// A value that is compared with this name.
    Value(&'a str),
    /// What follows a comparison or its name.
    Keyword,
    /// What follows `$`.
    Variable,
}

/// The word at `offset`, if the node is a query and that is within its quotes.
pub(super) fn word_at<'a>(node: &Node<'a>, offset: usize) -> Option<Word<'a>> {
    let (text, span) = (node.scope.text, node.term.span());
    if !matches!(node.takes, Type::Where)
        || !text[span.clone()].starts_with('"')
        || offset <= span.start
    {
        return None;
    }
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    let before = text.get(span.start + 1..offset)?.trim_end_matches(is_word);
    let start = span.start + 1 + before.len();
    let end = text[start..span.end].find(|c| !is_word(c)).map_or(span.end, |len| start + len);

    let before = before.trim_end_matches(['\'', '\\', '"']).trim_end();
    let last_word =
        |text: &'a str| text.trim_end().rsplit(|c| !is_word(c)).next().unwrap_or_default();
    let in_list =
        before.rsplit_once('(').filter(|it| !it.1.contains(')') && last_word(it.0) == "in");
    let role = match (in_list, last_word(before)) {
        _ if before.ends_with('$') => WordRole::Variable,
        (Some((left, _)), _) => {
            let left = left.trim_end().trim_end_matches("in").trim_end();
            WordRole::Value(last_word(left.strip_suffix(" not").unwrap_or(left)))
        }
        _ if before.ends_with(['=', '<', '>', '~']) => {
            WordRole::Value(last_word(before.trim_end_matches(['=', '<', '>', '~', '!'])))
        }
        (_, "and" | "or" | "not") => WordRole::Name,
        _ if before.is_empty() || before.ends_with('(') => WordRole::Name,
        _ => WordRole::Keyword,
    };
    Some(Word { span: start..end, role })
}

/// What can stand in the place of a word.
pub(super) fn choices(source: &Source, node: &Node, role: &WordRole) -> Vec<Choice> {
    let Some(schema) = node.scope.schema else { return Vec::new() };
    match role {
        WordRole::Keyword => ["and", "or", "in", "not"].map(|it| Choice::new(it, "", "")).into(),
        WordRole::Variable => {
            values::variables(node).into_iter().map(|it| Choice::new(it.0, "", "")).collect()
        }
        WordRole::Name => {
            let own = likely_fields(schema, node).map(|it| Choice::new(it.name(), "", it.doc()));
            let facts = FACTS.iter().map(|it| Choice::new(it.0, "place", it.1.doc()));
            let roles = schema.roles().iter().map(|it| Choice::new(&*it.name, "role", &*it.doc));
            let others = all_fields(schema).map(|it| Choice::new(it.name(), "", ""));
            own.chain(facts).chain(roles).chain(others).unique_by(|it| it.value.clone()).collect()
        }
        WordRole::Value(name) => {
            let mut choices = compared(source, node, schema, &name.to_ascii_lowercase());
            for Choice { value, .. } in &mut choices {
                // The query is itself between double quotes.
                let bare = value.trim_matches('"');
                let is_plain = bare.chars().all(|c| c.is_alphanumeric() || c == '_');
                *value = if is_plain { bare.to_owned() } else { format!("'{bare}'") };
            }
            choices
        }
    }
}

fn compared(source: &Source, node: &Node, schema: &'static GameSchema, name: &str) -> Vec<Choice> {
    let of_type = |takes| values::of(source, &Node { takes, ..*node });
    match name {
        "name" => of_type(Type::Name(Catalog::Actor)),
        "stage" | "dest_stage" => of_type(Type::Name(Catalog::Stage)),
        "chunk" => of_type(Type::Name(Catalog::Magic)),
        "class" => of_type(Type::Name(Catalog::Class)),
        "list" => of_type(Type::Name(Catalog::List)),
        "category" => of_type(Type::Named("Category")),
        "file_kind" => of_type(Type::Named("Kind")),
        "actor" | "action" => values::performers(node, name),
        "test_stage" => of_type(Type::Bool),
        _ => {
            let name = name.rsplit('.').next().unwrap_or(name);
            let is_it = |it: &&Field| {
                it.name() == name || it.refers().iter().any(|it| it.role.name == name)
            };
            let field =
                likely_fields(schema, node).find(is_it).or_else(|| all_fields(schema).find(is_it));
            field.map(xref::named_values).unwrap_or_default()
        }
    }
}

/// The fields and parameters of the entries that the step seems to be about.
fn likely_fields(schema: &'static GameSchema, node: &Node) -> impl Iterator<Item = &'static Field> {
    let record = probe::record(schema, node.scope.magic, node.scope.step);
    let class = node.scope.step.and_then(|step| Some(schema.actor(probe::actor(step)?)?.0));
    let params = record.zip(class).map_or(&[][..], |(record, class)| record.params_of(&class.name));
    params.iter().chain(record.map_or(&[][..], Record::fields))
}

fn all_fields(schema: &'static GameSchema) -> impl Iterator<Item = &'static Field> {
    let placing = schema.records().find(|record| record.actor_field().is_some());
    let params = placing
        .into_iter()
        .flat_map(move |it| schema.classes().flat_map(|class| it.params_of(&class.name)));
    schema
        .records()
        .flat_map(Record::fields)
        .chain(params)
        .filter(|it| !it.is_quiet || it.none().is_some())
}
