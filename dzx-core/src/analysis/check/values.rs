//! The checks that suit any chunk: presence, capacity, ranges and uniqueness.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::{
    catalog::Bounds,
    file::{File, Spot},
    run::Run,
    select::Select,
};
use crate::{
    Kind,
    analysis::flags,
    diagnostic::{
        suggest,
        words::{counted, join},
    },
    model::{
        layout::Entry,
        schema::{Field, Magic},
    },
    util::bytes::until_nul,
};

/// The first entry that is `given`; with no condition, the file itself.
fn cause<'a>(file: &'a File, given: &Option<Select>) -> Option<Spot<'a>> {
    given.as_ref().map_or(Some(file.whole()), |given| Some(given.entries(file).first()?.0))
}

pub fn text_of<'a>(entry: Entry<'a>, field: &Field) -> &'a [u8] {
    until_nul(&entry.bytes()[field.bytes()])
}

/// `1 or 3 to 5`
pub fn describe(all: &[Bounds], spell: impl Fn(i64) -> String) -> String {
    let one = |&(low, high): &Bounds| {
        if low == high { spell(low) } else { format!("{} to {}", spell(low), spell(high)) }
    };
    join(all.iter().map(one), " or ")
}

pub fn requires(
    run: &mut Run,
    kind: Kind,
    chunks: &[String],
    least: usize,
    given: &Option<Select>,
) {
    let found = run.file.chunk(chunks);
    if !run.file.is(kind) || found.is_some_and(|found| found.count() >= least) {
        return;
    }
    let Some(cause) = cause(run.file, given) else { return };
    if let Some(found) = found {
        let (name, held) = (found.chunk_name(), counted(found.count(), "entry"));
        run.report(found, format!("{name} has {held}, and needs {least}"));
    } else {
        let because = cause.chunk().map(|chunk| format!(", which its {} calls for", chunk.name()));
        let (names, because) = (chunks.join(" or "), because.unwrap_or_default());
        let message = format!("the file has no {}{because}", names.trim_end());
        run.report(run.file.whole(), message).chunk = chunks.first().and_then(Magic::new);
    }
}

pub fn forbids(run: &mut Run, of: &Select, given: &Option<Select>) {
    let file = run.file;
    let Some(cause) = of.has_file(file).then(|| cause(file, given)).flatten() else { return };
    let place = match (cause.chunk(), of.kind) {
        (Some(other), _) => format!(" beside {}", other.name()),
        (_, Some(kind)) => format!(" in a {} file", kind.to_string().to_lowercase()),
        _ => String::new(),
    };
    if of.tests_entries() {
        for (spot, entry) in of.entries(file) {
            let value = |field| Some(format!("{field} {}", entry.get(field).ok()?));
            let values = join(of.when.iter().filter_map(|test| value(&test.field)), " and ");
            let with = if values.is_empty() { "" } else { " with " };
            let what = entry.actor().map_or("an entry", |actor| &actor.name);
            run.report(spot, format!("there is {what}{with}{values}{place}"));
        }
        return;
    }
    let known = file.layout.chunks().iter().enumerate().filter(|it| it.1.schema().is_some());
    for (index, chunk) in known.filter(|(_, chunk)| of.has_chunk(chunk)) {
        let layer = match (of.layered, chunk.layer()) {
            (Some(false), _) => " outside a layer".to_owned(),
            (_, Some(layer)) if of.layered.is_some() || !of.layers.is_empty() => {
                format!(" on layer {layer}")
            }
            _ => String::new(),
        };
        run.report(file.at_chunk(index), format!("there is {}{layer}{place}", chunk.magic()));
    }
}

pub fn single(run: &mut Run, magic: &str, given: &Option<Select>) {
    let Some(chunk) = run.file.chunk(&[magic]) else { return };
    if chunk.count() != 1 && cause(run.file, given).is_some() {
        let held = counted(chunk.count(), "entry");
        run.report(chunk, format!("{magic} has {held}, and must have 1"));
    }
}

pub fn capacity(run: &mut Run, of: &Select, most: usize, whole_stage: bool) {
    let mut groups: BTreeMap<_, Vec<Spot>> = BTreeMap::new();
    // A stage's map files may be there twice, in two archives.
    let mut copies = BTreeMap::new();
    let files = run.stage.files.iter().enumerate();
    for (index, file) in files.filter(|it| whole_stage || run.context.reports_on(it.1)) {
        let copy = copies.entry((file.layout.kind(), file.location.room())).or_insert(0);
        *copy += 1;
        let layers_replace = file.layout.schema().about().layers_replace;
        for (spot, _) in of.entries(file) {
            let header = spot.layer().filter(|_| layers_replace);
            groups.entry((if whole_stage { *copy } else { index }, header)).or_default().push(spot);
        }
    }
    for mut spots in groups.into_values().filter(|spots| spots.len() > most) {
        let counts = spots.iter().filter_map(|spot| spot.layer()).counts();
        let fullest = counts.keys().copied().max_by_key(|&layer| (counts[&layer], layer));
        spots.retain(|spot| spot.layer().is_none() || spot.layer() == fullest);
        if let Some(&first_extra) = spots.get(most) {
            let (holder, count) = (if whole_stage { "stage" } else { "file" }, spots.len());
            let message =
                format!("the {holder} has {count} of these, and there is room for {most}");
            run.report(Spot { index: None, ..first_extra }, message);
        }
    }
}

