//! Floors and walls that are picked by a point, renumbering, and differences.

use super::*;
use crate::build::{
    archive::{rarc, read_rarc, u8_archive},
    collision::skyward_surface,
    layout::{self, Style, bzs, chunk, exit, table},
};

/// Three squares of 200 units along x, of which the last two slope, and a wall at their north edge.
fn terraces() -> Vec<Corners> {
    let at = |x: u16, z| [200.0 * f32::from(x), 40.0 * f32::from(x.saturating_sub(1)), z];
    let squares = (0..3).flat_map(|x| {
        let [a, b, c, d] = [at(x, 0.0), at(x, 200.0), at(x + 1, 200.0), at(x + 1, 0.0)];
        [[a, b, c], [a, c, d]]
    });
    let [a, b, c, d] =
        [[0.0, 0.0], [200.0, 0.0], [200.0, 300.0], [0.0, 300.0]].map(|[x, y]| [x, y, 0.0]);
    squares.chain([[a, b, c], [a, c, d]]).collect()
}

/// A room of each game with three exits and those terraces, by the name of its archive.
pub fn rooms() -> [(&'static str, Vec<u8>); 3] {
    let exits = |extra: &[u8]| {
        table("SCLS", &[4, 5, 6].map(|room| [&exit("a", room, 0)[..], extra].concat()))
    };
    let wind = layout::file(&[layout::room_settings(), exits(&[])]);
    let twilight = Style::twilight_room().file(&[chunk("FILI", 1, [0xFF; 0x20]), exits(&[0])]);
    let skyward = bzs(&[table("SCEN", &[1, 2, 3].map(|byte| vec![byte; 0x28]))], &[]);
    let (dzb, kcl) = (plain_dzb(&terraces()), plain_kcl(&terraces()));
    let [first, second] = [twilight_surface(0, None), skyward_surface(None)].map(|it| plc(&[it]));
    [
        ("Room0.arc", rarc(&[("dzr/room.dzr", &wind), ("dzb/room.dzb", &dzb)])),
        (
            "R00_00.arc",
            rarc(&[("dzr/room.dzr", &twilight), ("kcl/room.kcl", &kcl), ("plc/room.plc", &first)]),
        ),
        (
            "F000_r00.arc",
            u8_archive(&[
                ("dat/room.bzs", &skyward),
                ("dat/room.plc", &second),
                ("kcl/room.kcl", &kcl),
            ]),
        ),
    ]
}

fn collision(scratch: &Scratch, source: &str) -> Collision {
    let project = dzx_core::Project::open(scratch.path(source)).unwrap();
    let loaded = project.of_kinds([dzx_core::MemberKind::Collision]).load().documents;
    let find = |is_plc| {
        loaded.iter().map(|it| &it.layout).find(|it| (it.kind() == Some(Kind::Plc)) == is_plc)
    };
    Collision::new(find(false).unwrap(), find(true)).unwrap()
}

/// The exit of the floor at each x, along the middle of the terraces.
fn exits<const N: usize>(scratch: &Scratch, source: &str, along: [f32; N]) -> [Option<u8>; N] {
    let collision = collision(scratch, source);
    along.map(|x| collision.floor_under([x, 500.0, 110.0]).unwrap().1.exit())
}

#[test]
fn a_floor_is_its_flat_face_and_taking_the_exit_away_restores_the_bytes() {
    for (name, archive) in rooms() {
        let scratch = Scratch::with(&[(name, &archive)]);
        let run = scratch.dzx(&format!("set {name} --floor 300,90,100 exit=2 --in-place")).ok();
        assert!(run.stdout.contains("4 triangles from (200, 0, 0) to (600, 80, 200)"), "{run}");
        assert_eq!(
            exits(&scratch, name, [100.0, 300.0, 500.0]),
            [None, Some(2), Some(2)],
            "{name}"
        );
        scratch
            .dzx(&format!("set {name} --floor 500,90,100 --old exit=1 exit=None --in-place"))
            .fails("is 2, not 1");
        scratch.dzx(&format!("set {name} --floor 500,90,100 exit=None --in-place")).ok();
        assert!(scratch.read(name) == archive, "{name}");
    }
}

#[test]
fn a_radius_takes_whole_triangles_and_a_zone_then_changes_as_one() {
    for (name, archive) in rooms() {
        let scratch = Scratch::with(&[(name, &archive)]);
        scratch.dzx(&format!("set {name} --floor 200,0,100 --radius 90 exit=1 --in-place")).ok();
        assert_eq!(exits(&scratch, name, [20.0, 380.0, 500.0]), [Some(1), Some(1), None]);
        scratch.dzx(&format!("set {name} --floor 20,0,100 exit=0 --in-place")).ok();
        assert_eq!(exits(&scratch, name, [20.0, 380.0, 500.0]), [Some(0), Some(0), None]);
    }
}

#[test]
fn a_cut_gives_an_exact_square_and_moves_no_floor() {
    for (name, archive) in rooms() {
        let scratch = Scratch::with(&[(name, &archive)]);
        let before = collision(&scratch, name);
        scratch
            .dzx(&format!("set {name} --floor 210,0,100 --radius 50 --cut exit=1 --in-place"))
            .ok();
        let after = collision(&scratch, name);
        for (x, z) in (0..60_u8).flat_map(|x| (0..20_u8).map(move |z| (x, z))) {
            let [x, z] = [f32::from(x) * 10.0 + 3.3, f32::from(z) * 10.0 + 4.7];
            let [old, new] = [&before, &after].map(|it| it.floor_under([x, 500.0, z]).unwrap());
            let is_inside = (x - 210.0).abs() < 50.0 && (z - 100.0).abs() < 50.0;
            assert_eq!(new.1.exit(), is_inside.then_some(1), "{name} at {x}, {z}");
            assert!((old.0 - new.0).abs() < 0.01, "{name} at {x}, {z}");
        }
    }
}

#[test]
fn a_wall_becomes_climbable_whole_or_in_part() {
    let [(name, archive), ..] = rooms();
    let climbable = |rest: &str| {
        let scratch = Scratch::with(&[(name, &archive)]);
        scratch
            .dzx(&format!("set {name} --wall 100,100,40 {rest} wall_code=Climbable --in-place"))
            .ok();
        let collision = collision(&scratch, name);
        let own =
            collision.triangles().filter(|it| it.surface().number_named("wall_code") == Some(1));
        let area = |[a, b, c]: Corners| {
            ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
        };
        own.map(|it| area(it.corners())).sum::<f32>().round()
    };
    assert_eq!([climbable(""), climbable("--radius 30 --cut")], [60000.0, 3600.0]);
}

#[test]
fn a_point_that_picks_nothing_is_refused() {
    let [(name, archive), ..] = rooms();
    let scratch = Scratch::with(&[
        ("game/A/Room0.arc", &archive),
        ("game/A/Room1.arc", &archive),
        ("game/B/Room0.arc", &archive),
        (name, &archive),
    ]);
    let cases = [
        ("Room0.arc --floor -900,0,0", "there is no floor below this point"),
        ("Room0.arc --wall 0,0,900", "there is no wall within 500 units"),
        ("Room0.arc --floor 1,2", "`floor` takes a point"),
        ("Room0.arc --floor 9,9,9 --radius 0", "`radius` takes a number"),
        ("Room0.arc --floor 9,9,9 exti=1", "did you mean `exit`"),
        ("game --floor 9,9,9", "another place in each stage"),
        ("game --stage A --floor 9,9,9", "have a floor there"),
    ];
    for (rest, words) in cases {
        scratch.dzx(&format!("set {rest} exit=1 --in-place")).fails(words);
    }
    scratch.dzx("set game --stage A --room 1 --floor 9,9,9 exit=1 --in-place").ok();
    assert_eq!(scratch.read("game/A/Room0.arc"), archive);
}

#[test]
fn a_floor_follows_its_exit_when_others_come_and_go() {
    for (name, archive) in rooms() {
        let scratch = Scratch::with(&[(name, &archive)]);
        let magic = if name.starts_with('F') { "SCEN" } else { "SCLS" };
        let remove = |index| {
            scratch.dzx(&format!(
                "remove {name} --where 'chunk = {magic} and index = {index}' --in-place"
            ))
        };
        scratch.dzx(&format!("set {name} --floor 9,9,9 exit=2 --in-place")).ok();
        remove(2).fails("`exit` of SURF 1");
        remove(0).ok();
        assert_eq!(exits(&scratch, name, [9.0]), [Some(1)]);
        scratch.dzx(&format!("add {name} --chunk {magic} '()' --before 0 --in-place")).ok();
        assert_eq!(exits(&scratch, name, [9.0]), [Some(2)]);
    }
}

#[test]
fn the_floors_of_every_room_follow_the_stages_cameras() {
    let cameras = table(
        "RCAM",
        &[b'a', b'b'].map(|letter| layout::Be::new().text([letter], 16).u32(u32::MAX).0),
    );
    let stage = layout::file(&[layout::room_table(&[&[0xC0]]), cameras]);
    let surface =
        |stage_camera| Surface { stage_camera, room_camera: Some(1), ..Surface::default() };
    let floor = |camera| dzb(0, &slab([0.0; 2], [9.0; 2], 0.0, surface(Some(camera))));
    let room = rarc(&[
        ("dzr/room.dzr", &layout::file(&[layout::room_settings()])),
        ("dzb/room.dzb", &floor(1)),
    ]);
    let scratch = Scratch::with(&[
        ("A/Stage.arc", &rarc(&[("dzs/stage.dzs", &stage)])),
        ("A/Room0.arc", &room),
    ]);
    scratch.dzx("remove A --room none --where 'chunk = RCAM and index = 0' --in-place").ok();
    assert!(read_rarc(&scratch.read("A/Room0.arc")).iter().any(|member| *member.1 == floor(0)));
}

#[test]
fn a_floor_follows_its_path_and_its_rooms_camera() {
    for (name, archive) in &rooms()[..2] {
        for (magic, field) in [("RPAT", "path"), ("RCAM", "room_camera")] {
            let scratch = Scratch::with(&[(name, archive)]);
            let run = |command: &str| scratch.dzx(&format!("{command} --in-place")).ok();
            let named = || {
                let collision = collision(&scratch, name);
                collision.floor_under([9.0; 3]).unwrap().1.surface().number_named(field)
            };
            run(&format!("add {name} --chunk {magic} '()'"));
            run(&format!("set {name} --floor 9,9,9 {field}=0"));
            run(&format!("add {name} --chunk {magic} '()' --before 0"));
            assert_eq!(named(), Some(1), "{name} {magic}");
            run(&format!("remove {name} --where 'chunk = {magic} and index = 0'"));
            assert_eq!(named(), Some(0), "{name} {magic}");
        }
    }
}

#[test]
fn a_floor_is_not_renumbered_into_the_exits_of_ships() {
    let layout =
        layout::file(&[layout::room_settings(), table("SCLS", &vec![exit("a", 0, 0); 59])]);
    let floor = dzb(0, &slab([0.0; 2], [9.0; 2], 0.0, Surface::exit(58)));
    let archive = rarc(&[("dzr/room.dzr", &layout), ("dzb/room.dzb", &floor)]);
    let scratch = Scratch::with(&[("Room0.arc", &archive)]);
    scratch.dzx("add Room0.arc --chunk SCLS '()' --before 0 --in-place").fails("`exit` of SURF 0");
}

#[test]
fn removing_a_surface_of_a_plc_renumbers_its_kcl() {
    let surfaces = plc(&[twilight_surface(0, None), twilight_surface(0, Some(3))]);
    let scratch = Scratch::with(&[
        ("a/room.kcl", &kcl(&square(0.0, 1))),
        ("a/room.plc", &surfaces),
        ("b/room.plc", &surfaces),
    ]);
    let remove = |source| {
        scratch.dzx(&format!("remove {source} --where 'chunk = SURF and index = 0' --in-place"))
    };
    remove("b/room.plc").fails("was not given");
    remove("a").ok();
    assert_eq!(scratch.read("a/room.kcl"), kcl(&square(0.0, 0)));
    scratch.write("a/room.kcl", kcl(&square(0.0, 1)));
    scratch.dzx("verify a/room.kcl").fails("names surface 1, but there are only 1 in its PLC");
}

#[test]
fn a_patch_adds_an_exit_with_its_floor_and_two_cannot_disagree() {
    let [(name, archive), ..] = rooms();
    let scratch = Scratch::with(&[(name, &archive)]);
    let patch = |file, steps: &str| {
        scratch.write(file, format!("Patch(format: 2, game: WindWaker, steps: [{steps}])"))
    };
    patch(
        "a.ron",
        r#"Add(chunk: "SCLS", before: 0, label: "out", entry: ()), Set(floor: (9, 9, 9), new: (exit: Index("out")))"#,
    );
    patch("b.ron", "Set(floor: (9, 9, 9), new: (exit: None))");
    patch(
        "c.ron",
        "Find(floor: (9, 9, 9), old: (exit: 0)), Set(floor: (9, 9, 9), new: (material: Sand))",
    );
    scratch.dzx(&format!("apply {name} a.ron b.ron --in-place")).fails("both set `exit`");
    scratch.dzx(&format!("apply {name} c.ron --in-place")).fails("is None, not 0");
    scratch.dzx(&format!("apply {name} a.ron c.ron --in-place")).ok();
    assert_eq!(exits(&scratch, name, [9.0, 300.0]), [Some(0), None]);
}

#[test]
fn a_diff_names_floors_and_its_patch_makes_the_same_file() {
    for (name, archive) in rooms() {
        for (edit, line) in
            [("", "4 triangles: exit None → 2"), ("--radius 40 --cut", "+ floor at (")]
        {
            let scratch = Scratch::with(&[(name, &archive)]);
            scratch.dzx(&format!("set {name} --floor 300,90,100 {edit} exit=2 -o new/{name}")).ok();
            let run = scratch.dzx(&format!("diff {name} new/{name}")).exits(1);
            assert!(run.stdout.contains(line) && !run.stdout.contains("TRIS"), "{run}");
            scratch.dzx(&format!("diff {name} new/{name} --patch -o mod.ron")).exits(1);
            scratch.dzx(&format!("apply {name} mod.ron --in-place")).ok();
            assert!(scratch.read(name) == scratch.read(&format!("new/{name}")), "{name} {edit}");
        }
    }
}

#[test]
fn a_project_keeps_edited_collision_as_text_which_checks_and_maps_see() {
    let [(_, archive), ..] = rooms();
    let scratch = Scratch::with(&[("game/res/Stage/A/Room0.arc", &archive)]);
    scratch.write("mod/dzx.ron", r#"Mod(format: 2, name: "m", game: WindWaker)"#);
    scratch.write("mod/.dzx/game.txt", scratch.path("game").to_str().unwrap());
    let run = scratch.dzx("set mod --floor 9,9,9 exit=7 --in-place").ok();
    assert!(run.stderr.contains("exit-out-of-range"), "{run}");
    assert!(scratch.text("mod/files/res/Stage/A/Room0.arc/dzb/room.dzb.ron").contains("exit: 7"));
    assert!(scratch.dzx("check mod").exits(1).stdout.contains("has exit 7"));
    scratch.dzx("set mod --floor 9,9,9 exit=2 --in-place").ok();
    let run = scratch.dzx("remove mod --where 'chunk = SCLS and index = 0' --in-place").ok();
    assert!(!run.stderr.contains("exit-out-of-range"), "{run}");
    assert!(scratch.text("mod/files/res/Stage/A/Room0.arc/dzb/room.dzb.ron").contains("exit: 1"));
    scratch.dzx("map mod -o with.svg").ok();
    std::fs::remove_dir_all(scratch.path("mod/files/res/Stage/A/Room0.arc/dzb")).unwrap();
    scratch.dzx("map mod -o without.svg").ok();
    assert_ne!(scratch.text("with.svg"), scratch.text("without.svg"));
}

#[test]
fn every_game_has_floors_on_its_map() {
    for (name, archive) in rooms() {
        let scratch = Scratch::with(&[(name, &archive)]);
        let run = scratch.dzx(&format!("map {name} -o map.svg")).ok();
        assert!(scratch.text("map.svg").contains("<path class=\"h"), "{run}");
    }
}
