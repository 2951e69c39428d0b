//! Merging independent edits gives what applying both does, with every reference on its target.

use dzx_core::{Game, Kind, Layout, Schemas, binary, merge, patch::Patch, text};

use crate::build::archive::Noise;

/// The base has so many guards, each with a path. Half of them are each side's to remove or re-aim.
const GUARDS: usize = 8;

fn apply(layout: &Layout, steps: &[String]) -> Layout {
    let mut layout = layout.clone();
    for step in steps {
        let text = format!("Patch(format: 2, game: WindWaker, steps: [{step}])");
        let applied = Patch::read("p.ron", &text).unwrap().apply_to(&mut layout);
        applied.unwrap_or_else(|error| panic!("{step}: {error}"));
    }
    layout
}

/// A path that its `arg` names, and a guard on it whose x does.
fn patrol(id: usize, before: &str) -> String {
    let points = (0..3).map(|z| format!("(pos: ({id}, 0, {z}))")).collect::<Vec<_>>().join(", ");
    format!(
        r#"Add(chunk: "RPAT", entry: (arg: {id}, points: [{points}]), label: "p"{before}),
        Add(chunk: "ACTR", entry: (name: "Bk", pos: ({id}, 0, 0), params: (path_index: Index("p"))))"#
    )
}

fn edits(random: &mut Noise, side: usize) -> Vec<String> {
    let mut steps = Vec::new();
    for id in 0..GUARDS {
        let (guard, path) =
            (format!("\"name = Bk and pos.x = {id}\""), format!("\"chunk = RPAT and arg = {id}\""));
        let (is_shared, is_own, new) = (id < GUARDS / 2, id % 2 == side, 100 + 50 * side + id);
        steps.push(match random.below(6) {
            0 => patrol(new, ""),
            1 => patrol(new, &format!(", before: {}", random.below(3))),
            2 if is_shared => format!("Set(where: {guard}, new: ({}))", ["weapon: LitStick", "pos: (y: 9)"][side]),
            3 if is_shared => format!(r#"Set(where: {path}, list: "points", item: {side}, new: (pos: (y: 7)))"#),
            4 if is_shared && is_own => format!("Move(where: {guard}, to: (layer: {side}))"),
            2 | 3 if is_own => format!("Remove(where: {guard}), Remove(where: {path})"),
            4 | 5 if is_own => format!(
                r#"Find(where: "chunk = RPAT and arg = {}", label: "p"), Set(where: {guard}, new: (path_index: Index("p")))"#,
                random.below(GUARDS / 2)
            ),
            _ => continue,
        });
    }
    steps
}

/// Each entry in its chunk, with the path that it walks in place of the index, in no particular order.
fn meaning(layout: &Layout) -> Vec<String> {
    let paths = layout.chunk("RPAT").unwrap().table().unwrap();
    let describe = |(chunk, _, entry): (&dzx_core::layout::Chunk, _, dzx_core::layout::Entry)| {
        let mut entry = entry.to_buf();
        let path = entry.as_entry().number_named("path_index").map(|index| {
            entry.as_mut().set("path_index", 0).unwrap();
            paths.entry(index as usize).unwrap().number_named("arg")
        });
        let text = text::write_entry(entry.as_entry(), None, 0, &Default::default());
        format!("{} {text} {path:?}", chunk.name())
    };
    let mut all: Vec<_> = layout.entries().map(describe).collect();
    all.sort();
    all
}

#[test]
fn independent_edits_merge() {
    let empty = text::template(Schemas::builtin(), Game::WindWaker, Kind::Room).unwrap();
    let base = apply(&empty, &Vec::from_iter((0..GUARDS).map(|id| patrol(id, ""))));
    let options = merge::Options { assume_complete: true, ..Default::default() };
    for seed in (1..=60).chain([1681]) {
        let random = &mut Noise(seed);
        let steps = [edits(random, 0), edits(random, 1)];
        let [ours, theirs] = steps.each_ref().map(|steps| apply(&base, steps));
        let is_text = seed % 2 == 0;
        let stored = [&base, &ours, &theirs].map(|it| match is_text {
            true => text::write(it, &Default::default()).into_bytes(),
            false => binary::write(it).unwrap(),
        });
        let name = if is_text { "room.dzr.ron" } else { "room.dzr" };
        let merged = merge::bytes(name, stored.each_ref().map(Vec::as_slice), &options).unwrap();
        assert_eq!(merged.conflicts, [], "seed {seed}: {steps:#?}");
        let merged = dzx_core::Project::from_bytes(name, merged.bytes, Default::default());
        let expected = meaning(&apply(&ours, &steps[1]));
        let found = meaning(&merged.single().unwrap().layout);
        let only = |a: &[String], b: &[String]| {
            Vec::from_iter(a.iter().filter(|it| !b.contains(it)).cloned())
        };
        let differing = [only(&found, &expected), only(&expected, &found)];
        assert!(found == expected, "seed {seed}: {differing:#?}\n{steps:#?}");
    }
}
