//! The actors of an event, and the numbers that a file has for them.

use super::Script;
use crate::{
    analysis::{
        check::run::Run,
        event_refs::{KEEPS_RUNNING, PLACED, way_to},
    },
    diagnostic::{Severity, suggest},
    formats::events::{
        script::{self, Actor, FLAG_COUNT},
        stored::stored_actors,
    },
    model::layout::Entry,
};

/// The bytes of a name in a file, with the NUL that has to end it.
const NAME_SIZE: usize = 32;

fn at(actor: usize) -> Vec<(&'static str, usize)> {
    vec![("actors", actor)]
}

pub fn no_actions(run: &mut Run, script: Script) {
    for (place, _) in script.event.actors().enumerate().filter(|it| it.1.actions().len() == 0) {
        script.report(run, (at(place), None), "has no actions");
    }
}

pub fn long_names(run: &mut Run, script: Script, most_for_actor: usize) {
    let mut check = |items, entry: Entry, most: usize| {
        let key = entry.record().key();
        if let Some(len) = key.map(|key| entry.text(key).len()).filter(|&len| len > most) {
            script.report(
                run,
                (items, key),
                &format!("has a name of {len} bytes, and there is room for {most}"),
            );
        }
    };
    check(Vec::new(), script.event.0, NAME_SIZE - 1);
    for (place, actor) in script.event.actors().enumerate() {
        let acts = actor.performer_type() != KEEPS_RUNNING;
        check(at(place), actor.0, if acts { most_for_actor } else { NAME_SIZE - 1 });
        for (step, action) in actor.actions().enumerate() {
            check(way_to(place, step), action.0, NAME_SIZE - 1);
        }
    }
}

pub fn misnamed(run: &mut Run, script: Script, types: &[i32]) {
    let schema = run.file.layout.schema();
    for (place, actor) in script.event.actors().enumerate() {
        let (own, name) = (actor.performer_type(), String::from_utf8_lossy(actor.name()));
        let usual = schema.performer(&name).map(|it| it.about.usual_type);
        let field = actor.0.record().field("type");
        if types.contains(&own) && !(usual == Some(own) && actor.tag() == 0) {
            let Some(wanted) = schema.performers().find(|it| it.about.usual_type == own) else {
                continue;
            };
            let is_it =
                |other: Actor| other.name() == wanted.about.name.as_bytes() && other.tag() == 0;
            if !script.event.actors().any(is_it) {
                let words = format!(
                    "has the type of {0}, so it has to be called {0} and have tag 0",
                    wanted.about.name
                );
                script.report(run, (at(place), field), &words);
            }
        } else if let Some(usual) =
            usual.filter(|it| types.contains(it) && own != *it && own != KEEPS_RUNNING)
        {
            let usual =
                field.map(|field| field.value_of(usual.into()).to_string()).unwrap_or_default();
            let words = format!("is performed by the engine only if its `type` is {usual}");
            script.report(run, (at(place), field), &words).severity = Severity::Warning;
        }
    }
}

/// Only the player and the parts of the engine are suggested, since mods add actors of their own.
pub fn misspelt(run: &mut Run, script: Script) {
    let schema = run.file.layout.schema();
    for (place, actor) in script.event.actors().enumerate() {
        let name = String::from_utf8_lossy(actor.name());
        if actor.performer_type() != PLACED || schema.performer(&name).is_some() {
            continue;
        }
        let known = schema.performers().map(|it| &it.about);
        let known = known.filter(|it| it.usual_type != PLACED || it.prefix.is_some());
        let nearest = suggest::nearest(&name, known.map(|it| &it.name));
        if let Some(nearest) = nearest.filter(|_| schema.actor(&name).is_none()) {
            let words = format!("is no known actor; did you mean {nearest:?}?");
            script.report(run, (at(place), actor.0.record().key()), &words);
        }
    }
}

pub fn flag_range(run: &mut Run, scripts: &[Script]) {
    let words =
        |verb: &str, flag| format!("{verb} flag {flag}, and the game has 0 to {}", FLAG_COUNT - 1);
    let is_outside = |flag: &i32| !(0..FLAG_COUNT).contains(flag);
    for actor in stored_actors(&run.file.layout) {
        let [event, place] = actor.place;
        for (step, flag) in actor.flags.into_iter().enumerate().filter(|it| is_outside(&it.1)) {
            // Any edit that adds or removes something numbers all the flags afresh.
            scripts[event]
                .report(run, (way_to(place, step), None), &words("has", flag))
                .group_by("own");
        }
    }
    for script in scripts {
        let all = script.event.ends().chain(script.event.actions().flat_map(|it| it.waits()));
        if all.filter_map(script::raw_flag).any(|flag| is_outside(&flag)) {
            for wait in script.event.0.naming_items() {
                if let Some(flag) = script::raw_flag(&wait.name).filter(is_outside) {
                    script.report(run, (wait.items, None), &words("waits for", flag));
                }
            }
        }
    }
}

pub fn wrong_index(run: &mut Run, scripts: &[Script], types: &[i32]) {
    for stored in stored_actors(&run.file.layout).into_iter().filter(|it| it.has_wrong_index) {
        let (script, place) = (scripts[stored.place[0]], stored.place[1]);
        if script.event.actors().nth(place).is_some_and(|it| types.contains(&it.performer_type())) {
            script.report(run, (at(place), None), "gives another actor's index as its own");
        }
    }
}
