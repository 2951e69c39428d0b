"""Each test runs in a folder of its own, with a copy of the example's game."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dzx

REPO = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    shutil.copytree(REPO / "examples/game", tmp_path / "game")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def game():
    return dzx.open("game")


@pytest.fixture
def room(game):
    return game.layout("Cove", 0)


@pytest.fixture
def chest(room):
    return room["TRES"][0]


def command(*arguments, code=0):
    """Run the command that cargo built, or else the wheel's, and give what it prints."""
    program = [os.environ["DZX"]] if "DZX" in os.environ else [sys.executable, "-m", "dzx"]
    done = subprocess.run([*program, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done.stdout


def files(folder):
    """Give the bytes of each file below a folder, but for dzx's own records."""
    found = (it for it in Path(folder).rglob("*") if it.is_file() and ".dzx" not in it.parts)
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in found}
