"""A model on its way to a config: its keys, where each came from, and what the user must know."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import BadInput
from ..ovf import Array
from .source import Line, shortened

MOST_SITES = 7e8  # the library's limit


@dataclass(frozen=True)
class Options:
    approximate: bool = False
    cells: tuple[int, int, int] | None = None
    until: int | None = None
    scale: float | None = None


@dataclass(frozen=True)
class Table:
    """The value of a key that names a CSV file."""

    text: str


@dataclass
class Model:
    """In `config`, an array or a Table stands for a file that is yet to be written, and a Path for one that exists."""

    title: str
    options: Options
    config: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, Line] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def set(self, key: str, value: object, origin: Line | None = None, comment: str = "") -> None:
        *groups, name = key.split(".")
        group = self.config
        for part in groups:
            group = group.setdefault(part, {})
        group[name] = value
        if origin:
            self.origins[key] = origin
        quoted = f"{origin.file.name}:{origin.number}: {shortened(origin.text)}" if origin else ""
        self.comments[key] = "; ".join(filter(None, (comment, quoted)))

    def set_state(self, key: str, m: Array, origin: Line | None = None) -> None:
        """m has the shape (nx, ny, nz, 3)."""
        first = m[0, 0, 0]
        uniform = first.any() and (m == first).all()
        self.set(key, {"type": "uniform", "m": first.tolist()} if uniform else {"type": "file", "path": m}, origin)

    def note(self, origin: Line | None, message: str) -> None:
        """For what is left out, or may surprise, and changes no energy difference."""
        note = f"{origin}: {message}" if origin else message
        if note not in self.notes:
            self.notes.append(note)

    def differs(self, origin: Line, difference: str) -> None:
        """For what has a near equivalent, with other energies."""
        if not self.options.approximate:
            raise origin.error(f"{difference}. The energies would differ; --approximate accepts that")
        self.note(origin, f"THE ENERGIES DIFFER: {difference}")


def check_cells(cells: list[int], atoms: int, origin: Line | None) -> None:
    if min(cells) < 1 or atoms * np.prod(cells, dtype=float) > MOST_SITES:
        message = f"there must be one cell or more along each axis, and at most {MOST_SITES:.0e} sites in all"
        raise origin.error(message) if origin else BadInput(message)
