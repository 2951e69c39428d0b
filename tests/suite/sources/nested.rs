//! Each game's chain of archives.

use dzx_core::{
    Project,
    files::WriteOptions,
    project::{Destination, Selection},
};

use super::*;
use crate::build::archive::{
    MRAM, YAZ0, bfres, foreign_lz11, rarc_with_flags, read_bfres, read_sarc, read_u8, sarc,
    u8_archive,
};

#[test]
fn a_member_whose_name_repeats_keeps_its_namesakes() {
    let archive = |xs: &[f32]| {
        rarc(&[("brk/model.brk", b"one"), ("dzr/model.brk", b"two"), ("dzr/room.dzr", &room(xs))])
    };
    let scratch = Scratch::with(&[("Room11.arc", &archive(&[1.0]))]);
    scratch.dzx("dump Room11.arc -o room.ron").ok();
    add_actors(&scratch, "room.ron", 1);
    scratch.dzx("pack room.ron --into Room11.arc --in-place").ok();
    assert_eq!(scratch.read("Room11.arc"), archive(&[1.0, 7.0]));
}

#[test]
fn a_compressed_archive_stays_compressed_and_comes_back() {
    let scratch = Scratch::with(&[("Room2.arc", &game()[ROOM_2])]);
    scratch.dzx("dump Room2.arc -o room.ron").ok();
    scratch.edit("room.ron", "2.5", "3.5");
    scratch.dzx("pack room.ron --into Room2.arc --in-place").ok();
    assert_eq!(scratch.read("Room2.arc"), yaz0(&room_archive(&[3.5])));
    scratch.edit("room.ron", "3.5", "2.5");
    scratch.dzx("pack room.ron --into Room2.arc --in-place").ok();
    assert_eq!(scratch.read("Room2.arc"), game()[ROOM_2]);
}

#[test]
fn wind_waker_hd_is_edited_through_pack_yaz0_sarc_and_bfres() {
    let szs = |number, x| {
        let resources = bfres(&[("room.dzb", b"floor"), ("room.dzr", &room(&[x]))]);
        yaz0(&sarc(&[(&format!("Room{number}.bfres"), &resources), ("model.bfres", &bfres(&[]))]))
    };
    let pack = sarc(&[("sea_Room44.szs", &szs(44, 44.5)), ("sea_Room9.szs", &szs(9, 9.5))]);
    let path = "hd/content/Common/Pack/szs_permanent2.pack";
    let scratch =
        Scratch::with(&[(path, &pack), ("hd/content/Common/Stage/sea_Room5.szs", &szs(5, 5.5))]);
    scratch.dzx("dump hd --stage sea --room 44 -o room.ron").ok();
    add_actors(&scratch, "room.ron", 2);
    scratch.dzx("pack room.ron --into hd --stage sea --room 44 -o mod").ok();

    assert_eq!(names(scratch.files("mod")), [&path[3..]]);
    let rooms: BTreeMap<_, _> =
        read_sarc(&scratch.read(&path.replace("hd/", "mod/"))).into_iter().collect();
    assert_eq!(rooms["sea_Room9.szs"], szs(9, 9.5));
    assert!(rooms["sea_Room44.szs"].starts_with(b"Yaz0"));
    let inner: BTreeMap<_, _> = read_sarc(&rooms["sea_Room44.szs"]).into_iter().collect();
    let files: BTreeMap<_, _> = read_bfres(&inner["Room44.bfres"]).into_iter().collect();
    assert_eq!(
        (&*files["room.dzb"], &files["room.dzr"]),
        (&b"floor"[..], &room(&[44.5, 7.0, 7.0]))
    );
}

