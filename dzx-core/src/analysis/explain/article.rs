//! All that the schemas say about one thing, ready to print.

use serde::Serialize;

use crate::{
    Game,
    analysis::{check::Rule, ocarina},
    diagnostic::words::join,
    formats::text,
    model::{
        layout::{EntryBuf, Table},
        schema::{
            Actor, ChunkSchema, ClassDef, Enum, Field, GameSchema, Record, Role, Stage, Storage,
            Target,
        },
    },
};

/// All that the schemas say about one thing.
#[derive(Clone, Debug, Serialize)]
pub struct Article {
    /// Its game.
    pub game: Game,
    /// `chunk`, `actor`, `field`, `role`, `enum`, `value`, `stage` or `check`; of events,
    /// `performer`, `action` or `property`.
    pub topic: &'static str,
    /// Its name.
    pub name: String,
    /// A few English words, which may be empty.
    pub title: String,
    /// Sentences about it.
    pub notes: Vec<String>,
    /// Its fields, values or rooms.
    pub rows: Vec<Row>,
    /// An entry with every field at its default, ready to paste into layout text.
    pub entry: Option<String>,
}

/// One field, value or room of an article.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// Where a field is stored; the number of a value.
    pub place: String,
    /// The values that a field takes.
    pub takes: String,
    /// What it means.
    pub doc: String,
}

/// An example shows every field that there is to fill in.
const FULL: text::Options = text::Options { json: false, raw_params: false, full: true };

/// An enum of up to so many values is spelt out wherever it is used.
const FEW_VALUES: usize = 16;

impl Article {
    pub(super) fn new(schema: &GameSchema, topic: &'static str, name: &str, title: &str) -> Self {
        let (game, name, title) = (schema.game(), name.into(), title.into());
        Self { game, topic, name, title, notes: Vec::new(), rows: Vec::new(), entry: None }
    }

    pub(super) fn note(&mut self, sentence: impl Into<String>) {
        self.notes.extend(Some(sentence.into()).filter(|sentence| !sentence.is_empty()));
    }

    pub(super) fn chunk(schema: &'static GameSchema, chunk: &ChunkSchema) -> Self {
        let about = &chunk.about;
        let mut article = Self::new(schema, "chunk", &chunk.base().to_string(), &about.title);
        article.note(&about.doc);
        let kinds = join(about.read_in.iter().map(|kind| kind.to_string().to_lowercase()), " and ");
        article.note(if kinds.is_empty() {
            "The game never reads it.".into()
        } else {
            format!("Read from {kinds} files.")
        });
        let last_layer = schema.about().layers - 1;
        if let Some((first, last)) = chunk.magic_for(0).zip(chunk.magic_for(last_layer)) {
            article.note(format!("Its layers are {first} to {last}."));
        }
        if let Some(&record) = chunk.records().first() {
            let sizes =
                join(chunk.records().iter().map(|record| format!("{:#X}", record.size())), " or ");
            let indexed = if about.indexed { ", and others point at it by its index" } else { "" };
            if about.storage != Storage::Strings && record.key().is_none() {
                article.note(format!("An entry takes {sizes} bytes{indexed}."));
            }
            article.add_fields(record, "");
            article.entry = Some(example(Table::new(record)));
        }
        article
    }

    fn add_fields(&mut self, record: &'static Record, prefix: &str) {
        for field in record.fields() {
            let row = Row::field(format!("{prefix}{}", field.name()), field, None);
            // An event list is not stored as its entries are.
            self.rows.push(if record.key().is_some() {
                Row { place: String::new(), ..row }
            } else {
                row
            });
        }
        for list in record.lists() {
            let name = format!("{prefix}{}", list.name());
            let doc = format!("{}{}", list.doc(), only_while(list.conditions()));
            self.rows
                .push(Row { takes: "a list".into(), ..Row::plain(&name, String::new(), &doc) });
            if !list.holds_names() {
                self.add_fields(list.record(), &format!("{name}[]."));
            }
        }
    }

