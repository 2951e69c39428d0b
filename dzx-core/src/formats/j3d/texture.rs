//! TEX1 and BTI: the GameCube's texture formats, decoded to RGBA.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec4;

use super::block::{Block, damaged};
use crate::diagnostic::Cause;

const HEADER_SIZE: usize = 0x20;
const LARGEST_SIDE: usize = 1024;
/// Textures may share their data, so a small file could unpack without end.
const MOST_PIXELS: usize = 32 << 20;

type Rgba = [u8; 4];

/// What each value of each channel becomes.
pub(super) type Curves = [Rgba; 256];

/// Pixels in sRGB, in rows from the top.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub name: String,
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgba>,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

struct Texture {
    image: Image,
    wrap: [Wrap; 2],
    mean: Vec4,
}

/// A model's textures, each decoded when it is first used.
pub(super) struct Textures<'a> {
    block: Block<'a>,
    shared: &'a dyn Fn(&str) -> Option<&'a [u8]>,
    decoded: HashMap<u16, Texture>,
    pixels: usize,
}

impl<'a> Textures<'a> {
    pub fn new(block: Block<'a>, shared: &'a dyn Fn(&str) -> Option<&'a [u8]>) -> Self {
        Self { block, shared, decoded: HashMap::default(), pixels: 0 }
    }

    /// Its average colour.
    pub fn mean(&mut self, index: u16) -> Result<Vec4, Cause> {
        Ok(self.get(index)?.mean)
    }

    /// The texture put through some curves. An additive one becomes as opaque as it is bright.
    pub fn shaded(
        &mut self,
        index: u16,
        curves: Curves,
        is_additive: bool,
    ) -> Result<(Arc<Image>, [Wrap; 2]), Cause> {
        let Texture { image, wrap, .. } = self.get(index)?;
        let (mut image, wrap) = (image.clone(), *wrap);
        self.spend(image.pixels.len())?;
        let curve = |value: u8, channel: usize| curves[usize::from(value)][channel];
        for pixel in &mut image.pixels {
            let [r, g, b, a] = *pixel;
            let [r, g, b, a] = [curve(r, 0), curve(g, 1), curve(b, 2), curve(a, 3)];
            *pixel = [r, g, b, a];
            if is_additive {
                let peak = u16::from(r.max(g).max(b)).max(1);
                let full = |part: u8| (u16::from(part) * 255 / peak) as u8;
                *pixel = [full(r), full(g), full(b), (u16::from(a) * peak / 255) as u8];
            }
        }
        Ok((Arc::new(image), wrap))
    }

    fn get(&mut self, index: u16) -> Result<&Texture, Cause> {
        if !self.decoded.contains_key(&index) {
            let name = self.block.table(0x10)?.name(self.block.counted(index, "texture")?)?;
            let own = self.block.item(0x0C, index, HEADER_SIZE)?;
            let texture = match own.u32(0x1C)? {
                0 if let Some(file) = (self.shared)(&name) => {
                    read(Block::new("a BTI file", file), name)?
                }
                0 => Texture::grey(name),
                _ => read(own, name)?,
            };
            self.spend(texture.image.pixels.len())?;
            self.decoded.insert(index, texture);
        }
        Ok(&self.decoded[&index])
    }

    fn spend(&mut self, pixels: usize) -> Result<(), Cause> {
        self.pixels += pixels;
        if self.pixels > MOST_PIXELS {
            return Err(damaged("its textures are far larger than a GameCube's memory".into()));
        }
        Ok(())
    }
}

impl Texture {
    /// Stands in for one that lies in a stage's archive, when only the room's is at hand.
    fn grey(name: String) -> Self {
        let grey = [0xA0, 0xA0, 0xA0, 0xFF];
        let image = Image { name, width: 1, height: 1, pixels: vec![grey] };
        Self { image, wrap: [Wrap::Repeat; 2], mean: from_bytes(grey) }
    }
}

