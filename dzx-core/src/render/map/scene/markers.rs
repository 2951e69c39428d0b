//! Entries as objects: a pointer for each, a trigger's volume, and a path's line.

use std::{collections::BTreeMap, f32::consts::TAU};

use glam::Quat;
use serde_json::{Map, Value};

use crate::{
    formats::gltf::{Node, Writer},
    render::map::{
        marks::{Mark, Volume},
        style::MarkKind,
    },
};

/// A wedge that stands on the origin and points along +z, about half as tall as Link.
const POINTER: [[f32; 3]; 4] =
    [[-25.0, 0.0, -25.0], [25.0, 0.0, -25.0], [0.0, 0.0, 50.0], [0.0, 70.0, -10.0]];
const POINTER_FACES: [u32; 12] = [0, 1, 2, 0, 2, 3, 2, 1, 3, 1, 0, 3];
const ROUND_SIDES: u8 = 24;

/// Writes marks. Those of one kind share a mesh.
#[derive(Default)]
pub(super) struct Markers {
    pointers: BTreeMap<MarkKind, Option<usize>>,
    /// By whether it is round.
    volumes: BTreeMap<bool, Option<usize>>,
}

impl Markers {
    /// A node for each kind among the marks, which holds those that have a position.
    pub fn write<'a>(
        &mut self,
        writer: &mut Writer,
        marks: impl Iterator<Item = &'a Mark<'a>>,
    ) -> Vec<usize> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for mark in marks.filter(|mark| !mark.is_removed()) {
            kinds.entry(mark.kind).or_default().extend(self.mark(writer, mark));
        }
        kinds
            .into_iter()
            .filter_map(|(kind, nodes)| writer.group(kind.style().title, nodes))
            .collect()
    }

    fn mark(&mut self, writer: &mut Writer, mark: &Mark) -> Option<usize> {
        let (pos, style) = (mark.pos?, mark.kind.style());
        let material =
            |writer: &mut Writer| writer.plain_material(style.title, colour(style.colour));
        let node = Node { name: mark.name.to_string(), extras: fields(mark), ..Node::default() };
        if mark.points.len() > 1 {
            let again =
                mark.points.first().filter(|_| mark.entry.number_named("closed") == Some(1));
            let material = material(writer);
            let line =
                writer.line(&Vec::from_iter(mark.points.iter().chain(again).copied()), material);
            let mesh = writer.mesh(&mark.name, vec![line]);
            return Some(writer.node(Node { mesh, ..node }));
        }
        let mesh = *self.pointers.entry(mark.kind).or_insert_with(|| {
            let material = material(writer);
            let pointer = writer.triangles(&POINTER, &POINTER_FACES, material);
            writer.mesh(style.title, vec![pointer])
        });
        let children = Vec::from_iter(mark.volume.map(|volume| self.volume(writer, volume)));
        let rotation = mark.heading.map(|it| Quat::from_rotation_y(it.to_radians()).to_array());
        Some(writer.node(Node { mesh, children, translation: Some(pos), rotation, ..node }))
    }

    /// Its edges alone, so that it hides nothing.
    fn volume(&mut self, writer: &mut Writer, Volume { is_round, size }: Volume) -> usize {
        let mesh = *self.volumes.entry(is_round).or_insert_with(|| {
            let style = MarkKind::Trigger.style();
            let material = writer.plain_material(style.title, colour(style.colour));
            let ring: Vec<_> = match is_round {
                true => (0..ROUND_SIDES)
                    .map(|side| (f32::from(side) * TAU / f32::from(ROUND_SIDES)).sin_cos())
                    .collect(),
                false => vec![(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)],
            };
            let at = |y: f32| ring.iter().chain(&ring[..1]).map(|&(x, z)| [x, y, z]).collect();
            let posts =
                ring.iter().step_by(ring.len() / 4).map(|&(x, z)| vec![[x, 0.0, z], [x, 1.0, z]]);
            let lines = [at(0.0), at(1.0)].into_iter().chain(posts);
            let lines = lines.map(|points: Vec<_>| writer.line(&points, material)).collect();
            writer.mesh("volume", lines)
        });
        writer.node(Node { name: "volume".into(), mesh, scale: Some(size), ..Node::default() })
    }
}

/// Which entry it is, and its fields as text has them.
fn fields(mark: &Mark) -> Value {
    let mut fields = Map::new();
    fields.insert("entry".into(), format!("{} {}", mark.chunk.magic(), mark.id.index).into());
    for field in mark.entry.fields().chain(mark.entry.params()) {
        fields.insert(field.name().into(), field.spell(&mark.entry.value(field)).into());
    }
    fields.into()
}

/// From `#rrggbb`.
fn colour(css: &str) -> [u8; 4] {
    let [_, r, g, b] = u32::from_str_radix(&css[1..], 16).unwrap_or(0).to_be_bytes();
    [r, g, b, u8::MAX]
}
