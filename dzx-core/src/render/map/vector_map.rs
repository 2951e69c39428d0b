//! The floor as a layout's own vector map gives it.

use super::{
    geometry::{Point, Polyline, rotated},
    marks::{point_of, radians},
    outline::{Outline, Union},
    relief::Region,
    style::Paint,
    table::VectorMapNames,
};
use crate::{Layout, model::layout::Entry};

/// The regions of a file's vector maps: one for each floor, with its number as the tier.
pub(super) fn regions(layout: &Layout, room: Option<u8>, names: &VectorMapNames) -> Vec<Region> {
    let placement = names.placement.as_ref().and_then(|names| {
        let entry = layout.chunk(&names.chunk)?.entries().next()?;
        Some((point_of(entry, entry.find(&names.offset)?.parts())?, radians(entry, &names.yaw)?))
    });
    let (offset, yaw) = placement.unwrap_or_default();
    let to_world = |[x, z]: Point| rotated([x - offset[0], z - offset[1]], -yaw);
    let mut regions = Vec::new();
    for (chunk, _, map) in layout.entries().filter(|(chunk, ..)| chunk.base() == *names.chunk) {
        let vertex = |vertex: Entry| point_of(vertex, vertex.record().fields()).map(to_world);
        let vertices: Vec<_> = items(map, &names.vertices).map(vertex).collect();
        let corners = |shape| -> Vec<Point> {
            let corner = |corner: Entry| {
                *vertices.get(usize::try_from(corner.number(corner.fields().next()?)?).ok()?)?
            };
            items(shape, &names.corners).filter_map(corner).collect()
        };
        for floor in items(map, &names.floors) {
            let shapes = |list| items(floor, &names.groups).flat_map(move |it| items(it, list));
            let mut union = Union::default();
            for strip in shapes(&names.strips).map(corners) {
                for &[a, b, c] in strip.array_windows() {
                    let clockwise = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
                    let [a, b, c] = if clockwise { [a, b, c] } else { [a, c, b] };
                    for [from, to] in [[a, b], [b, c], [c, a]] {
                        union.add_edge([from[0], 0.0, from[1]], [to[0], 0.0, to[1]]);
                    }
                }
            }
            let rims = shapes(&names.lines).map(corners).map(Polyline::of).collect();
            let number = floor.number_named(&names.floor);
            let tier = number.unwrap_or(0).clamp(i8::MIN.into(), i8::MAX.into()) as i32;
            let outline = Outline { rims, ..union.outline() };
            let region = Region::of(outline, Paint::Ground, room, tier as f32);
            let (tier, layer) = (Some(tier), chunk.layer());
            regions.extend(region.map(|region| Region { tier, layer, ..region }));
        }
    }
    regions
}

fn items<'a>(entry: Entry<'a>, list: &str) -> impl Iterator<Item = Entry<'a>> + use<'a> {
    entry.list(list).into_iter().flat_map(|items| items.entries())
}
