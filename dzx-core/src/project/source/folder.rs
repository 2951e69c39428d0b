//! Lists a folder's files, and knows where extraction tools put a disc's.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{Cause, names::strip_folder, tree::join};

/// How an extraction tool lays out a disc.
pub(super) struct Extraction {
    /// The folder that holds the disc's files.
    pub root: &'static str,
    /// The disc's header, which may have `bi2.bin` joined to it.
    pub header: &'static [&'static str],
    pub apploader: &'static str,
    pub program: &'static str,
}

pub(super) const EXTRACTIONS: [Extraction; 4] = [
    // Dolphin, nodtool and gclib.
    Extraction {
        root: "files",
        header: &["sys/boot.bin", "sys/bi2.bin"],
        apploader: "sys/apploader.img",
        program: "sys/main.dol",
    },
    // The data partition of a Wii disc.
    Extraction {
        root: "DATA/files",
        header: &["DATA/sys/boot.bin", "DATA/sys/bi2.bin"],
        apploader: "DATA/sys/apploader.img",
        program: "DATA/sys/main.dol",
    },
    // GCRebuilder.
    Extraction {
        root: "root",
        header: &["root/&&systemdata/ISO.hdr"],
        apploader: "root/&&systemdata/AppLoader.ldr",
        program: "root/&&systemdata/Start.dol",
    },
    // GameCube ISO Tool.
    Extraction {
        root: "root",
        header: &["sys/boot.bin", "sys/bi2.bin"],
        apploader: "sys/apploader.img",
        program: "sys/main.dol",
    },
];

/// The path on the disc of an extracted file.
pub(super) fn strip_root(path: &str) -> Option<&str> {
    EXTRACTIONS.iter().find_map(|extraction| strip_folder(path, extraction.root))
}

/// A file found, or a folder that could not be listed.
pub(super) struct Listed {
    /// Below the root, with `/` between names.
    pub name: String,
    pub path: PathBuf,
    pub failure: Option<Cause>,
}

const DEEPEST: usize = 64;

/// Every regular file below `root`, in no order. Links are followed, and names that start with a
/// dot (`.git`, the `._` files of macOS) are left out.
pub(super) fn list(root: &Path) -> io::Result<Vec<Listed>> {
    walk(root, "", &[], 0)
}

/// `links` holds the real paths of the folders from which links were followed to get here.
fn walk(folder: &Path, name: &str, links: &[PathBuf], depth: usize) -> io::Result<Vec<Listed>> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let own = entry.file_name();
        let own = own.to_string_lossy();
        if own.starts_with('.') {
            continue;
        }
        let mut found = Listed { name: join(name, &own), path: entry.path(), failure: None };
        let mut kind = entry.file_type()?;
        let is_link = kind.is_symlink();
        if is_link {
            match fs::metadata(&found.path) {
                Ok(target) => kind = target.file_type(),
                // Reading it gives the error, if it has the name of a layout or an archive.
                Err(_) => {
                    files.push(found);
                    continue;
                }
            }
        }
        if kind.is_file() {
            files.push(found);
        } else if kind.is_dir() && depth == DEEPEST {
            found.failure = Some(Cause::TooDeep(DEEPEST));
            files.push(found);
        } else if kind.is_dir() {
            folders.push((found, is_link));
        }
    }

    let descend = |(mut found, is_link): (Listed, bool)| {
        let listed = if is_link {
            follow(folder, &found, links, depth + 1)
        } else {
            walk(&found.path, &found.name, links, depth + 1)
        };
        listed.unwrap_or_else(|error| {
            found.failure = Some(error.into());
            vec![found]
        })
    };
    // A few folders are not worth starting threads for.
    if folders.len() > 8 {
        files.par_extend(folders.into_par_iter().flat_map_iter(descend));
    } else {
        files.extend(folders.into_iter().flat_map(descend));
    }
    Ok(files)
}

fn follow(from: &Path, link: &Listed, links: &[PathBuf], depth: usize) -> io::Result<Vec<Listed>> {
    let links = [links, &[fs::canonicalize(from)?]].concat();
    let target = fs::canonicalize(&link.path)?;
    let loops = links.iter().any(|visited| visited.starts_with(&target));
    if loops { Ok(Vec::new()) } else { walk(&link.path, &link.name, &links, depth) }
}
