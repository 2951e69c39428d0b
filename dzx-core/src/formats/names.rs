//! What each game's `tables/files.ron` says about file names.

use std::{collections::BTreeSet, sync::LazyLock};

use serde::Deserialize;

use crate::{Game, Kind};

/// One game's names.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Names {
    /// The names of layout files. The first that fits is used.
    pub layouts: Vec<LayoutName>,
    /// The names of event lists and collision.
    pub members: Vec<LayoutName>,
    pub holders: Vec<Holder>,
    /// A layout whose own name tells no stage belongs to the one that its folder is named after.
    pub folder_is_stage: bool,
    /// The extensions of archives: such a member is opened, and such a file must be one.
    pub archives: Vec<String>,
    /// Folders within archives, which tell nothing.
    pub inner_folders: Vec<String>,
    /// The stage folders of a disc.
    pub disc_folders: Vec<String>,
    /// Those of an HD dump.
    pub hd_folders: Vec<String>,
    /// The paths of the collision files that are loaded with a room.
    pub collision: Vec<String>,
    pub shared_maps: Option<SharedMaps>,
    pub size_lists: Option<SizeLists>,
}

/// The name of a layout file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LayoutName {
    pub name: Pattern,
    pub kind: Option<Kind>,
}

/// The name, without extensions, of an archive or folder that holds layouts.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Holder {
    pub name: Pattern,
    /// It is a stage's, and the stage's rooms are inside it.
    #[serde(default)]
    pub holds_rooms: bool,
    /// It belongs to no one stage.
    #[serde(default)]
    pub many_stages: bool,
}

/// The archive from which a stage reads its map files when a field has one of some values.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SharedMaps {
    pub archive: String,
    pub chunk: String,
    pub field: String,
    pub values: Vec<i64>,
}

/// The files in which a game lists the sizes of its others.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SizeLists {
    /// The folder that holds them, from which their paths count.
    pub folder: String,
    pub stored: String,
    pub decoded: String,
}

/// Every game that has a table.
pub(crate) static GAMES: LazyLock<Vec<(Game, Names)>> = LazyLock::new(|| {
    let table = |game| dzx_schemas::table(game, "files");
    Game::ALL.into_iter().filter_map(|game| Some((game, table(game)?))).collect()
});

pub(crate) fn of(game: Game) -> Option<&'static Names> {
    GAMES.iter().find(|table| table.0 == game).map(|table| &table.1)
}

/// The last part of a path.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The last part of a path, up to its first dot.
pub(crate) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or(path)
}

/// Whether a file is named like the collision that is loaded with a room, and not an object's.
pub(crate) fn is_room_collision(path: &str) -> bool {
    let mut usual = GAMES.iter().flat_map(|(_, names)| &names.collision);
    usual.any(|usual| ends_with_names(strip_text(path).unwrap_or(path), file_name(usual)))
}

/// Whether two files differ only in their extensions, and in the folders that an archive has for those.
pub(crate) fn are_companions(a: &str, b: &str) -> bool {
    stem(a).eq_ignore_ascii_case(stem(b)) && home(a).eq_ignore_ascii_case(home(b))
}

/// The archive or folder that holds a member, above any folder such as `dzb`.
pub(crate) fn home(path: &str) -> &str {
    fn parent(path: &str) -> &str {
        path.rsplit_once('/').map_or("", |it| it.0)
    }
    let mut inner = GAMES.iter().flat_map(|(_, names)| &names.inner_folders);
    let is_inner = inner.any(|it| it.eq_ignore_ascii_case(file_name(parent(path))));
    if is_inner { parent(parent(path)) } else { parent(path) }
}

pub(crate) fn has_extension(name: &str, wanted: &str) -> bool {
    let tail = name.len().checked_sub(wanted.len() + 1).map(|dot| &name.as_bytes()[dot..]);
    matches!(tail, Some([b'.', found @ ..]) if found.eq_ignore_ascii_case(wanted.as_bytes()))
}

/// The name without its `.ron` or `.json`, if it has one. Notepad and browsers add `.txt`.
pub(crate) fn strip_text(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    if extension.eq_ignore_ascii_case("txt") {
        return strip_text(stem).or(is_member(stem).then_some(stem));
    }
    ["ron", "json"].iter().any(|text| extension.eq_ignore_ascii_case(text)).then_some(stem)
}

/// What a mod's file is, by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The bytes themselves, from any tool.
    Raw,
    /// The text of a member that dzx knows, such as `room.dzr.ron`.
    Text,
}

/// The form of a mod's file, and the path of the file or member that it becomes.
pub(crate) fn classify(path: &str) -> (Form, &str) {
    match strip_text(path) {
        Some(member) if is_member(member) => (Form::Text, member),
        _ => (Form::Raw, path),
    }
}

/// Whether the rooms of a game keep their collision in a member that dzx knows by its name.
pub(crate) fn has_collision(game: Game) -> bool {
    let is_collision =
        |it: &LayoutName| super::MemberKind::from(it.kind) == super::MemberKind::Collision;
    of(game).is_some_and(|names| names.members.iter().any(is_collision))
}

