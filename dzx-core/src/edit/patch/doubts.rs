//! Warnings about edits that are allowed, but may do more or less than was meant.

use super::{Step, Term, assign::gives, engine::Engine, file::Target};
use crate::{
    diagnostic::Diagnostic,
    model::{
        layout::{Body, Chunk, Entry},
        schema::{Field, List, Reach, Target as Aim},
    },
};

impl Engine<'_, '_> {
    /// Warns of a name that the game does not have. A blank one is how tools remove an actor.
    pub(super) fn doubt_actor(&mut self, target: &Target, name: Option<&Term>) {
        let file = &self.workspace.files[target.file];
        let Some(((_, entry), term)) = file.get(target).zip(name) else { return };
        let is_unknown =
            self.may_warn() && entry.record().actor_field().is_some() && entry.actor().is_none();
        if let Some(name) = term.as_str().filter(|name| is_unknown && !name.is_empty()) {
            let doubt = file.layout.schema().unknown_actor(&name.into(), term.span.clone());
            self.warn(doubt);
        }
    }

    /// Warns that a new entry uses flag 0 only because its field cannot be left empty.
    pub(super) fn doubt_flags(&mut self, target: &Target, given: &[&Term]) {
        let found = self.workspace.files[target.file].get(target).filter(|_| self.may_warn());
        let Some(((_, entry), term)) = found.zip(given.first()) else { return };
        // Of parameters that overlap, a dump gives only one, and with it the bits of the others.
        let is_hidden = |field: &Field| {
            let is_it = |other: &Field| std::ptr::eq(other, field);
            entry.all_params().iter().any(is_it) && !entry.params().any(is_it)
        };
        let left_out = entry.references().find(|it| {
            matches!(it.reference.role.target, Aim::Flag)
                && !is_hidden(it.field)
                && !gives(given, entry, it.field)
        });
        if let Some(left_out) = left_out {
            let (field, role) = (left_out.field.name(), &left_out.reference.role.name);
            let number = left_out.field.spell(&left_out.number.into());
            let message =
                format!("`{field}` is left out, so this uses {role} {number}, as others may");
            let help = format!("say `{field}: Free()` for a flag of its own");
            self.warn(Diagnostic::warning(term.span.clone(), message).help(help));
        }
    }

    /// Warns that a new entry, which gets `index`, is not where its text or its chunk suggests.
    pub(super) fn doubt_place(&mut self, target: &Target, entry: &Term, index: usize) {
        let file = &self.workspace.files[target.file];
        let Some((chunk, _)) = file.get(target).filter(|_| target.within.is_empty()) else {
            return;
        };
        let given = entry.member("index").filter(|given| given.as_int() != Some(index as i64));
        let misplaced = given.map(|given| {
            let help = self.words("to insert it, say `before`", "to insert it, say --before");
            Diagnostic::warning(
                given.span.clone(),
                format!("its index will be {index}, not {given}"),
            )
            .help(help.to_owned())
        });
        let is_pool = |list: &&List| list.pool == Some(chunk.magic());
        let mut lists = file.layout.chunks().iter().filter_map(|it| {
            Some((it.name(), it.table()?.record().lists().iter().find(is_pool)?.name()))
        });
        let orphan = lists.next().map(|(owner, list)| {
            Diagnostic::warning(entry.span.clone(), format!("this belongs to no entry of {owner}"))
                .help(format!("add it to the `{list}` of one instead"))
        });
        misplaced.into_iter().chain(orphan).for_each(|doubt| self.warn(doubt));
    }

    /// Warns that other chunks have the same body, and so change too.
    pub(super) fn doubt_sharing(&mut self, step: &Step, target: &Target) {
        let file = &self.workspace.files[target.file];
        let Some((chunk, _)) = file.get(target).filter(|it| it.0.notes.label.is_some()) else {
            return;
        };
        let shares = |other: &&Chunk| matches!(&other.body, Body::Shared { label, .. } if chunk.notes.label.as_ref() == Some(label));
        let others: Vec<_> = file.layout.chunks().iter().filter(shares).map(Chunk::name).collect();
        if !others.is_empty() {
            let (own, others) = (chunk.name(), others.join(", "));
            let message = format!("this also changes {others}: {own} of {} is shared", file.name());
            self.warn(Diagnostic::warning(step.span.clone(), message));
        }
    }

    /// Warns that an index which came from another file now means an entry of this one.
    pub(super) fn doubt_references(&mut self, step: &Step, target: &Target, original: Entry) {
        let Some((_, entry)) = self.workspace.files[target.file].get(target) else { return };
        let stale = original.references().find(|referral| {
            matches!(referral.reference.role.target, Aim::Index { file: Reach::Own, .. })
                && entry.number(referral.field) == Some(referral.number)
        });
        if let Some(stale) = stale {
            let (field, owner) = (stale.field.name(), self.describe(target));
            let message = format!("`{field}` of {owner} now counts in that file's own table");
            let help = format!("give `{field}` its value there in `new`");
            self.warn(Diagnostic::warning(step.span.clone(), message).help(help));
        }
    }
}
