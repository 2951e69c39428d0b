//! Lists everything in a project's files, and not only what dzx can read.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use super::{Project, index::GameFile, manifest::is_within, members::tree_names, mount::Mount};
use crate::{
    container::{self, Archive},
    diagnostic::{Cause, Error},
    files::{FILE_LIMIT, paths::join},
    formats::{MemberKind, names},
};

/// How many archives may lie within one another.
const DEEPEST: usize = 32;
/// How much may be unpacked from one file, however many members share their bytes.
const UNPACK_LIMIT: usize = 1 << 30;

/// A file, or a member of an archive at any depth.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    /// As in a dumped tree. For a member of a lone archive, the path within that.
    pub path: String,
    /// In bytes. For a member that its archive compresses, once it is expanded.
    pub size: u64,
    /// `archive`, or the kind of member, if it is one that dzx reads.
    pub kind: Option<&'static str>,
}

/// The selected files of a project and of its game, each archive followed by its members.
pub fn list(project: &Project) -> Vec<Result<Listed, Error>> {
    let filter = &project.filter;
    let is_placed = filter.selection.stage.is_some() || filter.selection.room.is_some();
    let mut layers = Vec::new();
    for mount in project.mounts() {
        let is_selected = |file: &&GameFile| {
            !is_placed
                || !mount.is_tree()
                || mount.info(file).stage.is_some() && mount.may_hold(file, filter)
        };
        let files: Vec<_> = mount.index.iter().filter(is_selected).collect();
        let listed = files.par_iter().flat_map_iter(|file| {
            let mut listing = Listing { mount, file, project, found: Vec::new(), unpacked: 0 };
            let failed = listing.file().err().map(|cause| Error::new(mount.show(file), cause));
            listing.found.into_iter().map(Ok).chain(failed.map(Err))
        });
        layers.push(listed.collect::<Vec<_>>());
    }
    let mut all: Vec<Result<Listed, Error>> = Vec::new();
    for (depth, layer) in layers.into_iter().enumerate() {
        // What a mod has hides the game's, with all that is in it.
        let above: HashSet<_> =
            all.iter().flatten().map(|it| names::classify(&it.path).1.to_lowercase()).collect();
        let is_hidden = |path: &str| {
            let (path, ends) = (path.to_lowercase(), path.match_indices('/').map(|it| it.0));
            ends.chain([path.len()]).any(|end| path.get(..end).is_some_and(|it| above.contains(it)))
                || project.top.deletes(&path)
        };
        all.extend(
            layer
                .into_iter()
                .filter(|it| depth == 0 || !it.as_ref().is_ok_and(|it| is_hidden(&it.path))),
        );
    }
    if let Some(member) = &filter.selection.member {
        let is_it = |path: &str| {
            let starts = path.match_indices('/').map(|it| it.0 + 1).chain([0]);
            starts.into_iter().any(|start| is_within(names::classify(&path[start..]).1, member))
        };
        all.retain(|it| it.as_ref().map_or(true, |it| is_it(&it.path)));
    }
    if all.is_empty() {
        all.push(Err(project.error(Cause::refused("it holds no such file or member"))));
    }
    all
}

struct Listing<'a> {
    project: &'a Project,
    mount: &'a Mount,
    file: &'a GameFile,
    found: Vec<Listed>,
    unpacked: usize,
}

impl Listing<'_> {
    fn file(&mut self) -> Result<(), Cause> {
        let (files, name) = (&self.mount.files, &self.file.name);
        let limit = |head: &[u8]| {
            // A lone file is worth an error if it is only named like an archive.
            let is_named = !self.mount.is_tree() && names::is_archive(name);
            (container::is_archive(head) || is_named).then_some(FILE_LIMIT)
        };
        let (bytes, path) =
            (files.read_if(self.file.stored, &limit)?, self.mount.tree_path(self.file));
        if bytes.is_none() || !path.is_empty() {
            let path = if path.is_empty() { name.clone() } else { path.to_string() };
            self.push(path, files.size(self.file.stored)?, bytes.is_some());
        }
        bytes.map_or(Ok(()), |bytes| self.members(&bytes, (&path, ""), 0))
    }

    /// `paths` are those of the outermost file, and of this archive within it.
    fn members(&mut self, bytes: &[u8], paths: (&str, &str), depth: usize) -> Result<(), Cause> {
        let archive = Archive::open(bytes)?;
        self.unpacked += archive.decoded_len();
        for (index, name) in tree_names(&archive).iter().enumerate() {
            let (bytes, within) = (archive.read(index)?, join(paths.1, name));
            self.unpacked += bytes.len().max(1 << 10);
            if depth > DEEPEST || self.unpacked > UNPACK_LIMIT {
                let limit = UNPACK_LIMIT >> 20;
                let why =
                    format!("it is nested over {DEEPEST} deep, or unpacks to over {limit} MiB");
                return Err(Cause::refused(why));
            }
            let is_archive = container::is_archive(&bytes);
            let info = || self.mount.member_info(self.file, &within);
            if is_archive && !self.project.filter.may_be_within(&info()) {
                continue;
            }
            self.push(join(paths.0, &within), bytes.len() as u64, is_archive);
            if is_archive {
                self.members(&bytes, (paths.0, &within), depth + 1)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, path: String, size: u64, is_archive: bool) {
        let member = MemberKind::of(names::classify(&path).1).map(|it| it.noun());
        let kind = is_archive.then_some("archive").or(member);
        self.found.push(Listed { path, size, kind });
    }
}
