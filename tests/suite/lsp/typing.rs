//! Random edits: no text stops a question, and reading only what changed equals reading it all.

use dzx_core::{Schemas, ide, text};
use proptest::{
    prelude::RngExt,
    test_runner::{RngAlgorithm, TestRng},
};

use super::{Editor, PATCH, ROOM, applied, members::EVENTS};

const PIECES: [&str; 24] = [
    "",
    "",
    "(",
    ")",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "//",
    "/*",
    "*/",
    "\n",
    "\r\n",
    " ",
    "x",
    "7",
    "あ",
    "😀",
    "(name: \"Bk\"),",
    "(),",
    "]), (magic: \"ACT0\", entries: [",
    "r#\"",
    "\\",
];

fn ask_everything(editor: &mut Editor) {
    editor.problems();
    if editor.workspace.source(&editor.path).is_none() {
        return;
    }
    let text = editor.text();
    editor
        .fixes()
        .iter()
        .flat_map(|fix| fix.edits.iter().flatten())
        .for_each(|it| drop(applied(it)));
    editor.ask(|source, at| {
        let spans =
            [ide::complete(source, at).map(|it| it.span), ide::hover(source, at).map(|it| it.span)];
        assert!(spans.into_iter().flatten().all(|span| text.get(span).is_some()));
        ide::definition(source, at);
        ide::hints(source, 0..text.len());
        ide::outline(source);
        ide::colors(source);
        ide::format(source, "  ").iter().for_each(|it| drop(applied(it)));
    });
}

/// Calls `check` after each of a few edits of the open file, then starts again from its first text.
fn mutate(editor: &mut Editor, rounds: usize, check: impl Fn(&mut Editor)) {
    let (mut random, sound) = (TestRng::from_seed(RngAlgorithm::ChaCha, &[21; 32]), editor.text());
    for _ in 0..rounds {
        let mut text = sound.clone();
        editor.workspace.set_text(&editor.path, sound.as_str().into());
        for _ in 0..random.random_range(1..3) {
            let start = text.floor_char_boundary(random.random_range(0..text.len()));
            let len = [0, 0, 1, 3, 20, 150][random.random_range(0..6)];
            let piece = PIECES[random.random_range(0..PIECES.len())];
            text.replace_range(start..text.floor_char_boundary(start + len), piece);
            editor.cursor = start + piece.len();
            editor.workspace.set_text(&editor.path, text.as_str().into());
            check(editor);
        }
    }
}

#[test]
fn no_text_stops_a_question() {
    let mut editor = Editor::in_room();
    mutate(&mut editor, 100, ask_everything);
    editor.create(PATCH, "Patch(format: 2, game: WindWaker, variables: (a: 1), steps: [
    In(stage: \"Cove\", room: 1, steps: [
        Set(where: \"name in ('takara2', Bk) and pos.y > 3\", new: (item_id: Var(\"a\"), pos: (y: By(1)))),
        Add(chunk: \"RPAT\", entry: (points: [(pos: (0, 0, 0))]), label: \"p\"),
    ]),\n])");
    mutate(&mut editor, 100, ask_everything);
    editor.create("own.ron", "Schema(format: 2, game: WindWaker, enums: [(name: \"e\", values: [(1, \"A\", \"\")])],
    classes: [(name: \"c\", params: [(name: \"a\", mask: 1, values: \"e\", refers: [(role: \"switch\")])])])");
    mutate(&mut editor, 50, ask_everything);
}

#[test]
fn an_edit_is_read_as_the_whole_text_would_be() {
    let mut editor = Editor::in_room();
    editor.create("alone.ron", &editor.scratch.text(ROOM));
    mutate(&mut editor, 600, |editor| {
        let (text, path) = (editor.text(), editor.scratch.path("fresh.dzr.ron"));
        let is_sound = text::read("", &text, Schemas::builtin()).is_ok();
        let problems = editor.workspace.diagnostics(&editor.path);
        let is_mistake = |it: &ide::Problem| {
            it.code.is_none() && it.severity == dzx_core::diagnostic::Severity::Error
        };
        assert_eq!(!problems.iter().any(is_mistake), is_sound, "{text}");
        if is_sound {
            let mut fresh = ide::Workspace::new(Schemas::builtin());
            fresh.set_text(&path, text.as_str().into());
            let outline = |source: &ide::Source, _| format!("{:?}", ide::outline(source));
            assert_eq!(editor.ask(outline), outline(&fresh.source(&path).unwrap(), 0), "{text}");
        }
    });
}

/// The findings of entries that have not changed are carried over, and must follow them.
#[test]
fn edited_files_have_the_findings_of_fresh_ones() {
    for (name, spoiled) in [
        (ROOM, ("(3900.0, 0.0, 300.0)", "(99999.0, 0.0, 300.0)")),
        (EVENTS, ("\"UNITRANS\"", "\"UNTRANS\"")),
    ] {
        let mut editor = Editor::in_room();
        editor.scratch.write(EVENTS, editor.scratch.dzx("dump game --member events").ok().stdout);
        editor.workspace.file_changed(&editor.scratch.path(EVENTS));
        let before = editor.open(name).problems().len();
        assert!(editor.edit(spoiled.0, spoiled.1).problems().len() > before, "{name}");
        let (start, added) = match name {
            ROOM => (
                "(name: \"Link\"",
                "(name: \"Link\", pos: (3900, 0, 300), params: (spawn_id: 7, room: 1)),",
            ),
            _ => ("(event: ", "(event: \"New\", ends: [], actors: []),"),
        };
        let edits = [(start, &*format!("{added}\n{start}")), (spoiled.1, spoiled.0), (added, "")];
        for (old, new) in edits {
            editor.edit(old, new);
            let own = editor.workspace.diagnostics(&editor.path);
            let mut fresh = ide::Workspace::new(Schemas::builtin());
            fresh.set_text(&editor.path, editor.text().into());
            assert_eq!(own, fresh.diagnostics(&editor.path), "{name}: {new}");
        }
    }
}
