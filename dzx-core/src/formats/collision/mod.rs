//! The collision of a room (`room.dzb`) or a scene: its triangles, the floor under a point, and the
//! entries of the layout that its surfaces name. dzx reads collision and never writes it.
//!
//! ```no_run
//! use dzx_core::{Game, Schemas, collision::Collision};
//!
//! let schema = Schemas::builtin().game(Game::WindWaker);
//! let collision = Collision::from_dzb(schema, &std::fs::read("room.dzb")?)?;
//! let height = collision.floor_under([0.0, 500.0, 0.0]).map(|(height, _)| height);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dzb;
mod scene;
mod table;

use std::{collections::BTreeMap, fmt};

use super::{Member, MemberKind, Outgoing, ReadOptions};
use crate::{Layout, diagnostic::Cause, formats::binary, model::schema::GameSchema};
use table::{CollisionTable, TerrainRule, Word};
pub(crate) use table::{Terrain, check_table};

/// How far above its feet an actor starts to look for the floor.
pub const STEP_HEIGHT: f32 = 60.0;
/// The least upward part of the normal of a triangle that can be stood on.
const LEAST_FLOOR_NORMAL: f32 = 0.014;
/// The game drops a triangle whose edges have a shorter cross product.
const LEAST_AREA: f32 = 0.02;

/// The triangles of one room or scene, in world space.
#[derive(Clone, Debug)]
pub struct Collision {
    table: &'static CollisionTable,
    mesh: dzb::Mesh,
}

/// One triangle of a [`Collision`].
#[derive(Clone, Copy, Debug)]
pub struct Triangle<'a> {
    collision: &'a Collision,
    face: &'a dzb::Face,
}

/// An entry of a layout that some triangles refer to.
pub(crate) struct Use {
    /// The role of the entry: `exit`, `camera`, `path`, `spawn`, `environment` or `room_list`.
    pub role: &'static str,
    /// The field of the surface that refers to it, such as `room_camera`.
    pub field: &'static str,
    /// The entry's index, or for a spawn its id.
    pub number: i64,
    /// The room whose file holds the entry, or `None` for the stage file. It is the room that the
    /// triangles' groups give, which is normally that of the archive.
    pub room: Option<u16>,
    /// The centroid of the first of the triangles.
    pub position: [f32; 3],
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.position;
        write!(f, "the collision at ({x:.0}, {y:.0}, {z:.0}) has {} {}", self.field, self.number)
    }
}

impl Collision {
    /// Reads a `room.dzb`.
    ///
    /// # Errors
    /// The game has no `tables/collision.ron`, or a modder's own has a mistake. The file is cut
    /// short, or one of its entries refers to another that does not exist.
    pub fn from_dzb(schema: &'static GameSchema, bytes: &[u8]) -> Result<Self, Cause> {
        let unsupported = || damaged(format!("dzx cannot read the collision of {}", schema.game()));
        let table = CollisionTable::of(schema)?.ok_or_else(unsupported)?;
        Ok(Self { table, mesh: dzb::read(bytes)? })
    }

    /// Reads the collision within a scene of Ocarina of Time, if `layout` is one that has any.
    ///
    /// # Errors
    /// It is damaged, or a modder's own `tables/collision.ron` has a mistake.
    pub fn from_scene(layout: &Layout) -> Result<Option<Self>, Cause> {
        let read = |table: &'static CollisionTable| {
            let header = table.header.as_ref()?;
            let entry = layout.chunk(&header.chunk)?.entries().next()?;
            let address = entry.number_named(&header.address)?;
            let mesh = scene::read(&binary::write(layout).ok()?, address as u32);
            Some(mesh.map(|mesh| Self { table, mesh }))
        };
        CollisionTable::of(layout.schema())?.and_then(read).transpose()
    }

    /// The position of every vertex.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.mesh.vertices
    }

    /// Every triangle.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle<'_>> {
        self.mesh.faces.iter().map(|face| Triangle { collision: self, face })
    }

    /// Each run of triangles that differ only in their corners, and the first of it.
    pub(crate) fn runs(
        &self,
    ) -> impl Iterator<Item = (Triangle<'_>, impl Iterator<Item = Triangle<'_>>)> {
        let triangle = |face| Triangle { collision: self, face };
        let runs = self.mesh.faces.chunk_by(|a, b| (a.surface, a.group) == (b.surface, b.group));
        runs.map(move |faces| (triangle(&faces[0]), faces.iter().map(triangle)))
    }

    /// The highest floor that is strictly below `point`, and its height there. For the floor that
    /// an actor would find, add [`STEP_HEIGHT`] to its height first.
    pub fn floor_under(&self, [x, y, z]: [f32; 3]) -> Option<(f32, Triangle<'_>)> {
        // Most triangles lie wholly to one side of the point.
        let sides = |&[vx, _, vz]: &[f32; 3]| {
            u32::from_le_bytes([vx < x, vx > x, vz < z, vz > z].map(u8::from))
        };
        let sides: Vec<_> = self.mesh.vertices.iter().map(sides).collect();
        let around = self.triangles().filter(|triangle| {
            triangle.face.vertices.iter().fold(u32::MAX, |all, &it| all & sides[usize::from(it)])
                == 0
        });
        let crossed = around.filter_map(|triangle| {
            let height = triangle.height_at(x, z)?;
            (height < y && triangle.faces_up() && triangle.is_solid()).then_some((height, triangle))
        });
        crossed.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The entries that its surfaces refer to, in the order of the table's fields and then by
    /// number. "None" and special values are left out.
    pub(crate) fn uses(&self) -> Vec<Use> {
        let mut uses = BTreeMap::new();
        for (triangle, _) in self.runs() {
            for (order, field) in self.table.fields.iter().enumerate() {
                let Some(role) = &field.role else { continue };
                let Some(number) = field.index(triangle.word(field.word)) else { continue };
                let (number, room) = (number.into(), triangle.room().filter(|_| !field.in_stage));
                uses.entry((order, number, room)).or_insert_with(|| Use {
                    role,
                    field: &field.name,
                    number,
                    room,
                    position: triangle.centroid(),
                });
            }
        }
        uses.into_values().collect()
    }
}

