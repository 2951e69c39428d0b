//! The numbers of a list that is not in Nintendo's arrangement, for the checks.

use super::{
    decode, encode, notes, script,
    tables::{EventFile, Section, Span, action, actor},
};
use crate::Layout;

/// The numbers that a list's file has for an actor and that its script does not show.
pub(crate) struct StoredActor {
    /// The index of its event, and its own there.
    pub place: [usize; 2],
    /// The index that it gives as its own is another's.
    pub has_wrong_index: bool,
    /// The flag of each action.
    pub flags: Vec<i32>,
}

/// Those numbers, unless they are Nintendo's and so cannot be wrong.
pub(crate) fn stored_actors(layout: &Layout) -> Vec<StoredActor> {
    let stored = || {
        let bytes = notes::follow(layout, &encode::usual(layout).ok()?)?;
        let file = EventFile::new(&bytes).ok()?;
        let (_, order) = decode::decode(&file, layout.schema()).ok()?;
        let mut actors = order.places[Section::Actors as usize].iter();
        let mut actions = order.places[Section::Actions as usize].iter();
        let mut all = Vec::new();
        for (event, script) in script::events(layout).enumerate() {
            for (place, performer) in script.actors().enumerate() {
                let index = actors.next()?.start;
                let own = file.row(Section::Actors, index).ok()?.word(actor::INDEX);
                let flag = |action: &Span| {
                    Some(file.row(Section::Actions, action.start).ok()?.word(action::FLAG))
                };
                let flags = actions
                    .by_ref()
                    .take(performer.actions().len())
                    .map(flag)
                    .collect::<Option<_>>()?;
                all.push(StoredActor {
                    place: [event, place],
                    has_wrong_index: own != index,
                    flags,
                });
            }
        }
        Some(all)
    };
    layout.notes.events.shape.and_then(|_| stored()).unwrap_or_default()
}
