"""What dzx raises and warns of."""

import sys
import warnings
from collections.abc import Iterable, Sequence

from dzx.reports import Finding

# How a caller gives or allows what the library asks for.
_REMEDIES = {
    "select": "pick one with stage=, room= or member=",
    "take_all": 'say count="All" to take them all, or nth=0 for the first',
    "name_game": "say which game with game=, or leave that out",
    "name_own_game": "open it with baseline=GAME, or call init(GAME, FOLDER) once",
    "adopt": "give init() a new folder, and this as adopt=",
    "allow_in_manifest": 'mend the references, or add "shifts" to `allow` in dzx.ron',
    "give_baseline": "open it with baseline=GAME",
    "assume_complete": "open it with baseline=GAME, or with assume_complete=True",
    "write_copy": "give save() a path",
    "write_folder": "give save() a folder for the changed files",
    "edit_in_place": "give save() another path, or use save_in_place()",
    "add_to_output": (
        "to add to it, open it with the game as baseline= and use save_in_place(); "
        "or give another path, or discard it with force=True"
    ),
    "overwrite": "give another path, or discard it with force=True",
}


class Error(Exception):
    """Any failure of dzx. Nothing has been changed, in memory or on disk.

    Attributes:
        file: The file at fault, with archives and discs as folders, if it is one file.
        place: Where in it: an entry such as "TRES 0", or a line such as "line 8".
        line: The line, from 1, if the file is a text.
        cure: What to do about it, if that is known.
    """

    def __init__(
        self,
        message: str,
        *,
        file: str | None = None,
        place: str | None = None,
        line: int | None = None,
        cure: str | None = None,
        remedy: str | None = None,
    ) -> None:
        advice = _REMEDIES.get(remedy or "")
        if advice:
            message += f"\n  = help: {advice}" if line else f"; {advice}"
        super().__init__(message)
        self.file = file
        self.place = f"line {line}" if line else place
        self.line = line
        self.cure = "; ".join(filter(None, [cure, advice])) or None

    def __str__(self) -> str:
        # KeyError would put it in quotes.
        return str(self.args[0])


class FileError(Error, OSError):
    """The system could not read or write a file."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no file or member with that path."""


class FormatError(Error, ValueError):
    """Bytes are damaged or of another format, or a format cannot hold the edits."""


class TextError(Error, ValueError):
    """A layout's text, a patch, a query or a schema has a mistake, or a patch does not fit."""


class EditError(Error, ValueError):
    """An edit was refused: a value does not fit, or it would break what points at an entry."""


class NotFoundError(Error, KeyError):
    """There is no such layout, chunk, actor or enum."""


class UnknownFieldError(Error, KeyError, AttributeError):
    """The entry has no field of that name."""


class RemovedError(Error, ReferenceError):
    """The entry or layout has been removed, or the edit that added it was undone."""


class OverwriteError(Error, FileExistsError):
    """Saving would lose what a file holds, or it has changed since it was read."""


class RefusedError(Error):
    """The job cannot be done as it was asked."""


class BuildError(RefusedError):
    """The mod would halt, crash or misbehave in the game, so it was not built.

    Attributes:
        findings: The errors of `Source.check` that it causes.
    """

    findings: Sequence[Finding] = ()


class EditWarning(UserWarning):
    """Something was done but may not be meant, or could not be checked."""


def warn(messages: Iterable[str]) -> None:
    """Warn of each, at the line that called into this package."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(message, EditWarning, stacklevel=level)
