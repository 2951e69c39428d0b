//! Which flags are free. Calling a used one free breaks saves.

use dzx_core::{Project, flags::Inventory, query::Place};

use super::{HERE, button, game, put_room, transcript};
use crate::{
    build::layout::{actor, chunk, file, headers, poke, table},
    support::Scratch,
};

fn free(scratch: &Scratch, arguments: &str) -> Vec<i64> {
    let run = scratch.dzx(&format!("flags game --free --json {arguments}")).ok();
    run.json().iter().map(|free| free["flag"].as_i64().unwrap()).collect()
}

/// The numbers below `end` that are not free.
fn taken(scratch: &Scratch, arguments: &str, end: i64) -> Vec<i64> {
    let free = free(scratch, arguments);
    (0..end).filter(|flag| !free.contains(flag)).collect()
}

#[test]
fn job_14_choosing_a_free_flag() {
    insta::assert_snapshot!(transcript(
        &game(),
        &[
            "flags game --free",
            "flags game --free --stage sea --room 44 --run 30 -q",
            "flags game --free --kind chest --stage M_Dra09",
            "flags game --free --kind item --stage sea -q",
            "flags game --free --kind salvage -q",
            "flags game --free --stage M_Dra09 --flag 9 --json",
        ]
    ));
}

#[test]
fn narrowing_the_report_still_reads_the_rest_of_the_slot() {
    let scratch = game();
    // The event, the test stage, the gate's run, and two that a second quest sets.
    assert_eq!(
        taken(&scratch, "--stage sea --room 44", 0xF0),
        [1, 3, 0x28, 0x29, 0x2A, 0x47, 0x5E, 0xC0]
    );
    assert_eq!(taken(&scratch, "--stage sea --skip-test-stages", 0x10), [1]);
    assert_eq!(taken(&scratch, "--stage M_Dra09 --kind chest", 32), [1, 2, 12, 15]);
    assert_eq!(taken(&scratch, "--slot 1 --kind chest", 32), [0]);
    assert_eq!(taken(&scratch, "--slot 14", 0x80), [5]);
    assert!(
        free(&scratch, "--stage sea --room 44 --kind item")
            .iter()
            .all(|flag| !(0x20..0x40).contains(flag))
    );
}

#[test]
fn a_run_stays_within_one_range() {
    let starts = free(&game(), "--stage sea --run 33");
    assert_eq!(starts, [4..=7, 0x5F..=0x5F, 0x80..=0x9F].into_iter().flatten().collect::<Vec<_>>());
}

#[test]
fn a_layout_of_unknown_place_counts_everywhere() {
    let scratch = game();
    scratch.write("game/loose.dzr", file(&[table("ACTR", &[button(0x70), button(0xD0)])]));
    for place in ["--stage sea --room 44", "--stage M_NewD2 --room 3"] {
        let taken = taken(&scratch, place, 0xF0);
        assert!(taken.contains(&0x70) && taken.contains(&0xD0), "{taken:?}");
    }
}

#[test]
fn whatever_is_doubtful_counts_as_used_and_is_named() {
    let scratch = game();
    let strangers = [
        actor("SwOp", 0xFF00_0060, HERE, [0; 3]),
        actor("Oyashi", 0x6100, HERE, [0; 3]),
        actor("", 0x70, HERE, [0; 3]),
    ];
    put_room(&scratch, "M_Dra09", 1, &[table("ACTR", &strangers), chunk("XXXX", 1, [1; 4])]);
    // A count that the bytes cannot fill.
    put_room(&scratch, "M_Dra09", 2, &[chunk("ACT1", 9, [button(0x62), button(0x63)].concat())]);
    // Scaled actors whose header points at plain ones.
    let apart = file(&[table("ACTR", &[button(0x64), button(0xFF)]), chunk("SCOB", 1, [])]);
    let shared = poke(&apart, 24, &(headers(&apart)[0].2 as u32).to_be_bytes());
    scratch.write("game/M_Dra09/Room3/dzr/room.dzr", shared);
    // The unknown actors' 0x60 and 0x61 count at every shift.
    let shifted = [0x01, 0x03, 0x06, 0x08, 0x0C, 0x10, 0x18, 0x20, 0x30, 0x40, 0x80, 0x84];
    let mut expected = [&[0x2A, 0x60, 0x61, 0x62, 0x63, 0x64], &shifted[..]].concat();
    expected.sort_unstable();
    assert_eq!(taken(&scratch, "--stage M_NewD2", 0xC0), expected);

    scratch.write("game/M_Dra09/Room4/dzr/room.dzr", [0, 0, 1]);
    insta::assert_snapshot!(transcript(
        &scratch,
        &["flags game --free --stage M_NewD2", "flags game --stage M_Dra09 --slot 3 --guesses -q",]
    ));
}

#[test]
fn a_mod_is_laid_over_the_game() {
    let scratch = game();
    scratch.write("mod/M_NewD2/Room3/dzr/room.dzr", file(&[table("ACTR", &[button(7)])]));
    assert_eq!(taken(&scratch, "--stage M_Dra09", 0x80), [0x2A]);
    assert_eq!(taken(&scratch, "mod --stage M_Dra09", 0x80), [7]);
    // Layouts of unknown place replace only those of the same path.
    scratch.write("a/one.dzr", file(&[table("ACTR", &[button(8)])]));
    scratch.write("b/two.dzr", file(&[table("ACTR", &[button(9)])]));
    assert_eq!(taken(&scratch, "a b --stage M_Dra09", 0x80), [8, 9, 0x2A]);
}

#[test]
fn a_modder_can_reserve_flags() {
    let scratch = game();
    scratch.write(
        "own/wind-waker/tables/fixed-flags.ron",
        r#"[(role: "chest_flag", flags: [20, 21], save_slot: 0)]"#,
    );
    assert_eq!(taken(&scratch, "--stage sea --kind chest --schemas own", 32), [0, 20, 21]);
}

/// The first free switch of the sea, by the library.
fn first_free(inventory: &Inventory, assume_complete: bool, count: i64) -> Result<i64, String> {
    let rules = inventory.rules().unwrap();
    let survey = inventory.survey(&rules);
    let survey = if assume_complete { survey.assume_complete() } else { survey };
    let sea = survey.home(Place::new(&inventory.documents[0].layout, Some("sea"), Some(44)));
    let found = survey.first_free("switch", &sea, count, |_, _| true);
    found.map(|found| found.0).map_err(|why| why.to_string())
}

#[test]
fn the_first_free_run_is_saved_and_is_not_switch_0() {
    let inventory = Inventory::load(&Project::open(game().path("game")).unwrap());
    let firsts = [1, 2, 36, 37].map(|count| first_free(&inventory, true, count));
    assert_eq!(firsts, [Ok(2), Ok(4), Ok(4), Err("none is known to be free".into())]);
}

#[test]
fn the_library_calls_no_flag_free_that_an_unseen_file_may_use() {
    let scratch = game();
    let load = || Inventory::load(&Project::open(scratch.path("game")).unwrap());
    assert!(first_free(&load(), false, 1).unwrap_err().ends_with(" was not given"));
    scratch.write("game/sea/Room9.arc", b"RARC, cut short");
    assert!(first_free(&load(), true, 1).unwrap_err().ends_with("Room9.arc could not be read"));
}
