//! The editor: the map's page, with requests that read and change a source. `docs/editor.md` is its
//! manual. It knows no network, so a server only has to pass bytes in and out.

mod form;
mod history;
mod keeping;
mod lists;
mod open_stage;
mod palette;
mod poses;
mod relations;
mod request;
mod stages;
mod steps;
mod surfaces;
mod unsaved;
mod working_copy;

use std::path::{Path, PathBuf};

use serde::Serialize;

use self::{
    form::Form,
    history::{History, Step},
    keeping::{Abilities, Keeping},
    relations::Subject,
    request::{Action, Items, Refusal, Request, in_words, refused},
    stages::Stages,
    steps::Target,
    surfaces::Surfaces,
    working_copy::{EditedMember, WorkingCopy},
};
use super::page::{
    details::{Ref, chunk_key, path_of},
    links::Entrances,
    shell::{EDITOR, json_of},
};
use crate::{
    analysis::xref,
    diagnostic::{Error, printable, words::counted},
    files::{self, Written, slashed},
    project::{Project, Selection},
    session::EntryHandle,
};

/// A source that is being edited in a browser.
pub struct Editor {
    copy: WorkingCopy,
    abilities: Abilities,
    stages: Stages,
    history: History,
    entrances: Entrances,
    /// The folder of journals.
    home: PathBuf,
    /// The stage and the room to show first.
    start: (String, Option<u8>),
    /// It grows with every change, so that a page that has missed one edits nothing by mistake.
    revision: u64,
    /// What the user has not been told yet.
    news: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status<'a> {
    revision: u64,
    source: String,
    #[serde(flatten)]
    abilities: &'a Abilities,
    /// The paths of the members with unsaved edits.
    unsaved: Vec<&'a str>,
    undo: Option<&'a str>,
    redo: Option<&'a str>,
    conflicts: Vec<String>,
    news: Vec<String>,
}

/// What an action did.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Done {
    /// The stage that it happened in.
    stage: String,
    selected: Vec<Ref>,
    notes: Vec<String>,
    /// All that the page has read is out of date.
    is_reopened: bool,
    has_new_ground: bool,
}

impl Editor {
    /// Opens `project` at the stage and room of `start`. Unsaved work is kept in the folder `home`, and
    /// what an earlier run has left there for this source comes back.
    ///
    /// # Errors
    /// The source has no layout that can be read, it is standard input, another editor has it open, or
    /// `home` cannot be written.
    pub fn open(project: &Project, start: &Selection, home: &Path) -> Result<Self, Error> {
        if files::is_stdin(project.path()) {
            return Err(refused(
                "standard input cannot be edited; give a file, a folder or a disc image",
            ));
        }
        let copy = WorkingCopy::open(project.whole(), home)?;
        let mut stages = Stages::list(&copy.view)?;
        let start = stages.first(&copy, start)?;
        let restored = (!copy.edited.is_empty()).then(|| counted(copy.edited.len(), "file"));
        let news =
            restored.map(|files| format!("The unsaved edits to {files} from last time are back."));
        let patched = project.manifest().filter(|it| !it.patches.is_empty()).map(|_| {
            "The project's patches are not shown. They run on your edits in each build.".to_owned()
        });
        copy.remember();
        let (history, entrances, home) =
            (History::of(&copy.session), Entrances::default(), home.to_owned());
        Ok(Self {
            abilities: Abilities::of(copy.session.source()),
            copy,
            stages,
            history,
            entrances,
            home,
            start,
            revision: 1,
            news: news.into_iter().chain(patched).collect(),
        })
    }

    /// The sources that have been opened with this `home` and are still there, the latest first.
    pub fn recent(home: &Path) -> Vec<PathBuf> {
        files::journal::recent(home)
    }

    /// The page, which sends its requests to the address `api` beside its own.
    ///
    /// # Errors
    /// The first stage can no longer be read.
    pub fn page(&mut self) -> Result<String, Error> {
        let schema = self.stages.open(&self.copy.view, &self.start.0)?.map.schema;
        let mut page = EDITOR.start(&printable(&self.name()));
        let summaries = self.stages.summaries(&self.copy.view, schema);
        EDITOR.finish(&mut page, &summaries, (&self.start.0, self.start.1), false);
        Ok(page)
    }

    /// Answers a request of the page.
    ///
    /// # Errors
    /// It is not a request, or is refused. The error is JSON for the page too.
    pub fn answer(&mut self, request: &[u8]) -> Result<Vec<u8>, Vec<u8>> {
        let request = serde_json::from_slice(request)
            .map_err(|it| refused(format!("this is no request: {it}")));
        request
            .and_then(|it| self.dispatch(it))
            .map_err(|it| json_of(&Refusal::from(it)).into_bytes())
    }

