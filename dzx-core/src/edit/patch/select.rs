//! Finds the entries that a step works on, and checks them against its `count` and `old`.

use std::{cell::LazyCell, ops::Range};

use itertools::Itertools;

use super::{
    Key, Term,
    args::{Args, Expected},
    assign::{Assignment, has_values},
    conflicts::AMBIGUOUS,
    draft::{ChunkAt, Draft, Drafts, Handle},
    editor::Editor,
    error::Outcome,
    no_match,
    predicate::{Predicate, check_query},
    shortlist::{Candidate, is_indexed},
    validate::Validator,
    workspace::Workspace,
};
use crate::{
    analysis::query::{self, Item, Query},
    diagnostic::Diagnostic,
    model::layout::{Entry, EntryBuf},
};

pub(super) fn select(editor: &mut Editor, args: &Args) -> Outcome<Vec<Handle>> {
    let Editor { workspace, bindings, conflicts, shortlists, log, .. } = editor;
    let predicate = Predicate::of(args, bindings, &workspace.files)?;
    let centre = args.get(Key::Nearest).map(|term| point(Key::Nearest, term)).transpose()?;
    let nth = args.nth.or(centre.map(|_| 0));
    // The matches before the nth matter only for sorting, or if another patch may have added them.
    let window = match nth.filter(|_| centre.is_none()) {
        Some(nth) if conflicts.positions.may_conflict(args) => 0..nth + 1,
        Some(nth) => nth..nth + 1,
        None => 0..usize::MAX,
    };
    let mut matches = Matches { window: window.clone(), total: 0, kept: Vec::new() };
    let scope = match &predicate {
        Predicate::Label(at) => {
            matches.add(1, |_| at.clone());
            Vec::new()
        }
        _ => files(workspace, args, predicate.asks_for_events() && !args.id.patch.is_format_1())?,
    };
    let indexed = scope.iter().take_while(|&&file| is_indexed(&workspace.files[file])).count();
    let mut unsearched = &scope[..];
    if let Predicate::Query(query) = &predicate
        && let Some(candidates) = shortlists.get(&workspace.files, &scope[..indexed], query)
    {
        matches.try_each(&workspace.files, (&scope[..indexed], args), query, candidates);
        unsearched = &scope[indexed..];
    }
    for chunk in chunks_in(&workspace.files, unsearched, args) {
        matches.scan(&mut workspace.files, chunk, &predicate);
    }
    let (files, Matches { total, mut kept, .. }) = (&workspace.files, matches);
    if let Predicate::Query(query) = &predicate {
        let games = scope
            .iter()
            .map(|&file| files[file].layout.schema())
            .dedup_by(|a, b| a.game() == b.game());
        check_query(&args.id.patch.text, args.step, query, games)?;
    }

    let blamed = (args, args.span(Key::Where));
    let distance_of = |at: &Handle| distance(files.lookup(at)?.1, centre?);
    if centre.is_some() {
        kept.retain(|at| distance_of(at).is_some());
        // The bits of a float that is not negative sort as the float does.
        kept.sort_by_cached_key(|at| distance_of(at).map(f64::to_bits));
    }
    if let Some(nth) = nth {
        kept.truncate(nth + 1 - window.start);
        if args.count.is_none() {
            conflicts.positions.check_counted(files, blamed, &kept)?;
        }
        kept = Vec::from_iter(kept.into_iter().nth(nth - window.start));
    }

    // Only messages need these.
    let chunks = LazyCell::new(|| chunks_in(files, &scope, args));
    let searched = || (&predicate, &chunks[..]);
    let lacks_nth = nth.is_some() && kept.is_empty() && !args.allows_none();
    let expected = match nth {
        Some(nth) if lacks_nth => Expected::Exactly(nth + 1),
        Some(_) => args.count.unwrap_or(Expected::Any),
        None => args.count.unwrap_or(Expected::Exactly(1)),
    };
    if lacks_nth || !expected.allows(total) {
        let conflict = match expected {
            Expected::Exactly(n) if n <= total => {
                // A count says for which file the patch was written.
                conflicts
                    .positions
                    .check_counted(files, blamed, &kept)
                    .err()
                    .map(|it| it.help(None))
            }
            _ => conflicts.fields.explain_lost_match(files, args, searched(), |_, _, _| true),
        };
        let miss = || no_match::wrong_count(files, args, searched(), (expected, total), &kept);
        return Err(conflict.unwrap_or_else(miss).into());
    }
    conflicts.positions.check_matches(files, args, (&predicate, &kept))?;
    // A step that takes one of several must not get the next because an earlier patch took its own.
    if let (Some(_), None, [taken]) = (nth, args.count, &kept[..]) {
        let own = &files[taken.file];
        let rank =
            (own.location(), own.chunk_index(taken.chunk_id), files.key(taken).map(|it| it.2));
        let came_first = |(file, chunk): ChunkAt, serial, lost: Entry| match centre {
            Some(centre) => distance(lost, centre).is_some_and(|it| Some(it) <= distance_of(taken)),
            None => (files[file].location(), Some(chunk), Some(serial)) < rank,
        };
        let conflict = conflicts.fields.explain_lost_match(files, args, searched(), came_first);
        conflict.map_or(Ok(()), |it| Err(it.help(AMBIGUOUS.to_owned())))?;
    }
    if total == 0 {
        Validator::new(workspace, log, &args.id.patch).unmatched(args, Some(&predicate))?;
    }
    let selected = list_items(files, args, kept)?;
    if let Some(old) = args.get(Key::Old) {
        for at in &selected {
            no_match::check_old(files, &conflicts.fields, args, (at, old))?;
        }
    }
    Ok(selected)
}

