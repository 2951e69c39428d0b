//! Runs the rules over the stages, and puts the findings in order.

use std::{collections::HashSet, sync::Arc};

use rayon::prelude::*;

use super::{
    Report, actors,
    catalog::Check,
    context::{Context, StageFiles},
    events, exits,
    file::File,
    finding::Finding,
    flags::{self, Setters},
    headers, needs, ocarina, paths, reachability, references, rooms,
    run::Run,
    surfaces, values,
};
use crate::{
    analysis,
    diagnostic::Severity,
    formats::{MemberKind, text},
};

pub(super) fn run(context: &Context, options: &analysis::ocarina::Options) -> Report {
    let setters = Setters::gather(context);
    let check_stage = |stage: &StageFiles| {
        let mut output = Report::default();
        for rule in &stage.rules.rules {
            for check in &rule.checks {
                let files = stage.files.iter().filter(|file| check.applies_to(file.layout.kind()));
                let files = files.take(if check.covers_stage() { 1 } else { usize::MAX });
                let files = files.filter(|file| {
                    check.reads_collision() || file.location.member_kind() != MemberKind::Collision
                });
                for file in files.filter(|it| check.covers_stage() || context.reports_on(it)) {
                    dispatch_once(
                        &mut Run { context, stage, file, rule, check, output: &mut output },
                        &setters,
                    );
                }
            }
        }
        output
    };
    // One stage is not worth starting threads for.
    let is_wanted = |stage: &&StageFiles| stage.files.iter().any(|it| context.reports_on(it));
    let parts: Vec<_> = match &Vec::from_iter(context.stages.iter().filter(is_wanted))[..] {
        [only] => vec![check_stage(only)],
        stages => stages.par_iter().copied().map(check_stage).collect(),
    };

    let (mut report, unpicked) = ocarina::check(context, options);
    for part in parts {
        report.findings.extend(part.findings);
        for (what, locations) in part.unchecked {
            report.unchecked.entry(what).or_default().extend(locations);
        }
    }
    for file in context.files().filter(|it| context.reports_on(it)) {
        headers::blind_spots(file).for_each(|what| report.skip(&file.location, &what));
        report.layouts.push(file.location.clone());
    }
    report.layouts.sort();
    report.narrow(|location| !unpicked.contains(location));
    tidy(&mut report.findings);
    report
}

/// Gives findings their reachability and their places in text. It is costly, so it comes last.
pub(super) fn annotate(context: &Context, findings: &mut [Finding]) {
    let annotate = |findings: &mut [Finding]| {
        let Some((stage, file)) = context.file(&findings[0].location) else { return };
        reachability::mark(context, stage, file, findings);
        add_spans(file, findings);
    };
    let in_one_file = |a: &Finding, b: &Finding| a.location == b.location;
    // Only finding the spans in text is slow enough for threads.
    if findings.iter().any(|finding| finding.location.is_text()) {
        findings.par_chunk_by_mut(in_one_file).for_each(annotate);
    } else {
        findings.chunk_by_mut(in_one_file).for_each(annotate);
    }
}

fn dispatch_once(run: &mut Run, setters: &Setters) {
    let settled = run.context.settled.filter(|_| run.check.ignores_other_rooms());
    let Some(mut settled) = settled.and_then(|it| it.lock().ok()) else {
        return dispatch(run, setters);
    };
    let key = (Arc::as_ptr(&run.file.document).addr(), std::ptr::from_ref(run.check).addr());
    let found = settled.entry(key).or_insert_with(|| run.capture(|run| dispatch(run, setters)));
    run.output.findings.extend_from_slice(found);
}

