//! `--baseline`: only what the mod broke.

use dzx_core::Game::WindWaker;

use super::{
    game::{
        OTHER_ROOM, ROOM, STAGE, add_system_files, as_archives, as_text, codes, path_of, report,
        room_archive, room_layout, stage_archive, texts,
    },
    wind_waker::{block, enemies},
};
use crate::{
    build::{
        collision::Surface,
        layout::{exit, room_table, spawn, table},
    },
    support::Scratch,
};

/// Adds a mod that holds the text of one file.
fn add_mod(scratch: &Scratch, file: &str, edits: &str) {
    let path = path_of(WindWaker, file).0;
    scratch.write(&format!("mod/{path}"), &texts(WindWaker, edits)[&path]);
}

const OLD: &str = r#"(name: "Nope", pos: (1, 2, 3)), (name: "Bk", set_id: 600)"#;

#[test]
fn old_findings_stay_away_when_entries_shift_or_move() {
    let scratch = as_text(WindWaker, &format!("room0 ACTR {OLD}"));
    assert_eq!(codes(&scratch), ["unknown-actor", "set-id-out-of-range"]);
    add_mod(
        &scratch,
        "room0",
        &format!(r#"room0 SHIP (); room0 ACTR (name: "item"), {}"#, OLD.replace("1, 2", "9, 2")),
    );
    assert_eq!(codes(&scratch), [""; 0]);
}

#[test]
fn a_second_copy_of_an_old_fault_is_new() {
    let scratch = as_text(WindWaker, &format!("room0 ACTR {OLD}"));
    add_mod(&scratch, "room0", &format!(r#"room0 ACTR (name: "Nope", pos: (500, 0, 0)), {OLD}"#));
    let found: Vec<_> =
        report(&scratch).findings.iter().map(|it| (it.code().to_owned(), it.index)).collect();
    assert_eq!(found, [("unknown-actor".to_owned(), Some(0))]);
}

#[test]
fn another_bad_value_in_the_same_field_is_new() {
    let scratch = as_text(WindWaker, &format!("room0 ACTR {OLD}"));
    add_mod(&scratch, "room0", &format!("room0 ACTR {}", OLD.replace("600", "700")));
    assert_eq!(codes(&scratch), ["set-id-out-of-range"]);
}

#[test]
fn a_mod_can_break_a_file_that_it_does_not_hold() {
    let scratch = as_archives(&[(
        OTHER_ROOM,
        room_archive(1, &[table("SCLS", &[exit("Isle", 0, 0)])], Surface::exit(0)),
    )]);
    add_mod(&scratch, "room0", "room0 PLYR (params: (spawn_id: 4))");
    let run = scratch.dzx("check mod --baseline game --json").exits(1).json();
    assert_eq!(run.len(), 1);
    assert_eq!(run[0]["code"], "missing-spawn");
    assert_eq!(run[0]["file"], format!("game/{OTHER_ROOM}/dzr/room.dzr"));
}

#[test]
fn text_is_checked_against_the_collision_of_its_original() {
    let scratch = as_archives(&[(
        ROOM,
        room_archive(0, &[table("SCLS", &[exit("Isle", 0, 0)])], Surface::exit(0)),
    )]);
    add_mod(&scratch, "room0", "room0 SCLS; room0 PLYR (pos: (900, 0, 0))");
    assert_eq!(codes(&scratch), ["exit-out-of-range", "spawn-without-floor"]);
}

#[test]
fn a_room_may_grow_with_its_block() {
    let scratch = as_archives(&[(STAGE, stage_archive(&block(0x10000), &[]))]);
    scratch.write("mod/Isle/Room0/room.dzr", room_layout(0, &[enemies(40)]));
    assert_eq!(codes(&scratch), ["room-grew"]);
    scratch.write("mod/Isle/Stage.arc", stage_archive(&block(0x11000), &[]));
    assert_eq!(codes(&scratch), [""; 0]);
}

#[test]
fn a_whole_game_misses_what_it_has_lost() {
    let scratch = as_archives(&[]);
    [STAGE, ROOM].iter().for_each(|file| {
        scratch.write(&format!("mod/{file}"), scratch.read(&format!("game/{file}")))
    });
    assert_eq!(codes(&scratch), [""; 0]);
    add_system_files(&scratch, "mod", WindWaker);
    assert_eq!(codes(&scratch), ["missing-listed-room"]);
}

#[test]
fn a_lone_file_takes_the_place_that_the_selection_gives() {
    let scratch = as_archives(&[]);
    scratch.write("edited.dzr", room_layout(0, &[table("PLYR", &[spawn(0, 0, [900.0; 3])])]));
    scratch.write("game/files/res/Stage/Reef/Stage.arc", stage_archive(&[room_table(&[])], &[]));
    let alone = scratch.dzx("check edited.dzr --baseline game").ok();
    assert!(alone.stderr.contains("its path does not tell its stage"), "{alone}");
    let placed = scratch.dzx("check edited.dzr --baseline game --stage Isle --room 0").ok();
    assert!(
        placed.stdout.contains("warning[spawn-without-floor]: edited.dzr: PLYR[0]"),
        "{placed}"
    );
}

#[test]
fn files_in_a_folder_of_any_name_go_to_the_selected_stage() {
    let scratch = as_archives(&[]);
    let adrift = |room| [table("PLYR", &[spawn(0, room, [900.0; 3])])];
    scratch.write("work/Room0.arc", room_archive(0, &adrift(0), Surface::default()));
    scratch.write("work/Room2.arc", room_archive(2, &adrift(2), Surface::default()));
    let found = |arguments: &str| {
        let rows =
            scratch.dzx(&format!("check --json --deny warnings {arguments}")).exits(1).json();
        assert!(rows.iter().all(|row| row["code"] == "spawn-without-floor"), "{rows:?}");
        rows.len()
    };
    assert_eq!(found("work --baseline game --stage Isle"), 2);
    assert_eq!(found("work --baseline game --stage Isle --room 0"), 1);
    assert_eq!(found("work --baseline game/files/res/Stage/Isle"), 2);
    assert_eq!(found("work/Room0.arc --baseline game --stage Isle"), 1);

    // With two stages to choose from, `work` is not blamed for lacking a stage file.
    scratch.write("game/files/res/Stage/Reef/Stage.arc", stage_archive(&[room_table(&[])], &[]));
    assert_eq!(found("work --baseline game"), 2);
    let alone = scratch.dzx("check work --baseline game").ok();
    assert!(alone.stderr.contains("checked alone"), "{alone}");
    scratch.write("mod/Stage/New/Room0.arc", room_archive(0, &[], Surface::default()));
    assert_eq!(codes(&scratch), ["no-stage-file"]);
}

#[test]
fn a_baseline_of_text_cannot_tell_what_is_new_in_collision() {
    let scratch = as_archives(&[]);
    scratch.dzx("dump game -o text").ok();
    let run = scratch.dzx("check game --baseline text").ok();
    assert!(run.stderr.contains("the baseline has only the layout"), "{run}");
}

#[test]
fn a_shared_flag_is_found_among_many_dummies_whatever_the_order() {
    let chests = r#"TRES*2 (name: "takara", pos: (#, 0, 0))"#;
    let scratch = as_text(WindWaker, &format!(r#"stage {chests}; other TRES*70 (name: "takara")"#));
    let in_isle =
        report(&scratch).findings.into_iter().filter(|it| it.location.stage() == Some("Isle"));
    assert_eq!(in_isle.filter(|it| it.code() == "shared-chest-flag").count(), 1);
    add_mod(&scratch, "stage", &format!(r#"stage {chests}; stage ACTR (name: "Bk")"#));
    assert_eq!(codes(&scratch), [""; 0]);
}

#[test]
fn a_baseline_of_another_game_is_refused() {
    let scratch = as_text(dzx_core::Game::TwilightPrincess, "");
    add_mod(&scratch, "room0", "");
    for command in ["check", "map -o out.svg"] {
        let run = scratch.dzx(&format!("{command} mod --baseline game")).exits(2);
        assert!(run.stderr.contains("Princess") && run.stdout.is_empty(), "{run}");
    }
}

#[test]
fn a_file_that_is_there_twice_is_not_blamed_for_it() {
    let chest = r#"room0 TRES (name: "takara")"#;
    let scratch = as_text(WindWaker, chest);
    let room = scratch.read(&format!("game/{}", path_of(WindWaker, "room0").0));
    for copy in ["a", "b"] {
        scratch.write(&format!("two/{copy}/Isle/Room0/room.dzr.ron"), &room);
    }
    scratch.dzx("check two --baseline game --deny warnings").ok();
    scratch.dzx("check game --baseline two").fails("give one copy of the game");
    scratch.edit("two/b/Isle/Room0/room.dzr.ron", "takara", "takara2");
    scratch.dzx("check two --baseline game").fails("in different ways");
}
