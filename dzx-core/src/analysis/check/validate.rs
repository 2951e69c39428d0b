//! The names in a modder's own check: whether the game has them, and what they are called today.

use std::collections::BTreeSet;

use serde_json::Value;

use super::catalog::Check;
use crate::{
    Game,
    diagnostic::suggest,
    model::schema::{ClassDef, Field, GameSchema},
};

/// A name in a rule that the game's schemas do not have.
pub(super) struct Unknown {
    pub sort: &'static str,
    pub name: String,
    pub help: Option<String>,
}

/// What sort of name the argument `key` holds at this position.
fn sort_of(key: &str, position: usize) -> Option<&'static str> {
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

/// Visits each name in a check, with its sort. A selection without classes is an "any class".
fn visit(
    value: &mut Value,
    key: &str,
    position: usize,
    see: &mut impl FnMut(&'static str, &mut String),
) {
    match value {
        Value::String(name) => sort_of(key, position).into_iter().for_each(|sort| see(sort, name)),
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
    visit(&mut tree, "", 0, &mut |sort, name| names.push((sort, name.clone())));
    (tree, names)
}

/// The classes whose parameters a check with these names can mean.
fn owners<'s>(names: &[(&str, String)], schema: &'s GameSchema) -> Vec<&'s ClassDef> {
    let has = |sort| names.iter().any(|name| name.0 == sort);
    let is_named = |class: &ClassDef| names.iter().any(|it| it.0 == "class" && it.1 == class.name);
    schema.classes().filter(|class| has("any class") || !has("class") || is_named(class)).collect()
}

/// Gives the fields of a check that was written for `old` the names of the same bits in `new`.
pub(super) fn upgrade(check: &mut Check, old: &'static GameSchema, new: &'static GameSchema) {
    let (mut tree, names) = names_in(check);
    let mut pairs = Vec::new();
    for (was, is) in old
        .records()
        .filter_map(|was| Some((was, new.records().find(|it| it.name() == was.name())?)))
    {
        pairs.push((was.fields(), is.fields()));
        let classes = owners(&names, old).into_iter().filter(|_| was.places_actors());
        pairs.extend(classes.map(|class| (was.params_of(&class.name), is.params_of(&class.name))));
    }
    visit(&mut tree, "", 0, &mut |sort, name| {
        let renamed = pairs.iter().filter(|_| sort == "field").find_map(|(was, is)| {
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

/// A misspelt name would make a check that never fails.
pub(super) fn unknown_names(check: &Check, schema: &'static GameSchema) -> Vec<Unknown> {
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
    let mut unknown = Vec::new();
    if matches!(check, Check::Ocarina(_)) && schema.game() != Game::OcarinaOfTime {
        let help = Some("only Ocarina of Time has it".to_owned());
        unknown.push(Unknown { sort: "check", name: "Ocarina".into(), help });
    }
    for (sort, known) in known {
        for (_, name) in names.iter().filter(|it| it.0 == sort && !known.contains(it.1.trim_end()))
        {
            unknown.push(Unknown { sort, name: name.clone(), help: suggest::hint(name, &known) });
        }
    }
    unknown
}
