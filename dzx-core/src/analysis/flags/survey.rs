//! The uses of flags in many layouts, and the flags that none of them uses.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    gaps::{self, Gap},
    rules::{FlagKind, Rules},
    scope::{Home, Scope, save_slot},
    uses::{LayoutUses, Use, standing_uses},
};
use crate::{
    Layout,
    analysis::{entry_ref::Place, references},
};

/// The uses of flags in some layouts of one game.
#[derive(Clone, Debug)]
pub struct Survey<'r> {
    rules: &'r Rules,
    /// By the stage's name in lower case.
    slots: HashMap<String, u16>,
    homes: Vec<Home>,
    /// Shared with the cache: there are too many uses to copy.
    by_layout: Vec<Arc<LayoutUses>>,
    /// The uses that the game makes whatever is placed.
    standing: Vec<Use>,
    /// The files that stages lack, each with a layout of its stage.
    missing: Vec<(usize, String)>,
    pub(super) unread: Vec<Gap>,
    is_whole: bool,
}

/// Caches each layout's uses between surveys.
#[derive(Default)]
pub(crate) struct SurveyCache(Vec<Option<(Layout, Home, Arc<LayoutUses>)>>);

/// Why no flag can be chosen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoneFree {
    /// Every flag that would do is used.
    #[error("none is known to be free")]
    AllTaken,
    /// This was not given, and may use any of them.
    #[error("{0} was not given")]
    NotGiven(String),
    /// This file could not be read, and may use any of them.
    #[error("{0} could not be read")]
    Unread(String),
}

/// Adjacent flags that nothing is known to use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Free<'r> {
    /// Their numbers.
    pub flags: Range<i64>,
    /// The set to which they belong.
    pub scope: Scope,
    /// They are written to the save file.
    pub saved: bool,
    /// How long they last.
    pub doc: &'r str,
}

