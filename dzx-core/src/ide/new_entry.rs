//! The text of a whole new entry.

use super::{grammar::Type, node::Node, source::Source};
use crate::{
    analysis::xref::{self, Site, View},
    edit::patch,
    formats::text,
    model::{
        layout::{EntryBuf, Referral},
        schema::{Access, Record, Target},
    },
};

/// Makes the entries that could stand at one place of a text.
pub(super) struct EntryMaker<'a> {
    pub record: &'static Record,
    node: &'a Node<'a>,
    view: Option<std::rc::Rc<View<'a>>>,
    /// The room that the entry stands in, and each class with the parameter that must name it.
    own_room: Option<(u8, Vec<(String, String)>)>,
}

impl<'a> EntryMaker<'a> {
    pub fn new<'s: 'a>(source: &Source<'s>, node: &'a Node<'a>) -> Option<Self> {
        let scope = node.scope;
        let record = scope.entry.map(|it| it.record()).or_else(|| node.record())?;
        // A patch fills in the room by itself.
        let room = source.location().and_then(|it| it.room());
        let own_room = room.map(|room| (room, patch::own_room_params(record.schema())));
        Some(Self { record, node, view: source.view(scope), own_room })
    }

    /// An entry with every field at its default, or an actor that is ready to be placed.
    pub fn text(&self, actor: Option<&str>) -> Option<String> {
        let mut entry = EntryBuf::new(self.record);
        actor.map(|name| entry.as_mut().set_actor(name).map(drop)).transpose().ok()?;
        if let Some(((room, params), class)) = self.own_room.as_ref().zip(entry.as_entry().class())
            && let Some((_, name)) = params.iter().find(|it| it.0 == class.name)
        {
            entry.as_mut().set(name, *room).ok()?;
        }
        self.free_flags(&mut entry);
        let (scope, is_item) =
            (self.node.scope, matches!(self.node.parent?.takes, Type::Entries(Some(_))));
        let index =
            scope.index.filter(|_| !is_item && scope.chunk.is_some_and(|it| it.1.is_indexed()));
        Some(text::write_entry(entry.as_entry(), index, 0, &Default::default()))
    }

    /// A flag that cannot be `None`, such as a chest's, would otherwise be flag 0, which another has.
    fn free_flags(&self, entry: &mut EntryBuf) {
        let is_set = |it: &Referral| {
            matches!(it.role().target, Target::Flag)
                && it.reference.about.access.contains(&Access::Sets)
        };
        for Referral { field, .. } in Vec::from_iter(entry.as_entry().references().filter(is_set)) {
            let site = Site {
                chunk: self.node.scope.chunk.map(|it| it.1),
                entry: entry.as_entry(),
                field,
            };
            let free = self.view.as_ref().and_then(|view| xref::free_flag(view, site));
            free.and_then(|flag| field.bits.set(entry.as_mut().bytes, flag));
        }
    }
}
