//! Merges the layouts of one stage, so that the references between them stay on their targets.

use itertools::Itertools;

use super::{
    clashes,
    decide::{Decisions, Unseen},
    identity::{Identities, SharedChunk, Versions},
    order::{self, BASE, OURS, THEIRS, pick},
};
use crate::{
    Layout,
    analysis::{matching::EntryPos, references::ReferenceRules},
    diagnostic::Diagnostics,
    formats::{binary, collision},
    model::{
        layout::{Body, Chunk, Table},
        schema::Framing,
    },
};

/// The part of `tables/adding.ron` that matters here.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct AddingRules {
    id_field: Option<String>,
}

/// One file, merged. Where the sides disagree, it has our version.
pub(super) struct MergedLayout {
    pub layout: Layout,
    pub disputes: Vec<Dispute>,
    /// For each chunk, where it and its entries are in the three versions.
    pub sources: Vec<Sources>,
}

pub(super) struct Sources {
    pub chunk: [Option<usize>; 3],
    pub entries: Vec<[Option<EntryPos>; 3]>,
}

/// An entry, a chunk or a whole file on which the sides disagree.
#[derive(Default)]
pub(super) struct Dispute {
    /// What it is, such as `ACTR 3 "Bk"`.
    pub subject: String,
    pub why: String,
    /// The chunk of the merged layout that has it, or would have their version.
    pub chunk: Option<usize>,
    /// Our version's index in that chunk.
    pub index: Option<usize>,
    /// Their version of the chunk; for an entry, with that entry alone.
    pub theirs: Option<Chunk>,
    /// For an entry: the index that their version would have, and where it is in their file.
    pub their_entry: Option<(usize, EntryPos)>,
    pub is_entry: bool,
}

/// `unseen` is asked about a file, by its position, if its entries would shift. With `refusal`, that
/// is the reason why each of their changes is a conflict.
pub(super) fn merge(
    files: &[Versions],
    unseen: &dyn Fn(usize) -> Unseen,
    refusal: Option<&str>,
) -> Result<Vec<MergedLayout>, Diagnostics> {
    let Some(first) = files.first() else { return Ok(Vec::new()) };
    let overlaps = |Versions { layouts: [base, ours, theirs], .. }: &Versions| {
        collision::are_rival_shapes(base, [ours, theirs])
    };
    let why = "both reshaped the same floor or wall; keep one side's file, and make the other's edit again";
    let refusal = refusal.or_else(|| files.iter().any(overlaps).then_some(why));
    let rules = ReferenceRules::of(first.layouts[OURS].schema())?;
    let identities = Identities::of(files)?;
    let unseen_in = |chunk: &SharedChunk| {
        let is_positional = rules.positional.iter().any(|it| chunk.any().base() == *it.0);
        if is_positional { Unseen::Possible } else { unseen(chunk.file) }
    };
    let adding = first.layouts[OURS].schema().tables::<AddingRules>("adding")?;
    let id_field = adding.iter().rev().find_map(|it| it.id_field.as_deref());
    let clashes = clashes::find(&identities, id_field).into_iter().collect();
    let decisions = Decisions::of(&identities, &unseen_in, clashes, refusal);
    let assemble = |(file, versions): (usize, &Versions)| {
        Assembly { identities: &identities, decisions: &decisions, file, refusal }.finish(versions)
    };
    let merged = files.iter().enumerate().map(assemble).collect_vec();
    // Each side's changes may be sound, and the two together not.
    match merged.iter().find_map(|it| binary::write(&it.layout).err()) {
        Some(error) if refusal.is_none() => {
            merge(files, unseen, Some(&format!("together, the changes give an error: {error}")))
        }
        _ => Ok(merged),
    }
}

impl MergedLayout {
    pub fn is_clean(&self) -> bool {
        self.disputes.is_empty()
    }
}

/// Builds one file from the decisions about its entries.
struct Assembly<'a> {
    identities: &'a Identities<'a>,
    decisions: &'a Decisions<'a>,
    file: usize,
    refusal: Option<&'a str>,
}

