"""Mod projects: starting, editing, extending and building."""

from pathlib import Path

import pytest
from conftest import command, files

import dzx

pytestmark = pytest.mark.filterwarnings("ignore::dzx.EditWarning")


@pytest.fixture
def mod():
    return dzx.init("game", "mod")


def test_a_project_keeps_text_and_builds_as_the_command_does(mod):
    untouched = files("game")
    mod.layout("Cove", 0)["TRES"][0].item_id = "JoyPendant"
    mod.write_file("Cove/Room0.arc/bdl/model.bdl", b"J3D2")
    with pytest.raises(dzx.RefusedError, match="not saved"):
        mod.build()
    mod.save()
    kept = [".gitkeep", "Cove/Room0.arc/bdl/model.bdl", "Cove/Room0.arc/dzr/room.dzr.ron"]
    assert sorted(files("mod/files")) == kept
    assert mod.build("mine") == Path("mine")
    command("build", "mod", "-o", "theirs")
    assert files("mine") == files("theirs") == {"Cove/Room0.arc": mod.read_file("Cove/Room0.arc")}
    assert files("game") == untouched


def test_a_build_that_would_break_the_game_raises_its_findings(mod):
    mod.layout("Cove", 0)["SCLS"][0].spawn_id = 77
    mod.save()
    with pytest.raises(dzx.BuildError, match="missing-spawn") as caught:
        mod.build("out")
    assert [(it.code, it.room) for it in caught.value.findings] == [("missing-spawn", 0)]
    assert not Path("out").exists()


def test_entries_outlive_a_checkout_unless_it_changes_them(mod):
    chest = mod.layout("Cove", 0)["TRES"][0]
    (text,) = mod.checkout(stage="Cove", room=0)
    text.write_text(text.read_text() + "// mine\n")
    mod.checkout(stage="Cove", room=1)
    chest.item_id = "JoyPendant"
    assert mod.save() == [text]
    assert "// mine" in text.read_text()
    mod.checkout(stage="Cove", room=0, force=True)
    assert chest.is_removed
    assert mod.layout("Cove", 0)["TRES"][0].item_id == "RedRupee"


def test_new_stages_and_rooms_can_be_edited_at_once(mod):
    assert mod.new_stage("Crypt").kind == "stage"
    mod.new_room("Crypt", 1).add("ACTR", name="Pig", pos=(0, 0, 100))
    mod.save()
    clone = mod.new_room("Cove", 2, clone=("Cove", 1))
    assert len(clone["ACTR"]) == len(mod.layout("Cove", 1)["ACTR"])
    assert [it.layout.room for it in dzx.open("mod").find("name = Pig", stage="Crypt")] == [1]


def test_an_existing_mod_is_adopted(game, chest):
    chest.item_id = "JoyPendant"
    game.save("old")
    (change,) = dzx.init("game", "mod", adopt="old").diff()
    assert str(change) == "~ TRES 0 takara3: item_id RedRupee → JoyPendant"
    with pytest.raises(dzx.RefusedError, match="no project"):
        dzx.open("game").checkout(stage="Cove")
