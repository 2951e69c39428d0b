//! The text of an open file, what sort of file it is, and what can be read of it.

use std::{path::Path, sync::Arc};

use crate::{
    Layout, Schemas,
    formats::{
        binary, names,
        text::{self, incremental::Reading},
    },
    model::schema::FORMAT,
    project::Manifest,
    syntax::tree::Term,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    /// Also an event list or collision.
    Layout,
    Patch,
    Schema,
    Manifest,
}

#[derive(Clone)]
pub(super) struct Buffer {
    /// Nothing for a file that is not dzx's.
    pub language: Option<Language>,
    /// Only a layout's has a [`Reading::parsed`].
    pub reading: Arc<Reading>,
    /// A layout's latest version without mistakes.
    pub sound: Option<Arc<Reading>>,
    /// The layout with the names of its text's format, if that is an old one.
    old_format: Option<Arc<Layout>>,
}

impl Buffer {
    pub fn new(path: &Path, text: Arc<str>, schemas: Schemas) -> Self {
        Self::read(detect(path, &text), text, None, schemas)
    }

    /// The same file with another text. While its first lines are being typed, it stays what it was.
    pub fn edited(&self, path: &Path, text: Arc<str>, schemas: Schemas) -> Self {
        let is_same_sort = text::first_word(&text) == text::first_word(self.text());
        let language = self.language.filter(|_| is_same_sort).or_else(|| detect(path, &text));
        Self::read(language.or(self.language), text, self.sound.clone(), schemas)
    }

    fn read(
        language: Option<Language>,
        text: Arc<str>,
        sound: Option<Arc<Reading>>,
        schemas: Schemas,
    ) -> Self {
        if language != Some(Language::Layout) {
            let (outline, errors) = Term::parse(if language.is_some() { &text } else { "()" });
            let reading = Arc::new(Reading { text, outline, parsed: None, errors });
            return Self { language, reading, sound: None, old_format: None };
        }
        let edited = sound.as_ref().and_then(|sound| sound.edited(&text));
        let reading = Arc::new(edited.unwrap_or_else(|| Reading::of(text, schemas)));
        let old_format = reading.parsed.as_ref().filter(|it| it.format != FORMAT).map(|parsed| {
            let mut layout = parsed.layout.clone();
            layout.set_format(parsed.format);
            Arc::new(layout)
        });
        let sound = if reading.errors.is_empty() { Some(reading.clone()) } else { sound };
        Self { language, reading, sound, old_format }
    }

    pub fn text(&self) -> &str {
        &self.reading.text
    }

    pub fn layout(&self) -> Option<&Layout> {
        self.reading.parsed.as_ref().map(|parsed| &parsed.layout)
    }

    /// Its layout, with the names that its text uses.
    pub fn layout_as_written(&self) -> Option<&Layout> {
        self.old_format.as_deref().or(self.layout())
    }

    /// A text without mistakes that stands for it, as far as there is one.
    pub fn sound_text(&self) -> Option<Vec<u8>> {
        let written = || Some(text::write(self.layout()?, &Default::default()).into_bytes());
        self.sound.as_ref().map(|sound| sound.text.as_bytes().to_vec()).or_else(written)
    }

    /// Whether its layout can be written as bytes. A project leaves out a text whose layout cannot.
    pub fn is_writable(&self) -> bool {
        self.layout().is_some_and(|layout| binary::write(layout).is_ok())
    }

    /// JSON is read and explained, but nothing is written into it.
    pub fn is_json(&self) -> bool {
        self.text()[self.reading.outline.span()].starts_with('{')
    }
}

/// Other programs have RON files too, and even call some of them `Layout`. Ours name a game.
fn detect(path: &Path, text: &str) -> Option<Language> {
    const HEAD: usize = 64 << 10;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.eq_ignore_ascii_case(Manifest::FILE) {
        return Some(Language::Manifest);
    } else if names::strip_text(&name).is_some_and(names::is_member) {
        return Some(Language::Layout);
    }
    let root = Term::outline(&text[..text.floor_char_boundary(HEAD)], 1);
    let (game, has) = (root.member("game")?, |key| root.member(key).is_some());
    let is_ours =
        game.as_game().is_ok() || root.member("format").is_some_and(|it| it.as_int().is_some());
    match &*text::first_word(text).to_ascii_lowercase() {
        _ if !is_ours => None,
        "layout" => Some(Language::Layout),
        "patch" => Some(Language::Patch),
        "schema" => Some(Language::Schema),
        _ if game.as_game().is_err() || !has("format") => None,
        _ if has("steps") => Some(Language::Patch),
        _ if ["records", "classes", "enums", "roles", "stages"].into_iter().any(has) => {
            Some(Language::Schema)
        }
        _ => has("chunks").then_some(Language::Layout),
    }
}
