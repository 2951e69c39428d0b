"""Read, edit and write the stages of Zelda games, byte for byte.

    import dzx

    game = dzx.open("game.rvz")
    for chest in game.find("chunk = TRES", stage="kindan"):
        chest["item_id"] = "JoyPendant"
    game.layout(stage="kindan", room=2).add("ACTR", name="Bk", pos=(0, 500, 0))
    game.save("mod")

Start from `open` for a path, `load` for bytes, or `init` for a new mod project. Edits renumber,
refuse and save as those of the `dzx` command do.
"""

from dzx._native import VERSION as __version__  # noqa: N811
from dzx.errors import (
    BuildError,
    EditError,
    EditWarning,
    Error,
    FileError,
    FormatError,
    MissingFileError,
    NotFoundError,
    OverwriteError,
    RefusedError,
    RemovedError,
    TextError,
    UnknownFieldError,
)
from dzx.layout import Chunk, Entry, Items, Layout, Report
from dzx.reports import Change, Choice, File, Finding, FlagUse, FreeFlags
from dzx.schema import Actor, ChunkType, Field, Record, Schema, Stage
from dzx.source import Source, init, load, open
from dzx.values import Deg, Free, Patch

__all__ = [
    "Actor",
    "BuildError",
    "Change",
    "Choice",
    "Chunk",
    "ChunkType",
    "Deg",
    "EditError",
    "EditWarning",
    "Entry",
    "Error",
    "Field",
    "File",
    "FileError",
    "Finding",
    "FlagUse",
    "FormatError",
    "Free",
    "FreeFlags",
    "Items",
    "Layout",
    "MissingFileError",
    "NotFoundError",
    "OverwriteError",
    "Patch",
    "Record",
    "RefusedError",
    "RemovedError",
    "Report",
    "Schema",
    "Source",
    "Stage",
    "TextError",
    "UnknownFieldError",
    "__version__",
    "init",
    "load",
    "open",
]
