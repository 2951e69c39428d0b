//! What a schema file may say. `docs/reference/schemas.md` is the guide.

use serde::{Deserialize, Serialize};

/// The newest version of layout text, patches and schemas.
pub const FORMAT: u32 = 2;

/// Reads RON as every schema file and table is read: `Some(..)` may be left out.
///
/// # Errors
/// The text is not a `T`; the error holds the line and column.
pub fn from_ron<T: serde::de::DeserializeOwned>(text: &str) -> ron::error::SpannedResult<T> {
    ron::Options::default()
        .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
        .with_recursion_limit(32)
        .from_str(text)
}

/// A game whose layouts dzx knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Game {
    /// The Wind Waker, on GameCube and in HD.
    WindWaker,
    /// Twilight Princess.
    TwilightPrincess,
    /// Skyward Sword, on Wii and in HD.
    SkywardSword,
    /// Ocarina of Time.
    OcarinaOfTime,
}

impl Game {
    /// Every game. The first wins when a file could belong to several.
    pub const ALL: [Self; 4] =
        [Self::WindWaker, Self::TwilightPrincess, Self::SkywardSword, Self::OcarinaOfTime];

    /// The name of the game's schema folder, which is also its name on the command line.
    pub const fn slug(self) -> &'static str {
        match self {
            Self::WindWaker => "wind-waker",
            Self::TwilightPrincess => "twilight-princess",
            Self::SkywardSword => "skyward-sword",
            Self::OcarinaOfTime => "ocarina-of-time",
        }
    }
}

impl std::fmt::Display for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

/// The part that a layout file plays in its stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// What lasts for the whole stage; in Ocarina of Time, the scene.
    Stage,
    /// One room.
    Room,
    /// The map of one room, in Twilight Princess.
    Map,
    /// The event list of a stage or a room.
    Events,
    /// The collision of a room or an object, as a DZB.
    Collision,
    /// The triangles of a room's collision, as a KCL.
    Kcl,
    /// The surfaces of the KCL or DZB that has its name.
    Plc,
}

impl Kind {
    /// Every kind of file.
    pub const ALL: [Self; 7] =
        [Self::Stage, Self::Room, Self::Map, Self::Events, Self::Collision, Self::Kcl, Self::Plc];

    /// Whether it is that of a stage, room or map file, and not of a member beside those.
    pub fn is_layout(self) -> bool {
        matches!(self, Self::Stage | Self::Room | Self::Map)
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

/// One schema file. A game's files are read as one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    /// The version of this file's syntax.
    pub format: u32,
    /// The game described.
    pub game: Game,
    /// How the game's files are framed. Exactly one built-in file says this.
    #[serde(default)]
    pub about: Option<About>,
    /// What fields can refer to.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// The chunks, by magic.
    #[serde(default)]
    pub chunks: Vec<ChunkDef>,
    /// The shapes of entries.
    #[serde(default)]
    pub records: Vec<RecordDef>,
    /// The actors and their parameters.
    #[serde(default)]
    pub classes: Vec<ClassDef>,
    /// Who can take part in an event, with their actions and properties.
    #[serde(default)]
    pub performers: Vec<PerformerDef>,
    /// Names for values.
    #[serde(default)]
    pub enums: Vec<EnumDef>,
    /// The retail stages.
    #[serde(default)]
    pub stages: Vec<Stage>,
}

/// What holds for all of a game's files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    /// The game's English title.
    pub title: String,
    /// How chunks are found in a file.
    pub framing: Framing,
    /// The first three letters of its discs' ids.
    #[serde(default)]
    pub disc_ids: Vec<String>,
    /// How many layers there are.
    pub layers: u8,
    /// A layer that is loaded whichever is chosen.
    #[serde(default)]
    pub lasting_layer: Option<u8>,
    /// A file's layer takes the place of its chunks that have none.
    #[serde(default)]
    pub layers_replace: bool,
    /// Pairs of a layer and another, which a file that lacks the first uses instead.
    #[serde(default)]
    pub layer_fallbacks: Vec<(u8, u8)>,
    /// Each stage has a save slot to itself, whose number may start its name: `0x2A-Windmill`.
    #[serde(default)]
    pub numbered_stages: bool,
    /// The chunk in which a stage file has an entry for each of its rooms.
    #[serde(default)]
    pub room_list: Option<String>,
    /// In an old format: a dump writes every field, in the order of the bytes.
    #[serde(default)]
    pub full_dumps: bool,
    /// In an old format: an angle takes `90.0` for 90.
    #[serde(default)]
    pub float_angles: bool,
    /// Its kinds of file.
    pub kinds: Vec<KindDef>,
}

