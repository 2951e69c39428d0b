//! Listing and replacing members, in each format.

use dzx_core::container::{Archive, is_archive};
use proptest::{collection::vec, prelude::*};

use super::{contents, index_of, owned, replaced, seeded, sorted};
use crate::build::archive::*;

type Build = fn(&[(&str, &[u8])]) -> Vec<u8>;
type Read = fn(&[u8]) -> Files;

const FORMATS: [(Build, Read); 5] = [
    (rarc, read_rarc),
    (u8_archive, read_u8),
    (sarc, read_sarc),
    (|members| sarc_with(members, true, 4), read_sarc),
    (bfres, read_bfres),
];

const TIGHT_SARC: usize = 3;

const ROOM: &str = "dzr/room.dzr";
const MEMBERS: [(&str, &[u8]); 4] = [
    ("bdl/deep/er/model.bdl", &[1; 200]),
    (ROOM, &[2; 96]),
    ("dat/after.bin", &[3; 150]),
    ("top.txt", b"last"),
];

fn with_room(room: &[u8]) -> [(&str, &[u8]); 4] {
    MEMBERS.map(|(path, data)| (path, if path == ROOM { room } else { data }))
}

#[test]
fn every_format_opens_inside_every_compression() {
    type Wrap = fn(&[u8]) -> Vec<u8>;
    let wrappers: [Wrap; 5] = [<[u8]>::to_vec, yaz0, yay0, lz11, foreign_lz11];
    for (build, read) in FORMATS {
        for wrap in wrappers {
            let plain = build(&MEMBERS);
            let file = wrap(&plain);
            assert!(is_archive(&file[..64]));
            let archive = Archive::open(&file).unwrap();
            assert_eq!(archive.decoded_len(), plain.len());
            assert_eq!(contents(&file), owned(&MEMBERS));

            assert_eq!(archive.replace(&[]).unwrap(), file);
            assert_eq!(replaced(&file, ROOM, &[2; 96]), file);
            let edited = replaced(&file, ROOM, &[9; 133]);
            assert_eq!(edited[0], file[0]);
            assert_eq!(edited.starts_with(b"Yay0"), file.starts_with(b"Yay0"));
            assert_eq!(sorted(read(&edited)), owned(&with_room(&[9; 133])));
        }
    }
}

#[test]
fn other_files_are_not_archives() {
    let layout = [0, 0, 0, 1, b'A', b'C', b'T', b'R'];
    let streams =
        [yaz0(&layout), yay0(&layout), foreign_lz11(&layout), yaz0(&[0; 500]), yaz0(b"RAR")];
    let others = [&b""[..], b"RAR", b"\x11", b"\x11\x40\0\0\xFF\xFF\xFF", &layout];
    for file in streams.iter().map(Vec::as_slice).chain(others) {
        assert!(!is_archive(file), "{file:x?}");
        let error = Archive::open(file).unwrap_err();
        assert_eq!(error.to_string(), "not a RARC, U8, SARC or BFRES archive");
    }
}

#[test]
fn an_archive_can_cross_threads() {
    let archive = Archive::open(rarc(&MEMBERS)).unwrap();
    let shared = std::sync::Arc::new(archive);
    assert_eq!(std::thread::spawn(move || shared.members().len()).join().unwrap(), 4);
}

#[test]
fn one_name_in_two_folders_stays_two_members() {
    let members = |room| [("brk/model.brk", &b"one"[..]), ("dzr/model.brk", b"two"), (ROOM, room)];
    let edited = replaced(&rarc(&members(b"old")), ROOM, &[5; 70]);
    assert_eq!(read_rarc(&edited), owned(&members(&[5; 70])));
}

#[test]
fn shift_jis_names_are_read_and_kept() {
    for build in [rarc, u8_archive] {
        let file = |room| build(&[(ROOM, room), ("dat/部屋.txt", b"x")]);
        assert_eq!(contents(&file(b"old"))[0].0, "dat/部屋.txt");
        assert_eq!(replaced(&file(b"old"), ROOM, &[5; 70]), file(&[5; 70]));
    }
}

