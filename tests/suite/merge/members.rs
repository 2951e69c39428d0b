//! Event lists and collision.

use super::*;
use crate::build::{
    archive::rarc,
    collision::{Surface, dzb, slab},
    layout::{exit, file, table},
};

const EVENTS: &str = r#"Layout(format: 2, game: WindWaker, kind: Events, chunks: [
    (magic: "EVTS", entries: [
        (event: "door", ends: ["TIMEKEEPER.COUNTDOWN#3"], actors: [
            (actor: "TIMEKEEPER", type: Timekeeper, actions: [
                (action: "COUNTDOWN", label: "1", properties: (Timer: 10)),
                (action: "COUNTDOWN", label: "2", properties: (Timer: 20)),
                (action: "COUNTDOWN", label: "3", properties: (Timer: 30)),
            ]),
        ]),
    ]),
])
"#;

fn events(ours: Edits, theirs: Edits) -> Scratch {
    let scratch = Scratch::new();
    for (side, edits) in [("base", &[][..]), ("ours", ours), ("theirs", theirs)] {
        scratch.write(&format!("{side}.ron"), EVENTS);
        edits.iter().for_each(|(old, new)| scratch.edit(&format!("{side}.ron"), old, new));
        scratch.dzx(&format!("pack {side}.ron -o {side}/event_list.dat")).ok();
    }
    scratch
}

#[test]
fn actions_and_properties_merge_in_text_and_in_binaries() {
    let first = "                (action: \"COUNTDOWN\", label: \"1\", properties: (Timer: 10)),\n";
    let ours = [(first, ""), ("Timer: 30", "Timer: 30, Extra: 1")];
    let theirs = [("Timer: 20", "Timer: 25")];
    let scratch = events(&ours, &theirs);
    merge(&scratch).ok();
    scratch.edit("ours.ron", theirs[0].0, theirs[0].1);
    assert_eq!(scratch.text("out.ron"), scratch.text("ours.ron"));

    let scratch = events(&ours[..1], &theirs);
    scratch
        .dzx("merge base/event_list.dat ours/event_list.dat theirs/event_list.dat --in-place")
        .ok();
    scratch.edit("ours.ron", theirs[0].0, theirs[0].1);
    scratch.dzx("verify ours.ron --against ours/event_list.dat").ok();

    let scratch = events(&ours[1..], &[("Timer: 30", "Timer: 35")]);
    merge(&scratch).ok();
    assert!(scratch.text("out.ron").contains("(Timer: 35, Extra: 1)"));
}

#[test]
fn a_conflict_in_an_event_marks_its_action_alone() {
    let scratch = events(&[("Timer: 20", "Timer: 21")], &[("Timer: 20", "Timer: 22")]);
    let run = merge(&scratch).exits(1);
    assert!(
        run.stdout.contains("EVTS 0 \"door\": both changed `Timer` of COUNTDOWN#2 of TIMEKEEPER"),
        "{run}"
    );
    let text = scratch.text("out.ron");
    assert_eq!(disputed(&text).concat().iter().map(Vec::len).collect::<Vec<_>>(), [1, 1], "{text}");
}

#[test]
fn new_events_merge_unless_they_share_a_name() {
    let end = "        ]),\n    ]),\n";
    let added = |name: &str, priority| {
        format!("        ]),\n        (event: \"{name}\", priority: {priority}),\n    ]),\n")
    };
    merge(&events(&[(end, &added("a", 1))], &[(end, &added("b", 2))])).ok();
    merge(&events(&[(end, &added("a", 1))], &[(end, &added("a", 2))])).exits(1);
}

#[test]
fn a_floor_follows_its_exit_within_an_archive() {
    let room = |exits: &[&str], floors: [Option<u8>; 2]| {
        let exits: Vec<_> = exits.iter().map(|stage| exit(stage, 0, 0)).collect();
        let slab = |(x, index): (f32, Option<u8>)| {
            slab([x, 0.0], [x + 9.0, 9.0], 0.0, Surface::exit(index.unwrap_or(0)))
        };
        let floors = [0.0, 50.0].into_iter().zip(floors).flat_map(slab).collect::<Vec<_>>();
        rarc(&[
            ("dzr/room.dzr", &file(&[table("SCLS", &exits)])),
            ("dzb/room.dzb", &dzb(0, &floors)),
        ])
    };
    let scratch = Scratch::new();
    for (side, x) in [("base", 0), ("ours", 5), ("theirs", 55)] {
        let arc = format!("{side}/Room0.arc");
        scratch.write(&arc, room(&["sea"], [None, None]));
        if x > 0 {
            scratch
                .dzx(&format!("add {arc} --chunk SCLS '(dest_stage: \"{side}\")' --in-place"))
                .ok();
            scratch.dzx(&format!("set {arc} --floor {x},1,5 exit=1 --in-place")).ok();
        }
    }
    scratch.dzx("merge base/Room0.arc ours/Room0.arc theirs/Room0.arc -o out/Room0.arc").ok();
    let [layout, floors] = ["dzr", "dzb"]
        .map(|it| scratch.dzx(&format!("dump out/Room0.arc --member room.{it}")).ok().stdout);
    assert!(layout.contains("(index: 2, dest_stage: \"theirs\""), "{layout}");
    for line in [
        "(index: 1, exit: 1,",
        "(0, 1, 2), surface: 1,",
        "(index: 2, exit: 2,",
        "(4, 5, 6), surface: 2,",
    ] {
        assert!(floors.contains(line), "no {line} in {floors}");
    }
}

#[test]
fn cuts_in_two_floors_merge_and_those_in_one_are_a_conflict() {
    let scratch = Scratch::new();
    let floor = |at: u8| {
        let x = f32::from(at) * 1000.0;
        slab([x, 0.0], [x + 900.0, 900.0], 0.0, Surface::exit(0))
    };
    scratch.write("base.dzb", dzb(0, &Vec::from_iter((0..40).flat_map(floor))));
    for (name, x) in [("ours", 300), ("near", 330), ("far", 30_300)] {
        scratch
            .dzx(&format!("set base.dzb --floor {x},1,600 --radius 50 --cut exit=1 -o {name}.dzb"))
            .ok();
    }
    let run = scratch.dzx("merge base.dzb ours.dzb near.dzb -o doubled.dzb").exits(1);
    assert!(run.to_string().contains("both reshaped the same floor"), "{run}");
    assert!(scratch.read("doubled.dzb") == scratch.read("ours.dzb"));

    scratch.dzx("merge base.dzb ours.dzb far.dzb -o merged.dzb").ok();
    scratch.dzx("set ours.dzb --floor 30300,1,600 --radius 50 --cut exit=1 -o both.dzb").ok();
    let triangles = |name: &str| {
        let file = dzx_core::Project::open(scratch.path(name)).unwrap().single().unwrap();
        let collision = dzx_core::collision::Collision::new(&file.layout, None).unwrap();
        let all = collision.triangles().map(|it| format!("{:?}", (it.corners(), it.exit())));
        let mut all = Vec::from_iter(all);
        all.sort();
        all
    };
    assert_eq!(triangles("merged.dzb"), triangles("both.dzb"));
}
