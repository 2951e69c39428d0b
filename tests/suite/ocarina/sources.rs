//! Loose scenes and rooms: their names, and the room list when a room changes size.

use dzx_core::{Session, binary, collision};

use super::{findings, folder};
use crate::{
    build::{
        archive::word,
        ocarina::{Command::*, *},
    },
    support::Scratch,
};

const START: usize = 0x0200_0000;
const GROW: (&str, &str) = ("(name: En_Box", "(name: En_Light), (name: En_Box");

/// Two rooms, and a scene whose two layers each have a list of their real addresses.
fn built() -> Scratch {
    let rooms = [0, 1].map(|flag| room(&[vec![Mesh, objects(&[0x0E]), actors(&[(CHEST, flag)])]]));
    let mut header = dungeon(2);
    header[0] = rooms_at(START as u32, &[&rooms[0], &rooms[1]]);
    folder(&[header.clone(), header, vec![], vec![]], &rooms)
}

/// The size that each layer's list gives room 0, and then the size of its file.
fn sizes(scratch: &Scratch, folder: &str) -> Vec<usize> {
    let scene = scratch.read(&format!("{folder}/scene.zscene"));
    let starts =
        (0..scene.len()).step_by(4).filter(|&at| word(&scene, at) == START && scene[at - 4] != 4);
    let sizes = starts.map(|at| word(&scene, at + 4) - START);
    sizes.chain([scratch.read(&format!("{folder}/room_0.zroom")).len()]).collect()
}

