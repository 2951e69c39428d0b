//! Ends a patch: entries take their final indexes, and every index that points at one follows it.

use std::collections::{BTreeMap, HashSet};

use super::{
    Key,
    args::Args,
    conflicts::Conflicts,
    draft::{ChunkAt, Drafts, EntryKey, Handle, Permission},
    error::{Outcome, StepId},
    referrers::{Referrer, Reorder},
    workspace::Workspace,
};
use crate::{
    analysis::references,
    model::{
        layout::{Chunk, Table},
        schema::{Framing, Record},
    },
};

#[derive(Default)]
pub(super) struct Renumberer {
    /// By file and chunk id: the first step of this patch that shifts entries, and its `renumber`.
    pending: BTreeMap<(usize, usize), (StepId, bool)>,
    label_indexes: Vec<LabelIndex>,
}

/// An `Index("label")` that a step of this patch or an earlier one gave to a field.
struct LabelIndex {
    call: StepId,
    target: EntryKey,
    holders: Vec<EntryKey>,
}

impl Renumberer {
    /// Notes that entries will shift in the chunk of `at`, and gives the index of that chunk.
    pub fn schedule(&mut self, files: &mut Drafts, args: &Args, at: &Handle) -> Outcome<usize> {
        let file = &mut files[at.file];
        let chunk = file.chunk_index(at.chunk_id).ok_or_else(|| args.error("its chunk is gone"))?;
        let first = || (args.id.clone(), args.renumber);
        if self.pending.entry((at.file, at.chunk_id)).or_insert_with(first).1 != args.renumber
            && file.layout.chunks[chunk].is_indexed()
        {
            let message = "an earlier step on this chunk says otherwise about `renumber`";
            return Err(args.error(message).into());
        }
        file.is_touched = true;
        Ok(chunk)
    }

    pub fn is_scheduled(&self, file: usize, chunk_id: usize) -> bool {
        self.pending.contains_key(&(file, chunk_id))
    }

    /// Remembers the indexes that labels gave to the `holders` in this step.
    pub fn track_label_indexes(&mut self, files: &Drafts, args: &Args, holders: &[Handle]) {
        let Some(values) = args.step.get(Key::New).or(args.step.get(Key::Entry)) else { return };
        for (at, span) in &args.resolved.indexes {
            let is_given = at.within.is_empty() && values.span.contains(&span.start);
            if let Some(target) = files.key(at).filter(|_| is_given) {
                let call = StepId { span: span.clone(), ..args.id.clone() };
                let holders = holders.iter().filter_map(|it| files.key(it)).collect();
                self.label_indexes.push(LabelIndex { call, target, holders });
            }
        }
    }

    pub fn commit(&mut self, workspace: &mut Workspace, conflicts: &mut Conflicts) -> Outcome {
        let pending = std::mem::take(&mut self.pending);
        // Everything is checked before anything is renumbered.
        let mut changes = Vec::new();
        for (&(file, id), (step, renumbers)) in &pending {
            let Some(chunk) = workspace.files[file].chunk_index(id) else { continue };
            let order = workspace.files[file].edits[chunk].final_indexes();
            let reorder = Reorder::new(&workspace.files, (file, chunk), order, step.span.clone())?;
            let first = changes.len();
            if *renumbers {
                for referrer in reorder.referrers(workspace)? {
                    changes.push((new_index(&workspace.files, &reorder, &referrer)?, referrer));
                }
                reorder.check_hidden_referrers(workspace)?;
            } else {
                refuse_stale_indexes(workspace, conflicts, step, &reorder)?;
            }
            self.check_labels(&workspace.files, (step, &reorder), &changes[first..])?;
        }
        for (index, Referrer { holder, referral, .. }) in changes {
            workspace.files.edit(&holder, |it| referral.field.bits.set(it.bytes, index));
        }
        for ((file, id), (step, _)) in pending {
            if let Some(chunk) = workspace.files[file].chunk_index(id) {
                compact(&mut workspace.files, (file, chunk), &step)?;
            }
            if conflicts.is_stacked {
                conflicts.positions.shifts.entry((file, id)).or_insert(step);
            }
        }
        Ok(())
    }

