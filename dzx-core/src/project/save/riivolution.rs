//! The XML with which Dolphin or a Wii lays a mod's files over the untouched disc.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use maud::{PreEscaped, html};

use crate::{
    diagnostic::{Cause, Error, Remedy, printable},
    files::{
        self, Contents, Files, Output, OverwritePolicy, Plan, Stamp,
        disc::extraction::strip_root,
        folder::Folder,
        paths::{self, join},
    },
    formats::names::{self, strip_folder},
    project::{Project, mount::Mount, path_info::PathInfo, source::PROGRAM},
    util::bytes::fnv1a,
};

pub(crate) const FILE: &str = "riivolution.xml";
/// Tells players how to use a build.
pub(crate) const README: &str = "README.txt";
/// The first line of an XML that dzx wrote. A checksum of the rest follows it, so that a copy or a
/// clone of the mod still shows whether anyone has edited it.
const START: &str = "<!-- Written by dzx, which replaces it whenever it writes to this folder. -->";
const CHECKSUM: &str = "<!-- checksum ";

/// Adds the XML for the files that `folder` has and for the `new` ones, if they are a disc's.
pub(super) fn add_to(
    plan: &mut Plan,
    folder: &Path,
    project: &Project,
    new: Vec<String>,
    force: bool,
) -> Result<(), Error> {
    let path = folder.join(FILE);
    let stamp = Stamp::of(&path);
    let old = stamp.map(|_| files::read_text(&path)).transpose()?.map(|(_, text)| text);
    let mut names = BTreeSet::from_iter(new.clone());
    names.extend(
        Folder::open(&Path::new(".").join(folder), None)
            .iter()
            .flat_map(|folder| folder.names().to_vec()),
    );
    let patches = patches(project, &new, &names);
    if patches.is_empty() {
        return Ok(());
    } else if let Some(name) = misplaced(&names, &patches, old.as_deref()).filter(|_| !force) {
        let why = "the game would not get both it and the new files, whose paths start or are spelt \
                   otherwise; write a mod from one form of the game";
        return Err(files::error_at(&folder.join(name), Cause::needs(why, Remedy::AddToOutput)));
    }
    // A mod's folder does not tell its disc, but its XML may.
    let known_id = old.as_ref().and_then(|old| attribute(elements(old, "id").next()?, "game"));
    let id = project.disc_id().map(|id| &id[..4]).or(known_id);
    let absolute = paths::absolute(folder)?;
    let name = absolute.file_name().unwrap_or("mod".as_ref()).to_string_lossy();
    let xml = document(&title(&name), id, &patches);
    match old {
        Some(old) if old.lines().eq(xml.lines()) => {}
        Some(old) if !force && !is_untouched(&old) => {
            // The user's own XML will do, as long as it names every file.
            if let Some((_, missing)) = patches.iter().find(|it| !lists(&old, &it.0)) {
                let why = format!(
                    "was written or changed by someone else, and does not list {missing}; add that to it, or rename it so that dzx can write its own"
                );
                return Err(files::error_at(&path, Cause::WouldLose(why, Remedy::Overwrite)));
            }
        }
        _ => plan.outputs.push(Output {
            path,
            contents: Contents::Text(xml),
            policy: OverwritePolicy::Unchanged(stamp),
        }),
    }
    Ok(())
}

/// What the XML calls a mod of this name.
pub(crate) fn title(name: &str) -> String {
    printable(name).into_owned()
}

/// Where the files of a game lie on its disc.
pub(super) struct DiscPaths<'a> {
    game: &'a Mount,
    /// The folder of the disc that the game's own is, if it is only a part.
    folder: String,
}

impl<'a> DiscPaths<'a> {
    /// `None` if the game is no GameCube or Wii disc, and no part of one.
    pub fn of(game: &'a Mount) -> Option<Self> {
        let own = join(&game.absolute, "").trim_end_matches('/').to_owned() + "/";
        let folder = |file| {
            let root = disc_root(&join(&game.absolute, &game.tree_path(file)))?;
            own.strip_prefix(&root).map(str::to_owned)
        };
        let mut archives = game.scanned().map(|it| it.1).filter(|it| names::is_archive(&it.name));
        let folder =
            if game.disc_id.is_some() { Some(String::new()) } else { archives.find_map(folder) };
        Some(Self { game, folder: folder? })
    }

