//! The README and `docs/`: every example runs, and every link leads somewhere.

use std::{fmt::Write, fs, path::Path};

use dzx_core::{Schemas, text};

use crate::{repo, support::Scratch};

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

/// The insides of a page's fenced blocks in this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Each page runs in its own copy of `examples/`, from top to bottom. A `console` block is commands
/// after `$ ` and their output; a `ron` block whose first line is `// NAME.ron` is saved as that file.
#[cfg(unix)]
#[test]
fn every_command_prints_what_its_page_shows() {
    for (name, page) in
        pages().into_iter().filter(|page| blocks(&page.1, "console").next().is_some())
    {
        let scratch = Scratch::new();
        for file in files_below("examples") {
            scratch.write(&file, fs::read(repo::path(&file)).unwrap());
        }
        let run =
            |(place, part): (usize, &str)| match part.split_once('\n').filter(|_| place % 2 == 1) {
                Some(("console", block)) => format!("console\n{}", transcript(&scratch, block)),
                Some(("ron", block)) => {
                    let name = block.lines().next().and_then(|line| line.strip_prefix("// "));
                    name.filter(|name| name.ends_with(".ron"))
                        .inspect(|name| scratch.write(name, block));
                    part.to_owned()
                }
                _ => part.to_owned(),
            };
        repo::assert_current(
            &name,
            page.split("```").enumerate().map(run).collect::<Vec<_>>().join("```"),
        );
    }
}

#[cfg(unix)]
fn transcript(scratch: &Scratch, block: &str) -> String {
    let (mut transcript, mut lines) = (String::new(), block.lines());
    while let Some(first) = lines.find_map(|line| line.strip_prefix("$ ")) {
        let mut command = first.to_owned();
        while command.ends_with('\\') {
            write!(command, "\n{}", lines.next().unwrap()).unwrap();
        }
        let folder = Path::new(crate::support::DZX).parent().unwrap().display();
        let script = format!("PATH='{folder}':$PATH; exec 2>&1; {command}");
        let output = scratch.command("sh").args(["-c", &script]).output().unwrap();
        write!(transcript, "$ {command}\n{}", String::from_utf8(output.stdout).unwrap()).unwrap();
    }
    transcript
}

#[test]
fn every_whole_layout_and_schema_is_accepted() {
    for (name, page) in pages() {
        for block in blocks(&page, "ron") {
            let start = block.lines().find(|line| !line.starts_with("//")).unwrap_or_default();
            if start.starts_with("Layout(") {
                text::pack(&name, block, Schemas::builtin())
                    .unwrap_or_else(|error| panic!("{error}"));
            } else if start.starts_with("Schema(") {
                Schemas::with_texts([(&*name, block)]).unwrap_or_else(|error| panic!("{error}"));
            }
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_every_page_is_linked() {
    let mut linked = Vec::new();
    for (name, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains(':')) {
            let path = repo::path(&name).with_file_name(target).canonicalize();
            linked.push(path.unwrap_or_else(|_| panic!("{name} links to {target}")));
        }
    }
    for (name, _) in pages().into_iter().filter(|page| page.0 != "README.md") {
        assert!(
            linked.contains(&repo::path(&name).canonicalize().unwrap()),
            "nothing links to {name}"
        );
    }
}

#[test]
fn the_page_of_commands_is_their_help() {
    let scratch = Scratch::new();
    let help = |command: &str| {
        scratch.dzx(&format!("{command} --help")).ok().stdout.replace("dzx.exe", "dzx")
    };
    let overview = help("");
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let old = fs::read_to_string(repo::path("docs/commands.md")).unwrap();
    let marker = "<!-- The rest is generated from the help. -->\n";
    let mut page = format!(
        "{}{marker}\n## dzx\n\n```text\n{overview}```\n",
        old.split(marker).next().unwrap()
    );
    for name in names.filter(|name| *name != "help") {
        let help = help(name);
        let (own, global) = help.split_once("Global options:").unwrap();
        let examples = global.find("Examples:").map_or("", |start| &global[start..]);
        write!(page, "\n## {name}\n\n```text\n{}\n```\n", format!("{own}{examples}").trim_end())
            .unwrap();
    }
    repo::assert_current(
        "docs/commands.md",
        page.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>(),
    );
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
