use dzx_core::ide;

use super::{Editor, PATCH, STAGE, check_out, project};

const DOOR: &str = "            (name: \"ATdoor\"";

pub fn texts(editor: &mut Editor) -> Vec<String> {
    let found = editor.ask(ide::complete).map(|it| it.items).unwrap_or_default();
    found.into_iter().map(|it| it.text).collect()
}

/// What is offered for a half-typed line among the actors.
fn on_new_line(typed: &str) -> Vec<String> {
    texts(Editor::in_room().edit(DOOR, &format!("            {typed}\n{DOOR}")))
}

#[test]
fn an_english_title_gives_a_whole_entry() {
    let mut editor = Editor::in_room();
    let found =
        editor.edit(DOOR, &format!("            bokob|\n{DOOR}")).ask(ide::complete).unwrap();
    let (mut text, first) = (editor.text(), &found.items[0]);
    assert_eq!(&text[found.span.clone()], "bokob");
    assert!(
        first.text.starts_with("(name: \"Bk\", pos: (") && first.text.ends_with("), // Bokoblin")
    );
    assert_eq!(&first.text[first.selection.clone().unwrap()], "0.0, 0.0, 0.0");
    text.replace_range(found.span, &first.text);
    assert_eq!(editor.create(super::ROOM, &text).problems(), [""; 0]);
}

#[test]
fn a_new_chest_gets_its_room_and_a_free_flag() {
    let mut editor = Editor::new(project());
    check_out(&editor.scratch, STAGE);
    // No retail stage has this slot, so the example is all that can use its flags.
    editor.scratch.edit(STAGE, "save_slot: 11", "save_slot: 14");
    editor.open(super::ROOM).edit(DOOR, &format!("            takara3|\n{DOOR}"));
    let chest = &texts(&mut editor)[0];
    assert!(chest.contains("opened_flag: 0,") && chest.contains("room_num: 1,"), "{chest}");
    editor.edit("takara3", chest).edit(DOOR, &format!("            takara3|\n{DOOR}"));
    assert!(texts(&mut editor)[0].contains("opened_flag: 3,"));
}

#[test]
fn half_typed_entries_complete() {
    assert_eq!(on_new_line("purple bokob|"), [""; 0]);
    assert_eq!(on_new_line("(name: \"fire k|"), ["\"Fkeeth\""]);
    assert_eq!(on_new_line("(|"), ["name: ", "pos: ", "rot: ", "params: ", "set_id: "]);
    assert_eq!(on_new_line("(name: \"Bk\", pos: (0, 0, 0), |"), ["rot: ", "params: ", "set_id: "]);
    assert_eq!(on_new_line("(name: \"Bk\", params: (|")[0], "bokoblin_type: ");
    assert_eq!(on_new_line("(name: \"Bk\", params: (we|"), ["weapon: "]);
    assert_eq!(on_new_line("(params: (we|), name: \"Bk\"),"), ["weapon: "]);
    assert_eq!(on_new_line("(name: \"Bk\", params: (weapon: |")[..2], ["Stick", "Machete"]);
    assert_eq!(on_new_line("(name: \"item\", params: (item_id: heart|")[0], "Heart");
    assert!(on_new_line("Fire k|")[0].starts_with("(name: \"Fkeeth\""));
    assert_eq!(on_new_line("// bok|"), [""; 0]);
}

#[test]
fn an_exit_completes_from_its_destination() {
    let mut editor = Editor::in_room();
    assert_eq!(texts(editor.edit("spawn_id: 1,", "spawn_id: |,")), ["0", "1", "2"]);
    assert_eq!(texts(editor.edit("spawn_id: , dest_room: 0", "spawn_id: |, dest_room: 1")), ["0"]);
    assert_eq!(texts(editor.edit("\"Cove\"", "\"great se|\""))[0], "\"sea\"");
}

