//! Whether the game can create an actor, and run an event.

use std::collections::HashMap;

use super::{
    file::{File, Spot},
    run::Run,
    select::Select,
    values::{fields, text_of},
};
use crate::{
    Kind,
    diagnostic::{Severity, suggest},
    model::schema::{Field, Magic, Record},
};

/// Finding the nearest name is slow, so only so many names of a file get a hint.
const MOST_HINTS: usize = 20;

pub fn known_actors(run: &mut Run, file: &File) {
    if file.is(Kind::Map) {
        return;
    }
    let (mut hints, mut known) = (HashMap::new(), file.actors.iter().peekable());
    for (place, chunk) in file.chunks() {
        let Some(field) = chunk.table().and_then(|table| table.record().actor_field()) else {
            continue;
        };
        for (index, entry) in chunk.entries().enumerate() {
            let is_known = known.next_if(|actor| (actor.0, actor.1) == (place, index)).is_some();
            // A blank name is how tools remove an actor.
            if is_known || !field.is_whole_number() && text_of(entry, field).is_empty() {
                continue;
            }
            let name = entry.value(field);
            if let Some(name) = name.as_str().filter(|_| hints.len() < MOST_HINTS) {
                hints
                    .entry(name.to_owned())
                    .or_insert_with(|| file.layout.schema().nearest_actor(name));
            }
            let nearest = name.as_str().and_then(|name| *hints.get(name)?);
            let help = suggest::tail(&nearest.map(|nearest| format!("did you mean {nearest:?}?")));
            run.report(
                file.at(place, index).field(field),
                format!("the game has no actor {}{help}", field.spell(&name)),
            )
            .group = Some(name.to_string());
        }
    }
}

pub fn usual_chunks(run: &mut Run, file: &File) {
    let (schema, kind) = (file.layout.schema(), file.layout.kind());
    let record =
        |magic: &String| schema.chunk(Magic::new(magic)?, kind)?.0.records().first().copied();
    let is_scaled = |record: &Record| record.field("scale").is_some();
    for (place, chunk) in file
        .chunks()
        .filter(|(_, chunk)| chunk.table().is_some_and(|it| it.record().places_actors()))
    {
        for (index, entry) in chunk.entries().enumerate() {
            let Some(actor) = entry
                .actor()
                .filter(|actor| !actor.placed_in.iter().any(|magic| chunk.base() == **magic))
            else {
                continue;
            };
            let differs = |magic| {
                record(magic).is_some_and(|usual| is_scaled(usual) != is_scaled(entry.record()))
            };
            if let Some(usual) =
                actor.placed_in.first().filter(|_| actor.placed_in.iter().all(differs))
            {
                run.report(
                    file.at(place, index),
                    format!("the retail game places {} in {}", actor.name, usual.trim_end()),
                );
            }
        }
    }
}

/// Checks each actor for the settings with which its class cannot work.
pub fn settings(run: &mut Run, file: &File) {
    for &(place, index, class) in file.actors.iter().filter(|actor| !actor.2.faults.is_empty()) {
        let spot = file.at(place, index);
        let Some(entry) = spot.entry() else { continue };
        for fault in class.faults.iter().filter(|fault| entry.meets(&fault.when, &fault.actors)) {
            let fields: Vec<_> = fault.when.iter().filter_map(|it| entry.find(&it.field)).collect();
            let state =
                |it: &&'static _| format!("{} {}", Field::name(it), it.spell(&entry.value(it)));
            let settings = fields.iter().map(state).collect::<Vec<_>>().join(" and ");
            let spot = Spot { field: fields.last().copied(), ..spot };
            let finding = run.report(spot, format!("{}has {settings}", spot.actor()));
            finding.group_by(finding.message.clone());
            finding.explain(&fault.doc);
            if !fault.fatal {
                finding.severity = Severity::Warning;
            }
        }
    }
}

pub fn scripted(run: &mut Run, file: &File, of: &Select, name: &str) {
    for (spot, entry, field) in fields(file, of, name) {
        let Some(events) = &file.siblings.events else {
            return run
                .skip(file, "event names: there is no readable event list beside the layout");
        };
        if !events.contains(text_of(entry, field)) {
            run.report(spot, format!("the stage's event list has no event {}", entry.value(field)));
        }
    }
}
