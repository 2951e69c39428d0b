//! The edits that real mods make, commonest first. Each result is compared with built bytes.

use super::*;
use crate::build::layout::{Be, actor, chunk, exit, paths, scaled, spawn};

fn chest(flag: u32, item: u8, room: u16, pos: [f32; 3]) -> Vec<u8> {
    actor("takara3", 0xFF2F_F000 | flag << 7, pos, [room, 0, u16::from(item) << 8 | 0xFF])
}

fn skull(drop: u32, x: f32) -> Vec<u8> {
    actor("Odokuro", 0x757F_FF00 | drop, [x, 0.0, 0.0], [0, 0, 0xFF])
}

#[test]
fn an_enemy_is_swapped_and_keeps_its_switches_and_path() {
    let [routes, points] = paths(&[&[ORIGIN], &[ORIGIN]]);
    let boat = actor("Oship", 0x2B01_FF02, [1.0, 2.0, 3.0], [0xFF2A, 0x4000, 0]);
    let game = Game::new().room("A_mori", 0, &[routes, points, table("ACT2", &[boat])]);
    game.apply(
        r#"Replace(stage: "A_mori", room: 0, chunk: "ACTR", layer: 2, where: "index = 0",
                   actor: "mo2", keep: ["switch", "path"], new: (moblin_type: 1))"#,
    )
    .ok();
    let moblin = actor("mo2", 0x2A01_FF01, [1.0, 2.0, 3.0], [0, 0x4000, 0x002B]);
    assert_eq!(game.entries("A_mori/Room0", "ACT2", ACTOR), [moblin]);
}

#[test]
fn a_swap_can_keep_what_fits_and_report_the_rest() {
    let [routes, points] = paths(&[&[ORIGIN], &[ORIGIN]]);
    let bokoblin = actor("Bk", 0x2A01_FF00, ORIGIN, [0, 0, 0x2B]);
    let game = Game::new().room("A_mori", 0, &[routes, points, actors(&[bokoblin])]);
    let step = |keep| {
        let new = "(params: 0xFFFF0000, rot: (x: 0, z: 0xFF))";
        format!(
            r#"Replace(chunk: "ACTR", actor: "c_green", {keep}: ["switch", "path"], new: {new})"#
        )
    };
    game.apply(&step("keep")).fails("move `switch` to `try_keep`");
    game.0.write("mod.ron", patch(&step("try_keep")));
    let report = game.0.dzx("apply game mod.ron --in-place --json").ok().json();
    let dropped = report[1..].iter().map(|it| (it["field"].as_str(), it["dropped"].as_i64()));
    let expected =
        [(Some("disable_spawn_on_death_switch"), Some(0x2B)), (Some("path_index"), Some(1))];
    assert_eq!(Vec::from_iter(dropped), expected);
    game.0.dzx("find 'name = c_green and enable_spawn_switch = 0x2A' game").ok();
}

