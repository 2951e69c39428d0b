//! Collision as geometry: its triangles, the floor under a point, and the entries that they name.

use std::{collections::BTreeMap, fmt};

use foldhash::HashSet;

use super::{
    dzb,
    geometry::{self, Corners, GROUPS, Geometry, Indexed, NONE, SURFACES},
    kcl, scene,
    table::{self, CollisionTable, Terrain, TerrainRule},
};
use crate::{
    Kind, Layout,
    diagnostic::Cause,
    formats::{error::Error, layout},
    model::{
        layout::{Entry, Table},
        schema::{Reach, Role, Target},
    },
};

/// How far above its feet an actor starts to look for the floor.
pub const STEP_HEIGHT: f32 = 60.0;
/// The least upward part of the normal of a triangle that can be stood on.
const LEAST_FLOOR_NORMAL: f32 = 0.014;

/// The triangles of one room, object or scene, with their surfaces.
#[derive(Clone, Debug)]
pub struct Collision {
    pub(super) table: &'static CollisionTable,
    pub(super) geometry: Geometry,
    pub(super) surfaces: Table,
    pub(super) groups: Option<Table>,
    /// For each surface, the position of the first terrain that fits it.
    terrains: Vec<Option<usize>>,
    /// For each surface, the room that it names.
    rooms: Vec<Option<u16>>,
    /// One for each group.
    ancestries: Vec<Ancestry>,
}

/// What a group has from those above it.
#[derive(Clone, Copy, Debug, Default)]
struct Ancestry {
    /// The group directly under the root that it is, or lies in.
    branch: Option<usize>,
    /// The position of the first terrain that fits that.
    terrain: Option<usize>,
    /// The room of its grandparent.
    room: Option<u16>,
}

/// One triangle of a [`Collision`].
#[derive(Clone, Copy, Debug)]
pub struct Triangle<'a> {
    pub(super) collision: &'a Collision,
    index: usize,
}

/// An entry of a layout that some triangles refer to.
pub(crate) struct Use {
    pub role: &'static Role,
    /// The field of the surface or group that refers to it, such as `room_camera`.
    pub field: &'static str,
    /// The entry's index, or for a spawn its id.
    pub number: i64,
    /// The entry is in the stage file.
    pub in_stage: bool,
    /// The room whose file otherwise holds it, if the triangles say. Normally that is their archive's.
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

pub(super) fn damaged(error: Error) -> Cause {
    Cause::Format(error.into(), None)
}

impl Collision {
    /// The collision of a DZB or a KCL. Without surfaces of its own, it needs its `plc`.
    ///
    /// # Errors
    /// A triangle names a vertex, surface or group that does not exist, the groups loop, or a modder's
    /// own `tables/collision.ron` has a mistake.
    pub fn new(layout: &Layout, plc: Option<&Layout>) -> Result<Self, Cause> {
        let table = CollisionTable::of(layout.schema())?;
        let parents = match layout.kind() {
            Some(Kind::Collision) => dzb::parents(layout).map_err(damaged)?,
            Some(Kind::Kcl) => Vec::new(),
            _ => return Err(Cause::refused("it is neither a DZB nor a KCL")),
        };
        let geometry = Geometry::of(layout).map_err(damaged)?;
        let mut holders = [layout].into_iter().chain(plc);
        let none = || Cause::refused("its triangles have no surfaces, neither in it nor in a PLC");
        let surfaces = match holders.find_map(|it| geometry::table_of(it, SURFACES)) {
            Some(surfaces) => surfaces.clone(),
            None if geometry.triangles.is_empty() => {
                Table::new(table::surface_record(layout.schema()).ok_or_else(none)?)
            }
            None => return Err(none()),
        };
        for (index, triangle) in geometry.triangles.iter().enumerate() {
            let check = |to, number, len| {
                geometry::within(("triangle", index), to, number, len).map_err(Cause::refused)
            };
            check("surface", triangle.surface, surfaces.len())?;
            if !parents.is_empty() {
                check("group", triangle.group, parents.len())?;
            }
        }
        let groups = geometry::table_of(layout, GROUPS).cloned();
        let ancestries = groups.iter().flat_map(|it| ancestries(table, it, &parents)).collect();
        Ok(Self { groups, ancestries, ..Self::ungrouped(table, geometry, surfaces) })
    }

