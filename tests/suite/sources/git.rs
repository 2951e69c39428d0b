//! The set-up of `docs/git.md`, with real git.

use super::*;

const GUIDE: &str = include_str!("../../../docs/git.md");

/// What follows this start of a line.
fn line_after(start: &str) -> &'static str {
    GUIDE.lines().find_map(|line| line.strip_prefix(start)).unwrap()
}

#[cfg_attr(not(unix), ignore = "needs git")]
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
    let attributes = GUIDE.split("```").find_map(|block| block.strip_prefix("gitattributes\n"));
    let scratch = Scratch::with(&[(".gitattributes", attributes.unwrap().as_bytes())]);
    scratch.git("init").ok();
    scratch.git(&format!("config diff{}", line_after("git config diff")).replace('"', "'")).ok();
    files(1.5).iter().for_each(|(name, bytes)| scratch.write(name, bytes));
    scratch.git("add .").ok();
    files(2.5).iter().for_each(|(name, bytes)| scratch.write(name, bytes));

    let diff = scratch.git("diff").ok().stdout;
    let changed: Vec<_> =
        diff.lines().filter(|line| line.starts_with("- ") || line.starts_with("+ ")).collect();
    assert_eq!(changed.len(), 6, "{diff}");
    assert!(
        changed.chunks(2).all(|pair| pair[0].contains("(1.5, ") && pair[1].contains("(2.5, ")),
        "{diff}"
    );
}

#[test]
fn the_line_for_ci_fails_when_text_and_files_disagree() {
    let command = &format!("verify{}", line_after("dzx verify"));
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
