//! Runs the real command in a scratch folder.
//!
//! ```ignore
//! let scratch = Scratch::with(&[("room.dzr", &bytes)]);
//! insta::assert_snapshot!(scratch.dzx("list room.dzr"));
//! scratch.dzx("find 'name = \"Bk\"' room.dzr").ok();
//! ```

use std::{
    collections::BTreeMap,
    fmt, fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

pub const DZX: &str = env!("CARGO_BIN_EXE_dzx");

/// A folder with the example's `game` and `text`.
pub fn example() -> Scratch {
    let scratch = Scratch::new();
    for archive in ["Stage.arc", "Room0.arc", "Room1.arc"] {
        let bytes = fs::read(crate::repo::path(&format!("examples/game/Cove/{archive}"))).unwrap();
        scratch.write(&format!("game/Cove/{archive}"), bytes);
    }
    scratch.dzx("dump game -o text").ok();
    scratch
}

/// Writes a Wind Waker disc with the example's stage and what `tests/fixtures/stand-in.ron` adds.
pub fn stand_in(scratch: &Scratch, name: &str) {
    let read = |path: &str| fs::read(crate::repo::path(path)).unwrap();
    let own = Scratch::with(&[("stand-in.ron", &read("tests/fixtures/stand-in.ron"))]);
    let files = ["Stage", "Room0", "Room1"].map(|it| {
        (format!("res/Stage/Cove/{it}.arc"), read(&format!("examples/game/Cove/{it}.arc")))
    });
    let files = files.each_ref().map(|(path, bytes)| (&**path, &**bytes));
    own.write("cove.iso", crate::build::disc::gamecube("GZLE01", &files));
    own.dzx("apply cove.iso stand-in.ron -o whole.iso").ok();
    scratch.write(name, own.read("whole.iso"));
}

/// A folder that lasts as long as the test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let scratch = Self::new();
        files.iter().for_each(|(name, bytes)| scratch.write(name, bytes));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Replaces the first `old` in a text file, which must have one.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        assert!(text.contains(old), "{name} has no {old:?}:\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// Every file below a folder by its path from there: hidden ones too, but for dzx's records.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(folder);
        let found =
            walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().path().to_owned());
        let name =
            |path: &PathBuf| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        found
            .filter(|path| path.is_file() && path.parent().unwrap().file_name().unwrap() != ".dzx")
            .map(|path| (name(&path), fs::read(path).unwrap()))
            .collect()
    }

    /// A program set to run in the folder, with none of the settings that would change dzx's output.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        for variable in [
            "DZX_SCHEMAS",
            "DZX_GAME",
            "DZX_DOLPHIN",
            "NO_COLOR",
            "CLICOLOR",
            "CLICOLOR_FORCE",
            "COLUMNS",
        ] {
            command.env_remove(variable);
        }
        command
    }

    /// Runs git where it finds dzx, and none of the user's settings. Arguments are split as for dzx.
    pub fn git(&self, arguments: &str) -> Run {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let own = PathBuf::from(DZX).with_file_name("");
        let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path)));
        let mut git = self.command("git");
        git.env("PATH", path.unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_CONFIG_GLOBAL", self.path("none"));
        // A hook that runs the tests has these set for the project's own repository.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
        Run::of(format!("git {arguments}"), git.args(words(arguments)), b"")
    }

    /// Runs dzx. Arguments are split at spaces, except within single quotes.
    pub fn dzx(&self, arguments: &str) -> Run {
        self.dzx_with_input(arguments, b"")
    }

    pub fn dzx_with_input(&self, arguments: &str, input: &[u8]) -> Run {
        Run::of(format!("dzx {arguments}"), self.command(DZX).args(words(arguments)), input)
    }
}

fn words(arguments: &str) -> impl Iterator<Item = &str> {
    arguments.split('\'').enumerate().flat_map(|(place, part)| {
        if place % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
    })
}

/// How a command ended. It displays as a transcript, for snapshots.
#[derive(Debug)]
pub struct Run {
    line: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Standard output as it came.
    pub bytes: Vec<u8>,
}

impl Run {
    pub fn of(line: String, command: &mut Command, input: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // A command that does not read its input may have ended already.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr]
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self {
            line,
            code: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
            bytes: output.stdout,
        }
    }

    /// Asserts exit code 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts exit code 2 and these words on standard error.
    #[track_caller]
    pub fn fails(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "expected {words:?} in\n{self}");
        self.exits(2)
    }

    /// The objects that `--json` printed.
    #[track_caller]
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "$ {}\n{}", self.line, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        writeln!(f, "--- exit {}", self.code)
    }
}
