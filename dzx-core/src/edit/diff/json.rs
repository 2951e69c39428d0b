//! Changes as JSON. `docs/reference/json.md` lists the fields.

use serde::{
    Serialize, Serializer,
    ser::{Error, SerializeMap},
};
use serde_json::json;

use super::{Detail, Difference, EntryChange, EntryVersion, HexChange};
use crate::formats::text;

impl Serialize for Difference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let hex = |(count, bytes): &(u32, Vec<u8>)| json!({"count": count, "hex": hex::encode_upper(bytes)});
        let change = self.kind();
        let object = match &self.0 {
            Detail::Entry(change) => return change.serialize(serializer),
            Detail::Hex(HexChange { chunk: (magic, _), layer, old, new }) => json!({
                "change": change, "chunk": magic, "layer": layer, "index": null,
                "old": old.as_ref().map(hex), "new": new.as_ref().map(hex),
            }),
            Detail::Assets => {
                json!({"change": change, "chunk": null, "index": null, "assets": true})
            }
        };
        object.serialize(serializer)
    }
}

impl Serialize for EntryChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("change", &self.kind)?;
        self.list.iter().try_for_each(|list| map.serialize_entry("list", list))?;
        let keys = [["chunk", "layer", "index"], ["old_chunk", "old_layer", "old_index"]];
        let newest_first = || self.new.iter().chain(&self.old);
        for (EntryVersion { chunk: (magic, _), layer, pos, .. }, keys) in newest_first().zip(keys) {
            if self.list.is_none() {
                map.serialize_entry(keys[0], magic)?;
                map.serialize_entry(keys[1], layer)?;
            }
            map.serialize_entry(keys[2], &pos.index)?;
        }
        let Some(entry) = newest_first().next().map(|it| it.entry.as_entry()) else {
            return map.end();
        };
        if let Some(field) = entry.record().actor_field() {
            map.serialize_entry("name", &entry.value(field))?;
        }
        entry.key().iter().try_for_each(|key| map.serialize_entry("name", key))?;
        if self.entries().is_some() {
            map.serialize_entry("fields", &self.fields)?;
            map.serialize_entry("items", &self.items)?;
        } else {
            let options = text::Options { json: true, ..Default::default() };
            let text = text::write_entry(entry, None, 0, &options);
            let entry: serde_json::Value = serde_json::from_str(&text).map_err(S::Error::custom)?;
            map.serialize_entry("entry", &entry)?;
        }
        map.end()
    }
}
