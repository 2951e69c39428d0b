//! Brings a layout's text up to date with an edit, changing only the values and lines concerned.

mod origins;

use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
pub(crate) use origins::Origin;

use super::{
    Options, decode,
    read::{self, Reader},
    read_entry,
    spans::ENTRY_DEPTH,
    write, write_entry,
};
use crate::{
    Layout, Schemas,
    formats::binary,
    model::layout::{Body, Chunk, Entry, Table},
    syntax::{
        cursor,
        merge::{cut, merge},
        splice::{Comment, Item, Splices},
        tree::Term,
    },
    util::subsequence::in_order,
};

/// The text file `stored`, changed to stand for `layout`.
///
/// Only the values and lines concerned change. Comments, spacing, spelling, line ends, the encoding
/// and the byte-order mark stay, and an entry's comment follows it when it changes or moves.
///
/// # Errors
/// `layout` cannot be written, or `stored` has mistakes or bytes that are not valid in its encoding.
pub fn update(stored: &[u8], layout: &Layout) -> Result<Vec<u8>, binary::Error> {
    rewrite(stored, layout, None)
}

/// As [`update`]. A caller that knows where each chunk of `new` came from gives `origins`.
pub(crate) fn rewrite(
    stored: &[u8],
    new: &Layout,
    origins: Option<Vec<Origin>>,
) -> Result<Vec<u8>, binary::Error> {
    let refusal = |message: &str| binary::Error::File(message.into());
    let text = decode(stored);
    if encode(&text, stored) != stored {
        return Err(refusal(
            "it is not all UTF-8 or UTF-16, so an edit would garble it; save it as UTF-8",
        ));
    }
    let schema =
        |game| if game == new.game() { new.schema() } else { Schemas::builtin().game(game) };
    let read = |text: &str| {
        Some(Reader::run(text, |reader| read::read_layout(reader, &schema)).ok()??.layout)
    };
    let old = read(&text)
        .ok_or_else(|| refusal("its text has mistakes, so it cannot take an edit; mend them"))?;
    // The text keeps its format, so the edit is spelt with that format's names.
    let new = &mut new.clone();
    new.set_format(old.schema().format());
    binary::keep_overrun_data(&old, new);
    let wanted = binary::write(new)?;
    let root = Term::outline(&text, ENTRY_DEPTH);
    let origins =
        origins.unwrap_or_else(|| origins::infer(&old, new, || comments_in(&text, &root, &old)));
    let mut editor = TextEditor { splices: Splices::new(&text), new };
    let edited = editor.layout(&root, &old, &origins).map(|()| editor.splices.finish(0));
    let is_faithful = |text: &String| read(text).is_some_and(|it| binary::write(&it) == Ok(wanted));
    let edited = edited.filter(is_faithful).ok_or_else(|| {
        refusal("the edit cannot be written into this text; pack it, and edit the binary file")
    })?;
    Ok(encode(&edited, stored))
}

/// The chunk and the index of each entry that has comments of the user's, and those as one line.
/// `layout` was read from `text`.
pub(crate) fn comments(text: &str, layout: &Layout) -> Vec<(usize, usize, String)> {
    comments_in(text, &Term::outline(text, ENTRY_DEPTH), layout)
}

fn comments_in(text: &str, root: &Term, layout: &Layout) -> Vec<(usize, usize, String)> {
    let (splices, mut all) = (Splices::of_dump(text), Vec::new());
    for (place, (chunk, own)) in layout.chunks().iter().zip(items(root, "chunks")).enumerate() {
        for (index, (entry, own)) in chunk.entries().zip(items(own, "entries")).enumerate() {
            let mut found = comments_within(&text[own.span()]);
            let last = splices.comment(&own.span);
            found.extend(last.filter(|&words| entry.title() != Some(words)).map(str::to_owned));
            all.extend((!found.is_empty()).then(|| (place, index, found.join("; "))));
        }
    }
    all
}

pub(crate) fn items<'t>(owner: &'t Term, list: &str) -> &'t [Term] {
    owner.member(list).and_then(Term::items).unwrap_or_default()
}

/// Whether an entry gives `params` as plain numbers.
pub(super) fn has_raw_params(entry: &Term) -> bool {
    entry.member("params").is_some_and(|params| params.members().is_none())
}

pub(super) fn comments_within(entry: &str) -> Vec<String> {
    cursor::comments(entry).map(|span| cursor::comment_words(&entry[span])).collect()
}

