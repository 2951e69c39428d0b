//! The floor as regions to fill: collision cut into slices by height, or a vector map.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    geometry::{Bounds, Path, Point, Union, flat, is_drawable, turned},
    heights::{Bands, Tiers},
    marks::{point_of, radians},
    style::Paint,
    table,
};
use crate::{
    Layout,
    collision::{Collision, Terrain, Triangle},
    layout::Entry,
};

/// How many levels of liquid in one room get an exact shore.
const MOST_SHORES: usize = 16;

/// The triangles of a collision that are seen from above.
#[derive(Debug)]
pub(super) struct Floor {
    vertices: Vec<[f32; 3]>,
    facets: Vec<Facet>,
    /// It serves every room, whichever file holds it.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub vertices: [u16; 3],
    pub terrain: Terrain,
    pub is_solid: bool,
    pub exit: Option<u8>,
}

impl Floor {
    pub fn of(collision: &Collision) -> Self {
        let seen = collision.triangles().filter(|triangle| triangle.faces_up());
        let mut last: Option<(Triangle, Facet)> = None;
        let facets = seen.map(|triangle| {
            let vertices = triangle.vertices();
            let facet = match last {
                Some((before, facet)) if triangle.is_like(before) => Facet { vertices, ..facet },
                _ => Facet {
                    vertices,
                    terrain: triangle.terrain(),
                    is_solid: triangle.is_solid(),
                    exit: triangle.get("exit").and_then(|exit| exit.try_into().ok()),
                },
            };
            last = Some((triangle, facet));
            facet
        });
        let mut facets: Vec<_> = facets.filter(|facet| facet.terrain != Terrain::Air).collect();
        facets.shrink_to_fit();
        Self { vertices: collision.vertices().to_vec(), facets, is_shared: false }
    }

    pub fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    pub fn facets(&self) -> impl Iterator<Item = &Facet> + Clone {
        self.facets.iter()
    }

    pub fn corners(&self, &Facet { vertices: [a, b, c], .. }: &Facet) -> [[f32; 3]; 3] {
        let corner = |vertex| self.vertices[usize::from(vertex)];
        [corner(a), corner(b), corner(c)]
    }
}

/// The height of each corner of a room's ground. Those under its largest water count as the shore.
pub(super) fn dry_heights(floor: &Floor) -> impl Iterator<Item = f32> {
    let of = |terrain| {
        floor.facets().filter(move |facet| facet.terrain == terrain).map(|it| floor.corners(it))
    };
    let extent = |corners: &[[f32; 3]; 3]| {
        Bounds::of(corners.map(flat)).map_or(0.0, |it| it.size().iter().product())
    };
    let largest = of(Terrain::Water).max_by(|a, b| extent(a).total_cmp(&extent(b)));
    let level = largest.map_or(0.0, |corners| corners[0][1]);
    let pool = Bounds::of(of(Terrain::Water).flatten().filter(|it| it[1] == level).map(flat));
    let corners = of(Terrain::Ground).flatten().filter(is_drawable);
    corners.map(move |it| {
        if pool.is_some_and(|pool| pool.holds(flat(it))) { it[1].max(level) } else { it[1] }
    })
}

/// A part of the floor with one look.
#[derive(Debug, Serialize)]
pub(super) struct Region {
    pub paint: Paint,
    /// For ground.
    pub shade: usize,
    pub fill: Path,
    /// Its walls and drops.
    pub rim: Path,
    pub bounds: Bounds,
    pub room: Option<u8>,
    pub tier: Option<i32>,
    /// For a vector map that belongs to a layer.
    pub layer: Option<u8>,
    /// Regions are drawn from the lowest up.
    #[serde(skip)]
    pub height: f32,
}

impl Region {
    fn of(union: Union, paint: Paint, room: Option<u8>, height: f32) -> Option<Self> {
        let outline = union.outline();
        let rim = if paint == Paint::Ground { outline.rim } else { Path::default() };
        let (fill, bounds) = (outline.fill, outline.bounds?);
        Some(Self { paint, shade: 0, fill, rim, bounds, room, tier: None, layer: None, height })
    }
}

/// The regions of one room's collision. Ground is also cut where liquid lies, so that drawing
/// upwards leaves the true shore.
pub(super) fn relief(
    floor: &Floor,
    room: Option<u8>,
    bands: Option<Bands>,
    tiers: &Tiers,
) -> Vec<Region> {
    let liquid = floor.facets().filter(|facet| !facet.is_solid);
    let mut cuts = sorted(liquid.map(|facet| span(&floor.corners(facet)).0).collect());
    cuts.truncate(MOST_SHORES);
    cuts.extend(bands.into_iter().flat_map(Bands::cuts).chain(tiers.cuts.iter().copied()));
    let cuts = sorted([&cuts[..], &[f32::MIN, f32::MAX]].concat());

    let mut slices = BTreeMap::<_, Union>::new();
    let (mut exits, mut corners) = (BTreeMap::new(), Vec::new());
    for facet in floor.facets() {
        let triangle = floor.corners(facet);
        let paint = match facet.terrain {
            Terrain::Ground | Terrain::Air => Paint::Ground,
            Terrain::Water => Paint::Water,
            Terrain::Lava => Paint::Lava,
            Terrain::Poison => Paint::Poison,
            Terrain::Void => Paint::Void,
        };
        let (low, high) = span(&triangle);
        let first = cuts.partition_point(|&cut| cut <= low) - 1;
        let crossed = cuts.windows(2).enumerate().skip(first);
        for (slice, ends) in crossed.take_while(|&(slice, ends)| slice == first || ends[0] < high) {
            clip(&triangle, [ends[0], ends[1]], &mut corners);
            let is_cut =
                |a: [f32; 3], b: [f32; 3]| low < high && a[1] == b[1] && ends.contains(&a[1]);
            slices.entry((slice, paint)).or_default().add(&corners, is_cut);
        }
        if let Some(exit) = facet.exit {
            let (lowest, union) = exits.entry(exit).or_insert((low, Union::default()));
            *lowest = low.min(*lowest);
            union.add(&triangle, |_, _| false);
        }
    }
    let region = |((slice, paint), union)| {
        let bottom = cuts[slice];

        let shade = bands.map_or(0, |bands| bands.shade_at(bottom));
        Some(Region { shade, tier: tiers.at(bottom), ..Region::of(union, paint, room, bottom)? })
    };
    // An exit shows even under a roof.
    let exit = |(lowest, union)| {
        Some(Region { tier: tiers.at(lowest), ..Region::of(union, Paint::Exit, room, f32::MAX)? })
    };
    slices.into_iter().filter_map(region).chain(exits.into_values().filter_map(exit)).collect()
}

