//! Gives an action's properties their values: changes, adds and removes them.

use super::Term;
use crate::{
    Value,
    diagnostic::{Diagnostic, suggest},
    formats::text,
    model::{
        layout::{
            Entry, EntryMut, Table,
            properties::{self, Property},
        },
        schema::{Field, PropertyType, Record},
    },
    syntax::tree::{Form, NamedTerm},
};

/// A value for a property.
pub(super) struct Given {
    member: NamedTerm,
    /// It stood in `properties`, so it is meant as a property even if no schema knows it.
    is_explicit: bool,
}

/// Takes what is meant for properties out of the values for an entry of `record`.
pub(super) fn split(
    record: &Record,
    members: &[NamedTerm],
) -> Result<(Vec<NamedTerm>, Vec<Given>), Diagnostic> {
    let (mut own, mut given) = (Vec::new(), Vec::new());
    for member in members {
        let (outer, inner) = member.name.split_once('.').unzip();
        let outer = outer.unwrap_or(&member.name);
        let list = record.lists().iter().find(|list| list.name().eq_ignore_ascii_case(outer));
        match (list.map(|list| list.is_properties()), inner) {
            (Some(true), Some(name)) => {
                given.push(Given {
                    member: NamedTerm { name: name.into(), ..member.clone() },
                    is_explicit: true,
                });
            }
            (Some(true), None) => {
                let wrong =
                    || member.term.error("`properties` takes names and values: `(Timer: 30, …)`");
                let members = member.term.members().ok_or_else(wrong)?.iter().cloned();
                given.extend(members.map(|member| Given { member, is_explicit: true }));
            }
            (None, _) if record.field(outer).is_none() => {
                given.push(Given { member: member.clone(), is_explicit: false })
            }
            _ => own.push(member.clone()),
        }
    }
    Ok((own, given))
}

/// Applies the values to the properties of `entry`. `change` does so for one that builds on what a
/// field holds, such as `By(10)`.
pub(super) fn assign(
    entry: &mut EntryMut,
    given: &[Given],
    mut change: impl FnMut(&mut EntryMut, &'static Field, &Term) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let (owner, schema) = (entry.as_entry().describe(), entry.record.schema());
    let Some(list) = entry.record.lists().iter().position(|list| list.is_properties()) else {
        return Ok(());
    };
    let table = &mut entry.lists[list];
    for Given { member, is_explicit } in given.iter().flat_map(flatten) {
        let owners = properties::owners(table);
        let [actor, action] = owners.map(String::from_utf8_lossy);
        let known = Record::of_known_properties(schema, &actor, &action);
        let (whole, part) = member.name.split_once('.').unzip();
        let wanted = whole.unwrap_or(&member.name);
        let names = || table.record().fields().iter().chain(known.fields()).map(Field::name);
        // As in text, a property whose type is spelt out is taken just as it is written.
        let is_literal = is_explicit && member.term.calls(&PropertyType::ALL.map(|it| it.name()));
        let name = names()
            .find(|it| *it == wanted)
            .or_else(|| names().find(|it| !is_literal && it.eq_ignore_ascii_case(wanted)));
        let lacks = |help: Option<String>| {
            Diagnostic::error(
                member.span.clone(),
                format!("{owner} has no property `{}`", member.name),
            )
            .help(help)
        };
        let Some(name) = name.or(is_explicit.then_some(wanted)) else {
            let own = format!("for one that the schemas do not know, write `properties.{wanted}`");
            let nearest =
                suggest::nearest(wanted, names()).map(|it| format!("did you mean `{it}`?"));
            return Err(lacks(nearest.or(Some(own))));
        };
        let place = table.record().fields().iter().position(|field| field.name() == name);
        if part.is_some() || member.term.calls(&["By", "Masked", "Old", "Sum", "Free"]) {
            let field = place
                .and_then(|place| Field::find([&table.record().fields()[place]], &member.name));
            let field = field.ok_or_else(|| lacks(Some("give it a whole value first".into())))?;
            let mut item = table.entry_mut(0).map_err(|error| member.term.refusal(error))?;
            change(&mut item, field, &member.term)?;
            continue;
        }
        let takes_none = known.fields().iter().any(|it| it.name() == name && it.none().is_some());
        let new = match member.term.value() {
            Some(Value::None) if !takes_none => None,
            _ => Some(read(table, NamedTerm { name: name.into(), ..member })?),
        };
        let mut all: Vec<Property> = properties::of(table).collect();
        match (place, new.as_ref().and_then(|new| properties::of(new).next())) {
            (Some(place), Some(new)) => all[place] = new,
            (None, Some(new)) => all.push(new),
            (_, None) => all.retain(|property| property.name != name),
        }
        *table = properties::table(schema, owners, &all);
    }
    Ok(())
}

/// `Eye: (y: 10)` is `Eye.y: 10`.
fn flatten(given: &Given) -> Vec<Given> {
    let Given { member, is_explicit } = given;
    let part = |part: &NamedTerm| NamedTerm {
        name: format!("{}.{}", member.name, part.name),
        ..part.clone()
    };
    let members = match &member.term.form {
        Form::Struct(parts) if !parts.is_empty() => parts.iter().map(part).collect(),
        _ => vec![member.clone()],
    };
    members.into_iter().map(|member| Given { member, is_explicit: *is_explicit }).collect()
}

/// Reads one property as text does, for the action that has `table`.
fn read(table: &Table, member: NamedTerm) -> Result<Table, Diagnostic> {
    let term = Term { span: member.term.span.clone(), form: Form::Struct(vec![member]) };
    let read = |text: &str| {
        text::read_properties(text, table.record().schema(), properties::owners(table))
    };
    term.read_as_text(read).map_err(|mut all| all.swap_remove(0))
}

/// The names of the properties in which two versions of an entry differ.
pub(super) fn changed(old: Entry, new: Entry) -> Vec<&'static str> {
    let Some((old, new)) = old.properties().zip(new.properties()) else { return Vec::new() };
    let value = |entry: Entry, name| {
        Some(text::write_property(entry, entry.fields().position(|it| it.name() == name)?))
    };
    let names = old.fields().chain(new.fields()).map(Field::name);
    names.filter(|&name| value(old, name) != value(new, name)).collect()
}