    /// Reads the collision within a scene of Ocarina of Time, if `layout` is one that has any.
    ///
    /// # Errors
    /// It is damaged, or a modder's own `tables/collision.ron` has a mistake.
    pub fn from_scene(layout: &Layout) -> Result<Option<Self>, Cause> {
        let table = CollisionTable::of(layout.schema())?;
        let read =
            || {
                let (header, record) =
                    (table.header.as_ref()?, table::surface_record(layout.schema())?);
                let entry = layout.chunk(&header.chunk)?.entries().next()?;
                let address = entry.number_named(&header.address)?;
                let read = scene::read(&layout::write(layout).ok()?.bytes, address as u32);
                Some(read.map(|(geometry, rows)| {
                    Self::ungrouped(table, geometry, Table::of(record, rows))
                }))
            };
        read().transpose().map_err(damaged)
    }

    fn ungrouped(table: &'static CollisionTable, geometry: Geometry, surfaces: Table) -> Self {
        let terrains = surfaces.entries().map(|it| table.terrain_of_surface(it)).collect();
        let rooms = surfaces.entries().map(room_of).collect();
        Self { table, geometry, surfaces, groups: None, terrains, rooms, ancestries: Vec::new() }
    }

    /// The position of every vertex.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.geometry.vertices
    }

    /// Every triangle.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle<'_>> + Clone {
        (0..self.geometry.triangles.len()).map(|index| self.triangle(index))
    }

    fn triangle(&self, index: usize) -> Triangle<'_> {
        Triangle { collision: self, index }
    }

    /// The highest floor that is strictly below `point`, and its height there. For the floor that
    /// an actor would find, add [`STEP_HEIGHT`] to its height first.
    pub fn floor_under(&self, [x, y, z]: [f32; 3]) -> Option<(f32, Triangle<'_>)> {
        // Most triangles lie wholly to one side of the point.
        let sides = |&[vx, _, vz]: &[f32; 3]| {
            u32::from_le_bytes([vx < x, vx > x, vz < z, vz > z].map(u8::from))
        };
        let sides: Vec<_> = self.vertices().iter().map(sides).collect();
        let around = self.triangles().filter(|triangle| {
            triangle.vertices().iter().fold(u32::MAX, |all, &it| all & sides[it as usize]) == 0
        });
        let crossed = around.filter_map(|triangle| {
            let height = triangle.height_at(x, z)?;
            (height < y && triangle.faces_up() && triangle.is_solid()).then_some((height, triangle))
        });
        crossed.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The triangles that the game never finds through the tree of `layout`, which it was made from.
    pub(crate) fn lost_triangles(&self, layout: &Layout) -> Vec<Triangle<'_>> {
        let lost = match layout.kind() {
            Some(Kind::Kcl) => kcl::lost_triangles(layout, &self.geometry),
            _ => dzb::lost_triangles(layout),
        };
        lost.into_iter().map(|index| self.triangle(index)).collect()
    }

    /// The entries of layouts that its triangles refer to, by field and then by number.
    pub(crate) fn uses(&self) -> Vec<Use> {
        let (mut uses, mut seen) = (BTreeMap::new(), HashSet::default());
        let mut last = None;
        // Neighbours mostly look alike.
        let is_new = |it: &Triangle| last.replace(it.look()) != last && seen.insert(it.look());
        for triangle in self.triangles().filter(is_new) {
            let entries = [triangle.surface()].into_iter().chain(triangle.group());
            for referral in entries.flat_map(Entry::references) {
                let (role, field, number) =
                    (referral.role(), referral.field.name(), referral.number);
                let (Target::Index { file, .. } | Target::Id { file, .. }) = role.target else {
                    continue;
                };
                let in_stage = file == Reach::Stage;
                let room = triangle.room().filter(|_| !in_stage);
                if role.target.chunks().iter().all(|magic| GROUPS != **magic) {
                    let position = triangle.centroid();
                    let used = Use { role, field, number, in_stage, room, position };
                    uses.entry((field, number, room)).or_insert(used);
                }
            }
        }
        uses.into_values().collect()
    }
}

