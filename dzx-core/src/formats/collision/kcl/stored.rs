//! The bytes of a KCL.

use foldhash::{HashMap, HashSet};
use glam::Vec3;

use super::{
    octree::{IS_LIST, Octree},
    prism::Prism,
    weld::Welder,
};
use crate::formats::{
    collision::geometry::{self, Geometry, Indexed, NONE, point_key, u16_at, u32_at, within},
    error::Error,
};

const HEADER: usize = 0x38;
const PRISM: usize = 0x10;
/// Where a prism has its surface.
const SURFACE: usize = 0x0E;

/// The most positions or normals.
const MAX_VECTORS: usize = 1 << 16;

/// A file whose four sections lie within it, in order.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    file: &'a [u8],
    /// Where the positions, the normals, the prisms and the octree start.
    starts: [usize; 4],
}

impl<'a> Stored<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self, Error> {
        let header = geometry::header(file, HEADER)?;
        let mut starts = [0, 4, 8, 12].map(|at| u32_at(header, at) as usize);
        // Prisms are numbered from 1.
        starts[2] = starts[2].saturating_add(PRISM);
        let names = ["positions", "normals", "prisms", "octree"];
        for (section, name) in names.into_iter().enumerate() {
            let (start, least) = (starts[section], starts[..section].last().unwrap_or(&HEADER));
            if !(*least..=file.len()).contains(&start) {
                let why = format!("not between {least:#x} and its end at {:#x}", file.len());
                return Err(Error::File(format!(
                    "the collision has its {name} at {start:#x}, {why}"
                )));
            }
        }
        let stored = Self { file, starts };
        geometry::check_count("prisms", stored.len()).map_err(Error::File)?;
        Ok(stored)
    }

    /// How many prisms it has.
    pub fn len(&self) -> usize {
        self.rows().len()
    }

    fn section(&self, section: usize) -> &'a [u8] {
        &self.file[self.starts[section]..self.starts[section + 1]]
    }

    fn rows(&self) -> &'a [[u8; PRISM]] {
        self.section(2).as_chunks().0
    }

    pub fn surfaces(self) -> impl Iterator<Item = u16> {
        self.rows().iter().map(|row| u16_at(row, SURFACE))
    }

    pub fn prisms(&self) -> Result<Vec<Prism>, String> {
        let [positions, normals] = [0, 1].map(|section| geometry::vectors(self.section(section)));
        let read = |(index, row): (usize, &[u8; PRISM])| {
            let pick = |name, all: &[[f32; 3]], at| {
                within(("prism", index + 1), name, u16_at(row, at), all.len()).map(|it| all[it])
            };
            let normal = |at| pick("normal", &normals, at);
            Ok(Prism {
                position: pick("position", &positions, 4)?,
                normals: [normal(6)?, normal(8)?, normal(10)?, normal(12)?],
                height: f32::from_bits(u32_at(row, 0)),
                surface: u16_at(row, SURFACE),
            })
        };
        self.rows().iter().enumerate().map(read).collect()
    }

    /// A triangle for each prism. The stored positions are the first vertices.
    pub fn geometry(&self) -> Result<Geometry, String> {
        let mut welder = Welder::with_capacity(self.len());
        for position in geometry::vectors(self.section(0)).into_iter().take(MAX_VECTORS) {
            welder.add(position);
        }
        let triangle = |(prism, row): (Prism, &[u8; PRISM])| {
            let [_, b, c] = prism.corners();
            let vertices = [u16_at(row, 4).into(), welder.find_or_add(b), welder.find_or_add(c)];
            Indexed { vertices, surface: prism.surface, group: NONE }
        };
        let triangles = self.prisms()?.into_iter().zip(self.rows()).map(triangle).collect();
        let geometry = Geometry { vertices: welder.vertices, triangles };
        geometry.check_vertices()?;
        Ok(geometry)
    }

    /// The file, with these surfaces for its prisms.
    pub fn with_surfaces(&self, surfaces: impl Iterator<Item = u16>) -> Vec<u8> {
        let mut file = self.file.to_vec();
        let rows = file[self.starts[2]..self.starts[3]].chunks_exact_mut(PRISM);
        for (row, surface) in rows.zip(surfaces) {
            row[SURFACE..].copy_from_slice(&surface.to_be_bytes());
        }
        file
    }

    /// The greatest coordinates within the area, counted from its lowest corner.
    fn extent(&self) -> [u32; 3] {
        [0x20, 0x24, 0x28].map(|at| !u32_at(self.file, at))
    }

    /// The lowest corner of the area.
    fn low(&self) -> [f32; 3] {
        [0x14, 0x18, 0x1C].map(|at| f32::from_bits(u32_at(self.file, at)))
    }

    /// The log2 of a root cube's width.
    fn shift(&self) -> u32 {
        u32_at(self.file, 0x2C).min(31)
    }

    /// The index of the root cube that holds a point of the area.
    fn root(&self, point: [u32; 3]) -> u64 {
        let [x, y, z] = point.map(|part| u64::from(part >> self.shift()));
        let [row, layer] = [0x30, 0x34].map(|at| u32_at(self.file, at).min(31));
        x | y << row | z << layer
    }

    /// Its octree, unless the header numbers the root cubes in another way than Nintendo's do.
    pub fn octree(&self) -> Option<Octree> {
        let (bits, shift) = (self.extent().map(u32::count_ones), self.shift());
        let low = self.low();
        let octree = Octree { low, bits, shift, bytes: self.file[self.starts[3]..].to_vec() };
        let is_sound =
            bits.iter().all(|it| (shift..32).contains(it)) && Vec3::from(low).is_finite();
        let stored: [u32; 9] = std::array::from_fn(|at| u32_at(self.file, 0x14 + 4 * at));
        (is_sound && area_words(&octree) == stored).then_some(octree)
    }

    /// Refuses an octree in which a search would loop, or leave the file.
    pub fn check_octree(&self) -> Result<(), String> {
        let roots = usize::try_from(self.root(self.extent()) + 1).unwrap_or(usize::MAX);
        let mut pending = vec![(self.starts[3], roots, self.shift())];
        // Blocks and the ends of lists may be shared, and each is checked once.
        let (mut blocks, mut is_checked) = (HashSet::default(), vec![false; self.file.len()]);
        while let Some((block, count, shift)) = pending.pop() {
            let words = self.file.get(block..).and_then(|rest| rest.as_chunks().0.get(..count));
            let words = words.ok_or_else(|| format!("the octree leaves the file at {block:#x}"))?;
            for word in words.iter().copied().map(u32::from_be_bytes) {
                let target = block + (word & !IS_LIST) as usize;
                if word & IS_LIST != 0 {
                    self.check_list(target + 2, &mut is_checked)?;
                } else if word == 0 || shift == 0 {
                    let why = "loops, or splits a cube of width 1";
                    return Err(format!("the octree {why}, at {block:#x}"));
                } else if blocks.insert((target, shift)) {
                    pending.push((target, 8, shift - 1));
                }
            }
        }
        Ok(())
    }

    fn check_list(&self, start: usize, is_checked: &mut [bool]) -> Result<(), String> {
        for at in (start..).step_by(2) {
            let cut = || format!("the octree's list at {start:#x} does not end within the file");
            let prism = usize::from(u16_at(self.file.get(at..at + 2).ok_or_else(cut)?, 0));
            if prism > self.len() {
                let why = format!("names prism {prism}, but there are only {}", self.len());
                return Err(format!("the octree's list at {start:#x} {why}"));
            } else if prism == 0 || std::mem::replace(&mut is_checked[at], true) {
                break;
            }
        }
        Ok(())
    }

    /// Whether the cube that holds the point lists the triangle with this index.
    pub fn lists(&self, point: [f32; 3], triangle: usize) -> bool {
        let point = (Vec3::from(point) - Vec3::from(self.low())).as_uvec3().to_array();
        let is_inside = point.iter().zip(self.extent()).all(|(&part, most)| part <= most);
        let list = self.list_at(point).filter(|_| is_inside).unwrap_or_default();
        let prisms = list.as_chunks().0.iter().map(|&it| usize::from(u16::from_be_bytes(it)));
        prisms.take_while(|&prism| prism != 0).any(|prism| prism == triangle + 1)
    }

    /// The bytes from the start of the list of the cube that holds a point of the area.
    fn list_at(&self, point: [u32; 3]) -> Option<&'a [u8]> {
        let (mut rest, mut shift) = (&self.file[self.starts[3]..], self.shift());
        let mut slot = usize::try_from(self.root(point)).ok()?;
        loop {
            let word = u32::from_be_bytes(*rest.as_chunks().0.get(slot)?);
            rest = rest.get((word & !IS_LIST) as usize..)?;
            if word & IS_LIST != 0 {
                return rest.get(2..);
            }
            shift = shift.checked_sub(1)?;
            let [x, y, z] = point.map(|part| (part >> shift & 1) as usize);
            slot = x | y << 1 | z << 2;
        }
    }
}

