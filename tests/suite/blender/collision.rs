//! Collision to glTF and back.

use dzx_core::{Game, Kind, Project, binary, collision::Collision};
use serde_json::json;

use super::{floor, game, square, surface_under};
use crate::{
    build::{
        archive::read_rarc,
        collision::{Surface, dzb, slab},
        gltf::Glb,
    },
    support::Scratch,
};

const PACK: &str = "pack room.glb --into game/Cove/Room0.arc --in-place";

fn dumped(scratch: &Scratch) -> Glb {
    scratch.dzx("dump game/Cove/Room0.arc --member room.dzb -o room.glb").ok();
    Glb::parse(&scratch.read("room.glb"))
}

/// What Blender does to names: each may get a number, and before 5.0 is cut after 63 bytes.
fn renamed(mut glb: Glb, longest: usize) -> Glb {
    for list in ["nodes", "materials"] {
        for item in glb.json[list].as_array_mut().unwrap() {
            let name = item["name"].as_str().unwrap();
            item["name"] = format!("{}.001", &name[..name.len().min(longest - 4)]).into();
            item.as_object_mut().unwrap().remove("extras");
        }
    }
    glb
}

#[test]
fn groups_become_objects_and_surfaces_coloured_materials() {
    let glb = dumped(&game());
    assert_eq!(glb.names("materials").len(), 3);
    assert_eq!(glb.names("materials")[..2], ["moving_camera 255", "exit 0 moving_camera 255"]);
    assert!(glb.names("materials")[2].starts_with("water"));
    assert_eq!(glb.list("nodes").len(), 5);
    assert_eq!(glb.json["scenes"][0]["nodes"], json!([0]));
    let colour = |at: usize| &glb.list("materials")[at]["pbrMetallicRoughness"]["baseColorFactor"];
    assert!(colour(0) != colour(1) && colour(2)[3].as_f64() < Some(1.0));
}

#[test]
fn what_was_not_edited_changes_no_byte() {
    let scratch = game();
    let before = scratch.files("game");
    let mut glb = renamed(dumped(&scratch), 255);
    glb.json["nodes"][0]["children"].as_array_mut().unwrap().reverse();
    scratch.write("room.glb", glb.file());
    scratch.dzx(PACK).ok();
    assert!(scratch.files("game") == before);
}

#[test]
fn a_long_name_that_was_cut_off_is_known_again_or_refused() {
    let many = Surface {
        stage_camera: Some(10),
        room_camera: Some(11),
        lighting: Some(12),
        restart_spawn: Some(13),
        path: Some(14),
        ..Surface::default()
    };
    let file = dzb(0, &slab([0.0; 2], [500.0; 2], 0.0, many));
    let scratch = Scratch::with(&[("room.dzb", &file)]);
    scratch.dzx("dump room.dzb -o room.glb").ok();
    scratch.write("room.glb", renamed(Glb::parse(&scratch.read("room.glb")), 63).file());
    scratch.dzx("pack room.glb --into room.dzb --in-place").ok();
    assert!(scratch.read("room.dzb") == file);
    scratch
        .dzx("pack room.glb -o other.dzb")
        .fails("has lost its end, as long names do before Blender 5.0");
}

#[test]
fn renaming_a_material_changes_only_surfaces() {
    let scratch = game();
    let member = |scratch: &Scratch| {
        let members = read_rarc(&scratch.read("game/Cove/Room0.arc"));
        members.into_iter().find(|it| it.0.ends_with("room.dzb")).unwrap().1
    };
    let (before, mut glb) = (member(&scratch), dumped(&scratch));
    glb.json["materials"][0]["name"] = "Grass, exit 1".into();
    scratch.write("room.glb", glb.file());
    scratch.dzx(PACK).ok();
    assert_eq!(surface_under(&scratch, "game", [100.0, 100.0]), (0.0, "grass exit 1".into()));
    let vertices = 0x34..0x34 + 12 * usize::from(before[3]);
    assert_eq!(member(&scratch)[vertices.clone()], before[vertices]);
}

