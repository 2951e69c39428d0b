//! Records for the properties of actions.
//!
//! Each action has properties of its own choosing, in its own order. A record is made for every set
//! that is met, so that properties are fields like any other.

use std::sync::{PoisonError, RwLock};

use dzx_schemas::definition::PropertyType;

use super::Record;
use crate::model::schema::{GameSchema, PropertySlot, compile::Compiler};

/// The records that have been made, by their performer, action and slots.
#[derive(Default)]
pub(in crate::model::schema) struct PropertyRecords(
    RwLock<foldhash::HashMap<Vec<u8>, &'static Record>>,
);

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
        let (slots, mut key) = (slots.into_iter(), Vec::with_capacity(256));
        for name in owners {
            key.push(name.len() as u8);
            key.extend_from_slice(name);
        }
        for (name, stored, count) in slots.clone() {
            key.extend_from_slice(name.as_bytes());
            key.extend([0, stored as u8]);
            key.extend((count as u32).to_be_bytes());
        }
        let records = &schema.property_records.0;
        if let Some(&known) = records.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known;
        }
        let slots =
            slots.map(|(name, stored, count)| PropertySlot { name: name.into(), stored, count });
        let record = compile(schema, owners, slots.collect());
        let mut records = records.write().unwrap_or_else(PoisonError::into_inner);
        records.entry(key).or_insert_with(|| Box::leak(Box::new(record)))
    }

    /// The record with every property that the schemas know for an action of an actor.
    pub fn of_known_properties(
        schema: &'static GameSchema,
        actor: &str,
        action: &str,
    ) -> &'static Self {
        let mut slots: Vec<PropertySlot> = Vec::new();
        for def in schema.performer(actor).into_iter().flat_map(|it| it.properties(action)) {
            if slots.iter().all(|slot| slot.name != def.name) {
                slots.push(PropertySlot::one(def));
            }
        }
        let slots = slots.iter().map(|slot| (&*slot.name, slot.stored, slot.count));
        Self::of_properties(schema, [actor.as_bytes(), action.as_bytes()], slots)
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
        properties: Some(Box::new(PropertySet { owners: owners.map(Vec::from), slots, known })),
        schema,
    }
}
