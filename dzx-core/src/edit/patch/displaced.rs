//! A position in a patch means the file that its author saw, so it may not be one that an earlier
//! patch of the same run has given to another entry.

use std::ops::Range;

use super::{Key, Step, claims::Maker, engine::Engine, error::Outcome, file::Target, select::Test};
use crate::{
    analysis::references::{Resolution, Resolver},
    diagnostic::Diagnostic,
    model::{
        layout::{Entry, Referral},
        schema::Target as Aim,
    },
};

const HELP: &str = "name the entry by its values or a label; if this patch was written for the result of the other, apply them in separate runs";

impl Engine<'_, '_> {
    /// Whether an earlier patch may have given positions to other entries.
    pub(super) fn follows_a_shift(&self) -> bool {
        let claims = self.claims.as_ref().filter(|_| !self.earlier.is_empty());
        claims.is_some_and(|claims| !claims.shifts.is_empty() || !claims.added.is_empty())
    }

    /// The step of an earlier patch that added the entry.
    fn added_by(&self, target: &Target) -> Option<&Maker> {
        let key = self.workspace.files[target.file].key(target)?;
        self.claims.as_ref()?.added.get(&key).filter(|maker| maker.0 < self.earlier.len())
    }

    /// The conflict, if an earlier patch added one of the entries that a step counts.
    pub(super) fn conflict_of_counting(
        &self,
        span: &Range<usize>,
        counted: &[Target],
    ) -> Option<Diagnostic> {
        let (target, maker) = counted.iter().find_map(|it| Some((it, self.added_by(it)?)))?;
        let what = format!("that has added {}, which this takes or counts", self.describe(target));
        Some(self.conflict(span, maker, what).help(HELP.to_owned()))
    }

    /// The index that the entry at `target` had at the start, if another one had this index then.
    fn displaced_from(&self, target: &Target) -> Option<usize> {
        let file = &self.workspace.files[target.file];
        let sheet = &file.sheets[file.chunk_place(target.sheet)?];
        let serial = *sheet.serials.get(target.index)?;
        (target.index < sheet.found && serial != target.index).then_some(serial)
    }

    /// Refuses a step that names the index of `target`.
    pub(super) fn refuse_displaced(&self, span: &Range<usize>, target: &Target) -> Outcome {
        if let Some(conflict) = self.conflict_of_counting(span, std::slice::from_ref(target)) {
            return Err(conflict.into());
        }
        let shifts = self.claims.as_ref().map(|claims| &claims.shifts);
        let maker = shifts.and_then(|shifts| shifts.get(&(target.file, target.sheet)));
        let Some(maker) = maker.filter(|_| self.displaced_from(target).is_some()) else {
            return Ok(());
        };
        let what =
            format!("that has shifted entries, and this index is now {}", self.describe(target));
        Err(self.conflict(span, maker, what).help(HELP.to_owned()).into())
    }

    /// Refuses a step that would not have selected these entries where they were at the start.
    pub(super) fn refuse_displaced_matches(
        &self,
        step: &Step,
        test: &Test,
        targets: &[Target],
    ) -> Outcome {
        if !self.follows_a_shift() || matches!(test, Test::Label(_)) {
            return Ok(());
        }
        for target in targets {
            let (file, owner) = (&self.workspace.files[target.file], target.owner());
            let nowhere = || self.added_by(target).map(|_| u32::MAX as usize);
            if let Some((first, (chunk, entry))) =
                self.displaced_from(target).or_else(nowhere).zip(file.get(&owner))
                && !test.passes(&file.place().site(chunk, first, entry))
            {
                self.refuse_displaced(
                    step.get(Key::Where).map_or(&step.span, |it| &it.span),
                    &owner,
                )?;
            }
        }
        Ok(())
    }

    /// Refuses an index that the step writes out in `new`. One that `old` had, or that a label or
    /// another entry gave, is up to date.
    pub(super) fn refuse_displaced_references(
        &mut self,
        step: &Step,
        target: &Target,
        old: Option<Entry>,
        new: Entry,
    ) -> Outcome {
        if !self.follows_a_shift() {
            return Ok(());
        }
        let is_written = |it: &Referral| {
            let is_same = |had: Referral| {
                (&had.reference.role.name, had.number) == (&it.reference.role.name, it.number)
            };
            matches!(it.reference.role.target, Aim::Index { .. })
                && !old.iter().flat_map(|old| old.references()).any(is_same)
        };
        let written: Vec<_> = new.references().filter(is_written).collect();
        if written.is_empty() {
            return Ok(());
        }
        let stage = self.workspace.stage_of(target.file, false)?;
        let files = &self.workspace.files;
        let resolver = Resolver::new(self.workspace.referring(&stage))?;
        let own = stage.iter().position(|&id| id == target.file);
        let Some((own, (chunk, _))) = own.zip(files[target.file].get(target)) else {
            return Ok(());
        };
        let values = [Key::New, Key::Entry].into_iter().filter_map(|key| step.get(key));
        for referral in written {
            let is_taken = values.clone().any(|values| {
                let params = values.member("params").unwrap_or(values);
                let mut terms =
                    [values, params].into_iter().filter_map(|it| it.member(referral.field.name()));
                terms.any(|term| {
                    term.any(&|it| ["Index", "Of"].iter().any(|form| it.arguments(form).is_some()))
                })
            });
            if let Resolution::Found(to) = resolver.resolve(own, chunk, new, referral)
                && !is_taken
            {
                let (file, index) = (stage[to.file], to.index);
                let sheet = files[file].sheets[to.chunk].id;
                self.refuse_displaced(
                    &step.span,
                    &Target { file, sheet, index, within: Vec::new() },
                )?;
            }
        }
        Ok(())
    }
}
