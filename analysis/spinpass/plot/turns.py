"""A mode in colour: one component of the spins' turn, from blue through white to red."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from ..ovf import Array
from .cuts import Z
from .snapshots import Palette


def telling_component(mode: Array) -> int:
    """Along z, which the arrows of a film cannot show, unless the mode has little of it. Then the largest."""
    weights = (mode**2).reshape(-1, 3).sum(axis=0)
    return Z if weights[Z] > 0.2 * weights.sum() else int(weights.argmax())


def _colours(values: Array) -> Array:
    """Short of the map's darkest ends, so that black arrows can be seen."""
    return np.asarray(colormaps["RdBu_r"](0.5 + 0.36 * values.clip(-1, 1)))[..., :3]


def by_component(axis: int) -> Palette:
    return lambda turn: (_colours(turn[..., axis]), np.zeros(turn.shape[:-1]))


def draw_key(axes: Axes) -> None:
    axes.imshow(_colours(np.linspace(-1, 1, 64)[:, None]), origin="lower", extent=(0, 1, -1, 1), aspect="auto")
    axes.set_xticks([])
    axes.set_yticks([-1, 0, 1], ["\u22121", "0", "+1"], size=7)
    axes.yaxis.tick_right()
    axes.set_ylabel(r"$\delta m$", size=7)
