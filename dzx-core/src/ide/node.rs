//! The syntax tree with meanings: what each node is, and the game, chunk and entry around it.

use std::ops::{Range, RangeInclusive};

use super::{
    buffer::{Buffer, Language},
    grammar::{Catalog, Type, definition},
    probe,
};
use crate::{
    Layout, Schemas,
    analysis::xref::Site,
    edit::patch::{Action, Key},
    model::{
        layout::{Chunk, Entry},
        schema::{FORMAT, Field, GameSchema, Magic, Record},
    },
    syntax::tree::{Form, NamedTerm, Term},
};

/// A value of a text.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    /// An entry's may not be expanded yet. That of a parent always is.
    pub term: &'a Term,
    /// Its name, if it is a field of a struct.
    pub key: Option<&'a NamedTerm>,
    pub takes: Type,
    pub scope: Scope<'a>,
    pub parent: Option<&'a Node<'a>>,
}

/// What the text around a node has said.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub text: &'a str,
    pub schemas: Schemas,
    pub schema: Option<&'static GameSchema>,
    /// What the text stands for, if it is a layout's.
    pub layout: Option<&'a Layout>,
    /// The chunk of that layout, with its index.
    pub chunk: Option<(usize, &'a Chunk)>,
    /// The index of the entry in that chunk.
    pub index: Option<usize>,
    /// The index of the innermost item in its list.
    pub item: Option<usize>,
    pub magic: Option<Magic>,
    /// The innermost entry or item. In a patch, one that has the values which the step gives.
    pub entry: Option<Entry<'a>>,
    /// In a patch: the step, and the place that it and the groups around it name.
    pub step: Option<&'a Term>,
    pub stage: Option<&'a str>,
    pub room: Option<Option<u8>>,
}

impl<'a> Node<'a> {
    pub fn root(buffer: &'a Buffer, schemas: Schemas) -> Self {
        let term = &buffer.reading.outline;
        let format = term.member("format").and_then(|it| it.as_int()?.try_into().ok());
        let game = term.member("game").and_then(|it| it.as_game().ok());
        let scope = Scope {
            text: buffer.text(),
            schemas,
            schema: game.map(|game| schemas.game(game).in_format(format.unwrap_or(FORMAT))),
            layout: buffer.layout_as_written(),
            chunk: None,
            index: None,
            item: None,
            magic: None,
            entry: None,
            step: None,
            stage: None,
            room: None,
        };
        let takes = match buffer.language {
            Some(Language::Layout) => Type::Named("Layout"),
            Some(Language::Patch) => Type::Named("Patch"),
            Some(Language::Schema) => Type::Named("Schema"),
            Some(Language::Manifest) => Type::Named("Mod"),
            None => Type::Any,
        };
        Self { term, key: None, takes, scope, parent: None }
    }

    /// From its key, if it has one, to the end of its value.
    pub fn extent(&self) -> Range<usize> {
        self.key.map_or(self.term.span(), NamedTerm::extent)
    }

