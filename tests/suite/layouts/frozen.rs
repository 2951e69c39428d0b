//! Stored text, patches and schemas pack to the same bytes for ever.
//!
//! Each file under `tests/fixtures/format-N/` is layout text followed by a comment with its bytes.
//! Once a format is released its files never change: `DZX_BLESS=1` writes only a missing folder.

use std::{collections::HashSet, fmt::Write, fs, path::PathBuf};

use dzx_core::{
    Game, Layout, Schemas, Value, binary,
    layout::EntryBuf,
    patch::Patch,
    schema::{ChunkSchema, Field, Record},
    text, verify,
};

use super::{fixtures, listing, pack, read};
use crate::repo;

/// The last format that has been released. Raise it for a release, and bless its files.
const RELEASED: u32 = 1;

const BYTES: &str = "/* bytes\n";

fn folder(format: u32) -> PathBuf {
    repo::path(&format!("tests/fixtures/format-{format}"))
}

/// The name, text and bytes of every frozen file.
fn frozen() -> Vec<(String, String, Vec<u8>)> {
    let paths = (1..=RELEASED)
        .flat_map(|format| fs::read_dir(folder(format)).unwrap())
        .map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).map(split).collect()
}

fn split(path: PathBuf) -> (String, String, Vec<u8>) {
    let whole = fs::read_to_string(&path).unwrap();
    let (text, bytes) = whole.split_once(BYTES).unwrap_or((&whole, ""));
    let bytes =
        hex::decode(bytes.replace("*/", "").split_whitespace().collect::<String>()).unwrap();
    (path.file_name().unwrap().to_string_lossy().into_owned(), text.to_owned(), bytes)
}

/// `own/` holds a modder's schema, a text that uses it, and a patch for that text.
#[test]
fn a_frozen_schema_and_patch_give_their_frozen_bytes() {
    for own in (1..=RELEASED).map(|format| folder(format).join("own")) {
        let [schema, room, patch] =
            ["schema.ron", "room.ron", "patch.ron"].map(|name| split(own.join(name)));
        let schemas = Schemas::with_texts([(&*schema.0, &*schema.1)]).unwrap();
        let mut packed = text::pack(&room.0, &room.1, schemas).unwrap();
        Patch::read(&patch.0, &patch.1).unwrap().apply_to(&mut packed.layout).unwrap();
        let patched = binary::write(&packed.layout).unwrap();
        for ((name, text, frozen), bytes) in [(room, packed.bytes), (patch, patched)] {
            if frozen.is_empty() && repo::is_blessing() {
                fs::write(own.join(name), format!("{text}{BYTES}{}*/\n", listing(&bytes))).unwrap();
            } else {
                assert_eq!(listing(&bytes), listing(&frozen), "{name}");
            }
        }
    }
}

/// Skyward Sword is left out, since there a patch also gives each actor an id.
#[test]
fn a_patch_adds_each_actor_as_frozen_text_of_its_format_does() {
    for (format, game) in (1..=RELEASED)
        .flat_map(|format| [(format, Game::WindWaker), (format, Game::TwilightPrincess)])
    {
        let (_, names, _) = split(folder(format).join(format!("{}-names.ron", game.slug())));
        let actors = names.lines().skip_while(|line| !line.contains("\"ACTR\"")).skip(1);
        let actors: Vec<_> = actors
            .take_while(|line| *line != "]),")
            .filter(|line| line.ends_with("\"),"))
            .collect();
        assert!(actors.len() > 500);
        let head = format!("format: {format}, game: {game}");
        let steps: String =
            actors.iter().map(|it| format!("Add(chunk: \"ACTR\", entry: {it}),")).collect();
        let mut layout = Layout::empty(Schemas::builtin(), game, None);
        Patch::read("", &format!("({head}, steps: [{steps}])"))
            .unwrap()
            .apply_to(&mut layout)
            .unwrap();
        let expected =
            pack(&format!("({head}, chunks: [(magic: \"ACTR\", entries: [{}])])", actors.concat()));
        assert_eq!(
            verify::first_difference(&layout, &expected, &binary::write(&layout).unwrap()),
            None
        );
    }
}

