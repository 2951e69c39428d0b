//! The steps for one layout.
//!
//! Entry indexes hold still while a patch runs, so every index here is one of the old layout. The
//! new layout's references are final, so the engine is told to renumber nothing.

use std::collections::{BTreeSet, HashMap};

use super::{
    assign::{
        Assignments, entries, is_settable, {self},
    },
    chunks::{
        in_chunk, {self},
    },
    guards, items,
    select::{Selecting, Selector},
};
use crate::{
    Layout,
    analysis::matching::{
        EntryPos, NEW, OLD, Pairs, normalize,
        table_pairs::{ChunkKey, Order, TablePair, address, table_pairs},
    },
    edit::{
        diff::{ChangeKind, Diff, EntryChange},
        patch::{Action, Key, Step, Term},
    },
    model::{
        layout::Entry,
        schema::{Field, Framing},
    },
    util::subsequence,
};

struct Plan<'a> {
    layouts: [&'a Layout; 2],
    pairs: Pairs,
    /// By side and pos.
    changes: [HashMap<EntryPos, &'a EntryChange>; 2],
    /// The chunks that are replaced whole.
    replaced: BTreeSet<ChunkKey>,
    /// The old entries at which new references point.
    targets: BTreeSet<EntryPos>,
    /// Each part runs before the next.
    guards: Vec<Step>,
    edits: Vec<Step>,
    additions: Vec<Step>,
}

pub(super) fn steps(diff: &Diff, stored: [&Layout; 2]) -> Vec<Step> {
    let [old, new] = normalize::comparable(stored[OLD], stored[NEW]);
    let layouts = [&*old, &*new];
    let (pairs, all_tables) = (Pairs::of(layouts), table_pairs(layouts));
    let targets = guards::targets(&new, diff.entries()).into_iter();
    let changes = [OLD, NEW].map(|side| {
        let pos = |change: &EntryChange| Some([&change.old, &change.new][side].as_ref()?.pos);
        diff.entries().filter_map(|change| Some((pos(change)?, change))).collect()
    });
    let mut plan = Plan {
        targets: targets.filter_map(|pos| pairs.old_of(pos)).collect(),
        replaced: chunks::replaced(diff, stored[OLD], layouts),
        layouts,
        pairs,
        changes,
        guards: Vec::new(),
        edits: Vec::new(),
        additions: Vec::new(),
    };
    for tables in &all_tables {
        if !plan.replaced.contains(&address(tables.chunk)) {
            plan.tables(tables);
        }
    }
    let whole = chunks::replacements(&plan.replaced, stored[OLD], &new);
    [plan.guards, whole, plan.edits, plan.additions].into_iter().flatten().collect()
}

/// One pair of tables, while its steps are written.
struct Work<'a> {
    tables: &'a TablePair<'a>,
    selecting: Selecting<'a>,
    /// The places of the old chunks with its magic.
    repeats: Vec<usize>,
    /// Entries of an ordered table come, go or change places.
    is_reshaped: bool,
}

impl<'a> Plan<'a> {
    fn tables(&mut self, tables: &'a TablePair<'a>) {
        let changed = |side: usize| {
            let positions = tables.positions[side].iter().enumerate();
            positions
                .filter_map(|(place, pos)| Some((place, *self.changes[side].get(pos)?)))
                .collect::<Vec<_>>()
        };
        let [going, coming] = [OLD, NEW].map(changed);
        let pinned: Vec<_> = (0..tables.positions[OLD].len())
            .filter(|&at| self.targets.contains(&tables.positions[OLD][at]))
            .collect();
        if going.is_empty() && coming.is_empty() && pinned.is_empty() {
            return;
        }
        let kept = self.kept(tables);
        let stays = |side: usize, place: usize, change: &EntryChange| match tables.order {
            Order::Free => change.sort == ChangeKind::Changed && is_settable(change),
            _ => kept.binary_search_by_key(&place, |pair| pair[side]).is_ok(),
        };
        let chunks = self.layouts[OLD].chunks();
        let arrivals = coming.iter().filter(|it| is_edited(it.1) || !stays(NEW, it.0, it.1));
        let mut work = Work {
            tables,
            selecting: Selecting::new(
                tables,
                arrivals.map(|it| tables.entries[NEW][it.0]).collect(),
            ),
            repeats: (0..chunks.len())
                .filter(|&at| address(&chunks[at]) == address(tables.chunk))
                .collect(),
            is_reshaped: tables.order != Order::Free
                && tables.entries.iter().any(|side| side.len() != kept.len()),
        };

        for &(place, change) in &going {
            if stays(OLD, place, change) {
                self.set(&mut work, place, change);
            } else if !self.can_move(&work, change) {
                let (step, _) = self.selected(&mut work, Action::Remove, place, None);
                self.edits.push(describe(unnumbered(step, tables), tables.entries[OLD][place]));
            } else if tables.order == Order::Free {
                let step = self.moved(&mut work, place, change);
                self.edits.push(keep_bits(exact(step, tables), change));
            }
        }
        let arriving = || coming.iter().filter(|it| !stays(NEW, it.0, it.1));
        let next = |place| kept.get(kept.partition_point(|pair| pair[NEW] < place));
        // Only a `before` moves an entry to the end, and then what is added there needs one too.
        let moves_to_end =
            work.is_reshaped && arriving().any(|it| it.1.old.is_some() && next(it.0).is_none());
        let end = tables.positions[OLD]
            .last()
            .filter(|_| moves_to_end)
            .map(|last| EntryPos { index: last.index + 1, ..*last });
        for &(place, change) in arriving() {
            let next = next(place).map(|pair| tables.positions[OLD][pair[OLD]]).or(end);
            self.arrive(&mut work, tables.entries[NEW][place], change, next);
        }
        self.guard(&mut work, &pinned, &kept);
    }

