//! The GameCube's colour combiner (TEV), and its nearest likeness as a texture times a vertex colour.

use glam::{Vec3, Vec4};

use super::texture::Curves;

// Inputs of a stage's colour and of its alpha.
const TEXTURE_COLOUR: u8 = 8;
const TEXTURE_ALPHA_AS_COLOUR: u8 = 9;
const TEXTURE_ALPHA: u8 = 4;

/// A material's stages, and the values that they start from.
pub(super) struct Program {
    pub stages: Vec<Stage>,
    /// The result of the stage before, and then C0 to C2.
    pub registers: [Vec4; 4],
    pub constants: [Vec4; 4],
}

pub(super) struct Stage {
    pub colour: Combiner,
    pub alpha: Combiner,
    /// Which of the material's textures it samples.
    pub slot: Option<usize>,
    /// Which of the material's coordinates it samples at.
    pub coordinates: u8,
}

/// `d ± mix(a, b, c)`, shifted and scaled; or else `d + c` where `a` passes a test against `b`.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    inputs: [u8; 4],
    operation: u8,
    bias: f32,
    scale: f32,
    clamps: bool,
    register: usize,
    constant: u8,
}

impl Combiner {
    pub fn new(
        [a, b, c, d, operation, bias, scale, clamps, register]: [u8; 9],
        constant: u8,
    ) -> Self {
        Self {
            inputs: [a, b, c, d],
            operation,
            bias: [0.0, 0.5, -0.5, 0.0][usize::from(bias & 3)],
            scale: [1.0, 2.0, 4.0, 0.5][usize::from(scale & 3)],
            clamps: clamps != 0,
            register: usize::from(register & 3),
            constant,
        }
    }

    fn combine(self, [a, b, c, d]: [Vec3; 4]) -> Vec3 {
        let mix = a + (b - a) * c;
        let result = match self.operation {
            0 => (d + mix + self.bias) * self.scale,
            1 => (d - mix + self.bias) * self.scale,
            even if even % 2 == 0 => d + Vec3::select(a.cmpgt(b), c, Vec3::ZERO),
            _ => d + Vec3::select(a.cmpeq(b), c, Vec3::ZERO),
        };
        let [least, most] = if self.clamps { [0.0, 1.0] } else { [-4.0, 4.0] };
        result.clamp(Vec3::splat(least), Vec3::splat(most))
    }
}

impl Stage {
    pub fn reads_texture_colour(&self) -> bool {
        self.colour.inputs.contains(&TEXTURE_COLOUR)
    }

    pub fn reads_texture_alpha(&self) -> bool {
        self.colour.inputs.contains(&TEXTURE_ALPHA_AS_COLOUR)
            || self.alpha.inputs.contains(&TEXTURE_ALPHA)
    }
}

impl Program {
    fn run(&self, texels: &[Vec4; 8], vertex: Vec4) -> Vec4 {
        let (mut registers, mut result) = (self.registers, vertex);
        for Stage { colour, alpha, slot, .. } in &self.stages {
            let texel = slot.map_or(Vec4::ONE, |slot| texels[slot]);
            let [previous, c0, c1, c2] = registers;
            let sources = [previous, c0, c1, c2, texel, vertex];
            let rgb = colour.combine(colour.inputs.map(|input| match usize::from(input) {
                input @ ..12 if input % 2 == 0 => sources[input / 2].truncate(),
                input @ ..12 => Vec3::splat(sources[input / 2].w),
                12 => Vec3::ONE,
                13 => Vec3::splat(0.5),
                14 => self.constant(colour.constant),
                _ => Vec3::ZERO,
            }));
            let opacity = alpha.combine(alpha.inputs.map(|input| match usize::from(input) {
                input @ ..6 => Vec3::splat(sources[input].w),
                6 => self.constant(alpha.constant),
                _ => Vec3::ZERO,
            }));
            registers[colour.register] = rgb.extend(registers[colour.register].w);
            registers[alpha.register].w = opacity.x;
            result = rgb.extend(opacity.x);
        }
        result.clamp(Vec4::ZERO, Vec4::ONE)
    }

    /// A fraction in eighths, a constant colour, or one channel of that.
    fn constant(&self, selector: u8) -> Vec3 {
        let colour = self.constants[usize::from(selector & 3)];
        match selector {
            ..8 => Vec3::splat(f32::from(8 - selector) / 8.0),
            8..16 => colour.truncate(),
            _ => Vec3::splat(colour[usize::from(selector >> 2 & 3)]),
        }
    }
}

/// Splits a program into what it does to its base texture under a white vertex, and what a vertex
/// does to that. Other textures count as their average colour. For the commonest program, a texture
/// times a shade, the split is exact.
pub(super) struct Approximation<'a> {
    program: &'a Program,
    means: [Vec4; 8],
    base: Option<usize>,
    /// A white vertex, as it is lit.
    white: Vec4,
}

impl<'a> Approximation<'a> {
    pub fn new(program: &'a Program, means: [Vec4; 8], base: Option<usize>, light: f32) -> Self {
        Self { program, means, base, white: Vec3::splat(light).extend(1.0) }
    }

    pub fn curves(&self) -> Curves {
        let (mut texels, base) = (self.means, self.base.unwrap_or(0));
        std::array::from_fn(|value| {
            texels[base] = Vec4::splat(value as f32 / 255.0);
            let result = self.program.run(&texels, self.white) * 255.0 + 0.5;
            result.to_array().map(|part| part as u8)
        })
    }

    /// The colour to multiply the texture by, at a vertex.
    pub fn tint(&self, vertex: Vec4) -> Vec4 {
        let own = self.program.run(&self.means, vertex);
        if self.base.is_none() {
            return own;
        }
        let brightest = self.program.run(&self.means, self.white);
        Vec4::select(own.cmplt(brightest), own / brightest, Vec4::ONE)
    }
}
