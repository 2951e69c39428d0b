//! The files of a mod, and how each becomes the bytes that the game loads.
//!
//! A new form of source joins [`Form`], [`classify`] and [`Source::bytes`].

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use super::{
    Filter, Location, Origin, PathInfo, Project, cache,
    index::{GameFile, Status},
    manifest::FILES,
    mount::Mount,
};
use crate::{
    diagnostic::{Cause, Error},
    files::{
        Stored,
        disc::{self, extraction::Extraction},
        paths::join,
    },
    formats::{
        MemberKind, member,
        names::{self, Form, classify},
        text,
    },
};

/// The path that a mod gives to a changed program, as an extracted disc does.
pub(crate) const PROGRAM: &str = "sys/main.dol";

/// What editors and file managers leave behind.
const LITTER: [&str; 9] =
    ["~", ".bak", ".orig", ".swp", ".tmp", ".blend", ".blend1", "thumbs.db", "desktop.ini"];

/// One file of a mod.
#[derive(Clone)]
pub(crate) struct Source {
    /// What messages call it.
    pub shown: String,
    /// The path in the game of the file or member that it becomes.
    pub path: String,
    pub form: Form,
    pub info: PathInfo,
    pub contents: Stored,
    /// In the index of its mount. An image's program has none.
    position: Option<usize>,
}

impl Source {
    /// The file of the project's own that it is, or is made from. A copy has none.
    pub fn own_file(&self, project: &Project) -> Option<PathBuf> {
        let Stored { files, index } = &self.contents;
        let made_from = files.built_from(*index).map(|it| project.path().join(FILES).join(it));
        made_from.or_else(|| files.disk_path(*index).map(Into::into))
    }

    /// What the game gets. `project` is the one that it was listed from.
    pub fn bytes(&self, project: &Project) -> Result<Vec<u8>, Error> {
        let failed = |cause| Error::new(&self.shown, cause);
        match self.form {
            Form::Raw => self.contents.read().and_then(refuse_pointer).map_err(failed),
            Form::Text => {
                let filter =
                    Filter::default().of_kinds(MemberKind::of(&self.path).into_iter().collect());
                let loaded = self.position.map(|it| cache::load(&project.top, it, &filter, false));
                let document = loaded.into_iter().flatten().next();
                document.ok_or_else(|| failed(Cause::Stale))??.1.to_binary()
            }
        }
    }
}

fn refuse_pointer(bytes: Vec<u8>) -> Result<Vec<u8>, Cause> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Cause::refused(
            "it is a Git LFS pointer; `git lfs pull` fetches the file itself",
        ));
    }
    Ok(bytes)
}

/// The files of a mod that has been laid over its game.
#[derive(Default)]
pub(crate) struct Sources {
    /// Those that go into the game, in the order of their paths.
    pub files: Vec<Source>,
    /// What messages call the others: spare copies, and what lies outside the game's folders.
    pub left_out: Vec<String>,
}

impl Sources {
    pub fn of(project: &Project) -> Self {
        let (top, mut sources) = (&*project.top, Self::default());
        let game = project.baseline().unwrap_or(project);
        let is_extracted = Extraction::of(&*top.files).is_some();
        let is_disc = is_extracted || top.files.disc().is_some();
        let is_whole = is_disc || top.manifest.is_some() || !top.is_tree();
        let tops = if is_whole { HashSet::new() } else { top_names(game) };
        let is_stage_at_top = |mount: &Mount, file: &GameFile| {
            let stage = mount.info(file).stage.as_deref();
            stage.is_some_and(|it| it.to_lowercase() == top_name(&mount.tree_path(file)))
        };
        let takes_stages =
            !is_whole && game.top.index.iter().any(|it| is_stage_at_top(&game.top, it));
        for (position, file) in top.index.iter().enumerate() {
            let path = top.tree_path(file);
            if is_extracted && (file.root == 0 || file.name.contains("&&")) {
                continue;
            }
            let form = classify(&file.name).0;
            let path = if top.is_tree() { classify(&path).1 } else { &path };
            let is_placed = is_whole && !path.is_empty()
                || path == PROGRAM
                || tops.contains(&top_name(path))
                || takes_stages && is_stage_at_top(top, file);
            if !is_placed || is_spare(file) && game.top.find(path).is_none() {
                sources.left_out.push(top.show(file));
                continue;
            }
            let (shown, contents, position) = (top.show(file), top.stored(file), Some(position));
            sources.files.push(Source {
                shown,
                path: path.into(),
                form,
                info: top.info(file).clone(),
                contents,
                position,
            });
        }
        if let Some(program) = disc::program(&*top.files).filter(|_| is_disc) {
            let (shown, contents) = (join(&top.name(), PROGRAM), Stored::of_bytes(program));
            let (path, form) = (PROGRAM.into(), Form::Raw);
            sources.files.push(Source {
                shown,
                path,
                form,
                info: PathInfo::default(),
                contents,
                position: None,
            });
        }
        sources.prefer_text();
        sources
    }

    /// Outside a project, a layout may lie both packed and as the text that it was packed from.
    fn prefer_text(&mut self) {
        let forms = self.files.iter().filter(|it| it.form != Form::Raw);
        let texts: HashMap<_, _> = forms.map(|it| (it.path.to_lowercase(), it.position)).collect();
        self.files
            .retain(|it| texts.get(&it.path.to_lowercase()).is_none_or(|&at| at == it.position));
    }
}

pub(crate) fn top_name(path: &str) -> String {
    path.split('/').next().unwrap_or(path).to_lowercase()
}

/// The files and folders at the top of a game, in lower case.
pub(crate) fn top_names(game: &Project) -> HashSet<String> {
    paths(game).map(|path| top_name(&path)).collect()
}

/// The paths of a game's files.
pub(crate) fn paths(game: &Project) -> impl Iterator<Item = String> {
    game.top.index.iter().map(|file| game.top.tree_path(file).into())
}

/// Whether it is litter, or a copy such as `room - Copy.dzr.ron`. A scan also takes an archive of
/// any other name for a copy if it lies beside a room's, but a mod may add such archives.
pub(super) fn is_spare(file: &GameFile) -> bool {
    let path = file.name.to_lowercase();
    let is_plain = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    let is_addition = || {
        let (stem, extensions) = path.split_once('.').unwrap_or((&path, ""));
        stem.split('/').all(is_plain) && !extensions.contains('/') && !names::is_member(&path)
    };
    LITTER.iter().any(|end| path.ends_with(end)) || file.status == Status::Backup && !is_addition()
}

/// The text that a mod keeps for the member at `location`, which is `original` and is to be `bytes`.
pub(crate) fn to_text(
    project: &Project,
    location: &Location,
    bytes: &[u8],
    original: &[u8],
) -> Result<String, Error> {
    let layout = member::read(bytes, &location.read_options(project.options()));
    let text = text::write(&layout.map_err(|it| Error::new(location, it))?, &Default::default());
    let is_from_game = project.manifest().is_some() && !project.holds(location);
    Ok(if is_from_game { Origin::new(project.disc_id(), original).stamp(&text) } else { text })
}
