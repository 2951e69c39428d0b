//! Writes a merged layout into our text, with their comments, and git's markers around each conflict.

use std::{collections::HashMap, ops::Range};

use itertools::Itertools;

use super::{
    comments,
    layouts::{Dispute, MergedLayout},
    order::{BASE, OURS, THEIRS},
};
use crate::{
    Layout,
    formats::{
        binary,
        text::{
            self,
            edit::{self, Origin, items},
        },
    },
    project::Document,
    syntax::{cursor::Cursor, merge::cut, splice::Splices, tree::Term},
};

/// What the user wrote beside each entry, by its chunk and index.
type Remarks = HashMap<(usize, usize), String>;

/// Our version is text.
pub(super) fn write(
    versions: &[Document; 3],
    merged: &MergedLayout,
) -> Result<Vec<u8>, binary::Error> {
    let remarks = versions.each_ref().map(|version| {
        let found = version.text().map(|text| edit::comments(&text, &version.layout));
        found.into_iter().flatten().map(|it| ((it.0, it.1), it.2)).collect::<Remarks>()
    });
    // Once all three say the same, only their comments are left to merge.
    let updated = |side: usize| match versions[side].location.is_text() {
        true => {
            let origins = origins(merged, side, &remarks[side]);
            Ok(text::decode(&edit::rewrite(
                &versions[side].original,
                &merged.layout,
                Some(origins),
            )?)
            .into_owned())
        }
        false => Ok::<_, binary::Error>(text::write(&merged.layout, &Default::default())),
    };
    let mut text = updated(OURS)?;
    if !Cursor::new(&text).json && versions[THEIRS].text().is_some_and(|it| !Cursor::new(&it).json)
    {
        text = comments::merge([&updated(BASE)?, &text, &updated(THEIRS)?]);
    }
    if !merged.is_clean() {
        text = Markers::new(&text, &merged.layout, &remarks[THEIRS]).finish(&merged.disputes);
    }
    Ok(edit::encode(&text, &versions[OURS].original))
}

fn origins(merged: &MergedLayout, side: usize, remarks: &Remarks) -> Vec<Origin> {
    let origins = merged.sources.iter().map(|sources| {
        let (chunk, entries) = (sources.chunk[side], sources.entries.iter().map(|it| it[side]));
        let brought = entries.clone().enumerate().filter_map(|(index, pos)| {
            let pos = pos.filter(|pos| Some(pos.chunk) != chunk)?;
            Some((index, remarks.get(&(pos.chunk, pos.index))?.clone()))
        });
        let own = entries.map(|pos| Some(pos.filter(|pos| Some(pos.chunk) == chunk)?.index));
        Origin { chunk, entries: own.collect(), comments: brought.collect() }
    });
    origins.collect()
}

struct Markers<'a> {
    splices: Splices<'a>,
    root: Term,
    /// An empty layout in the text's format.
    blank: Layout,
    their_remarks: &'a Remarks,
}

impl<'a> Markers<'a> {
    fn new(text: &'a str, layout: &Layout, their_remarks: &'a Remarks) -> Self {
        let (root, blank) = (Term::parse(text).0, Layout::of(layout.schema(), layout.kind()));
        Self { splices: Splices::new(text), root, blank, their_remarks }
    }

    fn finish(mut self, disputes: &[Dispute]) -> String {
        // Their additions go in the order of the indexes that they were given.
        for dispute in disputes.iter().sorted_by_key(|it| it.their_entry.map(|it| it.0)) {
            self.mark(dispute);
        }
        self.splices.finish(0)
    }

