//! Field definitions to fields, noting each mistake on the way.

use dzx_schemas::definition::{ConditionDef, FieldDef, PropertyDef, PropertyType, Show, Stored};

use super::{
    Bits, Condition, Field, GameSchema, PropertySlot, Reference, Shape,
    bits::is_one_run,
    field::{Details, NO_NONE, PaddedKey},
};
use crate::diagnostic::suggest;

/// A fault in a schema.
#[derive(Debug, PartialEq)]
pub(super) struct Mistake {
    /// The names that lead to it: a record, say, and then its field.
    pub path: Vec<String>,
    pub message: String,
    pub help: Option<String>,
}

/// The text reader keeps a set of an entry's fields in one number.
pub(super) const MAX_FIELDS: usize = 112;
pub(super) const MAX_LISTS: usize = 8;
/// As many as `count` can ask for.
const MAX_PARTS: usize = u8::MAX as usize;
/// A game's schemas are reported to have at most so many mistakes.
pub(super) const MAX_MISTAKES: usize = 100;

/// Compiles the fields of one record or class. It always gives a usable result, so that one run
/// finds every mistake.
pub(super) struct Compiler<'a> {
    pub schema: &'static GameSchema,
    pub item: &'a str,
    pub mistakes: &'a mut Vec<Mistake>,
}

