//! Whole commands, each timed in turns with a yardstick, so that both meet the same conditions.
//!
//! `cargo bench --bench commands -- WORD` runs only the rows whose name holds WORD. It needs `cp`
//! and `sha256sum`, and 3 GB of temporary space for the image. `input/mod.rs` says how to give it
//! your own files.

#![allow(clippy::print_stdout, reason = "the table is the result")]

mod input;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use tempfile::TempDir;
use walkdir::WalkDir;

/// A row gets at least so many runs, and more until this much time is spent.
const RUNS: usize = 5;
const BUDGET: Duration = Duration::from_secs(1);

/// A name, and the command to time with its yardstick.
type Row = (&'static str, fn(&Bench) -> [Command; 2]);

const ROWS: [Row; 10] = [
    ("verify / sha256sum", |bench| {
        let game = bench.corpus.path("wind-waker-loose");
        let mut hash = Command::new("sha256sum");
        hash.args(files(&game, ""));
        [dzx(&["verify"], &[&game]), hash]
    }),
    ("dump the median room / --version", |bench| {
        let mut rooms = files(&bench.corpus.path("wind-waker-loose"), ".dzr");
        rooms.sort_by_cached_key(|room| fs::metadata(room).unwrap().len());
        [dzx(&["dump"], &[&rooms[rooms.len() / 2]]), dzx(&["--version"], &[])]
    }),
    ("compressed edit / plain edit", |bench| {
        ["compressed", "plain"].map(|kind| bench.edit(&format!("large/{kind}/Room44.arc"), &[]))
    }),
    ("find / verify", |bench| bench.beside_verify(&["find", "switch = 0x2A"], &[])),
    ("flags / verify", |bench| bench.beside_verify(&["flags"], &[])),
    ("check / verify", |bench| bench.beside_verify(&["check"], &[])),
    ("map / verify", |bench| bench.beside_verify(&["map", "-o"], &[&bench.output("game.html")])),
    ("diff / verify", |bench| bench.beside_verify(&["diff"], &[&bench.edited_game()])),
    ("diff of 100,000 actors / of 10,000", |bench| {
        [100_000, 10_000].map(|count| {
            let room = bench.corpus.path(&format!("large/{count}-actors.dzr"));
            dzx(&["diff"], &[&room, &bench.edited_room(&room)])
        })
    }),
    ("edit into a full-size image / cp", |bench| {
        let mut copy = Command::new("cp");
        copy.args([bench.corpus.path("full-size.iso"), bench.output("copy.iso")]);
        [bench.edit("full-size.iso", &["--stage", "sea", "--room", "44"]), copy]
    }),
];

fn main() {
    let word = env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let bench = Bench { corpus: input::Corpus::open(), scratch: TempDir::new().unwrap() };
    println!("{:36} {:>12} {:>12} {:>7}", "medians", "command", "yardstick", "ratio");
    for (name, commands) in ROWS.iter().filter(|row| row.0.contains(&word)) {
        let [ours, other] = bench.medians(commands(&bench)).map(|time| time.as_secs_f64() * 1e3);
        println!("{name:36} {ours:>9.2} ms {other:>9.2} ms {:>7.2}", ours / other);
    }
}

fn dzx(args: &[&str], paths: &[&Path]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dzx"));
    command.env_remove("DZX_SCHEMAS").args(args).args(paths);
    command
}

/// The files under a folder whose names have this ending.
fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file() && path.to_string_lossy().ends_with(ending)).collect()
}

/// Runs a command to its end, and returns what it printed.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    // For these two, 1 is an answer: they found something.
    let reports = command.get_args().next().is_some_and(|verb| verb == "check" || verb == "diff");
    let worked = output.status.success() || reports && output.status.code() == Some(1);
    assert!(worked, "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

struct Bench {
    corpus: input::Corpus,
    scratch: TempDir,
}

impl Bench {
    /// The first run of each is not counted, as it fills the file cache.
    fn medians(&self, mut commands: [Command; 2]) -> [Duration; 2] {
        let (mut times, start) = ([Vec::new(), Vec::new()], Instant::now());
        while times[0].len() <= RUNS || start.elapsed() < BUDGET {
            for (command, times) in commands.iter_mut().zip(&mut times) {
                fs::create_dir(self.output("")).unwrap();
                let start = Instant::now();
                run(command.stdout(Stdio::null()));
                times.push(start.elapsed());
                fs::remove_dir_all(self.output("")).unwrap();
            }
        }
        times.map(|mut times| {
            times.remove(0);
            times.sort();
            times[times.len() / 2]
        })
    }

    /// A path that is free at the start of every run.
    fn output(&self, name: &str) -> PathBuf {
        self.scratch.path().join("out").join(name)
    }

    /// A command that takes the whole game last, and `verify` of that game.
    fn beside_verify(&self, args: &[&str], paths: &[&Path]) -> [Command; 2] {
        let game = self.corpus.path("wind-waker");
        [dzx(args, &[paths, &[&game]].concat()), dzx(&["verify"], &[&game])]
    }

    /// The command that packs a room, with one more actor, into a copy of an input.
    fn edit(&self, input: &str, selector: &[&str]) -> Command {
        let (source, text) = (self.corpus.path(input), self.kept(input).with_extension("ron"));
        let room = run(dzx(&["dump"], &[&source]).args(selector));
        fs::write(&text, with_twin(&room)).unwrap();
        let output = self.output(input.rsplit('/').next().unwrap());
        let mut pack = dzx(&["pack"], &[&text]);
        pack.arg("--into").arg(source).args(selector).arg("-o").arg(output);
        pack
    }

    /// A copy of a loose room, with one more actor.
    fn edited_room(&self, room: &Path) -> PathBuf {
        let copy = self.kept(room.file_name().unwrap());
        let text = copy.with_extension("ron");
        fs::write(&text, with_twin(&run(&mut dzx(&["dump"], &[room])))).unwrap();
        run(&mut dzx(&["pack", "-o"], &[&copy, &text]));
        copy
    }

    /// A copy of the whole game, with one more actor in every room that has any.
    fn edited_game(&self) -> PathBuf {
        let (game, copy, tree) =
            (self.corpus.path("wind-waker"), self.kept("game"), self.kept("text"));
        run(Command::new("cp").arg("-RL").args([&game, &copy]));
        run(&mut dzx(&["dump", "-o"], &[&tree, &game]));
        for path in files(&tree, ".dzr.ron") {
            fs::write(&path, with_twin(&fs::read_to_string(&path).unwrap())).unwrap();
        }
        run(&mut dzx(&["pack", "--in-place", "--into"], &[&copy, &tree]));
        copy
    }

    /// A path that lasts from run to run.
    fn kept(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.scratch.path().join("kept").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

/// A layout's text with the first entry of `ACTR`, if there is one, written twice.
fn with_twin(text: &str) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let opens = |line: &&str| line.contains(r#"magic: "ACTR""#) && line.ends_with("[\n");
    if let Some(chunk) = lines.iter().position(opens) {
        lines.insert(chunk + 1, lines[chunk + 1]);
    }
    lines.concat()
}
