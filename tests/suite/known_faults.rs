//! Faults that users have met in other tools. Those that a topic's own tests cover are left there.

use dzx_core::Game;

use crate::{
    build::{
        archive::{Noise, rarc, read_rarc},
        disc,
        layout::{Chunk, actor, chunk, entries, exit, file, headers, paths, table},
    },
    checks::game,
    support::Scratch,
};

fn enemy(x: f32) -> Vec<u8> {
    actor("Bk", 0xFFFF_FF00, [x, 0.0, 0.0], [0; 3])
}

fn enemies(xs: &[f32]) -> Chunk {
    table("ACTR", &xs.iter().map(|&x| enemy(x)).collect::<Vec<_>>())
}

/// Dumps a source of one layout, and packs it with its enemy's line twice.
fn double_the_enemy(scratch: &Scratch, source: &str, output: &str) {
    let text = scratch.dzx(&format!("dump {source}")).ok().stdout;
    let line = text.lines().find(|line| line.contains("\"Bk\"")).unwrap();
    let text = text.replacen(line, &format!("{line}\n{line}"), 1);
    scratch.dzx_with_input(&format!("pack - --into {source} {output}"), text.as_bytes()).ok();
}

#[test]
fn an_added_actor_moves_the_later_members_of_its_archive() {
    let model = Noise(1).bytes(77);
    let archive = |xs: &[f32]| {
        let room = file(&[enemies(xs)]);
        rarc(&[("dzr/room.dzr", &room), ("dzr/z.brk", b"brk"), ("bdl/deep/model.bdl", &model)])
    };
    let scratch = Scratch::with(&[("Room0.arc", &archive(&[1.0]))]);
    double_the_enemy(&scratch, "Room0.arc", "--in-place");
    assert_eq!(read_rarc(&scratch.read("Room0.arc")), read_rarc(&archive(&[1.0; 2])));
    assert_eq!(scratch.read("Room0.arc"), archive(&[1.0; 2]));
}

#[test]
fn a_room_of_twilight_princess_is_told_without_being_named() {
    let exits = table("SCLS", &vec![[exit("D_MN08", 0, 0), vec![0]].concat(); 2]);
    let room = file(&[exits, table("ACTc", &[actor("E_wb", 0, [0.0; 3], [0; 3])])]);
    let scratch = Scratch::with(&[("room.dzr", &room)]);
    assert!(scratch.dzx("dump room.dzr").ok().stdout.contains("game: TwilightPrincess"));
    scratch
        .dzx("dump room.dzr --game wind-waker")
        .fails("it looks like TwilightPrincess; say which game with --game");
}

#[test]
fn shift_jis_names_on_a_disc_are_listed_dumped_and_kept() {
    let archive = |xs: &[f32]| rarc(&[("dzr/room.dzr", &file(&[enemies(xs)]))]);
    let path = "res/Stage/§/Room0.arc";
    let scratch =
        Scratch::with(&[("game.iso", &disc::gamecube("GZLE01", &[(path, &archive(&[1.5]))]))]);
    assert_eq!(scratch.dzx("list game.iso --json").ok().json()[0]["stage"], "海");
    scratch.dzx("dump game.iso -o text").ok();
    scratch.edit("text/res/Stage/海/Room0.arc/dzr/room.dzr.ron", "1.5", "2.5");
    scratch.dzx("pack text --into game.iso -o mod.iso").ok();
    assert!(scratch.read("mod.iso") == disc::gamecube("GZLE01", &[(path, &archive(&[2.5]))]));
}

#[test]
fn a_chunk_in_the_wrong_kind_of_file_still_has_its_fields() {
    let scratch = Scratch::with(&[
        ("room.dzr", &file(&[chunk("FLOR", 1, [0; 0x14]), enemies(&[1.0])])),
        ("stage.dzs", &file(&[chunk("LBNK", 12, [0xFF; 12]), enemies(&[1.0])])),
    ]);
    let run = scratch.dzx("verify --strict room.dzr stage.dzs").ok();
    assert_eq!((&*run.stdout, &*run.stderr), ("2 of 2 layouts exact\n", ""));
}

#[test]
fn no_command_hangs_on_a_broken_path() {
    let [heads, points] = paths(&[&[[0.0; 3]; 2]]);
    let with = |at: usize, bytes: &[u8]| {
        let mut heads = heads.clone();
        heads.body[at..at + bytes.len()].copy_from_slice(bytes);
        vec![heads, points.clone()]
    };
    // No chunk of points, no points, too many, and a next path that is itself.
    for chunks in [vec![heads.clone()], with(0, &[0, 0]), with(0, &[0, 9]), with(2, &[0, 0])] {
        let room = |xs: &[f32]| file(&[&[enemies(xs)], &chunks[..]].concat());
        let scratch = Scratch::with(&[("room.dzr", &room(&[1.0]))]);
        for command in ["find chunk=RPAT room.dzr", "map room.dzr -o map.html"] {
            scratch.dzx(command).ok();
        }
        assert!(scratch.dzx("check room.dzr").code < 2);
        double_the_enemy(&scratch, "room.dzr", "--in-place");
        assert_eq!(scratch.read("room.dzr"), room(&[1.0; 2]));
    }
}

