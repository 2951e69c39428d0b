//! What the language server does for one keystroke in a room of a mod project.

use std::{fs, path::PathBuf};

use divan::Bencher;
use dzx_core::{
    Project, Schemas,
    ide::{self, Workspace},
    text,
};
use tempfile::TempDir;

/// A project whose one text, that of the game's fullest room, is open and has been checked.
struct Typist {
    _folder: TempDir,
    workspace: Workspace,
    path: PathBuf,
    text: String,
    /// The start of an actor's line.
    cursor: usize,
}

impl Typist {
    fn new() -> Self {
        let (folder, game) = (TempDir::new().unwrap(), crate::corpus().path("wind-waker"));
        let rooms = Project::open(&game).unwrap().load().documents;
        let room = rooms.iter().max_by_key(|it| it.layout.entries().count()).unwrap();
        let path = folder.path().join(format!("files/{}.ron", room.location.tree_path()));
        let text = text::write(&room.layout, &Default::default());
        for (path, text) in [
            (folder.path().join("dzx.ron"), r#"Mod(format: 2, name: "a", game: WindWaker)"#),
            (folder.path().join(".dzx/game.txt"), game.to_str().unwrap()),
            (path.clone(), &text),
        ] {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let (workspace, cursor) =
            (Workspace::new(Schemas::builtin()), text.rfind("(name: ").unwrap());
        let mut typist = Self { _folder: folder, workspace, path, text, cursor };
        typist.put("");
        assert_eq!(typist.workspace.diagnostics(&typist.path), []);
        typist
    }

    fn put(&mut self, typed: &str) {
        let (before, after) = self.text.split_at(self.cursor);
        self.workspace.set_text(&self.path, [before, typed, after].concat().into());
    }
}

#[divan::bench]
fn diagnostics(bencher: Bencher) {
    let mut typist = Typist::new();
    let mut texts =
        ["(name: \"Bk\", po\n", "(name: \"Bk\", pos: (1, 2, 3)),\n"].into_iter().cycle();
    bencher.bench_local(|| {
        typist.put(texts.next().unwrap());
        typist.workspace.diagnostics(&typist.path)
    });
}

#[divan::bench]
fn completion(bencher: Bencher) {
    let mut typist = Typist::new();
    typist.put("bokob\n");
    bencher.bench_local(|| {
        let source = typist.workspace.source(&typist.path).unwrap();
        ide::complete(&source, typist.cursor + "bokob".len()).unwrap()
    });
}
