//! The left side of a comparison: what is asked about.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::EntryRef;
use crate::{
    Game, Value,
    analysis::{
        flags::Rules,
        ocarina::{assets::Assets, segments::SegmentUses},
    },
    diagnostic::Diagnostics,
    model::{
        layout::Entry,
        schema::{Field, GameSchema, Target},
    },
    project::Project,
};

/// A name, perhaps with a mask.
#[derive(Clone, Debug)]
pub(super) struct Subject {
    /// In lower case, as it is shown: `params & 0xFF`.
    pub title: String,
    /// In lower case, without its prefix.
    pub name: String,
    pub kind: SubjectKind,
    pub mask: Option<u32>,
    pub span: Range<usize>,
    /// By game, if it names a role of flags there.
    rules: Arc<[OnceLock<Option<LoadedRules>>; Game::ALL.len()]>,
    segments: Arc<OnceLock<SegmentUses>>,
}

type LoadedRules = Result<Rules, crate::Error>;

/// What a name is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SubjectKind {
    Fact(Fact),
    /// A role or a field of the record, and failing those a parameter.
    Plain,
    /// `params.NAME`.
    Param,
    /// `refers.NAME`.
    Role,
}

/// What is true of an entry without being one of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    Stage,
    Room,
    Chunk,
    Layer,
    Index,
    List,
    ListIndex,
    FileKind,
    TestStage,
    Class,
    Category,
    /// A segment of Ocarina of Time, and whether to count those that an actor sets, and reads.
    Segment([bool; 2]),
}

pub(super) const FACTS: [(&str, Fact); 14] = [
    ("stage", Fact::Stage),
    ("room", Fact::Room),
    ("chunk", Fact::Chunk),
    ("layer", Fact::Layer),
    ("index", Fact::Index),
    ("list", Fact::List),
    ("list_index", Fact::ListIndex),
    ("file_kind", Fact::FileKind),
    ("test_stage", Fact::TestStage),
    ("class", Fact::Class),
    ("category", Fact::Category),
    ("segment", Fact::Segment([true, true])),
    ("sets_segment", Fact::Segment([true, false])),
    ("reads_segment", Fact::Segment([false, true])),
];

/// The fields of a record, or the parameters of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldOwner {
    Record,
    Class,
}

impl Subject {
    pub fn new(written: &str, mask: Option<u32>, span: Range<usize>) -> Self {
        let written = written.to_ascii_lowercase();
        let fact = FACTS.iter().find(|fact| fact.0 == written);
        let (kind, name) = match (fact, written.split_once('.')) {
            (Some(fact), _) => (SubjectKind::Fact(fact.1), &*written),
            (_, Some(("params", name))) => (SubjectKind::Param, name),
            (_, Some(("refers", name))) => (SubjectKind::Role, name),
            _ => (SubjectKind::Plain, &*written),
        };
        let title = mask.map_or(written.clone(), |mask| format!("{written} & {mask:#X}"));
        Self {
            title,
            name: name.to_owned(),
            kind,
            mask,
            span,
            rules: Arc::default(),
            segments: Arc::default(),
        }
    }

    /// Whether every report shows it anyway.
    pub fn is_address(&self) -> bool {
        matches!(self.kind, SubjectKind::Fact(fact) if !matches!(fact, Fact::Class | Fact::Category | Fact::Segment(_)))
    }

    /// The name as it was written, without the mask.
    pub fn written(&self) -> &str {
        self.title.split(' ').next().unwrap_or_default()
    }

    pub fn is_role(&self, schema: &GameSchema) -> bool {
        matches!(self.kind, SubjectKind::Plain | SubjectKind::Role)
            && schema.role(&self.name).is_some()
    }

    /// The game's flags, if it names a role of theirs.
    pub fn rules(&self, schema: &'static GameSchema) -> Option<&LoadedRules> {
        let load = || {
            let role = schema.role(&self.name).filter(|_| self.is_role(schema))?;
            matches!(role.target, Target::Flag).then(|| Rules::load(schema))
        };
        self.rules[schema.game() as usize].get_or_init(load).as_ref()
    }

