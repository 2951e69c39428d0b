//! Reads the editor's messages. One that cannot be understood is reported, and the next is read.

use std::{
    io::{self, BufRead, Read},
    sync::mpsc::{Receiver, sync_channel},
    thread,
};

use lsp_server::Message;

/// A message, or why it is none.
pub type Incoming = Result<Message, String>;

/// The messages of standard input. They are read ahead, so that a burst of keystrokes is checked once.
pub fn incoming() -> Receiver<Incoming> {
    const READ_AHEAD: usize = 64;
    let (sender, receiver) = sync_channel(READ_AHEAD);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_body(&mut input) {
            if sender.send(parse(&body)).is_err() {
                break;
            }
        }
    });
    receiver
}

/// The next message's JSON, unless the input has ended.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = header.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

fn parse(body: &[u8]) -> Incoming {
    let json = String::from_utf8_lossy(body);
    let parsed = serde_json::from_str(&json)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&json)));
    parsed.map_err(|error| error.to_string())
}

/// An editor's text can hold half of a UTF-16 pair. U+FFFD takes its place, and has its length.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (json.to_owned(), 0);
    while let Some(skipped) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest))
    {
        at += skipped;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 12,
            (Some(0xD800..0xE000), _) => {
                mended.replace_range(at + 2..at + 6, "FFFD");
                6
            }
            _ => 2,
        };
    }
    mended
}
