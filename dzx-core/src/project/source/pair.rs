//! Finds the layout of one source that goes with a layout of another.

use std::collections::HashMap;

use super::{Document, Location, Source, location::Identity};

/// The layouts of a source, ready to be paired with those of another.
///
/// Two layouts pair when their [tree paths](Location::tree_path) agree in any letter case, or else
/// when their stage, room and kind do, so that a source opened deeper or laid out differently
/// still pairs. Of several such, a binary goes before a text, and then the one whose path ends
/// most alike; a tie pairs nothing.
#[derive(Debug, Default)]
pub struct Pairing<'a> {
    locations: Vec<&'a Location>,
    by_path: HashMap<String, Vec<usize>>,
    by_place: HashMap<Identity, Vec<usize>>,
}

impl<'a> Pairing<'a> {
    /// Indexes one side.
    pub fn new(locations: impl IntoIterator<Item = &'a Location>) -> Self {
        let mut pairing = Self { locations: locations.into_iter().collect(), ..Self::default() };
        for (index, location) in pairing.locations.iter().enumerate() {
            pairing.by_path.entry(location.tree_path().to_lowercase()).or_default().push(index);
            if let Some(key) = location.identity() {
                pairing.by_place.entry(key).or_default().push(index);
            }
        }
        pairing
    }

    /// The position, among the locations given to [`new`](Self::new), of the one that goes with
    /// `other`.
    pub fn find(&self, other: &Location) -> Option<usize> {
        // Every loose room is called `room.dzr`; the folders above it may tell them apart.
        let same_room = |&index: &usize| {
            self.locations[index].room().zip(other.room()).is_none_or(|(a, b)| a == b)
        };
        let by_path = self
            .by_path
            .get(&other.tree_path().to_lowercase())
            .filter(|found| found.iter().any(same_room));
        let candidates = by_path.or_else(|| self.by_place.get(&other.identity()?))?;
        let merit = |&index: &usize| {
            let own = self.locations[index];
            let names = own.tree_path().rsplit('/').zip(other.tree_path().rsplit('/'));
            (!own.is_text(), names.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count())
        };
        let best = candidates.iter().map(merit).max()?;
        let mut tied = candidates.iter().filter(|index| merit(index) == best);
        tied.next().copied().filter(|_| tied.next().is_none())
    }
}

impl Source {
    /// The one of its own `layouts` that a lone layout of another source can mean, whatever the two
    /// are called. One that the user picked out will do; any other must not contradict it.
    pub(crate) fn only_fit<'a>(
        &self,
        lone: &Document,
        layouts: impl ExactSizeIterator<Item = &'a Location>,
    ) -> Option<usize> {
        fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        if layouts.len() == 1 && (!self.is_tree() || self.is_narrowed()) {
            return Some(0);
        }
        let stage = |location: &Location| {
            location.stage().map(str::to_lowercase).filter(|_| self.is_tree())
        };
        let mut fits = layouts.enumerate().filter(|(_, own)| {
            agree(lone.layout.kind(), own.kind())
                && agree(lone.location.room(), own.room())
                && agree(stage(&lone.location), stage(own))
        });
        fits.next().filter(|_| fits.next().is_none()).map(|(index, _)| index)
    }
}