#[test]
fn a_switch_is_kept_only_where_it_would_be_used() {
    let swap = |new| {
        let game = Game::new().room(
            "A_mori",
            0,
            &[actors(&[actor("Bk", 0x2AFF_FF00, ORIGIN, [0, 0, 0xFF])])],
        );
        let step =
            format!(r#"Replace(chunk: "ACTR", actor: "Rdead1", try_keep: "switch", new: ({new}))"#);
        (
            game.apply(&step).ok().stdout.contains("dropped"),
            game.0.dzx("find 'switch = 0x2A' game").code,
        )
    };
    assert_eq!(swap("dont_check_enable_spawn_switch: None"), (true, 1));
    assert_eq!(swap("dont_check_enable_spawn_switch: 0"), (false, 0));
}

#[test]
fn an_item_is_set_in_its_angle_word() {
    let game = Game::new().stage("LinkUG", &[], &[table("TRES", &[chest(5, 0x04, 0, ORIGIN)])]);
    let line = "set game --stage LinkUG --room none --where 'chunk = TRES and index = 0'";
    let run = game.0.dzx(&format!("{line} --old item_id=RedRupee item_id=PieceOfHeart --in-place"));
    assert_eq!(
        run.ok().stdout,
        "game/LinkUG/Stage.arc/dzs/stage.dzs: 0 added, 1 changed, 0 removed\n"
    );
    assert_eq!(game.entries("LinkUG/Stage", "TRES", ACTOR), [chest(5, 0x07, 0, ORIGIN)]);
}

#[test]
fn an_actor_is_blanked_or_removed() {
    let gate = |name| actor(name, 0x1011_0002, ORIGIN, [0xFF, 0, 0xFF]);
    let room = || Game::new().room("kaze", 3, &[actors(&[gate("AND_SW2"), skull(1, 0.0)])]);
    let (blanked, removed) = (room(), room());
    blanked.0.dzx("remove game --where 'name = AND_SW2' --blank --in-place").ok();
    assert_eq!(blanked.entries("kaze/Room3", "ACTR", ACTOR), [gate(""), skull(1, 0.0)]);
    removed.0.dzx("remove game --where 'name = AND_SW2' --in-place").ok();
    assert_eq!(removed.layout("kaze/Room3"), room_file(&[actors(&[skull(1, 0.0)])]));
}

#[test]
fn a_chest_is_added_with_a_twin_for_the_compass() {
    let others = table("TRES", &[chest(0, 1, 0, ORIGIN), chest(1, 1, 0, ORIGIN)]);
    let game = Game::new().stage("Lava", &[9], &[]).room("Lava", 9, &[]);
    let game = game.stage("Cavern", &[0], &[others]).room("Cavern", 0, &[]);
    let run = game.apply(
        r#"For(rows: [(stage: "Lava"), (stage: "Cavern")], stage: Var("stage"), room: None, steps: [
               Add(chunk: "TRES", entry: (name: "takara3", pos: (1, 2, 3), params: (opened_flag: 0x11, item_id: RedRupee, room_num: 9))),
           ]),
           Add(stage: "Lava", room: None, chunk: "TRES", entry: (name: "takara3", params: (opened_flag: Free("new")))),
           Add(stage: "Cavern", room: None, chunk: "TRES", entry: (name: "takara3", params: (opened_flag: Free("new"))))"#,
    );
    assert_eq!(run.ok().stdout.matches("chose chest_flag 2 (slot 14)").count(), 1);
    let added = [chest(0x11, 0x04, 9, [1.0, 2.0, 3.0]), chest(2, 1, 0, ORIGIN)];
    assert_eq!(game.entries("Lava/Stage", "TRES", ACTOR), added);
    assert_eq!(game.entries("Cavern/Stage", "TRES", ACTOR)[2..], added);
}

#[test]
fn the_third_and_the_sixth_of_a_kind_get_a_drop() {
    let skulls = |magic: &[u8]| {
        let drop = |place: u8| if magic.contains(&place) { 0x0A } else { 0x3F };
        (0..7).map(|place| skull(drop(place), place.into())).collect::<Vec<_>>()
    };
    let game = Game::new().room("M_NewD2", 2, &[actors(&skulls(&[]))]);
    game.apply(
        r#"For(rows: [(n: 2), (n: 5)], steps: [
               Set(where: "name = Odokuro", nth: Var("n"), count: 7, new: (dropped_item_id: 0x0A)),
           ])"#,
    )
    .ok();
    assert_eq!(game.entries("M_NewD2/Room2", "ACTR", ACTOR), skulls(&[2, 5]));
}

#[test]
fn actors_change_layer() {
    let [wall, whirl, warp] = ["Ajav", "Auzu", "Warpmj"].map(|name| actor(name, 0, ORIGIN, [0; 3]));
    let game = Game::new()
        .room("sea", 44, &[table("ACT5", &[wall.clone(), skull(1, 0.0), whirl.clone()])])
        .room("sea", 1, &[table("ACT2", std::slice::from_ref(&warp))]);
    game.apply(
        r#"Move(room: 44, layer: 5, where: "name in (Ajav, Auzu)", count: 2, to: (layer: None)),
           Copy(room: 1, where: "name = Warpmj", to: (layer: 1))"#,
    )
    .ok();
    let outset = [actors(&[wall, whirl]), table("ACT5", &[skull(1, 0.0)])];
    assert_eq!(game.layout("sea/Room44"), room_file(&outset));
    let fortress = ["ACT1", "ACT2"].map(|magic| table(magic, std::slice::from_ref(&warp)));
    assert_eq!(game.layout("sea/Room1"), room_file(&fortress));
}

