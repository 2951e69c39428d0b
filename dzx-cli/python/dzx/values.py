"""What edits take besides Python's own numbers, text, tuples, lists and dicts."""

import itertools
from dataclasses import dataclass

_RUNS = itertools.count()


@dataclass(frozen=True)
class Free:
    """A value for a flag's field: a saved flag that nothing uses, which dzx chooses.

    Attributes:
        run: How many adjacent flags have to be free. The field gets the first.
    """

    run: int = 1

    @property
    def _form(self) -> tuple[str, list[str | int]]:
        # Only a flag with a name can be a run, and no two uses may share theirs.
        return "Free", [] if self.run == 1 else [f"run {next(_RUNS)}", self.run]


@dataclass(frozen=True)
class Deg:
    """An angle in degrees. Angles are read as 16 bits, with 0x10000 to the turn."""

    degrees: float

    @property
    def _form(self) -> tuple[str, list[float]]:
        return "Deg", [self.degrees]


@dataclass(frozen=True)
class Patch:
    """The text of a patch, in RON or JSON. `Source.apply` takes this, or the path of a file.

    Attributes:
        text: The text, which `str` also gives.
        name: What messages call it.
    """

    text: str
    name: str = "<patch>"

    def __str__(self) -> str:
        return self.text
