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
    uses::{LayoutUses, Use, global_uses},
};
use crate::{
    Layout,
    analysis::{
        entry_ref::Place,
        references::{StageLayout, missing_file},
    },
    diagnostic::{Cause, Error, Remedy},
};

/// The uses of flags in some layouts of one game.
#[derive(Clone, Debug)]
pub struct Survey<'r> {
    pub(super) rules: &'r Rules,
    /// The save slot of each stage, by its name in lower case.
    slots: HashMap<String, u16>,
    /// Shared with the cache: there are too many uses to copy.
    pub(super) layouts: Vec<Arc<LayoutUses>>,
    /// The uses that the game makes whatever is placed.
    global: Vec<Use>,
    /// The files that stages lack, each with the index of a layout of its stage.
    missing: Vec<(usize, String)>,
    /// The files that could not be read.
    pub(super) unread: Vec<String>,
    is_complete: bool,
}

/// Caches each layout's uses between surveys, by its index.
#[derive(Default)]
pub(crate) struct SurveyCache(HashMap<usize, (Layout, Arc<LayoutUses>)>);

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
    /// Finds every use in `layouts`, which [`User::layout`](super::User::layout) indexes. To learn
    /// what is free in a save slot, give every layout of every stage that has it.
    pub fn new<'a>(
        rules: &'r Rules,
        layouts: impl IntoIterator<Item = (&'a Layout, Place<'a>)>,
    ) -> Self {
        Self::build(rules, &Vec::from_iter(layouts), &SurveyCache::default())
    }

    /// As [`Self::new`], reading only what differs from `cache`, which is brought up to date.
    pub(crate) fn again<'a>(
        rules: &'r Rules,
        layouts: impl IntoIterator<Item = (&'a Layout, Place<'a>)>,
        cache: &mut SurveyCache,
    ) -> Self {
        let layouts = Vec::from_iter(layouts);
        let survey = Self::build(rules, &layouts, cache);
        for (index, uses) in survey.layouts.iter().enumerate() {
            if cache.0.get(&index).is_none_or(|(_, cached)| !Arc::ptr_eq(cached, uses)) {
                cache.0.insert(index, (layouts[index].0.clone(), uses.clone()));
            }
        }
        survey
    }

    fn build(rules: &'r Rules, layouts: &[(&Layout, Place)], cache: &SurveyCache) -> Self {
        let slots = layouts
            .iter()
            .filter_map(|(layout, place)| Some((place.stage?.to_lowercase(), save_slot(layout)?)));
        let survey = Self {
            rules,
            slots: slots.collect(),
            layouts: Vec::new(),
            global: global_uses(rules).collect(),
            missing: missing_files(layouts),
            unread: Vec::new(),
            is_complete: false,
        };
        let uses_of = |(index, &(layout, place)): (usize, &(&Layout, Place))| {
            let mut home = survey.home(place);
            home.slot = save_slot(layout).or(home.slot);
            match cache.0.get(&index) {
                Some((old, uses)) if uses.home == home && old.has_same_chunks(layout) => {
                    uses.clone()
                }
                _ => Arc::new(LayoutUses::of(rules, index, layout, home)),
            }
        };
        // One layout is not worth starting threads for.
        let layouts = match layouts {
            [only] => vec![uses_of((0, only))],
            _ => layouts.par_iter().enumerate().map(uses_of).collect(),
        };
        Self { layouts, ..survey }
    }

    /// Assumes that no other layout uses these flags, as with a whole game.
    #[must_use]
    pub fn assume_complete(self) -> Self {
        Self { is_complete: true, missing: Vec::new(), ..self }
    }

    /// The home of a layout at `place`, with the save slot that its stage file names.
    pub fn home(&self, place: Place) -> Home {
        let slot = place.stage.and_then(|stage| self.slots.get(&stage.to_lowercase()));
        Home::new(place, slot.copied())
    }

    /// The uses in each layout, and then those that the game makes whatever is placed.
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.layouts.iter().flat_map(|layout| &layout.uses).chain(&self.global)
    }

    /// The uses of [`Basis::Guess`](super::Basis::Guess).
    pub fn guesses(&self) -> impl Iterator<Item = &Use> {
        self.layouts.iter().flat_map(|layout| &layout.guesses)
    }

    /// Every flag of this role that these layouts leave free at `home`, lowest first. A guessed use
    /// counts as one, but one in a [gap](Self::doubts) cannot: [`Self::first_free`] is the safe
    /// choice. No flag is free if the game's code and scripts use most of its kind.
    pub fn free(&self, role: &str, home: &Home) -> Vec<Free<'r>> {
        let kind = self.rules.of_role(role).filter(|kind| !kind.mostly_unseen);
        let mut free = Vec::new();
        for (block, scope) in kind.into_iter().flat_map(|kind| home.blocks(kind)) {
            let uses = self.uses().chain(self.guesses());
            let here = uses.filter(|it| it.scope.may_meet(&scope) && it.role == role);
            let taken: HashSet<_> = here.map(|it| it.flag).collect();
            let unused: Vec<_> = block.flags().filter(|flag| !taken.contains(flag)).collect();
            free.extend(unused.chunk_by(|a, b| a + 1 == *b).map(|run| Free {
                flags: run[0]..run[0] + run.len() as i64,
                scope: scope.clone(),
                saved: block.saved,
                doc: &block.doc,
            }));
        }
        free
    }

    /// The first of `count` adjacent flags that are free at `home`, that the game saves and that
    /// `fits`; and its scope. Switch 0 is skipped: some actors take it for "none", and any blank
    /// byte could be it.
    ///
    /// # Errors
    /// There is none. Or a file that may use it is missing or could not be read, and then the
    /// error has the remedy [`Remedy::AssumeComplete`].
    pub fn first_free(
        &self,
        role: &str,
        home: &Home,
        count: i64,
        fits: impl Fn(i64, &Scope) -> bool,
    ) -> Result<(i64, Scope), Error> {
        let lowest = self.rules.of_role(role).is_some_and(FlagKind::is_guessed).into();
        let mut saved = self.free(role, home).into_iter().filter(|free| free.saved);
        let found = saved.find_map(|Free { flags, scope, .. }| {
            let mut firsts = flags.start.max(lowest)..=flags.end.saturating_sub(count);
            Some((firsts.find(|&first| fits(first, &scope))?, scope))
        });
        let (first, scope) = found.ok_or(Cause::refused("none is known to be free"))?;
        for gap in self.gaps([&scope]) {
            let why = match gap {
                Gap::UnreadFile(file) => format!("{file} could not be read"),
                Gap::MissingFile(file) => format!("{file} was not given"),
                Gap::MissingStage(stage) if !self.is_complete => {
                    format!("{stage}, which has the same save slot, was not given")
                }
                Gap::UnknownSlot(stage) if !self.is_complete && *stage == *home.stage => {
                    "the save slot of its stage was not given".to_owned()
                }
                _ => continue,
            };
            return Err(Cause::needs(why, Remedy::AssumeComplete).into());
        }
        Ok((first, scope))
    }

    /// What may hide a use in these scopes, such as a missing file, as a sentence for each cause.
    pub fn doubts<'s>(&self, scopes: impl IntoIterator<Item = &'s Scope>) -> Vec<String> {
        gaps::sentences(self.gaps(scopes))
    }

    /// What may hide a use in these scopes. What scripts and unread code do, a survey cannot tell.
    pub(crate) fn gaps<'s>(&self, scopes: impl IntoIterator<Item = &'s Scope>) -> BTreeSet<Gap> {
        // Slots sort first, and most layouts are settled by theirs.
        let scopes = BTreeSet::from_iter(scopes);
        let shares_a_scope = |layout: &&Arc<LayoutUses>| {
            let own = [Scope::Game, layout.home.slot_scope(), layout.home.room_scope()];
            scopes.iter().any(|scope| own.iter().any(|own| own.may_meet(scope)))
        };
        let found = self.layouts.iter().filter(shares_a_scope).flat_map(|layout| &layout.gaps);
        let mut gaps: BTreeSet<_> = BTreeSet::from_iter(found).into_iter().cloned().collect();
        gaps.extend(self.unread.iter().cloned().map(Gap::UnreadFile));
        gaps.extend((!self.is_complete).then_some(Gap::PartOfGame));
        let missing = self.missing.iter().filter(|it| shares_a_scope(&&self.layouts[it.0]));
        gaps.extend(missing.map(|(_, file)| Gap::MissingFile(file.clone())));

        let homes = || self.layouts.iter().map(|layout| &layout.home);
        if scopes.iter().any(|scope| matches!(scope, Scope::Slot(_) | Scope::AnySlot(_))) {
            let slotless = homes().filter(|home| home.slot.is_none());
            gaps.extend(slotless.map(|home| Gap::UnknownSlot(home.stage.to_string())));
        }
        let (schema, given) = (self.rules.schema, homes().map(|home| &*home.stage));
        let given: HashSet<_> = given.collect();
        for stage in schema.stages().iter().filter(|it| !it.unused && !given.contains(&*it.name)) {
            let Some(slot) = stage.save_slot.map(u16::from) else { continue };
            // Where the slot is the stage's number, a stage of any name replaces the retail one.
            let is_replaced =
                || schema.about().numbered_stages && homes().any(|home| home.slot == Some(slot));
            if scopes.contains(&Scope::Slot(slot)) && !is_replaced() {
                gaps.insert(Gap::MissingStage(stage.name.clone()));
            }
        }
        gaps
    }
}

/// A file that each stage lacks, with the index of the stage's first layout.
fn missing_files(layouts: &[(&Layout, Place)]) -> Vec<(usize, String)> {
    let mut stages = HashMap::<_, (usize, Vec<_>)>::new();
    for (index, &(layout, place)) in layouts.iter().enumerate() {
        let stage = stages.entry(place.stage.map(str::to_lowercase));
        stage.or_insert((index, Vec::new())).1.push(StageLayout {
            layout,
            room: place.room,
            path: "",
        });
    }
    let missing = stages.into_values().filter_map(|(first, files)| {
        let of = layouts[first].1.stage.map(|stage| format!(" of {stage}")).unwrap_or_default();
        Some((first, missing_file(&files)? + &of))
    });
    missing.collect()
}