fn ancestries(table: &CollisionTable, groups: &Table, parents: &[u16]) -> Vec<Ancestry> {
    let parent = |&group: &usize| (parents[group] != NONE).then(|| usize::from(parents[group]));
    let ancestry = |group| {
        let line = Vec::from_iter(std::iter::successors(Some(group), parent));
        let branch = line.iter().nth_back(1).copied();
        let entry = |index: usize| groups.entry(index).ok();
        Ancestry {
            branch,
            terrain: branch.and_then(entry).and_then(|it| table.terrain_of_branch(it)),
            room: line.get(2).and_then(|&above| room_of(entry(above)?)),
        }
    };
    (0..parents.len()).map(ancestry).collect()
}

fn room_of(entry: Entry) -> Option<u16> {
    entry.referral("room")?.number.try_into().ok()
}

impl<'a> Triangle<'a> {
    /// Its index among the triangles, which is that of its entry in `TRIS`.
    pub fn index(self) -> usize {
        self.index
    }

    pub(super) fn indexed(self) -> &'a Indexed {
        &self.collision.geometry.triangles[self.index]
    }

    /// Its corners, as indexes into [`Collision::vertices`].
    pub fn vertices(self) -> [u32; 3] {
        self.indexed().vertices
    }

    /// The positions of its corners.
    pub fn corners(self) -> Corners {
        self.collision.geometry.corners(self.indexed())
    }

    /// The mean of its corners.
    pub fn centroid(self) -> [f32; 3] {
        let [a, b, c] = self.corners();
        [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0)
    }

    /// The unit vector out of its front, unless it is too small for the game to keep.
    pub fn normal(self) -> Option<[f32; 3]> {
        geometry::normal(self.corners()).map(Into::into)
    }

    /// Whether it leans upwards enough to be found as a floor.
    pub fn faces_up(self) -> bool {
        self.normal().is_some_and(|normal| normal[1] >= LEAST_FLOOR_NORMAL)
    }

    /// What it is to the player.
    pub fn terrain(self) -> Terrain {
        self.terrain_rule().map_or(Terrain::Ground, |rule| rule.terrain)
    }

    /// Whether it holds the player up, as water does not.
    pub fn is_solid(self) -> bool {
        self.terrain_rule().is_none_or(|rule| rule.solid)
    }

    /// The room that its groups or its surface say it belongs to.
    pub fn room(self) -> Option<u16> {
        self.ancestry().room.or(self.collision.rooms[self.surface_index()])
    }

    /// The index of its surface.
    pub fn surface_index(self) -> usize {
        self.indexed().surface.into()
    }

    /// Its surface, with fields such as `exit` and `material`.
    pub fn surface(self) -> Entry<'a> {
        self.collision.surfaces.entry_at(self.surface_index())
    }

    /// Its group, in a DZB.
    pub fn group(self) -> Option<Entry<'a>> {
        self.collision.groups.as_ref()?.entry(self.indexed().group.into()).ok()
    }

    /// The group directly under the root in which it lies.
    pub(super) fn branch(self) -> Option<Entry<'a>> {
        self.collision.groups.as_ref()?.entry(self.ancestry().branch?).ok()
    }

    /// The index of the exit that standing on it takes.
    pub fn exit(self) -> Option<u8> {
        let surface = self.surface();
        let number = |name| surface.number_unless_none(surface.record().field(name)?);
        number("exit").or_else(|| Some(number("exit_number")? - 1))?.try_into().ok()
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

    /// Equal for the triangles that have the same corners.
    pub(crate) fn key(self) -> [[u32; 3]; 3] {
        geometry::key(self.corners())
    }

    /// Equal for the triangles that differ only in their corners.
    pub(crate) fn look(self) -> (u16, u16) {
        (self.indexed().surface, self.indexed().group)
    }

    fn ancestry(self) -> Ancestry {
        let all = &self.collision.ancestries;
        all.get(usize::from(self.indexed().group)).copied().unwrap_or_default()
    }

    fn terrain_rule(self) -> Option<&'static TerrainRule> {
        let Collision { table, terrains, .. } = self.collision;
        table.terrain([terrains[self.surface_index()], self.ancestry().terrain])
    }
}
