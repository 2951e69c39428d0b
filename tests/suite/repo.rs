//! The repository's own files, and the settings that make tests repeatable.

use std::{
    fs,
    path::{Path, PathBuf},
};

use proptest::test_runner::{Config, RngSeed};

/// A path from the top of the repository.
pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(name)
}

/// Whether `DZX_BLESS` asks for generated files to be written.
pub fn is_blessing() -> bool {
    std::env::var_os("DZX_BLESS").is_some()
}

/// Asserts that a generated file is up to date, or writes it when blessing.
#[track_caller]
pub fn assert_current(name: &str, contents: impl AsRef<[u8]>) {
    if is_blessing() {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), &contents).unwrap();
    }
    let is_current = fs::read(path(name)).is_ok_and(|old| old == contents.as_ref());
    assert!(is_current, "{name} is out of date; run the tests with DZX_BLESS=1");
}

/// So many cases of a property test, the same on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
