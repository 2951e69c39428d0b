//! Two patches that change the same bits of an entry, or one that changes what the other removes.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use crate::{
    analysis::query::Item,
    diagnostic::Diagnostic,
    edit::patch::{
        Key,
        args::Args,
        assign::has_bits_of,
        draft::{ChunkAt, Drafts, Handle},
        error::StepId,
        predicate::Predicate,
        properties,
    },
    model::{
        layout::{Chunk, Entry, EntryBuf},
        schema::Field,
    },
};

/// By file and chunk id, and then by serial; in the order of the steps.
#[derive(Default)]
pub struct FieldClaims(HashMap<(usize, usize), BTreeMap<usize, Vec<Claim>>>);

/// What one step did to one entry.
struct Claim {
    step: StepId,
    /// The index that the entry had then, and the item that was changed.
    index: usize,
    within: Vec<Item>,
    before: EntryBuf,
    /// `None` if the entry was removed.
    bits: Option<Vec<u8>>,
    changes_lists: bool,
    /// The names of the properties that it changed.
    properties: Vec<&'static str>,
}

impl Claim {
    /// What the entry was, in the format of the patch that now runs.
    fn before_in(&self, chunk: &Chunk) -> Entry<'_> {
        let (entry, table) =
            (self.before.as_entry(), chunk.table().filter(|_| self.within.is_empty()));
        Entry { record: table.map_or(entry.record, |table| table.record()), ..entry }
    }

    fn covers(&self, field: &Field) -> bool {
        self.bits.as_ref().is_some_and(|bits| has_bits_of(bits, field))
    }
}

impl FieldClaims {
    fn on(&self, files: &Drafts, at: &Handle) -> &[Claim] {
        let claims = |(file, chunk, serial)| self.0.get(&(file, chunk))?.get(&serial);
        files.key(at).and_then(claims).map_or(&[], |claims| claims)
    }

    /// The last step that gave this field of the entry a value.
    pub fn writer(&self, files: &Drafts, at: &Handle, field: &Field) -> Option<&StepId> {
        let wrote = |it: &&Claim| {
            if it.within == at.within { it.covers(field) } else { it.changes_lists }
        };
        self.on(files, at).iter().rfind(wrote).map(|claim| &claim.step)
    }

