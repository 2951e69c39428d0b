//! Turns a DZB or KCL into glTF for Blender, and that back into collision.

use std::{path::Path, sync::Arc};

use crate::{
    Game, Kind, Layout,
    diagnostic::{Cause, Error, Remedy, words::some_of},
    edit::diff::{Diff, triangle_tally},
    files::{self, Contents, LayoutChange, Plan, paths},
    formats::{
        MemberKind, binary,
        collision::{self, Build, Collision},
        gltf, names,
    },
    model::layout::Tally,
    project::{Change, Document, OpenOptions, PathInfo, Project, Reading, Room, Selection},
};

/// What a glTF file does to the collision that it is packed into.
#[derive(Debug)]
pub struct PackedGltf {
    /// For the DZB or KCL, and for its PLC if it has one.
    pub changes: Vec<(Change, Tally)>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// Whether a path ends in `.glb` or `.gltf`.
pub fn is_gltf(path: &Path) -> bool {
    gltf::strip_extension(&path.to_string_lossy()).is_some()
}

/// Plans one collision of a project as a GLB file. If the project has several, the file's name picks
/// one, as `door.glb` does `door.dzb`; or else it is the room's.
///
/// # Errors
/// There is no such collision, there are several, it cannot be read, or the path does not end in `.glb`.
pub fn plan_gltf(project: &Project, path: &Path) -> Result<Plan, Error> {
    if !names::has_extension(&path.to_string_lossy(), "glb") {
        return Err(files::error_at(
            path,
            Cause::refused("dzx writes binary glTF; end the name in .glb"),
        ));
    }
    let pair = Pair::find(project, path)?;
    let (geometry, plc) = pair.layouts();
    let glb = Collision::new(geometry, plc).and_then(|it| gltf::export(&it));
    let glb = glb.map_err(|cause| Error::new(&pair.geometry.location, cause))?;
    let stored = |it: &Document| Ok(LayoutChange::unchanged(&it.to_binary()?));
    let layouts = pair.documents().map(stored).collect::<Result<_, Error>>()?;
    Ok(Plan { layouts, inputs: project.inputs(), ..Plan::binary(path, glb) })
}

/// Builds the collision of `target` that [`plan_gltf`] would pick from the glTF file at `path`. If its
/// triangles are the ones that are there, only surfaces change.
///
/// # Errors
/// As for [`plan_gltf`]; or the file is damaged, points outside its folder, has a name that describes
/// no surface, or has triangles that the game cannot take.
pub fn pack_gltf(path: &Path, target: &Project) -> Result<PackedGltf, Error> {
    let pair = Pair::find(target, path)?;
    let (layout, location) = (&pair.geometry.layout, &pair.geometry.location);
    let build = Build {
        schema: layout.schema(),
        kind: layout.kind().unwrap_or(Kind::Collision),
        room: location.room().filter(|_| names::is_room_collision(location.tree_path())),
        old: Some(pair.layouts()),
    };
    let imported = import(path, &build)?;
    let mut triangles =
        triangle_tally([pair.layouts(), (&imported.geometry, imported.plc.as_ref())]);
    let change = |(old, layout): (&Document, Layout)| {
        let new = Document { layout, ..old.clone() };
        // What the format cannot hold is the fault of the mesh, and a text would hide it.
        let bytes = new.to_binary().map_err(|error| files::error_at(path, *error.cause))?;
        // The geometry comes first.
        let triangles = triangles.take();
        if bytes == old.to_binary()? {
            return Ok((old.replace(old.original.clone()), Tally::default()));
        }
        let stored = binary::read(&bytes, &old.location.read_options(target.options()));
        let new = Document { layout: stored.unwrap_or(new.layout), ..new };
        let rows = || Diff::between(&old.layout, &new.layout).tally();
        Ok((new.change()?, triangles.unwrap_or_else(rows)))
    };
    let layouts = [imported.geometry].into_iter().chain(imported.plc);
    let changes = pair.documents().zip(layouts).map(change).collect::<Result<_, Error>>()?;
    Ok(PackedGltf { changes, notes: imported.notes })
}

/// Plans a glTF file as a loose DZB or KCL, by the name of `output`, with its PLC beside it if it needs
/// one. The game and the room are those given, or else those that its path tells; failing that, it is for
/// the first game that has such files.
///
/// # Errors
/// As for [`pack_gltf`]; or `output` is not named like collision.
pub fn plan_packed_gltf(
    path: &Path,
    output: &Path,
    options: OpenOptions,
    room: Option<u8>,
) -> Result<Plan, Error> {
    let refused = |cause| files::error_at(output, cause);
    let name = paths::slashed(output);
    let Some(kind @ (Kind::Collision | Kind::Kcl)) = names::member_kind(names::file_name(&name))
    else {
        return Err(refused(Cause::needs("glTF becomes a .dzb or a .kcl", Remedy::PackInto)));
    };
    let has_kind = |game: &Game| options.schemas.game(*game).kind(kind).is_some();
    let told = PathInfo::of(&[&name]);
    let game = options.game.or(told.game.filter(has_kind));
    let game = game.or_else(|| Game::ALL.into_iter().find(has_kind)).unwrap_or(Game::ALL[0]);
    let room = room.or(told.room);
    let imported =
        import(path, &Build { schema: options.schemas.game(game), kind, room, old: None })?;
    let mut outputs = Vec::new();
    let plc = imported.plc.map(|plc| (output.with_extension("plc"), plc));
    for (output, layout) in [(output.to_owned(), imported.geometry)].into_iter().chain(plc) {
        let bytes = binary::write(&layout).map_err(|error| Cause::Format(error.into(), None));
        outputs.push((output, Contents::Binary(bytes.map_err(|it| files::error_at(path, it))?)));
    }
    Ok(Plan { notes: imported.notes, ..Plan::of(output, outputs) })
}

fn import(path: &Path, build: &Build) -> Result<gltf::Imported, Error> {
    let beside = |name: &str| files::read_within(path.parent().unwrap_or(path), name);
    let imported = files::read_path(path).and_then(|file| gltf::import(&file, &beside, build));
    imported.map_err(|cause| files::error_at(path, cause))
}

/// A DZB or KCL, and the PLC with its surfaces.
struct Pair {
    geometry: Arc<Document>,
    plc: Option<Arc<Document>>,
}

impl Pair {
    fn find(project: &Project, gltf: &Path) -> Result<Self, Error> {
        let geometry = pick(project, gltf)?;
        let (layout, location) = (&geometry.layout, &geometry.location);
        if !collision::needs_plc(layout.schema(), layout.kind()) {
            return Ok(Self { geometry, plc: None });
        }
        let name = format!("{}.plc", names::stem(location.tree_path()));
        let room = location.room().map(Room::Number);
        let selection =
            Selection { stage: location.stage().map(Into::into), room, member: Some(name.clone()) };
        let mut found = project.whole().narrow(&selection).load_only(Reading::default());
        let is_own = |it: &&Arc<Document>| {
            names::are_companions(it.location.tree_path(), location.tree_path())
        };
        let Some(plc) = found.documents.iter().find(is_own).cloned() else {
            let why = format!(
                "its surfaces are in {name}; give the archive or the folder that holds both"
            );
            return Err(found
                .errors
                .pop()
                .unwrap_or_else(|| Error::new(location, Cause::refused(why))));
        };
        Ok(Self { geometry, plc: Some(plc) })
    }