    /// From a slash, and in the disc's own spelling where that had to be escaped.
    pub fn path(&self, in_game: &str) -> String {
        let is_escaped = in_game.contains(['%', '~']) && self.game.files.disc().is_some();
        let own = is_escaped.then(|| self.game.find(in_game)).flatten();
        format!("/{}{}", self.folder, own.map_or(in_game, |file| &file.name))
    }
}

/// The XML for a built folder that has these files, and the note that tells a player how to use it.
pub(super) fn for_build(
    project: &Project,
    name: &str,
    paths: &[&str],
) -> Vec<(&'static str, String)> {
    let Some(disc) = project.baseline().and_then(|game| DiscPaths::of(&game.top)) else {
        return Vec::new();
    };
    let on_disc = |path: &str| if path == PROGRAM { "main.dol".into() } else { disc.path(path) };
    let patches = Vec::from_iter(paths.iter().map(|&path| (on_disc(path), path)));
    let (name, id) = (title(name), project.baseline().and_then(Project::disc_id));
    let game = id.map_or_else(String::new, |id| format!(" (release {id})"));
    let note = include_str!("riivolution.txt").replace("{game}", &game).replace("{name}", &name);
    vec![
        (FILE, document(&name, id.map(|id| &id[..4]), &patches)),
        (README, note.replace("\r\n", "\n")),
    ]
}

/// Updates the XML of the mod, if there is one, that the plan's only file is written into.
pub(super) fn add_around(plan: &mut Plan, project: &Project, force: bool) -> Result<(), Error> {
    let file = plan.root.clone();
    let in_mod = file.ancestors().skip(1).find_map(|folder| {
        let name = paths::slashed(file.strip_prefix(folder).ok()?);
        (disc_root(&name).is_some() && Stamp::of(&folder.join(FILE)).is_some())
            .then_some((folder, name))
    });
    let Some((folder, name)) = in_mod else { return Ok(()) };
    add_to(plan, folder, &project.without_baseline(), vec![name], force)
}

/// A file of the mod that the patches would keep from the game: another has its path on the disc,
/// or it is not put where its own path or the `old` XML says.
fn misplaced<'a>(
    names: &'a BTreeSet<String>,
    patches: &[(String, &str)],
    old: Option<&str>,
) -> Option<&'a String> {
    let on_disc: HashMap<_, _> = patches.iter().map(|it| (it.1, it.0.to_lowercase())).collect();
    let owners: HashMap<_, _> = patches.iter().map(|it| (it.0.to_lowercase(), it.1)).collect();
    let listed =
        old.filter(|old| is_untouched(old)).into_iter().flat_map(|old| elements(old, "file"));
    let listed: HashMap<_, _> = listed
        .filter_map(|it| Some((attribute(it, "external")?, attribute(it, "disc")?)))
        .collect();
    names.iter().filter(|name| is_loadable(name) && names::is_archive(name)).find(|name| {
        let own = strip_root(name).unwrap_or(name);
        let by_path = disc_root(own).filter(String::is_empty).map(|_| format!("/{own}"));
        // Names that had to be escaped are spelt otherwise on the disc.
        let expected = by_path
            .or(listed.get(name.as_str()).map(|it| (*it).to_owned()))
            .filter(|_| !name.contains(['%', '~']));
        let found = on_disc.get(name.as_str());
        found.is_some_and(|path| owners[path] != name.as_str())
            || expected.is_some_and(|path| found != Some(&path.to_lowercase()))
    })
}

/// Whether an XML replaces the file with this path on the disc, or a folder around it.
fn lists(xml: &str, path: &str) -> bool {
    let (xml, path) = (xml.to_lowercase(), path.to_lowercase());
    let mut targets = elements(&xml, "file").chain(elements(&xml, "folder"));
    // A name without a path stands for that file anywhere, and so does a folder with no `disc`.
    targets.any(|element| match attribute(element, "disc").unwrap_or("/") {
        name if !name.contains('/') && name == names::file_name(&path) => true,
        target => Path::new(&path).starts_with(Path::new("/").join(target)),
    })
}

