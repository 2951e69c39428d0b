"""What Blender makes of `dzx map -o room.glb`."""

import shutil

import bpy
import pytest
from mathutils import Vector


def test_actors_and_paths_are_in_their_places(user):
    user.dzx("map game -o stage.glb")
    user.open("stage.glb")
    chest = bpy.data.objects["takara3"]
    assert tuple(chest.matrix_world.translation) == (-1200, 600, 831)
    front = chest.matrix_world.to_3x3() @ Vector((0, -1, 0))
    assert tuple(front) == pytest.approx((1, 0, 0), abs=1e-6)
    assert chest["item_id"] == "RedRupee"
    assert len(bpy.data.objects["Path 0"].data.edges) == 6
    assert [it.name for it in bpy.data.objects if not it.parent] == ["backdrop"]


def test_a_model_renders_with_its_texture_and_vertex_colours(user, tmp_path):
    folder = user.project() / "Room0.arc/bmd"
    folder.mkdir(parents=True)
    shutil.copy("lawn.bmd", folder / "model.bmd")
    user.dzx("map mod --room 0 -o room.glb")
    user.open("room.glb")
    for it in bpy.data.objects:
        it.hide_render = it.name != "model.bmd"

    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, 0, 50))
    scene.camera, scene.view_settings.view_transform = bpy.context.object, "Standard"
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.render.filepath, scene.render.dither_intensity = str(tmp_path / "render.png"), 0
    bpy.ops.render.render(write_still=True)
    # The texture is yellow and the vertices are cyan.
    pixel = bpy.data.images.load(scene.render.filepath).pixels[:3]
    assert pixel == pytest.approx((0, 1, 0), abs=0.02)
