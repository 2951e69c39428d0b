//! The checks that suit any chunk: presence, capacity, ranges and uniqueness.

use std::collections::{BTreeMap, HashMap};

use super::{catalog::Span, file::File, file::Spot, run::Run, select::Select};
use crate::{
    Kind,
    analysis::flags,
    diagnostic::{suggest, words::counted},
    model::{
        layout::{Entry, Referral},
        schema::{Field, Magic},
    },
    util::bytes::until_nul,
};

/// The first entry that is `given`; with no condition, the file itself.
fn cause<'a>(file: &'a File, given: Option<&Select>) -> Option<Spot<'a>> {
    given.map_or(Some(file.whole()), |given| Some(given.entries(file).first()?.0))
}

/// The selected entries in which the field has its meaning.
pub fn fields<'a>(
    file: &'a File,
    of: &Select,
    name: &str,
) -> impl Iterator<Item = (Spot<'a>, Entry<'a>, &'static Field)> {
    of.entries(file).into_iter().filter_map(move |(spot, entry)| {
        let field = entry.find(name).filter(|field| entry.means(field))?;
        Some((spot.field(field), entry, field))
    })
}

pub fn text_of<'a>(entry: Entry<'a>, field: &Field) -> &'a [u8] {
    until_nul(&entry.bytes()[field.bytes()])
}

/// `Bk path_index is 3`
pub fn states(spot: Spot, field: &Field, number: i64) -> String {
    format!("{}{} is {}", spot.actor(), field.name(), field.spell(&number.into()))
}

pub fn entries(count: usize) -> String {
    counted(count, "entry")
}

fn spans(allowed: &[Span], spell: impl Fn(i64) -> String) -> String {
    let one = |&(low, high): &Span| {
        if low == high { spell(low) } else { format!("{} to {}", spell(low), spell(high)) }
    };
    allowed.iter().map(one).collect::<Vec<_>>().join(" or ")
}

pub fn requires(
    run: &mut Run,
    file: &File,
    kind: Kind,
    chunks: &[String],
    least: usize,
    given: Option<&Select>,
) {
    let found =
        file.chunk(chunks).map(|(place, chunk)| (place, chunk.name(), file.headers[place].count));
    if !file.is(kind) || found.as_ref().is_some_and(|found| found.2 >= least) {
        return;
    }
    let Some(cause) = cause(file, given) else { return };
    let because = cause
        .chunk()
        .map(|chunk| format!(", which its {} calls for", chunk.name()))
        .unwrap_or_default();
    match found {
        Some((place, name, count)) => {
            run.report(
                file.in_chunk(place),
                format!("{name} has {}, and needs {least}", entries(count)),
            );
        }
        None => {
            let message = format!("the file has no {}{because}", chunks.join(" or ").trim_end());
            run.report(file.whole(), message).chunk = chunks.first().and_then(Magic::new);
        }
    }
}

pub fn forbids(run: &mut Run, file: &File, of: &Select, given: Option<&Select>) {
    let Some(cause) = of.has_file(file).then(|| cause(file, given)).flatten() else { return };
    let place = match (cause.chunk(), of.kind) {
        (Some(other), _) => format!(" beside {}", other.name()),
        (_, Some(kind)) => format!(" in a {} file", kind.to_string().to_lowercase()),
        _ => String::new(),
    };
    if of.tests_entries() {
        for (spot, entry) in of.entries(file) {
            let value = |field| Some(format!("{field} {}", entry.get(field).ok()?));
            let values: Vec<_> = of.when.iter().filter_map(|test| value(&test.field)).collect();
            let with = if values.is_empty() {
                String::new()
            } else {
                format!(" with {}", values.join(" and "))
            };
            let what = entry.actor().map_or("an entry", |actor| &actor.name);
            run.report(spot, format!("there is {what}{with}{place}"));
        }
        return;
    }
    for (at, chunk) in file
        .layout
        .chunks()
        .iter()
        .enumerate()
        .filter(|(_, chunk)| chunk.schema().is_some() && of.has_chunk(chunk))
    {
        let place = match (of.layered, chunk.layer()) {
            (Some(false), _) => format!(" outside a layer{place}"),
            (_, Some(layer)) if of.layered.is_some() || !of.layers.is_empty() => {
                format!(" on layer {layer}{place}")
            }
            _ => place.clone(),
        };
        run.report(file.in_chunk(at), format!("there is {}{place}", chunk.magic()));
    }
}

pub fn single(run: &mut Run, file: &File, magic: &str, given: Option<&Select>) {
    let found = file.chunk(&[magic]).map(|(place, _)| (place, file.headers[place].count));
    if let Some((place, count)) = found.filter(|found| found.1 != 1 && cause(file, given).is_some())
    {
        run.report(
            file.in_chunk(place),
            format!("{magic} has {}, and must have 1", entries(count)),
        );
    }
}

