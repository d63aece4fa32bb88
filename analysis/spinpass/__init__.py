"""Minimum-energy paths and energy barriers of magnetic states."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import BadInput, Error, MachineFailed, NoAnswer, SpinpassWarning

if TYPE_CHECKING:
    from .band import Band
    from .commands import (
        bench,
        check,
        dynamics,
        energy,
        examples,
        export,
        modes,
        new,
        rate,
        relax,
        run,
        search,
        sweep,
        version,
    )
    from .folders import load
    from .mechanisms import Mechanism
    from .problem import Problem
    from .rates import Rate
    from .record import Record
    from .result import Result
    from .sweeps import Sweep
    from .trajectory import Case, Dynamics
else:
    # NumPy is imported on first use: the `spinpass` that pip installs starts through this package, and must be quick.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'spinpass' has no attribute {name!r}")
        homes = {"Rate": ".rates", "Record": ".record", "Result": ".result", "load": ".folders"}
        homes |= {"Case": ".trajectory", "Dynamics": ".trajectory", "Sweep": ".sweeps", "Mechanism": ".mechanisms"}
        homes |= {"Band": ".band", "Problem": ".problem"}
        return getattr(import_module(homes.get(name, ".commands"), __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "BadInput",
    "Band",
    "Case",
    "Dynamics",
    "Error",
    "MachineFailed",
    "Mechanism",
    "NoAnswer",
    "Problem",
    "Rate",
    "Record",
    "Result",
    "SpinpassWarning",
    "Sweep",
    "bench",
    "check",
    "dynamics",
    "energy",
    "examples",
    "export",
    "load",
    "modes",
    "new",
    "rate",
    "relax",
    "run",
    "search",
    "sweep",
    "version",
]
