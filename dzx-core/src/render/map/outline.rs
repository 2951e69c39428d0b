//! The outline of many polygons.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::DVec3;
use itertools::Itertools;

use super::geometry::{Bounds, Polyline, SvgPath, Whole, whole};

/// Polygons that all wind one way, given by their edges. An edge that two of them share cancels.
/// Heights count, so that the top of a cliff keeps its edge.
#[derive(Default)]
pub(super) struct Union {
    /// By its lesser end and its greater: how often an edge runs upwards, less how often back.
    edges: HashMap<(Node, Node), i32>,
    contours: Vec<Edge>,
}

#[derive(Clone)]
struct Edge {
    from: Node,
    to: Node,
    /// The polyline, if it is where the polygons were cut and not a side of one.
    contour: Option<Polyline>,
}

/// A position in whole units, as one number that is quick to hash and to compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Node(u128);

impl Node {
    fn of([x, y, z]: [f32; 3]) -> Self {
        let part = |number| u128::from((whole(number) ^ i32::MIN).cast_unsigned());
        Self(part(x) << 64 | part(y) << 32 | part(z))
    }

    fn ground(self) -> Whole {
        [(self.0 >> 64) as i32 ^ i32::MIN, self.0 as i32 ^ i32::MIN]
    }

    fn point(self) -> DVec3 {
        [64, 32, 0].map(|shift| f64::from((self.0 >> shift) as i32 ^ i32::MIN)).into()
    }

    /// Whether it is on the line between two others, as far as whole units can tell.
    fn is_between(self, from: Self, to: Self) -> bool {
        let (step, line) = (self.point() - from.point(), to.point() - from.point());
        let (along, length) = (step.dot(line), line.length_squared());
        0.0 < along && along < length && step.cross(line).length_squared() <= 2.0 * length
    }
}

/// The boundary of a [`Union`].
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub rings: Vec<Vec<Polyline>>,
    /// Walls and drops: the lines that are not contours.
    pub rims: Vec<Polyline>,
}

impl Union {
    pub fn add_edge(&mut self, from: [f32; 3], to: [f32; 3]) {
        self.add(Node::of(from), Node::of(to));
    }

    fn add(&mut self, from: Node, to: Node) {
        if from != to {
            let (key, way) = if from < to { ((from, to), 1) } else { ((to, from), -1) };
            match self.edges.entry(key) {
                Entry::Occupied(edge) if *edge.get() == -way => _ = edge.remove(),
                edge => *edge.or_default() += way,
            }
        }
    }

    fn runs(&self, from: Node, to: Node) -> bool {
        self.edges
            .get(&(from.min(to), from.max(to)))
            .is_some_and(|count| (*count > 0) == (from < to))
    }

    /// Cancels edges that are shared only in part, where one polygon has a corner on another's side.
    fn close_seams(&mut self) {
        /// More edges than meet in a point of any real floor.
        const MOST_EDGES: usize = 16;
        let ends = self.edges.keys().flat_map(|&(low, high)| [(low, high), (high, low)]);
        let mut around = HashMap::<_, Vec<_>>::default();
        ends.sorted_unstable()
            .for_each(|(node, other)| around.entry(node).or_default().push(other));
        let mut pending = around.keys().copied().sorted_unstable().collect_vec();
        while let Some(node) = pending.pop() {
            let near = || around[&node].iter().copied().take(MOST_EDGES);
            // The outline comes in along the line on which it goes out.
            let is_seam = |&(from, to): &(Node, Node)| {
                (from.is_between(node, to) || to.is_between(node, from))
                    && self.runs(from, node)
                    && self.runs(node, to)
            };
            let Some((from, to)) = near().cartesian_product(near()).find(is_seam) else { continue };
            [(node, from), (to, node), (from, to)].into_iter().for_each(|it| self.add(it.0, it.1));
            for (end, other) in [(from, to), (to, from)] {
                let others = around.entry(end).or_default();
                others.retain(|it| self.runs(end, *it) || self.runs(*it, end));
                others.push(other);
            }
            pending.extend([node, from, to]);
        }
    }

    pub fn add_contour(&mut self, from: [f32; 3], to: [f32; 3], line: Polyline) {
        self.contours.push(Edge { from: Node::of(from), to: Node::of(to), contour: Some(line) });
    }

    pub fn outline(mut self) -> Outline {
        self.close_seams();
        let mut edges = self.contours;
        for ((low, high), count) in self.edges {
            let (from, to) = if count > 0 { (low, high) } else { (high, low) };
            let edge = Edge { from, to, contour: None };
            edges.extend(std::iter::repeat_n(edge, count.unsigned_abs() as _));
        }
        edges.sort_by_key(|edge| (edge.from, edge.to));
        // For each point, the first of its edges that has not been walked.
        let starts = edges.iter().enumerate().rev().map(|(index, edge)| (edge.from, index));
        let mut unwalked: HashMap<_, _> = starts.collect();
        let (mut outline, mut ring) = (Outline::default(), Vec::new());
        for mut at in edges.iter().map(|edge| edge.from) {
            ring.clear();
            while let Some(index) = unwalked.get_mut(&at)
                && let Some(next) = edges.get(*index).filter(|edge| edge.from == at)
            {
                *index += 1;
                ring.push(next);
                at = next.to;
            }
            outline.add(&ring);
        }
        outline
    }
}

impl Outline {
    fn add(&mut self, ring: &[&Edge]) {
        let line = |run: &[&Edge]| {
            run[0].contour.clone().unwrap_or_else(|| {
                let ends = [run[0].from].into_iter().chain(run.iter().map(|edge| edge.to));
                self.rims.push_mut(Polyline::of_whole(ends.map(Node::ground))).clone()
            })
        };
        if !ring.is_empty() {
            let runs = ring.chunk_by(|a, b| a.contour.is_none() && b.contour.is_none());
            self.rings.push(runs.map(line).collect());
        }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        let lines = self.rings.iter().flatten().chain(&self.rims);
        Bounds::of(lines.flat_map(|line| &*line.shared).map(|point| point.map(|it| it as f32)))
    }

    pub fn fill_path(&self) -> SvgPath {
        let mut path = SvgPath::default();
        self.rings.iter().for_each(|ring| _ = path.ring(ring));
        path
    }

    pub fn rim_path(&self) -> SvgPath {
        let mut path = SvgPath::default();
        self.rims.iter().for_each(|line| _ = path.line(line));
        path
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::Union;

    #[test]
    fn a_corner_on_another_polygons_side_leaves_no_seam() {
        let strip =
            |x: [f32; 2], z: [f32; 2]| [(x[0], z[0]), (x[0], z[1]), (x[1], z[1]), (x[1], z[0])];
        let mut union = Union::default();
        for (x, cuts) in [([0.0, 50.0], [0.0, 30.0, 100.0]), ([50.0, 100.0], [0.0, 70.0, 100.0])] {
            for z in cuts.array_windows() {
                let sides = strip(x, *z).into_iter().circular_tuple_windows();
                sides.for_each(|(a, b)| union.add_edge([a.0, 0.0, a.1], [b.0, 0.0, b.1]));
            }
        }
        union.close_seams();
        let mut corners = union.edges.keys().flat_map(|it| [it.0, it.1]).map(|it| it.ground());
        assert!(corners.all(|it| it.iter().any(|part| [0, 100].contains(part))));
        assert_eq!(union.edges.len(), 8);
    }
}
