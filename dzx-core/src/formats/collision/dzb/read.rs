//! A DZB's bytes to its chunks, with a note for each way in which it is not stored as Nintendo's are.

use std::ops::Range;

use super::{
    tables::{GROUP_FIELDS, GROUP_LINKS, GROUP_ROW, HEADER, NAME, POINTERS, TABLES, TableShape},
    tree::{self, Tree},
    write::check_triangles,
};
use crate::{
    Kind, Layout,
    formats::{
        collision::{
            geometry::{
                self, GROUPS, Geometry, LEAVES, SURFACES, TREE, TRIANGLES, VERTICES, u16_at, u32_at,
            },
            padding,
        },
        error::Error,
    },
    model::{layout::FileNotes, schema::GameSchema},
};

/// Reads it as the first game of `schemas` that keeps its surfaces where this file does.
pub(in crate::formats::collision) fn read(
    file: &[u8],
    schemas: &[&'static GameSchema],
) -> Result<Layout, Error> {
    let header = geometry::header(file, HEADER)?;
    let mut ranges = [const { 0..0 }; 6];
    for (range, shape) in ranges.iter_mut().zip(&TABLES) {
        *range = table_range(file, shape)?;
    }
    let [vertices, triangles, nodes, surfaces, blocks, groups] =
        ranges.clone().map(|range| file.get(range).unwrap_or_default());
    let has_own = |schema| geometry::record(schema, Some(Kind::Collision), SURFACES).is_some();
    let needs_plc = surfaces.is_empty() && !triangles.is_empty();
    let schema = *schemas.iter().find(|it| has_own(it) != needs_plc).unwrap_or(&schemas[0]);
    if !has_own(schema) && ranges[3] != (0..0) {
        let game = schema.game();
        return Err(Error::File(format!("it has a table of surfaces, as no DZB of {game} does")));
    }

    let mut layout = Layout::of(schema, Some(Kind::Collision));
    let groups = groups.as_chunks::<GROUP_ROW>().0;
    let (entries, names) = read_groups(file, groups)?;
    let chunks = [
        geometry::table_chunk(&layout, GROUPS, entries),
        geometry::table_chunk(&layout, SURFACES, surfaces.to_vec()),
        geometry::table_chunk(&layout, VERTICES, vertices.to_vec()),
        geometry::table_chunk(&layout, TRIANGLES, triangles.to_vec()),
        geometry::hex_chunk(&layout, LEAVES, blocks.len() / 2, blocks.to_vec()),
    ];
    // A table that the header does not point at has no chunk.
    let is_null = |magic| TABLES.iter().zip(&ranges).any(|it| it.0.magic == magic && it.1.end == 0);
    layout.chunks.extend(chunks.into_iter().filter(|chunk| !is_null(chunk.magic)));

    let tree = Tree {
        links: groups.iter().map(|row| GROUP_LINKS.map(|at| u16_at(row, at))).collect(),
        nodes: tree::words(nodes),
        blocks: tree::words::<1>(blocks).into_flattened(),
    };
    let (parents, geometry) = (tree::parents(&layout)?, Geometry::of(&layout)?);
    check_triangles(&layout, &geometry, parents.len())?;
    tree.reached(&parents, geometry.triangles.len()).map_err(Error::File)?;
    let bytes = tree.chunk_bytes(&layout);
    layout.chunks.push(geometry::hex_chunk(&layout, TREE, tree.nodes.len(), bytes));

    if header[POINTERS..] != [0; HEADER - POINTERS] {
        layout.notes.lead = header[POINTERS..].to_vec();
    }
    note_arrangement(&mut layout, file, &ranges, &names)?;
    Ok(layout)
}

/// Where a table lies. An empty one may lie anywhere.
fn table_range(file: &[u8], shape: &TableShape) -> Result<Range<usize>, Error> {
    let [count, offset] = [0, 4].map(|at| u32_at(file, shape.pointer + at) as usize);
    let fit = file.len().saturating_sub(offset) / shape.row;
    if count > fit {
        return Err(geometry::overrun(shape.name, count, offset, fit));
    }
    geometry::check_count(shape.name, count).map_err(Error::File)?;
    Ok(offset..offset + count * shape.row)
}

/// The entries of `GRUP`, and where each one's name lies, with its NUL.
fn read_groups(
    file: &[u8],
    rows: &[[u8; GROUP_ROW]],
) -> Result<(Vec<u8>, Vec<Range<usize>>), Error> {
    let (mut entries, mut names) = (Vec::new(), Vec::new());
    for (index, row) in rows.iter().enumerate() {
        let at = u32_at(row, 0) as usize;
        let rest = file.get(at..).unwrap_or_default();
        let len = rest.iter().take(NAME + 1).position(|&byte| byte == 0).ok_or_else(|| {
            let why = format!("does not end within the file, or within {NAME} bytes");
            Error::File(format!("the name of group {index}, at {at:#x}, {why}"))
        })?;
        entries.extend(&rest[..len]);
        entries.resize(entries.len() + NAME - len, 0);
        entries.extend(GROUP_FIELDS.into_iter().flat_map(|range| &row[range]));
        names.push(at..at + len + 1);
    }
    Ok((entries, names))
}

fn note_arrangement(
    layout: &mut Layout,
    file: &[u8],
    ranges: &[Range<usize>; 6],
    names: &[Range<usize>],
) -> Result<(), Error> {
    let mut stored: Vec<_> = (0..TABLES.len()).filter(|&it| !ranges[it].is_empty()).collect();
    stored.sort_by_key(|&table| ranges[table].start);
    let mut gaps = Vec::new();
    let mut end = HEADER;
    for &table in &stored {
        let Range { start, end: next } = ranges[table];
        let overlap = || {
            let name = TABLES[table].name;
            Error::File(format!("the {name} at {start:#x} overlap the header or another table"))
        };
        gaps.push(file.get(end..start).ok_or_else(overlap)?);
        end = next;
    }

    let is_next = |end, name: &Range<usize>| (name.start == end).then_some(name.end);
    let names_end = names.iter().try_fold(end, is_next);
    let end = names_end.unwrap_or(end);
    let first_padding = [&file[end..]].into_iter().chain(gaps.clone()).find(|it| !it.is_empty());
    layout.notes.fill = first_padding.and_then(padding::fill_of);
    padding::note_ending(&mut layout.notes, file, end);

    let fill = layout.notes.fill.unwrap_or(FileNotes::FILL);
    let place = |layout: &Layout, table: usize| geometry::position(layout, TABLES[table].magic);
    let mut previous: Option<usize> = None;
    for ((&table, gap), order) in stored.iter().zip(gaps).zip(0..) {
        let Some(own) = place(layout, table) else { continue };
        let align = TABLES[table].align as usize;
        let is_aligned = ranges[table].start.is_multiple_of(align);
        if !(is_aligned && gap.len() < align && gap.iter().all(|&byte| byte == fill)) {
            let before = &mut layout.notes.before;
            *previous.map_or(before, |at| &mut layout.chunks[at].notes.after) = gap.to_vec();
        }
        let notes = &mut layout.chunks[own].notes;
        notes.align = (!is_aligned).then_some(1);
        notes.order = (!stored.is_sorted()).then_some(order);
        if TABLES[table].magic == GROUPS && names_end.is_none() {
            notes.points_at = names.iter().map(|name| name.start as u32).collect();
        }
        previous = Some(own);
    }
    for table in (0..TABLES.len()).filter(|table| !stored.contains(table)) {
        if let Some(own) = place(layout, table) {
            layout.chunks[own].notes.offset = Some(ranges[table].start as u32);
        }
    }
    Ok(())
}
