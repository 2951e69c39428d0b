//! MAT3: a material is a row of indexes into the block's tables of settings.

use glam::{Affine2, BVec4A, Vec2, Vec3, Vec4};
use serde::Deserialize;

use super::{
    block::Block,
    tev::{Combiner, Program, Stage},
    texture::from_bytes,
};
use crate::diagnostic::Cause;

const MATERIAL_SIZE: usize = 0x14C;
const MOST_STAGES: usize = 16;
/// The source of texture coordinates that is a vertex's first set.
const FIRST_UV_SOURCE: u8 = 4;
/// The numbers of the ten texture matrices start here, and go up in threes.
const FIRST_MATRIX: u8 = 30;

/// A table of settings: where the block's header has its offset, where a material has its indexes
/// into it, and the size of an item.
struct Setting(usize, usize, usize);

const MATERIAL_COLOUR: Setting = Setting(0x20, 0x08, 4);
const CHANNEL: Setting = Setting(0x28, 0x0C, 8);
const COORDINATES: Setting = Setting(0x38, 0x28, 4);
const TEXTURE_MATRIX: Setting = Setting(0x40, 0x48, 0x64);
const TEXTURE: Setting = Setting(0x48, 0x84, 2);
const CONSTANT: Setting = Setting(0x54, 0x94, 4);
const ORDER: Setting = Setting(0x4C, 0xBC, 4);
const REGISTER: Setting = Setting(0x50, 0xDC, 8);
const STAGE: Setting = Setting(0x5C, 0xE4, 0x14);
const ALPHA_TEST: Setting = Setting(0x6C, 0x146, 8);
const BLEND: Setting = Setting(0x70, 0x148, 4);

/// What the game's lights do to a model. The real values change with the time and the weather.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lighting {
    /// How much light falls on a material that asks for it, from 0 to 1.
    pub light: f32,
    /// The colour of shade, which the game writes into a material's first register.
    pub shade: Option<[u8; 3]>,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transparency {
    Opaque,
    /// A pixel with less alpha than this is left out.
    Mask(f32),
    Blend,
    /// It brightens what lies behind it.
    Add,
}

/// The sides of a triangle that are not drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cull {
    None,
    Front,
    Back,
    All,
}

/// The texture that says most about how a material looks.
pub(super) struct BaseTexture {
    pub slot: usize,
    pub texture: u16,
    pub uv_set: usize,
    pub transform: Affine2,
}

pub(super) struct Material {
    pub name: String,
    pub cull: Cull,
    pub transparency: Transparency,
    pub tev: Program,
    /// Indexes into TEX1.
    pub textures: [Option<u16>; 8],
    pub base: Option<BaseTexture>,
    pub light: f32,
    /// What it has in place of the vertices' colour.
    colour: Vec4,
    /// The channels that come from the vertices.
    from_vertices: BVec4A,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    block: Block<'a>,
    row: Block<'a>,
}

impl Material {
    pub fn read(block: Block, index: u16, lighting: Lighting) -> Result<Self, Cause> {
        let stored = block.item(0x10, block.counted(index, "material")?, 2)?.u16(0)?;
        let row = Row { block, row: block.item(0x0C, stored, MATERIAL_SIZE)? };
        let mut textures = [None; 8];
        for (slot, texture) in textures.iter_mut().enumerate() {
            *texture = row.bytes(TEXTURE, slot)?.map(u16::from_be_bytes);
        }
        let [is_lit, has_colour] = row.bytes(CHANNEL, 0)?.unwrap_or([0, 1]).map(|it| it != 0);
        let [_, has_alpha] = row.bytes(CHANNEL, 1)?.unwrap_or([0, 0]).map(|it| it != 0);
        let tev = row.program(lighting)?;
        Ok(Self {
            name: block.table(0x14)?.name(index)?,
            cull: match row.row.u8(1)? {
                0xFF => Cull::Back,
                mode => [Cull::None, Cull::Front, Cull::Back, Cull::All]
                    [block.item(0x1C, mode, 4)?.u32(0)? as usize % 4],
            },
            transparency: row.transparency()?,
            base: row.base_texture(&tev, &textures)?,
            tev,
            textures,
            light: if is_lit { lighting.light } else { 1.0 },
            colour: row.bytes(MATERIAL_COLOUR, 0)?.map_or(Vec4::ONE, from_bytes),
            from_vertices: BVec4A::new(has_colour, has_colour, has_colour, has_alpha),
        })
    }

    /// The colour that reaches the combiner from a vertex.
    pub fn rasterised(&self, vertex: Option<Vec4>) -> Vec4 {
        let colour = Vec4::select(self.from_vertices, vertex.unwrap_or(Vec4::ONE), self.colour);
        colour * Vec3::splat(self.light).extend(1.0)
    }
}

