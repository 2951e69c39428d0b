//! An open file together with the project around it, which is what each question is asked of.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use itertools::Itertools;

use super::{
    buffer::Buffer,
    node::{Node, Scope},
    root::{Snapshot, is_copy},
};
use crate::{
    Kind, Schemas,
    analysis::{
        matching::{EntryPos, Pairs},
        xref::{Index, Site, Spot, View},
    },
    files,
    formats::text::{self, Spans},
    project::{Document, Location},
    util::difference,
};

/// An open file, as [`Workspace::source`](super::Workspace::source) gives it.
pub struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) buffer: &'a Buffer,
    pub(super) schemas: Schemas,
    pub(super) snapshot: Option<&'a Snapshot>,
    pub(super) buffers: &'a BTreeMap<PathBuf, Buffer>,
    views: RefCell<HashMap<Location, Rc<View<'a>>>>,
}

/// A part of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileSpan {
    /// The file.
    pub path: PathBuf,
    /// All of its text, as it is in the editor or else on disk.
    pub text: Arc<str>,
    /// The part.
    pub span: Range<usize>,
}

/// A change to a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileEdit {
    /// What is replaced.
    pub old: FileSpan,
    /// What takes its place.
    pub new: String,
    /// The file does not exist yet.
    pub creates: bool,
}

impl FileEdit {
    /// The smallest edit that turns the text of a file into `new`, if the two differ.
    pub(super) fn between(path: &Path, old: Arc<str>, new: &str) -> Option<Self> {
        // Reading a text drops its byte order mark.
        let new = &[&old[..old.len() - without_bom(&old).len()], without_bom(new)].concat();
        let (mut span, mut added) = difference(&old, new);
        // An editor has no position between the two bytes of a line's end.
        if old[..span.start].ends_with('\r') {
            (span.start, added.start) = (span.start - 1, added.start - 1);
        }
        if old[span.end..].starts_with('\n') {
            (span.end, added.end) = (span.end + 1, added.end + 1);
        }
        let (is_same, new) = (*old == **new, new[added].to_owned());
        (!is_same).then(|| Self {
            old: FileSpan { path: path.into(), text: old, span },
            new,
            creates: false,
        })
    }
}

pub(super) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{FEFF}').unwrap_or(text)
}

impl<'a> Source<'a> {
    pub(super) fn new(
        path: &Path,
        buffers: &'a BTreeMap<PathBuf, Buffer>,
        snapshot: Option<&'a Snapshot>,
        schemas: Schemas,
    ) -> Option<Self> {
        let (path, buffer) = buffers.get_key_value(path).filter(|it| it.1.language.is_some())?;
        Some(Self { path, buffer, schemas, snapshot, buffers, views: RefCell::default() })
    }

    /// The same file with another text.
    pub(super) fn with_buffer<'b>(&'b self, buffer: &'b Buffer) -> Source<'b> {
        let Self { path, schemas, snapshot, buffers, .. } = *self;
        Source { path, buffer, schemas, snapshot, buffers, views: RefCell::default() }
    }

