//! From scripts to the tables of a file.

use foldhash::HashMap;

use super::{
    flags::{Counter, Fault, Flags, Numbering},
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
            keys::set_text,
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
    for (index, event) in script::events(layout).enumerate() {
        encoder.event(event, &mut numbering).map_err(|(items, problem)| {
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
    fn event(&mut self, event: Event, numbering: &mut Numbering) -> Result<(), Fault> {
        let named = event.0.named_items();
        let too_many = |what: &str, most| format!("{what}, and the game has room for {most}");
        if event.actors().len() > MAX_ACTORS {
            let what = format!("it has {} actors", event.actors().len());
            return Err((vec![("actors", MAX_ACTORS)], too_many(&what, MAX_ACTORS)));
        } else if event.ends().len() > MAX_WAITS {
            let what = format!("it ends on {} actions", event.ends().len());
            return Err((vec![("ends", MAX_WAITS)], too_many(&what, MAX_WAITS)));
        }
        for (action, item) in event.actions().zip(&named) {
            let lists = [
                ("waits", action.waits().len(), MAX_WAITS),
                ("same_flag_as", action.same_flag_as().len(), 1),
            ];
            if let Some((list, len, most)) = lists.into_iter().find(|it| it.1 > it.2) {
                let what = format!("`{list}` of {} has {len} actions", item.name());
                return Err(([&item.items[..], &[(list, most)]].concat(), too_many(&what, most)));
            }
        }

        let flags = Flags::new(event, &named, numbering)?;
        let (mut actors, mut own_flags) = ([NONE; MAX_ACTORS], &flags.actions[..]);
        for ((actor, slot), &flag) in event.actors().zip(&mut actors).zip(&flags.actors) {
            let own;
            (own, own_flags) = own_flags.split_at(actor.actions().len());
            let first = self.actions(actor, own, &flags);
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
    fn actions(&mut self, actor: Actor, own: &[i32], flags: &Flags) -> i32 {
        let (chain, mut namesakes) = (self.chain(Section::Actions, own.len()), HashMap::default());
        for ((action, &flag), link) in actor.actions().zip(own).zip(chain.windows(2)) {
            let earlier = namesakes.entry(action.name()).or_insert(0);
            let tag = Some(word(action.0, at::ACTION_TAG)).filter(|&tag| tag != USUAL_TAG);
            let mut row = new_row::<{ Section::Actions.size() }>(action.name());
            put_words(&mut row, action::TAG, &[tag.unwrap_or(*earlier)]);
            put_words(&mut row, action::INDEX, &[link[0]]);
            put_words(&mut row, action::WAITS, &flags.of_all(action.waits()));
            put_words(&mut row, action::FLAG, &[flag]);
            put_words(&mut row, action::FIRST_PROPERTY, &[self.properties(action)]);
            put_words(&mut row, action::NEXT, &[link[1]]);
            self.store(Section::Actions, link[0], &row);
            *earlier += 1;
        }
        chain[0]
    }

    /// Gives the index of the first.
    fn properties(&mut self, action: Action) -> i32 {
        let chain = self.chain(Section::Properties, action.property_count());
        for (property, link) in properties::of(action.properties()).zip(chain.windows(2)) {
            let (section, rows) = (Section::holding(property.stored), rows_of(&property));
            let counter = &mut self.rows[section as usize];
            let first = if rows == 0 { counter.next } else { counter.take(rows) };
            self.store(section, first, &property.bytes);
            if section == Section::Strings {
                self.store(section, first.wrapping_add(property.bytes.len() as i32), &[0]);
            }
            let name = properties::name_bytes(&property.name).unwrap_or_default();
            let mut row = new_row::<{ Section::Properties.size() }>(&name);
            put_words(&mut row, property::INDEX, &[link[0]]);
            put_words(&mut row, property::TYPE, &[property.stored as i32]);
            put_words(&mut row, property::FIRST_VALUE, &[first]);
            put_words(
                &mut row,
                property::COUNT,
                &[(rows * section.size() / property.stored.size()) as i32],
            );
            put_words(&mut row, property::NEXT, &[link[1]]);
            self.store(Section::Properties, link[0], &row);
        }
        chain[0]
    }

    /// The indexes of `len` rows that follow each other, and the mark of their end.
    fn chain(&mut self, section: Section, len: usize) -> Vec<i32> {
        (0..len).map(|_| self.rows[section as usize].take(1)).chain([NONE]).collect()
    }

    /// Notes may put a row outside the file. It is then left out, and the file fails to read back.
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
    set_text(&mut row[..NAME_SIZE], name);
    row
}

fn put_words(bytes: &mut [u8], at: usize, words: &[i32]) {
    for (slot, word) in bytes[at..].as_chunks_mut().0.iter_mut().zip(words) {
        *slot = word.to_be_bytes();
    }
}
