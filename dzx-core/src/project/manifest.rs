//! `dzx.ron`, which makes a folder a mod project. `docs/projects.md` describes it.

use std::{ops::Range, path::Path};

use itertools::Itertools;

use crate::{
    Game,
    diagnostic::{Cause, Diagnostic, Diagnostics, Error, suggest},
    files::{self, Stamp},
    formats::names::strip_folder,
    model::schema::{FORMAT, check_format},
    syntax::{
        splice::{Item, Splices},
        tree::{Form, NamedTerm, Term},
    },
};

/// The folder of a project that mirrors the disc.
pub(crate) const FILES: &str = "files";
/// The one that its patches lie in.
pub(crate) const PATCHES: &str = "patches";
/// The most bytes in a manifest.
const MAX_SIZE: usize = 4 << 20;

pub(crate) const KEYS: [&str; 12] = [
    "format",
    "name",
    "game",
    "id",
    "version",
    "author",
    "description",
    "patches",
    "variables",
    "copy",
    "delete",
    "allow",
];

/// What a project's `dzx.ron` says.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// What players see the mod as.
    pub name: String,
    /// The game that it is a mod of.
    pub game: Game,
    /// These four are for packages, and may be left out.
    pub(crate) id: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) description: Option<String>,
    /// Below the project's folder, in the order in which they run.
    pub(crate) patches: Vec<Listed>,
    pub(crate) variables: Vec<(String, Term)>,
    /// What to take from the user's game, and the path that it gets.
    pub(crate) copy: Vec<[Listed; 2]>,
    pub(crate) delete: Vec<Listed>,
    /// The codes of the checks that are left out.
    pub(crate) allow: Vec<String>,
    /// What messages call it.
    file: String,
    text: String,
}

/// A path in the manifest, with `/` between its names.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub path: String,
    pub span: Range<usize>,
}

impl Manifest {
    /// The name of its file.
    pub const FILE: &str = "dzx.ron";
    /// In `allow`, this is no check: it allows text that moves entries which others point at.
    pub(crate) const SHIFTS: &str = "shifts";

    /// The codes in `allow` that are those of checks.
    pub(crate) fn allowed_checks(&self) -> Vec<String> {
        self.allow.iter().filter(|code| !code.eq_ignore_ascii_case(Self::SHIFTS)).cloned().collect()
    }

