//! The engine's constants. `tables/engine.ron` says what each is.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{Age, tables::Id};
use crate::Game;

pub(crate) static ENGINE: LazyLock<EngineConstants> =
    LazyLock::new(|| dzx_schemas::table(Game::OcarinaOfTime, "engine").unwrap_or_default());

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EngineConstants {
    pub slots: usize,
    pub align: u32,
    pub keep: Id,
    pub second_keeps: Vec<Id>,
    pub link: Id,
    child: LinkAtAge,
    adult: LinkAtAge,
    pub own_segments: Vec<u8>,
    pub free_segments: Vec<u8>,
    pub sky_segments: Vec<u8>,
    pub transition_id: Id,
    pub transition_off: Id,
    pub pause: PauseScreen,
    pub chunks: CommandNames,
    pub sky: Setting,
    pub no_sky: Setting,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PauseScreen {
    pub portrait: u64,
    pub fixed: Vec<u64>,
    pub world_map: u64,
    pub dungeon_map: u64,
    pub dungeons: Vec<u8>,
    pub pal_extra: u64,
    pub pal_versions: Vec<String>,
}

/// A command that has one entry, and a field of that.
pub(crate) type Setting = (String, String);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LinkAtAge {
    pub object: Id,
    pub layers: Vec<u8>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandNames {
    pub players: String,
    pub keep: String,
    pub spawns: String,
    pub transitions: String,
    pub objects: String,
    pub actors: String,
    pub animations: String,
}

impl EngineConstants {
    pub fn link_as(&self, age: Age) -> &LinkAtAge {
        if age == Age::Child { &self.child } else { &self.adult }
    }

    /// Whether it is Link's object at either age.
    pub fn is_links(&self, object: Id) -> bool {
        [self.child.object, self.adult.object].contains(&object)
    }

    /// Whether the layer belongs to a cutscene, and so to no one age.
    pub fn is_cutscene(&self, layer: u8) -> bool {
        !self.child.layers.contains(&layer) && !self.adult.layers.contains(&layer)
    }
}
