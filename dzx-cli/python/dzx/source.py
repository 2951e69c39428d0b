"""A game, a mod or one file, open for reading and editing."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import EllipsisType
from typing import Any

from dzx import _native
from dzx.errors import BuildError, NotFoundError, RefusedError, warn
from dzx.layout import Entry, Layout, Report, _found, _names
from dzx.reports import Change, File, Finding, FlagUse, FreeFlags, from_json
from dzx.values import Patch

StrPath = str | os.PathLike[str]
Room = int | None | EllipsisType
Where = tuple[str | None, int | None, str | None]


def open(
    path: StrPath,
    *,
    baseline: StrPath | None = None,
    game: str | None = None,
    schemas: StrPath | None = None,
    assume_complete: bool = False,
) -> Source:
    """Open a disc image, a ROM, a folder, a mod project, an archive, a layout or its text.

    Files are read when they are first needed, and nothing is written until it is saved.

    Args:
        path: What to open.
        baseline: The game that it is a mod of. Whatever it lacks is read from there.
        game: Such as "wind-waker" or "ww", where that is not to be told from the files.
        schemas: A folder of your own schemas, to lay over the built-in ones.
        assume_complete: Trust that no file outside the source uses an index that an edit shifts,
            or a flag that is chosen.
    """
    return Source(_native.Session(path, None, (game, schemas, baseline, assume_complete)), path)


def load(
    data: bytes | bytearray | memoryview | str,
    name: StrPath = "<memory>",
    *,
    baseline: StrPath | None = None,
    game: str | None = None,
    schemas: StrPath | None = None,
    assume_complete: bool = False,
) -> Source:
    """Open one archive or layout, or its text, from memory. `Source.to_bytes` gives it back.

    Args:
        data: The bytes, compressed or not; or text.
        name: Its path, such as "sea/Room44.arc", which tells its stage and room. A loose event
            list or collision file is known only by its name.
        baseline: As for `open`.
        game: As for `open`.
        schemas: As for `open`.
        assume_complete: As for `open`.
    """
    data = data.encode() if isinstance(data, str) else memoryview(data).tobytes()
    return Source(_native.Session(name, data, (game, schemas, baseline, assume_complete)), name)


def init(
    game: StrPath,
    folder: StrPath,
    *,
    name: str | None = None,
    adopt: StrPath | None = None,
    schemas: StrPath | None = None,
) -> Source:
    """Start a mod project as `dzx init` does, or tell a clone where the game is; and open it.

    Args:
        game: Your untouched copy of the game, which is only read.
        folder: The project's folder.
        name: What players see the mod as, if not the folder's name.
        adopt: A mod's folder, a changed image or a changed archive, whose changes it is to make.
        schemas: As for `open`.
    """
    warn(_native.init(game, folder, name, adopt, schemas))
    return open(folder, baseline=game, schemas=schemas)


def _written(done: tuple[list[Path], list[str]]) -> list[Path]:
    files, warnings = done
    warn(warnings)
    return files


def _where(stage: str | None, room: Room, member: str | None = None) -> Where:
    if isinstance(room, EllipsisType):
        return stage, None, member
    if room is not None and not 0 <= room <= 255:
        raise ValueError(f"a room is from 0 to 255, or None for the stage file, not {room}")
    return stage, -1 if room is None else room, member


_THIS_RUN = f"a Python prompt ({uuid.uuid4().hex[:8]})"


def _program() -> str:
    """Name what is running, which may replace its own earlier output and no other's."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    is_frozen = getattr(sys, "frozen", False)
    # A notebook's kernel is one script for all notebooks.
    if is_frozen or (script and "ipykernel" not in sys.modules and os.path.isfile(script)):
        return os.path.realpath(sys.executable if is_frozen else str(script))
    return _THIS_RUN


