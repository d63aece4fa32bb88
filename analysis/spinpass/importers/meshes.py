"""What the readers of models on a mesh share."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]


def links(ids: Ids, periodic: Sequence[object], axis: int) -> tuple[Ids, Ids]:
    """The ids at the two ends of every link along an axis, which comes first in the arrays."""
    here = np.moveaxis(ids, axis, 0)
    return (here, np.roll(here, -1, 0)) if periodic[axis] else (here[:-1], here[1:])


def touching(ids: Ids, periodic: Sequence[object], axes: Iterable[int] = range(3)) -> list[tuple[int, int]]:
    """The pairs of different ids that a link joins, the lower first. Vacuum has a negative id, and no links."""
    found: set[tuple[int, int]] = set()
    for axis in axes:
        here, there = links(ids, periodic, axis)
        low, high = np.minimum(here, there), np.maximum(here, there)
        joins = (low >= 0) & (low != high)
        found |= set(zip(low[joins].tolist(), high[joins].tolist(), strict=True))
    return sorted(found)


def harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a * b > 0 else 0
