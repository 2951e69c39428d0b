//! The merge as the driver of real git, in a project.

use super::*;

const TEXT: &str = "mod/files/Cove/Room0.arc/dzr/room.dzr.ron";

/// A project in which the branches `ours` and `theirs` have each run their commands on room 0.
fn branches(ours: &[&str], theirs: &[&str]) -> Scratch {
    let scratch = example();
    scratch.dzx("init game mod").ok();
    let commit =
        || ["add -A", "commit -m edit"].map(|it| scratch.git(&format!("-C mod {it}")).ok());
    commit();
    scratch.git("-C mod tag start").ok();
    for (branch, commands) in [("theirs", theirs), ("ours", ours)] {
        scratch.git(&format!("-C mod checkout -b {branch} start")).ok();
        for (command, rest) in commands.iter().filter_map(|it| it.split_once(' ')) {
            scratch.dzx(&format!("{command} mod --stage Cove --room 0 {rest}")).ok();
        }
        commit();
    }
    scratch
}

#[test]
fn both_branches_add_a_path_and_each_actor_keeps_its_own() {
    let path =
        |x: u32| format!("add --chunk RPAT '(points: [(pos: ({x}, 0, 0)), (pos: (0, 0, 9))])'");
    let guard = |x: u32| {
        format!("add --chunk ACTR '(name: Bk, pos: ({x}, 0, 0), params: (path_index: 1))'")
    };
    let scratch = branches(&[&path(11), &guard(11)], &[&path(22), &guard(22)]);
    scratch.git("-C mod merge --no-edit theirs").ok();
    for (x, index) in [(11, 1), (22, 2)] {
        scratch.dzx(&format!("find 'name = Bk and pos.x = {x} and path = {index}' mod")).ok();
        scratch.dzx(&format!("find 'list = points and pos.x = {x} and index = {index}' mod")).ok();
    }
    scratch.dzx("build mod").ok();
}

#[test]
fn a_conflict_stops_the_merge_and_the_build_until_it_is_settled() {
    let raise = |y: u32| format!("set --where 'name = Pig' pos.y={y}");
    let scratch = branches(&[&raise(11)], &[&raise(22), "set --where 'name = takara3' pos.x=33"]);
    scratch.git("-C mod merge --no-edit theirs").exits(1);
    assert!(scratch.git("-C mod status --short").ok().stdout.starts_with("AA "));
    let text = scratch.text(TEXT);
    let [[ours, theirs]] = &disputed(&text)[..] else { panic!("{text}") };
    assert!(
        ours.len() == 1 && ours[0].contains(" 11.0,") && theirs[0].contains(" 22.0,"),
        "{text}"
    );
    scratch.dzx("build mod").fails("merge conflict");

    scratch.write(TEXT, settled(&text, 1));
    scratch.dzx("find 'name = Pig and pos.y = 22' mod").ok();
    scratch.dzx("find 'name = takara3 and pos.x = 33' mod").ok();
}
