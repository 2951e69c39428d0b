//! Gives a cloned room flags of its own, so that its chests do not open with the original's.

use std::collections::{BTreeMap, HashSet};

use super::mend;
use crate::{
    Layout,
    analysis::{
        entry_ref::Place,
        flags::{self, Inventory, Rules, Scope, Survey},
        references::can_hold,
    },
    diagnostic::Error,
    model::{layout::Referral, schema::Access},
    project::{Document, Project},
};

/// Replaces each flag that the room sets and something else in its new place uses. Says what it did.
///
/// With `is_spare`, only the project's own stages use the save slot.
pub(super) fn make_own(
    project: &Project,
    (stage, is_spare): (&Document, bool),
    (room, number): (&mut Layout, u8),
) -> Result<Vec<String>, Error> {
    let (rules, mut inventory) = (Rules::load(room.schema())?, Inventory::load(project));
    inventory.skip_test_stages();
    let others = inventory.survey(&rules);
    let others = if is_spare { others.assume_complete() } else { others };
    let place = Place::new(room, stage.location.stage(), Some(number));
    // The stage file tells the save slot.
    let own = Survey::new(
        &rules,
        [(&*room, place), (&stage.layout, Place::of(&stage.layout, &stage.location))],
    );
    let taken: HashSet<_> = others.uses().map(|it| (it.role, it.flag, &it.scope)).collect();
    let mut in_use: HashSet<_> = own.uses().map(|it| (it.role, it.flag)).collect();
    let is_shared = |it: &&flags::Use| {
        it.access.contains(&Access::Sets)
            && it.user.as_ref().is_some_and(|user| user.layout == 0 && user.field.is_some())
            && !matches!(it.scope, Scope::Game | Scope::Room(..))
            && taken.contains(&(it.role, it.flag, &it.scope))
    };
    let mut shared: BTreeMap<_, _> =
        own.uses().filter(is_shared).map(|it| ((it.role, it.flag), Vec::new())).collect();

    // A flag within a run cannot move alone.
    let mut in_runs = HashSet::new();
    mend::renumber(room, &mut |entry, referral| {
        let (role, run) = (&*referral.role().name, flags::run(entry, referral));
        if run != (referral.number..referral.number + 1) {
            in_runs.extend(run.map(|flag| (role, flag)));
        } else if let Some(users) = shared.get_mut(&(role, referral.number)) {
            users.push(referral);
        }
        None
    });

    let (mut moved, mut changed, mut left) = (BTreeMap::new(), Vec::new(), Vec::new());
    for ((role, flag), users) in shared {
        let fits = |new| users.iter().all(|it: &Referral| can_hold(it.field, it.reference, new));
        let is_free = |new, _: &Scope| fits(new) && !in_use.contains(&(role, new));
        let free = others.first_free(role, &others.home(place), 1, is_free);
        match free.ok().filter(|_| !in_runs.contains(&(role, flag))) {
            Some((new, _)) => {
                in_use.insert((role, new));
                moved.insert((role, flag), new);
                changed.push(format!("{role} {flag:#04X} → {new:#04X}"));
            }
            None => left.push(format!("{role} {flag:#04X}")),
        }
    }
    mend::renumber(room, &mut |_, it| moved.get(&(&*it.role().name, it.number)).copied());
    let notes = [
        ("has flags of its own", changed),
        ("shares these, as no others are known to be free", left),
    ];
    let notes = notes.into_iter().filter(|note| !note.1.is_empty());
    Ok(notes.map(|(what, flags)| format!("room {number} {what}: {}", flags.join(", "))).collect())
}
