//! `tables/map.ron`: how a game's entries are drawn, beyond what roles and categories say.

use serde::Deserialize;

use super::style::MarkKind;
use crate::{
    diagnostic::Diagnostics,
    formats::j3d::Lighting,
    model::{
        layout::Entry,
        schema::{Category, GameSchema, Magic},
    },
};

/// The whole file. Kinds that it does not give come from roles and the categories of classes.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MapTable {
    /// Chunks whose every entry is of one kind, such as `Door`, `Trigger` or `Plant`.
    chunks: Vec<ChunkRow>,
    /// The first row that fits counts.
    areas: Vec<AreaRow>,
    /// A dungeon's floors.
    pub storeys: Option<StoreyRule>,
    pub outline: Option<VectorMapNames>,
    /// The fields of a curve's point that hold the handles before and after it.
    pub handles: Option<(String, String)>,
    pub models: Option<ModelRule>,
}

/// The J3D models of a room.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelRule {
    /// For each model, its names in lower case. The first that the archive has is drawn.
    pub files: Vec<Vec<String>>,
    /// The entry of the stage file that names the room.
    pub placement: Transform,
    pub lighting: Lighting,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ChunkRow {
    magics: Vec<String>,
    kind: MarkKind,
}

/// The ground that a trigger covers.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AreaRow {
    /// With none, the row fits every trigger.
    #[serde(default)]
    classes: Vec<String>,
    pub shape: AreaShape,
    /// World units from the middle to the edge, for each unit of `scale`.
    pub reach: f32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) enum AreaShape {
    Circle,
    Oval,
    Box,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum StoreyRule {
    /// Each entry of the chunk gives the height at which a storey begins.
    Listed { chunk: String, bottom: String, name: String },
    /// Every storey is as high as a field of the stage file says.
    Spaced { chunk: String, gap: String },
}

/// The names of the lists and fields of a vector map.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VectorMapNames {
    pub chunk: String,
    pub vertices: String,
    pub floors: String,
    pub floor: String,
    pub groups: String,
    pub lines: String,
    pub strips: String,
    pub corners: String,
    pub placement: Option<Transform>,
}

/// Where a file says how something is turned and moved: a model, or the world onto a vector map.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Transform {
    pub chunk: String,
    pub offset: String,
    pub yaw: String,
}

impl MapTable {
    /// A modder's rows come before the built-in ones.
    pub fn load(schema: &GameSchema) -> Result<Self, Diagnostics> {
        let over = |old: Self, new: Self| Self {
            chunks: new.chunks.into_iter().chain(old.chunks).collect(),
            areas: new.areas.into_iter().chain(old.areas).collect(),
            storeys: new.storeys.or(old.storeys),
            outline: new.outline.or(old.outline),
            handles: new.handles.or(old.handles),
            models: new.models.or(old.models),
        };
        Ok(schema.tables("map")?.into_iter().fold(Self::default(), over))
    }

    /// The kind of every entry of a family of chunks, if the family decides it.
    pub fn family_kind(&self, schema: &GameSchema, base: Magic) -> Option<MarkKind> {
        let among = |magics: &[String]| magics.iter().any(|magic| base == **magic);
        let holds = |role| schema.role(role).is_some_and(|role| among(role.target.chunks()));
        let by_role = [("spawn", MarkKind::Spawn), ("exit", MarkKind::Exit)];
        let by_row = self.chunks.iter().find(|row| among(&row.magics)).map(|row| row.kind);
        by_row.or_else(|| by_role.into_iter().find(|it| holds(it.0)).map(|it| it.1))
    }

    pub fn area(&self, entry: Entry) -> Option<&AreaRow> {
        let class = entry.class().map(|class| &class.name);
        let fits = |row: &&AreaRow| {
            row.classes.is_empty() || class.is_some_and(|class| row.classes.contains(class))
        };
        self.areas.iter().find(fits)
    }
}

impl From<Category> for MarkKind {
    fn from(category: Category) -> Self {
        match category {
            Category::Object => Self::Object,
            Category::Player => Self::Spawn,
            Category::Enemy => Self::Enemy,
            Category::Character => Self::Character,
            Category::Chest => Self::Chest,
            Category::Pickup => Self::Pickup,
            Category::Door => Self::Door,
            Category::Plant => Self::Plant,
            Category::Trigger => Self::Trigger,
        }
    }
}