/// How chunks are found in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framing {
    /// One table of headers with file offsets: `.dzr` and `.dzs`.
    Dzx,
    /// Nested tables of nodes with relative offsets: `.bzs`.
    Bzs,
    /// Header commands with segmented addresses: `.zscene` and `.zroom`.
    Scene,
}

/// One kind of file of one game.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KindDef {
    /// The kind.
    pub kind: Kind,
    /// Bytes that retail files carry after their last body.
    #[serde(default)]
    pub trailer: Vec<u8>,
    /// Base magics in the order of retail headers, which places a new chunk. One not listed goes
    /// last. Layers follow in turn; a magic that is listed twice has its second place within them.
    #[serde(default)]
    pub order: Vec<String>,
    /// The same for the bodies, if retail files do not store them in the order of the headers.
    #[serde(default)]
    pub body_order: Vec<String>,
}

/// Something that a field can refer to, such as a switch or a path.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    /// The name used by fields and queries.
    pub name: String,
    /// What it is.
    pub doc: String,
    /// Where the thing referred to lives.
    pub target: Target,
}

/// Where the thing that a role refers to lives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Target {
    /// A bit of the save data.
    Flag,
    /// An entry of a chunk, by position. Removing an entry renumbers these.
    Index {
        /// Base magics; the first that the file has is used.
        chunks: Vec<String>,
        /// The file that holds the chunk.
        file: Reach,
    },
    /// An entry of a chunk, by the value of one of its fields.
    Id {
        /// Base magics; the first that the file has is used.
        chunks: Vec<String>,
        /// The field that holds the id.
        field: String,
        /// The file that holds the chunk.
        file: Reach,
    },
    /// Something outside the layout: an item, a room, a stage, a message.
    Outside,
}

impl Target {
    /// The base magics of the chunks that can hold it; none if it is outside the layouts.
    pub fn chunks(&self) -> &[String] {
        match self {
            Self::Index { chunks, .. } | Self::Id { chunks, .. } => chunks,
            Self::Flag | Self::Outside => &[],
        }
    }
}

/// Which file a reference looks in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    /// The file that holds the reference.
    Own,
    /// The stage file.
    Stage,
    /// Its own file, and then the stage file.
    OwnThenStage,
}

/// A chunk, or a family of layered chunks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChunkDef {
    /// The four letters of the header. For a layered family, those of the base chunk.
    pub magic: String,
    /// A few English words.
    pub title: String,
    /// What the game does with it.
    pub doc: String,
    /// The three letters that a layer's digit follows.
    pub layered: Option<String>,
    /// The record of its entries.
    pub record: String,
    /// Records of other sizes that the same magic can hold.
    pub other_records: Vec<String>,
    /// The kinds of file in which the magic means this, when it has another meaning elsewhere.
    pub only_in: Vec<Kind>,
    /// The kinds of file from which the game reads it.
    pub read_in: Vec<Kind>,
    /// Others point at its entries by position, so the text shows each one's `index`.
    pub indexed: bool,
    /// How the entries are stored.
    pub storage: Storage,
    /// The code of the header command that it stands for, and its form, in Ocarina of Time.
    pub command: Option<(u8, CommandForm)>,
}

