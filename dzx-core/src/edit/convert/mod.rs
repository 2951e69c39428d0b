//! Whole projects to text and back, and the proof that nothing is lost on the way.

mod dump;
mod gltf;
mod pack;
mod upgrade;
mod verify;

use std::path::Path;

pub use dump::{Dump, dump, plan_dumps};
pub use gltf::{PackedGltf, is_gltf, pack_gltf, plan_gltf, plan_packed_gltf};
pub use pack::{Replacement, pack_into, plan_packed, texts, to_packed};
pub use upgrade::upgrade;
pub use verify::{Verdict, verify, verify_against};

use crate::{
    diagnostic::{Cause, Error, Remedy},
    files::{self, Contents, LayoutChange, Plan, Stamp, paths::OutputKind},
    formats::names,
    project::Project,
};

/// Plans converted layouts, each with its path in a tree: one at `path`, or else all under it.
fn plan_converted(
    project: &Project,
    mut outputs: Vec<(String, Contents)>,
    path: &Path,
) -> Result<Plan, Error> {
    // Not even by force: whoever named no source to pack into would lose the archive or the disc.
    let refuse = |path: &Path| {
        let why = "it names an archive or a disc, and this would not write one";
        Err(files::error_at(path, Cause::needs(why, Remedy::PackInto)))
    };
    let is_archive = |path: &Path| names::is_archive(&path.to_string_lossy());
    let kind = match OutputKind::of(path) {
        Ok(OutputKind::Image) => return refuse(path),
        Err(error) if error.remedy().is_none() => return refuse(path),
        kind => kind?,
    };
    let name = path.to_string_lossy();
    let is_picked =
        project.is_narrowed() && (names::strip_text(&name).is_some() || names::is_member(&name));
    let is_one =
        outputs.len() == 1 && (!project.is_tree() || is_picked) && kind != OutputKind::Folder;
    let mut plan = match outputs.pop_if(|_| is_one) {
        Some(_) if is_archive(path) => return refuse(path),
        Some((_, contents)) => Plan::of(path, [(path.to_owned(), contents)]),
        None => {
            kind.require_folder(path)?;
            Plan::of(path, outputs.into_iter().map(|(name, contents)| (path.join(name), contents)))
        }
    };
    let mut folders = plan.outputs.iter().flat_map(|output| output.path.ancestors().skip(1));
    if let Some(archive) = folders.find(|folder| is_archive(folder) && Stamp::of(folder).is_some())
    {
        return refuse(archive);
    }
    plan.layouts = plan.files().filter_map(|file| file.1).map(LayoutChange::unchanged).collect();
    plan.inputs = project.inputs();
    Ok(plan)
}
