"""A config's Hamiltonian, for methods of your own."""

from __future__ import annotations

import ctypes
import math
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count, takewhile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .config import array_of
from .errors import BadInput, MachineFailed
from .job import BAD_INPUT, OK, Config, submit
from .native import library
from .ovf import Array
from .record import Record, parse

KEYWORDS = ["set", "backend", "threads", "count"]


class Problem:
    """The energy, the field and Hessian products of arrays, in SI units and double precision.

    `config` is as for `run`, and needs no states. The keywords are `set`, `backend`, `threads`, `quiet`, and `count`:
    the size of the batches with which backend="auto" reckons.
    A state has unit vectors in the problem's `shape`, (nx, ny, nz, 3), or (nx, ny, nz, 4) with kappa. Any axes before
    those make a batch. What lies in vacuum is not read.
    """

    def __init__(self, config: Config, **flags: object) -> None:
        api, handle = library(), ctypes.c_void_p()
        self._handle, self._lock = handle, threading.Lock()
        self._free = weakref.finalize(self, api.spinpass_problem_free, handle)

        def open_problem(job: int, path: bytes | None) -> int:
            return int(api.spinpass_problem_open(job, path, ctypes.byref(handle)))

        report = parse(submit("Problem", KEYWORDS, open_problem, config, flags).json or "{}")
        shape = (ctypes.c_int * 4)()
        api.spinpass_problem_shape(handle, shape)
        self.shape: tuple[int, ...] = tuple(shape)
        self.backend: str = report.backend
        self.sample: Record = report.sample

    def energy(self, m: ArrayLike) -> float | Array:
        """In joules: a number for one state, and an array for a batch."""
        return self._evaluate(m, with_field=False)[0][()]

    def energy_terms(self, m: ArrayLike) -> Record:
        """The same by term, as in `.exchange` and `.total`."""
        total, terms, _ = self._evaluate(m, with_field=False)
        return Record({name: terms[..., k][()] for k, name in enumerate(_term_names())} | {"total": total[()]})

    def field(self, m: ArrayLike) -> Array:
        """The effective field in tesla, B = -(dE/dm) / moment, in the shape of m."""
        return self._evaluate(m, with_field=True)[2]

    def energy_and_field(self, m: ArrayLike) -> tuple[float | Array, Array]:
        """Both, for the cost of one."""
        total, _, field = self._evaluate(m, with_field=True)
        return total[()], field

    def hessian_product(self, m: ArrayLike, v: ArrayLike) -> Array:
        """H v = (m . B) v - dB[v] across m, in tesla and in the shape of v. Its eigenvalues are those of `modes`.

        Only the part of v across m counts, and pinned sites do not turn. The batch of v begins with that of m: one
        state takes any number of directions, and a batch of states takes one each, or several each.
        """
        (states, batch), (vectors, longer) = self._arrays(m, "m"), self._arrays(v, "v")
        if longer[: len(batch)] != batch:
            raise BadInput(f"v: its batch {longer} must begin with that of m, {batch}")
        product = np.empty_like(vectors)
        self._call(
            "hessian", math.prod(batch), states.ctypes, math.prod(longer[len(batch) :]), vectors.ctypes, product.ctypes
        )
        return product

    @property
    def initial(self) -> Array:
        """The config's state, not relaxed, as a new array."""
        return self._state(b"initial")

    @property
    def final(self) -> Array:
        """The config's state, not relaxed, as a new array."""
        return self._state(b"final")

    @property
    def positions(self) -> Array:
        """In metres from the sample's centre, in the shape (nx, ny, nz, 3)."""
        return self._sites[0]

    @property
    def moments(self) -> Array:
        """In J/T, in the shape (nx, ny, nz); 0 in vacuum."""
        return self._sites[1]

    @property
    def can_move(self) -> NDArray[np.bool_]:
        """Whether each site is magnetic and not pinned, in the shape (nx, ny, nz)."""
        return self._sites[2].astype(np.bool_)

    def close(self) -> None:
        """Gives back the memory, also on the GPU, without waiting for the garbage collector. So does `with`."""
        with self._lock:
            self._free()

    def __enter__(self) -> Problem:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Problem of the shape {self.shape}, on the {self.backend} back end>"

    @contextmanager
    def _alone(self) -> Iterator[ctypes.c_void_p]:
        """One thread at a time may use the library's problem."""
        with self._lock:
            if not self._free.alive:
                raise BadInput("the problem has been closed")
            yield self._handle

    def _call(self, function: str, *arguments: object) -> None:
        with self._alone() as handle:
            status = getattr(library(), f"spinpass_problem_{function}")(handle, *arguments)
            if status != OK:
                message = os.fsdecode(library().spinpass_problem_error(handle))
                raise (BadInput if status == BAD_INPUT else MachineFailed)(message)

    def _arrays(self, given: object, name: str) -> tuple[Array, tuple[int, ...]]:
        """As the library takes them, and the shape of their batch."""
        try:
            values = np.asarray(array_of(given))
        except ValueError as error:
            raise BadInput(f"{name}: {error}") from None
        nx, ny, nz, components = self.shape
        is_layer = nz == 1 and values.shape == (nx, ny, components)
        if values.dtype.kind not in "iuf" or not (is_layer or values.shape[-4:] == self.shape):
            raise BadInput(
                f"{name}: an array must be real, with the shape {self.shape} after any axes of a batch; "
                f"this one is {values.dtype} with the shape {values.shape}"
                + (". With kappa a spin has four components, as `read_whole` gives them" if components == 4 else "")
            )
        return np.require(values, np.float64, ["C", "A"]), values.shape[:-4]

    def _evaluate(self, m: ArrayLike, with_field: bool) -> tuple[Array, Array, Array]:
        states, batch = self._arrays(m, "m")
        total, terms = np.empty(batch), np.empty((*batch, len(_term_names())))
        field = np.empty(states.shape if with_field else 0)
        self._call(
            "evaluate", total.size, states.ctypes, total.ctypes, terms.ctypes, field.ctypes if with_field else None
        )
        return total, terms, field

    def _state(self, name: bytes) -> Array:
        m = np.empty(self.shape)
        self._call("state", name, m.ctypes)
        return m

    @cached_property
    def _sites(self) -> tuple[Array, Array, NDArray[np.intc]]:
        sites = self.shape[:3]
        positions, moments, can_move = np.empty((*sites, 3)), np.empty(sites), np.empty(sites, np.intc)
        with self._alone() as handle:
            library().spinpass_problem_sites(handle, positions.ctypes, moments.ctypes, can_move.ctypes)
        positions.flags.writeable = moments.flags.writeable = False
        return positions, moments, can_move


def _term_names() -> list[str]:
    return [name.decode() for name in takewhile(bool, map(library().spinpass_term_name, count()))]
