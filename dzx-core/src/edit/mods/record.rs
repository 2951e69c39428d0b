//! What earlier builds of a project read, checked and wrote, so that the next one does only what
//! has changed. Without the record a build gives the same result, more slowly.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::{
    diagnostic::Error,
    files::{self, Stamp, paths, slashed},
    project::{Project, Target, source::Source, user_game::PRIVATE},
};

/// What is known of one of the mod's files, which passed the checks.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Known {
    /// Its size and times, unless it was so new that a write may have left those as they were.
    stamp: Option<u64>,
    /// Of its bytes, and of the stamp of the game's file that it goes into.
    digest: u64,
    /// It gives what the game has already.
    pub is_unedited: bool,
    /// What other files may count on it for, as `outline::of` gives it.
    pub outline: String,
    /// What each build has to say about it.
    pub warning: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// Of dzx, the game and the manifest. A record with another is of no use.
    key: Option<u64>,
    /// By their paths in the game.
    pub sources: HashMap<String, Known>,
    /// For each folder that was built, a digest of each file's inputs and stamp.
    outputs: HashMap<String, HashMap<String, u64>>,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Record {
    fn path(project: &Project) -> PathBuf {
        project.path().join(PRIVATE).join("last-build")
    }

    /// The project's record, or an empty one if that is out of date.
    pub fn load(project: &Project) -> Self {
        let game =
            project.baseline().map(|game| (paths::resolved(game.path()), Stamp::of(game.path())));
        // Nothing tells whether a modder's own schemas have changed.
        let manifest = project.manifest().filter(|_| project.options().schemas.is_builtin());
        let key = manifest.map(|it| digest((env!("CARGO_PKG_VERSION"), it.text(), game)));
        let stored = key.and_then(|_| files::read_path(&Self::path(project)).ok());
        let stored = stored.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        stored.filter(|it| it.key == key).unwrap_or(Self { key, ..Self::default() })
    }

    /// A record that cannot be kept only makes the next build slower.
    pub fn store(&self, project: &Project) {
        if self.key.is_some() {
            let _ = files::store_record(&Self::path(project), self);
        }
    }

    /// Whether any build has passed the checks.
    pub fn is_warm(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// What is known of a file as it is now, and whether it has changed. `original` is the stamp of
    /// the game's file that it goes into.
    pub fn look_at(
        &self,
        source: &Source,
        original: Option<Stamp>,
    ) -> Result<(Known, bool), Error> {
        let own = source.contents.disk_path().and_then(Stamp::of);
        let (old, stamp) = (self.sources.get(&source.path), own.map(|own| digest((own, original))));
        let digest = match old.filter(|old| old.stamp.is_some() && old.stamp == stamp) {
            Some(old) => old.digest,
            None => digest((
                source.contents.digest().map_err(|it| Error::new(&source.shown, it))?,
                original,
            )),
        };
        let stamp = stamp.filter(|_| own.is_some_and(Stamp::is_settled));
        let same = old.filter(|old| old.digest == digest);
        Ok((Known { stamp, digest, ..same.cloned().unwrap_or_default() }, same.is_none()))
    }

    fn state(&self, project: &Project, folder: &Path, target: &Target) -> u64 {
        let sources =
            target.sources().map(|it| (&it.path, self.sources.get(&it.path).map(|it| it.digest)));
        let stamps = (target.original_stamp(project), Stamp::of(&folder.join(&target.path)));
        digest((Vec::from_iter(sources), stamps))
    }

    /// A test of whether `folder` has a target as it would be made now.
    pub fn has<'a>(
        &'a self,
        project: &'a Project,
        folder: &'a Path,
    ) -> impl Fn(&Target) -> bool + 'a {
        let files = self.outputs.get(&slashed(&paths::resolved(folder)));
        move |target| {
            files.and_then(|it| it.get(&target.path)) == Some(&self.state(project, folder, target))
        }
    }

    /// Notes that `output` has been written with these files in it.
    pub fn add_output<'a>(
        &mut self,
        project: &Project,
        output: &Path,
        targets: impl Iterator<Item = &'a Target>,
    ) {
        let files = targets.map(|it| (it.path.clone(), self.state(project, output, it))).collect();
        self.outputs.retain(|path, _| Path::new(path).exists());
        self.outputs.insert(slashed(&paths::resolved(output)), files);
    }
}
