//! Narrows a source to a stage, a room or a member.

use std::{fmt::Write, str::FromStr};

use super::{Location, Source, names, place::Place};
use crate::{Game, Kind, diagnostic::suggest};

/// Which layouts of a source are wanted. The default wants all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// A stage's folder or English name, or the English name of a room, in any letter case.
    pub stage: Option<String>,
    /// One room's file, or the stage file.
    pub room: Option<Room>,
    /// The last names of a layout's path, such as `room3.dzs` or `dzr/room.dzr`.
    pub member: Option<String>,
}

/// The file of a stage that `--room` picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// The stage file, written `none`.
    None,
    /// This room's file, and not its map file.
    Number(u8),
}

impl FromStr for Room {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::None);
        }
        match crate::formats::layout::text::read_value(text) {
            Ok(crate::Value::Int(number @ 0..=255)) => Ok(Self::Number(number as u8)),
            _ => Err("expected a room's number, or `none` for the stage file"),
        }
    }
}

/// A [`Selection`] with its English names looked up.
#[derive(Clone, Debug)]
pub struct Filter {
    selection: Selection,
    /// The folders that `stage` means, each with the room if it named one.
    stages: Vec<(String, Option<u8>)>,
}

impl Source {
    /// Leaves out the layouts that are not selected. Files that cannot hold one are never read.
    #[must_use]
    pub fn narrow(mut self, selection: &Selection) -> Self {
        self.filter = (*selection != Selection::default()).then(|| self.filter(selection));
        self
    }

    /// A test of locations, for narrowing a report while still reading everything.
    pub fn filter(&self, selection: &Selection) -> Filter {
        let mut selection = selection.clone();
        selection.member = selection
            .member
            .map(|member| member.replace('\\', "/").trim_start_matches('/').to_owned());
        let stages = selection.stage.as_deref().map(|name| self.stages_called(name));
        Filter { selection, stages: stages.unwrap_or_default() }
    }

    fn stages_called(&self, name: &str) -> Vec<(String, Option<u8>)> {
        let mut stages = vec![(name.to_owned(), None)];
        let is_it = |known: &str| known.eq_ignore_ascii_case(name);
        if self.stages().any(|stage| is_it(&stage)) {
            return stages;
        }
        let known = Game::ALL.iter().flat_map(|&game| self.options.schemas.game(game).stages());
        let titled = known.clone().filter(|stage| is_it(&stage.title));
        stages.extend(titled.map(|stage| (stage.name.clone(), None)));
        for stage in known {
            let rooms = stage.rooms.iter().filter(|(_, title)| is_it(title));
            stages.extend(rooms.map(|(room, _)| (stage.name.clone(), Some(*room))));
        }
        stages
    }

    /// The end of the sentence "it holds no layout".
    pub(super) fn explain_nothing(&self) -> String {
        let Some(Filter { selection, .. }) = &self.filter else { return String::new() };
        let mut words = " that fits".to_owned();
        if let Some(stage) = &selection.stage {
            let _ = write!(words, " --stage {stage:?}");
        }
        let _ = match selection.room {
            Some(Room::None) => write!(words, " --room none"),
            Some(Room::Number(room)) => write!(words, " --room {room}"),
            None => Ok(()),
        };
        if let Some(member) = &selection.member {
            let _ = write!(words, " --member {member:?}");
        }
        let wanted = selection.stage.as_ref();
        let missing =
            wanted.filter(|wanted| !self.stages().any(|own| own.eq_ignore_ascii_case(wanted)));
        let nearest = missing.and_then(|wanted| suggest::nearest(wanted, self.stages()));
        match nearest {
            Some(stage) => format!("{words}; did you mean --stage {stage}?"),
            None => words + "; `dzx list` shows what it holds",
        }
    }
}

impl Filter {
    /// Whether the layout there is selected.
    pub fn matches(&self, location: &Location) -> bool {
        let paths = [location.path(), location.tree_path()];
        let named = |member: &String| paths.iter().any(|path| names::ends_with_names(path, member));
        self.fits(&location.0.place) && self.selection.member.as_ref().is_none_or(named)
    }

    /// Whether a layout with this place could be selected.
    pub(super) fn fits(&self, place: &Place) -> bool {
        let is_room = |room| {
            place.room == Some(room)
                && (place.kind != Some(Kind::Map) || self.selection.member.is_some())
        };
        let room_fits = match self.selection.room {
            None => true,
            Some(Room::None) => place.kind == Some(Kind::Stage),
            Some(Room::Number(room)) => is_room(room),
        };
        let in_stage = |(stage, room): &(String, Option<u8>)| {
            place.stage.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(stage))
                && room.is_none_or(is_room)
        };
        room_fits && (self.stages.is_empty() || self.stages.iter().any(in_stage))
    }

    /// Whether an archive with this place could hold a selected layout.
    pub(super) fn may_be_within(&self, place: &Place) -> bool {
        let may_hold = |wanted: Option<Room>| match (wanted, place.room) {
            (Some(wanted), Some(room)) => wanted == Room::Number(room),
            (Some(Room::Number(_)), None) => !place.roomless || self.selection.member.is_some(),
            _ => true,
        };
        let in_stage = |(stage, room): &(String, Option<u8>)| {
            place.stage.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(stage))
                && may_hold(room.map(Room::Number))
        };
        may_hold(self.selection.room)
            && (self.stages.is_empty() || self.stages.iter().any(in_stage))
    }
}
