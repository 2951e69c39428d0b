//! The values that a step expects and gives, and the steps that edit an entry's lists.

use itertools::Itertools;

use crate::{
    analysis::matching::content::is_padding,
    edit::{
        diff::{ChangeKind, EntryChange, FieldChange},
        patch::{Action, Key, Step, Term},
    },
    model::{layout::Entry, schema::Field},
};

/// The `old` and `new` of a step.
#[derive(Default)]
pub(super) struct OldAndNew {
    old: Vec<(String, Term)>,
    new: Vec<(String, Term)>,
}

impl OldAndNew {
    /// What makes `changes`. The old values of `known`, which select the entry, are not repeated.
    pub fn of(old: Entry, new: Entry, changes: &[FieldChange], known: &[&Field]) -> Self {
        let mut all = Self::default();
        let record = new.record();
        let is_changed = |field: &Field| changes.iter().any(|change| overlap(change.field, field));
        let is_known =
            |field: &Field| known.iter().any(|it| it.mask().is_none() && overlap(it, field));
        // Nothing is taken over from another class, whose bits meant something else.
        let is_new_class = !std::ptr::eq(old.all_params(), new.all_params());
        let is_nameable =
            |param: &&Field| record.field(param.name()).is_none() && param.name() != "index";
        let params: Vec<_> = new.params().filter(is_nameable).collect();
        let mut assign =
            |field: &'static Field, is_expected: bool, term: &dyn Fn(Entry) -> Term| {
                all.old.extend(
                    (is_expected && !is_known(field)).then(|| (field.name().to_owned(), term(old))),
                );
                all.new.push((field.name().to_owned(), term(new)));
            };
        let differs = |field: &'static Field| old.value(field) != new.value(field);

        for field in new.fields().filter(|field| !is_padding(field)) {
            let is_plain = !holds_params(old, field) && !holds_params(new, field);
            if is_plain && is_changed(field) && field.scalars().iter().all(differs) {
                assign(field, true, &|entry| Term::of_field(entry, field));
                continue;
            }
            for word in field.scalars() {
                let named: Vec<_> = params.iter().filter(|param| overlap(param, word)).collect();
                if named.is_empty() {
                    if is_changed(word) && differs(word) {
                        assign(word, true, &|entry| Term::of_field(entry, word));
                    }
                    continue;
                }
                let mut rest = word.bits.word(old.bytes()) ^ word.bits.word(new.bytes());
                for &&param in &named {
                    rest &= !param.bits.mask();
                    if is_new_class || differs(param) {
                        assign(param, !is_new_class, &|entry| Term::of_field(entry, param));
                    }
                }
                if rest != 0 && is_changed(word) {
                    let hex = |bits| Term::hex(bits, 2 * word.bits.width);
                    let masked = |entry: Entry| {
                        Term::call("Masked", [hex(rest), hex(word.bits.word(entry.bytes()) & rest)])
                    };
                    assign(word, true, &masked);
                }
            }
        }
        all
    }

    /// Expects one whole list and gives another.
    pub fn replace_list(&mut self, name: &'static str, old: Entry, new: Entry) {
        for (values, entry) in [(&mut self.old, old), (&mut self.new, new)] {
            // A dump leaves out a list of names that is empty.
            let list = Term::of_entry(entry).member(name).cloned();
            values.push((name.to_owned(), list.unwrap_or_else(|| Term::list([]))));
        }
    }

    /// Gives one more value, and expects `old` there if that is given.
    pub fn put(&mut self, name: String, old: Option<Term>, new: Term) {
        self.old.extend(old.map(|old| (name.clone(), old)));
        self.new.push((name, new));
    }

    pub fn is_empty(&self) -> bool {
        self.new.is_empty()
    }

    pub fn add_to(self, step: Step) -> Step {
        let given =
            [(Key::Old, self.old), (Key::New, self.new)].into_iter().filter(|it| !it.1.is_empty());
        given.fold(step, |step, (key, values)| step.with(key, Term::fields(values)))
    }
}

/// The values of these fields of an entry.
pub(super) fn values(entry: Entry, fields: &[&'static Field]) -> Vec<(&'static str, Term)> {
    let whole_or_parts = |&field: &&'static Field| {
        if holds_params(entry, field) { field.scalars() } else { std::slice::from_ref(field) }
    };
    let fields = fields.iter().flat_map(whole_or_parts);
    fields.map(|field| (field.name(), Term::of_field(entry, field))).collect()
}

/// A tuple that does is written part by part: whole, it would mean only the bits without a name.
fn holds_params(entry: Entry, field: &Field) -> bool {
    entry.all_params().iter().any(|param| overlap(param, field))
}

fn overlap(a: &Field, b: &Field) -> bool {
    a.bytes().start < b.bytes().end && b.bytes().start < a.bytes().end
}

/// What shows that an item of a list is the one expected: its position, or else its first field.
fn fingerprint(item: Entry) -> Term {
    let field = item.record().field("pos").or_else(|| item.fields().next());
    Term::fields(values(item, field.as_slice()))
}

/// The name and the value that test the position of the first item of an entry's list.
pub(super) fn first_item(entry: Entry) -> Option<(&'static str, Term)> {
    let (list, item) = super::select::first_point(entry)?;
    Some((list, Term::fields([("0", fingerprint(item))])))
}

/// Whether setting fields can make the change: the entry has the same fields and lists as before.
pub(super) fn is_settable(change: &EntryChange) -> bool {
    change.entries().is_some_and(|[old, new]| {
        let mut lists = old.record().lists().iter();
        old.fields().map(std::ptr::from_ref).eq(new.fields().map(std::ptr::from_ref))
            && lists.all(|list| list.applies(old.bytes()) == list.applies(new.bytes()))
    })
}

/// The steps for the changed `items` of one list. `step` starts one that selects that list.
///
/// Items shift at once, so they go from the last and come from the first.
pub(super) fn item_steps(items: &[EntryChange], step: impl Fn(Action) -> Step) -> Vec<Step> {
    let stays = |item: &EntryChange| item.kind == ChangeKind::Changed && is_settable(item);
    let mut steps = Vec::new();
    for item in items.iter().rev() {
        let Some(old) = &item.old else { continue };
        let on_item = |action| step(action).with(Key::Item, old.pos.index);
        steps.push(match item.entries().filter(|_| stays(item)) {
            Some([old, new]) => {
                OldAndNew::of(old, new, &item.fields, &[]).add_to(on_item(Action::Set))
            }
            None => on_item(Action::Remove).with(Key::Old, fingerprint(old.entry.as_entry())),
        });
    }
    let added = items.iter().filter(|item| !stays(item)).filter_map(|item| item.new.as_ref());
    for new in added.sorted_by_key(|new| new.pos.index) {
        let entry = Term::of_entry(new.entry.as_entry());
        steps.push(step(Action::Add).with(Key::Before, new.pos.index).with(Key::Entry, entry));
    }
    steps
}
