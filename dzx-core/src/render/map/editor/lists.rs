//! Lists that reach across the game: what a query finds, and what has been changed.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use serde::Serialize;

use super::{open_stage::ref_in, stages::Stages, working_copy::WorkingCopy};
use crate::{
    Kind, Layout,
    analysis::{entry_ref::Place, query::Query},
    diagnostic::{Diagnostics, Error, printable},
    edit::diff::{ChangeKind, Detail, Diff, Difference},
    formats::{MemberKind, names},
    project::{Document, Project, Reading, Room, Selection, Version, source::Sources},
    render::map::{
        marks::anchor,
        page::details::{Ref, chunk_key, path_of},
        stage::is_own,
        style::MarkChange,
    },
};

/// A file's list has no more rows than this. New collision may differ in every triangle.
const MOST_CHANGES: usize = 500;

#[derive(Serialize)]
pub(super) struct FileChanges<'a> {
    stage: Option<&'a str>,
    path: String,
    kind: Option<Kind>,
    room: Option<u8>,
    count: usize,
    changes: Vec<EntryChange>,
}

#[derive(Serialize)]
struct EntryChange {
    change: MarkChange,
    text: String,
    to: Option<Ref>,
}

/// The entries for which a query holds, or for an item of which it does.
pub(super) fn find(
    project: &Project,
    stages: &mut Stages,
    text: &str,
    stage: Option<&str>,
) -> Result<Vec<Ref>, Error> {
    let locate = |mistakes| Diagnostics::new("query", text, mistakes);
    let query = Query::parse(text).map_err(locate)?;
    query.prepare(std::slice::from_ref(project)).map_err(locate)?;
    let documents = match stage {
        Some(name) => {
            stages.open(project, name)?.map.files.iter().map(|it| it.document.clone()).collect()
        }
        None => project.load().documents,
    };
    let games =
        documents.iter().map(|it| it.layout.schema()).unique_by(|it| it.game()).collect_vec();
    query.check(&games).map_err(locate)?;
    let mut refs = Vec::new();
    for (document, stage) in documents.iter().filter_map(|it| Some((it, stages.of(&it.location)?)))
    {
        let layout = &document.layout;
        refs.extend(query.find(layout, Place::of(layout, &document.location)).iter().filter_map(
            |found| {
                let chunk = layout.chunks().iter().position(|it| std::ptr::eq(it, found.chunk))?;
                Some(ref_in(stage, document, (chunk, found.index)))
            },
        ));
    }
    refs.dedup();
    Ok(refs)
}

/// How each member differs from the game's; with no game under the source, from what is saved.
pub(super) fn changes<'a>(copy: &WorkingCopy, stages: &'a Stages) -> Vec<FileChanges<'a>> {
    type Sides = (Option<Arc<Document>>, Arc<Document>);
    let mut members = BTreeMap::<String, Sides>::new();
    for (path, edited) in &copy.edited {
        members.insert(path.clone(), (Some(edited.saved.clone()), edited.now.clone()));
    }
    if copy.view.baseline().is_some() {
        let reading = Reading { only_replaced: true, ..Reading::default() };
        let versions = copy.view.including(MemberKind::ALL).versions(reading).versions;
        let sides = |it: Version| Some((it.old().cloned(), it.current()?.clone()));
        let own = versions.into_iter().filter(is_own).filter_map(sides);
        members.extend(own.map(|it| (it.1.location.tree_path().to_owned(), it)));
    }
    let file = |(old, new): Sides| {
        let (location, empty) = (&new.location, Layout::of(new.layout.schema(), new.layout.kind()));
        let (stage, old) = (stages.of(location), old.as_ref().map_or(&empty, |it| &it.layout));
        let diff = Diff::between(old, &new.layout);
        let (count, changes) = if location.member_kind() == MemberKind::Collision {
            let plc = plc_of(&copy.view, &new);
            let [was, now] = [Version::old, Version::current]
                .map(|side| plc.as_ref().and_then(side).map(|it| &it.layout));
            let lines = diff.lines(Some([(old, was), (&new.layout, now)]));
            let count = lines.len();
            let row = |(kind, text)| EntryChange { change: sign(kind), text, to: None };
            (count, lines.into_iter().take(MOST_CHANGES).map(row).collect())
        } else {
            let rows = diff.changes.iter().take(MOST_CHANGES);
            (diff.changes.len(), rows.map(|it| EntryChange::of(it, stage, old, &new)).collect())
        };
        let (path, kind, room) = (path_of(location), new.layout.kind(), location.room());
        (count > 0).then_some(FileChanges { stage, path, kind, room, count, changes })
    };
    members.into_values().filter_map(file).chain(other_files(&copy.view)).collect()
}

/// The PLC that has the surfaces of a KCL.
fn plc_of(project: &Project, kcl: &Document) -> Option<Version> {
    let location = Some(&kcl.location).filter(|_| kcl.layout.kind() == Some(Kind::Kcl))?;
    let (stage, room) = (location.stage().map(str::to_owned), location.room().map(Room::Number));
    let own = project.of_kinds([MemberKind::Collision]);
    let own = own.narrow(&Selection { stage, room, member: None });
    own.versions(Reading::default()).versions.into_iter().find(|it| {
        it.current().is_some_and(|it| {
            it.layout.kind() == Some(Kind::Plc)
                && names::are_companions(it.location.tree_path(), location.tree_path())
        })
    })
}

/// What a project does besides: the files that it carries for other tools or deletes, and its patches.
fn other_files(project: &Project) -> Option<FileChanges<'static>> {
    let (manifest, sources) = (project.manifest()?, Sources::of(project).files);
    let row = |change, text: &str| EntryChange { change, text: printable(text).into(), to: None };
    let carried = sources.iter().filter(|it| !names::is_member(&it.path));
    let changes = carried.map(|it| row(MarkChange::Changed, &it.path));
    let changes = changes
        .chain(manifest.delete.iter().map(|it| row(MarkChange::Removed, &it.path)))
        .chain(manifest.patches.iter().map(|it| row(MarkChange::Added, &it.path)));
    let mut changes = Vec::from_iter(changes);
    let (count, path) = (changes.len(), "Whole files and patches".to_owned());
    changes.truncate(MOST_CHANGES);
    (count > 0).then_some(FileChanges { stage: None, path, kind: None, room: None, count, changes })
}

fn sign(kind: ChangeKind) -> MarkChange {
    match kind {
        ChangeKind::Added => MarkChange::Added,
        ChangeKind::Removed => MarkChange::Removed,
        _ => MarkChange::Changed,
    }
}

impl EntryChange {
    fn of(difference: &Difference, stage: Option<&str>, old: &Layout, new: &Document) -> Self {
        let entry = if let Detail::Entry(change) = &difference.0 { Some(change) } else { None };
        let to = entry.zip(stage).and_then(|(change, stage)| match (&change.old, &change.new) {
            (_, Some(now)) => Some(ref_in(stage, new, (now.pos.chunk, now.pos.index))),
            (Some(was), None) => {
                let key = chunk_key(old, was.pos.chunk) + " (removed)";
                Some((stage.to_owned(), path_of(&new.location), key, was.pos.index))
            }
            (None, None) => None,
        });
        let anchors =
            entry.map(|it| [&it.old, &it.new].map(|side| anchor(side.as_ref()?.entry.as_entry())));
        let change = match sign(difference.kind()) {
            MarkChange::Changed if anchors.is_some_and(|[was, now]| was != now) => {
                MarkChange::Moved
            }
            change => change,
        };
        Self { change, text: difference.to_string().trim().to_owned(), to }
    }
}
