//! glTF that cannot become collision.

use dzx_core::convert;
use serde_json::{Value, json};

use super::{floor, game, square, surface_under};
use crate::{
    build::{archive::Noise, gltf::Glb},
    support::Scratch,
};

#[track_caller]
fn assert_refused(scratch: &Scratch, name: &str, cause: &str) {
    let before = scratch.files("game");
    let run = scratch.dzx(&format!("pack {name} --into game --room 0 --in-place")).fails(cause);
    assert!(run.stderr.contains(name), "{run}");
    assert!(scratch.files("game") == before);
}

fn with(pointer: &str, key: &str, value: Value) -> Vec<u8> {
    let mut glb = floor("stone", 0.0);
    glb.json.pointer_mut(pointer).unwrap()[key] = value;
    glb.file()
}

#[test]
fn each_fault_is_named_and_nothing_is_written() {
    let (scratch, whole) = (game(), floor("stone", 0.0).file());
    let only = |triangle| Glb::of(&[("Odd", "stone", &[triangle])]).file();
    let crowd = Vec::from_iter((0..33_000).flat_map(|n| square(0.0, 10.0, n as f32)));
    let cases = [
        (whole[..whole.len() - 9].to_vec(), "it is cut short"),
        (b"glTF".to_vec(), "it is cut short after 4 bytes"),
        (b"o Cube\nv 0 0 0".to_vec(), "the glTF is damaged: expected value at line 1"),
        (with("/asset", "version", json!("1.0")), "it is not glTF 2"),
        (
            with("", "extensionsRequired", json!(["KHR_draco_mesh_compression"])),
            "without compression",
        ),
        (
            with("/nodes/0", "children", json!([0])),
            "node 0 is in the scene twice, or inside itself",
        ),
        (with("/nodes/0", "mesh", json!(7)), "it uses mesh 7, but has 1"),
        (with("/nodes/0", "skin", json!(0)), "`Floor` is bent by an armature"),
        (with("/nodes/0", "scale", json!([3e38, 1, 1])), "of `Floor` is not a finite position"),
        (with("/accessors/0", "count", json!(600)), "600 elements do not fit in buffer view 0"),
        (with("/accessors/0", "count", json!(5)), "5 corners make no whole triangles"),
        (with("/accessors/0", "count", json!(u64::MAX)), "it has too many triangles"),
        (with("/accessors/0", "type", json!("VEC2")), "accessor 0 does not hold positions"),
        (with("/bufferViews/0", "byteOffset", json!(u64::MAX)), "buffer view 0 runs past the end"),
        (with("", "scenes", json!([{}])), "it has no triangles"),
        (
            with("/materials/0", "name", json!("stnoe")),
            "`stnoe` is no word or field of collision; did you mean",
        ),
        (with("/materials/0", "name", json!("exit 900")), "`exit` must be followed by"),
        (with("/nodes/0", "name", json!("Floor [wet]")), "object `Floor [wet]`: in `wet`"),
        (only([[0.0; 3], [f32::NAN; 3], [1.0; 3]]), "vertex 1 of `Odd` is not a finite position"),
        (only([[0.0; 3], [1.0; 3], [2.0; 3]]), "none of its 1 triangles has an area"),
        (Glb::of(&[("Crowd", "stone", &crowd)]).file(), "66000 triangles"),
    ];
    for (file, cause) in cases {
        scratch.write("room.glb", file);
        assert_refused(&scratch, "room.glb", cause);
    }
}

/// A glTF as JSON, whose numbers are at `uri`.
fn pointing_at(uri: &str) -> String {
    let mut json = floor("stone", 12.0).json;
    json["buffers"][0]["uri"] = uri.into();
    json.to_string()
}

#[test]
fn numbers_come_only_from_within_its_folder() {
    let (scratch, numbers) = (game(), floor("stone", 12.0).binary);
    scratch.write("outside.bin", &numbers);
    let absolute = scratch.path("outside.bin").to_string_lossy().into_owned();
    for uri in [
        "../outside.bin",
        "..\\outside.bin",
        "%2e%2e%2Foutside.bin",
        "a/../../outside.bin",
        &absolute,
        "file:outside.bin",
    ] {
        scratch.write("work/room.gltf", pointing_at(uri));
        assert_refused(&scratch, "work/room.gltf", "it points outside its folder");
    }
    scratch.write("work/room.gltf", pointing_at("data/my%20room.bin"));
    assert_refused(&scratch, "work/room.gltf", "it needs `data/my room.bin`");

    scratch.write("work/data/my room.bin", &numbers);
    scratch.write("work/room.gltf", format!("\u{FEFF}{}\r\n", pointing_at("data/my%20room.bin")));
    scratch.dzx("pack work/room.gltf --into game --room 0 --in-place").ok();
    assert_eq!(surface_under(&scratch, "game", [1.0, 2.0]).0, 12.0);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_its_folder() {
    let scratch = game();
    scratch.write("outside.bin", floor("stone", 0.0).binary);
    scratch.write("work/room.gltf", pointing_at("link.bin"));
    std::os::unix::fs::symlink(scratch.path("outside.bin"), scratch.path("work/link.bin")).unwrap();
    assert_refused(&scratch, "work/room.gltf", "that is not a file within its folder");
}

#[test]
fn numbers_may_lie_in_the_json() {
    // (0, 0, 0), (0, 0, 512) and (512, 0, 0).
    let uri =
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAABEAAAARAAAAAAAAAAA";
    let mut json = Glb::of(&[("Floor", "ice", &[[[0.0; 3]; 3]])]).json;
    json["buffers"][0]["uri"] = uri.into();
    let scratch = game();
    scratch.write("room.gltf", json.to_string());
    scratch.dzx("pack room.gltf --into game --room 0 --in-place").ok();
    assert_eq!(surface_under(&scratch, "game", [100.0, 100.0]), (0.0, "ice".into()));
}

#[test]
fn slivers_and_a_tiny_room_are_remarked_on() {
    let scratch = game();
    let sliver = [[[0.0; 3], [1.0; 3], [2.0; 3]]];
    scratch.write(
        "room.glb",
        Glb::of(&[("Plane", "", &square(-1.0, 1.0, 0.0)), ("Sliver", "", &sliver)]).file(),
    );
    let run = scratch.dzx("pack room.glb --into game --room 0 --in-place").ok();
    assert!(run.stderr.contains("left out 1 triangle of `Sliver`"), "{run}");
    assert!(run.stderr.contains("the room is 3 units across"), "{run}");
}

#[test]
fn no_damage_panics() {
    let scratch = game();
    scratch.dzx("dump game --room 0 -o room.glb").ok();
    let (whole, mut noise, mut refused) = (scratch.read("room.glb"), Noise(19), 0);
    let digits = Vec::from_iter((0..whole.len()).filter(|&at| whole[at].is_ascii_digit()));
    for _ in 0..400 {
        let mut file = whole.clone();
        file[digits[noise.below(digits.len())]] = b'0' + noise.below(10) as u8;
        if noise.below(3) == 0 {
            file[noise.below(whole.len())] = noise.below(256) as u8;
        }
        scratch.write("room.glb", file);
        let (from, to) = (scratch.path("room.glb"), scratch.path("room.dzb"));
        refused +=
            convert::plan_packed_gltf(&from, &to, Default::default(), Some(0)).err().iter().count();
    }
    assert!((40..390).contains(&refused), "{refused}");
}