    /// The folder of the project that a path names, as that folder or as its manifest.
    pub fn folder_of(path: &Path) -> Option<&Path> {
        let is_named = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(Self::FILE));
        let folder = if is_named { path.parent()? } else { path };
        let folder = if is_named && folder.as_os_str().is_empty() { ".".as_ref() } else { folder };
        Stamp::of(&folder.join(Self::FILE)).map(|_| folder)
    }

    /// Reads the manifest of the project in a folder.
    ///
    /// # Errors
    /// It cannot be read, or as for [`read`](Self::read).
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let (file, text) = files::read_text(&folder.join(Self::FILE))?;
        Ok(Self::read(&file, &text)?)
    }

    /// Reads its text, which messages call `file`.
    ///
    /// # Errors
    /// The text has mistakes; all are reported.
    pub fn read(file: &str, text: &str) -> Result<Self, Diagnostics> {
        let locate = |mistakes| Diagnostics::new(file, text, mistakes);
        if text.len() > MAX_SIZE {
            let message = format!("a manifest holds at most {} MiB", MAX_SIZE >> 20);
            return Err(locate(vec![Diagnostic::error(0..0, message)]));
        }
        let term = Term::read(text).map_err(locate)?;
        let mut reader = Reader { term: &term, mistakes: Vec::new() };
        reader.check_keys().map_err(|mistake| locate(vec![mistake]))?;
        let (name, game) = (reader.required("name", name), reader.required("game", Term::as_game));
        let manifest = Self {
            name: name.unwrap_or_default(),
            game: game.unwrap_or(Game::ALL[0]),
            id: reader.optional("id", id),
            version: reader.optional("version", string),
            author: reader.optional("author", string),
            description: reader.optional("description", string),
            patches: reader.list("patches", path),
            variables: reader.optional("variables", Term::named_values).unwrap_or_default(),
            copy: reader.list("copy", copy),
            delete: reader.list("delete", game_path),
            allow: reader.list("allow", string),
            file: file.to_owned(),
            text: text.to_owned(),
        };
        let targets = manifest.copy.iter().map(|[_, to]| to);
        for list in [targets.collect_vec(), manifest.patches.iter().collect()] {
            let again = list.into_iter().duplicates_by(|it| it.path.to_lowercase());
            let twice = |it: &Listed| Diagnostic::error(it.span.clone(), "this is listed twice");
            reader.mistakes.extend(again.map(twice));
        }
        if reader.mistakes.is_empty() { Ok(manifest) } else { Err(locate(reader.mistakes)) }
    }

    /// The text of a new project's manifest.
    pub(crate) fn template(name: &str, game: Game) -> String {
        let name = Term::from(name);
        format!(
            "Mod(
    format: {FORMAT},
    name: {name},
    game: {game},
    version: \"0.1.0\",
    // Patches, such as \"patches/chests.ron\". They run in this order, after files/ is laid over the game.
    patches: [],
    // Values for their variables, such as (hard: true).
    variables: (),
    // What a build takes from the user's own game: (from: \"PATH\", to: \"PATH\").
    copy: [],
    // The files and members that the mod removes from the game.
    delete: [],
)
"
        )
    }

    /// The same with more items in the list called `key`. Its text keeps its comments.
    pub(crate) fn with(&self, key: &str, items: &[Term]) -> Result<Self, Diagnostics> {
        let (term, mut splices) = (Term::parse(&self.text).0, Splices::new(&self.text));
        let new = items.iter().map(|item| Item::New(item.to_string(), None));
        let (whole, old, new) = match term.member(key) {
            Some(list) => {
                (list.span(), list.children().map(Term::span).collect_vec(), new.collect())
            }
            None => {
                let whole = if let Form::Tagged(_, inner) = &term.form { inner } else { &term };
                let old = term.members().unwrap_or_default().iter().map(NamedTerm::extent);
                let list = format!("{key}: {}", Term::list(items.iter().cloned()));
                (whole.span(), old.collect(), vec![Item::New(list, None)])
            }
        };
        splices.edit_list(&whole, &old, (0..old.len()).map(Item::Kept).chain(new).collect());
        Self::read(&self.file, &splices.finish(0))
    }

    /// The same with more copies, each `[from, to]`, and more deletions; `None` if there are neither.
    pub(crate) fn extended(
        &self,
        copies: &[[String; 2]],
        deletions: &[String],
    ) -> Result<Option<Self>, Diagnostics> {
        let copy = |[from, to]: &[String; 2]| {
            Term::fields([("from", (&**from).into()), ("to", (&**to).into())])
        };
        let lists = [
            ("copy", copies.iter().map(copy).collect_vec()),
            ("delete", deletions.iter().map(|path| Term::from(&**path)).collect()),
        ];
        let mut lists = lists.iter().filter(|list| !list.1.is_empty());
        lists.try_fold(None, |new: Option<Self>, (key, items)| {
            new.as_ref().unwrap_or(self).with(key, items).map(Some)
        })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether the path in the game, or a folder or archive around it, is to be deleted.
    pub(crate) fn deletes(&self, path: &str) -> bool {
        self.delete.iter().any(|it| is_within(path, &it.path))
    }

    /// An error that is shown at a path of the manifest.
    pub(crate) fn error(&self, at: &Listed, why: String, help: Option<String>) -> Error {
        let mistake = Diagnostic::error(at.span.clone(), why).help(help);
        Cause::Text(Diagnostics::new(&self.file, &self.text, vec![mistake])).into()
    }
}

/// Whether a path is `outer` or lies within it, in any letter case.
pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    path.eq_ignore_ascii_case(outer) || strip_folder(path, outer).is_some()
}

/// A path in the game as a user may type it: with either slash, and from the project's own folder.
pub(crate) fn normalize(typed: &str) -> Result<String, &'static str> {
    let path = relative(typed.trim_start_matches(['/', '\\']))?;
    Ok(strip_folder(&path, FILES).unwrap_or(&path).to_owned())
}

