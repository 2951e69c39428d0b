//! A KCL: triangles as prisms, and an octree of cubes that lists them.
//!
//! Corners cannot be had from a prism without rounding, nor the prism back from them. So `VERT` and
//! `TRIS` show the triangles, and `TREE` keeps the file itself, but for its surfaces.

mod octree;
mod prism;
mod stored;
mod weld;

use foldhash::HashMap;
use glam::Vec3;

use super::geometry::{self, Geometry, TREE, TRIANGLES, VERTICES, bytes_of};
use crate::{
    Kind, Layout,
    formats::{
        error::Error,
        layout::{ChunkRange, MappedBytes},
    },
    model::schema::GameSchema,
};
use prism::Prism;
use stored::Stored;

pub(super) fn read(file: &[u8], schema: &'static GameSchema) -> Result<Layout, Error> {
    let stored = Stored::read(file)?;
    stored.check_octree().map_err(Error::File)?;
    let geometry = stored.geometry().map_err(Error::File)?;
    let mut layout = Layout::of(schema, Some(Kind::Kcl));
    layout.chunks.extend(geometry.chunks(&layout));
    let body = stored.with_surfaces(std::iter::repeat(0));
    let bytes = [&digest(&layout, &body)[..], &body].concat();
    layout.chunks.push(geometry::hex_chunk(&layout, TREE, stored.len(), bytes));
    Ok(layout)
}

pub(super) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    let geometry = Geometry::of(layout)?;
    let bytes = match stored(layout) {
        Some((stored, true)) => {
            stored.with_surfaces(geometry.triangles.iter().map(|it| it.surface))
        }
        old => rebuild(&geometry, old.map(|it| it.0))
            .map_err(|why| geometry::fault(layout, TRIANGLES, why))?,
    };
    Ok(MappedBytes { bytes, places: vec![ChunkRange::default(); layout.chunks.len()] })
}

pub(super) fn check_surfaces(file: &[u8], count: usize) -> Result<(), String> {
    let mut surfaces = Stored::read(file).into_iter().flat_map(|it| it.surfaces()).enumerate();
    let checked = surfaces.try_for_each(|(index, surface)| {
        geometry::within(("triangle", index), "surface", surface, count).map(drop)
    });
    checked.map_err(|why| format!("{why} in its PLC"))
}

/// The triangles that the stored octree lacks at their middle. One that is yet to be built loses none.
pub(super) fn lost_triangles(layout: &Layout, geometry: &Geometry) -> Vec<usize> {
    let Some((stored, true)) = stored(layout) else { return Vec::new() };
    let is_lost = |&index: &usize| {
        let corners = geometry.corners(&geometry.triangles[index]);
        let middle = corners.map(Vec3::from).iter().sum::<Vec3>() / 3.0;
        // Nintendo's trees list a triangle that lies between two cubes in only one of them.
        let is_listed = |front: Vec3| {
            [1.0_f32, -1.0].iter().any(|&by| stored.lists((middle + by * front).into(), index))
        };
        !stored.lists(middle.into(), index)
            && geometry::normal(corners).is_some_and(|front| !is_listed(front))
    };
    (0..geometry.triangles.len()).filter(is_lost).collect()
}

/// The file that `TREE` keeps, and whether the triangles are still its own.
fn stored(layout: &Layout) -> Option<(Stored<'_>, bool)> {
    let (kept, body) = bytes_of(layout, TREE).split_first_chunk()?;
    Some((Stored::read(body).ok()?, *kept == digest(layout, body)))
}

/// Of the stored file and the triangles, without their surfaces.
fn digest(layout: &Layout, body: &[u8]) -> [u8; 4] {
    let mut all = [body, bytes_of(layout, VERTICES)].concat();
    for row in bytes_of(layout, TRIANGLES).as_chunks::<14>().0 {
        all.extend_from_slice(&row[..12]);
    }
    geometry::digest(&all)
}

/// A new file. A triangle that `old` has keeps its prism and its cubes, and one without area is left out.
fn rebuild(geometry: &Geometry, old: Option<Stored>) -> Result<Vec<u8>, String> {
    let (mut keys, mut known) = (Vec::new(), HashMap::<_, (Prism, Vec<u16>)>::default());
    if let Some((old, before)) = old.and_then(|old| Some((old, old.geometry().ok()?))) {
        keys.extend(before.triangles.iter().map(|it| geometry::key(before.corners(it))));
        known.extend(keys.iter().zip(old.prisms()?).map(|(&key, it)| (key, (it, Vec::new()))));
    }
    let mut prisms = Vec::new();
    for triangle in &geometry.triangles {
        let corners = geometry.corners(triangle);
        if geometry::normal(corners).is_some() {
            let kept = known.get_mut(&geometry::key(corners)).map(|(prism, successors)| {
                successors.push(prisms.len() as u16);
                *prism
            });
            let prism = kept.unwrap_or_else(|| Prism::of(corners));
            prisms.push(Prism { surface: triangle.surface, ..prism });
        }
    }
    geometry::check_count("triangles", prisms.len())?;
    let triangles = Vec::from_iter(prisms.iter().map(Prism::corners));
    let successors = Vec::from_iter(keys.iter().map(|key| &known[key].1[..]));
    let updated = old.and_then(|old| octree::update(old.octree()?, &triangles, &successors));
    stored::write(&prisms, &updated.map_or_else(|| octree::build(&triangles), Ok)?)
}
