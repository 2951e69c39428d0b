//! Finds the entries that a step works on, and holds them to its `count` and its `old`.

use std::ops::Range;

use super::{
    Key, Step, Term,
    assign::{Assignment, has_values},
    engine::Engine,
    error::{Fault, Outcome},
    file::{File, Target},
    place::Place,
};
use crate::{
    analysis::query::{EntryRef, Item, Query},
    diagnostic::Diagnostic,
    model::layout::{Entry, EntryBuf},
    syntax::tree::Member,
};

/// What `where` asks of an entry.
pub(super) enum Test {
    Query(Query),
    Values { index: Option<usize>, members: Vec<Member> },
    Label(Target),
}

/// How many of something a step expects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    Exactly(usize),
    All,
    Any,
}

impl Count {
    pub fn allows(self, found: usize) -> bool {
        self == Self::Any || self == Self::Exactly(found) || self == Self::All && found > 0
    }
}

/// Counts the matches, and keeps those in a window.
pub(super) struct Matches {
    window: Range<usize>,
    pub total: usize,
    pub kept: Vec<Target>,
}

impl Matches {
    fn add(&mut self, count: usize, nth: impl Fn(usize) -> Target) {
        let [from, to] = [self.window.start, self.window.end];
        let [from, to] = [from, to].map(|end| end.saturating_sub(self.total).min(count));
        self.kept.extend((from..to).map(nth));
        self.total += count;
    }

    fn scan(&mut self, file: &mut File, (id, place): (usize, usize), test: &Test) {
        let (chunk, sheet_id) = (&file.layout.chunks[place], file.sheets[place].id);
        let target = |index| Target { file: id, sheet: sheet_id, index, within: Vec::new() };
        let Some(table) = chunk.table() else { return };
        let (index, members) = match test {
            Test::Values { index, members } => (index, members),
            Test::Label(_) => return,
            Test::Query(query) => {
                let (sheet, at) = (&file.sheets[place], file.place());
                for (index, entry) in table.entries().enumerate().filter(|it| sheet.is_live(it.0)) {
                    query.outermost(at.site(chunk, index, entry), &mut |site| {
                        self.add(1, |_| Target { within: site.within.clone(), ..target(index) });
                    });
                }
                return;
            }
        };
        let fits = |&index: &usize| {
            table.entry(index).is_ok_and(|entry| has_values(entry, members, true) == Ok(true))
        };
        let sheet = &mut file.sheets[place];
        if let Some(index) = *index {
            return self.add(usize::from(sheet.is_live(index) && fits(&index)), |_| target(index));
        }
        let (blank, mut probe) = (EntryBuf::new(table.record()), EntryBuf::new(table.record()));
        let mut wanted = Assignment::new(blank.as_entry());
        wanted.is_test = true;
        let is_known = wanted.apply(&mut probe.as_mut(), members).is_ok();
        if !is_known {
            wanted.firm.fill(0);
        }
        let candidates = sheet.look_up(table, &wanted.firm, probe.as_entry().bytes());
        let is_firm = wanted.firm == wanted.touched && wanted.pending.is_empty();
        if is_known && is_firm && !wanted.touches_lists {
            return self.add(candidates.len(), |nth| target(candidates[nth]));
        }
        candidates.iter().copied().filter(fits).for_each(|index| self.add(1, |_| target(index)));
    }
}

