//! The file system table that discs and U8 archives share: nodes in depth-first order, where a
//! folder says which node ends it, and then the names.

use super::tree::Node;
use crate::util::bytes::until_nul;

/// The size of a node: a flag and a name's offset, then two words.
pub(crate) const NODE_LEN: usize = 12;
const FOLDER: u32 = 1 << 24;

/// The tree of the table at `first`, which has been validated. `file` is given each file's offset
/// and size.
pub(crate) fn read<T>(bytes: &[u8], first: usize, mut file: impl FnMut(u32, u32) -> T) -> Node<T> {
    let table = &bytes[first..];
    let words = |record: usize| -> [u32; 3] {
        let words = table[record..].as_chunks().0;
        std::array::from_fn(|index| u32::from_be_bytes(words[index]))
    };
    let end = table.get(..NODE_LEN).map_or(0, |_| words(0)[2] as usize) * NODE_LEN;
    let mut root = Node::folder(Vec::new(), Some(first));
    // The folders that the record is in, and where each ends.
    let mut open: Vec<(Node<T>, usize)> = Vec::new();
    let mut add = |open: &mut Vec<(Node<T>, usize)>, node| match open.last_mut() {
        Some((parent, _)) => parent.children.push(node),
        None => root.children.push(node),
    };
    for record in (NODE_LEN..end).step_by(NODE_LEN) {
        while let Some((folder, _)) = open.pop_if(|(_, end)| *end <= record / NODE_LEN) {
            add(&mut open, folder);
        }
        let [head, offset, size] = words(record);
        let name = until_nul(&table[end + (head % FOLDER) as usize..]).to_vec();
        if head >= FOLDER {
            open.push((Node::folder(name, Some(first + record)), size as usize));
        } else {
            add(&mut open, Node::file(name, Some(first + record), file(offset, size)));
        }
    }
    while let Some((folder, _)) = open.pop() {
        add(&mut open, folder);
    }
    root
}

/// The table of a tree. `names` is what its names start with, and `place` gives the offset and
/// size of each file in turn.
pub(crate) fn write<T>(
    root: &Node<T>,
    names: &[u8],
    place: &mut dyn FnMut(&T) -> [u32; 2],
) -> Vec<u8> {
    let mut writer = Writer { nodes: vec![[FOLDER, 0, 0]], names: names.to_vec(), place };
    writer.folder(root, 0);
    let nodes = writer.nodes.iter().flatten().flat_map(|word| word.to_be_bytes());
    nodes.chain(writer.names).collect()
}

struct Writer<'a, T> {
    nodes: Vec<[u32; 3]>,
    names: Vec<u8>,
    place: &'a mut dyn FnMut(&T) -> [u32; 2],
}

impl<T> Writer<'_, T> {
    fn folder(&mut self, folder: &Node<T>, index: usize) {
        for child in &folder.children {
            let name = self.names.len() as u32;
            self.names.extend(child.name.iter().chain(&[0]));
            if let Some([offset, size]) = child.file.as_ref().map(&mut *self.place) {
                self.nodes.push([name, offset, size]);
            } else {
                self.nodes.push([FOLDER | name, index as u32, 0]);
                self.folder(child, self.nodes.len() - 1);
            }
        }
        self.nodes[index][2] = self.nodes.len() as u32;
    }
}