#[test]
fn another_unsaved_buffer_is_seen() {
    let mut editor = Editor::in_room();
    check_out(&editor.scratch, STAGE);
    editor.open(STAGE).edit("ChestAppears", "Renamed");
    let found =
        editor.open(super::ROOM).edit("event_index: 1", "event_index: |").ask(ide::complete);
    let details = Vec::from_iter(found.unwrap().items.into_iter().map(|it| it.detail));
    assert_eq!(details, ["CoveView", "Renamed", "unused"]);
}

#[test]
fn chunks_and_keys_complete() {
    let mut editor = Editor::in_room();
    let chunk = "(magic: \"SCOB\", entries: [\n    \n]),";
    assert_eq!(texts(editor.edit("(magic: \"ACTR\"", "scaled|\n(magic: \"ACTR\""))[0], chunk);
    assert_eq!(texts(Editor::in_room().edit("\"TRES\"", "\"treas|\""))[0], "\"TRES\"");
    assert_eq!(texts(Editor::in_room().edit("kind: Room", "ki|: Room")), ["kind"]);
}

#[test]
fn a_patch_completes_its_steps_queries_and_values() {
    let mut editor = Editor::in_room();
    let mut first = |step: &str| {
        let patch = format!(
            "Patch(format: 2, game: WindWaker, variables: (prize: Heart), steps: [\n    \
             In(stage: \"Cove\", room: 1, steps: [\n        {step}\n    ]),\n])"
        );
        texts(editor.create(PATCH, &patch)).swap_remove(0)
    };
    assert_eq!(first("Set(floor: (0, 0, 0), new: (exi|"), "exit: ");
    assert_eq!(first("AddMember(layout: Layout(chu|"), "chunks: ");
    assert_eq!(first("Rep|"), "Replace(),");
    assert_eq!(first("Remove(wher|"), "where: ");
    assert_eq!(first("Remove(where: \"name = bokob|\"),"), "Bk");
    assert_eq!(first("Remove(where: \"name = takara2 and opened|\"),"), "opened_flag");
    assert_eq!(first("Remove(where: \"item_id not in (Heart, joy|)\"),"), "JoyPendant");
    assert_eq!(first("Remove(where: \"category = en|"), "Enemy");
    assert_eq!(first("Set(where: \"name = takara2\", new: (item|"), "item_id: ");
    assert_eq!(first("Set(where: \"name = takara2\", new: (opened_flag: |)),"), "Free()");
    assert_eq!(first("Set(where: \"name = takara2\", new: (item_id: Var(\"|\"))),"), "\"prize\"");
    assert_eq!(
        first("Add(chunk: \"SCLS\", entry: (dest_stage: \"Cove\", dest_room: 0, spawn_id: 2|)),"),
        "2"
    );
    assert!(first("Add(chunk: \"ACTR\", entry: bokob|),").starts_with("(name: \"Bk\""));
}

#[test]
fn schemas_and_manifests_complete() {
    let mut editor = Editor::in_room();
    let mut all = |param: &str| {
        let schema = format!(
            "Schema(format: 2, game: WindWaker, classes: [(name: \"a\", params: [({param})])])"
        );
        texts(editor.create("own.ron", &schema))
    };
    assert_eq!(all("name: \"b\", ty|"), ["type: "]);
    assert_eq!(all("refers: [(role: \"chest|\")]"), ["\"chest_flag\""]);
    assert_eq!(all("refers: [(access: [|])]"), ["Reads", "Sets", "Clears"]);
    editor.scratch.write(PATCH, "");
    assert_eq!(texts(editor.open("mod/dzx.ron").edit("[]", "[|]")), ["\"patches/chest.ron\""]);
}

#[test]
fn a_query_completes_its_variables() {
    let patch = r#"Patch(format: 2, game: WindWaker, variables: (foe: 1), steps: [Remove(where: "name = $|")])"#;
    assert_eq!(texts(Editor::in_room().create(PATCH, patch)), ["foe"]);
}
