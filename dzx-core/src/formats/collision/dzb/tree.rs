//! The tree through which the game finds a DZB's triangles. It holds no boxes: the game works those out.

use std::ops::Range;

use super::tables::{GROUP_ENTRY, NAME};
use crate::{
    Layout,
    formats::{
        collision::geometry::{
            self, GROUPS, LEAVES, NONE, TREE, TRIANGLES, VERTICES, bytes_of, u16_at, within,
        },
        error::Error,
    },
};

/// The most groups above one group.
const MAX_GROUP_DEPTH: usize = 32;
const MAX_NODE_DEPTH: usize = 256;

pub(super) const BRANCH: u16 = 0x0100;
pub(super) const LEAF: u16 = 0x0101;

#[derive(Default)]
pub(super) struct Tree {
    /// For each group: its sibling, first child, first vertex and root node.
    pub links: Vec<[u16; 4]>,
    /// Flags, parent and eight children. A leaf has its block in place of the first child.
    pub nodes: Vec<[u16; 10]>,
    /// The first triangle of each block, which runs up to that of the next.
    pub blocks: Vec<u16>,
}

/// The parent of each group. None is out of range or above itself, and there is a root.
pub(in crate::formats::collision) fn parents(layout: &Layout) -> Result<Vec<u16>, Error> {
    let entries = bytes_of(layout, GROUPS).as_chunks::<GROUP_ENTRY>().0;
    let parents: Vec<_> = entries.iter().map(|entry| u16_at(entry, NAME)).collect();
    check_parents(&parents).map_err(|why| geometry::fault(layout, GROUPS, why))?;
    Ok(parents)
}

fn check_parents(parents: &[u16]) -> Result<(), String> {
    if !parents.contains(&NONE) {
        return Err("the game needs a group with no parent, and there is none".into());
    }
    for group in 0..parents.len() {
        let (mut top, mut depth) = (group, 0);
        while parents[top] != NONE {
            top = within(("group", top), "parent group", parents[top], parents.len())?;
            depth += 1;
            if depth > MAX_GROUP_DEPTH {
                let why = format!("has more than {MAX_GROUP_DEPTH} groups above it");
                return Err(format!("group {group} {why}, or is above itself"));
            }
        }
    }
    Ok(())
}

/// The triangles that the stored tree never leads to. A tree that is yet to be built loses none.
pub(in crate::formats::collision) fn lost_triangles(layout: &Layout) -> Vec<usize> {
    let count = geometry::table_of(layout, TRIANGLES).map_or(0, |table| table.len());
    let reached = |tree: Tree| tree.reached(&parents(layout).ok()?, count).ok();
    let reached = Tree::stored(layout).and_then(reached).unwrap_or_default();
    (0..reached.len()).filter(|&triangle| !reached[triangle]).collect()
}

impl Tree {
    /// The tree that the layout holds, unless it was built for other triangles or groups.
    pub fn stored(layout: &Layout) -> Option<Self> {
        let (stored, body) = bytes_of(layout, TREE).split_first_chunk()?;
        let (links, nodes) =
            body.split_at_checked(bytes_of(layout, GROUPS).len() / GROUP_ENTRY * 8)?;
        (*stored == digest(layout, body)).then(|| Self {
            links: words(links),
            nodes: words(nodes),
            blocks: words::<1>(bytes_of(layout, LEAVES)).into_flattened(),
        })
    }

    /// The body of `TREE`, for a layout that has all its other chunks.
    pub fn chunk_bytes(&self, layout: &Layout) -> Vec<u8> {
        let body = [to_bytes(self.links.as_flattened()), to_bytes(self.nodes.as_flattened())];
        let body = body.concat();
        [&digest(layout, &body)[..], &body].concat()
    }

