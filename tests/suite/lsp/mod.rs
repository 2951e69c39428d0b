//! `dzx lsp`, and the library's answers that it passes on.

mod completion;
mod diagnostics;
mod fixes;
mod formatting;
mod members;
mod navigation;
mod protocol;
mod typing;

use std::path::PathBuf;

use dzx_core::{
    Schemas,
    ide::{self, FileEdit, FileSpan, Source, Workspace},
};

use crate::support::{Scratch, example};

const ROOM: &str = "mod/files/Cove/Room1.arc/dzr/room.dzr.ron";
const STAGE: &str = "mod/files/Cove/Stage.arc/dzs/stage.dzs.ron";
const PATCH: &str = "mod/patches/chest.ron";

/// A mod of the example game, which holds the text of room 1.
fn project() -> Scratch {
    let scratch = example();
    scratch.write("mod/dzx.ron", r#"Mod(format: 2, name: "Test", game: WindWaker, patches: [])"#);
    scratch.write("mod/.dzx/game.txt", scratch.path("game").to_str().unwrap());
    check_out(&scratch, ROOM);
    scratch
}

fn check_out(scratch: &Scratch, name: &str) {
    scratch.write(name, scratch.read(&name.replace("mod/files", "text")));
}

/// An editor that calls the library, with a cursor in one of its files.
struct Editor {
    scratch: Scratch,
    workspace: Workspace,
    path: PathBuf,
    cursor: usize,
}

impl Editor {
    fn new(scratch: Scratch) -> Self {
        Self { scratch, workspace: Workspace::new(Schemas::builtin()), path: "".into(), cursor: 0 }
    }

    /// With room 1 of the [`project`] open.
    fn in_room() -> Self {
        let mut editor = Self::new(project());
        editor.open(ROOM);
        editor
    }

    /// Opens a file as it is on disk, or goes back to it.
    fn open(&mut self, name: &str) -> &mut Self {
        self.path = self.scratch.path(name);
        if self.workspace.text(&self.path).is_none() {
            self.workspace.set_text(&self.path, self.scratch.text(name).into());
        }
        self
    }

    /// Opens a file that is not saved. `|` marks the cursor.
    fn create(&mut self, name: &str, text: &str) -> &mut Self {
        (self.path, self.cursor) = (self.scratch.path(name), text.find('|').unwrap_or(0));
        self.workspace.set_text(&self.path, text.replace('|', "").into());
        self
    }

    fn text(&self) -> String {
        self.workspace.text(&self.path).unwrap().to_string()
    }

    /// Replaces the first `old`. `|` marks the cursor.
    #[track_caller]
    fn edit(&mut self, old: &str, new: &str) -> &mut Self {
        let text = self.text();
        let start = text.find(old).unwrap_or_else(|| panic!("no {old:?} in\n{text}"));
        self.cursor = start + new.find('|').unwrap_or(0);
        self.workspace.set_text(&self.path, text.replacen(old, &new.replace('|', ""), 1).into());
        self
    }

    /// Puts the cursor at the `|` of these words.
    #[track_caller]
    fn point(&mut self, words: &str) -> &mut Self {
        self.edit(&words.replace('|', ""), words)
    }

    fn ask<T>(&mut self, question: impl FnOnce(&Source, usize) -> T) -> T {
        question(&self.workspace.source(&self.path).unwrap(), self.cursor)
    }

    /// Each as `text at fault: message`.
    fn problems(&mut self) -> Vec<String> {
        let (problems, text) = (self.workspace.all_diagnostics(&self.path), self.text());
        problems.iter().map(|it| format!("{}: {}", &text[it.span.clone()], it.message)).collect()
    }

    fn fixes(&mut self) -> Vec<ide::Fix> {
        let problems = self.workspace.diagnostics(&self.path);
        self.ask(|source, at| ide::fixes(source, at..at, &problems))
    }

    /// Makes the edits of the fix with this title, in buffers that it opens as needed.
    #[track_caller]
    fn fix(&mut self, title: &str) {
        let fixes = self.fixes();
        let fix = fixes.iter().find(|it| it.title == title);
        let titles = Vec::from_iter(fixes.iter().map(|it| &it.title));
        for edit in fix.unwrap_or_else(|| panic!("only {titles:?}")).edits.as_ref().unwrap() {
            self.workspace.set_text(&edit.old.path, applied(edit).into());
        }
    }

    /// Each as `path from the scratch folder: text there`, of which a long one is cut.
    fn places(&self, places: Vec<FileSpan>) -> Vec<String> {
        let show = |it: FileSpan| {
            let name =
                dzx_core::files::slashed(it.path.strip_prefix(self.scratch.path("")).unwrap());
            format!("{name}: {:.32}", &it.text[it.span])
        };
        places.into_iter().map(show).collect()
    }
}

fn applied(edit: &FileEdit) -> String {
    let mut text = edit.old.text.to_string();
    text.replace_range(edit.old.span.clone(), &edit.new);
    text
}
