//! Shapes on the ground, written as SVG paths in whole world units.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use serde::Serialize;

/// An x and a z.
pub(super) type Point = [f32; 2];

/// No game reaches this far. A position beyond it is not drawn.
pub(super) const FARTHEST: f32 = 1e8;

pub(super) fn is_drawable(position: &[f32; 3]) -> bool {
    position.iter().all(|part| part.abs() < FARTHEST)
}

pub(super) fn flat([x, _, z]: [f32; 3]) -> Point {
    [x, z]
}

/// `point` turned about the origin, as the games turn an actor by its heading.
pub(super) fn turned([x, z]: Point, radians: f32) -> Point {
    let (sin, cos) = radians.sin_cos();
    [x * cos + z * sin, z * cos - x * sin]
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
pub(super) fn round_step(least: f32) -> f32 {
    let steps = (0..10).flat_map(|power| [1, 2, 5].map(|digit| (digit * 10_i64.pow(power)) as f32));
    steps.into_iter().find(|&step| step >= least).unwrap_or(least)
}

/// The least x and z, and the greatest.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Bounds(pub Point, pub Point);

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(|point| Self(point, point)).reduce(|Self(low, high), Self(it, _)| {
            Self([0, 1].map(|i| low[i].min(it[i])), [0, 1].map(|i| high[i].max(it[i])))
        })
    }

    pub fn corners(self) -> [Point; 2] {
        [self.0, self.1]
    }

    pub fn size(self) -> Point {
        [0, 1].map(|axis| self.1[axis] - self.0[axis])
    }

    pub fn grown(self, by: Point) -> Self {
        Self([0, 1].map(|i| self.0[i] - by[i]), [0, 1].map(|i| self.1[i] + by[i]))
    }

    pub fn holds(self, point: Point) -> bool {
        [0, 1].iter().all(|&axis| (self.0[axis]..=self.1[axis]).contains(&point[axis]))
    }
}

/// The `d` of an SVG path.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Path(pub String);

impl Path {
    pub fn command(&mut self, letter: char, points: &[Point]) -> &mut Self {
        self.numbers(letter, points.as_flattened().iter().map(|&part| whole(part)))
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>) -> &mut Self {
        self.whole_line(points.into_iter().map(|point| point.map(whole)))
    }

    pub fn close(&mut self) -> &mut Self {
        self.0.push('z');
        self
    }

    /// An oval around `middle` with these radii, turned by a heading.
    pub fn oval(&mut self, middle: Point, radii: Point, heading: f32) {
        let [x, z] = turned([radii[0], 0.0], heading);
        self.command('M', &[[middle[0] - x, middle[1] - z]]);
        for side in [2.0, -2.0] {
            let arc = [radii[0], radii[1], -heading.to_degrees(), 0.0, 0.0, x * side, z * side];
            self.numbers('a', arc.map(whole));
        }
        self.close();
    }

    /// Steps in one direction are written as one.
    fn whole_line(&mut self, mut points: impl Iterator<Item = [i32; 2]>) -> &mut Self {
        let Some(mut last) = points.next() else { return self };
        self.numbers('M', last);
        let mut steps: Vec<[i32; 2]> = Vec::new();
        for point in points {
            let step = [point[0] - last[0], point[1] - last[1]];
            last = point;
            match steps.last_mut() {
                Some(before) if runs_on(*before, step) => {
                    *before = [before[0] + step[0], before[1] + step[1]];
                }
                _ => steps.push(step),
            }
        }
        if steps.is_empty() { self } else { self.numbers('l', steps.into_flattened()) }
    }

    fn numbers(&mut self, letter: char, numbers: impl IntoIterator<Item = i32>) -> &mut Self {
        self.0.push(letter);
        for (place, number) in numbers.into_iter().enumerate() {
            if place > 0 && number >= 0 {
                self.0.push(' ');
            }
            self.0.push_str(itoa::Buffer::new().format(number));
        }
        self
    }
}

fn whole(number: f32) -> i32 {
    (number.clamp(-FARTHEST, FARTHEST) + 0.5_f32.copysign(number)) as i32
}

