//! Brings a layout's text up to date with an edit, changing only the values and lines concerned.

use std::{collections::HashMap, ops::Range};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{
    ChunkSpans, Options, Parsed, Spans, decode,
    read::Reader,
    term::{Form, Member, Term, lone_chunk},
    write_entry,
};
use crate::{
    Layout, Schemas,
    formats::layout::binary,
    model::layout::{Chunk, Entry, Table},
    syntax::{
        cursor::Cursor,
        splice::{Comment, Item, Splices},
        token,
    },
};

/// Why a text file cannot take an edit.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// Writing it back would change bytes that are not valid in its encoding.
    #[error("it is not all UTF-8 or UTF-16, so an edit would garble it; save it as UTF-8")]
    Encoding,
    /// The edited text would not stand for the edited layout.
    #[error("the edit cannot be written into this text; pack it, and edit the binary file")]
    Unfaithful,
}

/// Where a chunk and each of its entries were before the edit, unless they are new.
pub(crate) struct Origin<'a> {
    pub chunk: Option<usize>,
    pub entries: Vec<Option<usize>>,
    /// By position: the [`comments`] that entries bring from where they were.
    pub comments: HashMap<usize, &'a str>,
}

/// The chunk and the index of each entry that has comments of the user's, and those as one line.
pub(crate) fn comments(text: &str, schemas: Schemas) -> Vec<(usize, usize, String)> {
    let Ok(Parsed { layout, spans, .. }) = super::read("", text, schemas) else {
        return Vec::new();
    };
    let (splices, mut all) = (Splices::of_dump(text), Vec::new());
    for (place, (chunk, spans)) in layout.chunks().iter().zip(&spans.chunks).enumerate() {
        for (index, (entry, span)) in chunk.entries().zip(&spans.entries).enumerate() {
            let mut found = comments_within(&text[span.clone()]);
            let last = splices.comment(span).map(|words| &text[words]);
            found.extend(last.filter(|&words| entry.title() != Some(words)).map(str::to_owned));
            all.extend((!found.is_empty()).then(|| (place, index, found.join("; "))));
        }
    }
    all
}

fn comments_within(entry: &str) -> Vec<String> {
    let (mut cursor, mut found) = (Cursor::new(entry), Vec::new());
    cursor.at = 0;
    while let Some(skipped) = cursor.rest().find(['/', '"']) {
        cursor.at += skipped;
        let (start, rest) = (cursor.at, cursor.rest());
        if let Ok((after, ())) = token::comment(rest.as_bytes()) {
            cursor.at = entry.len() - after.len();
            let words = entry[start + 2..cursor.at].trim_end_matches("*/").split_whitespace();
            found.push(words.collect::<Vec<_>>().join(" "));
        } else if cursor.value().is_err() {
            cursor.at = start + 1;
        }
    }
    found
}

/// The text file `original`, changed to stand for `new`, whose chunks have these origins.
pub(crate) fn rewrite(
    original: &[u8],
    new: &Layout,
    origins: &[Origin],
    schemas: Schemas,
) -> Result<Vec<u8>, Error> {
    let text = decode(original);
    if encode(&text, original) != original {
        return Err(Error::Encoding);
    }
    let read = |text| {
        let read = Reader::run(text, 1, |reader| Ok((reader.layout(schemas)?, reader.format)));
        read.map_err(|_| Error::Unfaithful)
    };
    let (old, format) = read(&text)?;
    let newline = match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    };
    let splices = Splices::new(&text, Cursor::new(&text).json, newline);
    // The text keeps its format, so the edit is spelt with that format's names.
    let mut viewed = new.clone();
    viewed.set_format(format);
    let mut editor = Editor { splices, format, new: &viewed };
    editor.chunks(&old.layout, &old.spans, origins).ok_or(Error::Unfaithful)?;
    let edited = editor.splices.finish(0);
    let packed = binary::write(&read(&edited)?.0.layout).ok();
    if packed.is_none() || packed != binary::write(new).ok() {
        return Err(Error::Unfaithful);
    }
    Ok(encode(&edited, original))
}

/// `text` with the encoding and the byte-order mark of `like`.
fn encode(text: &str, like: &[u8]) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(like).unzip();
    let mut bytes = like[..mark.unwrap_or(0)].to_vec();
    match encoding {
        Some(it) if it == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        Some(it) if it == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

/// The origins that can stay where they are: a longest run that is in order.
fn longest_increasing(origins: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut kept = vec![None; origins.len()];
    crate::util::subsequence::longest_increasing(origins)
        .into_iter()
        .for_each(|[place, origin]| kept[place] = Some(origin));
    kept
}

struct Editor<'a> {
    splices: Splices<'a>,
    format: u32,
    new: &'a Layout,
}

