//! Finds the textures, skeletons, animations and collision of an object file.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::display_list::{DisplayList, GfxCommand, Object};
use crate::diagnostic::words::counted;

/// Something in an object file. `offset` is that of its header, or of its pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields say what they count")]
pub enum ObjectPart {
    /// A display list.
    DisplayList(DisplayList),
    /// An image that a display list loads. Its `format` is such as `rgba16` or `ci4`.
    Texture { offset: usize, format: String, width: usize, height: usize },
    /// The colours of an indexed texture.
    Palette { offset: usize, colors: usize },
    /// A tree of limbs.
    Skeleton { offset: usize, limbs: usize },
    /// An animation for a skeleton. Link's are kept in another file.
    Animation { offset: usize, frames: usize },
    /// The collision of an actor that can be stood on.
    Collision { offset: usize, vertices: usize, polygons: usize },
}

impl ObjectPart {
    /// From the start of the file.
    pub fn offset(&self) -> usize {
        match *self {
            Self::DisplayList(DisplayList { offset, .. })
            | Self::Texture { offset, .. }
            | Self::Palette { offset, .. }
            | Self::Skeleton { offset, .. }
            | Self::Animation { offset, .. }
            | Self::Collision { offset, .. } => offset,
        }
    }
}

/// What it is, and its size.
impl fmt::Display for ObjectPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::DisplayList(DisplayList { commands, is_root, .. }) => {
                let caller = if is_root { "" } else { ", called by another" };
                write!(f, "display list of {}{caller}", counted(commands, "command"))
            }
            Self::Texture { ref format, width, height, .. } => {
                write!(f, "texture, {width}x{height} {format}")
            }
            Self::Palette { colors, .. } => write!(f, "palette of {}", counted(colors, "colour")),
            Self::Skeleton { limbs, .. } => write!(f, "skeleton of {}", counted(limbs, "limb")),
            Self::Animation { frames, .. } => {
                write!(f, "animation of {}", counted(frames, "frame"))
            }
            Self::Collision { vertices, polygons, .. } => {
                write!(f, "collision of {} on {vertices} vertices", counted(polygons, "polygon"))
            }
        }
    }
}

/// Every part that can be identified, in the order of their offsets.
pub(crate) fn find(object: &Object) -> Vec<ObjectPart> {
    const COLLISION_SIZE: usize = 0x2C;
    let (lists, mut images) = (object.lists(), BTreeMap::new());
    for image in lists.iter().flat_map(|list| images_of(object, list)) {
        images.entry(image.offset()).or_insert(image);
    }
    let mut parts: Vec<_> = lists.into_iter().map(ObjectPart::DisplayList).collect();
    parts.extend(images.into_values());
    let mut at = 0;
    while at < object.bytes.len() {
        // The end of a collision header looks like an animation's.
        let collision = collision(object, at);
        let size = if collision.is_some() { COLLISION_SIZE } else { 4 };
        parts.extend(collision.or_else(|| skeleton(object, at)).or_else(|| animation(object, at)));
        at += size;
    }
    parts.sort_by_key(ObjectPart::offset);
    parts
}

/// The textures and palettes of this file that a list loads.
fn images_of(object: &Object, list: &DisplayList) -> Vec<ObjectPart> {
    const FORMATS: [&str; 5] = ["rgba", "yuv", "ci", "ia", "i"];
    const LOAD_TILE: u32 = 7;
    let (mut found, mut image, mut loaded, mut format) = (Vec::new(), None, None, 0);
    let fits = |offset: usize, bits: usize| offset + bits / 8 <= object.bytes.len();
    for command @ GfxCommand(high, low) in object.commands(list) {
        let field = |word: u32, shift: u32, bits: u32| (word >> shift & ((1 << bits) - 1)) as usize;
        let is_drawn_tile = low >> 24 & 7 != LOAD_TILE;
        match command.opcode() {
            // G_SETTIMG names an image, which G_LOADTLUT, G_LOADBLOCK or G_LOADTILE then loads.
            0xFD => image = object.offset(low),
            0xF0 => {
                let colors = field(low, 14, 10) + 1;
                let offset = image.filter(|&offset| fits(offset, 16 * colors));
                found.extend(offset.map(|offset| ObjectPart::Palette { offset, colors }));
            }
            0xF3 | 0xF4 => loaded = image,
            // Loading goes by 16-bit texels. The true format is in G_SETTILE, and the size in
            // G_SETTILESIZE, whose corners are in quarters of a texel.
            0xF5 if is_drawn_tile => format = field(high, 19, 5),
            0xF2 if is_drawn_tile => {
                let side = |shift| field(low, shift, 12).abs_diff(field(high, shift, 12)) / 4 + 1;
                let (width, height, depth) = (side(12), side(0), 4 << (format & 3));
                let offset = loaded.take().filter(|&offset| fits(offset, width * height * depth));
                found.extend(offset.zip(FORMATS.get(format >> 2)).map(|(offset, name)| {
                    ObjectPart::Texture { offset, format: format!("{name}{depth}"), width, height }
                }));
            }
            _ => {}
        }
    }
    found
}

/// A 16-bit count that is not 0, and its padding.
fn count(object: &Object, at: usize) -> Option<usize> {
    object.word(at).filter(|word| word & 0xFFFF == 0 && *word > 0).map(|word| word as usize >> 16)
}

/// Where the address at `at` points, if `size` bytes lie there.
fn array(object: &Object, at: usize, size: usize) -> Option<usize> {
    object.follow(at).filter(|&start| start % 2 == 0 && start + size <= object.bytes.len())
}

fn skeleton(object: &Object, offset: usize) -> Option<ObjectPart> {
    object.word(offset + 4).filter(|count| count & 0x00FF_FFFF == 0)?;
    let limbs = object.limbs(offset)?;
    // A limb's child and sibling follow its position.
    let is_limb = |&at: &usize| {
        let is_link = |&link: &u8| link == 0xFF || usize::from(link) < limbs.len();
        at != offset && object.bytes.get(at..at + 12).is_some_and(|it| it[6..8].iter().all(is_link))
    };
    limbs.iter().all(is_limb).then_some(ObjectPart::Skeleton { offset, limbs: limbs.len() })
}

fn animation(object: &Object, offset: usize) -> Option<ObjectPart> {
    let (frames, constants) = (count(object, offset)?, object.word(offset + 12)?);
    let values = array(object, offset + 4, 2 * (constants as usize >> 16))?;
    // The root's position and rotation, at least.
    let indices = array(object, offset + 8, 12)?;
    let is_sound = constants & 0xFFFF == 0 && values != indices && frames < 0x8000;
    is_sound.then_some(ObjectPart::Animation { offset, frames })
}

fn collision(object: &Object, offset: usize) -> Option<ObjectPart> {
    let (vertices, polygons) = (count(object, offset + 0x0C)?, count(object, offset + 0x14)?);
    array(object, offset + 0x10, 6 * vertices)?;
    array(object, offset + 0x18, 16 * polygons)?;
    array(object, offset + 0x1C, 8)?;
    (vertices >= 3).then_some(ObjectPart::Collision { offset, vertices, polygons })
}
