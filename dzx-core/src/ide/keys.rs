//! The keys that a struct of a text can have.

use strum::EnumMessage;

use super::{
    grammar::{Type, definition},
    node::Node,
};
use crate::{
    analysis::xref::Choice,
    model::{layout::Entry, schema::Field},
};

/// Each key of `owner`, which is the parent of a node; nothing unless it is a struct.
pub(super) fn of(owner: &Node) -> Option<Vec<Choice>> {
    let field = |it: &Field| Choice::new(it.name(), "", it.doc());
    Some(match (owner.takes, owner.scope.entry) {
        (Type::Named(name), _) => {
            let members = &definition(name).filter(|it| !it.is_enum)?.members;
            members.iter().map(|it| Choice::new(it.name, "", &*it.doc)).collect()
        }
        (Type::Step, _) => {
            let doc = |key: crate::edit::patch::Key| key.get_documentation().unwrap_or_default();
            owner.action()?.keys().map(|key| Choice::new(key.name(), "", doc(key))).collect()
        }
        (Type::Properties, _) => owner.record()?.fields().iter().map(field).collect(),
        (Type::Params, Some(entry)) => {
            let rest = Choice::new("rest", "", "The bits of `params` that no parameter has.");
            params(entry).chain([rest]).collect()
        }
        (Type::Entry | Type::Values | Type::Where, Some(entry))
            if owner.tag().is_none() || owner.term.members().is_some() =>
        {
            let is_indexed = owner.scope.chunk.is_some_and(|it| it.1.is_indexed())
                && owner.parent.is_some_and(|it| matches!(it.takes, Type::Entries(None)));
            let doc = "The entry's position in its chunk, by which others point at it.";
            let index = (is_indexed || matches!(owner.takes, Type::Where))
                .then(|| Choice::new("index", "", doc));
            let lists =
                entry.record().lists().iter().map(|it| Choice::new(it.name(), "", it.doc()));
            let own = params(entry)
                .filter(|_| owner.scope.layout.is_none() && !matches!(owner.takes, Type::Entry));
            own.chain(index).chain(entry.fields().map(field)).chain(lists).collect()
        }
        _ => return None,
    })
}

/// Those that mean something with the entry's settings come first.
fn params(entry: Entry) -> impl Iterator<Item = Choice> {
    let (meant, others): (Vec<_>, Vec<_>) =
        entry.all_params().iter().partition(|it| entry.means(it) && !it.is_quiet);
    meant.into_iter().chain(others).map(|field| {
        let when = field.conditions().next().map(|test| format!("if {test}"));
        Choice::new(field.name(), when.unwrap_or_default(), field.doc())
    })
}
