//! From the tables of a file to scripts that go by names.

use foldhash::HashMap;

use super::{
    names::{self, ActionNames, Rank},
    script::{Event, LABEL, MAGIC, NAME, RAW_FLAG, USUAL_TAG, at},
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
            keys::set_text,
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
    /// Of the event at hand: the rows of its actions, and their names.
    actions: Vec<Row<'a>>,
    names: ActionNames,
    /// Room for the rows and the properties of one action.
    spare: (Vec<Row<'a>>, Vec<Property<'a>>),
}

pub(super) fn decode(
    file: &EventFile,
    schema: &'static GameSchema,
) -> Result<(Layout, ReadingOrder), Error> {
    let mut layout = Layout::of(schema, Some(Kind::Events));
    let events =
        layout.table_or_add(MAGIC, None).map_err(|error| Error::File(error.to_string()))?;
    let (order, actions, names, spare) = Default::default();
    let mut decoder = Decoder { file, schema, order, size: 64, actions, names, spare };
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
        self.actions.clear();
        let (actors, mut cast) = (&mut entry.lists[at::ACTORS], [&[][..]; MAX_ACTORS]);
        actors.reserve(count as usize);
        for (nth, name) in cast[..count as usize].iter_mut().enumerate() {
            let actor = self.file.row(Section::Actors, row.word(event::ACTORS + 4 * nth))?;
            let read = self.actor(actor, actors.add_blank());
            read.map_err(|problem| within("its actor", actor, &problem))?;
            *name = actor.name();
        }
        label_namesakes(actors, &names::ranks(cast[..count as usize].iter().copied()));
        self.name_waits(row, entry)
    }

    fn actor(&mut self, row: Row<'a>, mut entry: EntryMut) -> Result<(), String> {
        self.start(Section::Actors, row, &mut entry)?;
        set_word(&mut entry, at::TYPE, row.word(actor::TYPE));
        set_word(&mut entry, at::ACTOR_TAG, row.word(actor::TAG));
        self.order.flags.push(Span { start: row.word(actor::FLAG), len: 1 });

        let (start, first) = (self.actions.len(), row.word(actor::FIRST_ACTION));
        self.file.chain(Section::Actions, first, action::NEXT, &mut self.actions)?;
        let ranks = names::ranks(self.actions[start..].iter().map(|action| action.name()));
        let (actions, actor) = (&mut entry.lists[at::ACTIONS], row.name());
        actions.reserve(ranks.len());
        for (place, rank) in (start..).zip(&ranks) {
            let (mut item, action) = (actions.add_blank(), self.actions[place]);
            let tag = Some(action.word(action::TAG)).filter(|&tag| tag != rank.earlier as i32);
            set_word(&mut item, at::ACTION_TAG, tag.unwrap_or(USUAL_TAG));
            self.action(actor, action, item).map_err(|it| within("its action", action, &it))?;
        }
        label_namesakes(actions, &ranks);
        Ok(())
    }

    fn action(&mut self, actor: &[u8], row: Row<'a>, mut entry: EntryMut) -> Result<(), String> {
        self.start(Section::Actions, row, &mut entry)?;
        let ((mut rows, mut all), first) =
            (std::mem::take(&mut self.spare), row.word(action::FIRST_PROPERTY));
        self.file.chain(Section::Properties, first, property::NEXT, &mut rows)?;
        self.order.flags.push(Span { start: row.word(action::FLAG), len: 1 + rows.len() });
        for row in rows.drain(..) {
            all.push(self.property(row).map_err(|it| within("its property", row, &it))?);
        }
        entry.lists[at::PROPERTIES] = properties::table(self.schema, [actor, row.name()], &all);
        all.clear();
        self.spare = (rows, all);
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
        spend(&mut self.size, property.cost()).map(|()| property)
    }

    /// Fills the lists of an event that name actions.
    fn name_waits(&mut self, row: Row, entry: EntryMut) -> Result<(), String> {
        let Self { actions, names, size, .. } = self;
        names.fill(Event(entry.as_entry()));
        if names.index().len() < names.len() {
            // Names with `.` or `#` in them can run together.
            label_all(&mut entry.lists[at::ACTORS]);
            names.fill(Event(entry.as_entry()));
        }
        let mut setters = HashMap::with_capacity_and_hasher(actions.len(), Default::default());
        for (place, action) in actions.iter().enumerate().rev() {
            setters.insert(action.word(action::FLAG), place);
        }
        let mut add = |list: &mut Table, flag: i32| {
            let item = list.add_blank();
            match setters.get(&flag) {
                _ if flag == NONE => {}
                Some(&place) => set_text(item.bytes, names.get(place)),
                None => set_text(item.bytes, format!("{RAW_FLAG}{flag}").as_bytes()),
            }
            spend(size, item.bytes.len())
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
        spend(&mut self.size, entry.bytes.len())
    }
}

#[inline]
fn spend(size: &mut usize, bytes: usize) -> Result<(), String> {
    *size += bytes;
    if *size > MAX_SIZE {
        return Err(format!(
            "takes the list past the limit of {} MiB, once written out",
            MAX_SIZE >> 20
        ));
    }
    Ok(())
}

fn set_word(entry: &mut EntryMut, at: usize, word: i32) {
    entry.bytes[at..][..4].copy_from_slice(&word.to_be_bytes());
}

/// Numbers the entries that share a name, from 1.
fn label_namesakes(table: &mut Table, ranks: &[Rank]) {
    let size = table.record().size();
    for (place, rank) in ranks.iter().enumerate().filter(|it| it.1.is_shared) {
        let label = &mut table.bytes[place * size..][LABEL];
        set_text(label, itoa::Buffer::new().format(rank.earlier + 1).as_bytes());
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
