//! The three-way merge of layouts, their text and their archives. `docs/git.md` has the rules.
//!
//! ```no_run
//! use dzx_core::{merge, project::Destination};
//!
//! let paths = ["base.ron", "ours.ron", "theirs.ron"].map(std::path::Path::new);
//! let (merged, plan) = merge::files(paths, &Destination::InPlace, &Default::default())?;
//! plan.commit(&Default::default())?;
//! merged.conflicts.iter().for_each(|conflict| eprintln!("{conflict}"));
//! # Ok::<(), dzx_core::Error>(())
//! ```

mod clashes;
mod comments;
mod decide;
mod entry;
pub(crate) mod group;
mod identity;
mod layouts;
mod order;
mod stored;
mod text;

use std::path::Path;

pub(crate) use decide::Unseen;
pub use group::{Conflict, Merged};

use crate::{
    diagnostic::Error,
    files::{self, Contents, Output, OverwritePolicy, Plan, Stamp, slashed},
    formats::names::strip_text,
    project::{Destination, Manifest, OpenOptions, Project, manifest::FILES, members},
};

/// How to merge.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// How the three versions are read.
    pub open: OpenOptions,
    /// The path of the file that they are versions of, where their own names say nothing.
    pub path: Option<&'a str>,
    /// Gives the path of every file that either side may have changed, spelt as `path` is, if it
    /// can tell. It is only called if entries would get other indexes.
    pub other_files: Option<&'a dyn Fn() -> Option<Vec<String>>>,
    /// Assumes that no other file holds an index that changes.
    pub assume_complete: bool,
}

/// Merges the base, our version and their version of the file called `name`. An empty base means
/// that both sides added it. The result is text if ours is, with the comments of both.
///
/// # Errors
/// A version is damaged or has mistakes, or they are not of one game and kind.
pub fn bytes(name: &str, versions: [&[u8]; 3], options: &Options) -> Result<Merged, Error> {
    let names = ["base", "ours", "theirs"].map(|side| format!("{side}/{name}"));
    stored::merge(name, [0, 1, 2].map(|side| (&*names[side], versions[side])), options)
}

/// As [`bytes`], for files, with the plan that writes the result; in place is over ours.
///
/// Where both sides added a file to a mod project, the base is what the project's game has there.
///
/// # Errors
/// As for [`bytes`], or a file cannot be read.
pub fn files(
    paths: [&Path; 3],
    to: &Destination,
    options: &Options,
) -> Result<(Merged, Plan), Error> {
    let stamp = Stamp::of(paths[1]);
    let [base, ours, theirs] =
        paths.map(|path| files::read_path(path).map_err(|cause| files::error_at(path, cause)));
    let (mut base, ours, theirs) = (base?, ours?, theirs?);
    let merged = match options.path {
        Some(path) => {
            if base.is_empty() {
                base = in_game(path, options.open)?.unwrap_or_default();
            }
            bytes(path, [&base, &ours, &theirs], options)?
        }
        None => {
            let [a, b, c] = paths.map(slashed);
            stored::merge(&b, [(&a, &base), (&b, &ours), (&c, &theirs)], options)?
        }
    };
    let (path, policy) = match to {
        Destination::InPlace => (paths[1], OverwritePolicy::Unchanged(stamp)),
        Destination::Path(path) => (&**path, OverwritePolicy::OwnOutput),
    };
    let mut plan = Plan::of(path, []);
    plan.is_in_place = matches!(to, Destination::InPlace);
    plan.inputs.extend(paths.iter().filter(|_| !plan.is_in_place).map(|it| it.to_path_buf()));
    let contents = Contents::Binary(merged.bytes.clone());
    plan.outputs.push(Output { path: path.to_owned(), contents, policy });
    Ok((merged, plan))
}

/// What the game has in the place of a project's file.
fn in_game(path: &str, open: OpenOptions) -> Result<Option<Vec<u8>>, Error> {
    let path = format!("./{}", path.replace('\\', "/"));
    let marker = format!("/{FILES}/");
    let mut splits =
        path.match_indices(&marker).map(|(at, _)| (&path[..at], &path[at + marker.len()..]));
    let Some((folder, inner)) = splits.find(|it| Manifest::folder_of(it.0.as_ref()).is_some())
    else {
        return Ok(None);
    };
    let project = Project::open_with(folder, open)?;
    let read = |game| members::read(game, strip_text(inner).unwrap_or(inner));
    project.baseline().map_or(Ok(None), read)
}
