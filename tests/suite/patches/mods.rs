//! Edits that are added to a mod's folder, which holds only some of the game's files.

use super::*;
use crate::build::{
    disc::gamecube,
    layout::{actor, exit},
};

const ITEM: &str = r#"--chunk ACTR '(name: "item", params: (item_pickup_flag: Free()))'"#;

fn flag(scratch: &Scratch, archive: &str) -> u32 {
    let room = read_rarc(&scratch.read(archive)).remove(0).1;
    params(entries(&room, "ACTR", ACTOR)[0]) >> 8 & 0x7F
}

fn cave() -> Game {
    Game::new().stage("Cave", &[0, 1], &[]).room("Cave", 0, &[]).room("Cave", 1, &[])
}

#[test]
fn two_edits_of_the_game_do_not_put_one_flag_in_a_mod_twice() {
    let Game(scratch) = cave();
    let game = scratch.files("game");
    for _ in 0..2 {
        scratch.dzx(&format!("add game --room 0 {ITEM} -o mod")).ok();
    }
    scratch.dzx(&format!("add game --room 1 {ITEM} -o mod")).fails("the game as --baseline");
    scratch.dzx(r#"add game --room 1 --chunk ACTR '(name: "Bk")' -o plain"#).ok();
    scratch.dzx(r#"add game --room 0 --chunk ACTR '(name: "Bk")' -o plain"#).ok();

    scratch.dzx(&format!("add mod --room 1 {ITEM} --in-place --baseline game")).ok();
    assert_ne!(flag(&scratch, "mod/Cave/Room0.arc"), flag(&scratch, "mod/Cave/Room1.arc"));
    assert_eq!(scratch.files("mod").len(), 2);
    assert_eq!(scratch.files("game"), game);
}

#[test]
fn renumbering_reaches_the_rooms_of_the_mod_and_of_its_game() {
    let Game(scratch) = cave();
    let add = |source: &str, room: u8| {
        let entry = r#"--chunk PLYR '(name: "Link", params: (event: 1))'"#;
        scratch.dzx(&format!("add {source} --room {room} {entry}")).ok();
    };
    for name in ["first", "second"] {
        let event = format!(r#"--chunk EVNT '(name: "{name}")'"#);
        scratch.dzx(&format!("add game --room none {event} --in-place")).ok();
    }
    add("game --in-place", 0);
    add("game -o mod", 1);
    let remove = "--room none --where 'chunk = EVNT and index = 0'";
    scratch.dzx(&format!("remove game {remove} -o mod")).fails("the game as --baseline");
    scratch.dzx(&format!("remove mod {remove} --in-place --baseline game")).ok();
    for room in ["mod/Cave/Room0.arc", "mod/Cave/Room1.arc"] {
        let layout = read_rarc(&scratch.read(room)).remove(0).1;
        assert_eq!(params(entries(&layout, "PLYR", ACTOR)[0]) >> 24, 0, "{room}");
    }
}

#[test]
fn a_file_that_a_mod_gains_from_a_disc_is_listed_for_riivolution() {
    let room = rarc(&[("dzr/room.dzr", &room_file(&[actors(&[actor("Bk", 0, ORIGIN, [0; 3])])]))]);
    let files = ["res/Stage/sea/Room1.arc", "res/Stage/sea/Room2.arc"].map(|it| (it, &room[..]));
    let scratch = Scratch::with(&[("game.iso", &gamecube("GZLE01", &files))]);
    let set = "--where 'name = Bk' pos.x=1";
    scratch.dzx(&format!("set game.iso {set} --all -o at-once/mod")).ok();
    scratch.dzx(&format!("set game.iso {set} --room 1 -o mod")).ok();
    scratch.dzx(&format!("set mod {set} --room 2 --in-place --baseline game.iso")).ok();
    assert_eq!(scratch.files("mod"), scratch.files("at-once/mod"));
}

#[test]
fn a_mod_of_text_gains_text() {
    let Game(scratch) = cave();
    scratch.dzx(&format!("add game --room 0 {ITEM} -o mod")).ok();
    scratch.dzx("dump mod -o text").ok();
    scratch.dzx(&format!("add text --room 1 {ITEM} --in-place --baseline game")).ok();
    let rooms = [0, 1].map(|room| format!("Cave/Room{room}.arc/dzr/room.dzr.ron"));
    assert!(scratch.files("text").keys().eq(&rooms));
    scratch.dzx("pack text --into game -o packed").ok();
    assert_ne!(flag(&scratch, "packed/Cave/Room0.arc"), flag(&scratch, "packed/Cave/Room1.arc"));
}

#[test]
fn a_mod_of_loose_layouts_is_held_to_the_collision_of_its_game() {
    let room = room_file(&[table("SCLS", &[exit("a", 0, 0), exit("b", 0, 0)])]);
    let scratch = Scratch::with(&[("mod/Cave/Room0/dzr/room.dzr", &room)]);
    for number in [0, 1] {
        scratch.write(&format!("game/Cave/Room{number}/dzr/room.dzr"), &room);
        scratch.write(&format!("game/Cave/Room{number}/dzb/room.dzb"), "damaged");
    }
    for number in [0, 1] {
        let remove = format!("remove mod --room {number} --where 'dest_stage = a' --in-place");
        scratch.dzx(&format!("{remove} --baseline game")).fails("room.dzb cannot be read");
    }
}

const BK: &str = r#"--room 1 --chunk ACTR '(name: "Bk")' --in-place"#;

#[test]
fn a_stray_file_never_hides_the_game_under_a_mod() {
    let Game(scratch) = cave();
    scratch.dzx(&format!("add game --room 0 {ITEM} -o mod")).ok();
    scratch.write("mod/Cave/Room0.arc.bak", scratch.read("mod/Cave/Room0.arc"));

    scratch.write("mod/Cave/Room0.ron", patch(""));
    scratch.write("empty/notes.txt", "");
    for folder in ["mod", "empty"] {
        scratch.dzx(&format!("add {folder} {BK} --baseline game")).ok();
        assert!(scratch.files(folder).contains_key("Cave/Room1.arc"));
    }
}

#[test]
fn a_mod_inside_its_game_is_not_laid_over_itself() {
    let Game(scratch) = cave();
    scratch.dzx(&format!("add game --room 0 {ITEM} -o mod")).ok();
    std::fs::rename(scratch.path("mod"), scratch.path("game/mod")).unwrap();
    scratch.dzx("set game/mod --where 'name = item' pos.x=1 --in-place --baseline game").ok();
    assert_eq!(scratch.files("game/mod").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_in_a_mod_does_not_lead_an_edit_into_the_game() {
    let Game(scratch) = cave();
    let game = scratch.files("game");
    scratch.write("mod/notes.txt", "");
    std::os::unix::fs::symlink(scratch.path("game/Cave"), scratch.path("mod/Cave")).unwrap();
    scratch.dzx(&format!("add mod {BK} --baseline game")).fails("it is a link into");
    assert_eq!(scratch.files("game"), game);
}
