"""Makes a bootable GameCube image around the probe, and reads what the probe reports from Dolphin."""

import os
import re
import signal
import struct
import subprocess
import tempfile
import threading
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
LOADER_ADDRESS, PROGRAM_ADDRESS = 0x81200000, 0x80003100
END = 0x20000
SETTINGS = [
    "Logger.Logs.OSREPORT=True",
    "Logger.Options.Verbosity=4",
    "Logger.Options.WriteToConsole=True",
    "Dolphin.DSP.Backend=No Audio Output",
    "Dolphin.Core.EmulationSpeed=0",
    "Dolphin.Analytics.Enabled=False",
    "Dolphin.Analytics.PermissionAsked=True",
]

Digest = tuple[int, int]


@dataclass
class Report:
    """Which program ran, and the size and checksum of each file that it found."""

    program: str
    files: dict[str, Digest]


@dataclass
class Sparse:
    """A large file that holds zeros between its two ends."""

    size: int
    end: bytes

    def digest(self) -> Digest:
        return self.size, zlib.adler32(self.end * 2)


def digest(data: bytes | Sparse) -> Digest:
    """What the probe reports for these contents."""
    if isinstance(data, Sparse):
        return data.digest()
    last = (len(data) - END) & ~31
    return len(data), zlib.adler32(data if len(data) <= 2 * END else data[:END] + data[last : last + END])


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 32)


def compiled(source: str, address: int, *flags: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        script, out = Path(folder, "script"), Path(folder, "out")
        sections = ".image : { *(.start) *(.text*) *(.rodata*) *(.data*) *(.bss*) } /DISCARD/ : { *(*) }"
        script.write_text(f"SECTIONS {{ . = {address:#x}; {sections} }}")
        warnings = ["-Wall", "-Wextra", "-Werror", "-fanalyzer"]
        bare = ["-ffreestanding", "-nostdlib", "-static", "-fno-pie", "-mcpu=750", "-msoft-float", "-msdata=none"]
        link = ["-T", str(script), "-Wl,--oformat=binary,--build-id=none", "-o", str(out)]
        subprocess.run(["powerpc-linux-gnu-gcc", "-O1", *warnings, *bare, *link, *flags, HERE / source], check=True)
        return padded(out.read_bytes())


def program(name: str, padding: int = 0) -> bytes:
    """The probe as a `main.dol` that reports itself as `name`."""
    code = compiled("probe.c", PROGRAM_ADDRESS, f'-DPROGRAM="{name}"') + bytes(padding)
    header = bytearray(0x100)
    for at, value in [(0, len(header)), (0x48, PROGRAM_ADDRESS), (0x90, len(code)), (0xE0, PROGRAM_ADDRESS)]:
        struct.pack_into(">I", header, at, value)
    return bytes(header) + code


def file_table(places: Mapping[str, tuple[int, int]]) -> bytes:
    nodes, names = [[1 << 24, 0, 0]], bytearray()

    def add_folder(own: int, prefix: str) -> None:
        below = [path.removeprefix(prefix) for path in places if path.startswith(prefix)]
        for name in sorted({path.split("/")[0] for path in below}, key=str.upper):
            is_file = name in below
            nodes.append([len(names), *places[prefix + name]] if is_file else [1 << 24 | len(names), own, 0])
            names.extend(name.encode() + b"\0")
            if not is_file:
                add_folder(len(nodes) - 1, f"{prefix}{name}/")
        nodes[own][2] = len(nodes)

    add_folder(0, "")
    return b"".join(struct.pack(">3I", *node) for node in nodes) + names


def write_image(path: Path, files: Mapping[str, bytes | Sparse], gap: int = 0) -> None:
    """Writes a Wind Waker disc whose files follow its table at once, with `gap` bytes after each."""
    loader = compiled("loader.c", LOADER_ADDRESS)
    system = bytearray(0x2440) + struct.pack(">16s4I", b"2002/01/01", LOADER_ADDRESS, len(loader), 0, 0) + loader
    program_at = len(system)
    system += program("game")
    table_size = len(file_table(dict.fromkeys(files, (0, 0))))
    places, end = {}, len(system) + table_size
    for name, data in files.items():
        places[name] = (end + -end % 32, digest(data)[0])
        end = sum(places[name]) + gap
    struct.pack_into(">6s22xI5s", system, 0, b"GZLE01", 0xC2339F3D, b"Probe")
    struct.pack_into(">4I", system, 0x420, program_at, len(system), table_size, table_size)
    struct.pack_into(">I", system, 0x458, 1)  # The region is North America.
    with path.open("wb") as image:
        image.write(system + file_table(places))
        for name, data in files.items():
            offset, size = places[name]
            for at, part in [(0, data.end), (size - END, data.end)] if isinstance(data, Sparse) else [(0, data)]:
                image.seek(offset + at)
                image.write(part)
        image.truncate(end + -end % 0x8000)


def dolphin(user_folder: Path) -> list[str]:
    """The command that starts Dolphin with no window, sound or settings of the user's."""
    settings = [word for setting in SETTINGS for word in ("-C", setting)]
    return ["dolphin-emu-nogui", "-u", str(user_folder), "-p", "headless", "-v", "Null", *settings]


def report_of(command: Sequence[str | Path], environment: Mapping[str, str] = os.environ) -> Report:
    """Runs a command that starts Dolphin, until the probe has finished."""
    files, log = {}, []
    pipes = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(command, stdout=pipes[0], stderr=pipes[1], env=environment, start_new_session=True) as run:
        timer = threading.Timer(90, os.killpg, [run.pid, signal.SIGKILL])
        timer.start()
        try:
            for raw in run.stdout or []:
                log.append(re.sub(r"\x1b\[[0-9;]*m", "", raw.decode(errors="replace")).strip())
                if found := re.search(r"FILE (\w{8}) (\w{8}) (.+)", log[-1]):
                    files[found[3]] = int(found[1], 16), int(found[2], 16)
                elif found := re.search(r"END OF (\w+)", log[-1]):
                    os.killpg(run.pid, signal.SIGKILL)
                    return Report(found[1], files)
        finally:
            timer.cancel()
    raise RuntimeError("\n".join([f"the probe did not finish under {command}", *log[-30:]]))