class Source:
    """What `open` or `load` gives: layouts, and the edits to them that are not saved yet.

    Several methods narrow it by place. `stage` is a folder's name or an English one. `room` is a
    number, or None for the stage file; left out, it is any. `member` is the last names of a path,
    or "events" or "collision" for all of that kind; without it only layouts are meant.

    Iterating gives every layout. An edit that fails changes nothing.

    Attributes:
        path: The path that it was opened with.
    """

    def __init__(self, native: _native.Session, path: StrPath) -> None:
        self._native = native
        self.path = Path(path)

    def __iter__(self) -> Iterator[Layout]:
        return iter(self.layouts())

    def __len__(self) -> int:
        return len(self.layouts())

    def __bool__(self) -> bool:
        # Or Python would read the whole game for its length.
        return True

    def __repr__(self) -> str:
        return f"<dzx.Source {self.path}>"

    @property
    def disc_id(self) -> str | None:
        """The id of a disc or of an extracted one, such as "GZLE01"."""
        return self._native.disc_id()

    def layouts(
        self, stage: str | None = None, room: Room = ..., member: str | None = None
    ) -> list[Layout]:
        """Give the layouts that fit, in the order of their paths."""
        return [Layout(it) for it in self._native.layouts(_where(stage, room, member), False)]

    def layout(
        self, stage: str | None = None, room: Room = ..., member: str | None = None
    ) -> Layout:
        """Give the one layout that fits: with only a `stage`, its stage file.

        Raises:
            NotFoundError: None fits.
            RefusedError: Several do.
        """
        is_stage_file = stage is not None and member is None and room is ...
        where = _where(stage, None if is_stage_file else room, member)
        try:
            return Layout(self._native.layouts(where, True)[0])
        except NotFoundError:
            # The English name of a room is also a `stage`.
            if not is_stage_file or len(rooms := self.layouts(stage)) != 1:
                raise
            return rooms[0]

    def events(self, stage: str | None = None, room: int | None = None) -> Layout:
        """Give the event list of a stage, or in Twilight Princess of a room."""
        return self.layout(stage, ... if stage is None and room is None else room, "events")

    def collision(self, stage: str | None = None, room: int | None = None) -> list[Layout]:
        """Give the collision files of a room: its own, and those of objects in its archive."""
        return self.layouts(stage, ... if room is None else room, "collision")

    def find(
        self, query: str, *, stage: str | None = None, room: Room = ..., member: str | None = None
    ) -> list[Entry]:
        """Give the entries for which a query holds, such as "item = PieceOfHeart".

        One that names an `event`, `actor` or `action` also searches the event lists.

        Raises:
            TextError: The query has a mistake.
            NotFoundError: There is no layout in that place.
        """
        return _found(self._native.find(query, _where(stage, room, member)))

    def apply(
        self, *patches: StrPath | Patch, variables: Mapping[str, Any] | None = None
    ) -> Report:
        """Apply patches in order, all or none, as `dzx apply` does.

        Args:
            *patches: The path of each, or its text as a `Patch`.
            variables: Values for the variables that they declare.
        """
        texts = [(it.name, it.text) if isinstance(it, Patch) else (it, None) for it in patches]
        return Report._of(self._native.apply(texts, dict(variables or {})))

    def step(self, action: str, /, **settings: Any) -> Report:
        """Run one step of a patch, with the settings that it has there.

        For example: `step("Set", where="name = Bk", count="All", new={"weapon": "Machete"})`.
        """
        return Report._of(self._native.edit([(action, None, settings)]))

    def remove(self, entries: Iterable[Entry]) -> None:
        """Remove entries as one edit, so that they may point at each other."""
        warn(self._native.edit([("Remove", entry._native, {}) for entry in entries])[2])

    def files(
        self, stage: str | None = None, room: Room = ..., member: str | None = None
    ) -> list[File]:
        """Give every file and the members of every archive, as `dzx list --all` does."""
        return [File(*it) for it in _native.list_files(self._native, _where(stage, room, member))]

    def read_file(self, path: StrPath) -> bytes:
        """Give any file or member as the game would get it, with the edits in it.

        Args:
            path: Its path in the game, with archives as folders, such as
                "res/Stage/sea/Room44.arc/bdl/model.bdl". In a lone archive, the path within that.
        """
        return _native.read_file(self._native, os.fspath(path))

    def write_file(self, path: StrPath, data: bytes | bytearray | memoryview) -> None:
        """Replace or add any file or member, at a path as for `read_file`.

        This is an edit like any other. An archive on the way keeps its compression, and is made if
        it is missing. Layouts and entries that were read from the old bytes count as removed.
        """
        _native.write_file(self._native, os.fspath(path), memoryview(data).tobytes())

    def remove_file(self, path: StrPath) -> None:
        """Remove a file, a member or a folder of them. Nothing that refers to it is changed."""
        _native.remove_file(self._native, os.fspath(path))

    def undo(self) -> bool:
        """Take back the last edit, even one that was saved. False if there is none."""
        return self._native.undo()

    def redo(self) -> bool:
        """Make the edit that was last undone again. False if there is none."""
        return self._native.redo()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the edits of a `with` block one step to undo, and take them back if it raises."""
        start = self._native.checkpoint()
        try:
            yield
        except BaseException:
            self._native.discard_since(start)
            raise
        self._native.merge_since(start)

    def changes(self) -> list[Change]:
        """Give what the edits change in the source's files, as a dry run does."""
        return [from_json(Change, it) for it in json.loads(_native.changes(self._native))]

    def diff(
        self,
        old: Source | None = None,
        *,
        stage: str | None = None,
        room: Room = ...,
        member: str | None = None,
        whole: bool = False,
        ignore_drift: bool = False,
    ) -> list[Change]:
        """Give how it differs from `old`, by meaning, as `dzx diff` does. Edits count.

        Args:
            old: By default its baseline or its project's game, or else its own files.
            stage: Only this stage.
            room: Only this room.
            member: Only this member.
            whole: Take both as complete: a layout that one lacks was added or removed.
            ignore_drift: Ignore rotations that only an editor's rounding changed.
        """
        other, where = old._native if old else None, _where(stage, room, member)
        found = _native.diff(other, self._native, where, whole, ignore_drift)
        return [from_json(Change, it) for it in json.loads(found)]

    def to_patch(self, old: Source | None = None) -> Patch:
        """Give the patch that makes it from `old`, as for `diff`. It holds no file of the game."""
        text, left_out = _native.to_patch(old._native if old else None, self._native)
        warn(f"the patch is incomplete: it cannot carry {what}" for what in left_out)
        return Patch(text)

    def check(
        self,
        *,
        stage: str | None = None,
        room: Room = ...,
        member: str | None = None,
        allow: str | Iterable[str] = (),
        deny: str | Iterable[str] = (),
        leftovers: bool = False,
    ) -> list[Finding]:
        """Give what would halt, crash or misbehave in the game, as `dzx check` does. Edits count.

        With a baseline, only what is new is given. What could not be checked is warned of.

        Args:
            stage: Report only on this stage. The whole source is still read.
            room: Report only on this room.
            member: Report only on this member.
            allow: Codes to leave out; "warnings" means all of those.
            deny: Codes to treat as errors.
            leftovers: Also give what is harmless, or lies where the player cannot get.
        """
        where = _where(stage, room, member)
        found = _native.check(self._native, where, _names(allow), _names(deny), leftovers)
        findings, unchecked = json.loads(found)
        warn(f"not checked in {count} of the layouts: {what}" for what, count in unchecked)
        return [from_json(Finding, it) for it in findings]

    def free_flags(
        self, kind: str = "switch", *, stage: str | None = None, room: Room = ..., run: int = 1
    ) -> list[FreeFlags]:
        """Give the flags that nothing is known to use, as `dzx flags --free` does. Edits count.

        To just take one, set a field to `Free()`.

        Args:
            kind: "switch", "chest" or "item"; also "salvage", "story" or "skip" in some games.
            stage: Only those that this stage can use. The whole source is still read.
            room: Only those that this room can use, its own among them.
            run: Only runs of at least so many.
        """
        found = json.loads(_native.free_flags(self._native, kind, _where(stage, room), run))
        return [FreeFlags(**it | {"flags": range(*it["flags"])}) for it in found]

    def flag_uses(
        self, kind: str = "switch", *, stage: str | None = None, room: Room = ...
    ) -> list[FlagUse]:
        """Give each use of a flag of this kind, as `dzx flags` does. Edits count."""
        found = json.loads(_native.flag_uses(self._native, kind, _where(stage, room)))
        return [from_json(FlagUse, it) for it in found]

    def save(
        self, path: StrPath | None = None, *, force: bool = False, check: bool = True
    ) -> list[Path]:
        """Write the edits, all or none, as the command's `-o` does, and give the files written.

        Args:
            path: For a game, a folder that gets only the changed files, or a new ".iso". For one
                file, its changed copy. Only a mod project needs none: it gets text under `files/`.
            force: Replace files that are not this script's own untouched output.
            check: Warn of the errors of `dzx check` that the edits cause.
        """
        if path is None and not self._native.is_project():
            cure = "give save() a path, or use save_in_place() to change the source"
            raise RefusedError(f"say where the result goes: {cure}", cure=cure)
        return self._save(path, force, check)

    def save_in_place(self, *, check: bool = True) -> list[Path]:
        """Write the edits over the source's own files, all or none, and give those.

        Text keeps its comments. A baseline and an image are never written to.
        """
        return self._save(None, False, check)

    def _save(self, path: StrPath | None, force: bool, check: bool) -> list[Path]:
        return _written(self._native.save(path, _program(), force, check))

    def to_bytes(self) -> bytes:
        """Give its one file with the edits in it. An archive keeps its compression."""
        data, warnings = self._native.to_bytes()
        warn(warnings)
        return data

    def build(self, output: StrPath | None = None, *, force: bool = False) -> Path:
        """Build a project as `dzx build` does, and give where that went. Save edits first.

        Args:
            output: A folder, a new ".iso" or a new ".dusk"; by default its `.dzx/build`.
            force: Replace an output even if it may hold someone's work.

        Raises:
            BuildError: The mod causes errors in the game.
        """
        path, warnings, found = _native.build(self._native, output, force)
        if path is None:
            findings = [from_json(Finding, it) for it in json.loads(found)]
            cure = "mend these, or list their codes under `allow` in dzx.ron"
            lines = [f"the mod causes errors, so nothing was written; {cure}", *map(str, findings)]
            error = BuildError("\n".join(lines), file=findings[0].file, cure=cure)
            error.findings = findings
            raise error
        warn(warnings)
        return path

    def checkout(
        self,
        *paths: StrPath,
        stage: str | None = None,
        room: Room = ...,
        member: str | None = None,
        raw: bool = False,
        force: bool = False,
    ) -> list[Path]:
        """Take text or files from the game into a project, and give the files written.

        Args:
            *paths: Files, members or folders, as for `read_file`.
            stage: The layouts of this stage.
            room: Those of this room.
            member: This member, or "events" or "collision".
            raw: Take the bytes as they are, and an archive whole.
            force: Replace what the project has with the game's, losing the edits in it.
        """
        names, where = [os.fspath(it) for it in paths], _where(stage, room, member)
        return _written(_native.checkout(self._native, names, where, raw, force))

    def new_stage(self, name: str, *, clone: str | None = None) -> Layout:
        """Write a stage into a project, with one room or as a `clone`, and give its stage file."""
        _written(_native.new_stage(self._native, name, clone))
        return self.layout(name)

    def new_room(self, stage: str, room: int, *, clone: tuple[str, int] | None = None) -> Layout:
        """Write a room into a project, bare or as a `clone` of a stage's room, and give it."""
        _written(_native.new_room(self._native, stage, room, clone))
        return self.layout(stage, room)
