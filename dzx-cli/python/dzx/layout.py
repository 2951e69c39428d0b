"""Layouts, their chunks, their entries, and the lists of those.

Each is a view of its source as that is now, and every edit through one is a step of a patch.
"""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import EllipsisType, MappingProxyType
from typing import Any, overload

from dzx import _native
from dzx.errors import (
    EditError,
    Error,
    FormatError,
    NotFoundError,
    RemovedError,
    UnknownFieldError,
    warn,
)
from dzx.reports import Choice
from dzx.schema import Actor, Field, Schema

_MISSING = object()
_NativeEntry = _native.Entry

Fields = Mapping[str, Any]
Done = tuple[list[_native.Entry], list[tuple[str, Any, bool, str]], list[str]]


@dataclass(frozen=True)
class Report:
    """What an edit did.

    Attributes:
        entries: Those that its steps found, changed or made, in order.
        choices: The flags and ids that dzx chose, the names that it listed, and what it dropped.
    """

    entries: list[Entry]
    choices: list[Choice]

    @classmethod
    def _of(cls, done: Done) -> Report:
        entries, choices, warnings = done
        warn(warnings)
        return cls([Entry(it) for it in entries], [Choice(*it) for it in choices])


def _given(**settings: Any) -> dict[str, Any]:
    """Leave out the settings that are `...`, since None is a room and a layer."""
    return {name: value for name, value in settings.items() if value is not ...}


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _found(search: tuple[list[_native.Entry], list[str]]) -> list[Entry]:
    found, warnings = search
    warn(warnings)
    return [Entry(it) for it in found]


