//! Adapts a modder's schema file of an old format to the built-in schemas of a later one.
//!
//! Where the file took a name that has since been built in, the file's meaning wins. A built-in
//! class or parameter then stays available as `builtin_NAME`.

use dzx_schemas::{
    definition::{ClassDef, ConditionDef, FieldDef, Schema},
    packed::actor_key,
};

use itertools::Itertools;

use super::{
    ChunkSchema, GameSchema,
    lazy::Lazy,
    overlay::{agrees, has_same_bits},
};

/// Changes `file`, which was written for `old`, and `new`, so that the one can be laid over the other.
pub(super) fn migrate(file: &mut Schema, old: &GameSchema, new: &mut GameSchema) {
    new.roles.retain(|role| file.roles.iter().all(|own| own.name != role.name));
    let taken: Vec<_> = file.chunks.iter().cloned().map(ChunkSchema::new).collect();
    let layers = new.about().layers;
    new.chunks.retain(|chunk| {
        let mut own = taken.iter().flat_map(|own| own.magics(layers));
        !own.any(|magic| chunk.magics(layers).any(|known| known == magic))
    });
    new.index_magics();

    // Text never names a record or an enum, so the modder's can take another name.
    let records = file.records.iter_mut();
    let lists = records
        .flat_map(|it| it.lists.iter_mut().map(|list| &mut list.record).chain([&mut it.name]));
    let chunks =
        file.chunks.iter_mut().flat_map(|it| it.other_records.iter_mut().chain([&mut it.record]));
    lists.chain(chunks).for_each(|name| adapt(name, &old.records, &mut new.records));
    file.enums.iter_mut().for_each(|own| adapt(&mut own.name, &old.enums, &mut new.enums));
    let fields = file.records.iter_mut().map(|record| &mut record.fields);
    for fields in fields.chain(file.classes.iter_mut().map(|class| &mut class.params)) {
        adapt_fields(fields, old, new);
    }

    for own in std::mem::take(&mut file.classes) {
        for actor in own.actors.iter().filter(|actor| old.actor(&actor.name).is_none()) {
            new.actors.remove(&actor_key(actor.name.as_bytes(), actor.id));
        }
        match old.class(&own.name) {
            Some(was) => {
                for (nth, place) in successors(was, new).into_iter().enumerate() {
                    let mut extension = extension(&own, was, place, new);
                    extension.actors.retain(|actor| nth == 0 && old.actor(&actor.name).is_none());
                    file.classes.push(extension);
                }
            }
            None => {
                if let Some(place) = new.class_index(&own.name) {
                    let name = format!("builtin_{}", own.name);
                    new.classes[place] =
                        Lazy::own(&name.clone(), ClassDef { name, ..new.classes[place].def() });
                }
                file.classes.push(own);
            }
        }
    }
}

/// Keeps the meaning of the name of a record or an enum: renames the modder's if the name is now
/// built in, and brings back a built-in one that is gone.
fn adapt<Def: serde::de::DeserializeOwned + Clone, T>(
    name: &mut String,
    old: &[Lazy<Def, T>],
    new: &mut Vec<Lazy<Def, T>>,
) {
    match (old.iter().find(|it| it.name == name), new.iter().any(|it| it.name == name)) {
        (None, true) => name.insert_str(0, "own_"),
        (Some(gone), false) => new.push(Lazy::own(name, gone.def())),
        _ => {}
    }
}

fn adapt_fields(fields: &mut [FieldDef], old: &GameSchema, new: &mut GameSchema) {
    for field in fields {
        field.values.iter_mut().for_each(|name| adapt(name, &old.enums, &mut new.enums));
        for role in field.refers.iter().filter_map(|reference| old.role(&reference.role)) {
            if new.role(&role.name).is_none() {
                new.roles.push(role.clone());
            }
        }
        adapt_fields(&mut field.bits, old, new);
        field.cases.iter_mut().for_each(|case| adapt_fields(&mut case.fields, old, new));
    }
}

/// The positions of the classes that now stand for `was`, which may have been renamed or split.
fn successors(was: &ClassDef, new: &GameSchema) -> Vec<usize> {
    let keys = was.actors.iter().map(|actor| actor_key(actor.name.as_bytes(), actor.id));
    let by_actor = keys.filter_map(|key| Some(new.actor_index(key)?.0));
    new.class_index(&was.name).into_iter().chain(by_actor).unique().collect()
}

/// What `own` added to the class `was`, as an addition to the class at `place`.
fn extension(own: &ClassDef, was: &ClassDef, place: usize, new: &mut GameSchema) -> ClassDef {
    let mut class = new.classes[place].def();
    let mut own = ClassDef { name: class.name.clone(), ..own.clone() };
    let is_added = |param: &FieldDef| was.params.iter().all(|it| it.name != param.name);
    for param in own.params.iter().filter(|param| is_added(param)) {
        let differs = |known: &FieldDef| {
            !agrees(param, known) || param.values.is_some() && param.values != known.values
        };
        if class.params.iter().any(|known| known.name == param.name && differs(known)) {
            let renamed = format!("builtin_{}", param.name);
            for name in param_names(&mut class).into_iter().filter(|name| **name == param.name) {
                name.clone_from(&renamed);
            }
        }
    }

    // A built-in parameter that the file annotates or tests is found again by its bits.
    let successor = |name: &str| {
        let old = was.params.iter().find(|it| it.name == name)?;
        let same = class.params.iter().filter(|it| has_same_bits(it, old));
        same.min_by_key(|it| it.name != name)
    };
    own.params.retain(|param| is_added(param) || successor(&param.name).is_some());
    for param in &mut own.params {
        if let Some(now) = successor(&param.name) {
            (param.none, param.default, param.show) = (now.none, now.default, now.show);
            param.when.clear();
        }
    }
    for name in param_names(&mut own) {
        successor(name).inspect(|now| name.clone_from(&now.name));
    }
    new.classes[place] = Lazy::own(&own.name, class);
    own
}

/// Every string in a class that names one of its parameters.
fn param_names(class: &mut ClassDef) -> Vec<&mut String> {
    let (mut names, mut tests) = (Vec::new(), Vec::<&mut ConditionDef>::new());
    for param in &mut class.params {
        names.push(&mut param.name);
        tests.extend(&mut param.when);
        for reference in &mut param.refers {
            names.extend(reference.run_field.iter_mut().chain(&mut reference.room_field));
            tests.extend(&mut reference.when);
        }
    }
    names.extend(class.actors.iter_mut().flat_map(|it| &mut it.defaults).map(|it| &mut it.0));
    tests.extend(class.needs.iter_mut().flat_map(|need| &mut need.when));
    tests.extend(class.faults.iter_mut().flat_map(|fault| &mut fault.when));
    tests.extend(class.warp.iter_mut().flat_map(|warp| &mut warp.when));
    names.extend(tests.into_iter().map(|test| &mut test.field));
    names
}
