//! Lays a modder's own schema files over the built-in ones.
//!
//! They can add and annotate, but not change what a built-in name means: text that was dumped
//! without them must pack to the same bytes with them.

use std::cmp::Ordering;

use dzx_schemas::{
    definition::{ClassDef, FieldDef, Schema, Show},
    packed::actor_key,
};

use super::{
    ChunkSchema, GameSchema, Magic,
    compile::{MAX_FIELDS, Mistake},
    lazy::Lazy,
};

/// Adds the items of `file` to `schema`. One that is refused is left out.
pub(super) fn overlay(schema: &mut GameSchema, file: &Schema) -> Vec<Mistake> {
    let mut overlay = Overlay { schema, mistakes: Vec::new() };
    overlay.add(file);
    overlay.mistakes
}

struct Overlay<'a> {
    schema: &'a mut GameSchema,
    mistakes: Vec<Mistake>,
}

impl Overlay<'_> {
    fn refuse(&mut self, path: &[&str], message: String, help: &str) {
        let path = path.iter().map(|&name| name.into()).collect();
        self.mistakes.push(Mistake { path, message, help: Some(help.into()) });
    }

    fn taken(&mut self, path: &[&str], message: String) {
        self.refuse(
            path,
            message,
            "stored text relies on what a name means, so give yours a new name",
        );
    }

    fn redefined(&mut self, sort: &str, name: &str) {
        self.taken(&[name], format!("there is already a {sort} `{name}`"));
    }

    fn add(&mut self, file: &Schema) {
        for role in &file.roles {
            match self.schema.role(&role.name) {
                Some(_) => self.redefined("role", &role.name),
                None => self.schema.roles.push(role.clone()),
            }
        }
        for record in &file.records {
            match self.schema.record_index(&record.name) {
                Some(_) => self.redefined("record", &record.name),
                None => self.schema.records.push(Lazy::own(&record.name, record.clone())),
            }
        }
        for chunk in &file.chunks {
            let chunk = ChunkSchema::new(chunk.clone());
            let is_known = |magic: &Magic| self.schema.magics().any(|known| known == *magic);
            let known = chunk.magics(self.schema.about().layers).find(is_known);
            match known {
                Some(magic) => {
                    self.taken(&[&chunk.about.magic], format!("there is already a chunk `{magic}`"))
                }
                None => self.schema.chunks.push(chunk),
            }
            self.schema.index_magics();
        }
        for own in &file.enums {
            let mut def = own.clone();
            if let Some(place) = self.schema.enums.iter().position(|item| item.name == own.name) {
                let mut known = self.schema.enums.remove(place).def().values;
                // Across formats a name may be on both sides, and the older meaning wins.
                let lacks = |values: &[(i64, String, String)], name: &str| {
                    values.iter().all(|value| !value.1.eq_ignore_ascii_case(name))
                };
                match file.format.cmp(&self.schema.format()) {
                    Ordering::Less => known.retain(|value| lacks(&def.values, &value.1)),
                    Ordering::Greater => def.values.retain(|value| lacks(&known, &value.1)),
                    Ordering::Equal => {}
                }
                def.values.extend(known);
            }
            self.schema.enums.push(Lazy::own(&own.name, def));
        }
        file.classes.iter().for_each(|class| self.add_class(class));
        for own in &file.performers {
            for name in self.schema.performers.add(own) {
                self.taken(
                    &[&own.name, &name],
                    format!("`{}` already has a property `{name}`", own.name),
                );
            }
        }
        if !file.stages.is_empty() {
            let mut stages = self.schema.stages.def();
            stages.retain(|stage| file.stages.iter().all(|own| own.name != stage.name));
            stages.extend(file.stages.iter().cloned());
            self.schema.stages = Lazy::own("", stages);
        }
    }

    fn add_class(&mut self, own: &ClassDef) {
        let place = self.schema.class_index(&own.name);
        let mut class = match place {
            Some(place) => self.schema.classes[place].def(),
            None => ClassDef { actors: Vec::new(), params: Vec::new(), ..own.clone() },
        };
        for param in own.params.iter().rev() {
            self.add_param(&mut class, param, place.is_some());
        }
        if !own.title.is_empty() {
            class.title.clone_from(&own.title);
        }
        if place.is_some() {
            class.needs.extend_from_slice(&own.needs);
            class.faults.extend_from_slice(&own.faults);
            class.warp = own.warp.clone().or(class.warp);
        }
        let place = place.unwrap_or(self.schema.classes.len());
        for actor in &own.actors {
            let key = actor_key(actor.name.as_bytes(), actor.id);
            match self.schema.actors.get(&key).map(|known| known.0 as usize) {
                Some(known) if known == place => {}
                Some(known) => {
                    let other = self.schema.classes[known].name;
                    let message = format!("`{}` is already an actor of `{other}`", actor.name);
                    self.taken(&[&own.name, &actor.name], message);
                }
                None => {
                    self.schema.actors.insert(key, (place as u32, class.actors.len() as u32));
                    class.actors.push(actor.clone());
                }
            }
        }
        let item = Lazy::own(&own.name, class);
        match self.schema.classes.get_mut(place) {
            Some(slot) => *slot = item,
            None => self.schema.classes.push(item),
        }
    }

    fn add_param(&mut self, class: &mut ClassDef, own: &FieldDef, extends: bool) {
        let is_full = class.params.len() > MAX_FIELDS;
        match class.params.iter_mut().find(|known| known.name == own.name) {
            Some(known) if extends && agrees(own, known) => {
                known.refers.extend(own.refers.iter().cloned());
                known.values = known.values.take().or_else(|| own.values.clone());
                if !own.doc.is_empty() {
                    known.doc.clone_from(&own.doc);
                }
            }
            Some(_) => self.taken(
                &[&class.name, &own.name],
                format!("`{}` already has a field `{}`", class.name, own.name),
            ),
            None if extends && own.default.is_some() => self.refuse(
                &[&class.name, &own.name],
                "a field of yours in a built-in class cannot have a `default`".into(),
                "text that leaves it out keeps the bits that it had without your schema",
            ),
            // Compiling the class reports this.
            None if is_full => {}
            // Text from before the field was added holds its bits in the base, in any format.
            None => class
                .params
                .insert(0, FieldDef { since: extends.then_some(u32::MAX), ..own.clone() }),
        }
    }
}

pub(super) fn has_same_bits(a: &FieldDef, b: &FieldDef) -> bool {
    let bits =
        |def: &FieldDef| (def.word.clone().unwrap_or("params".into()), def.mask, def.high_mask);
    bits(a) == bits(b)
}

/// Whether a parameter that is declared again says nothing else about its bits and values.
pub(super) fn agrees(own: &FieldDef, known: &FieldDef) -> bool {
    has_same_bits(own, known)
        && own.none.is_none_or(|none| known.none == Some(none))
        && own.default.is_none_or(|default| known.default.or(known.none).unwrap_or(0) == default)
        && (own.show == Show::default() || own.show == known.show)
        && (own.when.is_empty() || own.when == known.when)
}
