//! Rewrites text of an old format in the current one, with the same comments and the same bytes.

use std::ops::Range;

use super::{
    Options, decode,
    edit::{comments_within, encode, has_raw_params, items, update},
    pack, read_entry,
    spans::ENTRY_DEPTH,
    write_entry,
};
use crate::{
    Schemas,
    diagnostic::{Diagnostic, Diagnostics},
    model::{
        layout::{Entry, order},
        literal,
        schema::{FORMAT, Field},
    },
    syntax::{
        merge::{edit_struct, merge},
        splice::{Comment, Item, Splices},
        tree::Term,
    },
};

/// The text file `stored`, which messages call `file`, in the current format; nothing if it has that.
///
/// An entry that stands as it was dumped is dumped again. One that a person has written is changed
/// only if it would mean something else. Comments, line ends and the encoding stay.
///
/// # Errors
/// The text holds mistakes, or could not be made to pack to the same bytes.
pub fn upgrade(
    file: &str,
    stored: &[u8],
    schemas: Schemas,
) -> Result<Option<Vec<u8>>, Diagnostics> {
    let text = decode(stored);
    let packed = pack(file, &text, schemas)?;
    let root = Term::outline(&text, ENTRY_DEPTH);
    let stamp = root.member("format").map(|it| it.expand(&text));
    let old_format = |stamp: Term| Some((u32::try_from(stamp.as_int()?).ok()?, stamp.span));
    let Some((format, stamp)) = stamp.and_then(old_format).filter(|it| it.0 < FORMAT) else {
        return Ok(None);
    };
    let refusal = |span: &Range<usize>, reason: &str| {
        let error = Diagnostic::error(span.clone(), format!("this cannot be upgraded: {reason}"));
        Diagnostics::new(file, &text, vec![error.help("it stays valid as it is".to_owned())])
    };
    if encode(&text, stored) != stored {
        return Err(refusal(&stamp, "the file is not all UTF-8 or UTF-16"));
    }

    let (mut old, mut new) = (packed.layout.clone(), packed.layout);
    old.set_format(format);
    let mut shortened = new.clone();
    order::shorten_notes(&mut shortened);
    new.notes.header_order &= shortened.notes.header_order;
    let mut splices = Splices::new(&text);
    if new.notes.header_order {
        add_header_order(&mut splices, &root);
    }
    splices.put(stamp.clone(), FORMAT.to_string());
    for ((old, new), own) in old.chunks().iter().zip(new.chunks()).zip(items(&root, "chunks")) {
        let is_indexed = new.is_indexed();
        let entries = old.entries().zip(new.entries()).zip(items(own, "entries"));
        for (index, ((old, new), own)) in entries.enumerate() {
            entry(&mut splices, &own.span, [old, new], is_indexed.then_some(index))
                .ok_or_else(|| refusal(&own.span, "the new format cannot say this entry"))?;
        }
    }
    let respelt = encode(&splices.finish(0), stored);

    // Notes that the new default order makes needless go, unless a comment would go with them.
    let comments = comments_within(&decode(&respelt));
    let is_faithful = |upgraded: &Vec<u8>| {
        let text = decode(upgraded);
        pack(file, &text, schemas).is_ok_and(|it| it.bytes == packed.bytes)
            && comments_within(&text) == comments
    };
    let mut attempts = [shortened, new].into_iter().filter_map(|it| update(&respelt, &it).ok());
    attempts.find(is_faithful).map(Some).ok_or_else(|| refusal(&stamp, "its bytes would change"))
}

/// Makes the text at `span`, which stands for the entry `old`, say the same bytes viewed as `new`.
fn entry(
    splices: &mut Splices,
    span: &Range<usize>,
    [old, new]: [Entry; 2],
    index: Option<usize>,
) -> Option<()> {
    let (own, json) = (&splices.text[span.clone()], splices.json);
    let dump = |entry| write_entry(entry, index, 0, &Options { json, ..Options::default() });
    let mut escaped = own.as_bytes().to_vec();
    literal::escape_non_ascii(&mut escaped, 0, json);
    if escaped == splices.indented_at(&dump(old), span.start).as_bytes() {
        let comment = splices.comment(span);
        if !json && comment == old.title() && old.title() != new.title() {
            splices.put_comment(span, new.title().map(|title| Comment::Title(title.into())));
        }
        splices.replace(span.clone(), &dump(new));
        return Some(());
    }

    let is_right = |text: &str| read_entry(text, new.record()).is_ok_and(|it| it.as_entry() == new);
    if is_right(own) {
        return Some(());
    }
    let before = &splices.text[..span.end];
    let term = Term::read_from(before, span.start, Some(json)).ok()?;
    let attempt = |edit: &dyn Fn(&mut Splices) -> Option<()>| {
        let mut splices = splices.alike(before);
        edit(&mut splices)?;
        Some(splices.finish(span.start)).filter(|edited| is_right(edited))
    };
    let raw_params = has_raw_params(&term);
    let tree = |entry, full| {
        let text = write_entry(entry, index, 0, &Options { json, raw_params, full });
        Some((Term::read_from(&text, 0, Some(json)).ok()?, text))
    };
    let merged = |ancestor: Option<&Term>, full| {
        let (wanted, text) = tree(new, full)?;
        attempt(&|splices| merge(splices, &term, ancestor, &wanted, &text))
    };
    // From the smallest change to the largest.
    let mut merged = attempt(&|splices| rename_fields(splices, &term, [old, new]))
        .or_else(|| merged(Some(&tree(old, true)?.0), false))
        .or_else(|| merged(None, false))
        .or_else(|| merged(None, true))?;

    // The comment of a field that is gone moves to the front of the entry.
    let mut lost = comments_within(own);
    for kept in comments_within(&merged) {
        lost.iter().position(|it| *it == kept).map(|place| lost.remove(place));
    }
    for words in lost.into_iter().rev() {
        merged.insert_str(0, &format!("{} ", Comment::Own(words).inline().trim_start()));
    }
    splices.put(span.clone(), merged);
    Some(())
}

/// Gives each field that `own` names the name that the same bits have in `new`.
fn rename_fields(splices: &mut Splices, own: &Term, [old, new]: [Entry; 2]) -> Option<()> {
    let params = own.member("params").and_then(Term::members).unwrap_or_default();
    let groups = [
        (own.members()?, old.record().fields(), new.record().fields()),
        (params, old.all_params(), new.all_params()),
    ];
    for (members, old_fields, new_fields) in groups {
        for member in members {
            let Some(was) = Field::find(old_fields, &member.name) else { continue };
            let same =
                new_fields.iter().filter(|it| (it.bytes(), it.mask()) == (was.bytes(), was.mask()));
            let now = same.min_by_key(|it| (it.name() != was.name(), !new.means(it)))?;
            if now.name() != was.name() {
                let key = splices.text[member.span.clone()].replace(&member.name, now.name());
                splices.put(member.span.clone(), key);
            }
        }
    }
    Some(())
}

/// Adds the note where a dump has it; [`update`] would put it last.
fn add_header_order(splices: &mut Splices, root: &Term) {
    let members = root.members().unwrap_or_default();
    let is_head =
        |name: &str| ["format", "game", "kind"].iter().any(|it| it.eq_ignore_ascii_case(name));
    let mut items: Vec<_> = (0..members.len()).map(Item::Kept).collect();
    let note = if splices.json { "\"header_order\": true" } else { "header_order: true" };
    let place = members.iter().take_while(|member| is_head(&member.name)).count();
    items.insert(place, Item::New(note.into(), None));
    edit_struct(splices, root, items);
}
