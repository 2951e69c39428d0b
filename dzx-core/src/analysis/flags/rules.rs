//! What a game's flags are: `tables/flags.ron` and `tables/fixed-flags.ron`.

use std::ops::RangeInclusive;

use dzx_schemas::definition::ConditionDef;
use itertools::Itertools;
use serde::Deserialize;

use crate::{
    diagnostic::{Cause, Error, suggest},
    model::{
        layout::Entry,
        schema::{Access, GameSchema, Target},
    },
};

/// The flags of one game.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(super) schema: &'static GameSchema,
    pub(super) kinds: Vec<FlagKind>,
    /// The flags that the game uses whatever is placed.
    pub(super) global: Vec<FixedFlags>,
    /// Those that the code of a class uses, by its name.
    by_class: foldhash::HashMap<String, Vec<FixedFlags>>,
}

/// The flags of one role: a row of `flags.ron`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FlagKind {
    /// The role by which fields refer to them.
    pub role: String,
    /// Their numbers are written in hex.
    #[serde(default)]
    pub hex: bool,
    /// A whole byte of unknown meaning may be one. [`Self::field_bits`] is the safer guess.
    #[serde(default)]
    pub fills_a_byte: bool,
    /// Actors keep one in so many bits at any shift, so any such bits of unknown meaning may be one.
    pub field_bits: Option<u8>,
    /// Code and scripts use most of them, so layouts cannot show that one is free.
    #[serde(default)]
    pub mostly_unseen: bool,
    /// The numbers that exist.
    pub(super) ranges: Vec<FlagBlock>,
}

/// Flags that the game keeps together.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FlagBlock {
    pub first: u16,
    last: u16,
    pub shared_by: SharedBy,
    /// They are written to the save file.
    #[serde(default)]
    pub saved: bool,
    /// How long they last, or what goes wrong.
    pub doc: String,
}

/// Where the same number is the same flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum SharedBy {
    /// Everywhere.
    Game,
    /// In the stages that have one save slot.
    SaveSlot,
    /// In one room.
    Room,
    /// Nowhere: the game takes the number, but has no such flag.
    Nobody,
}

/// Flags whose numbers are in the game's code: a row of `fixed-flags.ron`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FixedFlags {
    pub role: String,
    pub flags: Vec<u16>,
    /// With only this, the row holds in that slot. With no `class` either, it holds everywhere.
    pub save_slot: Option<u16>,
    /// The row holds wherever such an actor is placed and meets `when`.
    class: Option<String>,
    #[serde(default)]
    when: Vec<ConditionDef>,
    #[serde(default)]
    pub access: Vec<Access>,
    #[serde(default)]
    pub doc: String,
}

impl Rules {
    /// Reads the game's tables, and the modder's own. Keep the result: this parses them each time.
    ///
    /// # Errors
    /// A modder's own table has a mistake.
    pub fn load(schema: &'static GameSchema) -> Result<Self, Error> {
        let mut kinds: Vec<FlagKind> = Vec::new();
        for kind in schema.tables::<Vec<FlagKind>>("flags")?.into_iter().flatten() {
            kinds.retain(|earlier| earlier.role != kind.role);
            kinds.push(kind);
        }
        let roles = schema.roles().iter().filter(|role| matches!(role.target, Target::Flag));
        let roles: Vec<_> = roles.map(|role| &role.name).collect();
        if let Some(kind) = kinds.iter().find(|kind| !roles.contains(&&kind.role)) {
            return Err(unknown("flags", "flag role", &kind.role, roles));
        }
        let mut rules = Self { schema, kinds, global: Vec::new(), by_class: Default::default() };
        for row in schema.tables::<Vec<FixedFlags>>("fixed-flags")?.into_iter().flatten() {
            rules.validate(&row)?;
            match &row.class {
                Some(class) => rules.by_class.entry(class.clone()).or_default().push(row),
                None => rules.global.push(row),
            }
        }
        Ok(rules)
    }

    fn validate(&self, row: &FixedFlags) -> Result<(), Error> {
        let fail = |noun, name, known| Err(unknown("fixed-flags", noun, name, known));
        if self.of_role(&row.role).is_none() {
            return fail("flag role", &row.role, self.kinds.iter().map(|it| &it.role).collect());
        }
        let Some(name) = &row.class else { return Ok(()) };
        let Some(class) = self.schema.class(name) else {
            return fail("class", name, self.schema.classes().map(|it| &it.name).collect());
        };
        let params = || class.params.iter().map(|param| &param.name);
        let wrong = row.when.iter().find(|test| !params().contains(&test.field));
        wrong.map_or(Ok(()), |test| fail("parameter", &test.field, params().collect()))
    }

    /// The kind with this role or [short name](FlagKind::name), in any letter case.
    pub(crate) fn kind(&self, name: &str) -> Result<&FlagKind, Error> {
        let is_it = |kind: &&FlagKind| {
            [kind.name(), &kind.role].iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        self.kinds.iter().find(is_it).ok_or_else(|| {
            let help = suggest::tail(&suggest::hint(name, self.kinds.iter().map(FlagKind::name)));
            let game = self.schema.game();
            Cause::refused(format!("{game} has no flags of the kind `{name}`{help}")).into()
        })
    }

    pub(crate) fn of_role(&self, role: &str) -> Option<&FlagKind> {
        self.kinds.iter().find(|kind| kind.role == role)
    }

    /// The rows that hold because this actor is placed.
    pub(super) fn fixed_by(&self, entry: Entry) -> impl Iterator<Item = &FixedFlags> {
        let rows = entry.class().and_then(|class| self.by_class.get(&class.name));
        rows.into_iter().flatten().filter(move |row| entry.passes(&row.when))
    }

    /// The flags of this role that the code of the actor in `entry` uses, whatever its fields say.
    pub(crate) fn fixed_flags(&self, entry: Entry, role: &str) -> impl Iterator<Item = i64> {
        let rows = self.fixed_by(entry).filter(move |row| row.role == role);
        rows.flat_map(|row| &row.flags).map(|&flag| flag.into())
    }
}

/// The error for a `name` in a table that is not among those `known`.
fn unknown(table: &str, noun: &str, name: &str, known: Vec<&String>) -> Error {
    let why = format!("there is no {noun} `{name}`{}", suggest::tail(&suggest::hint(name, known)));
    Error::new(format_args!("tables/{table}.ron"), Cause::refused(why))
}

impl FlagKind {
    /// Whether bits of unknown meaning are taken for flags of this kind.
    pub(super) fn is_guessed(&self) -> bool {
        self.fills_a_byte || self.field_bits.is_some()
    }

    /// Its role without `_flag`: `switch`, `chest`, `item`.
    pub fn name(&self) -> &str {
        self.role.strip_suffix("_flag").unwrap_or(&self.role)
    }

    /// The block that holds `flag`.
    pub fn block(&self, flag: i64) -> Option<&FlagBlock> {
        self.ranges.iter().find(|block| block.flags().contains(&flag))
    }

    /// A flag as modders write it.
    pub fn spell(&self, flag: i64) -> String {
        if self.hex && flag >= 0 { format!("0x{flag:02X}") } else { flag.to_string() }
    }
}

impl FlagBlock {
    pub fn flags(&self) -> RangeInclusive<i64> {
        self.first.into()..=self.last.into()
    }
}
