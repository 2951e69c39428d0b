//! INF1, JNT1 and DRW1: where each joint rests, and which material draws each shape.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat};

use super::block::{Block, damaged};
use crate::diagnostic::Cause;

const JOINT_SIZE: usize = 0x40;

// The kinds of node in INF1.
const END: u16 = 0x00;
const OPEN: u16 = 0x01;
const CLOSE: u16 = 0x02;
const JOINT: u16 = 0x10;
const MATERIAL: u16 = 0x11;
const SHAPE: u16 = 0x12;

pub(super) struct SceneGraph {
    /// From each joint's space to the model's.
    joints: Vec<Affine3A>,
    /// The shapes of each material.
    pub shapes: BTreeMap<u16, Vec<u16>>,
}

impl SceneGraph {
    pub fn read(info: Block, table: Block) -> Result<Self, Cause> {
        let mut joints = vec![Affine3A::IDENTITY; table.u16(8)?.into()];
        let (mut shapes, mut material) = (BTreeMap::<_, Vec<_>>::new(), None);
        let (mut parents, mut current) = (Vec::new(), Affine3A::IDENTITY);
        let mut node = info.table(0x14)?;
        loop {
            let index = node.u16(2)?;
            match node.u16(0)? {
                END => return Ok(Self { joints, shapes }),
                OPEN => parents.push(current),
                CLOSE => current = parents.pop().unwrap_or_default(),
                JOINT => {
                    current =
                        parents.last().copied().unwrap_or_default() * rest_pose(table, index)?;
                    joints[usize::from(index)] = current;
                }
                MATERIAL => material = Some(index),
                SHAPE if let Some(material) = material => {
                    shapes.entry(material).or_default().push(index);
                }
                SHAPE => return Err(damaged(format!("shape {index} has no material"))),
                kind => return Err(damaged(format!("INF1 has a node of unknown kind {kind:#x}"))),
            }
            node = node.at(4);
        }
    }

    /// The matrices that shapes name. Vertices that several joints share are stored at rest already.
    pub fn draw_matrices(&self, table: Block) -> Result<Vec<Affine3A>, Cause> {
        let matrix = |index: u16| {
            if table.item(0x0C, index, 1)?.u8(0)? != 0 {
                return Ok(Affine3A::IDENTITY);
            }
            let joint = table.item(0x10, index, 2)?.u16(0)?;
            let missing = || damaged(format!("DRW1 uses joint {joint}, which does not exist"));
            self.joints.get(usize::from(joint)).copied().ok_or_else(missing)
        };
        (0..table.u16(8)?).map(matrix).collect()
    }
}

fn rest_pose(table: Block, index: u16) -> Result<Affine3A, Cause> {
    let stored = table.item(0x10, table.counted(index, "joint")?, 2)?.u16(0)?;
    let joint = table.item(0x0C, stored, JOINT_SIZE)?;
    let rotation = Quat::from_rotation_z(joint.angle(0x14)?)
        * Quat::from_rotation_y(joint.angle(0x12)?)
        * Quat::from_rotation_x(joint.angle(0x10)?);
    let [scale, translation] = [joint.floats::<3>(0x04)?.into(), joint.floats::<3>(0x18)?.into()];
    Ok(Affine3A::from_scale_rotation_translation(scale, rotation, translation))
}
