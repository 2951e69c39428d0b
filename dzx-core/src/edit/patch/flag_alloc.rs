//! Allocates flags that nothing uses, for `Free()`.
//!
//! A later step may write an allocated flag as a number, and that is known only once it has run. So
//! the patches run, and if they clash like this they run again with those numbers reserved.

use std::{collections::HashMap, ops::Range, sync::Arc};

use super::{
    Error, Term,
    args::Args,
    assign::{flatten, has_bits_of, mark},
    draft::{Draft, Drafts, EntryKey, Handle},
    error::Outcome,
    log::Log,
    workspace::Workspace,
};
use crate::{
    Game,
    analysis::{
        flags::{self, Gap, Rules, Scope, Survey, Use},
        references,
    },
    diagnostic::Remedy,
    model::{
        layout::{Entry, Referral},
        schema::{Field, Target},
    },
};

/// Adjacent flags of one role.
struct FlagRange {
    role: &'static str,
    scope: Scope,
    flags: Range<i64>,
}

impl FlagRange {
    fn overlaps(&self, role: &str, scope: &Scope, flags: Range<i64>) -> bool {
        self.role == role
            && self.flags.start < flags.end
            && flags.start < self.flags.end
            && self.scope.may_meet(scope)
    }
}

/// A field that is to get a flag, after the handle and the new values of its entry.
pub(super) type FlagField<'a> = (&'a Handle, Entry<'a>, &'static Field);

#[derive(Default)]
pub(super) struct FlagAllocator {
    /// By game and format.
    rules: HashMap<(Game, u32), Arc<Rules>>,
    allocated: Vec<FlagRange>,
    /// For each entry, the bits whose value may come from an allocation rather than a number.
    allocated_bits: HashMap<EntryKey, Vec<u8>>,
    /// The flags that an earlier attempt saw written as numbers.
    reserved: Vec<FlagRange>,
    /// By format.
    caches: HashMap<u32, flags::SurveyCache>,
}

impl FlagAllocator {
    pub fn rules(&mut self, file: &Draft) -> Result<Arc<Rules>, Error> {
        let key = (file.layout.game(), file.layout.schema().format());
        if let Some(rules) = self.rules.get(&key) {
            return Ok(rules.clone());
        }
        let rules = Arc::new(Rules::load(file.layout.schema())?);
        self.rules.insert(key, rules.clone());
        Ok(rules)
    }

    /// Forgets an earlier run, but for what is only kept to save time.
    pub fn reset(&mut self) {
        self.allocated.clear();
        self.allocated_bits.clear();
        self.reserved.clear();
    }

    pub fn is_allocated(&self, role: &str, scope: &Scope, flag: i64) -> bool {
        self.allocated.iter().any(|range| range.overlaps(role, scope, flag..flag + 1))
    }

    /// Chooses at least `len` adjacent flags for the `Free(..)` in `term`, and gives the value with
    /// which `field` means the first.
    pub fn allocate(
        &mut self,
        workspace: &mut Workspace,
        log: &mut Log,
        (at, entry, field): FlagField,
        (term, len): (&Term, i64),
    ) -> Outcome<i64> {
        let in_force = entry.possible_references().filter(|it| std::ptr::eq(it.field, field));
        let mut references = in_force.map(|it| it.reference).chain(field.refers());
        let reference = references
            .find(|reference| matches!(reference.role.target, Target::Flag))
            .ok_or_else(|| term.error(format!("`{}` is not known to hold a flag", field.name())))?;
        let (role, offset) = (reference.role.name.as_str(), i64::from(reference.about.offset));
        let used = flags::run(entry, Referral { field, reference, number: i64::from(u16::MAX) });
        let len = len.max(used.end - used.start);

        // An actor of any stage may keep its flag in this save slot.
        workspace.read_game()?;
        let (files, own) = (&workspace.files, &workspace.files[at.file]);
        let rules = self.rules(own)?;
        let layouts = files.iter().filter(|it| it.has_flags_of(own.layout.game()));
        let layouts = layouts.map(|file| (&file.layout, file.place()));
        let cache = self.caches.entry(own.layout.schema().format()).or_default();
        let mut survey = Survey::again(&rules, layouts, cache);
        if workspace.is_complete() {
            survey = survey.assume_complete();
        }
        let home = survey.home(own.place()).of_reference(entry, reference);
        let found = survey.first_free(role, &home, len, |first, scope| {
            let mut taken = self.allocated.iter().chain(&self.reserved);
            references::can_hold(field, reference, first - offset)
                && !taken.any(|it| it.overlaps(role, scope, first..first + len))
        });
        let (flag, scope) = found.map_err(|why| {
            if why.remedy().is_some() {
                let message = format!("which {role} is free cannot be told: {why}");
                return term.error(message).remedy(Remedy::AssumeComplete);
            }
            let wanted =
                if len == 1 { format!("saved {role}") } else { format!("run of {len} of {role}") };
            let help = "`dzx flags` shows what uses each one, and any that are free but not saved";
            term.error(format!("no {wanted} is known to be free for {}", own.name()))
                .help(help.to_owned())
        })?;

        let spell = |flag: i64| field.spell(&flag.into());
        let last = if len > 1 { format!(" to {}", spell(flag + len - 1)) } else { String::new() };
        let (name, owner) = (field.name(), files.describe(at));
        let mut message =
            format!("chose {role} {}{last} ({scope}) for `{name}` of {owner}", spell(flag));
        let is_unread = |gap: &Gap| {
            matches!(gap, Gap::UnreadChunk(_) | Gap::UnknownActor(_) | Gap::UnknownFields(_))
        };
        if survey.gaps([&scope]).iter().any(is_unread) {
            message += "; `dzx flags` lists what might use it unseen";
        }
        self.allocated.push(FlagRange { role, scope, flags: flag..flag + len });
        log.chose(files, at, (name, flag.into()), message);
        Ok(flag - offset)
    }