#[test]
fn skyward_sword_is_edited_through_lz11_and_two_u8_archives() {
    let bzs = |mark: u8| crate::build::layout::bzs(&[chunk("FILE", 1, [0, 0, 0, mark])], &[]);
    let room = |mark| u8_archive(&[("dat/room.bzs", &bzs(mark))]);
    let stage = |mark| {
        u8_archive(&[
            ("dat/stage.bzs", &bzs(1)),
            ("rarc/F000_r00.arc", &room(2)),
            ("rarc/F000_r01.arc", &room(mark)),
        ])
    };
    let path = "Stage/F000/F000_stg_l0.arc.LZ";
    let scratch =
        Scratch::with(&[("game.iso", &disc::wii("SOUE01", &[(path, &foreign_lz11(&stage(3)))]))]);
    scratch
        .write(&format!("hd/romfs/{}", path.replace("F000/", "F000/NX/")), foreign_lz11(&stage(3)));

    for (name, has_xml) in [("game.iso", true), ("hd", false)] {
        let selection = Selection { room: "1".parse().ok(), ..Selection::default() };
        let source = Project::open(scratch.path(name)).unwrap().narrow(&selection);
        let found = source.single().unwrap();
        assert_eq!(
            (found.location.stage(), found.layout.game()),
            (Some("F000"), dzx_core::Game::SkywardSword)
        );
        let folder = scratch.path(&format!("{name}-mod"));
        let written = source.write(
            &[found.replace(bzs(4))],
            &Destination::Path(folder.clone()),
            &WriteOptions::default(),
        );
        let packed = std::fs::read(&written.unwrap().files[0]).unwrap();
        assert_eq!((packed[0], read_u8(&packed)), (0x11, read_u8(&stage(4))));
        assert_eq!(folder.join("riivolution.xml").exists(), has_xml);
    }
}

#[test]
fn an_edit_to_the_map_file_that_is_not_read_gets_a_note() {
    let map =
        |x: f32| file(&[chunk("TRES", 1, [&[0; 4][..], &x.to_be_bytes(), &[0; 12]].concat())]);
    let stage = |mode: u8| {
        let mut settings = vec![0; 0x3C];
        settings[0x0B] = mode;
        rarc(&[
            ("dzs/room0.dzs", &map(1.0)),
            ("dzs/stage.dzs", &file(&[chunk("STAG", 1, settings)])),
        ])
    };
    let shared = rarc_with_flags(&[
        ("D_MN05/room0.dzs", &map(1.0), MRAM | YAZ0),
        ("F_SP00/room0.dzs", &map(1.0), MRAM | YAZ0),
    ]);
    let scratch = Scratch::with(&[
        ("game/res/FieldMap/Field0.arc", &shared),
        ("game/res/Stage/D_MN05/STG_00.arc", &stage(1)),
        ("game/res/Stage/F_SP00/STG_00.arc", &stage(6)),
    ]);
    let source = Project::open(scratch.path("game")).unwrap();
    let loaded = source.load();
    let notes = |edited: &[&str]| {
        let maps = loaded
            .documents
            .iter()
            .filter(|it| edited.iter().any(|end| it.location.path().ends_with(end)));
        let changes: Vec<_> = maps.map(|it| it.replace(map(2.0))).collect();
        assert_eq!(changes.len(), edited.len());
        let writing = WriteOptions { force: true, ..WriteOptions::default() };
        source
            .write(&changes, &Destination::Path(scratch.path("mod")), &writing)
            .unwrap()
            .notes
            .concat()
    };
    assert!(
        notes(&["F_SP00/STG_00.arc/dzs/room0.dzs"])
            .contains("F_SP00 reads this map file from Field0.arc")
    );
    assert!(notes(&["D_MN05/room0.dzs"]).contains("D_MN05 reads the one in its stage archive"));
    assert_eq!(notes(&["F_SP00/STG_00.arc/dzs/room0.dzs", "F_SP00/room0.dzs"]), "");
    assert_eq!(notes(&["D_MN05/STG_00.arc/dzs/room0.dzs", "F_SP00/room0.dzs"]), "");
    let packed = scratch.read("mod/res/FieldMap/Field0.arc");
    assert_eq!(
        [member(&packed, "D_MN05/room0.dzs"), member(&packed, "F_SP00/room0.dzs")],
        [map(1.0), map(2.0)]
    );
}
