//! The shape of an entry: its fields, the lists that it owns, and the actor that it places.

mod params;
mod properties;

use std::sync::OnceLock;

use dzx_schemas::{
    definition::{Actor, ClassDef, ConditionDef, Holds, ListDef, Origin, RecordDef},
    packed::actor_key,
};
pub(crate) use params::{Params, Words};
pub(super) use properties::PropertyRecords;
use properties::PropertySet;

use super::{
    Bits, Condition, Field, GameSchema, Magic, Shape,
    compile::{self, Compiler, Mistake},
};

/// The shape of an entry.
pub struct Record {
    name: String,
    fields: Vec<Field>,
    lists: Vec<List>,
    default: Vec<u8>,
    pub(crate) bare: bool,
    /// Some fields are readings of the same bytes.
    pub(crate) has_cases: bool,
    pub(crate) placement: Option<ActorFields>,
    /// The same bytes with the counts and offsets as fields, if its lists are in other chunks.
    flat: Option<Box<Record>>,
    /// The index of the field that names an entry.
    key: Option<usize>,
    /// That of the field which tells namesakes apart.
    label: Option<usize>,
    /// What its fields are, if they are the properties of an action.
    pub(crate) properties: Option<Box<PropertySet>>,
    schema: &'static GameSchema,
}

/// How a record places an actor.
pub(crate) struct ActorFields {
    /// The index of the field that names the actor.
    pub name: Option<usize>,
    /// The index of the field `params`.
    pub params: usize,
    fixed_class: Option<usize>,
    /// By class.
    compiled: Vec<OnceLock<Box<Params>>>,
}

/// A list that each entry of a record owns.
pub struct List {
    def: ListDef,
    /// Nothing if it holds properties.
    record: Option<usize>,
    /// That record, once it has been asked for.
    items: OnceLock<&'static Record>,
    pub(crate) count: Bits,
    pub(crate) offset: Bits,
    pub(crate) when: Vec<Condition>,
    /// The chunk that stores the items, if not the entry's own.
    pub(crate) pool: Option<Magic>,
    schema: &'static GameSchema,
}

impl Record {
    pub(super) fn compile(
        schema: &'static GameSchema,
        def: &RecordDef,
        mistakes: &mut Vec<Mistake>,
    ) -> Self {
        let compiler = &mut Compiler { schema, item: &def.name, mistakes };
        let mut fields = Vec::with_capacity(def.fields.len());
        let size = compiler.sequence(&def.fields, 0, &mut fields);
        if size != usize::from(def.size) || size == 0 {
            let message = format!(
                "the fields of `{}` take {size:#X} bytes, but its size is {:#X}",
                def.name, def.size
            );
            let help = "give every byte a field; `type: Bytes(n)` holds unknown ones";
            compiler.mistake_with_help("", message, Some(help.into()));
        }
        compiler.finish(&mut fields, &[]);
        let mut default = vec![0; size.max(1)];
        for field in &fields {
            if field.applies(&default) {
                compiler.reset(field, &mut default);
            }
        }
        let lists =
            def.lists.iter().map(|list| List::compile(list, def.key.is_some(), &fields, compiler));
        let lists: Vec<_> = lists.flatten().collect();
        check_pointers(&lists, &fields, compiler);
        let flat = lists.iter().any(|list| list.pool.is_some()).then(|| {
            let def = RecordDef { lists: Vec::new(), ..def.clone() };
            Box::new(Self::compile(schema, &def, &mut Vec::new()))
        });
        for list in &lists {
            list.clear_pointer(&mut default);
            fields.retain(|field| {
                field.details.name != list.def.count && field.details.name != list.def.offset
            });
        }
        // People look for these first, and the reader needs the name before the parameters.
        let first = if schema.about().full_dumps { &[][..] } else { &["rot", "pos", "name"] };
        for name in first.iter().copied().chain(def.actor.as_deref()) {
            let is_actor = Some(name) == def.actor.as_deref();
            let is_it = |it: &Field| it.name() == name && (is_actor || !it.is_conditional());
            if let Some(place) = fields.iter().position(is_it) {
                fields[place].details.actors = is_actor.then_some(schema);
                fields[..=place].rotate_right(1);
            }
        }
        for field in fields.iter_mut().filter(|_| def.actor.is_some() || def.class.is_some()) {
            field.is_quiet |= field.none() == Some(field.details.default);
        }
        if lists.len() > compile::MAX_LISTS {
            compiler.mistake("", format!("a record has at most {} lists", compile::MAX_LISTS));
        }
        if def.bare && (fields.len() != 1 || !lists.is_empty()) {
            compiler.mistake("", "a `bare` record has one field and no lists");
        }
        if flat.is_some() && lists.iter().any(|list| list.pool.is_none()) {
            compiler.mistake("", "a record's lists must all be in pools, or none");
        }
        let key = def.key.as_ref().and_then(|key| {
            let found = fields.iter().position(|it| it.name() == key && it.shape() == Shape::Text);
            if found.is_none() {
                compiler.mistake("", format!("the key `{key}` must be a field of text"));
            }
            found
        });
        let is_label = |it: &Field| it.name() == "label" && it.shape() == Shape::Text;
        let label = key.and_then(|_| fields.iter().position(is_label));
        if let Some(key) = key {
            fields[key].details.label = Some(label.map_or(0..0, |label| fields[label].bytes()));
        }
        Self {
            key,
            label,
            properties: None,
            name: def.name.clone(),
            placement: ActorFields::compile(def, &fields, compiler),
            has_cases: fields.iter().any(Field::is_conditional),
            bare: def.bare,
            fields,
            lists,
            default,
            flat,
            schema,
        }
    }

