//! A room's collision, with the entries of the layouts that its surfaces name.

use std::fmt;

use crate::formats::collision::{self, Collision};

/// The collision and its uses, or why it could not be read.
pub(super) struct Surfaces(pub Result<(Collision, Vec<SurfaceUse>), String>);

/// An owned [`collision::Use`].
pub(super) struct SurfaceUse {
    pub role: String,
    pub field: String,
    pub number: i64,
    pub room: Option<u16>,
    position: [f32; 3],
}

impl Surfaces {
    pub fn of(read: Result<Collision, collision::Error>) -> Self {
        let with_uses = |collision: Collision| {
            let named = collision.uses().into_iter().map(|it| SurfaceUse {
                role: it.role.into(),
                field: it.field.into(),
                number: it.number.into(),
                room: it.room,
                position: it.position,
            });
            let named = named.collect();
            (collision, named)
        };
        Self(read.map(with_uses).map_err(|error| error.to_string()))
    }
}

impl fmt::Display for SurfaceUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.position;
        write!(f, "the collision at ({x:.0}, {y:.0}, {z:.0}) has {} {}", self.field, self.number)
    }
}
