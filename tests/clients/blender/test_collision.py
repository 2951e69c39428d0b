"""Collision goes to Blender and back. Blender's z is the game's y, and its y the game's -z."""

import math
from pathlib import Path

import bpy
import pytest
from mathutils import Vector

PACK = "pack out.glb --into game --room 0 --in-place"


def meshes():
    return [it for it in bpy.data.objects if it.type == "MESH"]


def plane(material, size, location, **more):
    bpy.ops.mesh.primitive_plane_add(size=size, location=location, **more)
    bpy.context.object.data.materials.append(bpy.data.materials.new(material))
    return bpy.context.object


def reopen(user, source="game --room 0"):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    user.dzx(f"dump {source} -o again.glb --force")
    user.open("again.glb")


def under(x, z):
    """The height and the words of the highest face at a place, which must face up."""
    graph, down = bpy.context.evaluated_depsgraph_get(), Vector((0, 0, -1))
    is_hit, place, normal, face, hit, _ = bpy.context.scene.ray_cast(graph, (x, -z, 5000), down)
    if not is_hit:
        return None
    assert normal.z > 0
    return round(place.z, 1), hit.data.materials[hit.data.polygons[face].material_index].name


@pytest.mark.parametrize("room", [0, 1])
@pytest.mark.parametrize(("name", "form"), [("out.glb", "GLB"), ("out.gltf", "GLTF_SEPARATE")])
def test_a_room_comes_back_with_the_same_bytes(user, room, name, form):
    before = user.files("game")
    user.dzx(f"dump game/Cove/Room{room}.arc --member room.dzb -o room.glb")
    user.open("room.glb")
    user.export(name, export_format=form)
    user.dzx(f"pack {name} --into game/Cove/Room{room}.arc --in-place")
    assert user.files("game") == before


def test_the_backdrop_and_the_numbers_that_it_adds_to_names_change_nothing(user):
    before = user.files("game")
    user.dzx("map game --room 0 -o backdrop.glb")
    user.dzx("dump game --room 0 -o room.glb")
    user.open("backdrop.glb")
    user.open("room.glb")
    assert any(
        it.name.startswith("water") and it.name.endswith(".001") for it in bpy.data.materials
    )
    user.export("out.glb")
    user.dzx(PACK)
    assert user.files("game") == before


def test_a_moved_room_with_a_renamed_material(user):
    reopen(user)
    height, words = under(310, 160)
    bpy.data.materials[words].name = "grass exit 0"
    next(it for it in bpy.data.objects if not it.parent).location.z += 100
    user.export("out.glb")
    user.dzx(PACK)
    reopen(user)
    assert under(310, 160) == (pytest.approx(height + 100, abs=0.11), "grass exit 0")


def test_a_room_from_scratch(user):
    bpy.ops.wm.read_factory_settings()
    cube = bpy.data.objects["Cube"]
    cube.scale, cube.location = (-100, 100, 50), (500, 0, 50)
    plane("stone", 2, (0, 0, 0)).scale = (1000, 1000, 1)
    plane("Water", 400, (-500, -500, 30))
    ramp = plane("wood, exit 0", 200, (0, 0, 100), rotation=(math.radians(45), 0, 0))
    ramp.parent = bpy.data.objects.new("Gate", None)
    ramp.parent.location.y = 600
    bpy.context.scene.collection.objects.link(ramp.parent)
    user.export("out.glb")
    assert "warning" not in user.dzx(PACK)

    reopen(user)
    assert under(900, 900) == (0, "stone")
    assert under(510, 20) == (100, "plain")
    assert under(-510, 520) == (30, "water")
    assert under(10, -630) == (130, "wood exit 0")
    assert under(1100, 0) is None
    assert sum(len(it.data.polygons) for it in meshes()) == 12 + 3 * 2


def test_a_kcl_from_scratch_and_then_unchanged(user):
    game = "--game twilight-princess"
    plane("stone", 2000, (0, 0, 0))
    plane("water", 300, (200, 200, 40))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=333.3, location=(-500, 100, 17))
    user.export("out.glb")
    user.dzx(f"pack out.glb -o R03_00/room.kcl --room 3 {game}")
    before = user.files("R03_00")
    assert Path("R03_00/room.plc") in before

    reopen(user, f"R03_00 {game}")
    assert under(210, -220)[0] == 40
    assert under(210, -220)[1].startswith("water")
    user.export("out.glb")
    user.dzx(f"pack out.glb --into R03_00 {game} --in-place")
    assert user.files("R03_00") == before


def test_a_project_builds_what_blender_exports_into_it(user):
    folder = user.project() / "Room0.arc/dzb"
    folder.mkdir(parents=True)
    plane("sand", 9000, (0, 0, 12))
    user.export(str(folder / "room.dzb.glb"))
    user.dzx("build mod -o built")
    reopen(user, "built --room 0")
    assert under(100, 200) == (12, "sand")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: plane("stnoe", 500, (0, 0, 0)), "did you mean `stone`"),
        (lambda: plane("stone", 500, (0, 0, 0)).scale.zero(), "has an area"),
        (bpy.ops.object.camera_add, "it has no triangles"),
        (
            lambda: bpy.ops.mesh.primitive_grid_add(
                x_subdivisions=190, y_subdivisions=190, size=9e3
            ),
            "72200 triangles",
        ),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(user, make, cause):
    before = user.files("game")
    make()
    user.export("out.glb")
    assert cause in user.dzx(PACK, code=2)
    assert user.files("game") == before


def test_the_validator_finds_damage(user):
    user.dzx("dump game --room 0 -o room.glb")
    Path("bad.glb").write_bytes(Path("room.glb").read_bytes().replace(b'"mesh":0', b'"mesh":9'))
    assert "UNRESOLVED_REFERENCE" in user.validate("bad.glb").stdout
