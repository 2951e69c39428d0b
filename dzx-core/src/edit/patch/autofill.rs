//! What goes with placing an actor, as `tables/adding.ron` has it: its room, an id, and what it
//! depends on in the lists of things to load.

use std::collections::{BTreeSet, HashMap, HashSet, hash_map};

use dzx_schemas::definition::Resource;
use serde::Deserialize;

use super::{
    Action,
    args::Args,
    assign::gives,
    draft::{Draft, Drafts, Handle},
    error::{Outcome, StepId},
    log::Log,
};
use crate::{
    Game, Kind, Value,
    analysis::{ocarina, references},
    model::{
        layout::{Entry, EntryBuf},
        schema::{Field, GameSchema, Magic},
    },
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AddingRules {
    /// The field whose value no two actors of a file should share.
    id_field: Option<String>,
    /// The chunk that names the actors of its layer, so that the game loads their code.
    name_list: Option<String>,
    /// The chunk that names the archives to load.
    archive_list: Option<String>,
    /// The chunk of a room that lists the objects to load.
    object_list: Option<String>,
    /// The objects that a room does not list, since the game or the scene loads them.
    resident_objects: Vec<u16>,
    /// Each actor's own object, from `tables/actors.ron`.
    #[serde(skip)]
    objects: HashMap<i64, u16>,
    /// Chunks that the game reads only inside a layer.
    only_in_layers: Vec<String>,
    /// The classes with a parameter that has to name the room in which they stand, and its name.
    own_room: Vec<(String, String)>,
}

impl AddingRules {
    fn load(schema: &GameSchema) -> Outcome<Self> {
        let mut rules: Self = schema.tables("adding")?.pop().unwrap_or_default();
        if rules.object_list.is_some() {
            let actors =
                schema.tables::<Vec<ocarina::tables::Actor>>("actors")?.into_iter().flatten();
            rules.objects = actors.map(|actor| (actor.id.into(), actor.object)).collect();
        }
        Ok(rules)
    }

    fn dependencies(&self, actor: Entry, name: &'static Field) -> Vec<Dependency> {
        let own = actor.number(name).and_then(|id| self.objects.get(&id));
        let (mut objects, mut archives) = (Vec::from_iter(own.copied()), Vec::new());
        for need in actor.needs() {
            match &need.what {
                Resource::Archives(names) => archives.extend_from_slice(names),
                Resource::Objects(ids) => objects.extend_from_slice(ids),
                _ => {}
            }
        }
        objects.retain(|id| !self.resident_objects.contains(id));
        let name = self.name_list.as_ref().map(|_| actor.value(name));
        let code = name.as_ref().and_then(Value::as_str).filter(|it| !it.is_empty());
        let code = code.map(|name| Dependency::Code(name.to_owned()));
        let archives = archives.into_iter().map(Dependency::Archive);
        objects.into_iter().map(Dependency::Object).chain(archives).chain(code).collect()
    }
}

/// The classes with a parameter that has to name the room in which they stand, and its name.
pub(crate) fn own_room_params(schema: &GameSchema) -> Vec<(String, String)> {
    let rules = schema.tables::<AddingRules>("adding").unwrap_or_default().pop();
    rules.unwrap_or_default().own_room
}

/// Something that the game loads for an actor only if a list names it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Dependency {
    Code(String),
    Archive(String),
    Object(u16),
}

#[derive(Default)]
pub(super) struct Autofill {
    /// By game and format.
    rules: HashMap<(Game, u32), AddingRules>,
    /// What the actors that this patch has placed depend on, by file and layer.
    wanted: BTreeSet<(usize, Option<u8>, Dependency)>,
}

