//! A surface in plain words, such as `stone exit 2`.

use std::fmt;

use super::{
    geometry::{self, GROUPS, SURFACES},
    table::{CollisionTable, Terrain, Word},
    view::Triangle,
};
use crate::{
    Kind, Value,
    diagnostic::{Cause, printable, suggest},
    formats::text,
    model::{
        layout::{Entry, EntryBuf},
        schema::{FORMAT, Field, GameSchema, Shape},
    },
};

/// What a surface is called that has every field at its default.
const PLAIN: &str = "plain";
const PLAIN_COLOR: [u8; 3] = [200, 195, 180];
const EXIT_COLOR: [u8; 3] = [240, 60, 200];
const AIR_COLOR: [u8; 3] = [170, 225, 215];

/// What a triangle is like: its entry of `SURF`, and in a DZB whether it is water, lava or the like,
/// which its groups say. It prints as the words from which [`Self::parse`] makes it again.
#[derive(Clone, Debug)]
pub struct Surface {
    table: &'static CollisionTable,
    entry: EntryBuf,
    /// A group that has only the flags of the triangle's branch.
    pub(super) branch: Option<EntryBuf>,
}

impl Surface {
    /// The surface for a DZB or KCL that these words describe. Each is a word of the game's
    /// `tables/collision.ron`, a field and its value, or a field that is to be true.
    ///
    /// # Errors
    /// A word is unknown, a value does not fit, or the game has no collision of this kind.
    pub fn parse(schema: &'static GameSchema, kind: Kind, words: &str) -> Result<Self, Cause> {
        let schema = schema.in_format(FORMAT);
        let record = |kind, magic| geometry::record(schema, Some(kind), magic);
        let own = schema.kind(kind).and(record(kind, SURFACES).or(record(Kind::Plc, SURFACES)));
        let none = || Cause::refused(format!("{} has no collision of this kind", schema.game()));
        let mut surface = Self {
            table: CollisionTable::of(schema)?,
            entry: EntryBuf::new(own.ok_or_else(none)?),
            branch: record(kind, GROUPS).map(EntryBuf::new),
        };
        let mut fields = surface.fields();
        read_words(&mut fields, &surface.table.words, words)?;
        surface.store(&fields);
        Ok(surface)
    }

    /// What a triangle is like.
    pub fn of(triangle: Triangle) -> Self {
        let table = triangle.collision.table;
        let mut branch = triangle.group().map(|group| EntryBuf::new(group.record()));
        if let Some((own, above)) = branch.as_mut().zip(triangle.branch()) {
            for field in table.branch_flags.iter().filter_map(|name| above.find(name)) {
                field.bits.set(own.as_mut().bytes, field.bits.get(above.bytes));
            }
        }
        Self { table, entry: triangle.surface().to_buf(), branch }
    }

    /// Its entry of `SURF`.
    pub fn entry(&self) -> Entry<'_> {
        self.entry.as_entry()
    }

    /// What it is to the player.
    pub fn terrain(&self) -> Terrain {
        let branch =
            self.branch.as_ref().and_then(|it| self.table.terrain_of_branch(it.as_entry()));
        let rule = self.table.terrain([self.table.terrain_of_surface(self.entry()), branch]);
        rule.map_or(Terrain::Ground, |rule| rule.terrain)
    }

    /// The red, green and blue in which to draw it, in sRGB.
    pub fn color(&self) -> [u8; 3] {
        let fields = self.fields();
        let mut words = self.table.words.iter().filter(|word| stands_for(word, &fields));
        if self.entry().referral("exit").is_some() {
            EXIT_COLOR
        } else if self.terrain() == Terrain::Air {
            AIR_COLOR
        } else {
            words.find_map(|word| word.color).unwrap_or(PLAIN_COLOR)
        }
    }

    /// Those of its entry, and then the flags of its branch.
    fn fields(&self) -> Vec<Setting> {
        let mut fields = settings(self.entry());
        let flags = self.branch.iter().flat_map(|branch| settings(branch.as_entry()));
        fields.extend(flags.filter(|it| self.table.branch_flags.iter().any(|n| n == it.0.name())));
        fields
    }

    fn store(&mut self, fields: &[Setting]) {
        let (own, flags) = fields.split_at(settings(self.entry()).len());
        store(&mut self.entry, own);
        self.branch.iter_mut().for_each(|branch| store(branch, flags));
    }
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        (&self.entry, &self.branch) == (&other.entry, &other.branch)
    }
}

