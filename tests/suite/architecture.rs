//! The shape of dzx-core that `docs/maintainers/architecture.md` describes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use crate::repo;

/// The folders of dzx-core, each of which imports only from those before it.
const LAYERS: &str =
    "util diagnostic model syntax container formats files project analysis edit ide render";

/// The folder of dzx-core that a name at its root belongs to.
fn layer(name: &str) -> usize {
    let module = match name {
        "Game" | "Kind" => return 0,
        "Error" => "diagnostic",
        "Value" | "Schemas" | "Layout" => "model",
        "MemberKind" => "formats",
        "Project" => "project",
        "Session" | "session" => "edit",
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

/// The code of each module without its comments, by a path such as `edit/patch`.
fn modules() -> BTreeMap<PathBuf, String> {
    let (root, mut modules) = (repo::path("dzx-core/src"), BTreeMap::new());
    let mut pending = vec![root.clone()];
    while let Some(file) = pending.pop() {
        if let Ok(listing) = fs::read_dir(&file) {
            pending.extend(listing.map(|entry| entry.unwrap().path()));
        } else if file.extension().is_some_and(|it| it == "rs") && !file.ends_with("lib.rs") {
            let mut name = file.strip_prefix(&root).unwrap().with_extension("");
            if name.ends_with("mod") {
                name.pop();
            }
            let text = fs::read_to_string(&file).unwrap();
            let code = text.lines().filter(|it| !it.trim().starts_with("//"));
            modules.insert(name, code.collect());
        }
    }
    modules
}

#[test]
fn imports_follow_the_flow() {
    assert_eq!(
        names_after("crate::", "use crate::{a::{b, c}, d}; crate::e::f(g)"),
        ["a", "d", "e"]
    );
    let mut wrong = Vec::new();
    for (name, code) in modules() {
        let own = layer(name.iter().next().unwrap().to_str().unwrap());
        let later = names_after("crate::", &code).into_iter().filter(|it| layer(it) > own);
        wrong.extend(later.map(|other| format!("{} imports {other}", name.display())));
    }
    assert_eq!(wrong, [""; 0]);
}

/// The modules that are on a circle of imports, or import one that is.
fn in_circles<T: Ord + Copy>(mut imports: BTreeMap<T, BTreeSet<T>>) -> Vec<T> {
    loop {
        let left: BTreeSet<_> = imports.keys().copied().collect();
        imports.retain(|_, others| !others.is_disjoint(&left));
        if imports.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

#[test]
fn the_files_of_a_folder_import_each_other_in_no_circle() {
    assert_eq!(in_circles([(1, [2].into()), (2, [1].into()), (3, [4].into())].into()), [1, 2]);
    let modules = modules();
    let imports = modules.iter().map(|(name, code)| {
        let used = names_after("super::", code);
        let parent = name.parent().and_then(|it| modules.get(it)).map_or("", |it| it);
        let is_used = |sibling: &&PathBuf| {
            let stem = sibling.file_name().unwrap().to_str().unwrap();
            // Its items may be reached through what the parent exports.
            let exported = names_after(&format!("use {stem}::"), parent);
            used.iter().any(|it| *it == stem || exported.contains(it))
        };
        let siblings = modules.keys().filter(|it| it.parent() == name.parent() && *it != name);
        (name, siblings.filter(is_used).collect())
    });
    assert_eq!(in_circles(imports.collect()), Vec::<&PathBuf>::new());
}

#[test]
fn the_librarys_messages_name_no_option_of_the_command() {
    let help = fs::read_to_string(repo::path("docs/reference/commands.md")).unwrap();
    let words = help.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    let options: BTreeSet<_> = words.filter(|it| it.starts_with("--") && it.len() > 4).collect();
    assert!(options.contains("--force"));
    // A map's page offers a command to copy.
    for (name, code) in modules().into_iter().filter(|it| !it.0.ends_with("page/command")) {
        let named = options.iter().find(|option| code.contains(**option));
        assert_eq!(named, None, "{}", name.display());
    }
}
