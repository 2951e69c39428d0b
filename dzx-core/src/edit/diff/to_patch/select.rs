//! Finds few fields that pick one entry out of its chunk, at any point in the patch.

use std::collections::HashMap;

use crate::{
    analysis::matching::{
        OLD,
        content::{is_padding, position_bytes},
        table_pairs::{Order, TablePair},
    },
    model::{
        layout::Entry,
        schema::{Field, Shape},
    },
};

/// How a step picks its entry.
#[derive(Default)]
pub(super) struct Selector {
    pub fields: Vec<&'static Field>,
    /// The position of its first point selects it too.
    pub by_first_item: bool,
    /// The fields are not enough, or position is what the entry means.
    pub needs_index: bool,
    /// Identical entries match too: which one to take, and how many there are.
    pub duplicate: Option<(usize, usize)>,
}

/// The entries that have one set of values.
#[derive(Default)]
struct Group {
    /// Their indexes among the old entries.
    old: Vec<usize>,
    /// How many more have them once the patch has changed or added them.
    later: usize,
    /// How many of the old ones earlier steps have taken.
    taken: usize,
    /// They are not all identical.
    is_mixed: bool,
}

/// Stands for the first item among the names of fields.
const FIRST_ITEM: &str = "0";

type Groups = HashMap<Vec<u8>, Group>;

/// Selects among the entries of one table.
pub(super) struct SelectorFinder<'a> {
    tables: &'a TablePair<'a>,
    /// What the patch puts in the table.
    arrivals: Vec<Entry<'a>>,
    /// By the names of the fields.
    groups_by_fields: HashMap<Vec<&'static str>, Groups>,
}

impl<'a> SelectorFinder<'a> {
    pub fn new(tables: &'a TablePair<'a>, arrivals: Vec<Entry<'a>>) -> Self {
        Self { tables, arrivals, groups_by_fields: HashMap::new() }
    }

    /// Selects the old entry at `index`, which `becomes` one of the arrivals. Duplicates must be asked for
    /// in their order, each once.
    pub fn select(
        &mut self,
        index: usize,
        becomes: Option<Entry>,
        keeps_first_item: bool,
    ) -> Selector {
        let entry = self.tables.entries[OLD][index];
        let is_free = self.tables.order == Order::Free && entry.record().lists().is_empty();
        let by_first_item = keeps_first_item && first_point(entry).is_some();
        let candidates = candidates(self.tables, entry, by_first_item);
        let by_fields = |fields| Selector { fields, by_first_item, ..Selector::default() };
        for fields in &candidates {
            let names = fields.iter().map(|field| field.name());
            let names: Vec<_> = names.chain(by_first_item.then_some(FIRST_ITEM)).collect();
            let is_own = becomes.is_some_and(|new| key(&names, new) == key(&names, entry));
            let matches = self.matches(names, entry);
            if matches.old.len() == 1 && matches.later == usize::from(is_own) {
                return by_fields(fields.clone());
            }
            if is_free && !matches.is_mixed && matches.later == 0 {
                let rank = matches.old.partition_point(|&other| other < index);
                let (nth, count) =
                    (rank.saturating_sub(matches.taken), matches.old.len() - matches.taken);
                matches.taken += 1;
                return Selector { duplicate: Some((nth, count)), ..by_fields(fields.clone()) };
            }
        }
        let fields = candidates.into_iter().find(|fields| by_first_item || !fields.is_empty());
        Selector { needs_index: true, ..by_fields(fields.unwrap_or_default()) }
    }

    fn matches(&mut self, names: Vec<&'static str>, entry: Entry) -> &mut Group {
        let wanted = key(&names, entry);
        let groups = self.groups_by_fields.entry(names).or_insert_with_key(|names| {
            let (mut groups, entries) = (Groups::new(), &self.tables.entries[OLD]);
            for (index, &entry) in entries.iter().enumerate() {
                let matches = groups.entry(key(names, entry)).or_default();
                matches.is_mixed |=
                    matches.old.first().is_some_and(|&first| entries[first] != entry);
                matches.old.push(index);
            }
            for &entry in &self.arrivals {
                groups.get_mut(&key(names, entry)).into_iter().for_each(|it| it.later += 1);
            }
            groups
        });
        groups.entry(wanted).or_default()
    }
}

/// The first item of an entry's lists, if it has a position, and the name of its list.
pub(super) fn first_point(entry: Entry<'_>) -> Option<(&'static str, Entry<'_>)> {
    let mut lists = entry.lists().filter(|(list, _)| list.record().field("pos").is_some());
    lists.find_map(|(list, items)| Some((list.name(), items.entries().next()?)))
}

fn key(names: &[&str], entry: Entry) -> Vec<u8> {
    let mut key = Vec::new();
    if let Some((_, item)) = first_point(entry).filter(|_| names.contains(&FIRST_ITEM)) {
        key.extend(&item.bytes()[position_bytes(item.record())]);
    }
    for field in names.iter().map(|name| entry.find(name)) {
        key.push(field.is_some().into());
        match field.map(|field| (field, entry.number(field))) {
            Some((_, Some(number))) => key.extend(number.to_be_bytes()),
            Some((field, None)) => key.extend(&entry.bytes()[field.bytes()]),
            None => {}
        }
    }
    key
}

/// Sets of fields to try, the best first.
fn candidates(tables: &TablePair, entry: Entry, by_first_item: bool) -> Vec<Vec<&'static Field>> {
    let record = entry.record();
    let fields: Vec<_> = entry.fields().filter(|field| !is_padding(field)).collect();
    let text = record.actor_field().or(fields.iter().copied().find(|it| it.shape() == Shape::Text));
    let id = tables.id.and_then(|name| entry.find(name));
    // A name alone could be that of quite another actor in a room that has changed.
    let start: Vec<_> = match id {
        Some(id) => record.actor_field().into_iter().chain([id]).collect(),
        None => text.into_iter().chain(record.field("pos")).collect(),
    };
    let mut candidates = Vec::new();
    if start.is_empty() && !by_first_item {
        // Numbers alone, such as colours, do not say which entry of an indexed table is meant.
        if tables.order == Order::Indexed {
            return candidates;
        }
        candidates.push(Vec::new());
        candidates.extend(fields.iter().filter(|it| !it.refers().is_empty()).map(|&it| vec![it]));
    }
    let mut growing = start;
    candidates.push(growing.clone());
    for field in fields {
        if !growing.iter().any(|known| std::ptr::eq(*known, field)) {
            growing.push(field);
            candidates.push(growing.clone());
        }
    }
    candidates
}
