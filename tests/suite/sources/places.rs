//! What paths tell, and narrowing by it.

use dzx_core::{Game, Kind, Project, project::OpenOptions};

use super::*;

#[test]
fn the_nearest_telling_names_give_the_place() {
    use Game::*;
    use Kind::*;
    let cases = [
        (
            "/a/res/Stage/sea/Room44.arc/dzr/room.dzr",
            Some("sea"),
            Some(44),
            Some(Room),
            Some(WindWaker),
        ),
        ("/a/SEA/ROOM44.ARC/DZR/ROOM.DZR.RON", Some("SEA"), Some(44), Some(Room), Some(WindWaker)),
        ("/Room1/sea/Room44/backup/room.dzr", Some("sea"), Some(44), Some(Room), Some(WindWaker)),
        ("/a/sea/Room44.dzr", Some("sea"), Some(44), Some(Room), None),
        ("/a/sea/Room44.ron", Some("sea"), Some(44), Some(Room), None),
        ("/a/sea/Stage/stage.dzs", Some("sea"), None, Some(Stage), Some(WindWaker)),
        ("/res/Stage/sea/Stage.arc/dzs/stage.dzs", Some("sea"), None, Some(Stage), Some(WindWaker)),
        ("/res/Stage/sea/stage.dzs", Some("sea"), None, Some(Stage), None),
        ("/res/Stage/sea/room.dzr", Some("sea"), None, Some(Room), None),
        (
            "/res/Stage/a_long_name/Room1/room.dzr",
            Some("a_long_name"),
            Some(1),
            Some(Room),
            Some(WindWaker),
        ),
        ("/res/Stage/Room1/room.dzr", None, Some(1), Some(Room), Some(WindWaker)),
        ("/Downloads/Room44/room.dzr", None, Some(44), Some(Room), Some(WindWaker)),
        ("/a/Room300/room.dzr", None, None, Some(Room), None),
        ("/a/b/room.dzr", None, None, Some(Room), None),
        ("/a/b/room.ron", None, None, None, None),
        ("/a/b/stage.ron", None, None, None, None),
        (
            "/Stage/M_NewD2_Room3.szs/Room3.bfres/room.dzr",
            Some("M_NewD2"),
            Some(3),
            Some(Room),
            Some(WindWaker),
        ),
        (
            "/Pack/a.pack/sea_Stage.szs/Stage.bfres/stage.dzs",
            Some("sea"),
            None,
            Some(Stage),
            Some(WindWaker),
        ),
        (
            "/Stage/D_MN05/R03_00.arc/dzr/room.dzr",
            Some("D_MN05"),
            Some(3),
            Some(Room),
            Some(TwilightPrincess),
        ),
        (
            "/Stage/D_MN05/STG_00.arc/dzs/stage.dzs",
            Some("D_MN05"),
            None,
            Some(Stage),
            Some(TwilightPrincess),
        ),
        (
            "/Stage/D_MN05/STG_00.arc/dzs/room3.dzs",
            Some("D_MN05"),
            Some(3),
            Some(Map),
            Some(TwilightPrincess),
        ),
        (
            "/FieldMap/Field0.arc/F_SP00/room0.dzs",
            Some("F_SP00"),
            Some(0),
            Some(Map),
            Some(TwilightPrincess),
        ),
        (
            "/F000/NX/F000_stg_l0.arc.LZ/dat/stage.bzs",
            Some("F000"),
            None,
            Some(Stage),
            Some(SkywardSword),
        ),
        (
            "/D003_1_stg_l0.arc.LZ/rarc/D003_1_r02.arc/dat/room.bzs",
            Some("D003_1"),
            Some(2),
            Some(Room),
            Some(SkywardSword),
        ),
        ("/dat/F000_room_1.bzs", Some("F000"), Some(1), Some(Room), Some(SkywardSword)),
    ];
    for (path, stage, number, kind, game) in cases {
        let found = Project::from_bytes(path, room(&[]), OpenOptions::default())
            .scan(|found| Ok(found.location().clone()));
        let place = found[0].as_ref().unwrap();
        assert_eq!(
            (place.stage(), place.room(), place.kind(), place.likely_game()),
            (stage, number, kind, game),
            "{path}"
        );
    }
}