class Entry:
    """An actor, an exit, a path, an event or any other entry; or an item of one of their lists.

    Its fields and parameters are read and set as keys or as attributes: `chest["item_id"]` or
    `chest.item_id`. A part is `chest["pos.y"]`. A value is None for "unused", the name of a
    number that has one, or else a bool, int, float, str or tuple. A list is an `Items`, or a
    tuple if it holds plain values. An action of an event has its properties as fields too.

    It stays with its entry while others are added and removed. Once that is removed, any use
    raises `RemovedError`.
    """

    __slots__ = ("_native",)
    _native: _NativeEntry

    def __init__(self, native: _NativeEntry) -> None:
        object.__setattr__(self, "_native", native)

    def __getitem__(self, name: str) -> Any:
        value = self._native.get(name, _MISSING)
        return self._list(name) if value is _MISSING else value

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_":
            raise AttributeError(name)
        value = self._native.get(name, _MISSING)
        return self._list(name) if value is _MISSING else value

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __setattr__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __contains__(self, name: str) -> bool:
        return self.get(name, _MISSING) is not _MISSING

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def __dir__(self) -> list[str]:
        own = [] if self.is_removed else filter(str.isidentifier, self.keys())
        return [*super().__dir__(), *own]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native)

    def __copy__(self) -> Entry:
        return self

    def __repr__(self) -> str:
        if self.is_removed:
            return "<dzx.Entry, removed>"
        name = self._native.name()
        named = "" if name is None else f" {name!r}"
        return f"<dzx.Entry {self._native.label()}{named} in {self.layout.path}>"

    def __str__(self) -> str:
        """Give the entry as layout text writes it."""
        return self._native.text()

    def __bytes__(self) -> bytes:
        """Give its bytes, with the counts and offsets of its lists as 0."""
        return self._native.bytes()

    def keys(self) -> list[str]:
        """Give the names of its fields, of the parameters that are in use, and of its lists."""
        return self._native.names()

    def get(self, name: str, default: Any = None) -> Any:
        """Give the value of a field, or `default` if the entry has no such field."""
        value = self._native.get(name, _MISSING)
        if value is not _MISSING:
            return value
        return default if self._native.list_len(name) is None else self._list(name)

    def raw(self, name: str) -> int:
        """Give the number in a field, even if it has a name or stands for None."""
        number = self._native.number(name)
        if number is None:
            raise TypeError(f"`{name}` is {self[name]!r}, not a whole number")
        return number

    def describe(self, name: str) -> Field:
        """Give what the schemas say about one of its fields."""
        found = self._native.describe_field(name)
        if found is None:
            raise self._unknown(name)
        return Field(**json.loads(found))

    @property
    def layout(self) -> Layout:
        """The layout that holds it."""
        return self.chunk.layout

    @property
    def chunk(self) -> Chunk:
        """The chunk that holds it."""
        layout, key = _native.Layout.holding(self._native)
        return Chunk(Layout(layout), key)

    @property
    def index(self) -> int:
        """Its index in its chunk, or that of an item in its list."""
        return self._native.index()

    @property
    def byte_offset(self) -> int | None:
        """Where it starts in `layout.to_bytes()`, unless it is not stored as one run of bytes."""
        return self._native.offset()

    @property
    def query(self) -> str:
        """A query that picks it by its place, for `find` or the command."""
        return self._native.address()

    @property
    def actor_type(self) -> Actor | None:
        """What the schemas say about the actor that it places, if they know the name."""
        name = self._native.actor()
        return None if name is None else self.layout.schema.actor(name)

    @property
    def is_removed(self) -> bool:
        """Whether it has been removed. This is the one use that never raises."""
        try:
            self._native.index()
        except RemovedError:
            return True
        return False

    def update(self, fields: Fields | None = None, /, *, exact: bool = False, **more: Any) -> None:
        """Set several fields, all or none. No other bit changes.

        A `name` of another class makes the actor start from that class's defaults.

        Args:
            fields: Values by name, for names such as "pos.y" that are no keywords.
            exact: Write only these values: keep the bits under a new name, and fill nothing in.
            **more: Values by name.
        """
        new = {**fields, **more} if fields else more
        try:
            self._edit("Set", {"new": new, "exact": exact})
        except EditError as error:
            lacking = (self._unknown(name) for name in new if f"no field `{name}`" in str(error))
            raise next(lacking, error) from None

    def replace(
        self,
        actor: str,
        fields: Fields | None = None,
        /,
        *,
        keep: str | Iterable[str] = (),
        try_keep: str | Iterable[str] = (),
        **more: Any,
    ) -> dict[str, Any]:
        """Turn it into another actor, with that one's defaults, in the same place.

        Args:
            actor: The name of the new actor.
            fields: Values for the new actor, for names that are no keywords.
            keep: Parameters, or roles such as "switch" and "path", whose values go to the field
                that does the same in the new actor. It is an `EditError` if there is none.
            try_keep: The same, but a value for which there is no place is dropped.
            **more: Values for the new actor.

        Returns:
            The values that were dropped, by their old names.
        """
        new = {**(fields or {}), **more}
        settings = {"actor": actor, "new": new, "keep": _names(keep), "try_keep": _names(try_keep)}
        choices = self._edit("Replace", settings)[1]
        return {name: value for name, value, is_dropped, _ in choices if is_dropped}

    def remove(self, *, blank: bool = False, renumber: bool = True) -> None:
        """Remove it, and renumber what points at later entries, in all the files of its stage.

        It is an `EditError` while something points at it.

        Args:
            blank: Empty an actor's name instead, so that no index or offset changes.
            renumber: With False, leave all indexes as they are and check nothing.
        """
        self._edit("Remove", {"blank": blank, "renumber": renumber})

    def duplicate(
        self, fields: Fields | None = None, /, *, to: Chunk | None = None, **more: Any
    ) -> Entry:
        """Add a copy with these other values, to its own chunk or `to` another, and give that."""
        place = ... if to is None else to._address(self)
        settings = _given(new={**(fields or {}), **more}, to=place)
        return Entry(self._edit("Copy", settings)[0][0])

    def move(
        self,
        to: Chunk | None = None,
        fields: Fields | None = None,
        /,
        *,
        before: int | EllipsisType = ...,
        **more: Any,
    ) -> None:
        """Move it to another chunk, layer or file, or `before` an index, with these values."""
        place = {} if to is None else to._address(self)
        self._edit("Move", _given(to=place, before=before, new={**(fields or {}), **more}))

    def _edit(self, action: str, settings: dict[str, Any]) -> Done:
        try:
            done = _native.Session.of(self._native).edit([(action, self._native, settings)])
        except EditError as error:
            self._locate(error)
            raise
        if done[2]:
            warn(done[2])
        return done

    def _locate(self, error: Error) -> None:
        error.file, error.place = self.layout.path, self._native.label()

    def _list(self, name: str) -> Items | Mapping[str, Any]:
        names = self._native.property_names() if name == "properties" else None
        if names is not None:
            return MappingProxyType({it: self[f"properties.{it}"] for it in names})
        if self._native.list_len(name) is None:
            raise self._unknown(name)
        return Items(self, name)

    def _unknown(self, name: str) -> UnknownFieldError:
        message = self._native.lacks(name) or f"there is no field `{name}`"
        error = UnknownFieldError(message, cure=message.partition("; ")[2])
        self._locate(error)
        return error


