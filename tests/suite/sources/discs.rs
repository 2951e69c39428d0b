//! Reading and writing disc images.

use std::io::{Read, Seek, SeekFrom};

use nod::common::{Compression, Format};

use super::*;
use crate::build::archive::{Noise, set_word};

/// Asserts that the images differ only in one file and in its offset and size.
#[track_caller]
fn assert_only_changed(old: &[u8], new: &[u8], path: &str) {
    let (record, bytes) = disc::extents(new)[path].clone();
    let may_differ = |at: &usize| bytes.contains(at) || (record + 4..record + 12).contains(at);
    assert_eq!((0..old.len()).find(|at| old[*at] != new[*at] && !may_differ(at)), None);
    let mut files = disc::read_gamecube(new);
    files.insert(path.to_owned(), disc::read_gamecube(old).remove(path).unwrap());
    assert_eq!(files, disc::read_gamecube(old));
}

#[test]
fn no_edit_gives_the_same_image() {
    let scratch = with_dump();
    scratch.dzx("pack text --into game.iso -o mod.iso").ok();
    assert!(scratch.read("mod.iso") == scratch.read("game.iso"));
}

#[test]
fn a_file_that_fits_stays_and_one_that_outgrows_moves() {
    for (added, moves, grows) in [(0, false, false), (3, true, false), (1100, true, true)] {
        let scratch = with_dump();
        scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
        add_actors(&scratch, &text_of(ROOM_44), added);
        scratch.dzx("pack text --into game.iso -o mod.iso").ok();

        let (old, new) = (scratch.read("game.iso"), scratch.read("mod.iso"));
        assert_only_changed(&old, &new, ROOM_44);
        assert_eq!(
            disc::read_gamecube(&new)[ROOM_44],
            room_archive(&[vec![45.5], vec![7.0; added]].concat())
        );
        let [before, after] = [&old, &new].map(|image| disc::extents(image)[ROOM_44].1.start);
        assert_eq!(
            (before != after, new.len() > old.len(), after % 32, new.len() % 0x8000),
            (moves, grows, 0, 0)
        );
    }
}

#[test]
fn files_that_all_grow_get_places_of_their_own() {
    let scratch = with_game();
    for output in ["mod.iso", "mod/"] {
        let add = "add game.iso --chunk ACTR --all '(name: \"Bk\", pos: (1, 2, 3))' -o";
        scratch.dzx(&format!("{add} {output}")).ok();
    }
    let (mut expected, changed) =
        (disc::read_gamecube(&scratch.read("game.iso")), scratch.files("mod"));
    let archives: Vec<_> = changed.into_iter().filter(|file| file.0.ends_with(".arc")).collect();
    assert!(archives.len() > 1);
    expected.extend(archives);
    assert!(disc::read_gamecube(&scratch.read("mod.iso")) == expected);
}

#[test]
fn a_file_that_shares_its_bytes_moves_away_from_its_twin() {
    let scratch = with_game();
    let mut image = scratch.read("game.iso");
    let extents = disc::extents(&image);
    image.copy_within(extents[ROOM_44].0 + 4..extents[ROOM_44].0 + 12, extents[ROOM_2].0 + 4);
    scratch.write("game.iso", &image);
    scratch.dzx("dump game.iso -o text").ok();
    scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
    scratch.dzx("pack text --into game.iso -o mod.iso").ok();
    assert_only_changed(&image, &scratch.read("mod.iso"), ROOM_44);
}

#[test]
fn a_full_disc_refuses_a_file_that_grew() {
    const CAPACITY: usize = 1_459_978_240;
    let scratch = with_dump();
    let mut image = scratch.read("game.iso");
    let extents = disc::extents(&image);
    let (record, end) = (extents["Audiores/§.afc"].0, extents["res/Stage/sea/Stage.arc"].1.end);
    set_word(&mut image, record + 4, end);
    set_word(&mut image, record + 8, CAPACITY - end);
    scratch.write("full.iso", image);
    std::fs::File::options()
        .write(true)
        .open(scratch.path("full.iso"))
        .unwrap()
        .set_len(CAPACITY as u64)
        .unwrap();
    add_actors(&scratch, &text_of(ROOM_44), 1100);
    scratch
        .dzx("pack text --into full.iso -o mod.iso")
        .fails("even with its files packed together");
    assert!(!scratch.path("mod.iso").exists());
}

