import os
import shutil
import subprocess
from pathlib import Path

import bpy
import pytest

HERE = Path(__file__).parent
REPO = HERE.parents[2]


class User:
    """Has the example game in the current folder. Imports and exports with Blender's defaults."""

    def dzx(self, line, code=0):
        run = subprocess.run([os.environ["DZX"], *line.split()], capture_output=True, text=True)
        assert run.returncode == code, run.stderr
        return run.stdout + run.stderr

    def validate(self, *names):
        command = ["node", HERE / "validate.js", *names]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def open(self, name):
        run = self.validate(name)
        assert run.returncode == 0, run.stdout + run.stderr
        assert bpy.ops.import_scene.gltf(filepath=name) == {"FINISHED"}

    def export(self, name, **options):
        assert bpy.ops.export_scene.gltf(filepath=str(Path.cwd() / name), **options) == {"FINISHED"}

    def files(self, folder):
        return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

    def project(self):
        self.dzx("init game mod")
        return Path("mod/files/Cove")


@pytest.fixture
def user(tmp_path, monkeypatch):
    shutil.copytree(REPO / "examples/game", tmp_path / "game")
    shutil.copy(REPO / "tests/fixtures/lawn.bmd", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / ".home"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return User()
