//! From the tables of a file to scripts that go by names.

use foldhash::HashMap;

use super::{
    script::{LABEL, MAGIC, NAME, RAW_FLAG, USUAL_TAG, at},
    tables::{
        EventFile, MAX_ACTORS, NONE, Row, STRING_ALIGN, Section, Span, action, actor, event,
        property,
    },
};
use crate::{
    Kind, Layout,
    formats::error::{Error, MAX_SIZE},
    model::{
        layout::{
            EntryMut, Table,
            keys::{self, set_text},
            properties::{self, Property},
        },
        schema::{GameSchema, PropertyType},
    },
};

/// Where a file has each thing, in the order of reading.
#[derive(Default)]
pub(super) struct ReadingOrder {
    /// By table.
    pub places: [Vec<Span>; 7],
    /// The flags of each event, actor and action. An action's also counts its properties.
    pub flags: Vec<Span>,
}

struct Decoder<'a> {
    file: &'a EventFile<'a>,
    schema: &'static GameSchema,
    order: ReadingOrder,
    /// What has been read so far, counted as the reader of text counts it. Rows can be shared, so
    /// this may be far more than the file holds.
    size: usize,
}

pub(super) fn decode(
    file: &EventFile,
    schema: &'static GameSchema,
) -> Result<(Layout, ReadingOrder), Error> {
    let mut layout = Layout::of(schema, Some(Kind::Events));
    let events =
        layout.table_or_add(MAGIC, None).map_err(|error| Error::File(error.to_string()))?;
    let mut decoder = Decoder { file, schema, order: ReadingOrder::default(), size: 64 };
    for index in 0..file.count(Section::Events) {
        let row = file.row(Section::Events, index as i32).map_err(Error::File)?;
        let read = decoder.event(row, events.add_blank());
        read.map_err(|problem| Error::File(within("the event", row, &problem)))?;
    }
    Ok((layout, decoder.order))
}

/// How many of the file's actors start with an action that the schemas know.
pub(super) fn known_actions(file: &EventFile, schema: &GameSchema) -> usize {
    const ENOUGH: usize = 256;
    let is_known = |index: usize| {
        let actor = file.row(Section::Actors, index as i32).ok()?;
        let action = file.row(Section::Actions, actor.word(actor::FIRST_ACTION)).ok()?;
        let [actor, action] = [actor, action].map(|row| String::from_utf8_lossy(row.name()));
        schema.performer(&actor)?.action(&action).map(drop)
    };
    (0..file.count(Section::Actors).min(ENOUGH)).filter_map(is_known).count()
}

/// Puts what a row is before the rest of a sentence.
fn within(noun: &str, row: Row, problem: &str) -> String {
    let joint = if problem.starts_with("its ") { ":" } else { "" };
    format!("{noun} \"{}\"{joint} {problem}", row.name().escape_ascii())
}

impl<'a> Decoder<'a> {
    fn event(&mut self, row: Row<'a>, mut entry: EntryMut) -> Result<(), String> {
        self.start(Section::Events, row, &mut entry)?;
        set_word(&mut entry, at::PRIORITY, row.word(event::PRIORITY));
        set_word(&mut entry, at::UNUSED, row.word(event::UNUSED));
        entry.bytes[at::JINGLE] = row.bytes[event::JINGLE];
        let flags = [0, 4].map(|at| Span { start: row.word(event::FLAGS + at), len: 1 });
        self.order.flags.extend(flags);

        let count = row.word(event::ACTOR_COUNT);
        if !(0..=MAX_ACTORS as i32).contains(&count) {
            return Err(format!("counts {count} actors, but there is room for {MAX_ACTORS}"));
        }
        let mut actions = Vec::new();
        for nth in 0..count as usize {
            let actor = self.file.row(Section::Actors, row.word(event::ACTORS + 4 * nth))?;
            let read = self.actor(actor, entry.lists[at::ACTORS].add_blank());
            actions.extend(read.map_err(|problem| within("its actor", actor, &problem))?);
        }
        label_namesakes(&mut entry.lists[at::ACTORS]);
        self.name_waits(row, &actions, entry)
    }