impl Engine<'_, '_> {
    pub(super) fn entry(&self, target: &Target, blamed: &Term) -> Outcome<Entry<'_>> {
        let found = self.workspace.files[target.file].get(target);
        Ok(found.ok_or_else(|| blamed.error("this entry is no longer there"))?.1)
    }

    pub(super) fn describe(&self, target: &Target) -> String {
        self.workspace.files[target.file].describe(target)
    }

    pub(super) fn count(&mut self, step: &Step) -> Outcome<Option<Count>> {
        Ok(match self.setting(step, Key::Count)? {
            Some(term) if term.is_word("All") => Some(Count::All),
            Some(term) if term.is_word("Any") => Some(Count::Any),
            Some(term) if term.as_int().is_none() => {
                return Err(term.error("`count` takes a number, All or Any").into());
            }
            _ => self.number(step, Key::Count)?.map(Count::Exactly),
        })
    }

    /// The file and the place of each chunk that a step looks in.
    pub(super) fn chunks(
        &mut self,
        step: &Step,
        place: &Place,
        count: Option<Count>,
    ) -> Outcome<Vec<(usize, usize)>> {
        let (repeat, mut found) = (self.number(step, Key::Repeat)?, Vec::new());
        for id in self.files(step, place, count == Some(Count::Any))? {
            let File { layout, sheets, .. } = &self.workspace.files[id];
            let held = (0..sheets.len())
                .filter(|&at| !sheets[at].is_dropped && place.holds(&layout.chunks[at]));
            let held = held.enumerate().filter(|(nth, _)| repeat.is_none_or(|it| it == *nth));
            found.extend(held.map(|(_, at)| (id, at)));
        }
        Ok(found)
    }

    /// The entries of a step.
    pub(super) fn select(&mut self, step: &Step, place: &Place) -> Outcome<Vec<Target>> {
        let (count, test) = (self.count(step)?, self.test(step)?);
        let nearest = self.setting(step, Key::Nearest)?;
        let nth = self.number(step, Key::Nth)?.or(nearest.as_ref().map(|_| 0));
        // Those before the one that it takes matter only if another patch may have added them.
        let first = nth.filter(|_| nearest.is_none() && !self.follows_a_shift()).unwrap_or(0);
        let window = first..nth.filter(|_| nearest.is_none()).map_or(usize::MAX, |nth| nth + 1);
        let mut matches = Matches { window, total: 0, kept: Vec::new() };
        let chunks = match &test {
            Test::Label(target) => {
                matches.add(1, |_| target.clone());
                Vec::new()
            }
            _ => self.chunks(step, place, count)?,
        };
        for &chunk in &chunks {
            matches.scan(&mut self.workspace.files[chunk.0], chunk, &test);
        }
        self.check_query(step, &test, &chunks)?;
        let centre = nearest.as_deref().map(point).transpose()?;
        if let Some(centre) = centre {
            matches.kept = self.by_distance(matches.kept, centre);
        }
        let blamed = step.get(Key::Where).map_or(&step.span, |term| &term.span).clone();
        if let Some(nth) = nth {
            matches.kept.truncate(nth + 1 - first);
            if let Some(conflict) =
                self.conflict_of_counting(&blamed, &matches.kept).filter(|_| count.is_none())
            {
                return Err(conflict.into());
            }
            matches.kept = Vec::from_iter(matches.kept.into_iter().nth(nth - first));
        }

        let expected = count.unwrap_or(if nth.is_some() { Count::Any } else { Count::Exactly(1) });
        let lacks_nth = nth.is_some() && matches.kept.is_empty() && count != Some(Count::Any);
        if !expected.allows(matches.total) || lacks_nth {
            let wanted = nth.filter(|_| lacks_nth).map_or(expected, |nth| Count::Exactly(nth + 1));
            let is_short =
                wanted == Count::All || matches!(wanted, Count::Exactly(n) if n > matches.total);
            let conflict = if is_short {
                self.conflict_of_miss(&test, &chunks, &blamed, |_, _, _| true)
            } else {
                self.conflict_of_counting(&blamed, &matches.kept)
            };
            return Err(match conflict {
                Some(conflict) => conflict,
                None => self.miss(blamed, &matches, wanted, (&test, &chunks, place)),
            }
            .into());
        }
        self.refuse_displaced_matches(step, &test, &matches.kept)?;
        // A step that takes one of several must not get the next because an earlier patch took its own.
        if let (Some(_), None, [taken]) = (nth, count, &matches.kept[..]) {
            let came_first = |chunk, serial, lost: Entry| {
                self.ranks_before((chunk, serial, lost), taken, centre)
            };
            if let Some(conflict) = self.conflict_of_miss(&test, &chunks, &blamed, came_first) {
                return Err(conflict.into());
            }
        }
        if matches.total == 0 {
            if let Test::Query(query) = &test {
                self.vet_query(step, query)?;
            }
            let wanted = self.setting(step, Key::Where)?;
            self.vet_values(step, wanted.as_deref(), place)?;
        }
        let targets = self.descend(step, matches.kept)?;
        if let Some(old) = self.setting(step, Key::Old)? {
            targets.iter().try_for_each(|target| self.check_old(target, &old))?;
        }
        Ok(targets)
    }

    fn test(&mut self, step: &Step) -> Outcome<Test> {
        let Some(term) = self.setting(step, Key::Where)? else {
            return Ok(Test::Values { index: None, members: Vec::new() });
        };
        if let Some([label]) = term.arguments("Label") {
            return Ok(Test::Label(self.labelled(label)?));
        } else if let Some(text) = term.as_str() {
            let text = self.expand(text, &term)?;
            return Query::parse(&text)
                .map(Test::Query)
                .map_err(|all| self.in_query(step, &text, all));
        }
        let wrong =
            || term.error("`where` takes a query in quotes, exact values or Label(\"name\")");
        let mut members = term.members().ok_or_else(wrong)?.to_vec();
        let index = members.iter().position(|member| member.name.eq_ignore_ascii_case("index"));
        let index = index.map(|place| members.remove(place).term).map(|term| {
            let index = term.as_int().and_then(|index| usize::try_from(index).ok());
            index.ok_or_else(|| term.error("`index` takes a whole number, from 0"))
        });
        Ok(Test::Values { index: index.transpose()?, members })
    }

    fn check_query(&mut self, step: &Step, test: &Test, chunks: &[(usize, usize)]) -> Outcome {
        let Test::Query(query) = test else { return Ok(()) };
        let mut games: Vec<_> =
            chunks.iter().map(|chunk| self.workspace.files[chunk.0].layout.schema()).collect();
        games.sort_by_key(|schema| schema.game());
        games.dedup_by_key(|schema| schema.game());
        let mistakes = if games.is_empty() { Ok(()) } else { query.check(&games) };
        mistakes.map_err(|mistakes| self.in_query(step, query.text(), mistakes))
    }

    pub(super) fn in_query(&self, step: &Step, query: &str, mistakes: Vec<Diagnostic>) -> Fault {
        Fault::Here(self.move_to_patch(step, query, mistakes))
    }

    /// Moves mistakes from a query's text to the patch's, if the query stands there as it is.
    pub(super) fn move_to_patch(
        &self,
        step: &Step,
        query: &str,
        mut mistakes: Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let whole = step.get(Key::Where).map_or(&step.span, |term| &term.span);
        let start = self.patch.text().get(whole.clone()).and_then(|text| text.rfind(query));
        for Diagnostic { span, .. } in &mut mistakes {
            let start = start.map(|start| whole.start + start);
            *span = start.map_or(whole.clone(), |start| start + span.start..start + span.end);
        }
        mistakes
    }

    fn by_distance(&self, targets: Vec<Target>, centre: [f64; 3]) -> Vec<Target> {
        let placed = targets.into_iter().filter_map(|target| {
            Some((distance(self.workspace.files[target.file].get(&target)?.1, centre)?, target))
        });
        let mut placed: Vec<_> = placed.collect();
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed.into_iter().map(|placed| placed.1).collect()
    }

    /// Whether an entry, with its file, chunk and serial, would have been counted before `taken`.
    fn ranks_before(
        &self,
        ((id, chunk), serial, entry): ((usize, usize), usize, Entry),
        taken: &Target,
        centre: Option<[f64; 3]>,
    ) -> bool {
        let files = &self.workspace.files;
        let own = &files[taken.file];
        match centre {
            Some(centre) => distance(entry, centre)
                .zip(own.get(taken).and_then(|it| distance(it.1, centre)))
                .is_some_and(|(lost, taken)| lost <= taken),
            None => {
                (files[id].location(), Some(chunk), Some(serial))
                    < (own.location(), own.chunk_place(taken.sheet), own.key(taken).map(|it| it.2))
            }
        }
    }

    /// The items that `list` and `item` pick, unless the step adds to the list.
    fn descend(&mut self, step: &Step, targets: Vec<Target>) -> Outcome<Vec<Target>> {
        let (name, item) = (self.setting(step, Key::List)?, self.number(step, Key::Item)?);
        let Some(name) = name.filter(|_| step.get(Key::Entry).is_none()) else {
            let stray = step.get(Key::Item).map(|item| item.error("`item` needs a `list`").into());
            return stray.map_or(Ok(targets), Err);
        };
        let mut items = Vec::new();
        for target in targets {
            let entry = self.entry(&target, &name)?;
            let table = entry.list(name.text(Key::List)?).map_err(|error| name.refusal(error))?;
            let blamed = step.get(Key::Item).unwrap_or(&name);
            item.map(|item| table.entry(item))
                .transpose()
                .map_err(|error| blamed.refusal(error))?;
            let lists = entry.record().lists().iter().filter(|list| name.is_word(list.name()));
            for list in lists {
                items.extend(item.map_or(0..table.len(), |item| item..item + 1).map(|index| {
                    let within = [&target.within[..], &[Item { list, index }]].concat();
                    Target { within, ..target }
                }));
            }
        }
        Ok(items)
    }
}

fn point(term: &Term) -> Result<[f64; 3], Diagnostic> {
    let parts: Option<Vec<_>> =
        term.items().and_then(|parts| parts.iter().map(|part| part.value()?.as_f64()).collect());
    let parts = parts.and_then(|parts| parts.try_into().ok());
    parts.ok_or_else(|| term.error("`nearest` takes a point: (x, y, z)"))
}

/// Squared, if the entry has a position.
fn distance(entry: Entry, centre: [f64; 3]) -> Option<f64> {
    let steps = entry.position()?.into_iter().zip(centre).map(|(from, to)| f64::from(from) - to);
    Some(steps.map(|step| step * step).sum::<f64>().abs())
}

impl Test {
    /// Whether an entry that is in no table would pass, were it at this site.
    pub fn passes(&self, site: &EntryRef) -> bool {
        match self {
            Self::Query(query) => query.matches(site) || site.items().any(|it| self.passes(&it)),
            Self::Values { index, members } => {
                index.is_none_or(|index| index == site.index)
                    && has_values(site.entry, members, true) == Ok(true)
            }
            Self::Label(_) => false,
        }
    }
}
