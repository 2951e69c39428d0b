//! A patch with one step for every tenth actor, on rooms of two sizes. Ten times the size should
//! take about ten times as long.

use dzx_core::{binary, patch::Patch};

use crate::build::layout::{actor, file, table};

const SIZES: [usize; 2] = [10_000, 100_000];

fn run(bencher: divan::Bencher, size: usize, x: fn(usize) -> usize, step: fn(usize) -> String) {
    let grass = |index| actor("kusax1", 0, [x(index) as f32, 0.0, 0.0], [0; 3]);
    let bytes = file(&[table("ACTR", &(0..size).map(grass).collect::<Vec<_>>())]);
    let room = binary::read(&bytes, &binary::Options::default()).unwrap();
    let steps: Vec<_> = (0..size).step_by(10).map(step).collect();
    let text = format!("Patch(format: 1, game: WindWaker, steps: [{}])", steps.join(",\n"));
    bencher
        .with_inputs(|| room.clone())
        .bench_refs(|room| Patch::read("bench.ron", &text).unwrap().apply_to(room).unwrap());
}

#[divan::bench(args = SIZES)]
fn distinct_actors(bencher: divan::Bencher, size: usize) {
    run(
        bencher,
        size,
        |index| index,
        |x| match x / 10 % 3 {
            0 => format!(r#"Remove(where: (name: "kusax1", pos: ({x}, 0, 0)))"#),
            1 => format!(r#"Set(where: (name: "kusax1", pos: ({x}, 0, 0)), new: (pos: (y: 1)))"#),
            _ => format!(r#"Add(chunk: "ACTR", entry: (name: "Bk", pos: ({x}, 0, 0)))"#),
        },
    );
}

#[divan::bench(args = SIZES)]
fn identical_twins(bencher: divan::Bencher, size: usize) {
    run(
        bencher,
        size,
        |_| 0,
        |x| {
            format!(
                r#"Set(where: (name: "kusax1", pos: (0, 0, 0)), nth: {}, new: (pos: (y: {})))"#,
                x / 2,
                x + 1
            )
        },
    );
}

#[divan::bench(args = SIZES)]
fn queries(bencher: divan::Bencher, size: usize) {
    let step = |x| format!(r#"Set(where: "name = kusax1 and pos.x = {x}", new: (pos: (y: 1)))"#);
    run(bencher, size, |index| index, step);
}
