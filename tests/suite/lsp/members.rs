//! Event lists and collision.

use dzx_core::ide;

use super::{Editor, ROOM, STAGE, check_out, completion::texts};

pub const EVENTS: &str = "mod/files/Cove/Stage.arc/dat/event_list.dat.ron";
const COLLISION: &str = "mod/files/Cove/Room1.arc/dzb/room.dzb.ron";

fn in_events() -> Editor {
    let mut editor = Editor::in_room();
    editor.create(
        EVENTS,
        r#"Layout(format: 2, game: WindWaker, kind: Events, chunks: [
    (magic: "EVTS", entries: [
        (event: "CoveView", ends: ["TIMEKEEPER.WAIT"], actors: [
            (actor: "TIMEKEEPER", actions: [
                (action: "COUNTDOWN", properties: (Timer: 30)),
                (action: "WAIT"),
            ]),
        ]),
    ]),
])"#,
    );
    editor
}

#[test]
fn an_event_completes_its_actors_actions_properties_and_waits() {
    let first = |old: &str, new: &str| texts(in_events().edit(old, new)).swap_remove(0);
    assert_eq!(first("\"COUNTDOWN\"", "\"cou|\""), "\"COUNTDOWN\"");
    assert_eq!(first("(action: \"WAIT\"),", "cou|"), "(action: \"COUNTDOWN\"),");
    assert_eq!(first("(actor:", "camer|\n(actor:"), "(actor: \"CAMERA\", actions: [\n    \n]),");
    assert_eq!(first("Timer: 30)),", "|"), "Timer: ");
    assert_eq!(first("Timer: 30", "ti|"), "Timer: ");
    assert_eq!(first("\"TIMEKEEPER.WAIT\"", "\"|\""), "\"TIMEKEEPER.COUNTDOWN\"");
    assert!(in_events().point("Ti|mer").ask(ide::hover).unwrap().markdown.contains("frames"));
    let action = in_events().point("COUNT|DOWN").ask(ide::hover).unwrap().markdown;
    assert!(action.starts_with("**COUNTDOWN**") && action.ends_with("`Timer`"), "{action}");
}

#[test]
fn a_wait_leads_to_its_action_and_a_broken_one_is_shown() {
    let mut editor = in_events();
    let found = editor.point("TIMEKEEPER.|WAIT").ask(ide::definition);
    assert_eq!(editor.places(found), [format!("{EVENTS}: (action: \"WAIT\")")]);
    let found =
        editor.point("action: \"WA|IT").ask(|source, at| ide::references(source, at, false));
    assert_eq!(editor.places(found), [format!("{EVENTS}: \"TIMEKEEPER.WAIT\"")]);
    editor.edit("TIMEKEEPER.WAIT", "TIMEKEEPER.W|IAT");
    assert!(editor.problems()[0].starts_with("\"TIMEKEEPER.WIAT\": "));
    editor.fix("Change to TIMEKEEPER.WAIT");
    let events = &editor.ask(|source, _| ide::outline(source))[0].children;
    assert_eq!(events[0].children[0].children[1].name, "WAIT");
}

#[test]
fn a_misspelt_action_is_underlined_alone_and_corrected() {
    let mut editor = in_events();
    let sound = editor.text();
    let problems = editor.edit("COUNTDOWN", "COUNT|DWN").problems();
    assert!(problems[0].starts_with("\"COUNTDWN\": "), "{problems:?}");
    editor.fix("Change to COUNTDOWN");
    assert_eq!(editor.text(), sound);
}

#[test]
fn a_list_that_is_opened_with_a_broken_wait_is_checked_once_that_is_mended() {
    let text =
        in_events().text().replace("KEEPER.WAIT", "KEEPER.WIAT").replace("COUNTDOWN", "COUNTDWN");
    let mut editor = Editor::in_room();
    assert!(editor.create(EVENTS, &text).problems()[0].contains("WIAT"));
    let problems = editor.edit("WIAT", "WAIT").problems();
    assert!(problems.iter().any(|it| it.contains("COUNTDWN")), "{problems:?}");
}

#[test]
fn the_stage_file_sees_an_unsaved_event_list() {
    let mut editor = in_events();
    check_out(&editor.scratch, STAGE);
    let found = editor.open(STAGE).point("Cove|View").ask(ide::definition);
    assert_eq!(editor.places(found), [format!("{EVENTS}: (event: \"CoveView\", ends: [\"TIME")]);
    let is_missing = |editor: &mut Editor| {
        editor.open(STAGE).problems().iter().any(|it| it.starts_with("\"CoveView\""))
    };
    assert!(!is_missing(&mut editor));
    editor.open(EVENTS).edit("CoveView", "Other");
    assert!(is_missing(&mut editor));
}

#[test]
fn a_surface_knows_its_rooms_exits() {
    let mut editor = Editor::in_room();
    editor
        .scratch
        .write(COLLISION, editor.scratch.dzx("dump game --room 1 --member collision").ok().stdout);
    editor.workspace.file_changed(&editor.scratch.path(COLLISION));
    assert_eq!(texts(editor.open(COLLISION).point("exit: |1"))[..2], ["0", "1"]);
    let found = editor.ask(ide::definition);
    assert_eq!(editor.places(found), [format!("{ROOM}: (index: 1, dest_stage: \"Cove\", s")]);
    let problems = editor.edit("exit: 1", "exit: 5").problems();
    assert!(problems.len() == 1 && problems[0].starts_with("5: "), "{problems:?}");
    assert!(editor.workspace.project_diagnostics().is_empty());
}
