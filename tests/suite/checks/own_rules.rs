//! A modder's own `tables/rules.ron`.

use std::fs;

use dzx_core::{Game, Schemas, check};

use super::game::as_text;
use crate::{repo, support::Run};

fn check_with(rule: &str) -> Run {
    let scratch =
        as_text(Game::WindWaker, r#"room0 ACTR (name: "Bk", pos: (0, 900.5, 0)), (name: "Nope")"#);
    let rules = "// Mine\n".to_owned()
        + &format!(
            r#"(format: 1, rules: [(severity: Error, fault: "F.", effect: "E.", cure: "C.", {rule})])"#
        );
    scratch.write("own/wind-waker/tables/rules.ron", rules);
    scratch.dzx("check game --schemas own --json")
}

fn codes(run: &Run) -> Vec<String> {
    run.json()
        .iter()
        .map(|it| format!("{} {}", it["severity"].as_str().unwrap(), it["code"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_rule_is_added() {
    let run = check_with(
        r#"code: "too-high", checks: [Range(of: (classes: ["d_a_bk"]), field: "pos.y", allowed: [(0, 900)])]"#,
    );
    assert_eq!(codes(&run.exits(1)), ["error too-high", "warning unknown-actor"]);
}

#[test]
fn a_rule_with_a_known_code_takes_its_place() {
    assert_eq!(
        codes(&check_with(r#"code: "unknown-actor", checks: [KnownActors]"#)),
        ["error unknown-actor"]
    );
}

#[test]
fn a_misspelt_name_is_refused() {
    let range = |of: &str, field: &str| {
        check_with(&format!(
            r#"code: "x", checks: [Range(of: ({of}), field: "{field}", allowed: [])]"#
        ))
    };
    range(r#"chunks: ["ACTS"]"#, "set_id")
        .fails("there is no chunk `ACTS`")
        .fails("tables/rules.ron:2:");
    range(r#"classes: ["d_a_bkk"]"#, "set_id").fails("did you mean `d_a_bk`?");
    range(r#"classes: ["d_a_bk"]"#, "opened_flag").fails("there is no field `opened_flag`");
    check_with(r#"code: "x", checks: [Resolves(roles: ["paths"])]"#)
        .fails("there is no role `paths`");
    check_with(r#"code: "x", checks: [Ocarina(RoomSizes)]"#).fails("only Ocarina of Time has it");
    check_with(r#"code: "Too High""#).fails("a code has lower-case letters");
    check_with(r#"code: "x", checks: [Rnage]"#).fails("Rnage");
}

#[test]
fn the_built_in_rules_pass_the_same_scrutiny() {
    for game in Game::ALL {
        let path = format!("schemas/{}/tables/rules.ron", game.slug());
        let Ok(text) = fs::read_to_string(repo::path(&path)) else { continue };
        let schemas = Schemas::with_texts([(&*path, &*text)]).unwrap();
        let rules = check::rules(schemas, game).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        assert_eq!(rules.len(), text.matches("code: \"").count(), "{game} repeats a code");
        assert!(rules.iter().all(|rule| !rule.source.is_empty()), "{game}");
    }
}

#[test]
fn one_number_in_two_roles_is_resolved_in_each() {
    let scratch = as_text(Game::WindWaker, r#"room0 ACTR (name: "Mine", params: 0x0909)"#);
    let class = r#"Schema(format: 1, game: WindWaker, classes: [(name: "mine", actors: [(name: "Mine")], params: [
        (name: "near", mask: 0xFF, refers: [(role: "path")]),
        (name: "far", mask: 0xFF00, refers: [(role: "stage_path")]),
    ])])"#;
    scratch.write("own/mine.ron", class);
    let found = scratch.dzx("check game --schemas own --json").json();
    assert_eq!(found.iter().map(|it| &it["field"]).collect::<Vec<_>>(), ["near", "far"]);
}

#[test]
fn a_rule_of_format_1_keeps_the_names_of_its_day() {
    let scratch =
        as_text(Game::WindWaker, r#"stage TGDR (name: "door10", params: (front_switch: 9))"#);
    let check = r#"Range(of: (classes: ["d_a_door10"]), field: "switch_1", allowed: [(0, 8)])"#;
    let rule = format!(
        r#"(code: "x", severity: Error, fault: "", effect: "", cure: "", checks: [{check}])"#
    );
    scratch.write("own/wind-waker/tables/rules.ron", format!("(format: 1, rules: [{rule}])"));
    assert_eq!(codes(&scratch.dzx("check game --schemas own --json")), ["error x"]);
}