    /// The pairs of an ordered table that keep their order, and so need not be moved.
    fn kept(&self, tables: &TablePair) -> Vec<[usize; 2]> {
        if tables.order == Order::Free {
            return Vec::new();
        }
        // An entry that did not change has no step, so whatever would pass it must be what moves.
        let unchanged = [OLD, NEW].map(|side| {
            let positions = tables.positions[side].iter().enumerate();
            positions
                .filter(|it| !self.changes[side].contains_key(it.1))
                .map(|it| it.0)
                .collect::<Vec<_>>()
        });
        let passed = |side: usize, place| unchanged[side].partition_point(|&other| other < place);
        let partner = |(old, pos): (usize, &EntryPos)| {
            let new = tables.positions[NEW].binary_search(&self.pairs.new_of(*pos)?).ok()?;
            let is_settable = self.changes[OLD].get(pos).is_none_or(|change| is_settable(change));
            (is_settable && passed(OLD, old) == passed(NEW, new)).then_some(new)
        };
        subsequence::longest_increasing(
            &tables.positions[OLD].iter().enumerate().map(partner).collect::<Vec<_>>(),
        )
    }

    fn can_move(&self, work: &Work, change: &EntryChange) -> bool {
        let mut ends = change.old.iter().chain(&change.new);
        is_settable(change)
            && change.lists.is_empty()
            && (work.tables.order == Order::Free || work.repeats.len() == 1)
            && !ends.any(|end| self.replaced.contains(&(end.magic, end.slot)))
    }

    /// A step that selects the old entry at `place`, and how it does.
    fn selected(
        &mut self,
        work: &mut Work,
        action: Action,
        place: usize,
        becomes: Option<Entry>,
    ) -> (Step, Selector) {
        let change = self.changes[OLD].get(&work.tables.positions[OLD][place]);
        let keeps_first = action != Action::Set || change.is_none_or(|it| items::keeps_first(it));
        let mut selector = work.selecting.select(place, becomes, keeps_first);
        selector.needs_index |= work.is_reshaped && work.tables.order == Order::Indexed;
        // The first item cannot select its owner for steps that may change that item.
        if selector.needs_index && !selector.by_first_item {
            self.pin_first_item(work, place);
        }
        (self.step(work, action, place, &selector), selector)
    }

    fn step(&self, work: &Work, action: Action, place: usize, selector: &Selector) -> Step {
        let (entry, pos) = (work.tables.entries[OLD][place], work.tables.positions[OLD][place]);
        let mut step = in_chunk(action, self.layouts[OLD], work.tables.chunk);
        if selector.needs_index {
            step = work.in_repeat(step, pos.chunk);
        }
        let index = selector.needs_index.then(|| ("index", pos.index.into()));
        let mut values: Vec<_> =
            index.into_iter().chain(assign::values(entry, &selector.fields)).collect();
        values.extend(assign::first_item(entry).filter(|_| selector.by_first_item));
        if !values.is_empty() {
            step = step.with(Key::Where, Term::fields(values));
        }
        match selector.twin {
            Some((nth, count)) if count > 1 => step.with(Key::Nth, nth).with(Key::Count, count),
            _ => step,
        }
    }

    /// Paths differ only by their points, so one that is chosen by position must show its first.
    fn pin_first_item(&mut self, work: &Work, place: usize) {
        if assign::first_item(work.tables.entries[OLD][place]).is_some() {
            let selector =
                Selector { needs_index: true, by_first_item: true, ..Selector::default() };
            self.guards.push(self.step(work, Action::Find, place, &selector));
        }
    }

