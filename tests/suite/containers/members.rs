//! Adding and deleting members, and making archives.

use dzx_core::{
    Game,
    container::{MemberEdit, edit},
};
use proptest::prelude::*;

use super::{contents, owned, seeded, sorted};
use crate::build::archive::*;

type Edits<'a> = [(&'a str, Option<&'a [u8]>)];

const ROOM: &str = "res/Stage/Cave/Room0.arc";
const OBJECT: &str = "res/Object/Bk.arc";
const WIND_WAKER: Option<Game> = Some(Game::WindWaker);

fn try_edit(
    old: Option<&[u8]>,
    path: &str,
    game: Option<Game>,
    edits: &Edits,
) -> Result<Vec<u8>, String> {
    let edits: Vec<_> = edits.iter().map(|&(path, bytes)| MemberEdit { path, bytes }).collect();
    edit(old, path, game, &edits).map_err(|cause| cause.to_string())
}

fn edited(old: &[u8], path: &str, edits: &Edits) -> Vec<u8> {
    try_edit(Some(old), path, None, edits).unwrap()
}

fn created(path: &str, game: Game, members: &[(&str, &[u8])]) -> Vec<u8> {
    let edits: Vec<_> = members.iter().map(|&(path, bytes)| (path, Some(bytes))).collect();
    try_edit(None, path, Some(game), &edits).unwrap()
}

/// A file as the game's loader sees it.
#[derive(Debug, PartialEq)]
struct Loaded {
    tag: String,
    name: String,
    position: usize,
    id: usize,
    flags: usize,
}

/// Walks a RARC as the loader does: a folder's files are its first entries, and have the right hash.
fn loaded(archive: &[u8]) -> Vec<Loaded> {
    let bytes = expanded(archive);
    let [nodes, entries, names] = [0x24, 0x2C, 0x34].map(|at| 32 + word(&bytes, at));
    let mut files = Vec::new();
    for node in (0..word(&bytes, 0x20)).map(|index| nodes + index * 16) {
        let first = word(&bytes, node + 12);
        for position in first..first + (word(&bytes, node + 8) & 0xFFFF) {
            let [head, kind] = [0, 4].map(|at| word(&bytes, entries + position * 20 + at));
            if kind >> 24 & 1 == 0 {
                break;
            }
            let name = bytes[names + (kind & 0xFF_FFFF)..].split(|&it| it == 0).next().unwrap();
            let hash = name.iter().fold(0, |hash, &byte| (hash * 3 + usize::from(byte)) & 0xFFFF);
            assert_eq!(head & 0xFFFF, hash);
            let [tag, name] =
                [&bytes[node..node + 4], name].map(|it| it.escape_ascii().to_string());
            files.push(Loaded { tag, name, position, id: head >> 16, flags: kind >> 24 });
        }
    }
    let ids_are_positions = bytes[0x3A] != 0;
    assert!(!ids_are_positions || files.iter().all(|file| file.id == file.position));
    assert!(files.iter().all(|file| file.id < word(&bytes, 0x38) >> 16));
    files
}

fn places(archive: &[u8]) -> Vec<String> {
    let show = |it: Loaded| format!("{}{} at {} id {}", it.tag, it.name, it.position, it.id);
    loaded(archive).into_iter().map(show).collect()
}

const MEMBERS: [(&str, &[u8]); 3] =
    [("bdl/model.bdl", b"model"), ("dzb/room.dzb", b"floor"), ("dzr/room.dzr", b"layout")];

#[test]
fn a_new_room_has_the_tags_ids_and_flags_that_the_loader_needs() {
    let given = [("DZR/Room.dzr", MEMBERS[2].1), MEMBERS[0], MEMBERS[1]];
    let archive = created(ROOM, Game::WindWaker, &given);
    assert_eq!(read_rarc(&archive), owned(&MEMBERS));
    assert_eq!(
        places(&archive),
        ["BDL model.bdl at 5 id 5", "DZB room.dzb at 8 id 8", "DZR room.dzr at 11 id 11"]
    );
    assert!(loaded(&archive).iter().all(|file| file.flags == usize::from(MRAM)));
    assert_eq!((&archive[0x40..0x44], word(&archive, 0x14)), (&b"ROOT"[..], 96));
    assert!(archive[32 + word(&archive, 0x34)..].starts_with(b".\0..\0room0\0bdl\0model.bdl\0"));
}

