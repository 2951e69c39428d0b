//! What goes with placing an actor, as `tables/adding.ron` has it: an id, its room, and its name
//! in a list.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    rc::Rc,
};

use serde::Deserialize;

use super::{
    Action, Key, Step, Term, assign::gives, engine::Engine, error::Outcome, file::Target,
    free::Choice,
};
use crate::{
    Game, Value,
    model::{
        layout::{Entry, EntryBuf},
        schema::Magic,
    },
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    /// The field whose value no two actors of a file should share.
    id_field: Option<String>,
    /// The chunk that names the actors of its layer, so that the game loads their code.
    name_list: Option<String>,
    /// Chunks that the game reads only inside a layer.
    only_in_layers: Vec<String>,
    /// The classes with a parameter that has to name the room in which they stand, and its name.
    own_room: Vec<(String, String)>,
}

/// The actors that a patch has placed.
#[derive(Default)]
pub(super) struct Placed {
    rules: HashMap<Game, Rc<Rules>>,
    /// The file, the layer and the name of each.
    names: BTreeSet<(usize, Option<u8>, String)>,
}

impl Engine<'_, '_> {
    fn rules(&mut self, file: usize) -> Outcome<Rc<Rules>> {
        let schema = self.workspace.files[file].layout.schema();
        if let Some(rules) = self.placed.rules.get(&schema.game()) {
            return Ok(rules.clone());
        }
        let rules = Rc::new(schema.tables::<Rules>("adding")?.pop().unwrap_or_default());
        self.placed.rules.insert(schema.game(), rules.clone());
        Ok(rules)
    }

    pub(super) fn needs_layer(&mut self, file: usize, magic: Magic) -> Outcome<bool> {
        Ok(self.rules(file)?.only_in_layers.iter().any(|known| magic == **known))
    }

    /// Tells an actor the room that it has come to, unless one of `given` does.
    pub(super) fn give_room(&mut self, step: &Step, target: &Target, given: &[&Term]) -> Outcome {
        let (rules, exact) = (self.rules(target.file)?, self.switch(step, Key::Exact)?);
        let file = &self.workspace.files[target.file];
        let room = file.room.filter(|_| exact != Some(true)).map(i64::from);
        let Some(((_, entry), room)) = file.get(target).zip(room) else { return Ok(()) };
        let own =
            entry.class().and_then(|class| rules.own_room.iter().find(|it| it.0 == class.name));
        let field = own.and_then(|own| entry.find(&own.1)).filter(|field| {
            entry.number(field) != Some(room)
                && field.bits.place(room).is_some()
                && !gives(given, entry, field)
        });
        let Some(field) = field else { return Ok(()) };
        self.workspace.files[target.file].edit(target, |entry| field.bits.set(entry.bytes, room));
        let message = format!("set `{}` to {room} for {}", field.name(), self.describe(target));
        self.report(target, field.name(), Value::Int(room), message);
        Ok(())
    }

    /// A command has no labels, so it says by which index others can point at its new entry.
    pub(super) fn report_index(&mut self, target: &Target, index: usize) {
        let file = &self.workspace.files[target.file];
        let chunk = file
            .get(target)
            .map(|it| it.0)
            .filter(|_| self.patch.game.is_none() && target.within.is_empty());
        if let Some(chunk) = chunk.filter(|it| it.schema().is_some_and(|it| it.about.indexed)) {
            let message = format!("the new entry is {} {index} in {}", chunk.name(), file.name());
            self.report(target, "index", Value::Int(index as i64), message);
        }
    }

