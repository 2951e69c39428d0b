//! Builds a DZB's tree: for each group, a bounding volume hierarchy by the surface area heuristic.
//!
//! The game fits each node's box to its triangles, so the nodes need not be octants.

use std::ops::Range;

use glam::Vec3A;

use super::tree::{BRANCH, LEAF, Tree};
use crate::formats::collision::geometry::{Geometry, NONE, check_count};

/// Smaller leaves save tests, but each node takes 48 bytes of the room's heap.
const LEAF_SIZE: usize = 6;
/// Up to so many triangles, smaller leaves cost only a few kilobytes.
const SMALL_MESH: usize = 1024;
const SMALL_LEAF_SIZE: usize = 4;
const BINS: usize = 8;
/// Below this depth sets are halved, so that no mesh makes the tree deep.
const MAX_DEPTH: usize = 16;
/// The order in which a search for the ground enters a node's children.
const GROUND_ORDER: [usize; 8] = [2, 3, 6, 7, 0, 1, 4, 5];
/// About the width of the cylinder with which an actor looks for walls.
const PROBE: f32 = 60.0;

/// The tree, and the order that it needs the triangles in. Every triangle's group is in `parents`.
pub(super) fn build(geometry: &Geometry, parents: &[u16]) -> Result<(Tree, Vec<u32>), String> {
    let mut items: Vec<_> = (geometry.triangles.iter().zip(0..))
        .map(|(triangle, index)| {
            let [a, b, c] = geometry.corners(triangle).map(Vec3A::from);
            let bounds = Bounds { low: a.min(b).min(c), high: a.max(b).max(c) };
            Item { bounds, index, group: triangle.group }
        })
        .collect();
    items.sort_by_key(|item| item.group);

    let leaf_size = if items.len() <= SMALL_MESH { SMALL_LEAF_SIZE } else { LEAF_SIZE };
    let mut builder = Builder { tree: link_groups(parents), order: Vec::new(), leaf_size };
    for own in items.chunk_by_mut(|a, b| a.group == b.group) {
        let group = usize::from(own[0].group);
        check_reached(group, parents)?;
        let vertices = own.iter().flat_map(|it| geometry.triangles[it.index as usize].vertices);
        builder.tree.links[group][2] = vertices.min().unwrap_or(0) as u16;
        builder.tree.links[group][3] = builder.node(own, NONE, 0);
    }
    check_count("nodes in the tree", builder.tree.nodes.len())?;
    Ok((builder.tree, builder.order))
}

/// A tree with only the links from each group to its first child and its next sibling.
fn link_groups(parents: &[u16]) -> Tree {
    let mut links = vec![[NONE, NONE, 0, NONE]; parents.len()];
    for (group, &parent) in parents.iter().enumerate().rev().filter(|it| *it.1 != NONE) {
        links[group][0] = std::mem::replace(&mut links[usize::from(parent)][1], group as u16);
    }
    Tree { links, ..Tree::default() }
}

fn check_reached(group: usize, parents: &[u16]) -> Result<(), String> {
    let above = |&at: &usize| Some(usize::from(parents[at])).filter(|_| parents[at] != NONE);
    let top = std::iter::successors(Some(group), above).last().unwrap_or(group);
    match parents.iter().position(|&parent| parent == NONE) {
        Some(root) if root != top => Err(format!(
            "the game would lose the triangles of group {group}, since it searches only group \
             {root} and those below it; give group {top} a `parent`"
        )),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    index: u32,
    group: u16,
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3A,
    high: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY };

    fn of(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item.bounds))
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Twice its centre.
    fn middle(self) -> Vec3A {
        self.low + self.high
    }

    /// How likely a search is to enter it. Its top counts most, for the search for the ground.
    fn area(self) -> f32 {
        let [x, y, z] = (self.high - self.low + PROBE).to_array();
        x * z + 0.5 * y * (x + z)
    }
}

struct Builder {
    tree: Tree,
    order: Vec<u32>,
    leaf_size: usize,
}

