"""Opens a result folder as the kind of result that it holds."""

import os

from .result import Result
from .sweeps import Sweep
from .trajectory import Dynamics

KINDS: dict[str, type[Result]] = {"dynamics": Dynamics, "sweep": Sweep}


def load(folder: str | os.PathLike[str]) -> Result:
    """The result in a folder that `run`, `relax`, `modes`, `search`, `dynamics` or `sweep` wrote."""
    result = Result(folder)
    return KINDS[result.command](folder) if result.get("command") in KINDS else result
