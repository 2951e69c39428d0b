use dzx_core::{Game, Kind, Schemas, text};

use super::{Editor, PATCH, ROOM, STAGE, check_out, project};
use crate::support::Scratch;

#[test]
fn a_misspelling_is_corrected() {
    let mut editor = Editor::in_room();
    let sound = editor.text();
    let slips = [
        ("JoyPendant", "Joy|Pendnt", "JoyPendant"),
        ("Fkeeth", "Fk|eth", "Fkeeth"),
        ("switch_to_check", "switch_|to_chek", "switch_to_check"),
        ("\"ACTR\"", "\"AC|RT\"", "ACTR"),
        ("WindWaker", "Wind|Wakr", "WindWaker"),
    ];
    for (right, wrong, name) in slips {
        editor.edit(right, wrong).fix(&format!("Change to {name}"));
        assert_eq!(editor.text(), sound);
    }
    editor.create(
        PATCH,
        "Patch(format: 2, game: WindWaker, steps: [Remove(where: \"item = 'Hea|rr'\")])",
    );
    editor.fix("Change to Heart");
    assert!(editor.text().contains("\"item = 'Heart'\""));
}

#[test]
fn no_fix_replaces_more_than_the_slip() {
    let mut editor = Editor::in_room();
    for query in [r#"name = \"item\" and itm|_id = 3"#, "name = $|"] {
        let steps = format!("variables: (a: 1), steps: [Remove(where: \"{query}\")]");
        editor.create(PATCH, &format!("Patch(format: 2, game: WindWaker, {steps})"));
        assert!(editor.problems().len() == 1 && editor.fixes().is_empty(), "{query}");
    }
    assert!(editor.open(ROOM).edit("switch_to_check: 0x10", "switch_|to").fixes().is_empty());
}

#[test]
fn a_fix_keeps_a_byte_order_mark_and_line_ends() {
    let mut editor = without_users_of_event_0();
    let room_0 = ROOM.replace("Room1", "Room0");
    for name in [&room_0, STAGE] {
        let text = format!("\u{FEFF}// 宝\n{}", editor.scratch.text(name)).replace('\n', "\r\n");
        editor.create(name, &text);
    }
    editor.point("Cove|View").fix("Remove EVNT 0 and renumber");
    for (name, renumbered) in [(&*room_0, "event_index: 0"), (STAGE, "0, name: \"ChestAppears")] {
        let text = editor.open(name).text();
        assert!(text.starts_with("\u{FEFF}// 宝\r\nLayout") && text.contains(renumbered), "{text}");
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    }
}

#[test]
fn a_fix_never_creates_a_file_that_has_been_written_meanwhile() {
    let mut editor = without_users_of_event_0();
    let creates = |editor: &mut Editor| {
        let edits = editor.point("Cove|View").fixes().pop().unwrap().edits;
        edits.map(|edits| edits.iter().any(|it| it.creates))
    };
    assert_eq!(creates(&mut editor), Ok(true));
    check_out(&editor.scratch, ROOM);
    assert!(creates(&mut editor).is_err());
    assert_eq!(editor.workspace.changed_on_disk(), [editor.scratch.path(ROOM)]);
    editor.workspace.file_changed(&editor.scratch.path(ROOM));
    assert_eq!(creates(&mut editor), Ok(false));
}

#[test]
fn nothing_is_removed_while_a_mistake_may_hide_a_reference() {
    let mut editor = without_users_of_event_0();
    let room_0 = ROOM.replace("Room1", "Room0");
    editor
        .create(&room_0, &editor.scratch.text(&room_0).replace("event_index: 1", "event_indx: 1"));
    let fix = editor.open(STAGE).point("Cove|View").fixes().pop().unwrap();
    assert!(fix.edits.unwrap_err().ends_with("may point at it, and has mistakes"));
}

#[test]
fn a_shared_flag_becomes_a_free_one() {
    let mut editor = Editor::new(project());
    check_out(&editor.scratch, STAGE);
    editor.scratch.edit(STAGE, "save_slot: 11", "save_slot: 14");
    editor.open(ROOM).edit("opened_flag: 2", "opened_flag: |1");
    assert_eq!(editor.problems().len(), 1);
    editor.fix("Use the free flag 0 for opened_flag");
    assert!(editor.text().contains("(opened_flag: 0, appear") && editor.problems().is_empty());
}