fn dispatch(run: &mut Run, setters: &Setters) {
    use Check::*;
    match run.check {
        Requires { kind, chunks, least, given } => {
            values::requires(run, *kind, chunks, *least, given)
        }
        Forbids { of, given } => values::forbids(run, of, given),
        Capacity { of, most, whole_stage } => values::capacity(run, of, *most, *whole_stage),
        Single { chunk, given } => values::single(run, chunk, given),
        Range { of, field, allowed, given } => values::range(run, of, field, allowed, given),
        Avoids { role, values, of } => values::avoids(run, role, *values, of),
        Named { of, field, names } => values::named(run, of, field, names),
        Length { of, field, most } => values::length(run, of, field, *most),
        Unique { of, fields } => values::unique(run, of, fields),
        Ascending { of, field } => values::ascending(run, of, field),
        Resolves { roles, of, lacking } => references::resolves(run, roles, of, *lacking),
        Header(fault) => headers::headers(run, *fault),
        KnownActors => actors::known_actors(run),
        UsualChunks => actors::usual_chunks(run),
        Settings => actors::settings(run),
        Scripted { of, field } => events::scripted(run, of, field),
        NeedsEvent { of, name } => events::needs_event(run, of, name),
        Events(fault) => events::events(run, fault),
        Needs { what, of } => needs::needs(run, what, of),
        Accompanied { of, by } => needs::accompanied(run, of, by),
        NeedsMember { of, name } => needs::needs_member(run, of, name),
        Listed { chunk } => needs::listed(run, chunk),
        Exits(fault) => exits::exits(run, *fault),
        HiddenSpawns => exits::hidden_spawns(run),
        OffWarps { of } => exits::off_warps(run, of),
        UsedExits => exits::used_exits(run),
        LayersExist { of, field, or_named_by } => exits::layers_exist(run, of, field, or_named_by),
        StageFile => rooms::stage_file(run),
        OwnRoom { of } => rooms::own_room(run, of),
        RoomsExist { of, optional_layout } => rooms::rooms_exist(run, of, *optional_layout),
        PerRoom { chunk } => rooms::per_room(run, chunk),
        OwnBlocks { lists } => rooms::own_blocks(run, lists),
        FitsBlock { spare } => rooms::fits_block(run, *spare),
        Growth { bytes } => rooms::growth(run, *bytes),
        LoadedOnce { lists, chunks, field } => rooms::loaded_once(run, lists, chunks, field),
        OwnFlags { role, if_saved } => flags::own_flags(run, role, *if_saved, setters),
        NewSetters { role } => flags::new_setters(run, role, setters),
        FlagsHaveRooms { roles } => flags::flags_have_rooms(run, roles),
        FlagsMeet { role } => flags::flags_meet(run, role),
        Points(fault) => paths::points(run, *fault),
        Follows { of, fault } => paths::follows(run, of, fault),
        CollisionReads => surfaces::collision_reads(run),
        Triangles(fault) => surfaces::triangles(run, *fault),
        SurfacesResolve { roles, lacking } => surfaces::surfaces_resolve(run, roles, *lacking),
        SurfacesStayLoaded { lists } => surfaces::surfaces_stay_loaded(run, lists),
        Grounded { of, lists } => surfaces::grounded(run, of, lists),
        // These run over all the scenes at once.
        Ocarina(_) => {}
    }
}

/// Sorts, and drops a warning about the very chunk or field that has an error.
fn tidy(findings: &mut Vec<Finding>) {
    let key =
        |it: &Finding| (it.location.clone(), it.chunk_place, it.index, it.items.clone(), it.field);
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

/// Gives the findings of a file their lines and spans, if it is stored as text.
fn add_spans(file: &File, findings: &mut [Finding]) {
    let Some(text) = file.text() else { return };
    let spans = text::Spans::new(&text, &file.layout);
    let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    for finding in findings {
        let span = finding
            .chunk_place
            .map(|it| spans.find(it, finding.index, &finding.items, finding.field));
        let span = span.unwrap_or_else(|| spans.layout());
        finding.line = Some(1 + breaks.partition_point(|&at| at < span.start));
        finding.span = Some(span);
    }
}
