//! What a source shows of the collision that may point into a table.

use super::{engine::Engine, error::Outcome, file::File};
use crate::{
    collision,
    references::Habits,
    source::{Companion, Room, Selection},
};

/// A room's collision, as far as it can be seen.
pub(super) enum Collision {
    /// The role and the number of each index in it, and whether that counts in the stage file.
    Read(Vec<(String, u32, bool)>),
    NotGiven,
    /// It is there, but cannot be read for this reason.
    Unreadable(String),
}

impl Engine<'_, '_> {
    /// Whether nothing of the game is missing, or that is to be taken on trust.
    pub(super) fn is_all_there(&self) -> bool {
        let whole = self.workspace.source.map(|it| it.clone().narrow(&Selection::default()));
        self.options.assume_complete || whole.is_some_and(|source| source.is_whole_game())
    }

    pub(super) fn collision(&self, file: &File, habits: &Habits) -> Outcome<Collision> {
        let (Some(source), Some(location)) = (self.workspace.source, file.location()) else {
            return Ok(Collision::NotGiven);
        };
        let selection = Selection {
            stage: location.stage().map(str::to_owned),
            room: location.room().map(Room::Number),
            member: None,
        };
        let schema = file.layout.schema();
        let found = source.clone().narrow(&selection).scan(|found| {
            if found.location() != location {
                return Ok(None);
            }
            let Some(bytes) = found.companion(schema.game(), Companion::Collision)? else {
                let is_it =
                    |path: &str| habits.collision_members.iter().any(|it| path.ends_with(it));
                return Ok(Some(match found.archive().map(|archive| archive.members()) {
                    None => Collision::NotGiven,
                    Some(all) if all.iter().any(|it| is_it(&it.path)) => {
                        Collision::Unreadable("dzx does not know its format".to_owned())
                    }
                    Some(_) => Collision::Read(Vec::new()),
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
        let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(found.into_iter().flatten().next().unwrap_or(Collision::NotGiven))
    }
}