fn relative(typed: &str) -> Result<String, &'static str> {
    let names = typed.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect_vec();
    if names.is_empty() {
        Err("this path is empty")
    } else if typed.starts_with(['/', '\\']) || typed.contains(':') || names.contains(&"..") {
        Err("this path leads out of the project, so no one else could build it")
    } else {
        Ok(names.join("/"))
    }
}

type Read<T> = fn(&Term) -> Result<T, Diagnostic>;

struct Reader<'a> {
    term: &'a Term,
    mistakes: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn missing(&self, key: &str) -> Diagnostic {
        let shape = format!("a manifest is `Mod(format: {FORMAT}, name: \"…\", game: WindWaker)`");
        let start = self.term.span.start;
        Diagnostic::error(start..start + 1, format!("this manifest has no `{key}`")).help(shape)
    }

    /// Fails if nothing else is worth reporting: a later format may have any other key.
    fn check_keys(&mut self) -> Result<(), Diagnostic> {
        let format = self.term.member("format").ok_or_else(|| self.missing("format"))?;
        let number = format.as_int().and_then(|number| number.try_into().ok());
        let number = number.ok_or_else(|| format.error("`format` takes a number"))?;
        check_format("projects", number, format.span())?;
        let members = self.term.members().unwrap_or_default();
        for NamedTerm { name, span, .. } in members {
            if !KEYS.iter().any(|key| key.eq_ignore_ascii_case(name)) {
                let mistake =
                    Diagnostic::error(span.clone(), format!("a manifest has no `{name}`"));
                self.mistakes.push(mistake.help(suggest::hint(name, KEYS)));
            }
        }
        self.mistakes.extend(self.term.named_values().err());
        Ok(())
    }

    fn optional<T>(&mut self, key: &str, read: Read<T>) -> Option<T> {
        read(self.term.member(key)?).map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    fn required<T>(&mut self, key: &str, read: Read<T>) -> Option<T> {
        if self.term.member(key).is_none() {
            self.mistakes.push(self.missing(key));
        }
        self.optional(key, read)
    }

    fn list<T>(&mut self, key: &str, read: Read<T>) -> Vec<T> {
        let Some(list) = self.term.member(key) else { return Vec::new() };
        let Form::List(items) = &list.form else {
            self.mistakes.push(list.error(format!("`{key}` takes a list, in square brackets")));
            return Vec::new();
        };
        items.iter().filter_map(|it| read(it).map_err(|it| self.mistakes.push(it)).ok()).collect()
    }
}

fn string(term: &Term) -> Result<String, Diagnostic> {
    term.as_str().map(str::to_owned).ok_or_else(|| term.error("expected text in double quotes"))
}

fn name(term: &Term) -> Result<String, Diagnostic> {
    let name = Some(string(term)?).filter(|name| !name.trim().is_empty());
    name.ok_or_else(|| term.error("a mod needs a name"))
}

/// Dusklight loads no package with any other id.
fn id(term: &Term) -> Result<String, Diagnostic> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'))
    };
    let id = Some(string(term)?).filter(|id| id.split('.').all(is_word));
    id.ok_or_else(|| {
        term.error(
            "an id is words of small letters, digits and `_`, such as \"com.example.my_mod\"",
        )
    })
}

fn path(term: &Term) -> Result<Listed, Diagnostic> {
    Ok(Listed { path: relative(&string(term)?).map_err(|why| term.error(why))?, span: term.span() })
}

fn game_path(term: &Term) -> Result<Listed, Diagnostic> {
    Ok(Listed {
        path: normalize(&string(term)?).map_err(|why| term.error(why))?,
        span: term.span(),
    })
}

fn copy(term: &Term) -> Result<[Listed; 2], Diagnostic> {
    match (term.member("from"), term.member("to"), term.members()) {
        (Some(from), Some(to), Some([_, _])) => Ok([game_path(from)?, game_path(to)?]),
        _ => Err(term.error("a copy is `(from: \"PATH\", to: \"PATH\")`")),
    }
}
