//! Turns the layouts of a source into text.

use std::path::Path;

use super::{
    Cause, Error, Location, Output, Replaces, Source, Writing, Written, names,
    write::{names_folder, names_image, refuse_as_folder},
    write_files,
};
use crate::{diagnostic::Diagnostics, formats::layout::text};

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
}

impl Source {
    /// Every layout as text. Where a folder has both binary layouts and text, such as an earlier
    /// dump, the text is passed over.
    pub fn dump(&self, options: &text::Options) -> Vec<Result<Dump, Error>> {
        let dump_all = |texts: bool| {
            let results = self.scan(|found| {
                if found.location.is_text() && !texts {
                    return Ok(None);
                }
                let (layout, warnings) = found.parse()?;
                let hex_chunks = layout.hex_names();
                let text = text::write(&layout, options);
                Ok(Some(Dump {
                    location: found.location.clone(),
                    text,
                    hex_chunks,
                    warnings,
                    is_json: options.json,
                }))
            });
            results.into_iter().filter_map(Result::transpose).collect::<Vec<_>>()
        };
        let binaries = dump_all(!self.is_tree());
        if binaries.is_empty() { dump_all(true) } else { binaries }
    }

    /// Writes dumps of this source: one layout of one file to `path`, and otherwise a tree under it.
    ///
    /// # Errors
    /// As for [`write_files`]. Text that differs is replaced only with `force`.
    pub fn write_dumps(
        &self,
        dumps: Vec<Dump>,
        path: &Path,
        writing: &Writing,
    ) -> Result<Written, Error> {
        if dumps.len() > 1 && names_text(path) {
            return Err(self.several(dumps.iter().map(|dump| &dump.location)));
        }
        let outputs = dumps.into_iter().map(|dump| {
            let name = format!(
                "{}.{}",
                dump.location.tree_path(),
                if dump.is_json { "json" } else { "ron" }
            );
            Output { path: name.into(), bytes: dump.text.into_bytes(), replaces: Replaces::Nothing }
        });
        self.write_converted(outputs.collect(), path, writing)
    }

    /// Writes outputs, whose paths are those in a tree, at or under `path`.
    pub(super) fn write_converted(
        &self,
        mut outputs: Vec<Output>,
        path: &Path,
        writing: &Writing,
    ) -> Result<Written, Error> {
        let inputs = self.inputs(writing);
        // Not even with `force`: whoever left out `--into` would lose the archive or the disc.
        let refuse = |path: &Path| {
            let why = "it names an archive or a disc, and this would not write one; `dzx pack TEXT --into SOURCE` does";
            Err(Error::at(path, Cause::Destination(why)))
        };
        let is_archive = |path: &Path| names::is_archive(&path.to_string_lossy());
        if names_image(path).unwrap_or(true) {
            return refuse(path);
        }
        let is_picked =
            self.is_narrowed() && (names_text(path) || names::is_layout(&path.to_string_lossy()));
        if let [only] = &mut outputs[..]
            && (!self.is_tree() || is_picked)
            && !names_folder(path)
        {
            if is_archive(path) {
                return refuse(path);
            }
            only.path = path.to_owned();
        } else {
            refuse_as_folder(path, &inputs)?;
            outputs.iter_mut().for_each(|output| output.path = path.join(&output.path));
            let mut folders = outputs.iter().flat_map(|output| output.path.ancestors().skip(1));
            if let Some(archive) = folders.find(|folder| is_archive(folder) && folder.is_file()) {
                return refuse(archive);
            }
        }
        write_files(&outputs, &Writing { inputs: &inputs, ..*writing })
    }
}

fn names_text(path: &Path) -> bool {
    names::strip_text(&path.to_string_lossy()).is_some() && !path.is_dir()
}
