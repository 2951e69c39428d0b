//! What the word under the pointer means.

use std::ops::Range;

use itertools::Itertools;

use super::{grammar::Type, keys, node::Node, query, source::Source, values};
use crate::{
    Kind, Value,
    analysis::xref::{self, Choice, Site},
    diagnostic::{printable, words::counted},
    model::{
        layout::Entry,
        schema::{Field, Shape},
    },
};

/// An explanation of a part of a text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tooltip {
    /// The word or value that it is about.
    pub span: Range<usize>,
    /// Paragraphs of Markdown.
    pub markdown: String,
}

/// Explains the key or value at `offset`.
pub fn hover(source: &Source, offset: usize) -> Option<Tooltip> {
    source.root().at(offset, &|node| {
        let (span, paragraphs) = explain(source, node, offset)?;
        let markdown = paragraphs.into_iter().filter(|it| !it.is_empty()).join("\n\n");
        Some(Tooltip { span, markdown })
    })
}

fn explain(source: &Source, node: &Node, offset: usize) -> Option<(Range<usize>, Vec<String>)> {
    let among = |choices: Vec<Choice>, word: &str| {
        let is_it = |it: &Choice| it.value.trim_matches(['"', '\'']).trim_end() == word.trim_end();
        let Choice { label, doc, .. } = choices.into_iter().find(is_it)?;
        Some(vec![heading(word, &label), doc])
    };
    if let Some(word) = query::word_at(node, offset) {
        let choices = query::choices(source, node, &word.role);
        return Some((word.span.clone(), among(choices, &node.scope.text[word.span])?));
    }
    let key = node.key_at(offset);
    let span =
        key.map(|it| it.span.clone()).or(node.tag().map(|it| it.1)).unwrap_or(node.term.span());
    let paragraphs = match (node.site(), key) {
        _ if offset > span.end => return None,
        (Some(site), _) => performance(node, site).unwrap_or_else(|| field(source, node, site)),
        (None, Some(_)) if matches!(node.takes, Type::Params) => {
            let entry = node.scope.entry?;
            field(source, node, Site { chunk: None, entry, field: entry.record().field("params")? })
        }
        (None, Some(key)) => among(keys::of(node.parent?)?, &key.name)?,
        (None, None) => {
            among(values::of(source, node), node.tag().map(|it| it.0).or(node.term.as_str())?)?
        }
    };
    Some((span, paragraphs))
}

/// What an actor of an event is, or what one of its actions does.
fn performance(node: &Node, site: Site) -> Option<Vec<String>> {
    let key = site.entry.record().key().filter(|key| std::ptr::eq(*key, site.field))?;
    let about = &node.scope.schema?.performer(node.named("actor")?)?.about;
    let name = node.term.as_str()?;
    match key.name() {
        "actor" => Some(vec![heading(name, ""), about.doc.clone()]),
        "action" => {
            let action = about.actions.iter().find(|it| it.name == name)?;
            let own = action.properties.iter().map(|it| &it.name);
            let names = action.requires.iter().chain(own).chain(&action.uses).unique();
            let names = names.map(|name| format!("`{name}`")).join(", ");
            let names = if names.is_empty() { names } else { format!("Properties: {names}") };
            Some(vec![heading(name, &about.name), action.doc.clone(), names])
        }
        _ => None,
    }
}

