//! The guards of the server that the command starts.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpStream},
    process::{Child, Command, Stdio},
};

use crate::support::{DZX, Scratch, example};

struct Server {
    child: Child,
    port: u16,
    secret: String,
}

impl Server {
    fn start(scratch: &Scratch, source: &str) -> Self {
        Self::of(scratch, scratch.command(DZX).args(["edit", source, "--no-open", "--quiet"]))
    }

    fn of(scratch: &Scratch, command: &mut Command) -> Self {
        command.envs(["HOME", "USERPROFILE"].map(|it| (it, scratch.path("home"))));
        let (mut child, mut line) =
            (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (port, secret) =
            line.trim().strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Self { child, port: port.parse().unwrap(), secret: secret.trim_end_matches('/').to_owned() }
    }

    /// The response to a request, in which `SECRET` and `PORT` stand for the server's.
    fn send(&self, start: &str, headers: &str, body: &str) -> String {
        let head = format!(
            "{start} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\nConnection: close",
            body.len()
        );
        let head = head.replace("SECRET", &self.secret).replace("PORT", &self.port.to_string());
        let (mut stream, mut response) =
            (TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap(), String::new());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn it_answers_only_its_own_page() {
    const OWN: &str = "Host: 127.0.0.1:PORT";
    let scratch = example();
    let server = Server::start(&scratch, "game");
    let almost = format!("POST /{}/api", &server.secret[1..]);
    for (start, headers, status) in [
        ("GET /SECRET/", OWN, 200),
        ("POST /SECRET/api", "Host: localhost:PORT\r\nOrigin: http://localhost:PORT", 200),
        ("GET /", OWN, 403),
        ("POST //api", OWN, 403),
        (&almost, OWN, 403),
        ("POST /SECRET0/api", OWN, 403),
        ("GET /SECRET/", "Host: other.example:PORT", 403),
        ("GET /SECRET/", "Host: 127.0.0.1.other.example:PORT", 403),
        ("GET /SECRET/", "Accept: */*", 403),
        ("POST /SECRET/api", "Host: 127.0.0.1:PORT\r\nOrigin: http://other.example", 403),
        ("POST /SECRET/api", "Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:1", 403),
        ("POST /SECRET/api", "Host: 127.0.0.1:PORT\r\nOrigin: null", 403),
        ("GET /SECRET/api", OWN, 404),
        ("GET /SECRET/game/Cove/Room0.arc", OWN, 404),
        ("GET /SECRET/../game/Cove/Room0.arc", OWN, 404),
    ] {
        let response = server.send(start, headers, r#"{"ask": "status"}"#);
        assert!(
            response.starts_with(&format!("HTTP/1.1 {status} ")),
            "{start} {headers}: {response:.200}"
        );
        assert!(response.contains("X-Frame-Options: DENY") && !response.contains("Access-Control"));
    }
    assert!(server.send("POST /SECRET/api", OWN, "not JSON").starts_with("HTTP/1.1 422 "));
    assert_ne!(Server::start(&scratch, "text").secret, server.secret);
}

#[test]
fn what_stops_it_is_named() {
    let scratch = example();
    let server = Server::start(&scratch, "game");
    let run = |arguments: &[&str]| {
        let mut command = scratch.command(DZX);
        command
            .args(["edit", "--no-open"])
            .args(arguments)
            .envs(["HOME", "USERPROFILE"].map(|it| (it, scratch.path("home"))));
        crate::support::Run::of(arguments.join(" "), &mut command, b"")
    };
    scratch.write("empty/notes.txt", "");
    run(&["text", "--port", &server.port.to_string()]).fails("name another with --port");
    run(&["game"]).fails("another editor has it open");
    run(&["empty"]).fails("no layout");
    run(&["text", "--stage", "Cave"]).fails("did you mean Cove");
    run(&["-"]).fails("standard input");
}

#[cfg(unix)]
#[test]
fn a_dropped_path_opens_the_editor_but_hides_no_command() {
    let scratch = example();
    let mut command = scratch.command(DZX);
    let server =
        Server::of(&scratch, command.arg("game").env("BROWSER", "true").stderr(Stdio::null()));
    let status = server.send("POST /SECRET/api", "Host: 127.0.0.1:PORT", r#"{"ask": "status"}"#);
    assert!(status.contains(r#""source":"game""#), "{status}");

    scratch.write("list/notes.txt", "");
    assert!(scratch.dzx("list").exits(2).stderr.contains("Usage"));
    assert!(scratch.dzx("gamme").exits(2).stderr.contains("unrecognized subcommand"));
    scratch.dzx("game text").fails("one at a time");
}
