//! The folders and files of an archive or a disc, in a form that can gain and lose some.

use std::collections::HashSet;

use encoding_rs::SHIFT_JIS;

/// A file or a folder. `T` is what a file holds.
pub(crate) struct Node<T> {
    /// As it is stored.
    pub name: Vec<u8>,
    /// The offset of its record in the table that it was read from. A new node has none.
    pub record: Option<usize>,
    /// A folder has none.
    pub file: Option<T>,
    pub children: Vec<Self>,
}

/// Why a file cannot be added under a path.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadPath {
    #[error("a part of its path is empty, `.` or `..`")]
    NoName,
    #[error("the game cannot read a name with {0:?} in it; rename it")]
    Character(char),
    #[error("{0} is a file, so nothing can be inside it")]
    InsideFile(String),
    #[error("there is a folder of that name")]
    IsFolder,
}

/// The names in a path, in the encoding of the GameCube and the Wii.
pub(crate) fn split_path(path: &str) -> Result<Vec<Vec<u8>>, BadPath> {
    let is_storable = |letter: char| {
        !letter.is_control()
            && letter != '\\'
            && (letter.is_ascii() || {
                let text = letter.to_string();
                SHIFT_JIS.decode_without_bom_handling(&SHIFT_JIS.encode(&text).0).0 == text
            })
    };
    if let Some(letter) = path.chars().find(|&letter| !is_storable(letter)) {
        return Err(BadPath::Character(letter));
    }
    let encode = |name| match name {
        "" | "." | ".." => Err(BadPath::NoName),
        name => Ok(SHIFT_JIS.encode(name).0.into_owned()),
    };
    path.split('/').map(encode).collect()
}

impl<T> Node<T> {
    pub fn folder(name: Vec<u8>, record: Option<usize>) -> Self {
        Self { name, record, file: None, children: Vec::new() }
    }

    pub fn file(name: Vec<u8>, record: Option<usize>, file: T) -> Self {
        Self { name, record, file: Some(file), children: Vec::new() }
    }

    /// Removes the files that have these records, and the folders that this leaves empty.
    pub fn remove(&mut self, records: &HashSet<usize>) {
        self.children.retain_mut(|child| match child.file {
            Some(_) => child.record.is_none_or(|record| !records.contains(&record)),
            None if child.children.is_empty() => true,
            None => {
                child.remove(records);
                !child.children.is_empty()
            }
        });
    }

    /// Adds a file as the last of its folder, making folders as needed. No file has its path.
    pub fn insert(&mut self, names: &[Vec<u8>], file: T) -> Result<(), BadPath> {
        let [name, rest @ ..] = names else { return Err(BadPath::NoName) };
        let is_in_the_way = |child: &Self| child.name.eq_ignore_ascii_case(name);
        let found = self.children.iter().rposition(is_in_the_way);
        match found {
            Some(_) if rest.is_empty() => Err(BadPath::IsFolder),
            Some(at) if self.children[at].file.is_some() => {
                Err(BadPath::InsideFile(SHIFT_JIS.decode_without_bom_handling(name).0.into()))
            }
            Some(at) => self.children[at].insert(rest, file),
            None if rest.is_empty() => {
                self.children.push(Self::file(name.clone(), None, file));
                Ok(())
            }
            None => {
                let mut folder = Self::folder(name.clone(), None);
                folder.insert(rest, file)?;
                self.children.push(folder);
                Ok(())
            }
        }
    }

    /// Puts new nodes in their place in each folder that was in order, and last in any other.
    pub fn sort_new<K: Ord>(&mut self, key: &impl Fn(&Self) -> K) {
        let old = self.children.iter().take_while(|child| child.record.is_some()).count();
        if old < self.children.len() {
            let from = if self.children[..old].is_sorted_by_key(key) { 0 } else { old };
            self.children[from..].sort_by_cached_key(key);
        }
        self.children.iter_mut().for_each(|child| child.sort_new(key));
    }

    /// The order of Nintendo's tools, which took names as Windows lists them.
    pub fn upper_case_name(&self) -> Vec<u8> {
        self.name.to_ascii_uppercase()
    }

    /// This node and all below it, each folder before what it holds.
    pub fn descendants(&self) -> Vec<&Self> {
        let (mut all, mut open) = (Vec::new(), vec![self]);
        while let Some(node) = open.pop() {
            all.push(node);
            open.extend(node.children.iter().rev());
        }
        all
    }
}
