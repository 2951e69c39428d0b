//! The steps for one layout.
//!
//! Entry indexes hold still while a patch runs, so every index here is one of the old layout. The
//! new layout's references are final, so the engine is told to renumber nothing.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::{
    assign::{self, OldAndNew, is_settable},
    chunks::{self, in_chunk},
    guards, keyed,
    select::{Selector, SelectorFinder},
};
use crate::{
    Layout,
    analysis::matching::{
        EntryPos, NEW, OLD, Pairs, normalize,
        table_pairs::{ChunkKey, Order, TablePair, chunk_key, table_pairs},
    },
    edit::{
        diff::{ChangeKind, Diff, EntryChange},
        patch::{Action, Key, Step, Term},
    },
    model::layout::Entry,
    util::subsequence,
};

struct StepWriter<'a> {
    layouts: [&'a Layout; 2],
    pairs: Pairs,
    /// By side and position.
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
    let targets = guards::targets(&new, diff).into_iter();
    let changes = [OLD, NEW].map(|side| {
        let pos = |change: &EntryChange| Some([&change.old, &change.new][side].as_ref()?.pos);
        diff.entries().filter_map(|change| Some((pos(change)?, change))).collect()
    });
    let mut writer = StepWriter {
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
        if !writer.replaced.contains(&chunk_key(tables.chunk)) {
            writer.tables(tables);
        }
    }
    let whole = chunks::replacements(&writer.replaced, stored[OLD], &new);
    [writer.guards, whole, writer.edits, writer.additions].into_iter().flatten().collect()
}

/// One pair of tables, while its steps are written.
struct TableState<'a> {
    tables: &'a TablePair<'a>,
    finder: SelectorFinder<'a>,
    /// The indexes of the old chunks with its magic.
    repeats: Vec<usize>,
    /// Entries of an ordered table come, go or are reordered.
    is_reshaped: bool,
}

impl<'a> StepWriter<'a> {
    fn tables(&mut self, tables: &'a TablePair<'a>) {
        let [olds, news] = [OLD, NEW].map(|side| {
            let positions = tables.positions[side].iter().enumerate();
            positions
                .filter_map(|(at, pos)| Some((at, *self.changes[side].get(pos)?)))
                .collect_vec()
        });
        let pinned = tables.positions[OLD].iter().positions(|pos| self.targets.contains(pos));
        let pinned = pinned.collect_vec();
        if olds.is_empty() && news.is_empty() && pinned.is_empty() {
            return;
        }
        let kept = self.kept(tables);
        let stays = |side: usize, index: usize, change: &EntryChange| match tables.order {
            Order::Free => change.kind == ChangeKind::Changed && is_settable(change),
            _ => kept.binary_search_by_key(&index, |pair| pair[side]).is_ok(),
        };
        let arrivals = news.iter().filter(|it| it.1.is_edited() || !stays(NEW, it.0, it.1));
        let arrivals = arrivals.map(|it| tables.entries[NEW][it.0]).collect();
        let keys = self.layouts[OLD].chunks().iter().map(chunk_key);
        let mut state = TableState {
            tables,
            finder: SelectorFinder::new(tables, arrivals),
            repeats: keys.positions(|key| key == chunk_key(tables.chunk)).collect(),
            is_reshaped: tables.order != Order::Free
                && tables.entries.iter().any(|side| side.len() != kept.len()),
        };

        for &(index, change) in &olds {
            if stays(OLD, index, change) {
                self.set(&mut state, index, change);
            } else if !self.can_move(&state, change) {
                let (step, _) = self.selected(&mut state, Action::Remove, index, None);
                self.edits.push(describe(unnumbered(step, tables), tables.entries[OLD][index]));
            } else if tables.order == Order::Free {
                let step = self.moved(&mut state, index, change);
                self.edits.push(exact(step, tables));
            }
        }
        let arriving = || news.iter().filter(|it| !stays(NEW, it.0, it.1));
        let next = |index| kept.get(kept.partition_point(|pair| pair[NEW] < index));
        // Only a `before` moves an entry to the end, and then what is added there needs one too.
        let moves_to_end =
            state.is_reshaped && arriving().any(|it| it.1.old.is_some() && next(it.0).is_none());
        let last = tables.positions[OLD].last().filter(|_| moves_to_end);
        let end = last.map(|last| EntryPos { index: last.index + 1, ..*last });
        for &(index, change) in arriving() {
            let next = next(index).map(|pair| tables.positions[OLD][pair[OLD]]).or(end);
            self.arrive(&mut state, tables.entries[NEW][index], change, next);
        }
        self.guard(&mut state, &pinned, &kept);
    }