    fn layouts(&self) -> (&Layout, Option<&Layout>) {
        (&self.geometry.layout, self.plc.as_ref().map(|plc| &plc.layout))
    }

    fn documents(&self) -> impl Iterator<Item = &Document> {
        [&self.geometry].into_iter().chain(&self.plc).map(|it| &**it)
    }
}

/// The DZB or KCL that a glTF file of this name stands for.
fn pick(project: &Project, gltf: &Path) -> Result<Arc<Document>, Error> {
    let mut loaded = project.of_kinds([MemberKind::Collision]).load_only(Reading::default());
    if let Some(error) = loaded.errors.pop() {
        return Err(error);
    }
    let mut all = loaded.documents;
    all.retain(|it| matches!(it.layout.kind(), Some(Kind::Collision | Kind::Kcl)));
    let path = paths::slashed(gltf);
    let name = gltf::strip_extension(names::file_name(&path)).unwrap_or_default();
    let tests: [&dyn Fn(&str) -> bool; 2] = [
        &|own| {
            [names::file_name(own), names::stem(own)].iter().any(|it| it.eq_ignore_ascii_case(name))
        },
        &names::is_room_collision,
    ];
    let passes = |test: &dyn Fn(&str) -> bool, it: &Document| test(it.location.tree_path());
    if let Some(test) = tests.into_iter().find(|&test| all.iter().any(|it| passes(test, it))) {
        all.retain(|it| passes(test, it));
    }
    let cause = match &all[..] {
        [only] => return Ok(only.clone()),
        [] => {
            Cause::refused("it holds no DZB or KCL that fits, and only those go to and from glTF")
        }
        _ => {
            let paths = some_of(all.iter().map(|it| it.location.tree_path()));
            Cause::needs(
                format!("it holds {} collision files ({paths})", all.len()),
                Remedy::Select,
            )
        }
    };
    Err(project.error(cause))
}