impl Builder {
    fn node(&mut self, items: &mut [Item], parent: u16, depth: usize) -> u16 {
        let own = self.tree.nodes.len();
        let mut node = [NONE; 10];
        if items.len() <= self.leaf_size {
            node[..3].copy_from_slice(&[LEAF, parent, self.tree.blocks.len() as u16]);
            self.tree.nodes.push(node);
            self.tree.blocks.push(self.order.len() as u16);
            self.order.extend(items.iter().map(|item| item.index));
            return own as u16;
        }
        node[..2].copy_from_slice(&[BRANCH, parent]);
        self.tree.nodes.push(node);
        let mut parts = divide(items, self.leaf_size, depth < MAX_DEPTH);
        // Once the ground is found, the search skips every box that lies below it.
        parts.sort_by(|a, b| b.1.high.y.total_cmp(&a.1.high.y));
        for (slot, (range, _)) in GROUND_ORDER.into_iter().zip(parts) {
            self.tree.nodes[own][2 + slot] = self.node(&mut items[range], own as u16, depth + 1);
        }
        own as u16
    }
}

/// Up to eight parts, by splitting the costliest again and again.
fn divide(items: &mut [Item], leaf_size: usize, by_area: bool) -> Vec<(Range<usize>, Bounds)> {
    let cost = |(range, bounds): &(Range<usize>, Bounds)| {
        range.len() as f32 * if by_area { bounds.area() } else { 1.0 }
    };
    let mut parts = Vec::with_capacity(8);
    parts.push((0..items.len(), Bounds::EMPTY));
    while parts.len() < 8 {
        let large = (0..parts.len()).filter(|&at| parts[at].0.len() > leaf_size);
        let Some(worst) = large.max_by(|&a, &b| cost(&parts[a]).total_cmp(&cost(&parts[b]))) else {
            break;
        };
        let range = parts[worst].0.clone();
        let own = &mut items[range.clone()];
        let (count, [left, right]) = by_area.then(|| split(own)).flatten().unwrap_or_else(|| {
            let (left, right) = own.split_at(own.len() / 2);
            (left.len(), [left, right].map(Bounds::of))
        });
        parts[worst] = (range.start..range.start + count, left);
        parts.push((range.start + count..range.end, right));
    }
    parts
}

/// Moves the items on one side of the best plane to the front. Gives their count, and both boxes.
fn split(items: &mut [Item]) -> Option<(usize, [Bounds; 2])> {
    let point = |item: &Item| Bounds { low: item.bounds.middle(), high: item.bounds.middle() };
    let Bounds { low, high } = items.iter().map(point).fold(Bounds::EMPTY, Bounds::union);
    let scale = BINS as f32 / (high - low).max(Vec3A::splat(1e-3));
    let bins_of = |item: &Item| {
        ((item.bounds.middle() - low) * scale).to_array().map(|at| (at as u8).min(BINS as u8 - 1))
    };
    let mut axes = [[(0_u32, Bounds::EMPTY); BINS]; 3];
    for item in &*items {
        for (bins, bin) in axes.iter_mut().zip(bins_of(item)) {
            let (count, bounds) = &mut bins[usize::from(bin)];
            (*count, *bounds) = (*count + 1, bounds.union(item.bounds));
        }
    }

    let add = |a: (u32, Bounds), b: (u32, Bounds)| (a.0 + b.0, a.1.union(b.1));
    let (mut least, mut best) = (f32::INFINITY, None);
    for (axis, bins) in axes.iter().enumerate() {
        let mut from = *bins;
        for bin in (1..BINS - 1).rev() {
            from[bin] = add(from[bin], from[bin + 1]);
        }
        let mut left = (0, Bounds::EMPTY);
        for bin in (1..BINS).filter(|&bin| bins[bin - 1].0 > 0 && from[bin].0 > 0) {
            let right = from[bin];
            left = add(left, bins[bin - 1]);
            let cost = left.0 as f32 * left.1.area() + right.0 as f32 * right.1.area();
            if cost < least {
                (least, best) = (cost, Some((axis, bin as u8, [left.1, right.1])));
            }
        }
    }
    let (axis, bin, bounds) = best?;
    Some((itertools::partition(items, |item| bins_of(item)[axis] < bin), bounds))
}