#[test]
fn no_flag_is_offered_while_part_of_the_save_slot_is_missing() {
    assert!(Editor::in_room().edit("opened_flag: 2", "opened_flag: |1").fixes().is_empty());
}

#[test]
fn a_missing_archive_is_listed() {
    let room = "Layout(format: 2, game: SkywardSword, kind: Room, chunks: [
    (magic: \"LAY \"),
    (magic: \"OBJ \", layer: 0, entries: [
        (name: \"Asu|raP\", set_id: 1), // mine
    ]),
])
";
    let mut editor = Editor::new(Scratch::new());
    editor.create("room.ron", room).fix("List \"AsuraP\" in OBJN, \"BreakPillar\" in ARCN");
    let text = editor.text();
    assert!(
        text.contains("(name: \"AsuraP\", set_id: 1), // mine") && text.contains("BreakPillar"),
        "{text}"
    );
    let problems = editor.problems();
    assert!(problems.iter().all(|it| !it.contains("ARCN") && !it.contains("OBJN")), "{problems:?}");
}

#[test]
fn a_missing_object_is_listed() {
    let scratch = Scratch::new();
    for (kind, name) in [(Kind::Stage, "a_scene.zscene.ron"), (Kind::Room, "a_room_0.zroom.ron")] {
        let layout = text::template(Schemas::builtin(), Game::OcarinaOfTime, kind).unwrap();
        scratch.write(&format!("a/{name}"), text::write(&layout, &Default::default()));
    }
    let mut editor = Editor::new(scratch);
    editor.open("a/a_room_0.zroom.ron");
    editor.edit("\"ACTR\", entries: []", "\"ACTR\", entries: [(|name: En_Dekubaba)]");
    let (before, fixes) = (editor.problems(), editor.fixes());
    assert_eq!((before.len(), fixes.len()), (1, 1), "{before:?}");
    editor.fix(&fixes[0].title);
    assert_eq!(editor.problems(), [""; 0]);
}

/// With the stage file open, and nothing that names its first event.
fn without_users_of_event_0() -> Editor {
    let mut editor = Editor::new(project());
    let room_0 = ROOM.replace("Room1", "Room0");
    std::fs::remove_file(editor.scratch.path(ROOM)).unwrap();
    [STAGE, &room_0].into_iter().for_each(|name| check_out(&editor.scratch, name));
    editor.scratch.edit(&room_0, ", event: 0", "");
    editor.scratch.edit(&room_0, "event_index: 0", "event_index: 1");
    editor.open(STAGE);
    editor
}

#[track_caller]
fn assert_renumbered(mut editor: Editor) {
    assert!(editor.text().contains("entries: [\n            (index: 0, name: \"ChestAppears\""));
    assert!(editor.open(&ROOM.replace("Room1", "Room0")).text().contains("event_index: 0"));
    // The mod has gained the room that only the game had.
    assert!(editor.open(ROOM).text().contains("event_index: 0"));
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn removing_an_entry_renumbers_every_file() {
    let mut editor = without_users_of_event_0();
    editor.point("Cove|View").fix("Remove EVNT 0 and renumber");
    assert_renumbered(editor);
}

#[test]
fn a_deleted_line_is_renumbered_for() {
    let mut editor = without_users_of_event_0();
    let text = editor.text();
    let line = text.split_inclusive('\n').find(|line| line.contains("CoveView")).unwrap();
    editor.edit(line, "|").fix("Renumber for the removal of EVNT 0");
    assert_renumbered(editor);
}

#[test]
fn an_entry_that_is_in_use_is_not_removed() {
    let fixes = Editor::in_room().point("in|dex: 1").fixes();
    assert_eq!(fixes[0].title, "Remove SCLS 1 and renumber");
    assert!(fixes[0].edits.as_ref().unwrap_err().contains("points at it"));
}
