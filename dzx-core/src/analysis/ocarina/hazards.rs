//! Segments that an actor's display lists read and the actor does not set.
//!
//! Nothing resets a segment between actors, so such a read gets whatever was drawn earlier left.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    fmt,
    rc::Rc,
};

use serde::{Deserialize, Serialize};

use super::{
    Content,
    assets::{Assets, KnownActor},
    engine::ENGINE,
    scene::{Part, Row},
    space::Play,
    tables::{Actor, Draws, Id, Pass, SegmentUse},
};
use crate::{diagnostic::Diagnostics, formats::mesh::display_list::Object};

/// What can come of reading a segment that was left by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all(serialize = "snake_case"))]
pub(crate) enum Verdict {
    /// Whatever can be there is of the right kind.
    Inherited,
    /// Data of one kind could be drawn as another.
    WrongGraphics,
    /// Something else could be run as a display list.
    Crash,
}

/// A segment that an actor reads and does not set. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) struct Inheritance {
    /// The actor that reads.
    pub reader: String,
    /// The object and the offset of its list, where known.
    pub list: Option<(String, usize)>,
    pub segment: u8,
    /// What it is read as.
    pub reads: Content,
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

/// A read of a segment by one of an actor's lists.
#[derive(Clone, Copy)]
struct SegmentRead {
    /// `None` if it could be either.
    pass: Option<Pass>,
    segment: u8,
    content: Content,
    list: Option<(Id, usize)>,
    is_guess: bool,
}

/// What an actor's lists read.
#[derive(Default)]
pub(crate) struct ActorReads {
    reads: Vec<SegmentRead>,
    /// Some of its lists are in objects that are not at hand.
    pub is_partial: bool,
}

impl ActorReads {
    pub fn segments(&self) -> impl Iterator<Item = u8> {
        self.reads.iter().map(|read| read.segment)
    }
}

/// An actor that can be alive, with the entry that places it or whatever spawns it.
#[derive(Clone, Copy)]
pub(crate) struct LiveActor<'a> {
    pub id: Id,
    actor: KnownActor<'a>,
    pub row: Option<Row<'a>>,
}

/// Who could leave the wrong thing in a segment, and what, unless it could be unset. With it goes
/// the entry that places them.
type Culprit<'a> = (Option<(String, Content)>, Option<Row<'a>>);

pub(crate) struct Hazards<'a> {
    assets: &'a Assets<'a>,
    draws: HashMap<Id, Vec<Draws>>,
    readings: RefCell<HashMap<Id, Rc<ActorReads>>>,
}

