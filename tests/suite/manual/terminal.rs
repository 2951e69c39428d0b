//! Does what a reader of the manual does, with no shell, so that it runs on every system.

use std::{fs, io::Read};

use crate::support::{DZX, Scratch};

/// A folder in which commands are typed.
pub struct Terminal<'a> {
    scratch: &'a Scratch,
    /// Where `cd` has led: nothing, or a path that ends in `/`.
    folder: String,
}

impl<'a> Terminal<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self { scratch, folder: String::new() }
    }

    /// Runs `cd`, `git` or `dzx`. Gives the exit code, and both streams as a terminal shows them.
    pub fn run(&mut self, line: &str) -> (i32, String) {
        let parts = line.split('"').enumerate();
        let words: Vec<_> = parts
            .flat_map(|(place, part)| match place % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            })
            .collect();
        match words[..] {
            ["cd", folder] => {
                self.folder = format!("{}{folder}/", self.folder);
                (0, String::new())
            }
            ["git", ref rest @ ..] => {
                let run =
                    self.scratch.git(&format!("-C './{}' '{}'", self.folder, rest.join("' '")));
                (run.code, run.stdout + &run.stderr)
            }
            ["dzx", ref rest @ ..] => {
                let (mut reader, writer) = std::io::pipe().unwrap();
                let mut child = (self.scratch.command(DZX))
                    .current_dir(self.scratch.path(&self.folder))
                    .args(rest)
                    .stdout(writer.try_clone().unwrap())
                    .stderr(writer)
                    .spawn()
                    .unwrap();
                let mut output = String::new();
                reader.read_to_string(&mut output).unwrap();
                // The manual's reader has git, and Wine has none.
                let lines = output.split_inclusive('\n');
                let output =
                    lines.filter(|it| !it.starts_with("note: git was not set up")).collect();
                (child.wait().unwrap().code().unwrap(), output)
            }
            _ => panic!("not every system has this command: {line}"),
        }
    }

    /// Runs the commands of a `console` block, and gives the block as it should be.
    pub fn transcript(&mut self, block: &str) -> String {
        let lines = block.lines().filter_map(|line| line.strip_prefix("$ "));
        lines.map(|line| format!("$ {line}\n{}", self.run(line).1)).collect()
    }

    /// Follows a `diff` block of three lines: `--- FILE`, `-OLD` and `+NEW`.
    pub fn edit(&self, block: &str) {
        let [file, old, new] = block.lines().collect::<Vec<_>>()[..] else { panic!("{block}") };
        let file = format!("{}{}", self.folder, file.strip_prefix("--- ").unwrap());
        let text = fs::read_to_string(self.scratch.path(&file)).unwrap();
        assert_eq!(text.matches(&old[1..]).count(), 1, "{block}{text}");
        self.scratch.edit(&file, &old[1..], &new[1..]);
    }
}

/// A character of a command that sh, PowerShell and cmd.exe do not all take in the same way.
pub fn unportable(line: &str) -> Option<char> {
    line.split('"').enumerate().find_map(|(place, part)| {
        let special = if place % 2 == 0 { "$`\\'#&;,(){}@<^" } else { "$`\\" };
        part.chars().find(|c| special.contains(*c))
    })
}
