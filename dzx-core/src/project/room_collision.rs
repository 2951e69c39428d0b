//! The collision that the game loads with a room.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use crate::{
    Kind, Layout,
    formats::{collision::Collision, names},
};

/// The collision files beside a room's layout, and the triangles that they make.
#[derive(Clone, Default)]
pub(crate) struct RoomCollision {
    /// By its name in lower case: each file, or why it cannot be read.
    members: BTreeMap<String, Result<Arc<Layout>, String>>,
    parts: OnceLock<Result<Arc<[CollisionPart]>, String>>,
}

/// One DZB or KCL, with its surfaces.
pub(crate) struct CollisionPart {
    pub layout: Arc<Layout>,
    pub collision: Collision,
}

impl RoomCollision {
    /// Adds a file, or replaces the one of its name.
    pub fn set(&mut self, path: &str, read: Result<Arc<Layout>, String>) {
        self.members.insert(names::file_name(path).to_lowercase(), read);
        self.parts = OnceLock::new();
    }

    /// These files, and those of `other` that these lack.
    pub(super) fn or(&self, other: &Self) -> Self {
        let mut both = other.clone();
        self.members.iter().for_each(|(path, read)| both.set(path, read.clone()));
        both
    }

    pub fn is_absent(&self) -> bool {
        self.members.is_empty()
    }

    /// The triangles, or why they cannot be read. A room of Skyward Sword may have two parts.
    pub fn parts(&self) -> Result<&[CollisionPart], &str> {
        self.parts.get_or_init(|| self.read_parts()).as_deref().map_err(String::as_str)
    }

    fn read_parts(&self) -> Result<Arc<[CollisionPart]>, String> {
        let mut files = Vec::new();
        for (path, read) in &self.members {
            files.push((&**path, read.as_ref().map_err(|why| format!("{path}: {why}"))?));
        }
        let find = |path: &str, kind| {
            files
                .iter()
                .find(|it| it.1.kind() == Some(kind) && names::stem(it.0) == names::stem(path))
        };
        // The game takes a DZB in place of a KCL.
        let geometries = files.iter().filter(|(path, layout)| match layout.kind() {
            Some(Kind::Kcl) => find(path, Kind::Collision).is_none(),
            kind => kind == Some(Kind::Collision),
        });
        let part = |&(path, layout): &(&str, &Arc<Layout>)| {
            let collision = Collision::new(layout, find(path, Kind::Plc).map(|plc| &**plc.1));
            let collision = collision.map_err(|why| format!("{path}: {why}"))?;
            Ok(CollisionPart { layout: layout.clone(), collision })
        };
        geometries.map(part).collect()
    }
}
