//! The files of a folder.

use std::{
    fs,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{Files, Limit, paths::join, read_path_if};
use crate::diagnostic::Cause;

const DEEPEST: usize = 64;

/// Every regular file below a folder, in no order. Links are followed, and names that start with a
/// dot (`.git`, the `._` files of macOS) are left out.
pub(crate) struct Folder {
    names: Vec<String>,
    /// For a folder that could not be listed, the cause. Reading it gives that.
    paths: Vec<Result<PathBuf, String>>,
}

impl Folder {
    /// With a `depth`, only the files that lie in at most so many folders below it.
    pub fn open(root: &Path, depth: Option<usize>) -> io::Result<Self> {
        let listed = walk(root, "", &[], depth)?.into_iter();
        let (names, paths) =
            listed.map(|it| (it.name, it.failure.map_or(Ok(it.path), Err))).unzip();
        Ok(Self { names, paths })
    }

    pub fn of_file(name: String, path: &Path) -> Self {
        Self { names: vec![name], paths: vec![Ok(path.to_owned())] }
    }

    fn path(&self, file: usize) -> io::Result<&Path> {
        self.paths[file].as_deref().map_err(|failure| io::Error::other(failure.clone()))
    }
}

impl Files for Folder {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn size(&self, file: usize) -> Result<u64, Cause> {
        Ok(fs::metadata(self.path(file)?)?.len())
    }

    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        let (mut file, mut bytes) = (
            fs::File::open(self.path(file)?)?,
            Vec::with_capacity((range.end - range.start) as usize),
        );
        file.seek(SeekFrom::Start(range.start))?;
        file.take(range.end - range.start).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn read_if(&self, file: usize, limit: Limit) -> Result<Option<Vec<u8>>, Cause> {
        read_path_if(self.path(file)?, limit)
    }

    fn disk_path(&self, file: usize) -> Option<&Path> {
        self.paths[file].as_deref().ok()
    }
}

/// What is directly in a folder, in order; nothing if it cannot be listed.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = found.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

/// A file found, or a folder that could not be listed.
struct Listed {
    name: String,
    path: PathBuf,
    failure: Option<String>,
}

/// `links` holds the real paths of the folders from which links were followed to get here.
fn walk(
    folder: &Path,
    name: &str,
    links: &[PathBuf],
    most: Option<usize>,
) -> io::Result<Vec<Listed>> {
    let depth = name.split_terminator('/').count();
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
            found.failure = Some(format!("it is nested more than {DEEPEST} deep"));
            files.push(found);
        } else if kind.is_dir() && most != Some(depth) {
            folders.push((found, is_link));
        }
    }

    let descend = |(mut found, is_link): (Listed, bool)| {
        let listed = if is_link {
            follow(folder, &found, links, most)
        } else {
            walk(&found.path, &found.name, links, most)
        };
        listed.unwrap_or_else(|error| {
            found.failure = Some(error.to_string());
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

fn follow(
    from: &Path,
    link: &Listed,
    links: &[PathBuf],
    most: Option<usize>,
) -> io::Result<Vec<Listed>> {
    let links = [links, &[fs::canonicalize(from)?]].concat();
    let target = fs::canonicalize(&link.path)?;
    let loops = links.iter().any(|visited| visited.starts_with(&target));
    if loops { Ok(Vec::new()) } else { walk(&link.path, &link.name, &links, most) }
}
