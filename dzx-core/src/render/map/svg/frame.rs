//! Where the world lies in the picture.

use maud::{Markup, html};

use super::tenths;
use crate::render::map::geometry::{Bounds, Point, round_step};

pub(super) const LEFT: f32 = 60.0;
pub(super) const TOP: f32 = 72.0;
/// The greatest width and height, and the least, in pixels.
const MAX_SIZE: Point = [1120.0, 960.0];
const MIN_SIZE: Point = [720.0, 300.0];
/// Space for marks and labels at the edge.
const MARGIN: f32 = 28.0;

pub(super) struct Frame {
    /// What it shows.
    pub world: Bounds,
    /// Pixels to the unit.
    pub scale: f32,
    /// Its width and height in pixels.
    pub size: Point,
}

impl Frame {
    pub fn around(bounds: Bounds) -> Self {
        let extent = bounds.size().map(|size| size.max(1.0));
        let fits = [0, 1].map(|axis| (MAX_SIZE[axis] - 2.0 * MARGIN) / extent[axis]);
        let scale = fits[0].min(fits[1]);
        let size = [0, 1].map(|i| (extent[i] * scale + 2.0 * MARGIN).max(MIN_SIZE[i]).round());
        let world = bounds.grown([0, 1].map(|axis| (size[axis] / scale - extent[axis]) / 2.0));
        Self { world, scale, size }
    }

    /// Its corners in pixels.
    pub fn pixels(&self) -> Bounds {
        Bounds([LEFT, TOP], [LEFT + self.size[0], TOP + self.size[1]])
    }

    /// The pixel of a point, or the nearest on the edge.
    pub fn pixel(&self, point: Point) -> Point {
        let along = |i: usize| ((point[i] - self.world.0[i]) * self.scale).clamp(0.0, self.size[i]);
        [tenths(LEFT + along(0)), tenths(TOP + along(1))]
    }

    /// From world units to pixels.
    pub fn transform(&self) -> String {
        let [x, z] = self.world.0;
        format!("translate({LEFT} {TOP}) scale({}) translate({} {})", self.scale, -x, -z)
    }

    /// The distance between grid lines, and the length of the scale bar.
    pub fn step(&self) -> f32 {
        round_step(80.0 / self.scale)
    }

    /// The coordinates along the top and the left, with lines across if there is no collision.
    pub fn axes(&self, with_grid: bool) -> Markup {
        let step = self.step();
        let ticks = |axis: usize| {
            let [first, last] = self.world.corners().map(|corner| corner[axis] / step);
            (first.ceil() as i64..=last.floor() as i64).map(move |count| {
                let value = count * step as i64;
                (value, self.pixel([value as f32; 2])[axis])
            })
        };
        let [width, height] = self.size;
        html! {
            @for (value, x) in ticks(0) {
                text.faint.middle x=(x) y=(TOP - 8.0) { (value) }
                path.line.rim d={ "M" (x) " " (TOP) "v-4" } {}
                @if with_grid { path.line.grid d={ "M" (x) " " (TOP) "v" (height) } {} }
            }
            @for (value, y) in ticks(1) {
                text.faint.end x=(LEFT - 7.0) y=(tenths(y + 4.0)) { (value) }
                path.line.rim d={ "M" (LEFT) " " (y) "h-4" } {}
                @if with_grid { path.line.grid d={ "M" (LEFT) " " (y) "h" (width) } {} }
            }
        }
    }
}