#[test]
fn each_game_packs_a_new_archive_in_its_own_way() {
    let stage = created("res/Stage/Cave/Stage.arc", Game::WindWaker, &MEMBERS);
    assert_eq!(stage, yaz0(&expanded(&stage)));
    assert!(
        created("res/Stage/D_MN01/R00_00.arc", Game::TwilightPrincess, &MEMBERS)
            .starts_with(b"Yaz0")
    );

    let members: [(&str, &[u8]); 2] =
        [("dat/stage.bzs", b"stage"), ("rarc/X_r00.arc/dat/room.bzs", b"room")];
    let room = u8_archive(&[("dat/room.bzs", b"room")]);
    let plain = u8_archive(&[members[0], ("rarc/X_r00.arc", &room)]);
    let made = created("Stage/X/X_stg_l0.arc.LZ", Game::SkywardSword, &members);
    assert_eq!((made[0], expanded(&made)), (0x11, plain));

    let one: [(&str, &[u8]); 1] = [("Room0.bfres", b"FRES")];
    let made = created("Cave_Room0.szs", Game::WindWaker, &one);
    assert_eq!((word(&made, 8), expanded(&made)), (0x2000, sarc(&one)));
}

#[test]
fn adding_a_member_and_deleting_it_gives_the_archive_back() {
    let room = created(ROOM, Game::WindWaker, &MEMBERS);
    let u8_room = u8_archive(&MEMBERS);
    let one = &MEMBERS[..1];
    for old in [yaz0(&room), room, lz11(&u8_room), u8_room, sarc(one), sarc_with(one, true, 0x2000)]
    {
        for path in ["bdl/a.bdl", "btk/model.btk", "a/b/c"] {
            let new = edited(&old, ROOM, &[(path, Some(b"new"))]);
            assert_eq!(contents(&new).len(), contents(&old).len() + 1);
            assert_eq!(edited(&new, ROOM, &[(path, None)]), old, "{path}");
        }
    }
}

#[test]
fn other_members_keep_their_stored_bytes_flags_and_memory() {
    let text = b"compress me, compress me";
    let old =
        rarc_with_flags(&[("a/x", text, ARAM | YAZ0), ("b/y", b"y", MRAM), ("b/z", b"z", MRAM)]);
    let new = edited(&old, ROOM, &[("b/y", None), ("a/new", Some(b"new")), ("B/Z", Some(b"zz"))]);
    assert_eq!(sorted(read_rarc(&new)), owned(&[("a/new", b"new"), ("a/x", text), ("b/z", b"zz")]));
    let flags: Vec<_> = loaded(&new).iter().map(|file| file.flags as u8).collect();
    assert_eq!(flags, [ARAM, ARAM | YAZ0, MRAM]);
    // Main memory's files come first, as the game subtracts their total to find the others.
    assert_eq!((&new[32 + word(&new, 12)..][..2], word(&new, 0x14)), (&b"zz"[..], 32));
}

#[test]
fn members_of_an_object_keep_the_positions_that_its_code_knows() {
    let old = rarc(&[("bck/b.bck", b"b"), ("bck/c.bck", b"c"), ("bdl/m.bdl", b"m")]);
    let before = places(&old);
    let add = |paths: &[&str]| {
        let edits: Vec<_> = paths.iter().map(|&path| (path, Some(&b"new"[..]))).collect();
        try_edit(Some(&old), OBJECT, WIND_WAKER, &edits)
    };
    let paths = ["bck/a.bck", "bck/aa.bck", "bdl/a.bdl", "bdl/b.bdl", "bdl/c.bdl", "brk/a.brk"];
    let new = add(&paths).unwrap();
    let after = places(&new);
    assert!(before.iter().all(|place| after.contains(place)), "{after:?}");
    assert_eq!((after.len(), read_rarc(&new).len()), (9, 9));

    let nested = places(&add(&["brk/a/b.brk", "brk/c.brk"]).unwrap());
    assert!(nested.iter().any(|place| place.starts_with("BRK c.brk")), "{nested:?}");

    assert!(add(&["bck/1", "bck/2", "bck/3"]).unwrap_err().contains("at most two"));
    let delete = |path| try_edit(Some(&old), OBJECT, WIND_WAKER, &[(path, None)]);
    assert!(delete("bck/b.bck").unwrap_err().contains("by position"));
    assert_eq!(places(&delete("bck/c.bck").unwrap()), [&*before[0], &before[2]]);
    assert_eq!(places(&delete("bck").unwrap()), before[2..]);
}

#[test]
fn members_of_other_archives_keep_their_ids() {
    let new = edited(&rarc(&MEMBERS), "res/Msg/menu.arc", &[("bdl/a.bdl", Some(b"new"))]);
    let ids: Vec<_> = loaded(&new).iter().map(|file| file.id).collect();
    assert_eq!(ids, [14, 5, 8, 11]);
}

