//! Hover, hints, links, the outline and colours.

use dzx_core::ide;

use super::{Editor, PATCH, ROOM, STAGE, check_out};

const ROOM_0_COPY: &str = "mod/.dzx/read-only/Cove/Room0.arc/dzr/room.dzr.ron";

fn definition(editor: &mut Editor, words: &str) -> Vec<String> {
    let found = editor.point(words).ask(ide::definition);
    editor.places(found)
}

fn references(editor: &mut Editor, words: &str) -> Vec<String> {
    let found = editor.point(words).ask(|source, at| ide::references(source, at, false));
    editor.places(found)
}

#[test]
fn hover_explains_a_value() {
    let mut editor = Editor::in_room();
    let mut hover = |words| editor.point(words).ask(ide::hover).unwrap().markdown;
    assert!(hover("0x40|00").contains("Value: 90° (`0x4000`)"));
    let item = hover("Joy|Pendant");
    assert!(
        item.contains("Value: Joy Pendant, `31` (`0x1F`)")
            && item.contains("Bits `0x000000FF` of `params`")
    );
    assert!(hover("event_index: |1").contains("→ ChestAppears"));
    assert!(hover("\"Fk|eeth\"").starts_with("**Fkeeth**: Fire Keese"));
    assert!(hover("\"TR|ES\"").starts_with("**TRES**: Treasure chests"));
    assert!(hover("ch|unks").contains("in the order of their headers"));
}

#[test]
fn a_value_that_does_not_fit_is_not_explained_as_the_default() {
    let mut editor = Editor::in_room();
    let tooltip = editor.edit("spawn_id: 1,", "spawn_id: |771,").ask(ide::hover).unwrap().markdown;
    assert!(tooltip.contains("0 to 255") && !tooltip.contains('→') && !tooltip.contains("Value"));
    assert!(editor.ask(|source, at| ide::hints(source, at..at)).is_empty());
    assert!(editor.ask(ide::definition).is_empty());
}

#[test]
fn a_name_from_a_file_stays_text() {
    let mut editor = Editor::in_room();
    check_out(&editor.scratch, STAGE);
    editor.open(STAGE).edit("ChestAppears", "![a](b)<i>");
    let tooltip = editor.open(ROOM).point("event_index: |1").ask(ide::hover).unwrap();
    assert!(tooltip.markdown.contains(r"→ \!\[a\](b)\<i\>"), "{}", tooltip.markdown);
}

#[test]
fn hints_say_what_numbers_mean() {
    let mut editor = Editor::in_room();
    let text = editor.text();
    let hints = editor.ask(|source, _| ide::hints(source, 0..text.len()));
    let hints = hints.iter().map(|it| {
        format!("{} {}", text[..it.offset].rsplit([',', '(']).next().unwrap().trim(), it.label)
    });
    assert_eq!(
        Vec::from_iter(hints),
        [
            "spawn_id: 1 Link at (1200, 402, 300)",
            "spawn_id: 2 Link at (-300, 410, -1350)",
            "event_index: 1 ChestAppears",
            "switch_to_set: 0x10 used by ATdoor and 1 more",
            "switch_to_check: 0x10 set by Kbota_A, used by takara2",
            "appear_condition_switch: 0x10 set by Kbota_A, used by ATdoor",
        ]
    );
}

#[test]
fn a_file_that_only_the_game_has_opens_read_only_and_leads_on() {
    let mut editor = Editor::in_room();
    let spawn = format!("{ROOM_0_COPY}: (name: \"Link\", pos: (1200.0, 402");
    assert_eq!(definition(&mut editor, "spawn_id: |1"), [spawn]);
    assert!(std::fs::metadata(editor.scratch.path(ROOM_0_COPY)).unwrap().permissions().readonly());

    editor.open(ROOM_0_COPY);
    assert_eq!(references(&mut editor, "(1200.0, |402"), [format!("{ROOM}: 1")]);
    assert_eq!(
        definition(&mut editor, "path_index: |0"),
        [format!("{ROOM_0_COPY}: (index: 0, next: None, arg: 0xFF")]
    );
    assert!(editor.point("index: |0").fixes().is_empty());
}