/// How a header command of eight bytes holds its chunk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CommandForm {
    /// These bytes of the command, numbered from 0, are the one entry.
    Inline(Vec<u8>),
    /// The one entry is the address of something that is kept as bytes.
    Address,
    /// It holds the count and the address of the entries.
    Counted,
    /// It points at spawns, which have no count.
    Spawns,
    /// It points at exits of two or four bytes, which have no count.
    Exits,
    /// It points at paths, which have no count.
    Paths,
    /// It points at the addresses of the layers' headers.
    Headers,
    /// The one entry is all of any command that no other chunk explains.
    Raw,
}

/// How a chunk's entries are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Storage {
    /// One after another.
    #[default]
    Plain,
    /// A 32-bit file offset for each entry, then the entries.
    Pointed,
    /// A 16-bit offset for each entry, then NUL-terminated strings. The record is one `Text`.
    Strings,
    /// One entry, whatever the header's count says.
    Single,
    /// No entries: the slots of the layers.
    Layers,
    /// No entries: bytes that dzx works out from the other chunks, and keeps while those are unchanged.
    Derived,
}

/// The shape of an entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordDef {
    /// The name by which chunks and lists use it.
    pub name: String,
    /// Its size in bytes, which the fields must tile.
    pub size: u16,
    /// The fields, in the order of their bytes.
    pub fields: Vec<FieldDef>,
    /// The lists that an entry owns.
    pub lists: Vec<ListDef>,
    /// The field that names the actor, whose class gives `params` its fields.
    pub actor: Option<String>,
    /// The class of every entry, whatever its name.
    pub class: Option<String>,
    /// The record is one field, and a list of it is written as plain values on one line.
    pub bare: bool,
    /// The text field that names an entry among those of its table. A field `label` tells namesakes
    /// apart. Queries, steps and references reach the entry by these.
    pub key: Option<String>,
}

/// A field of a record, a bit field within one, or a parameter of a class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FieldDef {
    /// Its name in the text. A holder of `bits` or `cases` has none.
    pub name: String,
    /// What it means, with its unit.
    pub doc: String,
    /// How it is stored. Bit fields and parameters take this from their word.
    #[serde(rename = "type")]
    pub stored: Option<Stored>,
    /// Makes it a tuple with these parts: `["x", "y", "z"]`.
    pub parts: Vec<String>,
    /// Makes it a tuple of so many parts, numbered from 0.
    pub count: Option<u8>,
    /// Splits the word into bit fields, which must tile it.
    pub bits: Vec<FieldDef>,
    /// Readings of the same bytes. The first whose condition holds is used; the last has none.
    pub cases: Vec<CaseDef>,
    /// The word that a parameter lies in: `params` if left out, else such as `rot.x`.
    pub word: Option<String>,
    /// The bits of a bit field or parameter. One run is shifted down; scattered bits stay in place.
    pub mask: Option<u32>,
    /// A second run of bits, which continues the value above those of `mask`.
    pub high_mask: Option<u32>,
    /// How the number is written.
    pub show: Show,
    /// The value that means "unused", written `None`.
    pub none: Option<i64>,
    /// The value when the text leaves it out; otherwise `none`, otherwise 0.
    pub default: Option<i64>,
    /// The default of a `Text`.
    pub default_text: Option<String>,
    /// The enum that names its values.
    pub values: Option<String>,
    /// What it refers to.
    pub refers: Vec<ReferenceDef>,
    /// The parameter has this meaning only while all of these hold.
    pub when: Vec<ConditionDef>,
    /// In text of an earlier format than this, leaving the parameter out leaves its bits to the base.
    pub since: Option<u32>,
    /// A dump leaves it out while it has its default.
    pub quiet: bool,
}

/// One reading of bytes that have several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaseDef {
    /// When it is the right one.
    pub when: Vec<ConditionDef>,
    /// Its fields.
    pub fields: Vec<FieldDef>,
}

/// How a field is stored. Numbers are big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stored {
    /// An unsigned byte.
    U8,
    /// An unsigned 16-bit number.
    U16,
    /// An unsigned 32-bit number.
    U32,
    /// A signed byte.
    I8,
    /// A signed 16-bit number.
    I16,
    /// A signed 32-bit number.
    I32,
    /// A 32-bit float.
    F32,
    /// 16 bits, with 0x10000 to the turn.
    Angle,
    /// Shift-JIS text in so many bytes, padded with NUL.
    Text(u8),
    /// So many bytes of unknown shape, written as a hex string.
    Bytes(u8),
}