impl<'a> Hazards<'a> {
    pub fn new(assets: &'a Assets<'a>) -> Result<Self, Diagnostics> {
        let mut draws = HashMap::new();
        for (index, table) in assets.schema.tables::<Vec<Draws>>("draws")?.into_iter().enumerate() {
            let mut by_actor: HashMap<_, Vec<_>> = HashMap::new();
            // The retail lists say nothing about code that a modder has described afresh.
            for row in table.into_iter().filter(|it| index > 0 || !assets.is_redefined(it.actor)) {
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
        let mut pending: VecDeque<_> = [(ENGINE.link, None)].into_iter().chain(placed).collect();
        let mut members = BTreeMap::new();
        while let Some((id, row)) = pending.pop_front() {
            if let Some(member @ LiveActor { actor, .. }) = self.member(id, row)
                && loaded.contains(&actor.profile.object)
                && !members.contains_key(&id)
            {
                members.insert(id, member);
                pending.extend(actor.code.iter().flat_map(|it| &it.spawns).map(|&id| (id, row)));
            }
        }
        members.into_values().collect()
    }

    /// What an actor's lists read and it does not set itself. Each actor is scanned once.
    pub fn reading(&self, member: &LiveActor) -> Rc<ActorReads> {
        let scan = || member.actor.code.map(|code| self.scan_actor(code)).unwrap_or_default();
        self.readings.borrow_mut().entry(member.id).or_insert_with(|| scan().into()).clone()
    }

    fn scan_actor(&self, code: &Actor) -> ActorReads {
        let draws = self.draws.get(&code.id).map_or(&[][..], Vec::as_slice);
        let (mut reads, mut is_partial, mut is_exact) = (Vec::new(), false, !draws.is_empty());
        for draws in draws {
            let bytes = self.assets.object(draws.object);
            is_partial |= bytes.is_none();
            is_exact &= bytes.is_some_and(|bytes| self.scan_object(draws, &bytes, &mut reads));
        }
        // A known read stands unless the very list has been seen, since a hack may have mended it.
        let list = draws.first().and_then(|it| Some((it.object, *it.opaque.first()? as usize)));
        let list = list.filter(|_| !code.is_own);
        for &(pass, segment, content) in code.reads.iter().filter(|_| code.is_own || !is_exact) {
            reads.push(SegmentRead { pass: Some(pass), segment, content, list, is_guess: false });
        }
        let mut seen = BTreeSet::new();
        reads.retain(|&SegmentRead { pass, segment, content, list, .. }| {
            let provides = |set: &SegmentUse| set.1 == segment && pass.is_none_or(|it| it == set.0);
            ENGINE.free_segments.contains(&segment)
                && !code.sets.iter().chain(&code.always_sets).any(provides)
                && seen.insert((pass, segment, content, list.map(|(object, _)| object)))
        });
        ActorReads { reads, is_partial }
    }

    /// Adds the reads of the lists that `draws` names, and says whether they were all there.
    fn scan_object(&self, draws: &Draws, bytes: &[u8], reads: &mut Vec<SegmentRead>) -> bool {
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
            for (segment, content) in object.reads_at(at).unwrap_or_default() {
                reads.push(SegmentRead { pass, segment, content, list, is_guess });
            }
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
            for &read in &self.reading(reader).reads {
                if read.list.is_some_and(|(object, _)| !loaded.contains(&object)) {
                    continue;
                }
                let mut culprits =
                    self.culprits(play, room, members, read, reader.actor.profile.category);
                let verdict = match read.content {
                    _ if culprits.is_empty() => Verdict::Inherited,
                    Content::List => Verdict::Crash,
                    _ => Verdict::WrongGraphics,
                };
                if culprits.is_empty() {
                    culprits.push((None, None));
                }
                for (culprit, row) in culprits {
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

    /// Who can have left the wrong thing for `read`, by the time that actors of `category` draw.
    fn culprits(
        &self,
        play: &Play,
        room: &Part,
        members: &[LiveActor<'a>],
        read: SegmentRead,
        category: u8,
    ) -> Vec<Culprit<'a>> {
        // Most lists of unknown pass are a skeleton's, and those are drawn opaque.
        let (pass, segment) = (read.pass.unwrap_or(Pass::Opaque), read.segment);
        let contents = |sets: &[SegmentUse]| -> Vec<_> {
            sets.iter().filter(|set| (set.0, set.1) == (pass, segment)).map(|set| set.2).collect()
        };
        let is_wrong = |content: &Content| *content != read.content;
        let scenery = |name: &str, contents: Vec<_>| {
            contents
                .into_iter()
                .filter(is_wrong)
                .map(|it| (Some((name.into(), it)), None))
                .collect()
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
        let mut culprits = match config.map(contents) {
            Some(set) if !set.is_empty() => scenery("the scene's draw config", set),
            _ if pass == Pass::Translucent => {
                let earlier = SegmentRead { pass: Some(Pass::Opaque), ..read };
                self.culprits(play, room, members, earlier, u8::MAX)
            }
            None => Vec::new(),
            Some(_) if has_sky && ENGINE.sky_segments.contains(&segment) => {
                scenery("the sky", vec![Content::Texture])
            }
            Some(_) => vec![(None, None)],
        };

        let mut earlier: Vec<_> =
            members.iter().filter(|it| it.actor.profile.category <= category).collect();
        earlier.sort_by_key(|it| (it.actor.profile.category, it.id != ENGINE.link));
        for (member, code) in earlier.into_iter().filter_map(|it| Some((it, it.actor.code?))) {
            let always = contents(&code.always_sets);
            // Any other actor may be out of sight, and then sets nothing.
            let is_earlier_link =
                member.id == ENGINE.link && member.actor.profile.category < category;
            if is_earlier_link && !always.is_empty() {
                culprits.clear();
            }
            let sets = if always.is_empty() { contents(&code.sets) } else { always };
            for content in sets.into_iter().filter(is_wrong) {
                culprits.push((Some((self.assets.actor_name(member.id), content)), member.row));
            }
        }
        culprits
    }
}

impl LiveActor<'_> {
    /// Whether a table says what its code does.
    pub fn is_described(&self) -> bool {
        self.actor.code.is_some()
    }
}
