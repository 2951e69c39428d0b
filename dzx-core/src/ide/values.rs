//! The values that can stand at a node of a text.

use itertools::Itertools;
use strum::{EnumMessage, VariantNames};

use super::{
    grammar::{Catalog, Type, definition},
    node::{Node, Scope},
    source::Source,
};
use crate::{
    Value,
    analysis::{
        check,
        xref::{self, Choice},
    },
    edit::patch::Action,
    files::{folder, slashed},
    formats::names::has_extension,
    model::schema::{Field, GameSchema, Record, Shape, Target},
    syntax::tree::Term,
};

/// Each value that suits the node, as it is spelt.
pub(super) fn of(source: &Source, node: &Node) -> Vec<Choice> {
    let words = |all: &[(&str, &str)]| all.iter().map(|it| Choice::new(it.0, it.1, "")).collect();
    match node.takes {
        Type::Bool => words(&[("true", ""), ("false", "")]),
        Type::Words(all) => words(all),
        Type::Named(name) => {
            let variants =
                definition(name).filter(|it| it.is_enum).into_iter().flat_map(|it| &it.members);
            variants.map(|it| Choice::new(it.name, "", &*it.doc)).collect()
        }
        Type::Step => {
            let doc = |name: &str| name.parse::<Action>().ok()?.get_documentation();
            Action::VARIANTS
                .iter()
                .map(|&it| Choice::new(it, "", doc(it).unwrap_or_default()))
                .collect()
        }
        Type::Name(catalog) => names(source, node, catalog).unwrap_or_default(),
        Type::Room => rooms(source, node.scope),
        Type::Field(field) => of_field(source, node, field),
        _ => Vec::new(),
    }
}

fn of_field(source: &Source, node: &Node, field: &'static Field) -> Vec<Choice> {
    let is_flag = field.refers().iter().any(|it| matches!(it.role.target, Target::Flag));
    let mut choices = match (source.view(node.scope), node.site(), node.scope.schema) {
        (Some(view), Some(site), _) => {
            [xref::flag_choices(&view, site), xref::choices(&view, site)].concat()
        }
        (_, Some(site), _) => xref::known_choices(source.index(), site),
        _ => xref::named_values(field),
    };
    if choices.is_empty() && node.scope.entry.is_some_and(|it| it.record().key().is_some()) {
        choices = performers(node, field.name());
    }
    if field.shape() == Shape::Angle {
        choices.extend(
            [90, 180, 270].map(|it| Choice::new(format!("Deg({it})"), "", "An angle in degrees.")),
        );
    }
    if node.scope.step.is_some() {
        let free = is_flag.then(|| Choice::new("Free()", "a flag that nothing uses", ""));
        let variables = variables(node)
            .into_iter()
            .map(|it| Choice::new(format!("Var({})", Value::from(it.0)), "", ""));
        choices = free.into_iter().chain(choices).chain(variables).collect();
    }
    choices
}

/// The actors that events are known to have, or the actions of the one around a node.
pub(super) fn performers(node: &Node, key: &str) -> Vec<Choice> {
    let choice = |name: &str, doc: &str| Choice::new(Value::from(name).to_string(), "", doc);
    let own = node.scope.schema.zip(node.named("actor")).and_then(|it| it.0.performer(it.1));
    match key {
        "actor" => node
            .scope
            .schema
            .iter()
            .flat_map(|it| it.performers())
            .map(|it| choice(&it.about.name, &it.about.doc))
            .collect(),
        "action" => own
            .iter()
            .flat_map(|it| &it.about.actions)
            .map(|it| choice(&it.name, &it.doc))
            .collect(),
        _ => Vec::new(),
    }
}

fn rooms(source: &Source, scope: Scope) -> Vec<Choice> {
    let retail = scope.stage.zip(scope.schema).and_then(|(name, schema)| schema.stage(name));
    let files = scope.stage.zip(source.index()).map_or(&[][..], |(name, index)| index.stage(name));
    let titled = retail.into_iter().flat_map(|stage| &stage.rooms).map(|room| room.0);
    let rooms = files.iter().filter_map(|it| it.location.room()).chain(titled).sorted().dedup();
    let title = |room| retail.and_then(|it| it.room_title(room)).unwrap_or_default();
    let others = [Choice::new("None", "the stage file", ""), Choice::new("Any", "every file", "")];
    rooms.map(|room| Choice::new(room.to_string(), title(room), "")).chain(others).collect()
}