    fn name(&self) -> String {
        let path = files::paths::resolved(self.copy.view.path());
        path.file_name().map_or_else(|| slashed(&path), |name| name.to_string_lossy().into_owned())
    }

    fn dispatch(&mut self, request: Request) -> Result<Vec<u8>, Error> {
        let (project, stages) = (&self.copy.view, &mut self.stages);
        let json = match request {
            Request::Status => {
                self.follow_disk()?;
                self.status()
            }
            Request::Stage { stage } => stages.open(project, &stage)?.json(project, None)?,
            Request::Ground { stage } => stages.open(project, &stage)?.ground(),
            Request::Scene { stage, file, part } => {
                let open = stages.open(project, &stage)?;
                let document = &open.map.files[open.file(&file)?].document;
                return super::scene::of_room(project, &open.map, document, part);
            }
            Request::Palette { stage } => json_of(&palette::offers(stages.open(project, &stage)?)),
            Request::Relations { entry } => {
                json_of(&subject(project, stages, &entry)?.relations(&self.entrances)?)
            }
            Request::FlagUsers { entry, flag } => {
                json_of(&subject(project, stages, &entry)?.flag_users(flag)?)
            }
            Request::Form { entry, items } => {
                let (located, index) =
                    (subject(project, stages, &entry)?.located, xref::Index::new(project));
                let view = index.view(&located.document.location, &located.document.layout);
                json_of(&Form::of(&view, Some(located.chunk), located.item(&items)?))
            }
            Request::Choices { entry, items, field } => {
                let (located, index) =
                    (subject(project, stages, &entry)?.located, xref::Index::new(project));
                let view = index.view(&located.document.location, &located.document.layout);
                json_of(&form::choices(&view, Some(located.chunk), located.item(&items)?, &field)?)
            }
            Request::Surface { stage, area } => {
                json_of(&Surfaces::around(project, stages.open(project, &stage)?, area)?.form()?)
            }
            Request::SurfaceChoices { stage, area, field } => {
                let surfaces = Surfaces::around(project, stages.open(project, &stage)?, area)?;
                json_of(&surfaces.choices(&field)?)
            }
            Request::Find { query, stage } => {
                json_of(&lists::find(project, stages, &query, stage.as_deref())?)
            }
            Request::Changes => json_of(&lists::changes(&self.copy, stages)),
            Request::Do { revision, .. } if revision != self.revision => {
                return Err(refused(
                    "the stage has changed meanwhile, so nothing was done; try again",
                ));
            }
            Request::Do { stage, selected, action, .. } => self.act(stage, &selected, &action)?,
        };
        Ok(json.into_bytes())
    }

    fn follow_disk(&mut self) -> Result<bool, Error> {
        let has_changed = self.copy.follow_disk()?;
        if has_changed {
            self.start_afresh()?;
            self.news
                .push("Files have changed outside the editor, and have been read again.".into());
        }
        Ok(has_changed)
    }

    /// Forgets all that rests on the session, once that is a new one.
    fn start_afresh(&mut self) -> Result<(), Error> {
        self.history = History::of(&self.copy.session);
        self.abilities = Abilities::of(self.copy.session.source());
        self.revision += 1;
        self.stages.close_others(None);
        self.stages = Stages::list(&self.copy.view)?;
        Ok(())
    }

    fn status(&mut self) -> String {
        let (news, WorkingCopy { session, edited, conflicts, .. }) =
            (std::mem::take(&mut self.news), &self.copy);
        json_of(&Status {
            revision: self.revision,
            source: self.name(),
            abilities: &self.abilities,
            unsaved: edited.keys().map(String::as_str).collect(),
            undo: self.history.to_undo(session).map(|step| &*step.label),
            redo: self.history.to_redo(session).map(|step| &*step.label),
            conflicts: conflicts.iter().map(|(it, why)| format!("{}: {why}", it.path)).collect(),
            news,
        })
    }

