//! The table of codes in `docs/checks.md` is made from the rules.

use std::{collections::BTreeMap, fs};

use dzx_core::{Game, Schemas, check};

use crate::repo;

const PAGE: &str = "docs/checks.md";
const HEADING: &str = "| Code | Fault | WW | TP | SS | OoT |\n|---|---|---|---|---|---|\n";

#[test]
fn every_code_is_listed() {
    let mut rows = BTreeMap::new();
    for game in Game::ALL {
        for rule in check::rules(Schemas::builtin(), game).unwrap() {
            let row = rows
                .entry(rule.code.clone())
                .or_insert((rule.fault.clone(), [const { String::new() }; Game::ALL.len()]));
            row.1[game as usize] = format!("{:?}", rule.severity).to_lowercase();
        }
    }
    let table: String = rows
        .iter()
        .map(|(code, (fault, games))| format!("| `{code}` | {fault} | {} |\n", games.join(" | ")))
        .collect();
    let page = fs::read_to_string(repo::path(PAGE)).unwrap();
    let (before, rest) = page.split_once(HEADING).unwrap();
    let after: String =
        rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    repo::assert_current(PAGE, [before, HEADING, &table, &after].concat());
}
