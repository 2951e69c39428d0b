//! A position in a patch means the file that its author saw, so it conflicts with an earlier patch
//! that has given that position to another entry.

use std::{collections::HashMap, ops::Range};

use crate::{
    analysis::references::Resolution,
    diagnostic::Diagnostic,
    edit::patch::{
        Key,
        args::Args,
        draft::{Drafts, EntryKey, Handle},
        error::{Outcome, StepId},
        predicate::Predicate,
        workspace::Workspace,
    },
    model::{
        layout::{Entry, Referral},
        schema::Target,
    },
};

/// The help for a position that may mean the file before the earlier patch, or after it.
pub const AMBIGUOUS: &str = "name the entry by its values or a label; if this patch was written for the result of the other, apply them in separate runs";

#[derive(Default)]
pub struct PositionClaims {
    /// By file and chunk id: the first step that removed, inserted or reordered entries.
    pub shifts: HashMap<(usize, usize), StepId>,
    /// The step that added each new entry.
    pub added: HashMap<EntryKey, StepId>,
}

impl PositionClaims {
    /// Whether an earlier patch may have changed what a position means.
    pub fn may_conflict(&self, args: &Args) -> bool {
        args.id.order > 0 && !(self.shifts.is_empty() && self.added.is_empty())
    }

    /// The step that added the entry.
    pub fn adder(&self, files: &Drafts, at: &Handle) -> Option<&StepId> {
        self.added.get(&files.key(at)?)
    }

    /// Refuses a step that counts an entry which an earlier patch added.
    pub fn check_counted(
        &self,
        files: &Drafts,
        (args, span): (&Args, &Range<usize>),
        counted: &[Handle],
    ) -> Result<(), Diagnostic> {
        let added = |at| Some((at, self.adder(files, at).filter(|it| it.order < args.id.order)?));
        let Some((at, other)) = counted.iter().find_map(added) else { return Ok(()) };
        let what = format!("that has added {}, which this takes or counts", files.describe(at));
        Err(other.conflict(span, what).help(AMBIGUOUS.to_owned()))
    }

    /// Refuses a step that names this index, if it meant another entry or none at the start.
    pub fn check_index(
        &self,
        files: &Drafts,
        (args, span): (&Args, &Range<usize>),
        at: &Handle,
    ) -> Result<(), Diagnostic> {
        self.check_counted(files, (args, span), std::slice::from_ref(at))?;
        let other = self.shifts.get(&(at.file, at.chunk_id));
        let Some(other) = other.filter(|_| former_index(files, at).is_some()) else {
            return Ok(());
        };
        let what =
            format!("that has shifted entries, and this index is now {}", files.describe(at));
        Err(other.conflict(span, what).help(AMBIGUOUS.to_owned()))
    }

    /// Refuses a step that would not have selected these entries where they were at the start.
    pub fn check_matches(
        &self,
        files: &Drafts,
        args: &Args,
        (predicate, matches): (&Predicate, &[Handle]),
    ) -> Result<(), Diagnostic> {
        if !self.may_conflict(args) || matches!(predicate, Predicate::Label(_)) {
            return Ok(());
        }
        for at in matches.iter().map(Handle::owner) {
            let nowhere = || self.adder(files, &at).map(|_| u32::MAX as usize);
            if let Some((index, (chunk, entry))) =
                former_index(files, &at).or_else(nowhere).zip(files.lookup(&at))
                && !predicate.matches(&files[at.file].place().site(chunk, index, entry))
            {
                self.check_index(files, (args, args.span(Key::Where)), &at)?;
            }
        }
        Ok(())
    }

    /// Checks the indexes that a step writes as numbers. One that `old` had, or that a label or
    /// another entry gave, is up to date.
    pub fn check_references(
        &self,
        workspace: &mut Workspace,
        (args, at): (&Args, &Handle),
        (old, new): (Option<Entry>, Entry),
    ) -> Outcome {
        let is_literal = |it: &Referral| {
            let is_same = |had: Referral| {
                had.reference.role.name == it.reference.role.name && had.number == it.number
            };
            let structs =
                args.values().into_iter().flat_map(|it| [it, it.member("params").unwrap_or(it)]);
            let mut terms = structs.filter_map(|values| values.member(it.field.name()));
            matches!(it.reference.role.target, Target::Index { .. })
                && !old.iter().flat_map(|old| old.references()).any(is_same)
                && !terms.any(|term| args.is_derived(term) || args.is_label_index(term))
        };
        if !self.may_conflict(args) || !new.references().any(|it| is_literal(&it)) {
            return Ok(());
        }
        let (stage, files) = (workspace.known_stage(at.file), &workspace.files);
        let resolver = files.resolver(&stage)?;
        let own = stage.iter().position(|&id| id == at.file);
        let Some((own, (chunk, _))) = own.zip(files.lookup(at)) else { return Ok(()) };
        for referral in new.references().filter(is_literal) {
            if let Resolution::Found(to) = resolver.resolve(own, chunk, new, referral) {
                let target = files.handle((stage[to.file], to.chunk), to.index);
                // Two patches that each add an entry both know their own by the next index.
                let own =
                    |it: Diagnostic| it.help("give the entry a label, and use Index(…)".to_owned());
                let is_added = self.adder(files, &target).is_some();
                let checked = self.check_index(files, (args, &args.id.span), &target);
                checked.map_err(|error| if is_added { own(error) } else { error })?;
            }
        }
        Ok(())
    }
}

/// The index that the entry had at the start, if another entry had its present index then.
fn former_index(files: &Drafts, at: &Handle) -> Option<usize> {
    let edits = files.edits_of(at)?;
    let serial = *edits.serials.get(at.index)?;
    (at.index < edits.original_len.unwrap_or(0) && serial != at.index).then_some(serial)
}
