//! glTF in both directions. `tests/clients/blender` does the same with the real Blender.

mod backdrop;
mod textures;

use dzx_core::{Error, Project, map};

use crate::build::{archive::rarc, gltf::Glb, layout, model::Model};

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