impl<'a> Row<'a> {
    /// The `nth` item that the material takes from a table, unless it takes none.
    fn item(
        self,
        Setting(table, indexes, size): Setting,
        nth: usize,
    ) -> Result<Option<Block<'a>>, Cause> {
        self.row.index(indexes + 2 * nth)?.map(|it| self.block.item(table, it, size)).transpose()
    }

    fn bytes<const N: usize>(self, setting: Setting, nth: usize) -> Result<Option<[u8; N]>, Cause> {
        self.item(setting, nth)?.map(|item| item.array(0)).transpose()
    }

    fn program(self, lighting: Lighting) -> Result<Program, Cause> {
        let (mut registers, mut constants) = ([Vec4::ZERO; 4], [Vec4::ONE; 4]);
        for (nth, constant) in constants.iter_mut().enumerate() {
            *constant = self.bytes(CONSTANT, nth)?.map_or(Vec4::ONE, from_bytes);
        }
        for (nth, register) in registers[1..].iter_mut().enumerate() {
            let bytes = self.bytes::<8>(REGISTER, nth)?.unwrap_or_default();
            let part = |at: usize| f32::from(i16::from_be_bytes([bytes[at], bytes[at + 1]]));
            *register = Vec4::from([0, 2, 4, 6].map(part)) / 255.0;
        }
        // Black is what a material has where it leaves the shade to the game.
        if let Some([r, g, b]) = lighting.shade.filter(|_| registers[1].truncate() == Vec3::ZERO) {
            registers[1] = from_bytes([r, g, b, 0]).with_w(registers[1].w);
        }
        let count = match self.row.u8(4)? {
            0xFF => 0,
            index => self.block.item(0x58, index, 1)?.u8(0)?,
        };
        let mut stages = Vec::new();
        for nth in 0..MOST_STAGES.min(count.into()) {
            let Some(stage) = self.item(STAGE, nth)? else { break };
            let [coordinates, slot] = self.bytes(ORDER, nth)?.unwrap_or([0xFF; 2]);
            stages.push(Stage {
                colour: Combiner::new(stage.array(1)?, self.row.u8(0x9C + nth)?),
                alpha: Combiner::new(stage.array(10)?, self.row.u8(0xAC + nth)?),
                slot: (slot < 8).then_some(slot.into()),
                coordinates,
            });
        }
        Ok(Program { stages, registers, constants })
    }

    /// The first texture that gives colour, or else the last that gives alpha, which is the mask
    /// of those before it. One that is projected or reflected has no place on the triangles.
    fn base_texture(
        self,
        tev: &Program,
        textures: &[Option<u16>; 8],
    ) -> Result<Option<BaseTexture>, Cause> {
        let coloured = tev.stages.iter().filter(|stage| stage.reads_texture_colour());
        let masked = tev.stages.iter().rev().filter(|stage| stage.reads_texture_alpha());
        for stage in coloured.chain(masked).filter(|stage| stage.coordinates < 8) {
            if let Some(slot) = stage.slot
                && let Some(texture) = textures[slot]
                && let Some([_, source, matrix]) =
                    self.bytes(COORDINATES, stage.coordinates.into())?
                && let uv_set @ ..8 = usize::from(source.wrapping_sub(FIRST_UV_SOURCE))
            {
                let matrix = match matrix.wrapping_sub(FIRST_MATRIX) / 3 {
                    nth @ ..10 => self.item(TEXTURE_MATRIX, nth.into())?,
                    _ => None,
                };
                let transform = matrix.map(texture_matrix).transpose()?.unwrap_or_default();
                return Ok(Some(BaseTexture { slot, texture, uv_set, transform }));
            }
        }
        Ok(None)
    }

    fn transparency(self) -> Result<Transparency, Cause> {
        const BLENDS: u8 = 1;
        const ZERO: u8 = 0;
        const ONE: u8 = 1;
        match self.bytes(BLEND, 0)? {
            Some([BLENDS, _, ONE]) => return Ok(Transparency::Add),
            Some([BLENDS, _, behind]) if behind != ZERO => return Ok(Transparency::Blend),
            _ => {}
        }
        let Some([first, first_limit, join, second, second_limit]) = self.bytes(ALPHA_TEST, 0)?
        else {
            return Ok(Transparency::Opaque);
        };
        let passes = |&alpha: &u8| {
            // A test's bits let less, equal and greater pass.
            let test = |bits: u8, limit| bits >> (alpha.cmp(&limit) as i8 + 1) & 1 == 1;
            let (a, b) = (test(first, first_limit), test(second, second_limit));
            [a && b, a || b, a != b, a == b][usize::from(join & 3)]
        };
        Ok(match (0..=u8::MAX).find(passes) {
            Some(0) | None => Transparency::Opaque,
            Some(least) => Transparency::Mask((f32::from(least) - 0.5) / 255.0),
        })
    }
}

fn texture_matrix(matrix: Block) -> Result<Affine2, Cause> {
    let [centre, scale, shift] =
        [matrix.floats::<2>(0x04)?, matrix.floats(0x10)?, matrix.floats(0x1C)?].map(Vec2::from);
    let angle = matrix.angle(0x18)?;
    let (moved, scaled) = (Affine2::from_translation, Affine2::from_scale(scale));
    let is_from_maya = matrix.u8(1)? & 0x80 != 0;
    if !is_from_maya {
        return Ok(moved(centre + shift) * scaled * Affine2::from_angle(angle) * moved(-centre));
    }
    // Maya turns about the middle, and counts from the bottom edge.
    let shift = Vec2::new(shift.x - 0.5, 0.5 - shift.y - scale.y);
    Ok(moved(Vec2::splat(0.5)) * Affine2::from_angle(-angle) * moved(shift) * scaled)
}
