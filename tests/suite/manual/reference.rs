//! The pages of `docs/reference/` that are made from the program. Those of the games are made in
//! `explain.rs`.

use std::{collections::BTreeMap, fmt::Write, fs};

use dzx_core::{Game, Schemas, check};

use crate::{repo, support::Scratch};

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
    let old = fs::read_to_string(repo::path("docs/reference/commands.md")).unwrap();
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
        "docs/reference/commands.md",
        page.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>(),
    );
}

#[test]
fn the_page_of_codes_has_every_rule() {
    let mut rows = BTreeMap::new();
    for game in Game::ALL {
        for rule in check::rules(Schemas::builtin(), game).unwrap() {
            let row = rows
                .entry(rule.code.clone())
                .or_insert((rule.fault.clone(), [const { String::new() }; Game::ALL.len()]));
            row.1[game as usize] = format!("{:?}", rule.severity).to_lowercase();
        }
    }
    let mut page = "# Check codes\n\n<!-- Generated from the schemas. -->\n\n\
        What [`dzx check`](../checks.md) finds. `dzx explain CODE` gives the effect and the cure.\n\n\
        | Code | Fault | WW | TP | SS | OoT |\n|---|---|---|---|---|---|\n"
        .to_owned();
    for (code, (fault, games)) in rows {
        writeln!(page, "| `{code}` | {fault} | {} |", games.join(" | ")).unwrap();
    }
    repo::assert_current("docs/reference/check-codes.md", page);
}

/// Each heading, and the files of `dzx-core/src` whose types its tables are read into.
const TABLES: [(&str, &[&str]); 12] = [
    ("rules.ron", &["analysis/check/rule", "analysis/check/select", "analysis/check/catalog"]),
    ("flags.ron and fixed-flags.ron", &["analysis/flags/rules"]),
    ("references.ron", &["analysis/references"]),
    ("adding.ron", &["edit/patch/autofill"]),
    ("collision.ron", &["formats/collision/table"]),
    ("map.ron", &["render/map/table"]),
    ("Ocarina of Time's own", &["analysis/ocarina/tables"]),
    ("files.ron, built in only", &["formats/names"]),
    ("archives.ron, built in only", &["container/conventions"]),
    ("new.ron, built in only", &["edit/mods/scaffold/recipe"]),
    ("loading.ron, built in only", &["analysis/check/loading"]),
    ("particles.ron, built in only", &["analysis/check/particles"]),
];

#[test]
fn the_page_of_schema_keys_has_what_the_types_say() {
    let mut page = "# Schema keys\n\n<!-- Generated from the types that read them. -->\n\n\
        All that [a schema](schemas.md) may say. Its top is a `Schema`.\n\n## Schemas\n"
        .to_owned();
    page += &keys("schemas/definition.rs");
    page += "\n## Tables\n\nThese lie in `GAME/tables/`. Each built-in one is an example.\n";
    for (heading, files) in TABLES {
        writeln!(page, "\n### {heading}").unwrap();
        page.extend(files.iter().map(|file| keys(&format!("dzx-core/src/{file}.rs"))));
    }
    repo::assert_current("docs/reference/schema-keys.md", page);
}

/// A table for each type of a Rust file that is read from RON. It relies on rustfmt's layout.
fn keys(file: &str) -> String {
    let code = fs::read_to_string(repo::path(file)).unwrap();
    let starts = code.match_indices("\n#[derive(").map(|(start, _)| start);
    let mut tables = String::new();
    for start in starts {
        let mut lines = code[start + 1..].lines();
        if !lines.next().unwrap().contains("Deserialize") {
            continue;
        }
        let head = lines.find(|line| !line.starts_with('#')).unwrap();
        let Some(name) = head.strip_suffix(" {").and_then(|it| it.rsplit(' ').next()) else {
            continue;
        };
        let about = doc(code[..start].rsplit("\n\n").next().unwrap());
        writeln!(tables, "{}", format!("\n**{name}**. {about}").trim_end()).unwrap();
        tables += "\n| Key | Says |\n|---|---|\n";
        let mut item = String::new();
        for line in lines.take_while(|line| *line != "}") {
            writeln!(item, "{line}").unwrap();
            let is_outermost = !line.starts_with("     ") && !line.starts_with("    ///");
            if is_outermost && line.ends_with([',', '}']) {
                tables.extend(row(&std::mem::take(&mut item)));
            }
        }
    }
    assert!(!tables.is_empty(), "{file} reads nothing");
    tables
}

/// The row of a field or a variant, given with its comment and attributes.
fn row(item: &str) -> Option<String> {
    let lines = item.lines().map(str::trim).filter(|line| !line.starts_with(['/', '#']));
    let words = lines.flat_map(str::split_whitespace).filter(|word| !word.starts_with("pub"));
    let mut key = words.collect::<Vec<_>>().join(" ").trim_end_matches(',').replace(", }", " }");
    if let Some((_, rest)) = item.split_once("rename = \"") {
        key.replace_range(..key.find(':').unwrap_or(key.len()), rest.split('"').next()?);
    }
    let key = key.replace(" { ", "(").replace(" }", ")").replace("r#", "");
    (!item.contains("serde(skip)")).then(|| format!("| `{key}` | {} |\n", doc(item)))
}

fn doc(code: &str) -> String {
    let lines = code.lines().filter_map(|line| line.trim_start().strip_prefix("/// "));
    lines.collect::<Vec<_>>().join(" ").replace("[`", "`").replace("`]", "`").replace("Self::", "")
}
