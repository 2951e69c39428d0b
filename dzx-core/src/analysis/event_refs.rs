//! What events lead to and what leads to them: exits, placed actors, and the entries that name them.

use crate::{
    Layout,
    analysis::references::ExitTarget,
    formats::events::script::{self, Actor, Event},
    model::{layout::Entry, schema::Field},
};

/// The role of a field that holds the name of an event.
pub(crate) const ROLE: &str = "script";
/// The `type` of an actor that the engine looks for among those that are placed.
pub(crate) const PLACED: i32 = 0;
/// The `type` of an actor that only names who goes on moving. Nothing performs its actions.
pub(crate) const KEEPS_RUNNING: i32 = 1;

/// An action that leaves for another place.
pub(crate) struct EventExit {
    /// The index of its event.
    pub index: usize,
    /// The way down to its properties.
    pub items: Vec<(&'static str, usize)>,
    pub target: ExitTarget,
}

/// The way from an event down to an action of an actor.
pub(crate) fn way_to(actor: usize, action: usize) -> Vec<(&'static str, usize)> {
    vec![("actors", actor), ("actions", action)]
}

/// The same, and on to the action's properties.
pub(crate) fn way_to_properties(actor: usize, action: usize) -> Vec<(&'static str, usize)> {
    [way_to(actor, action), vec![("properties", 0)]].concat()
}

/// The exits of an event list.
pub(crate) fn exits(layout: &Layout) -> Vec<EventExit> {
    let mut exits = Vec::new();
    for (index, event) in script::events(layout).enumerate() {
        for (place, actor) in event.actors().enumerate() {
            for (step, action) in actor.actions().enumerate() {
                let target = action.0.properties().and_then(ExitTarget::of);
                let items = || way_to_properties(place, step);
                exits.extend(target.map(|target| EventExit { index, items: items(), target }));
            }
        }
    }
    exits
}

/// The field by which an entry of a layout names an event, and that name.
pub(crate) fn named_by(entry: Entry<'_>) -> Option<(&'static Field, &[u8])> {
    let has_role = |field: &&Field| field.refers().iter().any(|it| it.role.name == ROLE);
    let field = entry.fields().find(has_role).filter(|_| entry.record().key().is_none())?;
    Some((field, entry.text(field)))
}

/// The first event of this name in a list, which is the one that plays, with its index.
pub(crate) fn find<'a>(list: &'a Layout, name: &[u8]) -> Option<(usize, Event<'a>)> {
    script::events(list).enumerate().find(|(_, event)| event.name() == name)
}

/// Whether `placed` is one whom an actor of an event can mean.
pub(crate) fn is_played_by(actor: Actor, placed: Entry) -> bool {
    placed.record().actor_field().is_some_and(|field| placed.text(field) == placed_name(actor))
}

/// The name of the placed actor whom an actor of an event means. `Name:3` is one instance of `Name`.
pub(crate) fn placed_name(actor: Actor<'_>) -> &[u8] {
    actor.name().split(|&byte| byte == b':').next().unwrap_or_default()
}

/// The properties of each action of `entry`, if that is an event.
pub(crate) fn properties(entry: Entry<'_>) -> impl Iterator<Item = Entry<'_>> {
    let event = entry.record().key().filter(|key| key.name() == "event").map(|_| Event(entry));
    event.into_iter().flat_map(Event::actions).filter_map(|action| action.0.properties())
}