    /// Gives the rows of its actions.
    fn actor(&mut self, row: Row<'a>, mut entry: EntryMut) -> Result<Vec<Row<'a>>, String> {
        self.start(Section::Actors, row, &mut entry)?;
        set_word(&mut entry, at::TYPE, row.word(actor::TYPE));
        set_word(&mut entry, at::ACTOR_TAG, row.word(actor::TAG));
        self.order.flags.push(Span { start: row.word(actor::FLAG), len: 1 });

        let actions =
            self.file.chain(Section::Actions, row.word(actor::FIRST_ACTION), action::NEXT)?;
        let mut namesakes = HashMap::default();
        for &action in &actions {
            let mut item = entry.lists[at::ACTIONS].add_blank();
            let (earlier, tag) =
                (namesakes.entry(action.name()).or_insert(0), action.word(action::TAG));
            set_word(&mut item, at::ACTION_TAG, if tag == *earlier { USUAL_TAG } else { tag });
            *earlier += 1;
            self.action(row.name(), action, item)
                .map_err(|it| within("its action", action, &it))?;
        }
        label_namesakes(&mut entry.lists[at::ACTIONS]);
        Ok(actions)
    }

    fn action(&mut self, actor: &[u8], row: Row<'a>, mut entry: EntryMut) -> Result<(), String> {
        self.start(Section::Actions, row, &mut entry)?;
        let rows = self.file.chain(
            Section::Properties,
            row.word(action::FIRST_PROPERTY),
            property::NEXT,
        )?;
        self.order.flags.push(Span { start: row.word(action::FLAG), len: 1 + rows.len() });
        let read =
            |&row: &Row<'a>| self.property(row).map_err(|it| within("its property", row, &it));
        let all = rows.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        entry.lists[at::PROPERTIES] = properties::table(self.schema, [actor, row.name()], &all);
        Ok(())
    }

    fn property(&mut self, row: Row<'a>) -> Result<Property<'a>, String> {
        self.order.places[Section::Properties as usize].push(Span { start: row.index, len: 1 });
        let [code, start, count] =
            [property::TYPE, property::FIRST_VALUE, property::COUNT].map(|at| row.word(at));
        let stored =
            usize::try_from(code).ok().and_then(|code| PropertyType::ALL.get(code).copied());
        let mut stored =
            stored.ok_or_else(|| format!("has the type {code}, but there are only 0 to 4"))?;
        let count = usize::try_from(count).map_err(|_| format!("counts {count} values"))?;
        let section = Section::holding(stored);
        let (bytes, len) = if count == 0 {
            stored = PropertyType::Int;
            (&[][..], 0)
        } else if stored == PropertyType::Text {
            let text = self.file.string(start)?;
            (text, (text.len() + 1).next_multiple_of(STRING_ALIGN))
        } else {
            let len = count.saturating_mul(stored.size() / section.size());
            (self.file.rows(section, Span { start, len })?, len)
        };
        self.order.places[section as usize].extend((len > 0).then_some(Span { start, len }));
        let property =
            Property { name: properties::spell_name(row.name()), stored, bytes: bytes.into() };
        self.spend(property.cost()).map(|()| property)
    }

    /// Fills the lists of an event that name actions. `actions` are the rows of those.
    fn name_waits(&mut self, row: Row, actions: &[Row], entry: EntryMut) -> Result<(), String> {
        let mut named = entry.as_entry().named_items();
        if keys::index(&named).len() < named.len() {
            // Names with `.` or `#` in them can run together.
            label_all(&mut entry.lists[at::ACTORS]);
            named = entry.as_entry().named_items();
        }
        let mut setters = HashMap::default();
        for (place, action) in actions.iter().enumerate().rev() {
            setters.insert(action.word(action::FLAG), place);
        }
        let mut add = |list: &mut Table, flag: i32| {
            let item = list.add_blank();
            match setters.get(&flag) {
                _ if flag == NONE => {}
                Some(&place) => set_text(item.bytes, &named[place].name),
                None => set_text(item.bytes, format!("{RAW_FLAG}{flag}").as_bytes()),
            }
            self.spend(item.bytes.len())
        };
        row.waits(event::ENDS).try_for_each(|flag| add(&mut entry.lists[at::ENDS], flag))?;
        let mut actions = actions.iter().enumerate();
        for list in &mut entry.lists[at::ACTORS].lists {
            let each = list.record().lists().len();
            for (lists, (place, action)) in list.lists.chunks_mut(each).zip(&mut actions) {
                action
                    .waits(action::WAITS)
                    .try_for_each(|flag| add(&mut lists[at::WAITS], flag))?;
                let flag = action.word(action::FLAG);
                if flag != NONE && setters[&flag] != place {
                    add(&mut lists[at::SAME_FLAG_AS], flag)?;
                }
            }
        }
        Ok(())
    }

    /// Gives a new entry the name of its row.
    fn start(&mut self, section: Section, row: Row, entry: &mut EntryMut) -> Result<(), String> {
        self.order.places[section as usize].push(Span { start: row.index, len: 1 });
        set_text(&mut entry.bytes[NAME], row.name());
        self.spend(entry.bytes.len())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.size += bytes;
        if self.size > MAX_SIZE {
            return Err(format!(
                "takes the list past the limit of {} MiB, once written out",
                MAX_SIZE >> 20
            ));
        }
        Ok(())
    }
}

fn set_word(entry: &mut EntryMut, at: usize, word: i32) {
    entry.bytes[at..][..4].copy_from_slice(&word.to_be_bytes());
}

/// Numbers the entries that share a name, from 1.
fn label_namesakes(table: &mut Table) {
    let size = table.record().size();
    let mut counts: HashMap<[u8; NAME.end], [usize; 2]> = HashMap::default();
    let name = |entry: &[u8]| entry.first_chunk().copied().unwrap_or_default();
    for entry in table.bytes.chunks(size) {
        counts.entry(name(entry)).or_default()[0] += 1;
    }
    for entry in table.bytes.chunks_mut(size) {
        if let Some([_, seen]) = counts.get_mut(&name(entry)).filter(|count| count[0] > 1) {
            *seen += 1;
            set_text(&mut entry[LABEL], itoa::Buffer::new().format(*seen).as_bytes());
        }
    }
}

/// Gives each action of these actors a label that no other has.
fn label_all(actors: &mut Table) {
    let actions = actors.lists.iter_mut().flat_map(|actions| {
        let size = actions.record().size();
        actions.bytes.chunks_mut(size)
    });
    for (entry, number) in actions.zip(1_usize..) {
        set_text(&mut entry[LABEL], itoa::Buffer::new().format(number).as_bytes());
    }
}
