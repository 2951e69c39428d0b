//! Layouts to text and back, through the library.

mod api;
mod body_order;
mod broken;
mod detection;
mod exact;
mod fixtures;
mod frozen;
mod mistakes;
mod near_misses;
mod old_formats;
mod own_schemas;
mod parameters;
mod properties;
mod short_dumps;
mod skyward_sword;
mod spelling;
mod syntax;
mod twilight_princess;
mod wind_waker;

use dzx_core::{Layout, Schemas, binary, text};

const FULL: text::Options = text::Options { json: false, raw_params: false, full: true };

#[track_caller]
fn read(bytes: &[u8]) -> Layout {
    binary::read(bytes, &binary::Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn dump(bytes: &[u8]) -> String {
    text::write(&read(bytes), &text::Options::default())
}

#[track_caller]
fn pack(text: &str) -> Vec<u8> {
    text::pack("room.ron", text, Schemas::builtin()).unwrap_or_else(|error| panic!("{error}")).bytes
}

/// The report on a text that must be refused.
#[track_caller]
fn refusal(text: &str) -> String {
    text::pack("room.ron", text, Schemas::builtin()).expect_err("the text was packed").to_string()
}

/// The text of a Wind Waker room with these chunks.
fn room(chunks: &str) -> String {
    format!("Layout(format: 2, game: WindWaker, kind: Room, chunks: [\n{chunks}\n])")
}

/// `text` with its first `old`, which it must have, replaced.
#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old:?} in\n{text}");
    text.replacen(old, new, 1)
}

fn listing(bytes: &[u8]) -> String {
    let line = |line: &[u8]| line.chunks(4).map(hex::encode_upper).collect::<Vec<_>>().join(" ");
    bytes.chunks(32).map(|bytes| line(bytes) + "\n").collect()
}
