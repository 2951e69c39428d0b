//! The library's benchmarks, in one program since each takes long to link.
//!
//! `cargo bench --bench library -- WORD` runs only those whose path holds WORD. `input/mod.rs` says
//! how to give them your own files.

mod calls;
mod collision;
mod containers;
mod diff;
mod input;
mod layouts;
mod patches;
mod searches;
mod typing;

use std::{sync::OnceLock, time::Duration};

use input::{Corpus, build};

static CORPUS: OnceLock<Corpus> = OnceLock::new();

/// The allocator that the command uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn corpus() -> &'static Corpus {
    CORPUS.get_or_init(Corpus::open)
}

fn main() {
    let divan = divan::Divan::default().sample_count(30).max_time(Duration::from_millis(300));
    divan.skip_ext_time(true).config_with_args().main();
    CORPUS.get().map(Corpus::clear);
}
