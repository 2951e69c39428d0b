//! Tells all of a game from a part of it, such as a mod that touches every stage.

use std::collections::{HashMap, HashSet};

use super::{Source, place::Place};
use crate::{Game, Kind, model::schema::Stage};

impl Source {
    /// Whether a scan sees all of a game: it is not narrowed, and is a disc, a whole extracted
    /// disc, or a folder with the stage file and the rooms of every stage that a game uses.
    pub fn is_whole_game(&self) -> bool {
        if self.is_narrowed() || !self.is_tree() {
            return false;
        } else if self.is_image() || self.extraction().is_some() {
            return true;
        }
        let by_name: Present = self.files.iter().map(|file| self.place_of(file, "")).collect();
        // An archive may hold rooms that its name does not tell of.
        let by_content = || {
            let places = self.scan(|found| Ok(found.location.0.place.clone()));
            places.into_iter().flatten().collect::<Present>()
        };
        Game::ALL.into_iter().any(|game| {
            let stages = self.options.schemas.game(game).stages().iter();
            let used: Vec<_> = stages.filter(|it| !it.unused && it.save_slot.is_some()).collect();
            let has_all = |present: &Present| used.iter().all(|stage| present.has_all_of(stage));
            !used.is_empty()
                && used.iter().all(|stage| by_name.0.contains_key(&stage.name.to_lowercase()))
                && (has_all(&by_name) || has_all(&by_content()))
        })
    }
}

/// By stage: the number of each room that is there, and `None` if the stage's own file is.
struct Present(HashMap<String, HashSet<Option<u8>>>);

impl Present {
    fn has_all_of(&self, stage: &Stage) -> bool {
        let files = self.0.get(&stage.name.to_lowercase());
        files.is_some_and(|files| files.contains(&None) && files.len() > stage.room_count.into())
    }
}

impl FromIterator<Place> for Present {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        let mut stages = HashMap::<_, HashSet<_>>::new();
        for Place { stage, kind, room, .. } in places {
            let Some(stage) = stage else { continue };
            stages.entry(stage.to_lowercase()).or_default().extend(match (kind, room) {
                (Some(Kind::Stage), _) => Some(None),
                (Some(Kind::Room), Some(room)) => Some(Some(room)),
                _ => None,
            });
        }
        Self(stages)
    }
}