/// The attributes of each element with this name.
fn elements<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    xml.split('<').filter_map(move |tag| tag.split('>').next()?.strip_prefix(name))
}

fn attribute<'a>(element: &'a str, name: &str) -> Option<&'a str> {
    element.split_once(&format!("{name}="))?.1.split(['"', '\'']).nth(1)
}

/// Text and loose layouts, which lie in folders that are named like archives, are not.
fn is_loadable(name: &str) -> bool {
    names::strip_text(name).is_none() && !paths::parent(name).split('/').any(names::is_archive)
}

fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    format!("{CHECKSUM}{:08x} -->", fnv1a(lines.flat_map(str::bytes)))
}

fn is_untouched(xml: &str) -> bool {
    let mut lines = xml.lines();
    lines.next() == Some(START)
        && lines.next().is_some_and(|line| !line.starts_with(CHECKSUM) || line == checksum(lines))
}

/// The path on the disc of each file of the mod that has one, and its name in the mod.
fn patches<'a>(
    project: &Project,
    new: &'a [String],
    names: &'a BTreeSet<String>,
) -> Vec<(String, &'a str)> {
    let game = project.mounts().filter(|mount| mount.is_tree()).last().unwrap_or(&project.top);
    let in_game = |name: &str| match game.id == project.top.id {
        true => join(&game.absolute, name),
        false => join(&game.absolute, &project.top.game_path(strip_root(name).unwrap_or(name))),
    };
    let names = names.iter().filter(|name| is_loadable(name));
    let mut archives = new.iter().chain(names.clone()).filter(|name| names::is_archive(name));
    let Some(root) = archives.find_map(|name| disc_root(&in_game(name))) else { return Vec::new() };
    // The disc's own names for the files that had to be renamed to be written.
    let renamed = game.index.iter().filter(|_| game.files.disc().is_some());
    let spellings: HashMap<_, _> =
        renamed.filter_map(|file| Some((file.renamed.as_ref()?, &file.name))).collect();
    let patch = |name: &'a String| {
        let on_disc = in_game(name).strip_prefix(&root)?.to_owned();
        // A mod keeps its README at its top, where a disc has little but its banner.
        let is_games =
            on_disc.contains('/') || game.disc_id.is_some() && game.find(&on_disc).is_some();
        is_games.then(|| {
            (format!("/{}", spellings.get(&on_disc).copied().unwrap_or(&on_disc)), &**name)
        })
    };
    names.filter_map(patch).collect()
}

fn document(name: &str, id: Option<&str>, patches: &[(String, &str)]) -> String {
    let line = |indent| PreEscaped(format!("\n{:indent$}", ""));
    let xml = html! {
        wiidisc version="1" {
            @if let Some(id) = id { (line(2)) id game=(id) {} }
            (line(2)) options {
                (line(4)) section name=(name) {
                    (line(6)) option name=(name) default="1" {
                        (line(8)) choice name="Enabled" { patch id="layouts" {} }
                        (line(6))
                    }
                    (line(4))
                }
                (line(2))
            }
            (line(2)) patch id="layouts" {
                // Without `create`, a file that the disc lacks is skipped.
                @for (disc, external) in patches {
                    (line(4)) file disc=(printable(disc)) external=(printable(external)) create="true" {}
                }
                (line(2))
            }
            (line(0))
        }
        (line(0))
    };
    format!("{START}\n{}\n{}", checksum(xml.0.lines()), xml.0)
}

/// The start of a path that stands for the disc's root, if the file is one of a disc's archives.
fn disc_root(path: &str) -> Option<String> {
    let names = names::of(PathInfo::of(&[path]).game?)?;
    let starts = path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
    let start_of = |folders: &[String]| {
        starts.clone().find(|&start| {
            folders.iter().any(|folder| strip_folder(&path[start..], folder).is_some())
        })
    };
    let start = start_of(&names.disc_folders).filter(|_| start_of(&names.hd_folders).is_none())?;
    Some(path[..start].to_owned())
}
