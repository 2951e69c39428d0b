//! Turns what the user did into steps of a patch, and runs them.

use super::{
    form::typed,
    open_stage::{Located, OpenStage},
    palette::{NewEntry, free_flags, new_item, own_values},
    poses::{Values, posed},
    request::{Edit, Items, Pose, in_words, refused},
    surfaces::Surfaces,
};
use crate::{
    Session,
    diagnostic::{Error, Remedy},
    edit::patch::Term,
    project::Project,
    render::map::page::details::Ref,
    session::{self, EntryHandle},
};

/// What an edit did, besides changing layouts.
#[derive(Default)]
pub(super) struct Outcome {
    /// The entries that it made.
    pub added: Vec<EntryHandle>,
    /// What dzx chose, and what it warns of.
    pub notes: Vec<String>,
}

/// A session, and the stage whose entries the page names.
pub(super) struct Target<'a> {
    pub session: &'a mut Session,
    /// What the session holds, before the edit.
    pub view: &'a Project,
    pub stage: &'a OpenStage,
}

impl<'a> Target<'a> {
    /// The entry, or the item of it that `items` lead to.
    pub fn handle(
        &mut self,
        entry: &Ref,
        items: &Items,
    ) -> Result<(Located<'a>, EntryHandle), Error> {
        let located = self.stage.locate(entry)?;
        let layout = self.session.layout_at(&located.document.location)?;
        let whole = self.session.handle(layout, located.id.chunk, located.id.index);
        let item =
            items.iter().fold(whole, |owner, (list, at)| self.session.item(&owner?, list, *at));
        Ok((located, item.ok_or_else(|| refused("that entry is no longer there"))?))
    }

    /// Makes an edit as one step of the history.
    pub fn run(&mut self, edit: &Edit, anyway: bool) -> Result<Outcome, Error> {
        let steps = self.steps(edit)?;
        let mut run = |assumes| {
            self.session.assume_complete(assumes);
            let report = self.session.run(steps.clone());
            self.session.assume_complete(false);
            report
        };
        let mut notes = Vec::new();
        let is_adding = matches!(edit, Edit::Add(_) | Edit::Duplicate { .. });
        let report = match run(anyway) {
            // A new entry moves no other, so only its flag is in doubt, and it cannot do without one.
            Err(error) if is_adding && asks_for_trust(&error) => {
                notes.push(format!("its flag may be in use: {}", in_words(&error)));
                run(true)?
            }
            report => report?,
        };
        notes.splice(..0, report.choices.iter().map(|it| self.without_paths(&it.message)));
        notes.extend(report.warnings.iter().map(|warning| warning.message.clone()));
        let count = match edit {
            Edit::AddExit { .. } => 1,
            _ if is_adding => usize::MAX,
            _ => 0,
        };
        Ok(Outcome { added: report.entries.into_iter().take(count).collect(), notes })
    }

    /// A note without the paths of the edited files, which the page shows anyway.
    fn without_paths(&self, note: &str) -> String {
        let paths = self.session.touched().map(|it| self.session.location(it).path());
        let phrases = paths.flat_map(|path| [format!(" in {path}"), format!(" of {path}")]);
        phrases.fold(note.to_owned(), |note, phrase| note.replace(&phrase, ""))
    }

    fn steps(&mut self, edit: &Edit) -> Result<session::Edit, Error> {
        let table = &*self.stage.map.table;
        let to = |name, value: Option<u8>| Term::fields([(name, value.into())]);
        match edit {
            Edit::Set { entries, items, field, text } => self.each(entries, items, |located| {
                let value = typed(located.item(items)?, field, text)?;
                Ok(session::Edit::new("Set").with("new", Term::fields([(field, value)])))
            }),
            Edit::Place { poses } => self.each_posed(poses, |_, values| {
                (!values.is_empty())
                    .then(|| session::Edit::new("Set").with("new", Term::fields(values)))
            }),
            Edit::Duplicate { poses } => {
                self.each_posed(poses, |Located { document, chunk, entry, .. }, mut values| {
                    values.extend(free_flags(entry, true));
                    let schema = document.layout.schema();
                    let own = chunk.schema().filter(|_| poses.len() == 1);
                    values.extend(
                        own.into_iter().flat_map(|it| own_values(schema, document, it, entry)),
                    );
                    let copy = session::Edit::new("Copy");
                    Some(if values.is_empty() {
                        copy
                    } else {
                        copy.with("new", Term::fields(values))
                    })
                })
            }
            Edit::Remove { entries, items } => {
                self.each(entries, items, |_| Ok(session::Edit::new("Remove")))
            }
            Edit::SetLayer { entries, layer } => self.each(entries, &Items::new(), |_| {
                Ok(session::Edit::new("Move").with("to", to("layer", *layer)))
            }),
            Edit::SetRoom { entries, room } => self.each(entries, &Items::new(), |_| {
                Ok(session::Edit::new("Move").with("to", to("room", *room)))
            }),
            Edit::Add(addition) => {
                let NewEntry { document, layer, entry } = NewEntry::of(self.stage, addition)?;
                let add =
                    session::Edit::new("Add").within(self.session.layout_at(&document.location)?);
                let add = add.with("chunk", &*addition.chunk).with("entry", entry);
                Ok(layer.into_iter().fold(add, |add, layer| add.with("layer", layer)))
            }
            Edit::SetSurface { area, field, text } => {
                Surfaces::around(self.view, self.stage, *area)?.set(self.session, field, text)
            }
            Edit::AddExit { area } => {
                Surfaces::around(self.view, self.stage, *area)?.add_exit(self.session)
            }
            Edit::AddItem { entry, items, list, after, pos } => {
                self.each(std::slice::from_ref(entry), items, |located| {
                    let (item, index) = new_item(table, located, (items, list), *after, *pos)?;
                    Ok(session::Edit::new("Add")
                        .with("list", &**list)
                        .with("entry", item)
                        .with("before", index))
                })
            }
        }
    }

    /// The steps that `step` gives, each run on its entry.
    fn each(
        &mut self,
        entries: &[Ref],
        items: &Items,
        step: impl Fn(Located) -> Result<session::Edit, Error>,
    ) -> Result<session::Edit, Error> {
        entries.iter().try_fold(session::Edit::default(), |steps, entry| {
            let (located, handle) = self.handle(entry, items)?;
            Ok(steps.and(step(located)?.on(&handle)))
        })
    }

    fn each_posed(
        &mut self,
        poses: &[Pose],
        step: impl Fn(Located, Values) -> Option<session::Edit>,
    ) -> Result<session::Edit, Error> {
        poses.iter().try_fold(session::Edit::default(), |steps, pose| {
            let (located, handle) = self.handle(&pose.entry, &Items::new())?;
            let own = step(located, posed(&self.stage.map.table, located.entry, pose));
            Ok(steps.and(own.map(|it| it.on(&handle)).unwrap_or_default()))
        })
    }
}

fn asks_for_trust(error: &Error) -> bool {
    let told = error.diagnostics().into_iter().flat_map(|it| it.iter()).filter_map(|it| it.remedy);
    told.chain(error.remedy()).any(|remedy| remedy == Remedy::AssumeComplete)
}
