//! One entry, and its fields by name.

use dzx_schemas::definition::{ConditionDef, Need};

use super::{Table, properties};
use crate::{
    Value,
    diagnostic::suggest,
    model::{
        layout::Error,
        schema::{Actor, ClassDef, Condition, Field, List, Record, Reference, Role, Shape},
    },
    util::bytes::until_nul,
};

/// One entry of a table. Two are equal when their bytes and their lists are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry<'a> {
    pub(crate) record: &'static Record,
    pub(crate) bytes: &'a [u8],
    pub(crate) lists: &'a [Table],
}

/// One entry of a table, to edit.
#[derive(Debug)]
pub struct EntryMut<'a> {
    pub(crate) record: &'static Record,
    pub(crate) bytes: &'a mut [u8],
    pub(crate) lists: &'a mut [Table],
}

/// An entry that is in no table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntryBuf(pub(crate) Table);

/// A field of an entry that refers to something.
#[derive(Clone, Copy, Debug)]
pub struct Referral {
    /// The field, or part of a tuple.
    pub field: &'static Field,
    pub(crate) reference: &'static Reference,
    /// Its value.
    pub number: i64,
}

impl Referral {
    /// The sort of thing that it refers to.
    pub fn role(self) -> &'static Role {
        self.reference.role
    }
}

