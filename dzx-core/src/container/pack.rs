//! Lays out an archive afresh, as Nintendo's packers do, when it gains or loses members.

use std::collections::{BTreeSet, HashSet};

use super::{
    Error, Format, check_size,
    conventions::{Convention, Lookup},
    rarc, rarc_writer, sarc,
    table::Table,
    tree::{Node, split_path},
    u8_archive,
};

/// The members that an archive gains and loses.
#[derive(Default)]
pub(super) struct Restructuring<'a> {
    pub added: Vec<(&'a str, &'a [u8])>,
    /// By index.
    pub deleted: BTreeSet<usize>,
}

impl Restructuring<'_> {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.deleted.is_empty()
    }
}

/// The uncompressed archive at `path`, made of what is left of `old` and what is added.
pub(super) fn pack(
    format: Format,
    old: Option<(&[u8], &Table)>,
    path: &str,
    change: &Restructuring,
    convention: Option<&Convention>,
) -> Result<Vec<u8>, Error> {
    let (file, extents) = old.map_or((&[][..], &[][..]), |(file, table)| (file, &table.extents));
    if old.is_some_and(|(_, table)| table.extents.len() > table.members.len()) {
        return Err(Error::Unlisted);
    }
    let kept = (0..extents.len()).filter(|index| !change.deleted.contains(index));
    let kept = kept.map(|index| &file[extents[index].range.clone()]);
    let mut expected: Vec<_> = kept.chain(change.added.iter().map(|added| added.1)).collect();
    check_size(expected.iter().map(|bytes| bytes.len()).sum())?;
    let deleted: HashSet<_> = change.deleted.iter().map(|&index| extents[index].record).collect();

    let bytes = match format {
        Format::Rarc => {
            let mut root = match old {
                Some(_) => rarc::read_tree(file)?,
                None => Node::folder(root_name(path), None),
            };
            // The game looks a name up in lower case, and compares it with what is stored.
            restructure(&mut root, &deleted, change, str::to_ascii_lowercase)?;
            let lookup = convention.map_or(Lookup::Id, |it| it.lookup);
            // The loader takes a folder's files to be its first entries.
            if old.is_some() && lookup == Lookup::Position {
                root.sort_new(&|node| node.record.is_none() && node.file.is_none());
            } else {
                root.sort_new(&|node| (node.file.is_none(), node.upper_case_name()));
            }
            rarc_writer::write(&root, old.map(|old| old.0), lookup)?
        }
        Format::U8 => {
            let mut root = match old {
                Some(_) => u8_archive::read_tree(file)?,
                None => Node::folder(Vec::new(), None),
            };
            let top = match &mut root.children[..] {
                [only] if only.name == b"." && only.file.is_none() => only,
                _ => &mut root,
            };
            restructure(top, &deleted, change, str::to_owned)?;
            let order = convention.map_or(&[][..], |it| &it.order);
            let rank = |name: &[u8]| order.iter().position(|it| it.as_bytes() == name);
            top.sort_new(&|node| (rank(&node.name).unwrap_or(order.len()), node.upper_case_name()));
            u8_archive::write(&root)
        }
        Format::Sarc => {
            for (path, _) in &change.added {
                split_path(path).map_err(|cause| Error::cannot_add(path, cause))?;
            }
            sarc::write(old, &deleted, &change.added)?
        }
        Format::Bfres => return Err(Error::FixedMembers),
    };
    check_size(bytes.len())?;

    let table = format.read_table(&bytes)?;
    let mut found: Vec<_> = table.extents.iter().map(|it| &bytes[it.range.clone()]).collect();
    found.sort_unstable();
    expected.sort_unstable();
    if found == expected { Ok(bytes) } else { Err(Error::ReadBack) }
}

/// Nintendo's packer names the root after the archive.
fn root_name(path: &str) -> Vec<u8> {
    let name = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path);
    let names = split_path(&name.to_ascii_lowercase());
    names.map_or_else(|_| b"archive".to_vec(), |mut names| names.remove(0))
}

fn restructure<'a>(
    root: &mut Node<&'a [u8]>,
    deleted: &HashSet<usize>,
    change: &Restructuring<'a>,
    spell: fn(&str) -> String,
) -> Result<(), Error> {
    // Adding first keeps a folder, with its tag, that loses all of its old files.
    for &(path, bytes) in &change.added {
        let inserted = split_path(&spell(path)).and_then(|names| root.insert(&names, bytes));
        inserted.map_err(|cause| Error::cannot_add(path, cause))?;
    }
    root.remove(deleted);
    Ok(())
}
