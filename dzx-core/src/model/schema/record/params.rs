//! The parameters of a class: named bit fields laid over the words of an actor's entry.

use std::borrow::Cow;

use dzx_schemas::{
    definition::{Actor, FieldDef},
    packed::actor_key,
};

use crate::{
    diagnostic::printable,
    model::schema::{
        Bits, Field, GameSchema, Record, Shape, actor_title,
        compile::{Compiler, MAX_FIELDS, Mistake},
    },
};

/// The most words of an entry that hold parameters.
const MAX_WORDS: usize = 6;

/// Some bits of each word that holds parameters.
pub(crate) type Words = [u32; MAX_WORDS];

/// The parameters of one class in one record.
pub(crate) struct Params {
    pub fields: Vec<Field>,
    pub words: Vec<ParamWord>,
    /// The English title of each actor of the class, fit for a comment; here because dumps want both at once.
    pub titles: Vec<Cow<'static, str>>,
    pub omitted: Omitted,
    /// What a dump shows, if that is the same for every entry.
    always_shown: Option<Shown>,
}

/// A word that holds parameters.
pub(crate) struct ParamWord {
    pub bits: Bits,
    /// The index of the record's field that it is, or is part of.
    pub field: usize,
}

impl ParamWord {
    #[cold]
    pub fn name<'r>(&self, record: &'r Record) -> &'r str {
        let mut parts = record.fields()[self.field].scalars().iter();
        parts.find(|part| part.bits == self.bits).map_or("", Field::name)
    }
}

/// What fields that a text leaves out stand for.
#[derive(Default)]
pub(crate) struct Omitted {
    /// The whole of each word.
    defaults: Words,
    /// The same, for the actors that have defaults of their own, by key.
    by_actor: Vec<(u64, Words)>,
    /// The word and bits of each field.
    fields: Vec<(usize, u32)>,
    /// The bits of all the fields.
    covered: Words,
}

impl Omitted {
    /// The bits of a word whose fields are left out, when the text gives the bits `given`. A field
    /// that has some of those counts as given.
    #[inline]
    pub fn left_out(&self, word: usize, given: u32) -> u32 {
        if self.covered[word] & !given == 0 {
            return 0;
        }
        let fields = self.fields.iter().filter(|field| field.0 == word && field.1 & given == 0);
        fields.fold(0, |bits, field| bits | field.1)
    }

    /// Each word of the actor in `entry`, when the text says nothing about it.
    #[inline]
    pub fn defaults(&self, record: &Record, entry: &[u8]) -> &Words {
        let own = self.by_actor.iter().find(|actor| Some(actor.0) == record.actor_key(entry));
        own.map_or(&self.defaults, |actor| &actor.1)
    }
}

/// The fields that a dump shows for one entry.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shown {
    fields: u128,
    pub bits: Words,
}

impl Shown {
    pub fn has(&self, field: usize) -> bool {
        self.fields >> field & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.fields == 0
    }

    fn add(&mut self, place: usize, field: &Field) {
        self.fields |= 1 << place;
        self.bits[field.word()] |= field.bits.mask();
    }
}

impl Params {
    pub(in crate::model::schema) fn compile(
        schema: &'static GameSchema,
        record: &Record,
        class: usize,
        mistakes: &mut Vec<Mistake>,
    ) -> Self {
        let class = schema.class_at(class);
        let compiler = &mut Compiler { schema, item: &class.name, mistakes };
        let mut params = Self {
            fields: Vec::with_capacity(class.params.len().min(MAX_FIELDS)),
            words: Vec::new(),
            titles: class.actors.iter().map(|it| printable(actor_title(class, it))).collect(),
            omitted: Default::default(),
            always_shown: None,
        };
        let rest = record.field("params").map_or(&[][..], Field::scalars);
        for word in rest {
            params.word_index(record, word);
        }
        let mut since = Vec::new();
        // A record may lack a word, as a door with only a heading lacks `rot.x`. It then has
        // neither the parameters in that word nor those whose conditions test them.
        let word_of = |def: &FieldDef| {
            let word = record.field(def.word.as_deref().unwrap_or("params"));
            word.filter(|word| word.is_whole_number() && word.mask().is_none())
        };
        let lacks = |name| class.params.iter().any(|p| p.name == name && word_of(p).is_none());
        for def in class.params.iter().take(MAX_FIELDS + 1) {
            let mut tests = def.when.iter().chain(def.refers.iter().flat_map(|r| &r.when));
            let Some(word) = word_of(def).filter(|_| !tests.any(|test| lacks(&*test.field))) else {
                continue;
            };
            let Some(place) = params.word_index(record, word) else {
                let message = format!("parameters can lie in at most {MAX_WORDS} words");
                compiler.mistake(&def.name, message);
                continue;
            };
            params.fields.push(Field { word: place as u8, ..compiler.masked(def, word) });
            since.push(def.since.unwrap_or(1));
        }
        compiler.finish(&mut params.fields, record.fields());

        let mut base = record.default_bytes().to_vec();
        for (word, &bits) in rest.iter().zip(&class.default_rest) {
            word.bits.set_word(&mut base, bits);
        }
        let known = (0..since.len()).filter(|&field| since[field] <= schema.format());
        params.omitted = params.omitted_among(known.clone(), &base, compiler);
        for actor in class.actors.iter().filter(|actor| !actor.defaults.is_empty()) {
            let defaults = params.defaults_of(actor, params.omitted.defaults, known.clone());
            params.omitted.by_actor.push((actor_key(actor.name.as_bytes(), actor.id), defaults));
        }
        if !params.fields.iter().any(Field::is_conditional) {
            params.always_shown = Some(params.shown(&base));
        }
        params
    }

