//! Shapes on the ground, written as SVG paths in whole world units.

use std::sync::Arc;

use itertools::Either;
use serde::Serialize;

/// An x and a z.
pub(super) type Point = [f32; 2];

/// An x and a z in whole units.
pub(super) type Whole = [i32; 2];

/// No game reaches this far. A position beyond it is not drawn.
pub(super) const FARTHEST: f32 = 1e8;

pub(super) fn is_drawable(position: &[f32; 3]) -> bool {
    position.iter().all(|part| part.abs() < FARTHEST)
}

pub(super) fn flat([x, _, z]: [f32; 3]) -> Point {
    [x, z]
}

/// `point` rotated about the origin, as the games turn an actor by its heading.
pub(super) fn rotated([x, z]: Point, radians: f32) -> Point {
    let (sin, cos) = radians.sin_cos();
    [x * cos + z * sin, z * cos - x * sin]
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
pub(super) fn round_step(least: f32) -> f32 {
    let steps = (0..10).flat_map(|power| [1, 2, 5].map(|digit| (digit * 10_i64.pow(power)) as f32));
    steps.into_iter().find(|&step| step >= least).unwrap_or(least)
}

/// The least x and z, and the greatest.
#[derive(Clone, Copy, Debug, Default, Serialize)]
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

    pub fn contains(self, point: Point) -> bool {
        [0, 1].iter().all(|&axis| (self.0[axis]..=self.1[axis]).contains(&point[axis]))
    }
}

/// Points joined in turn. A contour is one line that two regions share, in opposite directions.
#[derive(Clone, Debug)]
pub(super) struct Polyline {
    pub shared: Arc<[Whole]>,
    pub is_reversed: bool,
}

impl Polyline {
    pub fn of(points: impl IntoIterator<Item = Point>) -> Self {
        Self::of_whole(points.into_iter().map(|point| point.map(whole)))
    }

    pub fn of_whole(points: impl Iterator<Item = Whole>) -> Self {
        Self { shared: simplified(points).into(), is_reversed: false }
    }

    pub fn reversed(&self) -> Self {
        Self { shared: self.shared.clone(), is_reversed: !self.is_reversed }
    }

    pub fn points(&self) -> impl Iterator<Item = Whole> {
        let points = self.shared.iter().copied();
        if self.is_reversed { Either::Left(points.rev()) } else { Either::Right(points) }
    }
}

/// The `d` of an SVG path.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct SvgPath(pub String);

impl SvgPath {
    pub fn command(&mut self, letter: char, points: &[Point]) -> &mut Self {
        self.numbers(letter, points.as_flattened().iter().map(|&part| whole(part)))
    }

    pub fn close(&mut self) -> &mut Self {
        self.0.push('z');
        self
    }

    /// An oval around `middle` with these radii, turned by a heading.
    pub fn oval(&mut self, middle: Point, radii: Point, heading: f32) {
        let [x, z] = rotated([radii[0], 0.0], heading);
        self.command('M', &[[middle[0] - x, middle[1] - z]]);
        for side in [2.0, -2.0] {
            let arc = [radii[0], radii[1], -heading.to_degrees(), 0.0, 0.0, x * side, z * side];
            self.numbers('a', arc.map(whole));
        }
        self.close();
    }

    /// A line that is not closed.
    pub fn line(&mut self, line: &Polyline) -> &mut Self {
        self.through(&Vec::from_iter(line.points()))
    }

    /// Lines that each start where the last ends, and end where the first starts.
    pub fn ring(&mut self, lines: &[Polyline]) -> &mut Self {
        let points = simplified(lines.iter().flat_map(Polyline::points));
        self.through(&points[..points.len().saturating_sub(1)]).close()
    }

    fn through(&mut self, points: &[Whole]) -> &mut Self {
        let Some(&first) = points.first() else { return self };
        let steps = points.array_windows().flat_map(|&[from, to]| step(from, to));
        self.numbers('M', first);
        if points.len() > 1 { self.numbers('l', steps) } else { self }
    }

    fn numbers(&mut self, letter: char, numbers: impl IntoIterator<Item = i32>) -> &mut Self {
        self.0.push(letter);
        for (index, number) in numbers.into_iter().enumerate() {
            if index > 0 && number >= 0 {
                self.0.push(' ');
            }
            self.0.push_str(itoa::Buffer::new().format(number));
        }
        self
    }
}

pub(super) fn whole(number: f32) -> i32 {
    (number.clamp(-FARTHEST, FARTHEST) + 0.5_f32.copysign(number)) as i32
}

fn step(from: Whole, to: Whole) -> Whole {
    [to[0] - from[0], to[1] - from[1]]
}

/// Without repeated and collinear points.
fn simplified(points: impl Iterator<Item = Whole>) -> Vec<Whole> {
    let runs_on = |steps: [Whole; 2]| {
        let [[a, b], [c, d]] = steps.map(|step| step.map(i64::from));
        a * d == b * c && a * c + b * d >= 0
    };
    let mut kept = Vec::with_capacity(points.size_hint().0);
    for point in points {
        match &mut kept[..] {
            [.., before, last] if runs_on([step(*before, *last), step(*last, point)]) => {
                *last = point;
            }
            _ => kept.push(point),
        }
    }
    kept
}
