//! What each game's `tables/archives.ron` says about making and extending its archives.

use std::sync::LazyLock;

use serde::Deserialize;
use wildmatch::WildMatch;

use super::{Format, compression::Compression};
use crate::{
    Game,
    diagnostic::{Cause, Remedy},
};

/// The whole file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    /// The first that fits a path decides.
    archives: Vec<Convention>,
}

/// How a game packs the archives of some name.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Convention {
    /// Their paths, with `*` and `?`, in any letter case.
    paths: Vec<String>,
    pub format: Format,
    #[serde(default)]
    pub compression: Option<Compression>,
    /// The alignment that a Yaz0 header asks for.
    #[serde(default)]
    pub alignment: u32,
    #[serde(default)]
    pub lookup: Lookup,
    /// The order of the folders, where it is not that of the alphabet.
    #[serde(default)]
    pub order: Vec<String>,
}

/// How the game's code finds the members of a RARC, and so what an edit must keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(super) enum Lookup {
    /// Members are numbered afresh, as Nintendo's packer would.
    Name,
    /// Each member keeps its id.
    #[default]
    Id,
    /// Each member keeps its id, and its position in the table.
    Position,
}

static TABLES: LazyLock<Vec<(Game, Table)>> = LazyLock::new(|| {
    let table = |game| Some((game, dzx_schemas::table(game, "archives")?));
    Game::ALL.into_iter().filter_map(table).collect()
});

/// The first convention that fits a path, in each game that it may belong to.
fn fitting(path: &str, game: Option<Game>) -> impl Iterator<Item = &'static Convention> {
    let path = format!("/{path}");
    let fits = move |it: &Convention| {
        it.paths.iter().any(|it| WildMatch::new_case_insensitive(it).matches(&path))
    };
    let tables = TABLES.iter().filter(move |table| game.is_none_or(|game| game == table.0));
    tables.filter_map(move |(_, table)| table.archives.iter().find(|it| fits(it)))
}

impl Convention {
    /// For an archive that exists.
    pub fn of(path: &str, game: Option<Game>, format: Format) -> Option<&'static Self> {
        fitting(path, game).find(|it| it.format == format)
    }

    /// For one that is to be made, perhaps inside an archive of the format `outer`.
    pub fn for_new(
        path: &str,
        game: Option<Game>,
        outer: Option<Format>,
    ) -> Result<&'static Self, Cause> {
        let mut all: Vec<_> = fitting(path, game).collect();
        if game.is_none() && all.iter().any(|it| Some(it.format) == outer) {
            all.retain(|it| Some(it.format) == outer);
        }
        match all[..] {
            [] => Err(Cause::refused(
                "the game has no such archive, and dzx cannot make one with this ending for it",
            )),
            [first, ..] if all.iter().all(|it| it.format == first.format) => Ok(first),
            _ => Err(Cause::needs(
                "the games pack an archive of this name differently, and nothing tells which it is for",
                Remedy::NameGame,
            )),
        }
    }

    /// Whether a folder of this name stands for an archive.
    pub fn is_archive(path: &str) -> bool {
        fitting(path, None).next().is_some()
    }
}
