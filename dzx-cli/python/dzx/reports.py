"""The answers of checks, comparisons, listings and questions about flags."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

_Report = TypeVar("_Report", "Finding", "Change", "FlagUse")


def from_json(cls: type[_Report], found: dict[str, Any]) -> _Report:
    """Make a report from the keys that it has fields for."""
    values: dict[str, Any] = {it.name: found.get(it.name) for it in fields(cls)}
    return cls(**values)


@dataclass(frozen=True)
class Choice:
    """A value that dzx chose, filled in or dropped for an edit. `str` gives it in words."""

    field: str
    value: Any
    is_dropped: bool
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Finding:
    """Something that would halt, crash or misbehave in the game. `str` gives it in words.

    Attributes:
        code: The name of its rule, which `allow` and `deny` take.
        effect: What happens in the game.
    """

    code: str
    severity: Literal["error", "warning"]
    message: str
    file: str
    stage: str | None
    room: int | None
    chunk: str | None
    layer: int | None
    index: int | None
    line: int | None
    effect: str = field(repr=False)
    cure: str = field(repr=False)
    text: str = field(repr=False)
    field: str | None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Change:
    """An entry or a whole file that differs. `str` gives it as `dzx diff` prints it.

    Attributes:
        chunk: None for a whole file.
        entry: What was added or removed, as in layout JSON.
        fields: For each field that differs, its "field", "old" and "new".
        items: The changes in the entry's lists, as `dzx diff --json` gives them.
    """

    change: Literal["added", "removed", "changed", "moved"]
    file: str
    stage: str | None
    room: int | None
    chunk: str | None
    layer: int | None
    index: int | None
    name: str | None
    entry: dict[str, Any] | None
    fields: list[dict[str, Any]] | None
    items: list[dict[str, Any]] | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class File:
    """A file, or a member of an archive at any depth.

    Attributes:
        path: Its path in the game, with archives as folders, which `Source.read_file` takes.
        size: In bytes.
        kind: "archive", or such as "layout" for a member that dzx can edit.
    """

    path: str
    size: int
    kind: str | None


@dataclass(frozen=True)
class FreeFlags:
    """Adjacent flags that nothing is known to use.

    Attributes:
        scope: What shares them, such as a save slot or one room.
        saved: They are written to the save file.
        doubts: What might use them unseen.
    """

    flags: range
    scope: str
    saved: bool
    doubts: list[str] = field(repr=False)


@dataclass(frozen=True)
class FlagUse:
    """One use of a flag: by an entry, or without a `file` by the game's code.

    Attributes:
        scope: What shares the flag, such as a save slot or one room.
        access: What is done with it, such as "reads" and "sets".
    """

    flag: int
    scope: str
    access: list[str]
    file: str | None
    chunk: str | None
    layer: int | None
    index: int | None
    field: str | None
    note: str | None
