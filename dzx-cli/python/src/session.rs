//! Opens, searches and saves a source.

use std::{ops::ControlFlow, path::PathBuf};

use dzx_core::{
    Project,
    files::WriteOptions,
    mods,
    project::{Destination, Manifest, OpenOptions, Room, Selection},
    session::{self, LayoutHandle},
};
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyBytes, PyDict},
};

use crate::{
    edits::{self, Done, Step},
    entry::Entry,
    error::Outcome,
    layout::Layout,
    schema::{game_named, schemas_in},
    worker::{self, Interrupt, Shared, Stop},
};

/// A stage, a room (which is -1 for the stage file) and a member.
#[derive(FromPyObject)]
pub struct Where(Option<String>, Option<i16>, Option<String>);

impl From<Where> for Selection {
    fn from(Where(stage, room, member): Where) -> Self {
        let room = room.map(|room| room.try_into().map_or(Room::None, Room::Number));
        Self { stage, room, member }
    }
}

#[derive(FromPyObject)]
enum Within<'py> {
    Layout(PyRef<'py, Layout>),
    Place(Where),
}

/// A game's name, a folder of schemas, a baseline, and whether the source is to be taken as complete.
#[derive(FromPyObject)]
pub struct Opening(Option<String>, Option<PathBuf>, Option<PathBuf>, bool);

#[pyclass(frozen, module = "dzx._native")]
pub struct Session {
    pub shared: Shared,
}

#[pyclass(frozen, module = "dzx._native")]
pub struct Checkpoint(session::Checkpoint);

