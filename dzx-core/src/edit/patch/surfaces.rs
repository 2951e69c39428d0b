//! The steps that pick collision by a point: `Set(floor: (x, y, z), new: (exit: 3))`.
//!
//! They work on the surfaces of the triangles there. One that other triangles share is copied first.

use std::collections::{BTreeMap, HashMap, HashSet, hash_map};

use itertools::Itertools;

use super::{
    Action, Key, Term,
    args::Args,
    draft::{ChunkAt, Drafts, Handle, Permission},
    editor::Editor,
    error::Outcome,
    no_match,
    select::point,
};
use crate::{
    Kind, Value,
    diagnostic::{Diagnostic, Remedy, words::counted},
    formats::{
        MemberKind,
        collision::{
            Collision, Corners, SURFACES, TRIANGLES, VERTICES,
            area::{REACH, Side, Spot},
        },
        names,
    },
    model::{layout::Entry, schema::Magic},
};

/// What the settings of a step ask for.
struct Request {
    key: Key,
    side: Side,
    point: [f32; 3],
    radius: Option<f32>,
    cuts: bool,
}

/// A DZB or KCL with its surfaces, which may be in another file.
struct Target {
    triangles: ChunkAt,
    surfaces: ChunkAt,
    collision: Collision,
}

/// Runs a step that has `floor` or `wall`, and gives the surfaces that its triangles then have.
pub(super) fn run(editor: &mut Editor, args: &Args) -> Outcome<Option<Vec<Handle>>> {
    let Some(request) = Request::of(args)? else { return Ok(None) };
    let targets = targets(editor, args)?;
    let (target, spot) = nearest(&editor.workspace.files, args, &request, &targets)?;
    let files = &editor.workspace.files;
    let is_live =
        |&index: &usize| files[target.triangles.0].edits[target.triangles.1].is_live(index);
    let cuts = request.radius.filter(|_| request.cuts).map(|radius| spot.cut(radius));
    let triangles = match (&cuts, request.radius) {
        (Some(cuts), _) => cuts.iter().map(|cut| cut.triangle).collect(),
        (None, Some(radius)) => spot.within(radius),
        (None, None) => spot.face(!is_zone(spot.triangle.surface(), args)),
    };
    let mut by_surface = BTreeMap::<_, Vec<_>>::new();
    for triangle in triangles.iter().filter(|it| is_live(&it.index())) {
        by_surface.entry(triangle.surface_index()).or_default().push(triangle.index());
    }
    if by_surface.is_empty() {
        return Err(args.error("no triangle is left there").into());
    }
    let handles = Vec::from_iter(by_surface.keys().map(|&it| files.handle(target.surfaces, it)));
    if let Some(old) = args.get(Key::Old) {
        for at in &handles {
            no_match::check_old(files, &editor.conflicts.fields, args, (at, old))?;
        }
    }
    if args.step.action == Action::Find {
        return Ok(Some(handles));
    }

    let mut shape = Vec::from_iter(triangles.iter().map(|it| it.corners()));
    if let Some(cuts) = cuts {
        shape = cuts.iter().flat_map(|cut| cut.inside.clone()).collect();
        let mut vertices = known_vertices(&target.collision);
        for cut in cuts.iter().filter(|cut| !cut.outside.is_empty()) {
            let Some(own) = by_surface.get_mut(&cut.triangle.surface_index()) else { continue };
            let pieces = [&cut.inside[..], &cut.outside].concat();
            let made = replace(
                editor,
                args,
                (target.triangles, cut.triangle.index()),
                &pieces,
                &mut vertices,
            )?;
            own.extend(&made[1..cut.inside.len()]);
        }
    }
    let mut surfaces = Vec::new();
    for (surface, triangles) in by_surface {
        surfaces.push(set_surface(editor, args, target, surface, &triangles)?);
    }
    surfaces.sort_by_key(|at| at.index);
    surfaces.dedup_by_key(|at| at.index);
    let files = &editor.workspace.files;
    let message = format!(
        "that {} is {} in {}",
        request.side.noun(),
        describe(&shape),
        files[target.triangles.0].name()
    );
    editor.log.chose(files, &surfaces[0], ("triangles", shape.len().into()), message);
    Ok(Some(surfaces))
}

