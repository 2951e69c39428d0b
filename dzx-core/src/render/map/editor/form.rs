//! The form of an entry or an item, made from its schema, and the values of what is typed into it.

use itertools::Itertools;
use serde::Serialize;

use super::request::refused;
use crate::{
    Value,
    analysis::{
        entry_ref::plain_text,
        xref::{self, Choice, Site, View},
    },
    diagnostic::Error,
    edit::patch::Term,
    model::{
        layout::{Chunk, Entry, EntryBuf, properties},
        schema::{Field, Record, Shape, Target},
    },
    render::map::marks::holds_params,
};

/// The fields that come before an actor's parameters.
const FIRST: [&str; 4] = ["name", "pos", "rot", "scale"];
/// The roles of an exit's fields, in the order in which each narrows the choices of the next.
const DESTINATION: [&str; 3] = ["stage", "dest_room", "dest_spawn"];
const PROPERTIES: &str = "properties.";
/// A list's form names no more of its items than this.
const MOST_ITEMS: usize = 2000;

#[derive(Serialize)]
pub(super) struct Form {
    /// What the schemas say of its class or its chunk.
    doc: &'static str,
    fields: Vec<FieldForm>,
    lists: Vec<ListForm>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FieldForm {
    label: &'static str,
    doc: &'static str,
    /// It is bits that other fields name, padding, or of unknown meaning.
    is_raw: bool,
    parts: Vec<PartForm>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PartForm {
    /// The name by which it is set.
    name: String,
    text: String,
    /// What the value means.
    words: String,
    control: Control,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Control {
    Check,
    Degrees,
    Number,
    Text,
    Choice,
    Flag,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListForm {
    name: &'static str,
    doc: &'static str,
    count: usize,
    /// Each item is one value.
    is_plain: bool,
    /// A few words for each.
    items: Vec<String>,
}

impl Form {
    /// That of an entry of the chunk, or of an item of one.
    pub fn of(view: &View, chunk: Option<&Chunk>, entry: Entry) -> Self {
        let form = |entry: Entry, field| {
            let site = |field| Site { chunk, entry, field };
            FieldForm::of(entry, field, |part| Some(xref::target(view, site(part))?.label))
        };
        let (first, mut rest): (Vec<_>, Vec<_>) =
            entry.fields().partition(|it| FIRST.contains(&it.name()));
        let turn = |role: &str| DESTINATION.iter().position(|it| *it == role);
        rest.sort_by_key(|it| {
            it.refers().iter().find_map(|it| turn(&it.role.name)).unwrap_or(usize::MAX)
        });
        let own = first.into_iter().chain(entry.params()).chain(rest);
        let mut fields = Vec::from_iter(own.map(|field| form(entry, field)));
        if let Some((set, known)) = entry.properties().zip(known_properties(entry)) {
            fields.extend(set.fields().map(|field| form(set, field)));
            let unset = known.as_entry().fields().filter(|it| set.find(it.name()).is_none());
            fields.extend(unset.map(|field| FieldForm::unset(known.as_entry(), field)));
        }
        let lists =
            entry.lists().filter(|it| !it.0.is_properties()).map(|(list, items)| ListForm {
                name: list.name(),
                doc: list.doc(),
                count: items.len(),
                is_plain: items.record().bare,
                items: items.entries().take(MOST_ITEMS).map(item_words).collect(),
            });
        let chunk_doc = || chunk.and_then(Chunk::schema).map_or("", |it| &it.about.doc);
        Self {
            doc: entry.class().map_or_else(chunk_doc, |class| &class.doc),
            fields,
            lists: lists.collect(),
        }
    }

    /// That of a surface, whose fields are all quiet. Its exit and those with named values stand out.
    pub fn of_surface(view: &View, surface: Entry, exit: Option<&Field>) -> Self {
        let mut form = Self::of(view, None, surface);
        let is_exit = |it: &FieldForm| exit.is_some_and(|exit| exit.name() == it.label);
        for field in &mut form.fields {
            let is_named = surface.find(field.label).is_some_and(|it| it.values().is_some());
            field.is_raw = !is_named && !is_exit(field);
        }
        form.fields.sort_by_key(|it| !is_exit(it));
        form
    }
}

/// `at (0, 50, 100)`, `CAMERA · PAUSE, FIXEDFRM` or `PAUSE · Timer: 30`.
fn item_words(item: Entry) -> String {
    let Some(key) = item.key() else { return xref::summary(item) };
    let own = item
        .lists()
        .filter(|it| !it.0.is_properties())
        .flat_map(|it| it.1.entries())
        .filter_map(Entry::key);
    let settings = item.properties().into_iter().flat_map(|set| {
        set.fields().map(move |it| format!("{}: {}", it.name(), it.spell(&set.value(it))))
    });
    let more = own.chain(settings).join(", ");
    if more.is_empty() { key } else { format!("{key} · {more}") }
}

/// For an action of an event, every property that the schemas know it to take, at its default.
fn known_properties(action: Entry) -> Option<EntryBuf> {
    let (_, list) = action.lists().find(|it| it.0.is_properties())?;
    let [actor, name] = properties::owners(list).map(String::from_utf8_lossy);
    Some(EntryBuf::new(Record::of_known_properties(action.record().schema(), &actor, &name)))
}

/// The name by which a step sets a field of an entry.
pub(super) fn settable(entry: Entry, field: &Field) -> String {
    let is_param = entry.all_params().iter().any(|it| std::ptr::eq(it, field));
    let prefix = if entry.record().properties.is_some() {
        PROPERTIES
    } else if is_param {
        "params."
    } else {
        ""
    };
    format!("{prefix}{}", field.name())
}

impl FieldForm {
    /// `leads_to` has a few words for what a part refers to.
    pub fn of(
        entry: Entry,
        field: &'static Field,
        leads_to: impl Fn(&'static Field) -> Option<String>,
    ) -> Self {
        let is_param = entry.params().any(|it| std::ptr::eq(it, field));
        let part = |part: &'static Field| {
            let (value, control) = (entry.value(part), control(entry, part));
            let text = match (control, entry.number(part)) {
                (Control::Degrees, Some(angle)) => {
                    ((angle as f64 * 36000.0 / 65536.0).round() / 100.0).to_string()
                }
                (Control::Number, None) => part.spell(&value).trim_end_matches(".0").to_owned(),
                _ => plain_text(value, Some(part)).into_owned(),
            };
            let title = || {
                part.values()?.values().find(|it| Some(it.0) == entry.number(part)).map(|it| it.2)
            };
            let is_said =
                |title: &&str| title.replace([' ', '\'', '-'], "").eq_ignore_ascii_case(&text);
            let words =
                leads_to(part).or_else(|| title().filter(|it| !is_said(it)).map(str::to_owned));
            PartForm {
                name: settable(entry, part),
                text,
                words: words.unwrap_or_default(),
                control,
            }
        };
        let is_words = field.name() == "params" && entry.params().next().is_some();
        let is_obscure = ["unknown", "unused", "pad"].iter().any(|it| field.name().starts_with(it));
        let (label, doc) = (field.name(), field.doc());
        let is_quiet = field.is_quiet && !is_param && !FIRST.contains(&label);
        let is_raw = (is_words || is_obscure || is_quiet) && entry.record().properties.is_none();
        Self { label, doc, is_raw, parts: field.scalars().iter().map(part).collect() }
    }

    /// A property that an action could have. It takes its whole value at once.
    fn unset(known: Entry, field: &'static Field) -> Self {
        let control = Some(control(known, field))
            .filter(|&it| it == Control::Choice)
            .unwrap_or(Control::Text);
        let words = if field.parts().is_empty() {
            String::new()
        } else {
            format!("such as {}", known.value(field))
        };
        let part = PartForm { name: settable(known, field), text: String::new(), words, control };
        Self { label: field.name(), doc: field.doc(), is_raw: true, parts: vec![part] }
    }
}

fn control(entry: Entry, field: &'static Field) -> Control {
    let mut roles =
        entry.possible_references().filter(|it| std::ptr::eq(it.field, field)).peekable();
    let record = entry.record();
    let is_name = record.actor_field().or(record.key()).is_some_and(|it| std::ptr::eq(it, field));
    let refers = roles.peek().is_some()
        || field.shape() == Shape::Text && (record.bare || !field.refers().is_empty());
    match field.shape() {
        Shape::Bool => Control::Check,
        _ if roles.any(|it| matches!(it.role().target, Target::Flag)) => Control::Flag,
        _ if refers || is_name || field.values().is_some() => Control::Choice,
        Shape::Angle
            if entry.params().any(|it| std::ptr::eq(it, field)) || !holds_params(entry, field) =>
        {
            Control::Degrees
        }
        Shape::Number | Shape::Float | Shape::Angle => Control::Number,
        _ => Control::Text,
    }
}

/// Calls `with` for the field that a form calls `name`, and the entry or the properties that hold it.
fn with_field<T>(
    entry: Entry,
    name: &str,
    with: impl FnOnce(Entry, &'static Field) -> T,
) -> Result<T, Error> {
    let known = known_properties(entry);
    let (owner, name) = match name.strip_prefix(PROPERTIES).zip(known.as_ref()) {
        Some((name, known)) => (
            entry.properties().filter(|it| it.find(name).is_some()).unwrap_or(known.as_entry()),
            name,
        ),
        None => (entry, name),
    };
    Ok(with(owner, owner.field(name).map_err(|error| refused(error.to_string()))?))
}

/// The values to offer for a field.
pub(super) fn choices(
    view: &View,
    chunk: Option<&Chunk>,
    entry: Entry,
    name: &str,
) -> Result<Vec<Choice>, Error> {
    with_field(entry, name, |entry, field| {
        let site = Site { chunk, entry, field };
        // The flags that the room uses are few, and would be lost below hundreds of free ones.
        let (used, free): (Vec<_>, Vec<_>) =
            xref::flag_choices(view, site).into_iter().partition(|it| it.label.starts_with("used"));
        xref::choices(view, site).into_iter().chain(used).chain(free).collect()
    })
}

/// The name of the one value of a field that has these words as its name or title, however they are spaced.
fn name_for(field: &Field, words: &str) -> Option<Term> {
    let letters = |text: &str| text.to_lowercase().replace([' ', '\'', '_'], "");
    let is_words = words.starts_with(char::is_alphabetic) && words != "None";
    let values = field.values().filter(|_| is_words)?.values();
    let fitting = values.filter(|it| [letters(it.1), letters(it.2)].contains(&letters(words)));
    Term::read(fitting.exactly_one().ok()?.1).ok()
}

/// The value of what was typed for a field. Text needs no quotes, a plain angle is in degrees, a named
/// value may be in English, and nothing means `None`. All else is written as in a patch.
pub(super) fn typed(entry: Entry, name: &str, text: &str) -> Result<Term, Error> {
    with_field(entry, name, |entry, field| {
        let (text, is_text) = (text.trim(), matches!(field.shape(), Shape::Text | Shape::Bytes));
        let degrees = text.trim_end_matches('°').parse::<f32>().ok().filter(|it| it.is_finite());
        match degrees.filter(|_| control(entry, field) == Control::Degrees) {
            Some(degrees) => Value::Degrees(degrees).into(),
            None if text.is_empty() && (!is_text || name.starts_with(PROPERTIES)) => {
                Value::None.into()
            }
            None if is_text && !text.starts_with('"') && !text.ends_with("\")") => text.into(),
            // As text, it gets the field's own complaint.
            None => name_for(field, text).or(Term::read(text).ok()).unwrap_or_else(|| text.into()),
        }
    })
}
