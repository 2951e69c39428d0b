//! Gives the actions of an event their flags, and its waits their numbers.

use foldhash::HashSet;

use super::{
    script::{self, Event, FLAG_COUNT},
    tables::{MAX_WAITS, NONE},
};
use crate::{
    diagnostic::suggest,
    model::layout::{
        NamedItem,
        keys::{self, NameIndex},
    },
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
    /// `named` are the event's actions.
    pub fn new(
        event: Event,
        named: &'a [NamedItem],
        numbering: &mut Numbering,
    ) -> Result<Self, Fault> {
        let (index, waits) = (keys::index(named), event.0.naming_items());
        let mut taken = HashSet::default();
        for wait in waits
            .iter()
            .filter(|it| !it.name.is_empty() && !matches!(index.get(&*it.name), Some(Some(_))))
        {
            let flag = script::raw_flag(&wait.name).ok_or_else(|| misnamed(wait, named, &index))?;
            taken.insert(flag);
        }
        if taken.len() + named.len() > FLAG_COUNT as usize {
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
        let mut flags =
            Self { event: [take(1), take(1)], actors: Vec::new(), actions: Vec::new(), index };
        let mut spare = 0;
        for actor in event.actors() {
            flags.actors.push(take(1));
            for action in actor.actions() {
                let count = action.property_count();
                let mut flag = take(1 + if numbering.counts_properties { count } else { 0 });
                while !is_exact && !taken.insert(flag) {
                    (flag, spare) = (spare, spare + 1);
                }
                flags.actions.push(flag);
            }
        }
        for (place, action) in event.actions().enumerate() {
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

fn misnamed(wait: &NamedItem, named: &[NamedItem], index: &NameIndex) -> Fault {
    let name = wait.name();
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
