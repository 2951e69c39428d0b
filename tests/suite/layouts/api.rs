//! Editing through the library.

use dzx_core::{
    Game, Kind, Layout, Schemas, Value, binary,
    layout::{Error, Tally},
    text, verify,
};

use super::{fixtures, read};
use crate::build::layout::*;

fn room() -> Layout {
    read(&fixtures::named("wind-waker-room"))
}

fn magics(layout: &Layout) -> Vec<String> {
    layout.chunks().iter().map(|chunk| chunk.name()).collect()
}

#[test]
fn fields_read_by_name() {
    let room = room();
    let chest = room.chunk("TRES").unwrap().entries().next().unwrap();
    let get = |name| chest.get(name).unwrap();
    assert_eq!(
        [
            get("name"),
            get("item_id"),
            get("params.opened_flag"),
            get("switch_to_set"),
            get("pos.z")
        ],
        ["takara3".into(), "PieceOfHeart".into(), 4.into(), Value::None, 1450.5.into()]
    );
    assert_eq!(
        (chest.position(), chest.title()),
        (Some([-200.0, 0.0, 1450.5]), Some("Metal chest"))
    );
    let references: Vec<_> =
        chest.references().map(|it| (it.role().name.as_str(), it.number)).collect();
    assert_eq!(references, [("chest_flag", 4), ("item", 7), ("room", 44)]);
    assert_eq!(
        chest.get("itemid").unwrap_err().to_string(),
        "the actor \"takara3\" has no field `itemid`; did you mean `item_id`?"
    );
}

#[test]
fn setting_a_field_changes_its_bits_and_a_refusal_changes_nothing() {
    let (bytes, mut room) = (fixtures::named("wind-waker-room"), room());
    let mut chest = room.table_or_add("TRES", None).unwrap().entry_mut(0).unwrap();
    assert!(matches!(chest.set("room_num", 0x1FF), Err(Error::Value { .. })));
    assert!(chest.set("pos", [Value::from(1.0), 2.0.into(), "x".into()]).is_err());
    chest.set("item_id", "RedRupee").unwrap();
    let at = headers(&bytes)[4].2 + 0x1C;
    let written = binary::write(&room).unwrap();
    assert_eq!(written, poke(&bytes, at, &[4]));
    let difference = verify::first_difference(&room, &bytes, &written).unwrap();
    assert_eq!(
        difference.to_string(),
        format!("byte {at:#x} (TRES entry 0, field item_id): expected 0x07, found 0x04")
    );
}

#[test]
fn a_difference_is_named_wherever_it_lies() {
    let (bytes, room) = (fixtures::named("wind-waker-room"), room());
    let place = |at: usize| {
        verify::first_difference(&room, &bytes, &poke(&bytes, at, &[!bytes[at]])).unwrap().place
    };
    assert_eq!(place(3), "the count of chunks");
    assert_eq!(place(4 + 12 + 7), "the count in the header of SCLS");
    assert_eq!(place(headers(&bytes)[7].2 + 16 + 8), "RPPN entry 1, field pos.y");
    assert_eq!(place(bytes.len() - 1), "the bytes outside the chunks");
    assert_eq!(verify::first_difference(&room, &bytes, &bytes), None);
}

#[test]
fn entries_and_chunks_come_and_go() {
    let (old, mut room) = (room(), room());
    room.table_or_add("ACTR", Some(2))
        .unwrap()
        .add_actor("Bk")
        .unwrap()
        .set("pos", [1.0, 2.0, 3.0])
        .unwrap();
    room.table_or_add("LBNK", None).unwrap();
    let mut path = room.table_or_add("RPAT", None).unwrap().entry_mut(0).unwrap();
    path.list_mut("points").unwrap().remove(0).unwrap();
    room.remove_chunk(room.position("SCOB", Some(3)).unwrap()).unwrap();
    assert_eq!(
        dzx_core::diff::Diff::between(&old, &room).tally(),
        Tally { added: 1, changed: 1, removed: 1 }
    );

    let bytes = binary::write(&room).unwrap();
    assert_eq!(
        magics(&read(&bytes)),
        ["FILI", "SCLS", "LBNK", "PLYR", "ACTR", "TRES", "ACT2", "RPAT", "RPPN"]
    );
    assert_eq!(entries(&bytes, "RPPN", 16).len(), 4);
    assert_eq!(entries(&bytes, "ACT2", 0x20)[0][12..24], Be::new().f32s(&[1.0, 2.0, 3.0]).0);
}

#[test]
fn a_layer_brings_the_chunk_that_holds_layers() {
    let mut room = Layout::empty(Schemas::builtin(), Game::SkywardSword, Some(Kind::Room));
    room.table_or_add("OBJ", Some(1)).unwrap();
    room.table_or_add("OBJN", Some(1)).unwrap().add().set("name", "Tubo").unwrap();
    room.table_or_add("SCEN", None).unwrap();
    assert_eq!(
        binary::write(&room).unwrap(),
        bzs(&[table("SCEN", &[])], &[(1, &[names("OBJN", &["Tubo"]), table("OBJ ", &[])])])
    );
    assert!(matches!(room.remove_chunk(1), Err(Error::BodyInUse { .. })));
}

#[test]
fn what_cannot_be_done_is_a_typed_error() {
    let mut room = room();
    assert!(matches!(room.add_chunk("ACTR", None), Err(Error::ChunkExists(_))));
    assert!(matches!(room.add_chunk("ACRT", None), Err(Error::UnknownChunk { help: Some(_), .. })));
    assert!(matches!(room.add_chunk("ACTR", Some(12)), Err(Error::NoSuchLayer { .. })));
    assert!(matches!(room.add_chunk("SCLS", Some(0)), Err(Error::NoSuchLayer { .. })));
    let exit = room.table_or_add("SCLS", None).unwrap().remove(0).unwrap();
    let actors = room.table_or_add("ACTR", None).unwrap();
    assert!(matches!(actors.push(exit.as_entry()), Err(Error::OtherRecord { .. })));
    assert!(matches!(actors.remove(2), Err(Error::NoSuchIndex { index: 2, len: 2 })));
    assert!(matches!(
        read(&fixtures::named("shared-body")).table_or_add("SCOB", None),
        Err(Error::NotATable(_))
    ));
    assert!(matches!(
        read(&fixtures::named("shared-body")).remove_chunk(2),
        Err(Error::BodyInUse { .. })
    ));
}

#[test]
fn an_actor_added_by_a_program_equals_one_written_by_name_alone() {
    for name in ["takara3", "Bk", "c_red", "Zzyzx"] {
        let mut room = Layout::empty(Schemas::builtin(), Game::WindWaker, Some(Kind::Room));
        let table = room.table_or_add("ACTR", None).unwrap();
        let written = text::read_entry(&format!("(name: \"{name}\")"), table.record()).unwrap();
        assert_eq!(table.add_actor(name).unwrap().as_entry(), written.as_entry());
    }
}
