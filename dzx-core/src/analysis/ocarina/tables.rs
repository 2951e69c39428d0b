//! The shapes of the game's files in `schemas/ocarina-of-time/tables/`.

use serde::Deserialize;

use super::Content;
use crate::{Game, diagnostic::Diagnostics, model::schema::GameSchema};

/// An object's or an actor's number.
pub(crate) type Id = u16;

/// One of the two lists to which actors draw. All of the first runs before any of the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) enum Pass {
    Opaque,
    Translucent,
}

/// In this pass, this segment holds or is read as this.
pub(crate) type SegmentUse = (Pass, u8, Content);

/// Refuses a modder's own tables if they have mistakes.
pub(crate) fn check_own(schema: &GameSchema) -> Result<(), Diagnostics> {
    if schema.game() == Game::OcarinaOfTime && schema.has_own_tables() {
        schema.tables::<Objects>("objects")?;
        schema.tables::<Scenes>("scenes")?;
        schema.tables::<Vec<Actor>>("actors")?;
        schema.tables::<Vec<Draws>>("draws")?;
        schema.tables::<Vec<Entrances>>("entrances")?;
    }
    Ok(())
}

/// Objects and their bytes.
type Sizes = Vec<(Id, u32)>;

/// A run of the entrance table: its first row, how many rows, and their scene and spawn.
pub(crate) type Entrances = (u16, u8, u8, u8);

/// `objects.ron`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Objects {
    /// The version whose sizes these are.
    pub version: String,
    /// Objects and their bytes.
    pub sizes: Sizes,
    /// The sizes that differ in other versions.
    pub versions: Vec<(Vec<String>, Sizes)>,
    /// The objects that Link holds up.
    pub get_item: Vec<Id>,
}

/// `scenes.ron`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scenes {
    /// The bytes of Object Space.
    pub budget: Option<u32>,
    /// The same in a z64rom project.
    pub z64rom_budget: Option<u32>,
    /// The scenes that have another.
    pub budgets: Vec<Budget>,
    pub draw_configs: Vec<DrawConfig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budget {
    pub scene: u8,
    pub bytes: u32,
    pub except_layer: Option<u8>,
}

/// The segments that the game sets for some scenes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DrawConfig {
    pub id: u8,
    pub scenes: Vec<u8>,
    pub sets: Vec<SegmentUse>,
}

/// The groups of actors, in the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum ActorCategory {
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

/// What an actor's code does: a row of `actors.ron`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Actor {
    pub id: Id,
    pub category: ActorCategory,
    pub object: Id,
    /// Segments, each as its pass, its number, and `List`, `Matrices`, `Vertices`, `Texture` or `Other`.
    #[serde(default)]
    pub sets: Vec<SegmentUse>,
    /// What Link sets whenever he is drawn.
    #[serde(default)]
    pub always_sets: Vec<SegmentUse>,
    #[serde(default)]
    pub reads: Vec<SegmentUse>,
    /// The actors that it may make.
    #[serde(default)]
    pub spawns: Vec<Id>,
    /// Other objects that it may use.
    #[serde(default)]
    pub may_need: Vec<Id>,
    /// It comes from a modder's table.
    #[serde(skip)]
    pub is_own: bool,
}

/// What an actor draws from one object: a row of `draws.ron`. With no offsets, it is all of the object.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draws {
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
