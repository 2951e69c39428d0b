//! Whether the game can create an actor, and run an event.

use std::collections::HashMap;

use super::{file::Spot, run::Run, values::text_of};
use crate::{
    Kind,
    diagnostic::{suggest, words::join},
    model::{
        layout::Chunk,
        schema::{Field, Magic, Record},
    },
};

/// Finding the nearest name is slow, so only so many names of a file get a hint.
const MOST_HINTS: usize = 20;

pub fn known_actors(run: &mut Run) {
    let file = run.file;
    let (mut hints, mut known) = (HashMap::new(), file.actors.iter().peekable());
    for (table, chunk) in file.chunks().filter(|_| !file.is(Kind::Map)) {
        let Some(field) = chunk.table().and_then(|it| it.record().actor_field()) else { continue };
        for (index, entry) in chunk.entries().enumerate() {
            let is_known =
                known.next_if(|it| Some(it.0) == table.chunk_index && it.1 == index).is_some();
            // A blank name is how tools remove an actor.
            if is_known || !field.is_whole_number() && text_of(entry, field).is_empty() {
                continue;
            }
            let name = entry.value(field);
            if let Some(name) = name.as_str().filter(|_| hints.len() < MOST_HINTS) {
                let nearest = || file.layout.schema().nearest_actor(name);
                hints.entry(name.to_owned()).or_insert_with(nearest);
            }
            let nearest = name.as_str().and_then(|name| *hints.get(name)?);
            let help = suggest::tail(&nearest.map(|nearest| format!("did you mean {nearest:?}?")));
            let message = format!("the game has no actor {}{help}", field.spell(&name));
            run.report(table.at(index).field(field), message).group = Some(name.to_string());
        }
    }
}

pub fn usual_chunks(run: &mut Run) {
    let (schema, kind) = (run.file.layout.schema(), run.file.layout.kind());
    let record =
        |magic: &String| schema.chunk(Magic::new(magic)?, kind)?.0.records().first().copied();
    let is_scaled = |record: &Record| record.field("scale").is_some();
    let places_actors = |chunk: &Chunk| chunk.table().is_some_and(|it| it.record().places_actors());
    let tables = run.file.chunks().filter(|(_, chunk)| places_actors(chunk));
    for (spot, entry) in tables.flat_map(|(table, _)| table.entries()) {
        let Some((actor, chunk)) = entry.actor().zip(spot.chunk()) else { continue };
        let differs = |magic: &String| {
            chunk.base() != **magic
                && record(magic).is_some_and(|usual| is_scaled(usual) != is_scaled(entry.record()))
        };
        if let Some(usual) = actor.placed_in.first().filter(|_| actor.placed_in.iter().all(differs))
        {
            let message = format!("the retail game places {} in {}", actor.name, usual.trim_end());
            run.report(spot, message);
        }
    }
}

/// Checks each actor for the settings with which its class cannot work.
pub fn settings(run: &mut Run) {
    for (spot, entry) in run.file.actors(|class| !class.faults.is_empty()) {
        let faults = entry.class().into_iter().flat_map(|class| &class.faults);
        for fault in faults.filter(|fault| entry.meets(&fault.when, &fault.actors)) {
            let fields: Vec<_> = fault.when.iter().filter_map(|it| entry.find(&it.field)).collect();
            let state =
                |it: &'static Field| format!("{} {}", it.name(), it.spell(&entry.value(it)));
            let settings = join(fields.iter().copied().map(state), " and ");
            let message = format!("{}has {settings}", spot.actor());
            let spot = Spot { field: fields.last().copied(), ..spot };
            run.report(spot, &message).group_by(&message).explain(&fault.doc, fault.fatal);
        }
    }
}