/// A place on the triangles of each exit, near their middle.
pub(super) fn exit_places(floor: &Floor) -> BTreeMap<u8, [f32; 3]> {
    let mut middles = BTreeMap::<_, Vec<_>>::new();
    for facet in floor.facets() {
        facet
            .exit
            .into_iter()
            .for_each(|exit| middles.entry(exit).or_default().push(floor.corners(facet)));
    }
    let place = |triangles: Vec<[[f32; 3]; 3]>| {
        let middle = mean(triangles.as_flattened());
        let is_on = |corners: &[[f32; 3]; 3]| {
            Bounds::of(corners.map(flat)).is_some_and(|bounds| bounds.holds(flat(middle)))
        };
        if triangles.iter().any(is_on) { middle } else { mean(&triangles[0]) }
    };
    middles.into_iter().map(|(exit, triangles)| (exit, place(triangles))).collect()
}

fn mean(points: &[[f32; 3]]) -> [f32; 3] {
    let part = |axis: usize| points.iter().map(|point| f64::from(point[axis])).sum::<f64>();
    [0, 1, 2].map(|axis| (part(axis) / points.len() as f64).round() as f32)
}

fn sorted(mut heights: Vec<f32>) -> Vec<f32> {
    heights.sort_unstable_by(f32::total_cmp);
    heights.dedup();
    heights
}

fn span([a, b, c]: &[[f32; 3]; 3]) -> (f32, f32) {
    (a[1].min(b[1]).min(c[1]), a[1].max(b[1]).max(c[1]))
}

/// The part of a triangle between two heights.
fn clip(triangle: &[[f32; 3]; 3], [bottom, top]: [f32; 2], corners: &mut Vec<[f32; 3]>) {
    corners.clear();
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (triangle[from], triangle[to])) {
        if (bottom..=top).contains(&from[1]) {
            corners.push(from);
        }
        // From the lower end, so that both triangles on an edge find the same point.
        let (low, high, levels) =
            if from[1] < to[1] { (from, to, [bottom, top]) } else { (to, from, [top, bottom]) };
        for y in levels.into_iter().filter(|&y| low[1] < y && y < high[1]) {
            let along = (y - low[1]) / (high[1] - low[1]);
            let [x, z] = [0, 2].map(|axis| low[axis] + along * (high[axis] - low[axis]));
            corners.push([x, y, z]);
        }
    }
}

/// The regions of a file's vector maps: one for each floor, with its number as the tier.
pub(super) fn outlines(layout: &Layout, room: Option<u8>, names: &table::Outline) -> Vec<Region> {
    let placement = names.placement.as_ref().and_then(|names| {
        let entry = layout.chunk(&names.chunk)?.entries().next()?;
        Some((point_of(entry, entry.find(&names.offset)?.parts())?, radians(entry, &names.yaw)?))
    });
    let (offset, yaw) = placement.unwrap_or_default();
    let to_world = |[x, z]: Point| turned([x - offset[0], z - offset[1]], -yaw);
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
            let (mut union, mut rim, mut points) = (Union::default(), Path::default(), Vec::new());
            for strip in shapes(&names.strips).map(corners) {
                for &[a, b, c] in strip.array_windows() {
                    let clockwise = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
                    let wound = if clockwise { [a, b, c] } else { [a, c, b] };
                    union.add(&wound.map(|[x, z]| [x, 0.0, z]), |_, _| false);
                }
                points.extend(strip);
            }
            for line in shapes(&names.lines).map(corners) {
                rim.line(line.iter().copied());
                points.extend(line);
            }
            let number = floor.number_named(&names.floor);
            let tier = number.unwrap_or(0).clamp(i8::MIN.into(), i8::MAX.into()) as i32;
            regions.extend(Bounds::of(points).map(|bounds| Region {
                paint: Paint::Ground,
                shade: 0,
                fill: union.outline().fill,
                rim,
                bounds,
                room,
                tier: Some(tier),
                layer: chunk.layer(),
                height: tier as f32,
            }));
        }
    }
    regions
}

fn items<'a>(entry: Entry<'a>, list: &str) -> impl Iterator<Item = Entry<'a>> + use<'a> {
    entry.list(list).into_iter().flat_map(|items| items.entries())
}