fn read(header: Block, name: String) -> Result<Texture, Cause> {
    let [width, height] = [header.u16(2)?, header.u16(4)?].map(usize::from);
    if width.min(height) == 0 || width.max(height) > LARGEST_SIDE {
        return Err(damaged(format!("texture {name} is {width} by {height} pixels")));
    }
    let format = header.u8(0)?;
    let (tile_width, tile_height, tile_size) = match format {
        I4 | C4 | CMPR => (8, 8, 32),
        I8 | IA4 | C8 => (8, 4, 32),
        IA8 | RGB565 | RGB5A3 | C14 => (4, 4, 32),
        RGBA8 => (4, 4, 64),
        _ => return Err(damaged(format!("texture {name} has the unknown format {format}"))),
    };
    let palette = if matches!(format, C4 | C8 | C14) { palette(header)? } else { Vec::new() };
    let across = width.div_ceil(tile_width);
    let size = across * height.div_ceil(tile_height) * tile_size;
    let (mut pixels, mut tile) = (vec![[0; 4]; width * height], Vec::new());
    for (index, bytes) in header.table(0x1C)?.slice(0, size)?.chunks(tile_size).enumerate() {
        tile.clear();
        decode_tile(format, bytes, &palette, &mut tile);
        let (left, top) = (index % across * tile_width, index / across * tile_height);
        let shown = tile_width.min(width - left);
        for (row, y) in tile.chunks(tile_width).zip(top..height) {
            pixels[y * width + left..][..shown].copy_from_slice(&row[..shown]);
        }
    }
    // An odd step visits every column of a texture whose width is a power of two.
    let samples = pixels.iter().step_by((pixels.len() / 1024) | 1).map(|&it| from_bytes(it));
    let mean = samples.clone().sum::<Vec4>() / samples.len() as f32;
    let wrap = header.array::<2>(6)?.map(|mode| match mode {
        0 => Wrap::Clamp,
        2 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Ok(Texture { image: Image { name, width, height, pixels }, wrap, mean })
}

// The formats: intensity, with alpha, colour, indexes into a palette, and compressed.
const I4: u8 = 0;
const I8: u8 = 1;
const IA4: u8 = 2;
const IA8: u8 = 3;
const RGB565: u8 = 4;
const RGB5A3: u8 = 5;
const RGBA8: u8 = 6;
const C4: u8 = 8;
const C8: u8 = 9;
const C14: u8 = 10;
const CMPR: u8 = 14;

fn palette(header: Block) -> Result<Vec<Rgba>, Cause> {
    let decode = match header.u8(9)? {
        0 => ia8,
        1 => rgb565,
        _ => rgb5a3,
    };
    Ok(shorts(header.table(0x0C)?.slice(0, 2 * usize::from(header.u16(0x0A)?))?)
        .map(decode)
        .collect())
}

/// Adds a tile's pixels to `out`, in rows.
fn decode_tile(format: u8, tile: &[u8], palette: &[Rgba], out: &mut Vec<Rgba>) {
    let bytes = tile.iter().map(|&byte| u16::from(byte));
    let nibbles = bytes.clone().flat_map(|byte| [byte >> 4, byte & 0xF]);
    let listed = |index: u16| palette.get(usize::from(index & 0x3FFF)).copied().unwrap_or_default();
    match format {
        I4 => out.extend(nibbles.map(|it| [widened(it, 4); 4])),
        I8 => out.extend(tile.iter().map(|&it| [it; 4])),
        IA4 => out.extend(bytes.map(|it| [it, it, it, it >> 4].map(|part| widened(part, 4)))),
        IA8 => out.extend(shorts(tile).map(ia8)),
        RGB565 => out.extend(shorts(tile).map(rgb565)),
        RGB5A3 => out.extend(shorts(tile).map(rgb5a3)),
        RGBA8 => {
            let (alpha_red, green_blue) = tile.as_chunks().0.split_at(16);
            out.extend(alpha_red.iter().zip(green_blue).map(|(&[a, r], &[g, b])| [r, g, b, a]));
        }
        C4 => out.extend(nibbles.map(listed)),
        C8 => out.extend(bytes.map(listed)),
        C14 => out.extend(shorts(tile).map(listed)),
        _ => {
            for pair in tile.as_chunks::<8>().0.chunks(2) {
                let colours = [cmpr_colours(&pair[0]), cmpr_colours(&pair[1])];
                for row in 4..8 {
                    for (quarter, colours) in pair.iter().zip(&colours) {
                        out.extend(
                            [6, 4, 2, 0].map(|at| colours[usize::from(quarter[row] >> at & 3)]),
                        );
                    }
                }
            }
        }
    }
}

/// The four colours of a quarter of a CMPR tile. Unlike DXT1, it mixes in eighths.
fn cmpr_colours(quarter: &[u8; 8]) -> [Rgba; 4] {
    let ends = [0, 2].map(|at| u16::from_be_bytes([quarter[at], quarter[at + 1]]));
    let [first, second] = ends.map(rgb565);
    let mix = |eighths: u16, alpha| {
        let part = |at: usize| {
            ((u16::from(first[at]) * eighths + u16::from(second[at]) * (8 - eighths)) / 8) as u8
        };
        [part(0), part(1), part(2), alpha]
    };
    if ends[0] > ends[1] {
        [first, second, mix(5, 0xFF), mix(3, 0xFF)]
    } else {
        [first, second, mix(4, 0xFF), mix(4, 0)]
    }
}

fn shorts(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair))
}

fn ia8(bits: u16) -> Rgba {
    let [alpha, intensity] = bits.to_be_bytes();
    [intensity, intensity, intensity, alpha]
}

pub(super) fn rgb565(bits: u16) -> Rgba {
    [widened(bits >> 11, 5), widened(bits >> 5, 6), widened(bits, 5), 0xFF]
}

fn rgb5a3(bits: u16) -> Rgba {
    if bits & 0x8000 == 0 {
        [widened(bits >> 8, 4), widened(bits >> 4, 4), widened(bits, 4), widened(bits >> 12, 3)]
    } else {
        [widened(bits >> 10, 5), widened(bits >> 5, 5), widened(bits, 5), 0xFF]
    }
}

/// The low `width` bits of a number, repeated to fill a byte.
pub(super) fn widened(bits: u16, width: u32) -> u8 {
    let high = u32::from((bits << (8 - width)) as u8);
    (high | high >> width | high >> (2 * width)) as u8
}

pub(super) fn from_bytes(colour: Rgba) -> Vec4 {
    Vec4::from(colour.map(f32::from)) / 255.0
}
