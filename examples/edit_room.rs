//! Opens a room in its archive, changes a chest's item, adds an enemy and saves.
//!
//! Run it with `cargo run --example edit_room`. It works on a copy.

use std::{error::Error, fs};

use dzx_core::source::Source;

const ROOM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game/Cove/Room0.arc");

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("Room0.arc");
    fs::write(&path, fs::read(ROOM)?)?;

    let source = Source::open(&path)?;
    let mut room = source.single()?;
    room.layout.table_or_add("TRES", None)?.entry_mut(0)?.set("item_id", "PieceOfHeart")?;
    // Layer 1 loads at night.
    let night = room.layout.table_or_add("ACTR", Some(1))?;
    night.add_actor("Bk")?.set("pos", [-1000.0, 800.0, -600.0])?.set("is_green", true)?;
    source.save(&mut room)?;

    let saved = Source::open(&path)?.single()?.layout;
    let last =
        |magic| saved.chunk(magic).and_then(|chunk| chunk.entries().last()).ok_or("no entry");
    assert_eq!(last("TRES")?.get("item_id")?, "PieceOfHeart".into());
    assert_eq!(last("ACT1")?.title(), Some("Bokoblin"));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
