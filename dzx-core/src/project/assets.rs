//! The members that dzx only shows, such as a room's models.

use std::collections::HashMap;

use super::{Location, Project};
use crate::{container::Archive, diagnostic::Error, files::paths::join, formats::names};

/// A member as it is stored.
pub(crate) struct Asset {
    /// Its path, for messages.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// The wanted members of the archive that holds a layout, by their file names in lower case, which
/// is how the games look them up. A mod's loose member takes the place of the game's.
pub(crate) fn beside(
    project: &Project,
    layout: &Location,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<HashMap<String, Asset>, Error> {
    let (holder, mut assets) = (holder(layout.tree_path()), HashMap::new());
    let wanted_name =
        |path: &str| Some(names::file_name(path).to_lowercase()).filter(|it| is_wanted(it));
    for mount in project.mounts() {
        let mut archive = None;
        for (position, file) in mount.index.iter().enumerate() {
            let path = mount.tree_path(file);
            let is_own = (mount.id, position) == (layout.0.mount, layout.0.file);
            if is_own && layout.member().is_some()
                || !holder.is_empty() && path.eq_ignore_ascii_case(holder)
            {
                archive = Some(file);
            } else if (holder.is_empty() || names::strip_folder(&path, holder).is_some())
                && let Some(name) = wanted_name(&path).filter(|it| !assets.contains_key(it))
            {
                assets.insert(name, Asset { path: mount.show(file), bytes: mount.read(file)? });
            }
        }
        let Some(file) = archive else { continue };
        let failed = |cause| Error::new(mount.show(file), cause);
        let archive = Archive::open(mount.read(file)?).map_err(failed)?;
        for (index, member) in archive.members().iter().enumerate() {
            if let Some(name) = wanted_name(member).filter(|it| !assets.contains_key(it))
                && !project.mounts().any(|it| it.deletes(&join(holder, member)))
            {
                let bytes = archive.read(index).map_err(failed)?.into_owned();
                assets.insert(name, Asset { path: join(&mount.show(file), member), bytes });
            }
        }
        break;
    }
    Ok(assets)
}

/// The archive, or the unpacked archive, in which a layout has a folder of its own.
fn holder(path: &str) -> &str {
    let mut folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    super::members::holder(path).or_else(|| folders.nth(1)).unwrap_or_default()
}
