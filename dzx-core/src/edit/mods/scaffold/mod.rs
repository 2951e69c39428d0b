//! New stages and rooms in a project, from templates or as clones. `docs/new-stages.md` is the manual.

mod flags;
mod mend;
mod recipe;
mod stage_file;
mod staging;

use std::sync::Arc;

use recipe::Recipe;
use stage_file::StageFile;
use staging::Staging;

use crate::{
    Kind, Layout,
    diagnostic::{Cause, Error, Remedy},
    files::{Plan, paths::join},
    formats::{MemberKind, names},
    project::{Document, Project, Selection, manifest::is_within, members},
};

/// What is to be made, and what the user should be told.
pub struct Scaffold {
    /// The project's new files, its stage file and its manifest.
    pub plan: Plan,
    /// What was chosen or could not be mended, in sentences.
    pub notes: Vec<String>,
}

/// A stage of the project, with all that dzx can read of it.
struct Stage {
    /// As its folder spells it.
    name: String,
    folder: String,
    documents: Vec<Arc<Document>>,
}

impl Stage {
    fn load(project: &Project, name: &str) -> Result<Self, Error> {
        let selection = Selection { stage: Some(name.to_owned()), ..Selection::default() };
        let loaded = project.including(MemberKind::ALL).narrow(&selection).load();
        loaded.errors.into_iter().next().map_or(Ok(()), Err)?;
        let folder = members::stage_folder(project, name).unwrap_or_default();
        Ok(Self { name: names::file_name(&folder).to_owned(), folder, documents: loaded.documents })
    }

    fn file(&self) -> Result<&Document, Error> {
        let found = self.documents.iter().find(|it| it.layout.kind() == Some(Kind::Stage));
        Ok(found.ok_or_else(|| Error::new(&self.folder, Cause::refused("it has no stage file")))?)
    }

    /// The event list in the stage file's archive.
    fn event_list(&self) -> Option<&Document> {
        let archive = members::holder(self.file().ok()?.location.tree_path())?;
        self.within(archive).find(|it| it.layout.kind() == Some(Kind::Events))
    }

    /// The documents at or below `path`.
    fn within<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Document> {
        self.documents
            .iter()
            .map(|it| &**it)
            .filter(move |it| is_within(it.location.tree_path(), path))
    }
}

/// Adds a stage to a project: one room with a floor and a spawn point, or a clone of the stage `from`.
///
/// # Errors
/// It is no project, the name is taken or is one that the game cannot load, or `from` is missing.
pub fn new_stage(project: &Project, name: &str, from: Option<&str>) -> Result<Scaffold, Error> {
    let (project, recipe) = (&project.whole(), &Recipe::of(project)?);
    recipe.check_name(name).map_err(|why| project.error(Cause::refused(why)))?;
    let folder = members::stage_folder(project, name).unwrap_or_else(|| join(&recipe.folder, name));
    if !members::at(project, &folder)?.is_empty() {
        return Err(Error::new(folder, Cause::refused("that stage is there already")));
    }
    let mut staging = Staging::new(project);
    let slot = recipe.spare_slot(project);
    let own_slot = |stage: &mut Layout, notes: &mut Vec<String>| {
        mend::set_role(stage, "save_slot", slot.0.into());
        notes.extend(slot.1.as_ref().map(|other| {
            format!("{name} shares save slot {} with {other}, and so its saved flags", slot.0)
        }));
    };
    if let Some(from) = from {
        let source = Stage::load(project, from)?;
        source.file()?;
        staging.copy(&source.folder, &folder)?;
        for pattern in &recipe.beside_stage {
            staging
                .copy(&recipe::fill(pattern, &source.name, 0), &recipe::fill(pattern, name, 0))?;
        }
        for document in source.within(&source.folder) {
            let mut layout = document.layout.clone();
            mend::redirect_exits(&mut layout, (&source.name, None), (name, None));
            if layout.kind() == Some(Kind::Stage) {
                own_slot(&mut layout, &mut staging.notes);
            }
            staging.mended(document, (&source.folder, &folder), layout)?;
        }
    } else {
        for (path, kind) in recipe.stage.iter().chain(&recipe.room) {
            let (path, text) =
                (join(&folder, &recipe::fill(path, name, 0)), recipe.template(*kind)?);
            let mut layout = text.layout.clone();
            if *kind == Kind::Stage {
                own_slot(&mut layout, &mut staging.notes);
            }
            staging.made(&path, text.text, &layout)?;
        }
        recipe.borrowed.iter().try_for_each(|it| staging.borrow(it, &folder))?;
    }
    staging.finish(&[])
}

