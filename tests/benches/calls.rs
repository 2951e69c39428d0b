//! What each command asks of the library, from opening its source on: for each game, small and
//! large, and for each kind of source.

use std::path::{Path, PathBuf};

use divan::Bencher;
use dzx_core::{
    Game, Kind, Project, Schemas, check, convert,
    diff::Comparison,
    files::WriteOptions,
    flags::Inventory,
    map::{self, Map},
    ocarina,
    patch::{self, Command, Patch},
    project::{Change, Destination, Selection},
    query::Query,
    text,
};
use tempfile::TempDir;

const SOURCES: [&str; 16] = [
    "wind-waker-room",
    "large/10000-actors.dzr",
    "large/100000-actors.dzr",
    "large/plain/Room44.arc",
    "large/compressed/Room44.arc",
    "wind-waker-loose",
    "wind-waker-text",
    "wind-waker",
    "wind-waker.iso",
    "wind-waker.rvz",
    "twilight-princess-room",
    "twilight-princess-loose",
    "skyward-sword-room",
    "skyward-sword-loose",
    "ocarina-of-time-room",
    "ocarina-of-time.z64",
];

fn open(path: impl AsRef<Path>) -> Project {
    Project::open(path).unwrap()
}

fn source(name: &str) -> Project {
    open(crate::corpus().path(name))
}

fn time<T>(bencher: Bencher, name: &str, call: impl Fn(&Project) -> T) {
    let path = crate::corpus().path(name);
    bencher.bench_local(|| drop(call(&open(&path))));
}

fn all<T, E: std::fmt::Debug>(results: Vec<Result<T, E>>) -> Vec<T> {
    results.into_iter().map(Result::unwrap).collect()
}

/// A command for the first actor of every room.
fn command(name: &str, action: &str) -> Patch {
    let rooms = source(name).load().documents;
    let mut chunks = rooms.iter().flat_map(|room| room.layout.entries());
    let (chunk, _, actor) =
        chunks.find(|it| it.0.base() == *"ACTR" || it.0.base() == *"OBJ ").unwrap();
    let (mut command, magic) = (Command::new(action), chunk.base().to_string());
    let layer = chunk.layer().map_or("None".into(), |layer| layer.to_string());
    command.term("count", "", "All");
    if action == "Add" {
        command.text("chunk", "", &magic);
        command.term("layer", "", &layer);
        command.term("entry", "", &text::write_entry(actor, None, 0, &Default::default()));
    } else {
        command.text("where", "", &format!("chunk = {magic} and layer = {layer} and index = 0"));
    }
    if action == "Set" {
        command.field("new", "", "pos.y+=1");
    }
    command.finish().unwrap()
}

fn changes(source: &Project, patch: &Patch) -> Vec<Change> {
    let applied = patch::apply(source, std::slice::from_ref(patch), &Default::default()).unwrap();
    assert!(!applied.edits.is_empty());
    applied.edits.into_iter().map(|edit| edit.change).collect()
}

fn save(source: &Project, changes: &[Change]) -> TempDir {
    let folder = TempDir::new().unwrap();
    source
        .write(changes, &Destination::Path(folder.path().into()), &WriteOptions::default())
        .unwrap();
    folder
}

/// A mod that moves the first actor of every room, and the folder that holds it.
fn modded(name: &str) -> (PathBuf, TempDir) {
    let source = source(name);
    let folder = save(&source, &changes(&source, &command(name, "Set")));
    let file = source.path().file_name().filter(|_| !source.is_tree());
    (file.map_or(folder.path().into(), |file| folder.path().join(file)), folder)
}

#[divan::bench(args = SOURCES)]
fn list(bencher: Bencher, name: &str) {
    time(bencher, name, |source| all(source.scan(|found| found.read())));
}

#[divan::bench(args = SOURCES)]
fn verify(bencher: Bencher, name: &str) {
    time(bencher, name, |source| all(convert::verify(source)));
}

#[divan::bench(args = SOURCES)]
fn dump(bencher: Bencher, name: &str) {
    time(bencher, name, |source| all(convert::dump(source, &Default::default())));
}

