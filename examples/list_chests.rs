//! Lists every chest of a folder or a disc, with what it holds.
//!
//! Run it with `cargo run --example list_chests [SOURCE]`.

use std::{
    error::Error,
    io::{self, Write},
};

use dzx_core::{schema::Category, source::Source};

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game");

fn list(path: &str, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let loaded = Source::open(path)?.load();
    for error in &loaded.errors {
        writeln!(out, "skipped {error}")?;
    }
    for document in &loaded.documents {
        for (chunk, index, entry) in document.layout.entries() {
            if entry.class().is_some_and(|class| class.category == Category::Chest) {
                let item = entry.get("item_id").map_or("?".into(), |item| item.to_string());
                writeln!(
                    out,
                    "{} {} {index}: {item}",
                    document.location.tree_path(),
                    chunk.name()
                )?;
            }
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    list(std::env::args().nth(1).as_deref().unwrap_or(GAME), &mut io::stdout())
}

#[test]
fn finds_the_chest_on_the_hill() {
    let mut out = Vec::new();
    list(GAME, &mut out).unwrap();
    assert!(out.starts_with(b"Cove/Room0.arc/dzr/room.dzr TRES 0: RedRupee\n"));
}
