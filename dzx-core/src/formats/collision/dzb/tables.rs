//! Where things lie in a DZB, and in an entry of `GRUP`.

use std::ops::Range;

use crate::{
    formats::collision::geometry::{GROUPS, LEAVES, SURFACES, TREE, TRIANGLES, VERTICES},
    model::schema::Magic,
};

/// A count and an offset for each table. A word follows, which the game sets once it has loaded them.
pub(super) const POINTERS: usize = 0x30;
pub(super) const HEADER: usize = 0x34;

#[derive(Clone, Copy)]
pub(super) struct TableShape {
    pub magic: Magic,
    pub name: &'static str,
    /// Where the header has its count, and then its offset.
    pub pointer: usize,
    pub row: usize,
    pub align: u32,
}

/// In the order in which Nintendo stores them.
pub(super) const TABLES: [TableShape; 6] = [
    TableShape { magic: VERTICES, name: "vertices", pointer: 0x00, row: 0x0C, align: 4 },
    TableShape { magic: TRIANGLES, name: "triangles", pointer: 0x08, row: 0x0A, align: 2 },
    TableShape { magic: TREE, name: "nodes", pointer: 0x18, row: 0x14, align: 2 },
    TableShape { magic: SURFACES, name: "surfaces", pointer: 0x28, row: 0x10, align: 4 },
    TableShape { magic: LEAVES, name: "blocks", pointer: 0x10, row: 0x02, align: 2 },
    TableShape { magic: GROUPS, name: "groups", pointer: 0x20, row: GROUP_ROW, align: 4 },
];

/// A group as it is stored. It starts with the offset of its name.
pub(super) const GROUP_ROW: usize = 0x34;
/// Where a stored group has its sibling, first child, first vertex and root node.
pub(super) const GROUP_LINKS: [usize; 4] = [0x26, 0x28, 0x2C, 0x2E];

/// An entry of `GRUP`. It starts with the name, which the parent follows.
pub(super) const GROUP_ENTRY: usize = 0xA8;
pub(super) const NAME: usize = 0x80;
/// The bytes of a stored group that follow the name in an entry: parent, room, info and transform.
pub(super) const GROUP_FIELDS: [Range<usize>; 4] = [0x24..0x26, 0x2A..0x2C, 0x30..0x34, 0x04..0x24];
