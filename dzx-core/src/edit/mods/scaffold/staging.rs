//! Collects the files that a project gains, and what its manifest is to copy from the game.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use super::{Scaffold, recipe::Borrowed};
use crate::{
    Layout,
    diagnostic::{Cause, Error},
    files::{
        self, Contents, Files, Output, OverwritePolicy, Stamp, WriteOptions,
        folder::Folder,
        paths::{self, join},
    },
    formats::{MemberKind, binary, gltf, names, text},
    project::{
        Change, Destination, Document, Manifest, Project,
        manifest::{FILES, is_within},
        members,
    },
};

const WITHOUT_PATCHES: &str = "the clone has none of what the project's patches do to the original";

pub(super) struct Staging<'a> {
    project: &'a Project,
    /// By their paths below `files/`.
    files: BTreeMap<String, Vec<u8>>,
    /// What each path is a copy of.
    copies: BTreeMap<String, String>,
    deletions: Vec<String>,
    /// Those of the files that text has taken the place of.
    meshes: BTreeSet<String>,
    pub notes: Vec<String>,
}

impl<'a> Staging<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (files, copies, deletions, meshes, notes) = Default::default();
        Self { project, files, copies, deletions, meshes, notes }
    }

    /// Adds `layout` as text, which keeps the comments of `old`.
    pub fn made(&mut self, path: &str, old: &str, layout: &Layout) -> Result<(), Error> {
        let text = text::update(old.as_bytes(), layout);
        let text = text.map_err(|error| Error::new(path, Cause::Format(error.into(), None)))?;
        self.files.insert(format!("{path}.ron"), text);
        Ok(())
    }

    /// Makes `to` what `from` is: the game's files by way of the manifest, and the project's own as files.
    pub fn copy(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let (project, moved) = (self.project, |path: &str| format!("{to}{}", &path[from.len()..]));
        let Some(manifest) = project.manifest() else { return Ok(()) };
        if !manifest.patches.is_empty() && !self.notes.iter().any(|it| it == WITHOUT_PATCHES) {
            self.notes.push(WITHOUT_PATCHES.into());
        }
        let is_in_game = |path: &str| members::at(project.game(), path).map(|it| !it.is_empty());
        if !manifest.deletes(from) && is_in_game(from)? {
            self.copies.insert(to.to_owned(), from.to_owned());
        }
        for [source, target] in &manifest.copy {
            if is_within(&target.path, from) {
                self.copies.insert(moved(&target.path), source.path.clone());
            } else if is_within(from, &target.path) {
                let source = format!("{}{}", source.path, &from[target.path.len()..]);
                self.copies.extend(is_in_game(&source)?.then(|| (to.to_owned(), source)));
            }
        }
        let deleted = manifest
            .delete
            .iter()
            .filter(|it| it.path.len() > from.len() && is_within(&it.path, from));
        self.deletions.extend(deleted.map(|it| moved(&it.path)));
        let root = project.path().join(FILES);
        let own = match Folder::open(&root, None) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            own => own.map_err(|error| files::error_at(&root, error))?,
        };
        for (index, name) in own.names().iter().enumerate() {
            let path = names::classify(name).1;
            if is_within(path, from) {
                let bytes = own.read(index).map_err(|it| files::error_at(&root.join(name), it))?;
                self.files.insert(moved(name), bytes);
            }
        }
        Ok(())
    }

    /// Gives the copy of `document` the text of `layout`, if that differs.
    pub fn mended(
        &mut self,
        document: &Document,
        (from, to): (&str, &str),
        layout: Layout,
    ) -> Result<(), Error> {
        let path = format!("{to}{}", &document.location.tree_path()[from.len()..]);
        let is_its_mesh = |name: &&String| {
            let member = gltf::strip_extension(name).unwrap_or_default();
            MemberKind::of(&path) == Some(MemberKind::Collision)
                && members::holder(member) == members::holder(&path)
                && names::stem(member) == names::stem(&path)
        };
        // A mesh names its room's list, so only a whole stage can keep it.
        let mesh = self.files.keys().find(is_its_mesh).filter(|_| names::is_archive(to)).cloned();
        if mesh.is_none() && binary::write(&layout).ok() == binary::write(&document.layout).ok() {
            return Ok(());
        }
        self.meshes.extend(mesh);
        self.files.retain(|name, _| !names::classify(name).1.eq_ignore_ascii_case(&path));
        let old =
            document.text().unwrap_or_else(|| text::write(&layout, &Default::default()).into());
        self.made(&path, &old, &layout)
    }

    /// Has the stage in `folder` take something from a stage of the game.
    pub fn borrow(&mut self, borrowed: &Borrowed, folder: &str) -> Result<(), Error> {
        let game = self.project.game();
        let mut others: Vec<_> = game.stage_names().collect();
        others.dedup();
        for stage in borrowed.stages.iter().map(String::as_str).chain(others) {
            let from = join(&join(paths::parent(folder), stage), &borrowed.path);
            if !members::at(game, &from)?.is_empty() {
                self.copies.insert(join(folder, &borrowed.path), from);
                return Ok(());
            }
        }
        self.notes.push(format!(
            "the stage lacks {}, as no stage of {} has {}",
            borrowed.doc,
            game.name(),
            borrowed.path
        ));
        Ok(())
    }

    /// The plan of all this, and of `changes` to what the project has already.
    pub fn finish(self, changes: &[Change]) -> Result<Scaffold, Error> {
        let Self { project, mut files, copies, deletions, meshes, mut notes } = self;
        for mesh in meshes {
            files.remove(&mesh);
            notes.push(format!("the clone has its collision as text, in place of {mesh}"));
        }
        let mut plan = project.plan(changes, &Destination::InPlace, &WriteOptions::default())?;
        for (name, bytes) in files {
            let (contents, policy) = (Contents::Binary(bytes), OverwritePolicy::Unchanged(None));
            plan.outputs.push(Output {
                path: project.path().join(FILES).join(name),
                contents,
                policy,
            });
        }
        let copies: Vec<_> = copies.into_iter().map(|(to, from)| [from, to]).collect();
        if let Some(new) =
            project.manifest().map(|it| it.extended(&copies, &deletions)).transpose()?.flatten()
        {
            let path = project.path().join(Manifest::FILE);
            let policy = OverwritePolicy::Unchanged(Stamp::of(&path));
            plan.outputs.push(Output {
                path,
                contents: Contents::Text(new.text().to_owned()),
                policy,
            });
        }
        Ok(Scaffold { plan, notes })
    }
}
