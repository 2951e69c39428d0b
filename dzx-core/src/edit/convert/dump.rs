//! Turns the layouts of a project into text.

use std::path::Path;

use crate::{
    diagnostic::{Diagnostics, Error},
    files::{Contents, LayoutChange, Plan},
    formats::{member, names, text},
    project::{Found, Location, Project, Storage},
};

/// One layout as text.
#[derive(Clone, Debug)]
pub struct Dump {
    /// Where the layout is.
    pub location: Location,
    /// Its text.
    pub text: String,
    /// The names of the chunks that could only be kept as hex.
    pub hex_chunks: Vec<String>,
    /// What reading it warned of, if it was text already.
    pub warnings: Diagnostics,
    is_json: bool,
    layout: LayoutChange,
}

/// Every layout as text. Where a folder has both binary layouts and text, such as an earlier dump,
/// the text is passed over, unless it is a mod over its game.
pub fn dump(project: &Project, options: &text::Options) -> Vec<Result<Dump, Error>> {
    let dump = |found: &Found| {
        let (layout, warnings) = found.read_with_warnings()?;
        let (text, hex_chunks) = (text::write(&layout, options), layout.hex_names());
        let packed = found.location().is_text().then(|| member::write(&layout).ok()).flatten();
        Ok(Dump {
            layout: LayoutChange::unchanged(packed.as_deref().unwrap_or(found.bytes())),
            location: found.location().clone(),
            text,
            hex_chunks,
            warnings,
            is_json: options.json,
        })
    };
    let is_mixed = project.is_tree() && project.baseline().is_none();
    let binaries = is_mixed.then(|| project.only(Storage::Binary).scan_any(dump));
    binaries.filter(|binaries| !binaries.is_empty()).unwrap_or_else(|| project.scan(dump))
}

/// The files for a project's dumps: one layout of one file at `path`, and otherwise a tree under it.
///
/// # Errors
/// The path does not suit so many layouts, or names an archive or a disc.
pub fn plan_dumps(project: &Project, dumps: Vec<Dump>, path: &Path) -> Result<Plan, Error> {
    if dumps.len() > 1 && names::strip_text(&path.to_string_lossy()).is_some() && !path.is_dir() {
        return Err(project.several(dumps.iter().map(|dump| &dump.location)));
    }
    let output = |dump: Dump| {
        let extension = if dump.is_json { "json" } else { "ron" };
        (format!("{}.{extension}", dump.location.tree_path()), Contents::Text(dump.text))
    };
    let layouts = dumps.iter().map(|dump| dump.layout.clone()).collect();
    let plan = super::plan_converted(project, dumps.into_iter().map(output).collect(), path)?;
    Ok(Plan { layouts, ..plan })
}
