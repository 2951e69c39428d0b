//! Tells all of a game from a part of it, such as a mod that touches every stage.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Filter, mount::Mount, path_info::PathInfo, scan};
use crate::{
    Game, Kind,
    files::{PathKind, disc::extraction::Extraction},
    model::schema::Stage,
};

/// By stage in lower case: the number of each room that is there, and `None` for the stage file.
type Present = HashMap<String, HashSet<Option<u8>>>;

pub(super) fn is_whole(mount: &Mount) -> bool {
    *mount.is_whole_game.get_or_init(|| match mount.kind {
        PathKind::File => false,
        PathKind::Image => true,
        PathKind::Folder => Extraction::of(&*mount.files).is_some() || has_every_stage(mount),
    })
}

fn has_every_stage(mount: &Mount) -> bool {
    let by_name = present(mount.infos());
    // An archive may hold rooms that its name does not tell of.
    let by_content = || {
        let walk = |file| scan::walk(mount, file, &Filter::default(), &|_| Ok(())).0;
        let found: Vec<_> = Vec::from_iter(mount.scanned())
            .into_par_iter()
            .flat_map_iter(|it| walk(it.0))
            .collect();
        present(found.iter().flatten().map(|(location, ())| &location.0.info))
    };
    Game::ALL.into_iter().any(|game| {
        let stages = mount.options.schemas.game(game).stages().iter();
        let used: Vec<_> = stages.filter(|it| !it.unused && it.save_slot.is_some()).collect();
        let has_all = |present: &Present| used.iter().all(|stage| has_all_of(present, stage));
        !used.is_empty()
            && used.iter().all(|stage| by_name.contains_key(&stage.name.to_lowercase()))
            && (has_all(&by_name) || has_all(&by_content()))
    })
}

fn has_all_of(present: &Present, stage: &Stage) -> bool {
    let files = present.get(&stage.name.to_lowercase());
    files.is_some_and(|files| files.contains(&None) && files.len() > stage.room_count.into())
}

fn present<'a>(infos: impl Iterator<Item = &'a PathInfo>) -> Present {
    let mut stages = Present::new();
    for PathInfo { stage, kind, room, .. } in infos {
        let Some(stage) = stage else { continue };
        stages.entry(stage.to_lowercase()).or_default().extend(match (kind, room) {
            (Some(Kind::Stage), _) => Some(None),
            (Some(Kind::Room), Some(_)) => Some(*room),
            _ => None,
        });
    }
    stages
}
