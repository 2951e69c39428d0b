//! What each of several patches has changed, so that two which claim one thing are named.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{
    Key, Step,
    assign::mark,
    engine::Engine,
    error::Outcome,
    file::{EntryKey, Target},
    select::Test,
};
use crate::{
    analysis::{
        flags::{
            Home, Scope, {self},
        },
        query::Item,
    },
    diagnostic::Diagnostic,
    model::{
        layout::{Entry, EntryBuf},
        schema::{Access, Field, Target as Aim},
    },
};

#[derive(Default)]
pub(super) struct Claims {
    /// By file and sheet, and then by serial; in the order of the steps.
    entries: HashMap<(usize, usize), BTreeMap<usize, Vec<Claim>>>,
    /// By file and sheet: the first step that removed, inserted or reordered entries.
    pub shifts: HashMap<(usize, usize), Maker>,
    /// The step that added each new entry.
    pub added: HashMap<EntryKey, Maker>,
    /// The flags that patches have made an entry set, by role and number.
    flags: HashMap<(&'static str, i64), Vec<(Scope, Maker)>>,
}

/// The place of a patch among the patches, and of a step in its text.
pub(super) type Maker = (usize, Range<usize>);

struct Claim {
    maker: Maker,
    /// The position that the entry had then, and the item that was changed.
    index: usize,
    within: Vec<Item>,
    before: EntryBuf,
    /// Nothing if the entry was removed.
    bits: Option<Vec<u8>>,
    changes_lists: bool,
}

fn overlap(a: &[u8], b: &[u8]) -> Vec<u8> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

pub(super) fn has_bits_of(bits: &[u8], field: &Field) -> bool {
    let mut own = vec![0; bits.len().max(field.bytes().end)];
    mark(&mut own, field, u32::MAX);
    overlap(bits, &own).iter().any(|&byte| byte != 0)
}

impl Engine<'_, '_> {
    /// What earlier patches did to this entry.
    fn claims_on(&self, target: &Target) -> impl Iterator<Item = &Claim> {
        let key = self.workspace.files[target.file].key(target);
        let claims =
            self.claims.as_ref().zip(key).and_then(|(all, (file, sheet, serial))| {
                all.entries.get(&(file, sheet))?.get(&serial)
            });
        claims.into_iter().flatten().take_while(|claim| claim.maker.0 < self.earlier.len())
    }

    pub(super) fn conflict(
        &self,
        span: &Range<usize>,
        (patch, step): &Maker,
        what: String,
    ) -> Diagnostic {
        let other = self.earlier[*patch].line(step);
        Diagnostic::error(span.clone(), format!("this conflicts with {other}: {what}"))
    }

    /// Claims the bits that the step sets, or with no `new` the whole entry. To set what an earlier
    /// patch set is no conflict if the value is the same, or if the step's `old` names that value.
    pub(super) fn claim(
        &mut self,
        step: &Step,
        target: &Target,
        new: Option<Entry>,
        touched: &[u8],
    ) -> Outcome {
        let file = &self.workspace.files[target.file];
        let found = self.claims.as_ref().and_then(|_| file.get(target).zip(file.key(target)));
        let Some(((_, now), (id, sheet, serial))) = found else { return Ok(()) };
        let differing: Option<Vec<_>> =
            new.map(|new| new.bytes().iter().zip(now.bytes()).map(|(a, b)| a ^ b).collect());
        let changes_lists = new.is_some_and(|new| new.lists != now.lists);
        let becomes_other =
            new.is_none_or(|new| new.class().map(|it| &it.name) != now.class().map(|it| &it.name));
        let within = target.within.clone();
        let expected = |field: &Field| {
            let name = field.name().split('.').next().unwrap_or_default();
            let old = step.get(Key::Old).into_iter();
            old.flat_map(|old| [Some(old), old.member("params")])
                .flatten()
                .any(|it| it.member(name).is_some())
        };
        for claim in self.claims_on(target) {
            let theirs = claim.bits.as_deref().unwrap_or_default();
            let mut fields = now.params().chain(now.fields().flat_map(Field::scalars));
            let what = match &differing {
                None => Some("that changes and this removes".to_owned()),
                Some(_) if claim.within != within => {
                    let outer_changes = changes_lists && claim.within.starts_with(&within)
                        || claim.changes_lists && within.starts_with(&claim.within);
                    outer_changes.then(|| "both change a list of".to_owned())
                }
                Some(_) if changes_lists && claim.changes_lists => {
                    Some("both change a list of".to_owned())
                }
                Some(_) if becomes_other && now.params().any(|it| has_bits_of(theirs, it)) => {
                    Some("that sets a parameter of, and this replaces,".to_owned())
                }
                Some(ours) => {
                    // Setting a field claims all of it, so any bit that then differs is a clash.
                    let shared = overlap(ours, theirs);
                    let field = fields.find(|field| has_bits_of(&shared, field));
                    field
                        .filter(|field| !expected(field))
                        .map(|it| format!("both set `{}` of", it.name()))
                }
            };
            if let Some(what) = what {
                let help = "drop one of the two, or apply them in separate runs".to_owned();
                let what = format!("{what} {}", self.describe(target));
                return Err(self.conflict(&step.span, &claim.maker, what).help(help).into());
            }
        }
        let bits = differing.map(|mut bits| {
            bits.iter_mut().zip(touched).for_each(|(bits, touched)| *bits |= touched);
            bits
        });
        let (before, maker) = (now.to_buf(), (self.earlier.len(), step.span.clone()));
        if let Some(new) = new {
            self.claim_flags(step, target, Some(before.as_entry()), new)?;
            self.refuse_displaced_references(step, target, Some(before.as_entry()), new)?;
        }
        let claim = Claim { maker, index: target.index, within, before, bits, changes_lists };
        if let Some(claims) = &mut self.claims {
            claims.entries.entry((id, sheet)).or_default().entry(serial).or_default().push(claim);
        }
        Ok(())
    }