    /// Whether the game's walk gets to each triangle. It fails where that would loop, or leave a table.
    pub fn reached(&self, parents: &[u16], triangles: usize) -> Result<Vec<bool>, String> {
        let mut walk =
            Walk { tree: self, nodes: vec![State::New; self.nodes.len()], blocks: vec![] };
        let mut is_met = vec![false; self.links.len()];
        let root = parents.iter().position(|&parent| parent == NONE);
        let mut pending = Vec::from_iter(root);
        while let Some(group) = pending.pop() {
            if std::mem::replace(&mut is_met[group], true) {
                return Err(format!("the links between the groups lead to group {group} twice"));
            }
            let [sibling, child, _, node] = self.links[group];
            for next in [child].into_iter().chain((Some(group) != root).then_some(sibling)) {
                if next != NONE {
                    pending.push(within(("group", group), "group", next, self.links.len())?);
                }
            }
            if node != NONE {
                walk.node(within(("group", group), "node", node, self.nodes.len())?, 0)?;
            }
        }

        let mut runs = Vec::with_capacity(walk.blocks.len());
        for block in walk.blocks {
            runs.push(self.run(block, triangles)?);
        }
        // Damaged blocks may overlap, and each triangle is to be marked only once.
        runs.sort_unstable_by_key(|run| run.start);
        let (mut reached, mut end) = (vec![false; triangles], 0);
        for run in runs {
            reached[run.start.max(end)..run.end.max(run.start).max(end)].fill(true);
            end = end.max(run.end);
        }
        Ok(reached)
    }

    fn run(&self, block: usize, triangles: usize) -> Result<Range<usize>, String> {
        let start = |block| match self.blocks.get(block).map(|&first| usize::from(first)) {
            Some(first) if first > triangles => {
                Err(format!("block {block} starts at triangle {first} of only {triangles}"))
            }
            first => Ok(first.unwrap_or(triangles)),
        };
        Ok(start(block)?..start(block + 1)?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    New,
    Open,
    Done,
}

/// A depth-first search of the nodes, which groups may share.
struct Walk<'a> {
    tree: &'a Tree,
    nodes: Vec<State>,
    blocks: Vec<usize>,
}

impl Walk<'_> {
    fn node(&mut self, node: usize, depth: usize) -> Result<(), String> {
        match std::mem::replace(&mut self.nodes[node], State::Open) {
            State::Open => return Err(format!("the tree loops: node {node} is below itself")),
            State::New if depth > MAX_NODE_DEPTH => {
                return Err(format!("the tree is more than {MAX_NODE_DEPTH} nodes deep"));
            }
            State::New => self.children(node, depth)?,
            State::Done => {}
        }
        self.nodes[node] = State::Done;
        Ok(())
    }

    fn children(&mut self, node: usize, depth: usize) -> Result<(), String> {
        let [flags, _, children @ ..] = self.tree.nodes[node];
        if flags & 1 != 0 {
            let block = within(("node", node), "block", children[0], self.tree.blocks.len())?;
            self.blocks.push(block);
            return Ok(());
        }
        for child in children.into_iter().filter(|&child| child != NONE) {
            self.node(within(("node", node), "node", child, self.nodes.len())?, depth + 1)?;
        }
        Ok(())
    }
}

/// Of a tree's `body` and all that it depends on, which is neither surfaces nor the groups' settings.
fn digest(layout: &Layout, body: &[u8]) -> [u8; 4] {
    let triangles = bytes_of(layout, TRIANGLES).as_chunks::<10>().0;
    let groups = bytes_of(layout, GROUPS).as_chunks::<GROUP_ENTRY>().0;
    let mut all = [body, bytes_of(layout, LEAVES), bytes_of(layout, VERTICES)].concat();
    for row in triangles {
        all.extend_from_slice(&row[..6]);
        all.extend_from_slice(&row[8..]);
    }
    all.extend(groups.iter().flat_map(|entry| &entry[NAME..NAME + 2]));
    geometry::digest(&all)
}

pub(super) fn words<const N: usize>(bytes: &[u8]) -> Vec<[u16; N]> {
    bytes.chunks_exact(2 * N).map(|row| std::array::from_fn(|at| u16_at(row, 2 * at))).collect()
}

pub(super) fn to_bytes(words: &[u16]) -> Vec<u8> {
    words.iter().map(|word| word.to_be_bytes()).collect::<Vec<_>>().into_flattened()
}
