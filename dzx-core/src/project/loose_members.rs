//! What an archive holds once a project's files are in it, for the layouts that lie there.

use std::{collections::HashSet, mem, sync::Arc};

use super::{
    Document, Project, Siblings, Version,
    document::ArchiveInfo,
    members::{self, Member},
    room_collision::RoomCollision,
};
use crate::{
    Kind,
    formats::{
        ReadOptions, member,
        names::{self, Form},
    },
};

/// A RARC starts each member on a multiple of this.
const ALIGNMENT: u64 = 32;

/// Tells each layout of an archive that the project makes, or whose members it changes, what that
/// will hold. Such a layout counts as replaced.
pub(super) fn attach(project: &Project, versions: &mut [Version]) {
    let Some(manifest) = project.manifest() else { return };
    let own = project.top.index.iter().map(|file| names::classify(file.own_path()));
    let own = own.filter_map(|(form, path)| (form == Form::Raw).then_some(path));
    let paths = own.chain(manifest.delete.iter().map(|it| &*it.path));
    let changed: HashSet<_> = paths.filter_map(members::holder).map(str::to_lowercase).collect();
    for version in versions {
        let Some(mut document) = version.current().cloned() else { continue };
        let (siblings, path) = (version.siblings(), document.location.tree_path());
        let is_new = siblings.archive.is_none() && version.old().is_none();
        let archive = members::holder(path).filter(|_| names::is_layout(names::file_name(path)));
        let archive = archive.filter(|it| is_new || changed.contains(&it.to_lowercase()));
        let Some(archive) = archive else { continue };
        // A damaged one has been reported.
        let Ok(all) = members::within(project, archive) else { continue };
        // Text may lie over a copy of an archive, which then has the collision.
        let copied = if is_new { collision(project, &document, &all) } else { Default::default() };
        let others = all.iter().filter(|it| !it.path.eq_ignore_ascii_case(path));
        let archive = ArchiveInfo {
            other_bytes: names::has_extension(archive, "arc").then(|| others.map(size).sum()),
            members: all.iter().map(|it| names::file_name(&it.path).to_owned()).collect(),
        };
        let (collision, archive) = (siblings.collision.or(&copied), Some(Arc::new(archive)));
        Arc::make_mut(&mut document).siblings = Some(Arc::new(Siblings { collision, archive }));
        *version = mem::replace(version, Version::Added(document.clone())).edited(document);
    }
}

fn is_binary(Member { contents, .. }: &Member) -> bool {
    names::classify(&contents.files.names()[contents.index]).0 == Form::Raw
}

/// What is still text counts as nothing, so a sum of these is a lower bound.
fn size(member: &Member) -> usize {
    let size = member.contents.size().ok().filter(|_| is_binary(member));
    size.unwrap_or(0).next_multiple_of(ALIGNMENT) as usize
}

fn collision(project: &Project, room: &Document, all: &[Member]) -> RoomCollision {
    let (mut found, options) =
        (RoomCollision::default(), room.location.read_options(project.options()));
    let is_wanted = |it: &&Member| {
        room.layout.kind() == Some(Kind::Room)
            && names::is_room_collision(&it.path)
            && is_binary(it)
    };
    for Member { path, contents } in all.iter().filter(is_wanted) {
        let (game, kind) = (Some(room.layout.game()), names::member_kind(names::file_name(path)));
        let read = contents.read().map_err(|why| why.to_string()).and_then(|bytes| {
            member::read(&bytes, &ReadOptions { game, kind, ..options })
                .map_err(|why| why.to_string())
        });
        found.set(path, read.map(Arc::new));
    }
    found
}