    /// An index that a label gave must not be left behind in a field of unknown meaning.
    fn check_labels(
        &self,
        files: &Drafts,
        (step, reorder): (&StepId, &Reorder),
        changes: &[(i64, Referrer)],
    ) -> Outcome {
        if self.label_indexes.is_empty() {
            return Ok(());
        }
        let key = |index| files.key(&files.handle(reorder.chunk, index));
        let moved: HashSet<_> = reorder.moved().filter_map(key).collect();
        let followed: HashSet<_> =
            changes.iter().map(|(_, it)| (files.key(&it.holder), key(it.index))).collect();
        let is_live = |(file, id, serial): EntryKey| {
            let edits = files[file].chunk_index(id).map(|at| &files[file].edits[at]);
            edits.is_some_and(|edits| edits.index_of(serial).is_some_and(|it| edits.is_live(it)))
        };
        // A holder that has been moved since is no longer known, so any renumbered field will do.
        let follows = |holder, target| {
            followed.contains(&(Some(holder), Some(target)))
                || !is_live(holder) && followed.iter().any(|it| it.1 == Some(target))
        };
        let stale = self.label_indexes.iter().find(|it| {
            let is_own = it.call.order == step.order;
            let mut holders = it.holders.iter().filter(|&&holder| is_own || is_live(holder));
            moved.contains(&it.target) && !holders.all(|&holder| follows(holder, it.target))
        });
        let Some(LabelIndex { call, .. }) = stale else { return Ok(()) };
        let stays = "and no field that holds it is renumbered";
        let error = if call.order == step.order {
            call.error(format!("this index changes when the patch ends, {stays}"))
        } else {
            call.conflict(&step.span, format!("this changes the index written there, {stays}"))
        };
        let help = "remove and insert entries in a patch of their own, before the other steps";
        Err(error.help(help.to_owned()).into())
    }
}

fn new_index(files: &Drafts, reorder: &Reorder, referrer: &Referrer) -> Outcome<i64> {
    let Referrer { holder, referral, index } = referrer;
    let fits = |&new: &i64| references::can_hold(referral.field, referral.reference, new);
    let is_outside =
        matches!(files[holder.file].permission, Permission::Baseline | Permission::Neighbour);
    let help = match reorder.new_indexes[*index].map(|new| new as i64).filter(fits) {
        None => "change or remove that first",
        Some(_) if is_outside => "that file is outside the source; edit a folder that holds both",
        Some(new) => return Ok(new),
    };
    Err(reorder.error(files, *index, &referrer.describe(files), help).into())
}

/// A patch that renumbers nothing cannot know of an index that an earlier patch of the run wrote.
pub(super) fn refuse_stale_indexes(
    workspace: &mut Workspace,
    conflicts: &Conflicts,
    step: &StepId,
    reorder: &Reorder,
) -> Outcome {
    if step.order == 0 {
        return Ok(());
    }
    for referrer in reorder.known_referrers(workspace)? {
        let (files, holder) = (&workspace.files, &referrer.holder);
        let writer = conflicts.fields.writer(files, holder, referrer.referral.field);
        if let Some(other) = writer.or(conflicts.positions.adder(files, holder))
            && other.order < step.order
        {
            let target = files.describe(&files.handle(reorder.chunk, referrer.index));
            let pointer = referrer.describe(files);
            let what = format!("this shifts {target} without renumbering, and {pointer}");
            let help = "apply this patch first, and have the other name the entry with a label";
            return Err(other.conflict(&step.span, what).help(help.to_owned()).into());
        }
    }
    Ok(())
}

/// Puts the entries of a chunk in their final order, and removes a chunk that is left empty.
fn compact(files: &mut Drafts, (file, at): ChunkAt, step: &StepId) -> Outcome {
    let file = &mut files[file];
    let (layer, edits) = (file.layout.chunks[at].layer(), &mut file.edits[at]);
    if let Ok(table) = file.layout.chunks[at].table_mut() {
        edits.compact(table);
    }
    if edits.is_dropped {
        return Ok(file.remove_chunk(at).map_err(|error| step.error(error))?);
    }
    // No retail file has an empty chunk, so this is what undoes the addition of a first entry.
    let is_emptied = edits.serials.is_empty() && edits.original_len != Some(0);
    // Where layers replace one another, the last chunk of one is all that keeps it apart.
    let is_whole_header = file.layout.schema().about().framing == Framing::Scene
        && file.layout.chunks.iter().filter(|chunk| chunk.layer() == layer).count() == 1;
    let lists = file.layout.chunks[at].usual_record().map_or(&[][..], Record::lists);
    // A chunk whose body others share refuses to go, and stays.
    if is_emptied && !is_whole_header && !step.patch.is_format_1() && file.remove_chunk(at).is_ok()
    {
        // The chunk that stored the points of the last path goes too, unless it holds others.
        for pool in lists.iter().filter_map(|list| list.pool) {
            let is_unused = |it: &Chunk| {
                (it.magic(), it.layer()) == (pool, layer) && it.table().is_some_and(Table::is_empty)
            };
            _ = file.layout.chunks.iter().position(is_unused).map(|at| file.remove_chunk(at));
        }
    }
    Ok(())
}