fn field(source: &Source, node: &Node, site: Site) -> Vec<String> {
    let Site { entry, field, .. } = site;
    let is_name = entry.record().actor_field().is_some_and(|it| std::ptr::eq(it, field));
    if let Some((class, actor)) = entry.class().zip(entry.actor()).filter(|_| is_name) {
        let about = format!("{:?}, with the code of `{}`.", class.category, class.name);
        return vec![
            heading(&actor.name, entry.title().unwrap_or_default()),
            class.doc.clone(),
            about,
        ];
    }
    // A part is documented with its tuple.
    let whole = field.name().split_once('.').and_then(|it| entry.find(it.0)).unwrap_or(field);
    let is_param = entry.all_params().iter().any(|it| std::ptr::eq(it, field));
    let owner = entry.title().filter(|_| is_param).unwrap_or_default();
    let is_known = source.given(node).is_some();
    let target =
        source.view(node.scope).filter(|_| is_known).and_then(|view| xref::target(&view, site));
    // An event is put together from several tables, so its fields have no one place.
    let is_event = node.scope.layout.is_some_and(|it| it.kind() == Some(Kind::Events))
        || node.parent.is_some_and(|it| matches!(it.takes, Type::Properties));
    let place = if is_event { String::new() } else { format!("{}. ", bits(entry, field)) };
    let roles = field.refers().iter().map(|it| it.role).unique_by(|it| &it.name);
    let conditions = field.conditions().join(" and ");
    vec![
        heading(field.name(), owner),
        whole.doc().to_owned(),
        if is_known { value(entry, field) } else { String::new() },
        target
            .filter(|it| !it.label.is_empty())
            .map(|it| format!("→ {}", escape(&it.label)))
            .unwrap_or_default(),
        roles.map(|role| format!("*{}*: {}", escape(&role.name), role.doc)).join("\n\n"),
        if conditions.is_empty() {
            conditions
        } else {
            format!("It has this meaning only while {}.", escape(&conditions))
        },
        format!("{place}It takes {}.", field.allowed()),
    ]
}

/// The value in its other forms: as a number, in English, in degrees.
fn value(entry: Entry, field: &'static Field) -> String {
    let one = |field: &'static Field| match (field.shape(), entry.number(field)) {
        (Shape::Angle, Some(number)) => {
            let degrees = (number as f64 * 360.0 / 65536.0 * 100.0).round() / 100.0;
            Some(format!("{degrees}° (`{number:#06X}`)"))
        }
        (_, Some(number)) => {
            let named = field.values().and_then(|it| it.values().find(|it| it.0 == number));
            let title = named.filter(|it| !it.2.is_empty()).map(|it| format!("{}, ", escape(it.2)));
            let width = field.bits.mask().count_ones();
            Some(format!(
                "{}`{number}` (`{:#04X}`)",
                title.unwrap_or_default(),
                number & ((1 << width) - 1)
            ))
        }
        (Shape::Float, _) => match entry.value(field) {
            Value::Float(number) => Some(format!("`{:#010X}`", number.to_bits())),
            _ => None,
        },
        // The bytes of plain letters tell nothing new.
        _ if entry.value(field).as_str().is_some_and(str::is_ascii) => None,
        _ => Some(format!("`{}`", hex::encode_upper(entry.bytes().get(field.bytes())?))),
    };
    let forms = field.scalars().iter().filter_map(one).join(", ");
    if forms.is_empty() { forms } else { format!("Value: {forms}") }
}

/// Where it is stored.
fn bits(entry: Entry, field: &Field) -> String {
    let bytes = field.bytes();
    let mut words = entry.record().fields().iter().flat_map(Field::scalars);
    let word = words.find(|it| it.bytes() == bytes && it.mask().is_none());
    match (field.mask(), word) {
        (Some(mask), Some(word)) => {
            format!("Bits `{mask:#0width$X}` of `{}`", word.name(), width = 2 + 2 * bytes.len())
        }
        (Some(mask), None) => format!("Bits `{mask:#X}` at `{:#04X}`", bytes.start),
        (None, _) => {
            format!("{} at `{:#04X}`", counted(bytes.len(), "byte"), bytes.start)
        }
    }
}

fn heading(name: &str, title: &str) -> String {
    let name = format!("**{}**", escape(name.trim_end()));
    if title.is_empty() { name } else { format!("{name}: {}", escape(title)) }
}

/// Text that may come from a game's file, as Markdown that shows it and no more.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in printable(text).chars() {
        escaped
            .extend("\\`*_[]<>&!#|~".contains(letter).then_some('\\').into_iter().chain([letter]));
    }
    escaped
}