    /// Gives a new actor an id, unless `given` has one, and notes its name for the list.
    pub(super) fn equip(&mut self, step: &Step, target: &Target, given: Option<&Term>) -> Outcome {
        let (rules, exact) = (self.rules(target.file)?, self.switch(step, Key::Exact)?);
        let file = &self.workspace.files[target.file];
        let Some((chunk, entry)) = file.get(target).filter(|_| exact != Some(true)) else {
            return Ok(());
        };
        let Some(name) = entry.record().actor_field().map(|field| entry.value(field)) else {
            return Ok(());
        };
        if let Some(name) = name.as_str().filter(|it| rules.name_list.is_some() && !it.is_empty()) {
            self.placed.names.insert((target.file, chunk.layer(), name.to_owned()));
        }
        let id_field = rules.id_field.as_deref();
        let id_field = id_field.filter(|&name| given.is_none_or(|it| it.member(name).is_none()));
        let Some(field) = id_field.and_then(|name| entry.record().field(name)) else {
            return Ok(());
        };
        let own = entry.number(field).filter(|&id| field.none() != Some(id));
        if step.action == Action::Replace || step.action != Action::Add && own.is_none() {
            return Ok(());
        }

        let id = |other: Entry| {
            other.record().actor_field()?;
            other.number(other.record().field(field.name())?).filter(|&id| field.none() != Some(id))
        };
        let mut taken = HashSet::new();
        for (other, sheet) in file.layout.chunks().iter().zip(&file.sheets) {
            // A moved actor may keep an id that only the other layers have.
            let are_apart = chunk.layer().zip(other.layer()).is_some_and(|(a, b)| {
                a != b && ![Some(a), Some(b)].contains(&file.layout.schema().about().lasting_layer)
            });
            let entries = other.entries().enumerate().filter(|&(index, _)| {
                (sheet.id, index) != (target.sheet, target.index)
                    && (step.action != Action::Move || sheet.is_live(index) && !are_apart)
            });
            taken.extend(entries.filter_map(|(_, other)| id(other)));
        }
        if step.action == Action::Move && own.is_some_and(|own| !taken.contains(&own)) {
            return Ok(());
        }
        let after_last = taken.iter().max().map_or(0, |last| last + 1);
        let is_free = |id: &i64| !taken.contains(id) && field.none() != Some(*id);
        let range = field.bits.range();
        let chosen = (after_last..=*range.end()).chain(range).find(is_free).ok_or_else(|| {
            step.error(format!("every `{}` of {} is taken", field.name(), file.name()))
        })?;
        self.workspace.files[target.file].edit(target, |entry| field.bits.set(entry.bytes, chosen));
        let message = format!("chose {} {chosen} for {}", field.name(), self.describe(target));
        self.report(target, field.name(), Value::Int(chosen), message);
        Ok(())
    }

    /// Lists the name of each actor placed, in its own layer. This comes last, so that a step may
    /// also do it.
    pub(super) fn list_names(&mut self) -> Outcome {
        let blamed = self.patch.steps.first().map_or(0..0, |step| step.span.clone());
        let step = &Step { span: blamed, ..Step::new(Action::Add) };
        for (id, layer, name) in std::mem::take(&mut self.placed.names) {
            let Some(magic) = &self.rules(id)?.name_list else { continue };
            let file = &mut self.workspace.files[id];
            let at = file.chunk_or_add(magic, layer).map_err(|error| step.error(error))?;
            let table = file.layout.chunks[at].table_mut().map_err(|error| step.error(error))?;
            let (mut entry, fields) = (EntryBuf::new(table.record()), table.record().fields());
            let Some(field) = fields.first() else { continue };
            entry.as_mut().set_field(field, &name.as_str().into()).map_err(|it| step.error(it))?;
            let is_it =
                |(index, it): (_, Entry)| it == entry.as_entry() && file.sheets[at].is_live(index);
            if !table.entries().enumerate().any(is_it) {
                let (list, path) = (file.layout.chunks[at].name(), file.name());
                let message =
                    format!("listed {name:?} in {list} of {path}, so that its code loads");
                let target = self.push(step, (id, at), entry.as_entry())?;
                self.report(&target, field.name(), name.into(), message);
            }
        }
        Ok(())
    }

    pub(super) fn report(
        &mut self,
        target: &Target,
        field: &str,
        value: Value<'static>,
        message: String,
    ) {
        let file = &self.workspace.files[target.file];
        if let Some((chunk, _)) = file.get(target) {
            let (location, field) = (file.location().cloned(), field.to_owned());
            self.choices.push(Choice { location, chunk: chunk.magic(), field, value, message });
        }
    }
}
