//! Narrows a project to a stage, a room or a member.

use std::str::FromStr;

use super::{Location, path_info::PathInfo};
use crate::{
    Game, Kind, Schemas, Value,
    diagnostic::suggest,
    formats::{MemberKind, MemberKinds, names, text},
};

/// Which layouts of a project are wanted. The default wants all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    /// A stage's folder or English name, or the English name of a room, in any letter case.
    pub stage: Option<String>,
    /// One room's file, or the stage file.
    pub room: Option<Room>,
    /// The last names of a layout's path, such as `room3.dzs` or `dzr/room.dzr`. This is also how to
    /// pick an event list or collision: by its name, or all of a kind by its [`MemberKind::word`].
    pub member: Option<String>,
}

impl Selection {
    /// The kind of member that `member` names, if it tells one.
    pub fn member_kind(&self) -> Option<MemberKind> {
        self.kind_word().or_else(|| MemberKind::of(&self.member.as_ref()?.replace('\\', "/")))
    }

    fn kind_word(&self) -> Option<MemberKind> {
        let member = self.member.as_ref()?;
        MemberKind::ALL.into_iter().find(|kind| kind.word().eq_ignore_ascii_case(member))
    }
}

/// One file of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        match text::read_value(text) {
            Ok(Value::Int(number @ 0..=255)) => Ok(Self::Number(number as u8)),
            _ => Err("expected a room's number, or `none` for the stage file"),
        }
    }
}

/// How a layout is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Binary,
    Text,
}

/// A [`Selection`] with its English names looked up.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub(super) selection: Selection,
    /// The folders that `stage` means, each with the room if it named one.
    stages: Vec<(String, Option<u8>)>,
    pub(super) storage: Option<Storage>,
    /// The kinds that are wanted, unless `selection` names a member of another.
    pub(super) included: MemberKinds,
}

impl Filter {
    /// `own` are the names of the project's stages, which go before English names.
    pub(super) fn new<'a>(
        selection: &Selection,
        mut own: impl Iterator<Item = &'a str>,
        schemas: Schemas,
    ) -> Self {
        let member = selection
            .member
            .as_ref()
            .map(|it| it.replace('\\', "/").trim_start_matches('/').to_owned());
        let mut filter =
            Self { selection: Selection { member, ..selection.clone() }, ..Self::default() };
        let Some(name) = &selection.stage else { return filter };
        let is_it = |known: &str| known.eq_ignore_ascii_case(name);
        filter.stages.push((name.clone(), None));
        if !own.any(is_it) {
            for stage in Game::ALL.iter().flat_map(|&game| schemas.game(game).stages()) {
                let rooms =
                    stage.rooms.iter().filter(|(_, title)| is_it(title)).map(|it| Some(it.0));
                let rooms = is_it(&stage.title).then_some(None).into_iter().chain(rooms);
                filter.stages.extend(rooms.map(|room| (stage.name.clone(), room)));
            }
        }
        filter
    }

    pub(super) fn stored_as(self, storage: Option<Storage>) -> Self {
        Self { storage, ..self }
    }

    pub(super) fn of_kinds(self, included: MemberKinds) -> Self {
        Self { included, ..self }
    }

    /// The kinds of member that can match.
    pub(super) fn kinds(&self) -> MemberKinds {
        self.selection.member_kind().map_or(self.included, |kind| [kind].into_iter().collect())
    }

    /// The stage's folder, and the room if that was named, where only one is meant.
    pub(super) fn only_stage(&self) -> Option<(&str, Option<u8>)> {
        self.stages.last().filter(|_| self.stages.len() <= 2).map(|(stage, room)| (&**stage, *room))
    }

    /// The end of the sentence "it holds no layout". `own` are the names of the project's stages.
    pub(super) fn describe_miss<'a>(&self, own: impl Iterator<Item = &'a str>) -> String {
        let Selection { stage, room, member } = &self.selection;
        let room = room.map(|room| match room {
            Room::None => "the stage file".to_owned(),
            Room::Number(room) => format!("room {room}"),
        });
        let parts = [
            stage.as_ref().map(|it| format!("stage {it:?}")),
            room,
            member.as_ref().map(|it| format!("member {it:?}")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let nearest = stage
            .as_ref()
            .and_then(|it| suggest::nearest(it, own).filter(|own| !own.eq_ignore_ascii_case(it)));
        match nearest {
            _ if parts.is_empty() => String::new(),
            Some(stage) => format!(" that fits {}; did you mean {stage}?", parts.join(", ")),
            None => format!(" that fits {}; `dzx list` shows what it holds", parts.join(", ")),
        }
    }

    /// Whether the layout there is selected.
    pub fn matches(&self, location: &Location) -> bool {
        let paths = [location.path(), location.tree_path()];
        let named = |member: &String| {
            paths.iter().any(|path| names::ends_with_names(path, member))
                || self.selection.kind_word().is_some()
        };
        self.storage.is_none_or(|it| (it == Storage::Text) == location.is_text())
            && self.kinds().contains(location.member_kind())
            && self.fits(&location.0.info)
            && self.selection.member.as_ref().is_none_or(named)
    }

    /// Whether a layout with this place could be selected.
    pub(super) fn fits(&self, place: &PathInfo) -> bool {
        let is_room = |room| {
            place.room == Some(room)
                && (place.kind != Some(Kind::Map) || self.selection.member.is_some())
        };
        let room_fits = match self.selection.room {
            None => true,
            Some(Room::None) => place.kind.is_some_and(|kind| {
                kind == Kind::Stage || !kind.is_layout() && place.room.is_none()
            }),
            Some(Room::Number(room)) => is_room(room),
        };
        let in_stage = |(stage, room): &(String, Option<u8>)| {
            place.stage.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(stage))
                && room.is_none_or(is_room)
        };
        room_fits && (self.stages.is_empty() || self.stages.iter().any(in_stage))
    }

    /// Whether an archive with this place could hold a selected layout.
    pub(super) fn may_be_within(&self, place: &PathInfo) -> bool {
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
