//! The shapes of the game's files in `schemas/ocarina-of-time/tables/`.

use std::sync::LazyLock;

use dzx_schemas::definition::from_ron;
use serde::Deserialize;

use super::{Content, Pass};
use crate::Game;

/// An object's or an actor's number.
pub(super) type Id = u16;

/// On this list, this segment holds or is read as this.
pub(super) type Use = (Pass, u8, Content);

/// One build of the game.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Version {
    name: String,
    pub(super) built: String,
    pub(super) code_file: usize,
    pub(super) code_address: u32,
    pub(super) actors: Option<u32>,
    pub(super) objects: Option<u32>,
    pub(super) scenes: Option<u32>,
    /// Every Object Space is smaller by this.
    pub(super) less_space: u32,
    /// Where the scene's file ends in memory.
    pub(super) scene_end: Option<u32>,
    /// It halts when Object Space is exactly full.
    pub(super) debug: bool,
}

static VERSIONS: LazyLock<Vec<Version>> = LazyLock::new(|| {
    let text = dzx_schemas::text(Game::OcarinaOfTime, "tables/versions.ron");
    text.and_then(|text| from_ron(text).ok()).unwrap_or_default()
});

impl Version {
    /// Every build.
    pub fn all() -> &'static [Self] {
        &VERSIONS
    }

    /// The build with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        VERSIONS.iter().find(|version| version.name.eq_ignore_ascii_case(name))
    }

    /// Its name in the decompilation, such as `ntsc-1.0`.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Objects and their bytes.
type Sizes = Vec<(Id, u32)>;

/// A run of the entrance table: its first row, how many rows, and their scene and spawn.
pub(super) type Entrances = (u16, u8, u8, u8);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Objects {
    pub sizes: Sizes,
    pub versions: Vec<(Vec<String>, Sizes)>,
    pub get_item: Vec<Id>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Scenes {
    pub budget: Option<u32>,
    pub z64rom_budget: Option<u32>,
    pub budgets: Vec<Budget>,
    pub draw_configs: Vec<DrawConfig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Budget {
    pub scene: u8,
    pub bytes: u32,
    #[serde(default)]
    pub except_layer: Option<u8>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct DrawConfig {
    pub id: u8,
    pub scenes: Vec<u8>,
    pub sets: Vec<Use>,
}

/// The groups of actors, in the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum Category {
    Switch,
    Background,
    Player,
    Explosive,
    Npc,
    Enemy,
    Prop,
    ItemAction,
    Misc,
    Boss,
    Door,
    Chest,
}

/// What an actor's code does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Actor {
    pub id: Id,
    pub category: Category,
    pub object: Id,
    #[serde(default)]
    pub sets: Vec<Use>,
    /// What Link sets whenever he is drawn.
    #[serde(default)]
    pub always_sets: Vec<Use>,
    #[serde(default)]
    pub reads: Vec<Use>,
    #[serde(default)]
    pub spawns: Vec<Id>,
    #[serde(default)]
    pub may_need: Vec<Id>,
    /// It comes from a modder's table.
    #[serde(skip)]
    pub is_own: bool,
}

/// What an actor draws from one object. With no offsets, it is all of the object.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Draws {
    pub actor: Id,
    pub object: Id,
    #[serde(default)]
    pub opaque: Vec<u32>,
    #[serde(default)]
    pub translucent: Vec<u32>,
    #[serde(default)]
    pub either: Vec<u32>,
    #[serde(default)]
    pub skeletons: Vec<u32>,
    /// The offsets that differ in the Master Quest's copy of the object.
    #[serde(default)]
    pub master_quest: Vec<(u32, u32)>,
}
