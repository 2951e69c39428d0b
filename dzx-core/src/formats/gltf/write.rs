//! Builds a binary glTF file (GLB).

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    diagnostic::Cause,
    formats::j3d::{Image, Part, Transparency, Wrap},
};

// OpenGL's numbers, which glTF uses.
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const LINE_STRIP: u32 = 3;

const UNLIT: &str = "KHR_materials_unlit";

/// An object of the scene.
#[derive(Default, Serialize)]
pub(crate) struct Node {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    /// Blender shows these as custom properties.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub extras: Value,
}

/// Some triangles or a line, with one material.
#[derive(Serialize)]
pub(crate) struct Primitive(Value);

/// Each method adds something, and returns the index by which others name it.
#[derive(Default)]
pub(crate) struct Writer {
    nodes: Vec<Node>,
    meshes: Vec<Value>,
    materials: Vec<Value>,
    accessors: Vec<Value>,
    views: Vec<Value>,
    buffer: Vec<u8>,
    textures: Vec<(usize, [Wrap; 2])>,
    images: Vec<Arc<Image>>,
    /// By the width and a hash of the pixels, as rooms share many.
    image_indexes: HashMap<(usize, u128), usize>,
    colours: HashMap<(String, [u8; 4]), usize>,
    has_unlit: bool,
}

impl Writer {
    pub fn node(&mut self, node: Node) -> usize {
        pushed(&mut self.nodes, node)
    }

    /// A node that only holds others, unless there are none.
    pub fn group(&mut self, name: &str, children: Vec<usize>) -> Option<usize> {
        (!children.is_empty())
            .then(|| self.node(Node { name: name.into(), children, ..Node::default() }))
    }

    /// glTF allows no mesh without primitives.
    pub fn mesh(&mut self, name: &str, primitives: Vec<Primitive>) -> Option<usize> {
        let mesh = json!({ "name": name, "primitives": primitives });
        (!primitives.is_empty()).then(|| pushed(&mut self.meshes, mesh))
    }

    /// A matt material of one sRGB colour. Asking again for the same gives the same.
    pub fn plain_material(&mut self, name: &str, colour: [u8; 4]) -> usize {
        *self.colours.entry((name.to_owned(), colour)).or_insert_with(|| {
            let factor = linear(colour.map(|part| f32::from(part) / 255.0));
            let material = json!({
                "name": name,
                "pbrMetallicRoughness": { "baseColorFactor": factor, "metallicFactor": 0 },
                "alphaMode": if colour[3] == u8::MAX { "OPAQUE" } else { "BLEND" },
            });
            pushed(&mut self.materials, material)
        })
    }

    /// Gives a material custom properties.
    pub fn annotate(&mut self, material: usize, extras: Value) {
        self.materials[material]["extras"] = extras;
    }

    /// `indices` has three for each triangle, and is not empty.
    pub fn triangles(
        &mut self,
        positions: &[[f32; 3]],
        indices: &[u32],
        material: usize,
    ) -> Primitive {
        let attributes = json!({ "POSITION": self.positions(positions) });
        // The greatest index of each size is kept for restarting a strip.
        let indices = if positions.len() < usize::from(u16::MAX) {
            let bytes = indices.iter().flat_map(|&index| (index as u16).to_le_bytes());
            self.accessor(bytes, indices.len(), "SCALAR", U16)
        } else {
            self.accessor(
                indices.iter().flat_map(|it| it.to_le_bytes()),
                indices.len(),
                "SCALAR",
                U32,
            )
        };
        Primitive(json!({ "attributes": attributes, "indices": indices, "material": material }))
    }

    /// A line through two or more points.
    pub fn line(&mut self, points: &[[f32; 3]], material: usize) -> Primitive {
        let attributes = json!({ "POSITION": self.positions(points) });
        Primitive(json!({ "attributes": attributes, "mode": LINE_STRIP, "material": material }))
    }

    /// A part of a model. Its vertex colours hold its lighting, so its material takes no more.
    pub fn model_part(&mut self, part: &Part) -> Primitive {
        let mut material = json!({
            "name": part.name,
            "pbrMetallicRoughness": { "metallicFactor": 0 },
            "doubleSided": part.is_double_sided,
            "extensions": { UNLIT: {} },
        });
        self.has_unlit = true;
        match part.transparency {
            Transparency::Opaque => {}
            Transparency::Blend | Transparency::Add => material["alphaMode"] = "BLEND".into(),
            Transparency::Mask(cutoff) => {
                (material["alphaMode"], material["alphaCutoff"]) = ("MASK".into(), cutoff.into());
            }
        }
        if let Some((image, wrap)) = &part.texture {
            let texture = json!({ "index": self.texture(image, *wrap) });
            material["pbrMetallicRoughness"]["baseColorTexture"] = texture;
        }
        let material = pushed(&mut self.materials, material);
        let Primitive(mut primitive) = self.triangles(&part.positions, &part.indices, material);

        let colours = part.colours.iter().flat_map(|&colour| linear(colour));
        let bytes = colours.flat_map(|part| ((part * 65535.0 + 0.5) as u16).to_le_bytes());
        let colours = self.accessor(bytes, part.colours.len(), "VEC4", U16);
        self.accessors[colours]["normalized"] = true.into();
        primitive["attributes"]["COLOR_0"] = colours.into();
        if !part.uvs.is_empty() {
            let bytes = part.uvs.as_flattened().iter().flat_map(|part| part.to_le_bytes());
            primitive["attributes"]["TEXCOORD_0"] =
                self.accessor(bytes, part.uvs.len(), "VEC2", F32).into();
        }
        Primitive(primitive)
    }