    /// Its key, if `offset` is in that.
    pub fn key_at(&self, offset: usize) -> Option<&'a NamedTerm> {
        self.key.filter(|key| offset <= key.span.end)
    }

    /// The name before its brackets, as in `Set(…)`.
    pub fn tag(&self) -> Option<(&'a str, Range<usize>)> {
        let Form::Tagged(tag, _) = &self.term.form else { return None };
        Some((tag, self.term.span.start..self.term.span.start + tag.len()))
    }

    /// Itself and the nodes around it, from the innermost.
    pub fn ancestors(&self) -> impl Iterator<Item = &Node<'a>> {
        std::iter::successors(Some(self), |node| node.parent)
    }

    /// The field of an entry that it is the value of.
    pub fn site(&self) -> Option<Site<'a>> {
        let Type::Field(field) = self.takes else { return None };
        Some(Site { chunk: self.scope.chunk.map(|it| it.1), entry: self.scope.entry?, field })
    }

    /// Visits it and, where `visit` says so, the nodes within it that touch `range`.
    pub fn walk(&self, range: &RangeInclusive<usize>, visit: &mut dyn FnMut(&Node) -> bool) {
        if visit(self) {
            self.children(range, &mut |child| child.walk(range, visit));
        }
    }

    /// What `answer` makes of the innermost node at `offset`.
    pub fn at<T>(&self, offset: usize, answer: &dyn Fn(&Node) -> Option<T>) -> Option<T> {
        let mut inner = None;
        self.children(&(offset..=offset), &mut |child| inner = Some(child.at(offset, answer)));
        inner.unwrap_or_else(|| answer(self))
    }

    fn children(&self, range: &RangeInclusive<usize>, visit: &mut dyn FnMut(&Node)) {
        let is_folded = matches!(&self.term.form, Form::Struct(none) if none.is_empty())
            || matches!(&self.term.form, Form::Tagged(_, inner) if inner.children().next().is_none());
        let expanded = is_folded.then(|| self.term.expand(self.scope.text));
        let own = Node { term: expanded.as_ref().unwrap_or(self.term), ..*self };
        let mut own = Node { scope: own.inner_scope(), ..own };
        let probed =
            own.is_probed().then(|| Some(probe::entry(own.record()?, own.scope.step, own.term)));
        if let Some(probed) = &probed {
            own.scope.entry = probed.as_ref().map(|it| it.as_entry());
        }
        let touches = |span: Range<usize>| span.start <= *range.end() && *range.start() <= span.end;
        for member in
            own.term.members().unwrap_or_default().iter().filter(|it| touches(it.extent()))
        {
            let takes = own.member_type(member);
            visit(&Node {
                term: &member.term,
                key: Some(member),
                takes,
                parent: Some(&own),
                ..own
            });
        }
        let items = if let Form::Tagged(_, inner) = &own.term.form { inner } else { own.term };
        // The reader passes over error nodes, so they have no index.
        let mut sound = 0..;
        for term in items.items().unwrap_or_default() {
            let index = if term.is_error() { None } else { sound.next() };
            if touches(term.span()) {
                let (takes, scope) = own.item(term, index);
                visit(&Node { term, key: None, takes, scope, parent: Some(&own) });
            }
        }
    }

    /// Whether it gives fields that no entry of a layout has: in a patch, or properties with mistakes.
    fn is_probed(&self) -> bool {
        let lacks = |name| self.scope.entry.is_none_or(|it| it.record().field(name).is_none());
        match self.takes {
            Type::Entry | Type::Values | Type::Where => self.scope.layout.is_none(),
            Type::Properties => {
                self.term.members().is_none_or(|all| all.iter().any(|it| lacks(&it.name)))
            }
            _ => false,
        }
    }

    /// The record whose fields it can give, as the text around it tells.
    pub fn record(&self) -> Option<&'static Record> {
        let Scope { schema, magic, step, .. } = self.scope;
        match (self.takes, self.parent.map(|parent| parent.takes)) {
            (Type::Properties, _) => {
                Some(probe::properties(schema?, self.named("actor")?, self.named("action")?))
            }
            (_, Some(Type::Entries(Some(list)))) => Some(list.record()),
            _ => probe::record(schema?, magic, step),
        }
    }

    /// The text that the nearest struct around it has for `key`, or that its step selects by.
    pub fn named(&self, key: &str) -> Option<&'a str> {
        let own = self.ancestors().find_map(|it| it.term.member(key)?.as_str());
        own.or_else(|| probe::wanted(self.scope.step?, key))
    }

    /// Each list and index on the way down from an entry to the items with names that it is in.
    pub fn items(&self) -> Vec<(&'static str, usize)> {
        let item = |node: &Node| match (node.takes, node.parent?.takes) {
            (Type::Entry, Type::Entries(Some(list))) => {
                list.record().key().and(Some((list.name(), node.scope.item?)))
            }
            _ => None,
        };
        Vec::from_iter(self.ancestors().filter_map(item)).into_iter().rev().collect()
    }

    fn inner_scope(&self) -> Scope<'a> {
        let mut scope = self.scope;
        let magic = |key| self.term.member(key).map(|it| it.as_str().and_then(Magic::new));
        match self.takes {
            Type::Named("Chunk") => scope.magic = magic("magic").flatten(),
            Type::Properties => scope.entry = scope.entry.and_then(Entry::properties),
            Type::Step | Type::Named("Destination") => {
                let room = |it: &Term| match it.value()? {
                    crate::Value::None => Some(None),
                    number => number.as_int()?.try_into().ok().map(Some),
                };
                scope.step =
                    Some(self.term).filter(|_| matches!(self.takes, Type::Step)).or(scope.step);
                scope.magic = magic("chunk").unwrap_or(scope.magic);
                scope.stage = self.term.member("stage").map_or(scope.stage, Term::as_str);
                scope.room = self.term.member("room").map_or(scope.room, room);
            }
            _ => {}
        }
        scope
    }

    /// The action of a step.
    pub fn action(&self) -> Option<Action> {
        self.tag().filter(|_| matches!(self.takes, Type::Step))?.0.parse().ok()
    }

    fn member_type(&self, member: &NamedTerm) -> Type {
        let is = |name: &str| name.eq_ignore_ascii_case(&member.name);
        let found = match (self.takes, self.scope.entry) {
            (Type::Named(name), _) => definition(name)
                .and_then(|it| Some(it.members.iter().find(|it| is(it.name))?.takes)),
            (Type::Step, _) => {
                self.action().and_then(|it| it.keys().find(|key| is(key.name()))).map(setting_type)
            }
            (Type::Params, Some(entry)) if is("rest") => {
                entry.record().field("params").map(Type::Field)
            }
            (Type::Params, Some(entry)) => {
                Field::find(entry.all_params(), &member.name).map(Type::Field)
            }
            (Type::Entry | Type::Values | Type::Where | Type::Properties, Some(entry)) => {
                entry_member(entry, member, self.is_probed())
            }
            (Type::Field(tuple), _) => tuple
                .parts()
                .iter()
                .find(|part| part.name().rsplit('.').next().is_some_and(is))
                .map(Type::Field),
            _ => None,
        };
        found.unwrap_or(Type::Any)
    }

    fn item(&self, term: &Term, index: Option<usize>) -> (Type, Scope<'a>) {
        let mut scope = self.scope;
        let takes = match (self.tag().map(|it| it.0.to_ascii_lowercase()).as_deref(), self.takes) {
            (Some("var"), _) => Type::Name(Catalog::Variable),
            (Some("label" | "index" | "of"), _) if index.is_none_or(|it| it == 0) => {
                Type::Name(Catalog::Label)
            }
            (Some(_), _) => Type::Any,
            (_, Type::List(&item)) => {
                let chunks = scope.layout.map_or(&[][..], Layout::chunks);
                scope.chunk = index.and_then(|index| Some((index, chunks.get(index)?)));
                item
            }
            (_, Type::Entries(list)) => {
                let table = match list {
                    Some(list) => scope.entry.and_then(|owner| owner.list(list.name()).ok()),
                    None => scope.chunk.and_then(|it| it.1.table()),
                };
                scope.entry = table.zip(index).and_then(|(table, index)| table.entry(index).ok());
                *if list.is_none() { &mut scope.index } else { &mut scope.item } = index;
                let record =
                    table.map(|it| it.record()).or(list.map(|it| it.record())).filter(|it| it.bare);
                let is_plain =
                    !self.scope.text[term.span()].starts_with('(') && term.members().is_none();
                record.filter(|_| is_plain).map_or(Type::Entry, |it| Type::Field(&it.fields()[0]))
            }
            (_, Type::Field(tuple)) => {
                index.and_then(|it| tuple.parts().get(it)).map_or(Type::Any, Type::Field)
            }
            // A setting that takes a name takes a list of them too.
            (_, name @ (Type::Name(_) | Type::Room)) => name,
            _ => Type::Any,
        };
        (takes, scope)
    }
}

