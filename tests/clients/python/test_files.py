"""Whole files and members as bytes, and the steps that add and remove them."""

from pathlib import Path

import pytest
from conftest import command, files

import dzx

ROOM = "Cove/Room0.arc/dzr/room.dzr"
ROOMS = """Patch(format: 2, game: WindWaker, steps: [In(stage: "Cove", steps: [
    AddMember(path: "Room2.arc", from: (path: "Room1.arc")),
    Set(room: 2, chunk: "PLYR", count: All, new: (room: 2)),
    RemoveMember(room: 1, path: "dzb/room.dzb"),
])])"""


def test_reading_gives_what_saving_would(game, room, chest):
    assert game.read_file("Cove/Room0.arc") == Path("game/Cove/Room0.arc").read_bytes()
    chest.item_id = "JoyPendant"
    game.write_file(Path("Cove/Room0.arc/bdl/model.bdl"), bytearray(b"J3D2"))
    game.write_file("Msg/notes.txt", b"hello")
    assert game.read_file(ROOM.upper()) == room.to_bytes()
    assert dzx.File("Cove/Room0.arc/bdl/model.bdl", 4, None) in game.files("Cove", 0)
    game.save("mod")
    assert files("mod") == {it: game.read_file(it) for it in ["Cove/Room0.arc", "Msg/notes.txt"]}


def test_a_missing_file_names_the_nearest(game):
    for call in [game.read_file, game.remove_file]:
        with pytest.raises(FileNotFoundError, match="did you mean"):
            call("Cove/Room0.arc/dzr/rom.dzr")
    for path in ["Cove", "../outside", f"{ROOM}/within"]:
        with pytest.raises(dzx.Error):
            game.write_file(path, b"")
    assert game.changes() == []


def test_what_was_read_from_replaced_bytes_raises(game, room, chest):
    game.write_file(ROOM, game.layout("Cove", 1).to_bytes())
    for use in [lambda: chest.item_id, lambda: len(room), lambda: room.add("ACTR", name="Bk")]:
        with pytest.raises(dzx.RemovedError):
            use()
    assert repr(room).endswith("removed>")
    assert game.layout("Cove", 0).to_bytes() == game.layout("Cove", 1).to_bytes()
    assert game.undo()
    assert (game.layout("Cove", 0), chest.item_id) == (room, "RedRupee")


@pytest.mark.filterwarnings("ignore::dzx.EditWarning")
def test_member_steps_give_the_files_that_the_command_gives(game):
    Path("rooms.ron").write_text(ROOMS)
    game.apply("rooms.ron")
    assert {it.file for it in game.changes() if it.change == "removed"} == {
        "Cove/Room1.arc/dzb/room.dzb"
    }
    game.save("mine")
    command("apply", "game", "rooms.ron", "-o", "theirs")
    assert files("mine") == files("theirs") != {}


def test_an_archive_with_no_layout_goes_from_bytes_to_bytes():
    source = dzx.load(Path("game/Cove/Room0.arc").read_bytes(), "Cove/Room0.arc")
    source.remove_file("dzr")
    source.write_file("tex/sky.bti", b"sky")
    again = dzx.load(source.to_bytes(), "Sky.arc")
    assert [it.path for it in again.files()] == ["dzb/room.dzb", "tex/sky.bti"]
    assert (again.read_file("tex/sky.bti"), list(again)) == (b"sky", [])
