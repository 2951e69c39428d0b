//! The uses of flags in one layout.

use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

use serde::Serialize;

use super::{
    gaps::{self, Gap},
    rules::{FixedFlags, Rules},
    run,
    scope::{Home, Scope},
};
use crate::{
    Layout, Value,
    analysis::entry_ref::{self, EntryRef, Item, Place},
    model::{
        layout::Entry,
        schema::{Access, Field, Magic, Target},
    },
};

/// One flag, used by one field or by the game's code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Use {
    /// The flag's role.
    pub role: &'static str,
    /// Its number.
    pub flag: i64,
    /// The set of flags to which it belongs.
    pub scope: Scope,
    /// The save slot that the user works in, if that is known.
    pub slot: Option<u16>,
    /// What is done to it, as far as is known; sorted.
    pub access: &'static [Access],
    /// How the use is known.
    pub basis: Basis,
    /// The entry that uses it, unless the game does so whatever is placed. A run shares one.
    pub user: Option<Arc<User>>,
    /// What the game's code does with it, where that is known.
    pub doc: String,
}

/// How a use is known, from most to least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// A field whose use was traced in the game's code.
    Field,
    /// The number is in the game's code.
    Code,
    /// A field that is judged by its name.
    Inferred,
    /// A field in a chunk that could only be kept as bytes, read as if the chunk were sound.
    Recovered,
    /// Bits of unknown meaning that hold this number. It only keeps the flag from being free.
    Guess,
}

/// An entry that uses a flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct User {
    /// Which layout of a [`Survey`](super::Survey) holds it.
    pub layout: usize,
    /// The index of its chunk in [`Layout::chunks`].
    pub chunk: usize,
    /// That chunk's magic.
    pub magic: Magic,
    /// That chunk's layer.
    pub layer: Option<u8>,
    /// Its index in the chunk.
    pub index: usize,
    /// The way down to the item of a list, as in [`EntryRef::within`].
    pub(crate) within: Vec<Item>,
    /// The name of the actor or the event.
    pub name: Option<Value<'static>>,
    /// The field that holds the flag or the start of its run, unless code fixes the number.
    pub field: Option<&'static Field>,
    actor_field: Option<&'static Field>,
}

/// The uses, guesses and gaps of one layout.
#[derive(Clone, Debug)]
pub(super) struct LayoutUses {
    pub home: Home,
    pub uses: Vec<Use>,
    pub guesses: Vec<Use>,
    pub gaps: BTreeSet<Gap>,
}

impl LayoutUses {
    /// `index` is the layout's in the survey.
    pub fn of(rules: &Rules, index: usize, layout: &Layout, home: Home) -> Self {
        let (mut uses, mut guesses) = (Vec::new(), Vec::new());
        let mut gaps: BTreeSet<_> = gaps::unread_chunks(layout).collect();
        each_entry(layout, &mut |site, chunk, is_recovered| {
            let user = |field| Some(Arc::new(User::new(site, index, chunk, field)));
            add_uses(rules, site.entry, user, is_recovered, &home, &mut uses);
            let Some((gap, words)) = gaps::unexplained(site.entry) else { return };
            gaps.insert(gap);
            let user = user(None);
            for kind in rules.kinds.iter().filter(|kind| kind.is_guessed()) {
                let guess =
                    |flag| plain_use(rules, &kind.role, flag, &home, Basis::Guess, user.clone());
                let flags = gaps::candidates(&words, kind.field_bits).into_iter();
                guesses.extend(flags.filter_map(guess).filter(|it| it.scope != Scope::Invalid));
            }
        });
        Self { home, uses, guesses, gaps }
    }
}

