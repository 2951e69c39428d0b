//! From scripts to the tables of a file.

use super::{
    flags::{Counter, Fault, Flags, Numbering},
    names::{self, ActionNames},
    script::{self, Action, Actor, Event, MAGIC, USUAL_TAG, at, word},
    tables::{
        HEADER_SIZE, MAX_ACTORS, MAX_WAITS, NAME_SIZE, NONE, STRING_ALIGN, Section, action, actor,
        event, property,
    },
};
use crate::{
    Layout,
    formats::error::{Error, MAX_SIZE},
    model::{
        layout::{
            FileNotes,
            properties::{self, Property},
        },
        schema::PropertyType,
    },
};

/// The file as Nintendo's tools would write it.
pub(super) fn usual(layout: &Layout) -> Result<Vec<u8>, Error> {
    let stray = layout
        .chunks()
        .iter()
        .enumerate()
        .find(|(place, chunk)| *place > 0 || chunk.magic() != MAGIC || chunk.table().is_none());
    if let Some((place, _)) = stray {
        return Err(Error::chunk(
            layout,
            place,
            format!("an event list has only one chunk, {MAGIC}, with `entries`"),
        ));
    }
    encode(layout, &FileNotes::default(), 0)
}

/// The header's offsets and counts in Nintendo's arrangement, and the size of the file.
pub(super) fn usual_header(layout: &Layout) -> ([u32; 14], usize) {
    let mut counts = [0; 7];
    for event in script::events(layout) {
        counts[Section::Events as usize] += 1;
        counts[Section::Actors as usize] += event.actors().len();
        for action in event.actions() {
            counts[Section::Actions as usize] += 1;
            for property in properties::of(action.properties()) {
                counts[Section::Properties as usize] += 1;
                counts[Section::holding(property.stored) as usize] += rows_of(&property);
            }
        }
    }
    let (mut header, mut size) = ([0; 14], HEADER_SIZE);
    for (pair, section) in header.as_chunks_mut().0.iter_mut().zip(Section::ALL) {
        *pair = [size as u32, counts[section as usize] as u32];
        size += counts[section as usize] * section.size();
    }
    (header, size)
}

/// How many rows the values of a property take.
pub(super) fn rows_of(property: &Property) -> usize {
    match property.stored {
        PropertyType::Text => (property.bytes.len() + 1).next_multiple_of(STRING_ALIGN),
        _ => property.bytes.len() / 4,
    }
}

/// The file with everything where `notes` put it, and `fill` in the bytes that nothing takes.
pub(super) fn encode(layout: &Layout, notes: &FileNotes, fill: u8) -> Result<Vec<u8>, Error> {
    let (header, size) = usual_header(layout);
    let header = notes.events.tables[..].try_into().unwrap_or(header);
    let size = notes.size.map_or(size, |size| size as usize);
    if size > MAX_SIZE {
        return Err(Error::TooLarge);
    }
    let places = notes.events.places.as_chunks().0;
    let rows = Section::ALL.map(|section| {
        let own = places.iter().filter(|[table, _, _]| *table == section as u32);
        Counter::new(own.map(|&[_, turn, index]| [turn, index]))
    });
    let mut numbering = Numbering {
        counter: Counter::new(notes.events.flags.as_chunks().0.iter().copied()),
        counts_properties: !notes.events.dense_flags,
        is_exact: notes.events.shape.is_some(),
    };
    let mut encoder = Encoder { out: vec![fill; size.max(HEADER_SIZE)], header, rows };
    encoder.out[..HEADER_SIZE].fill(0);
    put_words(&mut encoder.out, 0, &header.map(|word| word as i32));
    let mut names = ActionNames::default();
    for (index, event) in script::events(layout).enumerate() {
        names.fill(event);
        encoder.event(event, &names, &mut numbering).map_err(|(items, problem)| {
            let problem = format!("{}: {problem}", event.0.describe());
            Error::Entry { place: 0, index, items, problem }
        })?;
    }
    Ok(encoder.out)
}

struct Encoder {
    out: Vec<u8>,
    header: [u32; 14],
    /// By table.
    rows: [Counter; 7],
}

impl Encoder {
    fn event(
        &mut self,
        event: Event,
        names: &ActionNames,
        numbering: &mut Numbering,
    ) -> Result<(), Fault> {
        let mut actions = Vec::with_capacity(names.len());
        event.actors().for_each(|actor| actions.extend(actor.actions()));
        let too_many = |what: &str, most| format!("{what}, and the game has room for {most}");
        if event.actors().len() > MAX_ACTORS {
            let what = format!("it has {} actors", event.actors().len());
            return Err((vec![("actors", MAX_ACTORS)], too_many(&what, MAX_ACTORS)));
        } else if event.ends().len() > MAX_WAITS {
            let what = format!("it ends on {} actions", event.ends().len());
            return Err((vec![("ends", MAX_WAITS)], too_many(&what, MAX_WAITS)));
        }
        for (place, action) in actions.iter().enumerate() {
            let lists = [
                ("waits", action.waits().len(), MAX_WAITS),
                ("same_flag_as", action.same_flag_as().len(), 1),
            ];
            if let Some((list, len, most)) = lists.into_iter().find(|it| it.1 > it.2) {
                let item = event.0.named_items().swap_remove(place);
                let what = format!("`{list}` of {} has {len} actions", item.name());
                return Err(([&item.items[..], &[(list, most)]].concat(), too_many(&what, most)));
            }
        }

        let flags = Flags::new(event, (&actions, names), numbering)?;
        let (mut actors, mut own) = ([NONE; MAX_ACTORS], 0..0);
        for ((actor, slot), &flag) in event.actors().zip(&mut actors).zip(&flags.actors) {
            own = own.end..own.end + actor.actions().len();
            let first = self.actions(&actions[own.clone()], &flags.actions[own.clone()], &flags);
            *slot = self.actor(actor, flag, first);
        }
        let index = self.rows[Section::Events as usize].take(1);
        let mut row = new_row::<{ Section::Events.size() }>(event.name());
        put_words(&mut row, event::INDEX, &[index]);
        put_words(&mut row, event::UNUSED, &[word(event.0, at::UNUSED)]);
        put_words(&mut row, event::PRIORITY, &[word(event.0, at::PRIORITY)]);
        put_words(&mut row, event::ACTORS, &actors);
        put_words(&mut row, event::ACTOR_COUNT, &[event.actors().len() as i32]);
        put_words(&mut row, event::FLAGS, &flags.event);
        put_words(&mut row, event::ENDS, &flags.of_all(event.ends()));
        row[event::JINGLE] = event.0.bytes[at::JINGLE];
        self.store(Section::Events, index, &row);
        Ok(())
    }

