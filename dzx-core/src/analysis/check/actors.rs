//! Whether the game can create an actor, and run an event.

use std::collections::{HashMap, HashSet};

use super::{
    engine::Run,
    file::File,
    general::{fields, text_of},
    links::NO_OTHER_FILE,
    select::Select,
};
use crate::{
    diagnostic::suggest,
    model::schema::{Magic, Record},
    util::bytes::until_nul,
};

/// Finding the nearest name is slow, so only so many names of a file get a hint.
const MOST_HINTS: usize = 20;

impl<'a> Run<'_, 'a> {
    pub(super) fn known_actors(&mut self, file: &File) {
        let (mut hints, mut known) = (HashMap::new(), file.actors.iter().peekable());
        for (place, chunk) in file.chunks() {
            let Some(field) = chunk.table().and_then(|table| table.record().actor_field()) else {
                continue;
            };
            for (index, entry) in chunk.entries().enumerate() {
                let is_known =
                    known.next_if(|actor| (actor.0, actor.1) == (place, index)).is_some();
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
                let help =
                    suggest::tail(&nearest.map(|nearest| format!("did you mean {nearest:?}?")));
                self.report(
                    file.at(place, index).field(field),
                    format!("the game has no actor {}{help}", field.spell(&name)),
                );
            }
        }
    }

    pub(super) fn usual_chunks(&mut self, file: &File) {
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
                    self.report(
                        file.at(place, index),
                        format!("the retail game places {} in {}", actor.name, usual.trim_end()),
                    );
                }
            }
        }
    }

    pub(super) fn listed(&mut self, file: &'a File, magic: &str) {
        let names_in = |files: &[&'a File]| {
            let lists = files.iter().flat_map(|&file| {
                file.chunks().map(move |(_, chunk)| (file.layer_of(chunk), chunk))
            });
            let lists = lists.filter(|list| list.1.base() == magic);
            let names = lists.flat_map(|(layer, list)| {
                list.entries().map(move |it| (layer, until_nul(it.bytes())))
            });
            names.collect::<HashSet<_>>()
        };
        let (own, mut all) = (names_in(&[file]), None);
        for spot in file.actors.iter().map(|actor| file.at(actor.0, actor.1)) {
            let Some((entry, field)) =
                spot.entry().and_then(|it| Some((it, it.record().actor_field()?)))
            else {
                continue;
            };
            let is_in = |names: &HashSet<_>| {
                [spot.layer(), None]
                    .iter()
                    .any(|&layer| names.contains(&(layer, text_of(entry, field))))
            };
            if is_in(&own) || is_in(all.get_or_insert_with(|| names_in(&self.stage.files))) {
                continue;
            }
            let among =
                if self.context.is_complete(self.stage) { "" } else { ", among the files at hand" };
            self.report(
                spot.field(field),
                format!("{}is in no {magic} that loads with it{among}", spot.actor()),
            );
        }
    }

    pub(super) fn needs_member(&mut self, file: &'a File, of: &Select, name: &str) {
        for (spot, _) in of.entries(file) {
            let Some(main) = self.stage.main_for(file) else {
                return self.skip(file, NO_OTHER_FILE);
            };
            let Some(archive) = &main.beside.archive else {
                return self
                    .skip(file, "the models of doors: the stage's archive is not in the source");
            };
            if !archive.members.iter().any(|member| member.eq_ignore_ascii_case(name)) {
                self.report(
                    spot,
                    format!("{}needs {name}, which is not in the stage's archive", spot.actor()),
                );
            }
        }
    }

    pub(super) fn scripted(&mut self, file: &File, of: &Select, name: &str) {
        for (spot, entry, field) in fields(file, of, name) {
            let Some(events) = &file.beside.events else {
                return self
                    .skip(file, "event names: there is no readable event list beside the layout");
            };
            if !events.contains(text_of(entry, field)) {
                self.report(
                    spot,
                    format!("the stage's event list has no event {}", entry.value(field)),
                );
            }
        }
    }
}
