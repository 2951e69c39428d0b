//! The editor at the other end: what it can do, and how it spells paths and positions.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::{Path, PathBuf},
};

use dzx_core::{
    diagnostic::Severity,
    ide::{FileSpan, Problem},
};
use lsp_server::Message;
use lsp_types::{Diagnostic, DiagnosticSeverity, Location, NumberOrString, Uri};
use serde_json::{Value, json};
use url::Url;

use super::positions::{Encoding, Lines};

#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    capabilities: Value,
    /// Each open file's own URI. Editors differ in how they escape one.
    pub open: HashMap<PathBuf, Uri>,
    /// The version of each open file.
    pub versions: HashMap<PathBuf, i32>,
    requests_sent: i32,
}

/// The path of a file. A text that is in no file has its URI for a path, which is never absolute.
pub fn path_of(uri: &Uri) -> PathBuf {
    let url = Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok())
        .unwrap_or_else(|| uri.as_str().replace('/', "%2F").into())
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    // In one piece, so that the editor wakes once.
    let mut framed = Vec::new();
    message.into().write(&mut framed)?;
    let mut output = io::stdout().lock();
    output.write_all(&framed).and_then(|()| output.flush())
}

impl Client {
    /// From the parameters of `initialize`.
    pub fn new(params: &Value) -> Self {
        let mut client = Self { capabilities: params["capabilities"].clone(), ..Self::default() };
        if client.lists("/general/positionEncodings", "utf-8") {
            client.encoding = Encoding::Utf8;
        }
        client
    }

    /// Whether it has the capability at this JSON pointer.
    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability) == Some(&Value::Bool(true))
    }

    /// Whether the list at this JSON pointer of its capabilities has `item`.
    pub fn lists(&self, capability: &str, item: &str) -> bool {
        let list = self.capabilities.pointer(capability).and_then(Value::as_array);
        list.is_some_and(|list| list.contains(&item.into()))
    }

    /// Sends a request whose answer does not matter.
    pub fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        send(lsp_server::Request::new(self.requests_sent.into(), method.into(), params))
    }

    /// Asks to be told of each file that changes on disk, if it can do that.
    pub fn watch_files(&mut self) -> io::Result<()> {
        if !self.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            return Ok(());
        }
        let registration = json!({
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
        });
        self.ask("client/registerCapability", json!({ "registrations": [registration] }))
    }

    pub fn lines<'t>(&self, text: &'t str) -> Lines<'t> {
        Lines::new(text, self.encoding)
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        // `url` leaves these as they are, which a strict reader of URIs refuses.
        let escape = |url: Url| {
            "[]|^".chars().fold(String::from(url), |it, mark| {
                it.replace(mark, &format!("%{:02X}", mark as u8))
            })
        };
        self.open
            .get(path)
            .cloned()
            .or_else(|| escape(Url::from_file_path(path).ok()?).parse().ok())
    }

    pub fn locations(&self, places: &[FileSpan]) -> Vec<Location> {
        let mut locations = Vec::new();
        for in_file in places.chunk_by(|a, b| a.path == b.path) {
            let (Some(uri), lines) = (self.uri(&in_file[0].path), self.lines(&in_file[0].text))
            else {
                continue;
            };
            locations
                .extend(in_file.iter().map(|it| Location::new(uri.clone(), lines.range(&it.span))));
        }
        locations
    }
}

pub fn diagnostic(lines: &Lines, problem: &Problem) -> Diagnostic {
    let severity = match problem.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let help = problem.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    Diagnostic {
        range: lines.range(&problem.span),
        severity: Some(severity),
        code: problem.code.clone().map(NumberOrString::String),
        source: Some("dzx".into()),
        message: format!("{}{help}", problem.message),
        ..Diagnostic::default()
    }
}