    /// The name by which schemas use it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes in an entry.
    #[inline]
    pub fn size(&self) -> usize {
        self.default.len()
    }

    /// Its fields, without the counts and offsets of lists: the name, `pos` and `rot`, then the others
    /// in the order of their bytes.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field or part (`pos.x`) with this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        Field::find(&self.fields, name)
    }

    /// Whether it is one field, so that a list of it is plain values.
    pub fn is_bare(&self) -> bool {
        self.bare
    }

    /// The lists that each entry owns.
    pub fn lists(&self) -> &[List] {
        &self.lists
    }

    /// The field that names an entry among those of its table.
    #[inline]
    pub fn key(&self) -> Option<&Field> {
        Some(&self.fields[self.key?])
    }

    /// The field that tells apart the entries that have one [key](Self::key).
    #[inline]
    pub fn label(&self) -> Option<&Field> {
        Some(&self.fields[self.label?])
    }

    /// Whether its entries are actors.
    pub fn places_actors(&self) -> bool {
        self.placement.is_some()
    }

    /// The field that names the actor.
    pub fn actor_field(&self) -> Option<&Field> {
        Some(&self.fields[self.placement.as_ref()?.name?])
    }

    /// The parameters that an entry of this class has, as views on this record.
    pub fn params_of(&'static self, class: &str) -> &'static [Field] {
        let params = self.schema.class_index(class).and_then(|class| self.compiled(class));
        params.map_or(&[], |params| &params.fields)
    }

    pub(crate) fn schema(&self) -> &'static GameSchema {
        self.schema
    }

    /// Whether the entries of the two are stored alike, whatever their fields are called.
    pub(crate) fn is_stored_like(&self, other: &Self) -> bool {
        let place =
            |list: &List| (list.count, list.offset, list.def.in_items, list.def.from.clone());
        let is_alike =
            |(a, b): (&List, &List)| place(a) == place(b) && a.record().is_stored_like(b.record());
        (self.size(), self.lists.len()) == (other.size(), other.lists.len())
            && self.lists.iter().zip(&other.lists).all(is_alike)
    }

    pub(crate) fn default_bytes(&self) -> &[u8] {
        &self.default
    }

    pub(crate) fn flat(&self) -> Option<&Record> {
        self.flat.as_deref()
    }

    #[inline]
    fn actor_key(&self, entry: &[u8]) -> Option<u64> {
        let field = self.actor_field()?;
        let id = field.is_whole_number().then(|| field.bits.word(entry) as u16);
        Some(actor_key(entry.get(field.bytes())?, id))
    }

    pub(crate) fn actor(&self, entry: &[u8]) -> Option<&'static Actor> {
        let (class, within) = self.schema.actor_index(self.actor_key(entry)?)?;
        self.schema.class_at(class).actors.get(within)
    }

    /// The parameters of the actor that `entry` places, and its title.
    #[inline]
    pub(crate) fn params_and_title(
        &'static self,
        entry: &[u8],
    ) -> (Option<&'static Params>, Option<&'static str>) {
        let Some(placement) = &self.placement else { return (None, None) };
        let named = self.actor_key(entry).and_then(|key| self.schema.actor_index(key));
        let params = named.and_then(|(class, _)| self.compiled(class));
        let title = params.zip(named).and_then(|(params, (_, within))| params.titles.get(within));
        (
            placement.fixed_class.map_or(params, |class| self.compiled(class)),
            title.map(|title| &**title).filter(|title| !title.is_empty()),
        )
    }

    #[inline]
    fn class_index(&self, entry: &[u8]) -> Option<usize> {
        let by_name = || Some(self.schema.actor_index(self.actor_key(entry)?)?.0);
        self.placement.as_ref()?.fixed_class.or_else(by_name)
    }

    pub(crate) fn class(&self, entry: &[u8]) -> Option<&'static ClassDef> {
        self.class_index(entry).map(|class| self.schema.class_at(class))
    }

    /// The parameters of the actor that `entry` places.
    #[inline]
    pub(crate) fn params(&'static self, entry: &[u8]) -> Option<&'static Params> {
        self.compiled(self.class_index(entry)?)
    }

    #[inline]
    fn compiled(&'static self, class: usize) -> Option<&'static Params> {
        let compile = || Box::new(Params::compile(self.schema, self, class, &mut Vec::new()));
        Some(self.placement.as_ref()?.compiled.get(class)?.get_or_init(compile))
    }
}

/// An entry in memory holds no counts or offsets, so nothing else can depend on their bits.
fn check_pointers(lists: &[List], fields: &[Field], compiler: &mut Compiler) {
    let of_fields =
        fields.iter().flat_map(|field| field.details.unless.iter().chain([&field.details.when]));
    let conditions = || of_fields.clone().chain(lists.iter().map(|list| &list.when)).flatten();
    for (place, list) in
        lists.iter().enumerate().take(compile::MAX_LISTS).filter(|it| it.1.has_pointer())
    {
        let is_own = |name: &String| {
            fields.iter().any(|field| field.details.name == *name && !field.is_conditional())
        };
        let is_tested = |bits: &Bits| conditions().any(|condition| condition.bits == *bits);
        let is_crossed = lists.iter().any(|other| other.offset == list.count);
        if ![&list.def.count, &list.def.offset].into_iter().all(is_own)
            || [list.count, list.offset].iter().any(is_tested)
            || is_crossed
        {
            let help = "neither can be part of a tuple, lie in a case, or be tested by a `when`";
            let message = "a list's `count` and `offset` must be two fields of their own";
            compiler.mistake_with_help(list.name(), message, Some(help.into()));
        }
        if lists[..place].iter().any(|other| other.name() == list.name()) {
            compiler.mistake(list.name(), format!("two lists are named `{}`", list.name()));
        }
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        let same_name = || (self.schema.game(), &self.name) == (other.schema.game(), &other.name);
        std::ptr::eq(self, other)
            || (same_name()
                && self.lists.len() == other.lists.len()
                && self.size() == other.size()
                && self.properties == other.properties)
    }
}

impl Eq for Record {}

impl std::hash::Hash for Record {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.size().hash(state);
    }
}