#[test]
fn an_edit_does_not_change_which_of_two_floors_at_one_height_is_found() {
    let (whole, part) = (square(0.0, 1000.0, 0.0), square(0.0, 400.0, 0.0));
    let [exit, floor] = [("Door", "stone exit 1", &part[..]), ("Floor", "stone", &whole[..])];
    for name in ["room.dzb", "room.kcl"] {
        let scratch = Scratch::with(&[("room.glb", &Glb::of(&[exit, floor]).file())]);
        scratch.dzx(&format!("pack room.glb -o R00_00/{name} --game twilight-princess")).ok();
        let step = ("A step", "wood", &square(500.0, 600.0, 20.0)[..]);
        scratch.write("room.glb", Glb::of(&[step, floor, exit]).file());
        let run =
            scratch.dzx("pack room.glb --into R00_00 --game twilight-princess --in-place").ok();
        assert!(run.stdout.contains(": 2 added, 0 changed, 0 removed"), "{}", run.stdout);

        let files = scratch.files("R00_00");
        let read = |name: &str, kind| {
            let (game, kind) = (Some(Game::TwilightPrincess), Some(kind));
            let options = binary::Options { game, kind, ..Default::default() };
            files.get(name).map(|bytes| binary::read(bytes, &options).unwrap())
        };
        let layout = read("room.dzb", Kind::Collision).or(read("room.kcl", Kind::Kcl)).unwrap();
        let collision = Collision::new(&layout, read("room.plc", Kind::Plc).as_ref()).unwrap();
        let order = Vec::from_iter(collision.triangles().map(|it| (it.exit(), it.corners()[0][1])));
        assert_eq!(order, [[(Some(1), 0.0); 2], [(None, 0.0); 2], [(None, 20.0); 2]].concat());
    }
}

#[test]
fn a_mesh_from_scratch_gets_its_transforms_its_words_and_its_room() {
    let scratch = game();
    let unit = square(0.0, 1.0, 0.0);
    let mut glb = Glb::of(&[
        ("Plane", "stone exit 1.002", &unit),
        ("Pool", "water", &unit),
        ("Mirrored", "Material", &unit),
    ]);
    let nodes = glb.json["nodes"].as_array_mut().unwrap();
    nodes[0]["scale"] = json!([1000, 1, 1000]);
    nodes[0]["rotation"] = json!([0, 1, 0, 0]);
    nodes[1]["matrix"] = json!([100, 0, 0, 0, 0, 1, 0, 0, 0, 0, 100, 0, -300, 40, -300, 1]);
    nodes[2]["scale"] = json!([-500, 1, 500]);
    nodes.push(json!({ "name": "Empty", "translation": [0, 70, 0], "children": [0] }));
    nodes.push(json!({ "name": "Light" }));
    glb.json["scenes"][0]["nodes"] = json!([4, 1, 2, 3]);
    scratch.write("room.glb", glb.file());
    scratch.dzx("pack room.glb --into game --room 1 --in-place").ok();

    let project = Project::open(scratch.path("game/Cove/Room1.arc")).unwrap();
    let file = project.of_kinds([dzx_core::MemberKind::Collision]).single().unwrap();
    let collision = Collision::new(&file.layout, None).unwrap();
    let under =
        |x, z| collision.floor_under([x, 500.0, z]).map(|(y, it)| (y, it.exit(), it.room()));
    assert_eq!(under(-250.0, -260.0), Some((70.0, Some(1), Some(1))));
    assert_eq!(under(-100.0, 200.0), Some((0.0, None, Some(1))));
    assert_eq!(under(100.0, 200.0), None);
    assert_eq!(
        collision.triangles().filter(|it| !it.is_solid() && it.centroid()[1] == 40.0).count(),
        2
    );
}

