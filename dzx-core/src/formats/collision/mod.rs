//! The collision of a room (`room.dzb`) or a scene: its triangles, the floor under a point, and the
//! entries of the layout that its surfaces name. dzx reads collision and never writes it.
//!
//! ```no_run
//! use dzx_core::{Game, Schemas, collision::Reader};
//!
//! let reader = Reader::new(Schemas::builtin().game(Game::WindWaker))?;
//! let collision = reader.read(&std::fs::read("room.dzb")?)?;
//! let height = collision.floor_under([0.0, 500.0, 0.0]).map(|floor| floor.height);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dzb;
mod scene;
mod table;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use super::{Member, MemberKind, Outgoing, ReadOptions};
use crate::diagnostic::Cause;

use table::{Meanings, Word};

use crate::{
    Game, Layout, diagnostic::Diagnostics, formats::layout::binary, model::schema::GameSchema,
};

/// How far above its feet an actor starts to look for the floor.
pub const STEP_HEIGHT: f32 = 60.0;
/// The least upward part of the normal of a triangle that can be stood on.
const LEAST_FLOOR_NORMAL: f32 = 0.014;
/// The game drops a triangle whose edges have a shorter cross product.
const LEAST_AREA: f32 = 0.02;

/// Why collision could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The game has no `tables/collision.ron`.
    #[error("dzx cannot read the collision of {0}")]
    Unsupported(Game),
    /// A modder's own `tables/collision.ron` has a mistake.
    #[error("{0}")]
    Table(Diagnostics),
    /// The file is shorter than its header.
    #[error("the collision has {0} bytes, too few for its header")]
    NoHeader(usize),
    /// A table runs past the end of the file.
    #[error("the collision declares {count} {table} at {offset:#x}, but only {fit} fit")]
    Overrun {
        /// What the table holds.
        table: &'static str,
        /// The count in the header.
        count: usize,
        /// The offset in the header.
        offset: usize,
        /// How many entries the file has room for.
        fit: usize,
    },
    /// A table has more entries than the game can number.
    #[error("the collision has {count} {table}, but the game can number only 65536")]
    TooMany {
        /// What the table holds.
        table: &'static str,
        /// The count in the header.
        count: usize,
    },
    /// An entry names another that does not exist.
    #[error("{owner} {index} of the collision names {target} {number}, but there are only {len}")]
    Dangling {
        /// `triangle` or `group`.
        owner: &'static str,
        /// Its place in its table.
        index: usize,
        /// The sort of entry that it names.
        target: &'static str,
        /// The number that it holds.
        number: usize,
        /// How many such entries there are.
        len: usize,
    },
    /// A triangle's corner is infinite or not a number.
    #[error("vertex {0} of the collision is not a finite position")]
    NotFinite(usize),
    /// Groups are each other's parents, or lie too deep.
    #[error("group {0} of the collision has more than 32 groups above it, or is above itself")]
    TooDeep(usize),
}

/// What a triangle is to the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
pub enum Terrain {
    /// An ordinary floor, wall or ceiling.
    Ground,
    /// The surface of water.
    Water,
    /// Lava.
    Lava,
    /// The surface of poison.
    Poison,
    /// A floor that ends a fall by starting the room again.
    Void,
    /// Something that the player passes through, such as a camera's barrier.
    Air,
}

/// Reads the collision of one game.
#[derive(Clone, Debug)]
pub struct Reader(Arc<Meanings>);

impl Reader {
    /// Loads the game's `tables/collision.ron`.
    ///
    /// # Errors
    /// The game has no such table, or a modder's own has a mistake.
    pub fn new(schema: &'static GameSchema) -> Result<Self, Error> {
        // Every room of a scan asks, so each table is parsed once.
        static LOADED: Mutex<Vec<(&GameSchema, Reader)>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        match loaded.iter().find(|known| std::ptr::eq(known.0, schema)) {
            Some(known) => Ok(known.1.clone()),
            None => {
                Ok(loaded.push_mut((schema, Self(Arc::new(Meanings::load(schema)?)))).1.clone())
            }
        }
    }

    /// Refuses a modder's own table that has mistakes.
    pub(crate) fn check_table(schema: &'static GameSchema) -> Result<(), Diagnostics> {
        match schema.has_own_tables().then(|| Self::new(schema)) {
            Some(Err(Error::Table(mistakes))) => Err(mistakes),
            _ => Ok(()),
        }
    }

    /// Reads a `room.dzb`.
    ///
    /// # Errors
    /// The file is cut short, or one of its entries names another that does not exist.
    pub fn read(&self, bytes: &[u8]) -> Result<Collision, Error> {
        Ok(Collision { meanings: self.0.clone(), mesh: dzb::read(bytes)? })
    }

    /// Reads the collision within a scene of Ocarina of Time, if `layout` is one that has any.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_scene(&self, layout: &Layout) -> Option<Result<Collision, Error>> {
        let header = self.0.header.as_ref()?;
        let entry = layout.chunk(&header.chunk)?.entries().next()?;
        let address = entry.number_named(&header.address)?;
        let mesh = scene::read(&binary::write(layout).ok()?, address as u32);
        Some(mesh.map(|mesh| Collision { meanings: self.0.clone(), mesh }))
    }
}

/// The triangles of one room, in world space.
#[derive(Clone, Debug)]
pub struct Collision {
    meanings: Arc<Meanings>,
    mesh: dzb::Mesh,
}

