//! The names in a modder's own check: whether the game has them, and what they are called today.

use std::{collections::BTreeSet, ops::Range};

use serde_json::Value;

use super::catalog::Check;
use crate::{
    Game,
    diagnostic::{Diagnostic, suggest},
    model::schema::{ClassDef, Field, GameSchema},
};

/// What kind of name the argument `key` holds at this position.
fn kind_of(key: &str, position: usize) -> Option<&'static str> {
    Some(match (key, position) {
        ("field" | "fields" | "direct" | "or_named_by", _) | ("code" | "collision", 1) => "field",
        ("role" | "roles", _) => "role",
        ("classes", _) => "class",
        ("chunk" | "chunks" | "except_chunks" | "lists" | "Archives", _)
        | ("first" | "then" | "from" | "into" | "exits" | "spawns" | "code" | "collision", _) => {
            "chunk"
        }
        _ => return None,
    })
}

/// Visits each name in a check, with its kind. A selection without classes is an "any class".
fn visit(
    value: &mut Value,
    key: &str,
    position: usize,
    see: &mut impl FnMut(&'static str, &mut String),
) {
    match value {
        Value::String(name) => kind_of(key, position).into_iter().for_each(|kind| see(kind, name)),
        Value::Array(items) if items.is_empty() && key == "classes" => {
            see("any class", &mut String::new())
        }
        Value::Array(items) => items.iter_mut().zip(0..).for_each(|it| visit(it.0, key, it.1, see)),
        Value::Object(arguments) => arguments.iter_mut().for_each(|it| visit(it.1, it.0, 0, see)),
        _ => {}
    }
}

/// The check as a tree, and the names in it.
fn names_in(check: &Check) -> (Value, Vec<(&'static str, String)>) {
    let (mut tree, mut names) = (serde_json::to_value(check).unwrap_or_default(), Vec::new());
    visit(&mut tree, "", 0, &mut |kind, name| names.push((kind, name.clone())));
    (tree, names)
}

/// The classes whose parameters a check with these names can mean.
fn owners<'s>(names: &[(&str, String)], schema: &'s GameSchema) -> Vec<&'s ClassDef> {
    let has = |kind| names.iter().any(|name| name.0 == kind);
    let is_named = |class: &ClassDef| names.iter().any(|it| it.0 == "class" && it.1 == class.name);
    schema.classes().filter(|class| has("any class") || !has("class") || is_named(class)).collect()
}

/// Gives the fields of a check that was written for `old` the names of the same bits in `new`.
pub(super) fn upgrade(check: &mut Check, old: &'static GameSchema, new: &'static GameSchema) {
    let (mut tree, names) = names_in(check);
    let mut pairs = Vec::new();
    for was in old.records() {
        let Some(is) = new.records().find(|it| it.name() == was.name()) else { continue };
        pairs.push((was.fields(), is.fields()));
        let classes = owners(&names, old).into_iter().filter(|_| was.places_actors());
        pairs.extend(classes.map(|class| (was.params_of(&class.name), is.params_of(&class.name))));
    }
    visit(&mut tree, "", 0, &mut |kind, name| {
        let renamed = pairs.iter().filter(|_| kind == "field").find_map(|(was, is)| {
            let was =
                was.iter().find(|field| field.name() == name.trim_start_matches("params."))?;
            let mut same = is.iter().filter(|it| it.bytes() == was.bytes() && it.bits == was.bits);
            same.clone().find(|it| it.name() == was.name()).or_else(|| same.next()).zip(Some(was))
        });
        if let Some((is, was)) = renamed {
            *name = name.replace(was.name(), is.name());
        }
    });
    if let Ok(upgraded) = serde_json::from_value(tree) {
        *check = upgraded;
    }
}

/// An error for each name that the game lacks, since it would make a check that never fails.
pub(super) fn unknown_names(
    check: &Check,
    schema: &'static GameSchema,
    span_of: impl Fn(&str) -> Range<usize>,
) -> Vec<Diagnostic> {
    let names = names_in(check).1;
    let params =
        owners(&names, schema).into_iter().flat_map(|class| &class.params).map(|it| &it.name);
    let mut fields: BTreeSet<_> =
        params.flat_map(|it| [it.clone(), format!("params.{it}")]).collect();
    for record in schema.records() {
        let own = record.fields().iter().flat_map(|field| field.parts().iter().chain([field]));
        let lists = record.lists().iter().map(|list| list.name());
        fields.extend(own.map(Field::name).chain(lists).map(str::to_owned));
    }
    let known = [
        ("field", fields),
        ("chunk", schema.chunks().map(|chunk| chunk.base().to_string()).collect()),
        ("role", schema.roles().iter().map(|role| role.name.clone()).collect()),
        ("class", schema.classes().map(|class| class.name.clone()).collect()),
    ];
    let error =
        |kind, name: &str| Diagnostic::error(span_of(name), format!("there is no {kind} `{name}`"));
    let mut errors = Vec::new();
    if matches!(check, Check::Ocarina(_)) && schema.game() != Game::OcarinaOfTime {
        errors.push(error("check", "Ocarina").help("only Ocarina of Time has it".to_owned()));
    }
    for (kind, known) in known {
        let unknown = names.iter().filter(|it| it.0 == kind && !known.contains(it.1.trim_end()));
        errors.extend(unknown.map(|(_, name)| error(kind, name).help(suggest::hint(name, &known))));
    }
    errors
}
