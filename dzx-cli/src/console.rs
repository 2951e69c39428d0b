//! All that the command prints, and the exit code that follows from it.
//!
//! Results go to standard output, and everything else to standard error. Printing cannot fail: a
//! closed pipe is ignored, and any other fault shows when the command ends.

use std::{
    fmt::Display,
    io::{self, BufWriter, IsTerminal, Write},
};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use dzx_core::{
    Error,
    diagnostic::{Diagnostics, Remedy, printable},
    project::Location,
};
use serde::Serialize;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const HEADING: Style = Style::new().bold();

/// The exit code. A later one outranks an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Yes,
    No,
    Failed,
}

pub struct Console {
    out: BufWriter<Box<dyn Write>>,
    fault: Option<io::Error>,
    colour: bool,
    quiet: bool,
    json: bool,
    /// Mistakes in a text are results too, and go to standard output as JSON.
    json_mistakes: bool,
    status: Status,
}

/// The fields with which every JSON report says where it is. Flatten it into the report.
#[derive(Serialize)]
pub struct Place<'a> {
    pub file: &'a str,
    pub stage: Option<&'a str>,
    pub room: Option<u8>,
}

impl<'a> From<&'a Location> for Place<'a> {
    fn from(location: &'a Location) -> Self {
        Self { file: location.path(), stage: location.stage(), room: location.room() }
    }
}

impl Console {
    pub fn new(colour: clap::ColorChoice, quiet: bool) -> Self {
        match colour {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => ColorChoice::Never.write_global(),
        }
        let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        // Without colour nothing filters the output, which may be binary.
        let out: Box<dyn Write> = if colour {
            Box::new(AutoStream::always(io::stdout()))
        } else {
            Box::new(io::stdout())
        };
        Self {
            out: BufWriter::with_capacity(64 << 10, out),
            fault: None,
            colour,
            quiet,
            json: false,
            json_mistakes: false,
            status: Status::Yes,
        }
    }

    /// Says that the command was given `--json`, which turns off progress and summaries.
    pub fn set_json(&mut self, json: bool) {
        self.json = json;
    }

    /// As [`set_json`](Self::set_json), for a command that also reports failing steps as JSON.
    pub fn set_json_with_mistakes(&mut self, json: bool) {
        (self.json, self.json_mistakes) = (json, json);
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn shows_progress(&self) -> bool {
        !self.quiet && !self.json && io::stderr().is_terminal()
    }

    /// Text from a file or a name, made safe for a terminal and styled if colour is on.
    pub fn paint(&self, style: Style, text: &str) -> String {
        let style = if self.colour { style } else { Style::new() };
        format!("{style}{}{style:#}", printable(text))
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>) {
        if self.fault.is_none() {
            self.fault = write(&mut self.out).err();
        }
    }

    /// Prints text as it is: a dump, or lines made with [`Self::paint`].
    pub fn raw(&mut self, text: &str) {
        self.write(|out| out.write_all(text.as_bytes()));
    }

    /// Prints one line, with its control characters escaped.
    pub fn line(&mut self, line: impl Display) {
        self.write(|out| writeln!(out, "{}", printable(&line.to_string())));
    }

    /// Prints a line that `--quiet` and `--json` leave out.
    pub fn summary(&mut self, line: impl Display) {
        if !self.quiet && !self.json {
            self.line(line);
        }
    }

    /// Prints one object on one line.
    pub fn json(&mut self, value: &impl Serialize) {
        self.json_text(&serde_json::to_string(value).expect("every key is a string"));
    }

    /// The same, for an object that is JSON already. What is not ASCII is escaped, so that no
    /// terminal obeys it and no code page garbles it.
    pub fn json_text(&mut self, mut json: &str) {
        while let Some((at, letter)) =
            (!json.is_ascii()).then(|| json.char_indices().find(|it| !it.1.is_ascii())).flatten()
        {
            self.raw(&json[..at]);
            letter
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|unit| self.raw(&format!("\\u{unit:04x}")));
            json = &json[at + letter.len_utf8()..];
        }
        self.raw(json);
        self.raw("\n");
    }

    /// Prints a binary file, unless that would garble a terminal.
    pub fn binary(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        let is_text = dzx_core::text::is_text(bytes);
        anyhow::ensure!(
            is_text || !io::stdout().is_terminal(),
            "the output is binary; redirect it, or name a file with -o"
        );
        self.write(|out| out.write_all(bytes));
        Ok(())
    }

    fn aside(&mut self, text: impl Display) {
        self.write(Write::flush);
        let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
    }

    fn labelled(&mut self, style: Style, label: &str, message: impl Display) {
        self.aside(format_args!("{style}{label}{style:#}: {}", printable(&message.to_string())));
    }

    pub fn note(&mut self, message: impl Display) {
        if !self.quiet {
            self.labelled(HEADING, "note", message);
        }
    }

