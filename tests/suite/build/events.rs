//! Event lists, laid out and numbered as Nintendo's are.

pub const EVENTS: usize = 0;
pub const ACTORS: usize = 1;
pub const ACTIONS: usize = 2;
pub const PROPERTIES: usize = 3;
pub const FLOATS: usize = 4;
pub const INTEGERS: usize = 5;
pub const STRINGS: usize = 6;
/// The bytes in a row of each table.
pub const SIZES: [usize; 7] = [0xB0, 0x50, 0x50, 0x40, 4, 4, 1];

/// An actor's place in its event, and an action's place in that actor.
pub type Step = (usize, usize);
/// The rows of the seven tables.
pub type Tables = [Vec<u8>; 7];

#[derive(Clone, Debug)]
pub enum Value {
    Floats(Vec<f32>),
    Vectors(Vec<[f32; 3]>),
    Ints(Vec<i32>),
    Text(Vec<u8>),
}

#[derive(Clone, Debug, Default)]
pub struct Action {
    pub name: Vec<u8>,
    pub properties: Vec<(Vec<u8>, Value)>,
    pub waits: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub name: Vec<u8>,
    pub kind: i32,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub name: Vec<u8>,
    pub actors: Vec<Actor>,
    pub ends: Vec<Step>,
}

pub fn event(name: impl AsRef<[u8]>, ends: &[Step], actors: impl Into<Vec<Actor>>) -> Event {
    Event { name: name.as_ref().into(), actors: actors.into(), ends: ends.into() }
}

pub fn actor(name: impl AsRef<[u8]>, kind: i32, actions: impl Into<Vec<Action>>) -> Actor {
    Actor { name: name.as_ref().into(), kind, actions: actions.into() }
}

pub fn action(name: impl AsRef<[u8]>) -> Action {
    Action { name: name.as_ref().into(), ..Action::default() }
}

impl Action {
    pub fn with(mut self, name: impl AsRef<[u8]>, value: Value) -> Self {
        self.properties.push((name.as_ref().into(), value));
        self
    }

    pub fn int(self, name: &str, number: i32) -> Self {
        self.with(name, Value::Ints(vec![number]))
    }

    pub fn float(self, name: &str, number: f32) -> Self {
        self.with(name, Value::Floats(vec![number]))
    }

    pub fn vector(self, name: &str, point: [f32; 3]) -> Self {
        self.with(name, Value::Vectors(vec![point]))
    }

    pub fn text(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        self.with(name, Value::Text(text.as_ref().into()))
    }

    pub fn after(mut self, actor: usize, action: usize) -> Self {
        self.waits.push((actor, action));
        self
    }
}

fn row(tables: &mut Tables, table: usize, name: &[u8], words: &[&[i32]]) {
    let mut row = name.to_vec();
    row.resize(32, 0);
    row.extend(words.concat().into_iter().flat_map(i32::to_be_bytes));
    row.resize(SIZES[table], 0);
    tables[table].extend(row);
}

fn count(tables: &Tables, table: usize) -> i32 {
    (tables[table].len() / SIZES[table]) as i32
}

/// Stores the values, and gives their type, their index and their count.
fn store(tables: &mut Tables, value: &Value) -> [i32; 3] {
    let floats = |all: &[f32]| all.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>();
    let (kind, table, bytes, len) = match value {
        Value::Floats(all) => (0, FLOATS, floats(all), all.len()),
        Value::Vectors(all) => (1, FLOATS, floats(all.as_flattened()), all.len()),
        Value::Ints(all) => {
            (3, INTEGERS, all.iter().flat_map(|it| it.to_be_bytes()).collect(), all.len())
        }
        Value::Text(text) => {
            let mut padded = text.clone();
            padded.resize(text.len() / 8 * 8 + 8, 0);
            (4, STRINGS, padded.clone(), padded.len())
        }
    };
    let first = count(tables, table);
    tables[table].extend(bytes);
    [kind, first, len as i32]
}

