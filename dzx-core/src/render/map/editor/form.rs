//! The form of an entry or an item, made from its schema, and the values of what is typed into it.

use serde::Serialize;

use super::{open_stage::Located, request::refused};
use crate::{
    Value,
    analysis::{
        entry_ref::plain_text,
        xref::{self, Choice, Site, View},
    },
    diagnostic::Error,
    edit::patch::Term,
    model::{
        layout::Entry,
        schema::{Field, Shape, Target},
    },
    render::map::marks::holds_params,
};

/// The fields that come before an actor's parameters.
const FIRST: [&str; 4] = ["name", "pos", "rot", "scale"];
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
struct ListForm {
    name: &'static str,
    doc: &'static str,
    count: usize,
    /// A few words for each.
    items: Vec<String>,
}

impl Form {
    /// That of `entry`, which is the one that is `located` or an item of it.
    pub fn of(view: &View, located: Located, entry: Entry) -> Self {
        let target = |field| xref::target(view, Site { chunk: Some(located.chunk), entry, field });
        let form = |field| FieldForm::of(entry, field, |part| target(part).map(|it| it.label));
        let (first, rest): (Vec<_>, Vec<_>) =
            entry.fields().partition(|it| FIRST.contains(&it.name()));
        let lists = entry.lists().map(|(list, items)| ListForm {
            name: list.name(),
            doc: list.doc(),
            count: items.len(),
            items: items.entries().take(MOST_ITEMS).map(xref::summary).collect(),
        });
        let chunk_doc = || located.chunk.schema().map_or("", |it| &it.about.doc);
        Self {
            doc: entry.class().map_or_else(chunk_doc, |class| &class.doc),
            fields: first.into_iter().chain(entry.params()).chain(rest).map(form).collect(),
            lists: lists.collect(),
        }
    }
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
            let name = format!("{}{}", if is_param { "params." } else { "" }, part.name());
            PartForm { name, text, words: words.unwrap_or_default(), control }
        };
        let is_words = field.name() == "params" && entry.params().next().is_some();
        let is_obscure = ["unknown", "unused", "pad"].iter().any(|it| field.name().starts_with(it));
        let (label, doc) = (field.name(), field.doc());
        let is_raw =
            is_words || is_obscure || field.is_quiet && !is_param && !FIRST.contains(&label);
        Self { label, doc, is_raw, parts: field.scalars().iter().map(part).collect() }
    }
}

fn control(entry: Entry, field: &'static Field) -> Control {
    let mut roles =
        entry.possible_references().filter(|it| std::ptr::eq(it.field, field)).peekable();
    let is_name = entry.record().actor_field().is_some_and(|it| std::ptr::eq(it, field));
    let refers =
        roles.peek().is_some() || field.shape() == Shape::Text && !field.refers().is_empty();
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

/// The field of an entry that a form calls `name`.
pub(super) fn field_named(entry: Entry, name: &str) -> Result<&'static Field, Error> {
    entry.field(name).map_err(|error| refused(error.to_string()))
}

/// The values to offer for a field.
pub(super) fn choices(
    view: &View,
    located: Located,
    entry: Entry,
    field: &'static Field,
) -> Vec<Choice> {
    let site = Site { chunk: Some(located.chunk), entry, field };
    // The flags that the room uses are few, and would be lost below hundreds of free ones.
    let (used, free): (Vec<_>, Vec<_>) =
        xref::flag_choices(view, site).into_iter().partition(|it| it.label.starts_with("used"));
    xref::choices(view, site).into_iter().chain(used).chain(free).collect()
}

/// The value of what was typed for a field. Text needs no quotes, a plain angle is in degrees, and
/// nothing means `None`. All else is written as in a patch.
pub(super) fn typed(entry: Entry, field: &'static Field, text: &str) -> Term {
    let (trimmed, is_text) = (text.trim(), matches!(field.shape(), Shape::Text | Shape::Bytes));
    let degrees = trimmed.trim_end_matches('°').parse::<f32>().ok().filter(|it| it.is_finite());
    match degrees.filter(|_| control(entry, field) == Control::Degrees) {
        Some(degrees) => Value::Degrees(degrees).into(),
        None if is_text && !trimmed.starts_with('"') && !trimmed.ends_with("\")") => trimmed.into(),
        None if trimmed.is_empty() => Value::None.into(),
        // As text, it gets the field's own complaint, which knows English titles.
        None => Term::read(trimmed).unwrap_or_else(|_| trimmed.into()),
    }
}
