//! Collision as a plain mesh, which is how a modelling tool has it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{
    geometry::{self, Corners, GROUPS, Geometry, Indexed, NONE, SURFACES, TREE, TRIANGLES},
    groups::{self, Hierarchy},
    surface::Surface,
    table::CollisionTable,
    view::Collision,
};
use crate::{
    Kind, Layout,
    diagnostic::Cause,
    model::{
        layout::{Entry, EntryBuf, Table},
        schema::{FORMAT, GameSchema},
    },
};

/// Triangles with their surfaces and groups, free of what any file needs of them.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// Positions, with y up.
    pub vertices: Vec<[f32; 3]>,
    /// The triangles.
    pub faces: Vec<Face>,
    /// What they are like.
    pub surfaces: Vec<Surface>,
    /// Entries of `GRUP`, as from [`group`](super::group). A KCL has none.
    pub groups: Vec<EntryBuf>,
}

/// One triangle of a [`Mesh`], by indexes into its lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    /// Its corners, anticlockwise as seen from its front.
    pub vertices: [usize; 3],
    /// Its surface.
    pub surface: usize,
    /// Its group.
    pub group: Option<usize>,
}

/// What to build from a [`Mesh`].
#[derive(Clone, Copy, Debug)]
pub struct Build<'a> {
    /// The game.
    pub schema: &'static GameSchema,
    /// [`Kind::Collision`] for a DZB, or [`Kind::Kcl`].
    pub kind: Kind,
    /// The room that it is for, unless it is an object's.
    pub room: Option<u8>,
    /// The file that it replaces, and that one's PLC.
    pub old: Option<(&'a Layout, Option<&'a Layout>)>,
}

impl Collision {
    /// Its triangles as a mesh.
    pub fn mesh(&self) -> Mesh {
        let (mut surfaces, mut known) = (IndexSet::new(), HashMap::default());
        let faces = self.triangles().map(|triangle| {
            let add = || surfaces.insert_full(Surface::of(triangle)).0;
            Face {
                vertices: triangle.vertices().map(|vertex| vertex as usize),
                surface: *known.entry(triangle.look()).or_insert_with(add),
                group: triangle.group().map(|_| triangle.indexed().group.into()),
            }
        });
        Mesh {
            faces: faces.collect(),
            vertices: self.vertices().to_vec(),
            surfaces: surfaces.into_iter().collect(),
            groups: self.groups.iter().flat_map(Table::entries).map(Entry::to_buf).collect(),
        }
    }
}

impl Mesh {
    /// The DZB or KCL, and the PLC if it needs one. Equal vertices and surfaces are joined, faces
    /// without area are left out, and each face gets a group where the game looks for it. If the faces
    /// are those of the old file, in any order, only its surfaces change. Otherwise its groups and faces
    /// keep their order, which decides between floors at one height.
    ///
    /// # Errors
    /// A point is not finite, no face has an area, there is more than the game can number, or an index
    /// is out of range.
    pub fn build(&self, build: &Build) -> Result<(Layout, Option<Layout>), Cause> {
        let build = &Build { schema: build.schema.in_format(FORMAT), ..*build };
        let plain = Surface::parse(build.schema, build.kind, "")?;
        let mut faces = self.faces_with_area(&plain).map_err(Cause::refused)?;
        let old = build.old.filter(|old| old.0.kind() == Some(build.kind));
        let mut before = Self::default();
        if let Some(old) = old
            && let Ok(collision) = Collision::new(old.0, old.1)
        {
            before = collision.mesh();
            if let Some(kept) = self.with_old_geometry(&faces, build, old, &collision, &before)? {
                return Ok(kept);
            }
            self.sort_as(&before, &mut faces);
        }

        let mut layout = Layout::of(build.schema, Some(build.kind));
        let groups = self.place_faces(&faces, build, &before.groups, &mut layout)?;
        let (mut points, mut surfaces) = (IndexSet::new(), Surfaces::new(build, Vec::new())?);
        let mut triangles = Vec::with_capacity(faces.len());
        for ((face, corners), group) in faces.iter().zip(groups) {
            let vertices = corners.map(|it| points.insert_full(geometry::point_key(it)).0 as u32);
            let surface = surfaces.index_of(self.surfaces[face.surface].entry())?;
            triangles.push(Indexed { vertices, surface, group });
        }
        if build.kind == Kind::Collision {
            geometry::check_count("vertices", points.len()).map_err(Cause::refused)?;
        }
        let vertices = points.into_iter().map(|it| it.map(f32::from_bits)).collect();
        let has_own = geometry::record(build.schema, layout.kind(), SURFACES).is_some();
        let mut plc = (!has_own).then(|| Layout::of(build.schema, Some(Kind::Plc)));
        surfaces.store(plc.as_mut().unwrap_or(&mut layout));
        layout.chunks.extend(Geometry { vertices, triangles }.chunks(&layout));
        // Its unchanged triangles keep their prisms.
        if let Some((old, _)) = old.filter(|_| build.kind == Kind::Kcl) {
            layout.chunks.extend(geometry::position(old, TREE).map(|at| old.chunks[at].clone()));
        }
        Ok((layout, plc))
    }

