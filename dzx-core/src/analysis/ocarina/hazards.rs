//! Segments that an actor's display lists read and the actor does not set.
//!
//! Nothing resets a segment between actors, so such a read gets whatever was drawn earlier left.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
    rc::Rc,
};

use serde::{Deserialize, Serialize};

use super::{
    Content,
    assets::{Actor, Assets},
    engine::ENGINE,
    scene::{Part, Row},
    space::Play,
    tables::{Draws, Id, Pass, Use},
};
use crate::{diagnostic::Diagnostics, formats::mesh::display_list::Object};

/// What can come of reading a segment that was left by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all(serialize = "snake_case"))]
pub enum Verdict {
    /// Whatever can be there is of the right kind.
    Inherited,
    /// Data of one kind could be drawn as another.
    WrongGraphics,
    /// Something else could be run as a display list.
    Crash,
}

/// A segment that an actor reads and does not set. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Inheritance {
    /// The actor that reads.
    pub reader: String,
    /// The object and the offset of its list, where known.
    pub list: Option<(String, usize)>,
    /// The segment.
    pub segment: u8,
    /// What it is read as.
    pub reads: Content,
    /// What can come of it.
    pub verdict: Verdict,
    /// Who could leave the wrong thing there, and what. `None` if that is nobody's doing.
    pub culprit: Option<(String, Content)>,
    /// The object is not the retail one, so every list in it was counted as the reader's.
    pub is_guess: bool,
}

impl fmt::Display for Inheritance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reader, segment, reads, .. } = self;
        write!(f, "{reader} reads segment {segment:02X} as {reads}")?;
        if let Some((object, offset)) = &self.list {
            write!(f, " (at {offset:#X} of {object})")?;
        }
        match (&self.culprit, self.verdict) {
            (Some((writer, content)), _) => write!(f, ", and {writer} could leave {content} there"),
            (None, Verdict::Inherited) => write!(f, ", and finds the right kind there"),
            (None, _) => write!(f, ", and it could be unset"),
        }?;
        if self.is_guess { f.write_str(" (a guess: the object was replaced)") } else { Ok(()) }
    }
}

/// A read by one of an actor's lists.
#[derive(Clone, Copy)]
struct Read {
    /// `None` if it could be either.
    pass: Option<Pass>,
    segment: u8,
    content: Content,
    list: Option<(Id, usize)>,
    is_guess: bool,
}

/// What an actor's lists read.
#[derive(Default)]
pub(crate) struct Reading {
    reads: Vec<Read>,
    /// Some of its lists are in objects that are not at hand.
    pub is_partial: bool,
}

impl Reading {
    pub fn segments(&self) -> impl Iterator<Item = u8> {
        self.reads.iter().map(|read| read.segment)
    }
}

/// An actor that can be alive, with the entry that places it or whatever spawns it.
#[derive(Clone, Copy)]
pub(crate) struct LiveActor<'a> {
    pub id: Id,
    actor: Actor<'a>,
    pub row: Option<Row<'a>>,
}

/// Who set a segment.
#[derive(Clone, Copy)]
enum Setter<'a> {
    Nobody,
    Scene(&'static str, Content),
    Actor(LiveActor<'a>, Content),
}

pub(crate) struct Hazards<'a> {
    assets: &'a Assets<'a>,
    draws: HashMap<Id, Vec<Draws>>,
    readings: RefCell<HashMap<Id, Rc<Reading>>>,
}

impl<'a> Hazards<'a> {
    pub fn new(assets: &'a Assets<'a>) -> Result<Self, Diagnostics> {
        let mut draws = HashMap::new();
        for (place, table) in assets.schema.tables::<Vec<Draws>>("draws")?.into_iter().enumerate() {
            let mut by_actor: HashMap<_, Vec<_>> = HashMap::new();
            // The retail lists say nothing about code that a modder has described afresh.
            for row in table.into_iter().filter(|it| place > 0 || !assets.is_redefined(it.actor)) {
                by_actor.entry(row.actor).or_default().push(row);
            }
            draws.extend(by_actor);
        }
        Ok(Self { assets, draws, readings: RefCell::default() })
    }

