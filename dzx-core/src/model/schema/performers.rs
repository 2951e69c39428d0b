//! The vocabulary of events: who can take part, what they can do, and with which properties.

use std::sync::OnceLock;

use dzx_schemas::{
    definition::{ActionDef, PerformerDef, PropertyDef, PropertyType},
    packed::Encoded,
};
use foldhash::HashMap;

use super::lazy::Lazy;

/// Someone who can take part in an event.
#[derive(Debug)]
pub struct Performer {
    /// All that the schemas say about it.
    pub about: PerformerDef,
}

impl Performer {
    /// The action that the game takes this name for.
    pub fn action(&self, name: &str) -> Option<&ActionDef> {
        let read = self.about.prefix.map_or(usize::MAX, usize::from);
        let name = &name.as_bytes()[..name.len().min(read)];
        self.about.actions.iter().find(|it| it.name.as_bytes()[..it.name.len().min(read)] == *name)
    }

    /// Every property that this action can have. Of two with one name, the first counts.
    pub fn properties(&self, action: &str) -> impl Iterator<Item = &PropertyDef> + Clone + use<'_> {
        let own = self.action(action).map_or(&[][..], |action| &action.properties);
        own.iter().chain(&self.about.properties)
    }

    /// The properties that this action is known to come with.
    pub fn usual_properties<'a>(
        &'a self,
        action: &'a ActionDef,
    ) -> impl Iterator<Item = &'a PropertyDef> {
        let shared = self.about.properties.iter().filter(|it| action.uses.contains(&it.name));
        action.properties.iter().chain(shared)
    }
}

/// The performers of one game, each decoded when it is first met.
pub(super) struct Performers {
    items: Vec<Lazy<PerformerDef, Performer>>,
    /// By name or alias.
    indexes: OnceLock<HashMap<String, usize>>,
    /// Each other name of a performer, and its index.
    aliases: Vec<(String, usize)>,
}

impl Performers {
    pub fn builtin(
        items: Vec<(&'static str, Encoded<'static, PerformerDef>)>,
        aliases: Vec<(&str, u32)>,
    ) -> Self {
        let aliases = aliases.into_iter().map(|(name, index)| (name.to_owned(), index as usize));
        let items = items.into_iter().map(Lazy::builtin).collect();
        Self { items, indexes: OnceLock::new(), aliases: aliases.collect() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Performer> {
        (0..self.items.len()).map(|index| self.at(index))
    }

    pub fn named(&self, name: &str) -> Option<&Performer> {
        // `Name:3` is one instance of `Name`.
        Some(self.at(self.index(name.split(':').next()?)?))
    }

    /// Lays a modder's performer over the known one of its name. Gives the properties that it leaves
    /// out because they would change how stored text packs.
    pub fn add(&mut self, own: &PerformerDef) -> Vec<String> {
        let known = self.index(&own.name);
        let index = known.unwrap_or(self.items.len());
        self.indexes.take();
        self.aliases.extend(own.aliases.iter().map(|alias| (alias.clone(), index)));
        if known.is_none() {
            self.items.push(Lazy::own(&own.name, own.clone()));
            return Vec::new();
        }
        let (known, mut refused) = (Performer { about: self.items[index].def() }, Vec::new());
        let mut merged = known.about.clone();
        let mut extend = |all: &mut Vec<PropertyDef>, own: &[PropertyDef], action: &str| {
            for property in own {
                let before = known.properties(action).find(|it| it.name == property.name);
                if before.is_some_and(|it| !agrees(property, it)) {
                    refused.push(property.name.clone());
                } else {
                    all.retain(|it| it.name != property.name);
                    all.push(before.map_or_else(|| property.clone(), |it| annotated(it, property)));
                }
            }
        };
        extend(&mut merged.properties, &own.properties, "");
        for action in &own.actions {
            let name = known.action(&action.name).map_or(&action.name, |it| &it.name);
            let place = merged.actions.iter().position(|it| it.name == *name);
            let place = place.unwrap_or_else(|| {
                merged.actions.push(ActionDef { name: name.clone(), ..ActionDef::default() });
                merged.actions.len() - 1
            });
            let both = &mut merged.actions[place];
            extend(&mut both.properties, &action.properties, name);
            both.uses.extend_from_slice(&action.uses);
            both.requires.extend_from_slice(&action.requires);
            both.leaves |= action.leaves;
            if !action.doc.is_empty() {
                both.doc.clone_from(&action.doc);
            }
        }
        if !own.doc.is_empty() {
            merged.doc.clone_from(&own.doc);
        }
        self.items[index] = Lazy::own(self.items[index].name, merged);
        refused
    }

    fn at(&self, index: usize) -> &Performer {
        self.items[index].get(|about| Performer { about })
    }

    fn index(&self, name: &str) -> Option<usize> {
        let indexes = self.indexes.get_or_init(|| {
            let names = self.items.iter().map(|item| item.name.to_owned()).zip(0..self.items.len());
            // Of two with one name, the first counts.
            names.chain(self.aliases.iter().cloned()).rev().collect()
        });
        indexes.get(name).copied()
    }
}

/// Whether a property that is declared again says nothing else about its type and values.
fn agrees(own: &PropertyDef, known: &PropertyDef) -> bool {
    own.stored == known.stored && (own.none.is_none() || own.none == known.none)
}

fn annotated(known: &PropertyDef, own: &PropertyDef) -> PropertyDef {
    let mut both = known.clone();
    both.refers.extend_from_slice(&own.refers);
    both.values = both.values.or_else(|| own.values.clone());
    if !own.doc.is_empty() {
        both.doc.clone_from(&own.doc);
    }
    both
}

/// The name, type and length of a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PropertySlot {
    /// As text spells it.
    pub name: String,
    pub stored: PropertyType,
    /// How many values it has; for text, the room for them.
    pub count: usize,
}

impl PropertySlot {
    /// The bytes that a file has for a name.
    pub const NAME_SIZE: usize = 32;
    /// Text gets room in steps of so many bytes, so that most texts share a record.
    pub const TEXT_STEP: usize = 64;

    /// Room for one value of a known property.
    pub fn one(def: &PropertyDef) -> Self {
        let count = if def.stored == PropertyType::Text { Self::TEXT_STEP } else { 1 };
        Self { name: def.name.clone(), stored: def.stored, count }
    }

    pub fn size(&self) -> usize {
        self.count * self.stored.size()
    }
}
