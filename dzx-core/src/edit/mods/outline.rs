//! What other files may count on a layout for: its actors' names, its spawn ids, the places in its
//! tables and its settings. An edit that keeps all of that can break nothing but itself.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Kind, Layout,
    formats::{MemberKind, text},
    model::schema::Target,
};

/// The hex digits in the hash of one fact.
const DIGITS: usize = 8;

/// The hashes of those facts, in hex, one after another.
pub(super) fn of(layout: &Layout) -> String {
    let hash = |fact: &[u8]| format!("{:0DIGITS$x}", xxh3_64(fact) as u32);
    if MemberKind::from(layout.kind()) == MemberKind::Collision {
        // Actors stand anywhere on it.
        return hash(&crate::formats::binary::write(layout).unwrap_or_default());
    }
    let spawn_field = match layout.schema().role("spawn").map(|role| &role.target) {
        Some(Target::Id { field, .. }) => &**field,
        _ => "",
    };
    let mut facts = BTreeSet::new();
    for chunk in layout.chunks() {
        facts.insert(chunk.name());
        for (index, entry) in chunk.entries().enumerate() {
            let fact = match entry.actor() {
                Some(actor) => format!("{} {:?}", actor.name, entry.number_named(spawn_field)),
                None if chunk.is_indexed() && layout.kind() == Some(Kind::Room) => {
                    index.to_string()
                }
                None if layout.kind() == Some(Kind::Events) => format!("{:?}", entry.bytes()),
                None => text::write_entry(entry, Some(index), 0, &Default::default()),
            };
            facts.insert(format!("{} {fact}", chunk.name()));
        }
    }
    facts.iter().map(|fact| hash(fact.as_bytes())).collect()
}

/// Whether the outline `new` has all that `old` has.
pub(super) fn keeps(new: &str, old: &str) -> bool {
    let [new, old] = [new, old].map(|it| BTreeSet::from_iter(it.as_bytes().chunks(DIGITS)));
    new.is_superset(&old)
}