    pub fn member(&self, id: Id, row: Option<Row<'a>>) -> Option<LiveActor<'a>> {
        Some(LiveActor { id, actor: self.assets.actor(id)?, row })
    }

    /// Link, the actors of `rows` and all that they can spawn, if their objects are `loaded`.
    pub fn population(&self, rows: &[Row<'a>], loaded: &[Id]) -> Vec<LiveActor<'a>> {
        let placed = rows.iter().filter_map(|&row| Some((row.actor()?, Some(row))));
        let mut pending: std::collections::VecDeque<_> =
            [(ENGINE.link, None)].into_iter().chain(placed).collect();
        let mut members = BTreeMap::new();
        while let Some((id, row)) = pending.pop_front() {
            let actor = self.assets.actor(id).filter(|it| loaded.contains(&it.profile.object));
            if let Some(actor) = actor.filter(|_| !members.contains_key(&id)) {
                members.insert(id, LiveActor { id, actor, row });
                pending.extend(actor.code.iter().flat_map(|it| &it.spawns).map(|&id| (id, row)));
            }
        }
        members.into_values().collect()
    }

    /// What an actor's lists read and it does not set itself.
    pub fn reading(&self, member: &LiveActor) -> Rc<Reading> {
        let read = || {
            let Some(code) = member.actor.code else { return Rc::default() };
            let draws = self.draws.get(&member.id).map_or(&[][..], Vec::as_slice);
            let (mut reading, mut is_exact) = (Reading::default(), !draws.is_empty());
            for draws in draws {
                let bytes = self.assets.object(draws.object);
                reading.is_partial |= bytes.is_none();
                is_exact &= bytes.is_some_and(|bytes| self.scan(draws, &bytes, &mut reading.reads));
            }
            // A known read stands unless the very list has been seen, since a hack may have mended it.
            let list = draws.first().and_then(|it| Some((it.object, *it.opaque.first()? as usize)));
            let known = code.reads.iter().filter(|_| code.is_own || !is_exact);
            reading.reads.extend(known.map(|&(pass, segment, content)| Read {
                pass: Some(pass),
                segment,
                content,
                list: list.filter(|_| !code.is_own),
                is_guess: false,
            }));
            let mut seen = BTreeSet::new();
            reading.reads.retain(|read| {
                let provides =
                    |set: &Use| set.1 == read.segment && read.pass.is_none_or(|it| it == set.0);
                ENGINE.free_segments.contains(&read.segment)
                    && !code.sets.iter().chain(&code.always_sets).any(provides)
                    && seen.insert((
                        read.pass,
                        read.segment,
                        read.content,
                        read.list.map(|it| it.0),
                    ))
            });
            Rc::new(reading)
        };
        self.readings.borrow_mut().entry(member.id).or_insert_with(read).clone()
    }

    /// Adds the reads of the lists that `draws` names, and says whether they were all there.
    fn scan(&self, draws: &Draws, bytes: &[u8], reads: &mut Vec<Read>) -> bool {
        let object = Object::new(bytes, &ENGINE.own_segments);
        let is_master_quest = self.assets.is_master_quest(draws.object, bytes.len());
        let offset = |&usual: &u32| {
            let moved = draws.master_quest.iter().find(|it| is_master_quest && it.0 == usual);
            moved.map_or(usual, |moved| moved.1) as usize
        };
        let named = [
            (Some(Pass::Opaque), &draws.opaque),
            (Some(Pass::Translucent), &draws.translucent),
            (None, &draws.either),
        ];
        let mut lists: Vec<_> =
            named.iter().flat_map(|(pass, all)| all.iter().map(|it| (*pass, offset(it)))).collect();
        let mut is_exact = true;
        for limbs in draws.skeletons.iter().map(|at| object.skeleton(offset(at))) {
            is_exact &= limbs.is_some();
            lists.extend(limbs.into_iter().flatten().map(|at| (None, at)));
        }
        is_exact &= lists.iter().all(|list| object.reads_at(list.1).is_some());

        // Objects that many actors share would charge this one with the reads of them all.
        let is_shared = draws.object == ENGINE.keep
            || ENGINE.is_links(draws.object)
            || ENGINE.second_keeps.contains(&draws.object);
        let is_guess = !is_exact && !is_shared;
        if is_guess || (lists.is_empty() && draws.skeletons.is_empty()) {
            let roots = object.lists().into_iter().filter(|list| list.is_root);
            lists = roots.map(|list| (None, list.offset)).collect();
        }
        for (pass, at) in lists {
            let list = Some((draws.object, at));
            let found = object.reads_at(at).into_iter().flatten();
            reads.extend(found.map(|(segment, content)| Read {
                pass,
                segment,
                content,
                list,
                is_guess,
            }));
        }
        is_exact
    }

    /// Each read of a segment that another left, with the entry most to blame. A read that can go
    /// wrong is given once for each culprit.
    pub fn judge(
        &self,
        play: &Play<'a>,
        room: &Part,
        members: &[LiveActor<'a>],
        loaded: &[Id],
    ) -> Vec<(Inheritance, Option<Row<'a>>)> {
        let mut found = BTreeMap::new();
        for reader in members {
            let reading = self.reading(reader);
            for read in
                reading.reads.iter().filter(|it| it.list.is_none_or(|it| loaded.contains(&it.0)))
            {
                // Most lists of unknown pass are a skeleton's, and those are drawn opaque.
                let pass = read.pass.unwrap_or(Pass::Opaque);
                let setters = self.setters(
                    play,
                    room,
                    members,
                    (pass, read.segment),
                    reader.actor.profile.category,
                );
                let wrong = setters.into_iter().filter_map(|setter| match setter {
                    Setter::Scene(_, content) | Setter::Actor(_, content)
                        if content == read.content =>
                    {
                        None
                    }
                    Setter::Nobody => Some((None, None)),
                    Setter::Scene(name, content) => Some((Some((name.to_owned(), content)), None)),
                    Setter::Actor(it, content) => {
                        Some((Some((self.assets.actor_name(it.id), content)), it.row))
                    }
                });
                let harm = if read.content == Content::List {
                    Verdict::Crash
                } else {
                    Verdict::WrongGraphics
                };
                let mut outcomes: Vec<_> =
                    wrong.map(|(culprit, row)| (harm, culprit, row)).collect();
                outcomes.extend(outcomes.is_empty().then_some((Verdict::Inherited, None, None)));
                for (verdict, culprit, row) in outcomes {
                    let inheritance = Inheritance {
                        reader: self.assets.actor_name(reader.id),
                        list: read.list.map(|(object, at)| (self.assets.object_name(object), at)),
                        segment: read.segment,
                        reads: read.content,
                        verdict,
                        culprit,
                        is_guess: read.is_guess,
                    };
                    found.entry(inheritance).or_insert(row.or(reader.row));
                }
            }
        }
        found.into_iter().collect()
    }

    /// Who can have set a segment last, by the time that actors of `category` draw to a list.
    fn setters(
        &self,
        play: &Play,
        room: &Part,
        members: &[LiveActor<'a>],
        (pass, segment): (Pass, u8),
        category: u8,
    ) -> Vec<Setter<'a>> {
        let contents = |sets: &[Use]| -> Vec<_> {
            sets.iter().filter(|set| (set.0, set.1) == (pass, segment)).map(|set| set.2).collect()
        };
        let main = play.scene.main.as_ref();
        // Animated materials set segments of their own choosing.
        let is_animated =
            main.is_some_and(|main| main.command(play.layer, &ENGINE.chunks.animations).is_some());
        let config =
            play.scene.id.and_then(|id| self.assets.draw_config(id)).filter(|_| !is_animated);
        let has_sky =
            main.and_then(|main| main.setting(play.layer, &ENGINE.sky)).is_some_and(|sky| sky != 0)
                && room.setting(play.layer, &ENGINE.no_sky).unwrap_or(0) == 0;
        let mut setters = match config.map(contents) {
            Some(set) if !set.is_empty() => {
                set.iter().map(|&it| Setter::Scene("the scene's draw config", it)).collect()
            }
            _ if pass == Pass::Translucent => {
                self.setters(play, room, members, (Pass::Opaque, segment), u8::MAX)
            }
            None => Vec::new(),
            Some(_) if has_sky && ENGINE.sky_segments.contains(&segment) => {
                vec![Setter::Scene("the sky", Content::Texture)]
            }
            Some(_) => vec![Setter::Nobody],
        };

        let mut earlier: Vec<_> =
            members.iter().filter(|it| it.actor.profile.category <= category).collect();
        earlier.sort_by_key(|it| (it.actor.profile.category, it.id != ENGINE.link));
        for (member, code) in earlier.into_iter().filter_map(|it| Some((it, it.actor.code?))) {
            let always = contents(&code.always_sets);
            // Any other actor may be out of sight, and then sets nothing.
            if member.id == ENGINE.link
                && member.actor.profile.category < category
                && !always.is_empty()
            {
                setters.clear();
            }
            let sets = if always.is_empty() { contents(&code.sets) } else { always };
            setters.extend(sets.into_iter().map(|content| Setter::Actor(*member, content)));
        }
        setters
    }
}

impl LiveActor<'_> {
    /// Whether a table says what its code does.
    pub fn is_described(&self) -> bool {
        self.actor.code.is_some()
    }
}
