//! The objects, actors and scene settings that lie on disk with some scenes: in a z64rom project,
//! or loose under the decompilation's names.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{Project, leading_id};
use crate::{
    files::{self, PathKind, Stamp, folder::children, rom::Profile},
    formats::text,
    model::schema::Enum,
};

type Id = u16;

/// Where z64rom keeps the files of the original game, beside those that replace them.
const ORIGINALS: &str = ".vanilla";
const PROJECT_FILES: [&str; 2] = ["z64project.toml", "z64project.cfg"];
const SETTINGS_FILES: [&str; 2] = ["config.toml", "config.cfg"];

#[derive(Default)]
pub(crate) struct HackFolder {
    /// The file and size of each object.
    pub objects: HashMap<Id, (PathBuf, u32)>,
    /// The folder of each actor, and of each scene.
    actors: HashMap<Id, PathBuf>,
    scenes: HashMap<Id, PathBuf>,
    /// It has z64rom's project file, and so is built with z64rom's engine.
    pub is_z64rom: bool,
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The numbered folders of one kind, the originals first.
fn numbered(folder: &Path) -> impl Iterator<Item = (Id, PathBuf)> + use<> {
    let all = [folder.join(ORIGINALS), folder.to_owned()].map(|it| children(&it));
    all.into_iter().flatten().filter_map(|path| Some((leading_id(name(&path))?, path)))
}

fn file_in(folder: &Path, extension: &str) -> Option<PathBuf> {
    children(folder).into_iter().find(|path| has_extension(path, extension))
}

/// A number from the settings in `folder`, under the first of `keys` that they have.
fn setting(folder: &Path, keys: &[&str]) -> Option<u32> {
    let bytes = SETTINGS_FILES.iter().find_map(|name| files::read_path(&folder.join(name)).ok())?;
    text::decode(&bytes).lines().find_map(|line| {
        let (_, value) = line.split_once('=').filter(|it| keys.contains(&it.0.trim()))?;
        text::read_value(value.split('#').next()?).ok()?.as_f64().map(|number| number as u32)
    })
}

impl HackFolder {
    /// Looks in and around a source that is on disk. `names` are those of the objects.
    pub fn of(source: &Project, names: Option<&Enum>) -> Self {
        let (mut project, top) = (Self::default(), &*source.top);
        let own = top.index.iter().filter_map(|file| top.disk_path(file));
        let files: Vec<_> = match top.kind {
            PathKind::File => own.flat_map(Path::parent).flat_map(children).collect(),
            _ => own.map(Path::to_owned).collect(),
        };
        let named = files.iter().filter_map(|path| {
            let stem = path.file_stem()?.to_str()?;
            let by_name = || names?.number_of(stem)?.try_into().ok();
            let id = match path.extension() {
                None => by_name(),
                Some(_) if !has_extension(path, "zobj") => None,
                Some(_) => by_name().or(leading_id(stem)).or(leading_id(name(path.parent()?))),
            };
            Some((id?, path.clone()))
        });
        let mut objects: Vec<_> = named.collect();
        let scene =
            files.iter().find(|path| has_extension(path, "zscene") || has_extension(path, "zroom"));
        let scene = scene.and_then(|path| std::path::absolute(path).ok());
        let scenes =
            scene.iter().flat_map(|it| it.ancestors().take(4)).find(|it| name(it) == "scene");
        if let Some(rom) = scenes.and_then(Path::parent) {
            let with_file = |(id, folder): (Id, PathBuf)| Some((id, file_in(&folder, "zobj")?));
            objects.extend(numbered(&rom.join("object")).filter_map(with_file));
            project.actors = numbered(&rom.join("actor")).collect();
            project.scenes = numbered(&rom.join("scene")).collect();
            project.is_z64rom = PROJECT_FILES.iter().any(|name| rom.with_file_name(name).is_file());
        }
        for (id, path) in objects {
            if let Some(size) = Stamp::of(&path).map(Stamp::size) {
                project.objects.insert(id, (path, size.try_into().unwrap_or(u32::MAX)));
            }
        }
        project
    }

    pub fn profile(&self, id: Id) -> Option<Profile> {
        let folder = self.actors.get(&id)?;
        let at = setting(folder, &["init_vars"])?.checked_sub(setting(folder, &["vram_addr"])?)?;
        let overlay = files::read_path(&file_in(folder, "zovl")?).ok()?;
        Some(Profile::read(overlay.get(at as usize..)?)?.1)
    }

    /// Whether z64rom builds this scene, and so fills in its room list.
    pub fn has_scene(&self, id: u8) -> bool {
        self.scenes.contains_key(&id.into())
    }

    pub fn draw_config(&self, scene: u8) -> Option<u8> {
        setting(self.scenes.get(&scene.into())?, &["draw_func_index", "scene_func_id"])?
            .try_into()
            .ok()
    }
}
