//! Merges three versions of one entry, field by field and item by item.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use itertools::{Itertools, izip};

use super::order::{self, BASE, OURS, THEIRS, pick};
use crate::{
    analysis::matching::{
        labels,
        matcher::{self, Budget},
    },
    model::{
        layout::{Entry, EntryBuf, Table, keys, properties},
        schema::Field,
    },
};

/// The merged entry, or what stands in its way.
pub(super) fn merge([base, ours, theirs]: [Entry; 3]) -> Result<EntryBuf, String> {
    if ours.record.key().is_none() {
        return merge_labelled([base, ours, theirs]);
    }
    // Each version numbers its namesakes in its own way.
    let base = labels::relabelled(ours, base).unwrap_or_else(|| base.to_buf());
    let theirs = labels::relabelled(base.as_entry(), theirs).unwrap_or_else(|| theirs.to_buf());
    let merged = merge_labelled([base.as_entry(), ours, theirs.as_entry()])?;
    match keys::first_broken(merged.as_entry()) {
        Some(broken) => {
            Err(format!("together, the changes leave no one action {:?}", broken.at.name()))
        }
        None => Ok(merged),
    }
}

fn merge_labelled(versions: [Entry; 3]) -> Result<EntryBuf, String> {
    if let Some(entry) = pick(versions) {
        return Ok(entry.to_buf());
    }
    let mut merged = Table::of(versions[OURS].record, fields(versions)?);
    for (place, list) in versions[OURS].record.lists().iter().enumerate() {
        let tables = versions.map(|entry| &entry.lists[place]);
        let items = if list.is_properties() { merge_properties(tables) } else { items(tables) };
        let has_names = list.is_properties() || list.record().key().is_some();
        let within = |why| if has_names { why } else { format!("{why} in `{}`", list.name()) };
        merged.lists.push(items.map_err(within)?);
    }
    Ok(EntryBuf(merged))
}

/// The bits of an entry of `size` bytes that hold these fields.
fn mask<'f>(size: usize, fields: impl IntoIterator<Item = &'f Field>) -> Vec<u8> {
    let mut mask = vec![0; size];
    for field in fields {
        match field.mask() {
            Some(bits) => field.bits.put(&mut mask, bits),
            None => mask[field.bytes()].fill(0xFF),
        }
    }
    mask
}

fn fields(versions: [Entry; 3]) -> Result<Vec<u8>, String> {
    let [base, ours, theirs] = versions.map(Entry::bytes);
    let within = |mask: &[u8]| {
        versions.map(|entry| entry.bytes.iter().zip(mask).map(|(a, b)| a & b).collect_vec())
    };
    let params = versions.iter().flat_map(|entry| entry.params()).collect_vec();
    let named = mask(base.len(), params.iter().copied());
    let record = versions[OURS].record;

    // One class's bits mean something else to another.
    if !versions.iter().all(|entry| ptr::eq(entry.all_params(), versions[BASE].all_params())) {
        let own = record.actor_field().into_iter().chain(record.field("params"));
        if pick(within(&mask(base.len(), own.chain(params.iter().copied())))).is_none() {
            return Err("one side made it another actor, and the other changed it".into());
        }
    }
    let words = versions.iter().flat_map(|entry| entry.fields()).flat_map(Field::scalars);
    let rest = |word| izip!(mask(base.len(), [word]), &named).map(|(a, b)| a & !b).collect_vec();
    let masks = params.iter().map(|&param| (param, mask(base.len(), [param])));
    let masks = masks.chain(words.map(|word| (word, rest(word)))).collect_vec();
    if let Some((field, _)) = masks.iter().find(|it| pick(within(&it.1)).is_none()) {
        return Err(format!("both changed `{}`", field.name()));
    }

    let bytes = izip!(base, ours, theirs).map(|(base, a, b)| base ^ (base ^ a | base ^ b));
    let bytes = bytes.collect_vec();
    for (field, mask) in masks.iter().filter(|it| !it.0.applies(&bytes)) {
        let values = within(mask);
        if [OURS, THEIRS].iter().any(|&it| versions[it].means(field) && values[it] != values[BASE])
        {
            let name = field.name();
            return Err(format!("one side changed `{name}`, and the other took its meaning away"));
        }
    }
    Ok(bytes)
}

/// Merges the properties of an action, each by its name.
fn merge_properties(versions: [&Table; 3]) -> Result<Table, String> {
    if let Some(table) = pick(versions) {
        return Ok(table.clone());
    }
    let all = versions.map(|table| properties::of(table).collect_vec());
    let mut merged = Vec::new();
    for name in all[OURS].iter().chain(&all[THEIRS]).map(|it| &it.name).unique() {
        let named = all
            .each_ref()
            .map(|side| side.iter().filter(|it| it.name == *name).cloned().collect_vec());
        merged.extend(pick(named).ok_or_else(|| format!("both changed `{name}`"))?);
    }
    let ours = versions[OURS];
    Ok(properties::table(ours.record().schema(), properties::owners(ours), &merged))
}

fn items(versions: [&Table; 3]) -> Result<Table, String> {
    if let Some(table) = pick(versions) {
        return Ok(table.clone());
    }
    let entries = versions.map(|table| table.entries().collect_vec());
    let budget = &mut Budget::new(entries.iter().map(Vec::len).sum());
    // Each item's versions, and each side's items by their place among those.
    let mut all = entries[BASE].iter().map(|&item| [Some(item), None, None]).collect_vec();
    let mut orders = [(0..all.len()).collect_vec(), Vec::new(), Vec::new()];
    let mut added_by_us = HashMap::new();
    for side in [OURS, THEIRS] {
        let [_, origins] = matcher::align([&entries[BASE], &entries[side]], budget);
        for (&item, origin) in entries[side].iter().zip(origins) {
            let twin = || added_by_us.remove(&item).filter(|_| side == THEIRS);
            let id = origin.or_else(twin).unwrap_or(all.len());
            if id == all.len() {
                all.push([None; 3]);
                added_by_us.extend((side == OURS).then_some((item, id)));
            }
            all[id][side] = Some(item);
            orders[side].push(id);
        }
    }

    let added = |side: usize| {
        let own = all.iter().filter(|it| it.iter().flatten().count() == 1);
        own.filter_map(move |it| it[side]?.key())
    };
    let ours: HashSet<_> = added(OURS).collect();
    if let Some(key) = added(THEIRS).find(|key| ours.contains(key)) {
        return Err(format!("both added {key}"));
    }
    let merge_item = |&item: &[Option<Entry>; 3]| match (pick(item), item) {
        (Some(item), _) => Ok(item.map(Entry::to_buf)),
        (None, [Some(base), Some(ours), Some(theirs)]) => {
            merge_labelled([base, ours, theirs]).map(Some).map_err(|why| match ours.key() {
                Some(key) => format!("{why} of {key}"),
                None => why,
            })
        }
        _ => Err("one side changed an item that the other removed".to_owned()),
    };
    let merged: Vec<_> = all.iter().map(merge_item).try_collect()?;
    let order = order::merge(orders.each_ref().map(Vec::as_slice), |id| merged[id].is_some());
    let mut table = Table::new(versions[OURS].record());
    for id in order.or(Err("both reordered the items"))? {
        let item = merged[id].as_ref().map(|item| table.push(item.as_entry()).map(drop));
        item.transpose().map_err(|error| error.to_string())?;
    }
    Ok(table)
}