impl Compiler<'_> {
    pub fn mistake(&mut self, name: &str, message: impl Into<String>) {
        self.mistake_with_help(name, message, None);
    }

    /// Reports that `owner` names a `sort` of thing, such as a record, that is not among `known`.
    pub fn unknown(
        &mut self,
        owner: &str,
        sort: &str,
        name: &str,
        known: impl Iterator<Item: AsRef<str>>,
    ) {
        let help = suggest::hint(name, known);
        self.mistake_with_help(owner, format!("there is no {sort} `{name}`"), help);
    }

    pub fn mistake_with_help(
        &mut self,
        name: &str,
        message: impl Into<String>,
        help: Option<String>,
    ) {
        let path = [self.item, name].into_iter().filter(|name| !name.is_empty());
        let mistake =
            Mistake { path: path.map(Into::into).collect(), message: message.into(), help };
        if self.mistakes.len() < MAX_MISTAKES && !self.mistakes.contains(&mistake) {
            self.mistakes.push(mistake);
        }
    }

    /// Lays `defs` end to end from `offset`, and gives the offset after them.
    pub fn sequence(
        &mut self,
        defs: &[FieldDef],
        mut offset: usize,
        out: &mut Vec<Field>,
    ) -> usize {
        for def in defs {
            if out.len() > MAX_FIELDS {
                break;
            }
            offset = match def.stored {
                None if !def.cases.is_empty() => self.cases(def, offset, out),
                None => {
                    self.mistake(&def.name, format!("`{}` needs a `type`", def.name));
                    offset
                }
                Some(stored) if !def.bits.is_empty() => self.bit_fields(def, stored, offset, out),
                Some(stored) => {
                    if def.mask.is_some() || def.word.is_some() || !def.when.is_empty() {
                        let help = "use `bits` for part of a word, and `cases` for a field that comes and goes";
                        let message = "a whole field takes no `mask`, `word` or `when`";
                        self.mistake_with_help(&def.name, message, Some(help.into()));
                    }
                    let field = self.plain(def, stored, offset);
                    let end = field.bytes().end;
                    out.push(field);
                    end
                }
            };
        }
        offset
    }

    fn cases(&mut self, def: &FieldDef, offset: usize, out: &mut Vec<Field>) -> usize {
        let (mut earlier, mut ends) = (Vec::new(), Vec::new());
        for case in &def.cases {
            let first = out.len();
            ends.push(self.sequence(&case.fields, offset, out));
            for field in &mut out[first..] {
                field.details.when.extend(conditions(&case.when));
                field.details.unless.extend(earlier.iter().cloned());
                field.is_conditional |= !(case.when.is_empty() && earlier.is_empty());
            }
            earlier.push(conditions(&case.when));
        }
        if ends.iter().any(|end| *end != ends[0]) {
            self.mistake("", format!("the cases at byte {offset:#X} differ in size"));
        }
        if earlier.last().is_some_and(|when| !when.is_empty()) {
            self.mistake("", format!("the last case at byte {offset:#X} must have no `when`"));
        }
        ends.into_iter().max().unwrap_or(offset)
    }

    fn bit_fields(
        &mut self,
        def: &FieldDef,
        stored: Stored,
        offset: usize,
        out: &mut Vec<Field>,
    ) -> usize {
        let word = self.scalar(def, stored, offset);
        let mut covered = 0;
        for def in def.bits.iter().take(MAX_FIELDS + 1) {
            let mut field = self.masked(def, &word);
            field.is_quiet |= word.is_quiet;
            if covered & field.bits.mask() != 0 || !def.when.is_empty() {
                let message =
                    format!("`{}` shares bits with another field, or has a `when`", def.name);
                self.mistake(&def.name, message);
            }
            covered |= field.bits.mask();
            out.push(field);
        }
        if let missing @ 1.. = word.bits.mask() & !covered {
            let first = def.bits.first().map_or("", |def| &def.name);
            let message =
                format!("bits {missing:#X} of the word at byte {offset:#X} have no field");
            self.mistake(first, message);
        }
        word.bytes().end
    }

    /// A bit field or parameter within `word`.
    pub fn masked(&mut self, def: &FieldDef, word: &Field) -> Field {
        let (low, high) = (def.mask.unwrap_or(0), def.high_mask.unwrap_or(0));
        let whole = if word.is_whole_number() { word.bits.mask() } else { 0 };
        if low == 0 || (low | high) & !whole != 0 {
            self.mistake(&def.name, format!("`{}` needs a `mask` within {whole:#X}", def.name));
        }
        if high != 0 && !(low & high == 0 && is_one_run(low) && is_one_run(high)) {
            self.mistake(&def.name, "`mask` and `high_mask` must be two separate runs of bits");
        }
        if def.stored.is_some() || !def.parts.is_empty() || def.count.is_some() {
            self.mistake(&def.name, "a field with a `mask` takes no `type`, `parts` or `count`");
        }
        let bits =
            Bits::masked(word.bits.offset, word.bits.width, low, high, def.show == Show::Signed);
        self.field(def, Shape::Number, bits, word.details.len)
    }

    fn plain(&mut self, def: &FieldDef, stored: Stored, offset: usize) -> Field {
        let mut field = self.scalar(def, stored, offset);
        let numbered = (0..def.count.unwrap_or(0)).map(|number| number.to_string());
        let names = def.parts.iter().cloned().chain(numbered);
        if names.clone().nth(MAX_PARTS).is_some() {
            self.mistake(&def.name, format!("a field has at most {MAX_PARTS} parts"));
        }
        let parts = names.take(MAX_PARTS).enumerate().map(|(index, name)| {
            let mut part = field.clone();
            part.details.name = format!("{}.{name}", def.name);
            part.bits.offset += index * field.details.len;
            part
        });
        field.details.parts = parts.collect();
        if !field.details.parts.is_empty() {
            field.shape = Shape::Tuple;
            field.details.len *= field.details.parts.len();
        }
        field
    }

    fn scalar(&mut self, def: &FieldDef, stored: Stored, offset: usize) -> Field {
        let (shape, len) = match stored {
            Stored::U8 | Stored::I8 => (Shape::Number, 1),
            Stored::U16 | Stored::I16 => (Shape::Number, 2),
            Stored::U32 | Stored::I32 => (Shape::Number, 4),
            Stored::F32 => (Shape::Float, 4),
            Stored::Angle => (Shape::Angle, 2),
            Stored::Text(len) => (Shape::Text, len),
            Stored::Bytes(len) => (Shape::Bytes, len),
        };
        let signed =
            matches!(stored, Stored::I8 | Stored::I16 | Stored::I32) || def.show == Show::Signed;
        self.field(def, shape, Bits::whole(offset, len.clamp(1, 4), signed), len.into())
    }

    fn field(&mut self, def: &FieldDef, mut shape: Shape, bits: Bits, len: usize) -> Field {
        if def.show == Show::Bool {
            if shape == Shape::Number && bits.size == 1 {
                shape = Shape::Bool;
            } else {
                self.mistake(&def.name, "only a single bit can be shown as `Bool`");
            }
        }
        let is_hex = def.show == Show::Hex || shape == Shape::Angle || bits.is_scattered();
        let values = def.values.as_ref().and_then(|name| self.values(&def.name, name));
        let field = Field {
            bits,
            shape,
            hex_digits: is_hex.then(|| bits.size.div_ceil(4)),
            key: PaddedKey::of(&def.name),
            none: def.none.unwrap_or(NO_NONE),
            word: 0,
            has_values: values.is_some(),
            is_conditional: !def.when.is_empty(),
            is_quiet: def.quiet || is_quiet(&def.name),
            details: Box::new(Details {
                parts: Vec::new(),
                len,
                values,
                name: def.name.clone(),
                doc: def.doc.clone(),
                default: def.default.or(def.none).unwrap_or(0),
                default_text: def.default_text.clone().unwrap_or_default(),
                float_angles: self.schema.about().float_angles,
                actors: None,
                label: None,
                refers: self.references(def),
                when: conditions(&def.when),
                unless: Vec::new(),
            }),
        };
        if def.none.is_some_and(|none| !field.is_whole_number() || bits.place(none).is_none()) {
            self.mistake(&def.name, format!("`none` does not fit `{}`", def.name));
        }
        field
    }

    /// The field for a property of an action. `known` is what the schemas say about it.
    pub fn property(
        &mut self,
        slot: &PropertySlot,
        known: Option<&PropertyDef>,
        offset: usize,
    ) -> Field {
        let mut def = FieldDef { name: slot.name.clone(), ..FieldDef::default() };
        if let Some(known) = known {
            def.doc.clone_from(&known.doc);
            if known.stored == slot.stored && slot.count > 0 {
                (def.show, def.none, def.values) = (known.show, known.none, known.values.clone());
                def.refers.clone_from(&known.refers);
            }
        }
        let mut one = match slot.stored {
            _ if slot.count == 0 => self.scalar(&def, Stored::Bytes(0), offset),
            PropertyType::Text => {
                self.field(&def, Shape::Text, Bits::whole(offset, 4, false), slot.count)
            }
            PropertyType::Int => self.scalar(&def, Stored::I32, offset),
            PropertyType::Float | PropertyType::Type2 => self.scalar(&def, Stored::F32, offset),
            PropertyType::Vector => {
                def.parts = ["x", "y", "z"].map(String::from).into();
                self.plain(&def, Stored::F32, offset)
            }
        };
        one.is_quiet = false;
        if slot.count <= 1 || slot.stored == PropertyType::Text {
            return one;
        }
        let place = |field: &mut Field, index: usize| {
            field.details.name.insert_str(slot.name.len(), &format!(".{index}"));
            field.bits.offset += index * slot.stored.size();
        };
        let parts = (0..slot.count).map(|index| {
            let mut part = one.clone();
            place(&mut part, index);
            part.details.parts.iter_mut().for_each(|inner| place(inner, index));
            part
        });
        one.details.parts = parts.collect();
        (one.shape, one.details.len) = (Shape::Tuple, slot.size());
        one
    }

    fn values(&mut self, field: &str, name: &str) -> Option<&'static super::Enum> {
        let found = self.schema.enum_named(name);
        if found.is_none() {
            self.unknown(field, "enum", name, self.schema.enum_names());
        }
        found
    }

    fn references(&mut self, def: &FieldDef) -> Vec<Reference> {
        let mut references = Vec::new();
        for about in &def.refers {
            let Some(role) = self.schema.role(&about.role) else {
                let roles = self.schema.roles().iter().map(|role| &role.name);
                self.unknown(&def.name, "role", &about.role, roles);
                continue;
            };
            references.push(Reference {
                role,
                about: about.clone(),
                when: conditions(&about.when),
            });
        }
        references
    }

    /// Checks the names of `fields`, and resolves each condition to the field that it tests, which is
    /// one of them or of `outer`.
    pub fn finish(&mut self, fields: &mut [Field], outer: &[Field]) {
        if fields.len() > MAX_FIELDS {
            self.mistake("", format!("`{}` has more than {MAX_FIELDS} fields", self.item));
        }
        for index in 0..fields.len() {
            self.check_name(&fields[index].details.name, &fields[..index]);
            if fields[index].is_conditional() || !fields[index].details.refers.is_empty() {
                let mut field = fields[index].clone();
                self.resolve_field(&mut field, &[fields, outer]);
                fields[index] = field;
            }
        }
    }

    pub fn check_name(&mut self, name: &str, earlier: &[Field]) {
        if !is_identifier(name)
            || name.contains(char::is_uppercase)
            || matches!(name, "index" | "rest")
        {
            let help = "use lower-case letters, digits and `_`; `index` and `rest` are taken";
            let message = format!("`{name}` cannot name a field");
            self.mistake_with_help(name, message, Some(help.into()));
        } else if earlier.iter().any(|other| other.details.name == name) {
            self.mistake(name, format!("`{}` has two fields named `{name}`", self.item));
        }
    }

    fn resolve_field(&mut self, field: &mut Field, scope: &[&[Field]]) {
        let Details { name, when, unless, refers, parts, .. } = &mut *field.details;
        for other in refers.iter().flat_map(|r| [&r.about.run_field, &r.about.room_field]).flatten()
        {
            self.number_field(name, other, scope);
        }
        let groups = unless.iter_mut().chain([when]).chain(refers.iter_mut().map(|r| &mut r.when));
        for group in groups {
            self.resolve(name, group, scope);
        }
        for part in parts {
            part.details.refers.clone_from(refers);
        }
    }

    pub fn resolve(&mut self, owner: &str, conditions: &mut [Condition], scope: &[&[Field]]) {
        for condition in conditions {
            let bits = self.number_field(owner, &condition.test.field, scope);
            condition.bits = bits.unwrap_or(Bits::whole(0, 1, false));
        }
    }

    pub fn number_field(&mut self, owner: &str, name: &str, scope: &[&[Field]]) -> Option<Bits> {
        let fields = || scope.iter().copied().flatten();
        let found = Field::find(fields(), name).filter(|field| field.is_whole_number());
        if found.is_none() {
            let known = fields().flat_map(Field::scalars).map(Field::name);
            self.unknown(owner, "whole-number field", name, known);
        }
        found.map(|field| field.bits)
    }

    /// Stores the field's default in `entry`.
    pub fn reset(&mut self, field: &Field, entry: &mut [u8]) {
        if let Err(error) = field.reset(entry) {
            let message = format!("the default does not fit: {}", error.problem);
            self.mistake_with_help(&field.details.name, message, error.help);
        }
    }
}

/// Whether a field of this name says nothing while it has its default.
fn is_quiet(name: &str) -> bool {
    let first_word = name.split('_').next();
    matches!(first_word, Some("pad" | "unused")) || matches!(name, "rot" | "scale" | "set_id")
}

pub(super) fn conditions(tests: &[ConditionDef]) -> Vec<Condition> {
    tests.iter().map(|test| Condition { test: test.clone(), bits: Bits::default() }).collect()
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
