//! A field to ask about, a place to go to, and a few words for an entry.

use itertools::Itertools;

use crate::{
    Layout,
    analysis::{
        check::Finding,
        entry_ref::{Item, plain_text},
        references::ExitTarget,
    },
    model::{
        layout::{Chunk, Entry, Referral},
        schema::{Field, GameSchema, Shape},
    },
    project::Location,
};

/// One field of an entry. The entry need not be in a layout yet.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    /// The chunk that holds the entry or its owner, which tells the layer.
    pub chunk: Option<&'a Chunk>,
    /// The entry, or the item of a list.
    pub entry: Entry<'a>,
    /// A field, a parameter or one part of a tuple.
    pub field: &'static Field,
}

/// A place in a project: a file, an entry, or a field of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spot {
    /// The file.
    pub location: Location,
    /// The index of the chunk in [`Layout::chunks`], and that of the entry in it.
    pub entry: Option<(usize, usize)>,
    /// Each list and index on the way down to an item.
    pub items: Vec<(&'static str, usize)>,
    /// The name of the field.
    pub field: Option<&'static str>,
    /// A few words for what is there.
    pub label: String,
}

impl Site<'_> {
    /// The references that the field makes, or would make if it held a number.
    pub(super) fn possible_referrals(self) -> impl Iterator<Item = Referral> {
        self.entry.possible_references().filter(move |it| std::ptr::eq(it.field, self.field))
    }

    /// The references that it makes with the number that it holds.
    pub(super) fn referrals(self) -> impl Iterator<Item = Referral> {
        self.entry.references().filter(move |it| std::ptr::eq(it.field, self.field))
    }
}

impl Spot {
    /// The entry with these indexes of a chunk and within it, to ask for its [referrers](super::referrers).
    pub fn of(location: &Location, entry: (usize, usize)) -> Self {
        Self { entry: Some(entry), ..Self::file(location, String::new()) }
    }

    pub(crate) fn of_finding(finding: &Finding) -> Self {
        let (entry, field) = (finding.chunk_place.zip(finding.index), finding.field);
        Self {
            entry,
            field,
            items: finding.items.clone(),
            ..Self::file(&finding.location, String::new())
        }
    }

    pub(super) fn file(location: &Location, label: String) -> Self {
        Self { location: location.clone(), entry: None, items: Vec::new(), field: None, label }
    }

    /// An entry of `layout`, or an item `within` it.
    pub(crate) fn entry(
        (location, layout): (&Location, &Layout),
        (chunk, index): (usize, usize),
        within: &[Item],
        field: Option<&'static Field>,
    ) -> Self {
        let entry = layout.chunks()[chunk].table().and_then(|table| table.entry(index).ok());
        let label = entry.map(summary).filter(|label| !label.is_empty());
        let label = label.unwrap_or_else(|| format!("{} {index}", layout.chunks()[chunk].name()));
        Self {
            entry: Some((chunk, index)),
            items: within.iter().map(|item| (item.list.name(), item.index)).collect(),
            field: field.map(Field::name),
            ..Self::file(location, label)
        }
    }
}

/// The English name of a room if it has one, or else of its stage.
pub(super) fn place_title<'s>(
    schema: &'s GameSchema,
    stage: &str,
    room: Option<i64>,
) -> Option<&'s str> {
    let stage = schema.stage(stage)?;
    let own = room.and_then(|room| stage.room_title(room.try_into().ok()?));
    own.or(Some(&stage.title)).filter(|title| !title.is_empty())
}

/// The name of an entry's actor, or its own.
pub(crate) fn name(entry: Entry) -> Option<String> {
    let record = entry.record();
    let field = record.actor_field().or(record.field("name")).filter(|it| entry.means(it));
    entry.key().or_else(|| Some(plain_text(entry.value(field?), field).into_owned()))
}

/// A few words that tell an entry from the others of its chunk.
pub(crate) fn summary(entry: Entry) -> String {
    const FIELDS_SHOWN: usize = 2;
    let record = entry.record();
    if let Some(ExitTarget { stage, room, spawn, .. }) = ExitTarget::of(entry) {
        let room = room.map(|room| room.number);
        let title = place_title(record.schema(), &stage, room);
        let title = title.map(|title| format!(" ({title})")).unwrap_or_default();
        let room = room.map(|room| format!(" room {room}")).unwrap_or_default();
        return format!("{stage}{room}{title}, spawn {}", spawn.number);
    }
    let lists = entry.lists().map(|(list, items)| format!("{}: {}", list.name(), items.len()));
    let position = entry.position().map(|[x, y, z]| format!("at ({x:.0}, {y:.0}, {z:.0})"));
    let words = match name(entry) {
        Some(name) if !record.places_actors() => name,
        name => name.into_iter().chain(position).chain(lists).join(" "),
    };
    if !words.is_empty() {
        return words;
    }
    let fields = entry.fields().filter(|it| !it.is_quiet && it.shape() != Shape::Bytes);
    let spell = |it: &'static Field| format!("{}: {}", it.name(), it.spell(&entry.value(it)));
    fields.take(FIELDS_SHOWN).map(spell).join(", ")
}