impl Editor<'_> {
    fn options(&self, raw_params: bool) -> Options {
        Options { json: self.splices.json, raw_params }
    }

    fn term(&self, span: &Range<usize>) -> Option<Term> {
        Term::read_from(&self.splices.text[..span.end], span.start, Some(self.splices.json)).ok()
    }

    fn chunks(&mut self, old: &Layout, spans: &Spans, origins: &[Origin]) -> Option<()> {
        let mut items = Vec::new();
        for (chunk, origin) in self.new.chunks().iter().zip(origins) {
            let Some(place) = origin.chunk else {
                items.push(Item::New(
                    self.dumped(chunk, origin, |chunk| Some(chunk.span.clone()))?,
                    None,
                ));
                continue;
            };
            items.push(Item::Kept(place));
            if let Some(old) = old.chunks()[place].table().filter(|&it| Some(it) != chunk.table()) {
                self.entries(old, chunk, &spans.chunks[place], origin)?;
            }
        }
        let wholes: Vec<_> = spans.chunks.iter().map(|chunk| chunk.whole.clone()).collect();
        self.splices.edit_list(&spans.list, &wholes, items);
        Some(())
    }

    /// A part of the dump of a chunk, with the comments that its entries bring.
    fn dumped(
        &self,
        chunk: &Chunk,
        origin: &Origin,
        part: impl Fn(&Term) -> Option<Range<usize>>,
    ) -> Option<String> {
        let (text, term) = lone_chunk(self.new, chunk, &self.options(false))?;
        let part = part(&term)?;
        let mut splices = Splices::of_dump(&text[..part.end]);
        let entries = term.member("entries").and_then(Term::items).unwrap_or_default();
        for (index, entry) in entries.iter().enumerate() {
            if let Some(comment) = self.brought(origin, index) {
                splices.put_comment(&entry.span, Some(comment));
            }
        }
        Some(Splices::of_dump(&text).unindent(&splices.finish(part.start), part.start))
    }

    /// JSON has no comments.
    fn brought(&self, origin: &Origin, index: usize) -> Option<Comment> {
        let words = origin.comments.get(&index).filter(|_| !self.splices.json)?;
        Some(Comment::Own((*words).to_owned()))
    }

    fn entries(
        &mut self,
        old: &Table,
        chunk: &Chunk,
        spans: &ChunkSpans,
        origin: &Origin,
    ) -> Option<()> {
        let Some(list) = &spans.list else {
            let added =
                self.dumped(chunk, origin, |chunk| Some(extent(chunk.members()?.last()?)))?;
            let own = self.term(&spans.whole)?;
            let kept = (0..own.members()?.len()).map(Item::Kept);
            let items = kept.chain([Item::New(added, None)]).collect();
            return edit_struct(&mut self.splices, &own, items);
        };
        let is_indexed = chunk.schema().is_some_and(|schema| schema.about.indexed);
        let mut items = Vec::new();
        for (index, (entry, stays)) in
            chunk.entries().zip(longest_increasing(&origin.entries)).enumerate()
        {
            let title = || {
                let title = entry.title().filter(|_| !self.splices.json)?;
                Some(Comment::Title(title.into()))
            };
            let Some(place) = origin.entries[index] else {
                let text = write_entry(entry, is_indexed.then_some(index), 0, &self.options(false));
                items.push(Item::New(text, self.brought(origin, index).or_else(title)));
                continue;
            };
            let (was, span) = (old.entry(place).ok()?, &spans.entries[place]);
            let may_say_index = || is_indexed || self.splices.text[span.clone()].contains("index");
            let is_same = was == entry && (place == index || !may_say_index());
            let afresh = || self.redumped(span, [(was, place), (entry, index)], is_indexed);
            let text = match is_same {
                true => None,
                false => Some(afresh().or_else(|| self.entry(span, was, entry, index))?),
            };
            let words = self.splices.comment(span).map(|words| &self.splices.text[words]);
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
        self.splices.edit_list(list, &spans.entries, items);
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
        let own = self.term(span)?;
        let is_raw = own.member("params").is_some_and(|params| params.members().is_none());
        let options = self.options(is_raw && old.class().is_some());
        let index = own.member("index").map(|_| index);
        let (was, text) =
            (write_entry(old, None, 0, &options), write_entry(new, index, 0, &options));
        let read = |text: &str| Term::read_from(text, 0, Some(options.json)).ok();
        let (was, wanted) = (read(&was)?, read(&text)?);
        // What the text leaves out may have to be said, as when another actor has other defaults.
        [Some(&was), None].into_iter().find_map(|was| {
            let mut splices = self.splices.alike(&self.splices.text[..span.end]);
            merge(&mut splices, &own, was, &wanted, &text)?;
            let (merged, mut table) = (splices.finish(span.start), Table::new(new.record()));
            Reader::run(&merged, self.format, |reader| reader.entry(table.add_blank())).ok()?;
            (table.entry(0).ok()? == new).then_some(merged)
        })
    }
}

