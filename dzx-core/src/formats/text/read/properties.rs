//! Reads the properties of an action. The schemas give each its type, so `60` can be a float.

use std::borrow::Cow;

use dzx_schemas::definition::PropertyDef;

use super::{Reader, fast_path};
use crate::{
    Value,
    diagnostic::suggest,
    model::{
        layout::{
            Table,
            properties::{self, Property},
        },
        schema::{Field, GameSchema, PropertySlot, PropertyType, Record},
    },
    syntax::cursor::{Cursor, Key, MAX_ERRORS, Syntax},
    util::bytes::until_nul,
};

/// The action whose properties are being read.
struct Action<'a> {
    schema: &'static GameSchema,
    owners: [&'a [u8]; 2],
    known: Vec<&'static PropertyDef>,
}

/// Reads `(Name: value, ..)` for an action of an actor.
pub(crate) fn read_properties(
    reader: &mut Reader,
    schema: &'static GameSchema,
    owners: [&[u8]; 2],
) -> Syntax<Table> {
    let [actor, action] = owners.map(String::from_utf8_lossy);
    if let Some(table) =
        as_dumped(reader, Record::of_known_properties(schema, &actor, &action), owners)
    {
        reader.count_bytes(properties::of(&table).map(|it| it.cost()).sum())?;
        return Ok(table);
    }
    let known = schema.performer(&actor).map(|it| it.properties(&action).collect());
    let action = Action { schema, owners, known: known.unwrap_or_default() };
    let (close, mut all) = (reader.cursor.open_struct()?, Vec::new());
    while !reader.cursor.close(close) {
        let key = reader.cursor.key()?;
        if reader.problems.len() >= MAX_ERRORS {
            reader.cursor.skip_value()?;
        } else {
            all.extend(action.property(reader, key)?);
        }
        reader.cursor.separator(close)?;
    }
    Ok(properties::table(schema, owners, &all))
}

/// Takes the [fast path](fast_path), if it leads through all of them.
fn as_dumped(reader: &mut Reader, known: &Record, owners: [&[u8]; 2]) -> Option<Table> {
    let set = known.properties.as_ref().filter(|_| !reader.cursor.json)?;
    let start = reader.cursor.start();
    let (places, bytes, end) = fast_path::properties(reader.cursor.text, start, known)?;
    reader.cursor.at = end;
    let slots =
        places.iter().map(|&place| &set.slots[place]).map(|it| (&*it.name, it.stored, it.count));
    Some(Table::of(Record::of_properties(known.schema(), owners, slots), bytes))
}