    /// Marks the fields to which `values` may have given an allocated flag.
    pub fn track(&mut self, files: &Drafts, args: &Args, at: &Handle, values: &Term) {
        if self.allocated.is_empty() {
            return;
        }
        let Some(((_, entry), key)) = files.lookup(at).zip(files.key(at)) else { return };
        for (name, _, term) in flatten(entry.record(), values.members().unwrap_or_default()) {
            if term.calls(&["Free", "Old"]) || args.is_derived(term) {
                let bits = self.allocated_bits.entry(key).or_insert(vec![0; entry.bytes().len()]);
                match entry.find(&name).filter(|_| at.within.is_empty()) {
                    Some(field) => mark(bits, field, u32::MAX),
                    None => bits.fill(0xFF),
                }
            }
        }
    }

    /// A copy shares the allocations of its original.
    pub fn track_copy(&mut self, files: &Drafts, from: &Handle, to: &Handle) {
        let bits = files.key(from).and_then(|from| self.allocated_bits.get(&from)).cloned();
        self.allocated_bits.extend(files.key(to).zip(bits));
    }

    /// An actor that becomes another may keep its allocations in any bits.
    pub fn track_replacement(&mut self, files: &Drafts, at: &Handle) {
        if let Some(bits) = files.key(at).and_then(|key| self.allocated_bits.get_mut(&key)) {
            bits.fill(0xFF);
        }
    }

    /// Whether the patches wrote an allocated flag as a number, and so have to run again. If so,
    /// every such number is reserved and the allocations are forgotten.
    pub fn needs_retry(&mut self, files: &mut Drafts) -> bool {
        let mut written = Vec::new();
        for ((game, format), rules) in self.rules.iter().filter(|_| !self.allocated.is_empty()) {
            files.set_format(*format);
            let ids = Vec::from_iter((0..files.len()).filter(|&id| files[id].has_flags_of(*game)));
            let survey =
                Survey::new(rules, ids.iter().map(|&id| (&files[id].layout, files[id].place())));
            let is_literal = |found: &&Use| {
                let Some(user) = &found.user else { return false };
                let key = files.key(&files.handle((ids[user.layout], user.chunk), user.index));
                let is_allocated =
                    key.and_then(|it| self.allocated_bits.get(&it)).is_some_and(|bits| {
                        !user.within.is_empty() || user.field.is_none_or(|it| has_bits_of(bits, it))
                    });
                files[ids[user.layout]].is_touched && !is_allocated
            };
            written.extend(survey.uses().chain(survey.guesses()).filter(is_literal).map(|it| {
                FlagRange { role: it.role, scope: it.scope.clone(), flags: it.flag..it.flag + 1 }
            }));
        }
        let clashes =
            written.iter().any(|it| self.is_allocated(it.role, &it.scope, it.flags.start));
        if clashes {
            self.reserved.extend(written);
            self.allocated.clear();
            self.allocated_bits.clear();
        }
        clashes
    }
}
