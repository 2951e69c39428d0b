//! J3D models (BMD, BDL), read only as far as a backdrop needs: triangles at rest, each with
//! vertex colours and one texture.

mod block;
mod joints;
mod materials;
mod shapes;
mod tev;
mod texture;
mod vertices;

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec4;

use crate::diagnostic::Cause;
use block::{Block, damaged};
use materials::Material;
use shapes::Shapes;
use texture::Textures;
use vertices::VertexArrays;
pub(crate) use {
    materials::{Lighting, Transparency},
    texture::{Image, Wrap},
};

/// The triangles of one material. Their colour is that of the vertices times that of the texture.
#[derive(Debug)]
pub(crate) struct Part {
    pub name: String,
    pub positions: Vec<[f32; 3]>,
    /// In sRGB, with alpha.
    pub colours: Vec<[f32; 4]>,
    /// Empty unless there is a texture.
    pub uvs: Vec<[f32; 2]>,
    /// Three to a triangle, anticlockwise from its front.
    pub indices: Vec<u32>,
    pub texture: Option<(Arc<Image>, [Wrap; 2])>,
    pub transparency: Transparency,
    pub is_double_sided: bool,
}

/// Finds the BTI file of a texture that a model names but does not hold.
pub(crate) type SharedTextures<'a> = &'a dyn Fn(&str) -> Option<&'a [u8]>;

/// The parts of a model, in the order of its materials.
pub(crate) fn read<'a>(
    file: &'a [u8],
    lighting: Lighting,
    shared: SharedTextures<'a>,
) -> Result<Vec<Part>, Cause> {
    let find = |magic| Block::find(file, magic);
    let tree = joints::SceneGraph::read(find("INF1")?, find("JNT1")?)?;
    let arrays = VertexArrays::read(find("VTX1")?)?;
    let mut shapes = Shapes::new(find("SHP1")?, tree.draw_matrices(find("DRW1")?)?);
    let mut textures = Textures::new(find("TEX1")?, shared);
    let table = find("MAT3")?;

    let mut parts = Vec::new();
    for (&material, own_shapes) in &tree.shapes {
        let material = Material::read(table, material, lighting)?;
        if material.cull == materials::Cull::All {
            continue;
        }
        let mut part = PartBuilder::new(&material, &mut textures)?;
        for &shape in own_shapes {
            for triangle in shapes.triangles(shape)? {
                part.add(triangle, &shapes, &arrays)?;
            }
        }
        parts.extend(Some(part.part).filter(|part| !part.indices.is_empty()));
    }
    Ok(parts)
}

/// Gives each distinct corner one vertex.
struct PartBuilder<'a> {
    part: Part,
    material: &'a Material,
    shader: tev::Approximation<'a>,
    vertices: HashMap<(u16, u16, Option<u16>, Option<u16>), u32>,
    /// By the index of a vertex's colour, as many vertices share one.
    tints: HashMap<Option<u16>, Vec4>,
}

impl<'a> PartBuilder<'a> {
    fn new(material: &'a Material, textures: &mut Textures) -> Result<Self, Cause> {
        let mut means = [Vec4::ONE; 8];
        for (mean, index) in means.iter_mut().zip(material.textures) {
            if let Some(index) = index {
                *mean = textures.mean(index)?;
            }
        }
        let base = material.base.as_ref();
        let shader =
            tev::Approximation::new(&material.tev, means, base.map(|it| it.slot), material.light);
        let is_additive = material.transparency == Transparency::Add;
        let texture = base.map(|base| textures.shaded(base.texture, shader.curves(), is_additive));
        let part = Part {
            name: material.name.clone(),
            positions: Vec::new(),
            colours: Vec::new(),
            uvs: Vec::new(),
            indices: Vec::new(),
            texture: texture.transpose()?,
            transparency: material.transparency,
            is_double_sided: material.cull == materials::Cull::None,
        };
        Ok(Self { part, material, shader, vertices: HashMap::default(), tints: HashMap::default() })
    }

    fn add(
        &mut self,
        mut triangle: [shapes::Corner; 3],
        shapes: &Shapes,
        arrays: &VertexArrays,
    ) -> Result<(), Cause> {
        // To the GameCube, the front is the side from which the corners run clockwise.
        if self.material.cull != materials::Cull::Front {
            triangle.reverse();
        }
        let base = self.material.base.as_ref();
        for corner in triangle {
            let uv = base.and_then(|base| corner.uvs[base.uv_set]);
            let next = self.part.positions.len() as u32;
            let key = (corner.matrix, corner.position, corner.colour, uv);
            let vertex = *self.vertices.entry(key).or_insert(next);
            self.part.indices.push(vertex);
            if vertex != next {
                continue;
            }
            let position = arrays.position(corner.position)?;
            let position = shapes.matrix(corner.matrix)?.transform_point3(position);
            if !position.is_finite() {
                return Err(damaged(format!("position {} is not finite", corner.position)));
            }
            self.part.positions.push(position.into());
            let colour = corner.colour.map(|index| arrays.colour(index)).transpose()?;
            let tint = || self.shader.tint(self.material.rasterised(colour));
            self.part.colours.push((*self.tints.entry(corner.colour).or_insert_with(tint)).into());
            if let Some(base) = base {
                let uv = uv.map(|index| arrays.uv(base.uv_set, index)).transpose()?;
                let uv = base.transform.transform_point2(uv.unwrap_or_default());
                self.part.uvs.push(if uv.is_finite() { uv.into() } else { [0.0; 2] });
            }
        }
        Ok(())
    }
}
