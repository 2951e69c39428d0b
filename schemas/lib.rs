//! What dzx knows about each game, as data.
//!
//! The RON files beside this one are checked and embedded when the crate is built. Programs use
//! them through `dzx_core::schema`.

pub mod definition;
pub mod packed;

use definition::{Framing, Game};
use packed::Packed;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The source of [`definition`], whose comments document each key of a schema file.
pub const DEFINITION: &str = include_str!("definition.rs");

/// The built-in schemas of a game, for a format from 1 to [`definition::FORMAT`].
pub fn schemas(game: Game, format: u32) -> Packed<'static> {
    let bytes = PACKED[game as usize][format as usize - 1];
    postcard::from_bytes(bytes).expect("the build script encoded this type")
}

/// The text of a file under the game's `tables/` or `templates/`, such as `tables/rules.ron`.
pub fn text(game: Game, path: &str) -> Option<&'static str> {
    let found = TEXTS.iter().find(|text| (text.0, text.1) == (game, path));
    found.map(|text| text.2)
}

/// A built-in table that users cannot add to, such as `files`, if the game has it.
pub fn table<T: serde::de::DeserializeOwned>(game: Game, name: &str) -> Option<T> {
    definition::from_ron(text(game, &format!("tables/{name}.ron"))?).ok()
}

/// The games whose files are framed in this way, without the cost of decoding their schemas.
pub fn framed_as(framing: Framing) -> impl Iterator<Item = Game> {
    Game::ALL.into_iter().filter(move |&game| FRAMINGS[game as usize] == framing)
}

/// The names of the files under the game's `tables/`, such as `rules`.
pub fn tables(game: Game) -> impl Iterator<Item = &'static str> {
    let own = TEXTS.iter().filter(move |text| text.0 == game);
    own.filter_map(|text| text.1.strip_prefix("tables/")?.strip_suffix(".ron"))
}
