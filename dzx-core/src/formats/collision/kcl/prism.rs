//! A triangle as a KCL has it: one corner, four unit normals and a height.

use glam::{DVec3, Vec3};

use crate::formats::collision::geometry::Corners;

/// The sine of the angle below which two edges differ only by rounding.
const PARALLEL: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Prism {
    /// The first corner.
    pub position: [f32; 3],
    /// Out of its front, and then out of the edges from the first corner to the third, from the first
    /// to the second, and between those two.
    pub normals: [[f32; 3]; 4],
    /// From the first corner to the edge opposite.
    pub height: f32,
    pub surface: u16,
}

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

impl Prism {
    /// The prism of a triangle that has an area.
    pub fn of(corners: Corners) -> Self {
        let [a, b, c] = corners.map(wide);
        let front = (b - a).cross(c - a).normalize();
        let normals = [front, front.cross(c - a), (b - a).cross(front), (c - b).cross(front)];
        let normals = normals.map(DVec3::normalize);
        Self {
            position: corners[0],
            normals: normals.map(|normal| normal.as_vec3().into()),
            height: (b - a).dot(normals[3]) as f32,
            surface: 0,
        }
    }

    /// Where its edges meet. Some retail prisms have parallel edges, and collapse to the first corner.
    pub fn corners(&self) -> Corners {
        let [front, first, second, far] = self.normals.map(wide);
        let [b, c] = [second.cross(front), front.cross(first)].map(|along| {
            let sine = Some(along.dot(far)).filter(|sine| sine.abs() > PARALLEL)?;
            let corner = (wide(self.position) + along * (f64::from(self.height) / sine)).as_vec3();
            corner.is_finite().then_some(corner.to_array())
        });
        b.zip(c).map_or([self.position; 3], |(b, c)| [self.position, b, c])
    }
}
