//! Completion, in a text that may be half typed.

use std::ops::Range;

use super::{
    grammar::Type, keys, new_entry::EntryMaker, node::Node, query, source::Source, values,
};
use crate::{
    analysis::xref::{self, Choice},
    syntax::tree::Form,
};

/// The best so many are given; typing on narrows them.
const MOST: usize = 60;

/// What can be typed at one place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completions {
    /// The text that an item replaces. It starts with what has been typed.
    pub span: Range<usize>,
    /// Those that fit what has been typed, by name or in English; the best first.
    pub items: Vec<Completion>,
}

/// One thing to type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// What sort of thing it is.
    pub kind: CompletionKind,
    /// What a menu shows.
    pub label: String,
    /// A few English words beside that, which may be empty.
    pub detail: String,
    /// More about it in Markdown, which may be empty.
    pub doc: String,
    /// What to insert. Its later lines are indented from its first.
    pub text: String,
    /// The part of `text` to go on with, if that is not its end.
    pub selection: Option<Range<usize>>,
}

/// What a completion inserts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// The name of a field or a setting. A value comes next.
    Key,
    /// A value.
    Value,
    /// A whole entry, chunk or step.
    Item,
}

/// What can be typed at `offset`.
pub fn complete(source: &Source, offset: usize) -> Option<Completions> {
    let text = Some(source.buffer.text()).filter(|_| !source.buffer.is_json())?;
    let (before, after) = text.split_at_checked(offset)?;
    // Several words at the start of a line, such as `fire keese`, are parsed as one.
    let head = before.trim_end_matches(|c| is_word(c) || c == ' ');
    let words = before[head.len()..].trim_start();
    let titled = (head.ends_with(['\n', '\r', '\t']) && words.contains(' ')).then(|| {
        let before = [&before[..offset - words.len()], &words.replace(' ', "_")].concat();
        between(source, &before, after)
    });
    let is_of_entries =
        |it: &Completions| it.items.iter().any(|it| it.kind == CompletionKind::Item);
    // An entry for the last word alone would leave the others behind.
    let is_phrase = titled.is_some();
    let plain = || between(source, before, after).filter(|it| !(is_phrase && is_of_entries(it)));
    titled.flatten().filter(is_of_entries).or_else(plain)
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn between(source: &Source, before: &str, after: &str) -> Option<Completions> {
    let offset = before.len();
    // Where nothing has been typed, a made-up word gives the tree a node at the cursor.
    // A comma keeps a word from being parsed as the name of the entry on the next line.
    let rest = after.trim_start_matches(is_word).lines().next().unwrap_or_default().trim();
    let is_above_entry = rest.is_empty() && after.trim_start().starts_with('(');
    let filler = match (before.ends_with(is_word), is_above_entry) {
        (true, true) => ",",
        (true, false) => "",
        (false, true) => "x,",
        (false, false) if after.starts_with(is_word) => "x ",
        (false, false) => "x",
    };
    let filled = (!filler.is_empty() || !source.buffer.text().starts_with(before)).then(|| {
        source.buffer.edited(source.path, [before, filler, after].concat().into(), source.schemas)
    });
    let source = &source.with_buffer(filled.as_ref().unwrap_or(source.buffer));
    let mut found = source.root().at(offset, &|node| at_node(source, node, offset, rest))?;
    found.span.end = found.span.end.saturating_sub(filler.len()).max(offset);
    (found.span.start <= offset).then_some(found)
}

/// `rest` is what the line has after the word at the cursor.
fn at_node(source: &Source, node: &Node, offset: usize, rest: &str) -> Option<Completions> {
    let (text, owner) = (node.scope.text, node.parent?);
    let offer = |span: Range<usize>, choices, make: &dyn Fn(Choice) -> Option<Completion>| {
        let typed = text.get(span.start..offset)?.trim_start_matches('"');
        Some(Completions {
            span,
            items: fitting(choices, typed).filter_map(make).take(MOST).collect(),
        })
    };
    if let Some(word) = query::word_at(node, offset) {
        return offer(word.span, query::choices(source, node, &word.role), &value);
    }
    let span =
        node.key_at(offset).map_or_else(|| token(node, offset), |key| Some(key.span.clone()))?;
    // `(na` is parsed as a tuple.
    if (node.key.is_none() || node.key_at(offset).is_some())
        && let Some(mut keys) = keys::of(owner)
    {
        let others = owner.term.members().unwrap_or_default().iter().filter(|it| it.span != span);
        keys.retain(|key| !others.clone().any(|it| it.name.eq_ignore_ascii_case(&key.value)));
        let has_colon = text[span.end..].trim_start_matches(' ').starts_with(':');
        return offer(span, keys, &|choice| Some(key(choice, has_colon)));
    }
    let comma = if rest.starts_with([',', ']', ')']) { "" } else { "," };
    match node.takes {
        _ if node.key_at(offset).is_some() => None,
        Type::Entry => {
            let maker = EntryMaker::new(source, node)?;
            let key =
                maker.record.key().map(|key| (key.name(), values::performers(node, key.name())));
            if let Some((key, names)) = key.filter(|it| !it.1.is_empty()) {
                let list =
                    maker.record.lists().iter().find(|it| !it.is_properties() && !it.holds_names());
                let list =
                    list.map(|it| format!(", {}: [\n    \n]", it.name())).unwrap_or_default();
                return offer(span, names, &|it| {
                    let text = format!("({key}: {}{list}){comma}", it.value);
                    Some(item(it, text, "[\n    ", "\n"))
                });
            }
            let entry = |choice: Choice, actor: Option<&str>| {
                let has_title = rest.is_empty() && actor.is_some() && !choice.label.is_empty();
                let title = if has_title { format!(" // {}", choice.label) } else { String::new() };
                let text = format!("{}{comma}{title}", maker.text(actor)?);
                Some(item(choice, text, "pos: (", ")"))
            };
            match maker
                .record
                .actor_field()
                .filter(|_| maker.record.placement.as_ref().is_some_and(|it| !it.has_fixed_class()))
            {
                Some(field) => {
                    let magic = node
                        .scope
                        .chunk
                        .map(|it| it.1.base())
                        .or(node.scope.magic)
                        .map(|it| it.to_string());
                    let actors = xref::actors(maker.record.schema(), field, magic.as_deref());
                    offer(span, actors, &|it| entry(it.clone(), Some(it.value.trim_matches('"'))))
                }
                None => {
                    offer(span, vec![Choice::new(maker.record.name(), "a new entry", "")], &|it| {
                        entry(it, None)
                    })
                }
            }
        }
        Type::Named("Chunk") => {
            let magics = values::names(source, node, super::grammar::Catalog::Magic)?;
            offer(span, magics, &|it| {
                let text = format!("(magic: {}, entries: [\n    \n]){comma}", it.value);
                Some(item(it, text, "[\n    ", "\n"))
            })
        }
        Type::Step if !text[span.end..].starts_with('(') => {
            offer(span, values::of(source, node), &|it| {
                let text = format!("{}(){comma}", it.value);
                Some(item(it, text, "(", ")"))
            })
        }
        _ => offer(span, values::of(source, node), &value),
    }
}

/// The word, number or string at `offset`, which is all or the start of the node's value.
fn token(node: &Node, offset: usize) -> Option<Range<usize>> {
    let span = node.term.span();
    let span = match &node.term.form {
        Form::Tagged(..) => node.tag()?.1,
        Form::Value(..) => span,
        // A string that is not closed yet runs to the end of its line.
        Form::Error => span.start..span.end.min(offset + 1),
        _ => return None,
    };
    let ends_later = node.term.is_error() && node.scope.text.get(offset..span.end) != Some("x");
    let span = if ends_later { span.start..offset } else { span };
    (span.start <= offset && offset <= span.end).then_some(span)
}

/// Those whose name starts with what was typed, then those whose English words do, then the rest
/// that hold it anywhere.
fn fitting(choices: Vec<Choice>, typed: &str) -> impl Iterator<Item = Choice> + use<> {
    let typed = typed.to_lowercase();
    let english = typed.replace('_', " ");
    let rank = |choice: &Choice| {
        let (name, words) =
            (choice.value.trim_matches(['"', '\'']).to_lowercase(), choice.label.to_lowercase());
        let joined = words.replace(' ', "");
        let tests = [
            name == typed,
            name.starts_with(&typed),
            joined == typed || words == english,
            words.starts_with(&english)
                || words.split([' ', '-']).any(|word| word.starts_with(&typed)),
            joined.starts_with(&typed),
            name.contains(&typed) || words.contains(&english),
        ];
        // Of titles with the word, the shortest is most nearly that thing itself.
        tests
            .iter()
            .position(|&passes| passes)
            .map(|rank| (rank, if rank > 1 { words.len() } else { 0 }))
    };
    let mut ranked: Vec<_> = choices
        .into_iter()
        .filter_map(|it| Some((if typed.is_empty() { (0, 0) } else { rank(&it)? }, it)))
        .collect();
    ranked.sort_by_key(|it| it.0);
    ranked.into_iter().map(|it| it.1)
}

fn completion(kind: CompletionKind, choice: Choice, text: String) -> Completion {
    let label = choice.value.trim_matches('"').to_owned();
    Completion { kind, label, detail: choice.label, doc: choice.doc, text, selection: None }
}

fn value(choice: Choice) -> Option<Completion> {
    let text = choice.value.clone();
    Some(completion(CompletionKind::Value, choice, text))
}

fn key(choice: Choice, has_colon: bool) -> Completion {
    let text = if has_colon { choice.value.clone() } else { format!("{}: ", choice.value) };
    completion(CompletionKind::Key, choice, text)
}

/// An item in which what lies between `start` and `end` is to be typed over.
fn item(choice: Choice, text: String, start: &str, end: &str) -> Completion {
    let start = text.find(start).map(|at| at + start.len());
    let selection = start.and_then(|start| Some(start..start + text[start..].find(end)?));
    Completion { selection, ..completion(CompletionKind::Item, choice, text) }
}