/// In a step, a parameter may be named as if it were a field.
fn entry_member(entry: Entry, member: &NamedTerm, is_in_step: bool) -> Option<Type> {
    let (record, name) = (entry.record(), &*member.name);
    if let Some(list) = record.lists().iter().find(|it| it.name().eq_ignore_ascii_case(name)) {
        return Some(if list.is_properties() {
            Type::Properties
        } else {
            Type::Entries(Some(list))
        });
    }
    // Two words of parameters are a tuple of numbers.
    let has_names =
        |term: &Term| term.members().is_some() || term.children().any(|it| it.as_str().is_some());
    if record.places_actors() && name.eq_ignore_ascii_case("params") && has_names(&member.term) {
        return Some(Type::Params);
    }
    record.field(name).or_else(|| entry.find(name).filter(|_| is_in_step)).map(Type::Field)
}

fn setting_type(key: Key) -> Type {
    const COUNTS: &[(&str, &str)] = &[("All", "one or more"), ("Any", "any number, or none")];
    match key {
        Key::Steps => Type::List(&Type::Step),
        Key::Stage => Type::Name(Catalog::Stage),
        Key::Room => Type::Room,
        Key::Chunk => Type::Name(Catalog::Magic),
        Key::Actor => Type::Name(Catalog::Actor),
        Key::List => Type::Name(Catalog::List),
        Key::When | Key::Unless => Type::Name(Catalog::Variable),
        Key::Where => Type::Where,
        Key::Old | Key::New => Type::Values,
        Key::Entry => Type::Entry,
        Key::Body => Type::Named("Chunk"),
        Key::Layout => Type::Named("Layout"),
        Key::To => Type::Named("Destination"),
        Key::Count => Type::Words(COUNTS),
        Key::Blank | Key::Cut | Key::Renumber | Key::Exact => Type::Bool,
        _ => Type::Any,
    }
}