    /// The faces that the game would keep, with their corners. Their indexes are in range.
    fn faces_with_area(&self, plain: &Surface) -> Result<Vec<(Face, Corners)>, String> {
        if self.surfaces.iter().any(|it| it.entry().record() != plain.entry().record()) {
            return Err("a surface is of another game, or another kind of collision".into());
        }
        let mut kept = Vec::with_capacity(self.faces.len());
        for (index, &face) in self.faces.iter().enumerate() {
            let check = |to, number: usize, len| {
                geometry::within(
                    ("triangle", index),
                    to,
                    number.try_into().unwrap_or(u32::MAX),
                    len,
                )
            };
            check("surface", face.surface, self.surfaces.len())?;
            face.group.map(|group| check("group", group, self.groups.len())).transpose()?;
            let [a, b, c] =
                face.vertices.map(|vertex| check("vertex", vertex, self.vertices.len()));
            let corners = [a?, b?, c?].map(|vertex| self.vertices[vertex]);
            if let Some([x, y, z]) = corners.iter().find(|it| !it.iter().all(|it| it.is_finite())) {
                return Err(format!(
                    "triangle {index} has a corner that is not finite: ({x}, {y}, {z})"
                ));
            }
            kept.extend(geometry::normal(corners).map(|_| (face, corners)));
        }
        geometry::check_count("triangles", kept.len())?;
        match (kept.len(), self.faces.len()) {
            (0, 0) => Err("it has no triangles".into()),
            (0, all) => Err(format!("none of its {all} triangles has an area")),
            _ => Ok(kept),
        }
    }

    /// Puts the faces that `old` has in its order, and the others after them.
    fn sort_as(&self, old: &Self, faces: &mut [(Face, Corners)]) {
        let surfaces = IndexSet::<_>::from_iter(&old.surfaces);
        let same = Vec::from_iter(self.surfaces.iter().map(|it| surfaces.get_index_of(it)));
        let mut places = HashMap::default();
        for (index, face) in old.faces.iter().enumerate().rev() {
            let key = geometry::key(face.vertices.map(|vertex| old.vertices[vertex]));
            places.extend([((key, Some(face.surface)), index), ((key, None), index)]);
        }
        faces.sort_by_cached_key(|(face, corners)| {
            let place = |surface| places.get(&(geometry::key(*corners), surface)).copied();
            place(same[face.surface]).or_else(|| place(None)).unwrap_or(usize::MAX)
        });
    }

    /// The group of each face. A DZB gets its chunk of them.
    fn place_faces(
        &self,
        faces: &[(Face, Corners)],
        build: &Build,
        old: &[EntryBuf],
        layout: &mut Layout,
    ) -> Result<Vec<u16>, Cause> {
        if build.kind != Kind::Collision {
            return Ok(vec![NONE; faces.len()]);
        }
        let mut has_triangles = vec![false; self.groups.len()];
        faces.iter().filter_map(|it| it.0.group).for_each(|group| has_triangles[group] = true);
        let mut hierarchy = Hierarchy::new(build.schema, &self.groups, &has_triangles, build.room)?;
        let mut places =
            BTreeMap::from_iter(faces.iter().map(|(face, _)| ((face.group, face.surface), 0)));
        for (&(group, surface), place) in &mut places {
            *place = hierarchy.place(group, self.surfaces[surface].branch.as_ref())?;
        }
        let (groups, moved_to) = groups::sort_as(old, &hierarchy.groups)?;
        let rows = groups.iter().flat_map(|group| group.as_entry().bytes).copied();
        layout.chunks.push(geometry::table_chunk(layout, GROUPS, rows.collect()));
        Ok(faces
            .iter()
            .map(|(face, _)| moved_to[places[&(face.group, face.surface)]] as u16)
            .collect())
    }

