//! What can go wrong with the objects that a room loads, and with drawing its actors.

use std::collections::HashSet;

use dzx_schemas::definition::Resource;

use super::{Checker, SceneCheck, Site};
use crate::analysis::ocarina::{
    Inheritance, Verdict,
    engine::ENGINE,
    hazards::Hazards,
    scene::{Part, Row},
    space::Play,
    tables::Id,
};

pub fn play<'a>(checker: &mut Checker<'a>, play: &Play<'a>, hazards: Option<&Hazards<'a>>) {
    let mut in_one_room = HashSet::new();
    pause_screen(checker, play);
    for (index, visits) in play.visits.iter().enumerate() {
        let room = play.room(index);
        let placed = play.scene.placed(room, play.layer);
        space(checker, play, index);
        for loaded in visits.iter().map(|own| play.loaded(own)) {
            placed.iter().for_each(|&row| actor(checker, play, index, row, &loaded));
            for (hazard, row) in bad_reads(checker, play, hazards, index, &placed, &loaded) {
                report_read(checker, play, index, &hazard, row, "");
                in_one_room.insert(hazard);
            }
        }
    }
    // While Link goes through a door, the actors of both rooms are drawn.
    for crossing in play.crossings.iter().filter(|_| hazards.is_some()) {
        let survivors = play.left_behind(crossing).into_iter().filter(|fate| fate.1);
        let mut rows = play.scene.placed(play.room(crossing.to), play.layer);
        rows.extend(survivors.map(|fate| fate.0));
        let [from, to] = [crossing.from, crossing.to].map(|it| play.room(it).room.unwrap_or(0));
        let found =
            bad_reads(checker, play, hazards, crossing.to, &rows, &play.loaded(&crossing.after));
        for (hazard, row) in found.into_iter().filter(|found| !in_one_room.contains(&found.0)) {
            let when = format!(", on the way from room {from} to {to}");
            report_read(checker, play, crossing.to, &hazard, row, &when);
        }
    }
}

fn pause_screen<'a>(checker: &mut Checker<'a>, play: &Play<'a>) {
    let (needed, budget, age) = (play.pause_screen(), play.budget(), play.age);
    let is_played = ENGINE.link_as(age).layers.contains(&play.layer) || play.layer == 0;
    if let Some(first) = play.scene.parts().next().filter(|_| needed > budget && is_played) {
        let message = format!(
            "as {age}, the pause screen takes {needed:#X} of {budget:#X} bytes: {:#X} too many",
            needed - budget
        );
        checker.report(&SceneCheck::PauseScreen, Site::file(first), &age.to_string(), message);
    }
}

fn space<'a>(checker: &mut Checker<'a>, play: &Play<'a>, index: usize) {
    let (room, assets) = (play.room(index), checker.assets);
    let at = Site::command(room, play.layer, &ENGINE.chunks.objects);
    // What a room only inherits is reported in the room that loads it.
    let loaded = play.loaded(&play.listed(index).unwrap_or_default());
    if loaded.len() > ENGINE.slots {
        let message = format!(
            "{} objects are loaded, {} of them in every room, and there are {} slots",
            loaded.len(),
            play.permanent.len(),
            ENGINE.slots
        );
        checker.report(&SceneCheck::ObjectSlots, at, "", message);
    }
    let (used, budget) = (loaded.iter().map(|&id| play.footprint(id)).sum::<u64>(), play.budget());
    if !play.has_room_for(used) {
        let usual_age =
            assets.options.age.is_some() || play.scene.is_usual(room, play.layer, play.age);
        let (age, layer) = (play.age, play.layer);
        let excess = if used > budget {
            format!("{:#X} too many", used - budget)
        } else {
            "a debug build needs one spare".into()
        };
        let message = format!(
            "as {age}, in layer {layer}, the objects take {used:#X} of {budget:#X} bytes: {excess}"
        );
        checker.report(&SceneCheck::ObjectBytes { usual_age }, at, &age.to_string(), message);
    }
    for &id in &loaded {
        let name = assets.object_name(id);
        if assets.lacks_object(id) {
            let message = format!("the ROM has no object {name}");
            checker.report(&SceneCheck::ObjectsExist, at, &name, message);
        } else if assets.size(id).is_none() {
            checker.skip(room, "Object Space: the sizes of some objects are unknown").insert(name);
        }
    }
}