fn runs_on(first: [i32; 2], second: [i32; 2]) -> bool {
    let [[a, b], [c, d]] = [first, second].map(|step| step.map(i64::from));
    a * d == b * c && a * c + b * d >= 0
}

/// Polygons that all wind one way, reduced to their outline: an edge that two of them share cancels.
/// Heights count, so that the top of a cliff keeps its edge.
#[derive(Default)]
pub(super) struct Union {
    /// By its lesser end and its greater: how often an edge runs upwards, less how often back,
    /// and whether it is only where a polygon was cut.
    edges: HashMap<(Node, Node), (i32, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    from: Node,
    to: Node,
    is_cut: bool,
}

/// A position in whole units, as one number that is quick to hash and to compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Node(u128);

impl Node {
    fn of([x, y, z]: [f32; 3]) -> Self {
        let part = |number| u128::from((whole(number) ^ i32::MIN).cast_unsigned());
        Self(part(x) << 64 | part(y) << 32 | part(z))
    }

    /// Its x and z.
    fn ground(self) -> [i32; 2] {
        [(self.0 >> 64) as i32 ^ i32::MIN, self.0 as i32 ^ i32::MIN]
    }
}

/// What a [`Union`] comes to.
pub(super) struct Outline {
    pub fill: Path,
    /// The edges that are not cuts.
    pub rim: Path,
    pub bounds: Option<Bounds>,
}

impl Union {
    /// Adds a polygon. `is_cut` is given the ends of each edge.
    pub fn add(&mut self, corners: &[[f32; 3]], is_cut: impl Fn([f32; 3], [f32; 3]) -> bool) {
        let Some(&last) = corners.last() else { return };
        let mut before = (last, Node::of(last));
        for &corner in corners {
            let (from, to) = (before.1, Node::of(corner));
            if from != to {
                let (key, way) = if from < to { ((from, to), 1) } else { ((to, from), -1) };
                match self.edges.entry(key) {
                    // Most edges cancel soon, which keeps the table small.
                    Entry::Occupied(edge) if edge.get().0 == -way => _ = edge.remove(),
                    edge => {
                        let edge = edge.or_default();
                        *edge = (edge.0 + way, is_cut(before.0, corner));
                    }
                }
            }
            before = (corner, to);
        }
    }

    pub fn outline(self) -> Outline {
        let mut edges = Vec::new();
        for ((low, high), (count, is_cut)) in self.edges {
            let (from, to) = if count > 0 { (low, high) } else { (high, low) };
            edges.extend(std::iter::repeat_n(Edge { from, to, is_cut }, count.unsigned_abs() as _));
        }
        edges.sort_unstable();
        let ground = Node::ground;
        let bounds = Bounds::of(edges.iter().map(|edge| ground(edge.from).map(|part| part as f32)));
        let (mut fill, mut rim) = (Path::default(), Path::default());
        // For each point, the first of its edges that has not been walked.
        let places = edges.iter().enumerate().rev().map(|(place, edge)| (edge.from, place));
        let (mut unwalked, mut ring): (HashMap<_, _>, Vec<Edge>) = (places.collect(), Vec::new());
        for start in edges.iter().map(|edge| edge.from) {
            ring.clear();
            let mut at = start;
            while let Some(place) = unwalked.get_mut(&at)
                && let Some(&next) = edges.get(*place).filter(|edge| edge.from == at)
            {
                *place += 1;
                ring.push(next);
                at = next.to;
            }
            if !ring.is_empty() {
                fill.whole_line(ring.iter().map(|edge| ground(edge.from))).close();
            }
            for run in ring.chunk_by(|a, b| a.is_cut == b.is_cut).filter(|run| !run[0].is_cut) {
                let ends = run.iter().map(|edge| edge.to);
                rim.whole_line([run[0].from].into_iter().chain(ends).map(ground));
            }
        }
        fill.0.shrink_to_fit();
        rim.0.shrink_to_fit();
        Outline { fill, rim, bounds }
    }
}