/// One triangle of a [`Collision`].
#[derive(Clone, Copy, Debug)]
pub struct Triangle<'a> {
    collision: &'a Collision,
    face: &'a dzb::Face,
}

/// The floor under a point.
#[derive(Clone, Copy, Debug)]
pub struct Floor<'a> {
    /// Its height there.
    pub height: f32,
    /// The triangle.
    pub triangle: Triangle<'a>,
}

/// An entry of a layout that some triangles name.
#[derive(Clone, Debug, PartialEq)]
pub struct Use<'a> {
    /// The role of the entry: `exit`, `camera`, `path`, `spawn`, `environment` or `room_list`.
    pub role: &'a str,
    /// The field of the surface that names it, such as `room_camera`.
    pub field: &'a str,
    /// The entry's index, or for a spawn its id.
    pub number: u32,
    /// The room whose file holds the entry, or `None` for the stage file. It is the room that the
    /// triangles' groups give, which is normally that of the archive.
    pub room: Option<u16>,
    /// How many triangles name it.
    pub triangles: usize,
    /// The middle of the first of them.
    pub position: [f32; 3],
}

impl Collision {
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
    ) -> impl Iterator<Item = (Triangle<'_>, impl ExactSizeIterator<Item = Triangle<'_>>)> {
        let triangle = |face| Triangle { collision: self, face };
        let runs = self.mesh.faces.chunk_by(|a, b| (a.surface, a.group) == (b.surface, b.group));
        runs.map(move |faces| (triangle(&faces[0]), faces.iter().map(triangle)))
    }

    /// The highest floor that is strictly below `point`. For the floor that an actor would find,
    /// add [`STEP_HEIGHT`] to its height first.
    pub fn floor_under(&self, [x, y, z]: [f32; 3]) -> Option<Floor<'_>> {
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
            (height < y && triangle.faces_up() && triangle.is_solid())
                .then_some(Floor { height, triangle })
        });
        crossed.max_by(|a, b| a.height.total_cmp(&b.height))
    }

    /// The entries that its surfaces name, in the order of the table's fields and then by number.
    /// "None" and special values are left out.
    pub fn uses(&self) -> Vec<Use<'_>> {
        let mut uses = BTreeMap::new();
        for (triangle, run) in self.runs() {
            for (place, field) in self.meanings.fields.iter().enumerate() {
                let Some(role) = &field.role else { continue };
                let Some(number) = field.index(triangle.word(field.word)) else { continue };
                let room = triangle.room().filter(|_| !field.in_stage);
                let first = || Use {
                    role,
                    field: &field.name,
                    number,
                    room,
                    triangles: 0,
                    position: triangle.middle(),
                };
                uses.entry((place, number, room)).or_insert_with(first).triangles += run.len();
            }
        }
        uses.into_values().collect()
    }
}

impl Member for Collision {
    const KIND: MemberKind = MemberKind::Collision;

    fn read(bytes: &[u8], options: &ReadOptions) -> Result<Self, Cause> {
        Ok(Reader::new(options.schema())?.read(bytes)?)
    }

    fn outgoing(&self) -> Vec<Outgoing<'_>> {
        let uses = self.uses().into_iter();
        uses.map(|it| Outgoing {
            role: it.role,
            number: it.number.into(),
            in_stage: it.room.is_none(),
        })
        .collect()
    }
}

impl From<Error> for Cause {
    fn from(error: Error) -> Self {
        match error {
            Error::Table(mistakes) => Self::Text(mistakes),
            other => Self::Format(other.into(), None),
        }
    }
}

impl Triangle<'_> {
    /// Its corners, as places in [`Collision::vertices`].
    pub fn vertices(self) -> [u16; 3] {
        self.face.vertices
    }

    /// The positions of its corners.
    pub fn corners(self) -> [[f32; 3]; 3] {
        let ([a, b, c], all) = (self.face.vertices, &self.collision.mesh.vertices);
        [all[usize::from(a)], all[usize::from(b)], all[usize::from(c)]]
    }

    /// The mean of its corners.
    pub fn middle(self) -> [f32; 3] {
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
    pub fn terrain(self) -> Terrain {
        self.terrain_row().map_or(Terrain::Ground, |row| row.terrain)
    }

    /// Whether it holds the player up, as water does not.
    pub fn is_solid(self) -> bool {
        self.terrain_row().is_none_or(|row| row.solid)
    }

    /// The room that its groups say it belongs to.
    pub fn room(self) -> Option<u16> {
        self.collision.mesh.groups[usize::from(self.face.group)].room
    }

    /// A field of `tables/collision.ron`, such as `exit` or `material`, unless it holds "none".
    pub fn get(self, field: &str) -> Option<u32> {
        let field = self.collision.meanings.fields.iter().find(|it| it.name == field)?;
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

    fn terrain_row(&self) -> Option<&table::TerrainRow> {
        let meanings = &self.collision.meanings;
        let fits = |(field, row): &&(usize, table::TerrainRow)| {
            let field = &meanings.fields[*field];
            row.is.contains(&field.number(self.word(field.word)))
        };
        meanings.terrains.iter().find(fits).map(|(_, row)| row)
    }

    fn word(self, word: Word) -> u32 {
        let mesh = &self.collision.mesh;
        let group = &mesh.groups[usize::from(self.face.group)];
        match word {
            Word::Surface(place) => {
                let words = &mesh.surfaces[usize::from(self.face.surface)];
                words.get(usize::from(place)).copied().unwrap_or(0)
            }
            Word::Group => group.info,
            Word::Branch => group.branch_info,
        }
    }
}
