//! Runs the rules over the stages, and puts the findings in order.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    Context, Finding, Report, Rule, catalog::Check, context::Stage, file::File, finding::Spot,
    flags::Flags, ocarina,
};
use crate::{analysis::references::Resolver, diagnostic::Severity, formats::layout::text};

/// One rule at work on one stage. Each topic adds its checks as methods.
pub(super) struct Run<'r, 'a> {
    pub context: &'r Context<'a>,
    pub stage: &'r Stage<'a>,
    pub flags: &'r Flags<'a>,
    pub resolver: &'r Resolver<'a>,
    rule: &'r Arc<Rule>,
    report: &'r mut Report,
}

pub(super) fn run(context: &Context) -> Report {
    let flags = Flags::gather(context);
    let one = |stage: &Stage| {
        let (mut report, resolver) = (Report::default(), stage.resolver(context));
        for rule in context.rules.get(&stage.game).into_iter().flatten() {
            let mut run = Run {
                context,
                stage,
                flags: &flags,
                resolver: &resolver,
                rule,
                report: &mut report,
            };
            rule.checks.iter().for_each(|check| run.check(check));
        }
        report
    };
    let mut parts: Vec<_> = match context.stages() {
        [only] => vec![one(only)],
        stages => stages.par_iter().map(one).collect(),
    };

    let (mut report, passed_over) = ocarina::check(context);
    let files: Vec<_> = context.stages().iter().flat_map(|stage| &stage.files).copied().collect();
    report.unchecked.extend(files.iter().flat_map(|file| file.blind_spots()));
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
    add_lines(context, &files, &mut report.findings);
    report
}

impl Run<'_, '_> {
    pub fn report(&mut self, spot: Spot, message: impl Into<String>) -> &mut Finding {
        self.report.findings.push_mut(spot.finding(self.rule, message.into()))
    }

    /// Says that something about `file` could not be decided.
    pub fn skip(&mut self, file: &File, what: &str) {
        let unchecked = &mut self.report.unchecked;
        if unchecked.last().is_none_or(|last| last.location != file.location || last.what != what) {
            unchecked.push(file.unchecked(what));
        }
    }

    fn check(&mut self, check: &Check) {
        match check {
            Check::Capacity { of, most, whole_stage } => self.capacity(of, *most, *whole_stage),
            Check::FlagsMeet { role } => self.flags_meet(role),
            Check::StageFile => self.stage_file(),
            Check::Ocarina(_) => {}
            _ => self.stage.files.iter().for_each(|file| self.check_file(check, file)),
        }
    }
}

impl<'a> Run<'_, 'a> {
    fn check_file(&mut self, check: &Check, file: &'a File) {
        match check {
            Check::Capacity { .. }
            | Check::FlagsMeet { .. }
            | Check::StageFile
            | Check::Ocarina(_) => {}
            Check::Requires { kind, chunks, least, given } => {
                self.requires(file, *kind, chunks, *least, given.as_ref())
            }
            Check::Forbids { of, given } => self.forbids(file, of, given.as_ref()),
            Check::Single { chunk, given } => self.single(file, chunk, given.as_ref()),
            Check::Range { of, field, allowed } => self.range(file, of, field, allowed),
            Check::Avoids { role, values, of } => self.avoids(file, role, *values, of),
            Check::Named { of, field, names } => self.named(file, of, field, names),
            Check::Length { of, field, most } => self.length(file, of, field, *most),
            Check::Unique { of, fields } => self.unique(file, of, fields),
            Check::Ascending { of, field } => self.ascending(file, of, field),
            Check::Resolves { roles, of, lacking } => self.resolves(file, roles, of, *lacking),
            Check::Accompanied { of, by } => self.accompanied(file, of, by),
            Check::NeedsMember { of, name } => self.needs_member(file, of, name),
            Check::Header(fault) => self.headers(file, *fault),
            Check::KnownActors => self.known_actors(file),
            Check::UsualChunks => self.usual_chunks(file),
            Check::Listed { chunk } => self.listed(file, chunk),
            Check::Exits(fault) => self.exits(file, *fault),
            Check::HiddenSpawns => self.hidden_spawns(file),
            Check::OwnRoom { of } => self.own_room(file, of),
            Check::UsedExits => self.used_exits(file),
            Check::RoomsExist { of, optional_layout } => {
                self.rooms_exist(file, of, *optional_layout)
            }
            Check::PerRoom { chunk } => self.per_room(file, chunk),
            Check::OwnBlocks { lists } => self.own_blocks(file, lists),
            Check::FitsBlock { spare } => self.fits_block(file, *spare),
            Check::Growth { bytes } => self.growth(file, *bytes),
            Check::LoadedOnce { lists, chunks, field } => {
                self.loaded_once(file, lists, chunks, field)
            }
            Check::OwnFlags { role } => self.own_flags(file, role),
            Check::FlagsHaveRooms { roles } => self.flags_have_rooms(file, roles),
            Check::Points(fault) => self.points(file, *fault),
            Check::Follows { of, fault } => self.follows(file, of, fault),
            Check::Scripted { of, field } => self.scripted(file, of, field),
            Check::CollisionReads => self.collision_reads(file),
            Check::SurfacesResolve { roles, lacking } => {
                self.surfaces_resolve(file, roles, *lacking)
            }
            Check::SurfacesStayLoaded { lists } => self.surfaces_stay_loaded(file, lists),
            Check::Grounded { of, lists } => self.grounded(file, of, lists),
        }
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

fn add_lines(context: &Context, files: &[&File], findings: &mut [Finding]) {
    let texts: HashMap<_, _> =
        files.iter().filter_map(|file| Some((&file.location, file.text.as_deref()?))).collect();
    if texts.is_empty() {
        return;
    }
    findings.par_chunk_by_mut(|a, b| a.location == b.location).for_each(|findings| {
        let Some(text) = texts.get(&findings[0].location) else { return };
        let Ok(text::Parsed { layout, .. }) =
            text::read("", text, context.source.options().schemas)
        else {
            return;
        };
        let spans = text::Spans::new(text, &layout);
        let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        for finding in findings {
            let span = finding.chunk_place.map(|it| spans.find(it, finding.index, &[], None));
            let start = span.unwrap_or_else(|| spans.layout()).start;
            finding.line = Some(1 + breaks.partition_point(|&at| at < start));
        }
    });
}