class _Entries(Sequence[Entry]):
    """A sequence whose iterator is not upset by edits: it has the entries that were there.

    Events, their actors and their actions can also be picked by name.
    """

    def _range(self, start: int, stop: int) -> list[_native.Entry]:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int | str) -> Entry: ...

    @overload
    def __getitem__(self, index: slice) -> list[Entry]: ...

    def __getitem__(self, index: int | str | slice) -> Entry | list[Entry]:
        if isinstance(index, str):
            keys = [entry._native.key() for entry in self]
            if index not in keys:
                nearest = difflib.get_close_matches(index, [key for key in keys if key], 1)
                cure = f"did you mean {nearest[0]!r}?" if nearest else None
                message = "; ".join(filter(None, [f"there is no {index!r} in {self!r}", cure]))
                raise NotFoundError(message, cure=cure)
            index = keys.index(index)
        if isinstance(index, slice):
            return list(self)[index]
        count = len(self)
        if not -count <= index < count:
            raise IndexError(f"there is no index {index} in {self!r}")
        return Entry(self._range(index % count, index % count + 1)[0])

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in (entry, entry._native.key()) for entry in self) and wanted is not None

    def __delitem__(self, index: int | str) -> None:
        self[index].remove()

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry, self._range(0, len(self)))


class Items(_Entries):
    """A list that an entry has, such as the `points` of a path or the `actors` of an event.

    Assign a list of dicts to the entry's field to replace all of it.
    """

    def __init__(self, owner: Entry, name: str) -> None:
        self._owner = owner
        self._name = name

    def __len__(self) -> int:
        return self._owner._native.list_len(self._name) or 0

    def __repr__(self) -> str:
        return f"<dzx.Items: {len(self)} {self._name} of {self._owner._native.label()}>"

    def _range(self, start: int, stop: int) -> list[_native.Entry]:
        return self._owner._native.items(self._name, start, stop)

    def add(
        self,
        fields: Fields | None = None,
        /,
        *,
        before: int | str | EllipsisType = ...,
        **more: Any,
    ) -> Entry:
        """Add an item with these values, last or `before` an index or a name, and give it."""
        settings = _given(list=self._name, entry={**(fields or {}), **more}, before=before)
        return Entry(self._owner._edit("Add", settings)[0][0])


class Chunk(_Entries):
    """The entries of one chunk of a layout, by index. One that the layout lacks is empty.

    Attributes:
        layout: The layout that it is in.
        magic: That of its family: "ACTR" for `ACT3`.
        layer: None for the chunk that always loads.
    """

    def __init__(self, layout: Layout, key: tuple[str, int | None, int]) -> None:
        self.layout = layout
        self.magic, self.layer, _ = self._key = key

    def __len__(self) -> int:
        count = self.layout._native.chunk_len(self._key)
        if count is None:
            message = f"{self.layout.path}: {self.magic} could not be decoded, so it has no entries"
            raise FormatError(message, file=self.layout.path, place=self.magic)
        return count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chunk) and (self.layout, self._key) == (other.layout, other._key)

    def __hash__(self) -> int:
        return hash((self.layout, self._key))

    def __repr__(self) -> str:
        if self.layout.is_removed:
            return "<dzx.Chunk, removed>"
        layer = "" if self.layer is None else f" layer {self.layer}"
        count = self.layout._native.chunk_len(self._key)
        size = "not decoded" if count is None else f"length {count}"
        return f"<dzx.Chunk {self.magic}{layer} in {self.layout.path}, {size}>"

    def _range(self, start: int, stop: int) -> list[_native.Entry]:
        return self.layout._native.entries(self._key, start, stop)

    def _address(self, entry: Entry) -> dict[str, Any]:
        """Give the `to` of a step that brings `entry` here."""
        layout, own = self.layout, entry.layout
        place: dict[str, Any] = {"chunk": self.magic, "layer": self.layer}
        if _native.Session.of(layout._native) != _native.Session.of(own._native):
            raise ValueError("an entry cannot go to another source; add its fields there")
        if layout != own:
            place |= _given(stage=layout.stage or ..., room=layout.room, member=layout.game_path)
        return place

    def add(
        self, fields: Fields | None = None, /, *, before: int | EllipsisType = ..., **more: Any
    ) -> Entry:
        """Add an entry, as `Layout.add` does, and give it."""
        entry, layer = {**(fields or {}), **more}, ... if self.layer is None else self.layer
        settings = _given(chunk=self.magic, layer=layer, entry=entry, before=before)
        return self.layout.step("Add", repeat=self._key[2], **settings).entries[0]


