"""Threads, signals, child processes, the installed command, the example and the manual."""

import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import REPO, command, files

import dzx

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and named pipes")


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


def test_the_wheel_installs_the_command():
    program = shutil.which("dzx", path=sysconfig.get_path("scripts"))
    for arguments, code in [(["list", "game"], 0), (["find", "name = mo2", "game"], 1), (["x"], 2)]:
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout) == (code, command(*arguments, code=code))
    assert command("--version") == f"dzx {dzx.__version__}\n"


@posix
def test_a_long_call_lets_other_threads_run_and_heeds_ctrl_c(game, chest):
    # The call cannot end before the other thread has run, and has then been interrupted.
    os.mkfifo("slow.ron")
    patch = 'Patch(format: 2, game: WindWaker, steps: [Remove(where: "name = takara3")])'
    interrupted = threading.Event()

    def feed():
        with open("slow.ron", "w") as pipe:
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait(30)
            pipe.write(patch)

    # A job in the background of a shell starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    feeder = threading.Thread(target=feed)
    feeder.start()
    with pytest.raises(KeyboardInterrupt):
        game.apply("slow.ron")
    assert feeder.is_alive()
    interrupted.set()
    feeder.join()
    assert (chest.item_id, game.undo()) == ("RedRupee", False)


def test_threads_can_share_a_source(game, room):
    def add(number):
        added = room.add("ACTR", name="Oyashi", pos=(number, 0, 0))
        return added["pos.x"], len(game.find(f"pos.x = {number} and pos.y = 0"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(add, range(1, 65))) == [(number, 1) for number in range(1, 65)]


def count_chests(path):
    return len(dzx.open(path).find("chunk = TRES"))


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_hang():
    assert count_chests("game") == 2
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(count_chests, ["game"] * 2).get(60) == [2, 2]


def test_one_script_never_replaces_the_output_of_another():
    script = "import dzx; g = dzx.open('game'); g.find('name = Bk')[0].weapon = {}; g.save('mod')"
    for name, weapon, code in [("one.py", 0, 0), ("one.py", 1, 0), ("two.py", 0, 1)]:
        Path(name).write_text(script.format(weapon))
        done = python(name)
        assert done.returncode == code, done.stderr
    assert "OverwriteError" in done.stderr


def test_the_shuffler_keeps_every_item_and_enemy():
    def census(source):
        items = sorted(it.item_id for it in source.find("chunk = TRES or name = item"))
        return items, sorted(it.name for it in source.find("category = Enemy"))

    outputs = []
    for seed in ["1", "2", "1"]:
        done = python(REPO / "examples/shuffle.py", "game", "mod", "--seed", seed)
        assert done.returncode == 0, done.stderr
        assert census(dzx.open("mod", baseline="game")) == census(dzx.open("game"))
        outputs.append(files("mod"))
    assert outputs[0] == outputs[2] != outputs[1]


def test_the_manual_runs():
    """Each block goes on from the last, and `# prints: X` is what its line prints."""
    shutil.copytree(REPO / "examples", "examples")
    page = (REPO / "docs/python.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    Path("manual.py").write_text(script, encoding="utf-8")
    done = python("-X", "utf8", "manual.py")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == re.findall(r"# prints: (.*)", script)