    /// Claims the flags that `new` may set, and `old` did not.
    pub(super) fn claim_flags(
        &mut self,
        step: &Step,
        target: &Target,
        old: Option<Entry>,
        new: Entry,
    ) -> Outcome {
        let set_by = |entry: Entry| {
            let referrals = entry.references().filter(|it| {
                let access = &it.reference.about.access;
                matches!(it.reference.role.target, Aim::Flag) && *access != [Access::Reads]
            });
            let flags = referrals
                .flat_map(|it| flags::run(entry, it).map(move |flag| (it.reference, flag)));
            flags.collect::<Vec<_>>()
        };
        if self.claims.is_none() {
            return Ok(());
        }
        let (had, mut gained) = (old.map(set_by).unwrap_or_default(), set_by(new));
        gained.retain(|(ours, flag)| {
            !had.iter().any(|it| (&it.0.role.name, it.1) == (&ours.role.name, *flag))
        });
        if gained.is_empty() {
            return Ok(());
        }
        let stage = self.workspace.stage_of(target.file, true)?;
        let (files, own) = (&self.workspace.files, &self.workspace.files[target.file]);
        let slot = stage.iter().find_map(|&file| flags::save_slot(&files[file].layout));
        let (rules, home) = (self.flags.rules(own)?, Home::new(own.place(), slot));
        for (reference, flag) in gained {
            let Ok(kind) = rules.kind(&reference.role.name) else { continue };
            let (role, maker) =
                (reference.role.name.as_str(), (self.earlier.len(), step.span.clone()));
            let scope = home.of_reference(new, reference).scope(kind, flag);
            // A choice gives way when the patches run again.
            if self.flags.is_chosen(role, &scope, flag) {
                continue;
            }
            let Some(claims) = &mut self.claims else { break };
            let makers = claims.flags.entry((role, flag)).or_default();
            let other = makers.iter().find(|it| it.1.0 < maker.0 && it.0.may_meet(&scope)).cloned();
            if let Some((_, other)) = other {
                let what = format!("both claim {role} {} ({scope})", kind.spell(flag));
                let help = "give one of them another flag, or Free()".to_owned();
                return Err(self.conflict(&step.span, &other, what).help(help).into());
            }
            if !makers.iter().any(|it| it.1.0 == maker.0 && it.0 == scope) {
                makers.push((scope, maker));
            }
        }
        Ok(())
    }

    /// The conflict behind a field that does not have its old value.
    pub(super) fn conflict_over(
        &self,
        target: &Target,
        field: Option<&Field>,
        span: &Range<usize>,
    ) -> Option<Diagnostic> {
        let claim = self.claims_on(target).find(|claim| match field {
            Some(field) => claim.bits.as_ref().is_some_and(|bits| has_bits_of(bits, field)),
            None => true,
        })?;
        let name = field.map(|field| format!("`{}` of ", field.name())).unwrap_or_default();
        Some(self.conflict(
            span,
            &claim.maker,
            format!("that has changed {name}{}", self.describe(target)),
        ))
    }

    /// The conflict behind a miss: an entry that would have matched before an earlier patch, and
    /// that `matters`, given its chunk, its serial and what it was.
    pub(super) fn conflict_of_miss(
        &self,
        test: &Test,
        chunks: &[(usize, usize)],
        span: &Range<usize>,
        matters: impl Fn((usize, usize), usize, Entry) -> bool,
    ) -> Option<Diagnostic> {
        let all = &self.claims.as_ref().filter(|_| !self.earlier.is_empty())?.entries;
        chunks.iter().find_map(|&(id, at)| {
            let file = &self.workspace.files[id];
            let (chunk, sheet) = (&file.layout.chunks[at], &file.sheets[at]);
            let passes = |index, entry: Entry| test.passes(&file.place().site(chunk, index, entry));
            all.get(&(id, sheet.id))?.iter().find_map(|(&serial, claims)| {
                let claim = claims.iter().find(|claim| {
                    claim.maker.0 < self.earlier.len()
                        && matters((id, at), serial, claim.before.as_entry())
                        && passes(claim.index, claim.before.as_entry())
                })?;
                let now = sheet.serials.iter().position(|&other| other == serial);
                let entry = |index| chunk.table()?.entry(index).ok();
                if now.is_some_and(|index| entry(index).is_some_and(|it| passes(index, it))) {
                    return None;
                }
                let verb = if now.is_some() { "changed" } else { "removed" };
                let what =
                    format!("that has {verb} {} {} in {}", chunk.name(), claim.index, file.name());
                Some(self.conflict(span, &claim.maker, what))
            })
        })
    }
}
