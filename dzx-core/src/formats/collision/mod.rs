//! Collision: the triangles that hold the player up, and the surfaces that say what each is like.
//!
//! A DZB, a KCL and a PLC are each a [`Layout`], which is edited like any other. [`Collision`] is the
//! geometric view of one, and a [`Mesh`] is the way to and from a modelling tool.
//!
//! ```no_run
//! use dzx_core::{Project, collision::Collision};
//!
//! let file = Project::open("room.dzb")?.single()?;
//! let collision = Collision::new(&file.layout, None)?;
//! let height = collision.floor_under([0.0, 500.0, 0.0]).map(|(height, _)| height);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod area;
mod dzb;
mod geometry;
mod groups;
mod kcl;
mod mesh;
mod padding;
mod plc;
mod scene;
mod surface;
mod table;
mod view;

pub(crate) use geometry::{
    Corners, GROUPS, SURFACES, TRIANGLES, VERTICES, are_rival_shapes, normal,
};
pub use groups::{group, group_words};
pub use mesh::{Build, Face, Mesh};
pub use surface::Surface;
pub use table::Terrain;
pub(crate) use table::check_table;
pub(crate) use table::surface_record;
pub(crate) use view::Use;
pub use view::{Collision, STEP_HEIGHT, Triangle};

use super::{ReadOptions, error::Error, layout::MappedBytes};
use crate::{
    Game, Kind, Layout,
    model::schema::{FORMAT, GameSchema},
};

/// Whether a DZB or KCL of this kind keeps its surfaces in a PLC.
pub(crate) fn needs_plc(schema: &'static GameSchema, kind: Option<Kind>) -> bool {
    geometry::record(schema.in_format(FORMAT), kind, SURFACES).is_none()
}

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Layout, Error> {
    let kind = options.kind.unwrap_or(Kind::Collision);
    let schemas = candidates(options, kind)?;
    match kind {
        Kind::Kcl => kcl::read(bytes, schemas[0]),
        Kind::Plc => plc::read(bytes, &schemas),
        _ => dzb::read(bytes, &schemas),
    }
}

pub(super) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    geometry::check_chunks(layout)?;
    match layout.kind() {
        Some(Kind::Kcl) => kcl::write(layout),
        Some(Kind::Plc) => plc::write(layout),
        _ => dzb::write(layout),
    }
}

/// Refuses a KCL that names a surface which its PLC lacks. Any other damage is for their readers to name.
pub(crate) fn check_pair(kcl: &[u8], plc: &[u8]) -> Result<(), Error> {
    plc::count(plc).map_or(Ok(()), |count| kcl::check_surfaces(kcl, count).map_err(Error::File))
}

/// The games that a file of this kind may be from. There is at least one.
fn candidates(options: &ReadOptions, kind: Kind) -> Result<Vec<&'static GameSchema>, Error> {
    let with_kind = |game| Some(options.schemas.game(game)).filter(|it| it.kind(kind).is_some());
    match (options.game, options.likely_game.and_then(with_kind)) {
        (Some(game), _) => with_kind(game)
            .map(|schema| vec![schema])
            .ok_or_else(|| Error::File(format!("{game} has no collision of this kind"))),
        (None, Some(likely)) => Ok(vec![likely]),
        (None, None) => Ok(Game::ALL.into_iter().filter_map(with_kind).collect()),
    }
}