pub fn capacity(run: &mut Run, of: &Select, most: usize, whole_stage: bool) {
    // A stage's map files may be there twice, in two archives.
    let mut groups: BTreeMap<_, Vec<Spot>> = BTreeMap::new();
    let mut copies = BTreeMap::new();
    for (place, file) in run.stage.files.iter().enumerate() {
        let copy = copies.entry((file.layout.kind(), file.location.room())).or_insert(0);
        *copy += 1;
        let layers_replace = file.layout.schema().about().layers_replace;
        for (spot, _) in of.entries(file) {
            let header = spot.layer().filter(|_| layers_replace);
            groups.entry((if whole_stage { *copy } else { place }, header)).or_default().push(spot);
        }
    }
    for spots in groups.into_values().filter(|spots| spots.len() > most) {
        let mut counts: BTreeMap<_, usize> = BTreeMap::from([(None, 0)]);
        spots.iter().for_each(|spot| *counts.entry(spot.layer()).or_default() += 1);
        let fullest = counts.iter().skip(1).max_by_key(|count| count.1).and_then(|count| *count.0);
        let loaded: Vec<_> =
            spots.iter().filter(|spot| spot.layer().is_none() || spot.layer() == fullest).collect();
        if let Some(&&first_extra) = loaded.get(most) {
            let holder = if whole_stage { "stage" } else { "file" };
            let message =
                format!("the {holder} has {} of these, and there is room for {most}", loaded.len());
            run.report(Spot { index: None, ..first_extra }, message);
        }
    }
}

pub fn range(
    run: &mut Run,
    file: &File,
    of: &Select,
    name: &str,
    allowed: &[Span],
    given: Option<&Select>,
) {
    if cause(file, given).is_none() {
        return;
    }
    let is_allowed = |number: f64| {
        allowed.iter().any(|&(low, high)| (low as f64..=high as f64).contains(&number))
    };
    for (spot, entry) in of.entries(file) {
        let Some(field) = entry.find(name) else {
            let list = entry.lists().find(|list| list.0.name() == name).map(|list| list.1.len());
            if let Some(length) = list.filter(|&length| !is_allowed(length as f64)) {
                run.report(
                    spot,
                    format!(
                        "it has {length} {name}, and must have {}",
                        spans(allowed, |it| it.to_string())
                    ),
                );
            }
            continue;
        };
        for part in field.scalars() {
            let whole = entry.number(part);
            let number = whole.map(|number| number as f64).or_else(|| entry.value(part).as_f64());
            if number.is_some_and(|it| !is_allowed(it))
                && (whole.is_none() || whole != part.none())
                && entry.means(field)
            {
                // A lone value reads best by its name, and a span by its numbers.
                let allowed = match *allowed {
                    [(low, high)] if low == high && part.values().is_some() => {
                        part.spell(&part.value_of(low))
                    }
                    _ => spans(allowed, |it| part.spell(&it.into())),
                };
                let is_name = entry.record().actor_field().is_some_and(|it| std::ptr::eq(it, part));
                let actor = if is_name { String::new() } else { spot.actor() };
                let (name, value) = (part.name(), part.spell(&entry.value(part)));
                run.report(
                    spot.field(part),
                    format!("{actor}{name} is {value}, and must be {allowed}"),
                );
            }
        }
    }
}

pub fn avoids(run: &mut Run, file: &File, role: &str, (low, high): Span, of: &Select) {
    for (spot, referral @ Referral { field, reference, number: value }) in file.referrals(role) {
        let flags = spot.entry().map_or(value..value + 1, |entry| flags::run(entry, referral));
        let (first, last) = (flags.start, flags.end - 1);
        if first.max(low) <= last.min(high) && of.has(spot) {
            let spell = |number: i64| field.spell(&number.into());
            let range = if (first, last) == (value, value) {
                String::new()
            } else {
                format!(", so it uses {}", spans(&[(first, last)], spell))
            };
            let message = format!(
                "{}{range}; it must keep out of {}",
                states(spot, field, value),
                spans(&[(low, high)], spell)
            );
            run.report(spot, message).doubt(reference.about.inferred);
        }
    }
}

pub fn named(run: &mut Run, file: &File, of: &Select, name: &str, names: &[String]) {
    for (spot, entry, field) in fields(file, of, name) {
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

pub fn length(run: &mut Run, file: &File, of: &Select, name: &str, most: usize) {
    for (spot, entry, field) in fields(file, of, name).filter(|it| text_of(it.1, it.2).len() > most)
    {
        run.report(spot, format!("{name} {} has more than {most} characters", entry.value(field)));
    }
}

pub fn unique(run: &mut Run, file: &File, of: &Select, names: &[String]) {
    let Some((name, others)) = names.split_first() else { return };
    // The first holder of each value, on each layer.
    let mut firsts: HashMap<_, Vec<Spot>> = HashMap::new();
    for (spot, entry, field) in fields(file, of, name) {
        let Some(value) = entry.number(field).filter(|&value| Some(value) != field.none()) else {
            continue;
        };
        let others: Vec<_> = others.iter().map(|name| entry.number_named(name)).collect();
        let firsts = firsts.entry((value, others)).or_default();
        if let Some(first) = firsts.iter().find(|first| first.loads_with(spot)) {
            run.report(
                spot,
                format!("{}, as in {}", states(spot, field, value), first.seen_from(file)),
            )
            .group = Some(value.to_string());
        }
        if firsts.iter().all(|first| first.layer() != spot.layer()) {
            firsts.push(spot);
        }
    }
}

pub fn ascending(run: &mut Run, file: &File, of: &Select, name: &str) {
    let values: Vec<_> =
        fields(file, of, name).map(|(spot, entry, field)| (spot, entry.value(field))).collect();
    for [(_, earlier), (spot, later)] in values.array_windows() {
        if later.as_f64() < earlier.as_f64() {
            run.report(
                *spot,
                format!("{name} is {later}, below the {earlier} of the entry before"),
            );
        }
    }
}
