//! The XML with which Dolphin or a Wii lays a mod's files over the untouched disc.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use maud::{PreEscaped, html};

use super::{
    Output, Replaces, Source, folder,
    names::{
        strip_folder, {self},
    },
    open::slashed,
    place::Place,
    store::read_whole,
    tree::join,
};
use crate::{container, diagnostic::printable};

const FILE: &str = "riivolution.xml";
/// A file that starts with this is dzx's own, and may be replaced.
const START: &str =
    "<!-- Written by dzx, which replaces it whenever it writes to this folder. -->\n";

impl Source {
    /// The XML for the files that a mod's folder has and is about to get, if they are a disc's.
    pub(super) fn riivolution(
        &self,
        mod_folder: &Path,
        outputs: &[(&Path, &[u8])],
    ) -> Option<Output> {
        let archives = outputs.iter().filter(|(_, bytes)| container::is_archive(bytes));
        let new =
            archives.filter_map(|(path, _)| Some(slashed(path.strip_prefix(mod_folder).ok()?)));
        let mut files: BTreeSet<_> = new.collect();
        let root = files.iter().find_map(|name| disc_root(&join(&self.absolute, name)))?;
        files.extend(folder::list(mod_folder).into_iter().flatten().map(|found| found.name));

        // The disc's own names for the files that had to be renamed to be written.
        let game = self.underlay().unwrap_or(self);
        let renamed = game.files.iter().filter(|_| game.is_image());
        let spellings: HashMap<_, _> =
            renamed.filter_map(|file| Some((file.renamed.as_ref()?, &file.name))).collect();
        let patches = files.iter().filter_map(|name| {
            let on_disc = join(&self.absolute, name).strip_prefix(&root)?.to_owned();
            // No game keeps stages at its root, where a mod has its README.
            let is_games = on_disc.contains('/') && names::strip_text(name).is_none();
            is_games.then(|| {
                (format!("/{}", spellings.get(&on_disc).copied().unwrap_or(&on_disc)), name)
            })
        });
        let name = std::path::absolute(mod_folder).ok()?;
        let name =
            printable(&name.file_name().unwrap_or("mod".as_ref()).to_string_lossy()).into_owned();
        let line = |indent| PreEscaped(format!("\n{:indent$}", ""));
        let xml = html! {
            (PreEscaped(START))
            wiidisc version="1" {
                @if let Some(id) = &self.disc_id { (line(2)) id game=(id[..4]) {} }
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
                    @for (disc, external) in patches {
                        (line(4)) file disc=(printable(&disc)) external=(printable(external)) {}
                    }
                    (line(2))
                }
                (line(0))
            }
            (line(0))
        };
        let replaces = Replaces::StartingWith(START.trim_end().as_bytes());
        Some(Output {
            path: mod_folder.join(FILE),
            bytes: xml.into_string().into_bytes(),
            replaces,
        })
    }

    /// The same for its own folder, if dzx wrote one there.
    pub(super) fn own_riivolution(&self, outputs: &[(&Path, &[u8])]) -> Option<Output> {
        let old = read_whole(&self.path.join(FILE)).ok()?;
        old.starts_with(START.trim_end().as_bytes())
            .then(|| self.riivolution(&self.path, outputs))?
    }
}

/// The start of a path that stands for the disc's root, if the file is one of a disc's archives.
fn disc_root(path: &str) -> Option<String> {
    let names = names::of(Place::of(&[path]).game?)?;
    let starts = path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
    let start_of = |folders: &[String]| {
        starts.clone().find(|&start| {
            folders.iter().any(|folder| strip_folder(&path[start..], folder).is_some())
        })
    };
    let start = start_of(&names.disc_folders).filter(|_| start_of(&names.hd_folders).is_none())?;
    Some(path[..start].to_owned())
}