#[test]
fn names_above_the_current_folder_tell_too() {
    let scratch = with_game();
    let mut command = scratch.command(crate::support::DZX);
    command.current_dir(scratch.path("game/files/res/Stage/sea")).args([
        "list",
        "--json",
        "../sea/./Room44.arc",
    ]);
    let listed = crate::support::Run::of(String::new(), &mut command, b"").ok().json();
    assert_eq!((&listed[0]["stage"], &listed[0]["room"]), (&"sea".into(), &44.into()));
}

#[test]
fn the_disc_id_tells_the_game_before_the_names() {
    let image = disc::gamecube("GZ2E01", &[("res/Stage/sea/Room0.arc", &room_archive(&[1.0]))]);
    let listed = Scratch::with(&[("game.iso", &image)]).dzx("list game.iso --json").ok().json();
    assert_eq!(listed[0]["game"], "TwilightPrincess");
}

#[test]
fn narrowing_reads_nothing_else() {
    let scratch = with_game();
    for damaged in ["sea/Stage.arc", "sea/Room2.arc", "M_NewD2/Room0.arc"] {
        scratch.write(&format!("game/files/res/Stage/{damaged}"), "RARC");
    }
    for selection in ["--stage SEA --room 44", "--room 44", "--stage 'outset island'"] {
        let listed = scratch.dzx(&format!("list game --json {selection}"));
        assert_eq!(listed.json().len(), 1, "{listed}");
        assert_eq!(listed.ok().json()[0]["room"], 44);
    }
}

#[test]
fn each_selector_picks_its_files() {
    let scratch = with_game();
    let picked = |selection: &str| {
        let listed = scratch.dzx(&format!("list game.iso --json {selection}")).ok().json();
        listed
            .iter()
            .map(|it| format!("{}/{}", it["stage"].as_str().unwrap(), it["room"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(picked(""), ["M_NewD2/0", "sea/2", "sea/44", "sea/null"]);
    assert_eq!(picked("--stage 'Dragon Roost Cavern'"), ["M_NewD2/0"]);
    assert_eq!(picked("--room none"), ["sea/null"]);
    assert_eq!(picked("--member Room2.arc\\dzr\\ROOM.dzr"), ["sea/2"]);
    scratch.dzx("list game.iso --member oom.dzr").fails("holds no layout that fits member");
    scratch.dzx("list game.iso --stage M_NewD3").fails("did you mean M_NewD2?");
}

#[test]
fn copies_of_a_stage_are_told_apart_by_whole_names() {
    let (room, stage) = (room_archive(&[1.0]), rarc(&[("dzs/stage.dzs", &stage())]));
    let map = rarc(&[("sea/room1.dzs", &file(&[]))]);
    let scratch = Scratch::with(&[
        ("a-long-name/Room1.arc", &room),
        ("a-long-name/Stage.arc", &stage),
        ("sea-a/sea/Room1.arc", &room),
        ("sea-b/maps/Field0.arc", &map),
        ("sea-b/more/SEA/Room2.arc", &room),
        ("sea-b/more/SEA/Stage.arc", &stage),
        ("sea-b/all/sea/Room1.arc", &room),
    ]);
    // Each copy of a stage is drawn apart, as is the map file, which is of another game.
    let page = scratch.dzx("map . -o - --format html").stdout;
    let index = page.split_once("id=\"index\">").unwrap().1.split_once("</script>").unwrap().0;
    let index: serde_json::Value = serde_json::from_str(index).unwrap();
    let names = index["stages"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    assert_eq!(Vec::from_iter(names), ["a-long-name", "sea", "sea", "sea"]);
}
