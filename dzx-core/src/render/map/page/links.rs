//! The entries that an entry points at, and the spawn beyond an exit.

use std::{collections::HashMap, sync::OnceLock};

use crate::{
    analysis::{
        event_refs, ocarina,
        references::{EntryId, ExitTarget, Resolution, Resolver},
    },
    model::{
        layout::{Chunk, Entry},
        schema::GameSchema,
    },
    project::{Project, leading_id},
    render::map::marks::seen_from,
};

/// Where a link goes.
pub(in crate::render::map) enum Lead {
    /// Within the stage.
    Here(Resolution),
    Beyond(Arrival),
}

/// A spawn, as an exit names it.
pub(in crate::render::map) struct Arrival {
    /// The retail name, where the exit gives a number.
    stage: String,
    scene: Option<u8>,
    pub room: Option<u8>,
    spawn: i64,
}

/// The scene and spawn of each of Ocarina of Time's entrances, once one is asked for.
#[derive(Default)]
pub(in crate::render::map) struct Entrances(OnceLock<HashMap<u32, (u8, u8)>>);

impl Entrances {
    fn follow(&self, project: &Project, exit: Entry) -> Option<(u8, u8)> {
        let byte = |field| exit.number_named(field)?.try_into().ok();
        let Some(entrance) = exit.referral("entrance") else {
            return byte("dest_scene").zip(byte("dest_spawn"));
        };
        // A mistake in a modder's own table is reported with the findings.
        let read =
            || ocarina::assets::Assets::new(project, &ocarina::Options::default())?.entrances();
        let rows = self.0.get_or_init(|| read().unwrap_or_default());
        rows.get(&entrance.number.try_into().ok()?).copied()
    }

    /// The words for an exit's link, and the spawn that it names.
    fn arrival(&self, project: &Project, exit: Entry) -> Option<(String, Lead)> {
        let (words, arrival) = match ExitTarget::of(exit) {
            Some(to) => {
                let room = to.room.and_then(|room| room.number.try_into().ok());
                let spawn = to.spawn.number;
                (seen_from(&to, None), Arrival { stage: to.stage, scene: None, room, spawn })
            }
            None => {
                let (scene, spawn) = self.follow(project, exit)?;
                let mut stages = exit.record().schema().stages().iter();
                let retail = stages.find(|it| it.save_slot == Some(scene));
                let title = retail.map_or(format!("scene {scene:#04X}"), |it| it.title.clone());
                let stage = retail.map(|it| it.name.clone()).unwrap_or_default();
                let arrival =
                    Arrival { stage, scene: Some(scene), room: None, spawn: spawn.into() };
                (format!("{title}, spawn {spawn}"), arrival)
            }
        };
        Some((format!("Follow to {words}"), Lead::Beyond(arrival)))
    }

    /// The links of an entry of `chunk` in the resolver's `file`, each with its words.
    pub fn links(
        &self,
        project: &Project,
        resolver: &Resolver,
        (file, chunk, entry): (usize, &Chunk, Entry),
    ) -> Vec<(String, Lead)> {
        let exits = [entry].into_iter().chain(event_refs::properties(entry));
        let mut links = Vec::from_iter(exits.filter_map(|exit| self.arrival(project, exit)));
        for referral in entry.references() {
            let resolution = resolver.resolve(file, chunk, entry, referral);
            if resolution != Resolution::Outside {
                let (field, role) = (referral.field.name(), &referral.role().name);
                links
                    .push((format!("{field}: {role} {}", referral.number), Lead::Here(resolution)));
                let target = found(resolution).and_then(|id| resolver.entry(id));
                links.extend(target.and_then(|target| self.arrival(project, target)));
            }
        }
        links
    }
}

impl Arrival {
    /// Whether it is in the stage that has this name.
    pub fn is_in(&self, stage: &str) -> bool {
        stage.eq_ignore_ascii_case(&self.stage)
            || self.scene.is_some_and(|scene| leading_id(stage) == Some(scene.into()))
    }

    /// The spawn, among the files of that stage.
    pub fn resolve(&self, schema: &'static GameSchema, stage: &Resolver) -> Resolution {
        if let Some(role) = schema.role("spawn") {
            let room = self.room.and_then(|room| stage.room_file(room));
            return stage.look_up(role, self.spawn, room, None);
        }
        // A scene lists its spawns, and each of those names a place where Link starts.
        let Some(file) = stage.stage_file() else { return Resolution::Unknown };
        let mut starts =
            stage.links(file).into_iter().filter(|it| it.referral.role().name == "player");
        let start = starts.find(|link| link.from.index as i64 == self.spawn);
        start.map_or(Resolution::Missing { file, chunk: None }, |link| link.to)
    }
}

pub(in crate::render::map) fn found(resolution: Resolution) -> Option<EntryId> {
    if let Resolution::Found(id) = resolution { Some(id) } else { None }
}