impl std::fmt::Debug for Record {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl ActorFields {
    /// Whether every entry runs the same code, as spawn points do.
    pub fn has_fixed_class(&self) -> bool {
        self.fixed_class.is_some()
    }

    fn compile(def: &RecordDef, fields: &[Field], compiler: &mut Compiler) -> Option<Self> {
        def.actor.as_ref().or(def.class.as_ref())?;
        let schema = compiler.schema;
        let mut place = |name: &str, fits: fn(&Field) -> bool| {
            let found = fields.iter().position(|field| field.details.name == name && fits(field));
            if found.is_none() {
                compiler.mistake("", format!("a record of actors needs a suitable field `{name}`"));
            }
            found
        };
        let name = def
            .actor
            .as_ref()
            .and_then(|name| place(name, |f| matches!(f.shape, Shape::Text | Shape::Number)));
        let params = place("params", |f| {
            f.scalars().len() <= 2 && f.scalars().iter().all(Field::is_whole_number)
        })?;
        let fixed_class = def.class.as_ref().and_then(|class| schema.class_index(class));
        if let (Some(class), None) = (&def.class, fixed_class) {
            compiler.unknown("", "class", class, schema.class_names());
        }
        let compiled = schema.class_names().map(|_| OnceLock::new()).collect();
        Some(Self { name, params, fixed_class, compiled })
    }
}

impl List {
    fn compile(
        def: &ListDef,
        has_key: bool,
        fields: &[Field],
        compiler: &mut Compiler,
    ) -> Option<Self> {
        let schema = compiler.schema;
        compiler.check_name(&def.name, fields);
        let mut when = compile::conditions(&def.when);
        compiler.resolve(&def.name, &mut when, &[fields]);
        if has_key && def.count.is_empty() && def.offset.is_empty() {
            let record = schema.record_index(&def.record);
            if record.is_none() != (def.holds == Holds::Properties) {
                compiler.unknown(&def.name, "record", &def.record, schema.record_names());
                return None;
            }
            let (def, (count, offset)) = (def.clone(), Default::default());
            return Some(Self {
                def,
                record,
                items: OnceLock::new(),
                count,
                offset,
                when,
                pool: None,
                schema,
            });
        } else if def.holds != Holds::Entries {
            compiler.mistake(&def.name, "only an event list holds names or properties");
            return None;
        }
        let count = compiler.number_field(&def.name, &def.count, &[fields]);
        let offset = compiler.number_field(&def.name, &def.offset, &[fields]);
        let record = schema.record_index(&def.record);
        if record.is_none() {
            compiler.unknown(&def.name, "record", &def.record, schema.record_names());
        }
        let pool = match &def.from {
            Origin::Pool(magic) => Magic::new(magic),
            _ => None,
        };
        let (record, count, offset) = (Some(record?), count?, offset?);
        Some(Self {
            def: def.clone(),
            record,
            items: OnceLock::new(),
            count,
            offset,
            when,
            pool,
            schema,
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.def.name
    }

    /// What it holds.
    pub fn doc(&self) -> &str {
        &self.def.doc
    }

    /// The shape of its items. [Properties](Self::is_properties) have a shape of their own in each entry.
    #[inline]
    pub fn record(&self) -> &'static Record {
        self.items.get_or_init(|| match self.record {
            Some(record) => self.schema.record_at(record),
            None => Record::of_properties(self.schema, [b"", b""], []),
        })
    }

    /// Whether it has one item, whose fields are the properties of the entry that owns it.
    pub fn is_properties(&self) -> bool {
        self.def.holds == Holds::Properties
    }

    /// Whether its items are the [names](crate::layout::Entry::named_items) of other items.
    pub fn holds_names(&self) -> bool {
        self.def.holds == Holds::Names
    }

    /// Whether the file stores its count and offset in the entry.
    pub(crate) fn has_pointer(&self) -> bool {
        !self.def.count.is_empty()
    }

    /// What must hold for an entry to have it.
    pub fn conditions(&self) -> &[ConditionDef] {
        &self.def.when
    }

    /// What its offset counts from.
    pub(crate) fn origin(&self) -> &Origin {
        &self.def.from
    }

    /// The bytes in one step of its offset.
    pub(crate) fn unit(&self) -> usize {
        if self.def.in_items { self.record().size() } else { 1 }
    }

    pub(crate) fn applies(&self, entry: &[u8]) -> bool {
        Condition::all(&self.when, entry)
    }

    /// The count that `entry` holds as stored, and the offset in bytes.
    pub(crate) fn pointer(&self, entry: &[u8]) -> Option<(usize, usize)> {
        let offset = usize::try_from(self.offset.get(entry)).ok()?.checked_mul(self.unit())?;
        Some((self.count.get(entry).try_into().ok()?, offset))
    }

    /// An entry in memory holds no count or offset, so that equal entries have equal bytes.
    pub(crate) fn clear_pointer(&self, entry: &mut [u8]) {
        self.count.put(entry, 0);
        self.offset.put(entry, 0);
    }
}
