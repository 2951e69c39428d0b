//! The collision that goes with a layout of a source.

use std::sync::OnceLock;

use crate::{
    Game, Kind, Layout,
    diagnostic::Diagnostics,
    formats::collision::{Collision, Error, Reader},
    project::source::{
        Companion, Found, {self},
    },
};

/// A [`Reader`] for each game, made when it is first needed.
#[derive(Default)]
pub(crate) struct Readers([OnceLock<Result<Reader, Error>>; Game::ALL.len()]);

impl Readers {
    /// The collision beside a room, if there is one that dzx can read.
    pub fn of_room(
        &self,
        found: &Found,
        layout: &Layout,
    ) -> Result<Option<Result<Collision, Error>>, source::Error> {
        if layout.kind().is_some_and(|kind| kind != Kind::Room) {
            return Ok(None);
        }
        let bytes = found.companion(layout.game(), Companion::Collision)?;
        Ok(bytes.and_then(|bytes| Some(self.reader(layout)?.read(&bytes))))
    }

    /// The collision within a scene, if `layout` is one that has any.
    pub fn of_scene(&self, layout: &Layout) -> Option<Result<Collision, Error>> {
        layout.kind().filter(|&kind| kind == Kind::Stage)?;
        self.reader(layout)?.read_scene(layout)
    }

    /// Refuses a modder's own table that was needed and has mistakes.
    pub fn finish(self) -> Result<(), Diagnostics> {
        self.0.into_iter().try_for_each(|reader| match reader.into_inner() {
            Some(Err(Error::Table(mistakes))) => Err(mistakes),
            _ => Ok(()),
        })
    }

    fn reader(&self, layout: &Layout) -> Option<&Reader> {
        self.0[layout.game() as usize].get_or_init(|| Reader::new(layout.schema())).as_ref().ok()
    }
}