#[test]
fn links_lead_into_an_unsaved_buffer() {
    let mut editor = Editor::in_room();
    check_out(&editor.scratch, STAGE);
    editor.open(STAGE).edit("Layout(", "// A new line.\nLayout(").edit("ChestAppears", "Renamed");
    assert_eq!(
        definition(editor.open(ROOM), "event_index: |1"),
        [format!("{STAGE}: (index: 1, name: \"Renamed\", next")]
    );
    assert_eq!(references(editor.open(STAGE), "Ren|amed"), [format!("{ROOM}: 1")]);
}

#[test]
fn a_flag_leads_to_its_setter_and_is_found_across_files() {
    let mut editor = Editor::in_room();
    editor.edit("switch_to_check: 0x10", "switch_to_check: 0x02");
    assert_eq!(definition(&mut editor, "switch_to_check: 0x|02"), [format!("{ROOM_0_COPY}: 0x02")]);
    assert_eq!(
        references(&mut editor, "switch_to_check: 0x|02"),
        [format!("{ROOM}: 0x02"), format!("{ROOM_0_COPY}: 0x02")]
    );
}

#[test]
fn the_floors_that_take_an_exit_are_its_references() {
    let found = references(&mut Editor::in_room(), "in|dex: 1");
    assert_eq!(found, ["mod/.dzx/read-only/Cove/Room1.arc/dzb/room.dzb.ron: 1"]);
}

#[test]
fn a_patch_leads_to_its_labels_and_variables() {
    let mut editor = Editor::in_room();
    editor.create(
        PATCH,
        "Patch(format: 2, game: WindWaker, variables: (prize: Heart), steps: [
        Find(where: \"name = takara2\", label: \"chest\"),
        Set(where: Label(\"chest\"), new: (item_id: Var(\"prize\"))),
    ])",
    );
    assert_eq!(definition(&mut editor, "Label(\"ch|est"), [format!("{PATCH}: \"chest\"")]);
    assert_eq!(definition(&mut editor, "Var(\"pr|ize"), [format!("{PATCH}: prize")]);
    assert!(editor.point("takara|2").ask(ide::hover).unwrap().markdown.contains("chest"));
    let steps = editor.ask(|source, _| ide::outline(source));
    assert_eq!(Vec::from_iter(steps.iter().map(|it| &it.name)), ["Find", "Set"]);
}

#[test]
fn the_outline_has_chunks_and_entries() {
    let chunks = Editor::in_room().ask(|source, _| ide::outline(source));
    assert_eq!(
        Vec::from_iter(chunks.iter().map(|it| &it.name)),
        ["FILI", "SCLS", "PLYR", "ACTR", "TRES"]
    );
    let entry = |chunk: usize, index: usize| {
        let entry = &chunks[chunk].children[index];
        format!("{}: {}", entry.name, entry.detail)
    };
    assert_eq!([entry(1, 1), entry(3, 2)], ["1: Cove room 0, spawn 2", "Fkeeth: Fire Keese"]);
}

#[test]
fn colours_have_swatches() {
    let mut editor = Editor::in_room();
    let text = editor.open("text/Cove/Stage.arc/dzs/stage.dzs.ron").text();
    let swatches = editor.ask(|source, _| ide::colors(source));
    // Eleven in each of two palettes, and five in each of two skies.
    assert_eq!(swatches.len(), 32);
    assert_eq!(
        (&text[swatches[0].span.clone()], swatches[0].rgba),
        ("(150, 150, 160)", [150, 150, 160, 255])
    );
    let mut spell = |at: usize| {
        editor.ask(|source, _| ide::spell_color(source, swatches[at].span.clone(), [1, 2, 3, 4]))
    };
    assert_eq!([spell(0).unwrap(), spell(22).unwrap()], ["(1, 2, 3)", "(1, 2, 3, 4)"]);
}
