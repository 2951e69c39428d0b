//! glTF in both directions. `tests/clients/blender` does the same with the real Blender.

mod backdrop;
mod collision;
mod damage;
mod projects;
mod textures;

use dzx_core::{
    Error, MemberKind, Project,
    collision::Collision,
    map,
    project::{Room, Selection},
};

use crate::{
    build::{
        archive::rarc,
        collision::{Surface, WATER, dzb, slab},
        gltf::{Corners, Glb},
        layout,
        model::Model,
    },
    support::Scratch,
};

/// A stage `game/Cove` of two rooms. Each has two exits, and ground, an exit's floor and a pool.
fn game() -> Scratch {
    let scratch = Scratch::new();
    let floors = [
        slab([0.0; 2], [1000.0; 2], 0.0, Surface::default()),
        slab([1000.0, 0.0], [1200.0, 1000.0], 0.0, Surface::exit(0)),
        slab([600.0; 2], [900.0; 2], 20.0, Surface::flagged(WATER)),
    ];
    let exits = layout::table("SCLS", &[layout::exit("Cove", 0, 0), layout::exit("Cove", 1, 0)]);
    let room = layout::file(&[layout::room_settings(), exits]);
    for number in [0, 1] {
        let archive =
            rarc(&[("dzb/room.dzb", &dzb(number, floors.as_flattened())), ("dzr/room.dzr", &room)]);
        scratch.write(&format!("game/Cove/Room{number}.arc"), archive);
    }
    scratch
}

/// A level square that faces up, from its least and its greatest x and z.
fn square(low: f32, high: f32, y: f32) -> [Corners; 2] {
    slab([low; 2], [high; 2], y, Surface::default()).map(|triangle| triangle.0)
}

fn floor(material: &str, y: f32) -> Glb {
    Glb::of(&[("Floor", material, &square(0.0, 1000.0, y))])
}

/// The height and the words of the floor at a place in room 0.
fn surface_under(scratch: &Scratch, source: &str, [x, z]: [f32; 2]) -> (f32, String) {
    let room = Selection { room: Some(Room::Number(0)), ..Selection::default() };
    let project = Project::open(scratch.path(source)).unwrap().narrow(&room);
    let file = project.of_kinds([MemberKind::Collision]).single().unwrap();
    let collision = Collision::new(&file.layout, None).unwrap();
    let ((height, triangle), mesh) =
        (collision.floor_under([x, 1e4, z]).unwrap(), collision.mesh());
    (height, mesh.surfaces[mesh.faces[triangle.index()].surface].to_string())
}

fn room_with(model: &[u8]) -> Vec<u8> {
    rarc(&[("bdl/model.bdl", model), ("dzr/room.dzr", &layout::file(&[layout::room_settings()]))])
}

/// The backdrop of a room that has this model.
fn backdrop_of(model: &[u8]) -> Result<Glb, Error> {
    let project = Project::from_bytes("Room0.arc", room_with(model), Default::default());
    let mut scene = map::Map::read(&project, Default::default())?.scene()?;
    scene.errors.pop().map_or_else(|| Ok(Glb::parse(&scene.glb)), Err)
}

fn drawn(model: Model) -> Glb {
    backdrop_of(&model.file()).unwrap()
}

/// The width and the pixels of a scene's first image.
fn image(glb: &Glb) -> (usize, Vec<[u8; 4]>) {
    let file = std::io::Cursor::new(glb.view(&glb.json["images"][0]["bufferView"]));
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    (width, bytes.as_chunks().0.to_vec())
}