    /// The flags of its role that the actor's code uses, with the mask applied.
    pub fn fixed_flags(&self, entry: Entry) -> impl Iterator<Item = i64> {
        let rules = self.rules(entry.record().schema()).into_iter().flatten();
        let flags = rules.flat_map(move |rules| rules.fixed_flags(entry, &self.name));
        flags.map(|flag| self.mask.map_or(flag, |mask| flag & i64::from(mask)))
    }

    /// The segments that it asks about, if it does.
    pub fn segments(&self, entry: Entry) -> Option<Vec<u8>> {
        let SubjectKind::Fact(Fact::Segment(which)) = self.kind else { return None };
        let (schema, name) = (entry.record().schema(), entry.record().actor_field());
        // Only Ocarina of Time numbers its actors.
        let actor = name.and_then(|name| entry.number(name)?.try_into().ok());
        let uses = || self.segments.get_or_init(|| SegmentUses::known(schema).unwrap_or_default());
        Some(actor.map(|actor| uses().of(actor, which)).unwrap_or_default())
    }

    /// Scans the object files of the first source, if it asks about segments. Tells whether some that
    /// matter are missing.
    pub fn read_objects(&self, sources: &[Project]) -> Result<bool, Diagnostics> {
        let SubjectKind::Fact(Fact::Segment([_, true])) = self.kind else { return Ok(false) };
        if let Some(first) = sources.first().filter(|_| self.segments.get().is_none()) {
            _ = self.segments.set(SegmentUses::scan(&Assets::new(first, &Default::default())?)?);
        }
        Ok(self.segments.get().is_some_and(|uses| uses.is_partial))
    }

    /// The one of `fields` that it names outright.
    pub fn field_among(
        &self,
        fields: &'static [Field],
        owner: FieldOwner,
        schema: &GameSchema,
    ) -> Option<&'static Field> {
        match (self.kind, owner) {
            // Where `params` is two words, those are its parts.
            (SubjectKind::Plain | SubjectKind::Param, FieldOwner::Record) => {
                Field::find(fields, self.written())
            }
            (SubjectKind::Plain | SubjectKind::Param, FieldOwner::Class)
                if !self.is_role(schema) =>
            {
                Field::find(fields, &self.name)
            }
            _ => None,
        }
    }

    /// Those of `fields` that can have the role that it names.
    pub fn referrers_among(
        &self,
        fields: &'static [Field],
    ) -> impl Iterator<Item = &'static Field> {
        let may_be_role = matches!(self.kind, SubjectKind::Plain | SubjectKind::Role);
        fields.iter().flat_map(Field::scalars).filter(move |field| {
            may_be_role
                && field.is_whole_number()
                && field.refers().iter().any(|reference| reference.role.name == self.name)
        })
    }
}

/// Whether the entry has this field of its record or class: it has its meaning, or a dump shows it.
pub(super) fn has(entry: Entry, field: &'static Field) -> bool {
    entry.means(field) || entry.params().any(|shown| std::ptr::eq(shown, field))
}

impl Fact {
    /// Its value, unless the entry lacks it.
    pub fn value<'a>(self, at: &EntryRef<'a>) -> Option<Value<'a>> {
        let number = |number: Option<u8>| number.map_or(Value::None, Value::from);
        let index = |index: usize| Value::Int(index as i64);
        let name = |name: String| Value::Name(name.into());
        Some(match self {
            Self::Stage => at.place.stage?.into(),
            Self::Room => number(at.place.room),
            Self::Chunk => at.chunk.magic().to_string().into(),
            Self::Layer => number(at.chunk.layer()),
            Self::Index => index(at.index),
            Self::List => Value::Name(at.within.last()?.list.name().into()),
            Self::ListIndex => index(at.within.last()?.index),
            Self::FileKind => name(at.place.kind?.to_string()),
            Self::TestStage => at.place.is_test_stage().into(),
            Self::Class => Value::Name(at.entry.class()?.name.as_str().into()),
            Self::Segment(_) => return None,
            Self::Category => name(format!("{:?}", at.entry.class()?.category)),
        })
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Room | Self::Layer | Self::Index | Self::ListIndex | Self::Segment(_))
    }
}