    /// The pairs of an ordered table that keep their order, and so need not be moved.
    fn kept(&self, tables: &TablePair) -> Vec<[usize; 2]> {
        if tables.order == Order::Free {
            return Vec::new();
        }
        // An entry that did not change has no step, so whatever would pass it must be what moves.
        let unchanged = [OLD, NEW].map(|side| {
            let is_unchanged = |pos| !self.changes[side].contains_key(pos);
            tables.positions[side].iter().positions(is_unchanged).collect_vec()
        });
        let passed = |side: usize, index| unchanged[side].partition_point(|&other| other < index);
        let partner = |(old, pos): (usize, &EntryPos)| {
            let new = tables.positions[NEW].binary_search(&self.pairs.new_of(*pos)?).ok()?;
            let is_settable = self.changes[OLD].get(pos).is_none_or(|change| is_settable(change));
            (is_settable && passed(OLD, old) == passed(NEW, new)).then_some(new)
        };
        let partners = tables.positions[OLD].iter().enumerate().map(partner).collect_vec();
        subsequence::longest_increasing(&partners)
    }

    fn can_move(&self, state: &TableState, change: &EntryChange) -> bool {
        is_settable(change)
            && change.items.is_empty()
            && (state.tables.order == Order::Free || state.repeats.len() == 1)
            && !change.versions().any(|it| self.replaced.contains(&it.chunk))
    }

    /// A step that selects the old entry at `index`, and how it does.
    fn selected(
        &mut self,
        state: &mut TableState,
        action: Action,
        index: usize,
        becomes: Option<Entry>,
    ) -> (Step, Selector) {
        let change = self.changes[OLD].get(&state.tables.positions[OLD][index]);
        // The first item cannot select its owner for steps that may change that item.
        let mut items = change.iter().flat_map(|it| &it.items).flat_map(EntryChange::versions);
        let keeps_first = action != Action::Set || items.all(|item| item.pos.index > 0);
        let mut selector = state.finder.select(index, becomes, keeps_first);
        selector.needs_index |= state.is_reshaped && state.tables.order == Order::Indexed;
        // Paths differ only by their points, so one that is chosen by index must show its first.
        if selector.needs_index
            && !selector.by_first_item
            && assign::first_item(state.tables.entries[OLD][index]).is_some()
        {
            let guard = Selector { needs_index: true, by_first_item: true, ..Selector::default() };
            self.guards.push(self.step(state, Action::Find, index, &guard));
        }
        (self.step(state, action, index, &selector), selector)
    }

    fn step(&self, state: &TableState, action: Action, index: usize, selector: &Selector) -> Step {
        let (entry, pos) = (state.tables.entries[OLD][index], state.tables.positions[OLD][index]);
        let mut step = in_chunk(action, self.layouts[OLD], state.tables.chunk);
        if selector.needs_index {
            step = state.in_repeat(step, pos.chunk);
        }
        let by_index = selector.needs_index.then(|| ("index", pos.index.into()));
        let mut values: Vec<_> =
            by_index.into_iter().chain(assign::values(entry, &selector.fields)).collect();
        values.extend(assign::first_item(entry).filter(|_| selector.by_first_item));
        if !values.is_empty() {
            step = step.with(Key::Where, Term::fields(values));
        }
        match selector.duplicate {
            Some((nth, count)) if count > 1 => step.with(Key::Nth, nth).with(Key::Count, count),
            _ => step,
        }
    }