class Layout:
    """The layout of a stage, a room or a map; or an event list, or collision.

    `layout["TRES"]` is a `Chunk`, and iterating gives every entry of every chunk.

    Attributes:
        path: Where it was read from, with archives and discs as folders.
        game_path: Its path in the game, which is the same for a disc, its folder and a mod.
        stage: The name of its stage's folder, if its path tells that.
        room: The number of its room; None for a file of the whole stage.
        kind: "stage", "room", "map", "events", "collision", "kcl" or "plc", if that can be told.
    """

    __slots__ = ("_native", "game_path", "kind", "path", "room", "stage")

    def __init__(self, native: _native.Layout) -> None:
        self._native = native
        self.path, self.game_path, self.stage, self.room, self.kind = native.place()

    def __getitem__(self, magic: str) -> Chunk:
        return self.chunk(magic)

    def __contains__(self, magic: str) -> bool:
        return self._native.chunk_key(magic, None)[0] in self._native.chunks()

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry, self._native.all_entries())

    def __len__(self) -> int:
        return len(self._native)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self.path)

    def __repr__(self) -> str:
        size = "removed" if self.is_removed else f"length {len(self)}"
        return f"<dzx.Layout {self.path}, {size}>"

    @property
    def is_removed(self) -> bool:
        """Whether its file was removed or replaced. Reading it then raises `RemovedError`."""
        return self._native.is_removed()

    @property
    def schema(self) -> Schema:
        """What dzx knows about its game."""
        return Schema._of(self._native.schema())

    @property
    def chunks(self) -> list[Chunk]:
        """The chunks that it has, in the order of the file."""
        return [Chunk(self, key) for key in self._native.chunks()]

    def chunk(self, magic: str, layer: int | None = None) -> Chunk:
        """Give a chunk by its magic, or by its family and layer: `ACT3` is "ACTR" and 3."""
        key, why = self._native.chunk_key(magic, layer)
        if key is None:
            raise NotFoundError(why, file=self.path)
        return Chunk(self, key)

    def entries(self, magic: str) -> list[Entry]:
        """Give the entries of a family of chunks, such as "ACTR", from all of its layers."""
        family = self.chunk(magic).magic
        return [entry for chunk in self.chunks if chunk.magic == family for entry in chunk]

    def find(self, query: str) -> list[Entry]:
        """Give its entries for which a query holds, such as "name = Bk and pos.y > 100"."""
        return _found(_native.Session.of(self._native).find(query, self._native))

    def add(
        self,
        magic: str,
        fields: Fields | None = None,
        /,
        *,
        layer: int | None = None,
        before: int | EllipsisType = ...,
        **more: Any,
    ) -> Entry:
        """Add an entry, and its chunk if that is missing, and give the entry.

        What is left out takes the actor's default. A chest or spawn point gets its file's room,
        and in Skyward Sword and Ocarina of Time what an actor needs is listed.

        Args:
            magic: The chunk, such as "ACTR".
            fields: Values by name, for names that are no keywords or that this call has.
            layer: The layer of that chunk; None is the one that always loads.
            before: The index that it is to have. What points at later entries is renumbered.
            **more: Fields and parameters by name.
        """
        return self.chunk(magic, layer).add({**(fields or {}), **more}, before=before)

    def step(self, action: str, /, **settings: Any) -> Report:
        """Run one step of a patch in this layout, as `Source.step` does."""
        return Report._of(_native.Session.of(self._native).edit([(action, self._native, settings)]))

    def to_bytes(self) -> bytes:
        """Give its binary, with the edits in it."""
        return self._native.bytes()

    def to_text(self, *, json: bool = False, full: bool = False) -> str:
        """Give its text in RON or `json`, as `dzx dump` does; if `full`, with unused fields too."""
        return self._native.text(json, full)