/// Listens to a write, and stops it if the caller is interrupted.
pub fn heed<T>(stop: &Stop) -> impl Fn(T) -> ControlFlow<()> + Sync {
    |_| if stop.is_asked() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

fn open(
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    options: OpenOptions,
    baseline: Option<PathBuf>,
) -> Outcome<Project> {
    let project = match (bytes, Manifest::folder_of(&path)) {
        (Some(bytes), _) => {
            Project::from_bytes(&path.to_string_lossy().replace('\\', "/"), bytes, options)
        }
        (None, Some(folder)) => {
            return Ok(Project::open_mod(folder, baseline.as_deref(), options)?);
        }
        (None, None) => Project::open_with(&path, options)?,
    };
    let Some(game) = baseline else { return Ok(project) };
    Ok(project.over(&mods::patched(&Project::open_with(game, options)?)?, &Selection::default()))
}

fn unsearched(session: &dzx_core::Session, layout: LayoutHandle) -> impl Iterator<Item = String> {
    let chunks = session.layout(layout).hex_chunks().filter(|it| it.schema().is_some());
    let file = session.location(layout);
    chunks
        .map(move |it| format!("{file}: {} could not be decoded, and was not searched", it.name()))
}

#[pymethods]
impl Session {
    /// With `bytes`, the path is only their name.
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        bytes: Option<PyBackedBytes>,
        opening: Opening,
    ) -> PyResult<Self> {
        let Opening(game, schemas, baseline, assume_complete) = opening;
        let (game, bytes) =
            (game.as_deref().map(game_named).transpose()?, bytes.map(|it| it.to_vec()));
        worker::run(py, Interrupt::Abandon, move |_| {
            let options = OpenOptions { schemas: schemas_in(schemas)?, game };
            let mut session = dzx_core::Session::new(open(path, bytes, options, baseline)?)?;
            session.assume_complete(assume_complete);
            Ok(Self { shared: Shared::new(session) })
        })
    }

    /// The session of an entry or a layout.
    #[staticmethod]
    fn of(part: &Bound<PyAny>) -> PyResult<Self> {
        let shared = match part.cast::<Entry>() {
            Ok(entry) => &entry.get().session,
            Err(_) => &part.cast::<Layout>()?.get().session,
        };
        Ok(Self { shared: shared.clone() })
    }

    fn disc_id(&self, py: Python) -> Option<String> {
        self.shared.lock(py).source().disc_id().map(Into::into)
    }

    fn is_project(&self, py: Python) -> bool {
        self.shared.lock(py).source().manifest().is_some()
    }

    /// The layouts that fit. With `is_one`, it is an error unless there is just one.
    fn layouts(&self, py: Python, selection: Where, is_one: bool) -> PyResult<Vec<Layout>> {
        let selection = Selection::from(selection);
        // An answer that is known takes less time than starting a thread.
        let known = self.shared.lock(py).known_layouts(&selection);
        let handles = match known.filter(|it| !is_one || it.len() == 1) {
            Some(known) => known,
            None if is_one => {
                vec![self.shared.run(py, move |it| Ok(it.only_layout(&selection)?))?]
            }
            None => self.shared.run(py, move |it| Ok(it.layouts(&selection)?))?,
        };
        Ok(handles
            .into_iter()
            .map(|handle| Layout { session: self.shared.clone(), handle })
            .collect())
    }

    /// The matches, and a warning for each chunk that could not be searched.
    fn find(
        &self,
        py: Python,
        query: String,
        within: Within,
    ) -> PyResult<(Vec<Entry>, Vec<String>)> {
        let within = match within {
            Within::Layout(layout) => Ok(layout.handle),
            Within::Place(place) => Err(Selection::from(place)),
        };
        let (found, unread) = self.shared.run(py, move |session| {
            let layouts = match within {
                Ok(layout) => session.require(layout).map(|()| vec![layout])?,
                Err(place) => match session.searched(&query, &place)? {
                    none if none.is_empty() => vec![session.only_layout(&place)?],
                    layouts => layouts,
                },
            };
            let unread = layouts.iter().flat_map(|&layout| unsearched(session, layout)).collect();
            Ok((session.find_in(&query, &layouts)?, unread))
        })?;
        Ok((Entry::all(&self.shared, found), unread))
    }

    fn edit<'py>(&self, py: Python<'py>, steps: Vec<Step>) -> PyResult<Done<'py>> {
        edits::edit(py, &self.shared, steps)
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        patches: Vec<(PathBuf, Option<String>)>,
        variables: &Bound<PyDict>,
    ) -> PyResult<Done<'py>> {
        edits::apply(py, &self.shared, patches, variables)
    }

    fn undo(&self, py: Python) -> bool {
        self.shared.lock(py).undo()
    }

    fn redo(&self, py: Python) -> bool {
        self.shared.lock(py).redo()
    }

    fn checkpoint(&self, py: Python) -> Checkpoint {
        Checkpoint(self.shared.lock(py).checkpoint())
    }

    fn merge_since(&self, py: Python, start: &Checkpoint) {
        self.shared.lock(py).merge_since(start.0);
    }

    fn discard_since(&self, py: Python, start: &Checkpoint) {
        self.shared.lock(py).discard_since(start.0);
    }

    /// Without a path, in place. It gives the files written, and warnings.
    fn save(
        &self,
        py: Python,
        path: Option<PathBuf>,
        program: String,
        force: bool,
        check: bool,
    ) -> PyResult<(Vec<PathBuf>, Vec<String>)> {
        self.shared.run_with(py, Interrupt::Await, move |session, stop| {
            let (job, progress) = (session.job(&program), heed(stop));
            let options = WriteOptions {
                force,
                job: Some(&job),
                progress: Some(&progress),
                ..Default::default()
            };
            let to = path.map_or(Destination::InPlace, Destination::Path);
            let (written, findings) = match check {
                true => session.save_and_check(&to, &options)?,
                false => (session.save_with(&to, &options)?, Vec::new()),
            };
            let caused =
                findings.iter().map(|it| format!("this edit causes {it}. Cure: {}", it.rule.cure));
            Ok((written.files, caused.chain(written.notes).collect()))
        })
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.shared.id() == other.shared.id()
    }

    /// Its one file with the edits in it, and warnings.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>, Vec<String>)> {
        let (bytes, notes) = self.shared.run(py, |session| Ok(session.to_bytes()?))?;
        Ok((PyBytes::new(py, &bytes), notes))
    }
}
