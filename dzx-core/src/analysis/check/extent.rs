//! How much of a game a project holds, which decides what can be said to be missing.

use std::collections::{HashMap, HashSet};

use crate::{diagnostic::Error, project::Project};

/// What a project holds, whether or not it was read.
#[derive(Clone, Default)]
pub(super) struct Extent {
    /// What is not here is not in the game.
    pub is_whole_game: bool,
    /// The rooms that have a file or an archive, by stage in lower case.
    pub rooms: HashMap<String, HashSet<u8>>,
    /// Those of them that were not read.
    pub passed_over: HashSet<(String, u8)>,
    /// The paths of the files that could not be read, in lower case.
    pub damaged: Vec<String>,
}

impl Extent {
    pub fn of(project: &Project, errors: &[Error]) -> Self {
        Self {
            is_whole_game: project.is_whole_game(),
            rooms: project.rooms(),
            passed_over: HashSet::new(),
            damaged: errors.iter().map(|error| error.file.to_lowercase()).collect(),
        }
    }
}
