//! Collision as a plain mesh, which is how a modelling tool has it.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{
    geometry::{self, Corners, GROUPS, Geometry, Indexed, NONE, SURFACES, TREE, TRIANGLES},
    groups::{self, Hierarchy, group_words},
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
    /// are those of the old file, in any order, only its surfaces change.
    ///
    /// # Errors
    /// A point is not finite, no face has an area, there is more than the game can number, or an index
    /// is out of range.
    pub fn build(&self, build: &Build) -> Result<(Layout, Option<Layout>), Cause> {
        let build = &Build { schema: build.schema.in_format(FORMAT), ..*build };
        let plain = Surface::parse(build.schema, build.kind, "")?;
        let faces = self.faces_with_area(&plain).map_err(Cause::refused)?;
        let old = build.old.filter(|old| old.0.kind() == Some(build.kind));
        if let Some(old) = old
            && let Some(kept) = self.with_old_geometry(&faces, build, old)?
        {
            return Ok(kept);
        }

        let mut layout = Layout::of(build.schema, Some(build.kind));
        let groups = self.place_faces(&faces, build, &mut layout)?;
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

    /// The group of each face. A DZB gets its chunk of them.
    fn place_faces(
        &self,
        faces: &[(Face, Corners)],
        build: &Build,
        layout: &mut Layout,
    ) -> Result<Vec<u16>, Cause> {
        if build.kind != Kind::Collision {
            return Ok(vec![NONE; faces.len()]);
        }
        let mut has_triangles = vec![false; self.groups.len()];
        faces.iter().filter_map(|it| it.0.group).for_each(|group| has_triangles[group] = true);
        let mut hierarchy = Hierarchy::new(build.schema, &self.groups, &has_triangles, build.room)?;
        let mut places = std::collections::BTreeMap::from_iter(
            faces.iter().map(|(face, _)| ((face.group, face.surface), NONE)),
        );
        for (&(group, surface), place) in &mut places {
            *place = hierarchy.place(group, self.surfaces[surface].branch.as_ref())? as u16;
        }
        let rows = hierarchy.groups.iter().flat_map(|group| group.as_entry().bytes).copied();
        layout.chunks.push(geometry::table_chunk(layout, GROUPS, rows.collect()));
        Ok(faces.iter().map(|(face, _)| places[&(face.group, face.surface)]).collect())
    }

    /// The old files with the surfaces of these faces, if they have the same triangles in the same groups.
    fn with_old_geometry(
        &self,
        faces: &[(Face, Corners)],
        build: &Build,
        (layout, plc): (&Layout, Option<&Layout>),
    ) -> Result<Option<(Layout, Option<Layout>)>, Cause> {
        let Ok(collision) = Collision::new(layout, plc) else { return Ok(None) };
        let (old, mut paths) = (collision.mesh(), IndexSet::new());
        let [old_paths, new_paths] = [old.paths(&mut paths)?, self.paths(&mut paths)?];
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
            let Some((given, is_old)) = found.get_mut(&key(&old, &old_paths, face, corners)) else {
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
        let has_own = geometry::table_of(layout, SURFACES).is_some();
        let (mut layout, mut plc) = (layout.clone(), plc.filter(|_| !has_own).cloned());
        surfaces.store(plc.as_mut().unwrap_or(&mut layout));
        let [_, triangles] = changed.chunks(&layout);
        if let Some(at) = geometry::position(&layout, TRIANGLES) {
            layout.chunks[at].body = triangles.body;
        }
        Ok(Some((layout, plc)))
    }

    /// For each group, the index in `known` of the names and settings of it and those above it.
    fn paths(&self, known: &mut IndexSet<Vec<(Vec<u8>, String)>>) -> Result<Vec<usize>, Cause> {
        let describe = |group: &EntryBuf| {
            let (group, name) = (group.as_entry(), group.as_entry().find("name"));
            (name.map_or(Vec::new(), |it| group.bytes[it.bytes()].to_vec()), group_words(group))
        };
        let own = Vec::from_iter(self.groups.iter().map(describe));
        let path = |line: Vec<usize>| line.into_iter().map(|it| own[it].clone()).collect();
        let paths = groups::lines(&self.groups)?.into_iter().map(path);
        Ok(paths.map(|path| known.insert_full(path).0).collect())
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

    fn store(self, layout: &mut Layout) {
        let rows = self.entries.iter().flat_map(|entry| entry.as_entry().bytes).copied().collect();
        let chunk = geometry::table_chunk(layout, SURFACES, rows);
        match geometry::position(layout, SURFACES) {
            Some(at) => layout.chunks[at].body = chunk.body,
            None => layout.chunks.push(chunk),
        }
    }
}
