//! The links between a stage's events, the entries that name them and the actors that play in them.

use foldhash::HashMap;
use itertools::Itertools;

use crate::{
    Kind,
    analysis::{
        event_refs::{self, KEEPS_RUNNING},
        references::EntryId,
    },
    diagnostic::printable,
    formats::events::script::{Actor, Event},
    model::layout::Entry,
    render::map::{marks::Mark, stage::MapStage, style::MarkKind},
};

/// Entries by a name, each with the words for it.
type ByName<'a> = HashMap<&'a [u8], Vec<(String, EntryId)>>;

#[derive(Default)]
pub(super) struct EventLinks<'a> {
    events: ByName<'a>,
    /// The events in which an actor has a part.
    parts: ByName<'a>,
    /// The first of each actor that has a part.
    placed: ByName<'a>,
    /// The entries that name an event.
    naming: ByName<'a>,
}

impl<'a> EventLinks<'a> {
    pub fn of(stage: &'a MapStage) -> Self {
        let mut links = Self::default();
        for (id, entry) in entries(stage, true) {
            let (event, name) = (Event(entry), words(Event(entry).name()));
            links.events.entry(event.name()).or_default().push((format!("Plays {name}"), id));
            for actor in cast(event) {
                links.parts.entry(actor).or_default().push((format!("Has a part in {name}"), id));
            }
        }
        if links.events.is_empty() {
            return links;
        }
        for (id, entry) in entries(stage, false) {
            if let Some(name) = entry.record().actor_field().map(|field| entry.text(field)) {
                if links.parts.contains_key(name) {
                    let link = || vec![(format!("Played by {}", words(name)), id)];
                    links.placed.entry(name).or_insert_with(link);
                }
            } else if let Some((_, name)) = event_refs::named_by(entry) {
                let chunk = stage.files[id.file].layout().chunks()[id.chunk].name();
                let text = format!("Used by {} {}", printable(chunk.trim_end()), id.index);
                links.naming.entry(name).or_default().push((text, id));
            }
        }
        links
    }

    pub fn of_mark(&self, stage: &MapStage, mark: &Mark) -> Vec<(String, EntryId)> {
        let (entry, file) = (mark.entry, &stage.files[mark.id.file]);
        let under = |all: &ByName, name: &[u8]| all.get(name).cloned().unwrap_or_default();
        if self.events.is_empty() || mark.kind == MarkKind::Spawn {
            Vec::new()
        } else if file.layout().kind() == Some(Kind::Events) {
            let actors = cast(Event(entry)).flat_map(|actor| under(&self.placed, actor));
            under(&self.naming, Event(entry).name()).into_iter().chain(actors).collect()
        } else if let Some(field) = entry.record().actor_field() {
            under(&self.parts, entry.text(field))
        } else {
            let events = event_refs::named_by(entry).map(|(_, name)| under(&self.events, name));
            // A room's own list comes first.
            let is_afar = |it: &(String, EntryId)| stage.files[it.1.file].room() != file.room();
            Vec::from_iter(events.into_iter().flatten().min_by_key(is_afar))
        }
    }
}

/// The events of a stage, or else its other entries. Spawn points are left out, though they are
/// called Link.
fn entries(stage: &MapStage, of_events: bool) -> impl Iterator<Item = (EntryId, Entry<'_>)> {
    let layouts = stage.files.iter().map(|file| file.layout()).enumerate();
    let layouts = layouts.filter(move |it| (it.1.kind() == Some(Kind::Events)) == of_events);
    let chunks = layouts.flat_map(|(file, layout)| {
        layout.chunks().iter().enumerate().map(move |(place, chunk)| (file, place, chunk))
    });
    let chunks = chunks
        .filter(|it| stage.table.family_kind(stage.schema, it.2.base()) != Some(MarkKind::Spawn));
    chunks.flat_map(|(file, chunk, own)| {
        own.entries().enumerate().map(move |(index, it)| (EntryId { file, chunk, index }, it))
    })
}

fn cast(event: Event<'_>) -> impl Iterator<Item = &[u8]> {
    let acts = |actor: &Actor| actor.performer_type() != KEEPS_RUNNING;
    event.actors().filter(acts).map(event_refs::placed_name).unique()
}

fn words(name: &[u8]) -> String {
    printable(&encoding_rs::SHIFT_JIS.decode_without_bom_handling(name).0).into_owned()
}
