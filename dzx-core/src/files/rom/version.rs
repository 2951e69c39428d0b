//! The builds of the game, from `tables/versions.ron`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Game;

/// One build of the game.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Version {
    name: String,
    pub(super) built: String,
    pub(super) code_file: usize,
    pub(super) code_address: u32,
    pub(super) actors: Option<u32>,
    pub(super) objects: Option<u32>,
    pub(super) scenes: Option<u32>,
    /// Every Object Space is smaller by this.
    pub(crate) less_space: u32,
    /// Where the scene's file ends in memory.
    pub(crate) scene_end: Option<u32>,
    /// It halts when Object Space is exactly full.
    pub(crate) debug: bool,
}

static VERSIONS: LazyLock<Vec<Version>> =
    LazyLock::new(|| dzx_schemas::table(Game::OcarinaOfTime, "versions").unwrap_or_default());

impl Version {
    /// Every build.
    pub fn all() -> &'static [Self] {
        &VERSIONS
    }

    /// The build with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        VERSIONS.iter().find(|version| version.name.eq_ignore_ascii_case(name))
    }

    /// Its name in the decompilation, such as `ntsc-1.0`.
    pub fn name(&self) -> &str {
        &self.name
    }
}
