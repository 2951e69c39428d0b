//! A project's `room.dzb.glb`, which stands for the collision that is built from it.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{PathInfo, Project, manifest::FILES, members};
use crate::{
    Game, Kind, Layout,
    diagnostic::Cause,
    files::{
        Files, Stored,
        paths::{join, parent},
    },
    formats::{
        ReadOptions, binary,
        collision::{self, Build},
        gltf,
        names::{self, strip_folder},
    },
};

/// The DZB or KCL, and the PLC if it needs one. They are built when one is first read.
pub(super) struct GltfSource {
    /// Their paths in the project.
    names: Vec<String>,
    glb: Stored,
    kind: Kind,
    game: Game,
    under: Project,
    built: OnceLock<Result<Vec<Vec<u8>>, String>>,
}

impl GltfSource {
    /// `None` unless the file's name is that of collision with `.glb` or `.gltf` after it.
    pub fn of(name: &str, glb: Stored, game: Game, under: &Project) -> Option<Arc<dyn Files>> {
        let member = gltf::strip_extension(name)?;
        let kind = names::member_kind(names::file_name(member))
            .filter(|kind| matches!(kind, Kind::Collision | Kind::Kcl))?;
        let mut paths = vec![member.to_owned()];
        if collision::needs_plc(under.options().schemas.game(game), Some(kind)) {
            let usual =
                names::of(game)?.collision.iter().find(|it| names::has_extension(it, "plc"))?;
            let folder = join(parent(parent(member)), parent(usual));
            paths.push(format!("{folder}/{}.plc", names::stem(member)));
        }
        let (under, built) = (under.clone(), OnceLock::new());
        Some(Arc::new(Self { names: paths, glb, kind, game, under, built }))
    }

    fn bytes(&self, file: usize) -> Result<&[u8], Cause> {
        let source = names::file_name(&self.glb.files.names()[self.glb.index]);
        let build =
            || self.build().map_err(|why| format!("it cannot be built from {source}: {why}"));
        Ok(&self.built.get_or_init(build).as_ref().map_err(Cause::refused)?[file])
    }

    fn build(&self) -> Result<Vec<Vec<u8>>, Cause> {
        let (path, schemas) = (&self.names[0], self.under.options().schemas);
        let (geometry, plc) = (self.in_game(0)?, self.in_game(1)?);
        let build = Build {
            schema: schemas.game(self.game),
            kind: self.kind,
            room: PathInfo::of(&[path]).room.filter(|_| names::is_room_collision(path)),
            old: geometry.as_ref().map(|geometry| (geometry, plc.as_ref())),
        };
        // Any other file under `files/` would become a member too.
        let beside = |_: &str| Err(Cause::refused("in a project, export it as one .glb file"));
        let imported = gltf::import(&self.glb.read()?, &beside, &build)?;
        let write =
            |layout| binary::write(&layout).map_err(|error| Cause::Format(error.into(), None));
        [imported.geometry].into_iter().chain(imported.plc).map(write).collect()
    }

    /// What the game has in the place of one of the files, unless that is damaged.
    fn in_game(&self, file: usize) -> Result<Option<Layout>, Cause> {
        let Some(path) = self.names.get(file).and_then(|it| strip_folder(it, FILES)) else {
            return Ok(None);
        };
        let bytes =
            members::read(&self.under, path).map_err(|it| Cause::refused(it.to_string()))?;
        let (schemas, kind) =
            (self.under.options().schemas, names::member_kind(names::file_name(path)));
        let options = ReadOptions { schemas, game: Some(self.game), likely_game: None, kind };
        Ok(bytes.and_then(|bytes| binary::read(&bytes, &options).ok()))
    }
}

impl Files for GltfSource {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn size(&self, file: usize) -> Result<u64, Cause> {
        Ok(self.bytes(file)?.len() as u64)
    }

    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        Ok(self.bytes(file)?[range.start as usize..range.end as usize].to_vec())
    }

    fn built_from(&self, _: usize) -> Option<&str> {
        Some(&self.glb.files.names()[self.glb.index])
    }
}
