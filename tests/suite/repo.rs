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

/// The folders of dzx-core, each of which imports only from those before it.
const LAYERS: &str =
    "util diagnostic model syntax container formats files project analysis edit render";

/// The folder of dzx-core that a name at its root belongs to.
fn layer(name: &str) -> usize {
    let module = match name {
        "Game" | "Kind" => return 0,
        "Error" => "diagnostic",
        "Value" | "Schemas" | "Layout" => "model",
        other => other,
    };
    let place = LAYERS.split_whitespace().position(|known| known == module);
    place.unwrap_or_else(|| panic!("give `{name}` its place in LAYERS"))
}

/// The first name of each path that follows `root` in some code, as in `root{a::b, c::{d, e}}`.
fn names_after<'a>(root: &str, code: &'a str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(root).skip(1) {
        let (mut depth, mut is_first) = (0, true);
        for piece in rest.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let (name, mark) = piece.split_at(piece.floor_char_boundary(piece.len() - 1));
            names.extend((!name.is_empty() && std::mem::take(&mut is_first)).then_some(name));
            depth += i32::from(mark == "{") - i32::from(mark == "}");
            is_first |= depth == 1 && mark == ",";
            if depth <= 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn imports_follow_the_flow() {
    assert_eq!(
        names_after("crate::", "use crate::{a::{b, c}, d}; crate::e::f(g)"),
        ["a", "d", "e"]
    );
    let (root, mut wrong) = (path("dzx-core/src"), Vec::new());
    let mut pending = vec![root.clone()];
    while let Some(file) = pending.pop() {
        if let Ok(listing) = fs::read_dir(&file) {
            pending.extend(listing.map(|entry| entry.unwrap().path()));
        } else if file.extension().is_some_and(|it| it == "rs") && !file.ends_with("lib.rs") {
            let name = file.strip_prefix(&root).unwrap().with_extension("");
            let own = layer(name.iter().next().unwrap().to_str().unwrap());
            let text = fs::read_to_string(&file).unwrap();
            let code: String = text.lines().filter(|it| !it.trim().starts_with("//")).collect();
            let later = names_after("crate::", &code).into_iter().filter(|it| layer(it) > own);
            wrong.extend(later.map(|other| format!("{} imports {other}", name.display())));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

/// So many cases of a property test, the same on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