    fn set(&mut self, work: &mut Work, place: usize, change: &EntryChange) {
        let Some([old, new]) = entries(change) else { return };
        if !is_edited(change) {
            return;
        }
        let (step, selector) = self.selected(work, Action::Set, place, Some(new));
        let mut values = Assignments::of(old, new, &change.fields, &selector.fields);
        for list in &change.lists {
            if list.items.iter().all(|item| item.lists.is_empty()) {
                let steps = items::steps(list, |action| self.step(work, action, place, &selector));
                self.edits.extend(steps);
            } else {
                values.replace_list(list.name, old, new);
            }
        }
        if !values.is_empty() {
            self.edits.push(describe(keep_bits(values.add_to(step), change), old));
        }
    }

    fn moved(&mut self, work: &mut Work, place: usize, change: &EntryChange) -> Step {
        let (old, new) = (work.tables.entries[OLD][place], change.new.as_ref());
        let (step, selector) = self.selected(work, Action::Move, place, None);
        let Some(new) = new else { return step };
        let to = chunks::settings(self.layouts[NEW], &self.layouts[NEW].chunks()[new.pos.chunk]);
        let step = step.with(Key::To, Term::fields(to.map(|(key, term)| (key.name(), term))));
        describe(
            Assignments::of(old, new.entry.as_entry(), &change.fields, &selector.fields)
                .add_to(step),
            old,
        )
    }

    /// Puts an entry in the table, before the old entry `next` or else last.
    fn arrive(
        &mut self,
        work: &mut Work,
        entry: Entry,
        change: &EntryChange,
        next: Option<EntryPos>,
    ) {
        let tables = work.tables;
        let from =
            change.old.as_ref().and_then(|old| tables.positions[OLD].binary_search(&old.pos).ok());
        let step = match from {
            _ if self.can_move(work, change) && tables.order == Order::Free => return,
            Some(place) if self.can_move(work, change) => self.moved(work, place, change),
            _ => {
                let mut step = in_chunk(Action::Add, self.layouts[OLD], tables.chunk);
                let chunk = next.map(|next| next.chunk).or(work.repeats.last().copied());
                if let Some(chunk) = chunk.filter(|_| tables.order != Order::Free) {
                    step = work.in_repeat(step, chunk);
                }
                describe(step.with(Key::Entry, Term::of_entry(entry)), entry)
            }
        };
        let step = match next {
            Some(next) => unnumbered(step.with(Key::Before, next.index), tables),
            None => step,
        };
        self.additions.push(exact(step, tables));
    }

    fn guard(&mut self, work: &mut Work, pinned: &[usize], kept: &[[usize; 2]]) {
        let (tables, layout) = (work.tables, self.layouts[OLD]);
        for &place in pinned {
            let selector =
                Selector { needs_index: true, ..work.selecting.select(place, None, true) };
            let step = self.step(work, Action::Find, place, &selector);
            self.guards.push(step.with_comment("something will point at it"));
        }
        if tables.order == Order::Indexed && work.is_reshaped {
            let first = kept.iter().enumerate().take_while(|(at, pair)| **pair == [*at; 2]).count();
            if first < tables.entries[OLD].len() {
                self.guards.extend(guards::referrers(layout, tables.chunk, first));
            }
            self.guards.push(guards::length(layout, tables.chunk, tables.entries[OLD].len()));
        }
    }
}

impl Work<'_> {
    fn in_repeat(&self, step: Step, chunk: usize) -> Step {
        match self.repeats.binary_search(&chunk) {
            Ok(repeat) if self.repeats.len() > 1 => step.with(Key::Repeat, repeat),
            _ => step,
        }
    }
}

fn is_edited(change: &EntryChange) -> bool {
    !(change.fields.is_empty() && change.lists.is_empty())
}

/// The patch itself says what becomes of each reference to the table.
fn unnumbered(step: Step, tables: &TablePair) -> Step {
    if tables.order == Order::Indexed || tables.id.is_some() {
        step.with(Key::Renumber, false)
    } else {
        step
    }
}

/// The patch itself says what becomes of a layer's list of actor names, or of its header.
fn exact(step: Step, tables: &TablePair) -> Step {
    let is_helped = match tables.record.schema().about().framing {
        Framing::Dzx => false,
        Framing::Bzs => tables.record.places_actors(),
        Framing::Scene => tables.record.places_actors() || tables.chunk.layer().is_some(),
    };
    if is_helped { step.with(Key::Exact, true) } else { step }
}

/// A step that renames an actor spells out each bit that changes, and so wants no defaults.
fn keep_bits(step: Step, change: &EntryChange) -> Step {
    let is_name =
        |it: &&'static Field| change.fields.iter().any(|own| std::ptr::eq(own.field, *it));
    let name = entries(change).and_then(|[old, _]| old.record().actor_field().filter(is_name));
    if name.is_some() && step.get(Key::Exact).is_none() {
        step.with(Key::Exact, true)
    } else {
        step
    }
}

fn describe(step: Step, entry: Entry) -> Step {
    entry.title().into_iter().fold(step, Step::with_comment)
}
