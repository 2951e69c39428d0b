//! From a layout's entry to its event and back, and from the parts of an event to what they name.

use dzx_schemas::definition::Category;
use itertools::Itertools;

use super::{
    index::View,
    spot::{Site, Spot},
};
use crate::{
    Kind, Layout, Value,
    analysis::event_refs::{self, ROLE},
    formats::events::script::{self, Actor, Event},
    model::layout::{Entry, properties},
    project::Location,
};

/// What a field that has to do with events holds.
enum Meaning {
    /// The name of an event, in an entry of a layout.
    Script,
    Actor,
    Action,
    Wait,
}

fn meaning(site: Site) -> Option<Meaning> {
    let key = site.entry.record().key().filter(|key| std::ptr::eq(*key, site.field));
    match key.map(|key| key.name()) {
        Some("actor") => Some(Meaning::Actor),
        Some("action") => Some(Meaning::Action),
        Some(_) => None,
        None if site.field.refers().iter().any(|it| it.role.name == ROLE) => Some(Meaning::Script),
        None => (site.entry.record().bare && site.field.name() == "wait").then_some(Meaning::Wait),
    }
}

/// The event lists in which the view's layout finds events, in the order that they are searched.
fn lists<'v>(view: &View<'v>) -> Vec<(&'v Location, &'v Layout)> {
    let serves = |at: &Location| {
        at.room().is_none() || view.location.room().is_none_or(|own| at.room() == Some(own))
    };
    let lists = view
        .stage
        .files
        .iter()
        .copied()
        .filter(|it| it.1.kind() == Some(Kind::Events) && serves(it.0));
    lists.sorted_by_key(|it| it.0.room() != view.location.room()).collect()
}

/// The event of the view's layout that holds this very item, with its index.
fn owner<'v>(view: &View<'v>, item: Entry) -> Option<(usize, Event<'v>)> {
    fn holds(entry: Entry, item: Entry) -> bool {
        std::ptr::eq(entry.bytes(), item.bytes())
            || entry.lists().flat_map(|it| it.1.entries()).any(|it| holds(it, item))
    }
    script::events(view.layout).enumerate().find(|(_, event)| holds(event.0, item))
}

/// Where a field leads, if it has to do with events.
pub(super) fn target(view: &View, site: Site) -> Option<Vec<Spot>> {
    let name = site.entry.text(site.field);
    let spots = match meaning(site)? {
        Meaning::Script => {
            let mut lists = lists(view).into_iter();
            let (list, (index, _)) =
                lists.find_map(|list| Some((list, event_refs::find(list.1, name)?)))?;
            vec![Spot::entry(list, (0, index), &[], None)]
        }
        Meaning::Wait => {
            let (index, event) = owner(view, site.entry)?;
            let action = event.0.named_items().into_iter().find(|it| it.name == name)?;
            let spot = Spot::entry((view.location, view.layout), (0, index), &[], None);
            vec![Spot { label: action.name().into(), items: action.items, ..spot }]
        }
        Meaning::Actor => entries_where(view, |placed| plays(Actor(site.entry), placed)),
        Meaning::Action => return None,
    };
    Some(spots)
}

/// A spawn point has the player's name, but no part in his events.
fn plays(actor: Actor, placed: Entry) -> bool {
    event_refs::is_played_by(actor, placed)
        && placed.class().is_none_or(|class| class.category != Category::Player)
}

fn entries_where(view: &View, test: impl Fn(Entry) -> bool) -> Vec<Spot> {
    let mut spots = Vec::new();
    for &file in view.stage.files.iter().filter(|it| it.1.kind() != Some(Kind::Events)) {
        for (place, chunk) in file.1.chunks().iter().enumerate() {
            for (index, entry) in chunk.entries().enumerate().filter(|it| test(it.1)) {
                spots.push(Spot::entry(
                    file,
                    (place, index),
                    &[],
                    event_refs::named_by(entry).map(|it| it.0),
                ));
            }
        }
    }
    spots
}

/// What leads to an entry of `layout` by name: to an event the entries that name it, to an action the
/// waits for it, and to a placed actor its parts in events.
pub(super) fn referrers(view: &View, layout: &Layout, spot: &Spot) -> Vec<Spot> {
    let entry = spot
        .entry
        .and_then(|(chunk, index)| layout.chunks().get(chunk)?.table()?.entry(index).ok());
    let Some(entry) = entry else { return Vec::new() };
    if layout.kind() != Some(Kind::Events) {
        let mut spots = Vec::new();
        for list in lists(view) {
            for (index, event) in script::events(list.1).enumerate() {
                for (place, _) in event.actors().enumerate().filter(|it| plays(it.1, entry)) {
                    spots.push(Spot {
                        items: vec![("actors", place)],
                        ..Spot::entry(list, (0, index), &[], None)
                    });
                }
            }
        }
        return spots;
    } else if spot.items.is_empty() {
        return entries_where(view, |other| {
            event_refs::named_by(other).is_some_and(|it| it.1 == Event(entry).name())
        });
    }
    let named = entry.named_items();
    let is_meant =
        |name: &[u8]| named.iter().any(|it| it.name == name && it.items.starts_with(&spot.items));
    let waits = entry.naming_items().into_iter().filter(|wait| is_meant(&wait.name));
    waits.map(|wait| Spot { items: wait.items, field: None, ..spot.clone() }).collect()
}

/// The names that suit a field, each with its documentation, if it has to do with events.
pub(super) fn choices(view: &View, site: Site) -> Option<Vec<(String, &'static str)>> {
    let schema = view.layout.schema();
    let choice = |name: &str, doc: &'static str| (Value::from(name).to_string(), doc);
    let all: Vec<_> = match meaning(site)? {
        Meaning::Script => {
            let events = lists(view).into_iter().flat_map(|list| script::events(list.1));
            let fitting = events.filter(|event| event.name().len() < site.field.bytes().len());
            fitting.filter_map(|event| Some(choice(&event.0.key()?, ""))).collect()
        }
        Meaning::Wait => owner(view, site.entry)?
            .1
            .0
            .named_items()
            .iter()
            .map(|it| choice(&it.name(), ""))
            .collect(),
        Meaning::Actor => {
            let placed = view
                .stage
                .files
                .iter()
                .flat_map(|file| file.1.entries())
                .filter_map(|it| it.2.actor());
            let known = schema.performers().map(|it| choice(&it.about.name, &it.about.doc));
            known.chain(placed.map(|actor| choice(&actor.name, ""))).collect()
        }
        Meaning::Action => {
            let list = site.entry.lists().find(|it| it.0.is_properties())?.1;
            let performer =
                schema.performer(&String::from_utf8_lossy(properties::owners(list)[0]))?;
            performer.about.actions.iter().map(|it| choice(&it.name, &it.doc)).collect()
        }
    };
    Some(all.into_iter().unique_by(|it| it.0.clone()).collect())
}
