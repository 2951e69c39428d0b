//! The README and `docs/`: every example runs, in any shell, and every link leads somewhere.

mod reference;
mod terminal;

use std::fs;

use dzx_core::{Schemas, text};

use self::terminal::Terminal;
use crate::{
    repo,
    support::{self, Scratch},
};

/// The path and text of each page.
fn pages() -> Vec<(String, String)> {
    let names = files_below("docs")
        .into_iter()
        .filter(|name| name.ends_with(".md"))
        .chain(["README.md".into()]);
    names.map(|name| (name.clone(), fs::read_to_string(repo::path(&name)).unwrap())).collect()
}

fn files_below(folder: &str) -> Vec<String> {
    let found = walkdir::WalkDir::new(repo::path(folder)).sort_by_file_name().into_iter();
    let files = found.map(|entry| entry.unwrap().path().to_owned()).filter(|path| path.is_file());
    files
        .map(|path| path.strip_prefix(repo::path("")).unwrap().to_string_lossy().replace('\\', "/"))
        .collect()
}

/// The language and the inside of each of a page's fenced blocks.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// The commands of a page: in `console` and `sh` blocks, and the examples of the help.
fn commands(page: &str) -> impl Iterator<Item = &str> {
    blocks(page).flat_map(|(language, block)| {
        block.lines().filter_map(move |line| match language {
            "console" => line.strip_prefix("$ "),
            "sh" => Some(line),
            "text" if line.starts_with("  dzx ") => line.trim_start().split("  ").next(),
            _ => None,
        })
    })
}

/// Each page runs in its own copy of `examples/`, from top to bottom. A `console` block is commands
/// after `$ ` and their output, and a `ron` block whose first line is `// NAME.ron` is saved as that
/// file. For a `diff` block, see [`Terminal::edit`].
#[test]
fn every_command_prints_what_its_page_shows() {
    for (name, page) in pages().into_iter().filter(|page| page.1.contains("```console")) {
        let scratch = Scratch::new();
        for file in files_below("examples") {
            scratch.write(&file, fs::read(repo::path(&file)).unwrap());
        }
        let mut terminal = Terminal::new(&scratch);
        let run = |(place, part): (usize, &str)| {
            match part.split_once('\n').filter(|_| place % 2 == 1) {
                Some(("console", block)) => {
                    return format!("console\n{}", terminal.transcript(block));
                }
                Some(("diff", block)) => terminal.edit(block),
                Some(("ron", block)) => {
                    let name = block.lines().next().and_then(|line| line.strip_prefix("// "));
                    name.filter(|name| name.ends_with(".ron"))
                        .inspect(|name| scratch.write(name, block));
                }
                _ => {}
            }
            part.to_owned()
        };
        let shown = page.split("```").enumerate().map(run).collect::<Vec<_>>().join("```");
        repo::assert_current(&name, shown);
    }
}

#[cfg_attr(not(unix), ignore = "needs git")]
#[test]
fn the_tutorial_puts_a_chest_on_a_disc() {
    let scratch = Scratch::new();
    support::stand_in(&scratch, "game.iso");
    let mut terminal = Terminal::new(&scratch);
    // These two open windows, and have tests of their own.
    let opens_a_window = |line: &&str| line.starts_with("dzx edit") || line.starts_with("dzx play");
    for (language, block) in blocks(include_str!("../../../docs/tutorial.md")) {
        if language == "diff" {
            terminal.edit(block);
            continue;
        }
        for line in block.lines().filter(|line| !opens_a_window(line)) {
            let (code, output) = terminal.run(line);
            assert_eq!(code, i32::from(line.starts_with("dzx diff")), "{line}\n{output}");
        }
    }
    let search = "find 'chunk = TRES and item_id = SilverRupee'";
    scratch.dzx(&format!("{search} game.iso")).exits(1);
    scratch.dzx(&format!("{search} my-mod.iso")).ok();
    scratch.dzx("apply game.iso my-mod.ron -o friend.iso").ok();
    assert!(scratch.read("friend.iso") == scratch.read("my-mod.iso"));
}

/// Commands on files that only the reader has cannot be run. `--help` at their end is reached
/// only if all before it is understood.
#[test]
fn every_command_is_understood_and_means_the_same_in_every_shell() {
    let scratch = Scratch::new();
    for (name, page) in pages().into_iter().filter(|page| !page.0.contains("maintainers")) {
        for line in commands(&page) {
            assert_eq!(terminal::unportable(line), None, "{name}: {line}");
            let mut is_quoted = false;
            let own = line.split(' ').take_while(|word| {
                is_quoted ^= word.matches('"').count() % 2 == 1;
                is_quoted || !matches!(*word, "--" | ">" | "|")
            });
            if line.starts_with("dzx ") {
                let line = format!("{} --help", own.collect::<Vec<_>>().join(" "));
                let (code, output) = Terminal::new(&scratch).run(&line);
                assert_eq!(code, 0, "{name}: {line}\n{output}");
            }
        }
    }
}

#[test]
fn every_whole_layout_patch_and_schema_is_accepted() {
    for (name, page) in pages() {
        for (_, block) in blocks(&page).filter(|block| block.0 == "ron") {
            let start = block.lines().find(|line| !line.starts_with("//")).unwrap_or_default();
            let failure = match start.split('(').next() {
                Some("Layout") => text::pack(&name, block, Schemas::builtin()).err(),
                Some("Patch") => dzx_core::patch::Patch::read(&name, block).err(),
                Some("Schema") => Schemas::with_texts([(&*name, block)]).err(),
                _ => None,
            };
            assert_eq!(failure.map(|error| error.to_string()), None);
        }
    }
}

/// What GitHub puts after `#` for each heading.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_linked() {
    let (mut linked, mut broken) = (Vec::new(), Vec::new());
    let others = ["CHANGELOG.md", "CREDITS.md"]
        .map(|name| (name.to_owned(), fs::read_to_string(repo::path(name)).unwrap()));
    for (name, page) in pages().into_iter().chain(others) {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = repo::path(&name);
            let path = if file.is_empty() { own } else { own.with_file_name(file) };
            let has_anchor = |page: String| anchors(&page).iter().any(|it| it == anchor);
            if path.exists()
                && (anchor.is_empty() || fs::read_to_string(&path).is_ok_and(has_anchor))
            {
                linked.push(path.canonicalize().unwrap());
            } else {
                broken.push(format!("{name} links to {link}"));
            }
        }
    }
    for (name, _) in pages().into_iter().filter(|page| page.0 != "README.md") {
        if !linked.contains(&repo::path(&name).canonicalize().unwrap()) {
            broken.push(format!("nothing links to {name}"));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Cargo silently ignores an example, a benchmark or a test file that nothing declares.
#[test]
fn every_rust_file_outside_the_crates_is_declared() {
    let read = |name: &str| fs::read_to_string(repo::path(name)).unwrap_or_default();
    let manifests = read("dzx-core/Cargo.toml") + &read("dzx-cli/Cargo.toml");
    let files = ["examples", "tests/suite", "tests/benches"].into_iter().flat_map(files_below);
    for file in files.filter(|file| file.ends_with(".rs") && !manifests.contains(file.as_str())) {
        let (folder, name) =
            file.trim_end_matches("/mod.rs").trim_end_matches(".rs").rsplit_once('/').unwrap();
        let siblings = fs::read_dir(repo::path(folder))
            .unwrap()
            .filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
        assert!(
            siblings.into_iter().any(|code| code.contains(&format!("mod {name};"))),
            "nothing declares {file}"
        );
    }
}