impl Assembly<'_> {
    fn finish(&self, Versions { layouts, .. }: &Versions) -> MergedLayout {
        let all = &self.identities.chunks;
        let own = || all.iter().positions(|chunk| chunk.file == self.file);
        let [ours, theirs] = [OURS, THEIRS].map(|side| {
            let places = own().filter_map(|id| Some((all[id].versions[side]?.0, id)));
            places.sorted_unstable().map(|it| it.1).collect_vec()
        });
        let mut layout = layouts[OURS].clone();
        let is_scene = layout.schema().about().framing == Framing::Scene;
        let (mut disputes, mut sources, mut places) =
            (Vec::new(), Vec::new(), vec![None; all.len()]);
        layout.chunks.clear();
        for id in order::interleave(&ours, &theirs, |_| true) {
            let shared = &all[id];
            let (chunk, why) = self.chunk(id, is_scene);
            places[id] = chunk.is_some().then_some(layout.chunks.len());
            disputes.extend(why.map(|why| Dispute {
                subject: shared.any().name(),
                why: why.into(),
                chunk: places[id],
                theirs: shared.versions[THEIRS].map(|it| it.1.clone()),
                ..Dispute::default()
            }));
            let Some(chunk) = chunk else { continue };
            let entries = self.decisions.orders[id].iter().map(|&entry| {
                self.identities.entries[entry].each_ref().map(|it| it.as_ref().map(|it| it.pos))
            });
            let (chunk_sources, entries) =
                (shared.versions.map(|it| Some(it?.0)), entries.collect());
            sources.push(Sources { chunk: chunk_sources, entries });
            layout.chunks.push(chunk);
        }
        let conflicts = self.decisions.conflicts.iter();
        disputes.extend(conflicts.filter_map(|(&id, why)| self.dispute(id, why, &places)));
        if is_scene {
            let dispute = |why| Dispute { subject: "the assets".into(), why, ..Dispute::default() };
            disputes.extend(self.take_assets(&mut layout, layouts).err().map(dispute));
        } else if let Some(notes) = pick(layouts.map(|it| &it.notes)) {
            layout.notes = notes.clone();
        }
        MergedLayout { layout, disputes, sources }
    }

    /// The merged chunk unless it is gone, and why it is in conflict if it is.
    fn chunk(&self, id: usize, is_scene: bool) -> (Option<Chunk>, Option<&str>) {
        let shared = &self.identities.chunks[id];
        let versions = shared.versions.map(|it| Some(it?.1));
        if shared.is_opaque {
            let bodies = versions.map(|it| Some(&it?.body));
            let why = match pick(bodies) {
                Some(body) if body == bodies[OURS] => None,
                // It is worked out again if it does not fit.
                None if shared.any().is_derived() => None,
                Some(_) if self.refusal.is_none() => return (versions[THEIRS].cloned(), None),
                _ => self.refusal.or(Some("both changed it, and its entries cannot be told apart")),
            };
            return (versions[OURS].cloned(), why);
        }
        let order = &self.decisions.orders[id];
        if order.is_empty() && pick(versions.map(|it| it.is_some())) == Some(false)
            || order.is_empty() && versions[OURS].is_none() && !shared.entries[THEIRS].is_empty()
        {
            return (None, None);
        }
        let mut chunk = shared.any().clone();
        if is_scene {
            // Its notes say where it lies among our bytes.
            chunk.notes = versions[OURS].map(|it| it.notes.clone()).unwrap_or_default();
        } else if let Some(Some(notes)) = pick(versions.map(|it| Some(&it?.notes))) {
            chunk.notes = notes.clone();
        }
        if let Body::Table(table) = &mut chunk.body {
            *table = Table::new(table.record());
            for entry in order.iter().filter_map(|&id| self.decisions.merged[id].as_ref()) {
                table.bytes.extend(&entry.0.bytes);
                table.lists.extend_from_slice(&entry.0.lists);
            }
        }
        (Some(chunk), None)
    }

    fn dispute(&self, id: usize, why: &str, places: &[Option<usize>]) -> Option<Dispute> {
        let [base, ours, theirs] = self.identities.entries[id].each_ref().map(Option::as_ref);
        let version = ours.or(theirs).or(base)?;
        let shared =
            Some(&self.identities.chunks[version.chunk]).filter(|it| it.file == self.file)?;
        let name = version.entry.record().actor_field().map(|it| version.entry.value(it));
        let name = name
            .or(version.entry.key().map(Into::into))
            .map(|name| format!(" {name}"))
            .unwrap_or_default();
        let number = self.decisions.numbers[id];
        let alone = self.decisions.version(id, THEIRS).map(|entry| Body::Table(entry.0));
        Some(Dispute {
            subject: format!("{} {number}{name}", shared.any().name()),
            why: why.to_owned(),
            chunk: places[version.chunk],
            index: ours.map(|_| number),
            theirs: alone.map(|body| {
                let mut chunk = shared.any().clone();
                chunk.body = body;
                chunk
            }),
            their_entry: theirs.map(|it| (number, it.pos)),
            is_entry: true,
        })
    }

    /// Gives a scene or room their mesh and other assets, if only they changed those. Else says why not.
    fn take_assets(&self, merged: &mut Layout, layouts: &[&Layout; 3]) -> Result<(), String> {
        let differ = |a: usize, b: usize| binary::assets_differ(layouts[a], layouts[b]);
        if !differ(BASE, THEIRS) || !differ(OURS, THEIRS) {
            return Ok(());
        } else if self.refusal.is_some() || differ(BASE, OURS) {
            return Err(self.refusal.unwrap_or("both changed them").into());
        }
        let taken = binary::with_assets_of(merged, layouts[THEIRS]);
        taken.map_err(|it| it.to_string())?.into_iter().for_each(|it| *merged = it);
        Ok(())
    }
}
