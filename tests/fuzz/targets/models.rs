//! Any model is drawn, or refused with a message that can be printed.

#![no_main]

use dzx_core::{Game, Kind, Project, Schemas, binary, map::Map, text};
use dzx_fuzz::{assert_printable, build::rarc};

libfuzzer_sys::fuzz_target!(|model: &[u8]| {
    let room = text::template(Schemas::builtin(), Game::WindWaker, Kind::Room).unwrap();
    let archive =
        rarc(&[("bdl/model.bdl", model), ("dzr/room.dzr", &binary::write(&room).unwrap())]);
    let project = Project::from_bytes("Room0.arc", archive, Default::default());
    let scene = Map::read(&project, Default::default()).unwrap().scene().unwrap();
    assert!(scene.glb.starts_with(b"glTF"));
    scene.errors.iter().for_each(assert_printable);
});
