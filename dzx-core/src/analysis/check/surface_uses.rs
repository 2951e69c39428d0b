//! The entries of the layouts that the surfaces of a room's collision name.

use std::fmt;

use crate::formats::collision::Collision;

/// An owned [`Use`](crate::formats::collision::Use).
pub(super) struct SurfaceUse {
    pub role: String,
    pub field: String,
    pub number: i64,
    pub room: Option<u16>,
    position: [f32; 3],
}

impl SurfaceUse {
    pub fn all(collision: &Collision) -> Vec<Self> {
        let uses = collision.uses().into_iter().map(|it| Self {
            role: it.role.into(),
            field: it.field.into(),
            number: it.number,
            room: it.room,
            position: it.position,
        });
        uses.collect()
    }
}

impl fmt::Display for SurfaceUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.position;
        write!(f, "the collision at ({x:.0}, {y:.0}, {z:.0}) has {} {}", self.field, self.number)
    }
}
