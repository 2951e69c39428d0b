//! The part of a survey that someone asked about.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{
    Free, Home, Scope, Survey, Use,
    rules::{FlagKind, SharedBy},
};
use crate::diagnostic::{Cause, Error};

/// The flags of one kind that concern some layouts of a survey.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    survey: &'a Survey<'a>,
    kind: &'a FlagKind,
    selected: Vec<bool>,
    slot: Option<u16>,
    flag: Option<i64>,
    homes: BTreeSet<Home>,
}

/// A home, and runs of flags that are free there.
type FreeAt<'a> = (&'a Home, Vec<Free<'a>>);

impl<'a> Report<'a> {
    /// A report on one `kind`, such as `switch` or `chest`, for the layouts whose
    /// [index](super::User::layout) is `selected`, in one save slot or in all. What other layouts
    /// use is still not free.
    ///
    /// # Errors
    /// The game has no flags of that kind.
    pub fn new(
        survey: &'a Survey<'a>,
        kind: &str,
        selected: impl Fn(usize) -> bool,
        slot: Option<u16>,
    ) -> Result<Self, Error> {
        let selected: Vec<_> = (0..survey.layouts.len()).map(selected).collect();
        let homes = survey.layouts.iter().zip(&selected).filter(|it| *it.1).map(|it| &it.0.home);
        let mut homes: BTreeSet<_> =
            homes.filter(|home| slot.is_none() || home.slot == slot).cloned().collect();
        // A chest can use a slot that no stage has.
        if homes.is_empty() && slot.is_some() && survey.uses().any(|it| it.slot == slot) {
            homes.insert(Home { slot, is_stage_file: true, ..Home::default() });
        }
        Ok(Self { survey, kind: survey.rules.kind(kind)?, selected, slot, flag: None, homes })
    }

    /// The short name of its kind of flag: `switch`, `chest`, `item`.
    pub fn kind(&self) -> &'a str {
        self.kind.name()
    }

    /// A flag of that kind as modders write it.
    pub fn spell(&self, flag: i64) -> String {
        self.kind.spell(flag)
    }

    /// Narrows it to one flag, if that is given.
    #[must_use]
    pub fn only(self, flag: Option<i64>) -> Self {
        Self { flag, ..self }
    }

    /// The scopes of its layouts.
    pub fn scopes(&self) -> BTreeSet<Scope> {
        self.homes.iter().flat_map(|home| home.blocks(self.kind)).map(|it| it.1).collect()
    }

    /// The uses by its layouts, and by the game's code in their scopes; by scope and number.
    pub fn uses(&self, with_guesses: bool) -> Vec<&'a Use> {
        let scopes = self.scopes();
        let is_wanted = |found: &&Use| {
            self.flag.is_none_or(|flag| flag == found.flag)
                && found.role == self.kind.role
                && match &found.user {
                    Some(user) => {
                        self.selected[user.layout]
                            && (self.slot.is_none() || found.slot == self.slot)
                    }
                    None if matches!(found.scope, Scope::Slot(_)) => scopes.contains(&found.scope),
                    None => scopes.iter().any(|scope| scope.may_meet(&found.scope)),
                }
        };
        let guesses = self.survey.guesses().filter(|_| with_guesses);
        let mut uses: Vec<_> = self.survey.uses().chain(guesses).filter(is_wanted).collect();
        uses.par_sort_by_key(|found| (found.slot, &found.scope, found.flag));
        uses
    }

    /// The runs of at `least` so many free flags in each scope, with a home that has it.
    /// See [`Survey::doubts`].
    ///
    /// Every room has flags of its own, which would drown the save slots'. They are listed for a
    /// single room; and where a kind has no others, for the stages that use it.
    ///
    /// # Errors
    /// The game's code and scripts use most flags of this kind.
    pub fn free(&self, least: i64) -> Result<BTreeMap<Scope, FreeAt<'_>>, Error> {
        let Self { survey, kind, homes, .. } = self;
        if kind.mostly_unseen {
            let why = format!(
                "layouts cannot show that a {} flag is free: the game's code and scripts use most of them",
                kind.name()
            );
            return Err(Cause::refused(why).into());
        }
        let fits = |Free { flags, .. }: &Free| {
            flags.end - flags.start >= least && self.flag.is_none_or(|flag| flags.contains(&flag))
        };
        let is_by_room = kind.ranges.iter().all(|block| block.shared_by == SharedBy::Room);
        let uses = survey.uses().filter(|found| is_by_room && found.role == kind.role);
        let users = uses.filter_map(|found| found.user.as_ref());
        let using: BTreeSet<_> =
            users.map(|user| &survey.layouts[user.layout].home.stage).collect();
        let mut by_scope = BTreeMap::new();
        for home in homes {
            let is_shown = |scope: &Scope| match scope {
                Scope::Room(..) | Scope::AnyRoom(_) => {
                    homes.len() == 1 || using.contains(&home.stage)
                }
                Scope::NoRoom(_) => false,
                _ => true,
            };
            for scope in home.blocks(kind).map(|it| it.1).filter(is_shown) {
                by_scope.entry(scope).or_insert_with_key(|scope| {
                    let free = survey.free(&kind.role, home).into_iter();
                    (home, free.filter(|free| free.scope == *scope && fits(free)).collect())
                });
            }
        }
        Ok(by_scope)
    }

    /// What there is to say about a use: why its number is no flag, or what the game does with it.
    pub fn note(&self, found: &'a Use) -> Option<&'a str> {
        let fault = self.kind.block(found.flag).filter(|_| found.scope == Scope::Invalid);
        Some(fault.map_or(&*found.doc, |block| &block.doc)).filter(|note| !note.is_empty())
    }
}