/// How a number is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Show {
    /// In decimal.
    #[default]
    Decimal,
    /// In hexadecimal.
    Hex,
    /// A single bit, as `true` or `false`.
    Bool,
    /// A bit field whose top bit is its sign.
    Signed,
}

/// A test of another field of the same entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConditionDef {
    /// A field of the class or the record, or a part such as `rot.x`.
    pub field: String,
    /// It must hold one of these.
    pub is: Vec<i64>,
    /// It must hold none of these.
    pub not: Vec<i64>,
    /// It must hold at least this.
    pub min: Option<i64>,
    /// It must hold at most this.
    pub max: Option<i64>,
}

impl ConditionDef {
    /// Whether it holds when the field has this number.
    pub fn admits(&self, number: i64) -> bool {
        (self.is.is_empty() || self.is.contains(&number))
            && !self.not.contains(&number)
            && self.min.is_none_or(|min| number >= min)
            && self.max.is_none_or(|max| number <= max)
    }
}

/// `type is 1 or 2`, `type is at least 7 and not 15`.
impl std::fmt::Display for ConditionDef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let any = |numbers: &[i64]| {
            let numbers: Vec<_> = numbers.iter().map(i64::to_string).collect();
            (!numbers.is_empty()).then(|| numbers.join(" or "))
        };
        let tests = [
            any(&self.is),
            self.min.map(|min| format!("at least {min}")),
            self.max.map(|max| format!("at most {max}")),
            any(&self.not).map(|numbers| format!("not {numbers}")),
        ];
        let tests: Vec<_> = tests.into_iter().flatten().collect();
        write!(f, "{} is {}", self.field, tests.join(" and "))
    }
}

/// What a field refers to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReferenceDef {
    /// The name of a [`Role`].
    pub role: String,
    /// It refers only while all of these hold.
    pub when: Vec<ConditionDef>,
    /// It refers only for these actor names of the class.
    pub actors: Vec<String>,
    /// Values from this one up mean something else.
    pub below: Option<i64>,
    /// What is done to a flag, as far as is known.
    pub access: Vec<Access>,
    /// The field that says how many consecutive flags are used.
    pub run_field: Option<String>,
    /// A fixed number of consecutive flags is used.
    pub run: Option<u8>,
    /// The first flag used is so far from the field's value.
    pub offset: i8,
    /// The flag is in this save slot, whatever the stage.
    pub save_slot: Option<u8>,
    /// The field that gives the room to which the reference applies, if not the file's.
    pub room_field: Option<String>,
    /// The flag is that of the room that the player is in, wherever the actor is placed.
    pub current_room: bool,
    /// The code copes with a target that does not exist or a flag that is never set, so that is no mistake.
    pub optional: bool,
    /// Many actors are meant to set this flag together, so sharing it is no mistake.
    pub shared: bool,
    /// Judged from the field's name, not traced in the game's code.
    pub inferred: bool,
}

/// What is done to a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Access {
    /// It is tested.
    Reads,
    /// It is turned on.
    Sets,
    /// It is turned off.
    Clears,
}

impl Access {
    /// `reads`, `sets` or `clears`.
    pub fn verb(self) -> &'static str {
        ["reads", "sets", "clears"][self as usize]
    }
}

/// A list that an entry owns. Its count and offset are kept up by dzx and not shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListDef {
    /// Its name in the text.
    pub name: String,
    /// What it holds.
    pub doc: String,
    /// The record of its items.
    pub record: String,
    /// What sort of items it has.
    pub holds: Holds,
    /// The field that holds the number of items. An event list has neither this nor `offset`.
    pub count: String,
    /// The field that holds their place.
    pub offset: String,
    /// What the offset counts from.
    pub from: Origin,
    /// The offset counts items, not bytes.
    pub in_items: bool,
    /// The entry has this list only while all of these hold.
    pub when: Vec<ConditionDef>,
}

