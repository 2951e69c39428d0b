//! A stage that the page has asked for, kept up with the edits.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::request::{Items, refused};
use crate::{
    analysis::{check::StageChecker, references::EntryId},
    diagnostic::Error,
    model::layout::{Chunk, Entry},
    project::{Compared, Document, PathInfo, Project, Reading, Version},
    render::map::{
        Options,
        drawing::Drawing,
        page::{
            details::{self, Extras, Ref, chunk_key, path_of},
            floors::Ground,
            shell::json_of,
        },
        stage::{MapStage, StageFile, grouped},
    },
};

pub(super) struct OpenStage {
    pub map: MapStage,
    /// Its folder, unless no path tells one.
    folder: Option<String>,
    /// Why some of its files are left out.
    errors: Vec<String>,
    checker: StageChecker,
}

/// An entry of an open stage.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub id: EntryId,
    pub document: &'a Document,
    pub chunk: &'a Chunk,
    pub entry: Entry<'a>,
}

/// The members of the stage in a folder, or with none those of the whole project.
fn versions(project: &Project, folder: Option<&str>) -> Compared {
    let is_it = |stage: Option<&str>| {
        folder.is_none_or(|own| stage.is_some_and(|it| it.eq_ignore_ascii_case(own)))
    };
    let is_wanted = |info: &PathInfo| is_it(info.stage.as_deref());
    let reading = Reading { siblings: true, files: Some(&is_wanted), ..Reading::default() };
    let mut all = project.versions(reading);
    all.versions.retain(|it| it.current().is_some_and(|it| is_it(it.location.stage())));
    all
}

/// The stages in a folder, or with none those of the whole project, and what could not be read.
pub(super) fn read(
    project: &Project,
    folder: Option<&str>,
) -> Result<(Vec<MapStage>, Vec<Error>), Error> {
    let Compared { versions, mut errors } = versions(project, folder);
    let file = |it: &Version| StageFile::of(it, Some(&it.siblings()));
    let (files, bad): (Vec<_>, Vec<_>) = versions.par_iter().filter_map(file).unzip();
    errors.extend(bad.into_iter().flatten());
    if files.is_empty() {
        return Err(errors.into_iter().next().unwrap_or_else(|| project.nothing_found()));
    }
    Ok((grouped(files)?, errors))
}

impl OpenStage {
    /// `name` is that of a folder if `is_folder`, and otherwise one that [`read`] has given.
    pub fn open(project: &Project, name: &str, is_folder: bool) -> Result<Self, Error> {
        let folder = is_folder.then_some(name);
        let (stages, errors) = read(project, folder)?;
        let mut named = stages.into_iter().filter(|it| is_folder || it.name == name);
        let mut map = named.next().ok_or_else(|| refused(format!("there is no stage {name}")))?;
        let mut errors = Vec::from_iter(errors.iter().map(Error::to_string));
        errors.extend(
            named.next().map(|_| format!("the source holds {name} twice; only the first is shown")),
        );
        name.clone_into(&mut map.name);
        Ok(Self {
            map,
            folder: folder.map(str::to_owned),
            errors,
            checker: StageChecker::new(folder),
        })
    }

    /// Takes the files that have been edited, and the floors of these rooms. Gives their positions.
    pub fn update(&mut self, project: &Project, new_floors: &[Option<u8>]) -> Vec<usize> {
        if !new_floors.is_empty() {
            self.checker.floors_have_changed();
        }
        let mut changed = Vec::new();
        for version in versions(project, self.folder.as_deref()).versions {
            let Some(now) = version.current() else { continue };
            let is_it = |file: &StageFile| file.document.location == now.location;
            let Some(at) = self.map.files.iter().position(is_it) else { continue };
            let file = &mut self.map.files[at];
            if file.floor.is_some() && new_floors.contains(&file.room()) {
                if let Some((new, _)) = StageFile::of(&version, Some(&version.siblings())) {
                    *file = new;
                }
                changed.push(at);
            } else if !Arc::ptr_eq(&file.document, now)
                && !file.layout().has_same_chunks(&now.layout)
            {
                (file.document, file.old) = (now.clone(), StageFile::old_of(&version));
                changed.push(at);
            }
        }
        changed
    }

    /// Its JSON with all its findings, and the entries of the files at these positions, or else of all.
    pub fn json(&mut self, project: &Project, only: Option<&[usize]>) -> Result<String, Error> {
        let findings = self.checker.check(project)?;
        let is_here =
            |path| self.map.files.iter().any(|it| it.document.location.tree_path() == path);
        let findings =
            Vec::from_iter(findings.iter().filter(|it| is_here(it.location.tree_path())));
        let has_file = |at| only.is_none_or(|only| only.contains(&at));
        let drawing = Drawing::of_files(&self.map, &Options::default(), has_file);
        let (id, findings) = (&*self.map.name, &findings[..]);
        let extras =
            Extras { id, findings, source: None, offers_layers: true, has_file: &has_file };
        let (stage, fields) = details::stage(&drawing, &extras, |_, _| json!({}));
        let fields = json_of(&Vec::from_iter(fields.iter().map(|it| [it.name(), it.doc()])));
        Ok(format!(r#"{{"stage":{stage},"fields":{fields},"errors":{}}}"#, json_of(&self.errors)))
    }

    pub fn ground(&self) -> String {
        json_of(&Ground::of(&Drawing::of(&self.map, &Options::default())))
    }

    /// The position of the file with this path.
    pub fn file(&self, path: &str) -> Result<usize, Error> {
        let file = self.map.files.iter().position(|it| path_of(&it.document.location) == path);
        file.ok_or_else(|| refused(format!("the stage has no file {path}")))
    }

    pub fn locate(&self, (_, path, key, index): &Ref) -> Result<Located<'_>, Error> {
        let file = self.file(path)?;
        let document = &*self.map.files[file].document;
        let mut chunks = document.layout.chunks().iter().enumerate();
        let found = chunks.find(|(at, _)| chunk_key(&document.layout, *at) == *key).and_then(
            |(at, chunk)| {
                let (id, entry) = (
                    EntryId { file, chunk: at, index: *index },
                    chunk.table()?.entry(*index).ok()?,
                );
                Some(Located { id, document, chunk, entry })
            },
        );
        found.ok_or_else(|| refused(format!("{path} has no {key} {index}")))
    }

    pub fn ref_of(&self, id: EntryId) -> Ref {
        ref_in(&self.map.name, &self.map.files[id.file].document, (id.chunk, id.index))
    }
}

/// An entry by the position of its chunk and its index. `stage` is for a path that tells none.
pub(super) fn ref_in(stage: &str, document: &Document, (chunk, index): (usize, usize)) -> Ref {
    (stage.to_owned(), path_of(&document.location), chunk_key(&document.layout, chunk), index)
}

impl<'a> Located<'a> {
    /// The entry itself, or the item that `items` lead to.
    pub fn item(self, items: &Items) -> Result<Entry<'a>, Error> {
        let item =
            |entry: Entry<'a>, (list, index): &(String, usize)| entry.list(list)?.entry(*index);
        items.iter().try_fold(self.entry, item).map_err(|error| refused(error.to_string()))
    }
}
