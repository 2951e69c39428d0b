//! Parses the layouts of a file once, and keeps them with the mount.

use std::sync::Arc;

use super::{
    Document, Filter, Found, Siblings,
    document::ArchiveInfo,
    mount::Mount,
    scan::{self, Results},
};
use crate::{
    Kind, Layout,
    container::Format,
    diagnostic::Error,
    formats::{MemberKind, ReadOptions, member, names},
};

/// The selected layouts of one file, from the mount's cache if it has them.
pub(super) fn load(
    mount: &Mount,
    file: usize,
    filter: &Filter,
    siblings: bool,
) -> Results<Arc<Document>> {
    let key = (file, filter.kinds());
    let is_cacheable = !mount.index[file].is_unsaved;
    let suffices = |all: &&Vec<Arc<Document>>| {
        is_cacheable && all.iter().all(|it| !siblings || it.siblings.is_some())
    };
    // An editor reads layouts and event lists together, and then asks for either.
    let wider =
        (file, filter.kinds().iter().chain([MemberKind::Layout, MemberKind::Events]).collect());
    let cache = mount.cache();
    if let Some(cached) = [key, wider].iter().find_map(|key| cache.get(key).filter(suffices)) {
        let selected = cached.iter().filter(|document| filter.matches(&document.location));
        return selected
            .map(|document| Ok((document.location.clone(), document.clone())))
            .collect();
    }
    drop(cache);
    let (results, is_all) = scan::walk(mount, file, filter, &|found| {
        let mut document = found.document()?;
        if siblings {
            document.siblings = Some(Arc::new(read_siblings(found, &document.layout)?));
        }
        Ok(Arc::new(document))
    });
    if is_cacheable && is_all && results.iter().all(Result::is_ok) {
        mount.cache().insert(key, results.iter().flatten().map(|it| it.1.clone()).collect());
    }
    results
}

fn read_siblings(found: &Found, layout: &Layout) -> Result<Siblings, Error> {
    let (game, mut siblings) = (layout.game(), Siblings::default());
    let options = ReadOptions { game: Some(game), ..found.read_options() };

    if matches!(layout.kind(), None | Some(Kind::Room)) {
        for path in names::of(game).into_iter().flat_map(|names| &names.collision) {
            let Some(bytes) = found.sibling(path)? else { continue };
            let kind = names::member_kind(names::file_name(path));
            let read = member::read(&bytes, &ReadOptions { kind, ..options });
            siblings.collision.set(path, read.map(Arc::new).map_err(|why| why.to_string()));
        }
    }
    siblings.archive = found.archive().map(|archive| {
        let other_bytes = archive.decoded_len().saturating_sub(found.bytes().len());
        Arc::new(ArchiveInfo {
            other_bytes: (archive.format() == Format::Rarc).then_some(other_bytes),
            members: archive.members().iter().map(|it| names::file_name(it).into()).collect(),
        })
    });
    Ok(siblings)
}
