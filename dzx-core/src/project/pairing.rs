//! Finds the layout of one project that goes with a layout of another.

use std::collections::HashMap;

use super::{Location, location::Identity, path_info::PathInfo};

/// The layouts of a project, ready to be paired with those of another.
///
/// Two layouts pair when their tree paths agree in any letter case, or else when their stage, room
/// and kind do. Of several such, a binary goes before a text, and then the one whose path ends most
/// alike.
#[derive(Default)]
pub(super) struct Pairing<'a> {
    locations: Vec<&'a Location>,
    by_path: HashMap<String, Vec<usize>>,
    by_identity: HashMap<Identity, Vec<usize>>,
}

impl<'a> Pairing<'a> {
    pub fn new(locations: &[&'a Location]) -> Self {
        let mut pairing = Self { locations: locations.to_vec(), ..Self::default() };
        for (index, location) in locations.iter().enumerate() {
            pairing.by_path.entry(location.tree_path().to_lowercase()).or_default().push(index);
            if let Some(key) = location.identity() {
                pairing.by_identity.entry(key).or_default().push(index);
            }
        }
        pairing
    }

    /// The positions of the layouts that fit `other` best: one, unless there is none or a tie.
    pub fn find(&self, other: &Location) -> Vec<usize> {
        // Every loose room is called `room.dzr`; the folders above it may tell them apart.
        let same_room = |&index: &usize| agree(self.locations[index].room(), other.room());
        let by_path = self.by_path.get(&other.tree_path().to_lowercase());
        let by_path = by_path.filter(|found| found.iter().any(same_room));
        let mut found = by_path
            .or_else(|| self.by_identity.get(&other.identity()?))
            .cloned()
            .unwrap_or_default();
        let merit = |&index: &usize| {
            let own = self.locations[index];
            let names = own.tree_path().rsplit('/').zip(other.tree_path().rsplit('/'));
            (!own.is_text(), names.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count())
        };
        let best = found.iter().map(merit).max();
        found.retain(|index| Some(merit(index)) == best);
        found
    }
}

/// The position of the only layout whose path does not contradict that of a lone file.
pub(super) fn only_fit(lone: &PathInfo, layouts: &[&Location]) -> Option<usize> {
    let stage = |info: &PathInfo| info.stage.as_ref().map(|it| it.to_lowercase());
    let mut fits = (0..layouts.len()).filter(|&index| {
        let other = &layouts[index].0.info;
        agree(lone.kind, other.kind)
            && agree(lone.room, other.room)
            && agree(stage(lone), stage(other))
    });
    fits.next().filter(|_| fits.next().is_none())
}

fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}