    /// Its text, which all offsets count the bytes of.
    pub fn text(&self) -> &'a Arc<str> {
        &self.buffer.reading.text
    }

    pub(super) fn root(&self) -> Node<'a> {
        Node::root(self.buffer, self.schemas)
    }

    pub(super) fn index(&self) -> Option<&'a Index> {
        Some(&self.snapshot?.index)
    }

    /// Where it is in its project, if it is a layout.
    pub(super) fn location(&self) -> Option<&'a Location> {
        self.snapshot?.locations.get(self.path)
    }

    /// The field that a node gives a value, unless the entry has a default in the place of that: it
    /// is a mistake, or such as `By(10)` in a patch.
    pub(super) fn given<'n>(&self, node: &Node<'n>) -> Option<Site<'n>> {
        let (span, errors) = (node.term.span(), &self.buffer.reading.errors);
        let is_sound = errors.iter().all(|it| !(span.start..=span.end).contains(&it.span.start));
        node.site()
            .filter(|_| is_sound && (node.scope.layout.is_some() || node.term.value().is_some()))
    }

    pub(super) fn is_editable(&self) -> bool {
        !self.buffer.is_json() && !is_copy(self.path)
    }

    /// The view from its own layout; in a patch, from the one that the step at `scope` names.
    pub(super) fn view(&self, scope: Scope) -> Option<Rc<View<'a>>> {
        let index = self.index()?;
        let named = || {
            let room = scope.room?;
            let kind = Some(if room.is_some() { Kind::Room } else { Kind::Stage });
            let mut files = index.stage(scope.stage?).iter();
            files
                .find(|it| (it.location.room(), it.layout.kind()) == (room, kind))
                .map(|it| (&it.location, &it.layout))
        };
        let (location, layout) = self.location().zip(self.buffer.layout()).or_else(named)?;
        let mut views = self.views.borrow_mut();
        Some(
            views
                .entry(location.clone())
                .or_insert_with(|| index.view(location, layout).into())
                .clone(),
        )
    }

    pub(super) fn span(&self, span: Range<usize>) -> FileSpan {
        FileSpan { path: self.path.into(), text: self.text().clone(), span }
    }

    pub(super) fn edit(&self, span: Range<usize>, new: String) -> FileEdit {
        FileEdit { old: self.span(span), new, creates: false }
    }

    pub(super) fn rewritten(&self, new: &str) -> Option<FileEdit> {
        FileEdit::between(self.path, self.text().clone(), new)
    }

    /// The user's own text of a layout, from the editor or else from disk.
    pub(super) fn text_of(&self, location: &Location) -> Option<(PathBuf, Buffer)> {
        let snapshot = self.snapshot?;
        let open = snapshot.locations.iter().find(|it| it.1 == location && !is_copy(it.0));
        let path = open
            .map(|it| it.0.clone())
            .or_else(|| location.is_text().then(|| location.path().into()))?;
        let saved =
            || Some(Buffer::new(&path, files::read_text(&path).ok()?.1.into(), self.schemas));
        let buffer = self.buffers.get(&path).cloned().or_else(saved)?;
        let is_the_games =
            snapshot.unpatched.manifest().is_some() && !snapshot.unpatched.holds(location);
        (!is_the_games).then_some((path, buffer))
    }

    /// Where each spot is in a text.
    pub(super) fn locate(&self, spots: &[Spot]) -> Vec<FileSpan> {
        let mut found = Vec::new();
        for (location, spots) in &spots.iter().chunk_by(|it| &it.location) {
            let spots = spots.collect_vec();
            let located = match self.location() == Some(location) {
                true => in_buffer(self.path, self.buffer, None, &spots),
                false => self.in_other_file(location, &spots),
            };
            found.extend(located.into_iter().flatten());
        }
        found
    }

    fn in_other_file(&self, location: &Location, spots: &[&Spot]) -> Option<Vec<FileSpan>> {
        let (snapshot, index) = (self.snapshot?, self.index()?);
        let documents = location
            .stage()
            .map_or_else(|| index.documents(), |it| index.members(it, location.member_kind()));
        let document = documents.iter().find(|it| it.location == *location)?;
        let own = self
            .text_of(location)
            .and_then(|(path, buffer)| in_buffer(&path, &buffer, Some(document), spots));
        own.or_else(|| {
            let path = snapshot.copies.join(format!("{}.ron", location.tree_path()));
            let note = format!(
                "// A read-only copy of {}. Changes to it have no effect.\n",
                location.tree_path()
            );
            let text = note + &text::write(&document.layout, &Default::default());
            files::write_read_only(&path, text.as_bytes()).ok()?;
            let spans = Spans::new(&text, &document.layout);
            let text: Arc<str> = (&*text).into();
            Some(
                spots
                    .iter()
                    .map(|it| FileSpan {
                        path: path.clone(),
                        text: text.clone(),
                        span: find(&spans, it, it.entry),
                    })
                    .collect(),
            )
        })
    }
}

/// The spots in a text. They are those of `seen`, if given: what the project's patches make of that
/// text, or an earlier version of it. It gives nothing if the text lacks one of their entries.
fn in_buffer(
    path: &Path,
    buffer: &Buffer,
    seen: Option<&Document>,
    spots: &[&Spot],
) -> Option<Vec<FileSpan>> {
    let (layout, spans) = (buffer.layout()?, buffer.reading.spans()?);
    let other = seen.filter(|it| !it.layout.has_same_chunks(layout));
    let pairs = other.map(|it| Pairs::between(layout, &it.layout));
    let locate = |spot: &&Spot| {
        let entry = match pairs.as_ref().zip(spot.entry) {
            Some((pairs, (chunk, index))) => {
                Some(pairs.old_of(EntryPos { chunk, index }).map(|it| (it.chunk, it.index))?)
            }
            None => spot.entry,
        };
        Some(FileSpan {
            path: path.into(),
            text: buffer.reading.text.clone(),
            span: find(&spans, spot, entry),
        })
    };
    spots.iter().map(locate).collect()
}

fn find(spans: &Spans, spot: &Spot, entry: Option<(usize, usize)>) -> Range<usize> {
    entry.map_or(spans.layout(), |(chunk, index)| {
        spans.find(chunk, Some(index), &spot.items, spot.field)
    })
}