#[test]
fn edits_reach_into_nested_and_compressed_archives() {
    let inner = yaz0(&sarc(&[("Room1.bfres", &bfres(&[("room.dzr", b"old")]))]));
    let old = sarc(&[("sea_Room1.szs", &inner), ("other", b"other")]);
    let edits: &Edits = &[
        ("sea_room1.szs/Room1.bfres/room.dzr", Some(b"new")),
        ("sea_Room1.szs/extra.bin", Some(b"extra")),
        ("sea_Room2.szs/a.bin", Some(b"a")),
    ];
    let files = sorted(read_sarc(&edited(&old, "all.pack", edits)));
    let (first, second) = (sorted(read_sarc(&files[1].1)), read_sarc(&files[2].1));
    assert_eq!(read_bfres(&first[0].1), owned(&[("room.dzr", b"new")]));
    assert_eq!((&*first[1].1, second), (&b"extra"[..], owned(&[("a.bin", b"a")])));
    assert!(files[1].1.starts_with(b"Yaz0") && files[2].1.starts_with(b"Yaz0"));

    let refused =
        try_edit(Some(&old), "all.pack", None, &[("sea_Room1.szs/Room1.bfres/new", Some(b""))]);
    assert!(refused.unwrap_err().starts_with("sea_Room1.szs: Room1.bfres: the members of a BFRES"));
}

#[test]
fn edits_that_cannot_be_made_say_why() {
    let (old, new, deep) = (rarc(&MEMBERS), Some(&b"new"[..]), "a/".repeat(40) + "b");
    let cases: [(&Edits, &str); 8] = [
        (&[("dzr/rom.dzr", None)], "no member dzr/rom.dzr to delete; did you mean `dzr/room.dzr`"),
        (&[("a", new), ("A", new)], "twice"),
        (&[("dzr", new)], "there is a folder of that name"),
        (&[("a", new), ("a/b", new)], "a is a file"),
        (&[("dzr/room.dzr/a", new)], "dzr/room.dzr: not a RARC"),
        (&[("../a", new)], "`..`"),
        (&[("caf\u{e9}.bti", new)], "cannot read a name with 'é'"),
        (&[(&deep, new)], "over the limit"),
    ];
    for (edits, words) in cases {
        let message = try_edit(Some(&old), ROOM, None, edits).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
    assert!(try_edit(None, "New.arc", None, &[]).unwrap_err().contains("differently"));
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_members_can_be_added_and_deleted(
        old in prop::collection::btree_map("[a-c]{1,2}/[a-d]{1,3}", prop::collection::vec(any::<u8>(), 0..70), 0..8),
        new in prop::collection::btree_map("[a-c]{1,2}/[a-d]{1,3}", prop::collection::vec(any::<u8>(), 0..70), 0..8),
        format in 0..3_usize,
    ) {
        type Format = (fn(&[(&str, &[u8])]) -> Vec<u8>, fn(&[u8]) -> Files);
        let formats: [Format; 3] = [(rarc, read_rarc), (u8_archive, read_u8), (sarc, read_sarc)];
        let (build, read) = formats[format];
        let members: Vec<_> = old.iter().map(|(path, bytes)| (&**path, &**bytes)).collect();
        let deleted = old.keys().step_by(2).filter(|path| !new.contains_key(*path));
        let mut edits: Vec<_> = deleted.map(|path| (&**path, None)).collect();
        let mut expected = old.clone();
        expected.retain(|path, _| !edits.contains(&(path, None)));
        expected.extend(new.clone());
        edits.extend(new.iter().map(|(path, bytes)| (&**path, Some(&**bytes))));
        let result = edited(&yaz0(&build(&members)), ROOM, &edits);
        prop_assert_eq!(sorted(read(&result)), Vec::from_iter(expected));
    }
}

#[test]
fn damaged_archives_never_panic() {
    let (mut noise, mut changed) = (Noise(11), 0);
    for old in [rarc(&MEMBERS), u8_archive(&MEMBERS), sarc_with(&MEMBERS, false, 4)] {
        for round in 0..1500 {
            let mut damaged = old.clone();
            for _ in 0..2 {
                damaged[noise.below(old.len())] =
                    [noise.below(256), noise.below(8)][round % 2] as u8;
            }
            let edits: &Edits = &[("dzb/new", Some(b"new")), ("bdl/model.bdl", None)];
            let path = [ROOM, OBJECT, "other.arc"][round % 3];
            changed += usize::from(try_edit(Some(&damaged), path, None, edits).is_ok());
        }
    }
    assert!(changed > 500, "{changed}");
}