#[test]
fn frozen_text_packs_to_its_frozen_bytes() {
    for (name, text, bytes) in frozen() {
        let packed =
            text::pack(&name, &text, Schemas::builtin()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(verify::first_difference(&packed.layout, &bytes, &packed.bytes), None, "{name}");
    }
}

#[test]
fn frozen_text_uses_every_name_and_default() {
    let dump = |bytes: &[u8], options| {
        let mut layout = read(bytes);
        layout.set_format(RELEASED);
        text::write(&layout, &options)
    };
    let mut wanted: Vec<_> = fixtures::all()
        .into_iter()
        .map(|(name, bytes)| (format!("{name}.ron"), dump(&bytes, Default::default())))
        .collect();
    let json = text::Options { json: true, raw_params: false, full: false };
    for name in ["wind-waker-room", "special-floats", "name-with-bytes-after-nul"] {
        wanted.push((format!("{name}.json"), dump(&fixtures::named(name), json)));
    }
    wanted
        .extend(GAMES.map(|(game, actors)| {
            (format!("{}-names.ron", game.slug()), every_name(game, actors))
        }));
    if repo::is_blessing() && !folder(RELEASED).exists() {
        fs::create_dir_all(folder(RELEASED)).unwrap();
        for (name, text) in &wanted {
            fs::write(
                folder(RELEASED).join(name),
                format!("{text}{BYTES}{}*/\n", listing(&pack(text))),
            )
            .unwrap();
        }
    }

    let frozen = frozen();
    let code = |line: &str| line.split(" // ").next().unwrap_or(line).trim().to_owned();
    let lines: HashSet<_> =
        frozen.iter().flat_map(|file| file.1.lines().map(|line| (&file.0, code(line)))).collect();
    // A fixture from after the release has no frozen file.
    wanted.retain(|file| file.0.ends_with("-names.ron") || folder(RELEASED).join(&file.0).exists());
    // These were hex, and are now read as entries. Their frozen texts still pack.
    wanted.retain(|file| !["entries-at-offset-0.ron", "old-size-events.ron"].contains(&&*file.0));
    for (name, text) in &wanted {
        // The first release did not escape what is not ASCII.
        let missing = text
            .lines()
            .filter(|line| !line.contains("\\u"))
            .find(|line| !lines.contains(&(name, code(line))));
        assert_eq!(missing, None, "{name} lacks a line: a released format never changes");
    }
}

/// Each game, and the start of a chunk that can hold any of its actors.
const GAMES: [(Game, &str); 3] =
    [(Game::WindWaker, "ACTR"), (Game::TwilightPrincess, "ACTR"), (Game::SkywardSword, "OBJ ")];

/// A text with every default, every actor, each parameter alone, and every name of a value.
fn every_name(game: Game, actor_chunk: &str) -> String {
    let schema = Schemas::builtin().game(game).in_format(RELEASED);
    let mut text = format!("Layout(format: {RELEASED}, game: {game}, chunks: [\n");
    let mut unused: Vec<_> = schema
        .enums()
        .flat_map(|values| values.values().map(|value| (values.name(), value.1)))
        .collect();
    let is_general =
        |chunk: &&ChunkSchema| chunk.about.only_in.is_empty() && !chunk.records().is_empty();
    for chunk in schema.chunks().filter(is_general) {
        let record = chunk.records()[0];
        let mut entries = vec![defaults(record)];
        for field in record
            .fields()
            .iter()
            .filter(|field| Some(field.name()) != record.actor_field().map(Field::name))
        {
            entries.extend(
                take_names(field, &mut unused)
                    .iter()
                    .map(|name| format!("({}: {name})", field.name())),
            );
        }
        if chunk.base() == actor_chunk {
            entries.extend(actors(game, record, &mut unused));
        }
        let entries: String = entries.iter().map(|entry| format!("{entry},\n")).collect();
        writeln!(text, "(magic: {:?}, entries: [\n{entries}]),", chunk.base()).unwrap();
    }
    let mut fields = schema.records().flat_map(Record::fields).filter_map(Field::values);
    let left_out = fields.find_map(|values| unused.iter().find(|name| name.0 == values.name()));
    assert_eq!(left_out, None, "{game}");
    text + "])\n"
}

fn defaults(record: &'static Record) -> String {
    let entry = EntryBuf::new(record);
    let lists = entry
        .as_entry()
        .lists()
        .map(|(list, _)| format!("{}: [{}]", list.name(), defaults(list.record())));
    format!("({})", lists.collect::<Vec<_>>().join(", "))
}

fn actors(
    game: Game,
    record: &'static Record,
    unused: &mut Vec<(&str, &'static str)>,
) -> Vec<String> {
    let mut entries = Vec::new();
    for class in Schemas::builtin()
        .game(game)
        .in_format(RELEASED)
        .classes()
        .filter(|class| !class.actors.is_empty())
    {
        entries.extend(class.actors.iter().map(|actor| format!("(name: {:?})", actor.name)));
        let (name, mut entry) = (&class.actors[0].name, EntryBuf::new(record));
        entry.as_mut().set_actor(name).unwrap();
        for field in record.params_of(&class.name) {
            let values = [opposite(field, &entry).to_string()]
                .into_iter()
                .chain(take_names(field, unused).into_iter().map(String::from));
            entries.extend(
                values
                    .map(|value| format!("(name: {name:?}, params: ({}: {value}))", field.name())),
            );
        }
    }
    entries
}

/// The value that flips every bit of the field, and so shows which bits it has.
fn opposite(field: &Field, entry: &EntryBuf) -> Value<'static> {
    let number = entry.as_entry().number(field).unwrap();
    let mask = field.mask().unwrap_or(u32::MAX >> (32 - 8 * field.bytes().len()));
    let candidates =
        [number ^ i64::from(mask >> mask.trailing_zeros()), !number, number ^ i64::from(mask)];
    candidates
        .map(Value::Int)
        .into_iter()
        .find(|value| entry.clone().as_mut().set_field(field, value).is_ok())
        .unwrap()
}

/// Takes from `unused` the names that the field can hold.
fn take_names(field: &Field, unused: &mut Vec<(&str, &'static str)>) -> Vec<&'static str> {
    let Some(values) = field.values().filter(|_| field.parts().is_empty()) else {
        return Vec::new();
    };
    let bits = field.mask().map_or(8 * field.bytes().len() as u32, u32::count_ones);
    let fits = |name: &mut (&str, &str)| {
        name.0 == values.name() && values.number_of(name.1).is_some_and(|number| number < 1 << bits)
    };
    unused.extract_if(.., fits).map(|name| name.1).collect()
}