#[test]
fn a_grown_file_goes_before_files_that_lie_at_the_end_as_on_a_retail_disc() {
    const FILLER: usize = 0x10000;
    let scratch = with_dump();
    let mut image = scratch.read("game.iso");
    let extents = disc::extents(&image);
    let first = extents.values().map(|extent| extent.1.start).min().unwrap();
    image.truncate(extents.values().map(|extent| extent.1.end).max().unwrap());
    image.splice(first..first, Noise(3).bytes(FILLER));
    for (record, bytes) in extents.values() {
        set_word(&mut image, record + 4, bytes.start + FILLER);
    }
    scratch.write("game.iso", &image);
    add_actors(&scratch, &text_of(ROOM_44), 1100);
    scratch.dzx("pack text --into game.iso -o mod.iso").ok();
    let new = scratch.read("mod.iso");
    assert_only_changed(&image, &new, ROOM_44);
    assert!(new.len() == image.len() && disc::extents(&new)[ROOM_44].1.end < first + FILLER);
}

#[test]
fn packed_images_are_read_and_written_as_iso() {
    let scratch = with_dump();
    let (image, dump) = (scratch.read("game.iso"), scratch.files("text"));
    add_actors(&scratch, &text_of(ROOM_44), 3);
    scratch.write("game.rvz", disc::converted(&image, Format::Rvz, Compression::Zstandard(1)));
    scratch.write("game.ciso", disc::ciso(&image));
    scratch.write("game.wbfs", disc::wbfs(&image));
    scratch.write("game.gcz", disc::converted(&image, Format::Gcz, Compression::Deflate(6)));
    for format in ["rvz", "ciso", "wbfs", "gcz"] {
        scratch.dzx(&format!("dump game.{format} -o {format}/")).ok();
        assert_eq!(scratch.files(format), dump);
    }
    scratch.dzx("pack text --into game.rvz -o mod.iso").ok();
    assert_only_changed(&image, &scratch.read("mod.iso"), ROOM_44);

    // nod, which shares nothing with dzx's writer, finds the new file.
    let disc = nod::read::DiscReader::new(scratch.path("mod.iso"), &Default::default()).unwrap();
    let mut partition = disc.open_partition(0, &Default::default()).unwrap();
    let node = partition.meta().unwrap().fst().unwrap().find(ROOM_44).unwrap().1;
    let mut bytes = vec![0; node.length() as usize];
    partition
        .seek(SeekFrom::Start(node.offset(false)))
        .and_then(|_| partition.read_exact(&mut bytes))
        .unwrap();
    assert_eq!(bytes, room_archive(&[44.5, 7.0, 7.0, 7.0]));
}

#[test]
fn a_wii_disc_is_read_but_written_only_as_a_folder() {
    let scratch = with_dump();
    scratch.write("wii.iso", disc::wii("GZLE01", &borrowed(&game())));
    scratch.dzx("dump wii.iso -o wii").ok();
    assert_eq!(scratch.files("wii"), scratch.files("text"));
    scratch
        .dzx("pack text --into wii.iso -o mod.iso")
        .fails("cannot write a Wii image; use -o DIR");
    assert!(!scratch.path("mod.iso").exists());
}