pub(crate) fn is_layout(name: &str) -> bool {
    static EXTENSIONS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let layouts = GAMES.iter().flat_map(|(_, names)| &names.layouts);
        layouts.map(|layout| layout.name.extension()).collect()
    });
    EXTENSIONS.iter().any(|known| has_extension(name, known))
}

/// The kind of an event list or collision file with this name.
pub(crate) fn member_kind(name: &str) -> Option<Kind> {
    let mut members = GAMES.iter().flat_map(|(_, names)| &names.members);
    members.find(|member| member.name.capture(name).is_some())?.kind
}

/// Whether the path is that of a layout, an event list or collision.
pub(crate) fn is_member(path: &str) -> bool {
    is_layout(path) || member_kind(file_name(path)).is_some()
}

pub(crate) fn is_archive(name: &str) -> bool {
    GAMES.iter().any(|(_, names)| names.archives.iter().any(|known| has_extension(name, known)))
}

/// The usual extension of a layout.
pub(crate) fn layout_extension(game: Game, kind: Option<Kind>) -> Option<&'static str> {
    let Names { layouts, members, .. } = of(game)?;
    let layout = layouts.iter().chain(members).find(|it| it.kind == kind).or(layouts.first())?;
    Some(layout.name.extension())
}

/// What follows `folder/` at the start of a path, in any letter case.
pub(crate) fn strip_folder<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let (start, rest) = path.split_at_checked(folder.len())?;
    rest.strip_prefix('/').filter(|_| start.eq_ignore_ascii_case(folder))
}

/// Whether a path ends in these whole names, in any letter case.
pub(crate) fn ends_with_names(path: &str, tail: &str) -> bool {
    let split = path.len().checked_sub(tail.len()).and_then(|at| path.split_at_checked(at));
    split.is_some_and(|(start, end)| {
        end.eq_ignore_ascii_case(tail) && (start.is_empty() || start.ends_with('/'))
    })
}

/// A name with `*`, `#` for digits, `{stage}` and `{room}` in it. Letter case is ignored.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct Pattern(String);

/// What a name had in the places of `{stage}` and `{room}`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Captured<'a> {
    pub stage: Option<&'a str>,
    pub room: Option<u8>,
}

/// No file system allows a longer name. The bound keeps matching quick on a damaged archive.
const LONGEST_NAME: usize = 255;

impl Pattern {
    fn extension(&self) -> &str {
        self.0.rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// Whether a name that fits is one that the game or its tools give, and not just any.
    pub fn is_specific(&self) -> bool {
        !self.0.contains('*') && !self.0.starts_with("{stage}.")
    }

    pub fn capture<'a>(&self, name: &'a str) -> Option<Captured<'a>> {
        // Most names fail on the plain letters at the end, and testing those first saves the search.
        let ending =
            self.0.bytes().rev().take_while(|letter| !matches!(letter, b'*' | b'#' | b'}'));
        let may_fit = ending.zip(name.bytes().rev()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
        (may_fit && name.len() <= LONGEST_NAME).then(|| capture(self.0.as_bytes(), name, 0))?
    }
}

fn capture<'a>(mut pattern: &[u8], name: &'a str, mut at: usize) -> Option<Captured<'a>> {
    let bytes = name.as_bytes();
    // Most places fail on the next letter, and testing that first saves the call.
    let capture = |rest: &[u8], at: usize| match (rest.first(), bytes.get(at)) {
        (None, Some(_)) => None,
        (Some(letter), Some(byte))
            if !matches!(letter, b'*' | b'#' | b'{') && !letter.eq_ignore_ascii_case(byte) =>
        {
            None
        }
        _ => capture(rest, name, at),
    };
    loop {
        match pattern {
            [] => return (at == bytes.len()).then(Captured::default),
            [b'*', rest @ ..] => {
                return (at..=bytes.len()).find_map(|end| capture(rest, end));
            }
            [b'#', rest @ ..] => {
                let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                return capture(rest, at + digits).filter(|_| digits > 0);
            }
            [b'{', b's', b't', b'a', b'g', b'e', b'}', rest @ ..] => {
                return (at + 1..=bytes.len()).rev().find_map(|end| {
                    let after = capture(rest, end)?;
                    Some(Captured { stage: name.get(at..end), ..after })
                });
            }
            [b'{', b'r', b'o', b'o', b'm', b'}', rest @ ..] => {
                let end = at + bytes[at..].iter().take_while(|b| b.is_ascii_digit()).count();
                let room = Some(name.get(at..end)?.parse().ok()?);
                return Some(Captured { room, ..capture(rest, end)? });
            }
            [letter, rest @ ..] if bytes.get(at)?.eq_ignore_ascii_case(letter) => {
                (pattern, at) = (rest, at + 1);
            }
            _ => return None,
        }
    }
}