    fn set(&mut self, state: &mut TableState, index: usize, change: &EntryChange) {
        let Some([old, new]) = change.entries().filter(|_| change.is_edited()) else { return };
        if old.record().key().is_some() {
            let tables = state.tables;
            let namesakes = |side: usize| {
                tables.entries[side].iter().filter(|it| it.key() == old.key()).count()
            };
            let index = (namesakes(OLD).max(namesakes(NEW)) > 1).then_some(index);
            let start = |action| in_chunk(action, self.layouts[OLD], tables.chunk);
            if let Some(steps) = keyed::steps(change, index, &start) {
                return self.edits.extend(steps);
            }
        }
        let (step, selector) = self.selected(state, Action::Set, index, Some(new));
        let mut values = OldAndNew::of(old, new, &change.fields, &selector.fields);
        for items in change.items.chunk_by(|a, b| a.list == b.list) {
            let list = items[0].list.unwrap_or_default();
            if old.record().key().is_none() && items.iter().all(|item| item.items.is_empty()) {
                let on_list =
                    |action| self.step(state, action, index, &selector).with(Key::List, list);
                let steps = assign::item_steps(items, on_list);
                self.edits.extend(steps);
            } else {
                values.replace_list(list, old, new);
            }
        }
        if !values.is_empty() {
            // A renamed actor has every bit spelt out, and so wants no defaults.
            let is_renamed =
                old.record().actor_field().is_some_and(|it| old.value(it) != new.value(it));
            let step = values.add_to(step);
            self.edits
                .push(describe(if is_renamed { exact(step, state.tables) } else { step }, old));
        }
    }

    fn moved(&mut self, state: &mut TableState, index: usize, change: &EntryChange) -> Step {
        let (old, new) = (state.tables.entries[OLD][index], change.new.as_ref());
        let (step, selector) = self.selected(state, Action::Move, index, None);
        let Some(new) = new else { return step };
        let to = chunks::settings(self.layouts[NEW], &self.layouts[NEW].chunks()[new.pos.chunk]);
        let step = step.with(Key::To, Term::fields(to.map(|(key, term)| (key.name(), term))));
        let values = OldAndNew::of(old, new.entry.as_entry(), &change.fields, &selector.fields);
        describe(values.add_to(step), old)
    }

    /// Puts an entry in the table, before the old entry `next` or else last.
    fn arrive(
        &mut self,
        state: &mut TableState,
        entry: Entry,
        change: &EntryChange,
        next: Option<EntryPos>,
    ) {
        let tables = state.tables;
        let from =
            change.old.as_ref().and_then(|old| tables.positions[OLD].binary_search(&old.pos).ok());
        let step = match from {
            _ if self.can_move(state, change) && tables.order == Order::Free => return,
            Some(index) if self.can_move(state, change) => self.moved(state, index, change),
            _ => {
                let mut step = in_chunk(Action::Add, self.layouts[OLD], tables.chunk);
                let chunk = next.map(|next| next.chunk).or(state.repeats.last().copied());
                if let Some(chunk) = chunk.filter(|_| tables.order != Order::Free) {
                    step = state.in_repeat(step, chunk);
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

    fn guard(&mut self, state: &mut TableState, pinned: &[usize], kept: &[[usize; 2]]) {
        let (tables, layout) = (state.tables, self.layouts[OLD]);
        for &index in pinned {
            let selector = Selector { needs_index: true, ..state.finder.select(index, None, true) };
            let step = self.step(state, Action::Find, index, &selector);
            self.guards.push(step.with_comment("something will point at it"));
        }
        if tables.order == Order::Indexed && state.is_reshaped {
            let first = kept.iter().enumerate().take_while(|(at, pair)| **pair == [*at; 2]).count();
            if first < tables.entries[OLD].len() {
                self.guards.extend(guards::referrers(layout, tables.chunk, first));
            }
            self.guards.push(guards::length(layout, tables.chunk, tables.entries[OLD].len()));
        }
    }
}

impl TableState<'_> {
    fn in_repeat(&self, step: Step, chunk: usize) -> Step {
        match self.repeats.binary_search(&chunk) {
            Ok(repeat) if self.repeats.len() > 1 => step.with(Key::Repeat, repeat),
            _ => step,
        }
    }
}

/// The patch itself says what becomes of each reference to the table.
fn unnumbered(step: Step, tables: &TablePair) -> Step {
    if tables.order == Order::Indexed || tables.id.is_some() {
        step.with(Key::Renumber, false)
    } else {
        step
    }
}

/// The patch itself spells out an actor's id, room and dependencies, and a layer's header.
fn exact(step: Step, tables: &TablePair) -> Step {
    let about = tables.record.schema().about();
    let is_needed =
        tables.record.places_actors() || about.layers_replace && tables.chunk.layer().is_some();
    let repeats_a_key = tables.record.key().is_some()
        && !tables.entries[NEW].iter().map(|it| it.key()).all_unique();
    if is_needed || repeats_a_key { step.with(Key::Exact, true) } else { step }
}

fn describe(step: Step, entry: Entry) -> Step {
    entry.title().into_iter().fold(step, Step::with_comment)
}
