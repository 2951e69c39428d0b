//! Replaces, adds and deletes members by path, through nested archives, and makes new archives.

use std::collections::{BTreeMap, HashSet};

use super::{
    Archive, Error, Format, MAX_DEPTH, MAX_ENTRIES, MAX_PATH, check_size,
    conventions::Convention,
    pack::{Restructuring, pack},
};
use crate::{
    Game,
    diagnostic::{self, Cause, suggest},
};

/// What is to become of one member.
#[derive(Clone, Copy, Debug)]
pub struct MemberEdit<'a> {
    /// In any letter case, with nested archives as folders: `rarc/F000_r00.arc/dat/room.bzs`.
    pub path: &'a str,
    /// Its new contents. `None` deletes it, or all that is in a folder.
    pub bytes: Option<&'a [u8]>,
}

/// An archive with members replaced, added and deleted, or a new one if there is none `stored`.
///
/// `path` is the archive's own, on the disc if that is known. With `game`, it decides how a new
/// archive is packed and how members are numbered. Other members keep their bytes, and an edit that
/// changes nothing gives `stored` back.
///
/// ```
/// use dzx_core::{Game, container::{Archive, MemberEdit, edit}};
///
/// let model = MemberEdit { path: "bdl/model.bdl", bytes: Some(b"J3D2") };
/// let bytes = edit(None, "Room7.arc", Some(Game::WindWaker), &[model])?;
/// assert_eq!(Archive::open(bytes)?.members(), ["bdl/model.bdl"]);
/// # Ok::<(), dzx_core::diagnostic::Cause>(())
/// ```
///
/// # Errors
/// The archive is damaged, a member to delete is not there, a path is named twice or cannot be
/// stored, or the result would pass a limit or move members that the game finds by position.
pub fn edit(
    stored: Option<&[u8]>,
    path: &str,
    game: Option<Game>,
    edits: &[MemberEdit],
) -> Result<Vec<u8>, Cause> {
    if edits.len() > MAX_ENTRIES {
        return Err(Error::TooManyEntries { count: edits.len() }.into());
    }
    let mut paths = HashSet::new();
    for MemberEdit { path, bytes } in edits {
        check_size(bytes.map_or(0, <[u8]>::len))?;
        if path.len() > MAX_PATH || path.matches('/').count() > MAX_DEPTH {
            return Err(Error::LongPath { path: path.chars().take(60).collect() }.into());
        } else if !paths.insert(path.to_ascii_lowercase()) {
            return Err(Error::ReplacedTwice { path: (*path).to_owned() }.into());
        }
    }
    edit_within(stored, path, game, None, edits)
}

fn edit_within(
    stored: Option<&[u8]>,
    path: &str,
    game: Option<Game>,
    outer: Option<Format>,
    edits: &[MemberEdit],
) -> Result<Vec<u8>, Cause> {
    let archive = stored.map(Archive::open).transpose()?;
    let (format, convention) = match &archive {
        Some(archive) => (archive.format(), Convention::of(path, game, archive.format())),
        None => Convention::for_new(path, game, outer).map(|it| (it.format, Some(it)))?,
    };
    let members = Members::new(archive.as_ref().map_or(&[], Archive::members));
    let (direct, nested) = members.sort_by_archive(edits);

    let mut inner = Vec::new();
    for (member, edits) in nested.values() {
        let within = |cause| Cause::from_error(diagnostic::Error::new(member, cause));
        let whole = direct.iter().find(|edit| edit.path.eq_ignore_ascii_case(member));
        let old = match (whole, archive.as_ref().zip(members.find(member))) {
            (Some(whole), _) => whole.bytes.map(Into::into),
            (None, Some((archive, index))) => Some(archive.read(index)?),
            (None, None) => None,
        };
        let own_path = format!("{path}/{member}");
        let bytes = edit_within(old.as_deref(), &own_path, game, Some(format), edits);
        inner.push((*member, bytes.map_err(within)?));
    }
    let direct =
        direct.into_iter().filter(|it| !nested.contains_key(&it.path.to_ascii_lowercase()));
    let inner = inner.iter().map(|(path, bytes)| MemberEdit { path, bytes: Some(bytes) });

    let (mut replaced, mut change) = (Vec::new(), Restructuring::default());
    for MemberEdit { path, bytes } in direct.chain(inner) {
        match (bytes, members.find(path)) {
            (Some(bytes), Some(index)) => replaced.push((index, bytes)),
            (Some(bytes), None) => change.added.push((path, bytes)),
            (None, _) => change.deleted.extend(members.at_or_below(path)?),
        }
    }
    // A member that is given outlives the deletion of its folder.
    for (index, _) in &replaced {
        change.deleted.remove(index);
    }
    match (archive.as_ref(), convention) {
        (Some(archive), _) => archive.change(&replaced, &change, convention),
        (None, convention) => {
            let plain = pack(format, None, path, &change, convention)?;
            let compression = convention.and_then(|it| Some((it.compression?, it.alignment)));
            match compression {
                Some((compression, alignment)) => Ok(compression.encode(&plain, alignment)?),
                None => Ok(plain),
            }
        }
    }
}

/// An archive's members by path in lower case. Of two with one path, the game finds the first.
struct Members<'a> {
    paths: &'a [String],
    indexes: BTreeMap<String, Vec<usize>>,
}

/// For each nested archive, by path in lower case: its path as given, and the edits inside it.
type Nested<'e> = BTreeMap<String, (&'e str, Vec<MemberEdit<'e>>)>;

impl<'a> Members<'a> {
    fn new(paths: &'a [String]) -> Self {
        let mut indexes = BTreeMap::<_, Vec<_>>::new();
        for (index, path) in paths.iter().enumerate() {
            indexes.entry(path.to_ascii_lowercase()).or_default().push(index);
        }
        Self { paths, indexes }
    }

    fn find(&self, path: &str) -> Option<usize> {
        Some(self.indexes.get(&path.to_ascii_lowercase())?[0])
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = usize> {
        let folder = folder.to_ascii_lowercase() + "/";
        let rest = self.indexes.range(folder.clone()..);
        rest.take_while(move |it| it.0.starts_with(&folder)).flat_map(|it| it.1.iter().copied())
    }

    fn at_or_below(&self, path: &str) -> Result<Vec<usize>, Error> {
        let same = self.indexes.get(&path.to_ascii_lowercase()).into_iter().flatten().copied();
        let found: Vec<_> = same.chain(self.below(path.trim_end_matches('/'))).collect();
        if found.is_empty() {
            let help = suggest::tail(&suggest::hint(path, self.paths));
            return Err(Error::NothingToDelete { path: path.to_owned(), help });
        }
        Ok(found)
    }

    /// Parts the edits of this archive's own members from those inside a nested archive.
    fn sort_by_archive<'e>(&self, edits: &[MemberEdit<'e>]) -> (Vec<MemberEdit<'e>>, Nested<'e>) {
        let is_archive = |path: &str| {
            self.find(path).is_some()
                || Convention::is_archive(path) && self.below(path).next().is_none()
        };
        let (mut direct, mut nested) = (Vec::new(), Nested::new());
        for &edit in edits {
            let slashes = edit.path.match_indices('/');
            let mut splits = slashes.map(|(at, _)| (&edit.path[..at], &edit.path[at + 1..]));
            match splits.find(|(member, _)| is_archive(member)) {
                Some((member, path)) => {
                    let group = nested.entry(member.to_ascii_lowercase());
                    group.or_insert((member, Vec::new())).1.push(MemberEdit { path, ..edit });
                }
                None => direct.push(edit),
            }
        }
        (direct, nested)
    }
}
