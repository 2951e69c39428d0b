//! `dzx map -o room.glb`

use serde_json::{Value, json};

use super::{backdrop_of, drawn, image, room_with};
use crate::{
    build::{
        archive::{Noise, rarc, yaz0},
        gltf::{Corners, Glb},
        layout::{self, Be},
        model::{FAN, MODULATE, Model, QUADS, STRIP, bti},
    },
    repo::assert_current,
    support::{Scratch, example},
};

fn part(glb: &Glb) -> &Value {
    &glb.primitives(glb.node("model.bdl"))[0]
}

/// Twice the area of a level triangle, which is negative if it faces down.
fn upward_area([a, b, c]: &Corners) -> f32 {
    (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
}

/// The tests with Blender and with a browser draw it. Only its texture times its vertices is green.
#[test]
fn the_lawn_is_current() {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let lawn = Model {
        positions: corners.map(|[x, z]| [1000.0 * x, 0.0, 1000.0 * z]).into(),
        colours: vec![[0, 255, 255, 255]; 4],
        texture: Some(bti(4, [4, 4], &[0xFF, 0xE0].repeat(16), &[])),
        ..Model::default()
    };
    assert_current("tests/fixtures/lawn.bmd", lawn.file());
}

#[test]
fn every_primitive_keeps_its_front() {
    let areas = |primitive, cull| {
        let glb = drawn(Model { primitives: vec![primitive], cull, ..Model::default() });
        Vec::from_iter(glb.triangles(part(&glb)).iter().map(upward_area))
    };
    let primitives = [
        (STRIP, vec![0, 1, 2, 3]),
        (FAN, vec![0, 1, 3, 2]),
        (QUADS, vec![0, 1, 3, 2]),
        (0x90, vec![0, 1, 2, 2, 1, 3]),
    ];
    for primitive in primitives {
        assert_eq!(areas(primitive.clone(), 2), [10_000.0; 2]);
        assert_eq!(areas(primitive, 1), [-10_000.0; 2]);
    }
}

#[test]
fn a_shape_follows_its_joint_and_that_joints_parent() {
    let joints = [(0x4000, [0.0, 50.0, 0.0]), (0, [1000.0, 0.0, 0.0])];
    let glb = drawn(Model { joints, ..Model::default() });
    let corners = glb.triangles(part(&glb))[0].map(|corner| corner.map(f32::round));
    assert_eq!(corners, [[100.0, 50.0, -1000.0], [0.0, 50.0, -1100.0], [0.0, 50.0, -1000.0]]);
}

#[test]
fn a_material_keeps_its_colours_coordinates_and_settings() {
    let colours = vec![[255, 128, 0, 51]; 4];
    let glb = drawn(Model { colours, cull: 0, least_alpha: 128, ..Model::default() });
    let (attributes, material) = (&part(&glb)["attributes"], glb.material(part(&glb)));
    // 128 in sRGB is 0.216 in linear light.
    assert_eq!(glb.read::<4>(&attributes["COLOR_0"])[0], [65535.0, 14146.0, 0.0, 13107.0]);
    assert_eq!(glb.read::<2>(&attributes["TEXCOORD_0"])[..2], [[0.5, 1.0], [0.25, 1.0]]);
    assert_eq!([&material["name"], &material["alphaMode"]], ["ground", "MASK"]);
    assert_eq!([&material["alphaCutoff"], &material["doubleSided"]], [&json!(0.5), &json!(true)]);
    assert_eq!(glb.json["samplers"], json!([{ "wrapS": 10497, "wrapT": 33648 }]));
}

#[test]
fn a_black_vertex_of_the_wind_waker_is_in_shade_and_not_black() {
    let stages = vec![[[2, 14, 10, 15], MODULATE[1]], [[15, 8, 0, 15], [7, 7, 7, 0]]];
    let glb = drawn(Model { colours: vec![[0, 0, 0, 255]; 4], stages, ..Model::default() });
    let [red, ..] = glb.read::<4>(&part(&glb)["attributes"]["COLOR_0"])[0];
    assert!((10_000.0..20_000.0).contains(&red), "{red}");
}

#[test]
fn what_the_combiner_does_to_a_texture_is_baked_into_it() {
    let inverted = [[12, 15, 8, 15], [7, 7, 7, 6]];
    let texture = Some(bti(1, [8, 4], &[55; 32], &[]));
    let glb = drawn(Model { stages: vec![inverted], texture, ..Model::default() });
    assert_eq!(image(&glb).1[0], [200, 200, 200, 255]);
}

#[test]
fn the_stages_archive_places_a_model_and_lends_it_textures() {
    let placement = Be::new().f32s(&[-2000.0, 3000.0]).u16(0x4000).bytes(&[0, 0]).0;
    let stage = layout::file(&[layout::stage_settings(0), layout::table("MULT", &[placement])]);
    let moss = bti(1, [8, 4], &[77; 32], &[]);
    let room = yaz0(&room_with(&Model { texture: None, ..Model::default() }.file()));
    let scratch = Scratch::with(&[("Cove/Room0.arc", &room)]);
    let alone = scratch.dzx("map Cove/Room0.arc -o room.glb").ok();
    assert!(alone.stderr.contains("the model may be out of place"), "{alone}");

    scratch.write("Cove/Stage.arc", rarc(&[("dzs/stage.dzs", &stage), ("texc/MOSS.bti", &moss)]));
    for source in ["Cove/Room0.arc", "Cove --room 0"] {
        assert_eq!(
            scratch
                .dzx(&format!("map {source} -o room.glb --force"))
                .ok()
                .stderr
                .matches("warning")
                .count(),
            0
        );
        let glb = Glb::parse(&scratch.read("room.glb"));
        assert_eq!(glb.node("model.bdl")["translation"], json!([-2000.0, 0.0, 3000.0]));
        assert!(
            (glb.node("model.bdl")["rotation"][1].as_f64().unwrap() - 0.5_f64.sqrt()).abs() < 1e-6
        );
        assert_eq!(image(&glb).1[0], [77; 4]);
    }
}

#[test]
fn actors_face_their_way_and_paths_and_triggers_have_their_shapes() {
    let pot = layout::actor("kotubo", 0, [10.0, 20.0, 30.0], [0, 0x8000, 0]);
    let tag = layout::scaled(layout::actor("TagEv", 0, [0.0; 3], [0; 3]), [20, 30, 20]);
    let route = [[0.0, 1.0, 2.0], [300.0, 4.0, 5.0]];
    let [heads, points] = layout::paths(&[&route]);
    let (actors, tags) = (layout::table("ACTR", &[pot]), layout::table("SCOB", &[tag]));
    let room = layout::file(&[layout::room_settings(), heads, points, actors, tags]);
    let scratch = Scratch::with(&[("room.dzr", &room)]);
    let glb = Glb::parse(&scratch.dzx("map room.dzr -o - --format glb").ok().bytes);

    let pot = glb.node("kotubo");
    assert_eq!(pot["translation"], json!([10.0, 20.0, 30.0]));
    assert_eq!(
        (&pot["rotation"][1].as_f64().unwrap().abs(), &pot["extras"]["entry"]),
        (&1.0, &json!("ACTR 0"))
    );
    assert_eq!(glb.node("volume")["scale"], json!([200.0, 300.0, 200.0]));
    assert_eq!(
        glb.read::<3>(&glb.primitives(glb.node("Path 0"))[0]["attributes"]["POSITION"]),
        route
    );
}

#[test]
fn a_query_leaves_out_actors() {
    let scratch = example();
    scratch.dzx("map game --where 'category = Chest' -o chests.glb").ok();
    let glb = Glb::parse(&scratch.read("chests.glb"));
    assert!(glb.names("nodes").contains(&"Chest") && !glb.names("nodes").contains(&"Spawn"));
}

#[test]
fn a_damaged_model_is_named_and_nothing_is_written() {
    let whole = Model::default().file();
    let far = Model { primitives: vec![(STRIP, vec![0, 1, 60_000])], ..Model::default() };
    let endless = Model { positions: vec![[f32::NAN; 3]; 4], ..Model::default() };
    for (model, cause) in [
        (b"not a model".to_vec(), "it does not start with `J3D2`"),
        (whole[..whole.len() / 2].to_vec(), "it needs"),
        (far.file(), "it needs 4 bytes at 0xafd44 of VTX1"),
        (endless.file(), "position 2 is not finite"),
    ] {
        let scratch = Scratch::with(&[("Room0.arc", &room_with(&model))]);
        let words = format!("Room0.arc/bdl/model.bdl: the model is damaged: {cause}");
        scratch.dzx("map Room0.arc -o room.glb").fails(&words);
        assert_eq!(scratch.files("").len(), 1);
    }
}

#[test]
fn no_damage_to_a_model_panics() {
    let (whole, mut noise, mut refused) = (Model::default().file(), Noise(19), 0);
    for _ in 0..600 {
        let mut model = whole.clone();
        for _ in 0..4 {
            model[noise.below(whole.len())] =
                [0, 1, 0x7F, 0xFF, noise.below(256) as u8][noise.below(5)];
        }
        refused += backdrop_of(&model).err().iter().count();
    }
    assert!((100..590).contains(&refused), "{refused}");
}