    /// Claims the bits that differ in `new` or are `touched`; with no `new`, the whole entry.
    ///
    /// To set what an earlier patch set is no conflict if the value is the same, or if the step's
    /// `old` names that field.
    pub fn claim(
        &mut self,
        files: &Drafts,
        args: &Args,
        at: &Handle,
        new: Option<Entry>,
        touched: &[u8],
    ) -> Result<(), Diagnostic> {
        let Some(((_, now), (file, chunk, serial))) = files.lookup(at).zip(files.key(at)) else {
            return Ok(());
        };
        let mut bits: Option<Vec<_>> =
            new.map(|new| new.bytes().iter().zip(now.bytes()).map(|(a, b)| a ^ b).collect());
        let changes_lists = new.is_some_and(|new| {
            let mut lists = itertools::izip!(new.record().lists(), new.lists, now.lists);
            lists.any(|(list, new, now)| !list.is_properties() && new != now)
        });
        let properties = new.map(|new| properties::changed(now, new)).unwrap_or_default();
        let changes_class =
            new.is_none_or(|new| new.class().map(|it| &it.name) != now.class().map(|it| &it.name));
        let names = |name: &str| {
            let old = args.get(Key::Old);
            let inner = ["params", "properties"].map(|group| old?.member(group));
            old.into_iter().chain(inner.into_iter().flatten()).any(|it| it.member(name).is_some())
        };
        let is_expected = |field: &Field| names(field.name().split('.').next().unwrap_or_default());
        for claim in self.on(files, at).iter().take_while(|it| it.step.order < args.id.order) {
            let shares_a_list = match claim.within == at.within {
                true => changes_lists && claim.changes_lists,
                false => {
                    changes_lists && claim.within.starts_with(&at.within)
                        || claim.changes_lists && at.within.starts_with(&claim.within)
                }
            };
            let what = match &bits {
                None => "that changes and this removes".to_owned(),
                Some(_) if shares_a_list => "both change a list of".to_owned(),
                Some(_) if claim.within != at.within => continue,
                Some(_)
                    if let Some(name) = properties
                        .iter()
                        .find(|it| claim.properties.contains(it) && !names(it)) =>
                {
                    format!("both set `{name}` of")
                }
                Some(_) if changes_class && now.params().any(|it| claim.covers(it)) => {
                    "that sets a parameter of, and this replaces,".to_owned()
                }
                Some(ours) => {
                    let theirs = claim.bits.iter().flatten();
                    let shared: Vec<_> = ours.iter().zip(theirs).map(|(a, b)| a & b).collect();
                    let mut fields = now.params().chain(now.fields().flat_map(Field::scalars));
                    match fields.find(|field| has_bits_of(&shared, field)) {
                        Some(it) if !is_expected(it) => format!("both set `{}` of", it.name()),
                        _ => continue,
                    }
                }
            };
            let help = "drop one of the two, or apply them in separate runs".to_owned();
            let what = format!("{what} {}", files.describe(at));
            return Err(claim.step.conflict(&args.id.span, what).help(help));
        }
        bits.iter_mut().flatten().zip(touched).for_each(|(bits, touched)| *bits |= touched);
        let (step, within, before) = (args.id.clone(), at.within.clone(), now.to_buf());
        let claim =
            Claim { step, index: at.index, within, before, bits, changes_lists, properties };
        self.0.entry((file, chunk)).or_default().entry(serial).or_default().push(claim);
        Ok(())
    }

    /// The conflict behind a field, or with `None` an entry, that does not have its `old` value.
    pub fn explain_old(
        &self,
        files: &Drafts,
        args: &Args,
        at: &Handle,
        (field, span): (Option<&Field>, &Range<usize>),
    ) -> Option<Diagnostic> {
        let mut earlier = self.on(files, at).iter().filter(|it| it.step.order < args.id.order);
        let claim = earlier.find(|claim| field.is_none_or(|field| claim.covers(field)))?;
        let name = field.map(|field| format!("`{}` of ", field.name())).unwrap_or_default();
        Some(claim.step.conflict(span, format!("that has changed {name}{}", files.describe(at))))
    }

    /// The conflict behind a missing match: an entry that matched before an earlier patch, and that
    /// `matters`, given its chunk, its serial and what it was.
    pub fn explain_lost_match(
        &self,
        files: &Drafts,
        args: &Args,
        (predicate, chunks): (&Predicate, &[ChunkAt]),
        matters: impl Fn(ChunkAt, usize, Entry) -> bool,
    ) -> Option<Diagnostic> {
        chunks.iter().filter(|_| args.id.order > 0).find_map(|&(id, at)| {
            let file = &files[id];
            let (chunk, edits) = (&file.layout.chunks[at], &file.edits[at]);
            let matches =
                |index, it: Entry| predicate.matches(&file.place().site(chunk, index, it));
            self.0.get(&(id, edits.id))?.iter().find_map(|(&serial, claims)| {
                let claim = claims.iter().find(|claim| {
                    claim.step.order < args.id.order
                        && matters((id, at), serial, claim.before.as_entry())
                        && matches(claim.index, claim.before_in(chunk))
                })?;
                let now = edits.index_of(serial);
                let entry = |index| chunk.table()?.entry(index).ok();
                if now.is_some_and(|index| entry(index).is_some_and(|it| matches(index, it))) {
                    return None;
                }
                let verb = if now.is_some() { "changed" } else { "removed" };
                let what =
                    format!("that has {verb} {} {} in {}", chunk.name(), claim.index, file.name());
                Some(claim.step.conflict(args.span(Key::Where), what))
            })
        })
    }
}