impl Request {
    fn of(args: &Args) -> Result<Option<Self>, Diagnostic> {
        let given = |keys: &[Key]| keys.iter().find_map(|&key| Some((key, args.get(key)?)));
        let Some((key, term)) = given(&[Key::Floor, Key::Wall]) else {
            let stray = given(&[Key::Radius, Key::Cut]);
            let error = |(key, term): (Key, &Term)| {
                Err(term.error(format!("`{}` needs `floor` or `wall`", key.name())))
            };
            return stray.map_or(Ok(None), error);
        };
        let others = [
            Key::Wall,
            Key::Where,
            Key::Nearest,
            Key::Nth,
            Key::Count,
            Key::List,
            Key::Item,
            Key::Repeat,
        ];
        if let Some((other, term)) = given(&others[usize::from(key == Key::Wall)..]) {
            return Err(term.error(format!(
                "`{}` does not go with `{}`",
                other.name(),
                key.name()
            )));
        }
        let radius = args.get(Key::Radius).map(|term| {
            let radius =
                term.value().and_then(|it| it.as_f64()).filter(|it| *it >= 1.0 && it.is_finite());
            radius.map(|it| it as f32).ok_or_else(|| term.error("`radius` takes a number, from 1"))
        });
        let (radius, cuts) = (radius.transpose()?, args.switch(Key::Cut, false)?);
        if cuts && radius.is_none() {
            return Err(Diagnostic::error(args.span(Key::Cut).clone(), "`cut` needs a `radius`"));
        }
        let side = if key == Key::Floor { Side::Floor } else { Side::Wall };
        Ok(Some(Self { key, side, point: point(key, term)?.map(|it| it as f32), radius, cuts }))
    }
}

/// The collision that a step looks in. That of objects, which is not in the world's space, only if it
/// is named or alone.
fn targets(editor: &mut Editor, args: &Args) -> Outcome<Vec<Target>> {
    let workspace = &mut editor.workspace;
    let mut found = args
        .scope
        .of_kind(MemberKind::Collision, &workspace.files)
        .files(workspace, &args.id, false)?;
    found.retain(|&file| workspace.files[file].layout.kind() != Some(Kind::Plc));
    if found.len() > 1 {
        found.retain(|&file| names::is_room_collision(workspace.files[file].name()));
    }
    if !found.iter().map(|&file| &workspace.files[file].stage).all_equal() {
        let error = args.error("a point means another place in each stage");
        return Err(args.advise(error, "name one with `stage`", Remedy::Select).into());
    }

    let mut targets = Vec::new();
    for file in found {
        let mut holder = file;
        if workspace.files[file].layout.chunk("SURF").is_none() {
            workspace.read_collision(file);
            let (stage, files) = (workspace.known_stage(file), &workspace.files);
            let is_plc =
                |&&it: &&usize| files[it].stage_layout().is_plc_of(&files[file].stage_layout());
            let is_own = |&&it: &&usize| {
                matches!(files[it].permission, Permission::Select | Permission::Renumber)
            };
            let missing = || {
                let help = "edit the archive or the folder that holds both".to_owned();
                args.error(format!("the source lacks the PLC of {}", files[file].name())).help(help)
            };
            holder = *stage.iter().find(is_plc).filter(is_own).ok_or_else(missing)?;
        }
        let [own, plc] = [file, holder].map(|it| &workspace.files[it]);
        let collision = Collision::new(&own.layout, Some(&plc.layout))
            .map_err(|cause| args.error(format!("{}: {cause}", own.name())))?;
        let chunks =
            chunk(&workspace.files, file, TRIANGLES).zip(chunk(&workspace.files, holder, SURFACES));
        targets.extend(chunks.map(|(triangles, surfaces)| Target {
            triangles,
            surfaces,
            collision,
        }));
    }
    Ok(targets)
}

fn chunk(files: &Drafts, file: usize, magic: Magic) -> Option<ChunkAt> {
    Some((file, files[file].layout.chunks().iter().position(|chunk| chunk.magic() == magic)?))
}

fn nearest<'t>(
    files: &Drafts,
    args: &Args,
    request: &Request,
    targets: &'t [Target],
) -> Result<(&'t Target, Spot<'t>), Diagnostic> {
    let find = |it: &'t Target| Some((it, Spot::find(&it.collision, request.side, request.point)?));
    let mut found = Vec::from_iter(targets.iter().filter_map(find));
    found.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    let (noun, error) =
        (request.side.noun(), |why| Diagnostic::error(args.span(request.key).clone(), why));
    match found[..] {
        [] if request.side == Side::Floor => {
            Err(error(format!("there is no floor below this point, or within {REACH} units of it")))
        }
        [] => Err(error(format!("there is no {noun} within {REACH} units of this point"))),
        [first, second, ..] if second.1.distance - first.1.distance < 1.0 => {
            let [first, second] = [first, second].map(|it| files[it.0.triangles.0].name());
            let error = error(format!("both {first} and {second} have a {noun} there"));
            Err(args.advise(error, "name one with `room` or `member`", Remedy::Select))
        }
        [first, ..] => Ok(first),
    }
}