    pub(super) fn actor(
        schema: &'static GameSchema,
        class: &ClassDef,
        actor: Option<&Actor>,
    ) -> Self {
        let name = actor.map_or(&class.name, |actor| &actor.name);
        let mut article = Self::new(schema, "actor", name, &actor_title(class, actor));
        article.note(&class.doc);
        let names = join(class.actors.iter().map(|actor| &actor.name), ", ");
        article.note(format!("Class {}, placed as {names}.", class.name));
        let Some((record, actor)) = usual_record(schema, class, actor) else { return article };
        if !actor.placed_in.is_empty() {
            let chunks = join(actor.placed_in.iter().map(|magic| magic.trim()), " or ");
            article.note(format!("{} belongs in {chunks}.", actor.name));
        }
        if let Some(subtype) = actor.subtype {
            article.note(format!("The class tells {} by the subtype {subtype}.", actor.name));
        }
        article.notes.extend(super::needs::sentences(schema, class, actor));
        article.notes.extend(ocarina::explain::actor(schema, &actor.name).unwrap_or_default());
        let params = record.params_of(&class.name);
        if params.is_empty() {
            article.note("None of its parameters is known, so `params` is a plain number.");
        }
        let row = |field: &Field| Row::field(field.name().into(), field, Some(record));
        article.rows = params.iter().map(row).collect();
        let mut entry = EntryBuf::new(record);
        if entry.as_mut().set_actor(&actor.name).is_ok() {
            article.entry = Some(text::write_entry(entry.as_entry(), None, 0, &FULL));
        }
        article
    }

    /// The fields called `NAME`, or the one called `OWNER.NAME`.
    pub(super) fn fields(schema: &'static GameSchema, is: &dyn Fn(&str) -> bool) -> Option<Self> {
        let mut found: Vec<(Row, &Field)> = Vec::new();
        let mut consider = |owners: &[&str], fields: &'static [Field], record| {
            for field in fields {
                let mut names = owners.iter().map(|owner| format!("{owner}.{}", field.name()));
                if let Some(name) = names.find(|name| is(name) || is(field.name())) {
                    found.push((Row::field(name, field, record), field));
                }
            }
        };
        for chunk in schema.chunks() {
            if let Some(record) = chunk.records().first() {
                consider(&[&chunk.base().to_string()], record.fields(), None);
            }
        }
        for class in schema.classes().filter(|class| !class.params.is_empty()) {
            let owners: Vec<&str> =
                class.actors.iter().map(|actor| &*actor.name).chain([&*class.name]).collect();
            // Compiling a class is the costly part.
            let is_wanted = |field: &str| {
                is(field) || owners.iter().any(|owner| is(&[owner, ".", field].concat()))
            };
            if class.params.iter().any(|param| is_wanted(&param.name))
                && let Some((record, _)) = usual_record(schema, class, None)
            {
                consider(&owners, record.params_of(&class.name), Some(record));
            }
        }
        let mut article = Self::new(schema, "field", found.first()?.1.name(), "");
        if let [(_, only)] = found[..]
            && let Some(values) =
                only.values().filter(|values| values.values().count() > FEW_VALUES)
        {
            article.note(format!("`dzx explain {}` lists its values.", values.name()));
        }
        article.rows = found.into_iter().map(|found| found.0).collect();
        Some(article)
    }

    pub(super) fn role(schema: &GameSchema, role: &Role) -> Self {
        let mut article = Self::new(schema, "role", &role.name, "");
        article.note(&role.doc);
        article.note(match &role.target {
            Target::Index { chunks, .. } => {
                format!("It is an index into {}.", join(chunks, " or "))
            }
            Target::Id { chunks, field, .. } => {
                format!("It is the `{field}` of an entry of {}.", join(chunks, " or "))
            }
            Target::Flag | Target::Outside => String::new(),
        });
        let name = &role.name;
        article.note(format!("In a query, `{name}` stands for any field that refers to one."));
        article
    }

    pub(super) fn rule(schema: &GameSchema, rule: &Rule) -> Self {
        let severity = format!("{:?}", rule.severity).to_lowercase();
        let mut article = Self::new(schema, "check", &rule.code, &severity);
        article.note(&rule.fault);
        let parts = [("In the game", &rule.effect), ("Cure", &rule.cure), ("Source", &rule.source)];
        for (label, text) in parts.into_iter().filter(|part| !part.1.is_empty()) {
            article.note(format!("{label}: {text}"));
        }
        article
    }

    pub(super) fn values(schema: &GameSchema, values: &Enum) -> Self {
        let mut article = Self::new(schema, "enum", values.name(), "");
        for (number, name, title) in values.values() {
            article.rows.push(Row::plain(name, format!("{number:#04X}"), title));
        }
        article
    }

    pub(super) fn value(
        schema: &GameSchema,
        values: &Enum,
        (number, name, title): (i64, &str, &str),
    ) -> Self {
        let mut article = Self::new(schema, "value", name, title);
        article.note(format!("It is {number} ({number:#04X}) in `{}`.", values.name()));
        article.notes.extend(ocarina::explain::object(schema, name));
        article
    }

    pub(super) fn stage(schema: &GameSchema, stage: &Stage) -> Self {
        let mut article = Self::new(schema, "stage", &stage.name, &stage.title);
        if let Some(slot) = stage.save_slot {
            article.note(format!("Its flags are in save slot {slot}."));
        }
        article.note(if stage.unused { "The game never enters it." } else { "" });
        for (room, title) in &stage.rooms {
            article.rows.push(Row::plain(&format!("room {room}"), String::new(), title));
        }
        article
    }
}

