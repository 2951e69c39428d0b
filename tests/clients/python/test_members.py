"""Event lists and collision."""

import pytest
from conftest import command, files

import dzx

EVENTS = """Layout(format: 2, game: WindWaker, kind: Events, chunks: [(magic: "EVTS", entries: [
    (event: "Gift", ends: ["Link.011get_item"], actors: [
        (actor: "CAMERA", actions: [(action: "PAUSE", properties: (Timer: 30))]),
        (actor: "Link", actions: [
            (action: "001wait"),
            (action: "011get_item", waits: ["CAMERA.PAUSE"], properties: (prm0: 4)),
        ]),
    ]),
])])"""


@pytest.fixture
def events():
    data = dzx.load(EVENTS, "event_list.dat.ron").layout().to_bytes()
    return dzx.load(data, "Cove/Stage.arc/dat/event_list.dat", game="ww")


def test_events_are_picked_by_name_and_have_their_properties_as_fields(events):
    gift = events.events()["EVTS"]["Gift"]
    pause = gift.actors["CAMERA"].actions["PAUSE"]
    assert events.find("event = Gift and action = PAUSE") == [pause]
    assert (pause.Timer, dict(pause.properties), "Link" in gift.actors) == (30, {"Timer": 30}, True)
    pause.Timer += 15
    with pytest.raises(TypeError):
        pause.properties["Timer"] = 0
    with pytest.raises(dzx.NotFoundError, match="did you mean 'CAMERA'"):
        gift.actors["CAMERRA"]
    again = dzx.load(events.to_bytes(), "event_list.dat", game="ww")
    assert again.find("action = PAUSE")[0].Timer == 45


def test_waits_follow_their_actions(events):
    gift = events.events()["EVTS"][0]
    actions = gift.actors["Link"].actions
    get = actions[1]
    actions.add(action="001wait", before="011get_item")
    get.action = "059get_dance"
    assert (get.index, gift.ends) == (2, ("Link.059get_dance",))
    with pytest.raises(dzx.EditError, match="still in `waits`"):
        del gift.actors["CAMERA"]
    get.waits = []
    del gift.actors["CAMERA"]
    assert get.action == "059get_dance"


def test_collision_is_a_layout_of_surfaces_and_triangles(game):
    (collision,) = game.collision("Cove", 0)
    surface = collision["SURF"][collision["TRIS"][0].surface]
    surface.material = "Lava"
    game.save("mod", check=False)
    saved = dzx.open("mod").find("material = Lava", member="collision")
    assert [it.index for it in saved] == [surface.index]


def test_a_floor_is_edited_as_the_command_edits_it(game):
    game.step("Set", stage="Cove", room=0, floor=(0, 900, 0), radius=300, new={"material": "Lava"})
    game.save("mine", check=False)
    place = ["--room", "0", "--floor", "0,900,0", "--radius", "300"]
    command("set", "game", *place, "material=Lava", "-o", "theirs")
    assert files("mine") == files("theirs") != {}
