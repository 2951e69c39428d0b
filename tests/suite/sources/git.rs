//! The set-up of `docs/git.md`, with real git.

use super::*;
use crate::support::{DZX, Run};

const GUIDE: &str = include_str!("../../../docs/git.md");

fn block(language: &str) -> &'static str {
    GUIDE.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn git_diff_shows_an_edit_as_lines() {
    let two = |x| rarc(&[("dzs/room0.dzs", &file(&[])), ("dzs/stage.dzs", &room(&[x]))]);
    let files = |x| {
        [
            ("sea/Room2.arc", yaz0(&room_archive(&[x]))),
            ("room.dzr", room(&[x])),
            ("D_MN05/STG_00.arc", two(x)),
        ]
    };
    let scratch = Scratch::with(&[(".gitattributes", block("gitattributes").as_bytes())]);
    let path = std::env::var_os("PATH").unwrap();
    let folders = std::path::Path::new(DZX)
        .parent()
        .map(Into::into)
        .into_iter()
        .chain(std::env::split_paths(&path));
    let path = std::env::join_paths(folders).unwrap();
    let git = |arguments: &[&str]| {
        let mut command = scratch.command("git");
        command
            .env("PATH", &path)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", scratch.path("none"));
        // A hook that runs the tests has these set for the project's own repository.
        command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        Run::of(format!("git {arguments:?}"), command.args(arguments), b"").ok().stdout
    };
    git(&["init"]);
    let (key, value) =
        block("sh").trim().strip_prefix("git config ").unwrap().split_once(' ').unwrap();
    git(&["config", key, value.trim_matches('"')]);
    files(1.5).iter().for_each(|(name, bytes)| scratch.write(name, bytes));
    git(&["add", "."]);
    files(2.5).iter().for_each(|(name, bytes)| scratch.write(name, bytes));

    let diff = git(&["diff"]);
    let changed: Vec<_> =
        diff.lines().filter(|line| line.starts_with("- ") || line.starts_with("+ ")).collect();
    assert_eq!(changed.len(), 6, "{diff}");
    assert!(
        changed.chunks(2).all(|pair| pair[0].contains("(1.5, ") && pair[1].contains("(2.5, ")),
        "{diff}"
    );
}

#[test]
fn the_workflow_fails_when_text_and_files_disagree() {
    let command = block("yaml").lines().last().unwrap().split_once("run: dzx ").unwrap().1;
    let scratch = with_game();
    scratch.dzx("dump game.iso --room 44 -o stages").ok();
    scratch.edit(&text_of(ROOM_44).replace("text/", "stages/"), "44.5", "46.5");
    scratch.dzx("pack stages --into game.iso -o mod").ok();
    scratch.dzx(command).ok();
    scratch.edit(&text_of(ROOM_44).replace("text/", "stages/"), "46.5", "45.5");
    scratch.dzx(command).exits(1);
    scratch.dzx("pack stages --into game.iso -o mod").ok();
    scratch.dzx(command).ok();
}
