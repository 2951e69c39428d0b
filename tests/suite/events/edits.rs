//! `set`, `add`, `remove` and patches reach events, actors, actions and properties by name.

use super::{FILE, door, dump, gift, plain, stored, two_stages};
use crate::{
    build::events::{Event, Value, action, actor, event, list},
    support::Scratch,
};

fn patch(steps: &str) -> String {
    format!("Patch(format: 2, game: WindWaker, steps: [\n{steps}\n])")
}

/// Runs a command on the binary list and on its text, and expects `gift` to become what `change` makes it.
#[track_caller]
fn assert_edits(command: &str, steps: &str, change: impl Fn(&mut Event)) {
    let mut changed = gift();
    change(&mut changed);
    let text = dump(&plain()).replace("(action: \"PAUSE\"),", "(action: \"PAUSE\"), // mine");
    let scratch = Scratch::with(&[(FILE, &plain()), ("text/event_list.dat.ron", text.as_bytes())]);
    scratch.write("mod.ron", patch(steps));
    for source in [FILE, "text/event_list.dat.ron"] {
        scratch.dzx(&format!("{} --in-place", command.replace('@', source))).ok();
    }
    let wanted = list(&[door(), changed]);
    assert_eq!(dump(&scratch.read(FILE)), dump(&wanted));
    assert_eq!(scratch.read(FILE), wanted);
    assert_eq!(scratch.dzx("pack text/event_list.dat.ron -o -").ok().bytes, wanted);
    let text = scratch.text("text/event_list.dat.ron");
    assert_eq!(text.contains("// mine"), text.contains("PAUSE"), "{text}");
}

#[test]
fn properties_are_set_added_and_removed() {
    assert_edits("set @ --where 'item = Telescope' prm0=GreenRupee", "", |it| {
        it.actors[0].actions[2].properties[0].1 = Value::Ints(vec![1]);
    });
    assert_edits(
        "set @ --where 'event = gift and action = PAUSE' Fovy=60 eye=(1,2,3) properties.Zq=1.5",
        "",
        |it| {
            it.actors[1].actions[0] =
                action("PAUSE").float("Fovy", 60.0).vector("Eye", [1.0, 2.0, 3.0]).float("Zq", 1.5);
        },
    );
    assert_edits("set @ --where 'action = 001wait#1' prm0=None", "", |it| {
        it.actors[0].actions[0].properties.clear()
    });
    assert_edits("set @ --where 'action = 001wait and prm0 > 2' --old prm0=3 prm0+=4", "", |it| {
        it.actors[0].actions[3].properties[0].1 = Value::Ints(vec![7]);
    });
}

#[test]
fn a_part_of_a_vector_is_set() {
    let scratch = Scratch::with(&[(FILE, &plain())]);
    let mut higher = door();
    higher.actors[0].actions[0].properties[0].1 = Value::Vectors(vec![[1234.5, 250.0, -50.0]]);
    let run = scratch.dzx("set event_list.dat --where 'action = FIXEDFRM' Eye.y+=50 -o -");
    assert_eq!(run.ok().bytes, list(&[higher, gift()]));
}

#[test]
fn a_renamed_action_or_actor_keeps_those_that_wait_for_it() {
    assert_edits(
        "set @ --where 'action = 001wait#2' action=\"059get_dance\" prm0=SongOfPassing",
        "",
        |it| {
            it.actors[0].actions[1] = action("059get_dance").int("prm0", 5);
        },
    );
    assert_edits("set @ --where 'actor = Link' actor=Md1", "", |it| {
        it.actors[0].name = "Md1".into()
    });
}

#[test]
fn actions_and_actors_are_added_by_name() {
    let command = "add @ --where 'event = gift and actor = Link' --list actions --before 011get_item '(action: \"002n_walk\", properties: (stick: 1))'";
    assert_edits(command, "", |it| {
        it.actors[0].actions.insert(2, action("002n_walk").float("stick", 1.0));
        it.ends[0].1 = 4;
    });
    let steps = r#"
        Add(where: "event = gift", list: "actors", entry: (actor: "TIMEKEEPER", actions: [(action: "WAIT")])),
        Set(where: "event = gift", new: (ends: ["TIMEKEEPER.WAIT"])),
        Add(where: "event = gift and actor = TIMEKEEPER", list: "actions", before: 0, entry: (action: "WAIT")),"#;
    assert_edits("apply @ mod.ron", steps, |it| {
        it.actors.push(actor("TIMEKEEPER", 4, [action("WAIT"), action("WAIT")]));
        it.ends = vec![(2, 1)];
    });
}

