//! Builds a room from the template: a ring of pots, and an enemy that walks around it.
//!
//! Run it with `cargo run --example build_room`. It prints the room's text.

use std::{
    error::Error,
    f32::consts::TAU,
    io::{self, Write},
};

use dzx_core::{Game, Kind, Schemas, binary, text};

fn ring(count: u8, radius: f32) -> impl Iterator<Item = [f32; 3]> {
    let angles = (0..count).map(move |step| TAU * f32::from(step) / f32::from(count));
    angles.map(move |angle| [(radius * angle.cos()).round(), 0.0, (radius * angle.sin()).round()])
}

fn main() -> Result<(), Box<dyn Error>> {
    let schemas = Schemas::builtin();
    let mut room = text::template(schemas, Game::WindWaker, Kind::Room).ok_or("no template")?;

    let mut path = room.table_or_add("RPAT", None)?.add();
    let points = path.set("closed", true)?.list_mut("points")?;
    for position in ring(4, 800.0) {
        points.add().set("pos", position)?;
    }
    let actors = room.table_or_add("ACTR", None)?;
    actors.add_actor("Bk")?.set("path_index", 0)?.set("pos.x", 800.0)?;
    for position in ring(6, 300.0) {
        actors.add_actor("kotubo")?.set("pos", position)?.set("dropped_item_id", "GreenRupee")?;
    }

    let bytes = binary::write(&room)?;
    let text = text::write(&binary::read(&bytes, &Default::default())?, &Default::default());
    assert_eq!(text::pack("room.ron", &text, schemas)?.bytes, bytes);
    Ok(io::stdout().write_all(text.as_bytes())?)
}

#[test]
fn runs() {
    main().unwrap();
}