/// A file of these prisms, which the octree lists.
pub(super) fn write(prisms: &[Prism], octree: &Octree) -> Result<Vec<u8>, String> {
    let (positions, position_of) = number(prisms.iter().map(|it| it.position), point_key);
    // The largest retail rooms fit only if normals that differ in their last bits are shared.
    let mut shared = [30, 22, 19, 16].into_iter().map(|bits| {
        let key = |normal: [f32; 3]| normal.map(|part| (part * (1 << bits) as f32).round() as i32);
        number(prisms.iter().flat_map(|it| it.normals), key)
    });
    let (normals, normal_of) = shared.find(|it| it.0.len() <= MAX_VECTORS).ok_or_else(|| {
        let why = format!("need more than the {MAX_VECTORS} normals that the game can number");
        format!("the {} triangles {why}; each takes up to four", prisms.len())
    })?;

    let first_normal = HEADER + 12 * positions.len();
    let first_prism = first_normal + 12 * normals.len();
    let starts = [HEADER, first_normal, first_prism - PRISM, first_prism + PRISM * prisms.len()];
    let mut words = Vec::from(starts.map(|start| start as u32));
    words.push(1.0_f32.to_bits());
    words.extend(area_words(octree));
    words.extend(positions.iter().chain(&normals).flatten().map(|part| part.to_bits()));
    let mut file = Vec::from_iter(words.into_iter().flat_map(u32::to_be_bytes));
    for ((prism, position), normals) in prisms.iter().zip(position_of).zip(normal_of.chunks(4)) {
        file.extend(prism.height.to_be_bytes());
        let indexes = [position].into_iter().chain(normals.iter().copied()).chain([prism.surface]);
        file.extend(indexes.flat_map(u16::to_be_bytes));
    }
    file.extend(&octree.bytes);
    Ok(file)
}

/// The end of the header: the area's corner and masks, and how its root cubes are numbered.
fn area_words(&Octree { low, bits, shift, .. }: &Octree) -> Vec<u32> {
    let [x, y, _] = bits.map(|bits| bits - shift);
    [low.map(f32::to_bits), bits.map(|bits| u32::MAX << bits), [shift, x, x + y]].concat()
}

/// The first vector with each key, and the index among those of each vector.
fn number<K: Eq + std::hash::Hash>(
    vectors: impl Iterator<Item = [f32; 3]>,
    key: impl Fn([f32; 3]) -> K,
) -> (Vec<[f32; 3]>, Vec<u16>) {
    let (mut known, mut distinct) = (HashMap::default(), Vec::new());
    let indexes = vectors.map(|vector| {
        *known.entry(key(vector)).or_insert_with(|| {
            distinct.push(vector);
            (distinct.len() - 1) as u16
        })
    });
    let indexes = indexes.collect();
    (distinct, indexes)
}