#[test]
fn every_byte_of_every_other_chunk_survives_an_added_actor() {
    let schema = dzx_core::Schemas::builtin().game(dzx_core::Game::WindWaker);
    let mut noise = Noise(5);
    let mut chunks = vec![enemies(&[1.0])];
    let of_layouts = schema.chunks().filter(|known| known.about.only_in.is_empty());
    for known in of_layouts.filter(|it| it.about.magic != "ACTR" && it.about.magic != "RTBL") {
        let body: Vec<_> =
            (0..known.records()[0].size()).map(|_| 1 + noise.below(254) as u8).collect();
        chunks.push(chunk(&known.about.magic, 1, body));
    }
    assert!(chunks.len() > 30);
    let scratch = Scratch::with(&[("room.dzr", &file(&chunks))]);
    double_the_enemy(&scratch, "room.dzr", "-o new.dzr");
    let new = scratch.read("new.dzr");
    assert_eq!(entries(&new, "ACTR", 0x20), [enemy(1.0), enemy(1.0)]);
    for (old, (magic, _, offset)) in chunks.iter().zip(headers(&new)).skip(1) {
        assert_eq!(new[offset..][..old.body.len()], old.body, "{}", magic.escape_ascii());
    }
}

#[test]
fn a_stage_with_events_of_an_older_size_stops_no_search() {
    let old = file(&[chunk("EVNT", 3, Noise(6).bytes(3 * 0x14)), enemies(&[1.0])]);
    let scratch = Scratch::with(&[
        ("game/Old/stage.dzs", &old),
        ("game/sea/Room1/room.dzr", &file(&[enemies(&[2.0])])),
    ]);
    scratch.dzx("verify game --strict").ok();
    assert_eq!(scratch.dzx("find name=Bk game --json").ok().json().len(), 2);
}

/// The codes of what `dzx check` finds in the small game after `edits`.
fn found(game: Game, edits: &str) -> Vec<String> {
    game::codes(&game::as_text(game, edits))
}

#[test]
fn a_floormaster_with_no_exit_needs_spawn_0_in_its_room() {
    let enemy = r#"ACTR (name: "Fmastr2", params: (link_captured_exit: None))"#;
    let has = |room| {
        found(Game::WindWaker, &format!("{room} {enemy}")).contains(&"missing-fallback".into())
    };
    assert_eq!((has("room1"), has("room0")), (true, false));
}

#[test]
fn an_actor_list_that_runs_into_the_mesh_is_reported() {
    use crate::build::ocarina::{Command, actors, room};
    let mut bytes = room(&[vec![actors(&[(0x0008, 0)]), Command::Mesh]]);
    let check =
        |bytes: &[u8]| Scratch::with(&[("room_0.zroom", bytes)]).dzx("check room_0.zroom").stdout;
    assert!(check(&bytes).starts_with("0 errors and 0 warnings"));
    bytes[1] += 1;
    assert!(check(&bytes).contains("[chunk-overrun]"), "{}", check(&bytes));
}

#[test]
fn a_door_to_a_room_that_the_stage_lacks_is_reported_in_part_of_a_game_too() {
    for file in ["room0", "stage"] {
        let door = format!(r#"{file} TGDR (name: "door10", params: (to_room_num: 7))"#);
        let run = game::as_text(Game::WindWaker, &door).dzx("check game/files/res/Stage/Isle");
        assert!(run.stdout.contains("[missing-door-room]"), "{run}");
    }
}

#[test]
fn an_enemy_needs_its_particles_in_the_bank_of_the_stage() {
    // Of the ChuChus, only the dark one has effects outside the common bank.
    let with = |bank| {
        let edits = format!(
            r#"stage STAG (particle_bank: {bank}); room0 ACTR (name: "c_green", params: (chuchu_type: 3))"#
        );
        found(Game::WindWaker, &edits)
    };
    // The banks of the pirate ship and of the Earth Temple.
    assert_eq!(with(11), ["missing-particles"]);
    assert_eq!(with(60), [""; 0]);
}

#[test]
fn an_archive_that_is_listed_on_the_wrong_layer_is_reported() {
    let pot = r#"room0 OBJ@1 (name: "Tubo"); room0 OBJN@1 (name: "Tubo")"#;
    let with =
        |layer| found(Game::SkywardSword, &format!(r#"{pot}; room0 ARCN@{layer} (name: "Tubo")"#));
    assert_eq!(with(2), ["missing-archive"]);
    assert_eq!(with(1), [""; 0]);
}

#[test]
fn a_spawn_point_on_a_warp_is_reported() {
    let has = |x| {
        let warp = format!(r#"room0 ACTR (name: "Warpmj", pos: ({x}, 0, 0))"#);
        found(Game::WindWaker, &warp).contains(&"spawn-on-warp".into())
    };
    assert_eq!((has(0), has(1000)), (true, false));
}
