//! Changes as JSON. `docs/diff.md` lists the fields.

use serde::{
    Serialize, Serializer,
    ser::{Error, SerializeMap},
};
use serde_json::json;

use super::{Detail, Difference, EntryChange, EntryVersion, FieldChange, HexChange, ListChange};
use crate::formats::layout::text;

impl Serialize for Difference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("change", &self.kind())?;
        match &self.0 {
            Detail::Entry(change) => write_entry(&mut map, change, true)?,
            Detail::Hex(change) => write_hex(&mut map, change)?,
            Detail::Assets => {
                ["chunk", "index"].iter().try_for_each(|key| map.serialize_entry(key, &()))?;
                map.serialize_entry("assets", &true)?;
            }
        }
        map.end()
    }
}

impl Serialize for FieldChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("field", &self.name)?;
        for (key, value) in [("old", &self.old), ("new", &self.new)] {
            value.iter().try_for_each(|value| map.serialize_entry(key, value))?;
        }
        if self.is_drift {
            map.serialize_entry("drift", &true)?;
        }
        map.end()
    }
}

struct Item<'a>(&'a ListChange, &'a EntryChange);

impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("change", &self.1.kind)?;
        map.serialize_entry("list", self.0.name)?;
        write_entry(&mut map, self.1, false)?;
        map.end()
    }
}

fn write_entry<M: SerializeMap>(
    map: &mut M,
    change: &EntryChange,
    with_chunk: bool,
) -> Result<(), M::Error> {
    let Some(placed) = change.new.as_ref().or(change.old.as_ref()) else { return Ok(()) };
    let old = change.old.as_ref().filter(|_| change.new.is_some());
    for (keys, placed) in [
        (["chunk", "layer", "index"], Some(placed)),
        (["old_chunk", "old_layer", "old_index"], old),
    ] {
        let Some(EntryVersion { magic, layer, pos, .. }) = placed else { continue };
        if with_chunk {
            map.serialize_entry(keys[0], magic)?;
            map.serialize_entry(keys[1], layer)?;
        }
        map.serialize_entry(keys[2], &pos.index)?;
    }
    let entry = placed.entry.as_entry();
    if let Some(field) = entry.record().actor_field() {
        map.serialize_entry("name", &entry.value(field))?;
    }
    if old.is_none() {
        let text = text::write_entry(
            entry,
            None,
            0,
            &text::Options { json: true, raw_params: false, full: false },
        );
        let entry: serde_json::Value = serde_json::from_str(&text).map_err(M::Error::custom)?;
        return map.serialize_entry("entry", &entry);
    }
    map.serialize_entry("fields", &change.fields)?;
    let items =
        change.lists.iter().flat_map(|list| list.items.iter().map(move |item| Item(list, item)));
    map.serialize_entry("items", &items.collect::<Vec<_>>())
}

fn write_hex<M: SerializeMap>(map: &mut M, change: &HexChange) -> Result<(), M::Error> {
    map.serialize_entry("chunk", &change.magic)?;
    map.serialize_entry("layer", &change.layer)?;
    map.serialize_entry("index", &())?;
    for (key, body) in [("old", &change.old), ("new", &change.new)] {
        let body = body
            .as_ref()
            .map(|(count, bytes)| json!({"count": count, "hex": hex::encode_upper(bytes)}));
        map.serialize_entry(key, &body)?;
    }
    Ok(())
}
