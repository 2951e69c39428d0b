//! Serves the editor to a browser on this machine, and to nothing else.
//!
//! There are two addresses, both below a secret: the page, and one for its requests. No address names a file.

use std::{io::Read, net::Ipv4Addr, sync::Mutex};

use anyhow::{Context, anyhow};
use dzx_core::map::Editor;
use tiny_http::{Header, Method, Request, Response};

/// The most bytes of a request. Moving every entry of the sea at once takes a tenth of this.
const LARGEST_REQUEST: u64 = 16 << 20;

const HEADERS: [(&str, &str); 5] = [
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "DENY"),
];

/// A status, a content type and a body.
type Reply = (u16, &'static str, Vec<u8>);

pub struct Server {
    listener: tiny_http::Server,
    port: u16,
    secret: String,
    editor: Mutex<Editor>,
}

impl Server {
    /// Listens on a port of 127.0.0.1; with 0, on any that is free.
    pub fn bind(editor: Editor, port: u16) -> anyhow::Result<Self> {
        let listener = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            anyhow!("port {port}: {error}; name another with --port, or leave that out")
        })?;
        let port = listener.server_addr().to_ip().context("the server has no port")?.port();
        let secret = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
        Ok(Self { listener, port, secret, editor: Mutex::new(editor) })
    }

    /// The page's address. Whoever has it can edit the source.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// Answers requests until the process ends. Each has a thread, so that one slow sender holds up no other.
    pub fn run(&self) {
        std::thread::scope(|scope| {
            for mut request in self.listener.incoming_requests() {
                scope.spawn(move || {
                    let (status, sort, body) = self.reply(&mut request);
                    let headers = HEADERS.into_iter().chain([("Content-Type", sort)]);
                    let headers =
                        headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok());
                    let response = Response::from_data(body)
                        .with_status_code(status)
                        .with_chunked_threshold(usize::MAX);
                    // The browser may have gone on to something else.
                    _ = request.respond(headers.fold(response, Response::with_header));
                });
            }
        });
    }

    fn reply(&self, request: &mut Request) -> Reply {
        let plain = |status, text: &str| (status, "text/plain; charset=utf-8", text.into());
        let Some(rest) = self.admit(request).map(str::to_owned) else {
            return plain(403, "Open the address that dzx edit printed, as a whole.");
        };
        let mut body = Vec::new();
        let read = request.as_reader().take(LARGEST_REQUEST + 1).read_to_end(&mut body);
        if !read.is_ok_and(|size| size as u64 <= LARGEST_REQUEST) {
            return plain(413, "The request is too large, or was cut short.");
        }
        let Ok(mut editor) = self.editor.lock() else {
            return plain(500, "The editor has failed. Start it again: unsaved edits come back.");
        };
        match (request.method(), &*rest) {
            (Method::Get, "") => match editor.page() {
                Ok(page) => (200, "text/html; charset=utf-8", page.into()),
                Err(error) => plain(500, &error.to_string()),
            },
            (Method::Post, "api") => match editor.answer(&body) {
                Ok(answer) => (200, "application/octet-stream", answer),
                Err(refusal) => (422, "application/json", refusal),
            },
            _ => plain(404, "There is nothing here."),
        }
    }

    /// What follows the secret in the address, if the request has that, is for this server by a name
    /// that no other site can take, and does not come from another site's page.
    fn admit<'a>(&self, request: &'a Request) -> Option<&'a str> {
        let values = |name: &'static str| {
            let headers = request.headers().iter();
            headers.filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str())
        };
        // A browser leaves out the usual port.
        let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
        let host = values("Host").next()?;
        let is_own = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}{port}"));
        let is_from_here =
            values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host));
        let (given, rest) = request.url().strip_prefix('/')?.split_once('/')?;
        // In the same time wherever the first wrong letter is.
        let differing = given.bytes().zip(self.secret.bytes()).fold(0, |all, (a, b)| all | a ^ b);
        (is_own && is_from_here && given.len() == self.secret.len() && differing == 0)
            .then_some(rest)
    }
}