impl Autofill {
    fn rules(&mut self, file: &Draft) -> Outcome<&AddingRules> {
        Ok(match self.rules.entry((file.layout.game(), file.layout.schema().format())) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => new.insert(AddingRules::load(file.layout.schema())?),
        })
    }

    pub fn reset(&mut self) {
        self.wanted.clear();
    }

    pub fn needs_layer(&mut self, file: &Draft, magic: Magic) -> Outcome<bool> {
        Ok(self.rules(file)?.only_in_layers.iter().any(|known| magic == **known))
    }

    /// Sets the parameter that names an actor's own room, unless the step does.
    pub fn set_room(
        &mut self,
        files: &mut Drafts,
        log: &mut Log,
        args: &Args,
        at: &Handle,
    ) -> Outcome {
        let rules = self.rules(&files[at.file])?;
        if let Some(room) = files[at.file].room.filter(|_| !args.exact).map(i64::from)
            && let Some((_, entry)) = files.lookup(at)
            && let Some(class) = entry.class()
            && let Some((_, name)) = rules.own_room.iter().find(|it| it.0 == class.name)
            && let Some(field) = entry.find(name).filter(|it| it.bits.place(room).is_some())
            && entry.number(field) != Some(room)
            && !gives(args.values(), entry, field)
        {
            files.edit(at, |entry| field.bits.set(entry.bytes, room));
            let message = format!("set `{}` to {room} for {}", field.name(), files.describe(at));
            log.chose(files, at, (field.name(), room.into()), message);
        }
        Ok(())
    }

    /// Gives an actor an id, unless the step has one, and notes it for [`Self::list_dependencies`].
    pub fn register(
        &mut self,
        files: &mut Drafts,
        log: &mut Log,
        args: &Args,
        at: &Handle,
    ) -> Outcome {
        let Some((chunk, entry)) = files.lookup(at).filter(|_| !args.exact) else { return Ok(()) };
        let Some(name) = entry.record().actor_field() else { return Ok(()) };
        let rules = self.rules(&files[at.file])?;
        let is_left_out = |name: &&str| args.values().is_none_or(|it| it.member(name).is_none());
        let id_field = rules.id_field.as_deref().filter(is_left_out);
        let id_field = id_field.and_then(|name| entry.record().field(name));
        let dependencies = rules.dependencies(entry, name).into_iter();
        self.wanted.extend(dependencies.map(|it| (at.file, chunk.layer(), it)));
        if let Some(field) = id_field
            && let Some(id) = new_id(files, args, at, field)?
        {
            files.edit(at, |entry| field.bits.set(entry.bytes, id));
            let message = format!("chose {} {id} for {}", field.name(), files.describe(at));
            log.chose(files, at, (field.name(), id.into()), message);
        }
        Ok(())
    }

    /// Adds what the new actors depend on to the lists of their layers. This comes last, so that a
    /// step may also do it.
    pub fn list_dependencies(
        &mut self,
        files: &mut Drafts,
        log: &mut Log,
        step: &StepId,
    ) -> Outcome {
        for (id, layer, dependency) in std::mem::take(&mut self.wanted) {
            let (rules, layout) = (self.rules(&files[id])?, &files[id].layout);
            let about = layout.schema().about();
            // An archive of a layer that always loads serves all. A name goes in its actor's own
            // layer, as in retail files.
            let always = [None, about.lasting_layer];
            let (magic, value, what, others): (_, Value, _, &[_]) = match dependency {
                Dependency::Code(name) => (&rules.name_list, name.into(), "code", &[]),
                Dependency::Archive(name) => (&rules.archive_list, name.into(), "archive", &always),
                Dependency::Object(_) if layout.kind() == Some(Kind::Stage) => continue,
                Dependency::Object(id) => (&rules.object_list, i64::from(id).into(), "object", &[]),
            };
            let Some(magic) = magic else { continue };
            let mut lists: Vec<_> =
                others.iter().filter_map(|&layer| layout.position(magic, layer)).collect();
            let running =
                about.layers_replace.then(|| references::target_chunk(layout, magic, layer));
            let at = running.flatten().map_or_else(|| files[id].chunk_or_add(magic, layer), Ok);
            let at = at.map_err(|error| step.error(error))?;
            lists.push(at);

            let file = &mut files[id];
            let record = file.layout.chunks[at].table_mut().map_err(|it| step.error(it))?.record();
            let (mut entry, Some(field)) = (EntryBuf::new(record), record.fields().first()) else {
                continue;
            };
            entry.as_mut().set_field(field, &value).map_err(|error| step.error(error))?;
            let has_it = |&list: &usize| {
                let mut rows = file.layout.chunks[list].entries().enumerate();
                rows.any(|(index, it)| it == entry.as_entry() && file.edits[list].is_live(index))
            };
            if !lists.iter().any(has_it) {
                let value = entry.as_entry().value(field).into_owned();
                let (name, list, path) =
                    (field.spell(&value), file.layout.chunks[at].name(), file.name());
                let message =
                    format!("listed {name} in {list} of {path}, so that its {what} loads");
                let row = files.append((id, at), entry.as_entry()).map_err(|it| step.error(it))?;
                log.chose(files, &row, (field.name(), value), message);
            } else if file.edits[at].original_len.is_none() && file.edits[at].serials.is_empty() {
                file.remove_chunk(at).map_err(|error| step.error(error))?;
            }
        }
        Ok(())
    }
}

/// An id that no other actor of the file has, if the actor at `at` needs one.
fn new_id(files: &Drafts, args: &Args, at: &Handle, field: &Field) -> Outcome<Option<i64>> {
    let id_of = |entry: Entry| {
        entry.record().actor_field()?;
        entry.number(entry.record().field(field.name())?).filter(|&id| field.none() != Some(id))
    };
    let (file, action) = (&files[at.file], args.step.action);
    let Some((layer, own)) = files.lookup(at).map(|it| (it.0.layer(), id_of(it.1))) else {
        return Ok(None);
    };
    if !(action == Action::Add || matches!(action, Action::Copy | Action::Move) && own.is_some()) {
        return Ok(None);
    }
    let (lasting, mut taken) = (file.layout.schema().about().lasting_layer, HashSet::new());
    for (chunk, edits) in file.layout.chunks().iter().zip(&file.edits) {
        // A moved actor may keep an id that only the other layers have.
        let layers = [layer, chunk.layer()];
        let are_apart =
            layers[0] != layers[1] && layers.iter().all(|it| it.is_some() && *it != lasting);
        let others = chunk.entries().enumerate().filter(|&(index, _)| {
            (edits.id, index) != (at.chunk_id, at.index)
                && (action != Action::Move || edits.is_live(index) && !are_apart)
        });
        taken.extend(others.filter_map(|(_, other)| id_of(other)));
    }
    if action == Action::Move && own.is_some_and(|own| !taken.contains(&own)) {
        return Ok(None);
    }
    let (range, after_last) = (field.bits.range(), taken.iter().max().map_or(0, |last| last + 1));
    let is_free = |id: &i64| !taken.contains(id) && field.none() != Some(*id);
    let all_taken = || args.error(format!("every `{}` of {} is taken", field.name(), file.name()));
    Ok(Some((after_last..=*range.end()).chain(range).find(is_free).ok_or_else(all_taken)?))
}