/// Whether the surface already has a value of its own in a field that the step names. Then the step is
/// about all of that zone, however it slopes.
fn is_zone(surface: Entry, args: &Args) -> bool {
    let named =
        [Key::New, Key::Old].into_iter().filter_map(|key| args.get(key)?.members()).flatten();
    named.filter_map(|it| surface.find(&it.name)).any(|field| !field.has_default(surface.bytes()))
}

fn known_vertices(collision: &Collision) -> HashMap<[u32; 3], usize> {
    collision
        .vertices()
        .iter()
        .enumerate()
        .map(|(index, it)| (it.map(f32::to_bits), index))
        .collect()
}

/// Puts pieces in the place of a triangle, and gives their indexes. The first keeps the triangle's.
fn replace(
    editor: &mut Editor,
    args: &Args,
    (triangles, index): (ChunkAt, usize),
    pieces: &[Corners],
    vertices: &mut HashMap<[u32; 3], usize>,
) -> Outcome<Vec<usize>> {
    let files = &editor.workspace.files;
    let (whole, span) = (files.handle(triangles, index), &args.id.span);
    let table =
        chunk(files, triangles.0, VERTICES).ok_or_else(|| args.error("it has no vertices"))?;
    let mut vertex = files.entry(&files.handle(table, 0), span)?.to_buf();
    let (mut triangle, mut made) = (files.entry(&whole, span)?.to_buf(), Vec::new());
    for corners in pieces {
        let mut indexes = [0; 3];
        for (corner, index) in corners.iter().zip(&mut indexes) {
            *index = match vertices.entry(corner.map(f32::to_bits)) {
                hash_map::Entry::Occupied(known) => *known.get(),
                hash_map::Entry::Vacant(new) => {
                    vertex.as_mut().set("pos", *corner).map_err(|error| args.error(error))?;
                    *new.insert(editor.insert(args, table, vertex.as_entry())?.index)
                }
            };
        }
        triangle.as_mut().set("vertices", indexes).map_err(|error| args.error(error))?;
        if made.is_empty() {
            editor.workspace.files.store(&whole, triangle.as_entry());
            made.push(index);
        } else {
            made.push(editor.insert(args, triangles, triangle.as_entry())?.index);
        }
    }
    Ok(made)
}

/// Gives the step's values to these triangles, which have one surface. Gives the surface that they get.
fn set_surface(
    editor: &mut Editor,
    args: &Args,
    target: &Target,
    surface: usize,
    triangles: &[usize],
) -> Outcome<Handle> {
    let (files, span) = (&editor.workspace.files, &args.id.span);
    let own = HashSet::<_>::from_iter(triangles);
    let is_shared = files.chunk(target.triangles).entries().enumerate().any(|(index, entry)| {
        entry.number_named("surface") == Some(surface as i64) && !own.contains(&index)
    });
    let mut at = files.handle(target.surfaces, surface);
    if is_shared {
        let copy = files.entry(&at, span)?.to_buf();
        at = editor.insert(args, target.surfaces, copy.as_entry())?;
    }
    editor.assign(args, &at, args.required(Key::New)?, None)?;

    // The last surface goes again if an earlier one is the same, which is also what undoes an edit.
    let files = &editor.workspace.files;
    let (new, edits) =
        (files.entry(&at, span)?, &files[target.surfaces.0].edits[target.surfaces.1]);
    let is_twin = |(index, entry): (usize, Entry)| entry == new && edits.is_live(index);
    let twin = files.chunk(target.surfaces).entries().enumerate().take(at.index).position(is_twin);
    let is_last = (at.index + 1..edits.serials.len()).all(|index| !edits.is_live(index));
    if let Some(index) = twin.filter(|_| is_last) {
        let twin = files.handle(target.surfaces, index);
        editor.discard(args, &std::mem::replace(&mut at, twin))?;
    }
    for &triangle in triangles.iter().filter(|_| at.index != surface) {
        let files = &mut editor.workspace.files;
        let set = files.edit(&files.handle(target.triangles, triangle), |mut entry| {
            entry.set("surface", Value::from(at.index)).map(drop)
        });
        set.transpose().map_err(|error| args.error(error))?;
    }
    Ok(at)
}

/// `2 triangles from (0, 0, 0) to (90, 0, 90)`.
fn describe(triangles: &[Corners]) -> String {
    let ends = [f32::min, f32::max].map(|pick| {
        let along = |axis: usize| triangles.as_flattened().iter().map(|it| it[axis]).reduce(pick);
        [0, 1, 2].map(|axis| along(axis).unwrap_or(0.0).round() + 0.0).iter().join(", ")
    });
    format!("{} from ({}) to ({})", counted(triangles.len(), "triangle"), ends[0], ends[1])
}