#[test]
fn an_action_goes_once_nothing_waits_for_it() {
    assert_edits("remove @ --where 'action = 011get_item'", "", |it| {
        it.actors[0].actions.remove(2);
        it.ends[0].1 = 2;
    });
    let steps = r#"
        Remove(where: "action = '001wait#2'"),
        Remove(where: "event = gift and wait = 'Link.001wait#2'"),"#;
    assert_edits("apply @ mod.ron", steps, |it| {
        it.actors[0].actions.remove(1);
        it.actors[1].actions[1].waits.clear();
        it.ends[0].1 = 2;
    });
}

#[test]
fn edits_that_would_break_an_event_are_refused() {
    let scratch = two_stages();
    let before = scratch.files("game");
    let commands = [
        "remove game --where 'action = 001wait#2'",
        "remove game --where 'event = gift and actor = Link'",
        "set game --where 'action = GETITEM' waits=[\"Link.001wiat#1\"]",
        "set game --where 'action = GETITEM' Timr=5",
        "set game --where 'action = GETITEM' Timer=fast",
        "set game --where 'action = 001wait' prm0=1",
        "set game --where 'action = 001wait#3' --old prm0=9 prm0=1",
        "set game --where 'event = gift' event=door",
        "add game --stage Cave --chunk EVTS '(event: \"door\")'",
    ];
    let runs =
        commands.map(|command| scratch.dzx(&format!("{command} --in-place")).exits(2).to_string());
    assert_eq!(scratch.files("game"), before);
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn events_are_copied_added_and_removed() {
    let scratch = two_stages();
    let steps = r#"
        Copy(stage: "Isle", where: "event = gift", to: (stage: "Cave")),
        Remove(stage: "Isle", where: (event: "door")),
        Add(stage: "Isle", chunk: "EVTS", entry: (event: "new")),"#;
    scratch.write("mod.ron", patch(steps));
    scratch.dzx("apply game mod.ron -o mod").ok();
    assert_eq!(stored(&scratch, "mod/Cave"), plain());
    assert_eq!(stored(&scratch, "mod/Isle"), list(&[gift(), event("new", &[], [])]));
}

#[test]
fn an_event_is_added_to_a_stage_that_has_no_layout_at_hand() {
    let path = "mod/res/Stage/Isle/Stage.arc/dat/event_list.dat";
    let scratch = Scratch::with(&[(path, &list(&[door()]))]);
    scratch.write("mod.ron", patch(r#"Add(stage: "Isle", chunk: "EVTS", entry: (event: "new"))"#));
    scratch.dzx("apply mod mod.ron --in-place").ok();
    assert_eq!(scratch.read(path), list(&[door(), event("new", &[], [])]));
}

#[test]
fn a_step_that_does_not_ask_for_events_leaves_them_alone() {
    let scratch = two_stages();
    scratch.write(
        "mod.ron",
        patch(r#"Find(where: "item = Telescope", count: 0), Find(where: "name = Link", count: 0)"#),
    );
    scratch.dzx("apply game mod.ron --dry-run").ok();
}

#[test]
fn a_patch_in_json_sets_and_adds_properties() {
    let scratch = Scratch::with(&[(FILE, &plain())]);
    scratch.write(
        "mod.json",
        r#"{"format": 2, "game": "WindWaker", "steps": [
            {"Set": {"where": "action = PAUSE", "new": {"Fovy": 60}}},
            {"Add": {"where": "event = gift and actor = CAMERA", "list": "actions",
                     "entry": {"action": "WAIT", "properties": {"Zq": {"Float": 2}}}}}]}"#,
    );
    let mut changed = gift();
    changed.actors[1].actions[0] = action("PAUSE").float("Fovy", 60.0);
    changed.actors[1].actions.push(action("WAIT").float("Zq", 2.0));
    assert_eq!(
        scratch.dzx("apply event_list.dat mod.json -o -").ok().bytes,
        list(&[door(), changed])
    );
}

#[test]
fn stacked_patches_conflict_only_over_one_property() {
    let scratch = Scratch::with(&[(FILE, &plain())]);
    for (name, new) in [("a", "Timer: 1"), ("b", "Fovy: 2"), ("c", "Timer: 3")] {
        scratch.write(
            &format!("{name}.ron"),
            patch(&format!("Set(where: \"action = PAUSE\", new: ({new}))")),
        );
    }
    let mut both = gift();
    both.actors[1].actions[0] = action("PAUSE").int("Timer", 1).float("Fovy", 2.0);
    assert_eq!(
        scratch.dzx("apply event_list.dat a.ron b.ron -o -").ok().bytes,
        list(&[door(), both])
    );
    scratch.dzx("apply event_list.dat a.ron c.ron --dry-run").fails("`Timer`");
}