impl<'a> Entry<'a> {
    /// Its shape.
    pub fn record(self) -> &'static Record {
        self.record
    }

    /// Its bytes, with the counts and offsets of its lists as 0.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The actor that it places, if the game knows the name.
    pub fn actor(self) -> Option<&'static Actor> {
        self.record.actor(self.bytes)
    }

    /// The class of the actor that it places.
    pub fn class(self) -> Option<&'static ClassDef> {
        self.record.class(self.bytes)
    }

    /// A few English words for the actor that it places.
    pub fn title(self) -> Option<&'static str> {
        self.record.params_and_title(self.bytes).1
    }

    /// The field with this name: a field of the record (`pos`), a part (`pos.x`) or a parameter
    /// (`item_id`). `params.NAME` is always the parameter.
    ///
    /// # Errors
    /// The entry has no such field.
    pub fn field(self, name: &str) -> Result<&'static Field, Error> {
        self.find(name).ok_or_else(|| match self.record.field(name) {
            Some(field) => Error::OtherCase { name: field.name().into() },
            None => {
                let parts = self.fields().flat_map(Field::parts);
                let known = self.fields().chain(parts).chain(self.all_params());
                self.unknown(name, known.map(Field::name))
            }
        })
    }

    /// As [`Self::field`], without the cost of an error.
    pub fn find(self, name: &str) -> Option<&'static Field> {
        let param = || Field::find(self.all_params(), name.strip_prefix("params.").unwrap_or(name));
        self.record.field(name).filter(|field| self.has(field)).or_else(param)
    }

    /// The value of the field with this name.
    ///
    /// # Errors
    /// The entry has no such field.
    pub fn get(self, name: &str) -> Result<Value<'a>, Error> {
        self.field(name).map(|field| self.value(field))
    }

    /// The value of one of its fields.
    pub fn value(self, field: &'static Field) -> Value<'a> {
        field.get(self.bytes)
    }

    /// The same as layout text has it and edits take it: an actor's `rot` is without the bits that
    /// belong to parameters.
    pub fn own_value(self, field: &'static Field) -> Value<'a> {
        let is_words = field.parts().first().is_some_and(Field::is_whole_number);
        if !is_words || field.name() == "params" {
            return self.value(field);
        }
        let mut bytes = self.bytes.to_vec();
        self.params().for_each(|param| param.bits.put(&mut bytes, 0));
        field.get(&bytes).into_owned()
    }

    /// The whole number in one of its fields, be it named, "none" or plain.
    pub fn number(self, field: &Field) -> Option<i64> {
        field.is_whole_number().then(|| field.bits.get(self.bytes))
    }

    /// The whole number in the field with this name, if it has one.
    pub fn number_named(self, name: &str) -> Option<i64> {
        self.number(self.find(name)?)
    }

    /// The whole number in one of its fields, unless that stands for "none".
    pub(crate) fn number_unless_none(self, field: &Field) -> Option<i64> {
        self.number(field).filter(|&number| field.none() != Some(number))
    }

    /// The first of its [`Self::references`] in this role.
    pub fn referral(self, role: &str) -> Option<Referral> {
        self.references().find(|referral| referral.reference.role.name == role)
    }

    /// Whether the numbers in its fields pass all of `when`, whatever those fields mean in it.
    pub(crate) fn passes(self, when: &[ConditionDef]) -> bool {
        when.iter().all(|test| self.number_named(&test.field).is_some_and(|it| test.admits(it)))
    }

    /// Whether all of `when` hold, and it has one of the names in `actors`, if any are given.
    pub(crate) fn meets(self, when: &[ConditionDef], actors: &[String]) -> bool {
        let holds = |test: &ConditionDef| {
            let field = self.find(&test.field).filter(|field| self.means(field));
            field.and_then(|field| self.number(field)).is_some_and(|number| test.admits(number))
        };
        self.is_among(actors) && when.iter().all(holds)
    }

    /// Whether it places an actor with one of these names. An empty list admits every entry.
    fn is_among(self, actors: &[String]) -> bool {
        actors.is_empty() || self.actor().is_some_and(|actor| actors.contains(&actor.name))
    }

    /// What the actor that it places needs beside it, with these settings.
    pub(crate) fn needs(self) -> impl Iterator<Item = &'static Need> {
        let all = self.class().into_iter().flat_map(|class| &class.needs);
        all.filter(move |need| self.meets(&need.when, &need.actors))
    }

    /// Where it is: its field `pos`.
    pub fn position(self) -> Option<[f32; 3]> {
        let [x, y, z] = self.record.field("pos")?.parts() else { return None };
        let number = |part| self.value(part).as_f64().map(|number| number as f32);
        Some([number(x)?, number(y)?, number(z)?])
    }

    /// The fields of its record that it has. `params` and `rot` are whole words here.
    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        self.record.fields().iter().filter(move |field| self.has(field))
    }

    /// The parameters that a dump shows. They do not overlap.
    pub fn params(self) -> impl Iterator<Item = &'static Field> {
        self.record.params(self.bytes).into_iter().flat_map(move |params| {
            let shown = params.shown(self.bytes);
            let fields = params.fields.iter().enumerate();
            fields.filter_map(move |(place, field)| shown.has(place).then_some(field))
        })
    }

    /// Every parameter of its class, those that overlap included.
    pub fn all_params(self) -> &'static [Field] {
        self.record.params(self.bytes).map_or(&[], |params| &params.fields)
    }

    /// Whether the conditions under which `field` has its meaning hold.
    pub fn means(self, field: &Field) -> bool {
        field.applies(self.bytes)
    }

    /// Each number in it that refers to something: not "none", and with its conditions met.
    /// The items of its lists are entries of their own.
    pub fn references(self) -> impl Iterator<Item = Referral> {
        self.possible_references().filter(|Referral { field, reference, number }| {
            field.none() != Some(*number)
                && reference.about.below.is_none_or(|bound| *number < bound)
        })
    }

    /// As [`Self::references`], with the fields that now hold "none" or a special value.
    pub fn possible_references(self) -> impl Iterator<Item = Referral> {
        let fields = self.record.fields().iter().chain(self.all_params());
        let fields = fields.filter(move |field| !field.refers().is_empty() && self.means(field));
        let numbers = fields.flat_map(Field::scalars).filter(|field| field.is_whole_number());
        numbers.flat_map(move |field| {
            let holds = move |it: &&Reference| {
                Condition::all(&it.when, self.bytes) && self.is_among(&it.about.actors)
            };
            let referral =
                move |reference| Referral { field, reference, number: field.bits.get(self.bytes) };
            field.refers().iter().filter(holds).map(referral)
        })
    }

    /// The lists that it has.
    pub fn lists(self) -> impl Iterator<Item = (&'static List, &'a Table)> {
        let lists = self.record.lists().iter().zip(self.lists);
        lists.filter(move |(list, items)| list.applies(self.bytes) || !items.is_empty())
    }

    /// The list with this name, such as a path's `points`.
    ///
    /// # Errors
    /// The entry has no such list.
    pub fn list(self, name: &str) -> Result<&'a Table, Error> {
        Ok(&self.lists[self.list_place(name)?])
    }

    /// The item whose fields are its properties, if it is an action of an event.
    pub fn properties(self) -> Option<Entry<'a>> {
        let mut lists = self.record.lists().iter().zip(self.lists);
        lists.find(|(list, _)| list.is_properties())?.1.entries().next()
    }

    /// The field with this name, or else the property; and the entry or item that has it.
    pub fn find_or_property(self, name: &str) -> Option<(Self, &'static Field)> {
        self.find(name).map(|field| (self, field)).or_else(|| {
            let properties = self.properties()?;
            Some((properties, properties.find(name.strip_prefix("properties.").unwrap_or(name))?))
        })
    }

    /// What names it in its table, if its record has a key: `PAUSE`, or with a label `PAUSE#2`.
    pub fn key(self) -> Option<String> {
        let mut key = Vec::new();
        self.write_key(&mut key)
            .then(|| encoding_rs::SHIFT_JIS.decode_without_bom_handling(&key).0.into())
    }

    /// Appends the bytes of its [key](Self::key), and says whether it has one.
    pub(crate) fn write_key(self, out: &mut Vec<u8>) -> bool {
        let Some(key) = self.record.key() else { return false };
        out.extend_from_slice(self.text(key));
        if let Some(label @ [_, ..]) = self.record.label().map(|label| self.text(label)) {
            out.push(b'#');
            out.extend_from_slice(label);
        }
        true
    }

    /// The letters in one of its fields of text, as the game reads them.
    pub(crate) fn text(self, field: &Field) -> &'a [u8] {
        until_nul(self.bytes.get(field.bytes()).unwrap_or_default())
    }

    /// A copy that is in no table.
    pub fn to_buf(self) -> EntryBuf {
        let mut table = Table::of(self.record, self.bytes.to_vec());
        table.lists = self.lists.to_vec();
        EntryBuf(table)
    }

    /// What messages call it: the actor's name, or else the record's.
    pub(crate) fn describe(self) -> String {
        if let Some((field, key)) = self.record.key().zip(self.key()).filter(|it| !it.1.is_empty())
        {
            return format!("the {} {key:?}", field.name());
        }
        let name = self.record.actor_field().map(|field| self.value(field));
        match name.filter(|name| name.as_str() != Some("")) {
            Some(name) => format!("the actor {name}"),
            None => format!("an entry of `{}`", self.record.name()),
        }
    }

    fn has(self, field: &Field) -> bool {
        !self.record.has_cases || field.applies(self.bytes)
    }

    fn list_place(self, name: &str) -> Result<usize, Error> {
        let names = || self.record.lists().iter().map(List::name);
        names()
            .position(|list| list.eq_ignore_ascii_case(name))
            .ok_or_else(|| self.unknown(name, names()))
    }

    fn unknown<'n>(self, name: &str, known: impl Iterator<Item = &'n str>) -> Error {
        let help = suggest::hint(name.strip_prefix("params.").unwrap_or(name), known);
        Error::UnknownField { owner: self.describe(), name: name.escape_debug().to_string(), help }
    }
}

