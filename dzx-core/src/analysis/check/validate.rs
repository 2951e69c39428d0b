//! Whether the names in a modder's own check are ones that the game has.

use std::collections::BTreeSet;

use serde_json::Value;

use super::catalog::Check;
use crate::{
    Game,
    diagnostic::suggest,
    model::schema::{Field, GameSchema},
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

/// Gathers the names in a check. A selection without classes counts as the sort "any class".
fn gather<'v>(
    value: &'v Value,
    key: &str,
    position: usize,
    names: &mut Vec<(&'static str, &'v str)>,
) {
    match value {
        Value::String(name) => names.extend(sort_of(key, position).map(|sort| (sort, &**name))),
        Value::Array(items) if items.is_empty() && key == "classes" => {
            names.push(("any class", ""))
        }
        Value::Array(items) => items.iter().zip(0..).for_each(|it| gather(it.0, key, it.1, names)),
        Value::Object(arguments) => arguments.iter().for_each(|it| gather(it.1, it.0, 0, names)),
        _ => {}
    }
}

/// A misspelt name would make a check that never fails.
pub(super) fn unknown_names(check: &Check, schema: &'static GameSchema) -> Vec<Unknown> {
    let (tree, mut names) = (serde_json::to_value(check).unwrap_or_default(), Vec::new());
    gather(&tree, "", 0, &mut names);
    let has = |sort| names.iter().any(|name| name.0 == sort);
    let owners = schema.classes().filter(|class| {
        has("any class") || !has("class") || names.contains(&("class", &class.name))
    });
    let params = owners.flat_map(|class| &class.params).map(|param| &param.name);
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
            unknown.push(Unknown { sort, name: (*name).into(), help: suggest::hint(name, &known) });
        }
    }
    unknown
}
