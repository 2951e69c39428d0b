//! Changes the item of every chest, adds an enemy, and saves the result as a mod.
//!
//! Run it with `cargo run --example edit_room`. It writes only to a temporary folder.

use std::error::Error;

use dzx_core::Session;

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game");

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;

    let mut game = Session::open(GAME)?;
    for chest in game.find("chunk = TRES")? {
        game.set(&chest, "item_id", "JoyPendant")?;
    }
    let room = game.room("Cove", 0)?;
    // Layer 1 loads at night.
    game.add(room, "ACT1", [("name", "Bk".into()), ("pos", [0, 500, 0].into())])?;
    game.save(folder.path())?;

    let mut saved = Session::open(folder.path())?;
    assert_eq!(saved.find("chunk = TRES and item_id = JoyPendant")?.len(), 2);
    let guard = &saved.find("name = Bk and layer = 1")?[0];
    assert_eq!(saved.get(guard, "pos.y")?, 500.0.into());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
