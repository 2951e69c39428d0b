//! What a query can ask about an entry besides its fields.

use super::EntryRef;
use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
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

pub(crate) const FACTS: [(&str, Fact); 14] = [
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
            Self::Category => name(format!("{:?}", at.entry.class()?.category)),
            // There may be several, and the column has them.
            Self::Segment(_) => return None,
        })
    }

    pub fn doc(self) -> &'static str {
        match self {
            Self::Stage => "The stage's folder; its English name also matches.",
            Self::Room => "The room whose file holds the entry; `None` in a stage file.",
            Self::Chunk => "The chunk's magic.",
            Self::Layer => "The layer; `None` for what always loads.",
            Self::Index => "The entry's place in its chunk, from 0.",
            Self::List => "The list that holds an item.",
            Self::ListIndex => "An item's place in its list, from 0.",
            Self::FileKind => "The kind of file.",
            Self::TestStage => "Whether the retail game never enters the stage.",
            Self::Class => "The code that an actor runs.",
            Self::Category => "What sort of thing an actor is.",
            Self::Segment(_) => "In Ocarina of Time, a segment that the actor sets or reads.",
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Room | Self::Layer | Self::Index | Self::ListIndex | Self::Segment(_))
    }
}