impl Eq for Surface {}

impl std::hash::Hash for Surface {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.entry, &self.branch).hash(state);
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blank = |entry: &EntryBuf| EntryBuf::new(entry.as_entry().record());
        let (entry, branch) = (blank(&self.entry), self.branch.as_ref().map(blank));
        let plain = Self { entry, branch, table: self.table };
        let words = write_words(plain.fields(), &self.fields(), &self.table.words);
        f.pad(if words.is_empty() { PLAIN } else { &words })
    }
}

/// A field that holds a whole number, and that number.
pub(super) type Setting = (&'static Field, i64);

pub(super) fn settings(entry: Entry) -> Vec<Setting> {
    entry.fields().filter_map(|field| Some((field, entry.number(field)?))).collect()
}

pub(super) fn store(entry: &mut EntryBuf, fields: &[Setting]) {
    for (field, number) in fields {
        field.bits.set(entry.as_mut().bytes, *number);
    }
}

fn position(fields: &[Setting], name: &str) -> Option<usize> {
    fields.iter().position(|it| it.0.name().eq_ignore_ascii_case(name))
}

fn stands_for(word: &Word, fields: &[Setting]) -> bool {
    let first = word.sets.first();
    first.is_some_and(|(name, number)| {
        position(fields, name).is_some_and(|it| fields[it].1 == *number)
    })
}

fn apply(word: &Word, fields: &mut [Setting]) {
    for (name, number) in &word.sets {
        if let Some(at) = position(fields, name) {
            fields[at].1 = *number;
        }
    }
}

/// Changes `fields` as the words of `text` say, from the first to the last.
pub(super) fn read_words(fields: &mut [Setting], words: &[Word], text: &str) -> Result<(), Cause> {
    let is_between = |letter: char| letter.is_whitespace() || matches!(letter, ',' | '=' | ':');
    let mut tokens = text.split(is_between).filter(|token| !token.is_empty()).peekable();
    let wrong =
        |why: String| Cause::refused(printable(&format!("in `{text}`, {why}")).into_owned());
    while let Some(token) = tokens.next() {
        let at = position(fields, token);
        let number = at.zip(tokens.peek()).and_then(|(at, next)| number_in(fields[at].0, next));
        let word = words.iter().find(|it| it.word.eq_ignore_ascii_case(token));
        match (at, number, word) {
            (Some(at), Some(number), _) => (fields[at].1, _) = (number, tokens.next()),
            (_, _, Some(word)) => apply(word, fields),
            (Some(at), ..) if fields[at].0.shape() == Shape::Bool => fields[at].1 = 1,
            (Some(at), ..) => {
                let field = fields[at].0;
                return Err(wrong(format!(
                    "`{}` must be followed by {}",
                    field.name(),
                    field.allowed()
                )));
            }
            _ if token.eq_ignore_ascii_case(PLAIN) => {}
            _ => {
                let known =
                    words.iter().map(|it| &*it.word).chain(fields.iter().map(|it| it.0.name()));
                let help = suggest::tail(&suggest::hint(token, known));
                return Err(wrong(format!("`{token}` is no word or field of collision{help}")));
            }
        }
    }
    Ok(())
}

fn number_in(field: &Field, token: &str) -> Option<i64> {
    let value = if token.eq_ignore_ascii_case("none") {
        Value::None
    } else {
        text::read_value(token).ok()?
    };
    field.number_of(&value).filter(|&number| field.bits.place(number).is_some())
}

/// The words that turn the fields `from` into `to`.
pub(super) fn write_words(mut from: Vec<Setting>, to: &[Setting], words: &[Word]) -> String {
    let mut out = Vec::new();
    for word in words {
        if stands_for(word, to) && !stands_for(word, &from) {
            apply(word, &mut from);
            out.push(word.word.clone());
        }
    }
    for (&(field, number), _) in to.iter().zip(from).filter(|(to, from)| to.1 != from.1) {
        let name = field.name();
        out.push(match field.shape() {
            Shape::Bool if number != 0 && words.iter().all(|it| it.word != name) => name.to_owned(),
            Shape::Bool => format!("{name} {}", number != 0),
            _ => format!("{name} {}", field.spell(&field.value_of(number))),
        });
    }
    out.join(" ")
}
