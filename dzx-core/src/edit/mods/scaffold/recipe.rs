//! What each game's `tables/new.ron` says that a stage and a room are made of.

use serde::Deserialize;

use crate::{
    Game, Kind, Layout, Schemas,
    analysis::flags::save_slot,
    diagnostic::{Cause, Error},
    formats::text,
    project::{Project, Room, Selection},
};

/// Paths are from the stage's folder, with `{stage}`, `{room}` and `{room:02}` in them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recipe {
    /// The folder of all stages.
    pub folder: String,
    longest_name: usize,
    /// The number after the highest that a room can have.
    pub rooms: u8,
    /// The save slots that the retail game does not need.
    spare_slots: Vec<u8>,
    /// The files of a stage and of a room, each with the kind of its template.
    pub stage: Vec<(String, Kind)>,
    pub room: Vec<(String, Kind)>,
    pub borrowed: Vec<Borrowed>,
    /// What a clone of a room copies. The first is its archive.
    pub room_parts: Vec<String>,
    /// What a clone of a stage copies besides its folder, by the path on the disc.
    #[serde(default)]
    pub beside_stage: Vec<String>,
    /// The chunk of the stage file that lists, for each room, the rooms to load.
    pub room_lists: String,
    /// The chunks of the stage file whose entries each name the room that they are for.
    pub room_entries: Vec<String>,
    #[serde(skip)]
    source: Option<(Game, Schemas)>,
}

/// What a new stage takes from a retail one when the project is built.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Borrowed {
    pub path: String,
    /// The stages to take it from, best first. Any other will do if the game lacks these.
    pub stages: Vec<String>,
    /// What it is.
    pub doc: String,
}

pub(super) struct Template {
    pub text: &'static str,
    pub layout: Layout,
}

impl Recipe {
    pub fn of(project: &Project) -> Result<Self, Error> {
        let refuse = |why: String| project.error(Cause::refused(why));
        let no_project =
            || refuse("it is no project, which is where new stages and rooms are made".into());
        let game = project.manifest().ok_or_else(no_project)?.game;
        let recipe = dzx_schemas::table(game, "new").ok_or_else(|| {
            refuse(format!("dzx does not know all that {game} needs to load a new stage or room"))
        })?;
        Ok(Self { source: Some((game, project.options().schemas)), ..recipe })
    }

    pub fn check_name(&self, name: &str) -> Result<(), String> {
        let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let longest = self.longest_name;
        if !is_plain || !(1..=longest).contains(&name.len()) {
            Err(format!(
                "a stage's name is up to {longest} letters, digits and `_`, which {name:?} is not"
            ))
        } else if crate::files::paths::portable(name) != name
            || self.folder.ends_with(&format!("/{name}"))
        {
            Err(format!("a stage's folder cannot be called {name}; choose another name"))
        } else {
            Ok(())
        }
    }

    pub fn template(&self, kind: Kind) -> Result<Template, Error> {
        let found = self.source.and_then(|(game, schemas)| {
            let text = text::template_text(game, kind)?;
            Some(Template { text, layout: text::template(schemas, game, kind)? })
        });
        Ok(found
            .ok_or_else(|| Cause::refused(format!("the schemas have no template of a {kind}")))?)
    }

    /// Whether a stage file has a save slot that no stage of the retail game uses in play.
    pub fn has_spare_slot(&self, stage: &Layout) -> bool {
        self.spare_slots.iter().any(|&slot| save_slot(stage) == Some(slot.into()))
    }

    /// A save slot for a new stage, and a stage of the project that has it too if none is unused.
    pub fn spare_slot(&self, project: &Project) -> (u8, Option<String>) {
        let stage_files = Selection { room: Some(Room::None), ..Selection::default() };
        let own = project.without_baseline().narrow(&stage_files).load().documents;
        let user = |slot: u8| {
            let has_it = own.iter().find(|it| save_slot(&it.layout) == Some(slot.into()));
            Some(has_it?.location.stage()?.to_owned())
        };
        let slots = self.spare_slots.iter().map(|&slot| (slot, user(slot)));
        slots.min_by_key(|slot| slot.1.is_some()).unwrap_or_default()
    }
}

pub(super) fn fill(pattern: &str, stage: &str, room: u8) -> String {
    let path = pattern.replace("{room:02}", &format!("{room:02}"));
    path.replace("{room}", &room.to_string()).replace("{stage}", stage)
}
