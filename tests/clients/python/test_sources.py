"""Opening, searching, patching, reporting and saving."""

import json
import struct
from pathlib import Path

import pytest
from conftest import command, files

import dzx

PATCH = """Patch(format: 2, game: WindWaker, variables: (prize: BlueRupee), steps: [
    Set(where: "name = takara3", new: (item_id: Var("prize"))),
])"""


def test_saving_gives_the_files_that_the_command_gives(game):
    for chest in game.find("chunk = TRES", stage="Cove"):
        chest["item_id"] = "JoyPendant"
    game.layout(stage="Cove", room=0).add("ACTR", name="Bk", pos=(0, 500, 0))
    assert Path("mine/Cove/Room0.arc") in game.save("mine")

    command("set", "game", "--where", "chunk = TRES", "--all", "item_id=JoyPendant", "-o", "theirs")
    entry = '(name: "Bk", pos: (0, 500, 0))'
    command("add", "theirs", "--room", "0", "--chunk", "ACTR", entry, "--in-place")
    assert files("mine") == files("theirs")


def test_layouts_are_picked_by_place(game):
    assert [(it.kind, it.room) for it in game] == [("room", 0), ("room", 1), ("stage", None)]
    assert game.layout("cove") == game.layout("Cove", None) == game.layout(member="stage.dzs")
    assert game.layout("Cove", 1).game_path == "Cove/Room1.arc/dzr/room.dzr"
    assert game.layouts("sea") == []
    with pytest.raises(dzx.NotFoundError, match="did you mean Cove"):
        game.find("name = Bk", stage="Cave")
    with pytest.raises(dzx.RefusedError, match="pick one with stage="):
        game.layout()
    with pytest.raises(ValueError, match="255"):
        game.layout("Cove", -1)
    with pytest.raises(dzx.TextError, match="weapon"):
        game.find("wepon = 1")


def test_bad_input_raises_an_error_of_its_kind():
    with pytest.raises(FileNotFoundError) as caught:
        dzx.open("nowhere.iso")
    assert caught.value.file == "nowhere.iso"
    with pytest.raises(dzx.FormatError):
        dzx.load(Path("game/Cove/Room0.arc").read_bytes()[:200], "Room0.arc")
    with pytest.raises(dzx.TextError) as caught:
        dzx.load("Layout(format: 2, game: WindWaker,\nchunks: [(magic: 3)])", "room.ron")
    assert (caught.value.file, caught.value.line) == ("room.ron", 2)
    with pytest.raises(ValueError, match="wind-waker"):
        dzx.open("game", game="zelda")


def test_an_archive_goes_from_bytes_to_bytes():
    original = Path("game/Cove/Room0.arc").read_bytes()
    source = dzx.load(bytearray(original))
    assert source.to_bytes() == original
    source.layout()["TRES"][0].item_id = "JoyPendant"
    edit = ["--where", "chunk = TRES", "item_id=JoyPendant"]
    command("set", "game/Cove/Room0.arc", *edit, "-o", "Room0.arc")
    assert source.to_bytes() == Path("Room0.arc").read_bytes()


def test_a_layout_goes_from_bytes_or_text_to_bytes():
    actor = struct.pack(">8sI3f4H", b"Bk", 0xFFFFFF40, 1, 2, 3, 0, 0, 0xFF, 0xFFFF)
    original = struct.pack(">I4sII", 1, b"ACTR", 1, 16) + actor + b"\xff" * 16
    source = dzx.load(original, game="ww")
    guard = source.layout()["ACTR"][0]
    assert (guard.raw("weapon"), guard.byte_offset) == (1, 16)
    guard.pos = (4, 2, 3)
    edited = original.replace(struct.pack(">f", 1), struct.pack(">f", 4))
    assert source.to_bytes() == edited
    for as_json in [False, True]:
        assert dzx.load(source.layout().to_text(json=as_json)).layout().to_bytes() == edited


def test_a_chunk_that_cannot_be_decoded_is_not_taken_for_empty():
    source = dzx.load(struct.pack(">I4sII", 1, b"ACTR", 9, 16) + b"Bk".ljust(32, b"\0"), game="ww")
    with pytest.raises(dzx.FormatError, match="ACTR"):
        list(source.layout()["ACTR"])
    with pytest.warns(dzx.EditWarning, match="ACTR could not be decoded"):
        assert source.find("name = Bk") == []