impl Member for Collision {
    const KIND: MemberKind = MemberKind::Collision;

    fn read(bytes: &[u8], options: &ReadOptions) -> Result<Self, Cause> {
        Self::from_dzb(options.schema(), bytes)
    }

    fn outgoing(&self) -> Vec<Outgoing<'_>> {
        let outgoing =
            |Use { role, number, room, .. }| Outgoing { role, number, in_stage: room.is_none() };
        self.uses().into_iter().map(outgoing).collect()
    }
}

fn damaged(message: String) -> Cause {
    Cause::Format(message.into(), None)
}

impl Triangle<'_> {
    /// Its corners, as indexes into [`Collision::vertices`].
    pub fn vertices(self) -> [u16; 3] {
        self.face.vertices
    }

    /// The positions of its corners.
    pub fn corners(self) -> [[f32; 3]; 3] {
        let ([a, b, c], all) = (self.face.vertices, &self.collision.mesh.vertices);
        [all[usize::from(a)], all[usize::from(b)], all[usize::from(c)]]
    }

    /// The mean of its corners.
    pub fn centroid(self) -> [f32; 3] {
        let [a, b, c] = self.corners();
        [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0)
    }

    /// The unit vector out of its front, unless it is too small for the game to keep.
    pub fn normal(self) -> Option<[f32; 3]> {
        let [a, b, c] = self.corners();
        let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|axis| corner[axis] - a[axis]));
        let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        let length = cross.iter().map(|part| part * part).sum::<f32>().sqrt();
        (length >= LEAST_AREA && length.is_finite()).then(|| cross.map(|part| part / length))
    }

    /// Whether it leans upwards enough to be found as a floor.
    pub fn faces_up(self) -> bool {
        self.normal().is_some_and(|normal| normal[1] >= LEAST_FLOOR_NORMAL)
    }

    /// What it is to the player.
    pub(crate) fn terrain(self) -> Terrain {
        self.terrain_rule().map_or(Terrain::Ground, |rule| rule.terrain)
    }

    /// Whether it holds the player up, as water does not.
    pub fn is_solid(self) -> bool {
        self.terrain_rule().is_none_or(|rule| rule.solid)
    }

    /// The room that its groups say it belongs to.
    pub fn room(self) -> Option<u16> {
        self.collision.mesh.groups[usize::from(self.face.group)].room
    }

    /// A field of `tables/collision.ron`, such as `exit` or `material`, unless it holds "none".
    pub fn get(self, field: &str) -> Option<u32> {
        let field = self.collision.table.fields.iter().find(|it| it.name == field)?;
        field.value(self.word(field.word))
    }

    /// The height of its plane at a place within its outline.
    fn height_at(self, x: f32, z: f32) -> Option<f32> {
        let corners = self.corners().map(|corner| corner.map(f64::from));
        let weights = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| {
            let ([x0, _, z0], [x1, _, z1]) = (corners[from], corners[to]);
            (z1 - z0) * (f64::from(x) - x0) - (x1 - x0) * (f64::from(z) - z0)
        });
        let total: f64 = weights.iter().sum();
        let height = || weights.iter().zip(corners).map(|(w, corner)| w * corner[1]).sum::<f64>();
        (total > 0.0 && weights.iter().all(|&weight| weight >= 0.0))
            .then(|| (height() / total) as f32)
    }

    fn terrain_rule(self) -> Option<&'static TerrainRule> {
        let table = self.collision.table;
        table.terrains.iter().find(|rule| {
            let field = &table.fields[rule.field_index];
            rule.is.contains(&field.number(self.word(field.word)))
        })
    }

    fn word(self, word: Word) -> u32 {
        let mesh = &self.collision.mesh;
        let group = &mesh.groups[usize::from(self.face.group)];
        let surface = &mesh.surfaces[usize::from(self.face.surface)];
        match word {
            Word::Surface(index) => surface.get(usize::from(index)).copied().unwrap_or(0),
            Word::Group => group.info,
            Word::Branch => group.branch_info,
        }
    }
}
