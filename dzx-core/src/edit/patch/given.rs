//! What a source shows of the collision that may point into a table.

use std::path::Path;

use super::{engine::Engine, error::Outcome, file::File};
use crate::{analysis::references::ReferenceRules, formats::collision, project::source::Companion};

/// A room's collision, as far as it can be seen.
pub(super) enum Collision {
    /// The role and the number of each index in it, and whether that counts in the stage file.
    Read(Vec<(String, u32, bool)>),
    NotGiven,
    /// It is there, but cannot be read for this reason.
    Unreadable(String),
}

/// Whether a file is beside a loose layout, or in the next folder that is named after its extension.
fn lies_near(layout: &Path, name: &str) -> bool {
    let own = Path::new("..").join(Path::new(name).extension().unwrap_or_default()).join(name);
    layout.with_file_name(name).is_file() || layout.with_file_name(own).is_file()
}

impl Engine<'_, '_> {
    /// Whether nothing of the game is missing, or that is to be taken on trust.
    pub(super) fn is_all_there(&self) -> bool {
        self.options.assume_complete || self.workspace.is_whole_game()
    }

    pub(super) fn collision(&self, file: &File, habits: &ReferenceRules) -> Outcome<Collision> {
        let (Some(source), Some(location)) = (self.workspace.whole(), file.location()) else {
            return Ok(Collision::NotGiven);
        };
        let schema = file.layout.schema();
        let found = source.revisit(location, |found| {
            let Some(bytes) = found.companion(schema.game(), Companion::Collision)? else {
                let mut names = habits.collision_members.iter();
                let is_there = match found.archive() {
                    Some(archive) => {
                        names.any(|name| archive.members().iter().any(|it| it.path.ends_with(name)))
                    }
                    None if names.any(|name| lies_near(found.location().path().as_ref(), name)) => {
                        true
                    }
                    None => return Ok(None),
                };
                return Ok(Some(match is_there {
                    true => Collision::Unreadable("dzx does not know its format".to_owned()),
                    false => Collision::Read(Vec::new()),
                }));
            };
            Ok(Some(match collision::Reader::new(schema).and_then(|reader| reader.read(&bytes)) {
                Ok(collision) => {
                    let uses = collision.uses().into_iter();
                    let uses = uses.map(|it| (it.role.to_owned(), it.number, it.room.is_none()));
                    Collision::Read(uses.collect())
                }
                Err(error) => Collision::Unreadable(error.to_string()),
            }))
        });
        Ok(found?.unwrap_or(Collision::NotGiven))
    }
}