/// `text` with the encoding and the byte-order mark of `like`.
pub(crate) fn encode(text: &str, like: &[u8]) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(like).unzip();
    let mut bytes = like[..mark.unwrap_or(0)].to_vec();
    match encoding {
        Some(it) if it == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        Some(it) if it == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

/// The dump of a layout that has only this chunk, and the chunk's node in it.
pub(crate) fn dump_chunk(layout: &Layout, chunk: Chunk, options: &Options) -> (String, Term) {
    let mut alone = Layout::of(layout.schema(), layout.kind());
    alone.chunks.push(chunk);
    let text = write(&alone, options);
    let root = Term::outline(&text, 2);
    let term = items(&root, "chunks").first().unwrap_or(&root).expand(&text);
    (text, term)
}

struct TextEditor<'a> {
    splices: Splices<'a>,
    new: &'a Layout,
}

impl TextEditor<'_> {
    fn options(&self, raw_params: bool) -> Options {
        Options { json: self.splices.json, raw_params, full: false }
    }

    fn layout(&mut self, own: &Term, old: &Layout, origins: &[Origin]) -> Option<()> {
        if (old.game(), old.kind(), &old.notes)
            != (self.new.game(), self.new.kind(), &self.new.notes)
        {
            let [(_, was), (text, wanted)] = [old, self.new].map(|layout| {
                let mut settings = Layout::of(layout.schema(), layout.kind());
                settings.notes = layout.notes.clone();
                let text = write(&settings, &self.options(false));
                let term = Term::parse(&text).0;
                (text, term)
            });
            merge(&mut self.splices, own, Some(&was), &wanted, &text)?;
        }

        let places: Vec<_> = origins.iter().map(|origin| origin.chunk).collect();
        let (chunks, mut list) = (items(own, "chunks"), Vec::new());
        for ((chunk, origin), stays) in self.new.chunks().iter().zip(origins).zip(in_order(&places))
        {
            let Some(place) = origin.chunk else {
                let (text, term) = self.dumped(chunk, origin);
                list.push(Item::New(cut(&text, &term.span), None));
                continue;
            };
            let (own, old) = (chunks.get(place)?, &old.chunks()[place]);
            if stays.is_some() {
                self.chunk(own, old, chunk, origin)?;
                list.push(Item::Kept(place));
                continue;
            }
            let splices = self.splices.alike(&self.splices.text[..own.span.end]);
            let mut moved = TextEditor { splices, ..*self };
            moved.chunk(own, old, chunk, origin)?;
            let text = self.splices.unindent(&moved.splices.finish(own.span.start), own.span.start);
            let comment = self.splices.comment(&own.span);
            list.push(Item::New(text, comment.map(|words| Comment::Own(words.into()))));
        }
        let spans: Vec<_> = chunks.iter().map(Term::span).collect();
        self.splices.edit_list(&own.member("chunks")?.span, &spans, list);
        Some(())
    }

    fn chunk(&mut self, own: &Term, old: &Chunk, new: &Chunk, origin: &Origin) -> Option<()> {
        let dump = |chunk| dump_chunk(self.new, chunk, &self.options(false));
        let table = old.table().filter(|it| Some(it.record()) == new.table().map(Table::record));
        let Some((table, list)) = table.zip(own.member("entries")) else {
            if (&old.body, &old.notes) == (&new.body, &new.notes) {
                return Some(());
            }
            let (own, was) = (own.expand(self.splices.text), dump(old.clone()).1);
            let (text, wanted) = self.dumped(new, origin);
            return merge(&mut self.splices, &own, Some(&was), &wanted, &text);
        };
        if old.notes != new.notes {
            let [(_, was), (text, wanted)] = [old, new].map(|chunk| {
                let mut notes = chunk.clone();
                notes.body = Body::Table(Table::new(table.record()));
                dump(notes)
            });
            merge(&mut self.splices, own, Some(&was), &wanted, &text)?;
        }
        if old.body == new.body { Some(()) } else { self.entries(list, table, new, origin) }
    }

    /// The dump of a chunk with the comments that its entries bring, and the chunk's node in it.
    fn dumped(&self, chunk: &Chunk, origin: &Origin) -> (String, Term) {
        let (text, term) = dump_chunk(self.new, chunk.clone(), &self.options(false));
        if origin.comments.is_empty() {
            return (text, term);
        }
        let mut splices = Splices::of_dump(&text[..term.span.end]);
        for (index, entry) in items(&term, "entries").iter().enumerate() {
            if let Some(comment) = self.brought(origin, index) {
                splices.put_comment(&entry.span, Some(comment));
            }
        }
        let text = splices.finish(0);
        let term = Term { span: term.span.start..text.len(), ..term }.expand(&text);
        (text, term)
    }

    /// JSON has no comments.
    fn brought(&self, origin: &Origin, index: usize) -> Option<Comment> {
        let words = origin.comments.get(&index).filter(|_| !self.splices.json)?;
        Some(Comment::Own(words.clone()))
    }

    fn entries(&mut self, list: &Term, old: &Table, chunk: &Chunk, origin: &Origin) -> Option<()> {
        let spans: Vec<_> = list.children().map(Term::span).collect();
        let is_indexed = chunk.is_indexed();
        let mut items = Vec::new();
        for (index, (entry, stays)) in chunk.entries().zip(in_order(&origin.entries)).enumerate() {
            let title = || {
                let title = entry.title().filter(|_| !self.splices.json)?;
                Some(Comment::Title(title.into()))
            };
            let Some(place) = origin.entries[index] else {
                let text = write_entry(entry, is_indexed.then_some(index), 0, &self.options(false));
                items.push(Item::New(text, self.brought(origin, index).or_else(title)));
                continue;
            };
            let (was, span) = (old.entry(place).ok()?, spans.get(place)?);
            let may_say_index = || is_indexed || self.splices.text[span.clone()].contains("index");
            let is_same = was == entry && (place == index || !may_say_index());
            let afresh = || self.redumped(span, [(was, place), (entry, index)], is_indexed);
            let text = match is_same {
                true => None,
                false => Some(afresh().or_else(|| self.entry(span, was, entry, index))?),
            };
            let words = self.splices.comment(span);
            let is_title = words.is_some() && words == was.title();
            if stays.is_none() {
                let text = text.unwrap_or_else(|| self.splices.text[span.clone()].to_owned());
                let comment =
                    if is_title { title() } else { words.map(|it| Comment::Own(it.into())) };
                items.push(Item::New(self.splices.unindent(&text, span.start), comment));
                continue;
            }
            items.push(Item::Kept(place));
            // The comment that a dump wrote would now name the wrong actor.
            if is_title && was.title() != entry.title() {
                let title = title();
                self.splices.put_comment(span, title);
            }
            text.into_iter().for_each(|text| self.splices.put(span.clone(), text));
        }
        self.splices.edit_list(&list.span, &spans, items);
        Some(())
    }

    /// The dump of the second entry, if `span` holds just the dump of the first. This spares most
    /// entries the far slower [`Self::entry`].
    fn redumped(
        &self,
        span: &Range<usize>,
        [old, new]: [(Entry, usize); 2],
        is_indexed: bool,
    ) -> Option<String> {
        let dump = |(entry, index)| {
            let text = write_entry(entry, is_indexed.then_some(index), 0, &self.options(false));
            self.splices.indented_at(&text, span.start)
        };
        (self.splices.text[span.clone()] == dump(old)).then(|| dump(new))
    }

    /// The text at `span`, changed from standing for `old` to standing for `new`.
    fn entry(&self, span: &Range<usize>, old: Entry, new: Entry, index: usize) -> Option<String> {
        let (before, json) = (&self.splices.text[..span.end], Some(self.splices.json));
        let own = Term::read_from(before, span.start, json).ok()?;
        let options = self.options(has_raw_params(&own) && old.class().is_some());
        let index = own.member("index").map(|_| index);
        let read = |text: &str| Term::read_from(text, 0, Some(options.json)).ok();
        // What the text leaves out may have to be said, as when another actor has other defaults.
        [true, false].into_iter().find_map(|only_changes| {
            let options =
                Options { full: !only_changes || own.member("params").is_some(), ..options };
            let was = read(&write_entry(old, None, 0, &options)).filter(|_| only_changes);
            let text = write_entry(new, index, 0, &options);
            let (was, wanted) = (was.as_ref(), read(&text)?);
            let mut splices = self.splices.alike(&self.splices.text[..span.end]);
            merge(&mut splices, &own, was, &wanted, &text)?;
            let merged = splices.finish(span.start);
            (read_entry(&merged, new.record()).ok()?.as_entry() == new).then_some(merged)
        })
    }
}