/// The chunks that a step looks in.
pub(super) fn chunks(workspace: &mut Workspace, args: &Args) -> Outcome<Vec<ChunkAt>> {
    let scope = files(workspace, args, false)?;
    Ok(chunks_in(&workspace.files, &scope, args))
}

/// The files that a step looks in, and with `wants_events` the event lists in the same places.
fn files(workspace: &mut Workspace, args: &Args, wants_events: bool) -> Outcome<Vec<usize>> {
    let events = args.scope.in_event_lists().filter(|_| wants_events);
    let events = events.map_or(Ok(Vec::new()), |scope| scope.files(workspace, &args.id, true))?;
    let mut files =
        args.scope.files(workspace, &args.id, args.allows_none() || !events.is_empty())?;
    files.extend(events.into_iter().filter(|file| !files.contains(file)).collect_vec());
    Ok(files)
}

fn chunks_in(files: &Drafts, scope: &[usize], args: &Args) -> Vec<ChunkAt> {
    let skips_names = args.scope.magics.is_empty()
        && args.get(Key::Where).is_some_and(|it| it.member("name").is_some());
    let mut found = Vec::new();
    for &id in scope {
        let Draft { layout, edits, .. } = &files[id];
        let held = (0..edits.len())
            .filter(|&at| !edits[at].is_dropped && args.scope.holds(&layout.chunks[at]));
        let held = held.enumerate().filter(|(nth, _)| args.repeat.is_none_or(|it| it == *nth));
        found.extend(held.map(|(_, at)| (id, at)));
    }
    found.retain(|&chunk| !(skips_names && query::is_name_list(files.chunk(chunk))));
    found
}

/// Counts the matches, and keeps those in a window.
struct Matches {
    window: Range<usize>,
    total: usize,
    kept: Vec<Handle>,
}

impl Matches {
    fn add(&mut self, count: usize, nth: impl Fn(usize) -> Handle) {
        let [from, to] = [self.window.start, self.window.end];
        let [from, to] = [from, to].map(|end| end.saturating_sub(self.total).min(count));
        self.kept.extend((from..to).map(nth));
        self.total += count;
    }

    /// Tries those of these entries that are in `scope`, in the order of a [`scan`](Self::scan).
    fn try_each(
        &mut self,
        files: &Drafts,
        (scope, args): (&[usize], &Args),
        query: &Query,
        candidates: Vec<Candidate>,
    ) {
        let mut ranks = vec![None; files.len()];
        scope.iter().enumerate().for_each(|(rank, &file)| ranks[file] = Some(rank));
        let placed = candidates.into_iter().filter_map(|(file, chunk_id, index)| {
            Some((ranks[file]?, file, files[file].chunk_index(chunk_id)?, index))
        });
        for own in placed.sorted_unstable().dedup().collect_vec().chunk_by(|a, b| a.1 == b.1) {
            let (file, held) = (&files[own[0].1], chunks_in(files, &[own[0].1], args));
            let place = file.place();
            for &(_, id, at, index) in own.iter().filter(|it| held.contains(&(it.1, it.2))) {
                let handle = files.handle((id, at), index);
                let Some((chunk, entry)) = files.lookup(&handle) else { continue };
                query.outermost(place.site(chunk, index, entry), &mut |found| {
                    self.add(1, |_| Handle { within: found.within.clone(), ..handle });
                });
            }
        }
    }

