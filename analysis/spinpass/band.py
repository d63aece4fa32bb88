"""A run's band while it converges."""

import ctypes

import numpy as np

from .errors import BadInput, MachineFailed
from .native import library
from .ovf import Array


class Band:
    """What `on_band` gets after an iteration. The arrays have a number for each image, and may be kept."""

    def __init__(self, progress: int) -> None:
        api, shape = library(), (ctypes.c_int * 4)()
        rows = np.empty((2, api.spinpass_progress_band(progress, shape)))
        distance, energy = ctypes.c_double(), ctypes.c_double()
        for image in range(rows.shape[1]):
            api.spinpass_progress_image(progress, image, ctypes.byref(distance), ctypes.byref(energy), None)
            rows[:, image] = distance.value, energy.value
        self._progress: int | None = progress
        self._shape = tuple(shape)
        self.distance_rad: Array = rows[0]
        self.energy_above_initial_J: Array = rows[1]
        self.iteration = int(api.spinpass_progress_number(progress, b"iteration"))
        self.force_T: float = api.spinpass_progress_number(progress, b"force_T")

    def __len__(self) -> int:
        return len(self.distance_rad)

    def image(self, index: int) -> Array:
        """A copy of one image's state, with all its components. It can be had only during the call of `on_band`."""
        if self._progress is None:
            raise BadInput("the band has moved on; take its images during the call of on_band")
        m = np.empty(self._shape)
        if library().spinpass_progress_image(self._progress, range(len(self))[index], None, None, m.ctypes):
            raise MachineFailed("the image could not be copied from the device")
        return m

    def _expire(self) -> None:
        self._progress = None

    def __repr__(self) -> str:
        return f"<band of {len(self)} images at iteration {self.iteration}>"