/// These belong to no layout, so they are reported at the first.
pub fn held_objects<'a>(checker: &mut Checker<'a>, most: u32, first: &Part<'a>) {
    for &id in &checker.assets.get_item {
        if let Some((size, origin)) = checker.assets.size(id).filter(|size| size.0 > most) {
            let name = checker.assets.object_name(id);
            let message = format!(
                "{name} has {size:#X} bytes (size from: {origin}), and Link has room for {most:#X}"
            );
            checker.report(&SceneCheck::HeldObjects { most }, Site::file(first), &name, message);
        }
    }
}

fn actor<'a>(
    checker: &mut Checker<'a>,
    play: &Play<'a>,
    index: usize,
    row: Row<'a>,
    loaded: &[Id],
) {
    let (room, assets) = (play.room(index), checker.assets);
    let Some(id) = row.actor() else { return };
    let name = || assets.actor_name(id);
    if assets.lacks_actor(id) {
        let message = format!("the ROM has no actor {}", name());
        return checker.report(&SceneCheck::ActorsExist, row, "", message);
    }
    let Some(actor) = assets.actor(id) else {
        checker.skip(room, "the objects and segments of unknown actors").insert(name());
        return;
    };
    let object = actor.profile.object;
    let further = row.entry.needs().flat_map(|need| match &need.what {
        Resource::Objects(all) if actor.code.is_some_and(|code| !code.is_own) => &all[..],
        _ => &[],
    });
    for &object in [&object].into_iter().chain(further).filter(|it| !loaded.contains(it)) {
        // An actor that uses Link's own object is meant for one age.
        let is_by_design = ENGINE.is_links(object);
        let may_be_there = play.scene.main.is_none()
            && (ENGINE.second_keeps.contains(&object) || play.listed(index).is_none());
        if !is_by_design && !may_be_there {
            let number = room.room.map_or("the room".into(), |number| format!("room {number}"));
            let lack = format!("{}, which is not loaded in {number}", assets.object_name(object));
            let message = format!("{} needs {lack}", name());
            checker.report(&SceneCheck::ObjectsLoaded, row, &lack, message);
        }
    }
    let others = actor.code.map_or(&[][..], |code| &code.may_need);
    if object == ENGINE.keep && !others.is_empty() && !others.iter().any(|it| loaded.contains(it)) {
        checker
            .skip(room, "actors that may need a second object, which they pick as they start")
            .insert(name());
    }
}

/// The reads that can go wrong while the actors of `rows` are alive.
fn bad_reads<'a>(
    checker: &mut Checker<'a>,
    play: &Play<'a>,
    hazards: Option<&Hazards<'a>>,
    index: usize,
    rows: &[Row<'a>],
    loaded: &[Id],
) -> Vec<(Inheritance, Option<Row<'a>>)> {
    let Some(hazards) = hazards else { return Vec::new() };
    let (room, members) = (play.room(index), hazards.population(rows, loaded));
    for member in &members {
        if !member.is_described() {
            let name = checker.assets.actor_name(member.id);
            checker
                .skip(room, "the segments of custom actors, which tables/actors.ron can describe")
                .insert(name);
        } else if hazards.reading(member).is_partial {
            checker.skip(room, "the segments that most actors read: their object files are not here, and no ROM was given");
        }
    }
    let mut found = hazards.judge(play, room, &members, loaded);
    found.retain(|found| found.0.verdict != Verdict::Inherited);
    found
}

fn report_read<'a>(
    checker: &mut Checker<'a>,
    play: &Play<'a>,
    index: usize,
    hazard: &Inheritance,
    row: Option<Row<'a>>,
    when: &str,
) {
    let at = row.map_or(Site::file(play.room(index)), Site::from);
    let culprit = hazard.culprit.as_ref().map_or("", |culprit| &culprit.0);
    let detail = format!("{} {} {culprit}", hazard.reader, hazard.segment);
    let message = format!("as {}{when}, {hazard}", play.age);
    checker.report(&SceneCheck::Segments(hazard.verdict), at, &detail, message);
}
