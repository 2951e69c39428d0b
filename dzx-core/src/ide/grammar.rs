//! What each key of dzx's files means, and what it takes. Entries are described by the schemas instead.

use std::sync::LazyLock;

use crate::{
    formats::text,
    model::schema::{Field, List},
    project::manifest,
};

/// What belongs at one place of a text.
#[derive(Clone, Copy)]
pub(super) enum Type {
    /// Nothing is known about it.
    Any,
    Bool,
    List(&'static Type),
    /// The struct or enum of the [`Definition`] with this name.
    Named(&'static str),
    /// One of these words, each with its meaning.
    Words(&'static [(&'static str, &'static str)]),
    /// The name, in quotes, of something that the schemas, the project or the patch have.
    Name(Catalog),
    /// The entries of a chunk, or the items of a list of an entry.
    Entries(Option<&'static List>),
    Entry,
    Params,
    /// Those of an action of an event.
    Properties,
    Field(&'static Field),
    Step,
    /// Fields and their values, in a step.
    Values,
    /// A query, or values.
    Where,
    Room,
}

/// A set of names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Catalog {
    Magic,
    Stage,
    Actor,
    Class,
    Record,
    Role,
    Enum,
    List,
    Check,
    PatchFile,
    Variable,
    Label,
}

/// A struct with its keys, or an enum with its variants.
pub(super) struct Definition {
    pub name: &'static str,
    pub is_enum: bool,
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub name: &'static str,
    pub takes: Type,
    pub doc: String,
}

type Row = (&'static str, Type, &'static str);

const FORMAT: Row = ("format", Type::Any, "The version of this file's syntax.");
const GAME: Row = ("game", Type::Named("Game"), "The game that it is for.");

const LAYOUT: &[Row] = &[
    FORMAT,
    GAME,
    ("kind", Type::Named("Kind"), "The part that the file plays in its stage."),
    ("chunks", Type::List(&Type::Named("Chunk")), "The chunks, in the order of their headers."),
    ("header_order", Type::Bool, "Bodies are stored in the order of the headers."),
    ("fill", Type::Any, "The byte that pads."),
    ("align", Type::Any, "Bodies start on a multiple of this."),
    ("end_align", Type::Any, "The file is padded to a multiple of this."),
    ("before", Type::Any, "Bytes between the headers and the first body."),
    ("trailer", Type::Any, "Bytes after the last body."),
    ("lead", Type::Any, "Bytes between a BZS root and its table."),
    ("filler", Type::Any, "The unread word of a BZS root."),
    ("size", Type::Any, "The size that the file had."),
    (
        "data",
        Type::List(&Type::Named("Data")),
        "The bytes that are no entries. They stay where they are.",
    ),
    (
        "shape",
        Type::Any,
        "A digest of an event list's counts. Its other notes hold only while this does.",
    ),
    ("tables", Type::Any, "The offset and the count of each table of an event list."),
    ("places", Type::Any, "Where an event list stores what is not in Nintendo's order."),
    ("flags", Type::Any, "Where an event list's flags are not numbered as Nintendo's are."),
    ("dense_flags", Type::Bool, "Properties take no numbers from the counter of flags."),
];

const DATA: &[Row] = &[
    ("at", Type::Any, "The offset of these bytes in the file."),
    ("hex", Type::Any, "The bytes."),
];

const CHUNK: &[Row] = &[
    ("magic", Type::Name(Catalog::Magic), "The four letters that say what the chunk holds."),
    ("entries", Type::Entries(None), "Its entries, one on each line."),
    ("layer", Type::Any, "The layer that it belongs to, where the magic does not tell."),
    ("order", Type::Any, "Its place among the stored bodies."),
    ("align", Type::Any, "This body's own alignment."),
    ("after", Type::Any, "Bytes that follow the entries, and move with them."),
    ("size", Type::Any, "Its entries have another known size."),
    ("flat", Type::Bool, "Paths show their counts and offsets."),
    ("label", Type::Any, "The name by which another chunk shares this body."),
    ("shares", Type::Any, "The label of the chunk whose body this one has too."),
    ("count", Type::Any, "The header's count, where it is not the number of entries."),
    ("hex", Type::Any, "The bytes of a chunk that no schema explains."),
    ("at", Type::Any, "The offset at which the body lay, which pointers in it or to it assume."),
    ("pinned", Type::Any, "The bytes point at another part of the file, so no body may move."),
    ("offset", Type::Any, "The header's offset while the chunk is empty."),
    ("filler", Type::Any, "The unread word of a BZS node."),
    ("slots", Type::Any, "How many layers there is a place for."),
    ("header", Type::Any, "The offset at which its layer's header lay."),
    ("points_at", Type::Any, "The offset at which each path's points, or each group's name, lay."),
    ("spare", Type::Any, "The bytes of a command that the game does not read."),
];

const PATCH: &[Row] = &[
    FORMAT,
    GAME,
    ("variables", Type::Any, "The variables of the patch, with their defaults."),
    ("steps", Type::List(&Type::Step), "The steps, which run in order."),
];

const DESTINATION: &[Row] = &[
    ("stage", Type::Name(Catalog::Stage), "The stage that it goes to."),
    ("room", Type::Room, "The room that it goes to, or `None` for the stage file."),
    ("member", Type::Any, "The last names of the path of the layout that it goes to."),
    ("chunk", Type::Name(Catalog::Magic), "The chunk that it goes to."),
    ("layer", Type::Any, "The layer that it goes to, or `None` for the chunk that always loads."),
];

const MANIFEST: &[Row] = &[
    FORMAT,
    ("name", Type::Any, "What players see the mod as."),
    GAME,
    ("id", Type::Any, "The id of its packages, such as `com.example.my_mod`."),
    ("version", Type::Any, "The mod's version."),
    ("author", Type::Any, "Who made it."),
    ("description", Type::Any, "What it is, in a sentence or two."),
    (
        "patches",
        Type::List(&Type::Name(Catalog::PatchFile)),
        "Patches, which run in this order once `files/` is laid over the game.",
    ),
    ("variables", Type::Any, "Values for the patches' variables."),
    ("copy", Type::List(&Type::Named("Copy")), "What a build takes from the user's own game."),
    ("delete", Type::Any, "The files and members that the mod removes from the game."),
    (
        "allow",
        Type::List(&Type::Name(Catalog::Check)),
        "The codes of the checks that are left out.",
    ),
];

const COPY: &[Row] = &[
    ("from", Type::Any, "A file, archive, member or folder of the game."),
    ("to", Type::Any, "The path that the copy gets."),
];

const _: () = assert!(
    LAYOUT.len() == text::LAYOUT_KEYS.len()
        && CHUNK.len() == text::CHUNK_KEYS.len()
        && MANIFEST.len() == manifest::KEYS.len(),
    "each key that a reader takes needs a row above"
);

pub(super) fn definition(name: &str) -> Option<&'static Definition> {
    static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
        let member = |&(name, takes, doc): &Row| Member { name, takes, doc: doc.to_owned() };
        let own = [
            ("Layout", LAYOUT),
            ("Chunk", CHUNK),
            ("Data", DATA),
            ("Patch", PATCH),
            ("Destination", DESTINATION),
            ("Mod", MANIFEST),
            ("Copy", COPY),
        ];
        let own = own.map(|(name, rows)| Definition {
            name,
            is_enum: false,
            members: rows.iter().map(member).collect(),
        });
        own.into_iter().chain(schema_definitions()).collect()
    });
    ALL.iter().find(|definition| definition.name == name)
}

/// The keys of schema files, from the documented source that defines them. It is always formatted,
/// so each item has a line and an indent of its own.
fn schema_definitions() -> Vec<Definition> {
    let (mut all, mut doc, mut renamed) = (Vec::<Definition>::new(), Vec::new(), None);
    let mut is_inside = false;
    let word = |text: &'static str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(text)
    };
    for line in dzx_schemas::DEFINITION.lines() {
        let Some(inner) = line.strip_prefix("    ") else {
            let name = line.strip_prefix("pub struct ").or(line.strip_prefix("pub enum "));
            let is_enum = line.starts_with("pub enum");
            all.extend(name.map(|name| Definition {
                name: word(name),
                is_enum,
                members: Vec::new(),
            }));
            is_inside = name.is_some() || is_inside && line.is_empty();
            continue;
        };
        let Some(owner) = all.last_mut().filter(|_| is_inside) else { continue };
        if let Some(words) = inner.strip_prefix("/// ") {
            doc.push(words.replace("[`", "`").replace("`]", "`"));
        } else if let Some((_, name)) = inner.split_once("rename = \"") {
            renamed = Some(word(name));
        } else if inner.starts_with(char::is_alphabetic) {
            let field = inner.strip_prefix("pub ").and_then(|it| it.split_once(": "));
            let name = renamed
                .take()
                .unwrap_or(field.map_or(word(inner), |it| it.0.trim_start_matches("r#")));
            let takes =
                field.map_or(Type::Any, |it| type_of(owner.name, name, it.1.trim_end_matches(',')));
            owner.members.push(Member { name, takes, doc: std::mem::take(&mut doc).join(" ") });
        }
    }
    all
}

fn type_of(owner: &str, key: &str, written: &'static str) -> Type {
    let inside = |outer| written.strip_prefix(outer)?.strip_suffix('>');
    match (inside("Option<"), inside("Vec<"), written, key) {
        (Some(inner), ..) => type_of(owner, key, inner),
        (_, Some(item), ..) => Type::List(Box::leak(Box::new(type_of(owner, key, item)))),
        (.., "bool", _) => Type::Bool,
        (.., "String", "role") => Type::Name(Catalog::Role),
        (.., "String", "values") => Type::Name(Catalog::Enum),
        (.., "String", "record" | "other_records") => Type::Name(Catalog::Record),
        (.., "String", "placed_in") => Type::Name(Catalog::Magic),
        (.., "String", "class") => Type::Name(Catalog::Class),
        (.., "String", "name") if owner == "ClassDef" => Type::Name(Catalog::Class),
        _ => Type::Named(written),
    }
}
