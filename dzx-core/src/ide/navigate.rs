//! Goes from a value to what it names, and from there to all that name it.

use std::ops::Range;

use super::{
    grammar::{Catalog, Type},
    node::Node,
    source::{FileSpan, Source},
    values,
};
use crate::{
    analysis::xref::{self, Spot},
    files,
    syntax::tree::Term,
};

/// What the value at `offset` leads to. For a flag, that is the entries of the stage that set it.
///
/// A file that has no text to edit, as one that only the game has, is dumped to a read-only one.
pub fn definition(source: &Source, offset: usize) -> Vec<FileSpan> {
    let found = source.root().at(offset, &|node| match (node.takes, node.term.as_str()) {
        (Type::Name(Catalog::PatchFile), Some(name)) => {
            let path = source.path.parent()?.join(name);
            let text = files::read_text(&path).ok()?.1.into();
            Some(vec![FileSpan { path, text, span: 0..0 }])
        }
        (Type::Name(catalog), Some(name)) => {
            Some(vec![source.span(declaration(node, catalog, name)?)])
        }
        _ => Some(
            source.locate(&xref::target(&*source.view(node.scope)?, source.given(node)?)?.spots),
        ),
    });
    found.unwrap_or_default()
}

/// Where a patch or a schema file gives a name of its own.
fn declaration(node: &Node, catalog: Catalog, name: &str) -> Option<Range<usize>> {
    let root = node.ancestors().last()?.term;
    let defined = |list| {
        let names = root
            .member(list)
            .into_iter()
            .flat_map(Term::children)
            .filter_map(|it| it.member("name"));
        names.filter_map(|it| Some((it.as_str()?, it.span()))).collect()
    };
    let declared: Vec<_> = match catalog {
        Catalog::Variable => values::variables(node),
        Catalog::Label => values::labels(root),
        Catalog::Record => defined("records"),
        Catalog::Role => defined("roles"),
        Catalog::Enum => defined("enums"),
        _ => return None,
    };
    Some(declared.into_iter().find(|it| it.0.eq_ignore_ascii_case(name))?.1)
}

/// Every field of the project that uses the flag at `offset`, or that leads where the value there
/// does. Anywhere else in an entry, every field that leads to that entry.
pub fn references(source: &Source, offset: usize, with_declaration: bool) -> Vec<FileSpan> {
    let spots = source.root().at(offset, &|node| {
        let view = source.view(node.scope)?;
        let users =
            source.given(node).map(|site| xref::flag_users(&view, site)).unwrap_or_default();
        if !users.is_empty() {
            return Some(users);
        }
        let named = source.given(node).and_then(|site| xref::target(&view, site)?.spots.pop());
        let own = || {
            let entry = Spot::of(source.location()?, (node.scope.chunk?.0, node.scope.index?));
            Some(Spot { items: node.items(), ..entry })
        };
        let target = named.filter(|it| it.entry.is_some()).or_else(own)?;
        let referrers = xref::referrers(&view, &target);
        Some(with_declaration.then_some(target).into_iter().chain(referrers).collect())
    });
    source.locate(&spots.unwrap_or_default())
}
