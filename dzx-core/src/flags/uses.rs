//! The uses of flags in one layout.

use serde::Serialize;

use super::{Home, Rules, Scope, gaps, rules::Fixed, run};
use crate::{
    Layout, Value,
    layout::Entry,
    schema::{Access, Field, Magic, Target},
    site::{Item, Place, Site},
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
    pub access: Vec<Access>,
    /// How the use is known.
    pub basis: Basis,
    /// The entry that uses it, unless the game does so whatever is placed.
    pub user: Option<User>,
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
    /// A byte of unknown meaning that holds this number. It only keeps the flag from being free.
    Guess,
}

/// An entry that uses a flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct User {
    /// Which layout of a [`Survey`](super::Survey) holds it.
    pub layout: usize,
    /// The place of its chunk in [`Layout::chunks`].
    pub chunk: usize,
    /// That chunk's magic.
    pub magic: Magic,
    /// That chunk's layer.
    pub layer: Option<u8>,
    /// Its index in the chunk.
    pub index: usize,
    /// The way down to the item of a list, as in [`Site::within`].
    pub within: Vec<Item>,
    /// The name of the actor or the event.
    pub name: Option<Value<'static>>,
    /// The field that holds the flag or the start of its run, unless code fixes the number.
    pub field: Option<&'static Field>,
}

impl Rules {
    /// Runs are spelt out, and a field that refers to one flag in several ways is one use.
    pub(super) fn add_uses(
        &self,
        site: &Site,
        chunk: usize,
        is_recovered: bool,
        home: &Home,
        uses: &mut Vec<Use>,
    ) {
        let (entry, first) = (site.entry, uses.len());
        for referral in
            entry.references().filter(|it| matches!(it.reference.role.target, Target::Flag))
        {
            let (role, about) = (&referral.reference.role.name, &referral.reference.about);
            let Some(kind) = self.of_role(role) else { continue };
            let home = home.of_reference(entry, referral.reference);
            let basis = match (is_recovered, about.inferred) {
                (true, _) => Basis::Recovered,
                (_, true) => Basis::Inferred,
                _ => Basis::Field,
            };
            // A run that reaches the number for "none" uses no flag there.
            for flag in run(entry, referral).filter(|&flag| referral.field.none() != Some(flag)) {
                let scope = home.scope(kind, flag);
                let is_same = |known: &&mut Use| {
                    let field = known.user.as_ref().and_then(|user| user.field);
                    (known.flag, known.role, &known.scope) == (flag, role, &scope)
                        && field.is_some_and(|field| std::ptr::eq(field, referral.field))
                };
                if let Some(known) = uses[first..].iter_mut().find(is_same) {
                    known.access = sorted(&[&known.access[..], &about.access].concat());
                    known.basis = known.basis.min(basis);
                    continue;
                }
                let user = Some(User::new(site, chunk, Some(referral.field)));
                let (slot, access, doc) = (home.slot, sorted(&about.access), String::new());
                uses.push(Use { role, flag, scope, slot, access, basis, user, doc });
            }
        }
        for row in self.fixed_by(entry) {
            uses.extend(self.fixed_uses(row, home, Some(User::new(site, chunk, None))));
        }
    }

    /// The uses that the game makes whatever is placed.
    pub(super) fn standing_uses(&self) -> Vec<Use> {
        let anywhere = Home { stage: "".into(), slot: None, room: None, is_stage_file: false };
        let rows = self.fixed.iter().filter(|row| row.class.is_none());
        rows.flat_map(|row| self.fixed_uses(row, &anywhere, None)).collect()
    }

    fn fixed_uses(&self, row: &Fixed, home: &Home, user: Option<User>) -> Vec<Use> {
        let home = Home { slot: row.save_slot.or(home.slot), ..home.clone() };
        let uses = row.flags.iter().filter_map(|&flag| {
            let known = self.plain_use(&row.role, flag.into(), &home, Basis::Code, user.clone())?;
            Some(Use { access: sorted(&row.access), doc: row.doc.clone(), ..known })
        });
        uses.collect()
    }

    pub(super) fn plain_use(
        &self,
        role: &str,
        flag: i64,
        home: &Home,
        basis: Basis,
        user: Option<User>,
    ) -> Option<Use> {
        let scope = home.scope(self.of_role(role)?, flag);
        let (role, access, doc) = (&self.schema.role(role)?.name, Vec::new(), String::new());
        Some(Use { role, flag, scope, slot: home.slot, access, basis, user, doc })
    }
}

impl User {
    pub(super) fn new(site: &Site, chunk: usize, field: Option<&'static Field>) -> Self {
        Self {
            layout: 0,
            chunk,
            magic: site.chunk.magic(),
            layer: site.chunk.layer(),
            index: site.index,
            within: site.within.clone(),
            name: site.name().map(Value::into_owned),
            field,
        }
    }
}

/// Visits each entry and each item of a list, with its chunk's place and whether it is recovered.
pub(super) fn each_entry(layout: &Layout, visit: &mut impl FnMut(&Site, usize, bool)) {
    fn descend(site: &Site, visit: &mut impl FnMut(&Site)) {
        visit(site);
        site.items().for_each(|item| descend(&item, visit));
    }
    for (place, chunk) in layout.chunks().iter().enumerate() {
        let is_recovered = chunk.table().is_none();
        let entries: &mut dyn Iterator<Item = Entry> =
            if is_recovered { &mut gaps::recover(layout, chunk) } else { &mut chunk.entries() };
        for (index, entry) in entries.enumerate() {
            let site = Place::default().site(chunk, index, entry);
            descend(&site, &mut |site| visit(site, place, is_recovered));
        }
    }
}

fn sorted(access: &[Access]) -> Vec<Access> {
    let all = [Access::Reads, Access::Sets, Access::Clears];
    all.into_iter().filter(|it| access.contains(it)).collect()
}