    /// Gives what it did, the status, and the files of the stage that have changed.
    fn act(&mut self, stage: String, selected: &[Ref], action: &Action) -> Result<String, Error> {
        let open = &*self.stages.open(&self.copy.view, &stage)?;
        let mut target =
            Target { session: &mut self.copy.session, view: &self.copy.view, stage: open };
        let handle = |entry| Some(target.handle(entry, &Items::new()).ok()?.1);
        let (before, mut selected) = (selected, Vec::from_iter(selected.iter().filter_map(handle)));
        let mut done = Done { stage, ..Done::default() };
        let mut unkept = None;
        match action {
            Action::Edit { edit, label, anyway } => {
                let (depth, start) = (target.session.history().0, target.session.checkpoint());
                let outcome = target.run(edit, *anyway)?;
                unkept =
                    self.copy.refresh().inspect_err(|_| self.copy.session.discard_since(start))?;
                let after = if outcome.added.is_empty() { selected.clone() } else { outcome.added };
                let sides = [std::mem::replace(&mut selected, after.clone()), after];
                let step =
                    Step { label: label.clone(), stage: Some(done.stage.clone()), selected: sides };
                self.history.note(&self.copy.session, depth, step);
                done.notes = outcome.notes;
            }
            Action::Undo | Action::Redo => {
                let (is_redo, session) = (matches!(action, Action::Redo), target.session);
                let step = if is_redo {
                    self.history.to_redo(session)
                } else {
                    self.history.to_undo(session)
                };
                let step =
                    step.ok_or_else(|| refused("there is nothing more to take back or to redo"))?;
                _ = if is_redo { session.redo() } else { session.undo() };
                done.stage = step.stage.clone().unwrap_or(done.stage);
                selected.clone_from(&step.selected[usize::from(is_redo)]);
                unkept = self.copy.refresh()?;
            }
            Action::Save => (done.notes, done.is_reopened) = (self.save()?, true),
            Action::NewProject { folder } => {
                (done.notes, done.is_reopened) = (self.save_as_project(folder)?, true);
            }
            Action::Play => (done.notes, done.is_reopened) = (self.play()?, true),
            Action::DropConflicts => self.copy.drop_conflicts()?,
        }
        self.revision += 1;
        done.notes.extend(
            unkept.map(|why| format!("this would not survive a crash: {}", in_words(&why))),
        );
        done.selected = if done.is_reopened {
            before.to_vec()
        } else {
            selected.iter().filter_map(|it| self.ref_of(&done.stage, it)).collect()
        };
        let new_floors = std::mem::take(&mut self.copy.new_floors);
        done.has_new_ground = !new_floors.is_empty();
        self.stages.close_others(Some(&*done.stage).filter(|_| !done.is_reopened));
        let open = self.stages.open(&self.copy.view, &done.stage)?;
        let changed = open.update(&self.copy.view, &new_floors);
        let update =
            open.json(&self.copy.view, Some(&changed[..]).filter(|_| !done.is_reopened))?;
        Ok(format!(r#"{{"done":{},"status":{},"update":{update}}}"#, json_of(&done), self.status()))
    }

    fn save(&mut self) -> Result<Vec<String>, Error> {
        if self.abilities.keeping == Keeping::NeedsProject {
            return Err(refused("the game itself is never changed; make a project to save in"));
        } else if self.follow_disk()? {
            return Err(refused(
                "files have just changed outside the editor, so nothing was saved; look, and save again",
            ));
        }
        let written = self.write()?;
        let files = Vec::from_iter(written.files.iter().map(|path| slashed(path)));
        let said =
            if let [only] = &files[..] { only.clone() } else { counted(files.len(), "file") };
        Ok([format!("saved {said}")].into_iter().chain(written.notes).collect())
    }

    fn write(&mut self) -> Result<Written, Error> {
        let mends_a_scene = self.copy.edited.values().any(EditedMember::resizes_a_scene_file);
        let written = self.copy.save()?;
        // The session knows nothing of the room sizes that the writer has put in the scene.
        if mends_a_scene && self.abilities.keeping == Keeping::Files {
            self.copy.reopen()?;
            self.start_afresh()?;
        }
        Ok(written)
    }

    fn save_as_project(&mut self, folder: &str) -> Result<Vec<String>, Error> {
        let (project, mut notes) = keeping::project_in(folder, self.copy.session.source())?;
        self.copy.move_to(project, &self.home)?;
        self.start_afresh()?;
        self.write()?;
        let path = self.copy.view.path().display();
        notes.insert(0, format!("saved in the project {path}; open that folder next time"));
        Ok(notes)
    }

    fn play(&mut self) -> Result<Vec<String>, Error> {
        if self.abilities.keeping != Keeping::Project {
            return Err(refused("only a project can be played"));
        } else if !self.copy.edited.is_empty() {
            self.save()?;
            // The page has to read again, even if the build fails.
            self.revision += 1;
            self.stages.close_others(None);
        }
        self.follow_disk()?;
        keeping::play(self.copy.session.source())
    }

    /// Where an entry is now, unless it has been removed.
    fn ref_of(&self, stage: &str, entry: &EntryHandle) -> Option<Ref> {
        let session = &self.copy.session;
        let ((layout, chunk), index) =
            (session.holder(entry).ok()?, session.entry(entry).ok()?.index);
        Some((
            stage.to_owned(),
            path_of(session.location(layout)),
            chunk_key(session.layout(layout), chunk),
            index,
        ))
    }
}

fn subject<'a>(
    project: &'a Project,
    stages: &'a mut Stages,
    entry: &Ref,
) -> Result<Subject<'a>, Error> {
    stages.open(project, &entry.0)?;
    let stage = stages.opened(&entry.0)?;
    Ok(Subject { project, stages, stage, located: stage.locate(entry)? })
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Editor").field("source", &self.copy.view).finish_non_exhaustive()
    }
}
