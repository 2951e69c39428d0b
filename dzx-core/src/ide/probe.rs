//! An entry like those that a step of a patch is about, as far as the step tells.

use crate::{
    formats::collision,
    model::{
        layout::EntryBuf,
        schema::{GameSchema, Magic, Record},
    },
    syntax::tree::Term,
};

/// The record of the entries of a chunk, or of those that a step selects. A step that tells nothing
/// is most likely about actors.
pub(super) fn record(
    schema: &'static GameSchema,
    magic: Option<Magic>,
    step: Option<&Term>,
) -> Option<&'static Record> {
    let is_selected = |key| step.and_then(|step| wanted(step, key));
    if let Some((actor, action)) = is_selected("actor").zip(is_selected("action")) {
        // An action's properties are set as its fields are.
        return Some(properties(schema, actor, action.split('#').next()?));
    }
    if step.is_some_and(|step| step.member("floor").or(step.member("wall")).is_some()) {
        return collision::surface_record(schema);
    }
    let magic = magic.or_else(|| Magic::new(is_selected("chunk")?));
    if let Some(name) = step.and_then(|step| step.member("list")?.as_str()) {
        let mut lists = schema.records().flat_map(Record::lists);
        return Some(lists.find(|list| list.name().eq_ignore_ascii_case(name))?.record());
    }
    let magic = magic.or_else(|| Magic::new(schema.actor(actor(step?)?)?.1.placed_in.first()?));
    let chunk = match magic {
        Some(magic) => schema
            .chunk(magic, None)
            .map(|it| it.0)
            .or_else(|| schema.chunks().find(|it| it.base() == magic)),
        None => schema
            .chunks()
            .find(|it| it.records().first().is_some_and(|it| it.actor_field().is_some())),
    };
    chunk?.records().first().copied()
}

/// The record with every known property of an action.
pub(super) fn properties(
    schema: &'static GameSchema,
    actor: &str,
    action: &str,
) -> &'static Record {
    // Records are never freed, so all half-typed names share one.
    let performer = schema.performer(actor);
    let action = performer.and_then(|it| it.action(action)).map_or("", |it| &it.name);
    Record::of_known_properties(schema, performer.map_or("", |it| &it.about.name), action)
}

/// An entry with the `values` that fit it.
pub(super) fn entry(record: &'static Record, step: Option<&Term>, values: &Term) -> EntryBuf {
    let mut entry = EntryBuf::new(record);
    let own =
        entry.as_entry().record().actor_field().and_then(|it| values.member(it.name())?.as_str());
    // The step's own mistakes are reported elsewhere.
    _ = own.or_else(|| actor(step?)).map(|name| entry.as_mut().set_actor(name).map(drop));
    let members = values.members().unwrap_or_default().iter();
    let params = values.member("params").and_then(Term::members).unwrap_or_default();
    for member in members.chain(params) {
        _ = member.term.value().map(|value| entry.as_mut().set(&member.name, value).map(drop));
    }
    entry
}

/// The actor that a step makes or selects.
pub(super) fn actor(step: &Term) -> Option<&str> {
    let named = |key| step.member(key)?.member("name")?.as_str();
    step.member("actor")
        .and_then(Term::as_str)
        .or_else(|| named("entry"))
        .or_else(|| wanted(step, "name"))
}

/// The value that a step's `where` asks `name` to be.
pub(super) fn wanted<'t>(step: &'t Term, name: &str) -> Option<&'t str> {
    let test = step.member("where")?;
    let Some(query) = test.as_str() else { return test.member(name)?.as_str() };
    query.match_indices('=').find_map(|(at, _)| {
        let left = query[..at].trim_end().rsplit([' ', '(']).next()?;
        let right = query[at + 1..]
            .trim_start_matches(['=', ' ', '\'', '"'])
            .split([' ', ')', '\'', '"'])
            .next();
        right.filter(|_| left.eq_ignore_ascii_case(name))
    })
}
