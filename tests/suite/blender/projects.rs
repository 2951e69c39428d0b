//! A project that holds `room.dzb.glb`.

use super::{floor, game, surface_under};
use crate::{build::gltf::Glb, support::Scratch};

const GLB: &str = "mod/files/Cove/Room0.arc/dzb/room.dzb.glb";

fn project() -> Scratch {
    let scratch = game();
    scratch.write("mod/dzx.ron", "Mod(format: 2, name: \"m\", game: WindWaker)");
    scratch.write("mod/.dzx/game.txt", scratch.path("game").to_string_lossy().as_bytes());
    scratch
}

#[test]
fn it_stands_for_the_collision_in_every_command() {
    let scratch = project();
    scratch.write(GLB, floor("wood exit 1", 30.0).file());
    assert_eq!(surface_under(&scratch, "mod", [100.0, 100.0]), (30.0, "wood exit 1".into()));
    assert_eq!(surface_under(&scratch, "game", [100.0, 100.0]).0, 0.0);
}

#[test]
fn a_fresh_dump_is_the_games_own_collision() {
    let scratch = project();
    scratch.dzx(&format!("dump mod --room 0 -o {GLB}")).ok();
    let text =
        |source| scratch.dzx(&format!("dump {source} --room 0 --member room.dzb")).ok().stdout;
    assert_eq!(text("mod"), text("game"));
}

#[test]
fn no_command_edits_it_or_puts_text_beside_it() {
    let scratch = project();
    scratch.write(GLB, floor("stone", 30.0).file());
    let before = scratch.files("mod");
    scratch.write("other.glb", floor("sand", 30.0).file());
    scratch
        .dzx("pack other.glb --into mod --room 0 --in-place")
        .fails("it is built from room.dzb.glb");
    assert!(scratch.files("mod") == before);

    scratch.write("mod/files/Cove/Room0.arc/dzb/room.dzb.ron", "");
    scratch.dzx("list mod").fails("room.dzb.glb are one file of the game");
}

#[test]
fn an_exit_that_no_material_names_any_more_can_be_removed() {
    let scratch = project();
    scratch.dzx(&format!("dump mod --room 0 -o {GLB}")).ok();
    let remove = "remove mod --room 0 --where 'chunk = SCLS and index = 0'";
    scratch.dzx(remove).fails("points at it");
    let mut glb = Glb::parse(&scratch.read(GLB));
    glb.json["materials"][1]["name"] = "sand".into();
    scratch.write(GLB, glb.file());
    scratch.dzx(remove).ok();
    assert_eq!(surface_under(&scratch, "mod", [1100.0, 100.0]), (0.0, "sand".into()));
}

#[test]
fn packing_into_a_project_writes_text() {
    let scratch = project();
    scratch.write("room.glb", floor("sand", 30.0).file());
    scratch.dzx("pack room.glb --into mod --room 0 --in-place").ok();
    assert!(scratch.text("mod/files/Cove/Room0.arc/dzb/room.dzb.ron").contains("Sand"));
}

#[test]
fn a_mistake_in_it_is_reported() {
    let scratch = project();
    scratch.write(GLB, floor("stnoe", 0.0).file());
    scratch
        .dzx("list mod --include collision")
        .fails("it cannot be built from room.dzb.glb: a material's name");
    scratch.dzx("check mod").fails("a surface: in `stnoe`, `stnoe` is no word");
}

#[test]
fn one_that_is_not_named_after_collision_is_not_made_a_member() {
    let scratch = project();
    scratch.write(&GLB.replace(".dzb.", "."), floor("stone", 0.0).file());
    scratch.dzx("build mod").fails("room.glb: no game reads glTF");
}

#[test]
fn checkout_keeps_it_unless_it_is_forced() {
    let scratch = project();
    scratch.write(GLB, floor("wood", 30.0).file());
    let checkout = "checkout -C mod --room 0 --member collision";
    assert!(scratch.dzx(checkout).ok().stdout.contains("room.dzb.glb is in the project already"));
    assert_eq!(surface_under(&scratch, "mod", [100.0, 100.0]).0, 30.0);
    scratch.dzx(&format!("{checkout} --force")).ok();
    assert_eq!(surface_under(&scratch, "mod", [100.0, 100.0]).0, 0.0);
}