    fn mark(&mut self, dispute: &Dispute) {
        let chunk = dispute.chunk.and_then(|place| items(&self.root, "chunks").get(place));
        let entries = chunk.filter(|_| dispute.is_entry).and_then(|it| it.member("entries"));
        let (list, ours) = match entries {
            Some(list) => (list, dispute.index.and_then(|index| list.items()?.get(index))),
            None => (self.root.member("chunks").unwrap_or(&self.root), chunk),
        };
        let theirs = self.their_text(dispute, entries.is_some());
        let (text, newline) = (self.splices.text, self.splices.newline);
        let last = list.items().and_then(<[_]>::last).map(Term::span);
        let (span, theirs) = match ours.map(Term::span) {
            Some(own) => {
                let comma = self.splices.comma(own.end);
                let theirs = theirs.map(|it| it.line(&self.splices, own.start, comma.is_some()));
                (own.start..comma.unwrap_or(own.end), theirs)
            }
            None => {
                let has_comma = last.as_ref().is_none_or(|it| self.splices.comma(it.end).is_some());
                let indent = last.as_ref().map_or(list.span.start, |it| it.start);
                let theirs = theirs.map(|mut theirs| {
                    theirs.text.insert_str(0, if has_comma { "" } else { ", " });
                    theirs.line(&self.splices, indent, has_comma && !self.splices.json)
                });
                (list.span.end - 1..list.span.end - 1, theirs)
            }
        };
        let Range { start, end } = self.whole_lines(span);
        let ours = text[start..end].lines().collect_vec();
        let theirs = theirs.unwrap_or_default();
        let block = block(&ours, &theirs.lines().collect_vec(), &dispute.why);
        let lead = if text[..start].ends_with('\n') { "" } else { newline };
        self.splices.put(start..end, [lead, &block.join(newline), newline].concat());
    }

    /// A span with the indent before it and the comment and line end after it, if nothing else is there.
    fn whole_lines(&self, span: Range<usize>) -> Range<usize> {
        let start = self.splices.line_start(span.start).unwrap_or(span.start);
        let end = self.splices.line_end(span.end).map(|end| end + self.splices.newline.len());
        start..if span.is_empty() { start } else { end.unwrap_or(span.end) }
    }

    fn their_text(&self, dispute: &Dispute, is_entry: bool) -> Option<Line> {
        let mut layout = self.blank.clone();
        layout.chunks.push(dispute.theirs.clone()?);
        layout.set_format(self.root.member("format")?.as_int()?.try_into().ok()?);
        let options = text::Options { json: self.splices.json, ..Default::default() };
        let chunk = layout.chunks.pop()?;
        let Some((index, pos)) = dispute.their_entry.filter(|_| is_entry) else {
            let (text, term) = edit::dump_chunk(&layout, chunk, &options);
            return Some(Line { text: cut(&text, &term.span), comment: None });
        };
        let entry = chunk.entries().next()?;
        let remark = self.their_remarks.get(&(pos.chunk, pos.index)).map(String::as_str);
        Some(Line {
            text: text::write_entry(entry, chunk.is_indexed().then_some(index), 0, &options),
            comment: remark.or(entry.title()).filter(|_| !options.json).map(str::to_owned),
        })
    }
}

/// An item of a list, and the comment after it.
struct Line {
    text: String,
    comment: Option<String>,
}

impl Line {
    /// As it is written with the indent of the line at `at`.
    fn line(self, splices: &Splices, at: usize, has_comma: bool) -> String {
        let comment = self.comment.map(|words| format!(" // {words}")).unwrap_or_default();
        let (text, comma) = (splices.indented_at(&self.text, at), if has_comma { "," } else { "" });
        [splices.indent(at), &text, comma, &comment].concat()
    }
}

/// Both versions' lines, with markers around those that differ.
fn block(ours: &[&str], theirs: &[&str], why: &str) -> Vec<String> {
    let same = |pair: &(&&str, &&str)| pair.0 == pair.1 && ours != theirs;
    let head = ours.iter().zip(theirs).take_while(same).count();
    let tail = ours[head..].iter().rev().zip(theirs[head..].iter().rev()).take_while(same).count();
    let close = format!(">>>>>>> theirs: {}", why.lines().join(" "));
    let parts: [&[&str]; 7] = [
        &ours[..head],
        &["<<<<<<< ours"],
        &ours[head..ours.len() - tail],
        &["======="],
        &theirs[head..theirs.len() - tail],
        &[&close],
        &ours[ours.len() - tail..],
    ];
    parts.concat().into_iter().map(str::to_owned).collect()
}
