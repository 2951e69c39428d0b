//! What the tables say about an actor or an object, in English, for `explain`.

use std::collections::BTreeSet;

use super::tables::{Actor, Id, Objects, Pass};
use crate::{Game, diagnostic::words::join, model::schema::GameSchema};

fn id_of(schema: &GameSchema, values: &str, name: &str) -> Option<Id> {
    let values = schema.enum_named(values).filter(|_| schema.game() == Game::OcarinaOfTime)?;
    values.number_of(name)?.try_into().ok()
}

/// A later table is a modder's, and wins.
fn size(schema: &GameSchema, id: Id) -> Option<u32> {
    let tables = schema.tables::<Objects>("objects").ok()?;
    tables.iter().flat_map(|table| &table.sizes).rfind(|size| size.0 == id).map(|size| size.1)
}

/// The size of the object with this name.
pub(crate) fn object(schema: &GameSchema, name: &str) -> Option<String> {
    let size = size(schema, id_of(schema, "object", name)?)?;
    Some(format!("It takes {size:#X} bytes of Object Space."))
}

/// The object of the actor with this name, and the segments that it sets and reads.
pub(crate) fn actor(schema: &GameSchema, name: &str) -> Option<Vec<String>> {
    let (id, tables) = (id_of(schema, "actor", name)?, schema.tables::<Vec<Actor>>("actors").ok()?);
    let actor = tables.iter().flatten().rfind(|actor| actor.id == id)?;
    let object = schema.enum_named("object")?.name_of(actor.object.into());
    let object = object.map_or_else(|| format!("{:#06X}", actor.object), str::to_owned);
    let size = size(schema, actor.object).map(|size| format!(", of {size:#X} bytes"));
    let mut sentences = vec![format!("Its object is {object}{}.", size.unwrap_or_default())];
    let sets = [&actor.sets[..], &actor.always_sets].concat();
    for (verb, uses) in [("sets", &sets), ("reads, and does not set,", &actor.reads)] {
        for (pass, name) in [(Pass::Opaque, "opaque"), (Pass::Translucent, "translucent")] {
            let segments: BTreeSet<_> = uses.iter().filter(|it| it.0 == pass).collect();
            let each =
                segments.iter().map(|(_, number, content)| format!("{number:02X} ({content})"));
            let each = join(each, ", ");
            if !each.is_empty() {
                sentences.push(format!("In the {name} pass it {verb} segment {each}."));
            }
        }
    }
    sentences.extend(sets.is_empty().then(|| "It sets no segment.".into()));
    Some(sentences)
}
