//! DZBs on one thread, with their bytes in memory.

use std::hint::black_box;

use divan::{Bencher, counter::BytesCount};
use dzx_core::{Game, Kind, Layout, MemberKind, Project, binary};

/// Times reading each file, doing `edit` to it and writing it.
fn each(bencher: Bencher, edit: impl Fn(&mut Layout) + Sync) {
    let project = Project::open(crate::corpus().path("collision")).unwrap();
    let files = project.of_kinds([MemberKind::Collision]).scan(|found| Ok(found.bytes().to_vec()));
    let files: Vec<_> = files.into_iter().map(Result::unwrap).collect();
    let (game, kind) = (Some(Game::WindWaker), Some(Kind::Collision));
    let options = binary::Options { game, kind, ..Default::default() };
    bencher.counter(BytesCount::new(files.iter().map(Vec::len).sum::<usize>())).bench(|| {
        for file in &files {
            let mut layout = binary::read(file, &options).unwrap();
            edit(&mut layout);
            black_box(binary::write(&layout).unwrap());
        }
    });
}

#[divan::bench]
fn load_and_save(bencher: Bencher) {
    each(bencher, |_| {});
}

#[divan::bench]
fn rebuild(bencher: Bencher) {
    each(bencher, |layout| drop(layout.remove_chunk(layout.position("TREE", None).unwrap())));
}
