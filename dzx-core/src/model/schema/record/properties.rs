//! Records for the properties of actions.
//!
//! Each action has properties of its own choosing, in its own order. A record is made for every set
//! that is met, so that properties are fields like any other.

use std::{
    cell::{Cell, RefCell},
    sync::{Mutex, PoisonError},
};

use dzx_schemas::definition::PropertyType;
use itertools::Itertools;

use super::Record;
use crate::model::schema::{GameSchema, PropertySlot, compile::Compiler};

/// Records by the bytes that spell their performer, action and slots.
type Records = foldhash::HashMap<Vec<u8>, &'static Record>;

/// The records that have been made.
#[derive(Default)]
pub(in crate::model::schema) struct PropertyRecords(Mutex<Records>);

thread_local! {
    /// Those that this thread has met. Every action asks, so threads would wait for a shared lock.
    static MET: RefCell<Records> = RefCell::default();
    /// Room to spell a key in.
    static KEY: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The record for `owners` and what `spell` adds to their key. `make` is given that key.
#[inline]
fn remembered(
    schema: &'static GameSchema,
    owners: [&[u8]; 2],
    spell: impl FnOnce(&mut Vec<u8>),
    make: impl FnOnce(&[u8]) -> &'static Record,
) -> &'static Record {
    let mut key = KEY.take();
    key.clear();
    key.extend_from_slice(&std::ptr::from_ref(schema).addr().to_le_bytes());
    for name in owners {
        key.extend_from_slice(&(name.len() as u32).to_le_bytes());
        key.extend_from_slice(name);
    }
    spell(&mut key);
    let record = MET.with_borrow(|met| met.get(&key).copied()).unwrap_or_else(|| {
        let record = make(&key);
        MET.with_borrow_mut(|met| met.insert(key.clone(), record));
        record
    });
    KEY.set(key);
    record
}

/// What the fields of a record of properties are.
pub(crate) struct PropertySet {
    /// The names of the actor and of the action that it is for.
    pub owners: [Vec<u8>; 2],
    /// One for each field.
    pub slots: Vec<PropertySlot>,
    /// For each slot, the type that the schemas give it.
    pub known: Vec<Option<PropertyType>>,
}

/// Two sets are equal when their bytes mean the same to the game.
impl PartialEq for PropertySet {
    fn eq(&self, other: &Self) -> bool {
        self.slots == other.slots
    }
}

impl Record {
    /// The record with a field for each name, type and count, in an action of an actor.
    pub(crate) fn of_properties<'a>(
        schema: &'static GameSchema,
        owners: [&[u8]; 2],
        slots: impl IntoIterator<Item = (&'a str, PropertyType, usize), IntoIter: Clone>,
    ) -> &'static Self {
        let slots = slots.into_iter();
        let spell = |key: &mut Vec<u8>| {
            for (name, stored, count) in slots.clone() {
                let [a, b, c, d] = (count as u32).to_le_bytes();
                key.extend_from_slice(name.as_bytes());
                key.extend_from_slice(&[0, stored as u8, a, b, c, d]);
            }
        };
        remembered(schema, owners, spell, |key| {
            let slot = |(name, stored, count): (&str, _, _)| PropertySlot {
                name: name.into(),
                stored,
                count,
            };
            let lock = || schema.property_records.0.lock().unwrap_or_else(PoisonError::into_inner);
            let known = lock().get(key).copied();
            known.unwrap_or_else(|| {
                let record = compile(schema, owners, slots.clone().map(slot).collect());
                *lock().entry(key.into()).or_insert_with(|| Box::leak(Box::new(record)))
            })
        })
    }

    /// The record with every property that the schemas know for an action of an actor.
    pub fn of_known_properties(
        schema: &'static GameSchema,
        actor: &str,
        action: &str,
    ) -> &'static Self {
        let owners = [actor.as_bytes(), action.as_bytes()];
        // No list of slots is spelt as one byte.
        remembered(
            schema,
            owners,
            |key| key.push(0),
            |_| {
                let all = schema.performer(actor).into_iter().flat_map(|it| it.properties(action));
                let slots = Vec::from_iter(all.unique_by(|&def| &def.name).map(PropertySlot::one));
                let slots = slots.iter().map(|slot| (&*slot.name, slot.stored, slot.count));
                Self::of_properties(schema, owners, slots)
            },
        )
    }
}

fn compile(schema: &'static GameSchema, owners: [&[u8]; 2], slots: Vec<PropertySlot>) -> Record {
    let [actor, action] = owners.map(String::from_utf8_lossy);
    let performer = schema.performer(&actor);
    // Mistakes in the definitions were refused when the schemas were loaded.
    let mut compiler = Compiler { schema, item: &actor, mistakes: &mut Vec::new() };
    let (mut fields, mut known, mut size) = (Vec::with_capacity(slots.len()), Vec::new(), 0);
    for slot in &slots {
        let def = performer.and_then(|it| it.properties(&action).find(|def| def.name == slot.name));
        fields.push(compiler.property(slot, def, size));
        known.push(def.map(|def| def.stored));
        size += slot.size();
    }
    Record {
        name: "properties".into(),
        fields,
        lists: Vec::new(),
        // A table counts its entries by their bytes.
        default: vec![0; size.max(1)],
        bare: false,
        has_cases: false,
        placement: None,
        flat: None,
        key: None,
        label: None,
        properties: Some(Box::new(PropertySet { owners: owners.map(Vec::from), slots, known })),
        schema,
    }
}