#[test]
fn an_exit_leads_elsewhere() {
    let exits = table("SCLS", &[exit("MajyuE", 0, 3), exit("M2ganon", 0, 1)]);
    let game = Game::new().room("M2tower", 0, &[exits]);
    let fields = "dest_stage=sea dest_room=1 spawn_id=0";
    game.0.dzx(&format!("set game --where 'dest_stage = M2ganon' {fields} --in-place")).ok();
    assert_eq!(
        game.entries("M2tower/Room0", "SCLS", EXIT),
        [exit("MajyuE", 0, 3), exit("sea", 1, 0)]
    );
}

#[test]
fn spawns_are_derived_from_spawns_and_doors() {
    let door = scaled(actor("door10", u32::MAX, [100.0, 5.0, -40.0], [0, 0x8000, 0]), [10; 3]);
    let own = |id, room| spawn(id, room, [f32::from(room), 0.0, 0.0]);
    let mut game = Game::new().stage("TF_01", &[0, 1, 2], &[table("TGDR", &[door])]);
    for room in 0..3 {
        game = game.room("TF_01", room, &[table("PLYR", &[own(7, room), own(8, room)])]);
    }
    game.apply(
        r#"For(stage: "TF_01", room: Range(1, 2), steps: [Copy(chunk: "PLYR", nth: 0, new: (spawn_id: 0))]),
           Find(room: None, chunk: "TGDR", nearest: (90, 0, 0), label: "door"),
           Copy(room: 0, chunk: "PLYR", where: (spawn_id: 8),
                new: (spawn_id: 0, pos: Sum(Of("door", "pos"), (0, 0, -200))))"#,
    )
    .ok();
    for room in 1..3 {
        let expected = [own(7, room), own(8, room), own(0, room)];
        assert_eq!(game.entries(&format!("TF_01/Room{room}"), "PLYR", ACTOR), expected);
    }
    assert_eq!(game.entries("TF_01/Room0", "PLYR", ACTOR)[2], spawn(0, 0, [100.0, 5.0, -240.0]));
}

#[test]
fn things_move_by_a_distance() {
    let chests =
        |x| [chest(0, 1, 0, [x, 0.0, 0.0]), chest(1, 1, 2, ORIGIN), chest(2, 1, 1, [x, 1.0, 0.0])];
    let game = Game::new()
        .room("sea", 26, &[table("PLYR", &[spawn(0, 26, ORIGIN), spawn(1, 26, [0.0, 0.0, 0.5])])])
        .stage("PShip", &[], &[table("TRES", &chests(-500.0))]);
    game.0.dzx("set game --stage sea --where 'spawn_id = 1' pos.z+=1000 --in-place").ok();
    game.apply(r#"Set(stage: "PShip", chunk: "TRES", where: "room_num != 2", count: All, new: (pos: (x: By(2000))))"#).ok();
    assert_eq!(game.entries("sea/Room26", "PLYR", ACTOR)[1], spawn(1, 26, [0.0, 0.0, 1000.5]));
    assert_eq!(game.entries("PShip/Stage", "TRES", ACTOR), chests(1500.0));
}

#[test]
fn those_that_wait_on_a_switch_stop_waiting() {
    let cannon = |switch: u32| actor("Ocanon", 0xFFFF_0005 | switch << 8, ORIGIN, [0; 3]);
    let boat = |switch: u16| actor("Oship", 0xFFFF_FF02, ORIGIN, [0x0100 | switch, 0, 0]);
    let waiting = [actors(&[cannon(0x2A), cannon(0x2B), boat(0x2A)])];
    let game =
        Game::new().room("sea", 8, &waiting).room("sea", 22, &waiting).room("sea", 9, &waiting);
    game.apply(
        r#"In(stage: "sea", room: [8, 22], steps: [
               Set(where: "name = Ocanon and switch = 0x2A", count: All, new: (enable_spawn_switch: None)),
               Set(where: "name = Oship and switch = 0x2A", count: 2, new: (rot: (x: Masked(0x00FF, 0x00FF)))),
           ])"#,
    )
    .ok();
    for room in ["sea/Room8", "sea/Room22"] {
        assert_eq!(game.entries(room, "ACTR", ACTOR), [cannon(0xFF), cannon(0x2B), boat(0xFF)]);
    }
    assert_eq!(game.layout("sea/Room9"), room_file(&waiting));
}

