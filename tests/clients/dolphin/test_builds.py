"""What the emulated console reads from the images and folders that dzx builds."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

import boot

DZX = os.environ["DZX"]
REPO = Path(__file__).parents[3]
DISC_SIZE = 1_459_978_240
OUTSET = "res/Stage/sea/Room44.arc"
CRYPT = [f"res/Stage/Crypt/{name}.arc" for name in ["Stage", "Room0", "Room1", "Room2"]]
DELETED = "res/Msg/unused.bin"


def noise(size):
    return random.Random(size).randbytes(size)


# The added file fits no gap, and the new names outgrow the room that the file table has.
OWN = {"res/Msg/text.bin": noise(9_001), "New/Folder/added.bin": noise(150_000), "res/Msg/empty.bin": b""}


def dzx(*arguments):
    subprocess.run([DZX, *arguments], check=True)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def read(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.parent.name != ".dzx")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def digests(files):
    return {name: boot.digest(data) for name, data in files.items()}


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """The files of a game that has what the example dungeon needs."""
    folder = tmp_path_factory.mktemp("game")
    shutil.copytree(REPO / "examples/game", folder / "res/Stage")
    dzx("apply", folder, REPO / "tests/fixtures/stand-in.ron", "--in-place")
    return {"Audiores/intro.afc": noise(70_000), "res/Msg/text.bin": noise(500), DELETED: noise(64), **read(folder)}


@pytest.fixture
def project(tmp_path, game):
    """The example dungeon with a few whole files, as a mod of `game.iso`."""
    folder = shutil.copytree(REPO / "examples/dungeon", tmp_path / "mod", ignore=shutil.ignore_patterns(".dzx"))
    write(folder / "files", OWN)
    boot.write_image(tmp_path / "game.iso", game)
    dzx("init", tmp_path / "game.iso", folder)
    return folder


def modded(project, game):
    """What the console is to read: the game's files, the mod's own, and the archives of its built folder."""
    dzx("build", project, "-o", project.parent / "out")
    built = read(project.parent / "out")
    archives = {name: built[name] for name in [OUTSET, *CRYPT]}
    assert archives[OUTSET] != game[OUTSET]
    return digests(game | OWN | archives)


def booted(image):
    return boot.report_of([*boot.dolphin(image.parent / "user"), "-e", image])


def played(project):
    """Dolphin is found on the PATH, where only the one with no window is put."""
    program, *arguments = boot.dolphin(project.parent / "user")
    (project.parent / "bin").mkdir()
    (project.parent / "bin/dolphin-emu").symlink_to(shutil.which(program))
    path = f"{project.parent / 'bin'}{os.pathsep}{os.environ['PATH']}"
    return boot.report_of([DZX, "play", project, "--", *arguments], {**os.environ, "PATH": path, "DZX_DOLPHIN": ""})


def test_an_image_has_the_changed_added_and_untouched_files(tmp_path, project, game):
    expected, manifest = modded(project, game), project / "dzx.ron"
    manifest.write_text(manifest.read_text().replace("    copy:", f'    delete: ["{DELETED}"],\n    copy:'))
    del expected[DELETED]
    dzx("build", project, "-o", tmp_path / "mod.iso")
    assert booted(tmp_path / "mod.iso") == boot.Report("game", expected)


def test_play_lays_the_folder_over_the_untouched_game(tmp_path, project, game):
    before = (tmp_path / "game.iso").read_bytes()
    assert played(project) == boot.Report("game", modded(project, game))
    assert (tmp_path / "game.iso").read_bytes() == before


def test_a_larger_program_runs_from_both(tmp_path, project, game):
    write(project, {"sys/main.dol": boot.program("mod", padding=0x10000)})
    expected = boot.Report("mod", modded(project, game))
    dzx("build", project, "-o", tmp_path / "mod.iso")
    assert booted(tmp_path / "mod.iso") == expected
    assert played(project) == expected


def test_files_shift_on_a_disc_with_no_gap_large_enough(tmp_path, project, game):
    gap, image = 0x8000, tmp_path / "game.iso"
    boot.write_image(image, game, gap)
    film = boot.Sparse(DISC_SIZE - image.stat().st_size - gap, noise(boot.END))
    game = {**game, "thpdemo/film.thp": film}
    boot.write_image(image, game, gap)
    assert DISC_SIZE - gap <= image.stat().st_size <= DISC_SIZE
    dzx("build", project, "-o", tmp_path / "mod.iso")
    assert (tmp_path / "mod.iso").stat().st_size <= DISC_SIZE
    assert booted(tmp_path / "mod.iso") == boot.Report("game", modded(project, game))


def assert_builds_the_same_mod(project, packed):
    plain, other = project.parent / "plain.iso", project.parent / "packed.iso"
    dzx("build", project, "-o", plain)
    dzx("build", project, "-o", other, "--baseline", packed)
    assert other.read_bytes() == plain.read_bytes()


PACKED = [("gcz", "none"), *((form, how) for form in ["wia", "rvz"] for how in ["none", "lzma", "lzma2"])]


@pytest.mark.parametrize(("form", "compression"), [*PACKED, ("rvz", "zstd")])
def test_an_image_that_dolphin_packed_builds_the_same_mod(tmp_path, project, form, compression):
    packed, block = tmp_path / f"game.{form}", {"gcz": 1 << 15, "wia": 1 << 21, "rvz": 1 << 17}[form]
    how = ["-f", form, "-b", str(block), *([] if form == "gcz" else ["-c", compression, "-l", "5"])]
    convert = ["dolphin-tool", "convert", "-u", tmp_path / "user", "-i", tmp_path / "game.iso", "-o", packed]
    subprocess.run([*convert, *how], check=True)
    assert_builds_the_same_mod(project, packed)


def test_an_image_packed_with_bzip2_builds_the_same_mod(tmp_path, project):
    """The tool of Dolphin 5.0 offers `bzip` and then rejects it, so wit, where WIA comes from, writes this one."""
    packed = tmp_path / "game.wia"
    subprocess.run(["wit", "copy", tmp_path / "game.iso", packed, "--wia", "--raw", "--compression=bzip2"], check=True)
    assert_builds_the_same_mod(project, packed)