/// What sort of items a list has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Holds {
    /// Entries of its record.
    #[default]
    Entries,
    /// Texts, each of which names another item of the same entry by the keys that lead to it.
    Names,
    /// One item with a record of its own, whose fields are the properties that the owner has.
    Properties,
}

/// What a list's offset counts from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The start of the file.
    File,
    /// The start of the chunk's body.
    #[default]
    Chunk,
    /// The start of the entry that owns the list.
    Entry,
    /// The first entry of the chunk with this magic, where the items are stored.
    Pool(String),
}

/// Actors that run the same code, and so share parameters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassDef {
    /// The name that the decompilation gives it.
    pub name: String,
    /// A few English words.
    pub title: String,
    /// Anything more worth knowing.
    pub doc: String,
    /// What sort of thing it is.
    pub category: Category,
    /// The names by which it is placed.
    pub actors: Vec<Actor>,
    /// Its parameters. Of those that overlap, a dump shows the first whose condition holds.
    pub params: Vec<FieldDef>,
    /// The bits of `params` that no field covers, when the text leaves them out; one number a word.
    pub default_rest: Vec<u32>,
    /// What must be loaded with it, or listed for it.
    pub needs: Vec<Need>,
    /// Settings with which it cannot work.
    pub faults: Vec<Fault>,
    /// Where it takes the player away on contact.
    pub warp: Option<Warp>,
}

/// Something that an actor needs beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Need {
    /// What is needed.
    pub what: Resource,
    /// It is needed only while all of these hold.
    #[serde(default)]
    pub when: Vec<ConditionDef>,
    /// It is needed only by these actor names of the class.
    #[serde(default)]
    pub actors: Vec<String>,
    /// Without it the game crashes or hangs; otherwise only the actor fails.
    #[serde(default)]
    pub fatal: bool,
    /// What happens without it.
    #[serde(default)]
    pub doc: String,
}

/// What an actor can need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resource {
    /// Another actor that loads with it: any one of these classes or actor names.
    Actor(Vec<String>),
    /// All of these effects in a loaded particle bank, in The Wind Waker.
    Particles(Vec<u16>),
    /// All of these archives in an `ARCN` that loads with it, in Skyward Sword.
    Archives(Vec<String>),
    /// All of these objects in its room's list, in Ocarina of Time.
    Objects(Vec<u16>),
    /// All of these files in the stage's archive.
    Members(Vec<String>),
    /// All of these events in the stage's event list, in The Wind Waker.
    Events(Vec<String>),
    /// The entry that a role and a number name, as if a field held them: `Entry("spawn", 0)`.
    Entry(String, i64),
}

/// Settings with which an actor cannot work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fault {
    /// The settings. A finding points at the field of the last condition.
    pub when: Vec<ConditionDef>,
    /// It applies only to these actor names of the class.
    pub actors: Vec<String>,
    /// The game crashes or hangs; otherwise only the actor fails.
    pub fatal: bool,
    /// What happens.
    pub doc: String,
}

/// The area around an actor in which it takes the player away, with no button pressed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Warp {
    /// The radius of an upright cylinder.
    pub radius: f32,
    /// How far it reaches above and below the actor; without limit if left out.
    pub height: Option<f32>,
    /// It is a box instead, which stands on the actor, turns with it and is twice the radius wide.
    pub square: bool,
    /// Its size is multiplied by the entry's `scale`.
    pub scaled: bool,
    /// It warps only while all of these hold.
    pub when: Vec<ConditionDef>,
    /// Only these actor names of the class warp.
    pub actors: Vec<String>,
}

/// What sort of thing a class is.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Category {
    /// An object, or anything not sorted.
    #[default]
    Object,
    /// The player.
    Player,
    /// An enemy or a boss.
    Enemy,
    /// A character or an animal.
    Character,
    /// A chest.
    Chest,
    /// Something to pick up.
    Pickup,
    /// A door.
    Door,
    /// Grass, flowers and trees.
    Plant,
    /// Something unseen that acts on an area or on flags.
    Trigger,
}

