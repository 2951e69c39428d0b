//! Collision as glTF: an object for each group, and a coloured material for each surface.

use std::collections::BTreeMap;

use foldhash::HashSet;
use indexmap::IndexSet;
use serde_json::json;

use super::{
    names,
    write::{Node, Primitive, Writer},
};
use crate::{
    diagnostic::Cause,
    formats::collision::{Collision, Mesh, Triangle},
};

/// Water and all else that does not hold the player up can be seen through.
const UNSOLID_ALPHA: u8 = 150;

/// A GLB file from which [`import`](super::import()) makes the same collision.
pub(crate) fn export(collision: &Collision) -> Result<Vec<u8>, Cause> {
    let (mut writer, mesh) = (Writer::default(), collision.mesh());
    let mut groups = by_group(collision, &mesh, |group| group);
    let mut children = BTreeMap::<_, Vec<_>>::new();
    // Nodes are numbered as they are added, so a group's node has the group's index.
    for (index, group) in mesh.groups.iter().enumerate() {
        let parent = group.as_entry().referral("group").map(|it| it.number as usize);
        children.entry(parent).or_default().push(index);
    }
    for (index, group) in mesh.groups.iter().enumerate() {
        let name = names::guarded(names::of_group(group.as_entry()));
        let node =
            object(&mut writer, name, &mesh, groups.remove(&Some(index)).unwrap_or_default());
        writer.node(Node { children: children.remove(&Some(index)).unwrap_or_default(), ..node });
    }
    let mut roots = children.remove(&None).unwrap_or_default();
    if let Some(surfaces) = groups.remove(&None) {
        let node = object(&mut writer, "collision".into(), &mesh, surfaces);
        roots.push(writer.node(node));
    }
    writer.finish(&roots)
}

/// Adds all of a collision as one object.
pub(crate) fn add_collision(writer: &mut Writer, collision: &Collision) -> usize {
    let mesh = collision.mesh();
    let surfaces = by_group(collision, &mesh, |_| None).remove(&None).unwrap_or_default();
    let node = object(writer, "collision".into(), &mesh, surfaces);
    writer.node(node)
}

type BySurface<'a> = BTreeMap<usize, Vec<Triangle<'a>>>;

/// The triangles that the game keeps.
fn by_group<'a>(
    collision: &'a Collision,
    mesh: &Mesh,
    key: fn(Option<usize>) -> Option<usize>,
) -> BTreeMap<Option<usize>, BySurface<'a>> {
    let mut groups = BTreeMap::<_, BySurface>::new();
    for (face, triangle) in mesh.faces.iter().zip(collision.triangles()) {
        if triangle.normal().is_some() {
            groups
                .entry(key(face.group))
                .or_default()
                .entry(face.surface)
                .or_default()
                .push(triangle);
        }
    }
    groups
}

fn object(writer: &mut Writer, name: String, mesh: &Mesh, surfaces: BySurface) -> Node {
    let primitive = |(surface, triangles): (usize, Vec<Triangle>)| {
        let (surface, is_solid) = (&mesh.surfaces[surface], triangles[0].is_solid());
        let ([r, g, b], alpha) = (surface.color(), if is_solid { u8::MAX } else { UNSOLID_ALPHA });
        let material =
            writer.plain_material(&names::guarded(surface.to_string()), [r, g, b, alpha]);
        writer.annotate(
            material,
            json!({ "solid": is_solid, "exit": triangles[0].exit().is_some() }),
        );
        primitive(writer, &triangles, material)
    };
    let primitives = surfaces.into_iter().map(primitive).collect();
    Node { mesh: writer.mesh(&name, primitives), name, ..Node::default() }
}

/// Blender drops a face that has the same vertices as another, as the two sides of a fence do. So
/// the second gets vertices of its own.
fn primitive(writer: &mut Writer, triangles: &[Triangle], material: usize) -> Primitive {
    let (mut vertices, mut faces, mut indices) = (IndexSet::new(), HashSet::default(), Vec::new());
    for triangle in triangles {
        let corners = triangle.corners().map(|corner| corner.map(f32::to_bits));
        let mut sorted = corners;
        sorted.sort_unstable();
        let owner = (!faces.insert(sorted)).then(|| triangle.index());
        indices.extend(corners.map(|corner| vertices.insert_full((corner, owner)).0 as u32));
    }
    let positions = Vec::from_iter(vertices.iter().map(|it| it.0.map(f32::from_bits)));
    writer.triangles(&positions, &indices, material)
}
