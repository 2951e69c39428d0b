//! An error needs a way for the player to reach it.

use dzx_core::Game;

use super::game::{ROOM, add_system_files, as_archives, as_text, report, room_archive, texts};
use crate::{
    build::{
        archive::rarc,
        collision::{Surface, kcl, plc, slab, twilight_surface},
        layout::{Style, actor, chunk, exit, table},
    },
    support::Scratch,
};

fn levels(scratch: &Scratch) -> Vec<String> {
    let findings = report(scratch).findings;
    findings.iter().map(|it| format!("{} {}", it.level(), it.code())).collect()
}

/// The small game after `edits`, with a test stage of the retail game that has no settings.
fn with_test_stage(edits: &str) -> Scratch {
    let scratch = Scratch::new();
    add_system_files(&scratch, "game", Game::WindWaker);
    for (path, text) in texts(Game::WindWaker, &format!("other STAG; {edits}")) {
        scratch.write(&format!("game/{}", path.replace("Cave", "K_Test2")), text);
    }
    scratch
}

#[test]
fn a_test_stage_is_left_out_until_an_exit_leads_to_it() {
    let scratch = with_test_stage("");
    let run = scratch.dzx("check game").ok();
    assert!(
        run.stdout.starts_with("0 errors and 0 warnings")
            && run.stderr.contains("left out 1 finding"),
        "{run}"
    );
    for asking in ["--leftovers", "--stage K_Test2"] {
        let run = scratch.dzx(&format!("check game {asking}")).ok();
        assert!(run.stdout.starts_with("warning[no-stage-settings]"), "{run}");
    }
    let entered = with_test_stage(r#"other PLYR (); room0 SCLS (dest_stage: "K_Test2")"#);
    assert!(levels(&entered).contains(&"error no-stage-settings".into()));
}

#[test]
fn a_room_that_nothing_loads_is_left_out() {
    let found = |edits| levels(&as_text(Game::WindWaker, &format!("room2 FILI; {edits}")));
    assert_eq!(found(""), [""; 0]);
    assert_eq!(
        found("stage RTBL (rooms: [(room_num: 0), (room_num: 2)])"),
        ["error no-room-settings"]
    );
    let entered =
        r#"room2 PLYR (params: (room: 2)); room0 SCLS (dest_stage: "Isle", dest_room: 2)"#;
    assert_eq!(found(entered), ["error no-room-settings"]);
}

#[test]
fn a_broken_exit_is_an_error_if_a_floor_or_an_actor_takes_it() {
    let exits = || table("SCLS", &[exit("Isle", 0, 9)]);
    let found =
        |chunks: &[_], surface| levels(&as_archives(&[(ROOM, room_archive(0, chunks, surface))]));
    assert_eq!(
        found(&[exits()], Surface::default()),
        ["warning missing-spawn", "warning unused-exit"]
    );
    assert_eq!(found(&[exits()], Surface::exit(0)), ["error missing-spawn"]);
    let pit = table("ACTR", &[actor("Pitfall", 0, [300.0; 3], [0; 3])]);
    assert_eq!(found(&[exits(), pit], Surface::default()), ["error missing-spawn"]);
}

#[test]
fn what_a_mod_breaks_keeps_its_level() {
    let scratch = as_archives(&[]);
    let room = room_archive(0, &[table("SCLS", &[exit("Isle", 0, 9)])], Surface::default());
    scratch.write(&format!("mod/{ROOM}"), room);
    assert_eq!(levels(&scratch), ["error missing-spawn", "warning unused-exit"]);
}

#[test]
fn the_floors_of_twilight_princess_take_exits() {
    for (taken, level) in [(Some(0), "error"), (None, "warning")] {
        let exits = table("SCLS", &[[exit("Isle", 0, 9), vec![0]].concat()]);
        let layout = Style::twilight_room().file(&[chunk("FILI", 1, [0xFF; 0x20]), exits]);
        let floor = kcl(&slab([0.0; 2], [9.0; 2], 0.0, Surface::default()).map(|it| (it.0, 0)));
        let plc = plc(&[twilight_surface(1, taken)]);
        let archive =
            rarc(&[("dzr/room.dzr", &layout), ("kcl/room.kcl", &floor), ("plc/room.plc", &plc)]);
        let scratch = as_text(Game::TwilightPrincess, "room1 -");
        scratch.write("game/files/res/Stage/Isle/R01_00.arc", archive);
        assert!(levels(&scratch).contains(&format!("{level} missing-spawn")), "{taken:?}");
    }
}

#[test]
fn scripts_may_never_take_an_exit_of_skyward_sword() {
    let found = |more| {
        let edits = format!(r#"room0 SCEN (dest_stage: "Isle", dest_room: 2); {more}"#);
        levels(&as_text(Game::SkywardSword, &edits))
    };
    assert_eq!(found(""), ["warning missing-room"]);
    assert_eq!(found("room0 EVNT (exit: 0)"), ["error missing-room"]);
}

#[test]
fn in_a_retail_stage_only_an_appended_exit_is_called_unused() {
    for (taken, count) in [(0, 1), (1, 0)] {
        let exits = table("SCLS", &vec![exit("Omori", 0, 0); 2]);
        let room = room_archive(0, &[exits], Surface::exit(taken));
        let scratch = Scratch::with(&[("Omori/Room0.arc", &room)]);
        assert_eq!(scratch.dzx("check Omori --json").ok().json().len(), count);
    }
}

#[test]
fn findings_with_one_cause_are_folded() {
    let edits = r#"room0 ACTR*3 (name: "item", params: (item_pickup_flag: 6))"#;
    let [only] = &report(&as_text(Game::WindWaker, edits)).findings[..] else { panic!() };
    assert!(only.message.ends_with("(and 2 more in the file)"), "{only}");
}

#[test]
fn a_finding_in_a_text_spans_its_field() {
    let scratch = as_text(Game::WindWaker, r#"room0 SCLS (dest_stage: "Isle", spawn_id: 77)"#);
    let finding = &report(&scratch).findings[0];
    let text = std::fs::read_to_string(finding.location.path()).unwrap();
    assert_eq!(&text[finding.span.clone().unwrap()], "77");
}

#[cfg(unix)]
#[test]
fn the_script_tells_whether_a_folder_of_games_is_quiet() {
    for (edits, code, row) in
        [("", 0, "| game | 4 | 0 | 0 |"), ("room0 FILI", 1, "| game | 4 | 1 | 0 |")]
    {
        let scratch = as_text(Game::WindWaker, edits);
        let mut command = scratch.command("bash");
        command
            .arg(crate::repo::path("tests/retail-table.sh"))
            .arg(".")
            .env("DZX", env!("CARGO_BIN_EXE_dzx"));
        let run = crate::support::Run::of("retail-table.sh".into(), &mut command, b"").exits(code);
        assert!(run.stdout.contains(row), "{run}");
    }
}
