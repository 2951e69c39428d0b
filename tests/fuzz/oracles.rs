//! What must hold for any input, where several targets ask the same.

use std::sync::LazyLock;

use dzx_core::{
    Game, Kind, Layout, Project, Schemas, binary,
    diagnostic::{Diagnostic, Diagnostics},
    text, verify,
};
use tempfile::TempDir;

/// The builders of archives and streams that the test suite uses. They share no code with dzx.
#[path = "../suite/build/archive.rs"]
pub mod build;
mod mutate;

pub use mutate::mutate_text;

/// Layouts of each game, with every kind of chunk, for queries and patches to work on.
pub static SAMPLES: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    let texts = [
        include_str!("../fixtures/format-1/wind-waker-room.ron"),
        include_str!("../fixtures/format-1/wind-waker-stage.ron"),
        include_str!("../fixtures/format-1/twilight-princess-room.ron"),
        include_str!("../fixtures/format-1/twilight-princess-map.ron"),
        include_str!("../fixtures/format-1/skyward-sword-room.ron"),
        include_str!("../fixtures/format-1/skyward-sword-stage.ron"),
    ];
    texts.map(|text| text::read("sample", text, Schemas::builtin()).unwrap().layout).into()
});

/// Asserts that `layout`, which was read from `bytes`, gives them back by way of each form of text.
pub fn assert_exact(layout: &Layout, bytes: &[u8], schemas: Schemas) {
    for (json, raw_params) in [(false, false), (true, false), (false, true)] {
        let options = text::Options { json, raw_params, full: false };
        match verify::round_trip(layout, bytes, schemas, &options) {
            Ok(None) => {}
            Ok(Some(difference)) => panic!("{difference}\n{}", text::write(layout, &options)),
            Err(error) => panic!("{error}\n{}", text::write(layout, &options)),
        }
    }
}

/// Opens `bytes` as a file in a new folder, since only a path can be an image or a ROM.
pub fn open_as_file(bytes: &[u8]) -> Option<(Project, TempDir)> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("input"), bytes).unwrap();
    let source = Project::open(folder.path().join("input")).ok()?;
    source.is_tree().then_some((source, folder))
}

/// Options that favour reading a file as this game and kind.
pub fn read_as(game: Option<Game>, kind: Option<Kind>, schemas: Schemas) -> binary::Options {
    binary::Options { schemas, likely_game: game, kind, game: None }
}

/// Asserts that a report can be shown, and holds nothing that a terminal would obey.
pub fn assert_printable(report: &impl ToString) {
    let shown = report.to_string();
    assert!(!shown.contains(|c: char| c.is_ascii_control() && c != '\n'), "{shown:?}");
}

/// [`assert_printable`] for mistakes that have not been located in their `text` yet.
pub fn assert_locatable(text: &str, mistakes: Vec<Diagnostic>) {
    assert_printable(&Diagnostics::new("input", text, mistakes));
}
