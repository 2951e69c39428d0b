//! Checks whole new layouts, as from packed text, for entries that move while others point at them.

use std::{collections::HashMap, sync::Arc};

use super::{
    Options,
    error::{Fault, Outcome},
    referrers::{Referrer, Reorder},
    workspace::Workspace,
};
use crate::{
    Kind, Layout,
    analysis::matching::{EntryPos, Pairs},
    diagnostic::{Cause, Error, Remedy},
    formats::{MemberKind, names},
    model::layout::Chunk,
    project::{Document, Location, Project},
};

/// By the location of each layout that changes: what it becomes, and which entry is which.
type Replaced<'a> = HashMap<&'a Location, (&'a Layout, Pairs)>;

/// Refuses to replace each old layout of `project` with its new one, if that moves or removes an
/// entry at which the collision or another file would still point, or might.
pub(crate) fn check(project: &Project, edits: &[(&Arc<Document>, &Document)]) -> Result<(), Error> {
    // Only its own triangles point into collision, and those that are packed are taken as written.
    let has_triangles =
        |it: &Document| matches!(it.layout.kind(), Some(Kind::Collision | Kind::Kcl));
    let is_self_contained = |old: &Document| {
        let goes_with =
            |it: &Document| names::are_companions(it.location.path(), old.location.path());
        old.location.member_kind() == MemberKind::Collision
            && edits.iter().any(|it| has_triangles(it.0) && goes_with(it.0))
    };
    let reindexed = edits.iter().filter(|it| changes_indexed(&it.0.layout, &it.1.layout));
    let reindexed = Vec::from_iter(reindexed.filter(|it| !is_self_contained(it.0)));
    if reindexed.is_empty() {
        return Ok(());
    }
    let pairs = |(old, new): &(&Arc<Document>, &Document)| Pairs::between(&old.layout, &new.layout);
    let replaced: Replaced =
        edits.iter().map(|it| (&it.0.location, (&it.1.layout, pairs(it)))).collect();
    let mut workspace = Workspace::of_project(project, &Options::default())?;
    for (old, new) in reindexed {
        check_file(&mut workspace, old, &replaced).map_err(|fault| match fault {
            Fault::Here(mut all) => {
                let why = all.swap_remove(0).message;
                Error::new(&new.location, Cause::needs(why, Remedy::AllowShifts))
            }
            Fault::Elsewhere(error) => error,
        })?;
    }
    Ok(())
}

fn changes_indexed(old: &Layout, new: &Layout) -> bool {
    let is_same = |a: &Chunk, b: &Chunk| (a.magic, a.slot, &a.body) == (b.magic, b.slot, &b.body);
    indexed_chunks(old).any(|(_, chunk)| !new.chunks().iter().any(|it| is_same(it, chunk)))
}

/// The tables that are pointed into by index. The points of paths are not: they go with their path.
fn indexed_chunks(layout: &Layout) -> impl Iterator<Item = (usize, &Chunk)> {
    let is_pool = |chunk: &Chunk| {
        let records = layout.chunks().iter().filter_map(Chunk::usual_record);
        records.flat_map(|record| record.lists()).any(|list| list.pool == Some(chunk.magic))
    };
    let chunks = layout.chunks().iter().enumerate();
    chunks.filter(move |(_, it)| it.is_indexed() && !is_pool(it))
}

fn check_file(workspace: &mut Workspace, old: &Arc<Document>, replaced: &Replaced) -> Outcome {
    let (file, (_, pairs)) = (workspace.file_of(old), &replaced[&old.location]);
    for (chunk, table) in indexed_chunks(&old.layout) {
        let new_index = |index| Some(pairs.new_of(EntryPos { chunk, index })?.index);
        let new_indexes = (0..table.entries().count()).map(new_index).collect();
        let reorder = Reorder::new(&workspace.files, (file, chunk), new_indexes, 0..0)?;
        if reorder.moved().next().is_none() {
            continue;
        }
        // What the new layout itself holds is taken as written.
        for referrer in reorder.referrers(workspace)?.iter().filter(|it| it.holder.file != file) {
            let files = &workspace.files;
            let new = files[referrer.holder.file].location().and_then(|it| replaced.get(it));
            if new.is_none_or(|new| keeps_its_index(referrer, new) == Some(true)) {
                let cause = referrer.describe(files);
                return Err(reorder.error(files, referrer.index, &cause, "").into());
            }
        }
        reorder.check_hidden_referrers(workspace)?;
    }
    Ok(())
}

/// Whether the field has the same number in the new version of its file, if it is still there.
fn keeps_its_index(referrer: &Referrer, (new, pairs): &(&Layout, Pairs)) -> Option<bool> {
    let Referrer { holder, referral, .. } = referrer;
    // No chunk of a draft has moved, so its id is its index.
    let at = pairs.new_of(EntryPos { chunk: holder.chunk_id, index: holder.index })?;
    let entry = holder.find_in(&new.chunks()[at.chunk], at.index)?;
    let role = &referral.reference.role.name;
    Some(entry.references().any(|it| {
        it.reference.role.name == *role
            && it.field.name() == referral.field.name()
            && it.number == referral.number
    }))
}