    fn word_index(&mut self, record: &Record, word: &Field) -> Option<usize> {
        let known = self.words.iter().position(|known| known.bits == word.bits);
        if known.is_some() || self.words.len() == MAX_WORDS {
            return known;
        }
        let field =
            record.fields().iter().position(|field| field.bytes().contains(&word.bits.offset))?;
        self.words.push(ParamWord { bits: word.bits, field });
        Some(self.words.len() - 1)
    }

    fn omitted_among(
        &self,
        fields: impl Iterator<Item = usize>,
        base: &[u8],
        compiler: &mut Compiler,
    ) -> Omitted {
        let mut omitted = Omitted::default();
        let mut scratch = base.to_vec();
        for place in fields {
            let (field, word) = (&self.fields[place], self.fields[place].word());
            let mask = field.bits.mask();
            compiler.reset(field, &mut scratch);
            // Where fields overlap, one's "none" must not be cleared by another's 0.
            omitted.defaults[word] |= field.bits.word(&scratch) & mask;
            omitted.covered[word] |= mask;
            omitted.fields.push((word, mask));
        }
        for (place, word) in self.words.iter().enumerate() {
            omitted.defaults[place] |= word.bits.word(base) & !omitted.covered[place];
        }
        omitted
    }

    fn defaults_of(
        &self,
        actor: &Actor,
        mut words: Words,
        fields: impl Iterator<Item = usize>,
    ) -> Words {
        for place in fields {
            let (field, word) = (&self.fields[place], &mut words[self.fields[place].word()]);
            let own = actor.defaults.iter().find(|default| default.0 == field.name());
            if let Some(bits) = own.and_then(|default| field.bits.place(default.1)) {
                *word = *word & !field.bits.mask() | bits;
            }
        }
        words
    }

    /// Of fields that overlap, the first whose condition holds; if none does, the first. Bits that
    /// some field covers are thus never left wholly to the base, and `pack` needs no conditions.
    #[inline]
    pub fn shown(&self, entry: &[u8]) -> Shown {
        if let Some(shown) = self.always_shown {
            return shown;
        }
        let mut shown = Shown::default();
        for needs_to_apply in [true, false] {
            for (place, field) in self.fields.iter().enumerate() {
                let word = field.word();
                if shown.bits[word] & field.bits.mask() == 0
                    && (!needs_to_apply || field.applies(entry))
                {
                    shown.add(place, field);
                }
            }
        }
        shown
    }

    /// Those of `shown` that a short dump writes, and a bit for each field of the record whose base
    /// it has to write, because reading the text would not restore that otherwise.
    #[inline]
    pub fn needed(&self, record: &Record, entry: &[u8], shown: &Shown) -> (Shown, u128) {
        let (defaults, mut needed) = (self.omitted.defaults(record, entry), Shown::default());
        let mut differing = Words::default();
        for (place, word) in self.words.iter().enumerate() {
            differing[place] = word.bits.word(entry) ^ defaults[place];
        }
        let shown_fields = || self.fields.iter().enumerate().filter(|field| shown.has(field.0));
        for (place, field) in shown_fields() {
            let is_off = || {
                let off = field.none().or((field.shape() == Shape::Bool).then_some(0));
                off == Some(field.bits.get(entry))
            };
            let is_default = differing[field.word()] & field.bits.mask() == 0;
            if !(is_default && (field.is_quiet || is_off() || !field.applies(entry))) {
                needed.add(place, field);
            }
        }

        let mut bases = 0;
        for (place, word) in self.words.iter().enumerate() {
            let holder = &record.fields()[word.field];
            let is_plain = |part: &&Field| self.words.iter().all(|word| word.bits != part.bits);
            let is_rest = record.placement.as_ref().is_some_and(|it| it.params == word.field);
            if differing[place] & !needed.bits[place] != 0
                || !is_rest && !holder.is_quiet
                || holder.scalars().iter().filter(is_plain).any(|part| !part.has_default(entry))
            {
                bases |= 1 << word.field;
            }
        }
        // Beside a base, a field that is left out may bring an overlapping one's default with it.
        for (place, word) in self.words.iter().enumerate().filter(|it| bases >> it.1.field & 1 != 0)
        {
            let defaulted = self.omitted.left_out(place, needed.bits[place]);
            let hidden = shown.bits[place] & !needed.bits[place];
            let actual = word.bits.word(entry);
            if defaults[place] & defaulted != actual & hidden || actual & defaulted & !hidden != 0 {
                let in_word = shown_fields().filter(|field| field.1.word() == place);
                in_word.for_each(|(place, field)| needed.add(place, field));
            }
        }
        (needed, bases)
    }

    /// Gives `entry` the parameters of a new actor of the class.
    pub fn reset(&self, record: &Record, entry: &mut [u8]) {
        for (word, &default) in self.words.iter().zip(self.omitted.defaults(record, entry)) {
            word.bits.set_word(entry, default);
        }
    }
}