#[test]
fn strips_shape_keys_and_sparse_accessors_are_read() {
    let corners = [
        [[0.0; 3], [0.0, 0.0, 400.0], [400.0, 0.0, 0.0]],
        [[400.0, 0.0, 400.0], [0.0, 80.0, 0.0], [0.0; 3]],
    ];
    let mut glb = Glb::of(&[("Strip", "stone", &corners)]);
    glb.json["accessors"][0]["count"] = 4.into();
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": 0, "componentType": 5121 },
        "values": { "bufferView": 0, "byteOffset": 48 },
    });
    let key = json!({ "componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse });
    glb.json["accessors"].as_array_mut().unwrap().push(key);
    glb.json["meshes"][0]["weights"] = json!([0.5]);
    glb.json["meshes"][0]["primitives"][0]["mode"] = 5.into();
    glb.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 1 }]);
    let scratch = game();
    scratch.write("room.glb", glb.file());
    scratch.dzx(PACK).ok();
    assert_eq!(surface_under(&scratch, "game", [100.0, 100.0]).0, 20.0);
    assert_eq!(surface_under(&scratch, "game", [300.0, 300.0]).0, 0.0);
}

#[test]
fn both_sides_of_a_fence_keep_vertices_of_their_own() {
    let [front, _] = slab([0.0; 2], [100.0; 2], 0.0, Surface::default());
    let back = ([front.0[0], front.0[2], front.0[1]], front.1);
    let scratch = Scratch::with(&[("room.dzb", &dzb(0, &[front, back]))]);
    scratch.dzx("dump room.dzb -o room.glb").ok();
    assert_eq!(Glb::parse(&scratch.read("room.glb")).json["accessors"][0]["count"], 6);
}

#[test]
fn a_kcl_and_its_plc_go_both_ways() {
    let scratch = Scratch::with(&[("floor.glb", &floor("stone", 0.0).file())]);
    scratch.dzx("pack floor.glb -o R03_00/room.kcl --game twilight-princess --room 3").ok();
    let before = scratch.files("R03_00");
    assert_eq!(Vec::from_iter(before.keys()), ["room.kcl", "room.plc"]);
    scratch.dzx("dump R03_00 -o room.glb --game twilight-princess").ok();
    let pack = "pack room.glb --into R03_00 --game twilight-princess --in-place";
    scratch.dzx(pack).ok();
    assert!(scratch.files("R03_00") == before);

    scratch.write("room.glb", floor("wood", 25.0).file());
    scratch.dzx(pack).ok();
    scratch.dzx("dump R03_00 -o again.glb --game twilight-princess").ok();
    let glb = Glb::parse(&scratch.read("again.glb"));
    assert!(glb.names("materials")[0].starts_with("wood"));
    assert_eq!(glb.triangles(&glb.primitives(glb.node("collision"))[0])[0][0][1], 25.0);
    scratch.dzx("dump R03_00/room.kcl -o lone.glb").fails("its surfaces are in room.plc");
}

#[test]
fn the_backdrop_shows_collision_and_is_never_packed() {
    let scratch = game();
    scratch.dzx("map game --room 0 -o room.glb").ok();
    let backdrop = Glb::parse(&scratch.read("room.glb"));
    assert_eq!(backdrop.primitives(backdrop.node("collision")).len(), 3);
    scratch.dzx(PACK).fails("all its triangles are under `backdrop`");

    let mut glb = Glb::of(&[
        ("Floor", "stone", &square(0.0, 900.0, 5.0)),
        ("backdrop.001", "no words", &square(0.0, 900.0, 50.0)),
    ]);
    glb.json["scenes"][0]["nodes"] = json!([1, 0]);
    scratch.write("room.glb", glb.file());
    scratch.dzx(PACK).ok();
    assert_eq!(surface_under(&scratch, "game", [100.0, 100.0]), (5.0, "stone".into()));
}

#[test]
fn packing_over_a_newer_edit_is_refused() {
    let scratch = game();
    dumped(&scratch);
    scratch.write("other/new.glb", floor("sand", 9.0).file());
    scratch.dzx("pack other/new.glb --into game/Cove/Room0.arc --in-place").ok();
    scratch.dzx(PACK).fails("newer edits");
    scratch.dzx("dump game/Cove/Room0.arc -o other/new.glb").fails("no record of writing it");
}

#[test]
fn a_dump_needs_one_collision() {
    let scratch = game();
    scratch.dzx("dump game -o room.glb").fails("it holds 2 collision files");
    scratch.dzx("dump game --member room.dzr -o room.glb").fails("it holds no DZB or KCL");
    scratch.dzx("dump game --room 0 -o room.gltf").fails("end the name in .glb");
}