    fn scan(&mut self, files: &mut Drafts, (id, at): ChunkAt, predicate: &Predicate) {
        let file = files.unrecorded(id);
        let (chunk, chunk_id) = (&file.layout.chunks[at], file.edits[at].id);
        let handle = |index| Handle::new(id, chunk_id, index);
        let Some(table) = chunk.table() else { return };
        let (index, members) = match predicate {
            Predicate::Values { index, members } => (index, members),
            Predicate::Label(_) => return,
            Predicate::Query(query) => {
                let (edits, place) = (&file.edits[at], file.place());
                for (index, entry) in table.entries().enumerate().filter(|it| edits.is_live(it.0)) {
                    query.outermost(place.site(chunk, index, entry), &mut |found| {
                        self.add(1, |_| Handle { within: found.within.clone(), ..handle(index) });
                    });
                }
                return;
            }
        };
        let fits = |&index: &usize| {
            table.entry(index).is_ok_and(|entry| has_values(entry, members, true) == Ok(true))
        };
        let edits = &mut file.edits[at];
        if let Some(index) = *index {
            return self.add(usize::from(edits.is_live(index) && fits(&index)), |_| handle(index));
        }
        // Assigning the values to a blank entry shows which bits a match must have.
        let (blank, mut probe) = (EntryBuf::new(table.record()), EntryBuf::new(table.record()));
        let mut wanted = Assignment::new(blank.as_entry());
        wanted.is_test = true;
        let is_known = wanted.apply(&mut probe.as_mut(), members).is_ok();
        if !is_known {
            wanted.constant.fill(0);
        }
        let candidates = edits.look_up(table, &wanted.constant, probe.as_entry().bytes());
        let is_constant = wanted.constant == wanted.touched && wanted.pending.is_empty();
        if is_known && is_constant && !wanted.touches_lists {
            return self.add(candidates.len(), |nth| handle(candidates[nth]));
        }
        candidates.iter().copied().filter(fits).for_each(|index| self.add(1, |_| handle(index)));
    }
}

/// The items that `list` and `item` pick, unless the step adds to the list.
fn list_items(files: &Drafts, args: &Args, owners: Vec<Handle>) -> Result<Vec<Handle>, Diagnostic> {
    let Some(name) = args.get(Key::List).filter(|_| args.get(Key::Entry).is_none()) else {
        return args.get(Key::Item).map_or(Ok(owners), |it| Err(it.error("`item` needs a `list`")));
    };
    let mut items = Vec::new();
    for owner in owners {
        let entry = files.entry(&owner, &name.span)?;
        let table = entry.list(name.text(Key::List)?).map_err(|error| name.refusal(error))?;
        if let Some((index, term)) = args.item.zip(args.get(Key::Item)) {
            table.entry(index).map_err(|error| term.refusal(error))?;
        }
        for list in entry.record().lists().iter().filter(|list| name.is_word(list.name())) {
            items.extend(args.item.map_or(0..table.len(), |item| item..item + 1).map(|index| {
                Handle { within: [&owner.within[..], &[Item { list, index }]].concat(), ..owner }
            }));
        }
    }
    Ok(items)
}

pub(super) fn point(key: Key, term: &Term) -> Result<[f64; 3], Diagnostic> {
    let parts: Option<Vec<_>> =
        term.items().and_then(|parts| parts.iter().map(|part| part.value()?.as_f64()).collect());
    let parts = parts.and_then(|parts| parts.try_into().ok());
    parts.ok_or_else(|| term.error(format!("`{}` takes a point: (x, y, z)", key.name())))
}

/// Squared, if the entry has a position.
fn distance(entry: Entry, centre: [f64; 3]) -> Option<f64> {
    let steps = entry.position()?.into_iter().zip(centre).map(|(from, to)| f64::from(from) - to);
    Some(steps.map(|step| step * step).sum::<f64>().abs())
}
