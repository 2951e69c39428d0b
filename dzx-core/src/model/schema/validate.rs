//! Finds every mistake in a game's schemas.

use dzx_schemas::definition::Resource;

use dzx_schemas::definition::{ClassDef, EnumDef, Origin, Storage, Target};

use super::{
    ChunkSchema, Field, GameSchema, Magic, Params, Performer, PropertySlot, Record, Shape,
    compile::{Compiler, Mistake, is_identifier},
};
use crate::{Kind, diagnostic::suggest};

/// Words that a value's name would be mistaken for.
const RESERVED: [&str; 9] = ["None", "null", "Some", "Bits", "Deg", "true", "false", "inf", "NaN"];

/// Lists may nest this deep.
const MAX_LIST_DEPTH: usize = 8;

/// The mistakes in the records, chunks, enums and roles, and in the `wanted` classes.
pub(super) fn find_mistakes(
    schema: &'static GameSchema,
    wanted: impl Fn(&str) -> bool,
) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for item in &schema.records {
        Record::compile(schema, &item.def(), &mut mistakes);
    }
    let mut check = |item: &str, check: &dyn Fn(&mut Compiler)| {
        check(&mut Compiler { schema, item, mistakes: &mut mistakes })
    };
    for record in schema.records() {
        check(record.name(), &|compiler| check_lists(record, compiler));
    }
    for chunk in schema.chunks() {
        check(&chunk.about.magic, &|compiler| check_chunk(chunk, compiler));
    }
    for item in &schema.enums {
        check(item.name, &|compiler| check_enum(&item.def(), compiler));
    }
    for role in &schema.roles {
        check(&role.name, &|compiler| check_target(&role.target, compiler));
    }
    for performer in schema.performers() {
        check(&performer.about.name, &|compiler| check_performer(performer, compiler));
    }
    for (place, name) in schema.class_names().enumerate().filter(|class| wanted(class.1)) {
        check(name, &|compiler| check_class(place, compiler));
    }
    mistakes
}

fn check_lists(record: &'static Record, compiler: &mut Compiler) {
    let mut level = vec![record];
    for _ in 0..=MAX_LIST_DEPTH {
        level = level.iter().flat_map(|record| record.lists()).map(|list| list.record()).collect();
        level.sort_by_key(|record| record.name());
        level.dedup();
    }
    if !level.is_empty() {
        compiler.mistake("", format!("lists nest more than {MAX_LIST_DEPTH} deep, or in a circle"));
    }
    for list in record.lists() {
        let pool = list.pool.and_then(|magic| compiler.schema.chunk(magic, None));
        let holds_items = pool.is_some_and(|(pool, _)| {
            pool.records().first() == Some(&list.record()) && pool.about.storage == Storage::Plain
        });
        if matches!(list.origin(), Origin::Pool(_))
            && !(holds_items && list.record().lists().is_empty())
        {
            let message = "a pool must be a plain chunk of the list's items, which own no lists";
            compiler.mistake(list.name(), message);
        }
        if list.record().flat().is_some() {
            compiler.mistake(list.name(), "only a chunk's own entries can have lists in pools");
        }
    }
}

fn check_chunk(chunk: &ChunkSchema, compiler: &mut Compiler) {
    let (schema, about) = (compiler.schema, &chunk.about);
    if about.magic.len() != 4 || about.layered.as_ref().is_some_and(|stem| stem.len() != 3) {
        compiler.mistake("", "a magic has four letters, and `layered` three");
    }
    if matches!(about.storage, Storage::Layers | Storage::Derived) {
        return;
    }
    for name in chunk.record_names() {
        if schema.record_index(name).is_none() {
            compiler.unknown(name, "record", name, schema.record_names());
        }
    }
    for (place, record) in chunk.records().iter().enumerate() {
        if !about.only_in.contains(&Kind::Events) && !has_pointers(record, MAX_LIST_DEPTH) {
            compiler
                .mistake(record.name(), "each list in a layout needs a `count` and an `offset`");
        }
        let is_text = matches!(record.fields(), [field] if field.shape() == Shape::Text)
            && record.lists().is_empty();
        if about.storage == Storage::Strings && !is_text {
            compiler.mistake("", "the record of `Strings` must be one `Text`");
        }
        if about.storage != Storage::Plain && record.flat().is_some() {
            compiler.mistake("", "only a plain chunk can have lists in pools");
        }
        if chunk.records()[..place].iter().any(|other| other.size() == record.size()) {
            compiler.mistake(record.name(), "a chunk's records must differ in size");
        }
    }
}

fn has_pointers(record: &Record, depth: usize) -> bool {
    let is_sound = |list: &super::List| {
        list.has_pointer()
            && (list.record().key().is_none() || has_pointers(list.record(), depth - 1))
    };
    depth == 0 || record.lists().iter().all(is_sound)
}

