//! Stage, room and kind, from the nearest file or folder name that identifies each.

use crate::{
    Game, Kind,
    formats::names::{self, GAMES, Names},
};

/// The folder in which every game keeps its stages.
const STAGES: &str = "Stage";
/// The games hold a stage's name in eight bytes.
const LONGEST_STAGE: usize = 8;

/// What the names in a path tell.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathInfo {
    pub stage: Option<String>,
    pub room: Option<u8>,
    pub kind: Option<Kind>,
    pub game: Option<Game>,
    /// For an archive: its name says that no room file is inside.
    pub roomless: bool,
    /// How many names above the file the one that tells the stage is, or else that of a holder.
    pub height: Option<usize>,
}

/// What a path means by one game's names.
#[derive(Default)]
struct Candidate<'a> {
    stage: Option<&'a str>,
    room: Option<u8>,
    kind: Option<Kind>,
    roomless: bool,
    /// How far from the file the nearest identifying name is.
    distance: Option<usize>,
    height: Option<usize>,
    /// A name that only this game uses was met.
    tells_game: bool,
}

impl PathInfo {
    /// Reads a path whose parts are given outermost first, each with `/` between its names.
    pub fn of(parts: &[&str]) -> Self {
        let names = parts.iter().rev().flat_map(|part| part.rsplit('/'));
        let mut names = names.filter(|name| !name.is_empty());
        let Some(file) = names.next() else { return Self::default() };
        let file = names::strip_text(file).unwrap_or(file);
        let is_layout = names::is_member(file);

        let mut best: Option<(Game, Candidate)> = None;
        let mut candidates = 0;
        for (game, table) in GAMES.iter() {
            let Some(found) = read(table, file, is_layout, names.clone()) else { continue };
            candidates += 1;
            let distance = |found: &Candidate| found.distance.unwrap_or(usize::MAX);
            if best.as_ref().is_none_or(|(_, best)| distance(&found) < distance(best)) {
                best = Some((*game, found));
            }
        }
        best.map_or_else(Self::default, |(game, found)| Self {
            stage: found.stage.map(str::to_owned),
            room: found.room,
            kind: found.kind,
            game: (found.tells_game || candidates == 1).then_some(game),
            roomless: found.roomless,
            height: found.height,
        })
    }
}

/// Returns nothing when the file has the extension of another game's layouts.
fn read<'a>(
    table: &Names,
    file: &'a str,
    is_layout: bool,
    folders: impl Iterator<Item = &'a str> + Clone,
) -> Option<Candidate<'a>> {
    let mut found = Candidate::default();
    if is_layout {
        let mut layouts = table.layouts.iter().chain(&table.members);
        let (kind, got) =
            layouts.find_map(|known| Some((known.kind, known.name.capture(file)?)))?;
        (found.kind, found.stage, found.room) = (kind, got.stage, got.room);
        if got.stage.is_some() || got.room.is_some() {
            (found.distance, found.tells_game) = (Some(0), true);
        }
        found.height = got.stage.map(|_| 0);
        if table.folder_is_stage {
            // The tools of hacks number each scene's folder, and call its files what they like.
            if folders.clone().next().and_then(leading_id).is_some() {
                (found.stage, found.height) = (None, None);
            }
            found.height = found.height.or(Some(1));
            found.stage = found.stage.or(folders.clone().next());
            return Some(found);
        }
    }

    let mut names = std::iter::once(file).chain(folders).enumerate();
    let mut other_folder = None;
    while found.stage.is_none()
        && let Some((distance, name)) = names.next()
    {
        let is_folder = distance > 0;
        if is_folder && table.inner_folders.iter().any(|inner| name.eq_ignore_ascii_case(inner)) {
            continue;
        }
        // `Stage` is the folder of all stages, unless it is an unpacked `Stage.arc`.
        if is_folder && name.eq_ignore_ascii_case(STAGES) {
            let told = found.distance.is_some();
            if other_folder.is_some() || told || found.kind == Some(Kind::Room) {
                found.stage = other_folder.filter(|name: &&str| !name.contains('.'));
                found.height = found.stage.map(|_| distance - 1).or(found.height);
                break;
            }
        }
        let stem = name.split('.').next().unwrap_or(name);
        let mut holders = table.holders.iter();
        let holder = holders.find_map(|known| Some((known, known.name.capture(stem)?)));
        // Every `stage.dzs` is called that, wherever it lies, and a `room7.dzs` is no room.
        let is_member = stem.eq_ignore_ascii_case(STAGES)
            || found.kind == Some(Kind::Stage) && holder.is_some_and(|it| it.1.room.is_some());
        let says_nothing = !is_folder && !names::is_archive(file) && is_member;
        if let Some((holder, got)) = holder.filter(|_| !says_nothing) {
            if found.distance.is_none() && !holder.many_stages {
                let kind = if got.room.is_some() { Kind::Room } else { Kind::Stage };
                found.roomless = kind == Kind::Stage && !holder.holds_rooms;
                found.kind = found.kind.or(Some(kind));
                found.room = got.room.filter(|_| found.kind != Some(Kind::Stage));
            }
            found.distance = found.distance.or(Some(distance));
            found.tells_game |= is_folder || names::is_archive(file);
            (found.stage, found.height, other_folder) = (got.stage, Some(distance), None);
            if holder.many_stages {
                break;
            }
        } else if is_folder && found.distance.is_some() {
            let in_stages = names.next().is_some_and(|(_, next)| next.eq_ignore_ascii_case(STAGES));

            found.stage = (in_stages || is_stage_name(name)).then_some(name);
            found.height = found.stage.map(|_| distance).or(found.height);
            break;
        } else if is_folder {
            other_folder = Some(name);
        }
    }
    Some(found)
}

/// Whether a game could have a stage of this name.
pub(super) fn is_stage_name(name: &str) -> bool {
    name.len() <= LONGEST_STAGE && !name.contains(['.', ':'])
}

/// The number that starts a name such as `0x2A-Windmill`.
pub(crate) fn leading_id(name: &str) -> Option<u16> {
    let digits = name.strip_prefix("0x").or(name.strip_prefix("0X"))?;
    u16::from_str_radix(digits.split(|c: char| !c.is_ascii_hexdigit()).next()?, 16).ok()
}
