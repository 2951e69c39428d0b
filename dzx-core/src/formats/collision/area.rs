//! The floor or wall at a point, and the triangles around it that an edit is meant for.

use foldhash::{HashMap, HashSet};
use glam::{Vec3, Vec3Swizzles};

use super::{
    geometry::{self, Corners},
    view::{Collision, STEP_HEIGHT, Triangle},
};

/// How far from a point its floor or wall may be, unless the floor is straight below.
pub(crate) const REACH: f32 = 500.0;
/// The least upward part of a floor's normal, and of a wall's, as the games class them.
const FLOOR_NORMAL: f32 = 0.5;
const WALL_NORMAL: f32 = -0.8;
/// The cosine of the angle, about 3 degrees, by which the triangles of a flat face may differ.
const FLAT: f32 = 0.9986;

/// Which way a triangle faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    Floor,
    Wall,
    Ceiling,
}

impl Side {
    pub fn of(corners: Corners) -> Option<Self> {
        Some(match geometry::normal(corners)?.y {
            FLOOR_NORMAL.. => Self::Floor,
            WALL_NORMAL.. => Self::Wall,
            _ => Self::Ceiling,
        })
    }

    pub fn noun(self) -> &'static str {
        ["floor", "wall", "ceiling"][self as usize]
    }
}

/// A point on a solid triangle.
#[derive(Clone, Copy)]
pub(crate) struct Spot<'a> {
    collision: &'a Collision,
    pub triangle: Triangle<'a>,
    side: Side,
    normal: Vec3,
    pub point: Vec3,
    /// From the point that was asked for.
    pub distance: f32,
}

impl<'a> Spot<'a> {
    /// The floor on which an actor at `point` would land, or else the nearest triangle of this side.
    pub fn find(collision: &'a Collision, side: Side, point: [f32; 3]) -> Option<Self> {
        let wanted = Vec3::from(point);
        let spot = |triangle: Triangle<'a>, point: Vec3| {
            let (normal, distance) = (triangle.normal()?.into(), point.distance(wanted));
            is_solid_side(triangle, side).then_some(Self {
                collision,
                triangle,
                side,
                normal,
                point,
                distance,
            })
        };
        let below = collision.floor_under((wanted + Vec3::Y * STEP_HEIGHT).into());
        let below = below.and_then(|(height, triangle)| spot(triangle, wanted.with_y(height)));
        below.filter(|_| side == Side::Floor).or_else(|| {
            let all = collision
                .triangles()
                .filter_map(|it| spot(it, nearest_point(it.corners(), wanted)));
            // Of the two sides of a thin wall, the one that faces the point is meant.
            let rank = |it: &Self| {
                it.distance + if it.normal.dot(wanted - it.point) < 0.0 { 0.5 } else { 0.0 }
            };
            all.filter(|it| it.distance <= REACH).min_by(|a, b| rank(a).total_cmp(&rank(b)))
        })
    }

    /// The triangles of its side that do not face away from it.
    fn alike(&self) -> impl Iterator<Item = Triangle<'a>> {
        let Self { collision, side, normal, .. } = *self;
        let is_turned_alike = move |it: Triangle| {
            side == Side::Floor || it.normal().is_some_and(|it| normal.dot(it.into()) > 0.0)
        };
        collision.triangles().filter(move |&it| is_solid_side(it, side) && is_turned_alike(it))
    }

    /// The triangles that come within `radius`.
    pub fn within(&self, radius: f32) -> Vec<Triangle<'a>> {
        let is_near = |it: &Triangle| {
            it.index() == self.triangle.index()
                || nearest_point(it.corners(), self.point).distance(self.point) <= radius
        };
        self.alike().filter(is_near).collect()
    }

    /// The triangles of its surface that hang together with it: all of them, or those in its plane.
    pub fn face(&self, is_flat: bool) -> Vec<Triangle<'a>> {
        let belongs = |it: &Triangle| {
            let is_level = it.normal().is_some_and(|it| self.normal.dot(it.into()) >= FLAT);
            it.surface_index() == self.triangle.surface_index() && (is_level || !is_flat)
        };
        let pieces = connected(&Vec::from_iter(self.collision.triangles().filter(belongs)), |it| {
            it.corners()
        });
        let own =
            pieces.into_iter().find(|it| it.iter().any(|it| it.index() == self.triangle.index()));
        own.unwrap_or_default()
    }

    /// The triangles that reach into the square about it, each cut along the square's edges. On a floor
    /// those run along x and z, and on a wall they are level and upright.
    pub fn cut(&self, radius: f32) -> Vec<Cut<'a>> {
        let out =
            if self.side == Side::Floor { Vec3::Y } else { self.normal.with_y(0.0).normalize() };
        let [u, v] = if self.side == Side::Floor {
            [Vec3::X, Vec3::Z]
        } else {
            [out.zyx() * Vec3::new(1.0, 0.0, -1.0), Vec3::Y]
        };
        let cut = |triangle: Triangle<'a>| {
            let (mut inside, mut outside) =
                (Vec::from(triangle.corners().map(Vec3::from)), Vec::new());
            for axis in [u, -u, v, -v] {
                let [kept, rest] = split(&inside, |point| (point - self.point).dot(axis) - radius);
                outside.extend(fan(&rest));
                inside = kept;
            }
            // Another storey, or another wall behind this one, is not meant.
            let depth = |corners: &Corners| {
                (nearest_point(*corners, self.point) - self.point).dot(out).abs()
            };
            let inside = fan(&inside);
            inside.iter().any(|it| depth(it) <= radius).then_some(Cut { triangle, inside, outside })
        };
        self.alike().filter_map(cut).collect()
    }
}

