"""Result folders: the JSON by attribute, and the tables and fields as NumPy arrays."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, overload

import numpy as np

from . import ovf
from .errors import BadInput, NoAnswer
from .mechanisms import Mechanism
from .ovf import Array
from .rates import RATE_FILE, Rate
from .record import Answer, Record, parse_file
from .transitions import Transition

if TYPE_CHECKING:
    import discretisedfield

RESULT_FILE = "result.json"
TEXT_COLUMNS = ("status", "reason", "name")  # of sweep.csv and branches.csv


def _cells(column: str, cells: list[str]) -> list[str] | list[float]:
    return cells if column in TEXT_COLUMNS else [float(cell or "nan") for cell in cells]


class Fields(Sequence[Array]):
    """Fields of a folder, each read when it is asked for. `numpy.asarray` stacks them all."""

    def __init__(self, result: Result, kind: str, files: Iterable[str]) -> None:
        self._result, self._kind, self._files = result, kind, list(files)

    def __len__(self) -> int:
        return len(self._files)

    @overload
    def __getitem__(self, index: int) -> Array: ...
    @overload
    def __getitem__(self, index: slice) -> list[Array]: ...
    def __getitem__(self, index: int | slice) -> Array | list[Array]:
        if isinstance(index, slice):
            return [self._result.read(file) for file in self._files[index]]
        return self._result.read(self._files[index])

    def __repr__(self) -> str:
        return f"<{len(self)} {self._kind} in {self._result.folder}>"


class Result(Answer):
    """A result folder. The keys of result.json are its attributes, and `result[key]` is always the JSON's value.

    Fields have the shape (nx, ny, nz, 3) and are zero in vacuum. On a lattice, nx counts basis atoms times cells.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        file = self.folder / RESULT_FILE
        if not file.is_file():
            raise BadInput(f"{folder} holds no {RESULT_FILE}; name the folder that a command wrote, such as disc.out")
        self._json = file.read_bytes()
        super().__init__(parse_file(file, self._json))

    def _file(self, name: str) -> Path:
        """Files are read late, so they might be those of a later run."""
        current = self.folder / RESULT_FILE
        if not current.is_file() or current.read_bytes() != self._json:
            raise BadInput(f"the result in {self.folder} has been moved or replaced since it was loaded; load it again")
        if not (self.folder / name).is_file():
            raise BadInput(f"{self.folder} holds no {name}")
        return self.folder / name

    def read(self, name: str) -> Array:
        """A field of the folder, such as the `file` of a saddle or a minimum."""
        field = self.read_whole(name)
        return field[..., :3] if field.ndim == 4 else field

    def read_whole(self, name: str) -> Array:
        """The same, with the fourth component that `kappa` gives a spin."""
        return ovf.read(self._file(name))

    def table(self, name: str) -> Record:
        """A CSV file of the folder: an array for each column, with NaN for an empty cell."""
        file = self._file(name)
        try:
            columns = zip(*csv.reader(file.read_text(encoding="utf-8-sig").splitlines()), strict=True)
            table = Record({key: np.array(_cells(key, cells)) for key, *cells in columns})
        except (csv.Error, ValueError):
            table = Record({})
        if not table:
            raise BadInput(f"{file} is damaged or cut short")
        return table

    def _require_barrier(self) -> None:
        if not self.converged:
            raise NoAnswer(f"{self.folder} has no barrier to trust ({self.status}): {self.explanation}", self)

    @property
    def barrier(self) -> Record:
        """Raises NoAnswer unless it can be trusted. `result["barrier"]` is the figure reached, or None."""
        barrier: Record = self.__getattr__("barrier")
        self._require_barrier()
        return barrier

    @property
    def sensitivities(self) -> Record:
        """The barriers' derivatives by key, as in ["field[2]"].forward_J_per_unit. Needs a converged run."""
        self._require_barrier()
        return Record({entry.key: entry for entry in self.__getattr__("sensitivities")})

    @cached_property
    def path(self) -> Record:
        return self.table("path.csv")

    @cached_property
    def profile(self) -> Record:
        return self.table("profile.csv")

    @cached_property
    def convergence(self) -> Record:
        return self.table("convergence.csv")

    @property
    def images(self) -> Fields:
        return self.images_in(".", self.get("images", 0))

    def images_in(self, folder: str, count: int) -> Fields:
        """Those of the path in an inner folder."""
        return Fields(self, "images", (str(Path(folder, f"images/image_{number:03d}.ovf")) for number in range(count)))

    @cached_property
    def mechanisms(self) -> list[Mechanism]:
        """Those that a converged `run` found, lowest first. The first is its own path."""
        return [Mechanism(self, entry) for entry in self.get("mechanisms", [])]

    @property
    def saddle(self) -> Array:
        """The highest saddle of a `run`."""
        return self.read("saddle.ovf")

    @property
    def state(self) -> Array:
        """The state that `relax` reached, whose modes `modes` found, or from which `search` started."""
        return self.read("state.ovf")

    @property
    def rate(self) -> Rate:
        """What `rate` last added to a `run` or a `search`."""
        file = self._file(RATE_FILE)
        return Rate(parse_file(file, file.read_bytes()))

    @property
    def transitions(self) -> list[Transition]:
        """The typical ones of an error rate, or of a `rate` that was last found by sampling."""
        listed = (self.rate if (self.folder / RATE_FILE).exists() else self).get("transitions", [])
        return [Transition(self, number, entry) for number, entry in enumerate(listed)]

    @property
    def eigenvalues_T(self) -> Array:
        """Those that `modes` found, lowest first."""
        return np.array(self.__getattr__("eigenvalues_T"), dtype=float)

    @property
    def frequencies_Hz(self) -> Array | None:
        """The lowest precession frequencies, which do not pair with the eigenvalues. None except at a minimum."""
        frequencies = self.__getattr__("frequencies_Hz")
        return None if frequencies is None else np.array(frequencies, dtype=float)

    @property
    def modes(self) -> Fields:
        """The eigenvector of each eigenvalue: every spin's turn, with the largest scaled to 1."""
        return Fields(self, "modes", self.get("files", []))

    @property
    def saddle_states(self) -> Fields:
        """The state of each of the `saddles`."""
        return Fields(self, "saddles", (saddle.file for saddle in self.get("saddles") or []))

    @property
    def states_beyond(self) -> Fields:
        """The minimum behind each saddle of a `search`."""
        return Fields(self, "states beyond", (saddle.beyond.file for saddle in self._ways_out()))

    @property
    def configs(self) -> list[Path]:
        """For each saddle of a `search`, the config with which `run` finds the path over it."""
        return [self._file(saddle.config) for saddle in self._ways_out()]

    def _ways_out(self) -> list[Record]:
        return list(self["saddles"]) if self.get("command") == "search" else []

    @cached_property
    def grid(self) -> ovf.Grid:
        """The nodes and steps of the folder's fields."""
        return ovf.read_grid(self._file("images/image_000.ovf" if self.images else "state.ovf"))

    @property
    def is_mesh(self) -> bool:
        """Whether the sites are the cells of `grid`, as those of a lattice or a stack of layers need not be."""
        return not (self.folder / "positions.ovf").exists()

    @cached_property
    def positions(self) -> Array:
        """Where the sites are, in metres from the sample's centre, in the shape of a field."""
        return self.grid.centres() if self.is_mesh else self.read("positions.ovf")

    @cached_property
    def fill(self) -> Array | None:
        """Each cell's part, which is its weight in a mean, in the shape (nx, ny, nz). None if no cell is cut."""
        return self.read("fill.ovf") if (self.folder / "fill.ovf").exists() else None

    def to_field(self, m: Array) -> discretisedfield.Field:
        """A field of this sample, such as an image, as a `discretisedfield.Field` that is not valid in vacuum."""
        import discretisedfield

        if not self.is_mesh:
            raise BadInput(f"discretisedfield needs a regular mesh; for the sites of {self.folder}, use `positions`")
        corner = np.multiply(self.grid.nodes, self.grid.step_m) / 2
        mesh = discretisedfield.Mesh(p1=-corner, p2=corner, n=self.grid.nodes)
        return discretisedfield.Field(mesh, nvdim=3, value=m, valid="norm")

    def __fspath__(self) -> str:
        return str(self.folder)

    def _headline(self) -> str:
        if self.converged and self.get("barrier"):
            return f", barrier {self.barrier.forward_J:.6g} J"
        if self.modes:
            return f", modes: {len(self.modes)}, lowest {self.eigenvalues_T[0]:.6g} T"
        ways = self._ways_out()
        return f", saddles: {len(ways)}, lowest {ways[0].energy_above_initial_J:.6g} J" if ways else ""

    def __repr__(self) -> str:
        return f"<spinpass.{type(self).__name__} {self.folder}: {self.get('status')}{self._headline()}>"
