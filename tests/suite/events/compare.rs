//! `diff`, patches from a diff, and `merge`.

use dzx_core::{binary, diff::Diff};

use super::{Dice, door, dump, edited, gift, plain, try_read};
use crate::{
    build::events::{Event, Value, action, actor, event, join, list, tables},
    support::Scratch,
};

/// Removes an action, and with it the waits for it.
fn remove(event: &mut Event, actor: usize, step: usize) {
    event.actors[actor].actions.remove(step);
    let waits = event.actors.iter_mut().flat_map(|it| &mut it.actions).map(|it| &mut it.waits);
    for steps in waits.chain([&mut event.ends]) {
        steps.retain(|&it| it != (actor, step));
        steps.iter_mut().filter(|it| it.0 == actor && it.1 > step).for_each(|it| it.1 -= 1);
    }
}

fn changed(change: impl Fn(&mut Event)) -> Vec<u8> {
    let mut changed = gift();
    change(&mut changed);
    list(&[door(), changed])
}

#[test]
fn a_diff_names_what_changed_and_nothing_else() {
    let mut new = [door(), gift(), event("bell", &[], [actor("SOUND", 8, [action("RIDDLE")])])];
    new[0].actors[0].actions[1].properties.remove(0);
    new[0].actors[0].actions[1].properties[0].1 = Value::Floats(vec![45.0]);
    remove(&mut new[1], 0, 0);
    new[1].actors[1].actions[1].waits = vec![(0, 1)];
    let scratch =
        Scratch::with(&[("a/event_list.dat", &plain()), ("b/event_list.dat", &list(&new))]);
    let runs = ["", "--patch"]
        .map(|it| scratch.dzx(&format!("diff a/event_list.dat b/event_list.dat {it}")).to_string());
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn flags_and_labels_are_no_difference() {
    let renumbered = join(&tables(&[door(), gift()], 0), [6, 5, 4, 3, 2, 1, 0], &[]);
    let relabelled =
        edited(&edited(&dump(&plain()), "label: \"2\"", "label: \"mine\""), "#2", "#mine");
    let scratch = Scratch::with(&[
        ("a/event_list.dat", &renumbered),
        ("b/event_list.dat.ron", relabelled.as_bytes()),
    ]);
    scratch.dzx("diff a/event_list.dat b/event_list.dat.ron").ok();
}

fn mutate(event: &mut Event, dice: &mut Dice) {
    let place = dice.below(event.actors.len());
    let (len, name) =
        (event.actors[place].actions.len(), ["001wait", "PAUSE", "WAIT"][dice.below(3)]);
    let (step, other) = (dice.below(len), dice.below(event.actors.len()));
    let target = (other, dice.below(event.actors[other].actions.len()));
    let actions = &mut event.actors[place].actions;
    match dice.below(10) {
        0 if len > 1 => remove(event, place, step),
        1 => actions.push(action(name).int("Timer", dice.below(3) as i32)),
        2 => actions.swap(step, dice.below(len)),
        3 => actions[step].name = name.into(),
        4 => actions[step].waits = vec![target],
        5 => actions[step].properties.reverse(),
        6 => _ = actions[step].properties.pop(),
        7 => actions[step]
            .properties
            .push((["Timer", "timer", "Fovy"][dice.below(3)].into(), Value::Ints(vec![4]))),
        8 => event.ends = vec![target],
        _ => {
            event.actors.push(actor(["Link", "Md1", "odd name"][dice.below(3)], 0, [action(name)]))
        }
    }
}

#[test]
fn a_patch_from_a_diff_gives_the_new_bytes() {
    let mut dice = Dice(7);
    for round in 0..300 {
        let mut old = vec![door(), gift()];
        (0..dice.below(4)).for_each(|_| mutate(&mut old[1], &mut dice));
        let mut new = old.clone();
        (0..=dice.below(5)).for_each(|_| mutate(&mut new[dice.below(2)], &mut dice));
        match dice.below(12) {
            0 => new.swap(0, 1),
            1 => _ = new.remove(0),
            2 => new.insert(0, gift()),
            _ => {}
        }
        let [mut old, wanted] = [&old, &new].map(|it| try_read(&list(it)).unwrap());
        let patch = Diff::between(&old, &wanted).to_patch(&old, &wanted);
        let patch = patch.unwrap_or_else(|error| panic!("round {round}: {error}"));
        patch.apply_to(&mut old).unwrap();
        assert_eq!(
            dump(&binary::write(&old).unwrap()),
            dump(&list(&new)),
            "round {round}:\n{patch}"
        );
    }
}

fn merging(ours: &[u8], theirs: &[u8]) -> Scratch {
    Scratch::with(&[
        ("base/event_list.dat", &plain()),
        ("ours/event_list.dat", ours),
        ("theirs/event_list.dat", theirs),
    ])
}

const MERGE: &str = "merge base/event_list.dat ours/event_list.dat theirs/event_list.dat -o -";

#[test]
fn two_edits_of_one_event_merge() {
    let ours = |it: &mut Event| {
        it.actors[0].actions[3].properties[0].1 = Value::Ints(vec![9]);
        remove(it, 0, 0);
    };
    let theirs = |it: &mut Event| {
        it.actors[0].actions[3].properties.push(("face".into(), Value::Ints(vec![1])))
    };
    let both = changed(|it| {
        theirs(it);
        ours(it);
    });
    assert_eq!(dump(&merging(&changed(ours), &changed(theirs)).dzx(MERGE).ok().bytes), dump(&both));
}

#[test]
fn edits_that_cannot_both_hold_are_conflicts() {
    let pose =
        |pose| changed(|it| it.actors[0].actions[0].properties[0].1 = Value::Ints(vec![pose]));
    let added =
        |name| list(&[door(), gift(), event("new", &[], [actor(name, 0, [action("WAIT")])])]);
    let waiting = changed(|it| it.actors[1].actions[0].waits.push((0, 2)));
    let cases = [
        (pose(8), pose(9), "both changed `prm0`"),
        (changed(|it| remove(it, 0, 2)), waiting, "Link.011get_item"),
        (added("Md1"), added("Cb1"), "\"new\""),
    ];
    for (ours, theirs, cause) in cases {
        let run = merging(&ours, &theirs).dzx(MERGE).exits(1);
        assert!(run.stderr.contains(cause), "{run}");
    }
}
