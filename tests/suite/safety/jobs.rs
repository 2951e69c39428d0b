//! A job replaces its own untouched output, and only that.

use std::fs;

use super::*;

/// Each kind of output, with a source that makes it.
const OUTPUTS: [(&str, &str); 3] =
    [("game.iso", "mod.iso"), ("game", "mod"), ("game/res/Stage/sea/Room0.arc", "mod.arc")];

/// Makes room 0's text and the patch `p.ron` both put its actor at `x`.
fn edit(scratch: &Scratch, x: f32) {
    let text = scratch.text(TEXTS[0]);
    let old = text.split_once("pos: (").unwrap().1.split_once(',').unwrap().0;
    scratch.edit(TEXTS[0], &format!("pos: ({old}"), &format!("pos: ({x:?}"));
    scratch.write("p.ron", patch(&[(0, x)]));
}

fn commands(source: &str, output: &str) -> [String; 2] {
    let text = if source.ends_with(".arc") { TEXTS[0] } else { "text" };
    [
        format!("pack {text} --into {source} -o {output}"),
        format!("apply {source} p.ron -o {output}"),
    ]
}

#[test]
fn the_daily_loop_needs_no_option_until_someone_touches_the_output() {
    for (source, output) in OUTPUTS {
        for command in commands(source, output) {
            let scratch = dumped();
            for x in [2.0, 3.0] {
                edit(&scratch, x);
                scratch.dzx(&command).ok();
                assert_eq!(stored(&scratch, output, 0), Some(archive(&[x])), "{command}");
            }
            let file = if output == "mod" { format!("mod/{}", ROOMS[0]) } else { output.into() };
            let mut bytes = scratch.read(&file);
            let model = bytes.windows(5).rposition(|it| it == b"model").unwrap();
            bytes[model] = b'M';
            scratch.write(&file, bytes);
            edit(&scratch, 4.0);
            refused(&scratch, &command, "was changed after dzx wrote it");
        }
    }
}

#[test]
fn without_its_record_an_output_needs_force_once() {
    let scratch = dumped();
    let command = "pack text --into game -o mod";
    edit(&scratch, 2.0);
    scratch.dzx(command).ok();
    for damage in [Some("{\"files\": ["), None] {
        match damage {
            Some(cut) => scratch.write(".dzx/mod.json", cut),
            None => fs::remove_dir_all(scratch.path(".dzx")).unwrap(),
        }
        edit(&scratch, 3.0);
        refused(&scratch, command, "no record");
        scratch.dzx(&format!("{command} --force")).ok();
        edit(&scratch, 4.0);
        scratch.dzx(command).ok();
    }
}

#[test]
fn a_job_is_known_however_its_paths_are_spelt_and_after_a_move() {
    let scratch = dumped();
    let absolute = |name| scratch.path(name).display().to_string();
    edit(&scratch, 2.0);
    scratch.dzx("pack text --into game -o out/mod").ok();
    edit(&scratch, 3.0);
    scratch
        .dzx(&format!("pack ./text/ --into '{}' -o '{}/'", absolute("game"), absolute("out/mod")))
        .ok();

    edit(&scratch, 4.0);
    fs::create_dir(scratch.path("moved")).unwrap();
    for name in ["text", "game", "out"] {
        fs::rename(scratch.path(name), scratch.path(&format!("moved/{name}"))).unwrap();
    }
    scratch.dzx("pack moved/text --into moved/game -o moved/out/mod").ok();
    assert_eq!(stored(&scratch, "moved/out/mod", 0), Some(archive(&[4.0])));
}

#[cfg(unix)]
#[test]
fn a_link_is_the_job_of_what_it_leads_to() {
    let scratch = game();
    for (name, x) in [("a.ron", 2.0), ("b.ron", 3.0)] {
        scratch.write(name, patch(&[(0, x)]));
    }
    scratch.dzx("apply game a.ron -o mod").ok();
    for (target, link) in [("b.ron", "current.ron"), ("mod", "linked")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    refused(&scratch, "apply game current.ron -o mod", "another job");
    scratch.write("a.ron", patch(&[(0, 4.0)]));
    scratch.dzx("apply game a.ron -o linked").ok();
    assert_eq!(stored(&scratch, "mod", 0), Some(archive(&[4.0])));
}

#[test]
fn a_job_may_gain_patches_and_lose_steps_but_not_lose_patches() {
    let scratch = game();
    scratch.write("a.ron", patch(&[(0, 2.0)]));
    scratch.write("b.ron", patch(&[(1, 3.0)]));
    for output in ["mod", "mod.iso"] {
        scratch.dzx(&format!("apply game.iso a.ron -o {output}")).ok();
        scratch.dzx(&format!("apply game.iso a.ron b.ron -o {output}")).ok();
    }
    refused(&scratch, "apply game.iso a.ron -o mod.iso", "Room1.arc/dzr/room.dzr would be lost");
    scratch.write("b.ron", patch(&[]));
    for output in ["mod", "mod.iso"] {
        scratch.dzx(&format!("apply game.iso a.ron b.ron -o {output}")).ok();
        let rooms = [0, 1].map(|room| stored(&scratch, output, room).unwrap());
        assert_eq!(rooms, [archive(&[2.0]), archive(&[1.5])]);
    }
}

#[test]
fn other_variables_make_another_job() {
    let scratch = game();
    let steps = "In(room: Var(\"room\"), steps: [Remove(where: \"name = Bk\")])";
    scratch.write(
        "p.ron",
        format!("Patch(format: 2, game: WindWaker, variables: (room: 0), steps: [{steps}])"),
    );
    scratch.dzx("apply game.iso p.ron --var room=0 -o mod.iso").ok();
    refused(&scratch, "apply game.iso p.ron --var room=1 -o mod.iso", "(apply --var room=0)");
}

#[test]
fn a_pipe_is_never_the_same_job_twice() {
    for pipe in if cfg!(unix) { &["-", "/dev/stdin"][..] } else { &["-"] } {
        let scratch = game();
        let apply = |room| {
            let command = format!("apply game.iso {pipe} -o mod.iso");
            scratch.dzx_with_input(&command, patch(&[(room, 2.0)]).as_bytes())
        };
        apply(0).ok();
        apply(1).fails("would be lost");
    }
}

#[test]
fn an_edit_whose_text_is_gone_stays() {
    for (source, output) in &OUTPUTS[..2] {
        let (scratch, command) = (dumped(), format!("pack text --into {source} -o {output}"));
        edit(&scratch, 2.0);
        scratch.dzx(&command).ok();
        fs::remove_file(scratch.path(TEXTS[0])).unwrap();
        refused(&scratch, &command, "was packed from text that is gone");
    }
}

#[test]
fn an_output_within_its_source_is_not_edited_with_it() {
    let scratch = game();
    for x in [2.0, 3.0] {
        scratch.write("p.ron", patch(&[(0, x)]));
        scratch.dzx("apply game p.ron -o game/mod").ok();
        assert_eq!(
            Vec::from_iter(scratch.files("game/mod").into_keys()),
            [ROOMS[0], "riivolution.xml"]
        );
        assert_eq!(stored(&scratch, "game/mod", 0), Some(archive(&[x])));
    }
}
