//! Makes a small mod: a chest on a free flag, a guard on a path, and an exit to a new spawn point.
//! Then it checks the mod, maps it, and shares it as a patch.
//!
//! Run it with `cargo run --example make_a_mod`. It writes only to a temporary folder.

use std::{error::Error, fs, path::Path};

use dzx_core::{
    check,
    diff::{self, Comparison},
    map::{self, Map},
    patch::{self, Choice, Patch},
    source::{Destination, Source},
};

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game");

const MOD: &str = r#"Patch(format: 2, game: WindWaker, steps: [
    In(stage: "Cove", room: 0, steps: [
        Add(chunk: "RPAT", label: "beat", entry: (closed: true, points: [
            (pos: (-750, 506, 150)),
            (pos: (-300, 392, -150)),
        ])),
        Add(chunk: "ACTR", entry: (name: "Bk", pos: (-750, 506, 150), params: (
            path_index: Index("beat"), disable_spawn_on_death_switch: Free("beaten"),
        ))),
        Add(chunk: "TRES", entry: (name: "takara3", pos: (-300, 392, -150), params: (
            item_id: JoyPendant, opened_flag: Free(),
            behavior_type: AppearsOnSwitch, appear_condition_switch: Free("beaten"),
        ))),
        Add(chunk: "PLYR", entry: (name: "Link", pos: (-1200, 831, -600), params: (spawn_id: 9))),
        Add(chunk: "SCLS", label: "up", entry: (dest_stage: "Cove", dest_room: 0, spawn_id: 9)),
        Add(chunk: "ACTR", entry: (name: "Warpmj", pos: (1800, 230, 600), params: (exit_index: Index("up")))),
    ]),
])"#;

/// Applies a patch, and writes the files that it changes to `folder`.
fn apply(game: &Source, patch: Patch, folder: &Path) -> Result<Vec<Choice>, Box<dyn Error>> {
    // The example is one stage. With a whole game, the default options do.
    let options = patch::Options { assume_complete: true, ..Default::default() };
    let applied = patch::apply(game, &[patch], &options)?;
    applied.write(game, &Destination::Path(folder.into()))?;
    Ok(applied.choices)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (game, scratch) = (Source::open(GAME)?, tempfile::tempdir()?);
    let [mine, theirs] = ["mine", "theirs"].map(|name| scratch.path().join(name));

    let choices = apply(&game, Patch::read("mod.ron", MOD)?, &mine)?;
    assert!(choices.iter().any(|choice| choice.field == "opened_flag" && choice.value == 3.into()));
    let modded = Source::open(&mine)?;

    // With a baseline, only what the mod causes is reported.
    let report =
        check::run(&modded, &check::Options { baseline: Some(&game), ..Default::default() })?;
    assert!(report.findings.is_empty() && report.errors.is_empty(), "{report:?}");

    let map = Map::read(&modded, map::Options { baseline: Some(&game), ..Default::default() })?;
    fs::write(scratch.path().join("mod.svg"), map.svg()?)?;

    // The patch holds none of the game's files, and makes the same mod from anyone's copy.
    let shared = Comparison::between(&game, &modded, &diff::Options::default()).to_patch()?;
    apply(&game, Patch::read("shared.ron", &shared.to_string())?, &theirs)?;
    let room = "Cove/Room0.arc";
    assert_eq!(fs::read(mine.join(room))?, fs::read(theirs.join(room))?);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