impl Action<'_> {
    /// Gives nothing for a property with a mistake.
    fn property<'t>(&self, reader: &mut Reader<'t>, key: Key<'t>) -> Syntax<Option<Property<'t>>> {
        let start = reader.cursor.start();
        let tag = open_tag(&mut reader.cursor)?;
        let (is_list, value) = (reader.cursor.peek() == b'[', reader.cursor.value()?);
        if let Some((_, close)) = tag {
            reader.cursor.eat(b',');
            if !reader.cursor.close(close) {
                return Err(reader.cursor.expected(&format!("`{}`", char::from(close))));
            }
        }
        // With its type spelt out or with no values, a property is taken just as it is written.
        let is_literal = tag.is_some() || value == Value::Tuple(Vec::new());
        let mut known = self.known.iter().copied();
        let in_other_case =
            || known.clone().find(|it| !is_literal && it.name.eq_ignore_ascii_case(key.name));
        let def = known.clone().find(|it| it.name == key.name).or_else(in_other_case);
        let name = def.map_or(key.name, |def| &def.name);
        if properties::name_bytes(name).is_none() {
            let help = "use up to 31 letters, digits and `_`, a letter first".to_owned();
            reader.problem(
                key.span,
                format!("`{}` cannot name a property", name.escape_debug()),
                Some(help),
            );
            return Ok(None);
        }
        let stored = tag.map(|tag| tag.0).or(def.map(|def| def.stored));
        let stored = stored.unwrap_or_else(|| guess_type(&value, is_list && !reader.cursor.json));
        if def.is_none()
            && !is_literal
            && let Some(nearest) = suggest::nearest(name, known.by_ref().map(|it| &it.name))
        {
            let help = format!(
                "did you mean `{nearest}`? For one of your own, write its type: `{name}: {}(…)`",
                stored.name()
            );
            let actor = String::from_utf8_lossy(self.owners[0]);
            reader.problem(key.span, format!("{actor} has no property `{name}`"), Some(help));
            return Ok(None);
        }
        let stored = if value == Value::Tuple(Vec::new()) { PropertyType::Int } else { stored };
        let bytes = match self.encode(name, stored, &value) {
            Ok(bytes) => bytes,
            Err(error) => {
                reader.refused(start, *error);
                return Ok(None);
            }
        };
        let property = Property { name: Cow::from(name), stored, bytes: bytes.into() };
        reader.count_bytes(property.cost())?;
        Ok(Some(property))
    }

    /// The bytes of one value, or of a list of them. Each goes through a field, as all values do.
    fn encode(
        &self,
        name: &str,
        stored: PropertyType,
        value: &Value,
    ) -> Result<Vec<u8>, Box<crate::model::schema::ValueError>> {
        if stored == PropertyType::Text {
            let len = if let Value::Bytes(bytes) = value {
                bytes.len()
            } else {
                value.as_str().map_or(0, str::len)
            };
            let field =
                self.field(name, stored, (len + 1).next_multiple_of(PropertySlot::TEXT_STEP));
            let mut bytes = vec![0; field.bytes().len()];
            field.set(&mut bytes, value)?;
            bytes.truncate(until_nul(&bytes).len());
            return Ok(bytes);
        }
        let values = match value {
            Value::Tuple(values) if stored != PropertyType::Vector || !is_flat(values) => {
                &values[..]
            }
            one => std::slice::from_ref(one),
        };
        let (field, mut bytes) =
            (self.field(name, stored, 1), vec![0; values.len() * stored.size()]);
        for (slot, value) in bytes.chunks_mut(stored.size()).zip(values) {
            field.set(slot, value)?;
        }
        Ok(bytes)
    }

    fn field(&self, name: &str, stored: PropertyType, count: usize) -> &'static Field {
        &Record::of_properties(self.schema, self.owners, [(name, stored, count)]).fields()[0]
    }
}

/// Enters `Float(` or `{"Float":`, and gives the type and the bracket that closes it.
fn open_tag(cursor: &mut Cursor) -> Syntax<Option<(PropertyType, u8)>> {
    let named =
        |tag: &str| PropertyType::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(tag));
    let Some(stored) = cursor.tag().and_then(named) else { return Ok(None) };
    let close = cursor.open_struct()?;
    if cursor.json {
        cursor.key()?;
    }
    Ok(Some((stored, close)))
}

/// Whether these are the parts of one vector, and not a list of vectors.
fn is_flat(values: &[Value]) -> bool {
    values.first().is_some_and(|first| !matches!(first, Value::Tuple(_)))
}

/// The type of a property that no schema knows. `is_list` says that it is in square brackets.
fn guess_type(value: &Value, is_list: bool) -> PropertyType {
    match value {
        Value::Float(_) => PropertyType::Float,
        Value::Text(_) | Value::Bytes(_) => PropertyType::Text,
        Value::Tuple(values) if values.is_empty() => PropertyType::Int,
        Value::Tuple(values) if !is_flat(values) || !is_list && values.len() == 3 => {
            PropertyType::Vector
        }
        Value::Tuple(values) if values.iter().any(|it| matches!(it, Value::Float(_))) => {
            PropertyType::Float
        }
        _ => PropertyType::Int,
    }
}
