//! Stage, room and kind, from the nearest telling names in a path.

use super::names::{
    GAMES, Names, {self},
};
use crate::{Game, Kind};

/// The folder in which every game keeps its stages.
const STAGES: &str = "Stage";
/// The games hold a stage's name in eight bytes.
const LONGEST_STAGE: usize = 8;

/// What the names in a path tell.
#[derive(Clone, Debug, Default)]
pub(super) struct Place {
    pub stage: Option<String>,
    pub room: Option<u8>,
    pub kind: Option<Kind>,
    pub game: Option<Game>,
    /// For an archive: its name says that no room file is inside.
    pub roomless: bool,
    /// How many names above the file the one that tells the stage is, or else that of a holder.
    pub height: Option<usize>,
}

/// One game's reading of a path.
#[derive(Default)]
struct Reading<'a> {
    stage: Option<&'a str>,
    room: Option<u8>,
    kind: Option<Kind>,
    roomless: bool,
    /// How far from the file the nearest telling name is.
    distance: Option<usize>,
    height: Option<usize>,
    /// A name that only this game uses was met.
    tells_game: bool,
}

impl Place {
    /// Reads a path whose parts are given outermost first, each with `/` between its names.
    pub fn of(parts: &[&str]) -> Self {
        let names = parts.iter().rev().flat_map(|part| part.rsplit('/'));
        let mut names = names.filter(|name| !name.is_empty());
        let Some(file) = names.next() else { return Self::default() };
        let file = names::strip_text(file).unwrap_or(file);
        let is_layout = names::is_layout(file);

        let mut best: Option<(Game, Reading)> = None;
        let mut candidates = 0;
        for (game, table) in GAMES.iter() {
            let Some(reading) = read(table, file, is_layout, names.clone()) else { continue };
            candidates += 1;
            let distance = |reading: &Reading| reading.distance.unwrap_or(usize::MAX);
            if best.as_ref().is_none_or(|(_, best)| distance(&reading) < distance(best)) {
                best = Some((*game, reading));
            }
        }
        best.map_or_else(Self::default, |(game, reading)| Self {
            stage: reading.stage.map(str::to_owned),
            room: reading.room,
            kind: reading.kind,
            game: (reading.tells_game || candidates == 1).then_some(game),
            roomless: reading.roomless,
            height: reading.height,
        })
    }
}

/// Returns nothing when the file has the extension of another game's layouts.
fn read<'a>(
    table: &Names,
    file: &'a str,
    is_layout: bool,
    folders: impl Iterator<Item = &'a str> + Clone,
) -> Option<Reading<'a>> {
    let mut reading = Reading::default();
    if is_layout {
        let mut layouts = table.layouts.iter();
        let (kind, got) =
            layouts.find_map(|known| Some((known.kind, known.name.capture(file)?)))?;
        (reading.kind, reading.stage, reading.room) = (kind, got.stage, got.room);
        if got.stage.is_some() || got.room.is_some() {
            (reading.distance, reading.tells_game) = (Some(0), true);
        }
        reading.height = got.stage.map(|_| 0);
        if table.folder_is_stage {
            reading.height = reading.height.or(Some(1));
            reading.stage = reading.stage.or(folders.clone().next());
            return Some(reading);
        }
    }

    let mut names = std::iter::once(file).chain(folders).enumerate();
    let mut untelling = None;
    while reading.stage.is_none()
        && let Some((distance, name)) = names.next()
    {
        let is_folder = distance > 0;
        if is_folder && table.inner_folders.iter().any(|inner| name.eq_ignore_ascii_case(inner)) {
            continue;
        }
        // `Stage` is the folder of all stages, unless it is an unpacked `Stage.arc`.
        if is_folder && name.eq_ignore_ascii_case(STAGES) {
            let told = reading.distance.is_some();
            if untelling.is_some() || told || reading.kind == Some(Kind::Room) {
                reading.stage = untelling.filter(|name: &&str| !name.contains('.'));
                reading.height = reading.stage.map(|_| distance - 1).or(reading.height);
                break;
            }
        }
        let stem = name.split('.').next().unwrap_or(name);
        let mut holders = table.holders.iter();
        let holder = holders.find_map(|known| Some((known, known.name.capture(stem)?)));
        // Every `stage.dzs` is called that, wherever it lies, and a `room7.dzs` is no room.
        let is_member = stem.eq_ignore_ascii_case(STAGES)
            || reading.kind == Some(Kind::Stage) && holder.is_some_and(|it| it.1.room.is_some());
        let says_nothing = !is_folder && !names::is_archive(file) && is_member;
        if let Some((holder, got)) = holder.filter(|_| !says_nothing) {
            if reading.distance.is_none() && !holder.many_stages {
                let kind = if got.room.is_some() { Kind::Room } else { Kind::Stage };
                reading.roomless = kind == Kind::Stage && !holder.holds_rooms;
                reading.kind = reading.kind.or(Some(kind));
                reading.room = got.room.filter(|_| reading.kind != Some(Kind::Stage));
            }
            reading.distance = reading.distance.or(Some(distance));
            reading.tells_game |= is_folder || names::is_archive(file);
            (reading.stage, reading.height, untelling) = (got.stage, Some(distance), None);
            if holder.many_stages {
                break;
            }
        } else if is_folder && reading.distance.is_some() {
            let in_stages = names.next().is_some_and(|(_, next)| next.eq_ignore_ascii_case(STAGES));
            let plausible = name.len() <= LONGEST_STAGE && !name.contains(['.', ':']);
            reading.stage = (in_stages || plausible).then_some(name);
            reading.height = reading.stage.map(|_| distance).or(reading.height);
            break;
        } else if is_folder {
            untelling = Some(name);
        }
    }
    Some(reading)
}