/// The pieces of a triangle within a square, and beyond it.
pub(crate) struct Cut<'a> {
    pub triangle: Triangle<'a>,
    pub inside: Vec<Corners>,
    pub outside: Vec<Corners>,
}

fn is_solid_side(triangle: Triangle, side: Side) -> bool {
    Side::of(triangle.corners()) == Some(side) && triangle.is_solid()
}

/// Sorts items into the sets whose triangles hang together by their corners.
pub(crate) fn connected<T: Copy>(items: &[T], corners: impl Fn(T) -> Corners) -> Vec<Vec<T>> {
    let mut around = HashMap::<_, Vec<_>>::default();
    for (index, &item) in items.iter().enumerate() {
        corners(item)
            .into_iter()
            .for_each(|it| around.entry(geometry::point_key(it)).or_default().push(index));
    }
    let (mut seen, mut sets) = (HashSet::default(), Vec::new());
    for first in 0..items.len() {
        let (mut pending, mut set) = (vec![first], Vec::new());
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                set.push(index);
                let keys = corners(items[index]).map(geometry::point_key);
                pending.extend(keys.iter().filter_map(|key| around.remove(key)).flatten());
            }
        }
        set.sort_unstable();
        sets.extend((!set.is_empty()).then(|| set.into_iter().map(|it| items[it]).collect()));
    }
    sets
}

fn nearest_point(corners: Corners, point: Vec3) -> Vec3 {
    let [a, b, c] = corners.map(Vec3::from);
    let (front, edges) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if front != Vec3::ZERO
        && edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(front) >= 0.0)
    {
        return point - (point - a).project_onto(front);
    }
    let on_edges = edges.map(|(from, to)| {
        from.lerp(
            to,
            ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0),
        )
    });
    on_edges.into_iter().min_by(|p, q| p.distance(point).total_cmp(&q.distance(point))).unwrap_or(a)
}

/// The parts of a convex polygon where `beyond` is negative, and where it is positive.
fn split(polygon: &[Vec3], beyond: impl Fn(Vec3) -> f32) -> [Vec<Vec3>; 2] {
    /// A corner this near the line is on it, which spares slivers.
    const ON_LINE: f32 = 0.05;
    let mut parts = [Vec::new(), Vec::new()];
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        let (here, there) = (beyond(from), beyond(to));
        parts[0].extend((here <= ON_LINE).then_some(from));
        parts[1].extend((here >= -ON_LINE).then_some(from));
        if here.min(there) < -ON_LINE && here.max(there) > ON_LINE {
            // Always from the inner end, so that both triangles of an edge get the same point.
            let (inner, outer) = if here < there { (from, to) } else { (to, from) };
            let share = here.min(there) / -(here - there).abs();
            parts.iter_mut().for_each(|part| part.push(inner + (outer - inner) * share));
        }
    }
    parts
}

fn fan(polygon: &[Vec3]) -> Vec<Corners> {
    let pairs = polygon.windows(2).skip(1);
    let triangles = pairs.map(|pair| [polygon[0], pair[0], pair[1]].map(Vec3::into));
    triangles.filter(|&corners| geometry::normal(corners).is_some()).collect()
}