#[test]
fn names_that_are_not_exact_text_stay_distinct() {
    let mut file = rarc(&[("@@", b"1"), ("##", b"2"), ("$$", b"3")]);
    for (mark, name) in [(b"@@", b"\x81\xE0"), (b"##", b"\x87\x90"), (b"$$", b"a\xFF")] {
        let at = file.windows(2).rposition(|pair| pair == mark).unwrap();
        file[at..at + 2].copy_from_slice(name);
    }
    assert_eq!(contents(&file), owned(&[("≒", b"1"), ("%87%90", b"2"), ("a%FF", b"3")]));
}

#[test]
fn members_compressed_on_their_own_stay_so() {
    let (old, new) = (Noise(1).rows(9000), Noise(2).rows(700));
    for mark in [YAZ0, YAY0] {
        let file = |room| {
            rarc_with_flags(&[
                ("a/room0.dzs", room, MRAM | mark),
                ("b/room0.dzs", &old, MRAM | mark),
            ])
        };
        assert_eq!(contents(&file(&new)), owned(&[("a/room0.dzs", &new), ("b/room0.dzs", &old)]));
        assert_eq!(replaced(&file(&old), "a/room0.dzs", &old), file(&old));
        assert_eq!(replaced(&file(&old), "a/room0.dzs", &new), file(&new));
    }
}

#[test]
fn a_compressed_member_without_the_mark_is_left_as_stored() {
    let stream = yaz0(b"a nested file");
    assert_eq!(contents(&rarc(&[("a.szs", &stream)])), owned(&[("a.szs", &stream)]));
}

#[test]
fn memory_totals_follow_the_member() {
    let file = |sound, room| {
        rarc_with_flags(&[("a/sound", sound, ARAM), (ROOM, room, MRAM), ("z/more", b"x", ARAM)])
    };
    let old = file(&[1; 40], &[2; 40]);
    assert_eq!(replaced(&old, "a/sound", &[1; 100]), file(&[1; 100], &[2; 40]));
    assert_eq!(replaced(&old, ROOM, &[2; 100]), file(&[1; 40], &[2; 100]));

    let mut without_total = old;
    set_word(&mut without_total, 0x14, 0);
    assert_eq!(word(&replaced(&without_total, ROOM, &[2; 100]), 0x14), 0);
}

#[test]
fn padding_and_trailing_bytes_are_kept() {
    let file = |room| {
        let mut file = rarc(&[(ROOM, room), ("z", b"last")]);
        let end = file.len();
        file[end - 40..end - 32].copy_from_slice(b"padding!");
        file[end - 8..].copy_from_slice(b"padding!");
        [file, b"saved by some editor".to_vec()].concat()
    };
    assert_eq!(replaced(&file(&[1; 20]), ROOM, &[2; 20]), file(&[2; 20]));
    assert_eq!(replaced(&file(&[1; 20]), ROOM, &[2; 84]), file(&[2; 84]));
}

#[test]
fn a_file_that_no_folder_lists_moves_with_the_rest() {
    let file = |room| {
        let mut file = rarc(&[("room.dzr", room), ("lost", b"still here")]);
        file[0x4B] = 1;
        file
    };
    assert_eq!(contents(&file(b"old")), owned(&[("room.dzr", b"old")]));
    assert_eq!(replaced(&file(b"old"), "room.dzr", &[1; 50]), file(&[1; 50]));
}

#[test]
fn a_u8_folder_named_dot_is_not_part_of_the_path() {
    let file = u8_archive(&[("./dat/stage.bzs", b"stage")]);
    assert_eq!(contents(&file), owned(&[("dat/stage.bzs", b"stage")]));
}

#[test]
fn a_sarc_member_without_a_name_goes_by_its_hash() {
    let mut file = sarc(&[("a", b"data")]);
    set_word(&mut file, 0x24, 0);
    assert_eq!(contents(&file), owned(&[("00000061", b"data")]));
}

