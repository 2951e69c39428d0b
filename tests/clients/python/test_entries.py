"""Reading and editing entries."""

import copy
import enum
import json
import pickle
import struct

import pytest
from conftest import command

import dzx


def test_fields_are_keys_and_attributes_with_python_values(room, chest):
    assert (chest["item_id"], chest.item_id, chest.raw("item_id")) == ("RedRupee", "RedRupee", 4)
    assert (chest.pos, chest["pos.y"]) == ((-1200.0, 831.0, -600.0), 831.0)
    assert room["ACTR"][0].spawn_condition_switch is None
    assert room["RPAT"][0].closed is True
    assert "item_id" in chest
    assert "weapon" not in chest
    assert chest.get("weapon", 7) == 7
    assert dict(chest)["opened_flag"] == 1
    assert "item_id" in dir(chest)
    assert repr(chest) == "<dzx.Entry TRES 0 'takara3' in game/Cove/Room0.arc/dzr/room.dzr>"
    assert chest.actor_type.title == "Metal chest"
    assert chest.describe("item_id").roles == ["item"]


def test_every_value_that_is_read_can_be_set_again(game):
    for layout in game:
        for entry in layout:
            for name, value in dict(entry).items():
                if not isinstance(value, dzx.Items):
                    entry[name] = value
    assert game.changes() == []


def test_setting_a_field_changes_its_bytes_alone(room, chest):
    before, at = room.to_bytes(), chest.byte_offset
    assert before[at : at + 32] == bytes(chest)
    chest["pos.y"] += 0.5
    assert room.to_bytes() == before[: at + 16] + struct.pack(">f", 831.5) + before[at + 20 :]
    found = json.loads(command("find", chest.query, "game", "--json"))
    assert found["offset"] == at


def test_turning_a_chest_keeps_its_item(chest):
    x, _, z = chest.rot
    chest.rot = (x, dzx.Deg(180), z)
    assert (chest.rot, chest.item_id) == ((0, 0x8000, 0), "RedRupee")
    assert chest["rot.z"] >> 8 == 4


def test_numbers_names_and_enums_are_all_values(chest):
    item = enum.IntEnum("Item", {"HEART_PIECE": 7})
    for value in [7, "PieceOfHeart", "pieceofheart", item.HEART_PIECE]:
        chest.item_id = 0
        chest.item_id = value
        assert chest.item_id == "PieceOfHeart"


def test_a_value_that_does_not_fit_changes_nothing(game, chest):
    with pytest.raises(dzx.EditError, match="JoyPendent") as caught:
        chest.update(opened_flag=9, item_id="JoyPendent")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.place) == ("game/Cove/Room0.arc/dzr/room.dzr", "TRES 0")
    assert "JoyPendant" in error.cure
    endless = []
    endless.append(endless)
    for value, raised in [
        (256, ValueError),
        (1.5, ValueError),
        (2**70, OverflowError),
        (1e300, OverflowError),
        (object(), TypeError),
        (endless, ValueError),
    ]:
        with pytest.raises(raised):
            chest.item_id = value
    assert game.changes() == []


def test_an_unknown_field_is_a_key_error_and_an_attribute_error(chest):
    with pytest.raises(KeyError, match="did you mean `item_id`"):
        chest["itemid"]
    with pytest.raises(AttributeError) as caught:
        chest.itemid = 3
    assert caught.value.cure == "did you mean `item_id`?"
    assert not hasattr(chest, "weapon")


def test_no_field_of_any_game_is_hidden_by_an_attribute():
    def names(record):
        yield from [*record.fields, *record.lists]
        for items in record.lists.values():
            yield from names(items)

    for schema in map(dzx.Schema, ["ww", "tp", "ss", "oot"]):
        known = {name for actor in schema.actors.values() for name in actor.params}
        known |= {name for chunk in schema.chunks if chunk.record for name in names(chunk.record)}
        assert len(known) > 100
        assert known & set(dir(dzx.Entry)) == set()


def test_a_removed_entry_raises_and_never_becomes_its_neighbour(game, room):
    first, second = room["ACT1"]
    position = second.pos
    first.remove()
    for use in [lambda: first.pos, lambda: first.update(range=0), first.remove, first.keys]:
        with pytest.raises(dzx.RemovedError):
            use()
    assert (first.is_removed, repr(first)) == (True, "<dzx.Entry, removed>")
    assert (second.index, second.pos, list(room["ACT1"])) == (0, position, [second])
    assert game.undo()
    assert (first.index, second.index) == (0, 1)