impl Row {
    fn plain(name: &str, place: String, doc: &str) -> Self {
        Self { name: name.into(), place, takes: String::new(), doc: doc.into() }
    }

    /// A parameter's place is given by the word of `record` that holds it.
    pub(super) fn field(name: String, field: &Field, record: Option<&Record>) -> Self {
        let mut words = record.into_iter().flat_map(Record::fields).flat_map(Field::scalars);
        let word = words.find(|word| word.bytes() == field.bytes());
        let mut place =
            word.map_or_else(|| format!("{:#04X}", field.bytes().start), |word| word.name().into());
        if let Some(mask) = field.mask() {
            place += &format!(" & {mask:#0width$X}", width = 2 + 2 * field.bytes().len());
        }
        let mut takes = field.allowed();
        if let Some(values) = field.values().filter(|values| values.values().count() <= FEW_VALUES)
        {
            let names = values.values().map(|(number, name, _)| format!("{name} ({number})"));
            takes = takes.replace(&format!("a name from `{}`", values.name()), &join(names, ", "));
        }
        let mut doc = format!("{}{}", field.doc(), only_while(field.conditions()));
        let mut referrals = Vec::new();
        for reference in field.refers() {
            let verbs = join(reference.about.access.iter().map(|access| access.verb()), ", ");
            let verbs = if verbs.is_empty() { "refers to" } else { &verbs };
            referrals.push(format!("{verbs} {}", reference.role.name));
        }
        referrals.dedup();
        if !referrals.is_empty() {
            doc += &format!(" [{}]", referrals.join("; "));
        }
        Self { name, place, takes, doc }
    }
}

pub(super) fn actor_title(class: &ClassDef, actor: Option<&Actor>) -> String {
    match actor.map(|actor| &actor.title).filter(|title| !title.is_empty()) {
        Some(title) if !title.contains(&class.title) => format!("{title} ({})", class.title),
        title => title.unwrap_or(&class.title).clone(),
    }
}

/// The record in which an actor of the class is usually placed.
fn usual_record<'c>(
    schema: &'static GameSchema,
    class: &'c ClassDef,
    actor: Option<&'c Actor>,
) -> Option<(&'static Record, &'c Actor)> {
    let actor =
        actor.or_else(|| class.actors.iter().max_by_key(|actor| !actor.placed_in.is_empty()))?;
    let holders = || {
        let records = schema.chunks().filter_map(|it| Some((it.base(), *it.records().first()?)));
        records.filter(|(_, record)| record.places_actors())
    };
    let usual = actor.placed_in.first().and_then(|magic| holders().find(|it| it.0 == **magic));
    let any = || holders().find(|it| EntryBuf::new(it.1).as_entry().class().is_none());
    Some((usual.or_else(any).or_else(|| holders().next())?.1, actor))
}

/// An entry with one item in each of its lists.
fn example(mut table: Table) -> String {
    fn fill(table: &mut Table) {
        let mut entry = table.add();
        let lists = entry.as_entry().lists().filter(|(list, _)| !list.holds_names());
        let lists: Vec<_> = lists.map(|(list, _)| list.name()).collect();
        for list in lists {
            entry.list_mut(list).map(fill).ok();
        }
    }
    fill(&mut table);
    table.entries().map(|entry| text::write_entry(entry, None, 0, &FULL)).collect()
}

fn only_while(conditions: impl IntoIterator<Item = impl ToString>) -> String {
    let conditions = crate::diagnostic::words::join(conditions, " and ");
    if conditions.is_empty() { String::new() } else { format!(" Only while {conditions}.") }
}