/// `numbered` is how many flags a property takes: 1 for Nintendo, 0 for Winditor.
pub fn tables(events: &[Event], numbered: usize) -> Tables {
    let (mut tables, mut next) = (Tables::default(), 0);
    for event in events {
        let first = next;
        next += 2;
        // Each actor's own flag, and then those of its actions.
        let mut flags = Vec::new();
        for actor in &event.actors {
            let lens = [1]
                .into_iter()
                .chain(actor.actions.iter().map(|it| 1 + numbered * it.properties.len()));
            flags.push(Vec::from_iter(lens.map(|len| {
                next += len as i32;
                next - len as i32
            })));
        }
        let slots = |steps: &[Step]| {
            [0, 1, 2].map(|nth| steps.get(nth).map_or(-1, |it| flags[it.0][it.1 + 1]))
        };
        let first_actor = count(&tables, ACTORS);
        let cast: Vec<_> = (0..20)
            .map(|nth| if nth < event.actors.len() { first_actor + nth as i32 } else { -1 })
            .collect();
        let (index, actors) = (count(&tables, EVENTS), event.actors.len() as i32);
        row(
            &mut tables,
            EVENTS,
            &event.name,
            &[&[index, 1, 0], &cast, &[actors, first, first + 1], &slots(&event.ends)],
        );
        for (actor, flags) in event.actors.iter().zip(&flags) {
            let first_action = if actor.actions.is_empty() { -1 } else { count(&tables, ACTIONS) };
            let index = count(&tables, ACTORS);
            row(
                &mut tables,
                ACTORS,
                &actor.name,
                &[&[0, index, flags[0], actor.kind, first_action]],
            );
            for (nth, action) in actor.actions.iter().enumerate() {
                let tag =
                    actor.actions[..nth].iter().filter(|it| it.name == action.name).count() as i32;
                let index = count(&tables, ACTIONS);
                let first =
                    if action.properties.is_empty() { -1 } else { count(&tables, PROPERTIES) };
                let next = if nth + 1 < actor.actions.len() { index + 1 } else { -1 };
                row(
                    &mut tables,
                    ACTIONS,
                    &action.name,
                    &[&[tag, index], &slots(&action.waits), &[flags[nth + 1], first, next]],
                );
                for (nth, (name, value)) in action.properties.iter().enumerate() {
                    let (index, stored) = (count(&tables, PROPERTIES), store(&mut tables, value));
                    let next = if nth + 1 < action.properties.len() { index + 1 } else { -1 };
                    row(&mut tables, PROPERTIES, name, &[&[index], &stored, &[next]]);
                }
            }
        }
    }
    tables
}

/// A file with the tables in this order, and `gap` after each.
pub fn join(tables: &Tables, order: [usize; 7], gap: &[u8]) -> Vec<u8> {
    let mut file = vec![0; 0x40];
    for table in order {
        let pair = [file.len() as i32, count(tables, table)].map(i32::to_be_bytes);
        file[8 * table..][..8].copy_from_slice(pair.as_flattened());
        file.extend([&tables[table][..], gap].concat());
    }
    file
}

pub fn list(events: &[Event]) -> Vec<u8> {
    changed(events, &[])
}

/// A list with some words replaced. An edit is a table, a row, an offset in it and the word.
pub fn changed(events: &[Event], edits: &[(usize, usize, usize, i32)]) -> Vec<u8> {
    let mut tables = tables(events, 1);
    for &(table, row, at, word) in edits {
        tables[table][row * SIZES[table] + at..][..4].copy_from_slice(&word.to_be_bytes());
    }
    join(&tables, [0, 1, 2, 3, 4, 5, 6], &[])
}

/// The default events that chests, pits and characters ask for.
pub const DEFAULTS: [&str; 5] = [
    "DEFAULT_PITFALL",
    "DEFAULT_TALK",
    "DEFAULT_TREASURE",
    "DEFAULT_TREASURE_A",
    "DEFAULT_TREASURE_APPEAR",
];

/// A list in which nobody takes part in the events of these names, or in the [`DEFAULTS`].
pub fn event_list(names: &[&str]) -> Vec<u8> {
    list(&Vec::from_iter(names.iter().chain(&DEFAULTS).map(|name| event(name, &[], []))))
}
