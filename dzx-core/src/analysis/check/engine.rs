//! Runs the rules over the stages, and puts the findings in order.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{
    Report, actors,
    catalog::Check,
    context::{Context, Stage},
    exits,
    file::File,
    finding::Finding,
    flags::{self, Setters},
    headers, needs, ocarina, paths,
    reach::StageGraph,
    references, rooms,
    run::Run,
    surfaces, values,
};
use crate::{diagnostic::Severity, formats::layout::text};

pub(super) fn run(context: &Context) -> Report {
    let reach = StageGraph::new(context);
    let setters = Setters::gather(context, &reach);
    let one = |stage: &Stage| {
        let (mut report, resolver) = (Report::default(), stage.resolver(context));
        let Report { findings, unchecked, .. } = &mut report;
        for rule in context.rules.get(&stage.game).into_iter().flatten() {
            let mut run = Run { context, stage, resolver: &resolver, rule, findings, unchecked };
            rule.checks.iter().for_each(|check| check_stage(&mut run, check, &setters));
        }
        report
    };
    let mut parts: Vec<_> = match context.stages() {
        [only] => vec![one(only)],
        stages => stages.par_iter().map(one).collect(),
    };

    let (mut report, passed_over) = ocarina::check(context);
    let files: Vec<_> = context.stages().iter().flat_map(|stage| &stage.files).copied().collect();
    report.unchecked.extend(files.iter().flat_map(|file| headers::blind_spots(file)));
    for part in &mut parts {
        report.findings.append(&mut part.findings);
        report.unchecked.append(&mut part.unchecked);
    }
    report.unchecked.sort();
    report.unchecked.dedup();
    report.layouts = files.iter().map(|file| file.location.clone()).collect();
    report.layouts.sort();
    report.narrow(|location| !passed_over.contains(location));
    tidy(&mut report.findings);
    reach.mark(&mut report.findings);
    add_spans(&files, &mut report.findings);
    report
}

fn check_stage<'a>(run: &mut Run<'_, 'a>, check: &Check, setters: &Setters<'a>) {
    match check {
        Check::Capacity { of, most, whole_stage } => values::capacity(run, of, *most, *whole_stage),
        Check::FlagsMeet { role } => flags::flags_meet(run, role),
        Check::StageFile => rooms::stage_file(run),
        Check::Ocarina(_) => {}
        _ => run.stage.files.iter().for_each(|file| check_file(run, file, check, setters)),
    }
}

fn check_file<'a>(run: &mut Run<'_, 'a>, file: &'a File, check: &Check, setters: &Setters<'a>) {
    use Check::*;
    match check {
        Capacity { .. } | FlagsMeet { .. } | StageFile | Ocarina(_) => {}
        Requires { kind, chunks, least, given } => {
            values::requires(run, file, *kind, chunks, *least, given.as_ref())
        }
        Forbids { of, given } => values::forbids(run, file, of, given.as_ref()),
        Single { chunk, given } => values::single(run, file, chunk, given.as_ref()),
        Range { of, field, allowed, given } => {
            values::range(run, file, of, field, allowed, given.as_ref())
        }
        Avoids { role, values, of } => values::avoids(run, file, role, *values, of),
        Named { of, field, names } => values::named(run, file, of, field, names),
        Length { of, field, most } => values::length(run, file, of, field, *most),
        Unique { of, fields } => values::unique(run, file, of, fields),
        Ascending { of, field } => values::ascending(run, file, of, field),
        Resolves { roles, of, lacking } => references::resolves(run, file, roles, of, *lacking),
        Header(fault) => headers::headers(run, file, *fault),
        KnownActors => actors::known_actors(run, file),
        UsualChunks => actors::usual_chunks(run, file),
        Settings => actors::settings(run, file),
        Scripted { of, field } => actors::scripted(run, file, of, field),
        Needs { what, of } => needs::needs(run, file, what, of),
        Accompanied { of, by } => needs::accompanied(run, file, of, by),
        NeedsMember { of, name } => {
            of.entries(file).into_iter().for_each(|it| needs::member(run, it.0, name));
        }
        Listed { chunk } => needs::listed(run, file, chunk),
        Exits(fault) => exits::exits(run, file, *fault),
        HiddenSpawns => exits::hidden_spawns(run, file),
        OffWarps { of } => exits::off_warps(run, file, of),
        UsedExits => exits::used_exits(run, file),
        LayersExist { of, field, or_named_by } => {
            exits::layers_exist(run, file, of, field, or_named_by)
        }
        OwnRoom { of } => rooms::own_room(run, file, of),
        RoomsExist { of, optional_layout } => rooms::rooms_exist(run, file, of, *optional_layout),
        PerRoom { chunk } => rooms::per_room(run, file, chunk),
        OwnBlocks { lists } => rooms::own_blocks(run, file, lists),
        FitsBlock { spare } => rooms::fits_block(run, file, *spare),
        Growth { bytes } => rooms::growth(run, file, *bytes),
        LoadedOnce { lists, chunks, field } => rooms::loaded_once(run, file, lists, chunks, field),
        OwnFlags { role, if_saved } => flags::own_flags(run, file, role, *if_saved, setters),
        NewSetters { role } => flags::new_setters(run, file, role, setters),
        FlagsHaveRooms { roles } => flags::flags_have_rooms(run, file, roles),
        Points(fault) => paths::points(run, file, *fault),
        Follows { of, fault } => paths::follows(run, file, of, fault),
        CollisionReads => surfaces::collision_reads(run, file),
        SurfacesResolve { roles, lacking } => {
            surfaces::surfaces_resolve(run, file, roles, *lacking)
        }
        SurfacesStayLoaded { lists } => surfaces::surfaces_stay_loaded(run, file, lists),
        Grounded { of, lists } => surfaces::grounded(run, file, of, lists),
    }
}

/// Sorts, and drops a warning about the very chunk or field that has an error.
fn tidy(findings: &mut Vec<Finding>) {
    let key = |it: &Finding| (it.location.clone(), it.chunk_place, it.index, it.field);
    let errors =
        findings.iter().filter(|it| it.severity == Severity::Error && it.chunk_place.is_some());
    let errors: HashSet<_> =
        errors.filter(|it| it.index.is_some() == it.field.is_some()).map(key).collect();
    findings.retain(|it| it.severity == Severity::Error || !errors.contains(&key(it)));
    findings.sort_by(|a, b| {
        (&a.location, a.chunk_place, a.index).cmp(&(&b.location, b.chunk_place, b.index))
    });
    findings.dedup_by(|a, b| key(a) == key(b) && (a.code(), &a.message) == (b.code(), &b.message));
}

/// Gives each finding in a text its line and span.
fn add_spans(files: &[&File], findings: &mut [Finding]) {
    let texts: HashMap<_, _> = files
        .iter()
        .filter_map(|file| Some((&file.location, (file.text()?, &file.layout))))
        .collect();
    if texts.is_empty() {
        return;
    }
    findings.par_chunk_by_mut(|a, b| a.location == b.location).for_each(|findings| {
        let Some((text, layout)) = texts.get(&findings[0].location) else { return };
        let spans = text::Spans::new(text, layout);
        let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        for finding in findings {
            let span =
                finding.chunk_place.map(|it| spans.find(it, finding.index, &[], finding.field));
            let span = span.unwrap_or_else(|| spans.layout());
            finding.line = Some(1 + breaks.partition_point(|&at| at < span.start));
            finding.span = Some(span);
        }
    });
}