#[test]
fn shared_flags_are_separated() {
    let point = |flag: u32, x| {
        scaled(actor("Salvage", 0x2001_D011 | flag << 20, [x, 0.0, 0.0], [0; 3]), [10; 3])
    };
    let points = [point(0, 1.0), point(1, 2.0), point(0, 3.0), point(1, 4.0)];
    let game = Game::new().room("sea", 29, &[table("SCOB", &points)]);
    game.apply(
        r#"Set(where: "near(3, 0, 0, 0.5)", old: (salvage_flag: 0), new: (salvage_flag: 8)),
           Set(where: "name = Salvage", nearest: (9, 0, 0), old: (salvage_flag: 1), new: (salvage_flag: 9))"#,
    )
    .ok();
    let expected = [point(0, 1.0), point(1, 2.0), point(8, 3.0), point(9, 4.0)];
    assert_eq!(game.entries("sea/Room29", "SCOB", SCALED), expected);
}

#[test]
fn a_warp_pot_holds_the_indexes_of_its_new_exits() {
    let game = Game::new().room("kaze", 2, &[table("SCLS", &[exit("sea", 4, 1)])]);
    game.apply(
        r#"Add(chunk: "PLYR", entry: (name: "Link", params: (spawn_id: 69, room: 2))),
           In(chunk: "SCLS", steps: [
               Add(label: "first", entry: (dest_stage: "kaze", dest_room: 2, spawn_id: 69)),
               Add(label: "second", entry: (dest_stage: "kaze", dest_room: 5, spawn_id: 69)),
               Add(label: "third", entry: (dest_stage: "kaze", dest_room: 9, spawn_id: 69)),
           ]),
           Add(chunk: "ACTR", entry: (name: "Warpts1", params: (
               cyclic_dest_1_exit: Index("first"), cyclic_dest_2_exit: Index("second"), cyclic_dest_3_exit: Index("third"),
           )))"#,
    )
    .ok();
    assert_eq!(
        game.entries("kaze/Room2", "SCLS", EXIT)[1..],
        [2, 5, 9].map(|room| exit("kaze", room, 69))
    );
    assert_eq!(params(&game.entries("kaze/Room2", "ACTR", ACTOR)[0]), 0x0302_0102);
    assert_eq!(game.entries("kaze/Room2", "PLYR", ACTOR)[0][0x1D], 69);
}

#[test]
fn room_and_light_settings_come_from_a_table() {
    let palette = |light: [u8; 3]| Be::new().bytes(&[9; 3]).bytes(&light).bytes(&[0; 0x26]).0;
    let lit = [chunk("Pale", 1, palette([1, 2, 3]))];
    let game =
        Game::new().room("Pjavdou", 0, &[]).stage("Fairy01", &[], &lit).stage("Fairy02", &[], &lit);
    game.0.write("hues.json", r#"{"hues": [{"stage": "Fairy01", "hue": [255, 0, 0]}, {"stage": "Fairy02", "hue": [0, 0, 255]}]}"#);
    game.0.write(
        "mod.ron",
        r#"Patch(format: 1, game: WindWaker, variables: (wind: Calm, hues: []), steps: [
               Set(stage: "Pjavdou", room: 0, chunk: "FILI", new: (wind: Var("wind"))),
               For(rows: Var("hues"), stage: Var("stage"), steps: [Set(chunk: "Pale", new: (actor_light: Var("hue")))]),
               Find(stage: "Fairy*", chunk: "Pale", count: 2, old: (actor_shadow: (9, 9, 9))),
           ])"#,
    );
    game.0.dzx("apply game mod.ron --vars hues.json --var wind=1 --in-place").ok();
    assert_eq!(word(&game.entries("Pjavdou/Room0", "FILI", 8)[0], 0), 0x1FE4_7F80);
    assert_eq!(game.entries("Fairy01/Stage", "Pale", 0x2C), [palette([255, 0, 0])]);
    assert_eq!(game.entries("Fairy02/Stage", "Pale", 0x2C), [palette([0, 0, 255])]);
}