    pub fn warning(&mut self, message: impl Display) {
        self.labelled(DOUBTFUL, "warning", message);
    }

    /// Shows mistakes or warnings at their places in a text.
    pub fn diagnostics(&mut self, diagnostics: &Diagnostics) {
        if !diagnostics.is_empty() {
            self.aside(format_args!("{}\n", diagnostics.styled(advice)));
        }
    }

    /// Reports a failure and makes the exit code 2. The command may go on.
    pub fn error(&mut self, error: impl Into<anyhow::Error>) {
        let error = error.into();
        self.status = Status::Failed;
        let own = error.downcast_ref::<Error>();
        match own.and_then(Error::diagnostics).or_else(|| error.downcast_ref()) {
            Some(diagnostics) => {
                if self.json_mistakes {
                    diagnostics.reports().for_each(|report| self.json(&report));
                }
                self.diagnostics(diagnostics);
            }
            None => {
                let help = own.and_then(Error::remedy).map(advice);
                if self.json_mistakes {
                    self.json(&serde_json::json!({
                        "file": own.map(|it| &it.file).filter(|it| !it.is_empty()),
                        "line": null, "column": null, "severity": "error",
                        "message": own.map_or_else(|| format!("{error:#}"), |it| it.cause.to_string()),
                        "help": help,
                    }));
                }
                let help = help.map(|it| format!("; {it}")).unwrap_or_default();
                self.fail(format_args!("{error:#}{help}"));
            }
        }
    }

    /// Says that the command has failed, and makes the exit code 2.
    pub fn fail(&mut self, message: impl Display) {
        self.status = Status::Failed;
        self.labelled(BAD, "error", message);
    }

    /// Reports each failure and keeps the rest.
    pub fn keep_good<T, E: Into<anyhow::Error>>(
        &mut self,
        results: impl IntoIterator<Item = Result<T, E>>,
    ) -> Vec<T> {
        results
            .into_iter()
            .filter_map(|result| result.map_err(|error| self.error(error)).ok())
            .collect()
    }

    /// Sends what has been written, for a command that then goes on running.
    pub fn flush(&mut self) {
        self.write(Write::flush);
    }

    /// Whether a failure has been reported.
    pub fn has_failed(&self) -> bool {
        self.status == Status::Failed
    }

    /// Makes the exit code 1, unless something failed.
    pub fn answer_no(&mut self) {
        self.status = self.status.max(Status::No);
    }

    pub fn finish(mut self) -> u8 {
        self.write(Write::flush);
        if let Some(fault) =
            self.fault.as_ref().filter(|fault| fault.kind() != io::ErrorKind::BrokenPipe)
        {
            self.error(anyhow::anyhow!("standard output: {fault}"));
        }
        self.status as u8
    }
}

/// How a user of the command gives or allows what the library asks for.
pub fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Select => "pick one with --stage, --room or --member",
        Remedy::TakeAll => "say --all to take them all, or --nth 0 for the first",
        Remedy::NameGame => "say which game with --game, or leave that out",
        Remedy::NameOwnGame => {
            "name your copy with `dzx init GAME` in the project, or set DZX_GAME"
        }
        Remedy::NameDolphin => "name its program with --dolphin PATH, or set DZX_DOLPHIN",
        Remedy::Adopt => "adopt it with `dzx init GAME NEW_DIR --from MOD`",
        Remedy::AllowInManifest => {
            "`dzx add` and `dzx remove` renumber what they can; new entries are safe at the end of \
             their chunk; `allow: [\"shifts\"]` in dzx.ron builds the text as it is"
        }
        Remedy::GiveBaseline => "give the game with --baseline GAME",
        Remedy::AssumeComplete => "give the game with --baseline GAME, or say --assume-complete",
        Remedy::AllowShifts => {
            "`dzx add` and `dzx remove` on the stage renumber what they can; new entries are safe at \
             the end of their chunk; --allow-shifts packs the text as it is"
        }
        Remedy::GiveRom => "give a ROM with --rom",
        Remedy::PackInto => "`dzx pack TEXT --into SOURCE` writes those",
        Remedy::ConfirmTarget => "if you mean it, name the target with --room or --stage",
        Remedy::WriteCopy => "write somewhere else with -o",
        Remedy::WriteFolder => "use -o DIR for the changed files",
        Remedy::EditInPlace => "name another output, or use --in-place to change a source",
        Remedy::AddToOutput => {
            "to add to it, run the command on it with --in-place and the game as --baseline \
             (on an image, with -o NEW.iso); or name another output, or discard it with --force"
        }
        Remedy::Overwrite => "name another output, or discard it with --force",
    }
}

/// The names of the chunks that are kept as hex, as far as they fit a note.
pub fn hex_list(names: &[String]) -> String {
    dzx_core::words::first_of(names, 20)
}
