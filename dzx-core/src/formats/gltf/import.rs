//! glTF as collision: each object becomes a group, and each material's name a surface.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;
use itertools::Itertools;

use super::{
    buffers::ReadBeside,
    names::{self, BACKDROP, Restorer},
    read::{self, Contents, Object},
};
use crate::{
    Kind, Layout, Value,
    diagnostic::{Cause, words::counted},
    formats::collision::{self, Build, Collision, Face, Mesh, Surface},
    model::layout::EntryBuf,
};

/// What Blender calls a material that nobody has named.
const UNNAMED: &str = "Material";
/// A room that is narrower than this was surely made in metres.
const NARROWEST_ROOM: f32 = 100.0;
const MISTAKES_SHOWN: usize = 3;

/// A DZB or KCL that was made from glTF.
pub(crate) struct Imported {
    pub geometry: Layout,
    /// Its surfaces, if they have a file of their own.
    pub plc: Option<Layout>,
    /// What the user should know.
    pub notes: Vec<String>,
}

pub(crate) fn import(file: &[u8], beside: ReadBeside, build: &Build) -> Result<Imported, Cause> {
    let contents = read::read(file, beside)?;
    if contents.has_backdrop && contents.objects.iter().all(|it| it.triangles.is_empty()) {
        return Err(Cause::refused(format!(
            "all its triangles are under `{BACKDROP}`, which is never packed; \
             dump the collision to get a copy to edit"
        )));
    }
    let old = build.old.and_then(|(layout, plc)| Collision::new(layout, plc).ok());
    let old = old.as_ref().map(Collision::mesh).unwrap_or_default();
    let mut mesh = Mesh::default();
    let surfaces = add_surfaces(&mut mesh, &contents, &old, build)?;
    let groups = add_groups(&mut mesh, &contents.objects, &old, build)?;
    for (object, group) in contents.objects.iter().zip(groups) {
        for triangle in &object.triangles {
            let vertices = [0, 1, 2].map(|corner| mesh.vertices.len() + corner);
            mesh.vertices.extend(triangle.corners);
            mesh.faces.push(Face { vertices, surface: surfaces[&triangle.material], group });
        }
    }
    let (geometry, plc) = mesh.build(build)?;
    Ok(Imported { geometry, plc, notes: notes(&contents.objects, build) })
}

/// Gives the index of the surface of each material that is used.
fn add_surfaces(
    mesh: &mut Mesh,
    contents: &Contents,
    old: &Mesh,
    build: &Build,
) -> Result<HashMap<Option<usize>, usize>, Cause> {
    let restorer = Restorer::new(old.surfaces.iter().map(Surface::to_string));
    let triangles = contents.objects.iter().flat_map(|object| &object.triangles);
    let used: BTreeSet<_> = triangles.map(|triangle| triangle.material).collect();
    let surface = |material: &Option<usize>| {
        let words = restorer.restore(material.map_or("", |it| &contents.materials[it]))?;
        let words = if words == UNNAMED { "" } else { words };
        Surface::parse(build.schema, build.kind, &words.replace(';', " "))
    };
    let mistakes: Vec<Cause>;
    (mesh.surfaces, mistakes) = used.iter().map(surface).partition_result();
    if !mistakes.is_empty() {
        let mistakes = mistakes.iter().map(Cause::to_string).unique().collect_vec();
        let mut why = mistakes.iter().take(MISTAKES_SHOWN).join("; also ");
        if let Some(more @ 1..) = mistakes.len().checked_sub(MISTAKES_SHOWN) {
            why += &format!("; and {more} more");
        }
        return Err(Cause::refused(format!("a material's name must describe a surface: {why}")));
    }
    Ok(used.into_iter().zip(0..).collect())
}

/// Gives the index of each object's group. One with no triangles in or below it, such as a lamp, has none.
fn add_groups(
    mesh: &mut Mesh,
    objects: &[Object],
    old: &Mesh,
    build: &Build,
) -> Result<Vec<Option<usize>>, Cause> {
    let mut is_needed = vec![false; objects.len()];
    for (index, object) in
        objects.iter().enumerate().rev().filter(|_| build.kind == Kind::Collision)
    {
        is_needed[index] |= !object.triangles.is_empty();
        if let Some(parent) = object.parent {
            is_needed[parent] |= is_needed[index];
        }
    }
    let named = |group| (names::of_group(EntryBuf::as_entry(group)), group);
    let known: HashMap<_, _> = old.groups.iter().rev().map(named).collect();
    let restorer = Restorer::new(known.keys().cloned());
    let mut indexes: Vec<Option<usize>> = Vec::new();
    for (object, is_needed) in objects.iter().zip(is_needed) {
        let parent = object.parent.and_then(|parent| indexes[parent]);
        indexes.push(is_needed.then_some(mesh.groups.len()));
        if is_needed {
            let name = restorer.restore(&object.name)?;
            let group = group(name, parent, known.get(name).copied(), build);
            mesh.groups
                .push(group.map_err(|why| Cause::refused(format!("object `{name}`: {why}")))?);
        }
    }
    Ok(indexes)
}

/// A group that was there before keeps what no name tells.
fn group(
    name: &str,
    parent: Option<usize>,
    old: Option<&EntryBuf>,
    build: &Build,
) -> Result<EntryBuf, Cause> {
    if let Some(mut group) = old.cloned()
        && group.as_mut().set("parent", parent.map_or(Value::None, Value::from)).is_ok()
    {
        return Ok(group);
    }
    let (name, words) = names::split_group(name);
    // The game does not read a name, so one that the file cannot spell is no reason to refuse.
    let ascii: String =
        name.chars().map(|it| if it.is_ascii() { it } else { '_' }).take(100).collect();
    let group = |name| collision::group(build.schema, name, parent, words);
    group(name).or_else(|_| group(&ascii))
}

fn notes(objects: &[Object], build: &Build) -> Vec<String> {
    let mut notes = Vec::new();
    for Object { name, triangles, .. } in objects {
        let count = triangles.iter().filter(|it| collision::normal(it.corners).is_none()).count();
        if count > 0 {
            notes.push(format!(
                "left out {} of `{name}`, for having no area",
                counted(count, "triangle")
            ));
        }
    }
    let corners =
        objects.iter().flat_map(|it| &it.triangles).flat_map(|it| it.corners).map(Vec3::from);
    let size = corners.clone().reduce(Vec3::max).zip(corners.reduce(Vec3::min));
    let width = size.map_or(0.0, |(high, low)| (high - low).max_element());
    if build.room.is_some() && width < NARROWEST_ROOM {
        notes.push(format!(
            "the room is {width:.0} units across, and Link is over 100 tall; \
             a metre in Blender is one unit, so scale it up"
        ));
    }
    notes
}
