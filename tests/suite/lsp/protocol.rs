//! The real command, spoken to as an editor does.

use std::{
    io::{BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use lsp_server::Message;
use serde_json::{Value, json};

use super::{ROOM, STAGE, check_out, project};
use crate::support::{DZX, Scratch};

struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    version: i64,
}

impl Server {
    fn start(scratch: &Scratch, capabilities: Value) -> Self {
        Self::with_options(scratch, &[], capabilities)
    }

    fn with_options(scratch: &Scratch, options: &[&str], capabilities: Value) -> Self {
        let mut child = scratch
            .command(DZX)
            .arg("lsp")
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { child, output, uri: String::new(), version: 0 };
        server.request("initialize", json!({ "capabilities": capabilities })).unwrap();
        server.notify("initialized", json!({}));
        server
    }

    fn send_raw(&mut self, body: &[u8]) {
        let input = self.child.stdin.as_mut().unwrap();
        write!(input, "Content-Length: {}\r\n\r\n", body.len())
            .and_then(|()| input.write_all(body))
            .unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(
            json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes(),
        );
    }

    fn read(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("the server has stopped")
    }

    /// The result, or the code of the error.
    fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        self.send_raw(
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
                .to_string()
                .as_bytes(),
        );
        loop {
            if let Message::Response(response) = self.read() {
                return response.response_result.map_err(|error| error.code);
            }
        }
    }

    fn at(&mut self, method: &str, (line, character): (u32, u32)) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri }, "position": { "line": line, "character": character } });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The diagnostics of the open file's latest version.
    fn diagnostics(&mut self) -> Value {
        loop {
            if let Message::Notification(it) = self.read()
                && it.params["version"] == self.version
            {
                return it.params["diagnostics"].clone();
            }
        }
    }

    fn open(&mut self, uri: String, text: &str) -> Value {
        (self.uri, self.version) = (uri, self.version + 1);
        let document =
            json!({ "uri": self.uri, "languageId": "ron", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics()
    }

    fn change(&mut self, range: Value, text: &str) -> Value {
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
        self.diagnostics()
    }

    fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.child.wait().unwrap().code()
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

fn uri(scratch: &Scratch, name: &str) -> String {
    url::Url::from_file_path(scratch.path(name)).unwrap().into()
}

#[test]
fn positions_are_right_with_japanese_and_any_line_end() {
    let scratch = Scratch::new();
    let lines = [
        "// 宝箱",
        "Layout(format: 2, game: WindWaker, chunks: [(magic: \"ACTR\", entries: [",
        "/* 敵😀 */ (name: \"item\", params: (item_id: Hart)),",
        "])])",
    ];
    // Before `Hart` are 40 ASCII letters, one of three bytes, and one of four bytes and two UTF-16 units.
    for (encodings, start) in [(json!(["utf-16"]), 43), (json!(["utf-8", "utf-16"]), 47)] {
        let mut server =
            Server::start(&scratch, json!({ "general": { "positionEncodings": encodings } }));
        for (number, end) in ["\n", "\r\n", "\r"].into_iter().enumerate() {
            let found = server.open(uri(&scratch, &format!("部屋 {number}.ron")), &lines.join(end));
            assert_eq!(found[0]["range"], range(2, start, start + 4), "{found}");
            assert_eq!(server.change(range(2, start + 1, start + 1), "e"), json!([]));
            assert_eq!(server.at("hover", (2, start + 1))["range"], range(2, start, start + 5));
            let edit = json!({ "range": range(2, start, start + 5), "newText": "Heart" });
            assert_eq!(server.at("completion", (2, start + 3))["items"][0]["textEdit"], edit);
        }
        assert_eq!(server.request("shutdown", Value::Null), Ok(Value::Null));
        assert_eq!(server.exit(), Some(0));
    }
}

#[test]
fn a_fix_is_for_one_version_and_sees_changes_that_the_editor_has_not_told_of() {
    let scratch = project();
    let mut server = Server::start(&scratch, json!({}));
    check_out(&scratch, STAGE);
    let spare = r#"(index: 2, name: "CoveView"),"#;
    let text = scratch.text(STAGE).replacen(
        "]),\n        (magic: \"2DMA",
        &format!("{spare}\n]), (magic: \"2DMA"),
        1,
    );
    let line = text.lines().position(|line| line.contains(spare)).unwrap() as u32;
    server.open(uri(&scratch, STAGE), &text);
    let params = json!({ "textDocument": { "uri": server.uri }, "range": range(line, 12, 12), "context": { "diagnostics": [] } });
    let mut fixes = || server.request("textDocument/codeAction", params.clone()).unwrap();
    assert_eq!(fixes()[0]["edit"]["documentChanges"][0]["textDocument"]["version"], 1);
    scratch.edit(ROOM, "event_index: 1", "event_index: 2");
    assert_eq!(fixes(), json!([]));
    server.exit();
}

#[test]
fn no_message_stops_the_server() {
    let scratch = Scratch::new();
    let mut server = Server::start(&scratch, json!({}));
    for body in [
        &b"{"[..],
        b"",
        b"\xFF\xFE",
        b"[1]",
        br#"{"method": "textDocument/didChange", "params": 3}"#,
    ] {
        server.send_raw(body);
    }
    assert_eq!(server.request("no/such", json!({})), Err(-32601));
    assert_eq!(server.request("textDocument/hover", json!({ "position": "here" })), Err(-32602));
    server.uri = uri(&scratch, "never-opened.ron");
    assert_eq!(server.at("hover", (0, 0)), Value::Null);

    let deep = format!("Layout(format: 2, game: WindWaker, chunks: {}", "[(".repeat(50_000));
    assert_ne!(server.open("untitled:Untitled-1".into(), &deep), json!([]));
    assert_eq!(server.at("completion", (u32::MAX, u32::MAX))["items"], json!([]));
    let everything =
        json!({ "start": { "line": 9, "character": 9 }, "end": { "line": 0, "character": 0 } });
    assert_eq!(
        server.change(everything, "Layout(format: 2, game: WindWaker, chunks: []) // "),
        json!([])
    );

    // Half of a surrogate pair is a change like any other.
    server.version += 1;
    let change = json!({ "textDocument": { "uri": server.uri, "version": server.version }, "contentChanges": [{ "range": range(0, 7, 7), "text": "HALF" }] });
    let message = json!({ "method": "textDocument/didChange", "params": change });
    server.send_raw(message.to_string().replace("HALF", "\\ud83d").as_bytes());
    assert_eq!(server.diagnostics()[0]["range"], range(0, 7, 8));
    assert_eq!(server.exit(), Some(1));
}

#[test]
fn own_schemas_may_have_mistakes_and_are_read_again_when_saved() {
    let scratch = Scratch::new();
    let class =
        r#"(name: "d_a_mine", actors: [(name: "Mine")], params: [(name: "fuse", mask: 0xFF)])"#;
    let schema = format!("Schema(format: 2, game: WindWaker, classes: [{class}])");
    scratch.write("own/mine.ron", schema.replace("mask", "msak"));
    let folder = scratch.path("own");
    let mut server =
        Server::with_options(&scratch, &["--schemas", folder.to_str().unwrap()], json!({}));
    let Message::Notification(told) = server.read() else { panic!("it said nothing") };
    assert!(told.params["message"].as_str().unwrap().contains("msak"), "{told:?}");

    let chunk = r#"(magic: "ACTR", entries: [(name: "Mine", params: (fuse: 3))])"#;
    let text = format!("Layout(format: 2, game: WindWaker, chunks: [{chunk}])");
    assert_ne!(server.open(uri(&scratch, "a.ron"), &text), json!([]));
    scratch.write("own/mine.ron", schema);
    let saved = json!({ "textDocument": { "uri": uri(&scratch, "own/mine.ron") } });
    server.notify("textDocument/didSave", saved);
    assert_eq!(server.change(range(0, 0, 0), " "), json!([]));
    server.exit();
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_over_thousands_of_edits() {
    let scratch = project();
    let mut server = Server::start(&scratch, json!({}));
    // A version of this text that was kept for each edit would come to 50 MB.
    let text = scratch.text(ROOM) + &"/".repeat(25_000);
    server.open(uri(&scratch, ROOM), &text);
    let mut kilobytes_after = |edits: u32| {
        for edit in 0..edits {
            server.change(range(9, 53, 54), ["9", "(", "1", "x"][edit as usize % 4]);
            if edit % 32 == 0 {
                server.at("completion", (9, 54));
            }
        }
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    let (early, late) = (kilobytes_after(200), kilobytes_after(2000));
    assert!(late < early + 8000, "from {early} kB to {late} kB");
    server.exit();
}