/// The names of a catalog, each in its quotes.
pub(super) fn names(source: &Source, node: &Node, catalog: Catalog) -> Option<Vec<Choice>> {
    let quoted =
        |name: &str, label: &str, doc: &str| Choice::new(Value::from(name).to_string(), label, doc);
    let (root, schema) = (node.ancestors().last()?.term, node.scope.schema);
    // What a schema file defines itself.
    let own = |list| {
        root.member(list)
            .into_iter()
            .flat_map(Term::children)
            .filter_map(|it| it.member("name")?.as_str())
            .map(|it| quoted(it, "", ""))
    };
    Some(match catalog {
        Catalog::Magic => magics(schema?, node.scope),
        Catalog::Stage => xref::stages(schema?, source.index()),
        Catalog::Actor => {
            xref::actors(schema?, schema?.records().find_map(Record::actor_field)?, None)
        }
        Catalog::Class => {
            schema?.classes().map(|it| quoted(&it.name, &it.title, &it.doc)).collect()
        }
        Catalog::Record => {
            own("records").chain(schema?.records().map(|it| quoted(it.name(), "", ""))).collect()
        }
        Catalog::Role => own("roles")
            .chain(schema?.roles().iter().map(|it| quoted(&it.name, "", &it.doc)))
            .collect(),
        Catalog::Enum => {
            own("enums").chain(schema?.enums().map(|it| quoted(it.name(), "", ""))).collect()
        }
        Catalog::List => {
            let lists = schema?.records().flat_map(Record::lists).unique_by(|it| it.name());
            lists.map(|it| quoted(it.name(), "", it.doc())).collect()
        }
        Catalog::Check => {
            let rules = check::rules(node.scope.schemas, schema?.game()).ok()?;
            rules.iter().map(|it| quoted(&it.code, &it.fault, &it.effect)).collect()
        }
        Catalog::PatchFile => {
            let home = source.path.parent()?;
            let paths = folder::children(&home.join("patches")).into_iter();
            let paths = paths.filter_map(|it| Some(slashed(it.strip_prefix(home).ok()?)));
            paths
                .filter(|it| has_extension(it, "ron") || has_extension(it, "json"))
                .map(|it| quoted(&it, "", ""))
                .collect()
        }
        Catalog::Variable => {
            variables(node).into_iter().map(|(name, _)| quoted(name, "", "")).collect()
        }
        Catalog::Label => labels(root).into_iter().map(|(name, _)| quoted(name, "", "")).collect(),
    })
}

/// The chunks that the game reads from this kind of file, each before those of its layers.
fn magics(schema: &'static GameSchema, scope: Scope) -> Vec<Choice> {
    let kind = scope.layout.and_then(|layout| layout.kind());
    let chunks =
        || schema.chunks().filter(|it| kind.is_none_or(|kind| it.about.read_in.contains(&kind)));
    let bases = chunks()
        .map(|it| Choice::new(it.base().value().to_string(), &*it.about.title, &*it.about.doc));
    let layered =
        chunks().cartesian_product(0..schema.about().layers).filter_map(|(chunk, layer)| {
            let title = format!("{} of layer {layer}", chunk.about.title);
            Some(Choice::new(chunk.magic_for(layer)?.value().to_string(), title, &*chunk.about.doc))
        });
    bases.chain(layered).collect()
}

/// A name that a patch gives, and where it does.
pub(super) type Declared<'a> = (&'a str, std::ops::Range<usize>);

/// The variables at a node: those of the rows of the loops around it, and the patch's own.
pub(super) fn variables<'a>(node: &Node<'a>) -> Vec<Declared<'a>> {
    let first_row = |term: &'a Term| term.member("rows")?.children().next();
    let structs =
        node.ancestors().filter_map(|it| it.term.member("variables").or(first_row(it.term)));
    structs
        .flat_map(|it| it.members().unwrap_or_default())
        .map(|it| (&*it.name, it.span.clone()))
        .collect()
}

/// The labels of the steps of a patch or of a group.
pub(super) fn labels<'a>(owner: &'a Term) -> Vec<Declared<'a>> {
    let steps = owner.member("steps").into_iter().flat_map(Term::children);
    let own = |step: &'a Term| step.member("label").and_then(|it| Some((it.as_str()?, it.span())));
    steps.flat_map(|step| own(step).into_iter().chain(labels(step))).collect()
}