impl EntryMut<'_> {
    /// The entry, to read.
    pub fn as_entry(&self) -> Entry<'_> {
        Entry { record: self.record, bytes: self.bytes, lists: self.lists }
    }

    /// Sets the field that [`Entry::field`] finds by this name. No other bit changes.
    ///
    /// # Errors
    /// The entry has no such field, or the value does not fit.
    pub fn set<'v>(&mut self, name: &str, value: impl Into<Value<'v>>) -> Result<&mut Self, Error> {
        self.set_field(self.as_entry().field(name)?, &value.into())
    }

    /// Sets one of its fields. No other bit changes.
    ///
    /// # Errors
    /// The value does not fit.
    pub fn set_field(&mut self, field: &Field, value: &Value) -> Result<&mut Self, Error> {
        let set = |bytes: &mut [u8]| {
            field
                .set(bytes, value)
                .map_err(|error| Error::Value { problem: error.problem, help: error.help })
        };
        if field.shape() == Shape::Tuple {
            // On a copy first, so that a bad last part leaves the others alone.
            set(&mut self.bytes.to_vec())?;
        }
        set(self.bytes)?;
        if self.record.key().is_some_and(|key| std::ptr::eq(key, field)) {
            properties::rebind(self.record, self.bytes, self.lists, None);
        }
        Ok(self)
    }

    /// Turns it into another actor: sets the name, and gives every parameter that class's default.
    /// The position, and angles that held no parameters, stay.
    ///
    /// # Errors
    /// The entry is not an actor, or the name does not fit.
    pub fn set_actor(&mut self, name: &str) -> Result<&mut Self, Error> {
        let record = self.record;
        let field = record.actor_field().map_or_else(|| self.as_entry().field("actor"), Ok)?;
        let old = self.as_entry().all_params();
        self.set_field(field, &name.into())?;
        let rest = record.field("params").map_or(&[][..], Field::scalars);
        for bits in old.iter().chain(rest).map(|field| field.bits) {
            bits.set_word(self.bytes, bits.word(record.default_bytes()));
        }
        if let Some(params) = record.params(self.bytes) {
            params.reset(record, self.bytes);
        }
        Ok(self)
    }

    /// The list with this name, to edit.
    ///
    /// # Errors
    /// The entry has no such list.
    pub fn list_mut(&mut self, name: &str) -> Result<&mut Table, Error> {
        Ok(&mut self.lists[self.as_entry().list_place(name)?])
    }
}

impl EntryBuf {
    /// An entry with every field at its default.
    pub fn new(record: &'static Record) -> Self {
        let mut table = Table::new(record);
        table.add();
        Self(table)
    }

    /// The entry, to read.
    pub fn as_entry(&self) -> Entry<'_> {
        self.0.entry_at(0)
    }

    /// The entry, to edit.
    pub fn as_mut(&mut self) -> EntryMut<'_> {
        self.0.entry_mut_at(0)
    }
}