#[test]
fn an_extracted_disc_becomes_an_image() {
    let scratch = with_dump();
    scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
    for (path, bytes) in game() {
        scratch.write(&format!("rebuilder/root/{}", path.replace('§', "海")), bytes);
    }
    let [boot, bi2, apploader, program] = disc::system_files("GZLE01", false).map(|file| file.2);
    for (name, bytes) in [
        ("iso.hdr", [boot, bi2].concat()),
        ("AppLoader.ldr", apploader.clone()),
        ("Start.dol", program.clone()),
    ] {
        scratch.write(&format!("rebuilder/root/&&SystemData/{name}"), bytes);
    }
    let mut expected = game();
    expected.insert(ROOM_44.to_owned(), room_archive(&[45.5]));
    for folder in ["game", "rebuilder"] {
        scratch.dzx(&format!("pack text --into {folder} -o mod.iso --force")).ok();
        assert_eq!(disc::read_gamecube(&scratch.read("mod.iso")), expected);
        let disc =
            nod::read::DiscReader::new(scratch.path("mod.iso"), &Default::default()).unwrap();
        let system = disc.open_partition(0, &Default::default()).unwrap().meta().unwrap();
        assert_eq!((&*system.raw_apploader, &*system.raw_dol), (&*apploader, &*program));
    }
    scratch
        .dzx("pack text --into game/files -o part.iso")
        .fails("needs a disc, or a whole extracted one");
}

#[test]
fn images_are_guarded() {
    let scratch = with_dump();
    scratch.write("notes.iso", "notes");
    scratch.write("other.iso", disc::gamecube("GZ2E01", &[]));
    let before = scratch.files("");
    for (output, words) in [
        ("-o other.iso", "no record of writing it"),
        ("--in-place", "never changed in place"),
        ("-o ./game.iso --force", "also an input"),
        ("-o mod.rvz", "only as ISO"),
        ("-o notes.iso", "no record of writing it"),
        ("-o -", "cannot go to standard output"),
    ] {
        scratch.dzx(&format!("pack text --into game.iso {output}")).fails(words);
    }
    let one_room = format!("pack {} --into game/files/{ROOM_44} -o mod.iso", text_of(ROOM_44));
    scratch.dzx(&one_room).fails("an image needs a disc");
    assert!(scratch.files("") == before);
}

#[test]
fn images_that_cannot_be_read_say_what_to_do() {
    let image = disc::gamecube("GZLE01", &borrowed(&game()));
    let with = |at: usize, bytes: &[u8]| [&image[..at], bytes, &image[at + bytes.len()..]].concat();
    let scratch = Scratch::with(&[
        ("nkit.iso", &with(0x200, b"NKIT v01")),
        ("magic.gcz", b"\x01\xC0\x0B\xB1"),
        ("game.7z", &with(0, b"7z\xBC\xAF")),
        ("magic.rvz", b"RVZ\x01"),
        ("magic.ciso", b"CISO"),
        ("magic.wbfs", b"WBFS"),
        ("cut.iso", &image[..0x2500]),
        ("table.iso", &with(disc::TABLE + 8, b"\xFF\xFF\xFF\xFF")),
    ]);
    let runs = scratch
        .files("")
        .into_keys()
        .map(|name| scratch.dzx(&format!("list {name}")).exits(2).to_string());
    insta::assert_snapshot!(runs.collect::<String>());
    scratch.dzx_with_input("list -", &image[..0x1000]).fails("cannot be read from a pipe");
}

#[test]
fn damaged_images_never_panic() {
    let image = disc::gamecube("GZLE01", &borrowed(&game()));
    let (scratch, mut noise, mut opened) = (Scratch::new(), Noise(7), 0);
    for _ in 0..150 {
        let mut damaged = image.clone();
        for _ in 0..3 {
            let (start, length) = [(0x420, 16), (0x2454, 8), (disc::TABLE, 200)][noise.below(3)];
            damaged[start + noise.below(length)] = noise.below(256) as u8;
        }
        scratch.write("a.iso", damaged);
        let Ok(source) = dzx_core::Project::open(scratch.path("a.iso")) else { continue };
        opened += 1;
        let changes: Vec<_> =
            source.load().documents.iter().map(|it| it.replace(room(&[1.0, 2.0]))).collect();
        let to = dzx_core::project::Destination::Path(scratch.path("b.iso"));
        if source.write(&changes, &to, &Default::default()).is_ok() {
            std::fs::remove_file(scratch.path("b.iso")).unwrap();
        }
        assert_eq!(names(scratch.files("")), ["a.iso"]);
    }
    assert!(opened > 30, "{opened}");
}