def test_removing_while_iterating_skips_nothing(room):
    for actor in room["ACTR"]:
        actor.remove()
    assert len(room["ACTR"]) == 0
    assert "ACTR" not in room


def test_indexes_are_renumbered_and_what_is_in_use_stays(game, room):
    guard, path = room["ACTR"][0], room["RPAT"][0]
    room.add("RPAT", before=0, points=[{"pos": (1, 2, 3)}])
    assert guard.path_index == path.index == 1
    with pytest.raises(dzx.EditError, match=r"`path_index` of ACTR 0 .* points at it"):
        path.remove()
    game.remove([path, guard])
    assert len(room["RPAT"]) == 1


def test_lists_are_sequences_whose_items_keep_their_identity(room):
    points = room["RPAT"][0].points
    first, last = points[0], points[-1]
    del points[0]
    added = points.add(pos=(1, 2, 3), before=2)
    assert (len(points), last.index, added.index, first.is_removed) == (6, 5, 2, True)
    added["pos.y"] = 9
    assert [it.pos for it in points[2:3]] == [(1.0, 9.0, 3.0)]
    room["RPAT"][0].points = [{"pos": (0, 0, 0)}]
    assert last.is_removed
    with pytest.raises(IndexError):
        points[1]


def test_adding_takes_parameters_by_name_and_fills_in_the_rest():
    room = dzx.open("game", assume_complete=True).layout("Cove", 1)
    chest = room.add("TRES", name="takara", item_id="JoyPendant", opened_flag=dzx.Free())
    assert (chest.opened_flag, chest.room_num, chest.index) == (3, 1, 1)
    with pytest.raises(dzx.EditError, match="`opened_flag` is left out"):
        room.add("TRES", name="takara")
    guard = room.add("ACTR", {"pos.y": 500}, layer=3, name="Bk")
    assert (guard.chunk, guard.chunk.layer, guard.pos) == (room["ACT3"], 3, (0.0, 500.0, 0.0))
    assert room.entries("ACTR")[-1] == guard
    with pytest.warns(dzx.EditWarning, match="Bkk") as warned:
        room.add("ACTR", name="Bkk")
    assert warned[0].filename == __file__
    with pytest.raises(KeyError, match="ACTZ"):
        room["ACTZ"]


def test_a_free_flag_needs_the_whole_game(chest):
    with pytest.raises(dzx.EditError, match="assume_complete=True"):
        chest.opened_flag = dzx.Free()


def test_a_swap_keeps_what_it_can_and_says_what_it_dropped(room):
    guard = room["ACTR"][0]
    guard.update(spawn_condition_switch=0x2A, disable_spawn_on_death_switch=0x2B)
    assert guard.replace("mo2", keep=["switch", "path"]) == {}
    assert (guard.enable_spawn_switch, guard.path_index) == (0x2A, 0)
    with pytest.raises(dzx.EditError, match="try_keep"):
        guard.replace("c_green", keep="switch")
    dropped = guard.replace("c_green", try_keep=["switch", "path"])
    assert dropped == {"disable_spawn_on_death_switch": 0x2B, "path_index": 0}
    assert (guard.name, guard.enable_spawn_switch) == ("c_green", 0x2A)


def test_a_moved_entry_is_the_same_and_a_copy_is_another(game, room, chest):
    other = game.layout("Cove", 1)
    known = {chest: "mine"}
    chest.move(other.chunk("TRES", 2))
    assert (chest.layout, chest.room_num, known[other["TRE2"][0]]) == (other, 1, "mine")
    twin = chest.duplicate(to=room["TRES"], opened_flag=9)
    assert (twin != chest, twin.room_num, twin.item_id) == (True, 0, "RedRupee")
    assert copy.copy(twin) == twin
    with pytest.raises(ValueError, match="another source"):
        twin.move(dzx.open("game").layout("Cove", 1)["TRES"])
    with pytest.raises(ValueError, match="another source"):
        dzx.open("game").remove([twin])


def test_a_transaction_is_one_step_or_none(game, chest):
    def edit(flag):
        with game.transaction():
            chest.item_id = "JoyPendant"
            chest.opened_flag = flag

    with pytest.raises(dzx.EditError):
        edit(999)
    assert (chest.item_id, game.redo()) == ("RedRupee", False)
    edit(9)
    assert (game.undo(), game.undo(), game.changes()) == (True, False, [])
    assert (game.redo(), chest.opened_flag) == (True, 9)
