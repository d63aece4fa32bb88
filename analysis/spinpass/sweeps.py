"""The result of `sweep`: its points as arrays, with an axis for each varied key."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import BadInput
from .ovf import Array
from .record import Record
from .result import RESULT_FILE, Result

BARRIERS = [f"{way}_{unit}" for unit in ("J", "eV", "kT") for way in ("forward", "backward")]
LIFETIMES = {
    "lifetime_s": ("retention", "lifetime_s"),
    "log10_lifetime_s": ("retention", "log10_lifetime_s"),
    "htst_prefactor_Hz": ("htst", "prefactor_Hz"),
    "langer_prefactor_Hz": ("langer", "prefactor_Hz"),
}


def shown_unit(axis: Record) -> tuple[str, float]:
    """The unit in which people read a key, and how many of it make the config's."""
    return ("nm", 1e9) if axis.unit == "m" else (axis.unit or "", 1)


def phrase(axis: Record, value: float) -> str:
    unit, scale = shown_unit(axis)
    return f"{axis.key} = {scale * value:.6g} {unit}".rstrip()


class Sweep(Result):
    """A sweep's folder. In its arrays, [i, j] is the point with the first key's i-th value and the second's j-th.

    They hold NaN where there is no figure to trust, so they can be read even if the sweep is unfinished.
    """

    @property
    def axes(self) -> Record:
        """The values of each varied key, in its config unit."""
        return Record({axis.key: np.array(axis["values"], dtype=float) for axis in self.varied})

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis["values"]) for axis in self.varied)

    @property
    def numbers(self) -> NDArray[np.int_]:
        """Each point's place in `points`."""
        return np.arange(math.prod(self.shape)).reshape(self.shape, order="F")

    @property
    def coordinates(self) -> Record:
        """Each varied key's value at every point, also for the columns of a table."""
        grid = dict(zip(self.axes, np.meshgrid(*self.axes.values(), indexing="ij"), strict=True))
        rows = self.numbers % self.shape[0]
        return Record(grid | {column.key: np.array(column["values"])[rows] for column in self.get("columns", [])})

    @property
    def statuses(self) -> NDArray[np.str_]:
        return np.array([point.status for point in self.points])[self.numbers]

    def _figures(self, groups: Iterable[Record | None], key: str) -> Array:
        return np.array([group.get(key) if group else None for group in groups], dtype=np.float64)[self.numbers]

    @property
    def barrier(self) -> Record:
        """An array for `forward_J` and each of the rest."""
        return Record({key: self._figures((point.barrier for point in self.points), key) for key in BARRIERS})

    @property
    def branches(self) -> list[Record]:
        """Each branch's `name`, and arrays of its `forward_J` and `backward_J`, with NaN where it was not found."""
        branches: dict[int, dict[str, Any]] = {}
        for number, point in enumerate(self.points):
            for found in point.get("mechanisms", []):
                if found.branch not in branches:
                    branches[found.branch] = {key: np.full(self.shape, np.nan) for key in BARRIERS[:2]}
                branch = branches[found.branch]
                branch["name"] = branch.get("name") or found.name
                for key in BARRIERS[:2]:
                    branch[key][np.unravel_index(number, self.shape, order="F")] = found[key]
        return [Record(branches[number]) for number in sorted(branches)]

    @property
    def lifetimes(self) -> Record:
        """Arrays of the retention time, as `lifetime_s` and `log10_lifetime_s`, and of each theory's prefactor."""
        rates = [point.get("rate") or {} for point in self.points]
        trusted = [rate if rate.get("status") == "converged" else {} for rate in rates]
        return Record(
            {name: self._figures((rate.get(part) for rate in trusted), key) for name, (part, key) in LIFETIMES.items()}
        )

    @property
    def vanishing(self) -> Record:
        """The places where the barrier vanishes, which are sought along the first axis: an array for each key."""
        places = [[found.value, *self.points[found.points[0]]["values"][1:]] for found in self["vanishing"]]
        return Record(dict(zip(self.axes, np.array(places, dtype=float).reshape(-1, len(self.shape)).T, strict=True)))

    def point(self, *index: int) -> Result:
        """The run at a point, given by an index for each axis."""
        if len(index) != len(self.shape):
            raise BadInput(f"give an index for each of {', '.join(self.axes)}")
        return Result(self._file(f"{self.points[self.numbers[index]].folder}/{RESULT_FILE}").parent)

    def label(self, number: int, axes: Iterable[int] | None = None) -> str:
        """The values at one of the `points`, on all axes or on some, for a legend."""
        values = self.points[number]["values"]
        chosen = ((self.varied[axis], values[axis]) for axis in (range(len(values)) if axes is None else axes))
        return ", ".join(phrase(axis, value) for axis, value in chosen)

    def _headline(self) -> str:
        if self.get("solution"):
            return f", {phrase(self.solution, self.solution.value)}"
        return f", {(self.statuses == 'converged').sum()} of {len(self.points)} points with a barrier"