    /// The file, whose scene holds these nodes.
    pub fn finish(mut self, roots: &[usize]) -> Result<Vec<u8>, Cause> {
        let failed =
            |error: &dyn std::fmt::Display| Cause::refused(format!("glTF cannot hold it: {error}"));
        let encoded: Result<Vec<_>, _> = self.images.par_iter().map(|it| png(it)).collect();
        let mut images = Vec::new();
        for (index, png) in encoded.map_err(|error| failed(&error))?.into_iter().enumerate() {
            let (view, name) = (self.view(png), &self.images[index].name);
            images.push(json!({ "name": name, "mimeType": "image/png", "bufferView": view }));
        }
        let textures =
            self.textures.iter().zip(0..).map(|(it, at)| json!({ "source": it.0, "sampler": at }));
        let samplers = self.textures.iter().map(|&(_, wrap)| sampler(wrap));
        let buffer = (!self.buffer.is_empty()).then(|| json!({ "byteLength": self.buffer.len() }));
        let scene = if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) };
        let mut root = json!({
            "asset": { "version": "2.0", "generator": "dzx" },
            "scene": 0,
            "scenes": [scene],
        });
        let lists = [
            ("extensionsUsed", Vec::from_iter(self.has_unlit.then(|| UNLIT.into()))),
            ("nodes", self.nodes.iter().map(|node| json!(node)).collect()),
            ("meshes", self.meshes),
            ("materials", self.materials),
            ("textures", textures.collect()),
            ("samplers", samplers.collect()),
            ("images", images),
            ("accessors", self.accessors),
            ("bufferViews", self.views),
            ("buffers", Vec::from_iter(buffer)),
        ];
        for (key, list) in lists.into_iter().filter(|list| !list.1.is_empty()) {
            root[key] = list.into();
        }
        let glb = gltf::Glb {
            // Writing works the length out.
            header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
            json: root.to_string().into_bytes().into(),
            bin: (!self.buffer.is_empty()).then(|| self.buffer.into()),
        };
        glb.to_vec().map_err(|error| failed(&error))
    }

    fn texture(&mut self, image: &Arc<Image>, wrap: [Wrap; 2]) -> usize {
        let key = (image.width, xxh3_128(image.pixels.as_flattened()));
        let add = || pushed(&mut self.images, image.clone());
        let texture = (*self.image_indexes.entry(key).or_insert_with(add), wrap);
        let known = self.textures.iter().position(|&it| it == texture);
        known.unwrap_or_else(|| pushed(&mut self.textures, texture))
    }

    fn positions(&mut self, positions: &[[f32; 3]]) -> usize {
        let bytes = positions.as_flattened().iter().flat_map(|part| part.to_le_bytes());
        let index = self.accessor(bytes, positions.len(), "VEC3", F32);
        for (key, pick) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
            let bound = positions.iter().copied().map(Vec3::from).reduce(pick);
            self.accessors[index][key] = json!(bound.unwrap_or_default().to_array());
        }
        index
    }

    fn accessor(
        &mut self,
        bytes: impl Iterator<Item = u8>,
        count: usize,
        shape: &str,
        number: u32,
    ) -> usize {
        let view = self.view(bytes);
        self.views[view]["target"] = if shape == "SCALAR" { INDICES } else { VERTICES }.into();
        let accessor =
            json!({ "bufferView": view, "componentType": number, "count": count, "type": shape });
        pushed(&mut self.accessors, accessor)
    }

    fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.buffer.len().next_multiple_of(4);
        self.buffer.resize(start, 0);
        self.buffer.extend(bytes);
        let length = self.buffer.len() - start;
        pushed(&mut self.views, json!({ "buffer": 0, "byteOffset": start, "byteLength": length }))
    }
}

fn pushed<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// glTF has colours in linear light, and only its textures in sRGB.
fn linear([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    let part = |it: f32| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
    [part(r), part(g), part(b), alpha].map(|it| it.min(1.0))
}

fn sampler(wrap: [Wrap; 2]) -> Value {
    let [s, t] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => 33071,
        Wrap::Mirror => 33648,
        Wrap::Repeat => 10497,
    });
    json!({ "wrapS": s, "wrapT": t })
}

fn png(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width as u32, image.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