    /// The old files with the surfaces of these faces, if they have the same triangles in the same groups.
    fn with_old_geometry(
        &self,
        faces: &[(Face, Corners)],
        build: &Build,
        (layout, plc): (&Layout, Option<&Layout>),
        collision: &Collision,
        old: &Self,
    ) -> Result<Option<(Layout, Option<Layout>)>, Cause> {
        let [old_paths, new_paths] = groups::paths([&old.groups, &self.groups])?;
        let key = |mesh: &Self, paths: &[usize], face: &Face, corners| {
            let path = face.group.filter(|_| build.kind == Kind::Collision).map(|it| paths[it]);
            (geometry::key(corners), path, mesh.surfaces[face.surface].branch.clone())
        };
        // For each triangle: the surfaces of the faces that are it, and whether the old file has it.
        let mut found = HashMap::<_, (Vec<usize>, bool)>::default();
        for (face, corners) in faces {
            found.entry(key(self, &new_paths, face, *corners)).or_default().0.push(face.surface);
        }

        let known = collision.surfaces.entries().map(Entry::to_buf).collect();
        let (mut surfaces, mut changed) =
            (Surfaces::new(build, known)?, collision.geometry.clone());
        for (face, triangle) in old.faces.iter().zip(&mut changed.triangles) {
            let corners = collision.geometry.corners(triangle);
            if geometry::normal(corners).is_none() {
                continue;
            }
            let Some((given, is_old)) = found.get_mut(&key(old, &old_paths, face, corners)) else {
                return Ok(None);
            };
            *is_old = true;
            if given.iter().all(|&it| self.surfaces[it] != old.surfaces[face.surface]) {
                triangle.surface = surfaces.index_of(self.surfaces[given[0]].entry())?;
            }
        }
        if found.values().any(|(_, is_old)| !is_old) {
            return Ok(None);
        }
        surfaces.drop_abandoned(&collision.geometry, &mut changed);
        let has_own = geometry::table_of(layout, SURFACES).is_some();
        let (mut layout, mut plc) = (layout.clone(), plc.filter(|_| !has_own).cloned());
        surfaces.store(plc.as_mut().unwrap_or(&mut layout));
        let [_, triangles] = changed.chunks(&layout);
        if let Some(at) = geometry::position(&layout, TRIANGLES) {
            layout.chunks[at].body = triangles.body;
        }
        Ok(Some((layout, plc)))
    }
}

/// A table of surfaces that grows by those that it lacks.
struct Surfaces {
    entries: Vec<EntryBuf>,
    indexes: HashMap<EntryBuf, usize>,
    /// The field that names the room, and the room.
    room: Option<(&'static str, u8)>,
}

impl Surfaces {
    fn new(build: &Build, entries: Vec<EntryBuf>) -> Result<Self, Cause> {
        let indexes = entries.iter().cloned().enumerate().rev().map(|it| (it.1, it.0)).collect();
        let room = CollisionTable::of(build.schema)?.room_field.as_deref().zip(build.room);
        Ok(Self { entries, indexes, room })
    }

    fn index_of(&mut self, surface: Entry) -> Result<u16, Cause> {
        let mut surface = surface.to_buf();
        if let Some((name, room)) = self.room
            && let Some(field) = surface.as_entry().record().field(name)
        {
            field.bits.set(surface.as_mut().bytes, room.into());
        }
        let index = *self.indexes.entry(surface).or_insert_with_key(|surface| {
            self.entries.push(surface.clone());
            self.entries.len() - 1
        });
        geometry::check_count("surfaces", self.entries.len()).map_err(Cause::refused)?;
        Ok(index as u16)
    }

    /// Removes those that have lost all their triangles, which would still hold on to their exits.
    fn drop_abandoned(&mut self, old: &Geometry, new: &mut Geometry) {
        let [before, after] = [old, &*new].map(|geometry| {
            let has_area = |it: &&Indexed| geometry::normal(geometry.corners(it)).is_some();
            BTreeSet::from_iter(geometry.triangles.iter().filter(has_area).map(|it| it.surface))
        });
        let gone = Vec::from_iter(before.difference(&after).copied());
        for Indexed { surface, .. } in &mut new.triangles {
            *surface =
                gone.binary_search(surface).map_or_else(|less| *surface - less as u16, |_| 0);
        }
        gone.iter().rev().for_each(|&index| drop(self.entries.remove(index.into())));
    }

    fn store(self, layout: &mut Layout) {
        let rows = self.entries.iter().flat_map(|entry| entry.as_entry().bytes).copied().collect();
        let chunk = geometry::table_chunk(layout, SURFACES, rows);
        match geometry::position(layout, SURFACES) {
            Some(at) => layout.chunks[at].body = chunk.body,
            None => layout.chunks.push(chunk),
        }
    }
}