/// Adds the uses of one entry. Runs are spelt out, and a field that refers to one flag in
/// several ways is one use.
fn add_uses(
    rules: &Rules,
    entry: Entry,
    user: impl Fn(Option<&'static Field>) -> Option<Arc<User>>,
    is_recovered: bool,
    home: &Home,
    uses: &mut Vec<Use>,
) {
    let first = uses.len();
    let referrals =
        entry.references().filter(|it| matches!(it.reference.role.target, Target::Flag));
    referrals.for_each(|referral| {
        let (role, about) = (&referral.reference.role.name, &referral.reference.about);
        let Some(kind) = rules.of_role(role) else { return };
        let home = home.of_reference(entry, referral.reference);
        let basis = match (is_recovered, about.inferred) {
            (true, _) => Basis::Recovered,
            (_, true) => Basis::Inferred,
            _ => Basis::Field,
        };
        let (earlier, mut shared) = (first..uses.len(), None);
        // A run that reaches the number for "none" uses no flag there.
        for flag in run(entry, referral).filter(|&flag| referral.field.none() != Some(flag)) {
            let scope = home.scope(kind, flag);
            let is_same = |known: &&mut Use| {
                let field = known.user.as_ref().and_then(|user| user.field);
                (known.flag, known.role, &known.scope) == (flag, role, &scope)
                    && field.is_some_and(|field| std::ptr::eq(field, referral.field))
            };
            if let Some(known) = uses[earlier.clone()].iter_mut().find(is_same) {
                known.access = union(known.access, &about.access);
                known.basis = known.basis.min(basis);
                continue;
            }
            let user = shared.get_or_insert_with(|| user(Some(referral.field))).clone();
            let (slot, access, doc) = (home.slot, union(&about.access, &[]), String::new());
            uses.push(Use { role, flag, scope, slot, access, basis, user, doc });
        }
    });
    for row in rules.fixed_by(entry) {
        uses.extend(fixed_uses(rules, row, home, user(None)));
    }
}

/// Whether the game's code sets this flag, whatever is placed.
pub(crate) fn is_set_by_code(rules: &Rules, role: &str, flag: i64, scope: &Scope) -> bool {
    let is_it = |it: &Use| it.role == role && it.flag == flag && it.scope == *scope;
    global_uses(rules).any(|it| is_it(&it) && it.access.contains(&Access::Sets))
}

/// The uses that the game makes whatever is placed.
pub(super) fn global_uses(rules: &Rules) -> impl Iterator<Item = Use> {
    rules.global.iter().flat_map(|row| fixed_uses(rules, row, &Home::default(), None))
}

fn fixed_uses(rules: &Rules, row: &FixedFlags, home: &Home, user: Option<Arc<User>>) -> Vec<Use> {
    let home = Home { slot: row.save_slot.or(home.slot), ..home.clone() };
    let uses = row.flags.iter().filter_map(|&flag| {
        let known = plain_use(rules, &row.role, flag.into(), &home, Basis::Code, user.clone())?;
        Some(Use { access: union(&row.access, &[]), doc: row.doc.clone(), ..known })
    });
    uses.collect()
}

fn plain_use(
    rules: &Rules,
    role: &str,
    flag: i64,
    home: &Home,
    basis: Basis,
    user: Option<Arc<User>>,
) -> Option<Use> {
    let scope = home.scope(rules.of_role(role)?, flag);
    let (role, access, doc) = (&rules.schema.role(role)?.name, &[][..], String::new());
    Some(Use { role, flag, scope, slot: home.slot, access, basis, user, doc })
}

impl User {
    fn new(site: &EntryRef, layout: usize, chunk: usize, field: Option<&'static Field>) -> Self {
        Self {
            layout,
            chunk,
            magic: site.chunk.magic(),
            layer: site.chunk.layer(),
            index: site.index,
            within: site.within.clone(),
            name: site.name().map(Value::into_owned),
            field,
            actor_field: site.entry.record().actor_field(),
        }
    }

    /// As [`EntryRef::name_text`].
    pub fn name_text(&self) -> Option<Cow<'_, str>> {
        let name = self.name.as_ref()?;
        let spelt = || entry_ref::plain_text(name.clone(), self.actor_field);
        Some(name.as_str().map_or_else(spelt, Cow::from))
    }

    /// As [`EntryRef::label`].
    pub fn label(&self) -> String {
        entry_ref::label(self.index, &self.within)
    }
}

/// Visits each entry and each item of a list, with its chunk's index and whether it is recovered.
fn each_entry(layout: &Layout, visit: &mut impl FnMut(&EntryRef, usize, bool)) {
    fn descend(site: &EntryRef, visit: &mut impl FnMut(&EntryRef)) {
        visit(site);
        site.items().for_each(|item| descend(&item, visit));
    }
    for (chunk_index, chunk) in layout.chunks().iter().enumerate() {
        let is_recovered = chunk.table().is_none();
        let entries: &mut dyn Iterator<Item = Entry> =
            if is_recovered { &mut gaps::recover(layout, chunk) } else { &mut chunk.entries() };
        for (index, entry) in entries.enumerate() {
            let site = Place::default().site(chunk, index, entry);
            descend(&site, &mut |site| visit(site, chunk_index, is_recovered));
        }
    }
}

/// What is in either list, sorted, without an allocation for each use.
fn union(some: &[Access], more: &[Access]) -> &'static [Access] {
    use Access::{Clears, Reads, Sets};
    const ALL: [&[Access]; 8] = [
        &[],
        &[Reads],
        &[Sets],
        &[Reads, Sets],
        &[Clears],
        &[Reads, Clears],
        &[Sets, Clears],
        &[Reads, Sets, Clears],
    ];
    ALL[some.iter().chain(more).fold(0, |bits, &access| bits | 1 << access as usize)]
}
