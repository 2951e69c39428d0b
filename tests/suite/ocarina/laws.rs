//! Any scene or room is exact, and any edit reads back as it was made.

use dzx_core::{Game, Layout, Schemas, binary, layout::Table, text, verify};
use proptest::{prelude::*, sample::Index};

use super::framing::{dump, house, read, village};
use crate::{
    build::ocarina::{Command, actors, players, room, rooms, scene},
    repo,
};

/// Bytes changed mostly to codes, segments and small offsets, so that lists overlap and loop.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let value =
        prop_oneof![0..0x1C_u8, (0..0x40_u8).prop_map(|it| it * 4), Just(0xFF), any::<u8>()];
    let changes = prop::collection::vec((any::<Index>(), any::<bool>(), value), 0..12);
    (any::<bool>(), changes, any::<Option<Index>>()).prop_map(|(is_scene, changes, cut)| {
        let mut bytes = if is_scene { village() } else { house() };
        for (place, in_header, value) in changes {
            let at = place.index(if in_header { 0x70 } else { bytes.len() });
            bytes[at] = value;
        }
        bytes.truncate(bytes.len() - cut.map_or(0, |cut| cut.index(bytes.len() / 2)));
        bytes
    })
}

fn tables(layout: &Layout) -> Vec<(String, Option<&Table>)> {
    layout.chunks().iter().map(|chunk| (chunk.name(), chunk.table())).collect()
}

proptest! {
    #![proptest_config(repo::seeded(600))]

    #[test]
    fn damaged_files_are_exact_or_refused(bytes in damaged(), json: bool) {
        let options = binary::Options { game: Some(Game::OcarinaOfTime), ..Default::default() };
        if let Ok(layout) = binary::read(&bytes, &options) {
            let options = text::Options { json, raw_params: false, full: false };
            prop_assert_eq!(verify::round_trip(&layout, &bytes, Schemas::builtin(), &options).unwrap(), None);
        } else {
            prop_assert!(bytes[0] == 0 || bytes.chunks_exact(8).all(|command| command[0] != 0x14));
        }
    }

    #[test]
    fn an_edit_of_a_damaged_file_reads_back_or_is_refused(bytes in damaged(), chunk: Index, grows: bool) {
        let options = binary::Options { game: Some(Game::OcarinaOfTime), ..Default::default() };
        let Ok(mut layout) = binary::read(&bytes, &options) else { return Ok(()) };
        let Ok(table) = chunk.get_mut(layout.chunks_mut()).table_mut() else { return Ok(()) };
        if grows { _ = table.add() } else { _ = table.remove(0) }
        if let Ok(edited) = binary::write(&layout) {
            let again = binary::read(&edited, &binary::Options { kind: layout.kind(), ..options }).unwrap();
            prop_assert_eq!(tables(&again), tables(&layout));
        }
    }

    #[test]
    fn edits_read_back_and_spare_the_data(is_scene: bool, edits in prop::collection::vec(any::<(Index, u8, Index)>(), 1..6)) {
        let mut bytes = if is_scene { village() } else { house() };
        let kept = if is_scene { &[0x7F, 0xFF, 0, 0, 0, 0, 0, 0, 1, 0][..] } else { &[0xDF, 0, 0, 0] };
        let find = |bytes: &[u8]| bytes.windows(kept.len()).position(|window| window == kept);
        let was = find(&bytes).unwrap();
        for (chunk, action, entry) in edits {
            let mut layout = read(&bytes);
            let is_list = |magic| ["ACTR", "OBJS", "DOOR", "SPWN", "PATH", "PLYR", "EXIT"].iter().any(|it| magic == *it);
            let mut lists: Vec<_> = layout.chunks_mut().iter_mut().filter(|it| is_list(it.magic())).collect();
            let table = chunk.get_mut(&mut lists).table_mut().unwrap();
            let entry = entry.index(table.len().max(1));
            match action % 4 {
                0 => _ = table.remove(entry),
                1 => _ = table.add(),
                2 => _ = table.entry(entry).map(|it| it.to_buf()).map(|it| table.push(it.as_entry()).is_ok()),
                _ => _ = table.entry_mut(entry).map(|mut it| it.list_mut("points").map(|it| _ = it.add())),
            }
            bytes = binary::write(&layout).unwrap();
            let again = read(&bytes);
            prop_assert_eq!(tables(&again), tables(&layout));
            prop_assert_eq!(&binary::write(&again).unwrap(), &bytes);
            prop_assert_eq!((find(&bytes), bytes.len() % 16), (Some(was), 0));
        }
    }
}

#[test]
fn the_text_stays_in_proportion_however_many_commands_share_a_list() {
    let shared = |first: Command, code| [vec![first], vec![Command::Shared(code); 100]].concat();
    let mut headers = vec![shared(actors(&[(0, 0); 255]), 0x01)];
    headers.resize(3, shared(Command::Mesh, 0x01));
    let paths = [vec![rooms(1), players(1)], shared(Command::Paths(vec![255; 2]), 0x0D)].concat();
    for bytes in [room(&headers), scene(&[paths])] {
        assert!(dump(&bytes).len() < 200 * bytes.len());
        assert_eq!(binary::write(&read(&bytes)).unwrap(), bytes);
    }
}