#[divan::bench(args = SOURCES)]
fn pack(bencher: Bencher, name: &str) {
    let (path, folder) = modded(name);
    let (modded, text) = (open(&path), folder.path().join(".text"));
    let dumps = all(convert::dump(&modded, &Default::default()));
    convert::plan_dumps(&modded, dumps, &text).unwrap().commit(&WriteOptions::default()).unwrap();
    let binary = name.trim_end_matches("-text");
    time(bencher, binary, |source| convert::pack_into(&open(&text), source, &[]).unwrap().len());
}

#[divan::bench(args = SOURCES)]
fn find(bencher: Bencher, name: &str) {
    time(bencher, name, |source| {
        let query = Query::parse("switch = 0x2A").unwrap();
        query.search(std::slice::from_ref(source), |_| true, |_, site| site.index).unwrap()
    });
}

#[divan::bench(args = SOURCES)]
fn flags(bencher: Bencher, name: &str) {
    time(bencher, name, |source| {
        let inventory = Inventory::load(source);
        inventory.survey(&inventory.rules().unwrap()).uses().count()
    });
}

#[divan::bench(args = SOURCES)]
fn check(bencher: Bencher, name: &str) {
    time(bencher, name, |source| check::run(source, &Default::default()).unwrap());
}

#[divan::bench(args = SOURCES)]
fn map_picture(bencher: Bencher, name: &str) {
    let first = source(name).load().documents.swap_remove(0).location.clone();
    let selection = Selection { stage: first.stage().map(Into::into), ..Default::default() };
    let options = map::Options { selection, ..Default::default() };
    time(bencher, name, |source| Map::read(source, options.clone()).unwrap().svg().unwrap());
}

#[divan::bench(args = SOURCES)]
fn map_page(bencher: Bencher, name: &str) {
    time(bencher, name, |source| Map::read(source, Default::default()).unwrap().html().unwrap());
}

#[divan::bench(args = SOURCES)]
fn diff(bencher: Bencher, name: &str) {
    let (path, _folder) = modded(name);
    time(bencher, name, |source| Comparison::between(source, &open(&path), &Default::default()));
}

#[divan::bench(args = SOURCES)]
fn apply(bencher: Bencher, name: &str) {
    let (path, _folder) = modded(name);
    let comparison = Comparison::between(&source(name), &open(path), &Default::default());
    let text = comparison.to_patch().unwrap().to_string();
    time(bencher, name, |source| changes(source, &Patch::read("mod.ron", &text).unwrap()));
}

fn edit(bencher: Bencher, name: &str, action: &str) {
    let patch = command(name, action);
    time(bencher, name, |source| changes(source, &patch));
}

#[divan::bench(args = SOURCES)]
fn set(bencher: Bencher, name: &str) {
    edit(bencher, name, "Set");
}

#[divan::bench(args = SOURCES)]
fn add(bencher: Bencher, name: &str) {
    edit(bencher, name, "Add");
}

#[divan::bench(args = SOURCES)]
fn remove(bencher: Bencher, name: &str) {
    edit(bencher, name, "Remove");
}

/// Putting one edited room into a mod's folder.
#[divan::bench(args = SOURCES)]
fn write(bencher: Bencher, name: &str) {
    let source = source(name);
    let changes = changes(&source, &command(name, "Set"));
    bencher.bench_local(|| save(&source, &changes[..1]));
}

#[divan::bench(args = ["ocarina-of-time-room", "ocarina-of-time.z64"])]
fn objects(bencher: Bencher, name: &str) {
    time(bencher, name, |source| ocarina::object_space(source, &Default::default()).unwrap());
}

#[divan::bench(args = Game::ALL)]
fn explain(game: Game) {
    dzx_core::explain::look_up(Schemas::builtin(), &[game], "chest").unwrap();
}

#[divan::bench(args = Game::ALL)]
fn new(game: Game) -> String {
    text::write(&text::template(Schemas::builtin(), game, Kind::Room).unwrap(), &Default::default())
}