/// A member from its name to the end of its value.
fn extent(member: &Member) -> Range<usize> {
    member.span.start..member.term.span.end
}

/// A part of a dump, with its later lines indented from its first.
fn cut(text: &str, span: &Range<usize>) -> String {
    Splices::of_dump(text).unindent(&text[span.clone()], span.start)
}

fn edit_struct(splices: &mut Splices, own: &Term, items: Vec<Item>) -> Option<()> {
    let brackets = if let Form::Tagged(_, inner) = &own.form { &inner.span } else { &own.span };
    let spans: Vec<_> = own.members()?.iter().map(extent).collect();
    splices.edit_list(brackets, &spans, items);
    Some(())
}

/// Makes `own` say what `new` does, where that is not what `old` said. `new` was read from `text`.
fn merge(
    splices: &mut Splices,
    own: &Term,
    old: Option<&Term>,
    new: &Term,
    text: &str,
) -> Option<()> {
    if old == Some(new) || own == new {
        return Some(());
    }
    if let Some((members, wanted)) = own.members().zip(new.members()) {
        let mut items = Vec::new();
        for (place, Member { name, term, .. }) in members.iter().enumerate() {
            let was = old.and_then(|old| old.member(name));
            match new.member(name) {
                Some(new) => merge(splices, term, was, new, text)?,
                // A parameter that overlaps one which a dump shows.
                None if old.is_some() && was.is_none() => {}
                None => continue,
            }
            items.push(Item::Kept(place));
        }
        let is_needed = |it: &&Member| {
            own.member(&it.name).is_none()
                && old.and_then(|old| old.member(&it.name)) != Some(&it.term)
        };
        let added =
            wanted.iter().filter(is_needed).map(|it| Item::New(cut(text, &extent(it)), None));
        // `rest` stays last.
        let at = items.len()
            - usize::from(
                members.last().is_some_and(|it| it.name == "rest") && new.member("rest").is_some(),
            );
        items.splice(at..at, added);
        return edit_struct(splices, own, items);
    }
    let Some((items, wanted)) = own.items().zip(new.items()) else {
        splices.replace(own.span.clone(), &cut(text, &new.span));
        return Some(());
    };
    let was = old.and_then(Term::items).filter(|was| was.len() == items.len());
    let mut origins: Vec<_> = (0..wanted.len()).map(Some).collect();
    if items.len() != wanted.len() || items.iter().any(|item| item.members().is_some()) {
        origins = pair(was.unwrap_or(items), wanted);
    }
    let mut list = Vec::new();
    for (new, origin) in wanted.iter().zip(origins) {
        if let Some(place) = origin {
            merge(splices, &items[place], was.map(|was| &was[place]), new, text)?;
        }
        list.push(origin.map_or_else(|| Item::New(cut(text, &new.span), None), Item::Kept));
    }
    let spans: Vec<_> = items.iter().map(|item| item.span.clone()).collect();
    splices.edit_list(&own.span, &spans, list);
    Some(())
}

/// For each new item, the old one that it is. One that changed keeps its place between its neighbours.
fn pair(old: &[Term], new: &[Term]) -> Vec<Option<usize>> {
    // The ends first, so that a change to one of several twins stays with that one.
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = tails.take_while(|(old, new)| old == new).count();
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, item) in old.iter().enumerate().take(old.len() - tail).skip(head).rev() {
        places.entry(item.to_string()).or_default().push(place);
    }
    let middle =
        new[head..new.len() - tail].iter().map(|it| places.get_mut(&it.to_string())?.pop());
    let ends = (old.len() - tail..old.len()).map(Some);
    let equal: Vec<_> = (0..head).map(Some).chain(middle).chain(ends).collect();
    let mut origins = longest_increasing(&equal);
    let mut taken = vec![false; old.len()];
    origins.iter().flatten().for_each(|&place| taken[place] = true);
    let mut next = 0;
    for origin in &mut origins {
        *origin = origin.or((taken.get(next) == Some(&false)).then_some(next));
        next = origin.map_or(next, |place| place + 1);
    }
    origins
}