#[test]
fn bfres_data_after_a_member_never_moves() {
    let old = bfres_with_texture(&[("room.dzr", &[1; 64]), ("b", &[2; 32])], &[7; 100]);
    let same_size = bfres_with_texture(&[("room.dzr", &[3; 64]), ("b", &[2; 32])], &[7; 100]);
    assert_eq!(replaced(&old, "room.dzr", &[3; 64]), same_size);

    let grown = replaced(&old, "room.dzr", &[3; 96]);
    assert_eq!(sorted(read_bfres(&grown)), owned(&[("room.dzr", &[3; 96]), ("b", &[2; 32])]));
    assert_eq!(grown[old.len() - 132..old.len()], old[old.len() - 132..]);
    assert_eq!(replaced(&grown, "room.dzr", &[3; 128]).len(), grown.len() + 32);
}

#[test]
fn nested_archives_equal_a_fresh_build() {
    let model = Noise(3).model(30_000);
    let wind_waker_hd = |room| {
        let inner = bfres(&[("model", &model), ("room.dzr", room), ("after", &model[9..])]);
        let stage = yaz0(&sarc(&[("Room0.bfres", &inner), ("other.bfres", &model[..9000])]));
        sarc(&[("sea_Room0.szs", &stage), ("sea_Room1.szs", b"another")])
    };
    let skyward_sword = |room| {
        let inner = u8_archive(&[("g3d/room", &model), ("dat/room.bzs", room), ("z", &model[9..])]);
        lz11(&u8_archive(&[("rarc/r00.arc", &inner), ("z/more", &model[..9000])]))
    };
    fn replace_nested(file: &[u8], paths: &[&str], data: &[u8]) -> Vec<u8> {
        let [path, inner @ ..] = paths else { return data.to_vec() };
        let archive = Archive::open(file).unwrap();
        let member = archive.read(index_of(&archive, path)).unwrap();
        replaced(file, path, &replace_nested(&member, inner, data))
    }
    let (old, new) = (Noise(4).rows(320), Noise(5).rows(9024));
    let paths = ["sea_Room0.szs", "Room0.bfres", "room.dzr"];
    assert!(replace_nested(&wind_waker_hd(&old), &paths, &new) == wind_waker_hd(&new));
    let paths = ["rarc/r00.arc", "dat/room.bzs"];
    assert!(replace_nested(&skyward_sword(&old), &paths, &new) == skyward_sword(&new));
}

fn member() -> impl Strategy<Value = Vec<u8>> {
    let len = prop_oneof![1 => Just(0), 2 => Just(32), 5 => 1..100_usize];
    (len, any::<u64>()).prop_map(|(len, seed)| Noise(seed).bytes(len))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn replacing_changes_only_those_members_and_can_be_undone(
        members in vec((member(), proptest::option::of(member())), 1..6),
    ) {
        let paths = ["a/1", "a/b/2", "a/3", "c/4", "5"];
        let old: Vec<_> = paths.into_iter().zip(members.iter().map(|m| &m.0[..])).collect();
        let new: Vec<_> =
            paths.into_iter().zip(members.iter().map(|m| &m.1.as_ref().unwrap_or(&m.0)[..])).collect();
        let replace_all = |file: &[u8], members: &[(&str, &[u8])]| {
            let archive = Archive::open(file).unwrap();
            let changes: Vec<_> = members.iter().map(|m| (index_of(&archive, m.0), m.1)).collect();
            archive.replace(&changes).unwrap()
        };
        for (index, (build, read)) in FORMATS.into_iter().enumerate() {
            let edited = replace_all(&build(&old), &new);
            prop_assert_eq!(sorted(read(&edited)), owned(&new), "format {}", index);
            // Members that start at one offset have no order to restore.
            let mut changed = members.iter().filter_map(|(old, new)| Some((old, new.as_ref()?)));
            if changed.all(|(old, new)| !old.is_empty() && !new.is_empty()) {
                prop_assert!(replace_all(&edited, &old) == build(&old), "format {}", index);
            }
            // A SARC does not say how it is aligned, so a tight one gains room that a packer omits.
            if index != TIGHT_SARC && old.iter().chain(&new).all(|m| !m.1.is_empty()) {
                prop_assert!(edited == build(&new), "format {}", index);
            }
        }
    }
}
