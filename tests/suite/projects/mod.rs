//! Mod projects: starting, editing, building and playing one.

mod building;
mod editing;
mod mistakes;
mod releases;
mod safety;
mod sessions;
mod stages;
mod starting;

use std::collections::BTreeMap;

use crate::{
    build::{
        archive::{Noise, rarc, read_rarc, yaz0},
        disc,
    },
    repo,
    support::Scratch,
};

const STAGE: &str = "res/Stage/Cove/Stage.arc";
const ROOM_0: &str = "res/Stage/Cove/Room0.arc";
const ROOM_1: &str = "res/Stage/Cove/Room1.arc";
const MESSAGES: &str = "res/Msg/bmgres.arc";
const TEXT_0: &str = "mod/files/res/Stage/Cove/Room0.arc/dzr/room.dzr.ron";
/// Raises the first spawn point of room 0.
const RAISE: &str = "set mod --stage Cove --room 0 --where 'chunk = PLYR and index = 0' pos.y+=100";

/// The example stage and a few other files, by their paths on a disc.
fn game() -> BTreeMap<String, Vec<u8>> {
    let example = |path: &str| {
        let path = repo::path(&path.replace("res/Stage", "examples/game"));
        std::fs::read(path).unwrap()
    };
    let mut files = BTreeMap::from([STAGE, ROOM_0, ROOM_1].map(|it| (it.to_owned(), example(it))));
    let messages = rarc(&[("zel_00.bmg", b"hello"), ("color.bmc", &Noise(3).bytes(64))]);
    files.insert(MESSAGES.into(), yaz0(&messages));
    files.insert("Audiores/intro.afc".into(), Noise(2).bytes(500));
    files
}

fn image(id: &str, files: &BTreeMap<String, Vec<u8>>) -> Vec<u8> {
    disc::gamecube(id, &Vec::from_iter(files.iter().map(|(path, bytes)| (&**path, &**bytes))))
}

/// `game.iso`, and a new project of it in `mod/`.
fn project() -> Scratch {
    let scratch = Scratch::with(&[("game.iso", &image("GZLE01", &game()))]);
    scratch.dzx("init game.iso mod").ok();
    scratch
}

/// Gives the project a manifest with these further settings.
fn manifest(scratch: &Scratch, settings: &str) {
    let text = format!("Mod(\n    format: 2, name: \"mod\", game: WindWaker,\n    {settings}\n)\n");
    scratch.write("mod/dzx.ron", text);
}

fn patch(scratch: &Scratch, name: &str, steps: &str) {
    let text = format!("Patch(format: 2, game: WindWaker, steps: [\n{steps}\n])\n");
    scratch.write(&format!("mod/patches/{name}"), text);
}

fn members(archive: &[u8]) -> BTreeMap<String, Vec<u8>> {
    read_rarc(archive).into_iter().collect()
}

fn names(files: BTreeMap<String, Vec<u8>>) -> Vec<String> {
    files.into_keys().collect()
}
