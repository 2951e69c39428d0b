//! The codec of `event_list.dat`, in The Wind Waker and Twilight Princess.
//!
//! The file is seven [tables](tables) that point at each other by index, and its actions wait on
//! numbered flags. [`decode`] turns that into [scripts](script) that go by names alone, and [`encode`]
//! numbers them again as Nintendo's tools did. A file that is arranged in another way gets [`notes`].

mod decode;
mod encode;
mod flags;
mod names;
mod notes;
pub(crate) mod script;
pub(crate) mod stored;
mod tables;

use super::{
    ReadOptions,
    error::Error,
    layout::{ChunkRange, MappedBytes},
};
use crate::{Game, Kind, Layout, model::schema::GameSchema};
use tables::EventFile;

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Layout, Error> {
    let file = EventFile::new(bytes)?;
    let (mut layout, order) = decode::decode(&file, game_of(&file, options)?)?;
    if encode::usual(&layout)? != bytes {
        layout.notes = notes::restoring(&layout, &file, &order)?;
    }
    Ok(layout)
}

pub(super) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    let usual = encode::usual(layout)?;
    let bytes = notes::follow(layout, &usual).unwrap_or(usual);
    Ok(MappedBytes { bytes, places: vec![ChunkRange::default(); layout.chunks().len()] })
}

/// The game that was named or suggested, or else the one that knows most of the file's actions.
fn game_of(file: &EventFile, options: &ReadOptions) -> Result<&'static GameSchema, Error> {
    let has_events = |schema: &&GameSchema| schema.kind(Kind::Events).is_some();
    if let Some(game) = options.game {
        let named = Some(options.schemas.game(game)).filter(has_events);
        return named.ok_or_else(|| Error::File(format!("{game} has no event lists")));
    }
    let likely = options.likely_game.map(|game| options.schemas.game(game)).filter(has_events);
    let by_words = || {
        let all =
            Game::ALL.into_iter().rev().map(|game| options.schemas.game(game)).filter(has_events);
        all.max_by_key(|schema| decode::known_actions(file, schema))
    };
    Ok(likely.or_else(by_words).unwrap_or_else(|| options.schemas.game(Game::ALL[0])))
}