/// A name by which a class is placed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actor {
    /// The name, in the game's letter case.
    pub name: String,
    /// The number that files hold instead of the name, in Ocarina of Time.
    pub id: Option<u16>,
    /// A few English words, where the class's title is not enough.
    pub title: String,
    /// The argument that the game hands to the class for this name.
    pub subtype: Option<i16>,
    /// The base magics in which the retail game places it, commonest first.
    pub placed_in: Vec<String>,
    /// Parameters whose default for this name is not the class's, such as a colour or a size.
    pub defaults: Vec<(String, i64)>,
}

/// Someone who can take part in an event.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PerformerDef {
    /// The name that events give it.
    pub name: String,
    /// Other names that mean the same.
    pub aliases: Vec<String>,
    /// What it is.
    pub doc: String,
    /// The `type` of an event's actor of this name, when the text leaves that out.
    #[serde(rename = "type")]
    pub usual_type: i32,
    /// Only so many letters of an action's name count.
    pub prefix: Option<u8>,
    /// The properties that any of its actions can have.
    pub properties: Vec<PropertyDef>,
    /// What it can do.
    pub actions: Vec<ActionDef>,
}

/// Something that a performer can do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ActionDef {
    /// Its name, in the game's letter case.
    pub name: String,
    /// What it does.
    pub doc: String,
    /// Those of the performer's properties that it is known to come with.
    pub uses: Vec<String>,
    /// The properties without which it halts the game.
    pub requires: Vec<String>,
    /// Properties of its own, which outrank the performer's.
    pub properties: Vec<PropertyDef>,
    /// It leaves the stage, and so is never done.
    pub leaves: bool,
}

/// A setting of an action.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PropertyDef {
    /// Its name, in the game's letter case.
    pub name: String,
    /// The type that the game asks for.
    #[serde(rename = "type")]
    pub stored: PropertyType,
    /// What it means, with its unit.
    #[serde(default)]
    pub doc: String,
    /// How a whole number is written.
    #[serde(default)]
    pub show: Show,
    /// The whole number that means "unused", written `None`.
    #[serde(default)]
    pub none: Option<i64>,
    /// The enum that names its values.
    #[serde(default)]
    pub values: Option<String>,
    /// What it refers to.
    #[serde(default)]
    pub refers: Vec<ReferenceDef>,
}

/// The type of a property, in the order of the numbers that files give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropertyType {
    /// 32-bit floats.
    Float,
    /// Triples of floats.
    Vector,
    /// Floats of a type that no retail file has.
    Type2,
    /// Signed 32-bit numbers.
    Int,
    /// One Shift-JIS text.
    Text,
}

impl PropertyType {
    /// Every type, by its number.
    pub const ALL: [Self; 5] = [Self::Float, Self::Vector, Self::Type2, Self::Int, Self::Text];

    /// Its name in schemas and in text.
    pub const fn name(self) -> &'static str {
        ["Float", "Vector", "Type2", "Int", "Text"][self as usize]
    }

    /// The bytes in one value; for text, in one letter.
    pub const fn size(self) -> usize {
        [4, 12, 4, 4, 1][self as usize]
    }
}

/// Names for the values of a field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnumDef {
    /// The name by which fields use it.
    pub name: String,
    /// The number, its name in the text, and English words for it (which may be empty).
    /// If a number has two names, dumps use the first.
    pub values: Vec<(i64, String, String)>,
}

/// A stage of the retail game.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stage {
    /// The name of its folder.
    pub name: String,
    /// Its English name.
    pub title: String,
    /// The save slot of its flags.
    pub save_slot: Option<u8>,
    /// The game never enters it.
    pub unused: bool,
    /// It has at least so many rooms. A folder with fewer is only part of the game.
    pub room_count: u8,
    /// English names of rooms.
    pub rooms: Vec<(u8, String)>,
}

impl Stage {
    /// The English name of one of its rooms.
    pub fn room_title(&self, room: u8) -> Option<&str> {
        self.rooms.iter().find(|known| known.0 == room).map(|known| known.1.as_str())
    }
}