pub fn range(run: &mut Run, of: &Select, name: &str, allowed: &[Bounds], given: &Option<Select>) {
    if cause(run.file, given).is_none() {
        return;
    }
    let is_outside =
        |number: f64| !allowed.iter().any(|it| (it.0 as f64..=it.1 as f64).contains(&number));
    for (spot, entry) in of.entries(run.file) {
        let Some(field) = entry.find(name) else {
            let list = entry.lists().find(|list| list.0.name() == name).map(|list| list.1.len());
            if let Some(length) = list.filter(|&length| is_outside(length as f64)) {
                let allowed = describe(allowed, |it| it.to_string());
                run.report(spot, format!("it has {length} {name}, and must have {allowed}"));
            }
            continue;
        };
        let number = |part: &'static Field| match part.is_whole_number() {
            true => entry.number_unless_none(part).map(|number| number as f64),
            false => entry.value(part).as_f64(),
        };
        let wrong = field.scalars().iter().filter(|part| number(part).is_some_and(is_outside));
        for part in wrong.filter(|_| entry.means(field)) {
            // A lone value reads best by its name, and a range by its numbers.
            let allowed = match *allowed {
                [(low, high)] if low == high && part.values().is_some() => {
                    part.spell(&part.value_of(low))
                }
                _ => describe(allowed, |it| part.spell(&it.into())),
            };
            let is_name = entry.record().actor_field().is_some_and(|it| std::ptr::eq(it, part));
            let actor = if is_name { String::new() } else { spot.actor() };
            let (name, value) = (part.name(), part.spell(&entry.value(part)));
            let message = format!("{actor}{name} is {value}, and must be {allowed}");
            run.report(spot.field(part), message);
        }
    }
}

pub fn avoids(run: &mut Run, role: &str, (low, high): Bounds, of: &Select) {
    for (spot, referral) in run.file.referrals(role) {
        let Some(flags) = spot.entry().map(|entry| flags::run(entry, referral)) else { continue };
        let (first, last, value) = (flags.start, flags.end - 1, referral.number);
        if first.max(low) <= last.min(high) && of.has(spot) {
            let spell = |bounds| describe(&[bounds], |it| referral.field.spell(&it.into()));
            let mut message = spot.field_is(value);
            if (first, last) != (value, value) {
                message += &format!(", so it uses {}", spell((first, last)));
            }
            message += &format!("; it must keep out of {}", spell((low, high)));
            run.report(spot, message).soften_if_inferred(referral);
        }
    }
}

pub fn named(run: &mut Run, of: &Select, name: &str, names: &[String]) {
    for (spot, entry, field) in of.fields(run.file, name) {
        let text = text_of(entry, field);
        if !names.iter().any(|name| name.as_bytes() == text) {
            let help = match names {
                [only] => Some(format!("it must be {only:?}")),
                _ => suggest::hint(&String::from_utf8_lossy(text), names),
            };
            run.report(spot, format!("{name} is {}{}", entry.value(field), suggest::tail(&help)));
        }
    }
}

pub fn length(run: &mut Run, of: &Select, name: &str, most: usize) {
    for (spot, entry, field) in of.fields(run.file, name) {
        if text_of(entry, field).len() > most {
            let value = entry.value(field);
            run.report(spot, format!("{name} {value} has more than {most} characters"));
        }
    }
}

pub fn unique(run: &mut Run, of: &Select, names: &[String]) {
    let Some((name, others)) = names.split_first() else { return };
    // The first holder of each value, on each layer.
    let mut firsts: HashMap<_, Vec<Spot>> = HashMap::new();
    for (spot, entry, field) in of.fields(run.file, name) {
        let Some(value) = entry.number_unless_none(field) else { continue };
        let others: Vec<_> = others.iter().map(|name| entry.number_named(name)).collect();
        let firsts = firsts.entry((value, others)).or_default();
        if let Some(first) = firsts.iter().find(|first| first.loads_with(spot)) {
            let message = format!("{}, as in {}", spot.field_is(value), first.seen_from(run.file));
            run.report(spot, message).group = Some(value.to_string());
        }
        if firsts.iter().all(|first| first.layer() != spot.layer()) {
            firsts.push(spot);
        }
    }
}

pub fn ascending(run: &mut Run, of: &Select, name: &str) {
    let values = of.fields(run.file, name).map(|(spot, entry, field)| (spot, entry.value(field)));
    for ((_, earlier), (spot, later)) in values.tuple_windows() {
        if later.as_f64() < earlier.as_f64() {
            let message = format!("{name} is {later}, below the {earlier} of the entry before");
            run.report(spot, message);
        }
    }
}
