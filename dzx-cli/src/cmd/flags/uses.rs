//! `dzx flags` without `--free`

use dzx_core::{
    Kind, Value,
    flags::{Basis, Use, User},
    layout::Chunk,
    project::{Document, Location},
    schema::{Field, Magic},
};
use serde::Serialize;

use super::Answer;
use crate::{console::Console, table::Rows};

const HEADINGS: [&str; 8] = ["scope", "flag", "access", "where", "entry", "name", "field", "note"];

#[derive(Serialize)]
struct UseReport<'a> {
    file: Option<&'a str>,
    stage: Option<&'a str>,
    room: Option<u8>,
    chunk: Option<Magic>,
    layer: Option<u8>,
    index: Option<usize>,
    name: Option<&'a Value<'a>>,
    field: Option<&'a str>,
    kind: &'a str,
    stage_id: Option<u16>,
    flag: i64,
    scope: &'static str,
    scope_room: Option<u8>,
    access: Vec<&'static str>,
    basis: Basis,
    note: Option<&'a str>,
}

impl<'a> Answer<'a> {
    pub(super) fn print_uses(&self, with_guesses: bool, console: &mut Console) {
        let uses = self.report.uses(with_guesses);
        if uses.is_empty() {
            console.answer_no();
            console.note("no use is known");
        } else if console.is_json() {
            uses.iter().for_each(|found| console.json(&self.use_report(found)));
        } else {
            console.aligned(&HEADINGS, &[self.rows(&uses)], |_, _| true, "");
        }
        self.survey.doubts(&self.report.scopes()).into_iter().for_each(|doubt| console.note(doubt));
    }

    fn use_report(&self, found: &'a Use) -> UseReport<'a> {
        let user = found.user.as_deref();
        let location = user.map(|user| &self.documents[user.layout].location);
        UseReport {
            file: location.map(Location::path),
            stage: location.and_then(Location::stage),
            room: location.and_then(Location::room),
            chunk: user.map(|user| user.magic),
            layer: user.and_then(|user| user.layer),
            index: user.map(|user| user.index),
            name: user.and_then(|user| user.name.as_ref()),
            field: user.and_then(|user| Some(user.field?.name())),
            kind: self.report.kind(),
            stage_id: found.slot,
            flag: found.flag,
            scope: found.scope.kind(),
            scope_room: found.scope.room(),
            access: found.access.iter().map(|access| access.verb()).collect(),
            basis: found.basis,
            note: self.report.note(found),
        }
    }

    fn rows(&self, uses: &[&'a Use]) -> Rows {
        let names: Vec<_> = self.documents.iter().map(|it| names(it)).collect();
        let (mut rows, mut access, mut entry) = (Rows::default(), String::new(), String::new());
        for in_scope in uses.chunk_by(|a, b| a.scope == b.scope) {
            let scope = in_scope[0].scope.to_string();
            for of_flag in in_scope.chunk_by(|a, b| a.flag == b.flag) {
                let flag = self.report.spell(of_flag[0].flag);
                for found in of_flag {
                    let user = found.user.as_deref();
                    access.clear();
                    access.extend(found.access.iter().flat_map(|it| [", ", it.verb()]).skip(1));
                    entry.clear();
                    if let Some(user) = user {
                        entry.extend([&names[user.layout].1[user.chunk], " ", &user.label()]);
                    }
                    let place = user.map_or("", |user| &names[user.layout].0);
                    let name = user.and_then(User::name_text).unwrap_or_default();
                    let field = user.and_then(|user| user.field).map_or("", Field::name);
                    let note = self.report.note(found).unwrap_or(basis(found.basis));
                    let mut cells = [&scope, &flag, &access, place, &entry, &name, field, note];
                    let blanks = cells[..HEADINGS.len() - 1].iter_mut().filter(|it| it.is_empty());
                    blanks.for_each(|cell| *cell = "-");
                    rows.push(&cells);
                }
            }
        }
        rows
    }
}

/// What the table calls a layout, and each of its chunks.
fn names(Document { location, layout, .. }: &Document) -> (String, Vec<String>) {
    let place = match (location.stage(), location.kind(), location.room()) {
        (Some(stage), Some(Kind::Room), Some(room)) => format!("{stage} room {room}"),
        (Some(stage), Some(Kind::Map), Some(room)) => format!("{stage} map {room}"),
        (Some(stage), Some(Kind::Stage), _) => stage.to_owned(),
        _ => location.path().to_owned(),
    };
    (place, layout.chunks().iter().map(Chunk::name).collect())
}

fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Field => "",
        Basis::Code => "fixed in code",
        Basis::Inferred => "inferred",
        Basis::Recovered => "from a damaged chunk",
        Basis::Guess => "unknown bits hold this number",
    }
}
