//! Runs a query over drafts.

use super::super::{
    EntryHandle, LayoutHandle,
    draft::{Drafts, Handle},
};
use crate::{
    analysis::query::Query,
    diagnostic::{Diagnostics, Error},
    model::schema::GameSchema,
    project::Project,
};

pub(super) fn find(
    (project, files): (&Project, &Drafts),
    text: &str,
    layouts: &[LayoutHandle],
) -> Result<Vec<EntryHandle>, Error> {
    let locate = |mistakes| Diagnostics::new("query", text, mistakes);
    let query = Query::parse(text).map_err(locate)?;
    query.prepare(std::slice::from_ref(project)).map_err(locate)?;
    let (mut found, mut games) = (Vec::new(), Vec::<&GameSchema>::new());
    for &LayoutHandle(id) in layouts {
        let (layout, place) = (&files[id].layout, files[id].place());
        for (at, chunk) in layout.chunks().iter().enumerate() {
            for (index, entry) in chunk.entries().enumerate() {
                query.outermost(place.site(chunk, index, entry), &mut |it| {
                    let at = Handle { within: it.within, ..files.handle((id, at), index) };
                    found.extend(EntryHandle::of(files, &at));
                });
            }
        }
        if !games.iter().any(|known| std::ptr::eq(*known, layout.schema())) {
            games.push(layout.schema());
        }
    }
    if !games.is_empty() {
        query.check(&games).map_err(locate)?;
    }
    Ok(found)
}
