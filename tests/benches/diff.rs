//! Comparing two rooms, at two sizes: the larger should take about ten times as long.

use divan::Bencher;
use dzx_core::{Layout, binary, diff::Diff};

use crate::build::layout as build;

const SIZES: [usize; 2] = [10_000, 100_000];
/// A prime, so that its multiples visit every place once, out of order.
const STRIDE: usize = 7919;

/// The actor with this number, so far along x from its usual place.
fn actor(number: usize, shift: f32) -> Vec<u8> {
    let name = ["Bk", "kotubo", "kusax7", "item", "Oyashi"][number % 5];
    let at = [(number % 317) as f32 * 50.0 + shift, 0.0, (number / 317) as f32 * 50.0];
    build::actor(name, number as u32 % 7, at, [0; 3])
}

fn room(count: usize, actor: impl Fn(usize) -> Vec<u8>) -> Layout {
    let actors: Vec<_> = (0..count).map(actor).collect();
    binary::read(&build::file(&[build::table("ACTR", &actors)]), &binary::Options::default())
        .unwrap()
}

fn against_usual(bencher: Bencher, count: usize, new: impl Fn(usize) -> Vec<u8>) {
    let (old, new) = (room(count, |number| actor(number, 0.0)), room(count, new));
    bencher.bench(|| Diff::between(&old, &new));
}

#[divan::bench(args = SIZES)]
fn few_changes(bencher: Bencher, count: usize) {
    against_usual(bencher, count - 1, |at| actor(at + 1, if at % 1000 == 0 { 1.0 } else { 0.0 }));
}

#[divan::bench(args = SIZES)]
fn all_moved(bencher: Bencher, count: usize) {
    against_usual(bencher, count, |at| actor(at, 1.0));
}

#[divan::bench(args = SIZES)]
fn shuffled(bencher: Bencher, count: usize) {
    against_usual(bencher, count, |at| actor(at * STRIDE % count, 0.0));
}

#[divan::bench(args = SIZES)]
fn shuffled_and_moved(bencher: Bencher, count: usize) {
    against_usual(bencher, count, |at| actor(at * STRIDE % count, 1.0));
}

#[divan::bench(args = SIZES)]
fn twins_all_moved(bencher: Bencher, count: usize) {
    let (old, new) = (room(count, |_| actor(0, 0.0)), room(count, |_| actor(0, 1.0)));
    bencher.bench(|| Diff::between(&old, &new));
}