def test_patches_take_variables_and_name_their_lines(game, chest):
    Path("prize.ron").write_text(PATCH)
    assert game.apply("prize.ron", variables={"prize": "JoyPendant"}).entries == [chest]
    assert chest.item_id == "JoyPendant"
    with pytest.raises(dzx.TextError) as caught:
        game.apply(dzx.Patch(PATCH), dzx.Patch(PATCH.replace("takara3", "takara8"), "other.ron"))
    assert (caught.value.file, caught.value.place) == ("other.ron", "line 2")
    assert chest.item_id == "JoyPendant"
    report = game.step("Set", where="name = keeth", count="All", new={"pos": {"y": 5}})
    assert [bat["pos.y"] for bat in report.entries] == [5, 5]


@pytest.mark.parametrize("is_mod", [False, True])
def test_edits_can_be_listed_and_shared_as_a_patch(is_mod):
    Path("mod").mkdir()
    game = dzx.open("mod", baseline="game") if is_mod else dzx.open("game")
    game.find("name = takara3")[0].item_id = "JoyPendant"
    for (change,) in [game.changes(), game.diff(), game.diff(dzx.open("game"))]:
        assert str(change) == "~ TRES 0 takara3: item_id RedRupee → JoyPendant"
        assert change.fields == [{"field": "item_id", "old": "RedRupee", "new": "JoyPendant"}]
        assert (change.change, change.stage, change.room) == ("changed", "Cove", 0)
    other = dzx.open("game")
    other.apply(game.to_patch())
    assert other.layout("Cove", 0).to_bytes() == game.layout("Cove", 0).to_bytes()


@pytest.mark.filterwarnings("ignore:not checked")
@pytest.mark.parametrize("is_mod", [False, True])
def test_checks_see_unsaved_edits_and_saving_warns_of_them(is_mod):
    Path("mod").mkdir()
    game = dzx.open("mod", baseline="game") if is_mod else dzx.open("game")
    assert game.check() == []
    game.layout("Cove", 0)["SCLS"][0].spawn_id = 77
    (finding,) = game.check(allow="warnings")
    assert (finding.code, finding.severity, finding.chunk) == ("missing-spawn", "error", "SCLS")
    with pytest.warns(dzx.EditWarning, match="missing-spawn"):
        game.save("out")
    printed = command("check", "out", "--baseline", "game", "--allow=warnings", "--json", code=1)
    assert json.loads(printed)["message"] == finding.message


def test_flags_see_unsaved_edits(game, chest):
    chest.opened_flag = 5
    assert [it.flag for it in game.flag_uses("chest") if it.file] == [2, 5]
    free = {flag for it in game.free_flags("chest", stage="Cove") for flag in it.flags}
    assert (1 in free, 5 in free) == (True, False)
    with pytest.raises(dzx.NotFoundError):
        game.free_flags(stage="Nowhere")


def test_saving_replaces_only_its_own_output(game, chest):
    with pytest.raises(dzx.RefusedError, match="save_in_place"):
        game.save()
    for item in ["JoyPendant", "PieceOfHeart"]:
        chest.item_id = item
        game.save("mod")
    command("set", "mod", "--where", "chunk = TRES", "pos.x=1", "--in-place")
    theirs = files("mod")
    with pytest.raises(dzx.OverwriteError, match="force=True"):
        game.save("mod")
    assert files("mod") == theirs
    game.save("mod", force=True)
    assert files("mod") != theirs


def test_text_that_is_saved_in_place_keeps_its_comments():
    command("dump", "game", "-o", "text")
    path = Path("text/Cove/Room0.arc/dzr/room.dzr.ron")
    path.write_text(before := path.read_text().replace("// Metal chest", "// mine"))
    source = dzx.open(path)
    source.layout()["TRES"][0].item_id = "JoyPendant"
    assert source.save_in_place() == [path]
    assert path.read_text() == before.replace("RedRupee", "JoyPendant")


def test_the_schemas_are_plain_data(room):
    schema = room.schema
    assert schema.game == "wind-waker"
    assert schema.actors["Bk"].params["path_index"].mask == 0x00FF0000
    assert schema.enums[schema.actor("takara").params["item_id"].enum]["JoyPendant"] == 0x1F
    assert schema.stages["sea"].rooms[44] == "Outset Island"
    assert next(it for it in schema.chunks if it.magic == "ACTR").record.size == 0x20
    with pytest.raises(dzx.NotFoundError):
        schema.actor("Nobody")
