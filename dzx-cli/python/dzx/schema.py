"""What dzx knows about a game: its actors, chunks, named values and stages."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dzx import _native
from dzx.errors import NotFoundError


@dataclass(frozen=True)
class Field:
    """A field of an entry, or a parameter of an actor.

    Attributes:
        shape: "number", "bool", "angle", "float", "text", "bytes" or "tuple".
        offset: Where its bytes start in the entry.
        size: How many bytes it lies in.
        mask: Its bits in those, if it has only some.
        none: The number that is read and written as None.
        enum: The key in `Schema.enums` of the names of its values.
        roles: What it can refer to, such as "switch", "item" or "path".
    """

    name: str
    doc: str
    shape: str
    offset: int
    size: int
    mask: int | None
    none: int | None
    enum: str | None
    roles: list[str]


@dataclass(frozen=True)
class Actor:
    """Something that a layout can place.

    Attributes:
        title: Its English name.
        class_name: The code that it runs. Actors of one class share their parameters.
        category: Such as "Enemy".
        placed_in: The chunks in which the retail game has it.
    """

    name: str
    title: str
    class_name: str
    category: str
    placed_in: list[str]
    doc: str = field(repr=False)
    params: dict[str, Field] = field(repr=False)


@dataclass(frozen=True)
class Record:
    """The shape of an entry, and of the items of each of its lists."""

    size: int
    fields: dict[str, Field]
    lists: dict[str, Record]


@dataclass(frozen=True)
class ChunkType:
    """A family of chunks.

    Attributes:
        only_in: The kinds of file in which the magic means this; empty for all.
        record: The shape of its entries, if it has any.
    """

    magic: str
    title: str
    only_in: list[str]
    doc: str = field(repr=False)
    record: Record | None = field(repr=False)


@dataclass(frozen=True)
class Stage:
    """A stage of the retail game.

    Attributes:
        name: The name of its folder.
        unused: The game never enters it.
        rooms: The English names of those rooms that have one.
    """

    name: str
    title: str
    save_slot: int | None
    unused: bool
    rooms: dict[int, str] = field(repr=False)


def _fields(found: list[dict[str, Any]]) -> dict[str, Field]:
    return {it["name"]: Field(**it) for it in found}


def _record(found: dict[str, Any]) -> Record:
    lists = {name: _record(items) for name, items in found["lists"].items()}
    return Record(found["size"], _fields(found["fields"]), lists)


class Schema:
    """What dzx knows about one game. `Layout.schema` gives the one that a layout is read with.

    Args:
        game: Such as "wind-waker" or "ww".
        folder: Your own schemas, to lay over the built-in ones.
    """

    def __init__(self, game: str, folder: str | os.PathLike[str] | None = None) -> None:
        self._native = _native.Schema(game, folder)

    @classmethod
    def _of(cls, native: _native.Schema) -> Schema:
        schema = cls.__new__(cls)
        schema._native = native
        return schema

    @property
    def game(self) -> str:
        """The game's name, such as "wind-waker"."""
        return self._native.game()

    def actor(self, name: str) -> Actor:
        """Give the actor with this name, such as "Bk"."""
        found = self._native.actor(name)
        if found is None:
            raise NotFoundError(f"{self.game} has no actor {name!r}")
        about = json.loads(found)
        return Actor(**about | {"params": _fields(about["params"])})

    @cached_property
    def actors(self) -> dict[str, Actor]:
        """Every actor, by name."""
        return {name: self.actor(name) for name in self._native.actor_names()}

    @cached_property
    def chunks(self) -> list[ChunkType]:
        """Every family of chunks. A magic may mean another in each kind of file."""
        return [
            ChunkType(**it | {"record": it["record"] and _record(it["record"])})
            for it in json.loads(self._native.chunks())
        ]

    @cached_property
    def enums(self) -> dict[str, dict[str, int]]:
        """The number of each named value, by enum: `enums["item"]["JoyPendant"]`."""
        return {
            enum: {name: number for number, name, _ in values}
            for enum, values in json.loads(self._native.enums()).items()
        }

    @cached_property
    def stages(self) -> dict[str, Stage]:
        """The retail stages, by the names of their folders."""
        return {
            it["name"]: Stage(
                it["name"], it["title"], it["save_slot"], it["unused"], dict(it["rooms"])
            )
            for it in json.loads(self._native.stages())
        }

    def __repr__(self) -> str:
        return f"dzx.Schema({self.game!r})"
