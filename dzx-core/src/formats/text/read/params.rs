//! Reads an actor's named parameters, and lays them over their base words.

use std::ops::Range;

use super::{Reader, Seen};
use crate::{
    Value,
    diagnostic::suggest,
    model::{
        layout::{Entry, EntryMut},
        schema::{Field, Params, Words},
    },
    syntax::cursor::{Key, Syntax},
};

/// What the text says about an entry's parameters.
#[derive(Default)]
pub(super) struct Given {
    /// The parameters of the entry's class, once they have been looked up.
    pub class: Option<&'static Params>,
    fields: Seen,
    masks: Words,
    bits: Words,
    /// `rest` is the base of the parameter word.
    pub has_rest: bool,
    /// `params` is a plain number, so all the words are as the text gives them.
    pub is_raw: bool,
    /// The actor has been reported as unknown.
    is_unknown: bool,
}

impl Given {
    /// Takes the bits of one field. Gives those about which an earlier field disagrees.
    #[inline(always)]
    pub fn add(&mut self, place: usize, field: &Field, bits: u32) -> u32 {
        let (word, mask) = (field.word(), field.bits.mask());
        let clash = (self.bits[word] ^ bits) & self.masks[word] & mask;
        self.bits[word] |= bits;
        self.masks[word] |= mask;
        self.fields.insert(place);
        clash
    }
}

/// Reads `(name: value, ..)`.
pub(super) fn read_params(
    reader: &mut Reader,
    entry: &mut EntryMut,
    given: &mut Given,
) -> Syntax<()> {
    given.class = entry.record.params(entry.bytes);
    let fields = given.class.map_or(&[][..], |class| &class.fields);
    let close = reader.cursor.open_struct()?;
    while !reader.cursor.close(close) {
        if let Some((place, class)) = param_key(reader, entry, fields, given)?.zip(given.class) {
            read_param(reader, class, place, given)?;
        }
        reader.cursor.separator(close)?;
    }
    Ok(())
}

/// Reads a key. Gives the place of its field, or else reads its value.
fn param_key(
    reader: &mut Reader,
    entry: &mut EntryMut,
    fields: &[Field],
    given: &mut Given,
) -> Syntax<Option<usize>> {
    let key = reader.cursor.key()?;
    if key.name.eq_ignore_ascii_case("rest") {
        let read =
            if given.has_rest { reader.repeated_key(key) } else { read_rest(reader, entry, given) };
        return read.map(|()| None);
    }
    match fields.iter().position(|field| field.name().eq_ignore_ascii_case(key.name)) {
        Some(place) if !given.fields.has(place) => return Ok(Some(place)),
        Some(_) => reader.repeated_key(key)?,
        None => unknown_param(reader, key, entry.as_entry(), given)?,
    }
    Ok(None)
}

fn read_rest(reader: &mut Reader, entry: &mut EntryMut, given: &mut Given) -> Syntax<()> {
    given.has_rest = true;
    let Some(placement) = &entry.record.placement else { return reader.cursor.skip_value() };
    reader.field(&entry.record.fields()[placement.params], entry.bytes)
}

#[cold]
fn unknown_param(reader: &mut Reader, key: Key, entry: Entry, given: &mut Given) -> Syntax<()> {
    if entry.class().is_some() {
        let help =
            suggest::hint(key.name, entry.all_params().iter().map(Field::name).chain(["rest"]));
        return reader.unknown_key(key, &entry.describe(), help);
    }
    // One misspelt name is one mistake, however many parameters follow it.
    if !std::mem::replace(&mut given.is_unknown, true) {
        let name = entry.record.actor_field().map_or(Value::None, |field| entry.value(field));
        let nearest = name.as_str().and_then(|name| entry.record.schema().nearest_actor(name));
        let help = nearest.map_or(
            "write `params` as a plain number, or describe the actor in a schema".into(),
            |name| format!("did you mean \"{name}\"?"),
        );
        let message = format!("the game has no actor {name}, so `{}` has no meaning", key.name);
        reader.problem(key.span, message, Some(help));
    }
    reader.cursor.skip_value()
}

fn read_param(reader: &mut Reader, class: &Params, place: usize, given: &mut Given) -> Syntax<()> {
    let (field, word, start) =
        (&class.fields[place], class.fields[place].word(), reader.cursor.start());
    let (earlier, mask) = (given.fields, field.bits.mask());
    let bits = field.place(&reader.cursor.value()?).unwrap_or_else(|error| {
        reader.refused(start, *error);
        given.bits[word] & mask
    });
    if let clash @ 1.. = given.add(place, field, bits) {
        let other = covering(class, word, clash, |other| earlier.has(other));
        let message =
            format!("`{}` and `{other}` share bits, and disagree about them", field.name());
        reader.problem(start..reader.cursor.at, message, Some("keep only one of the two".into()));
    }
    Ok(())
}

/// Makes each word from its base, the fields given and the defaults of those omitted.
#[inline]
pub(super) fn settle_params(
    reader: &mut Reader,
    entry: &mut EntryMut,
    given: &Given,
    seen: Seen,
    span: &Range<usize>,
) {
    let Some(placement) = entry.record.placement.as_ref().filter(|_| !given.is_raw) else {
        return;
    };
    let Some(class) = given.class.or_else(|| entry.record.params(entry.bytes)) else { return };
    let omitted = &class.omitted;
    let defaults = omitted.defaults(entry.record, entry.bytes);
    for (place, word) in class.words.iter().enumerate() {
        let (mask, default) = (given.masks[place], defaults[place]);
        let is_rest = word.field == placement.params;
        let mut base = default & !mask;
        if if is_rest { given.has_rest } else { seen.has(word.field) } {
            let defaulted = omitted.left_out(place, mask);
            base = word.bits.word(entry.bytes);
            if let clash @ 1.. = base & (mask | defaulted) {
                let name = if is_rest { "rest" } else { word.name(entry.record) };
                let field = covering(class, place, clash, |field| {
                    clash & mask == 0 || given.fields.has(field)
                });
                let help = format!(
                    "clear those bits of `{name}` and say `{field}` in `params`, or write `params` as a plain number"
                );
                let message = format!("`{name}` sets bits {clash:#X}, which belong to `{field}`");
                reader.problem(span.clone(), message, Some(help));
            }
            base |= default & defaulted;
        }
        word.bits.set_word(entry.bytes, base | given.bits[place]);
    }
}

/// The name of the first `eligible` field that has any of these bits of a word.
#[cold]
fn covering(class: &Params, word: usize, bits: u32, eligible: impl Fn(usize) -> bool) -> &str {
    let covers = |&place: &usize| {
        eligible(place)
            && class.fields[place].word() == word
            && class.fields[place].bits.mask() & bits != 0
    };
    (0..class.fields.len()).find(covers).map_or("", |place| class.fields[place].name())
}