    /// Gives its index.
    fn actor(&mut self, actor: Actor, flag: i32, first_action: i32) -> i32 {
        let index = self.rows[Section::Actors as usize].take(1);
        let mut row = new_row::<{ Section::Actors.size() }>(actor.name());
        put_words(&mut row, actor::TAG, &[actor.tag()]);
        put_words(&mut row, actor::INDEX, &[index]);
        put_words(&mut row, actor::FLAG, &[flag]);
        put_words(&mut row, actor::TYPE, &[actor.performer_type()]);
        put_words(&mut row, actor::FIRST_ACTION, &[first_action]);
        self.store(Section::Actors, index, &row);
        index
    }

    /// Gives the index of the first. `own` has the flag of each.
    fn actions(&mut self, actions: &[Action], own: &[i32], flags: &Flags) -> i32 {
        let ranks = names::ranks(actions.iter().map(|action| action.name()));
        let first = self.next_row(Section::Actions, actions.len());
        let mut index = first;
        for (place, &action) in actions.iter().enumerate() {
            let next = self.next_row(Section::Actions, actions.len() - place - 1);
            let tag = Some(word(action.0, at::ACTION_TAG)).filter(|&tag| tag != USUAL_TAG);
            let mut row = new_row::<{ Section::Actions.size() }>(action.name());
            put_words(&mut row, action::TAG, &[tag.unwrap_or(ranks[place].earlier as i32)]);
            put_words(&mut row, action::INDEX, &[index]);
            put_words(&mut row, action::WAITS, &flags.of_all(action.waits()));
            put_words(&mut row, action::FLAG, &[own[place]]);
            put_words(&mut row, action::FIRST_PROPERTY, &[self.properties(action)]);
            put_words(&mut row, action::NEXT, &[next]);
            self.store(Section::Actions, index, &row);
            index = next;
        }
        first
    }

    /// Gives the index of the first.
    fn properties(&mut self, action: Action) -> i32 {
        let mut left = action.property_count();
        let head = self.next_row(Section::Properties, left);
        let mut index = head;
        for property in properties::of(action.properties()) {
            left -= 1;
            let next = self.next_row(Section::Properties, left);
            let (section, rows) = (Section::holding(property.stored), rows_of(&property));
            let counter = &mut self.rows[section as usize];
            let first = if rows == 0 { counter.next } else { counter.take(rows) };
            self.store(section, first, &property.bytes);
            if section == Section::Strings {
                self.store(section, first.wrapping_add(property.bytes.len() as i32), &[0]);
            }
            let name = properties::stored_name(&property.name);
            let mut row = new_row::<{ Section::Properties.size() }>(&name);
            put_words(&mut row, property::INDEX, &[index]);
            put_words(&mut row, property::TYPE, &[property.stored as i32]);
            put_words(&mut row, property::FIRST_VALUE, &[first]);
            put_words(
                &mut row,
                property::COUNT,
                &[(rows * section.size() / property.stored.size()) as i32],
            );
            put_words(&mut row, property::NEXT, &[next]);
            self.store(Section::Properties, index, &row);
            index = next;
        }
        head
    }

    /// The index of the next row of a chain that has so many `left`, or else the mark of its end.
    fn next_row(&mut self, section: Section, left: usize) -> i32 {
        if left == 0 { NONE } else { self.rows[section as usize].take(1) }
    }

    /// Notes may put a row outside the file. It is then left out, and the file fails to read back.
    #[inline]
    fn store(&mut self, section: Section, index: i32, bytes: &[u8]) {
        let start =
            i64::from(self.header[2 * section as usize]) + i64::from(index) * section.size() as i64;
        let slot = usize::try_from(start)
            .ok()
            .and_then(|start| self.out.get_mut(start..)?.get_mut(..bytes.len()));
        slot.into_iter().for_each(|slot| slot.copy_from_slice(bytes));
    }
}

fn new_row<const SIZE: usize>(name: &[u8]) -> [u8; SIZE] {
    let mut row = [0; SIZE];
    let len = name.len().min(NAME_SIZE);
    row[..len].copy_from_slice(&name[..len]);
    row
}

#[inline]
fn put_words(bytes: &mut [u8], at: usize, words: &[i32]) {
    for (slot, word) in bytes[at..].as_chunks_mut().0.iter_mut().zip(words) {
        *slot = word.to_be_bytes();
    }
}
