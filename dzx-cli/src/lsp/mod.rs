//! The language server: the protocol's terms for what [`dzx_core::ide`] answers.

mod client;
mod positions;
mod publisher;
mod requests;
mod transport;

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use client::{Client, path_of, send};
use dzx_core::{Schemas, ide::Workspace};
use lsp_server::{ErrorCode, Message, Notification, Request, Response, ResponseError};
use lsp_types::{
    DidChangeTextDocumentParams, LogMessageParams, MessageType, ShowMessageParams, Uri,
    notification::{self as note, Notification as _},
};
use publisher::Publisher;
use serde_json::{Value, json};

/// So long after the last message, the user has stopped typing.
const PAUSE: Duration = Duration::from_millis(300);
/// After so long, the user may have run a command that changed files.
const ABSENCE: Duration = Duration::from_secs(1);

struct Server {
    workspace: Workspace,
    client: Client,
    publisher: Publisher,
    /// Where the user's own schemas are.
    schema_folder: Option<PathBuf>,
    is_shut_down: bool,
}

/// Serves the editor on standard input and output until it leaves. Gives whether it said `shutdown` first.
pub fn serve(schema_folder: Option<&Path>) -> io::Result<bool> {
    let (workspace, client, publisher) =
        (Workspace::new(Schemas::builtin()), Client::default(), Publisher::default());
    let schema_folder = schema_folder.map(std::path::absolute).transpose()?;
    let mut server = Server { workspace, client, publisher, schema_folder, is_shut_down: false };
    let (incoming, mut last_message) = (transport::incoming(), Instant::now());
    loop {
        let mut next = incoming.try_recv().map_err(|_| RecvTimeoutError::Timeout);
        if next.is_err() {
            guarded(|| server.publisher.catch_up(&mut server.workspace, &server.client))?;
            next = match server.publisher.has_work_for_a_pause() {
                true => incoming.recv_timeout(PAUSE.saturating_sub(last_message.elapsed())),
                false => incoming.recv().map_err(|_| RecvTimeoutError::Disconnected),
            };
        }
        if next.is_ok() {
            if last_message.elapsed() > ABSENCE {
                guarded(|| server.look_at_disk())?;
            }
            last_message = Instant::now();
        }
        match next {
            Ok(Ok(Message::Request(request))) => server.request(request)?,
            Ok(Ok(Message::Notification(it))) if it.method == note::Exit::METHOD => break,
            Ok(Ok(Message::Notification(it))) => guarded(|| server.notification(it))?,
            Ok(Ok(Message::Response(_))) => {}
            Ok(Err(why)) => log(&format!("a message was not understood: {why}"))?,
            Err(RecvTimeoutError::Timeout) => {
                guarded(|| server.publisher.use_pause(&mut server.workspace, &mut server.client))?
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(server.is_shut_down)
}

/// A bug that one text sets off must not take the editor's other files with it.
fn guarded(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| log(BUG))
}

const BUG: &str = "dzx ran into a bug of its own; standard error has the details";

fn log(message: &str) -> io::Result<()> {
    let params = LogMessageParams { typ: MessageType::ERROR, message: message.into() };
    send(Notification::new(note::LogMessage::METHOD.into(), params))
}

fn refusal(code: ErrorCode, message: impl Into<String>) -> Result<Value, ResponseError> {
    Err(ResponseError { code: code as i32, message: message.into(), data: None })
}

/// The file that the parameters of a message are about.
fn document(params: &Value) -> Option<PathBuf> {
    Some(path_of(&params["textDocument"]["uri"].as_str()?.parse::<Uri>().ok()?))
}

impl Server {
    fn request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        if method == "textDocument/codeAction" {
            // An edit must never rest on what a file used to hold.
            guarded(|| self.look_at_disk())?;
            guarded(|| self.publisher.catch_up(&mut self.workspace, &self.client))?;
        }
        let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)));
        send(Response {
            id,
            response_result: answer.unwrap_or_else(|_| refusal(ErrorCode::InternalError, BUG)),
        })
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        match (method, requests::handler(method)) {
            _ if self.is_shut_down => {
                refusal(ErrorCode::InvalidRequest, "the server has been shut down")
            }
            ("initialize", _) => {
                self.client = Client::new(&params);
                let info = json!({ "name": "dzx", "version": env!("CARGO_PKG_VERSION") });
                Ok(
                    json!({ "capabilities": requests::capabilities(self.client.encoding), "serverInfo": info }),
                )
            }
            ("shutdown", _) => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            (_, Some(handler)) => {
                let (path, client) = (document(&params).unwrap_or_default(), &self.client);
                let problems = self.publisher.problems(&path);
                let source = self.workspace.source(&path);
                handler(
                    source.map(|source| requests::File {
                        lines: client.lines(source.text()),
                        source,
                        client,
                        problems,
                    }),
                    params,
                )
            }
            (_, None) => {
                refusal(ErrorCode::MethodNotFound, format!("dzx does not answer {method}"))
            }
        }
    }

    fn notification(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        match (&*method, document(&params)) {
            (note::Initialized::METHOD, _) => {
                return self.load_schemas().and_then(|()| self.client.watch_files());
            }
            (note::DidChangeTextDocument::METHOD, Some(path)) => {
                let params = serde_json::from_value(params);
                return params.map(|it| self.change(path, it)).or_else(|it| log(&it.to_string()));
            }
            (note::DidOpenTextDocument::METHOD, Some(path)) => {
                let Ok(lsp_types::DidOpenTextDocumentParams { text_document: it }) =
                    serde_json::from_value(params)
                else {
                    return log("a file was opened without its text or its version");
                };
                self.workspace.set_text(&path, it.text.into());
                self.publisher.edited(&self.workspace, &path);
                self.client.versions.insert(path.clone(), it.version);
                self.client.open.insert(path, it.uri);
            }
            (note::DidCloseTextDocument::METHOD, Some(path)) => {
                self.workspace.close(&path);
                self.publisher.closed(&self.client, &path)?;
                self.client.open.remove(&path);
                self.client.versions.remove(&path);
            }
            (note::DidSaveTextDocument::METHOD, Some(path)) => {
                return self.files_changed(&[path]);
            }
            (note::DidChangeWatchedFiles::METHOD, _) => {
                let changes = params["changes"].as_array().into_iter().flatten();
                let paths =
                    changes.filter_map(|it| Some(path_of(&it["uri"].as_str()?.parse().ok()?)));
                return self.files_changed(&Vec::from_iter(paths));
            }
            _ => return Ok(()),
        }
        self.publisher.files_changed(&self.workspace);
        Ok(())
    }

    fn look_at_disk(&mut self) -> io::Result<()> {
        let changed = self.workspace.changed_on_disk();
        self.files_changed(&changed)
    }

    fn files_changed(&mut self, paths: &[PathBuf]) -> io::Result<()> {
        // The read-only copies that a check writes must not set off another.
        if paths.iter().filter(|path| self.workspace.file_changed(path)).count() > 0 {
            self.publisher.files_changed(&self.workspace);
        }
        let is_schema = |path: &PathBuf| self.schema_folder.iter().any(|it| path.starts_with(it));
        if paths.iter().any(is_schema) { self.load_schemas() } else { Ok(()) }
    }

    /// While the user's own have mistakes, the last ones without any stay.
    fn load_schemas(&mut self) -> io::Result<()> {
        match self.schema_folder.as_ref().map(Schemas::with_folder) {
            Some(Ok(schemas)) => self.workspace.set_schemas(schemas),
            Some(Err(error)) => {
                let message = format!("dzx cannot load your schemas: {error}");
                let params = ShowMessageParams { typ: MessageType::WARNING, message };
                send(Notification::new(note::ShowMessage::METHOD.into(), params))?;
            }
            None => {}
        }
        self.publisher.files_changed(&self.workspace);
        Ok(())
    }

    fn change(&mut self, path: PathBuf, params: DidChangeTextDocumentParams) {
        let Some(mut text) = self.workspace.text(&path).map(|text| text.to_string()) else {
            return;
        };
        for change in params.content_changes {
            let span =
                change.range.map_or(0..text.len(), |range| self.client.lines(&text).span(range));
            text.replace_range(span, &change.text);
        }
        self.workspace.set_text(&path, text.into());
        self.publisher.edited(&self.workspace, &path);
        self.client.versions.insert(path, params.text_document.version);
    }
}
