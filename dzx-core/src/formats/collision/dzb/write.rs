//! A DZB's chunks to its bytes, with the stored tree if that still fits them and else a new one.

use std::borrow::Cow;

use super::{
    build::build,
    tables::{GROUP_ENTRY, GROUP_FIELDS, GROUP_LINKS, GROUP_ROW, HEADER, NAME, POINTERS, TABLES},
    tree::{self, Tree},
};
use crate::{
    Layout,
    formats::{
        collision::{
            geometry::{self, GROUPS, Geometry, SURFACES, TRIANGLES, VERTICES, bytes_of, within},
            padding,
        },
        error::Error,
        layout::{ChunkRange, MappedBytes},
    },
    model::layout::ChunkNotes,
    util::bytes::until_nul,
};

pub(in crate::formats::collision) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    for shape in &TABLES {
        let count = geometry::table_of(layout, shape.magic).map_or(0, |table| table.len());
        geometry::check_count(shape.name, count)
            .map_err(|why| geometry::fault(layout, shape.magic, why))?;
    }
    let (parents, geometry) = (tree::parents(layout)?, Geometry::of(layout)?);
    check_triangles(layout, &geometry, parents.len())?;
    let rows = bytes_of(layout, TRIANGLES);
    let (tree, triangles) = match Tree::stored(layout) {
        Some(tree) => (tree, Cow::from(rows)),
        None => {
            let (tree, order) =
                build(&geometry, &parents).map_err(|why| geometry::fault(layout, GROUPS, why))?;
            let rows = rows.as_chunks::<10>().0;
            let sorted = Vec::from_iter(order.into_iter().map(|index| rows[index as usize]));
            (tree, sorted.into_flattened().into())
        }
    };
    let groups = bytes_of(layout, GROUPS).as_chunks::<GROUP_ENTRY>().0;
    let tables = [
        bytes_of(layout, VERTICES),
        &triangles,
        &tree::to_bytes(tree.nodes.as_flattened()),
        bytes_of(layout, SURFACES),
        &tree::to_bytes(&tree.blocks),
        &group_rows(groups, &tree),
    ];
    let names = Vec::from_iter(groups.iter().map(|entry| until_nul(&entry[..NAME])));

    // Names that lay among the other bytes stay there, as long as those still spell them.
    let group_chunk = geometry::position(layout, GROUPS).unwrap_or_default();
    let noted = &layout.chunks[group_chunk].notes.points_at;
    if noted.len() == names.len() {
        let mut written = lay_out(layout, tables)?;
        point_at_names(&mut written, group_chunk, noted);
        padding::write_ending(&mut written.bytes, &layout.notes);
        let is_there = |(&at, name): (&u32, &&[u8])| {
            let rest = written.bytes.get(at as usize..).and_then(|it| it.strip_prefix(*name));
            rest.is_some_and(|rest| rest.starts_with(&[0]))
        };
        if noted.iter().zip(&names).all(is_there) {
            return Ok(written);
        }
    }
    let mut written = lay_out(layout, tables)?;
    let mut offsets = Vec::with_capacity(names.len());
    for name in names {
        offsets.push(written.bytes.len() as u32);
        written.bytes.extend(name.iter().chain(&[0]));
    }
    point_at_names(&mut written, group_chunk, &offsets);
    padding::write_ending(&mut written.bytes, &layout.notes);
    Ok(written)
}

/// Refuses a triangle whose group or surface does not exist. Without any, the surfaces are a PLC's.
pub(super) fn check_triangles(
    layout: &Layout,
    geometry: &Geometry,
    groups: usize,
) -> Result<(), Error> {
    let surfaces = geometry::table_of(layout, SURFACES).map_or(0, |table| table.len());
    let mut triangles = geometry.triangles.iter().enumerate();
    let checked = triangles.try_for_each(|(index, triangle)| {
        if surfaces > 0 {
            within(("triangle", index), "surface", triangle.surface, surfaces)?;
        }
        within(("triangle", index), "group", triangle.group, groups).map(drop)
    });
    checked.map_err(|why| geometry::fault(layout, TRIANGLES, why))
}

/// The groups as they are stored, without the offsets of their names.
fn group_rows(entries: &[[u8; GROUP_ENTRY]], tree: &Tree) -> Vec<u8> {
    let row = |(entry, links): (&[u8; GROUP_ENTRY], &[u16; 4])| {
        let mut row = [0; GROUP_ROW];
        for (at, &byte) in GROUP_FIELDS.into_iter().flatten().zip(&entry[NAME..]) {
            row[at] = byte;
        }
        for (at, link) in GROUP_LINKS.into_iter().zip(links) {
            row[at..at + 2].copy_from_slice(&link.to_be_bytes());
        }
        row
    };
    entries.iter().zip(&tree.links).flat_map(row).collect()
}

/// The header, and the bytes of each of the [`TABLES`].
fn lay_out(layout: &Layout, tables: [&[u8]; 6]) -> Result<MappedBytes, Error> {
    let mut bytes = Vec::with_capacity(tables.iter().map(|it| it.len()).sum::<usize>() + 4096);
    bytes.resize(HEADER, 0);
    match layout.notes.lead.len() {
        0 => {}
        4 => bytes[POINTERS..].copy_from_slice(&layout.notes.lead),
        _ => return Err(Error::File("the `lead` of a DZB has 4 bytes".into())),
    }
    bytes.extend(&layout.notes.before);

    let (plain, mut places) =
        (ChunkNotes::default(), vec![ChunkRange::default(); layout.chunks.len()]);
    let mut order = Vec::from_iter(TABLES.iter().zip(tables).map(|(shape, rows)| {
        let place = geometry::position(layout, shape.magic);
        (shape, rows, place, place.map_or(&plain, |at| &layout.chunks[at].notes))
    }));
    order.sort_by_key(|(.., notes)| notes.order.unwrap_or(u32::MAX));
    for (shape, rows, place, notes) in order {
        let offset = match notes.offset.or(place.is_none().then_some(0)) {
            Some(offset) if rows.is_empty() => offset,
            _ => {
                padding::pad(&mut bytes, &layout.notes, notes.align.unwrap_or(shape.align));
                bytes.len() as u32
            }
        };
        let count = (rows.len() / shape.row) as u32;
        bytes[shape.pointer..][..8]
            .copy_from_slice([count, offset].map(u32::to_be_bytes).as_flattened());
        if let Some(place) = place {
            let body = bytes.len()..bytes.len() + rows.len();
            places[place] = ChunkRange { header: 0..0, body, count };
        }
        bytes.extend_from_slice(rows);
        bytes.extend(&notes.after);
    }
    Ok(MappedBytes { bytes, places })
}

fn point_at_names(written: &mut MappedBytes, group_chunk: usize, offsets: &[u32]) {
    let place = &mut written.places[group_chunk];
    let rows = written.bytes[place.body.clone()].chunks_mut(GROUP_ROW);
    for (row, offset) in rows.zip(offsets) {
        row[..4].copy_from_slice(&offset.to_be_bytes());
    }
    // The rows are not shaped like the chunk's entries, so no byte of them can be named by a field.
    place.count = 0;
}