fn check_performer(performer: &Performer, compiler: &mut Compiler) {
    let about = &performer.about;
    for def in about.actions.iter().flat_map(|it| &it.properties).chain(&about.properties) {
        if !is_identifier(&def.name) || def.name.len() >= PropertySlot::NAME_SIZE {
            let help = "use up to 31 letters, digits and `_`, a letter first".to_owned();
            compiler.mistake_with_help(
                &def.name,
                format!("`{}` cannot name a property", def.name),
                Some(help),
            );
        }
        compiler.property(&PropertySlot::one(def), Some(def), 0);
    }
    for action in &about.actions {
        let known = performer.properties(&action.name).map(|it| &it.name);
        for name in action.uses.iter().chain(&action.requires) {
            if !known.clone().any(|it| it == name) {
                compiler.unknown(name, "property", name, known.clone());
            }
        }
    }
}

fn check_enum(def: &EnumDef, compiler: &mut Compiler) {
    let mut seen = std::collections::HashSet::new();
    for (_, name, _) in &def.values {
        if !is_identifier(name) || RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name)) {
            let help = format!(
                "use letters, digits and `_`, a letter first, and none of {}",
                RESERVED.join(", ")
            );
            compiler.mistake_with_help(name, format!("`{name}` cannot name a value"), Some(help));
        } else if !seen.insert(name.to_lowercase()) {
            compiler.mistake(name, format!("`{name}` names two values"));
        }
    }
}

fn check_target(target: &Target, compiler: &mut Compiler) {
    for magic in target.chunks() {
        if !compiler.schema.magics().any(|known| Some(known) == Magic::new(magic)) {
            compiler.mistake(magic, format!("there is no chunk `{magic}`"));
        }
    }
}

fn check_class(place: usize, compiler: &mut Compiler) {
    let schema = compiler.schema;
    let class: &ClassDef = schema.class_at(place);
    let records: Vec<_> = schema.records().filter(|record| record.places_actors()).collect();
    let compiled: Vec<_> = records
        .iter()
        .map(|record| Params::compile(schema, record, place, compiler.mistakes))
        .collect();
    let fields = || compiled.iter().flat_map(|params| &params.fields);
    for actor in &class.actors {
        for (name, number) in &actor.defaults {
            if !fields().any(|field| field.name() == name && field.bits.place(*number).is_some()) {
                let message =
                    format!("`{}` has no parameter `{name}` that can be {number}", class.name);
                compiler.mistake(&actor.name, message);
            }
        }
    }
    check_needs(class, &records, compiler);
    for def in &class.params {
        if !fields().any(|field| field.name() == def.name) {
            let word = def.word.as_deref().unwrap_or("params");
            let words = records.iter().flat_map(|record| record.fields()).flat_map(Field::scalars);
            let help =
                suggest::hint(word, words.filter(|word| word.is_whole_number()).map(Field::name));
            compiler.mistake_with_help(&def.name, format!("actors have no word `{word}`"), help);
        }
        for name in def.refers.iter().flat_map(|reference| &reference.actors) {
            if !class.actors.iter().any(|actor| actor.name == *name) {
                compiler.mistake(&def.name, format!("`{name}` is no actor of `{}`", class.name));
            }
        }
    }
    for actor in &class.actors {
        if actor.id.is_none() && !(1..=8).contains(&actor.name.len()) {
            compiler.mistake(&actor.name, "an actor's name has 1 to 8 letters");
        }
    }
}

/// A misspelt name in a need, a fault or a warp would make it one that never applies.
fn check_needs(class: &ClassDef, records: &[&Record], compiler: &mut Compiler) {
    let schema = compiler.schema;
    let needs = class.needs.iter().map(|it| (&it.when, &it.actors));
    let faults = class.faults.iter().map(|it| (&it.when, &it.actors));
    let warp = class.warp.iter().map(|it| (&it.when, &it.actors));
    for (when, actors) in needs.chain(faults).chain(warp) {
        let own = records.iter().flat_map(|record| record.fields()).flat_map(Field::scalars);
        let fields = class.params.iter().map(|it| &*it.name).chain(own.map(Field::name));
        for name in when.iter().map(|test| &test.field) {
            if !fields.clone().any(|known| known == name.trim_start_matches("params.")) {
                let help = suggest::hint(name, fields.clone());
                let message = format!("`{}` has no field `{name}`", class.name);
                compiler.mistake_with_help(name, message, help);
            }
        }
        for name in actors.iter().filter(|&name| class.actors.iter().all(|it| it.name != *name)) {
            compiler.mistake(name, format!("`{name}` is no actor of `{}`", class.name));
        }
    }
    for need in &class.needs {
        let unknown = match &need.what {
            Resource::Actor(any) => {
                any.iter().find(|it| schema.class(it).is_none() && schema.actor(it).is_none())
            }
            Resource::Entry(role, _) => Some(role).filter(|role| schema.role(role).is_none()),
            _ => None,
        };
        if let Some(name) = unknown {
            let message = format!("`{}` needs `{name}`, which does not exist", class.name);
            compiler.mistake(name, message);
        }
    }
}
