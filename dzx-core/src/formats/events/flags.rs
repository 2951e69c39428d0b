//! Gives the actions of an event their flags, and its waits their numbers.

use foldhash::HashSet;

use super::{
    names::ActionNames,
    script::{self, Action, Event, FLAG_COUNT},
    tables::{MAX_WAITS, NONE},
};
use crate::{
    diagnostic::suggest,
    model::layout::{NamedItem, keys::NameIndex},
};

/// Hands out rows or flags one after another, but for the jumps that notes ask for.
#[derive(Default)]
pub(super) struct Counter {
    pub next: i32,
    /// How many times it has been asked.
    turn: u32,
    /// Each turn with a jump, and the number that it gives; the last first.
    jumps: Vec<[u32; 2]>,
}

impl Counter {
    pub fn new(jumps: impl DoubleEndedIterator<Item = [u32; 2]>) -> Self {
        Self { jumps: jumps.rev().collect(), ..Self::default() }
    }

    /// The first of `len` numbers.
    pub fn take(&mut self, len: usize) -> i32 {
        let jump = self.jumps.pop_if(|jump| jump[0] == self.turn);
        let first = jump.map_or(self.next, |jump| jump[1] as i32);
        (self.next, self.turn) = (first.wrapping_add(len as i32), self.turn + 1);
        first
    }
}

/// What is wrong with an event, and the way down to the item at fault.
pub(super) type Fault = (Vec<(&'static str, usize)>, String);

/// The flags of one event.
pub(super) struct Flags<'a> {
    pub event: [i32; 2],
    pub actors: Vec<i32>,
    /// Those of the actions of all its actors.
    pub actions: Vec<i32>,
    index: NameIndex<'a>,
}

/// How flags are numbered.
pub(super) struct Numbering {
    pub counter: Counter,
    /// Properties take numbers too, as in Nintendo's files.
    pub counts_properties: bool,
    /// The numbers are a file's own, and stay as they are even where they cannot work.
    pub is_exact: bool,
}

impl<'a> Flags<'a> {
    /// `actions` are those of all its actors, which have these `names`.
    pub fn new(
        event: Event,
        (actions, names): (&[Action], &'a ActionNames),
        numbering: &mut Numbering,
    ) -> Result<Self, Fault> {
        let (index, mut raw) = (names.index(), HashSet::default());
        let mut note = |name: &[u8]| {
            if !name.is_empty() && !matches!(index.get(name), Some(Some(_))) {
                raw.insert(script::raw_flag(name).ok_or_else(|| misnamed(event, name, &index))?);
            }
            Ok::<_, Fault>(())
        };
        event.ends().try_for_each(&mut note)?;
        for action in actions {
            action.waits().try_for_each(&mut note)?;
            action.same_flag_as().try_for_each(&mut note)?;
        }
        if raw.len() + actions.len() > FLAG_COUNT as usize {
            return Err((
                Vec::new(),
                format!("it needs more than the {FLAG_COUNT} flags of the game"),
            ));
        }

        // The game clears all flags as an event starts, so a long list can go round again.
        let is_exact = numbering.is_exact;
        let mut take = |len| match numbering.counter.take(len) {
            flag if is_exact => flag,
            flag => flag.rem_euclid(FLAG_COUNT),
        };
        let mut flags = Self {
            event: [take(1), take(1)],
            actors: Vec::with_capacity(event.actors().len()),
            actions: Vec::with_capacity(actions.len()),
            index,
        };
        let (mut spare, mut taken) = (0, [0_u64; FLAG_COUNT as usize / 64]);
        let mut claim = |flag: i32| {
            let (word, bit) = (&mut taken[flag as usize / 64], 1 << (flag % 64));
            let is_free = *word & bit == 0 && !raw.contains(&flag);
            *word |= bit;
            is_free
        };
        for actor in event.actors() {
            flags.actors.push(take(1));
            for action in &actions[flags.actions.len()..][..actor.actions().len()] {
                let count = action.property_count();
                let mut flag = take(1 + if numbering.counts_properties { count } else { 0 });
                while !is_exact && !claim(flag) {
                    (flag, spare) = (spare, spare + 1);
                }
                flags.actions.push(flag);
            }
        }
        for (place, action) in actions.iter().enumerate() {
            if let Some(other) = action.same_flag_as().next() {
                flags.actions[place] = flags.of(other);
            }
        }
        Ok(flags)
    }

    /// The three words that stand for a list of waits.
    pub fn of_all<'n>(&self, mut waits: impl Iterator<Item = &'n [u8]>) -> [i32; MAX_WAITS] {
        std::array::from_fn(|_| waits.next().map_or(NONE, |name| self.of(name)))
    }

    fn of(&self, name: &[u8]) -> i32 {
        let named = self.index.get(name).copied().flatten().map(|place| self.actions[place]);
        named.or_else(|| script::raw_flag(name)).unwrap_or(NONE)
    }
}

#[cold]
fn misnamed(event: Event, name: &[u8], index: &NameIndex) -> Fault {
    let wait = event.0.naming_items().into_iter().find(|it| it.name == name);
    let wait = wait.unwrap_or(NamedItem { name: name.into(), items: Vec::new() });
    let (name, named) = (wait.name(), event.0.named_items());
    let problem = if index.contains_key(&*wait.name) {
        format!(
            "several actions are {name:?}; give the one that is meant a `label`, and write \"{name}#LABEL\""
        )
    } else {
        let help = match suggest::nearest(&name, named.iter().map(NamedItem::name)) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => "write \"ACTOR.ACTION\", or drop it".to_owned(),
        };
        format!("it has no action {name:?}; {help}")
    };
    (wait.items.clone(), problem)
}