#[test]
fn rooms_are_found_beside_their_scene_by_name() {
    let spellings = [
        ["scene.zscene", "room_0.zroom", "room_1.zroom"],
        ["Cave.zscene", "Cave_room_0.zmap", "Cave_room_1.ZMAP"],
        ["Cave.zscene", "Cave (Room 0).zmap", "Cave (Room 1).zmap"],
        ["ydan_scene.zscene", "ydan_room_0.zroom", "ydan_room_01.zroom"],
    ];
    for [scene_name, first, second] in spellings {
        let (needy, other) = (room_of(&[], &[CHEST]), room_of(&[], &[]));
        let scratch = Scratch::with(&[
            (scene_name, &scene(&[dungeon(2)])),
            (first, &needy),
            (second, &other),
            ("Else_room_2.zmap", &needy),
        ]);
        let rooms = |name| {
            let rows = scratch.dzx(&format!("objects '{name}' --json --age child")).ok().json();
            assert!(rows.iter().all(|row| row["has_scene"] == true));
            rows.iter().map(|row| row["room"].as_u64().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!((rooms(scene_name), rooms(second)), (vec![0, 1], vec![1]));
        let counts =
            [scene_name, first, second].map(|name| findings(&scratch, &format!("'{name}'")).len());
        assert_eq!(counts, [1, 1, 0]);
    }
}

#[test]
fn a_room_that_grows_mends_every_layers_list() {
    let scratch = built();
    scratch.dzx("dump 0x02-Belly/room_0.zroom -o room.ron").ok();
    scratch.edit("room.ron", GROW.0, GROW.1);
    let run = scratch.dzx("pack room.ron --into 0x02-Belly --room 0 --in-place").ok();
    assert!(
        run.stderr.contains("from 0x50 to 0x60 bytes; its scene's room list was mended"),
        "{run}"
    );
    assert_eq!(sizes(&scratch, "0x02-Belly"), [0x60; 3]);
}

#[test]
fn a_project_mends_a_scene_that_an_earlier_build_has_mended() {
    let scratch = built();
    let grow = |name: &str| {
        scratch.dzx(&format!("add {name} --room 0 --chunk ACTR '(name: En_Kusa)'")).ok();
        scratch.dzx(&format!("build {name} -o {name}-built")).ok();
    };
    scratch
        .files("0x02-Belly")
        .iter()
        .for_each(|(name, bytes)| scratch.write(&format!("game/0x02-Belly/{name}"), bytes));
    scratch.dzx("init game first").ok();
    grow("first");
    scratch.dzx("init game second --from first-built").ok();
    grow("second");
    assert_eq!(sizes(&scratch, "second-built/0x02-Belly"), [0x70; 3]);
}

#[test]
fn a_session_goes_on_with_a_scene_that_saving_has_mended() {
    let scratch = built();
    let mut game = Session::open(scratch.path("0x02-Belly")).unwrap();
    for (size, x) in [(0x60, 1), (0x70, 2)] {
        let room = game.room("0x02-Belly", 0).unwrap();
        game.add(room, "ACTR", [("name", "En_Kusa".into())]).unwrap();
        let spawn = game.find("file_kind = Stage and name = Player").unwrap().remove(0);
        game.set(&spawn, "pos.x", x).unwrap();
        game.save_in_place().unwrap();
        assert_eq!(sizes(&scratch, "0x02-Belly"), [size; 3]);
        scratch.dzx(&format!("find 'name = Player and pos.x = {x}' 0x02-Belly")).ok();
    }
}

#[test]
fn a_list_that_layers_share_is_mended_where_it_is() {
    let room = room_of(&[0x0E], &[CHEST]);
    let scratch = folder(&[vec![rooms_at(START as u32, &[&room])], vec![Shared(0x04)]], &[room]);
    let before = scratch.read("0x02-Belly/scene.zscene");
    scratch.dzx("add 0x02-Belly --room 0 --chunk ACTR '(name: En_Kusa)' --in-place").ok();
    let after = scratch.read("0x02-Belly/scene.zscene");
    let changed = before.iter().zip(&after).filter(|(old, new)| old != new).count();
    assert_eq!(
        (after.len(), changed, sizes(&scratch, "0x02-Belly")),
        (before.len(), 1, vec![0x60; 2])
    );
}

#[test]
fn a_tree_packs_to_the_same_files_however_often_and_back_again() {
    let scratch = built();
    let original = scratch.files("0x02-Belly");
    scratch.dzx("dump . -o text").ok();
    scratch.edit("text/0x02-Belly/room_0.zroom.ron", GROW.0, GROW.1);
    assert_eq!(findings(&scratch, "text"), [""; 0]);
    assert!(scratch.dzx("pack text -o loose").ok().stderr.contains("was mended"));
    assert_eq!(sizes(&scratch, "loose/0x02-Belly"), [0x60; 3]);
    let pack = "pack text/0x02-Belly --into 0x02-Belly --in-place";
    for _ in 0..2 {
        scratch.dzx(pack).ok();
        assert_eq!(scratch.files("0x02-Belly"), scratch.files("loose/0x02-Belly"));
    }
    scratch.edit("text/0x02-Belly/room_0.zroom.ron", GROW.1, GROW.0);
    scratch.dzx(pack).ok();
    assert_eq!(scratch.files("0x02-Belly"), original);
}

#[test]
fn a_scene_that_was_not_given_or_has_no_real_addresses_is_left_alone() {
    let unbuilt = folder(&[dungeon(1)], &[room(&[vec![Mesh, actors(&[(CHEST, 0)])]])]);
    let cases = [
        (built(), "0x02-Belly/room_0.zroom", "mends when given the scene's folder"),
        (unbuilt, "0x02-Belly --room 0", "holds no real address"),
    ];
    for (scratch, into, words) in cases {
        let scene = scratch.read("0x02-Belly/scene.zscene");
        scratch.dzx("dump 0x02-Belly/room_0.zroom -o room.ron").ok();
        scratch.edit("room.ron", GROW.0, GROW.1);
        let run = scratch.dzx(&format!("pack room.ron --into {into} --in-place")).ok();
        assert!(run.stderr.contains(words), "{run}");
        assert_eq!(scratch.read("0x02-Belly/scene.zscene"), scene);
    }
}

#[test]
fn the_templates_make_a_scene_that_checks_clean() {
    let scratch = Scratch::new();
    scratch.dzx("new stage --game oot -o scene.zscene.ron").ok();
    scratch.dzx("new room --game oot -o room_0.zroom.ron").ok();
    scratch.dzx("pack . -o cave").ok();
    scratch.dzx("verify --strict cave").ok();
    let run = scratch.dzx("check cave --deny warnings").ok();
    assert!(!run.stderr.contains("collision"), "{run}");
}

#[test]
fn the_other_commands_take_scenes_and_rooms() {
    let scratch = built();
    scratch.dzx("dump 0x02-Belly -o before").ok();
    scratch
        .dzx("add 0x02-Belly --room 0 --chunk ACTR '(name: En_Zl3, pos: (1, 2, 3))' --in-place")
        .ok();
    scratch.dzx("set 0x02-Belly --where 'room = 1 and name = En_Box' item_id=Bow --in-place").ok();
    assert_eq!(sizes(&scratch, "0x02-Belly"), [0x80; 3], "her objects are listed too");
    let found = scratch.dzx("find 'name ~ \"En_Zl*\" or item = Bow' 0x02-Belly --json").ok().json();
    assert_eq!(found.iter().map(|it| it["room"].as_u64()).collect::<Vec<_>>(), [Some(0), Some(1)]);
    scratch.dzx("map 0x02-Belly -o map.svg").ok();
    assert!(scratch.text("map.svg").contains("En_Zl3"));

    scratch.dzx("pack before -o again").ok();
    scratch.dzx("diff again 0x02-Belly --patch -o edit.ron").exits(1);
    scratch.dzx("apply again edit.ron --in-place").ok();
    assert_eq!(scratch.files("again"), scratch.files("0x02-Belly"));
}

#[test]
fn only_the_last_of_what_the_game_counts_can_be_removed() {
    let scratch = Scratch::with(&[("scene.zscene", &super::framing::village())]);
    for chunk in ["EXIT", "SPWN", "ROOM", "PATH"] {
        let query = format!("chunk = {chunk} and layer = None and index = 0");
        scratch
            .dzx(&format!("remove scene.zscene --where '{query}' --in-place"))
            .fails("the game picks it by");
    }
    scratch
        .dzx("remove scene.zscene --where 'entrance = ReturnGrotto' --in-place --assume-complete")
        .ok();
}

#[test]
fn a_scene_holds_its_own_collision() {
    let read = |header: Vec<Command>| {
        collision::Collision::from_scene(&super::framing::read(&scene(&[header])))
    };
    for (stored, exit) in [(0, None), (3, Some(2))] {
        let collision = read(vec![rooms(1), Collision(stored)]).unwrap().unwrap();
        let (height, floor) = collision.floor_under([0.0, 50.0, 0.0]).unwrap();
        assert_eq!((height, floor.exit()), (0.0, exit));
    }
    assert!(read(vec![rooms(1)]).unwrap().is_none());
    assert!(read(vec![rooms(1), List(0x03, 0, vec![2; 0x2C])]).is_err());
}

#[test]
fn a_renamed_room_is_compared_with_the_one_that_is_named() {
    let scratch = folder(&[dungeon(1)], &[room_of(&[], &[CHEST])]);
    scratch.write("mine.zroom", room_of(&[0x14F], &[CHEST, ZELDA]));
    let found = findings(&scratch, "mine.zroom --baseline 0x02-Belly/room_0.zroom");
    assert_eq!(found, ["missing-object: En_Zl3 needs object_zl2, which is not loaded in room 0"]);
    scratch.dzx("map mine.zroom --baseline 0x02-Belly/room_0.zroom -o map.svg").ok();
    assert_eq!(scratch.text("map.svg").matches("Added: ").count(), 1);
}

#[test]
fn scenes_that_are_not_picked_are_not_called_fine() {
    let scratch = built();
    scratch.write("0x03-Forest/scene.zscene", scene(&[dungeon(1)]));
    let run = scratch.dzx("check . --scene 3").ok();
    assert!(run.stdout.contains(" in 1 layout"), "{run}");
    scratch.dzx("check . --scene 9").fails("no scene has the id");
}

#[test]
fn the_floor_is_the_scenes_collision() {
    let scratch = folder(&[vec![rooms(1), Collision(3)]], &[room_of(&[], &[])]);
    let mut bytes = scratch.read("0x02-Belly/scene.zscene");
    let read = |bytes: &[u8]| {
        let layout = binary::read(bytes, &binary::Options::default()).unwrap();
        collision::Collision::from_scene(&layout).map(Option::unwrap)
    };
    let collision = read(&bytes).unwrap();
    assert_eq!(
        collision.vertices(),
        [[-256.0, 0.0, -256.0], [0.0, 0.0, 256.0], [256.0, 0.0, -256.0]]
    );
    let (height, floor) = collision.floor_under([0.0, 50.0, 0.0]).unwrap();
    assert_eq!((height, floor.exit()), (0.0, Some(2)));
    assert!(collision.floor_under([250.0, 50.0, 250.0]).is_none());
    scratch.dzx("map 0x02-Belly/room_0.zroom -o map.svg").ok();
    assert!(scratch.text("map.svg").contains("M-256-256l256 512 256-512z"));
    scratch.write("mod/0x02-Belly/room_0.zroom", room_of(&[], &[CHEST]));
    scratch.dzx("map mod --baseline 0x02-Belly -o mod.svg").ok();
    assert!(scratch.text("mod.svg").contains("M-256-256l256 512 256-512z"));

    // The header's last two words count the water boxes and point at them.
    let (header, end) = (word(&bytes, 12) - START, bytes.len());
    bytes[header + 0x24..header + 0x2C].copy_from_slice(&words(&[1 << 16, (START + end) as u32]));
    assert!(read(&bytes).unwrap_err().to_string().contains("1 water boxes"));
    bytes.extend(halves(&[10, 20, 30, 100, 200, 0, 0, 0]));
    let flooded = read(&bytes).unwrap();
    let water: Vec<_> = flooded.triangles().filter(|it| !it.is_solid()).collect();
    assert_eq!(water[0].corners(), [[10.0, 20.0, 30.0], [10.0, 20.0, 230.0], [110.0, 20.0, 230.0]]);
    assert!(water.len() == 2 && water.iter().all(|it| it.faces_up()));
    scratch.write("0x02-Belly/scene.zscene", bytes);
    scratch.dzx("map 0x02-Belly/room_0.zroom -o wet.svg").ok();
    assert!(scratch.text("wet.svg").contains("<title>Water</title>"));
}

#[test]
fn a_debug_build_overflows_when_it_is_exactly_full() {
    let scratch = folder(&[dungeon(1)], &[room_of(&[], &[])]);
    for (version, overflows) in [("gc-eu-mq", false), ("gc-eu-mq-dbg", true)] {
        let options = format!(". --age adult --game-version {version}");
        let row = |more: &str| {
            scratch.dzx(&format!("objects --json {options} {more}")).ok().json().remove(0)
        };
        let budget = format!("--budget {}", row("")["used"]);
        assert_eq!(row(&budget)["overflows"], overflows);
        assert_eq!(
            findings(&scratch, &format!("{options} {budget} --allow pause-screen-overflow")).len(),
            usize::from(overflows)
        );
    }
}