/// Adds a room to a stage of a project: a floor with a spawn point, or a clone of the room `from`,
/// which is given by its stage, if that is another, and its number.
///
/// Without a `stage`, it is the only one that the project adds to its game.
///
/// # Errors
/// It is no project, the stage or `from` is missing, or the number is taken or too high.
pub fn new_room(
    project: &Project,
    stage: Option<&str>,
    room: u8,
    from: Option<(Option<&str>, u8)>,
) -> Result<Scaffold, Error> {
    let (project, recipe) = (&project.whole(), &Recipe::of(project)?);
    let stage =
        Stage::load(project, &stage.map_or_else(|| own_stage(project), |it| Ok(it.to_owned()))?)?;
    let part = |stage: &Stage, pattern, room| {
        join(&stage.folder, &recipe::fill(pattern, &stage.name, room))
    };
    let archive = part(&stage, &recipe.room_parts[0], room);
    if room >= recipe.rooms {
        let why = format!("a room's number is from 0 to {}", recipe.rooms - 1);
        return Err(Error::new(archive, Cause::refused(why)));
    } else if !members::at(project, &archive)?.is_empty() {
        return Err(Error::new(archive, Cause::refused("that room is there already")));
    }
    let (mut staging, mut scripts) = (Staging::new(project), None);
    let mut stage_file = StageFile::new(&stage, recipe, from.map_or(0, |it| it.1), room)?;
    if let Some((other, old)) = from {
        let other = other.map(|name| Stage::load(project, name)).transpose()?;
        let source = other.as_ref().unwrap_or(&stage);
        let parts =
            recipe.room_parts.iter().map(|it| [part(source, it, old), part(&stage, it, room)]);
        let parts: Vec<_> = parts.collect();
        if members::at(project, &parts[0][0])?.is_empty() {
            return Err(Error::new(&parts[0][0], Cause::refused("there is no such room")));
        }
        stage_file.list_clone(source)?;
        for [from, to] in &parts {
            staging.copy(from, to)?;
            for document in source.within(from) {
                let mut layout = document.layout.clone();
                mend::redirect_exits(
                    &mut layout,
                    (&source.name, Some(old)),
                    (&stage.name, Some(room)),
                );
                stage_file.adopt(&mut layout, source)?;
                if layout.kind() == Some(Kind::Room) {
                    let own = (stage.file()?, recipe.has_spare_slot(&stage.file()?.layout));
                    staging.notes.extend(flags::make_own(project, own, (&mut layout, room))?);
                }
                staging.mended(document, (from, to), layout)?;
            }
        }
        scripts = stage_file.with_scripts(source)?;
    } else {
        stage_file.list_new(&recipe.template(Kind::Stage)?.layout);
        for (pattern, kind) in &recipe.room {
            let mut template = recipe.template(*kind)?;
            stage_file.adopt(&mut template.layout, &stage)?;
            staging.made(&part(&stage, pattern, room), template.text, &template.layout)?;
        }
    }
    let (change, notes) = stage_file.finish()?;
    staging.notes.extend(notes);
    staging.finish(&Vec::from_iter([change].into_iter().chain(scripts)))
}

/// The one stage that the project has and its game lacks.
fn own_stage(project: &Project) -> Result<String, Error> {
    let is_retail =
        |name: &str| project.game().stage_names().any(|it| it.eq_ignore_ascii_case(name));
    let own = project.without_baseline();
    let mut names: Vec<_> = own.stage_names().collect();
    names.dedup();
    names.retain(|name| !is_retail(name));
    match names[..] {
        [only] => Ok(only.to_owned()),
        _ => {
            Err(project
                .error(Cause::needs("nothing tells which stage gets the room", Remedy::Select)))
        }
    }
}
