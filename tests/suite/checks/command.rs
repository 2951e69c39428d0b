//! What `dzx check` prints, and its exit code.

use dzx_core::Game::WindWaker;

use super::game::{OTHER_ROOM, ROOM, as_archives, as_text, path_of, room_archive, texts};
use crate::{
    build::{
        collision::Surface,
        layout::{exit, table},
    },
    support::Scratch,
};

const FAULTS: &str = r#"
    room1 SCLS (dest_stage: "Isle", spawn_id: 3);
    room0 ACTR (name: "item", params: (item_pickup_flag: 6)); room1 ACT1 (name: "item", params: (item_pickup_flag: 6))"#;

#[test]
fn text() {
    insta::assert_snapshot!(as_text(WindWaker, FAULTS).dzx("check game"));
}

#[test]
fn json_narrowed_to_a_room() {
    insta::assert_snapshot!(
        as_text(WindWaker, FAULTS).dzx("check game --json -q --stage Isle --room 1")
    );
}

#[test]
fn allow_and_deny_set_the_exit_code() {
    let scratch = as_text(WindWaker, FAULTS);
    let count = |arguments: &str, code| {
        scratch.dzx(&format!("check game --json {arguments}")).exits(code).json().len()
    };
    assert_eq!(count("--allow Missing-Spawn", 0), 2);
    assert_eq!(count("--allow missing-spawn --deny warnings", 1), 2);
    assert_eq!(count("--allow missing-spawn,shared-item-flag --deny warnings", 0), 0);
    assert_eq!(count("--allow warnings", 1), 1);
    assert_eq!(count("--allow warnings,missing-spawn --deny shared-item-flag", 1), 2);
    scratch.dzx("check game --allow missing-spwan").fails("did you mean `missing-spawn`?");
    scratch.dzx("check game --allow warnings --deny warnings").fails("both allowed and denied");
    scratch.dzx("check game --stage Isel").fails("did you mean Isle?");
}

#[test]
fn github_annotations_escape_names() {
    let scratch = as_archives(&[(
        ROOM,
        room_archive(0, &[table("SCLS", &[exit("%0A\n::x", 0, 0)])], Surface::exit(0)),
    )]);
    scratch.write(
        "a,b%.ron",
        &texts(WindWaker, r#"room0 ACTR (name: "Nope")"#)[&path_of(WindWaker, "room0").0],
    );
    let runs = ["game", "a,b%.ron"]
        .map(|source| scratch.dzx(&format!("check {source} --format github -q")).to_string());
    insta::assert_snapshot!(runs.concat());
}

#[test]
fn part_of_a_game_is_neither_blamed_nor_called_fine() {
    let exits = table("SCLS", &[exit("Isle", 7, 0), exit("sea", 0, 0), exit("M_NewD3", 0, 0)]);
    let scratch = as_archives(&[(ROOM, room_archive(0, &[exits], Surface::exit(0)))]);
    insta::assert_snapshot!(scratch.dzx(&format!("check game/{ROOM}")).ok());
}

#[test]
fn an_exit_without_collision_is_said_to_be_unchecked() {
    let run = as_text(WindWaker, r#"room0 SCLS (dest_stage: "Isle")"#).dzx("check game").ok();
    assert!(run.stderr.contains("what depends on collision"), "{run}");
    assert!(run.stdout.contains("not everything could be checked"), "{run}");
}

#[test]
fn a_damaged_room_is_not_a_missing_one() {
    let scratch = as_archives(&[(
        ROOM,
        room_archive(0, &[table("SCLS", &[exit("Isle", 1, 0)])], Surface::exit(0)),
    )]);
    scratch.write(&format!("game/{OTHER_ROOM}"), b"RARC, cut short");
    let run = scratch.dzx("check game").fails("Room1.arc");
    assert_eq!(
        run.stdout,
        "0 errors and 0 warnings in 2 layouts and 1 event list; not everything could be read\n"
    );
}

#[test]
fn a_field_whose_meaning_is_inferred_gives_a_warning() {
    let scratch = as_text(WindWaker, r#"room0 ACTR (name: "Mine", params: (switch: 0xF0))"#);
    let field = r#"(name: "switch", mask: 0xFF, refers: [(role: "switch", inferred: true)])"#;
    let class = format!(r#"(name: "mine", actors: [(name: "Mine")], params: [{field}])"#);
    scratch.write(
        "own/wind-waker/mine.ron",
        format!("Schema(format: 2, game: WindWaker, classes: [{class}])"),
    );
    let found = scratch.dzx("check game --json --schemas own").ok().json();
    assert_eq!(
        (&found[0]["code"], &found[0]["severity"]),
        (&"invalid-switch".into(), &"warning".into())
    );
}

#[test]
fn two_copies_of_a_game_do_not_meet() {
    let scratch = Scratch::new();
    for (path, text) in texts(WindWaker, r#"room0 TRES (name: "takara")"#) {
        ["usa", "pal"].iter().for_each(|copy| scratch.write(&format!("both/{copy}/{path}"), &text));
    }
    assert_eq!(scratch.dzx("check both --json").ok().stdout, "");
}

#[test]
fn text_as_an_editor_saves_it_has_the_same_lines() {
    let scratch = Scratch::new();
    let text = &texts(WindWaker, r#"room0 ACTR (name: "Nope")"#)[&path_of(WindWaker, "room0").0];
    scratch.write("room.ron", format!("\u{FEFF}{}", text.replace('\n', "\r\n")));
    let line = 1 + text.lines().position(|line| line.contains("Nope")).unwrap();
    assert_eq!(scratch.dzx("check room.ron --json").ok().json()[0]["line"], line);
}

#[test]
fn two_copies_of_a_stage_share_no_flags() {
    let scratch = crate::support::Scratch::new();
    for archive in ["Stage.arc", "Room0.arc", "Room1.arc"] {
        let bytes =
            std::fs::read(crate::repo::path(&format!("examples/game/Cove/{archive}"))).unwrap();
        ["a", "b"]
            .iter()
            .for_each(|it| scratch.write(&format!("f/Cove-{it}/Cove/{archive}"), &bytes));
    }
    assert!(scratch.dzx("check f").ok().stdout.starts_with("0 errors and 0 warnings in 6"));
}