impl<'r> Survey<'r> {
    /// Finds every use in `layouts`. [`User::layout`](super::User::layout) counts them in this order. To learn what is
    /// free in a save slot, give every layout of every stage that has it.
    pub fn new<'a>(
        rules: &'r Rules,
        layouts: impl IntoIterator<Item = (&'a Layout, Place<'a>)>,
    ) -> Self {
        Self::build(rules, layouts, |number, layout, home| {
            LayoutUses::of(rules, number, layout, home).into()
        })
    }

    /// As [`Self::new`], reading only what differs from `earlier`, which is brought up to date.
    pub(crate) fn again<'a>(
        rules: &'r Rules,
        layouts: impl IntoIterator<Item = (&'a Layout, Place<'a>)>,
        earlier: &mut SurveyCache,
    ) -> Self {
        let layouts: Vec<_> = layouts.into_iter().collect();
        earlier.0.resize(layouts.len(), None);
        let survey =
            Self::build(rules, layouts.clone(), |number, layout, home| match &earlier.0[number] {
                Some((old, old_home, found)) if old_home == home && old.has_same_chunks(layout) => {
                    found.clone()
                }
                _ => LayoutUses::of(rules, number, layout, home).into(),
            });
        for (number, kept) in earlier.0.iter_mut().enumerate() {
            let found = &survey.by_layout[number];
            if kept.as_ref().is_none_or(|kept| !Arc::ptr_eq(&kept.2, found)) {
                *kept =
                    Some((layouts[number].0.clone(), survey.homes[number].clone(), found.clone()));
            }
        }
        survey
    }

    fn build<'a>(
        rules: &'r Rules,
        layouts: impl IntoIterator<Item = (&'a Layout, Place<'a>)>,
        uses_of: impl Fn(usize, &Layout, &Home) -> Arc<LayoutUses> + Sync,
    ) -> Self {
        let layouts: Vec<_> = layouts.into_iter().collect();
        let settings = layouts
            .iter()
            .filter_map(|(layout, place)| Some((place.stage?.to_lowercase(), save_slot(layout)?)));
        let mut survey = Self {
            rules,
            slots: settings.collect(),
            homes: Vec::new(),
            by_layout: Vec::new(),
            standing: standing_uses(rules),
            missing: Vec::new(),
            unread: Vec::new(),
            is_whole: false,
        };
        let mut stages = HashMap::<_, (usize, Vec<_>)>::new();
        for (number, &(layout, place)) in layouts.iter().enumerate() {
            let stage = stages.entry(place.stage.map(str::to_lowercase));
            let file = references::StageLayout { layout, room: place.room };
            stage.or_insert((number, Vec::new())).1.push(file);
        }
        for (number, files) in stages.into_values() {
            let of = layouts[number].1.stage.map(|it| format!(" of {it}")).unwrap_or_default();
            survey.missing.extend(references::missing_file(&files).map(|it| (number, it + &of)));
        }
        let home = |&(layout, place): &(&Layout, Place)| {
            let home = survey.home(place);
            Home { slot: save_slot(layout).or(home.slot), ..home }
        };
        survey.homes = layouts.iter().map(home).collect();
        let found = |number: usize| uses_of(number, layouts[number].0, &survey.homes[number]);
        survey.by_layout = match layouts.len() {
            1 => vec![found(0)],
            count => (0..count).into_par_iter().map(found).collect(),
        };
        survey
    }

    /// Takes it that no other layout uses these flags, as with a whole game.
    #[must_use]
    pub fn assume_complete(self) -> Self {
        Self { is_whole: true, missing: Vec::new(), ..self }
    }

    /// The home of a layout at `place`, with the save slot that its stage file names.
    pub fn home(&self, place: Place) -> Home {
        Home::new(
            place,
            place.stage.and_then(|stage| self.slots.get(&stage.to_lowercase()).copied()),
        )
    }

    /// The home of each layout.
    pub(crate) fn homes(&self) -> &[Home] {
        &self.homes
    }

    /// The uses in each layout, and then those that the game makes whatever is placed.
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.by_layout.iter().flat_map(|found| &found.uses).chain(&self.standing)
    }

    /// The uses of [`Basis::Guess`](super::Basis::Guess).
    pub fn guesses(&self) -> impl Iterator<Item = &Use> {
        self.by_layout.iter().flat_map(|found| &found.guesses)
    }

    /// Every flag of this role that these layouts leave free at `home`, lowest first. A doubtful use
    /// counts as one, but one in a [gap](Self::doubts) cannot: [`Self::first_free`] is the safe choice.
    /// No flag of a kind that is [mostly unseen](super::FlagKind::mostly_unseen) is free.
    pub fn free(&self, role: &str, home: &Home) -> Vec<Free<'r>> {
        let Some(kind) = self.rules.of_role(role).filter(|kind| !kind.mostly_unseen) else {
            return Vec::new();
        };
        let mut free: Vec<Free> = Vec::new();
        for range in &kind.ranges {
            let scope = home.scope(kind, range.first.into());
            let (first, uses) = (free.len(), self.uses().chain(self.guesses()));
            let here = uses.filter(|it| it.scope.may_meet(&scope) && it.role == role);
            let taken: HashSet<_> = here.map(|it| it.flag).collect();
            for flag in
                range.flags().filter(|flag| scope != Scope::Invalid && !taken.contains(flag))
            {
                match free[first..].last_mut() {
                    Some(last) if last.flags.end == flag => last.flags.end += 1,
                    _ => {
                        let (scope, saved, doc) = (scope.clone(), range.saved, &range.doc);
                        free.push(Free { flags: flag..flag + 1, scope, saved, doc })
                    }
                }
            }
        }
        free
    }

    /// The first of `count` adjacent flags that are free at `home`, that the game saves and that
    /// `fits`; and its scope. Switch 0 is passed over: some actors take it for "none", and any blank
    /// byte could be it.
    ///
    /// # Errors
    /// There is none, or a file that may use it is missing or could not be read.
    pub fn first_free(
        &self,
        role: &str,
        home: &Home,
        count: i64,
        fits: impl Fn(i64, &Scope) -> bool,
    ) -> Result<(i64, Scope), NoneFree> {
        let lowest = self.rules.of_role(role).is_some_and(FlagKind::is_guessed).into();
        let mut saved = self.free(role, home).into_iter().filter(|free| free.saved);
        let found = saved.find_map(|Free { flags, scope, .. }| {
            let mut firsts = flags.start.max(lowest)..=flags.end.saturating_sub(count);
            Some((firsts.find(|&first| fits(first, &scope))?, scope))
        });
        let (first, scope) = found.ok_or(NoneFree::AllTaken)?;
        let unseen = self.gaps([&scope]).into_iter().find_map(|gap| match gap {
            Gap::UnreadFile(file) => Some(NoneFree::Unread(file)),
            Gap::MissingStage(stage) if !self.is_whole => {
                Some(NoneFree::NotGiven(format!("{stage}, which has the same save slot,")))
            }
            Gap::MissingFile(file) => Some(NoneFree::NotGiven(file)),
            Gap::UnknownSlot(stage) if !self.is_whole && *stage == *home.stage => {
                Some(NoneFree::NotGiven("the save slot of its stage".to_owned()))
            }
            _ => None,
        });
        unseen.map_or(Ok((first, scope)), Err)
    }

    /// What may hide a use in these scopes, such as a missing file, as a sentence for each sort.
    pub fn doubts<'s>(&self, scopes: impl IntoIterator<Item = &'s Scope>) -> Vec<String> {
        gaps::sentences(self.gaps(scopes))
    }

    /// What may hide a use in these scopes; sorted. What scripts and unread code do, a survey cannot
    /// tell.
    pub(crate) fn gaps<'s>(&self, scopes: impl IntoIterator<Item = &'s Scope>) -> Vec<Gap> {
        // Slots sort first, and most layouts are settled by theirs.
        let scopes: BTreeSet<_> = scopes.into_iter().collect();
        let bears: Vec<_> = self
            .homes
            .iter()
            .map(|home| {
                let (stage, has_slot) = (home.stage.clone(), home.slot.map(Scope::Slot));
                let room = home
                    .room
                    .map_or(Scope::AnyRoom(stage.clone()), |room| Scope::Room(stage.clone(), room));
                let own = [Scope::Game, has_slot.unwrap_or(Scope::AnySlot(stage)), room];
                scopes.iter().any(|scope| own.iter().any(|own| own.may_meet(scope)))
            })
            .collect();
        let found = self.by_layout.iter().zip(&bears).filter(|it| *it.1).flat_map(|it| &it.0.gaps);
        let mut gaps: BTreeSet<_> = BTreeSet::from_iter(found).into_iter().cloned().collect();
        gaps.extend(self.unread.iter().cloned().chain((!self.is_whole).then_some(Gap::PartOfGame)));
        let missing = self.missing.iter().filter(|(layout, _)| bears[*layout]);
        gaps.extend(missing.map(|(_, file)| Gap::MissingFile(file.clone())));
        if scopes.iter().any(|scope| matches!(scope, Scope::Slot(_) | Scope::AnySlot(_))) {
            let lost = self.homes.iter().filter(|home| home.slot.is_none());
            gaps.extend(lost.map(|home| Gap::UnknownSlot(home.stage.to_string())));
        }
        let given: HashSet<_> = self.homes.iter().map(|home| &*home.stage).collect();
        // Where the slot is the stage's number, a stage of any name takes the retail one's place.
        let is_replaced = |slot| {
            self.rules.schema.about().numbered_stages
                && self.homes.iter().any(|home| home.slot == Some(slot))
        };
        let missing = self.rules.schema.stages().iter().filter(|stage| {
            let slot = stage.save_slot.map(u16::from);
            slot.is_some_and(|slot| scopes.contains(&Scope::Slot(slot)) && !is_replaced(slot))
                && !stage.unused
                && !given.contains(&*stage.name)
        });
        gaps.extend(missing.map(|stage| Gap::MissingStage(stage.name.clone())));
        gaps.into_iter().collect()
    }
}
